"""The rewrites that change no address, and what holds for all rewrites."""

import pytest

from refactor.rewriting import SOURCES, holds, proposed, site
from support import findings_in
from tfkeys.refactor.engine import fixes_for
from tfkeys.refactor.keys import collections
from tfkeys.refactor.project import Project
from tfkeys.refactor.secrecy import lasting_input, secret_keys
from tfkeys.refactor.shapes import hidden_keys, known_shape, lost_length, needless_distinct, template_keys

VALUES = (
    SOURCES
    + """
resource "aws_s3_bucket" "logs" {
  bucket = "logs"
}
variable "secrets" {
  sensitive = true
  default   = { db = "one" }
}
locals {
  nothing  = null
  settings = { queues = { jobs = aws_subnet.private.id } }
  maybe    = var.on ? local.settings : null
  pools    = toset([{ name = "a", id = aws_subnet.private.id }, { name = "b", id = "x" }])
  is_blue  = aws_subnet.private.id == "blue"
}
"""
)

SAFE = [
    ("{ for p in tolist(local.pools) : p.name => p.id }", "{ for p in local.pools : p.name => p.id }"),
    ("{ for i, n in (local.is_blue ? [1] : [2]) : i => n }", "{ for i, n in [local.is_blue ? 1 : 2] : i => n }"),
    ("local.is_blue ? { a = 1, b = 2 } : { b = 2, a = 3 }", "{ a = local.is_blue ? 1 : 3, b = 2 }"),
]
UNSAFE = [
    ("zipmap([for p in local.pools : p.name], tolist(local.pools))", "{ for p in local.pools : p.name => p }"),
    ("try(local.settings.queues, {})", 'lookup(local.settings, "queues", {})'),
    ("can(local.settings.queues) ? { a = 1 } : {}", 'contains(keys(local.settings), "queues") ? { a = 1 } : {}'),
    (
        "try(local.maybe.queues, {})",
        "{ for key in try(keys(local.maybe.queues), []) : key => local.maybe.queues[key] }",
    ),
    ("can(local.maybe.queues) ? { a = 1 } : {}", 'contains(try(keys(local.maybe), []), "queues") ? { a = 1 } : {}'),
    ("try(aws_subnet.spare[0], null) != null ? { a = 1 } : {}", "length(aws_subnet.spare) > 0 ? { a = 1 } : {}"),
    ("toset([aws_s3_bucket.logs.id])", "toset([aws_s3_bucket.logs.bucket])"),
    ("var.zones", "toset(var.zones)"),
    ("[80, 443]", "{ for item in toset([80, 443]) : tostring(item) => item }"),
    ('[{ name = "a" }, { name = "b" }]', '{ for item in [{ name = "a" }, { name = "b" }] : item.name => item }'),
    ("aws_subnet.spare", "{ for index, subnet in aws_subnet.spare : index => subnet }"),
    ("local.nothing", "local.nothing == null ? {} : local.nothing"),
    ("var.off ? { a = 1 } : null", "var.off ? { a = 1 } : {}"),
    ("var.secrets", "toset(nonsensitive(keys(var.secrets)))"),
]


@pytest.mark.parametrize(("before", "after"), SAFE + UNSAFE)
def test_rewrite(stack, before, after):
    fix, files = stack.fix(VALUES + site(before))
    holds(files["main.tf"], f"for_each = {after} }}")
    assert (fix.safety == "safe") == ((before, after) in SAFE)


@pytest.mark.parametrize(
    "reader",
    [
        'resource "terraform_data" "it" {\n  count = length([for p in tolist(local.pools) : p.id][0])\n}\n',
        "locals {\n  listed = [for p in tolist(local.pools) : p.id]\n}\n"
        'resource "terraform_data" "it" {\n  count = length(local.listed)\n  input = local.listed[count.index]\n}\n',
        site("{ for p in tolist(local.pools) : p.name => p.id... }"),
    ],
)
def test_tolist_stays_where_the_order_shows(tmp_path, reader):
    proposals, (reason,) = proposed(tmp_path, lost_length, VALUES + reader)
    assert proposals == []
    assert "order" in reason


