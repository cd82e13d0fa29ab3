"""What a reviewer reads in the report of `diff`."""

import re

import pytest

from history import commit, git

SETTINGS = '-- .tfkeys.toml --\n[environments.dev]\nworkspace = "dev"\n[environments.prod]\nworkspace = "prod"\n'
STACK = """\
variable "prefix" { type = string }
resource "terraform_data" "note" { input = "one" }
resource "terraform_data" "queue" { for_each = toset(["orders", "refunds"]) }
resource "terraform_data" "server" {
  triggers_replace = "small"
}
resource "terraform_data" "disk" { triggers_replace = terraform_data.server.id }
resource "terraform_data" "bucket" { triggers_replace = var.prefix }
resource "terraform_data" "policy" { triggers_replace = terraform_data.bucket.id }
resource "terraform_data" "audit" { input = terraform_data.policy.id }
"""
EDITED = (
    STACK.replace('"one"', '"two"')
    .replace(', "refunds"', "")
    .replace("small", "large")
    .replace("= var.prefix", "= lower(var.prefix)")
    + "moved {\n  from = aws_vpc.old\n  to   = aws_vpc.new\n}\n"
)
REPORT = """\
2 to destroy, 4 to replace, 2 to update, 6 uncertain (of which 4 may destroy or replace) against HEAD, in 1 root
Only the first uncertain change of each cause is listed. --verbose lists them all.

this folder:dev, this folder:prod
  - destroy queue["refunds"]  (its for_each no longer gives ["refunds"])
  ! replace disk  (its triggers_replace changes, as a result of server)
  ! replace server  (its triggers_replace changes)  main.tf:5
  ~ update  note  (its input changes)
  ? 3 uncertain (may replace 2, may update 1), because it depends on a value that tfkeys does not have: var.prefix
      may replace bucket  (its triggers_replace may change)

Notes
  note: nothing is deployed at aws_vpc.old, so its `moved` block does nothing  main.tf:11  (in this folder:dev, this folder:prod)
"""


def edited(project, before, after):
    git(project.folder, "init")
    commit(project.folder, before)
    return project.write(after)


def test_counts_come_first_and_each_thing_is_said_once(project):
    shown = edited(project, STACK + SETTINGS, EDITED).run("diff").out
    assert re.sub(r"terraform_data\.| \([0-9a-f]{7}\)", "", shown) == REPORT


def test_verbose_and_json_have_every_uncertain_change(project):
    edited(project, STACK, EDITED)
    assert re.findall(r"may \w+ terraform_data\.(\w+)", project.run("diff", "--verbose").out) == [
        "bucket",
        "policy",
        "audit",
    ]
    changes = [it for it in project.run("diff", "--format=json").json["changes"] if not it["certain"]]
    assert [it["result_of"] for it in changes] == ["terraform_data.bucket", None, "terraform_data.bucket"]
    assert all(it["uncertain_because"].endswith("var.prefix") for it in changes)


def test_a_destroy_names_the_call_that_no_longer_gives_it(project):
    call = 'module "m" {\n  source = "./m"\n  count = N\n}\n-- m/main.tf --\nresource "terraform_data" "a" {}\n'
    shown = edited(project, call.replace("N", "2"), call.replace("N", "1")).run("diff").out
    assert "destroy module.m[1].terraform_data.a  (the count of module.m no longer gives [1])" in shown


def test_a_read_that_only_waits_for_the_apply_gets_a_note_unless_it_may_replace(project):
    files = """\
resource "terraform_data" "a" { input = "N" }
data "acme_zone" "z" { depends_on = [terraform_data.a] }
resource "terraform_data" "updated" { input = data.acme_zone.z.records }
resource "terraform_data" "replaced" { triggers_replace = data.acme_zone.z.records }
"""
    found = edited(project, files, files.replace('"N"', '"M"')).run("diff", "--format=json").json
    assert [it["address"] for it in found["changes"]] == ["terraform_data.a", "terraform_data.replaced"]
    assert [(it["kind"], it["message"].split()[-1]) for it in found["notes"]] == [
        ("deferred-read", "terraform_data.updated")
    ]


def after_replacing(project, code, old, new):
    assert old in code
    return edited(project, code, code.replace(old, new)).run("diff")


def test_every_argument_that_forces_the_replacement_is_named(project):
    code = 'resource "aws_db_instance" "main" {\n  db_name = "one"\n  username = "one"\n  tags = { Name = "one" }\n}\n'
    assert "(its db_name and username change)" in after_replacing(project, code, "one", "two").out


