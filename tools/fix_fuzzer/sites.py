"""Failing `for_each` and `count` blocks as people write them, with the code that uses their instances."""

import re
from random import Random
from typing import NamedTuple

# What a site's keys are made from. These are applied first, with -target, as people do to get past the error.
ORIGINS = {
    "a": 'input = "a"',
    "b": 'input = "b"',
    "optional": "count = var.enabled ? 1 : 0",
    "node": 'count = var.size\n  input = "node-${count.index}"',
    "net": 'for_each = toset(var.zones)\n  input = "net-${each.key}"',
}

# In these, `@name` is the origin of that name.
_ID_LISTS = (
    "[@a.id]",
    "[@a.id, @b.id]",
    "[@a.output, @b.output]",
    '[@a.id, "fixed"]',
    '["${@a.id}/données", "${@b.id}:${var.label}"]',
    '[@a.id, "fixed", var.label]',
    "[@a.id, var.enabled ? @b.id : @a.id]",
    "var.enabled ? [@a.id, @b.id] : [@a.id]",
    "var.enabled ? [@a.id, @b.id] : [@b.id, @a.id]",
    '["${@a.id}-${var.label}", "${@a.id}-${var.team}"]',
    'compact([@a.id, var.enabled ? @b.id : ""])',
    'compact([@a.id, try(@optional[0].id, "")])',
    "concat([@a.id], @optional[*].id)",
    "concat([@a.id], var.extra)",
    "concat(@node[*].id, [@a.id])",
    "@node[*].id",
    "[for node in @node : node.id]",
    "values(@net)[*].id",
    "[for net in @net : net.id]",
    "[for zone in var.zones : @net[zone].id]",
    '[for zone, net in @net : net.id if zone != "b"]',
    "[for name, zone in var.services : @net[zone].id]",
    "distinct([for name, zone in var.services : @net[zone].id])",
    'flatten([for net in @net : [for port in [80, 443] : "${net.id}:${port}"]])',
)
_MAPS = (
    "{ for net in @net : net.id => net.input }",
    '{ for zone, net in @net : "${zone}-${net.id}" => zone }',
    '{ for node in @node : node.id => "reader" }',
    "{ for node in [@a, @b] : node.id => node.input }",
    '{ (@a.id) = "first", (@b.id) = "second" }',
    "{ for name, zone in var.services : @net[zone].id => name... }",
    '{ for route in flatten([for net in @net : [for port in [80, 443] : { id = net.id, port = port }]]) : "${route.id}-${route.port}" => route }',  # noqa: E501
    '{ for pair in setproduct(values(@net)[*].id, ["in", "out"]) : "${pair[0]}-${pair[1]}" => pair }',
    '{ for pool in tolist(toset([{ name = "x", id = @a.id }, { name = "y", id = @b.id }])) : pool.name => pool.id }',
    'zipmap(["x", "y"], tolist(toset([{ id = @a.id, name = "x" }, { id = @b.id, name = "y" }])))',
    "zipmap(@node[*].id, @node[*].input)",
    "{ for zone, net in @net : zone => net.id if net.id != null }",
)
_SINGLE_IDS = (
    "@a.id",
    "@a.output",
    '"arn:${@a.id}"',
    "var.enabled ? @a.id : null",
    'var.enabled ? @a.id : ""',
    "one(@optional[*].id)",
    'try(@optional[0].id, "")',
    'terraform.workspace == "prod" ? "" : @a.id',
)
_PRESENCE_TESTS = (
    "var.given != null ? 1 : 0",
    "var.given == null ? 1 : 0",
    'var.given != "" ? 1 : 0',
    'var.given == "" ? 1 : 0',
    'var.given != null && var.given != "" ? 1 : 0',
    "length(compact([var.given]))",
)
_EACH = ("each.value", "each.value", "each.key", "[each.key, each.value]", '"${terraform.workspace}-${each.key}"')
_USERS = (
    'resource "terraform_data" "next" {\n  for_each = @it\n  input = each.value.input\n}',
    'resource "terraform_data" "next" {\n  for_each = @it\n  input = [each.key, @it[each.key].input]\n}',
    'resource "terraform_data" "next" {\n  input = [for it in @it : it.input]\n}',
    'output "size" {\n  value = length(@it)\n}',
    'output "keys" {\n  value = keys(@it)\n}',
    'output "by_key" {\n  value = { for key, it in @it : key => it.input }\n}',
    'output "sorted" {\n  value = sort([for it in @it : jsonencode(it.input)])\n}',
)
_ON_DESTROY = '\n  provisioner "local-exec" {\n    when = destroy\n    command = "echo ${each.key}"\n  }'


class Site(NamedTuple):
    """Blocks that read `var.given` when they are put in a module, and its value when they are in the root."""

    blocks: str
    value: str
    type: str
    # Values that a caller with no unknowns might give instead.
    literals: tuple[str, ...]


def generate_site(random: Random) -> Site:
    kind = random.choices((_keyed_by_ids, _keyed_by_map, _present, _counted), (9, 5, 3, 1))[0]
    site = kind(random)
    return site._replace(blocks=_spelled(site.blocks), value=_spelled(site.value))


def _spelled(text: str) -> str:
    return re.sub(r"@(?=\w)", "terraform_data.", text)


def _keyed_by_ids(random: Random) -> Site:
    blocks = _each_block(
        random, random.choice(("toset(var.given)", "{ for id in toset(var.given) : id => id }", "toset(var.given)"))
    )
    if random.random() < 0.15:
        blocks += '\n\nresource "terraform_data" "all" {\n  input = var.given\n}'
    type_ = random.choice(("list(string)", "list(string)", "set(string)"))
    return Site(blocks, random.choice(_ID_LISTS), type_, ("[]", '["id-2", "id-1"]', '["id-1", "id-1"]'))


def _keyed_by_map(random: Random) -> Site:
    return Site(_each_block(random, "var.given"), random.choice(_MAPS), "any", ("{}", '{ "id-1" = "x" }'))


def _each_block(random: Random, for_each: str) -> str:
    extra = _ON_DESTROY if random.random() < 0.05 else ""
    block = f'resource "terraform_data" "it" {{\n  for_each = {for_each}\n  input = {random.choice(_EACH)}{extra}\n}}'
    return block + (f"\n\n{random.choice(_USERS)}" if random.random() < 0.35 else "")


def _present(random: Random) -> Site:
    block = f'resource "terraform_data" "it" {{\n  count = {random.choice(_PRESENCE_TESTS)}\n  input = [var.given]\n}}'
    return Site(block, random.choice(_SINGLE_IDS), "string", ("null", '""', '"id-1"'))


def _counted(random: Random) -> Site:
    pools = '[{ id = @a.id, port = 443 }, { id = @b.id, port = 80 }, { id = "fixed", port = 22 }]'
    blocks = (
        "locals {\n  rules = [for rule in tolist(toset(var.given)) : { from = rule.id, port = rule.port }]\n}\n\n"
        'resource "terraform_data" "it" {\n  count = length(local.rules)\n'
        f"  input = {random.choice(('local.rules[count.index]', 'count.index'))}\n}}"
    )
    return Site(blocks, pools, "list(object({ id = string, port = number }))", ("[]", '[{ id = "id-1", port = 1 }]'))
