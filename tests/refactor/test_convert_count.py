"""Convert count to for_each. Terraform 1.15 plans no change after each conversion that is made here."""

import pytest

from refactor.rewriting import holds
from support import not_deployed_without_a_backend, open_workspace, write
from tfkeys.cli.arguments import open_analysis
from tfkeys.config.addresses import Address, AddressKind
from tfkeys.deployments.options import Options
from tfkeys.features.converting import count_to_for_each
from tfkeys.refactor.keys.count_to_for_each import counted_list, propose
from tfkeys.refactor.model import Unsafe
from tfkeys.refactor.project import Project
from tfkeys.semantics.references import attribute_at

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
    return count_to_for_each(
        open_analysis([str(folder)], Options(states=not_deployed_without_a_backend(folder))),
        str(folder / "main.tf"),
        range(1),
    )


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
def test_each_position_moves_to_its_element(stack, tmp_path, header, lines):
    zones = enumerate(["west", "east"])
    if header.startswith("module"):
        names = ("subnet", "secret")
        stack.deploy({(f"module.m[{index}]", "terraform_data", name, None): {} for index, _ in zones for name in names})
    else:
        stack.deploy({("", "terraform_data", "a", index): {} for index, _ in zones})
    fix = converted(tmp_path, header, *lines)
    assert fix.reason == ""
    text = " ".join("".join(fix.texts.values()).split())
    name = "module.m" if header.startswith("module") else "terraform_data.a"
    assert f'from = {name}[0] to = {name}["west"]' in text
    assert f'from = {name}[1] to = {name}["east"]' in text


def test_it_is_withheld_where_a_state_would_fit_any_list(tmp_path):
    fix = converted(tmp_path, 'resource "terraform_data" "a"', "count = length(var.zones)")
    assert (bool(fix.texts), "would be replaced" in fix.reason) == (False, True)


LISTS = """
variable "by_name" { default = { a = "x" } }
variable "rules" { default = [{ name = "a" }, { name = "b" }] }
variable "secret" {
  default   = "x"
  sensitive = true
}
"""
AT_DESTROY = 'provisioner "local-exec" {\n  when = destroy\n  command = %s\n}'


def proposed(folder, count, body="", beside=""):
    """The text after each proposal, which is not verified."""
    write(folder, f'resource "terraform_data" "a" {{\n  count = {count}\n{body}\n}}\n{beside}\n{LISTS}{REST}')
    workspace = open_workspace(folder)
    plan, project = workspace.plan(workspace.deployments(str(folder.resolve()))[0]), Project(workspace)
    counted = counted_list(attribute_at(plan.root, Address(AddressKind.RESOURCE, "a", "terraform_data"), "count"))
    return ["".join(it.edited().texts.values()) for it in (propose(counted, project) if counted else ())]


@pytest.mark.parametrize(
    ("count", "body", "beside", "expected"),
    [
        # An input may come to hold one element twice, which count takes and a set does not.
        ("length(var.zones)", "", "", '"${zone}#${index}"'),
        ('length([var.zones[0], "b"])', "", "", '"${item}#${index}"'),
        ("length(var.rules)", "", "", '"${rule.name}#${index}"'),
        ("length([80, 443])", "", "", "tostring(item)"),
        # Neither a secret nor what two elements share makes a key.
        ('length([var.secret, "b"])', "", "", '["secret", "b"]'),
        ('length([{ name = var.secret, zone = "a" }])', "", "", "item.zone => item"),
        ('length([{ name = "a", zone = "a" }, { name = "a", zone = "b" }])', "", "", "item.zone => item"),
        ('length(["a", "b"])', 'input = count["index"]', "", 'each.key)'),
        # Only the counted list's own element is each.value.
        ("length(var.by_name)", "input = try(var.by_name[count.index], 0)", "", "var.by_name[index("),
        ("length(local.zones)", "", 'output "o" { value = terraform_data.a[1].id }', "terraform_data.a[local.zones[1]].id"),
    ],
)  # fmt: skip
def test_the_first_proposal_holds_for_other_inputs(tmp_path, count, body, beside, expected):
    holds(proposed(tmp_path, count, body, beside)[0], expected)


def test_a_count_of_one_list_or_another_is_left(tmp_path):
    assert proposed(tmp_path, "var.secret == null ? length(var.zones) : length(var.ranges)") == []


@pytest.mark.parametrize(
    ("body", "beside"),
    [
        ("lifecycle {\n  replace_triggered_by = [terraform_data.b[count.index]]\n}", 'resource "terraform_data" "b" { count = 2 }'),
        (AT_DESTROY % "count.index", ""),
        (AT_DESTROY % '["a", "b"][count.index]', ""),
        ("", 'import {\n  to = terraform_data.a[0]\n  id = "x"\n}'),
        ("", 'resource "terraform_data" "b" {\n  lifecycle {\n    replace_triggered_by = [terraform_data.a[0]]\n  }\n}'),
    ],
)  # fmt: skip
def test_a_position_where_terraform_allows_no_lookup_declines(tmp_path, body, beside):
    with pytest.raises(Unsafe, match="where Terraform allows no look-up"):
        proposed(tmp_path, 'length(["a", "b"])', body, beside)
