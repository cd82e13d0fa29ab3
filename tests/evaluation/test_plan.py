"""A plan is a value: its instances, errors and gaps, for a snapshot and a deployment."""

import pytest

from support import check, editable_workspace, open_workspace, write
from tfkeys.config.addresses import local_address
from tfkeys.config.deployments import Assignment, Deployment
from tfkeys.evaluation.references import local_value
from tfkeys.validation.errors import site_errors, value_errors
from tfkeys.validation.sites import undecided_sites
from tfkeys.values.errors import ErrorKind


def errors_of(plan):
    return site_errors(plan) + value_errors(plan)


def planned(folder, fixture, **deployment):
    write(folder, fixture)
    return open_workspace(folder).plan(Deployment(str(folder.resolve()), **deployment))


def test_instances_have_addresses_and_arguments_for_the_deployment(tmp_path):
    plan = planned(
        tmp_path,
        """
        variable "teams" {}
        variable "size" {}
        module "team" {
          source   = "./team"
          for_each = toset(var.teams)
          name     = "${terraform.workspace}-${each.key}"
        }
        data "external" "some" {
          count = var.size
        }
        -- team/main.tf --
        variable "name" {}
        resource "terraform_data" "it" {
          input = var.name
        }
        """,
        workspace="prod",
        variables=(Assignment("teams", ["*"]),),
    )
    unlisted, listed = plan.instances
    assert (str(unlisted.address), unlisted.conditional_on.message) == ("data.external.some[*]", "var.size")
    assert (str(listed.address), listed.conditional_on) == ('module.team["*"].terraform_data.it', None)
    assert [(it.path, it.value.data) for it in listed.arguments()] == [(("input",), "prod-*")]
    assert [(str(site.address), site.cause.message) for site in undecided_sites(plan)] == [
        ("data.external.some", "var.size")
    ]


CONDITION = 'condition = @ == 1\n error_message = "no"'
EVERY_BLOCK = [
    "locals {\n a = @\n}",
    'output "a" {\n value = @\n}',
    f'output "a" {{\n value = 1\n precondition {{\n {CONDITION}\n }}\n}}',
    f'variable "a" {{\n default = 1\n validation {{\n {CONDITION.replace("1", "var.a")}\n }}\n}}',
    f'check "a" {{\n assert {{\n {CONDITION}\n }}\n}}',
    'check "a" {\n data "external" "a" {\n program = @\n }\n}',
    'resource "terraform_data" "a" {\n input = @\n}',
    'resource "x_y" "a" {\n dynamic "rule" {\n for_each = [1]\n content {\n port = @\n }\n }\n}',
    f'resource "terraform_data" "a" {{\n lifecycle {{\n postcondition {{\n {CONDITION}\n }}\n }}\n}}',
    'resource "terraform_data" "a" {\n provisioner "local-exec" {\n command = @\n }\n}',
    'resource "terraform_data" "a" {}\nimport {\n to = terraform_data.a\n id = @\n}',
    'action "x_y" "a" {\n config {\n name = @\n }\n}',
    'provider "aws" {\n region = @\n}\nresource "aws_vpc" "a" {}',
    'module "a" {\n source = "x/y/z"\n name = @\n}',
]


@pytest.mark.parametrize("block", EVERY_BLOCK)
def test_every_block_is_evaluated_and_an_error_has_the_place_of_its_node(tmp_path, block):
    text = "locals {\n none = []\n}\n" + block.replace("@", "local.none[7]") + "\n"
    errors = errors_of(planned(tmp_path, text))
    assert {(it.kind, text[it.place.span.start : it.place.span.end]) for it in errors} == {
        (ErrorKind.INVALID_INDEX, "[7]")
    }


def test_a_star_is_a_key_like_any_other(tmp_path):
    check(
        tmp_path,
        """
        resource "terraform_data" "zone" {}
        module "record" {
          source   = "./record"
          for_each = { "*" = terraform_data.zone.id, www = "" }
          id       = each.value
        }
        -- record/main.tf --
        variable "id" {}
        resource "terraform_data" "it" {
          count = length(var.id) # error: unknown-count
        }
        """,
    )


@pytest.mark.parametrize("length", [2, 200])
def test_a_cycle_fails_its_members_whichever_is_read_first(tmp_path, length):
    ring = "".join(f"  v{n} = [local.v{(n + 1) % length}, 1]\n" for n in range(length))
    for first in ("v0", "v1", "outside"):
        plan = planned(tmp_path, f"locals {{\n{ring}  outside = [local.v1, 2]\n}}\n")
        values = {name: local_value(plan.root, local_address(name)) for name in (first, "v0", "v1", "outside")}
        assert {values[name].data.cause.error.kind for name in ("v0", "v1")} == {ErrorKind.CYCLE}
        assert values["outside"].data[1].data == 2


def test_a_cycle_costs_other_roots_nothing_and_ends_with_the_edit_that_breaks_it(tmp_path):
    cyclic = 'locals {\n a = local.b\n b = local.a\n}\nresource "terraform_data" "it" {\n count = local.a\n}\n'
    write(tmp_path, f"-- one/main.tf --\n{cyclic}-- two/main.tf --\n{cyclic.replace('b = local.a', 'b = 2')}")
    editable = editable_workspace(tmp_path)
    workspace = editable.snapshot
    one, two = (workspace.plan(Deployment(root)) for root in workspace.roots)
    assert errors_of(two) == ()
    assert ErrorKind.CYCLE in [error.kind for error in errors_of(one)]
    work = []
    workspace.memo.heartbeat = lambda: work.append(1)
    assert (errors_of(two), work) == ((), [])
    editable.set_buffer(f"{workspace.roots[0]}/main.tf", cyclic.replace("b = local.a", "b = 3"))
    assert len(list(one.instances)) == 3