@pytest.mark.parametrize(
    "reader",
    [
        'check "first" {\n  assert {\n    condition = length(local.listed[0]) > 0\n    error_message = "x"\n  }\n}\n',
        'output "all" {\n  value = toset(slice(local.listed, 0, 1))\n}\n',
    ],
)
def test_tolist_stays_for_a_reader_that_needs_a_list(tmp_path, reader):
    fixture = VALUES + "locals {\n  listed = tolist(local.pools)\n}\n" + site("{ for p in local.listed : p.name => p }")
    assert proposed(tmp_path, lost_length, fixture + reader) == ([], [])


@pytest.mark.parametrize(
    ("nullable", "type_", "uses_lookup"),
    [("true", "map(any)", False), ("false", "any", False), ("false", "map(any)", True)],
)
def test_lookup_is_used_only_if_no_caller_can_pass_null(tmp_path, nullable, type_, uses_lookup):
    (files, *_), _ = proposed(
        tmp_path,
        hidden_keys,
        f"""
        variable "given" {{
          default = {{}}
        }}
        resource "aws_subnet" "a" {{}}
        module "m" {{
          source   = "./m"
          settings = {{ queues = {{ a = aws_subnet.a.id }} }}
        }}
        module "other" {{
          source   = "./m"
          settings = {{}}
        }}
        -- m/main.tf --
        variable "settings" {{
          type     = {type_}
          nullable = {nullable}
        }}
        resource "terraform_data" "it" {{
          for_each = try(var.settings.queues, {{}})
        }}
        """,
    )
    assert ("lookup(" in files["m/main.tf"]) == uses_lookup


def test_an_attribute_that_only_happens_to_differ_is_no_key(tmp_path):
    (files,), _ = proposed(tmp_path, collections, VALUES + site("var.rules"))
    holds(files["main.tf"], "{ for index, rule in var.rules : index => rule }")


def test_a_filter_that_is_the_same_for_all_elements_moves_out_of_the_loop(tmp_path):
    loop = "{ for name, tag in jsondecode(aws_subnet.private.id) : name => tag"
    (files,), _ = proposed(tmp_path, known_shape, VALUES + site(f"{loop} if var.off }}"))
    holds(files["main.tf"], f"var.off ? {loop} }} : {{}}")
    assert proposed(tmp_path, known_shape, VALUES + site(f"{loop} if var.off && tag }}")) == ([], [])


def test_an_old_engine_tests_the_known_side_first(stack):
    fixture = VALUES + 'resource "terraform_data" "it" {\n  count = var.off && local.is_blue ? 1 : 0\n}\n'
    _, files = stack.fix(fixture, engine="terraform-1.5")
    holds(files["main.tf"], "count = var.off ? (local.is_blue ? 1 : 0) : 0")


@pytest.mark.parametrize(("attribute", "goes"), [("id", True), ("owner_id", False)])
def test_distinct_goes_only_where_the_elements_cannot_be_equal(tmp_path, attribute, goes):
    count = f"length(distinct([aws_subnet.private.{attribute}, aws_subnet.public.{attribute}]))"
    proposals, _ = proposed(
        tmp_path, needless_distinct, f'{VALUES}resource "terraform_data" "it" {{\n  count = {count}\n}}\n'
    )
    assert ["distinct" not in files["main.tf"] for files in proposals] == [True] * goes


def test_an_old_engine_discloses_keys_that_are_always_sensitive(stack):
    _, files = stack.fix(VALUES + site("var.secrets", "  input    = each.value"), engine="terraform-1.5")
    assert "toset(nonsensitive(keys(var.secrets)))\n  input    = var.secrets[each.key]" in files["main.tf"]


def test_keys_that_are_made_from_secrets_are_not_disclosed(tmp_path):
    proposals, (reason,) = proposed(
        tmp_path, secret_keys, VALUES + site("{ for name, it in var.secrets : it => name }")
    )
    assert proposals == []
    assert "made from sensitive values" in reason


@pytest.mark.parametrize(("default", "goes"), [("true", True), ('"token"', False)])
def test_only_a_flag_stops_being_ephemeral(tmp_path, default, goes):
    fixture = (
        f'variable "it" {{\n  type = {"bool" if goes else "string"}\n  default   = {default}\n  ephemeral = true\n}}\n'
        + site("toset([tostring(var.it)])")
    )
    proposals, reasons = proposed(tmp_path, lasting_input, fixture)
    assert ["ephemeral" not in files["main.tf"] for files in proposals] == [True] * goes
    assert len(reasons) == (not goes)


