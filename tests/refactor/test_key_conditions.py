"""The conditions on new keys, without the comparison, which tries only some inputs. Each case breaks one of them."""

import pytest

from refactor.rewriting import SOURCES, holds, proposed, site
from tfkeys.refactor.keys import static_keys, unknown_keys

A, B, ZONAL = "aws_subnet.private.id", "aws_subnet.public.id", "aws_subnet.zonal"
EITHER = f"var.on ? {B} : {A}"
IDS, OWNERS = f"values({ZONAL})[*].id", f"values({ZONAL})[*].owner_id"
BY_ID = f"{{ for s in {ZONAL} : s.id => s.arn }}"
PAIRS = '"${p[0]}-${p[1]}"'
INSTANCES = 'resource "aws_instance" "vm" {\n  for_each = toset(var.zones)\n}\n'
DKIM = 'resource "aws_ses_domain_dkim" "d" {}\n'
CERTIFICATE = 'resource "aws_acm_certificate" "c" {\n  domain_name = "example.com"\n}\n'
VALUES = f"""{SOURCES}
locals {{
  same     = {{ a = {A}, b = {A} }}
  holders  = {{ a = {{ id = {A} }}, b = merge({{ id = {A} }}) }}
  owners   = {{ for k, s in {ZONAL} : k => s.owner_id }}
  merged   = merge({{ a = {A} }}, {{ b = {A} }})
  nested   = [{{ net = {{ id = {A} }} }}, {{ net = {{ id = {A} }}, n = 1 }}]
  groups   = {{ web = [{ZONAL}["a"].id] }}
  pairs    = setproduct({IDS}, var.ports)
  spare    = aws_subnet.spare[*].id
  word     = "private"
  ids      = [{A}, {B}]
}}
"""


def output(value):
    return f'output "other" {{\n  value = {value}\n}}\n'


def called(argument, body, declaration="type = list(string)"):
    call = f'module "m" {{\n  source = "./m"\n  ids = {argument}\n}}\n'
    return f'{call}-- m/main.tf --\nvariable "ids" {{\n  {declaration}\n}}\n{body}'


@pytest.mark.parametrize(
    "code",
    [
        # Two elements could be equal.
        site(f'toset([{ZONAL}["a"].id, var.on ? {B} : {ZONAL}["a"].id])'),
        site("toset(concat([for s in aws_subnet.spare : s.id], [aws_subnet.spare[0].id]))"),
        site("toset(values(local.same))"),
        site("toset(values(local.merged))"),
        site(f"toset(concat(values(local.owners), [{A}]))"),
        site("toset([for it in local.holders : it.id])"),
        site("toset([for k in var.zones : local.same[k]])"),
        site("toset([for k in var.zones : local.holders[k].id])"),
        site("toset([for it in local.nested : it.net.id])"),
        site("toset(local.nested[*].net.id)"),
        site(f"toset([{{ owner = {A} }}, {{ owner = {A}, n = 1 }}][*].owner)"),
        site(f"toset([for it in [{{ owner = {A} }}, {{ owner = {A}, n = 1 }}] : it.owner])"),
        site("toset(values(local.holders)[*].id)"),
        site(f'toset(values({{ a = {{ id = {ZONAL}["a"].id }}, b = {{ id = {ZONAL}[var.zones[1]].id }} }})[*].id)'),
        site(f"toset(values({{ for k, z in var.services : k => {{ id = {ZONAL}[z].id }} }})[*].id)"),
        site("toset([for z in var.zones : aws_instance.vm[z].root_block_device[0].volume_id])") + INSTANCES,
        site("toset([for vm in aws_instance.vm : vm.root_block_device[0].volume_type])") + INSTANCES,
        site("toset([for z in var.zones : local.holders[z].id])"),
        site(f"toset([for z in var.zones : {A}])"),
        site(f"toset([for p in setproduct({OWNERS}, var.ports) : {PAIRS}])"),
        site(f"toset([for p in setproduct([for s in {ZONAL} : s.owner_id], var.ports) : {PAIRS}])"),
        site(f'toset([{{ id = {ZONAL}["a"].id, n = 1 }}, {{ id = {ZONAL}[var.zones[1]].id, n = 2 }}][*].id)'),
        site(f"toset([{{ id = {A} }}, merge({{ id = {EITHER} }})][*].id)"),
        site(f'toset([{ZONAL}["a"], {ZONAL}[var.zones[1]]][*].id)'),
        site(f'toset([for s in [{ZONAL}["a"], {ZONAL}[var.zones[1]]] : s.id])'),
        site(f"toset([for s in {{ for k, s in {ZONAL} : k => s }} : s.owner_id])"),
        site("toset([for s in { a = aws_subnet.private, b = aws_subnet.public } : s.owner_id])"),
        # How many elements there are stays unknown.
        site(f'toset({A} == "x" ? [{A}] : [{A}, {B}])'),
        site(f'toset([for s in {ZONAL} : s.id if s.owner_id == "x"])'),
        site(f'toset(compact([for s in {ZONAL} : s.owner_id == "x" ? s.id : ""]))'),
        site("toset(compact(aws_subnet.spare[*].owner_id))"),
        site(f'toset(compact([for s in {ZONAL} : var.on ? s.id : ""]))'),
        site(f'toset(compact(values({{ a = var.on ? {A} : "" }})))'),
        # An empty list is passed over, and an empty map is not.
        site(f"toset(coalescelist(aws_subnet.optional[*].id, [{A}]))"),
        site(f'toset(formatlist(var.zones[0] == "a" ? "%.2s" : "%s", [{A}, {B}]))'),
    ],
)
def test_a_set_gets_no_keys(tmp_path, code):
    assert proposed(tmp_path, static_keys, VALUES + code)[0] == []


