"""Fixes and advice for errors inside modules that cannot be edited."""

import re

import pytest

from support import findings_in


def downloaded(name, text):
    manifest = f'{{"Modules": [{{"Key": "{name}", "Dir": ".terraform/modules/m"}}]}}'
    return f"-- .terraform/modules/modules.json --\n{manifest}\n-- .terraform/modules/m/main.tf --\n{text}"


def call(arguments):
    return f'module "m" {{\n  source = "acme/m/aws"\n  {arguments}\n}}\n'


ATTACHES = """
variable "ids" {
  type = list(string)
}
resource "terraform_data" "it" {
  for_each = toset(var.ids)
  input    = each.value
}
"""
POLICY = 'resource "aws_iam_policy" "app" {\n  name = "app"\n}\n'


def passing(ids, resources=POLICY, module=ATTACHES):
    return resources + call(f"ids = {ids}") + downloaded("m", module)


def flat(text):
    return " ".join(text.split())


def applicable(fixes):
    return [fix.title for fix in fixes if fix.texts]


def test_an_arn_is_built_from_its_name_in_a_local(stack):
    fix, texts = stack.fix(passing("[aws_iam_policy.app.arn]"))
    assert (list(texts), fix.safety) == (["main.tf"], "unsafe")
    assert """
data "aws_partition" "current" {}

data "aws_caller_identity" "current" {}

locals {
  # The same as aws_iam_policy.app.arn, but known at plan time.
  app_policy_arn = format(
    "arn:%s:iam::%s:policy%s%s",
    data.aws_partition.current.partition,
    data.aws_caller_identity.current.account_id,
    aws_iam_policy.app.path,
    aws_iam_policy.app.name,
  )
}
""" in texts["main.tf"]  # fmt: skip
    assert "= [local.app_policy_arn]" in texts["main.tf"]
    assert "moved" not in texts["main.tf"]


def test_every_unknown_in_the_keys_is_built_and_no_other(stack):
    others = POLICY.replace("app", "logs") + 'resource "aws_iam_role" "r" {\n  name = "r"\n}\n'
    module = ATTACHES + 'variable "role" {}\n'
    _, texts = stack.fix(passing("[aws_iam_policy.app.arn, aws_iam_policy.logs.arn]\n  role = aws_iam_role.r.arn", POLICY + others, module))  # fmt: skip
    assert "[local.app_policy_arn, local.logs_policy_arn]" in texts["main.tf"]
    assert "= aws_iam_role.r.arn" in texts["main.tf"]
    assert texts["main.tf"].count('data "aws_partition"') == 1


BUCKETS = """
resource "aws_s3_bucket" "counted" {
  count  = 2
  bucket = "b${count.index}"
}
resource "aws_s3_bucket" "keyed" {
  for_each = toset(["a", "b"])
  bucket   = each.key
}
"""


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        ("aws_s3_bucket.counted[*].arn", 'for bucket in aws_s3_bucket.counted : "arn:'),
        ('["${aws_s3_bucket.counted[1].arn}/*"]', ':s3:::${aws_s3_bucket.counted[1].bucket}/*"]'),
        ('[aws_s3_bucket.keyed["a"].arn]', ':s3:::${aws_s3_bucket.keyed["a"].bucket}"]'),
        ("[for b in aws_s3_bucket.keyed : b.arn]", ': "arn:${data.aws_partition.current.partition}:s3:::${b.bucket}"'),
        ("values(aws_s3_bucket.keyed)[*].arn", "for bucket in values(aws_s3_bucket.keyed) :"),
    ],
)
def test_the_instances_of_a_repeated_resource(stack, ids, expected):
    assert expected in flat(stack.fix(passing(ids, BUCKETS))[1]["main.tf"])


