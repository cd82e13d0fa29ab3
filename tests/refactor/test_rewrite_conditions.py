"""The conditions of the rewrites that keep addresses, without the comparison. Each case breaks one of them."""

import pytest

from refactor.rewriting import SOURCES, holds, proposed, site
from tfkeys.refactor.calls import other_input
from tfkeys.refactor.identifiers import built_identifier, echoed_attribute, never_null
from tfkeys.refactor.keys import collections
from tfkeys.refactor.ordering import depends_on
from tfkeys.refactor.presence import known_presence
from tfkeys.refactor.secrecy import secret_keys, unmarked_collection
from tfkeys.refactor.shapes import hidden_keys, known_shape, lost_length, template_keys

A, B = "aws_subnet.private.id", "aws_subnet.public.id"
VALUES = f"""{SOURCES}
variable "users" {{
  sensitive = true
  default   = [{{ name = "a", password = "x" }}]
}}
variable "logins" {{
  sensitive = true
  default   = [{{ name = "a" }}]
}}
variable "tokens" {{
  type      = set(string)
  sensitive = true
  default   = ["a"]
}}
variable "secrets" {{
  sensitive = true
  default   = {{ db = "one" }}
}}
locals {{
  is_blue = {A} == "blue"
  pools   = toset([{{ name = "a", id = {A} }}, {{ name = "b", id = "x" }}])
  others  = toset([{{ name = "c", id = {A} }}, {{ name = "d", id = "x" }}])
  names   = [for p in local.pools : p.name]
  sets    = [{{ queues = {{ jobs = {A} }} }}]
}}
"""
POLICY = 'resource "aws_iam_policy" "app" {\n  name = "app"\n}\n'
ARN = "toset([aws_iam_policy.app.arn])"
MANIFEST = '-- .terraform/modules/modules.json --\n{"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}\n'


def counted(count, more="", name="it"):
    return f'resource "terraform_data" "{name}" {{\n  count = {count}\n{more}\n}}\n'


def output(value, name="other"):
    return f'output "{name}" {{\n  value = {value}\n}}\n'


def called(arguments, body):
    return f'module "m" {{\n  source = "./m"\n  {arguments}\n}}\n-- m/main.tf --\n{body}'


def downloaded(arguments, body):
    return f'module "m" {{\n  source = "acme/m/aws"\n  {arguments}\n}}\n{MANIFEST}-- .terraform/modules/m/main.tf --\n{body}'


def dynamic(for_each):
    return f'dynamic "tag" {{\n  for_each = {for_each}\n  content {{\n    v = tag.value\n  }}\n}}\n'


def record(name):
    zone = 'resource "aws_route53_zone" "z" {\n  name = "example.com"\n}\n'
    body = f'resource "aws_route53_record" "r" {{\n  zone_id = aws_route53_zone.z.zone_id\n  name = "{name}"\n}}\n'
    return zone + body + site("toset([aws_route53_record.r.fqdn])")


def rendered(for_each):
    document = f'yamldecode(templatefile("${{path.module}}/t.yaml", {{ id = {A} }}))'
    return for_each.replace("DOCUMENT", document) + "-- t.yaml --\na: ${id}\n"


KEY = 'variable "key" {\n  type = string\n}\n'
IDS = 'variable "ids" {}\n'
PARTITION = 'data "aws_partition" "it" {}\n' + counted("length(data.aws_partition.it.partition)")

