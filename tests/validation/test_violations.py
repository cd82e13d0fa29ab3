"""How the findings on structure and schemas sit among the others, and how they are turned off."""

import subprocess

import pytest

from support import check

MISTAKES = """
variable "a" {{}}
variable "a" {{}} {0}
locals {{ a = to_set([]) }} {1}
resource "terraform_data" "a" {{ inptu = 1 }} {2}
resource "terraform_data" "b" {{ for_each = toset([terraform_data.a.id]) }} # error: unknown-for-each{3}
"""
CODES = ("invalid-structure", "unknown-function", "provider-schema")


def test_the_other_errors_wait_behind_a_violation(tmp_path):
    check(tmp_path, MISTAKES.format(*(f"# error: {code}" for code in CODES), " behind"))


def test_one_setting_turns_the_family_off(tmp_path):
    check(tmp_path, MISTAKES.format("", "", "", "") + '-- .tfkeys.toml --\n[rules]\nvalidate-errors = "off"\n')


def test_a_module_with_a_syntax_error_gets_no_violation(tmp_path):
    check(tmp_path, 'output "a" {}\n-- other.tf --\nlocals { a = } # error: syntax-error\n')


def test_a_downloaded_module_is_held_only_to_the_callers_values(tmp_path):
    check(
        tmp_path,
        """
        terraform {
          required_providers {
            random = { version = "3.9.0" }
          }
        }
        module "port" {
          source = "acme/port/random"
          max    = null # error: provider-schema
        }
        -- .terraform/modules/modules.json --
        {"Modules": [{"Key": "port", "Source": "acme/port/random", "Version": "1.0.0", "Dir": ".terraform/modules/p"}]}
        -- .terraform/modules/p/main.tf --
        variable "max" { secret = true }
        resource "random_integer" "a" {
          min = 1
          max = var.max
        }
        """,
    )


@pytest.mark.parametrize(
    ("ignored", "marker"), [("other", "# error: invalid-structure"), ("vendor", "# information: not-analysed")]
)
def test_a_missing_folder_that_git_ignores_may_be_generated(tmp_path, ignored, marker):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    check(tmp_path, f'module "a" {{ source = "./vendor/a" }} {marker}\n-- .gitignore --\n{ignored}/\n')


def test_a_file_that_terragrunt_generates_may_supply_a_provider(tmp_path):
    module = (
        '-- module/main.tf --\nresource "tls_private_key" "a" {\n  provider = tls.west %s\n  algorithm = "RSA"\n}\n'
    )
    unit = '-- live/terragrunt.hcl --\nterraform { source = "../module" }\n'
    generate = """
generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = "provider \\"tls\\" { alias = \\"west\\" }"
}
"""
    check(tmp_path, module % "# error: provider-reference" + unit)
    check(tmp_path, module % "" + unit + generate)
