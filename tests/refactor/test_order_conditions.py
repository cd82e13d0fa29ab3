"""The conditions on the safe rewrites, and on the readers of what gets new keys, without the comparison."""

import pytest

from refactor.rewriting import SOURCES, holds, proposed, site
from tfkeys.refactor.keys import static_keys, unknown_keys
from tfkeys.refactor.shapes import known_shape, lost_length

A, B = "aws_subnet.private.id", "aws_subnet.public.id"
IT = "terraform_data.it"


def output(value):
    return f'output "other" {{\n  value = {value}\n}}\n'


@pytest.mark.parametrize("call", ["uuid()", "timestamp()", 'bcrypt("a")'])
def test_a_condition_that_differs_each_time_is_not_copied(tmp_path, call):
    code = site(f'substr({call}, 9, 1) == "1" ? {{ a = 1, b = 2 }} : {{ a = 2, b = 1 }}')
    assert proposed(tmp_path, known_shape, code)[0] == []


@pytest.mark.parametrize(("value", "is_fixed"), [("var.given", False), ("toset(var.given)", True)])
def test_an_output_is_a_set_only_if_its_module_makes_it_one(tmp_path, value, is_fixed):
    given = f'toset([{{ name = "a", id = {A} }}, {{ name = "b", id = {B} }}])'
    code = f'module "m" {{\n  source = "./m"\n  given = {given}\n}}\n'
    code += site("{ for it in tolist(module.m.other) : it.name => it }")
    files, _ = proposed(
        tmp_path, lost_length, f'{SOURCES}{code}-- m/main.tf --\nvariable "given" {{}}\n{output(value)}'
    )
    assert bool(files) == is_fixed


@pytest.mark.parametrize(
    "reader",
    [
        f'contains([["a", "b"]], values({IT})[*].input)',
        f"setsubtract(values({IT})[*].input...)",
        f"toset(setproduct(values({IT})[*].input...))",
        f'{{ for k, v in {IT} : "all" => v.id... }}',
        f"concat([for k, v in {IT} : [for p in var.ports : k]]...)",
        f"merge([for k, v in {IT} : {{ for p in var.ports : p => v.id }}]...)",
        f"coalesce([for k, v in {IT} : {{ for p in var.ports : k => p }}]...)",
        f"{IT} == var.services",
        f"{{ for z in var.zones : z => {IT} }}",
        f"keys({IT})",
    ],
)
def test_a_reader_that_sees_keys_or_their_order_gets_the_old_ones(tmp_path, reader):
    files, _ = proposed(tmp_path, static_keys, SOURCES + site(f"toset([{B}, {A}])", 'input = ["x"]') + output(reader))
    holds(files[0]["main.tf"], f"key, it in {IT} :")


def test_an_old_key_is_not_spelt_with_a_name_that_an_inner_loop_hides(tmp_path):
    code = "locals {\n  by_id = { for s in aws_subnet.zonal : s.id => s }\n}\n" + site("local.by_id")
    code += output("{ for k, s in local.by_id : s.arn => [for s in aws_subnet.optional : k] }")
    files, _ = proposed(tmp_path, unknown_keys, SOURCES + code)
    holds(files[0]["main.tf"], "for s in aws_subnet.optional : aws_subnet.zonal[k].id")


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        (site('toset(["a"])', f"depends_on = [{IT}]", "b"), f"depends_on = [{IT}]"),
        (site(f"toset(keys({IT}))", "input = each.value", "b"), f"for key in keys({IT}) : key =>"),
        (site(f"toset(keys(merge({IT}, var.services)))", "", "b"), "key => lookup(local.it_target_ids, key, key)"),
        (output(f"toset(keys({IT}))"), "toset(keys({ for key"),
        (site(f"{{ for k, v in {IT} : k => v.id }}", "", "b"), f"{IT} : k => v.id"),
    ],
)
def test_what_another_reader_becomes(tmp_path, more, expected):
    files, _ = proposed(tmp_path, static_keys, SOURCES + site(f"toset([{B}, {A}])") + more)
    holds(files[0]["main.tf"], expected)


def test_a_blocks_own_key_is_no_new_key_of_another_map(tmp_path):
    code = site(f"toset([{B}, {A}])") + site(f"toset([{A}])", f"input = {IT}[each.key].id", "b")
    files, _ = proposed(tmp_path, static_keys, SOURCES + code)
    holds(files[0]["main.tf"], "local.it_target_ids[key] => it }[each.key].id")


def test_a_loop_that_hands_keys_on_still_gets_the_old_ones_in_its_values(tmp_path):
    code = site(f"toset([{B}, {A}])") + site(f"{{ for k, v in {IT} : k => k }}", "", "b")
    files, _ = proposed(tmp_path, static_keys, SOURCES + code)
    holds(files[0]["main.tf"], f"{IT} : k => local.it_target_ids[k]")


def test_keys_that_are_merged_with_others_are_not_all_looked_up(tmp_path):
    code = site(f"toset([{B}, {A}])") + f"locals {{\n  all = merge({IT}, var.services)\n}}\n"
    code += site("local.all", "", "b") + site("toset(keys(local.all))", "", "c")
    files, _ = proposed(tmp_path, static_keys, SOURCES + code)
    holds(files[0]["main.tf"], "{ for key in keys(local.all) : key => lookup(local.it_target_ids, key, key) }")


def test_keys_in_another_function_than_toset_stay_the_old_ones(tmp_path):
    code = site(f"toset([{B}, {A}])") + site(f"setunion(keys({IT}))", "", "b")
    files, _ = proposed(tmp_path, static_keys, SOURCES + code)
    holds(files[0]["main.tf"], "setunion(keys({ for key, it in terraform_data.it : local.it_target_ids[key] => it }))")
