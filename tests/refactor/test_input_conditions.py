"""An input beside a fragile one is called safe, so no existing caller may notice it. Made-up inputs do not show that."""

import pytest

from refactor.rewriting import holds, site
from support import open_workspace, write
from tfkeys.inputs.beside.fixing import fix_input
from tfkeys.refactor.project import Project

OTHERS = """
variable "on" { default = true }
variable "more" { default = {} }
variable "fallback" { default = [] }
variable "anything" { default = null }
variable "key" {
  type    = string
  default = null
}
"""
KEYED = "input = each.key"


def fixed(folder, code, name="names", type_="list(string)", default="[]"):
    write(folder, f'variable "names" {{\n  type = {type_}\n  default = {default}\n}}\n{OTHERS}{code}')
    workspace = open_workspace(folder)
    fix = fix_input(workspace.plan(workspace.deployments(str(folder.resolve()))[0]), name, Project(workspace))
    return "".join(fix.texts.values()), fix.reason


def counted(count, name="it"):
    return f'resource "terraform_data" "{name}" {{\n  count = {count}\n}}\n'


@pytest.mark.parametrize(
    "for_each",
    [
        "{ for n in var.names : lower(n) => n }",
        "{ for n in var.names : n => lower(n) }",
        "merge(var.more, { for n in var.names : n => n })",
        "var.on ? { for n in var.names : n => n } : var.more",
        "{ for n in flatten([var.names, var.fallback]) : n => n }",
    ],
)
def test_each_key_does_not_become_a_value_that_some_caller_makes_different(tmp_path, for_each):
    text, reason = fixed(tmp_path, site(for_each, KEYED))
    assert (text, "each.key is not each.value" in reason) == ("", True)


def test_what_may_be_a_map_is_not_keyed_by_its_values(tmp_path):
    text, reason = fixed(tmp_path, site("try(merge(var.anything.map), toset(var.names))"))
    assert (text, "may be a map" in reason) == ("", True)


@pytest.mark.parametrize(
    "code",
    [
        site("toset(coalesce(var.names, var.fallback))"),
        site("toset(try(distinct(var.names), var.fallback))"),
        "locals {\n  names = tolist(var.names)\n}\n" + site("toset(local.names == null ? [] : local.names)"),
        "locals {\n  names = var.on || var.names != null ? var.names : []\n}\n" + site("toset(local.names)"),
        "locals {\n  names = var.names == null ? var.names : []\n}\n" + site("toset(concat(local.names, var.names))"),
    ],
)
def test_a_null_that_the_module_can_see_does_not_become_an_empty_list(tmp_path, code):
    text, reason = fixed(tmp_path, code, default="null")
    assert (text, "a null var.names" in reason) == ("", True)


@pytest.mark.parametrize(
    "code",
    [
        "locals {\n  names = var.names != null && length(var.names) > 0 ? var.names : []\n}\n"
        + site("toset(local.names)"),
        "locals {\n  names = var.names == null ? [] : var.names\n}\n" + site("toset(local.names)"),
        "locals {\n  names = var.on ? distinct(var.names) : []\n}\n" + site("toset(local.names)"),
        site("var.on ? toset(var.names) : []"),
    ],
)
def test_a_null_that_fails_or_is_tested_first_may(tmp_path, code):
    text, reason = fixed(tmp_path, code, default="null")
    assert "coalesce(var.names, [])" in text, reason


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (site("var.on ? { for n in var.names : n => n } : {}", KEYED), "input = each.value"),
        (site('var.on ? toset(var.names) : toset(["a"])'), 'toset(["a"])'),
        (site("toset([for n in var.names : n if var.on])"), "var.on ? var.names_by_name : {}"),
        (
            site("toset(var.names)", "input = terraform_data.b[each.key].input") + site("toset(var.names)", KEYED, "b"),
            "terraform_data.b[each.key]",
        ),
    ],
)
def test_what_is_written(tmp_path, code, expected):
    holds(fixed(tmp_path, code)[0], expected)


def test_other_readers_of_a_set_get_a_set(tmp_path):
    text, _ = fixed(tmp_path, site("var.names") + 'output "all" { value = var.names }\n', type_="set(string)")
    holds(text, "setunion(var.names, values(var.names_by_name))")


@pytest.mark.parametrize(
    ("code", "name", "reason"),
    [
        (counted("length(compact(var.names))"), "names", "no for_each in this module"),
        (site("toset(var.names)") + 'output "o" { value = [for n in terraform_data.it : n.input] }\n'
         + site("terraform_data.it", KEYED, "b"), "names", "does more with the elements"),
        ('locals {\n  names = var.names\n}\n' + site("toset(local.names)") + 'output "o" { value = local.names }\n', "names", "does more with the elements"),
        (site("length(var.names) == 0 ? null : { for n in var.names : n => n }"), "names", "an existing caller would get another plan"),
        (counted('var.key == "x" ? 1 : 0'), "key", "than test whether it is set"),
        (counted("var.key != null ? 1 : 0") + counted('var.key == "x" ? 1 : 0', "b"), "key", "would still need"),
        (counted('length(var.key) > 0 ? 1 : 0'), "key", "an existing caller would get another plan"),
        (site("toset(var.names)") + '-- more.tf.json --\n{"output": {"o": {"value": "${var.names}"}}}', "names", "cannot be rewritten"),
        ("-- made.tf --\n# Generated by Terragrunt. Sig: nIlQXj57tbuaRZEa\n" + site("toset(var.names)"), "names", "it is used"),
    ],
)  # fmt: skip
def test_nothing_is_written(tmp_path, code, name, reason):
    text, given = fixed(tmp_path, code, name)
    assert (text, reason in given) == ("", True), given


def test_a_flag_answers_only_the_tests_of_its_own_input(tmp_path):
    text, _ = fixed(tmp_path, counted("var.key != null || var.anything != null ? 1 : 0"), "key")
    holds(text, "|| var.anything != null ?")


BY_ITSELF = "{ for n in var.names : n => n }"


@pytest.mark.parametrize(
    ("code", "type_", "reason"),
    [
        # The branch that fails has no type, so the other is not converted to it.
        (site("can(toset(var.names)) ? toset(var.names) : var.names"), "any", "may be a map"),
        (site(f"try(toset(var.anything.set), {BY_ITSELF})"), "list(string)", "may be a set"),
        # A caller's 80 would become "80", or the other way round.
        (site(BY_ITSELF, KEYED), "list(any)", "each.key is not each.value"),
        (site(BY_ITSELF) + 'output "all" { value = var.names }\n', "list(any)", "numbers as text"),
    ],
)
def test_an_input_of_a_loose_type_may_hold_what_no_made_up_value_does(tmp_path, code, type_, reason):
    text, given = fixed(tmp_path, code, type_=type_)
    assert (text, reason in given) == ("", True), given
