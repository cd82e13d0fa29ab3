"""Advice is true of the cause at hand."""

import json

import pytest

from support import findings_in, open_workspace, write
from tfkeys.checks.findings import error_of
from tfkeys.rules import RULE_FOR

SOURCES = """
resource "aws_vpc" "main" {}
resource "random_pet" "name" {}
resource "aws_ses_domain_dkim" "mail" {}
resource "aws_iam_role" "named" {
  name = "a"
}
resource "aws_iam_role" "prefixed" {
  name_prefix = "a"
}
resource "terraform_data" "one" {
  input = "a"
}
resource "terraform_data" "many" {
  input = ["a"]
}
"""
MODULE = """
-- .terraform/modules/modules.json --
{"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}
-- .terraform/modules/m/main.tf --
variable "ids" {}
resource "aws_flow_log" "it" {
  for_each = toset(var.ids)
}
"""


def only_finding(folder, fixture, **options):
    write(folder, fixture)
    workspace = open_workspace(folder, **options)
    (finding,) = findings_in(workspace)
    error = error_of(finding, workspace.plan(finding.deployment))
    return finding, RULE_FOR[error.kind].advice(error, finding.blame.path)


@pytest.mark.parametrize(
    ("passed", "expected"),
    [
        ("aws_iam_role.named.arn", "build the same string from that resource's path and name"),
        ("aws_iam_role.prefixed.arn", "aws_iam_role.prefixed.arn, build the same string from that value"),
        ("aws_iam_role.prefixed.name", "Set name on aws_iam_role.prefixed"),
        ("aws_vpc.main.id", "aws_vpc.main.id is assigned at apply. Declare the aws_flow_log yourself"),
        ("random_pet.name.id", "is chosen at apply. Pass a fixed value"),
        ("uuid()", "Replace uuid() in ids with a variable"),
    ],
)
def test_a_caller_is_told_to_build_only_what_can_be_built(tmp_path, passed, expected):
    call = f'module "m" {{\n  source = "acme/m/aws"\n  ids = [{passed}]\n}}'
    _, advice = only_finding(tmp_path, SOURCES + call + MODULE)
    assert expected in advice
    assert ("build" in advice) == ("build" in expected)


@pytest.mark.parametrize(
    ("site", "expected"),
    [
        ("count = length(flatten([jsondecode(terraform_data.one.output).ip]))", "wrap it in tostring()"),
        ('count = length(flatten([split(",", aws_vpc.main.id)]))', "split() cannot count"),
        ("count = length(flatten([terraform_data.many.output]))", "flatten() cannot count"),
        ("count = length(flatten([aws_ses_domain_dkim.mail.dkim_tokens]))", "The number of elements in"),
        ('count = length(split(",", aws_vpc.main.id))', "Pass a list instead of a joined string"),
        ("count = length(toset([aws_vpc.main.id, random_pet.name.id]))", "Count the list that the set is made from"),
        ("for_each = merge(flatten([{ (aws_vpc.main.id) = 1 }])...)", "Use a name that you choose as each key"),
        ("for_each = sensitive(true) ? { a = 1 } : {}", "wrap the condition in nonsensitive()"),
        ('count = join("", [aws_vpc.main.id]) == "a" ? 1 : 0', "test the flag or the input"),
        ('count = ["a"]', "the number of elements, with length()"),
        ("count = true", "... ? 1 : 0"),
        ("count = -1", "max(0, floor(...))"),
        ('for_each = ["a"]', "Wrap the value of for_each in toset()"),
        ("for_each = toset([1])", "tostring(item)"),
        ('for_each = toset(["a", null])', "Take the nulls out"),
    ],
)
def test_advice_fits_the_type(tmp_path, site, expected):
    _, advice = only_finding(tmp_path, f'{SOURCES}resource "terraform_data" "site" {{\n  {site}\n}}\n')
    assert expected in advice
    assert ("tostring" in advice) == ("tostring" in expected)


TEAMS = """
resource "acme_team" "all" {
  for_each = toset(["a"])
}
resource "terraform_data" "site" {
  for_each = toset([for team in acme_team.all : team.slug])
}
"""


def test_an_attribute_of_a_type_without_a_schema_is_named(tmp_path):
    finding, advice = only_finding(tmp_path, TEAMS)
    assert "This happens if the provider computes acme_team.all.slug" in finding.message
    assert "acme_team.all.slug" in advice
    assert "other attributes" not in finding.message + advice + "".join(step.message for step in finding.trace)


def test_a_schema_that_was_given_is_not_asked_for(tmp_path):
    block = {"attributes": {"slug": {"type": "string", "optional": True, "computed": True}}}
    provider = {"resource_schemas": {"acme_team": {"block": block}}}
    schema = {"format_version": "1.0", "provider_schemas": {"registry.terraform.io/hashicorp/acme": provider}}
    (tmp_path / "schema.json").write_text(json.dumps(schema))
    finding, _ = only_finding(tmp_path, TEAMS, provider_schemas=(str(tmp_path / "schema.json"),))
    assert "This happens unless the provider has a default for acme_team.all.slug" in finding.message
