from support import check


def test_a_sensitive_for_each_marks_the_arguments_of_its_content(tmp_path):
    fixture = """
        resource "tls_cert_request" "request" {
          private_key_pem = "key"
          dynamic "subject" {
            for_each = sensitive([1])
            content { common_name = "a" }
          }
        }
        resource "terraform_data" "names" {
          for_each = toset(tls_cert_request.request.subject[*].common_name)  # error: sensitive-keys
        }
        resource "terraform_data" "positions" {
          for_each = { for position, subject in tls_cert_request.request.subject : position => 1 }
        }
        """
    check(tmp_path, fixture)