@pytest.mark.parametrize(
    "code",
    [
        # Two keys could be equal, and the last one won.
        site(f"{{ ({A}) = 1, ({EITHER}) = 2 }}"),
        site(f"zipmap([{A}, {EITHER}], [1, 2])"),
        site(f"merge({BY_ID}, {{ for s in {ZONAL} : s.id => s.id }})"),
        site(f"merge([for z in var.zones : {{ for s in {ZONAL} : s.owner_id => z }}]...)"),
        site(f"{{ for z in var.zones : {A} => z... }}"),
        site(f"zipmap([for s in {ZONAL} : s.owner_id], var.zones)"),
        site("{ for o in aws_acm_certificate.c.domain_validation_options : o.resource_record_name => o... }")
        + CERTIFICATE,
        # The keys of the block would not line up with the list.
        site(f"zipmap([for s in {ZONAL} : {A}], var.zones)"),
        site(f'{{ for s in {ZONAL} : s.id => s if s.owner_id == "x" }}'),
        # The old keys are read on the way.
        site(f"merge({{ for s in {ZONAL} : s.id => s.id... }}, {{ a = [] }})", "input = each.key"),
        site(f'{{ for id, arn in {BY_ID} : id => "${{id}}:${{arn}}" }}'),
        site("transpose(local.groups)") + output("local.groups"),
        site(f'transpose({{ web = [{ZONAL}["a"].owner_id] }})'),
        site(f'transpose({{ web = [{ZONAL}["a"].id], db = [aws_subnet.spare[0].id] }})'),
        site(f"{{ for p in setproduct({IDS}, var.rules) : jsonencode(p) => p }}"),
    ],
)
def test_a_map_gets_no_keys(tmp_path, code):
    assert proposed(tmp_path, unknown_keys, VALUES + code)[0] == []


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        # merge() would drop one of two elements with the same key.
        (site(f"toset(concat([for s in {ZONAL} : s.id], var.zones))"), '"aws_subnet.zonal/${zone}" => s.id'),
        (site(f'toset(concat(formatlist("%s/%s", {A}, var.zones), var.zones))'), '"<zones>/${zone}" => format('),
        (site(f"toset([{A}, local.word])"), f'"aws_subnet.private" = {A}'),
        (site(f"toset(values({{ a = {{ id = {A} }}, b = {{ id = {B} }} }})[*].id)"), "key => item.id"),
        (site("toset(aws_ses_domain_dkim.d.dkim_tokens)") + DKIM, "for index in range(3) : index =>"),
        (site(f'toset([{ZONAL}["a"], {ZONAL}["b"]][*].id)'), "key => item.id"),
        (site("toset(values({ a = aws_subnet.private, b = aws_subnet.public })[*].id)"), "key => item.id"),
        (site(f'toset(values({{ for k, s in {ZONAL} : k => s if k != "a" }})[*].id)'), "key => item.id"),
        # What the functions around a known part did to it is still done.
        (site(f"toset(compact(concat(var.zones, [{A}])))"), "toset(compact(var.zones))"),
        (site(f"toset(flatten(concat([var.zones], [{A}])))"), "toset(flatten([var.zones]))"),
        (site(f'toset(concat(["a", "a", "a-name-that-is-too-long-to-write-twice"], [{A}]))'), 'in toset(["a", "a",'),
        (site(f'toset(var.on ? [{A}] : ({B} != "" ? [{B}] : []))'), "true ?"),
        (site(f"toset([for s in {ZONAL} : s.id if s.arn != null])"), "if true"),
        (
            site(f'toset([for p in setproduct({IDS}, var.ports) : join("-", p)])'),
            "keys(aws_subnet.zonal), toset(var.ports)",
        ),
        # Another reader needs the list as it is.
    ],
)
def test_what_a_set_becomes(tmp_path, code, expected):
    holds(proposed(tmp_path, static_keys, VALUES + code)[0][0]["main.tf"], expected)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        # Not every old key is the same part of its element.
        (site(f"{{ ({A}) = {A}, ({B}) = 2 }}", "input = each.key"), "input = lookup(local.it_target_ids, each.key, each.key)"),
        (site(f'merge({{ ({A}) = {A} }}, {{ fixed = "x" }})', "input = each.key"), f'input = each.key == "private" ? {A} : each.key'),
        (site(f"{{ for s in {ZONAL} : s.id => s... }}"), "zone => s... }"),
        (site("{ for i, s in aws_subnet.spare : s.id => s }"), "{ for i, s in aws_subnet.spare : i => s }"),
        (site(f"merge({{ for s in {ZONAL} : s.id => s }}, {{ a = 1 }})"), '"zonal/${zone}" => s'),
        (site(f'zipmap([{A}, local.word], [1, 2])'), 'zipmap(["aws_subnet.private", local.word]'),
        (site(f"merge(concat([for s in {ZONAL} : {{ (s.id) = 1 }}], [{{ a = 2 }}])...)"), '/${zone}" = 1'),
        (site(f"{{ for s in {ZONAL} : s.id => s.id... }}", "input = each.key"), f"input = {ZONAL}[each.key].id"),
        # The combinations still hold the ids for whatever else reads them.
        (site(f"{{ for p in setproduct({IDS}, var.ports) : {PAIRS} => p }}"), "=> [aws_subnet.zonal[p[0]].id, p[1]]"),
        (site(f"{{ for p in setproduct(local.spare, var.ports) : {PAIRS} => p[0] }}") + output("local.spare"), "spare = aws_subnet.spare[*].id"),
    ],
)  # fmt: skip
def test_what_a_map_becomes(tmp_path, code, expected):
    holds(proposed(tmp_path, unknown_keys, VALUES + code)[0][0]["main.tf"], expected)


