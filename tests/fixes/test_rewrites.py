import pytest

from support import findings_in
from tfkeys.fixes.engine import fixes_for
from tfkeys.fixes.project import Project

SOURCES = """
resource "aws_subnet" "private" {}
resource "aws_subnet" "public" {}
resource "aws_subnet" "zonal" {
  for_each = toset(["a", "b"])
}
resource "aws_subnet" "spare" {
  count = 2
}
resource "aws_s3_bucket" "logs" {
  bucket = "logs"
}
variable "on" {
  default = true
}
variable "extra" {
  type    = list(string)
  default = ["x"]
}
variable "nothing" {
  type    = map(string)
  default = null
}
variable "secrets" {
  sensitive = true
  default   = { db = "one" }
}
locals {
  settings = { queues = { jobs = aws_subnet.private.id } }
  pools    = toset([{ name = "a", id = aws_subnet.private.id }, { name = "b", id = "x" }])
}
"""

REWRITES = [
    (
        "toset([aws_subnet.private.id, aws_subnet.public.id])",
        "{ private = aws_subnet.private.id, public = aws_subnet.public.id }",
    ),
    ('toset(["old", aws_subnet.private.id])', '{ "old" = "old", private = aws_subnet.private.id }'),
    (
        "toset([aws_subnet.private.id, aws_subnet.private.arn])",
        "{ private = aws_subnet.private.id, private_arn = aws_subnet.private.arn }",
    ),
    ('toset([aws_subnet.zonal["a"].id])', '{ zonal_a = aws_subnet.zonal["a"].id }'),
    ('toset(["${aws_subnet.private.arn}/Read"])', '{ Read = "${aws_subnet.private.arn}/Read" }'),
    (
        'toset(compact([aws_subnet.private.id, var.on ? aws_subnet.public.id : ""]))',
        "merge({ private = aws_subnet.private.id }, var.on ? { public = aws_subnet.public.id } : {})",
    ),
    (
        "toset(concat(var.extra, [aws_subnet.private.id]))",
        "merge({ for item in toset(var.extra) : item => item }, { private = aws_subnet.private.id })",
    ),
    ("var.on ? toset([aws_subnet.private.id]) : toset([])", "var.on ? { private = aws_subnet.private.id } : {}"),
    ("toset(values(aws_subnet.zonal)[*].id)", "{ for key, item in aws_subnet.zonal : key => item.id }"),
    ("toset([for s in aws_subnet.zonal : s.id])", "{ for key, s in aws_subnet.zonal : key => s.id }"),
    ("toset(aws_subnet.spare[*].id)", "{ for key, item in aws_subnet.spare : tostring(key) => item.id }"),
    ("{ for s in aws_subnet.zonal : s.id => s.arn }", "{ for key, s in aws_subnet.zonal : key => s.arn }"),
    ("{ for id in [aws_subnet.private.id] : id => id }", "{ private = aws_subnet.private.id }"),
    (
        "{ for k, v in toset([aws_subnet.private.id]) : k => v if var.on }",
        "{ for key, v in { private = aws_subnet.private.id } : key => v if var.on }",
    ),
    ("{ (aws_subnet.private.id) = 1, fixed = 2 }", "{ private = 1, fixed = 2 }"),
    ("{ for p in local.pools : p.id => p.id }", "{ for p in local.pools : p.name => p.id }"),
    ("{ for p in tolist(local.pools) : p.name => p.id }", "{ for p in local.pools : p.name => p.id }"),
    ("zipmap([for p in local.pools : p.name], tolist(local.pools))", "{ for p in local.pools : p.name => p }"),
    ("try(local.settings.queues, {})", 'lookup(local.settings, "queues", {})'),
    ("can(local.settings.queues) ? { a = 1 } : {}", 'contains(keys(local.settings), "queues") ? { a = 1 } : {}'),
    ("try(aws_subnet.spare[0], null) != null ? { a = 1 } : {}", "length(aws_subnet.spare) > 0 ? { a = 1 } : {}"),
    ("toset([aws_s3_bucket.logs.id])", "toset([aws_s3_bucket.logs.bucket])"),
    ("var.extra", "toset(var.extra)"),
    ("[80, 443]", "{ for item in [80, 443] : tostring(item) => item }"),
    ('toset([{ name = "a" }, { name = "b" }])', '{ for item in [{ name = "a" }, { name = "b" }] : item.name => item }'),
    ("aws_subnet.spare", "{ for key, item in aws_subnet.spare : tostring(key) => item }"),
    ("var.nothing", "var.nothing == null ? {} : var.nothing"),
    ("var.secrets", "toset(nonsensitive(keys(var.secrets)))"),
]