def test_a_data_source_is_reused_only_if_it_is_of_the_same_provider(stack):
    resources = """
provider "aws" {}
provider "aws" {
  alias = "audit"
}
data "aws_caller_identity" "current" {}
data "aws_partition" "there" {
  provider = aws.audit
}
resource "aws_iam_policy" "app" {
  provider = aws.audit
  name     = "app"
}
"""
    text = flat(stack.fix(passing("[aws_iam_policy.app.arn]", resources))[1]["main.tf"])
    assert 'data "aws_caller_identity" "audit" { provider = aws.audit }' in text
    assert "data.aws_partition.there.partition, data.aws_caller_identity.audit.account_id" in text


@pytest.mark.parametrize(
    ("version", "region"), [("5.0", "data.aws_region.current.name"), ("6.0", "aws_sns_topic.t.region")]
)
def test_a_region_is_read_where_the_providers_release_keeps_it(stack, version, region):
    resources = f'terraform {{\n  required_providers {{\n    aws = "~> {version}"\n  }}\n}}\n'
    resources += 'resource "aws_sns_topic" "t" {\n  name = "t"\n}\n'
    assert f"{region}," in stack.fix(passing("[aws_sns_topic.t.arn]", resources))[1]["main.tf"]


def test_a_module_that_waits_gets_no_data_source_and_no_required_input(stack):
    fixes = stack.fixes(f"""
resource "terraform_data" "first" {{}}
module "w" {{
  source     = "./w"
  depends_on = [terraform_data.first]
}}
-- w/main.tf --
{POLICY}{call("ids = [aws_iam_policy.app.arn]")}{downloaded("w.m", ATTACHES)}""")
    assert applicable(fixes) == []
    assert "the module is called with depends_on" in fixes[-1].reason


def test_an_output_of_a_downloaded_module_is_built_from_its_other_outputs(stack):
    outputs = "".join(f'output "policy_{it}" {{\n  value = aws_iam_policy.app.{it}\n}}\n' for it in ("arn", "name", "path"))  # fmt: skip
    fixture = passing("[module.p.policy_arn]", 'module "p" {\n  source = "acme/p/aws"\n}\n')
    fixture = fixture.replace("[{", '[{"Key": "p", "Dir": ".terraform/modules/p"}, {')
    _, texts = stack.fix(f"{fixture}-- .terraform/modules/p/main.tf --\n{POLICY}{outputs}")
    assert "module.p.policy_path, module.p.policy_name," in flat(texts["main.tf"])


GOOGLE = """
terraform {
  required_providers {
    google = { source = "hashicorp/google", version = "~> 4.0" }
  }
}
provider "google" {
  %s
}
resource "google_service_account" "ci" {
  account_id = "ci"
}
"""


@pytest.mark.parametrize(
    ("setting", "project"),
    [
        ('project = "acme"', "account_id, local.google_project, )"),
        ('project = "example.com:acme"', 'reverse(split(":", local.google_project))'),
    ],
)
def test_a_project_comes_from_the_provider(stack, setting, project):
    text = flat(stack.fix(passing("[google_service_account.ci.email]", GOOGLE % setting))[1]["main.tf"])
    assert project in text
    assert "google_client_config" not in text


def test_no_access_token_goes_into_the_state(stack):
    fixes = stack.fixes(passing("[google_service_account.ci.email]", GOOGLE % ""))
    assert applicable(fixes) == []
    assert "puts an access token in the state" in fixes[-1].reason


@pytest.mark.parametrize(
    ("resources", "reference"),
    [
        (POLICY.replace("name", "name_prefix"), "aws_iam_policy.app.arn"),
        (POLICY + 'provider "aws" {\n  skip_requesting_account_id = true\n}\n', "aws_iam_policy.app.arn"),
        ('resource "aws_vpc" "main" {}\n', "aws_vpc.main.id"),
    ],
)
def test_nothing_is_built_where_the_format_is_not_exact(stack, resources, reference):
    assert applicable(stack.fixes(passing(f"[{reference}]", resources))) == []


def test_a_lookup_of_the_new_resource_is_not_brought_forward(stack):
    module = ATTACHES + 'data "aws_iam_policy" "given" {\n  arn = var.ids[0]\n}\n'
    fixes = stack.fixes(passing("[aws_iam_policy.app.arn]", module=module))
    assert applicable(fixes) == []
    assert any(
        "module.m.data.aws_iam_policy.given would be read before aws_iam_policy.app exists" in fix.reason
        for fix in fixes
    )