FIRST = output("var.ids[0]")


@pytest.mark.parametrize(
    "code",
    [
        called(f"[[{A}]]", site("toset(flatten(var.ids))") + FIRST, "type = any"),
        site("toset(module.m.all[0])") + called("[]", 'resource "aws_vpc" "a" {}\noutput "all" {\n  value = [[aws_vpc.a.id]]\n}\n'),
    ],
)  # fmt: skip
def test_no_map_goes_beside_an_input_or_an_output(tmp_path, code):
    assert proposed(tmp_path, static_keys, SOURCES + code)[0] == []


@pytest.mark.parametrize(
    ("body", "type_", "expected"),
    [
        (site("var.ids") + output("length({ for k, id in var.ids : k => id })"), "set", "in toset(values(var.ids))"),
        (site("var.ids") + output("[for id in var.ids : id][0]"), "set", "for id in toset(values(var.ids))"),
        (site("var.ids") + output('var.ids == toset(["a"])'), "set", "toset(values(var.ids)) =="),
    ],
)
def test_other_readers_of_an_input_get_what_they_had(tmp_path, body, type_, expected):
    (files, *_), _ = proposed(tmp_path, static_keys, SOURCES + called(f"[{A}]", body, f"type = {type_}(string)"))
    holds(files["m/main.tf"], expected)


