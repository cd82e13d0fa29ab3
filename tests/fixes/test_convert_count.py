"""Convert count to for_each. Terraform 1.15 plans no change after each conversion that is made here."""

import pytest

from support import write
from tfkeys.api.converting import count_to_for_each
from tfkeys.cli.arguments import open_analysis
from tfkeys.workspace.options import Options

REST = """
variable "zones" {
  type    = list(string)
  default = ["west", "east"]
}
variable "ranges" { default = ["west", "east"] }
locals {
  zones = ["west", "east"]
  total = length(local.zones)
}
-- m/main.tf --
variable "zone" {}
resource "terraform_data" "subnet" { input = var.zone }
resource "terraform_data" "secret" {}
"""


def converted(folder, header, *lines):
    write(folder, f"{header} {{\n" + "\n".join(lines) + "\n}\n" + REST)
    return count_to_for_each(open_analysis([str(folder)], Options()), str(folder / "main.tf"), range(1))


@pytest.mark.parametrize(
    ("header", "lines"),
    [
        ('module "m"', ['source = "./m"', "count = length(var.zones)", "zone = var.zones[count.index]"]),
        (
            'resource "terraform_data" "a"',
            ["count = length(var.zones)", "input = [var.zones[count.index], var.ranges[count.index]]"],
        ),
        ('resource "terraform_data" "a"', ["count = local.total"]),
    ],
)
def test_each_position_moves_to_its_element(tmp_path, header, lines):
    fix = converted(tmp_path, header, *lines)
    assert fix.reason == ""
    text = " ".join("".join(fix.texts.values()).split())
    name = "module.m" if header.startswith("module") else "terraform_data.a"
    assert f'from = {name}[0] to = {name}["west"]' in text
    assert f'from = {name}[1] to = {name}["east"]' in text


def test_it_is_withheld_where_a_state_would_fit_any_list(tmp_path):
    fix = converted(tmp_path, 'resource "terraform_data" "a"', "count = length(var.zones)")
    assert (bool(fix.texts), "would be replaced" in fix.reason) == (False, True)