@pytest.mark.parametrize(("before", "after"), REWRITES)
def test_rewrite(stack, before, after):
    _, files = stack.fix(f'{SOURCES}resource "terraform_data" "it" {{\n  for_each = {before}\n}}\n')
    assert f"  for_each = {after}\n" in files["main.tf"]


def test_only_what_keeps_every_address_and_value_is_safe(stack):
    safeties = {
        before: stack.fixes(f'{SOURCES}resource "terraform_data" "it" {{\n  for_each = {before}\n}}\n')[0].safety
        for before, _ in REWRITES
    }
    safe = [before for before, safety in safeties.items() if safety == "safe"]
    assert safe == ["{ for p in tolist(local.pools) : p.name => p.id }", "var.nothing"]


def test_every_use_of_the_old_keys_keeps_its_meaning(stack):
    _, files = stack.fix("""
        resource "terraform_data" "a" {}

        # Attaches things.
        resource "terraform_data" "attach" {
          for_each = toset([terraform_data.a.id])
          input    = "to-${each.key}"
        }

        resource "terraform_data" "alarm" {
          for_each = terraform_data.attach
          input    = [each.key, terraform_data.attach[each.key].id]
        }

        output "one" {
          value = terraform_data.attach[terraform_data.a.id].id
        }

        output "all" {
          value = keys(terraform_data.attach)
        }
    """)
    text = files["main.tf"]
    assert "locals {\n  attach_keys = { a = terraform_data.a.id }\n}\n\n# Attaches things.\n" in text
    assert '"to-${each.value}"' in text
    assert "[local.attach_keys[each.key], terraform_data.attach[each.key].id]" in text
    assert 'terraform_data.attach["a"].id' in text
    assert "keys({ for key, former in local.attach_keys : former => terraform_data.attach[key] })" in text


def test_a_local_is_rewritten_where_it_is_with_its_comments_and_alignment(stack):
    _, files = stack.fix("""
        resource "terraform_data" "a" {}
        resource "terraform_data" "longer" {}

        locals {
          ids = [
            terraform_data.a.id,      # first
            terraform_data.longer.id, # second
          ]
        }

        resource "terraform_data" "it" {
          for_each = toset(local.ids)
        }
    """)
    expected = "  ids = {\n    a      = terraform_data.a.id,      # first\n    longer = terraform_data.longer.id, # second\n  }\n"
    assert expected in files["main.tf"]


def test_a_local_that_others_read_is_left_alone(stack):
    _, files = stack.fix("""
        resource "terraform_data" "a" {}
        locals {
          ids = [terraform_data.a.id]
        }
        resource "terraform_data" "it" {
          for_each = toset(local.ids)
          input    = local.ids[0]
        }
    """)
    assert "ids = [terraform_data.a.id]" in files["main.tf"]
    assert "for_each = { a = terraform_data.a.id }" in files["main.tf"]


def test_a_list_input_becomes_a_map_for_the_callers_in_every_root(stack):
    fix, files = stack.fix("""
        -- new/main.tf --
        resource "terraform_data" "policy" {}
        module "m" {
          source = "../m"
          arns   = [terraform_data.policy.id]
        }
        -- old/main.tf --
        module "m" {
          source = "../m"
          arns   = ["arn:fixed"]
        }
        -- m/main.tf --
        variable "arns" {
          type    = list(string)
          default = []
        }
        resource "terraform_data" "it" {
          for_each = toset(var.arns)
        }
    """)
    assert "the input arns becomes a map" in fix.title
    assert "type    = map(string)\n  default = {}" in files["m/main.tf"]
    assert "{ policy = terraform_data.policy.id }" in files["new/main.tf"]
    assert files["old/main.tf"].endswith('{ "arn:fixed" = "arn:fixed" }\n}\n')


def test_a_tested_input_becomes_an_object_for_every_caller(stack):
    _, files = stack.fix("""
        variable "given" {
          type = string
        }
        resource "random_pet" "zone" {}
        module "new" {
          source = "./m"
          zone   = random_pet.zone.id
        }
        module "off" {
          source = "./m"
          zone   = ""
        }
        module "maybe" {
          source = "./m"
          zone   = var.given
        }
        -- m/main.tf --
        variable "zone" {
          type    = string
          default = ""
        }
        resource "terraform_data" "record" {
          count = var.zone != "" ? 1 : 0
          input = var.zone
        }
        output "zone" {
          value = "in ${var.zone}"
        }
    """)
    for argument in ("{ value = random_pet.zone.id }", "null", 'var.given == "" ? null : { value = var.given }'):
        assert f"zone   = {argument}\n" in files["main.tf"]
    assert "count = var.zone != null ? 1 : 0\n  input = var.zone.value\n" in files["m/main.tf"]
    assert '"in ${(var.zone == null ? "" : var.zone.value)}"' in files["m/main.tf"]


