"""What a later release has added to the language is no error."""

from support import check


def test_an_action_reads_its_caller_and_a_trigger_says_what_to_do_on_failure(tmp_path):
    check(
        tmp_path,
        """
        action "aws_lambda_invoke" "a" {
          config {
            payload = jsonencode({ id = caller.id })
          }
        }
        resource "terraform_data" "a" {
          lifecycle {
            action_trigger {
              events     = [after_destroy]
              actions    = [action.aws_lambda_invoke.a]
              on_failure = continue
            }
          }
        }
        output "a" { value = caller.id } # error: undeclared-name
        """,
        "terraform-1.16",
    )


def test_an_import_inside_a_module_makes_its_own_instance_exist(tmp_path):
    check(
        tmp_path,
        """
        module "m" {
          source   = "./m"
          for_each = toset(["x", "y"])
        }
        -- m/main.tf --
        import {
          to = terraform_data.a[0]
          id = "x"
        }
        resource "terraform_data" "a" { count = 2 }
        resource "terraform_data" "b" { for_each = toset([terraform_data.a[0].id]) }
        resource "terraform_data" "c" { for_each = toset([terraform_data.a[1].id]) } # error: unknown-for-each
        """,
        "terraform-1.16",
    )


def test_the_arguments_in_the_escaping_block_of_a_call_are_inputs(tmp_path):
    check(
        tmp_path,
        """
        resource "terraform_data" "a" {}
        module "m" {
          source = "./m"
          _ {
            name = terraform_data.a.id
          }
        }
        -- m/main.tf --
        variable "name" {}
        resource "terraform_data" "b" { for_each = toset([var.name]) } # error: unknown-for-each
        """,
    )
