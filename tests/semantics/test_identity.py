"""Which values are taken to be unknown, and which to differ from one instance to the next, whatever the inputs."""

import pytest

from refactor.rewriting import SOURCES, holds, proposed, site
from support import open_workspace, write
from tfkeys.config.addresses import local_address
from tfkeys.refactor.keys import static_keys, unknown_keys
from tfkeys.semantics.facts import instances_in, may_be_unknown
from tfkeys.semantics.forms import shown
from tfkeys.semantics.identity import is_identifier_read
from tfkeys.semantics.origins import ingredients, origins, resource_read
from tfkeys.semantics.references import expressions_at
from tfkeys.semantics.repeats import possible_repeat

A = "aws_subnet.private.id"


def at(folder, expression, code=""):
    write(folder, f"{SOURCES}locals {{\n  it = {expression}\n}}\n{code}")
    workspace = open_workspace(folder)
    plan = workspace.plan(workspace.deployments(str(folder.resolve()))[0])
    return expressions_at(plan.root, local_address("it"))[0]


def block(header, body="", for_each="toset(var.zones)"):
    return f'{header} "r" {{\n  for_each = {for_each}\n  {body}\n}}\n'


def module(value):
    inside = 'variable "given" {}\nresource "aws_vpc" "own" {}\ndata "aws_vpc" "found" {}\n'
    call = block("module", f'source = "./m"\n  given = {A}')
    return f'{call}-- m/main.tf --\n{inside}output "id" {{\n  value = {value}\n}}\n'


OBJECT, ROLE, VPC = 'resource "aws_s3_object"', 'resource "aws_iam_role"', 'data "aws_vpc"'


@pytest.mark.parametrize(
    ("read", "code", "expected"),
    [
        # An argument may name something else, which several instances share.
        ("aws_s3_object.r.bucket", block(OBJECT, f"bucket = {A}"), False),
        ("aws_s3_object.r.bucket", block(OBJECT, "bucket = aws_subnet.zonal[var.services[each.key]].id"), False),
        ("aws_s3_object.r.bucket", block(OBJECT, "bucket = aws_subnet.zonal[each.key].id"), True),
        ("aws_s3_object.r.bucket", block(OBJECT, "bucket = each.value", "var.services"), False),
        ("aws_s3_object.r.bucket", block(OBJECT, "bucket = each.value"), True),
        ("aws_s3_bucket.r.bucket", block('resource "aws_s3_bucket"', "bucket = lower(each.key)"), False),
        ("aws_iam_role.r.name", block(ROLE, f"name = {A}"), False),
        ("aws_iam_role.r.name", block(ROLE, "name = lower(each.key)"), False),
        # Two look-ups may find one object.
        ("data.aws_vpc.r.id", block(VPC, "cidr_block = each.key"), False),
        ("data.aws_vpc.r.id", block(VPC, "id = each.value.vpc_id", "aws_subnet.zonal"), False),
        ("data.aws_vpc.r.id", block(VPC, "id = each.value.id", "aws_subnet.zonal"), True),
        ("data.aws_iam_role.r.arn", block('data "aws_iam_role"', "name = each.key"), True),
        ("time_static.r.id", block('resource "time_static"'), False),
        ("module.r.id", module("aws_vpc.own.id"), True),
        ("module.r.id", module("aws_vpc.own.owner_id"), False),
        ("module.r.id", module("data.aws_vpc.found.id"), False),
        ("module.r.id", module("var.given"), False),
        ("module.r.id", module('"fixed"'), False),
        ("module.r.id", module('aws_vpc.own.id == "" ? aws_vpc.own.id : var.given'), False),
        ("module.r.arn", module("aws_vpc.own.id"), False),
    ],
)
def test_what_tells_instances_apart(tmp_path, read, code, expected):
    address, _, name = read.rpartition(".")
    assert (possible_repeat(at(tmp_path, f"values({address})[*].{name}", code)) is None) == expected


def test_look_ups_that_may_find_one_object_get_no_keys(tmp_path):
    code = block(VPC, "id = each.value.vpc_id", "aws_subnet.zonal") + site("toset(values(data.aws_vpc.r)[*].id)")
    assert proposed(tmp_path, static_keys, SOURCES + code)[0] == []


BOTH = "aws_subnet.spare, aws_subnet.optional"


@pytest.mark.parametrize(
    ("rewrite", "for_each"),
    [
        (static_keys, f"toset(concat({BOTH})[*].id)"),
        (static_keys, f"toset(flatten([{BOTH}])[*].id)"),
        (static_keys, f"toset([for s in concat({BOTH}) : s.id])"),
        (static_keys, "toset((var.on ? aws_subnet.spare : aws_subnet.optional)[*].id)"),
        (unknown_keys, f"{{ for s in concat({BOTH}) : s.id => s }}"),
    ],
)
def test_a_block_that_has_no_instances_today_is_keyed_like_any_other(tmp_path, rewrite, for_each):
    files, _ = proposed(tmp_path, rewrite, SOURCES + site(for_each))
    holds(files[0]["main.tf"], "for index, subnet in aws_subnet.optional :")