DECLINED = [
    (known_shape, counted("length(local.is_blue ? [1] : [1, 2])")),
    (known_shape, site("local.is_blue ? { a = 1 } : { a = 1, b = 2 }")),
    (known_shape, site("local.is_blue ? { a = 1 } : { b = 2 }")),
    (known_shape, site("local.is_blue ? { a = 1, (var.zones[1]) = 2 } : { a = 1 }")),
    (known_shape, counted(f"length(distinct([{A}, var.on ? {B} : {A}]))")),
    (known_shape, counted('length(distinct([aws_subnet.zonal["a"].id, aws_subnet.zonal[var.zones[1]].id]))')),
    (known_shape, counted(f"length(distinct([for z in var.zones : {A}]))")),
    (known_shape, f'data "aws_subnet" "a" {{\n  id = {A}\n}}\n' + counted(f"length(distinct([{A}, data.aws_subnet.a.id]))")),
    (known_shape, POLICY + counted(f"length(distinct([{A}, aws_iam_policy.app.name]))")),
    (hidden_keys, counted("length(try(local.sets[*].queues, []))")),
    (hidden_keys, counted("can(aws_subnet.private) ? 1 : 0")),
    (hidden_keys, counted("try(aws_subnet.spare[1], null) == null ? 1 : 0")),
    (hidden_keys, counted("try(aws_subnet.spare[0], aws_subnet.private) == null ? 1 : 0")),
    (hidden_keys, counted("try(aws_subnet.spare[0], null, 1) == null ? 1 : 0")),
    (lost_length, site("{ for i, p in tolist(local.pools) : p.name => i }")),
    (lost_length, site("zipmap([for p in local.others : p.name], tolist(local.pools))")),
    (lost_length, site("zipmap([for p in local.pools : p.name if var.on], tolist(local.pools))")),
    (lost_length, site("zipmap([for k, p in local.pools : k.name], tolist(local.pools))")),
    (echoed_attribute, record("www")),
    (echoed_attribute, record("WWW.example.com")),
    (echoed_attribute, 'resource "aws_s3_bucket" "b" {}\n' + site("toset([aws_s3_bucket.b.id])")),
    (template_keys, rendered(site("{ for k, v in DOCUMENT : k => v... }"))),
    (secret_keys, site("{ for u in var.logins : u.name => u }")),
    (secret_keys, site("{ for u in var.users : u.name => u... }")),
    (secret_keys, site('{ for u in [{ name = var.secrets.db, n = 1 }] : u.name => u }')),
    (secret_keys, site("{ for k, v in var.tokens : k => 1 }")),
    (secret_keys, site("var.tokens")),
    (collections, site("setunion([{ port = 1 }], [{ port = 2 }])")),
    (unmarked_collection, called("ids = var.secrets", IDS + site("var.ids"))),
    (unmarked_collection, downloaded("ids = var.tokens", IDS + site("var.ids"))),
    (unmarked_collection, downloaded("ids = { for k, v in var.tokens : k => 1 }", IDS + site("var.ids"))),
    (unmarked_collection, downloaded("ids = { for k, v in var.services : k => v if var.secrets.db != v }", IDS + site("var.ids"))),
    (never_null, site(f"toset([{A}])")),
    (never_null, "locals {\n  net = { id = aws_subnet.private.owner_id }\n}\n" + counted("local.net.id == null ? 0 : 1")),
    (never_null, 'resource "random_integer" "n" {}\n' + counted("random_integer.n.result == null ? 0 : 1")),
    (never_null, downloaded("", 'resource "aws_vpc" "a" {}\n' + counted("aws_vpc.a.id == null ? 0 : 1"))),
    (built_identifier, POLICY + site(f"toset([aws_iam_policy.app.arn, {A}])")),
    (built_identifier, POLICY + site("toset([aws_iam_policy.app.arn, timestamp()])")),
    (built_identifier, POLICY.replace('= "app"', "= var.secrets.db") + site(ARN)),
    (built_identifier, site("toset([module.m.arn])") + downloaded("", POLICY + output("aws_iam_policy.app.arn", "arn"))),
    (depends_on, downloaded(f"key = {A}\n  depends_on = [aws_subnet.private, aws_subnet.public]", KEY + PARTITION)),
]  # fmt: skip


@pytest.mark.parametrize(("rewrite", "code"), DECLINED)
def test_nothing_is_proposed(tmp_path, rewrite, code):
    assert proposed(tmp_path, rewrite, VALUES + code)[0] == []


PROVIDER = 'provider "aws" {\n  %s\n}\n'
TOPIC = 'resource "aws_sns_topic" "t" {\n  name = "t"\n}\n'
ACCOUNT = 'resource "google_service_account" "a" {\n  account_id = "a"\n}\n' + site(
    "toset([google_service_account.a.id])"
)
OUTPUTS = "".join(output(f"aws_iam_policy.app.{it}", it) for it in ("arn", "name", "path"))

