"""Fixes that suit the inputs that tfkeys has, and would do harm with others."""

import pytest

from refactor.rewriting import holds

A = 'resource "terraform_data" "a" {}\n'
B = 'resource "terraform_data" "b" {}\n'


def variable(name, *lines):
    return f'variable "{name}" {{\n  ' + "\n  ".join(lines) + "\n}\n"


def it(*lines):
    return 'resource "terraform_data" "it" {\n  ' + "\n  ".join(lines) + "\n}\n"


def call(*lines):
    return 'module "m" {\n  source = "./m"\n  ' + "\n  ".join(lines) + "\n}\n-- m/main.tf --\n"


def reason(fixes):
    assert not any(fix.texts for fix in fixes)
    return fixes[-1].reason


NULLABLE_FALSE = variable("key", "type = string", 'default = ""', "nullable = false")
OPTIONAL = variable("disk", 'type = object({ key = optional(string, "shared") })')
MAYBE = 'resource "terraform_data" "a" {\n  count = 1\n}\n'


@pytest.mark.parametrize(
    ("argument", "module"),
    [
        ("key = KEY", NULLABLE_FALSE + it('count = var.key == "" ? 1 : 0')),
        ("disk = { key = KEY }", OPTIONAL + it('count = var.disk.key != null && var.disk.key != "" ? 1 : 0')),
    ],
    ids=["nullable", "optional"],
)
def test_no_flag_speaks_for_a_null_that_a_default_replaces(stack, argument, module):
    fixes = stack.fixes(MAYBE + call(argument.replace("KEY", "one(terraform_data.a[*].id)")) + module)
    assert "would then take its default" in reason(fixes)
    assert stack.fixes(MAYBE + call(argument.replace("KEY", "terraform_data.a[0].id")) + module)[0].texts


def test_nor_does_a_condition_that_is_worked_out_through_such_a_module(stack):
    module = NULLABLE_FALSE + 'output "key" {\n  value = var.key\n}\n'
    fixture = MAYBE + it('count = module.m.key == "" ? 1 : 0') + call("key = one(terraform_data.a[*].id)") + module
    assert "would then take its default" in reason(stack.fixes(fixture))


def test_a_condition_stays_in_the_module_whose_default_it_needs(stack):
    module = variable("create", "default = true", "nullable = false")
    module += (
        MAYBE.replace("1", "var.create ? 1 : 0") + 'output "key" {\n  value = try(terraform_data.a[0].id, "")\n}\n'
    )
    root = variable("on", "default = true") + it('count = module.m.key != "" ? 1 : 0', "input = module.m.key")
    root += call("create = var.on")
    holds(stack.fix(root + module)[1]["main.tf"], "count = module.m.has_key ? 1 : 0")


def test_a_part_of_an_attribute_that_is_always_set_may_be_blank(stack):
    program = 'data "external" "e" {\n  query = { a = terraform_data.a.id }\n}\n'
    assert "cannot tell" in reason(stack.fixes(A + program + it('count = data.external.e.result.result == "" ? 1 : 0')))


UNTYPED = variable("users", "default = null")


@pytest.mark.parametrize(
    "fixture",
    [
        UNTYPED + it("for_each = var.users"),
        UNTYPED + call("users = var.users") + variable("users", "type = map(string)") + it("for_each = var.users"),
        variable("users", "default = {}") + it('for_each = lookup(var.users, "admins", null)'),
        UNTYPED + 'resource "aws_vpc" "it" {\n  dynamic "rule" {\n    for_each = var.users\n    content {}\n  }\n}\n',
    ],
    ids=["untyped", "handed on", "looked up", "dynamic"],
)
def test_a_root_variable_that_is_forgotten_goes_on_failing(stack, fixture):
    assert "var.users is left unset" in reason(stack.fixes(fixture))


def test_an_attribute_that_a_caller_leaves_out_is_no_forgotten_variable(stack):
    module = variable("team", "type = object({ name = string, users = optional(map(string)) })")
    root = variable("name", 'default = "x"') + call("team = { name = var.name }")
    assert stack.fixes(root + module + it("for_each = var.team.users"))[0].texts


def test_keys_must_not_swap_with_an_input_that_the_old_ones_ignored(stack):
    ids = "terraform_data.a.id", "terraform_data.b.id"
    root = variable("swap", "default = false") + A + B
    root += f"locals {{\n  ids = var.swap ? [{ids[1]}, {ids[0]}] : [{ids[0]}, {ids[1]}]\n}}\n"
    module = variable("one") + variable("two") + it("for_each = toset([var.one, var.two])", "input = each.key")
    fixes = stack.fixes(root + call("one = local.ids[0]", "two = local.ids[1]") + module)
    assert "var.one and var.two could be equal" in reason(fixes)


