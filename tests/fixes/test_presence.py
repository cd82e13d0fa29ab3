"""Tests of whether an unknown value is set."""

import pytest

from fixes.rewriting import SOURCES, holds, site, unproved
from tfkeys.fixes.rewrites import known_presence, presence_object

KEYS = """
-- keys/main.tf --
variable "create" {
  default = true
}
resource "aws_kms_key" "this" {
  count = var.create ? 1 : 0
}
output "id" {
  value = try(aws_kms_key.this[0].id, "")
}
"""


def counted(count, type_="aws_route53_record", more=""):
    return f'resource "{type_}" "this" {{\n  count = {count}\n{more}\n}}\n'


def stack_with(argument, body, default='""', create="var.on"):
    return (
        f'{SOURCES}module "keys" {{\n  source = "./keys"\n  create = {create}\n}}\n'
        f'module "m" {{\n  source = "./m"\n  zone   = {argument}\n}}\n'
        f'-- m/main.tf --\nvariable "zone" {{\n  type    = string\n  default = {default}\n}}\n{body}{KEYS}'
    )


@pytest.mark.parametrize(
    ("before", "after", "flag"),
    [
        ('var.zone != "" ? 1 : 0', 'coalesce(var.create_route53_record, var.zone != "") ? 1 : 0', "true"),
        ('var.zone == "" ? 0 : 1', 'coalesce(var.create_route53_record, var.zone != "") ? 1 : 0', "true"),
        ('var.zone == "" ? 1 : 0', 'coalesce(var.create_route53_record, var.zone == "") ? 1 : 0', "false"),
        ("signum(length(var.zone))", 'coalesce(var.create_route53_record, var.zone != "") ? 1 : 0', "true"),
        (
            'var.zone != null && var.zone != "" ? 1 : 0',
            'coalesce(var.create_route53_record, var.zone != null && var.zone != "") ? 1',
            "true",
        ),
    ],
)
def test_the_module_gets_a_flag_that_callers_may_leave_out(stack, before, after, flag):
    _, files = stack.fix(stack_with("aws_subnet.private.id", counted(before)))
    holds(files["m/main.tf"], f"count = {after}", "type = bool default = null")
    holds(files["main.tf"], f"create_route53_record = {flag}")


@pytest.mark.parametrize(
    ("argument", "create", "flag"),
    [
        ('var.on ? aws_subnet.private.id : ""', "true", "var.on"),
        ('var.off ? "" : aws_subnet.private.id', "true", "!var.off"),
        ("var.on ? aws_subnet.private.id : var.zones[0]", "true", 'var.on ? true : var.zones[0] != ""'),
        ('join("", aws_subnet.spare[*].id)', "true", "length(aws_subnet.spare) > 0"),
        ("module.keys.id", 'terraform.workspace != "prod"', 'terraform.workspace != "prod"'),
        ("module.keys.id", "true", "true"),
        ("base64encode(jsonencode([aws_subnet.private.owner_id]))", "true", "true"),
    ],
)
def test_the_flag_is_right_on_every_branch(tmp_path, argument, create, flag):
    (files,), _ = unproved(
        tmp_path, known_presence, stack_with(argument, counted('var.zone != "" ? 1 : 0'), create=create)
    )
    holds(files["main.tf"], f"create_route53_record = {flag} }}")


@pytest.mark.parametrize(
    "argument",
    [
        "aws_subnet.private.owner_id",
        "trimspace(aws_subnet.private.id)",
        'aws_subnet.private.id == "x" ? aws_subnet.public.id : ""',
    ],
)
def test_a_value_that_may_turn_out_empty_gets_neither_flag_nor_object(tmp_path, argument):
    fixture = stack_with(argument, counted('var.zone != "" ? 1 : 0'))
    proposals, reasons = unproved(tmp_path, known_presence, fixture)
    assert proposals == []
    assert len(reasons) == 1
    assert unproved(tmp_path, presence_object, fixture) == ([], [])


def test_one_flag_serves_all_the_blocks_that_test_an_input(stack):
    body = counted('var.zone != "" ? 1 : 0') + counted('var.zone == "" ? 1 : 0', "aws_route53_zone")
    _, files = stack.fix(stack_with("aws_subnet.private.id", body))
    holds(
        files["m/main.tf"],
        'coalesce(var.has_zone, var.zone != "") ? 1 : 0',
        'coalesce(var.has_zone, var.zone != "") ? 0 : 1',
    )