# Each is in the first proposal.
WRITTEN = [
    (echoed_attribute, record("www.example.com"), "toset([aws_route53_record.r.name])"),
    (hidden_keys, site(f'merge([for g in {{ for z in var.zones : z => {{ q = {{ id = {A} }} }}... }} : try(g[0].q, {{}})]...)'), "try(keys("),
    (collections, site('[{ name = var.secrets.db }]'), "index => item"),
    (collections, site('[sensitive({ name = "a" })]'), "index => item"),
    (known_presence, called(f"key = {A}", KEY + counted("var.key != null ? 1 : 0") + counted('var.key != "" ? 1 : 0', name="b")), 'count = var.key != "" ? 1 : 0'),
    (built_identifier, PROVIDER % "region = var.zones[0]" + POLICY + site(ARN), "local.app_policy_arn"),
    (built_identifier, ACCOUNT + 'provider "google" {\n  project = lower(var.zones[0])\n}\n', "project = local.google_project"),
    (never_null, POLICY + counted("aws_iam_policy.app.id == null ? 0 : length([aws_iam_policy.app.arn])"), "length([aws_iam_policy.app.arn])"),
    # A name or a data source that is there already may mean something else.
    (built_identifier, POLICY + 'locals {\n  app_policy_arn = "x"\n}\n' + site(ARN), "toset([local.app_policy_arn_2])"),
    (built_identifier, POLICY + POLICY.replace('"app"', '"app_policy"') + site("toset([aws_iam_policy.app.arn, aws_iam_policy.app_policy.arn])"), "local.app_policy_arn_2"),
    (built_identifier, POLICY + 'data "aws_partition" "some" {\n  count = 0\n}\n' + site(ARN), "data.aws_partition.current.partition"),
    (built_identifier, POLICY + 'data "aws_partition" "some" {\n  lifecycle {}\n}\n' + site(ARN), "data.aws_partition.current.partition"),
    (built_identifier, PROVIDER % "skip_requesting_account_id = false" + POLICY + site(ARN), "toset([local.app_policy_arn])"),
    (built_identifier, PROVIDER % 'alias = "audit"' + site("toset([module.m.arn])") + downloaded("providers = { aws = aws.audit }", POLICY + OUTPUTS), "provider = aws.audit"),
    (built_identifier, POLICY.replace("name =", "count = 2\n  name =") + site("toset(aws_iam_policy.app[*].arn)"), "for policy in aws_iam_policy.app : format("),
]  # fmt: skip


@pytest.mark.parametrize(("rewrite", "code", "expected"), WRITTEN)
def test_what_is_proposed(tmp_path, rewrite, code, expected):
    (files, *_), _ = proposed(tmp_path, rewrite, VALUES + code)
    holds("".join(files.values()), expected)


WAITS = "depends_on = [aws_subnet.private]"

# Each is in no proposal.
NOT_WRITTEN = [
    (hidden_keys, counted("try(module.m[0].id, null) == null ? 1 : 0") + called("count = 1", 'resource "aws_vpc" "a" {}\n' + output("aws_vpc.a.id", "id")), "length(module.m)"),
    (hidden_keys, counted("try(aws_subnet.spare[0].owner_id, null) == null ? 1 : 0"), "length(aws_subnet.spare)"),
    (hidden_keys, 'resource "aws_vpc" "a" {\n  for_each = toset(["1"])\n}\n' + counted("can(aws_vpc.a[0]) || local.is_blue ? 1 : 0"), "length(aws_vpc.a)"),
    (depends_on, called(WAITS, 'variable "wait_for" {\n  type = number\n  default = 1\n}\n' + PARTITION), "wait_for = [aws_subnet.private]"),
    (depends_on, called(f"wait_for = 1\n  {WAITS}", 'variable "wait_for" {}\n' + PARTITION), "wait_for = [aws_subnet.private]"),
    (depends_on, called(WAITS, 'module "n" {\n  source = "../n"\n  wait_for = 1\n}\n-- n/main.tf --\nvariable "wait_for" {}\n' + PARTITION), "wait_for = var.wait_for"),
    (built_identifier, site("toset([module.m.arn])") + called("", POLICY + OUTPUTS), "module.m.name"),
    (built_identifier, site("toset([module.m.arn])") + downloaded("", 'provider "aws" {}\n' + POLICY + OUTPUTS), "aws_caller_identity"),
    (built_identifier, POLICY + 'locals {\n  policy = { link = aws_iam_policy.app.arn, name = "x", path = "/" }\n}\n' + site("toset([local.policy.link])"), "local.policy.name"),
    (built_identifier, POLICY + called("policy = { arn = aws_iam_policy.app.arn, name = \"x\", path = \"/\" }", 'variable "policy" {}\n' + site("toset([var.policy.arn])")), "var.policy.name"),
    (never_null, counted(f'[{A}, {B}][0] == null ? 0 : 1'), f'format("%s", {B})'),
]  # fmt: skip