def test_nor_is_a_lookup_that_another_input_switches_on(stack):
    lookup = 'data "aws_iam_policy" "given" {\n  count = var.check ? 1 : 0\n  arn = var.ids[0]\n}\n'
    module = ATTACHES + lookup + 'variable "check" {\n  default = false\n}\n'
    assert applicable(stack.fixes(passing("[aws_iam_policy.app.arn]", module=module))) == []


def test_nor_is_a_lookup_for_each_of_the_ids(stack):
    module = ATTACHES + 'data "aws_iam_policy" "given" {\n  for_each = toset(var.ids)\n  arn = each.key\n}\n'
    fixes = stack.fixes(passing("[aws_iam_policy.app.arn]", module=module))
    assert any("given would be read before aws_iam_policy.app" in fix.reason for fix in fixes)


@pytest.mark.parametrize(("arn", "holds"), [("arn:aws:iam::111122223333:policy/app", True), ("arn:aws:iam::111122223333:policy/APP", False)])  # fmt: skip
def test_the_format_is_held_against_a_state(stack, arn, holds):
    stack.deploy(
        {
            ("", "aws_iam_policy", "app", None): {"name": "app", "path": "/", "arn": arn},
            ("module.m", "terraform_data", "it", arn): {"id": "1"},
        }
    )
    assert bool(applicable(stack.fixes(passing("[aws_iam_policy.app.arn]")))) == holds


FILTERS = 'variable "tags" {}\nresource "terraform_data" "it" {\n  for_each = { for k, v in var.tags : k => v if v != null }\n}\n'


def test_a_value_that_is_only_tested_for_null_is_said_not_to_be(stack):
    fixture = 'resource "random_pet" "name" {}\n' + call("tags = { a = random_pet.name.id }") + downloaded("m", FILTERS)
    assert 'name_pet_id = format("%s", random_pet.name.id)' in stack.fix(fixture)[1]["main.tf"]


def test_an_attribute_that_may_be_null_is_not(stack):
    fixture = 'resource "aws_instance" "a" {}\n' + call("tags = { a = aws_instance.a.public_ip }")
    assert applicable(stack.fixes(fixture + downloaded("m", FILTERS))) == []


TWO_WAYS = """
variable "subnet_id" {}
variable "grant" {
  default = false
}
variable "unrelated" {
  type    = map(string)
  default = {}
}
variable "granted_subnets" {
  type    = map(string)
  default = {}
}
resource "terraform_data" "cluster" {
  triggers_replace = var.subnet_id
}
resource "null_resource" "grant" {
  for_each = var.grant ? toset([var.subnet_id]) : []
  triggers = { scope = each.value }
}
resource "null_resource" "other" {
  for_each = var.unrelated
  triggers = { note = each.value }
}
resource "null_resource" "named_grant" {
  for_each = var.granted_subnets
  triggers = { scope = each.value }
}
"""
ALIASES = """
variable "aliases" {
  default = []
}
variable "computed" {
  type    = any
  default = {}
}
resource "null_resource" "alias" {
  for_each = merge({ for name in toset(var.aliases) : name => { name = name } }, var.computed)
  triggers = { name = each.value.name }
}
"""
FLAGS = """
variable "policy" {}
variable "create" {
  default = true
}
variable "attach_policy" {
  default = false
}
resource "null_resource" "policy" {
  count    = var.create && (var.attach_policy || var.policy != "") ? 1 : 0
  triggers = { policy = var.policy }
}
"""
SUBNET = 'resource "aws_subnet" "nodes" {}\n'


