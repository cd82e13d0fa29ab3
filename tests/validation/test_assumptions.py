"""A failure that rests on an input which tfkeys only assumed is never an error."""

import pytest

from support import check

BY_WORKSPACE = """
variable "none" { default = [] }

locals {
  sizes = { staging = 1, production = 3 }
  size  = local.sizes[terraform.workspace] %s
  again = local.sizes[terraform.workspace]
}

resource "terraform_data" "node" {
  count = local.size
}
"""


def test_a_root_that_needs_its_workspace_gets_one_note(tmp_path):
    (note,) = check(tmp_path, BY_WORKSPACE % "# warning: assumed-input")
    assert "2 expressions fail in the workspace default, which is only assumed. Pass --workspace" in note.message


def test_what_fails_in_any_workspace_stays_an_error(tmp_path):
    check(tmp_path, BY_WORKSPACE % "# warning: assumed-input" + "locals { it = var.none[0] } # error: invalid-index\n")


def test_a_chosen_workspace_is_no_assumption(tmp_path):
    fixture = BY_WORKSPACE.replace("again =", "# ") % "# error: invalid-index"
    check(tmp_path, fixture + '-- .tfkeys.toml --\n[environments.test]\nworkspace = "test"\n')


def test_a_key_error_in_the_assumed_workspace_is_a_warning(tmp_path):
    check(
        tmp_path,
        """
        resource "terraform_data" "it" {
          count = terraform.workspace == "default" ? -1 : 1 # warning: invalid-count
        }
        """,
    )


BY_DEFAULT = """
variable "zones" { default = [] }
locals { first = var.zones[0] } # %s
"""


def test_a_default_is_trusted_until_something_suggests_other_inputs(tmp_path):
    check(tmp_path, BY_DEFAULT % "error: invalid-index")
    (note,) = check(tmp_path, BY_DEFAULT % "information: assumed-input" + 'variable "name" {}\n')
    assert (
        "1 expression fails with default values that the pipeline or var file that sets var.name may replace"
        in note.message
    )


def test_an_unselected_var_file_casts_doubt_only_on_what_it_sets(tmp_path):
    check(tmp_path, BY_DEFAULT % "error: invalid-index" + "-- prod.tfvars --\nother = 1\n")
    check(tmp_path, BY_DEFAULT % "information: assumed-input" + '-- prod.tfvars --\nzones = ["a"]\n')


def test_one_setting_turns_the_family_off(tmp_path):
    fixture = """
variable "zones" { default = [] }
locals { first = var.zones[0] } # %s
resource "terraform_data" "it" {
  count = length(var.zones) - 1 # error: invalid-count
}
-- .tfkeys.toml --
[rules]
%s
"""
    check(tmp_path, fixture % ("", 'value-errors = "off"'))
    check(tmp_path, fixture % ("warning: invalid-index", 'value-errors = "warning"'))
    check(tmp_path, fixture % ("error: invalid-index", 'value-errors = "off"\ninvalid-index = "error"'))


BUCKET = 'resource "aws_s3_bucket" "it" {}\n'
NOTE = BY_DEFAULT % "information: assumed-input"


@pytest.mark.parametrize(
    ("fixture", "who"),
    [
        (NOTE + "terraform {\n  cloud {}\n}\n", "the remote workspace"),
        (NOTE + 'terraform {\n  backend "remote" {}\n}\n', "the remote workspace"),
    ],
)
def test_defaults_are_only_assumed_where_others_usually_set_them(tmp_path, fixture, who):
    (note,) = check(tmp_path, fixture)
    assert f"default values that {who} may replace" in note.message


@pytest.mark.parametrize("start", ["-- modules/zone/main.tf --", "-- modules/dns/zone/main.tf --", BUCKET])
def test_a_reusable_module_is_not_planned_on_its_defaults(tmp_path, start):
    assert check(tmp_path, start + (BY_DEFAULT % "fails only on its defaults")) == []


@pytest.mark.parametrize(
    "more",
    [
        BUCKET + 'provider "aws" {}\n',
        BUCKET + 'terraform {\n  backend "s3" {}\n}\n',
        BUCKET + 'variable "name" {}\n-- terraform.tfvars --\nname = "a"\n',
        "terraform {\n  cloud {}\n}\n-- .tfkeys.toml --\n[environments.only]\nvariables = {}\n",
    ],
)
def test_the_defaults_of_an_evident_root_are_trusted(tmp_path, more):
    check(tmp_path, BY_DEFAULT % "error: invalid-index" + more)


def test_keys_that_fail_on_the_defaults_of_a_module_stay_an_error(tmp_path):
    site = 'resource "aws_s3_bucket" "it" { count = var.size } # error: invalid-count\n'
    check(tmp_path, 'variable "size" { default = -1 }\n' + site)


def test_a_module_with_only_defaults_may_return_a_secret(tmp_path):
    check(tmp_path, BUCKET + 'output "token" { value = sensitive("a") } # warning: sensitive-output\n')