@pytest.mark.parametrize(("rewrite", "code", "wrong"), NOT_WRITTEN)
def test_what_is_not_proposed(tmp_path, rewrite, code, wrong):
    proposals, _ = proposed(tmp_path, rewrite, VALUES + code)
    assert [text for files in proposals for text in files.values() if wrong in text] == []


def test_a_call_goes_on_waiting_for_a_data_source_that_looks_up_what_was_awaited(tmp_path):
    body = KEY + 'data "aws_vpc" "made" {}\n' + PARTITION.replace("\n\n}", "\n  input = var.key\n}")
    (files,), _ = proposed(tmp_path, depends_on, VALUES + called(f"key = {A}\n  {WAITS}", body))
    holds(files["m/main.tf"], 'data "aws_vpc" "made" { depends_on = [var.wait_for] }')


def test_a_data_source_of_ones_own_module_counts_though_it_is_switched_off(tmp_path):
    body = KEY + 'data "aws_vpc" "made" {\n  count = 0\n}\n' + PARTITION.replace("\n\n}", "\n  input = var.key\n}")
    (files,), _ = proposed(tmp_path, depends_on, VALUES + called(f"key = {A}\n  {WAITS}", body))
    holds(files["main.tf"], "wait_for = [aws_subnet.private]")


@pytest.mark.parametrize(
    ("rewrite", "code", "engine"),
    [
        (secret_keys, site("var.secrets"), "terraform-0.14"),
        (unmarked_collection, downloaded("ids = var.secrets", IDS + site("var.ids")), "terraform-0.14"),
        (never_null, counted(f"{A} == null ? 0 : 1"), "terraform-1.5"),
        (collections, 'resource "terraform_data" "it" {\n  lifecycle {\n    enabled = null\n  }\n}\n', "tofu-1.11"),
        (known_shape, counted("var.on && local.is_blue ? 1 : 0"), "terraform-1.5"),
    ],
)
def test_nothing_is_proposed_that_the_engine_cannot_use(tmp_path, rewrite, code, engine):
    assert proposed(tmp_path, rewrite, VALUES + code, engine)[0] == []


def test_an_input_of_another_block_is_not_passed(tmp_path):
    inputs = 'variable "ids" {\n  default = []\n}\nvariable "named" {\n  default = {}\n}\n'
    body = inputs + site("toset(var.ids)", "input = each.value") + site("var.named", "input = each.value", "named")
    assert proposed(tmp_path, other_input, VALUES + downloaded(f"ids = [{A}]", body))[0] == []


def test_another_dynamic_block_with_the_same_iterator_keeps_its_values(tmp_path):
    code = f'resource "aws_vpc" "it" {{\n{dynamic("var.secrets")}{dynamic("var.services")}}}\n'
    (files,), _ = proposed(tmp_path, secret_keys, VALUES + code, "terraform-1.9")
    holds(files["main.tf"], "v = var.secrets[tag.key]", "v = tag.value")


def test_no_local_reads_a_resource_that_may_be_disabled(tmp_path):
    policy = POLICY.replace("\n}", "\n  lifecycle {\n    enabled = var.on\n  }\n}")
    code = policy + site("toset(var.on ? [aws_iam_policy.app.arn] : [])")
    (files,), _ = proposed(tmp_path, built_identifier, VALUES + code, "tofu-1.11")
    assert "app_policy_arn" not in files["main.tf"]