@pytest.mark.parametrize("known", ["var.objects", "[for s in aws_subnet.optional : s]", '[{ id = "a-subnet" }]'])
def test_objects_are_not_their_own_keys(tmp_path, known):
    code = 'variable "objects" {\n  default = []\n}\n' + site(f"toset(concat(aws_subnet.spare, {known})[*].id)")
    files, _ = proposed(tmp_path, static_keys, SOURCES + code)
    assert not any("toset(" in it["main.tf"].partition('"it"')[2] or "({" in it["main.tf"] for it in files)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (f'var.on ? "a" : {A}', True),
        ('var.on ? "a" : aws_subnet.optional[0].id', True),
        ("aws_subnet.optional[*].id", True),
        ('var.on ? "a" : data.aws_vpc.r["x"].id', False),
        ('var.on ? "a" : aws_iam_role.r["x"].name', False),
        (f"var.on ? [] : [for key, id in [{A}] : key]", False),
        (f"var.on ? [] : [for key, id in [{A}] : id]", True),
        ("terraform_data.plain.triggers_replace", False),
    ],
)
def test_what_only_the_apply_gives(tmp_path, expression, expected):
    code = block(VPC, "", "{}") + block(ROLE, "name = each.key", "{}") + 'resource "terraform_data" "plain" {}\n'
    assert may_be_unknown(at(tmp_path, expression, code)) == expected


def test_a_block_that_is_not_repeated_is_no_collection(tmp_path):
    assert instances_in(at(tmp_path, "aws_subnet.private")) is None


def test_a_part_of_an_argument_is_not_the_argument(tmp_path):
    code = 'resource "terraform_data" "a" {\n  input = { x = 1, y = 2 }\n}\n'
    assert [origin.expr.value for origin in ingredients(at(tmp_path, "terraform_data.a.output.y", code))] == [2]


def test_a_loops_key_is_no_instance(tmp_path):
    assert resource_read(at(tmp_path, "[for key, s in aws_subnet.zonal : key.id]").value) is None


@pytest.mark.parametrize(
    ("header", "path", "expected"),
    [
        ('resource "azurerm_linux_web_app"', "identity[0].principal_id", True),
        ('resource "azurerm_linux_web_app"', "identity[0].tenant_id", False),
        ('resource "other_app"', "identity[0].principal_id", False),
        ('data "azurerm_linux_web_app"', "identity[0].principal_id", False),
    ],
)
def test_only_its_own_system_identity_identifies_a_resource(tmp_path, header, path, expected):
    code = f'{header} "r" {{\n  identity {{\n    type = "SystemAssigned"\n  }}\n}}\n'
    address = header.replace('"', "").replace(" ", ".").removeprefix("resource.")
    assert is_identifier_read(at(tmp_path, f"{address}.r.{path}", code)) == expected


@pytest.mark.parametrize(("expression", "expected"), [('module.r["a"].id', "aws_vpc.own.id"), ("local.net.id", A)])
def test_alternatives_are_followed_through_outputs_and_objects(tmp_path, expression, expected):
    code = f"locals {{\n  net = {{ id = {A} }}\n}}\n" + module("aws_vpc.own.id")
    assert [f"{origin.read.address}.{origin.read.dotted}" for origin in origins(at(tmp_path, expression, code))] == [
        expected
    ]


FOUND = f'data "aws_vpc" "found" {{\n  count = 2\n  cidr_block = {A}\n}}\n'


@pytest.mark.parametrize(
    "for_each",
    [
        "toset(concat(data.aws_vpc.found, aws_subnet.spare)[*].id)",
        "toset([for it in concat(data.aws_vpc.found, aws_subnet.spare) : it.id])",
        "toset([for it in concat(aws_subnet.spare, [var.on ? aws_subnet.private : aws_subnet.spare[0]]) : it.id])",
        "toset(concat(aws_subnet.spare, var.off ? [aws_subnet.spare[0]] : [])[*].id)",
        "toset(concat(values(aws_subnet.zonal), var.off ? [for s in aws_subnet.zonal : s] : [])[*].id)",
    ],
)
def test_instances_that_are_joined_with_others_must_differ_too(tmp_path, for_each):
    assert proposed(tmp_path, static_keys, SOURCES + FOUND + site(for_each))[0] == []


def test_a_loop_of_references_ends(tmp_path):
    assert not may_be_unknown(at(tmp_path, 'var.on ? "a" : local.b', 'locals {\n  b = var.on ? "b" : local.it\n}\n'))


def test_a_name_that_a_look_up_is_given_may_be_shared(tmp_path):
    code = block('data "aws_iam_role"', "name = var.services[each.key]")
    assert possible_repeat(at(tmp_path, "values(data.aws_iam_role.r)[*].name", code))


def test_a_part_of_an_identifier_may_be_shared(tmp_path):
    code = block(OBJECT, "bucket = each.value.result.bucket", "aws_subnet.zonal")
    assert possible_repeat(at(tmp_path, "values(aws_s3_object.r)[*].bucket", code))


def test_a_splat_over_a_block_with_no_instances_may_be_unknown(tmp_path):
    assert may_be_unknown(at(tmp_path, "values(aws_iam_role.r)[*].arn", block(ROLE, "", "{}")))


def test_of_two_entries_with_one_name_the_last_counts(tmp_path):
    assert shown(at(tmp_path, f'{{ name = "a", name = {A} }}').entry("name")) == A
