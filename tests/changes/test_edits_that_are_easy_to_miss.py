"""Edits that change a resource although the value that tfkeys lacks, or the Terraform code, stays the same."""

import pytest

from history import commit
from support import write
from tfkeys.cli.arguments import open_analysis
from tfkeys.deployments.options import Options
from tfkeys.features.diffing import diff_of


def listed(folder, code, old, new):
    """Each change that replacing `old` with `new` makes. One that is not certain has a question mark."""
    assert old in code
    commit(folder, code)
    write(folder, code.replace(old, new))
    diff = diff_of(open_analysis([str(folder)], Options(base="HEAD")))
    assert not diff.failures
    return [f"{change.action}{'?' * (not change.certain)} {change.address}" for change in diff.changes]


DISKS = """
variable "disks" { type = list(string) }
variable "on" { type = bool }
resource "aws_instance" "web" {
  # A comment.
  ebs_block_device { device_name = "fixed" }
  dynamic "ebs_block_device" {
    for_each = COLLECTION
    content { device_name = "/dev/${ebs_block_device.value}" }
  }
}
"""


@pytest.mark.parametrize("collection", ["var.disks", 'var.on ? ["a"] : []'])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("/dev/", "/mnt/", ["replace? aws_instance.web"]),
        ("fixed", "other", ["replace? aws_instance.web"]),
        ("A comment", "Another comment", []),
    ],
)
def test_blocks_are_compared_although_their_for_each_is_missing(tmp_path, collection, old, new, expected):
    assert listed(tmp_path, DISKS.replace("COLLECTION", collection), old, new) == expected


POLICY = """
variable "buckets" { type = list(string) }
data "aws_iam_policy_document" "read" {
  dynamic "statement" {
    for_each = var.buckets
    content {
      actions   = ["s3:GetObject"]
      resources = [statement.value]
    }
  }
}
resource "aws_iam_policy" "read" { policy = data.aws_iam_policy_document.read.json }
"""


def test_an_edit_inside_a_dynamic_block_of_a_data_source_reaches_its_readers(tmp_path):
    assert listed(tmp_path, POLICY, "s3:GetObject", "s3:*") == ["update? aws_iam_policy.read"]


LAYER = """
-- live/main.tf --
data "archive_file" "code" {
  type        = "zip"
  output_path = "code.zip"
  SOURCE
}
resource "aws_lambda_layer_version" "code" { source_code_hash = data.archive_file.code.output_base64sha256 }
# A comment.
-- src/handler.py --
print("one")
"""


@pytest.mark.parametrize(
    ("source", "action"),
    [
        ('source_file = "../src/handler.py"', "replace"),
        ('source_dir = "${path.module}/../src"', "replace"),
        ('source_dir = "../src"\nexcludes = ["*.md"]', "replace?"),
    ],
)
def test_an_edit_to_what_an_archive_packs_is_a_change(tmp_path, source, action):
    code = LAYER.replace("SOURCE", source)
    assert listed(tmp_path / "packed", code, '"one"', '"two"') == [f"{action} aws_lambda_layer_version.code"]
    assert listed(tmp_path / "comment", code, "A comment", "Another comment") == []


def test_labels_replace_a_resource_whose_merged_labels_do(tmp_path):
    code = 'resource "google_compute_instance_template" "web" { labels = { team = "one" } }\n'
    assert listed(tmp_path, code, "one", "two") == ["replace google_compute_instance_template.web"]


def test_adding_a_provider_block_does_not_put_data_sources_in_doubt(tmp_path):
    code = '# Here.\ndata "aws_ami" "base" {}\nresource "aws_instance" "web" { ami = data.aws_ami.base.id }\n'
    assert listed(tmp_path, code, "# Here.", 'provider "aws" { max_retries = 3 }') == []


BY_TEAM = """
-- live/main.tf --
variable "team" { type = string }
resource "aws_launch_configuration" "web" { user_data = file("${path.module}/../scripts/${var.team}.sh") }
resource "aws_launch_configuration" "any" { user_data = file("${path.module}/${var.team}") }
# A comment.
-- live/README.md --
A manual.
-- scripts/red.sh --
echo red
-- scripts/red.txt --
A list.
"""


@pytest.mark.parametrize(
    ("old", "expected"),
    [("echo red", ["replace? aws_launch_configuration.web"]), ("A list", []), ("A comment", []), ("A manual", [])],
)
def test_an_edit_to_a_file_that_a_partly_missing_path_may_name_is_a_change(tmp_path, old, expected):
    assert listed(tmp_path, BY_TEAM, old, "edited") == expected


@pytest.mark.parametrize(
    ("old", "new", "address"),
    [
        ("count = var.on ? 1 : 0", "count = 1", "aws_instance.web[0]"),
        ("for_each = toset([var.a])", "for_each = toset([var.a, var.b])", "aws_instance.web[*]"),
    ],
)
def test_an_instance_that_may_be_new_may_also_be_replaced(tmp_path, old, new, address):
    code = 'variable "on" { type = bool }\nvariable "a" { type = string }\nvariable "b" { type = string }\n'
    code += f'resource "aws_instance" "web" {{\n  {old}\n  ami = "one"\n}}\n'
    assert listed(tmp_path / "keys", code, old, new) == [f"create? {address}"]
    edited = listed(tmp_path / "both", code, f'{old}\n  ami = "one"', f'{new}\n  ami = "two"')
    assert edited == [f"replace? {address}", f"create? {address}"]


@pytest.mark.parametrize("argument", ["name", "location", "resource_group_name"])
def test_an_azure_resource_is_replaced_to_rename_or_relocate_it_although_its_type_was_not_measured(tmp_path, argument):
    code = f'resource "azurerm_postgresql_flexible_server" "main" {{ {argument} = "eastus" }}\n'
    assert listed(tmp_path, code, "eastus", "westus") == ["replace azurerm_postgresql_flexible_server.main"]


SETTINGS = """
variable "settings" {
  type = object({ name = string, disks = list(object({ size = optional(number, 10), label = optional(string) })) })
}
resource "terraform_data" "sized" { triggers_replace = var.settings.disks[0].size }
resource "terraform_data" "other" { triggers_replace = "fixed" }
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("number, 10", "number, 20", ["replace? terraform_data.sized"]),
        ("number, 10", "number", ["replace? terraform_data.sized"]),
        ("number, 10", "number, 10.0", []),
        ("optional(string)", "optional(string, null)", []),
        ("name = string", 'name = string, tier = optional(string, "web")', []),
    ],
)
def test_a_default_inside_the_type_of_a_variable_that_has_no_value_may_be_in_use(tmp_path, old, new, expected):
    assert listed(tmp_path, SETTINGS, old, new) == expected


CLUSTER = """
variable "networks" { type = list(string) }
resource "aws_eks_cluster" "main" {
  dynamic "vpc_config" {
    for_each = var.networks
    content { public_access_cidrs = ["10.0.0.0/8"] }
  }
}
resource "terraform_data" "reader" { input = aws_eks_cluster.main.vpc_config }
"""


def test_edited_blocks_that_cannot_be_listed_in_either_revision_reach_their_readers(tmp_path):
    assert "update? terraform_data.reader" in listed(tmp_path, CLUSTER, "10.0.0.0/8", "11.0.0.0/8")
