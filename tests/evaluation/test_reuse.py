"""Work is shared between module instances and across edits, and the results are as if it were not."""

import pytest

from support import editable_workspace, open_workspace, write
from tfkeys.checks.reports import report_of
from tfkeys.evaluation.expressions.evaluator import Evaluator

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


def test_an_edit_to_one_key_redoes_only_the_readers_of_that_key(tmp_path, evaluated):
    text, workspace = write(tmp_path, CONTEXT)["main.tf"], editable_workspace(tmp_path)
    snapshot, root = workspace.snapshot, str(tmp_path)
    snapshot.memory.warm_deployments.update(snapshot.deployments(root))
    workspace.set_buffer(str(tmp_path / "main.tf"), text)
    report_of(snapshot, root)
    evaluated.clear()
    workspace.set_buffer(str(tmp_path / "main.tf"), text.replace('"eu"', '"us"'))
    report_of(snapshot, root)
    assert [name for name in evaluated if name.startswith("of_")] == ["of_region"]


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
