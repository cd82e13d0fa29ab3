"""Lists that reach a site through a module's input or output."""

import pytest

from refactor.rewriting import SOURCES, holds, proposed, site
from tfkeys.refactor.keys import static_keys

IDS = "[aws_subnet.private.id, aws_subnet.public.id]"
BY_NAME = "{ private = aws_subnet.private.id, public = aws_subnet.public.id }"


def call(argument, name="m", source="./m"):
    return f'module "{name}" {{\n  source = "{source}"\n  {argument}\n}}\n'


def module(declaration, body, folder="m"):
    return f'-- {folder}/main.tf --\nvariable "ids" {{\n  {declaration}\n}}\n{body}'


def test_a_list_input_becomes_a_map_in_every_wrapper_and_for_every_caller(stack):
    declaration = 'description = "List of subnets"\n  type = list(string)\n  default = []'
    fix, files = stack.fix(
        SOURCES
        + call(f"ids = {IDS}", source="./wrapper")
        + call("ids = var.zones", "given")
        + module(declaration, call("ids = var.ids", source="../m"), "wrapper")
        + module(declaration, site("toset(var.ids)"))
        + "-- old/main.tf --\n"
        + call('ids = ["subnet-1"]', source="../m")
    )
    assert "The input var.ids becomes a map." in fix.details
    for folder in ("m", "wrapper"):
        holds(
            files[f"{folder}/main.tf"],
            '"Map of subnets. The keys must be known at plan time."',
            "map(string) default = {}",
        )
    holds(files["main.tf"], f"ids = {BY_NAME}", "ids = { for zone in toset(var.zones) : zone => zone }")
    assert files["old/main.tf"].endswith('{ subnet-1 = "subnet-1" }\n}\n')


def test_callers_with_the_same_text_are_each_rewritten(stack):
    root = 'resource "aws_subnet" "it" {\n  for_each = toset(["a"])\n}\n' + call(
        "ids = [for s in aws_subnet.it : s.id]", source="../m"
    )
    _, files = stack.fix(f"-- dev/main.tf --\n{root}-- prod/main.tf --\n{root}" + module("", site("toset(var.ids)")))
    for name in ("dev", "prod"):
        holds(files[f"{name}/main.tf"], "{ for key, s in aws_subnet.it : key => s.id }")


def test_a_set_input_that_is_read_in_several_places_is_one_fix(stack):
    body = (
        site("var.ids", name="one")
        + site("var.ids", "  input = [terraform_data.one[each.key].id, each.key]", "two")
        + 'resource "terraform_data" "all" {\n  input = [var.ids, length(var.ids)]\n}\n'
    )
    validation = 'validation {\n    condition = alltrue([for id in var.ids : id != "x"])\n    error_message = "The list has an x."\n  }'
    _, files = stack.fix(SOURCES + call(f"ids = {IDS}") + module(f"type = set(string)\n  {validation}", body))
    holds(
        files["m/main.tf"],
        "[terraform_data.one[each.key].id, each.value]",
        "[toset(values(var.ids)), length(var.ids)]",
        'alltrue([for id in var.ids : id != "x"]) error_message = "The map has an x."',
    )


@pytest.mark.parametrize("reader", ["var.ids[0]", "var.ids", 'join(",", var.ids)', "[for id in var.ids : id]"])
def test_a_list_whose_order_matters_gets_its_keys_beside_it(tmp_path, reader):
    body = site("toset(var.ids)") + f'resource "terraform_data" "other" {{\n  input = {reader}\n}}\n'
    wrapper = module("type = list(string)", call("ids = var.ids", source="../m"), "wrapper")
    fixture = SOURCES + call(f"ids = {IDS}", source="./wrapper") + wrapper + module("type = list(string)", body)
    (files,), _ = proposed(tmp_path, static_keys, fixture)
    holds(files["main.tf"], f"ids = {IDS} ids_keys = " + '["private", "public"]')
    holds(files["wrapper/main.tf"], "ids_keys = var.ids_keys")
    holds(
        files["m/main.tf"],
        "var.ids_keys != null ? zipmap(var.ids_keys, var.ids) : { for id in toset(var.ids) : id => id }",
        f"input = {reader} }}",
    )


