"""Work is shared between module instances and across edits, and the results are as if it were not."""

import pytest

from support import editable_workspace, open_workspace, write
from tfkeys.checks.reports import report_of
from tfkeys.evaluation import scopes
from tfkeys.evaluation.expressions.evaluator import Evaluator
from tfkeys.evaluation.resources import ResourceInstance

NAMES = """\
variable "prefix" {}
locals {
  names = [for n in range(30) : "${var.prefix}-${trimspace(file("${path.root}/suffix.txt"))}-${n}"]
}
resource "terraform_data" "named" {
  for_each = toset(slice(local.names, 0, 1))
}
"""


@pytest.fixture
def evaluated(monkeypatch):
    """The name of each attribute that is really evaluated."""
    names, run = [], Evaluator.run
    monkeypatch.setattr(Evaluator, "run", lambda self, *node: names.append(self.attribute.name) or run(self, *node))
    return names


def keys_in(snapshot, root):
    return [instance.address.key for instance in snapshot.plan(snapshot.deployments(str(root))[0]).instances]


def caller(*prefixes):
    calls = (
        f'module "m{n}" {{\n  source = "../names"\n  prefix = "{prefix}"\n}}\n' for n, prefix in enumerate(prefixes)
    )
    return "".join(calls)


def test_a_loop_is_evaluated_once_for_each_different_input(tmp_path, evaluated):
    write(
        tmp_path,
        f"-- app/main.tf --\n{caller('a', 'b', 'a', 'b')}-- app/suffix.txt --\nx\n-- names/main.tf --\n{NAMES}",
    )
    assert keys_in(open_workspace(tmp_path), tmp_path / "app") == ["a-x-0", "b-x-0", "a-x-0", "b-x-0"]
    assert evaluated.count("names") == 2


def test_a_root_with_another_file_gets_another_value(tmp_path):
    roots = "".join(f"-- {root}/main.tf --\n{caller('a')}-- {root}/suffix.txt --\n{root}\n" for root in ("dev", "prod"))
    write(tmp_path, f"{roots}-- names/main.tf --\n{NAMES}")
    snapshot = open_workspace(tmp_path)
    assert [keys_in(snapshot, tmp_path / root) for root in ("dev", "prod")] == [["a-dev-0"], ["a-prod-0"]]


def test_a_value_that_was_reused_still_follows_its_file(tmp_path):
    write(tmp_path, f"-- app/main.tf --\n{caller('a', 'a')}-- app/suffix.txt --\nx\n-- names/main.tf --\n{NAMES}")
    workspace = editable_workspace(tmp_path)
    assert keys_in(workspace.snapshot, tmp_path / "app") == ["a-x-0", "a-x-0"]
    workspace.set_buffer(str(tmp_path / "app/suffix.txt"), "y")
    assert keys_in(workspace.snapshot, tmp_path / "app") == ["a-y-0", "a-y-0"]


CONTEXT = """\
resource "terraform_data" "net" {}
locals {
  region = "eu"
}
module "app" {
  source  = "./app"
  context = { region = local.region, net = terraform_data.net.id, team = "web" }
}
-- app/main.tf --
variable "context" {}
locals {
  context   = merge(var.context, { tier = "front" })
  of_region = upper(local.context.region)
  of_net    = upper(local.context["net"])
  of_team   = upper(var.context.team)
}
"""


def edited(folder, fixture, old, new, evaluated):
    """Check the fixture, make one edit to main.tf, and check again. `evaluated` is left with what the edit cost."""
    text, workspace = write(folder, fixture)["main.tf"], editable_workspace(folder)
    snapshot, root = workspace.snapshot, str(folder)
    snapshot.memory.warm_deployments.update(snapshot.deployments(root))
    workspace.set_buffer(str(folder / "main.tf"), text)
    report_of(snapshot, root)
    evaluated.clear()
    assert old in text
    workspace.set_buffer(str(folder / "main.tf"), text.replace(old, new))
    return report_of(snapshot, root)


def test_an_edit_to_one_key_redoes_only_the_readers_of_that_key(tmp_path, evaluated):
    edited(tmp_path, CONTEXT, '"eu"', '"us"', evaluated)
    assert [name for name in evaluated if name.startswith("of_")] == ["of_region"]


USERS = """\
locals {
  users = { ann = { team = "web" }, bob = { team = "data" }, cy = { team = "ops" } }
}
resource "terraform_data" "user" {
  for_each         = local.users
  input            = upper(each.value.team)
  triggers_replace = upper(local.users[each.key].team)
}
module "user" {
  source   = "./user"
  for_each = local.users
  users    = local.users
  name     = each.key
}
-- user/main.tf --
variable "users" {}
variable "name" {}
locals {
  of_own_user = upper(var.users[var.name].team)
}
"""


@pytest.mark.parametrize("attribute", ["input", "triggers_replace", "of_own_user"])
def test_an_edit_to_one_element_redoes_only_the_instance_that_picks_it(tmp_path, evaluated, attribute):
    report = edited(tmp_path, USERS, '"data"', '"sales"', evaluated)
    assert not report.findings
    assert evaluated.count(attribute) == 1


