"""The advice on an error in a value fits its cause."""

import pytest

from support import findings_in, open_workspace, write
from tfkeys.checks.findings import error_of
from tfkeys.rules import RULE_FOR

DECLARED = """
resource "terraform_data" "none" { count = 0 }
module "part" { source = "./part" }
-- part/main.tf --
output "sizes" { value = { small = 1 } }
"""


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("terraform_data.none[0].id", "one(terraform_data.none[*].ATTRIBUTE)"),
        ("module.part.zones", "Read an output that the module declares"),
        ("module.part.sizes.enormous", "Add the attribute"),
        ("module.part.sizes.smal", "Correct the name"),
        ("merge([module.part.sizes])", "merge(list...)"),
        ("upper([module.part.sizes])", "Change the arguments"),
        ("true ? module.part.sizes : []", "Change [] to {}"),
    ],
)
def test_advice(tmp_path, expression, advice):
    assert advice in advice_on(tmp_path, f"locals {{ it = {expression} }}" + DECLARED)


UNEVEN = 'variable "sizes" {\n  type = map(any)\n  default = {}\n}\n-- terraform.tfvars --\nsizes = { a = [1], b = { c = 1 } }\n'
CYCLE = """
module "site" {
  source   = "./site"
  for_each = toset(["east"])
  hub      = local.networks
}
locals {
  networks = [for name in ["east"] : module.site[name].network]
}
-- site/main.tf --
variable "hub" {}
output "network" { value = 1 }
output "hub" { value = var.hub }
"""
IMPORT = """
resource "terraform_data" "first" {}
data "local_file" "id" {
  filename   = "id.txt"
  depends_on = [terraform_data.first]
}
import {
  to = terraform_data.found
  id = data.local_file.id.content
}
resource "terraform_data" "found" {}
"""
SECRET_KEYS = """
variable "subnets" {
  sensitive = true
  default   = "a,b"
}
variable "on" { default = true }
resource "terraform_data" "mount" {
  for_each = { for id in split(",", var.subnets) : id => id if var.on }
}
"""


@pytest.mark.parametrize(
    ("fixture", "advice"),
    [
        (UNEVEN, "Change the type of var.sizes"),
        (CYCLE, "In local.networks, name each output that you need"),
        (IMPORT, "Remove terraform_data.first from depends_on"),
        (SECRET_KEYS, "Leave var.subnets out of the keys"),
    ],
)
def test_the_advice_names_what_to_change(tmp_path, fixture, advice):
    assert advice in advice_on(tmp_path, fixture)


def advice_on(tmp_path, fixture):
    write(tmp_path, fixture)
    workspace = open_workspace(tmp_path)
    (finding,) = findings_in(workspace)
    error = error_of(finding, workspace.plan(finding.deployment))
    return RULE_FOR[error.kind].advice(error, finding.blame.path)