def test_asking_again_gives_the_same_fixes(stack):
    first = stack.fixes(SOURCES + site("toset([aws_subnet.private.id])"))
    (finding,) = findings_in(stack.workspace)
    assert first[0].texts
    assert list(fixes_for(finding, Project(stack.workspace))) == first


def test_a_filter_on_an_unknown_is_never_dropped(stack):
    fixes = stack.fixes(SOURCES + site('{ for k, s in aws_subnet.zonal : k => s if s.owner_id == "me" }'))
    assert not any(fix.texts for fix in fixes)
    assert "removing the filter would add instances" in fixes[0].title


DOWNLOADED = """
-- .terraform/modules/modules.json --
{"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}
-- .terraform/modules/m/main.tf --
variable "ids" {}
"""


def test_a_downloaded_module_is_never_edited(stack):
    call = 'module "m" {\n  source = "acme/m/aws"\n  ids    = [aws_subnet.private.id]\n}'
    fixes = stack.fixes(SOURCES + call + DOWNLOADED + site("toset(var.ids)"))
    assert {(fix.safety, bool(fix.texts)) for fix in fixes} == {("display-only", False)}
    assert fixes[-1].reason == "The change would be in a downloaded module, which tfkeys does not edit."


@pytest.mark.parametrize(("used", "is_fixed"), [("each.value", True), ("each.key", False)])
def test_a_callers_map_is_rekeyed_unless_the_downloaded_module_needs_its_keys(stack, used, is_fixed):
    call = 'module "m" {\n  source = "acme/m/aws"\n  ids    = { for it in aws_subnet.zonal : it.id => it.id }\n}'
    best, *_ = stack.fixes(SOURCES + call + DOWNLOADED + site("var.ids", f"  input    = {used}"))
    assert ["{ for zone, it in aws_subnet.zonal : zone => it.id }" in text for text in best.texts.values()] == [
        True
    ] * is_fixed


def test_tolist_stays_for_an_input_that_may_be_a_tuple(tmp_path):
    call = 'module "m" {\n  source = "./m"\n  pools  = local.pools\n}\n-- m/main.tf --\nvariable "pools" {}\n'
    assert proposed(tmp_path, lost_length, VALUES + call + site("{ for p in tolist(var.pools) : p.name => p }")) == (
        [],
        ["Another input could make var.pools something other than a set. Declare its type."],
    )


RENDERED = 'templatefile("${path.module}/it.yaml", { id = aws_subnet.private.id })'


@pytest.mark.parametrize(
    ("for_each", "template", "after"),
    [
        (
            "yamldecode(local.text).queues",
            "queues:\n  a: ${id}\n",
            "{ for key in keys(local.it_outline) : key => yamldecode(local.text).queues[key] }",
        ),
        (
            '{ for text in split("---", local.text) : yamldecode(text).name => text }',
            "name: a\nid: ${id}\n---\nname: b\n",
            '{ for key, text in local.it_outline : yamldecode(text).name => split("---", local.text)[key] }',
        ),
    ],
)
def test_keys_come_from_the_template_without_its_unknown_values(stack, for_each, template, after):
    fixture = f"{SOURCES}locals {{\n  text = {RENDERED}\n}}\n{site(for_each, '  input = each.value')}-- it.yaml --\n{template}"
    _, files = stack.fix(fixture)
    holds(files["main.tf"], after, '{ id = "known-after-apply" }')


@pytest.mark.parametrize(
    ("rendered", "template"),
    [
        (RENDERED, "${id}: a\n"),
        (RENDERED, 'a: 1\n%{ if id == "x" }b: 2%{ endif }\n'),
        (RENDERED.replace("e.id", "e.owner_id"), "a: ${id}\n"),
    ],
)
def test_not_if_an_unknown_value_could_decide_the_keys(tmp_path, rendered, template):
    fixture = f"{SOURCES}{site(f'yamldecode({rendered})')}-- it.yaml --\n{template}"
    assert proposed(tmp_path, template_keys, fixture) == ([], [])
