"""A large value that every instance of a module is given."""

from support import check, open_workspace, write
from tfkeys.checks.reports import report_of

FIXTURE = """
    locals {
      users = { for n in range(200) : "u${n}" => { id = ID } }
    }
    resource "terraform_data" "origin" {}
    module "user" {
      source   = "./user"
      for_each = toset(slice(keys(local.users), 0, 50))
      name     = each.key
      users    = ARGUMENT
    }
    -- user/main.tf --
    variable "name" {}
    variable "users" {
      type = map(object({ id = string, groups = optional(list(string), ["all"]) }))
    }
    resource "terraform_data" "member" {
      for_each = toset(concat(var.users[var.name].groups, [var.users[var.name].id]))MARKER
    }
"""


def fixture(argument="local.users", id_="n", marker=""):
    return FIXTURE.replace("ARGUMENT", argument).replace("ID", id_).replace("MARKER", marker)


def steps(folder, argument):
    write(folder, fixture(argument))
    workspace = open_workspace(folder)
    assert not report_of(workspace, workspace.roots[0]).findings
    return workspace.memo.steps


def test_one_value_is_converted_once_and_many_count_against_the_limit(tmp_path):
    assert steps(tmp_path / "copies", "merge(local.users)") - steps(tmp_path / "same", "local.users") > 49 * 400 // 3


def test_its_unknown_parts_are_still_found(tmp_path):
    check(tmp_path, fixture(id_="terraform_data.origin.id", marker=" # error: unknown-for-each"))
