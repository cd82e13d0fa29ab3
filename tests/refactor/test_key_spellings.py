"""The same keys, for the less usual ways to write a collection."""

import pytest

from refactor.rewriting import SOURCES, holds, proposed, site
from tfkeys.refactor.keys import static_keys
from tfkeys.refactor.secrecy import secret_keys

PRIVATE, PUBLIC = "aws_subnet.private.id", "aws_subnet.public.id"
ZONAL = "values(aws_subnet.zonal)[*].id"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"zipmap({ZONAL}, var.zones)", "zipmap(keys(aws_subnet.zonal), var.zones)"),
        (f'zipmap([{PRIVATE}, "old"], [1, 2])', 'zipmap(["private", "old"], [1, 2])'),
        (
            'merge(flatten([for z in var.zones : [for p in var.ports : { "${aws_subnet.zonal[z].id}-${p}" = p }]])...)',
            '[for p in var.ports : { "${z}/${p}" = p }]',
        ),
        (
            f'toset([for p in setproduct({ZONAL}, var.ports) : "${{p[0]}}:${{p[1]}}"])',
            'for p in setproduct(keys(aws_subnet.zonal), toset(var.ports)) : "${p[0]}:${p[1]}" =>',
        ),
        ("toset(coalescelist(local.none, aws_subnet.spare[*].id))", "try(length(local.none), 0) > 0 ? { for item in"),
        (f'toset(["serviceAccount:${{{PRIVATE}}}"])', '{ private = "serviceAccount:'),
        (f'{{ for it in [{{ name = "web", id = {PRIVATE} }}] : it.id => it }}', '{ web = { name = "web"'),
    ],
)
def test_the_keys_are_names(stack, before, after):
    none = "locals {\n  none = var.off ? var.zones : []\n}\n"
    holds(stack.fix(SOURCES + none + site(before, "  input = each.value"))[1]["main.tf"], after)


def test_combinations_that_give_one_element_give_one_key(tmp_path):
    fixture = SOURCES + site(f"toset([for p in setproduct({ZONAL}, var.ports) : p[0]])")
    (files, *_), _ = proposed(tmp_path, static_keys, fixture)
    holds(files["main.tf"], "merge([for p in", "{ (p[0]) = aws_subnet.zonal[p[0]].id }]...)")


def test_a_local_that_nothing_reads_any_more_goes(stack):
    pairs = site('{ for p in setproduct(local.ids, var.ports) : "${p[0]}:${p[1]}" => p[1] }')
    _, files = stack.fix(f"{SOURCES}locals {{\n  ids  = {ZONAL}\n  kept = 1\n}}\n{pairs}")
    holds(files["main.tf"], "locals { kept = 1 }")


def test_two_outputs_of_one_call_do_not_share_keys(stack):
    outputs = "".join(
        f'output "{name}_ids" {{\n  value = [aws_subnet.{name}.id]\n}}\n' for name in ("private", "public")
    )
    both = site("toset(concat(module.net.private_ids, module.net.public_ids))")
    _, files = stack.fix(f'module "net" {{\n  source = "./net"\n}}\n{both}-- net/main.tf --\n{SOURCES}{outputs}')
    holds(files["main.tf"], '"net_private/${key}"', '"net_public/${key}"')


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('lookup(var.config, "ids", [])', 'lookup(var.config, "ids", {})'),
        ("try(var.config.ids, [])", "{ for key in try(keys(var.config.ids), []) : key => var.config.ids[key] }"),
    ],
)
def test_a_list_that_may_be_left_out_of_an_input_becomes_a_map(stack, before, after):
    call = f'module "m" {{\n  source = "./m"\n  config = {{ name = "a", ids = [{PRIVATE}] }}\n}}\n'
    sites = site(f"toset({before})", '  input = lookup(var.config, "name", "")') + site(f"toset({before})", name="too")
    _, files = stack.fix(f'{SOURCES}{call}-- m/main.tf --\nvariable "config" {{}}\n{sites}')
    holds(files["main.tf"], f"ids = {{ private = {PRIVATE} }}")
    holds(files["m/main.tf"], site(after, name="too"), f"for_each = {after} input")


