"""The conditions on a known test for presence, and on flags, without the comparison. Each case breaks one of them."""

import pytest

from refactor.rewriting import SOURCES, holds, proposed, site
from tfkeys.refactor.presence import known_presence

A, OWNER, OPTIONAL = "aws_subnet.private.id", "aws_subnet.private.owner_id", "aws_subnet.optional"
MORE = f"""{SOURCES}
resource "terraform_data" "box" {{
  input = {{ id = {OWNER} }}
}}
data "external" "e" {{
  program = [{A}]
}}
variable "key" {{
  default = "a"
}}
"""


def counted(test):
    return f'resource "terraform_data" "it" {{\n  count = {test} ? 1 : 0\n}}\n'


def called(argument, body, declaration="type = string", more=""):
    call = f'module "m" {{\n  source = "./m"\n  x = {argument}\n}}\n{more}'
    return f'{call}-- m/main.tf --\nvariable "x" {{\n  {declaration}\n}}\n{body}'


def texts(folder, code, **options):
    return ["".join(it.values()) for it in proposed(folder, known_presence, MORE + code, **options)[0]]


@pytest.mark.parametrize(
    "test",
    [
        # If one argument fails, none of them counts.
        f'try(coalesce(aws_subnet.spare[0].id, {A}), "") != ""',
        f'try(coalesce({OWNER}), "x") != ""',
        # Spaces are blank here.
        f'trimspace(format("%s %s", {OWNER}, {OWNER})) != ""',
        f'trimspace(coalesce({OWNER}, "x")) != ""',
        f'format("%s", {OWNER}) != ""',
        f"lookup(aws_subnet.private.tags_all, {A}, null) != null",
        # A part of what is always set need not be.
        'data.external.e.result.result != ""',
        'try(data.external.e.result.result, "") != ""',
        # What is never empty may well be the placeholder.
        f'coalesce("n${{{OWNER}}}", "none") != "none"',
        f'coalesce(md5({OWNER}), "none") != "none"',
        # A text that could be the id.
        f'{A} == "subnet-0a1b"',
        # Not the first instance.
        'element(concat(aws_subnet.spare[*].id, [""]), 1) != ""',
        # An index takes a number or a null otherwise than contains() does.
        'try(aws_subnet.zonal[var.key].id, "") != ""',
    ],
)
def test_no_known_condition_answers(tmp_path, test):
    assert texts(tmp_path, counted(test)) == []


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        (f'try(coalesce(one({OPTIONAL}[*].id), {A}), "") != ""', "count = 1"),
        (f'coalesce({OWNER}, "x") != ""', "count = 1"),
        ('element(concat(aws_subnet.spare[*].id, ["x"]), 0) != ""', "count = 1"),
        (f'{A} == "create"', "count = 0"),
        (f'(var.on ? {A} : " ") != ""', "count = 1"),
        (f'trimspace(var.on ? {A} : "x") != ""', "count = 1"),
        (f'trimspace(var.on ? {A} : " ") != ""', "count = var.on ?"),
        (f'({A} == null ? "" : var.key) != "" && {A} != ""', 'var.key != ""'),
        # Before Terraform 1.12, only a conditional guards an index.
        (f'(var.off ? var.zones[5] : {A}) != ""', 'var.off ? var.zones[5] != "" : true'),
        (f'(var.on ? (var.zones[0] == "a" ? {A} : "") : "") != ""', 'var.on ? var.zones[0] == "a" : false'),
    ],
)
def test_the_known_condition(tmp_path, test, expected):
    holds(texts(tmp_path, counted(test))[0], expected)


def filtered(source, test='v != ""'):
    return f"locals {{\n  all = {source}\n}}\n" + site(f"{{ for k, v in local.all : k => v if {test} }}")