def test_tests_and_var_files_change_with_the_input(tmp_path):
    test = 'variables {\n  ids = ["a"]\n}\nrun "other" {\n  module {\n    source = "./setup"\n  }\n  variables {\n    ids = ["b"]\n  }\n}\nrun "own" {\n  variables {\n    ids = [run.other.id]\n  }\n}\n'
    others = f'-- m/tests/it.tftest.hcl --\n{test}-- m/try.tfvars --\nids = ["c", "d"]\n'
    (files, *_), _ = proposed(
        tmp_path,
        static_keys,
        SOURCES + call(f"ids = {IDS}") + module("type = list(string)", site("toset(var.ids)")) + others,
    )
    holds(
        files["m/tests/it.tftest.hcl"],
        'ids = { a = "a" }',
        'ids = ["b"]',
        "{ for id in [run.other.id] : id => id }",
    )
    assert files["m/try.tfvars"] == 'ids = { c = "c", d = "d" }\n'


def test_a_list_of_objects_is_keyed_by_name_and_not_by_its_descriptions(stack):
    rules = 'ids = [{ port = 80, id = aws_subnet.private.id, note = "a" }, { port = 22, id = aws_subnet.private.id, note = "b" }]'
    _, files = stack.fix(
        SOURCES
        + call(rules)
        + call('ids = [{ port = 1, id = "x", note = "c" }]', "known")
        + module(
            "type = list(object({ port = number, id = string, note = string }))",
            site('{ for r in var.ids : "${r.port}-${r.id}" => r }'),
        )
    )
    holds(
        files["main.tf"], "private_80 = { port = 80", "private_22 = { port = 22", '"c" }] : "${r.port}-${r.id}" => r }'
    )
    holds(files["m/main.tf"], "type = map(object({", "for_each = var.ids }")


def test_a_list_inside_an_input_becomes_a_map_there(stack):
    nested = 'merge([for name, app in var.ids : { for id in app.subnets : "${name}-${id}" => id }]...)'
    declaration = "type = map(object({ subnets = optional(list(string), []) }))"
    _, files = stack.fix(
        SOURCES + call(f"ids = {{ web = {{ subnets = {IDS} }}, db = {{}} }}") + module(declaration, site(nested))
    )
    holds(files["main.tf"], f"subnets = {BY_NAME}")
    holds(files["m/main.tf"], "optional(map(string), {})", '{ for key, id in app.subnets : "${name}-${key}" => id }')


def test_a_list_inside_an_input_stays_if_the_whole_input_is_read(tmp_path):
    body = site("toset(var.ids.subnets)", "  input = var.ids")
    assert proposed(tmp_path, static_keys, SOURCES + call(f"ids = {{ subnets = {IDS} }}") + module("", body)) == (
        [],
        [],
    )


@pytest.mark.parametrize(
    ("repetition", "value", "for_each"),
    [
        ("count = 2", "aws_subnet.it[*].id", "{ for index, id in module.m.ids : index => id }"),
        ('for_each = toset(["a"])', "[for s in aws_subnet.it : s.id]", "module.m.ids_by_key"),
        ("count = 2", "[for i, s in aws_subnet.it : s.id if i > 0]", "module.m.ids_by_key"),
    ],
)
def test_an_output_is_keyed_by_position_only_if_its_instances_are(stack, repetition, value, for_each):
    inner = (
        f'-- m/main.tf --\nresource "aws_subnet" "it" {{\n  {repetition}\n}}\noutput "ids" {{\n  value = {value}\n}}\n'
    )
    _, files = stack.fix(call("") + site("toset(module.m.ids)") + inner)
    holds(files["main.tf"], f"for_each = {for_each} }}")


def test_an_input_is_not_keyed_by_position_because_one_caller_counts(stack):
    loop = site("{ for id in var.ids : id => upper(id) }")
    _, files = stack.fix(SOURCES + call("ids = aws_subnet.spare[*].id") + module("type = list(string)", loop))
    holds(files["m/main.tf"], "type = map(string)", "{ for key, id in var.ids : key => upper(id) }")