def test_two_inputs_may_be_equal(stack):
    inputs = variable("x", 'default = "x"') + variable("y", 'default = "y"')
    site = it('for_each = toset(["${terraform_data.a.id}-${var.x}", "${terraform_data.a.id}-${var.y}"])')
    assert "could be equal" in reason(stack.fixes(inputs + A + site))


def test_files_with_one_content_have_one_id(stack):
    files = "".join(f'resource "local_file" "{name}" {{\n  content = "x"\n}}\n' for name in "ab")
    assert "could be equal" in reason(stack.fixes(files + it("for_each = toset([local_file.a.id, local_file.b.id])")))


TRIED = A + call("given = { rules = { x = terraform_data.a.id } }") + variable("given")
TRIED += it("for_each = try(var.given.rules, {})")
RUN = """\
-- m/tests/none.tftest.hcl --
run "none" {
  variables {
    given = null
  }
  assert {
    condition     = keys(terraform_data.it) == []
    error_message = "x"
  }
}
"""


@pytest.mark.parametrize("tests", ["", RUN], ids=["no test", "a test"])
def test_a_test_may_pass_null_where_no_caller_does(stack, tests):
    _, files = stack.fix(TRIED + tests)
    assert "try(keys(var.given.rules), [])" in files["m/main.tf"]


@pytest.mark.parametrize(
    ("tried", "written"),
    [
        ("try(local.tiers[local.settings.tier], {})", "try(keys(local.tiers[local.settings.tier]), [])"),
        ("try(local.tiers.a, local.settings.users)", 'contains(try(keys(local.tiers), []), "a") ?'),
        (
            "can(local.tiers[local.settings.tier]) ? { a = 1 } : {}",
            "try(contains(keys(local.tiers), local.settings.tier), false)",
        ),
    ],
)
def test_what_try_kept_from_failing_stays_guarded(stack, tried, written):
    values = 'locals {\n  tiers = { a = { x = terraform_data.a.id } }\n  settings = { tier = "a", users = {} }\n}\n'
    holds(stack.fix(A + values + it(f"for_each = {tried}"))[1]["main.tf"], written)


@pytest.mark.parametrize(
    ("extra", "for_each"),
    [
        ("[]", "toset(concat([terraform_data.a.id], var.extra))"),
        ('"x"', "toset([terraform_data.a.id, var.extra])"),
        ('"x"', '{ (terraform_data.a.id) = "one", (var.extra) = "two" }'),
        ("{}", 'merge({ (terraform_data.a.id) = "one" }, var.extra)'),
    ],
)
def test_a_name_beside_an_input_is_no_word_that_the_input_could_hold(stack, extra, for_each):
    _, files = stack.fix(variable("extra", f"default = {extra}") + A + it(f"for_each = {for_each}"))
    holds(files["main.tf"], '"terraform_data.a" =')


def test_a_block_that_no_input_switches_on_is_compared_too(stack):
    module = variable("disks") + it('for_each = { for name, disk in var.disks : name => disk if disk.id != "" }')
    fixture = A + call("disks = { x = { id = terraform_data.a.id } }") + module
    assert stack.fixes(fixture)[0].texts
    audit = variable("audit", "default = false")
    audit += 'resource "terraform_data" "audit" {\n  count = var.audit ? 1 : 0\n  input = var.disks\n}\n'
    # A flag inside each object would change the input of the audit, so the flags go in a map of their own.
    holds(
        stack.fix(fixture + audit)[1]["main.tf"], "disks = { x = { id = terraform_data.a.id } } has_id = { x = true }"
    )


@pytest.mark.parametrize(
    ("given", "repetition"),
    [
        ("{ x = terraform_data.a.id, (local.key) = null }", 'for_each = { for k, v in var.given : k => v if v != "" }'),
        ("coalesce(terraform_data.a.id, local.key)", 'count = trimspace(var.given) != "" ? 1 : 0'),
    ],
    ids=["a computed key", "spaces"],
)
def test_no_flag_speaks_for_a_value_that_another_could_replace(stack, given, repetition):
    fixes = stack.fixes(
        A + 'locals {\n  key = "y"\n}\n' + call(f"given = {given}") + variable("given") + it(repetition)
    )
    assert not any("has_given" in text for fix in fixes for text in fix.texts.values())