@pytest.mark.parametrize(
    "code",
    [
        filtered(f'{{ a = {A}, ("${{var.key}}b") = "" }}'),
        filtered("{ for k, s in aws_subnet.zonal : k => s.id... }", "v[0] != null"),
        filtered("[for s in aws_subnet.zonal : s.id]"),
    ],
)
def test_no_answers_by_key(tmp_path, code):
    assert not any("lookup(" in it for it in texts(tmp_path, code))


def giving(value, repetition):
    inside = (
        f'variable "n" {{}}\nresource "aws_vpc" "a" {{\n  {repetition}\n}}\noutput "id" {{\n  value = {value}\n}}\n'
    )
    return (
        'module "g" {\n  source = "./g"\n  n = var.on\n}\n'
        + counted('module.g.id != ""')
        + f"-- g/main.tf --\n{inside}"
    )


def test_a_count_that_is_the_other_way_round_is_not_its_condition(tmp_path):
    holds(texts(tmp_path, giving('try(aws_vpc.a[0].id, "")', "count = !var.n ? 0 : 1"))[0], "> 0")


def test_a_caller_does_not_name_a_block_of_its_module(tmp_path):
    code = giving('try(aws_vpc.a["a"].id, "")', 'for_each = toset(["a"])')
    assert all("module.g.has_id" in it for it in texts(tmp_path, code))


def test_an_output_with_the_flags_name_that_says_something_else_is_not_used(tmp_path):
    code = giving('try(aws_vpc.a["a"].id, "")', 'for_each = toset(["a"])') + 'output "has_id" {\n  value = false\n}\n'
    holds(texts(tmp_path, code)[0], "count = module.g.has_id_2 ? 1 : 0")


@pytest.mark.parametrize("start", ["", "# ${id}"])
def test_a_template_that_does_not_plainly_start_a_document_may_give_null(tmp_path, start):
    code = counted(f'yamldecode(templatefile("a.yaml", {{ id = {A} }})) != null') + f"-- a.yaml --\n{start}${{id}}\n"
    assert texts(tmp_path, code) == []


SET, INNER_SET = counted("var.x != null"), counted("var.x.id != null")
OBJECT = "type = object({ id = string })"
TAKEN = 'variable "has_x" {\n  default = 1\n}\n'


@pytest.mark.parametrize(
    "code",
    [
        # Another caller may pass a list, and `[] != ""` holds.
        called(f"{{ id = {A} }}", counted("length(var.x.id) > 0"), "type = any"),
        # The flag's name is taken.
        called(f"{{ id = {A} }}", INNER_SET, "type = object({ id = string, has_id = optional(string) })"),
        called(f'{{ id = {A}, has_id = "no" }}', INNER_SET, "type = any"),
        # The value may be replaced, and its flag not.
        called(f"merge({{ id = {A} }}, var.services)", INNER_SET, "type = any"),
        # A list has no keys to answer by.
        called(f"[{A}]", site('{ for k, v in var.x : k => v if v != "" }'), "type = list(string)"),
    ],
)
def test_no_flag(tmp_path, code):
    assert not any("coalesce(var." in it or "try(var." in it or "lookup(var." in it for it in texts(tmp_path, code))


def test_the_length_of_a_declared_string_gets_a_flag(tmp_path):
    holds(texts(tmp_path, called(A, counted("length(var.x) > 0")))[0], "coalesce(var.has_x, length(var.x) > 0)")


def test_an_old_engine_gets_no_optional_attribute(tmp_path):
    assert texts(tmp_path, called(f"{{ id = {A} }}", INNER_SET, OBJECT), engine="terraform-1.2") == []


def test_a_caller_whose_value_is_known_passes_no_flag(tmp_path):
    other = 'module "known" {\n  source = "./m"\n  x = "a"\n}\n'
    assert texts(tmp_path, called(A, SET, more=other))[0].count("has_x = ") == 1