def test_a_set_input_made_one_element_of_two_equal_ones(tmp_path):
    code = called(f"[{A}, {EITHER}]", site("{ for id in var.ids : id => 1 }"), "type = set(string)")
    assert proposed(tmp_path, unknown_keys, SOURCES + code)[0] == []


def test_another_callers_known_elements_keep_their_keys(tmp_path):
    code = 'module "known" {\n  source = "./m"\n  ids = ["a"]\n}\n' + called(f"[{A}]", site("toset(var.ids)"))
    (files, *_), _ = proposed(tmp_path, static_keys, SOURCES + code)
    holds(files["main.tf"], '{ a = "a" }')


ROUTES = f"locals {{\n  routes = flatten([for id in [{B}, {A}] : [for p in var.ports : {{ id = id, port = p }}]])\n}}\n"
NESTED = "type = object({ ids = list(string) })"


@pytest.mark.parametrize(
    ("rewrite", "code", "wrong"),
    [
        # A map is iterated by its keys, which is another order, and has no positions.
        (unknown_keys, ROUTES + site('{ for r in local.routes : "${r.id}-${r.port}" => r.port }') + output("local.routes[0].id"), "id_key"),
        (unknown_keys, site(f"{{ for i, p in setproduct([{B}, {A}], var.ports) : {PAIRS} => i }}"), "setproduct(keys("),
        # Something else takes the whole object, or the list comes from whoever runs the root.
        (static_keys, f"locals {{\n  net = {{ ids = [{A}] }}\n}}\n" + output("local.net") + called("local.net", site("toset(var.ids.ids)"), NESTED), "ids = { private"),
        (static_keys, 'variable "net" {\n  default = { ids = ["a"] }\n}\nmodule "n" {\n  source = "./m"\n  ids = var.net\n}\n' + called(f"{{ ids = [{A}] }}", site("toset(var.ids.ids)"), NESTED), 'a = "a"'),
        (static_keys, f"locals {{\n  net = {{ ids = [{A}] }}\n}}\n" + site("toset(local.net.ids)") + output("[for z in var.zones : local.net]"), "ids = { private"),
    ],
)  # fmt: skip
def test_what_is_not_proposed(tmp_path, rewrite, code, wrong):
    proposals, _ = proposed(tmp_path, rewrite, SOURCES + code)
    assert [text for files in proposals for text in files.values() if wrong in text] == []


@pytest.mark.parametrize(
    ("file", "value", "expected"),
    [
        ("m/a.tfvars", '["a"]', '{ a = "a" }'),
        ("m/a.tfvars", "null", None),
        # A var file can call no function.
        ("m/a.tfvars", "[1]", '{ "1" = 1 }'),
        ("m/tests/a.tfvars", '["a"]', None),
    ],
)
def test_a_var_file_is_rewritten_only_if_it_is_the_modules_and_lists_literals(tmp_path, file, value, expected):
    code = called(f"[{A}]", site("toset(var.ids)") + f"-- {file} --\nids = {value}\n")
    (files, *_), _ = proposed(tmp_path, static_keys, SOURCES + code)
    assert files.get(file) == (expected and f"ids = {expected}\n")


def test_a_local_that_is_only_copied_leaves_the_locals_that_it_reads_as_they_are(tmp_path):
    code = f"locals {{\n  inner = [{A}]\n  outer = concat(local.inner, [{B}])\n}}\n"
    files, _ = proposed(tmp_path, static_keys, SOURCES + code + site("toset(local.outer)") + output("local.outer[0]"))
    holds(files[0]["main.tf"], f"inner = [{A}]")


def test_a_nested_list_is_not_zipped_with_the_names_of_its_elements(tmp_path):
    code = site("toset(flatten(local.ids))") + output("local.ids[0]")
    assert proposed(tmp_path, static_keys, VALUES + code)[0] == []


EACH_CALL = 'module "m" {\n  source = "./m"\n  for_each = toset(var.zones)\n}\n'
GIVES_ALL = '-- m/main.tf --\nresource "aws_vpc" "a" {}\noutput "all" {\n  value = [aws_vpc.a.id]\n}\n'
TEST_RUN = '-- m/tests/a.tftest.hcl --\nrun "a" {\n  variables {\n    ids = run.setup.net\n  }\n}\n'
OBJECTS = "type = list(object({ id = string }))"