WAITING = """
resource "terraform_data" "network" {}

module "m" {
  source = "./m"
  name   = NAME

  depends_on = [terraform_data.network]
}
-- m/main.tf --
variable "name" {}
data "aws_partition" "here" {}
data "aws_vpc" "made" {}
resource "terraform_data" "it" {
  count = length(data.aws_partition.here.partition)
}
"""


def test_depends_on_goes_when_an_argument_already_orders_the_module(stack):
    fix, files = stack.fix(WAITING.replace("NAME", "terraform_data.network.id"))
    assert fix.title == "Remove depends_on; name already refers to terraform_data.network (loosens ordering)"
    assert files["main.tf"].endswith("  name   = terraform_data.network.id\n}\n")


@pytest.mark.parametrize("fixture", [WAITING.replace("NAME", '"x"'), 'resource "a_b" "c" {\n  for_each = ["a"]\n}\n'])
def test_asking_again_gives_the_same_fixes(stack, fixture):
    first = stack.fixes(fixture)
    (finding,) = findings_in(stack.workspace)
    assert first[0].texts
    assert list(fixes_for(finding, Project(stack.workspace))) == first


def test_depends_on_is_narrowed_when_nothing_else_orders_the_module(stack):
    _, files = stack.fix(WAITING.replace("NAME", '"x"'))
    assert "wait_for = [terraform_data.network]" in files["main.tf"]
    assert (
        'data "aws_partition" "here" {}\ndata "aws_vpc" "made" {\n  depends_on = [var.wait_for]\n}'
        in files["m/main.tf"]
    )
    assert files["m/main.tf"].endswith(".partition)\n\n  depends_on = [var.wait_for]\n}\n")


def test_an_old_engine_discloses_keys_that_may_not_be_sensitive(stack):
    fixture = f'{SOURCES}resource "terraform_data" "it" {{\n  for_each = var.secrets\n  input    = each.value\n}}\n'
    _, files = stack.fix(fixture, engine="terraform-1.5")
    assert "toset(nonsensitive(sensitive(keys(var.secrets))))\n  input    = var.secrets[each.key]" in files["main.tf"]


def test_a_filter_on_an_unknown_gets_advice_alone(stack):
    fixture = f'{SOURCES}resource "terraform_data" "it" {{\n  for_each = {{ for k, s in aws_subnet.zonal : k => s if s.arn != "" }}\n}}\n'
    (advice,) = stack.fixes(fixture)
    assert advice.safety == "display-only"
    assert "dropping the filter adds instances" in advice.title


def test_a_downloaded_module_is_never_edited(stack):
    fixes = stack.fixes("""
        resource "terraform_data" "a" {}
        module "m" {
          source = "acme/m/aws"
          ids    = [terraform_data.a.id]
        }
        -- .terraform/modules/modules.json --
        {"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}
        -- .terraform/modules/m/main.tf --
        variable "ids" {}
        resource "terraform_data" "it" {
          for_each = toset(var.ids)
        }
    """)
    assert [(fix.safety, fix.texts) for fix in fixes] == [("display-only", {})] * 2
    assert fixes[0].title.startswith("The module needs this part of ids at plan time, and terraform_data.a.id is")
    assert fixes[1].title == "In the downloaded module itself: use a map with the static keys a"


@pytest.mark.parametrize(("used", "safety"), [("each.value", "unsafe"), ("each.key", "display-only")])
def test_a_callers_map_is_rekeyed_unless_the_downloaded_module_needs_its_keys(stack, used, safety):
    best, *_ = stack.fixes(f"""
        resource "terraform_data" "a" {{
          for_each = toset(["x"])
        }}
        module "m" {{
          source = "acme/m/aws"
          arns   = {{ for it in terraform_data.a : it.id => it.id }}
        }}
        -- .terraform/modules/modules.json --
        {{"Modules": [{{"Key": "m", "Dir": ".terraform/modules/m"}}]}}
        -- .terraform/modules/m/main.tf --
        variable "arns" {{}}
        resource "terraform_data" "it" {{
          for_each = var.arns
          input    = {used}
        }}
    """)
    assert best.safety == safety
    assert ["{ for key, it in terraform_data.a : key => it.id }" in text for text in best.texts.values()] == (
        [True] if safety == "unsafe" else []
    )