def test_a_wrapper_that_replaces_a_null_does_not_hand_its_callers_answer_on(tmp_path):
    wrapper = 'module "inner" {\n  source = "../inner"\n  x = var.x\n}\n-- inner/main.tf --\nvariable "x" {}\n' + SET
    assert texts(tmp_path, called(f"var.on ? {A} : null", wrapper, 'nullable = false\n  default = "d"')) == []


def test_a_list_whose_elements_may_be_blank_is_not_all_set(tmp_path):
    body = counted("length(compact(var.x)) > 0")
    code = called("terraform_data.many[*].output", body, "type = list(string)", "")
    many = f'resource "terraform_data" "many" {{\n  count = 2\n  input = var.on ? {A} : ""\n}}\n'
    assert not any("all_x_set = true" in it for it in texts(tmp_path, many + code))


@pytest.mark.parametrize(
    ("test", "wrong"),
    [
        (f'trimspace(base64encode(var.on ? {A} : " ")) != ""', "count = var.on"),
        (f'try(coalesce(var.on ? {A} : ""), "x") != ""', "count = var.on"),
        ('(local.id == null ? "x" : local.id) != ""', "count = var.on"),
    ],
)
def test_what_makes_something_of_a_blank_is_not_as_blank_as_it(tmp_path, test, wrong):
    code = f"locals {{\n  id = var.on ? {A} : null\n}}\n" + counted(test)
    assert not any(f"{wrong} ? 1 : 0" in it for it in texts(tmp_path, code))


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        (f'base64encode({A}) != ""', "count = 1"),
        (f'try(coalesce({A}, "a"), "") != ""', "count = 1"),
    ],
)
def test_what_is_still_answered(tmp_path, test, expected):
    holds(texts(tmp_path, counted(test))[0], expected)


@pytest.mark.parametrize("loop", ["for k, name in { x = 0 }", "for name, z in [1]"])
def test_only_a_maps_key_is_always_text(tmp_path, loop):
    code = site(f'{{ {loop} : name => 1 if try(aws_subnet.numbered[name].id, "") != "" }}')
    code += 'resource "aws_subnet" "numbered" {\n  for_each = toset(["0", "a"])\n}\n'
    assert texts(tmp_path, code) == []


def test_an_output_with_a_default_for_null_is_not_judged_by_what_is_passed(tmp_path):
    body = 'output "x" {\n  value = var.x\n}\n'
    code = counted('module.m.x != ""') + called(f"var.on ? {A} : null", body, 'nullable = false\n  default = ""')
    assert not any("count = 1" in it for it in texts(tmp_path, code))


def test_a_null_that_is_written_out_takes_the_default_too(tmp_path):
    body = 'resource "aws_vpc" "a" {}\noutput "id" {\n  value = var.x ? aws_vpc.a.id : ""\n}\n'
    code = counted('module.m.id != ""') + called("null", body, "nullable = false\n  default = true")
    holds(texts(tmp_path, code)[0], "count = module.m.has_id ? 1 : 0", "value = var.x }")


def test_a_key_that_is_no_name_gets_no_flag_beside_it(tmp_path):
    code = called(f'{{ "a b" = {A} }}', counted('lookup(var.x, "a b", null) != null'), "type = any")
    assert not any("has_a b" in it for it in texts(tmp_path, code))


def test_an_attribute_of_a_local_that_is_one_object_gets_a_flag_beside_that_local(tmp_path):
    code = f"locals {{\n  net = {{ id = {A} }}\n}}\n" + counted("local.net.id != null")
    holds(texts(tmp_path, code)[0], f"net = {{ id = {A} }} has_id = true", "count = local.has_id ? 1 : 0")


def test_a_flag_in_an_object_keeps_its_name_beside_an_input_of_that_name(tmp_path):
    code = called(f"{{ id = {A} }}", INNER_SET + TAKEN.replace("has_x", "has_id"), OBJECT)
    holds(texts(tmp_path, code)[0], "has_id = optional(bool)")