@pytest.mark.parametrize(
    ("rewrite", "code"),
    [
        # Each call's output would have the same keys.
        (static_keys, EACH_CALL + site("toset(flatten([for z in var.zones : module.m[z].all]))") + GIVES_ALL),
        # A reader is inside code that is written anew.
        (static_keys, site('toset(concat(local.ids, [for z in var.zones : z if length(toset(local.ids)) > 1]))')),
        # Two turns could give one element.
        (static_keys, site(f"toset([for z in var.zones : {ZONAL}[z].owner_id])")),
        (static_keys, site("toset([for s in values(local.same) : s])")),
        (static_keys, site("toset([for s in concat(aws_subnet.spare, [aws_subnet.private]) : s.owner_id])")),
        (static_keys, site(f"toset(compact([for s in {ZONAL} : s.owner_id]))")),
        (static_keys, site(f'toset(compact([for z in var.zones : var.on ? "${{z}}${{{A}}}" : ""]))')),
        # Objects have no keys.
        (unknown_keys, f"locals {{\n  all = [for r in var.rules : merge(r, {{ id = {A} }})]\n}}\n" + site('{ for r in local.all : "${r.id}-${r.port}" => r }')),
        (unknown_keys, site(f'{{ for p in setproduct([{{ id = {A} }}, {{ id = {B} }}], var.ports) : "${{p[0].id}}-${{p[1]}}" => p[1] }}')),
        # The table of old keys would hold what the outer loop makes of them.
        # A value that cannot be rewritten where it is given.
        (static_keys, called(f"{{ ids = [{A}] }}", site("toset(var.ids.ids)") + TEST_RUN, NESTED)),
    ],
)  # fmt: skip
def test_nothing_is_proposed(tmp_path, rewrite, code):
    assert proposed(tmp_path, rewrite, VALUES + code)[0] == []


@pytest.mark.parametrize(
    ("rewrite", "code", "wrong"),
    [
        # Several domains may share one record.
        (static_keys, CERTIFICATE + site("toset([for o in aws_acm_certificate.c.domain_validation_options : o.resource_record_name])"), "o.domain_name"),
        (unknown_keys, f"locals {{\n  all = flatten([for s in {ZONAL} : [{{ net = s }}]])\n}}\n" + site("{ for r in local.all : r.net.id => 1 }"), "net_key"),
    ],
)  # fmt: skip
def test_what_is_no_key(tmp_path, rewrite, code, wrong):
    assert not any(wrong in it["main.tf"] for it in proposed(tmp_path, rewrite, SOURCES + code)[0])


def test_known_objects_that_were_made_distinct_still_are(tmp_path):
    known = '[{ id = "a" }, { id = "a" }]'
    code = f"locals {{\n  known = {known}\n}}\n"
    code += site(f"{{ for r in toset(concat(local.known, [{{ id = {A} }}])) : r.id => r }}")
    holds(proposed(tmp_path, unknown_keys, SOURCES + code)[0][0]["main.tf"], "distinct(local.known)")


@pytest.mark.parametrize(("file", "key"), [("m/a.tfvars", "it.id"), ("m/tests/a.tftest.hcl", "lower(it.id)")])
def test_objects_keep_their_keys_where_those_can_be_written(tmp_path, file, key):
    given = 'ids = [{ id = "A" }]\n'
    given = given if file.endswith(".tfvars") else f"variables {{\n  {given}}}\n"
    body = site(f"{{ for it in var.ids : {key} => it }}") + f"-- {file} --\n{given}"
    files, _ = proposed(tmp_path, unknown_keys, SOURCES + called(f"[{{ id = {A} }}]", body, OBJECTS))
    holds(files[0][file], f"{key} => it")


def test_a_loop_under_compact_must_make_no_blank(tmp_path):
    code = site("toset(compact([for t in terraform_data.t : t.output]))")
    code += 'resource "terraform_data" "t" {\n  for_each = toset(var.zones)\n  input = each.key\n}\n'
    assert proposed(tmp_path, static_keys, SOURCES + code)[0] == []