def test_an_output_that_looks_an_old_key_up_still_finds_it(stack):
    output = 'output "ids" {\n  value = [for id in sort([' + PRIVATE + "]) : terraform_data.it[id].id]\n}\n"
    _, files = stack.fix(SOURCES + site(f"toset([{PRIVATE}])") + output)
    holds(files["main.tf"], "in terraform_data.it : local.private_ids[it_key] => it }[id].id")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"length(distinct(concat(aws_subnet.spare[*].id, [{PRIVATE}])))", "length(concat("),
        ("length(toset(aws_subnet.spare[*].id))", "length(aws_subnet.spare[*].id)"),
    ],
)
def test_different_ids_are_counted_as_they_are(stack, before, after):
    _, files = stack.fix(f'{SOURCES}resource "terraform_data" "it" {{\n  count = {before}\n}}\n')
    holds(files["main.tf"], f"count = {after}")


def test_an_attribute_that_repeats_an_argument_keeps_its_keys_in_a_loop(stack):
    buckets = 'resource "aws_s3_bucket" "all" {\n  for_each = toset(["a"])\n  bucket   = each.key\n}\n'
    _, files = stack.fix(buckets + site("{ for it in aws_s3_bucket.all : it.id => it.arn }"))
    holds(files["main.tf"], "it.bucket => it.arn")


USERS = 'variable "users" {\n  sensitive = true\n  default   = [{ name = "a", password = "b" }]\n}\n'


def test_sensitive_objects_may_be_keyed_by_their_names(stack):
    fix, files = stack.fix(USERS + site("{ for user in var.users : user.name => user }"))
    holds(files["main.tf"], "{ for user in nonsensitive(var.users) : user.name => sensitive(user) }")
    assert fix.title == "Disclose only the keys (plans show each name)"


@pytest.mark.parametrize("body", ["user.password => user", 'user.name => user if user.password != ""'])
def test_but_nothing_else_of_them_is_shown(tmp_path, body):
    proposals, _ = proposed(tmp_path, secret_keys, USERS + site(f"{{ for user in var.users : {body} }}"))
    assert not any("nonsensitive(var.users)" in files["main.tf"] for files in proposals)


CLOUD = """
resource "aws_eip" "nat" {
  count = 2
}
resource "aws_instance" "web" {
  count = 2
}
resource "aws_acm_certificate" "site" {
  domain_name       = "example.com"
  validation_method = "DNS"
}
resource "azurerm_linux_web_app" "system" {
  count = 2
  identity {
    type = "SystemAssigned"
  }
}
resource "azurerm_linux_web_app" "user" {
  count = 2
  identity {
    type = "UserAssigned"
  }
}
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("toset(aws_eip.nat[*].public_ip)", "index => eip.public_ip"),
        ("toset([for it in azurerm_linux_web_app.system : it.identity[0].principal_id])", "index => it.identity[0]"),
        (
            "{ for it in aws_acm_certificate.site.domain_validation_options : it.resource_record_name => it }",
            "it.domain_name => it",
        ),
        (
            f'toset(formatlist("%s-%s", {PRIVATE}, var.zones))',
            f'{{ for zone in toset(var.zones) : zone => format("%s-%s", {PRIVATE}, zone) }}',
        ),
        (f'toset(["${{{PRIVATE}}}@build.example.com"])', "{ private = "),
    ],
)
def test_more_than_ids_tell_instances_apart(stack, before, after):
    holds(stack.fix(SOURCES + CLOUD + site(before, "  input = each.value"))[1]["main.tf"], after)


@pytest.mark.parametrize(
    "listed", ["aws_instance.web[*].public_ip", "azurerm_linux_web_app.user[*].identity[0].principal_id"]
)
def test_but_not_what_may_be_empty_in_each(tmp_path, listed):
    assert proposed(tmp_path, static_keys, SOURCES + CLOUD + site(f"toset({listed})"))[0] == []


def test_a_root_variable_that_lists_objects_is_keyed_by_name(stack):
    _, files = stack.fix('variable "users" {\n  default = [{ login = "a" }, { login = "b" }]\n}\n' + site("var.users"))
    holds(files["main.tf"], "{ for user in var.users : user.login => user }")


def test_a_try_around_a_name_goes(stack):
    ids = f"locals {{\n  ids = {{ a = {PRIVATE} }}\n}}\n"
    holds(stack.fix(SOURCES + ids + site("try(local.ids, {})"))[1]["main.tf"], "for_each = local.ids")


def test_a_try_around_a_set_of_an_input_goes_with_the_set(stack):
    call = f'module "m" {{\n  source = "./m"\n  ids = [{PRIVATE}]\n}}\n'
    sites = site("try(toset(var.ids), [])") + site("try(toset(var.ids), [])", name="too")
    _, files = stack.fix(f'{SOURCES}{call}-- m/main.tf --\nvariable "ids" {{\n  type = list(string)\n}}\n{sites}')
    holds(files["m/main.tf"], site("var.ids"), site("var.ids", name="too"))
