import textwrap

import pytest

from tfkeys.features.values.completion import completions_at

STACK = textwrap.dedent("""
    locals {
      config = yamldecode(file("${path.module}/config.yaml"))
    }
    variable "secret" {
      default   = { a = { b = "hunter2" } }
      sensitive = true
    }
    variable "none_yet" {
      type    = map(object({ port = number }))
      default = {}
    }
    module "vpc" {
      source = "./vpc"
    }
    resource "terraform_data" "other" {
      for_each = local.config.servers
    }
    resource "terraform_data" "server" {
      for_each = local.config.servers
      %s
      triggers_replace = 1
    }
    -- config.yaml --
    region: eu-west-1
    servers:
      web: {size: small, disks: [{gb: 10}]}
      db.main: {size: large, disks: [{gb: 99}], backup: true}
    -- vpc/main.tf --
    resource "terraform_data" "vpc" {}
    output "id" {
      value = terraform_data.vpc.id
    }
    output "token" {
      value     = "hunter2"
      sensitive = true
    }
""")
SERVER = ["backup", "disks", "size"]


@pytest.fixture
def complete(at_cursor):
    return lambda fixture, *newline: {item.key: item for item in completions_at(*at_cursor(fixture, *newline)).items}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("line", "keys"),
    [
        ("input = each.value.‸", SERVER),
        ("input = each.value.si‸", SERVER),
        ("input = local.config.‸", ["region", "servers"]),
        ('input = local.config.servers["‸', ["db.main", "web"]),
        ('input = local.config.servers["‸"]', ["db.main", "web"]),
        ("input = local.config.servers[each.key].‸", SERVER),
        ("input = each.value.disks[0].‸", ["gb"]),
        ("input = module.vpc.‸", ["id", "token"]),
        ('input = terraform_data.other["‸', ["db.main", "web"]),
        ('input = "é🙂-${each.value.‸}"', SERVER),
        ("input = <<-END\n    ${each.value.‸}\n  END", SERVER),
        ("input = merge({}, {\n    a = true ? each.value.‸\n    b = 1\n  })", SERVER),
        ("input = [for server in local.config.servers : server.‸]", SERVER),
        ("input = { for name, server in local.config.servers : server.‸", SERVER),
        ("input = [for s in local.config.servers : [\n    for d in s.disks : d.‸\n  ]]", ["gb"]),
        ("input = [for s in local.config.servers : [for d in s.‸]]", SERVER),
        ("input = [for s in local.config.servers : [[for s in [{ z = 1 }] : 1], s.‸]]", SERVER),
        ('input = "%{for s in local.config.servers}${s.‸}%{endfor}"', SERVER),
        ("input = [for each in [{ value = { z = 1 } }] : each.value.‸]", ["z"]),
        ("input = [for rule in var.none_yet : rule.‸]", ["port"]),
        (
            'dynamic "disk" {\n    for_each = each.value.disks\n    content {\n      a = disk.value.‸\n    }\n  }',
            ["gb"],
        ),
        # These are terraform-ls's.
        ("input = local.‸", []),
        ("input = var.‸", []),
        ("input = each.‸", []),
        ('input = terraform_data.other["web"].‸', []),
        # These are not code, or have no keys that may be shown.
        ('input = "see each.value.‸"', []),
        ("input = [\n    # each.value.‸\n  ]", []),
        ("input = [[for s in local.config.servers : 1], s.‸]", []),
        ("input = var.secret.‸", []),
        ("input = [for s in var.secret : s.‸]", []),
        ("input = each.value.size.‸", []),
    ],
)
def test_the_keys_that_are_offered(complete, line, keys, newline):
    assert list(complete(STACK % line, newline)) == keys


def test_each_key_shows_its_values_and_hides_sensitive_ones(complete):
    server = complete(STACK % "input = each.value.‸")
    assert (server["size"].values, server["size"].caveat) == ('"large", "small"', "")
    assert (server["backup"].values, server["backup"].caveat) == ("true", "missing in some elements")
    outputs = complete(STACK % "input = module.vpc.‸")
    assert [item.values for item in outputs.values()] == ["(known after apply)", "(sensitive value)"]


@pytest.mark.parametrize("typed", [".‸", ".d‸", '["‸', '["d‸"]', '["‸"'])
def test_the_edit_gives_valid_code(at_cursor, typed):
    analysis, path, offset = at_cursor(STACK % f"input = local.config.servers{typed}")
    item, text = completions_at(analysis, path, offset).items[0], analysis.lines(path).text
    assert 'input = local.config.servers["db.main"]\n' in text[: item.start] + item.text + text[item.end :]


def test_a_key_that_an_environment_lacks_is_marked(complete):
    items = complete("""
        variable "app" {}
        output "x" {
          value = var.app.‸
        }
        -- dev.tfvars --
        app = { name = "shop", size = 1 }
        -- prod.tfvars.json --
        {"app": {"name": "shop", "size": 3, "waf": true}}
        -- .tfkeys.toml --
        [environments.dev]
        var-files = ["dev.tfvars"]
        [environments.prod]
        var-files = ["prod.tfvars.json"]
    """)
    assert {key: (item.values, item.caveat) for key, item in items.items()} == {
        "name": ('"shop"', ""),
        "size": ("dev: 1 · prod: 3", ""),
        "waf": ("true", "missing in dev"),
    }


def test_a_block_with_no_instances_completes_from_the_type(complete):
    fixture = STACK.replace("for_each = local.config.servers", "for_each = var.none_yet")
    assert list(complete(fixture % "input = each.value.‸")) == ["port"]


def test_a_very_large_map_is_filtered_by_what_was_typed(at_cursor):
    fixture = 'locals {\n  big = { for n in range(900) : "k${n}" => n }\n  x = local.big.k89‸\n}\n'
    found = completions_at(*at_cursor(fixture))
    assert found.is_partial and len(found.items) == 11
