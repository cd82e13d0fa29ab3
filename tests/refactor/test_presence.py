"""Tests of whether an unknown value is set."""

import pytest

from refactor.rewriting import SOURCES, holds, proposed, site
from tfkeys.refactor.presence import known_presence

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
        ("signum(length(var.zone))", "coalesce(var.create_route53_record, length(var.zone) > 0) ? 1 : 0", "true"),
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
        ("module.keys.id", 'terraform.workspace != "prod"', "module.keys.has_id"),
        ("module.keys.id", "true", "module.keys.has_id"),
        ("base64encode(jsonencode([aws_subnet.private.owner_id]))", "true", "true"),
    ],
)
def test_the_flag_is_right_on_every_branch(tmp_path, argument, create, flag):
    (files, *_), _ = proposed(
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
def test_a_value_that_may_turn_out_empty_gets_no_flag(tmp_path, argument):
    fixture = stack_with(argument, counted('var.zone != "" ? 1 : 0'))
    proposals, reasons = proposed(tmp_path, known_presence, fixture)
    assert proposals == []
    assert len(reasons) == 1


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
        ('var.on && aws_subnet.private.id != "" ? 1 : 0', "coalesce(var.on, false) ? 1 : 0"),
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
    holds(files["main.tf"], "has_ids = { a = true, b = var.off }", 'if lookup(local.has_ids, k, v != "")')


def test_a_compacted_list_of_inputs_keeps_its_positions_and_its_type(stack):
    body = 'locals {\n  all = compact([var.zone, "x"])\n}\n' + counted(
        "length(local.all)", "terraform_data", "  input = local.all"
    )
    _, files = stack.fix(stack_with("aws_subnet.private.id", body))
    holds(files["m/main.tf"], 'all = tolist(concat(local.has_zone ? [var.zone] : [], compact(["x"])))')


@pytest.mark.parametrize(
    ("test", "as_before"),
    [
        ("try(length(var.zone), 0) > 0", None),
        ("length(var.zone) >= 1", None),
        ("length(compact([var.zone])) > 0", None),
        ("length(trimspace(var.zone)) > 0", None),
        ('try(trimspace(var.zone), "") != ""', 'try(trimspace(var.zone), "") != ""'),
        ('coalesce(var.zone, "none") != "none"', 'coalesce(var.zone, "none") != "none"'),
        ('!contains(["", null], var.zone)', None),
        ('(var.zone == null ? "" : var.zone) != ""', 'var.zone != null && var.zone != ""'),
        ("try(coalesce(var.zone), null) != null", 'var.zone != null && var.zone != ""'),
    ],
)
def test_other_spellings_of_the_test_keep_their_meaning(stack, test, as_before):
    _, files = stack.fix(stack_with("aws_subnet.private.id", counted(f"{test} ? 2 : 0")))
    holds(files["m/main.tf"], f"coalesce(var.has_zone, {as_before or test})")
    holds(files["main.tf"], "has_zone = true")


@pytest.mark.parametrize(
    ("argument", "flag"),
    [
        ('try(aws_subnet.zonal["a"].id, "")', 'contains(keys(aws_subnet.zonal), "a")'),
        ('join("", module.some[*].id)', "length(module.some) > 0"),
    ],
)
def test_an_instance_that_may_not_be_there_decides_the_flag(stack, argument, flag):
    some = 'module "some" {\n  source = "./keys"\n  count  = var.on ? 1 : 0\n}\n'
    _, files = stack.fix(some + stack_with(argument, counted('var.zone != "" ? 2 : 0')))
    holds(files["main.tf"], f"has_zone = {flag}")


@pytest.mark.parametrize(
    ("body", "flag"),
    [
        (counted('var.zone != "" ? 1 : 0', "terraform_data"), "has_zone = true"),
        ('locals {\n  create_zone = var.zone == ""\n}\n' + counted("local.create_zone ? 1 : 0"), "create_zone = false"),
    ],
)
def test_a_flag_has_a_name_that_tells_the_caller_something(stack, body, flag):
    holds(stack.fix(stack_with("aws_subnet.private.id", body))[1]["main.tf"], flag)


def test_a_flag_that_the_module_has_for_the_same_test_is_used_again(stack):
    body = (
        'variable "dns" {\n  default = null\n}\n'
        'output "dns" {\n  value = coalesce(var.dns, var.zone != "")\n}\n' + counted('var.zone != "" ? 1 : 0')
    )
    _, files = stack.fix(stack_with("aws_subnet.private.id", body))
    holds(files["m/main.tf"], 'count = coalesce(var.dns, var.zone != "") ? 1 : 0')
    assert files["m/main.tf"].count("variable") == 2


def called(argument, body, type_="any"):
    call = f'module "m" {{\n  source = "./m"\n  items  = {argument}\n}}\n'
    return f'{SOURCES}{call}-- m/main.tf --\nvariable "items" {{\n  type = {type_}\n}}\n{body}'


@pytest.mark.parametrize("read", ['try(it.key, "")', 'lookup(it, "key", "")'])
def test_an_input_of_no_declared_shape_takes_the_flag_as_it_is(stack, read):
    body = site(f'{{ for name, it in var.items : name => it if {read} != "" }}')
    _, files = stack.fix(called("{ a = {}, b = { key = aws_subnet.private.id } }", body))
    holds(files["main.tf"], "{ key = aws_subnet.private.id, has_key = true }")
    holds(files["m/main.tf"], f'if try(it.has_key, {read} != "")')


def test_an_object_gets_no_flag_where_a_merge_could_replace_its_value(tmp_path):
    argument = "{ a = merge({ key = aws_subnet.private.id }, var.services) }"
    body = site('{ for name, it in var.items : name => it if it.key != "" }')
    assert proposed(tmp_path, known_presence, called(argument, body))[0] == []


def test_a_map_input_gets_an_answer_for_each_unknown_value(stack):
    body = site('{ for k, v in merge({ x = "y" }, var.items) : k => v if v != "" }')
    _, files = stack.fix(called('{ a = var.on ? aws_subnet.private.id : "", b = "" }', body, "map(string)"))
    holds(files["main.tf"], "has_items = { a = var.on }")
    holds(files["m/main.tf"], 'if lookup(var.has_items, k, v != "")', "type = map(bool) default = {}")


def test_a_list_input_is_not_compacted_if_the_caller_says_that_all_of_it_is_set(stack):
    _, files = stack.fix(called("aws_subnet.spare[*].id", counted("length(compact(var.items))"), "list(string)"))
    holds(files["main.tf"], "all_items_set = true")
    holds(files["m/main.tf"], "length(var.all_items_set ? var.items : compact(var.items))")


def test_no_caller_says_so_of_a_list_that_may_hold_a_blank(tmp_path):
    argument = '[aws_subnet.private.id, var.on ? aws_subnet.public.id : ""]'
    fixture = called(argument, counted("length(compact(var.items))"), "list(string)")
    assert proposed(tmp_path, known_presence, fixture)[0] == []


ROUTES = 'locals {\n  routes = { a = { via = aws_subnet.private.id }, b = { via = "" } }\n}\n'
ROUTED = '{ for name, it in local.routes : name => it if it.via != "" }'


def test_the_objects_of_a_local_say_what_they_have(stack):
    _, files = stack.fix(SOURCES + ROUTES + site(ROUTED))
    holds(files["main.tf"], "via = aws_subnet.private.id, has_via = true", 'if try(it.has_via, it.via != "")')


def test_objects_that_are_read_whole_stay_as_they_are(stack):
    _, files = stack.fix(SOURCES + ROUTES + site(ROUTED, "  input = each.value"))
    holds(files["main.tf"], 'b = { via = "" } } has_via = { a = true }', 'if lookup(local.has_via, name, it.via != "")')


def test_a_map_that_a_loop_builds_is_answered_by_the_same_loop(stack):
    ids = 'locals {\n  ids = { for z in var.zones : z => z == "a" ? aws_subnet.zonal[z].id : "" }\n}\n'
    _, files = stack.fix(SOURCES + ids + site('{ for k, v in local.ids : k => v if v != "" }'))
    holds(files["main.tf"], 'has_ids = { for z in var.zones : z => z == "a" }', 'if lookup(local.has_ids, k, v != "")')


def test_a_module_says_whether_its_output_is_set(stack):
    calls = 'module "keys" {\n  source   = "./keys"\n  for_each = { a = true, b = false }\n  create   = each.value\n}\n'
    _, files = stack.fix(calls + site('{ for k, it in module.keys : k => it.id if it.id != "" }') + KEYS)
    holds(files["main.tf"], "if it.has_id }")
    holds(files["keys/main.tf"], 'output "has_id"', "value = length(aws_kms_key.this) > 0")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            'length([for id in [aws_subnet.private.id, var.zones[0]] : id if id != ""])',
            'length(concat([aws_subnet.private.id], var.zones[0] != "" ? [var.zones[0]] : []))',
        ),
        (
            'length(compact([var.on ? aws_subnet.private.id : "", var.off ? aws_subnet.private.arn : ""])) > 0 ? 1 : 0',
            "var.on || var.off ? 1 : 0",
        ),
    ],
)
def test_a_filter_for_blanks_gets_a_known_length(stack, before, after):
    holds(stack.fix(SOURCES + counted(before))[1]["main.tf"], f"count = {after}")


def test_a_password_need_not_be_looked_at_to_know_that_it_is_set(stack):
    secrets = (
        'resource "random_password" "db" {\n  length = 8\n}\nlocals {\n  all = { db = random_password.db.result }\n}\n'
    )
    _, files = stack.fix(secrets + site('{ for k, v in local.all : k => v if v != "" }'))
    holds(files["main.tf"], "has_all = { db = true }", 'if lookup(local.has_all, k, v != "")')


@pytest.mark.parametrize("argument", ["aws_iam_role.it.name", "coalesce(aws_iam_role.it.name, var.zones[0])"])
def test_only_an_id_is_sure_to_differ_from_a_placeholder(tmp_path, argument):
    fixture = stack_with(argument, counted('coalesce(var.zone, "default") != "default" ? 1 : 0'))
    assert proposed(tmp_path, known_presence, 'resource "aws_iam_role" "it" {}\n' + fixture)[0] == []


def test_an_endpoint_is_always_set(stack):
    fixture = stack_with("aws_eks_cluster.it.identity[0].oidc[0].issuer", counted('var.zone != "" ? 2 : 0'))
    holds(stack.fix('resource "aws_eks_cluster" "it" {}\n' + fixture)[1]["main.tf"], "has_zone = true")
