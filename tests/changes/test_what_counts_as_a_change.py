"""Changes that the text of an argument does not show, and texts that differ with no change."""

import pytest

from history import commit
from support import findings_in, open_workspace, write
from tfkeys.api.diffing import diff_of
from tfkeys.cli.arguments import open_analysis
from tfkeys.workspace.options import Options


def reader_of(address):
    """It fails to plan if anything is pending at the address."""
    return f"""
data "local_file" "names" {{
  filename   = "names.json"
  depends_on = [{address}]
}}
resource "terraform_data" "entry" {{
  for_each = toset(jsondecode(data.local_file.names.content))
}}
"""


def fails(folder, **options):
    return any(it.severity == "error" for it in findings_in(open_workspace(folder, **options)))


def actions(folder, before, after):
    """What `diff` prints for each instance. One that is not certain ends in a question mark."""
    commit(folder, before)
    write(folder, after)
    diff = diff_of(open_analysis([str(folder)], Options(base="HEAD")))
    assert not diff.failures
    return [it.action + "?" * (not it.certain) for it in diff.changes]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("{ port = 80, env = var.v }", '{ port = "80", env = var.v }', []),
        ('{ on = "true", env = var.v }', "tomap({ on = true, env = var.v })", []),
        ("{ port = 80, env = var.v }", '{ port = "80", env = lower(var.v) }', ["replace?"]),
        ("{ port = 80, env = var.v }", '{ port = "81", env = var.v }', ["replace"]),
    ],
)
def test_an_argument_is_converted_although_a_part_of_it_is_opaque(tmp_path, before, after, expected):
    files = 'variable "v" { type = string }\nresource "null_resource" "a" {\n  triggers = VALUE\n}\n'
    assert actions(tmp_path, files.replace("VALUE", before), files.replace("VALUE", after)) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("tags = { Port = 80, Env = var.v }", 'tags = tomap({ Port = "80", Env = var.v })', []),
        ('vpc_security_group_ids = [var.v, "b"]', 'vpc_security_group_ids = toset(["b", var.v])', []),
        ('security_groups = ["a", "b", var.v]', 'security_groups = ["b", "a", lower(var.v)]', ["replace?"]),
        ("root_block_device { volume_size = 8 }", "root_block_device { volume_size = 9 }", ["update"]),
        ("ami = var.v", 'ami = "${var.v}-2"', ["replace"]),
        (
            "root_block_device {\n volume_size = 8\n kms_key_id = var.v\n}",
            'root_block_device {\n volume_size = "8"\n kms_key_id = var.v\n}',
            [],
        ),
    ],
)
def test_so_is_that_of_a_cloud_resource(tmp_path, before, after, expected):
    files = 'variable "v" { type = string }\nresource "aws_instance" "a" {\n  LINE\n}\n'
    assert actions(tmp_path, files.replace("LINE", before), files.replace("LINE", after)) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [("80", '"80"', "may"), ('["a", "b"]', '["b", "a"]', "may"), ("80", "81", "does"), ('["a"]', '["b"]', "does")],
)
def test_without_a_schema_any_conversion_may_apply(tmp_path, before, after, expected):
    files = 'resource "acme_thing" "a" {\n  size = VALUE\n}\n' + reader_of("acme_thing.a")
    commit(tmp_path, files.replace("VALUE", before))
    write(tmp_path, files.replace("VALUE", after))
    assert fails(tmp_path, base="HEAD") == (expected == "does")
