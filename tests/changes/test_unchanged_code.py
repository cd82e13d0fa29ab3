"""Code that a change does not touch is not listed, however little tfkeys knows of its values."""

import pytest

from history import commit
from support import write
from tfkeys.cli.arguments import open_analysis
from tfkeys.deployments.options import Options
from tfkeys.features.diffing import diff_of

VARIABLES = """
variable "names" { type = list(string) }
variable "on" { type = bool }
variable "pools" { default = { a = { on = true } } }
"""
ADDED = 'resource "terraform_data" "added" {}\n'


def resource(name, *lines):
    return f'resource "terraform_data" "{name}" {{\n' + "\n".join(lines) + "\n}\n"


def listed(folder, before, after):
    """Each change as its action and address. One that is not certain has a question mark."""
    commit(folder, VARIABLES + before)
    write(folder, VARIABLES + after)
    diff = diff_of(open_analysis([str(folder)], Options(base="HEAD")))
    assert not diff.failures
    return [f"{it.action}{'?' * (not it.certain)} {it.address.replace('terraform_data.', '')}" for it in diff.changes]


FIRST = resource("first", "for_each = toset(var.names)", 'input = "${each.key}-x"')
CERTIFICATE = """
resource "aws_acm_certificate" "site" {
  domain_name       = "www.example.com"
  validation_method = "DNS"
}
resource "aws_route53_record" "proof" {
  for_each = { for option in aws_acm_certificate.site.domain_validation_options : option.domain_name => option }
  name     = each.value.resource_record_name
}
resource "aws_acm_certificate_validation" "site" {
  validation_record_fqdns = [for record in aws_route53_record.proof : record.fqdn]
}
"""
TYPED_MODULE = """
module "m" {
  source = "./m"
  pools  = var.on ? var.pools : {}
}
-- m/main.tf --
variable "pools" { type = map(object({ on = bool, size = optional(number, 1) })) }
variable "never_given" {}
""" + resource("pool", "for_each = { for k, v in var.pools : k => v if v.on }", "input = [each.value, var.never_given]")


@pytest.mark.parametrize(
    "code",
    [
        FIRST + resource("second", "for_each = terraform_data.first", "triggers_replace = each.value.id"),
        FIRST + resource("all", "triggers_replace = [for first in terraform_data.first : first.id]"),
        CERTIFICATE,
        TYPED_MODULE,
        resource("a", "for_each = var.on ? { k = var.names } : { k = [], l = [] }", "triggers_replace = each.value"),
        resource("a", "count = var.generated ? 1 : 0", 'triggers_replace = "${local.generated}-x"'),
        resource("a", 'triggers_replace = [var.names, file("/outside/the/repository")]'),
        "locals { now = timestamp() }\n"
        + resource("always", "triggers_replace = local.now")
        + resource("follows", "triggers_replace = terraform_data.always.id"),
        resource("a", "input = uuid()", "lifecycle { ignore_changes = [input] }")
        + resource("b", "triggers_replace = terraform_data.a.input"),
    ],
)
def test_only_the_new_resource_is_listed(tmp_path, code):
    assert listed(tmp_path, code, ADDED + code) == ["create added"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("triggers_replace = 1", "triggers_replace = timestamp()", ["replace a"]),
        ("input = { at = timestamp(), n = 1 }", "input = { at = timestamp(), n = 2 }", ["update a"]),
        ("triggers_replace = timestamp()\ninput = 1", "triggers_replace = timestamp()\ninput = 2", ["update a"]),
        ("triggers_replace = var.generated", "triggers_replace = var.another", ["replace? a"]),
    ],
)
def test_what_the_change_does_touch_is_listed(tmp_path, before, after, expected):
    assert listed(tmp_path, resource("a", before), resource("a", after)) == expected


def test_a_new_value_reaches_the_readers_of_instances_whose_keys_are_not_known(tmp_path):
    code = FIRST + resource("reader", 'triggers_replace = terraform_data.first["k"].input')
    assert listed(tmp_path, code, code.replace("-x", "-y")) == ["update? first[*]", "replace? reader"]


def test_an_update_does_not_put_the_keys_of_a_chained_for_each_in_doubt(tmp_path):
    code = FIRST + resource("second", "for_each = terraform_data.first", "triggers_replace = each.value.id")
    code = code.replace("terraform_data", "aws_vpc").replace("triggers_replace", "cidr_block")
    code = code.replace('input = "${each.key}-x"', 'tags = { Name = "x" }')
    assert listed(tmp_path, code, code.replace('"x"', '"y"')) == ["update? aws_vpc.first[*]"]


OPAQUE = '"${var.names[0]}-a"'


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("for_each = var.on ? { a = 1 } : {}", "for_each = var.on ? { a = 1, b = 1 } : {}", ['create? r["b"]']),
        ('for_each = toset(var.on ? ["a", "b"] : [])', 'for_each = toset(var.on ? ["a"] : [])', ['destroy? r["b"]']),
        ("count = var.on ? 1 : 0", "count = var.on ? 2 : 0", ["create? r[1]"]),
        ("count = var.on ? 1 : 0", "count = var.on ? 0 : 1", ["destroy? r[0]", "create? r[0]"]),
        (f'for_each = toset([{OPAQUE}, "b"])', f"for_each = toset([{OPAQUE}])", ['destroy r["b"]']),
        (f'for_each = toset([{OPAQUE}, "x-a"])', f"for_each = toset([{OPAQUE}])", ['destroy? r["x-a"]']),
        (f"for_each = toset([{OPAQUE}])", f"for_each = toset([{OPAQUE}, var.names[1]])", ["create? r[*]"]),
        (
            f"for_each = toset([{OPAQUE}, var.names[1]])",
            f"for_each = toset([{OPAQUE}])",
            ["destroy? r[*]"],
        ),
    ],
)
def test_a_key_that_an_edit_leaves_under_the_same_condition_is_not_in_doubt(tmp_path, before, after, expected):
    assert listed(tmp_path, resource("r", before), resource("r", after)) == expected