WRAPPED = 'module "inner" {\n  source = "../inner"\n  zone   = var.zone\n}\n-- inner/main.tf --\nvariable "zone" {\n  type    = string\n  default = ""\n}\n'


def test_a_wrapper_hands_the_flag_on(stack):
    _, files = stack.fix(stack_with("aws_subnet.private.id", WRAPPED + counted('var.zone != "" ? 1 : 0')))
    holds(files["m/main.tf"], "create_route53_record = var.create_route53_record", 'variable "create_route53_record"')
    holds(files["main.tf"], "create_route53_record = true")


def test_an_optional_attribute_gets_a_flag_beside_it(stack):
    _, files = stack.fix("""
        resource "null_resource" "disk" {}
        module "m" {
          source = "./m"
          workers = {
            a = {}
            b = {
              disk = null_resource.disk.id
            }
          }
        }
        -- m/main.tf --
        variable "workers" {
          type = map(object({ disk = optional(string) }))
        }
        resource "terraform_data" "it" {
          for_each = { for name, w in var.workers : name => w.disk if w.disk != null }
        }
    """)
    assert "      disk     = null_resource.disk.id\n      has_disk = true\n" in files["main.tf"]
    holds(
        files["m/main.tf"],
        "disk = optional(string), has_disk = optional(bool)",
        "if coalesce(w.has_disk, w.disk != null)",
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('(var.on ? aws_subnet.private.id : "") == "" ? 0 : 1', "var.on ? 1 : 0"),
        ('var.on && aws_subnet.private.id != "" ? 1 : 0', "var.on == true ? 1 : 0"),
        ('length(var.zones) > 0 && aws_subnet.private.id != "" ? 1 : 0', "length(var.zones) > 0 ? 1 : 0"),
        (
            "length(compact(concat([aws_subnet.private.id], var.zones)))",
            "length(concat([aws_subnet.private.id], compact(var.zones)))",
        ),
        ('length(compact([var.on ? aws_subnet.private.id : ""]))', "length(var.on ? [aws_subnet.private.id] : [])"),
    ],
)
def test_within_one_module_the_condition_itself_is_tested(stack, before, after):
    _, files = stack.fix(SOURCES + counted(before))
    waits = "" if "aws_subnet.private" in after else "depends_on = [aws_subnet.private]"
    holds(files["main.tf"], f"count = {after} {waits} }}")


def test_a_filter_over_a_map_that_is_written_out_answers_for_each_unknown_value(stack):
    ids = 'locals {\n  ids = { a = aws_subnet.private.id, b = var.off ? aws_subnet.public.id : "", c = var.zones[0] }\n}\n'
    _, files = stack.fix(SOURCES + ids + site('{ for k, v in local.ids : k => v if v != "" }'))
    holds(files["main.tf"], 'if lookup({ a = true, b = var.off }, k, v != "")')


def test_a_compacted_list_of_inputs_keeps_its_positions_and_its_type(stack):
    body = 'locals {\n  all = compact([var.zone, "x"])\n}\n' + counted(
        "length(local.all)", "terraform_data", "  input = local.all"
    )
    _, files = stack.fix(stack_with("aws_subnet.private.id", body))
    holds(files["m/main.tf"], 'all = tolist(concat(local.has_zone ? [var.zone] : [], compact(["x"])))')


def test_the_input_may_become_an_object_instead(stack):
    body = (
        WRAPPED
        + counted('var.zone != "" ? 1 : 0', more="  name = var.zone")
        + 'output "zone" {\n  value = var.zone\n}\n'
    )
    others = 'module "given" {\n  source = "./m"\n  zone   = var.zones[0]\n}\n'
    _, as_object = stack.fixes(others + stack_with("module.keys.id", body))[:2]
    root, wrapper, inner = (as_object.texts[str(stack.folder.resolve() / it / "main.tf")] for it in (".", "m", "inner"))
    holds(
        root,
        "zone = var.on ? { value = module.keys.id } : null",
        'var.zones[0] != "" ? { value = var.zones[0] } : null',
    )
    holds(wrapper, "type = object({ value = string }) default = null", "zone = var.zone }")
    holds(inner, "var.zone != null ? 1 : 0", "name = var.zone.value", 'var.zone == null ? "" : var.zone.value')