@pytest.mark.parametrize(
    ("module", "arguments", "expected"),
    [
        (TWO_WAYS, "subnet_id = aws_subnet.nodes.id\n  grant = true", "Pass granted_subnets = { nodes = aws_subnet.nodes.id } in place of grant."),
        (ALIASES, "aliases = [aws_subnet.nodes.id]", "Pass computed = { nodes = { name = aws_subnet.nodes.id } } in place of aliases."),
        (FLAGS, "policy = aws_subnet.nodes.id", "Pass attach_policy = true."),
        (FLAGS.replace("var.policy }", "var.policy, forced = var.attach_policy }"), "policy = aws_subnet.nodes.id", None),
    ],
)  # fmt: skip
def test_the_modules_other_way_in_is_found_by_what_it_makes(stack, module, arguments, expected):
    fixes = stack.fixes(SUBNET + call(arguments) + downloaded("m", module))
    said = [fix.details or fix.title for fix in fixes if not fix.reason]
    ways = [found[0] for text in said if (found := re.search(r"Pass \w+ = .*?\.(?= |$)", text))]
    assert ways == ([expected] if expected else [])


def test_an_input_that_takes_precedence_is_passed_beside_the_old_one(stack):
    module = """
variable "name" {}
variable "names" {
  type    = list(string)
  default = []
}
resource "terraform_data" "it" {
  count = length(coalescelist(var.names, distinct([var.name])))
  input = var.name
}
"""
    _, files = stack.fix(SUBNET + call("name = aws_subnet.nodes.id") + downloaded("m", module))
    assert "name = aws_subnet.nodes.id" in files["main.tf"] and "names = [aws_subnet.nodes.id]" in files["main.tf"]


VOLUMES = """
variable "group" {}
resource "aws_launch_template" "it" {
  dynamic "block_device_mappings" {
    for_each = lookup(var.group, "volumes", [])
    content {
      device_name = block_device_mappings.value.name
    }
  }
}
"""


def with_secret(version, group):
    head = f'terraform {{\n  required_version = "{version}"\n}}\ndata "aws_ssm_parameter" "s" {{}}\n'
    return (
        head + call(f"group = {group.replace('SECRET', 'data.aws_ssm_parameter.s.value')}") + downloaded("m", VOLUMES)
    )


def test_required_version_is_raised_within_its_series(stack):
    _, texts = stack.fix(with_secret("0.15.1", "{ token = SECRET }"), engine=None)
    assert 'required_version = "0.15.4"' in texts["main.tf"]


def test_an_engine_that_was_asked_for_is_only_advised_against(stack):
    fixes = stack.fixes(with_secret("0.15.1", "{ token = SECRET }"), engine="terraform-0.15.1")
    assert applicable(fixes) == []
    assert "Upgrade to Terraform 0.15.4 or later, which plans this as it is" in [fix.title for fix in fixes]
    (finding,) = findings_in(stack.workspace)
    assert any("lookup()" in step.message for step in finding.trace)


@pytest.mark.parametrize(
    ("volumes", "expected"),
    [
        ('[for n in split(",", SECRET) : { name = n }]', 'for n in nonsensitive(sensitive(split(",", SECRET))) : sensitive({ name = n })'),
        ('{ for n in split(",", SECRET) : n => { name = n } }', None),
    ],
)  # fmt: skip
def test_only_the_collection_is_unmarked_and_never_a_secret_key(stack, volumes, expected):
    fixes = stack.fixes(with_secret("~> 1.5.0", f"{{ volumes = {volumes} }}"), engine=None)
    texts = [
        flat(text).replace("data.aws_ssm_parameter.s.value", "SECRET") for fix in fixes for text in fix.texts.values()
    ]
    assert [expected in text for text in texts] == ([True] if expected else [])
    assert "Upgrade to Terraform 1.10.0 or later, which plans this as it is" in [fix.title for fix in fixes]


def test_a_provider_release_that_knows_the_attribute_is_named(stack):
    fixes = stack.fixes(passing("[google_service_account.ci.email]", GOOGLE % 'project = "acme"'))
    (advice,) = [fix.title for fix in fixes if fix.title.startswith("Upgrade")]
    assert advice.startswith("Upgrade hashicorp/google: 6.")
