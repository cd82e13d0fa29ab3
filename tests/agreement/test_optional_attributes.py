import pytest

from support import check


@pytest.mark.parametrize(("engine", "marker"), [("terraform-1.15", ""), ("terraform-1.5", "# error: unknown-count")])
def test_an_unknown_with_a_default_is_not_null(tmp_path, engine, marker):
    fixture = f"""
        resource "terraform_data" "new" {{ input = "a" }}
        module "child" {{
          source = "./child"
          value  = {{ defaulted = terraform_data.new.output, plain = terraform_data.new.output }}
        }}
        -- child/main.tf --
        variable "value" {{
          type = object({{ defaulted = optional(string, "d"), plain = optional(string) }})
        }}
        resource "terraform_data" "defaulted" {{
          count = var.value.defaulted == null ? 0 : 1  {marker}
        }}
        resource "terraform_data" "plain" {{
          count = var.value.plain == null ? 0 : 1  # error: unknown-count
        }}
        """
    check(tmp_path, fixture, engine)


def test_the_default_that_replaces_a_sensitive_null_is_not_sensitive(tmp_path):
    fixture = """
        module "child" {
          source = "./child"
          value  = sensitive(null)
        }
        -- child/main.tf --
        variable "value" {
          default  = { a = 1 }
          nullable = false
        }
        resource "terraform_data" "site" { for_each = var.value }
        """
    check(tmp_path, fixture)
