"""Variables, conditions, outputs and providers."""

from support import check

PART = """
-- part/main.tf --
variable "ports" {
  type     = list(object({ port = number }))
  nullable = false

  validation {
    condition     = length(var.ports) > 0
    error_message = "Give a port, not ${length(var.ports)}."
  }
}
"""


def test_a_value_that_does_not_fit_is_blamed_on_its_own_line(tmp_path):
    fixture = """
module "part" {
  source = "./part"
  ports = [
    { port = 80 },
    { port = "https" }, # error: variable-type
  ]
}
"""
    (finding,) = check(tmp_path, fixture + PART)
    assert finding.message == (
        'In module.part, var.ports does not accept "https" at [1].port: a number is required, not a string. Terraform reports "Invalid value for input variable".'
    )
    assert (finding.site.line, finding.trace[-1].location.text) == (3, 'variable "ports" {')


def test_validation_checks_the_constant_arguments_of_a_call_with_no_instances(tmp_path):
    fixture = """
variable "none" { default = [] }

module "empty" {
  source = "./part"
  count  = 0
  ports  = [] # error: failed-validation
}

module "null" {
  source = "./part"
  count  = 0
  ports  = null # error: variable-type
}

module "unchecked" {
  source = "./part"
  count  = 0
  ports  = var.none
}
"""
    failed, _ = check(tmp_path, fixture + PART)
    assert "var.ports fails its validation: Give a port, not 0." in failed.message


def test_the_arguments_of_a_call_fail_each_by_itself(tmp_path):
    check(
        tmp_path,
        """
        variable "none" { default = [] }

        module "part" {
          source = "./part"
          a      = var.none[0] # error: invalid-index
          b      = var.none
        }
        -- part/main.tf --
        variable "a" {}
        variable "b" {}
        locals { first = var.b[0] } # error: invalid-index
        """,
    )


def test_a_precondition_stands_in_for_the_error_that_it_guards_against(tmp_path):
    check(
        tmp_path,
        """
        variable "none" { default = [] }

        resource "terraform_data" "it" {
          input = var.none[0]

          lifecycle {
            precondition {
              condition     = length(var.none) > 0 # error: failed-condition
              error_message = "Give one."
            }
          }
        }

        resource "terraform_data" "later" {
          lifecycle {
            postcondition {
              condition     = self.id == ""
              error_message = "Known only after apply."
            }
          }
        }
        """,
    )


def test_a_failed_check_stops_nothing(tmp_path):
    check(
        tmp_path,
        """
        variable "none" { default = [] }

        check "it" {
          assert {
            condition     = length(var.none) > 0 # warning: failed-check
            error_message = "Give one."
          }
        }
        """,
    )


def test_an_expression_in_the_data_source_of_a_check_fails_the_plan(tmp_path):
    check(
        tmp_path,
        """
        variable "none" { default = [] }

        check "it" {
          data "terraform_remote_state" "it" { backend = var.none[0] } # error: invalid-index

          assert {
            condition     = data.terraform_remote_state.it.outputs.is_up
            error_message = "It is down."
          }
        }
        """,
    )


def test_what_fails_on_a_value_that_its_variable_refuses_is_no_second_finding(tmp_path):
    check(
        tmp_path,
        """
        variable "none" { default = [] }
        variable "tier" {
          validation {
            condition     = var.tier == "small"
            error_message = "Only small."
          }
        }

        locals {
          size  = { small = 1 }[var.tier]
          first = var.none[0] # error: invalid-index
        }
        -- terraform.tfvars --
        tier = "sma" # error: failed-validation
        """,
    )


def test_the_types_that_come_with_the_engine_have_only_their_own_attributes(tmp_path):
    check(
        tmp_path,
        """
        data "terraform_remote_state" "network" { backend = "local" }
        resource "random_pet" "name" {}

        locals {
          vpc   = data.terraform_remote_state.network.vpc_id # error: missing-attribute
          right = data.terraform_remote_state.network.outputs.vpc_id
          newer = random_pet.name.of_a_later_release
        }
        """,
    )


def test_only_a_roots_outputs_must_declare_their_secrets(tmp_path):
    check(
        tmp_path,
        """
        module "part" { source = "./part" }

        output "exposed" { value = module.part.login } # error: sensitive-output
        output "user" { value = module.part.login.user }
        output "declared" {
          value     = module.part.login
          sensitive = true
        }
        -- part/main.tf --
        output "login" { value = { user = "a", password = sensitive("b") } }
        """,
    )


def test_a_module_that_may_be_called_from_elsewhere_gets_a_warning(tmp_path):
    fixture = 'variable "token" { sensitive = true }\noutput "token" { value = var.token } # %s: sensitive-output\n'
    check(tmp_path, fixture % "warning")
    check(tmp_path, fixture % "error" + 'terraform {\n  backend "s3" {}\n}\n')


def test_an_unknown_provider_setting_matters_only_if_the_plan_calls_the_api(tmp_path):
    fixture = """
        resource "terraform_data" "cluster" {}

        provider "kubernetes" {
          host = terraform_data.cluster.id %s
        }

        resource "%s" "it" {
          %s
        }
        """
    check(tmp_path, fixture % ("", "kubernetes_namespace", "metadata {}"))
    check(tmp_path, fixture % ("# warning: unknown-provider-config", "kubernetes_manifest", "manifest = {}"))


def test_validation_can_refuse_an_argument_that_the_plan_would_accept(tmp_path):
    (tmp_path / "child").mkdir()
    (tmp_path / "child/main.tf").write_text('variable "tags" { type = set(map(any)) }\n')
    check(
        tmp_path,
        """
        resource "terraform_data" "untyped" { input = "b" }
        resource "other_thing" "no_schema" {}

        module "refused" {
          source = "./child"
          tags   = [{ name = "a" }, { name = terraform_data.untyped.output }] # error: variable-type
        }

        module "cannot_tell" {
          source = "./child"
          tags   = [{ name = "a" }, { name = other_thing.no_schema.id }]
        }
        """,
    )