def test_an_error_that_an_edit_brings_to_one_element_is_found_in_each_of_its_readers(tmp_path, evaluated):
    report = edited(tmp_path, USERS, '{ team = "data" }', "{}", evaluated)
    assert sorted(finding.address for finding in report.findings) == [
        'module.user["bob"].local.of_own_user',
        'terraform_data.user["bob"]',
        'terraform_data.user["bob"]',
    ]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("[local.names[local.choice]]", ["first"]),
        ('[for local in [{ choice = "b" }] : var.names[local.choice]]', ["second"]),
        ('[for each in [{ key = "b" }] : local.names[each.key]]', ["second"]),
        ('[for var in [{ names = { a = "own" } }] : var.names[local.choice]]', ["own"]),
        ("[local.list[local.position]]", ["one"]),
    ],
)
def test_a_key_that_a_name_holds_picks_the_same_element_as_any_other_key(tmp_path, keys, expected):
    names = '{ a = "first", b = "second" }'
    values = f'names = {names}\n choice = "a"\n list = ["zero", "one"]\n position = "1"'
    site = f'resource "terraform_data" "a" {{\n for_each = toset({keys})\n}}\n'
    write(tmp_path, f'variable "names" {{\n default = {names}\n}}\nlocals {{\n {values}\n}}\n{site}')
    assert keys_in(open_workspace(tmp_path), tmp_path) == expected


def test_an_element_that_is_picked_by_a_sensitive_key_is_sensitive(tmp_path):
    values = 'locals {\n names = tomap({ a = "first" })\n choice = sensitive("a")\n}\n'
    write(tmp_path, values + 'resource "terraform_data" "a" {\n for_each = toset([local.names[local.choice]])\n}\n')
    assert [finding.code for finding in report_of(open_workspace(tmp_path), str(tmp_path)).findings] == [
        "sensitive-keys"
    ]


def test_an_edit_to_an_argument_of_a_call_does_not_look_for_its_module_again(tmp_path, evaluated, monkeypatch):
    request_in = scopes.request_in
    monkeypatch.setattr(scopes, "request_in", lambda *given: evaluated.append("source") or request_in(*given))
    edited(tmp_path, CONTEXT, '"web"', '"data"', evaluated)
    assert "context" in evaluated
    assert "source" not in evaluated


def test_an_edit_to_one_element_plans_only_that_instance_of_a_resource_again(tmp_path, evaluated, monkeypatch):
    value = ResourceInstance.value
    monkeypatch.setattr(ResourceInstance, "value", lambda self, only: evaluated.append("whole") or value(self, only))
    fixture = USERS.replace("locals {\n", "locals {\n  all = values(terraform_data.user)\n", 1)
    edited(tmp_path, fixture, '"data"', '"sales"', evaluated)
    assert evaluated.count("whole") == 1


SIZED = """\
module "small" {
  source = "./sized"
  size   = 2
}
module "large" {
  source = "./sized"
  size   = 1000
}
resource "terraform_data" "network" {}
resource "terraform_data" "route" {
  for_each = toset([terraform_data.network.id])
}
-- sized/main.tf --
variable "size" {}
resource "terraform_data" "part" {
  count = var.size
  input = range(1024)
}
locals {
  names = [for n in range(30) : "${n}-${length(terraform_data.part[*].input)}"]
}
resource "terraform_data" "named" {
  for_each = toset(local.names)
}
"""


def test_a_value_too_large_in_one_module_instance_does_not_hide_the_errors_of_its_root(tmp_path):
    write(tmp_path, SIZED)
    report = report_of(open_workspace(tmp_path), str(tmp_path))
    assert "terraform_data.route" in [finding.address for finding in report.findings]


RULES = """\
locals {
  ports   = [22, 443]
  network = "10.0.0.0/8"
  all     = values(aws_security_group.web)
}
resource "aws_security_group" "web" {
  for_each = toset(["a"])
  dynamic "ingress" {
    for_each = local.ports
    content {
      from_port   = abs(ingress.value)
      to_port     = 1000
      protocol    = "tcp"
      cidr_blocks = [cidrsubnet(local.network, 8, 1)]
    }
  }
}
"""


def test_an_edit_redoes_only_what_reads_it_in_a_dynamic_block_and_that_once_for_each_element(tmp_path, evaluated):
    report = edited(tmp_path, RULES, "10.0.0.0/8", "11.0.0.0/8", evaluated)
    assert not report.findings
    assert (evaluated.count("cidr_blocks"), evaluated.count("from_port")) == (2, 0)


def test_an_edit_to_the_elements_of_a_dynamic_block_reaches_its_content(tmp_path, evaluated):
    [finding] = edited(tmp_path, RULES, "[22, 443]", '[22, "https"]', evaluated).findings
    assert "abs(ingress.value)" in finding.site.text
