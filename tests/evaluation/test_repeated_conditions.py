"""A test of an opaque input has the same answer wherever it is written."""

import pytest

from support import check

VARIABLES = """
variable "id" { type = string }
variable "other" { type = string }
variable "untyped" {}
variable "ids" { type = list(string) }
variable "config" { type = object({ id = string, other = string, create = bool }) }
resource "terraform_data" "made" {}
"""


def guarded(creates, uses, marker=""):
    """`local.id` is unknown where `creates` holds, and is a key where `uses` does."""
    return f"""{VARIABLES}
locals {{
  id    = {creates} ? terraform_data.made.id : "given"
  by_id = {{ for id in [local.id] : "${{id}}-reader" => id }}
}}
resource "terraform_data" "site" {{
  for_each = {uses} ? local.by_id : {{}}  {marker}
}}
"""


@pytest.mark.parametrize(
    ("creates", "uses"),
    [
        ("var.id == null", "var.id != null"),
        ('var.id == ""', '"" != var.id'),
        ("var.config.id != null", "var.config.id == null"),
        ("var.untyped", "!var.untyped"),
        ("var.config.create", "!var.config.create"),
        ('var.config["create"]', "!var.config.create"),
        ("length(var.ids) == 0", "length(var.ids) != 0"),
        ("length(var.ids) == 0", "length(var.ids) > 0"),
    ],
)
def test_conditions_that_exclude_each_other(tmp_path, creates, uses):
    check(tmp_path, guarded(creates, uses))


@pytest.mark.parametrize(
    ("creates", "uses"),
    [
        ("var.id == null", "var.id == null"),
        ("var.id == null", "var.other != null"),
        ('var.id == "a"', 'var.id != "b"'),
        ("var.config.id == null", "var.config.other != null"),
        ("length(var.ids) > 0", "length(var.ids) != 0"),
        ("length(var.ids) == 1", "length(var.ids) > 0"),
        ("var.ids[0] == null", "var.ids[1] != null"),
    ],
)
def test_conditions_that_can_both_hold(tmp_path, creates, uses):
    check(tmp_path, guarded(creates, uses, "# warning: unknown-for-each"))


def test_a_condition_is_followed_into_a_module_and_back(tmp_path):
    check(
        tmp_path,
        """
        variable "config" { type = object({ account = string }) }
        module "project" {
          source  = "./project"
          create  = var.config.account != null
          members = var.config.account != null ? {} : { (module.project.agent) = "reader" }
        }
        -- project/main.tf --
        variable "create" { type = bool }
        variable "members" { type = map(string) }
        resource "terraform_data" "project" { count = var.create ? 1 : 0 }
        resource "terraform_data" "member" { for_each = var.members }
        output "agent" { value = "agent-${var.create ? terraform_data.project[0].id : "existing"}" }
        """,
    )


def test_attributes_that_no_schema_lists_are_independent(tmp_path):
    check(
        tmp_path,
        """
        data "unheard_of" "it" {}
        locals { it = data.unheard_of.it }
        resource "terraform_data" "site" {
          count = local.it.a ? length(uuid()) : local.it.b ? 0 : length(uuid())  # warning: unknown-count
        }
        """,
    )


@pytest.mark.parametrize(
    ("repetition", "marker"),
    [
        ("count = var.create ? 0 : 1", ""),
        ("for_each = var.create ? {} : { a = 1 }", ""),
        ("count = var.create ? 1 : 0", "# warning: unknown-for-each"),
        ("count = var.create ? 1 : 2", "# warning: unknown-for-each"),
        ("count = var.other ? 0 : 1", "# warning: unknown-for-each"),
    ],
)
def test_a_module_sees_only_the_cases_in_which_it_exists(tmp_path, repetition, marker):
    check(
        tmp_path,
        f"""
        variable "create" {{ type = bool }}
        variable "other" {{ type = bool }}
        module "user" {{
          source = "./user"
          {repetition}
          ids = [var.create ? uuid() : "given"]
        }}
        -- user/main.tf --
        variable "ids" {{}}
        resource "terraform_data" "site" {{ for_each = toset(var.ids) }}  {marker}
        """,
    )
