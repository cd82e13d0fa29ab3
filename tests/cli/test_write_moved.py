"""`tfkeys diff --write-moved` is an edit like any other, so it is verified, and it writes no secret."""

import json

from tfkeys.features import diffing

TOKEN = "00112233445566778899aabbccddeeff"


def state(*resources):
    written = [
        {"mode": "managed", "type": type_, "name": name, "instances": [{"index_key": key, "attributes": attributes}]}
        for type_, name, key, attributes in resources
    ]
    return json.dumps({"version": 4, "resources": written})


def test_a_key_that_holds_a_generated_secret_gets_no_moved_block(project):
    code = """
resource "random_id" "token" {
  byte_length = 16
}
resource "terraform_data" "enrolment" {
  for_each = { edge = "edge-1" }
  input    = each.value
}
"""
    recorded = {"id": "x", "input": {"value": "edge-1", "type": "string"}}
    for key, is_written in ((TOKEN, False), ("an-old-name", True)):
        deployed = state(
            ("random_id", "token", None, {"byte_length": 16, "hex": TOKEN}),
            ("terraform_data", "enrolment", key, recorded),
        )
        project.write(f"{code}-- old.json --\n{deployed}\n").run("diff", "--state", "old.json", "--write-moved")
        assert (project.folder / "moved.tf").exists() == is_written


def test_a_block_that_terraform_would_reject_is_not_written(project, monkeypatch):
    code = 'resource "terraform_data" "new" {\n  input = "a"\n}\n'
    deployed = state(("terraform_data", "old", None, {"id": "x", "input": {"value": "a", "type": "string"}}))
    still_declared = "moved {\n  from = terraform_data.new\n  to = terraform_data.other\n}\n"
    monkeypatch.setattr(diffing, "texts_with", lambda *_: {str(project.folder / "moved.tf"): still_declared})
    result = project.write(f"{code}-- old.json --\n{deployed}\n").run("diff", "--state", "old.json", "--write-moved")
    assert (result.status, (project.folder / "moved.tf").exists()) == (2, False)
    assert "would reject one of the new moved blocks" in result.err
