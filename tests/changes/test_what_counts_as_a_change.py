"""Changes that the text of an argument does not show, and texts that differ with no change."""

import json

import pytest

from history import commit
from support import findings_in, open_workspace, state_files, write
from tfkeys.cli.arguments import open_analysis
from tfkeys.deployments.options import Options
from tfkeys.features.diffing import diff_of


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


SECRET = 'variable "v" {\n  default = "x"\n  sensitive = FLAG\n}\n'


@pytest.mark.parametrize(
    ("type_", "lines", "expected"),
    [
        ("terraform_data", "input = var.v", ["update"]),
        ("terraform_data", "triggers_replace = { a = [var.v] }", ["update"]),
        ("terraform_data", "input = var.v\nlifecycle { ignore_changes = [input] }", []),
        ("terraform_data", "input = [var.v, terraform_data.other.id]", ["update?"]),
        ("local_sensitive_file", 'content = var.v\nfilename = "f"', []),
        ("acme_thing", "password = var.v", []),
    ],
)
@pytest.mark.parametrize("flags", [("false", "true"), ("true", "false")])
def test_a_change_of_sensitivity_is_an_update(tmp_path, type_, lines, expected, flags):
    files = f'{SECRET}resource "terraform_data" "other" {{}}\nresource "{type_}" "a" {{\n{lines}\n}}\n'
    assert actions(tmp_path, *(files.replace("FLAG", it) for it in flags)) == expected


@pytest.mark.parametrize(
    ("recorded", "flag", "expected"),
    [([], "true", True), (["input"], "false", True), (["input"], "true", False), (None, "true", False)],
)
def test_a_state_says_what_was_sensitive(tmp_path, recorded, flag, expected):
    instance = {"attributes": {"id": "1", "input": "x", "output": "x", "triggers_replace": None}}
    if recorded is not None:
        instance["sensitive_attributes"] = [[{"type": "get_attr", "value": it}] for it in recorded]
    resource = {"mode": "managed", "type": "terraform_data", "name": "a", "instances": [instance]}
    (state := tmp_path / "state.json").write_text(json.dumps({"version": 4, "resources": [resource]}))
    files = SECRET.replace("FLAG", flag) + 'resource "terraform_data" "a" { input = var.v }\n'
    write(tmp_path, files + reader_of("terraform_data.a"))
    assert fails(tmp_path, states=state_files(state)) == expected


@pytest.mark.parametrize("type_", ["local_file", "local_sensitive_file"])
@pytest.mark.parametrize("read", ["content", "content_base64", "content_base64sha256", "content_md5", "id"])
def test_a_change_to_the_file_that_a_data_source_reads(tmp_path, type_, read):
    files = f'data "{type_}" "f" {{ filename = "${{path.module}}/f.txt" }}\n'
    files += f'resource "terraform_data" "a" {{ triggers_replace = data.{type_}.f.{read} }}\n-- f.txt --\n'
    assert actions(tmp_path / "changed", files + "1\n", files + "2\n") == ["replace"]
    assert actions(tmp_path / "same", files + "1\n", "# edited\n" + files + "1\n") == []


def test_the_keys_in_such_a_file_are_listed(tmp_path):
    files = 'resource "terraform_data" "a" {}\n' + reader_of("terraform_data.a") + "-- names.json --\n"
    assert actions(tmp_path, files + '["a", "b"]', files + '["a", "c"]') == ["destroy", "create"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", "keepers = {}", ["update"]),
        ("keepers = {}", "", ["update"]),
        ("keepers = { a = 1 }", "keepers = { a = 1, b = null }", ["update"]),
        ("keepers = { a = var.v }", "keepers = { a = lower(var.v), b = null }", ["replace?"]),
        ("keepers = { a = 1 }", "keepers = { a = 2, b = null }", ["replace"]),
        ("keepers = { a = 1, b = null }", "keepers = { a = 1 }", ["replace"]),
        ("number = false", "numeric = false", []),
        ("number = false", "numeric = true", ["replace"]),
    ],
)
def test_what_the_random_provider_takes_without_a_new_value(tmp_path, before, after, expected):
    files = 'variable "v" { type = string }\nresource "random_string" "a" {\n  length = 8\n  LINE\n}\n'
    assert actions(tmp_path, files.replace("LINE", before), files.replace("LINE", after)) == expected


@pytest.mark.parametrize(
    ("engine", "after", "expected"),
    [
        ("tofu-1.12", "count = 1\nlifecycle { destroy = false }", ["forget"]),
        ("tofu-1.12", "count = 1", ["destroy"]),
        ("tofu-1.12", None, ["forget", "forget"]),
        ("terraform-1.16", None, ["destroy", "destroy"]),
    ],
)
def test_destroy_false_forgets_an_instance(tmp_path, engine, after, expected):
    def files(body):
        block = f'resource "terraform_data" "a" {{\n{body}\n}}\n' if body else "locals {}\n"
        return f'{block}-- .tfkeys.toml --\nengine = "{engine}"\n'

    assert actions(tmp_path, files("count = 2\nlifecycle { destroy = false }"), files(after)) == expected


@pytest.mark.parametrize(
    ("type_name", "body", "expected"),
    [
        ("table", 'global_secondary_index {\nname = "i"\nkey_schema { attribute_name = "OLD" }\n}', ["update"]),
        ("global_secondary_index", 'projection { non_key_attributes = ["OLD"] }', ["replace"]),
    ],
)
def test_an_edit_to_a_dynamodb_index_never_replaces_its_table(tmp_path, type_name, body, expected):
    files = f'resource "aws_dynamodb_{type_name}" "a" {{\n{body}\n}}\n'
    assert actions(tmp_path, files, files.replace("OLD", "NEW")) == expected
