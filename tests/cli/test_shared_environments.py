"""The environments of a root share work, and the report is as if each were checked by itself."""

import random

import pytest

from tfkeys.checks import turns
from tfkeys.cli import running
from tfkeys.evaluation import memo
from tfkeys.evaluation.expressions.evaluator import Evaluator

ROOT = """\
variable "by_id" { default = false }
variable "users" { default = {} }
variable "pick" { default = "ann" }
variable "size" {
  type    = number
  default = 1
  validation {
    condition     = var.size < 3
    error_message = "Too large."
  }
}
variable "required" {}
data "terraform_remote_state" "network" {
  backend = "local"
}
resource "terraform_data" "network" {}
locals {
  tiers = { dev = 1, prod = 2 }
  tier  = local.tiers[terraform.workspace]
}
resource "terraform_data" "user" {
  for_each = var.users
  input    = each.value.team
}
resource "terraform_data" "shared" {
  count = data.terraform_remote_state.network.outputs.on ? var.size : 0
}
module "route" {
  source = "./route"
  count  = var.size
  ids    = var.by_id ? [terraform_data.network.id] : [var.users[var.pick].team]
}
-- route/main.tf --
variable "ids" {}
resource "terraform_data" "route" {
  for_each = toset(var.ids)
}
resource "terraform_data" "never" {
  count = 0
  input = { dev = 1, test = 2 }[terraform.workspace]
}
"""
SETTINGS = {
    "by_id": ["true", "false"],
    "users": ['{ ann = { team = "web" } }', '{ ann = { team = "db" }, bob = {} }', "{}", "null"],
    "pick": ['"ann"', '"bob"'],
    "size": ["0", "1", "2", "3", '"many"'],
    "required": ['"x"'],
}


def write_environments(project, seed):
    chance, settings = random.Random(seed), ""
    project.write(ROOT)
    for number in range(12):
        lines = [f"{name} = {chance.choice(values)}\n" for name, values in SETTINGS.items() if chance.random() < 0.8]
        project.write(f"-- e{number}.tfvars --\n{''.join(chance.sample(lines, len(lines)))}")
        workspace = chance.choice(["dev", "prod", "test", None])
        settings += f'[environments.e{number}]\nvar-files = ["e{number}.tfvars"]\n'
        settings += f'workspace = "{workspace}"\n' if workspace else ""
    project.write(f"-- .tfkeys.toml --\n{settings}")


@pytest.mark.parametrize("seed", range(6))
def test_the_report_is_the_same_as_when_nothing_is_shared(project, monkeypatch, seed):
    write_environments(project, seed)
    shared = project.check("--verbose").json
    monkeypatch.setattr(running, "_ENVIRONMENTS_WORTH_SHARING", 100)
    assert shared == project.check("--verbose").json
    assert len({finding["code"] for finding in shared["diagnostics"]}) > 2


def test_what_reads_no_input_is_evaluated_once_for_all_the_environments(project, monkeypatch):
    evaluated, run = [], Evaluator.run
    monkeypatch.setattr(Evaluator, "run", lambda self, *node: evaluated.append(self.attribute.name) or run(self, *node))
    project.write('locals {\n  shared = upper("text")\n  own    = upper(terraform.workspace)\n}\n')
    project.write(workspaces(12))
    assert project.check(".").status == 0
    assert (evaluated.count("shared"), evaluated.count("own")) == (1, 12)


def workspaces(count):
    return "-- .tfkeys.toml --\n" + "".join(f'[environments.e{n}]\nworkspace = "w{n}"\n' for n in range(count))


def test_an_environment_is_past_the_limit_whatever_was_checked_before_it(project, monkeypatch):
    for module in (memo, turns):
        monkeypatch.setattr(module, "MAX_TOTAL_STEPS", 10_000)
    # Each turn of the outer loop takes about 200 steps. So w2's own part is within the limit, and its whole is not.
    loop = "length([for a in range({}) : [for b in range(100) : b]])"
    own = loop.format('terraform.workspace == "w2" ? 40 : 0')
    project.write(f"locals {{\n shared = {loop.format(20)}\n own = {own}\n}}\n{workspaces(5)}")
    assert [finding["environments"] for finding in project.check(".").json["diagnostics"]] == [["e2"]]


def test_the_order_of_a_maps_keys_in_one_environment_has_no_say_in_the_next(project):
    project.write('variable "m" {}\nmodule "c" {\n  source = "./c"\n  m      = var.m\n}\n')
    project.write('-- c/main.tf --\nvariable "m" { type = map(number) }\n-- e0.tfvars --\nm = { a = "x", b = "y" }\n')
    project.write("".join(f'-- e{n}.tfvars --\nm = {{ b = "y", a = "x" }}\n' for n in range(1, 5)))
    project.write('-- .tfkeys.toml --\n[environments.all]\nvar-files = ["*.tfvars"]\n')
    found = sorted(finding["environments"] for finding in project.check().json["diagnostics"])
    assert found == [["e0"], ["e1", "e2", "e3", "e4"]]