def test_a_replacement_that_prevent_destroy_stops_gets_a_note(project):
    code = 'resource "aws_s3_bucket" "logs" {\n  bucket = "one"\n  lifecycle { prevent_destroy = true }\n}\n'
    assert "note: prevent_destroy stops this plan" in after_replacing(project, code, "one", "two").out


DESTINATIONS = """\
terraform {
  backend "s3" {
    key          = "prod.tfstate"
    use_lockfile = false
  }
}
provider "aws" {
  region      = "eu-west-1"
  max_retries = 3
  assume_role { role_arn = "arn:aws:iam::111111111111:role/deploy" }
}
provider "aws" {
  alias  = "us"
  region = "us-east-1"
}
resource "aws_sqs_queue" "jobs" { provider = aws }
"""


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("prod.tfstate", "live.tfstate", "the backend names another state"),
        ("111111111111", "222222222222", "the provider's assume_role.role_arn changes for aws_sqs_queue.jobs"),
        ("provider = aws", "provider = aws.us", "the provider's region changes for aws_sqs_queue.jobs"),
        ("use_lockfile = false", "use_lockfile = true", None),
        ("max_retries = 3", "max_retries = 4", None),
        ("us-east-1", "us-east-2", None),
    ],
)
def test_another_state_account_or_region_gets_a_note(project, old, new, note):
    shown = after_replacing(project, DESTINATIONS, old, new).out
    assert re.findall(r"note: (.*?)\. ", shown) == ([note] if note else [])


IGNORED_CALL = """\
# tfkeys-ignore: module-not-installed it is private
module "queue" {
  source  = "acme/queue/aws"
  version = "1.0.0"
}
resource "terraform_data" "other" { input = "one" }
"""


@pytest.mark.parametrize(("old", "new", "is_reached"), [("1.0.0", "2.0.0", True), ("one", "two", False)])
def test_a_changed_module_that_was_not_analysed_is_named_despite_an_ignore_comment(project, old, new, is_reached):
    result = after_replacing(project, IGNORED_CALL, old, new)
    assert result.status == 0
    assert ("note: module.queue was not analysed" in result.out) == is_reached
    assert ("in the part that was compared" in result.out) == is_reached


def test_a_locked_var_file_leaves_the_rest_to_be_compared(project):
    (project.folder / "terraform.tfvars").write_bytes(b"\0GITCRYPT\0\xf1\x9c{")
    code = 'variable "key" { default = "" }\nresource "terraform_data" "a" { triggers_replace = [var.key, "one"] }\n'
    result = after_replacing(project, code, "one", "two")
    assert (result.status, project.run("list").status) == (3, 3)
    assert "! replace terraform_data.a" in result.out
    assert "git-crypt unlock" in result.out


@pytest.mark.parametrize(("new", "expected"), [("[var.a]", ["destroy"]), ("[var.a, var.c]", ["create", "destroy"])])
def test_a_set_of_missing_values_that_only_loses_an_element_creates_nothing(project, new, expected):
    code = "".join(f'variable "{name}" {{ type = string }}\n' for name in "abc")
    code += 'resource "aws_iam_user" "all" {\n  for_each = toset([var.a, var.b])\n  name = each.key\n}\n'
    after_replacing(project, code, "[var.a, var.b]", new)
    assert sorted(change["action"] for change in project.run("diff", "--format=json").json["changes"]) == expected


def test_a_trigger_is_named_once(project):
    code = 'resource "terraform_data" "a" { input = "one" }\n'
    code += 'resource "terraform_data" "b" {\n  lifecycle { replace_triggered_by = [terraform_data.a] }\n}\n'
    assert (
        "(terraform_data.a, in its replace_triggered_by, changes)" in after_replacing(project, code, "one", "two").out
    )


def test_a_replacement_through_a_postponed_read_names_the_data_source(project):
    code = """\
resource "aws_vpc" "main" { tags = { Team = "one" } }
data "aws_subnet" "first" { vpc_id = aws_vpc.main.id }
resource "aws_instance" "web" { subnet_id = data.aws_subnet.first.id }
"""
    reason = "its subnet_id is unknown because data.aws_subnet.first is read during apply, as a result of aws_vpc.main"
    assert f"! replace aws_instance.web  ({reason})" in after_replacing(project, code, "one", "two").out
