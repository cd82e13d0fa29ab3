from support import check


def test_a_part_of_null_takes_the_default_and_a_part_of_an_unknown_does_not(tmp_path):
    check(
        tmp_path,
        """
        resource "terraform_data" "origin" {
          input = { name = "a" }
        }
        resource "terraform_data" "of_null" {
          for_each = toset([for it in [{ tags = null }] : try(it.tags.name, "none")])
        }
        resource "terraform_data" "of_unknown" {
          for_each = toset([for it in [{ tags = terraform_data.origin.output }] : try(it.tags.name, "none")])  # error: unknown-for-each
        }
        """,
    )
