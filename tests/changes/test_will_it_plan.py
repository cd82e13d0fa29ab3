"""Errors on top of a base revision. What spreads, and how, is from real plans on Terraform 1.15."""

import pytest

from history import commit
from support import check, findings_in, open_workspace, write

GRANT = 'resource "terraform_data" "grant" {{\n  for_each = toset([{}])\n}}\n'
READER = """
data "local_file" "names" {
  filename   = "names.json"
  depends_on = [terraform_data.a]
}
resource "terraform_data" "entry" {
  for_each = toset(jsondecode(data.local_file.names.content))
}
"""


def resource(name, *lines):
    return f'resource "terraform_data" "{name}" {{\n' + "\n".join(lines) + "\n}\n"


def lifecycle(line):
    return f"lifecycle {{\n{line}\n}}"


def outcome(folder, before, after):
    """One of "fails", "may fail" and "plans"."""
    commit(folder, before)
    write(folder, after)
    (finding,) = [it for it in findings_in(open_workspace(folder, base="HEAD")) if it.trace]
    return "fails" if finding.severity == "error" else "plans" if "plans today" in finding.message else "may fail"


@pytest.mark.parametrize(
    ("before", "after", "read", "expected"),
    [
        ('input = "a"', 'input = "a" # a comment', "output", "plans"),
        ("input = 1", "input = 2", "id", "plans"),
        ('input = "a"', 'input = "b"', "output", "fails"),
        ("triggers_replace = 1", "triggers_replace = 2", "id", "fails"),
        ("triggers_replace = 1", 'triggers_replace = "1"', "id", "fails"),
        ("triggers_replace = 1", "", "id", "fails"),
        ("triggers_replace = timestamp()", "triggers_replace = timestamp() # again", "id", "fails"),
        (
            "triggers_replace = 1",
            "triggers_replace = 2\n" + lifecycle("ignore_changes = [triggers_replace]"),
            "id",
            "plans",
        ),
        ("triggers_replace = 1", "triggers_replace = timestamp()\n" + lifecycle("ignore_changes = all"), "id", "plans"),
        (
            "triggers_replace = { x = 1, y = 1 }",
            "triggers_replace = { x = 2, y = 1 }\n" + lifecycle('ignore_changes = [triggers_replace["x"]]'),
            "id",
            "plans",
        ),
        (
            "triggers_replace = { x = 1, y = 1 }",
            "triggers_replace = { x = 2, y = 2 }\n" + lifecycle("ignore_changes = [triggers_replace.x]"),
            "id",
            "fails",
        ),
        ('triggers_replace = "${var.v}-a"', 'triggers_replace = "${var.v}-${"a"}"', "id", "plans"),
        ('triggers_replace = "${var.v}-a"', 'triggers_replace = "${var.v}-b"', "id", "fails"),
        ("triggers_replace = var.v", "triggers_replace = lower(var.v)", "id", "may fail"),
    ],
)
def test_a_change_to_the_origin(tmp_path, before, after, read, expected):
    rest = 'variable "v" { type = string }\n' + GRANT.format(f"terraform_data.a.{read}")
    assert outcome(tmp_path, resource("a", before) + rest, resource("a", after) + rest) == expected


@pytest.mark.parametrize(
    ("link", "change", "expected"),
    [
        ("triggers_replace = terraform_data.a.id", "triggers_replace = 2", "fails"),
        ("triggers_replace = terraform_data.a.id", "input = 2", "plans"),
        ("triggers_replace = terraform_data.a.output", "input = 2", "fails"),
        ("input = terraform_data.a.id", "triggers_replace = 2", "plans"),
        (lifecycle("replace_triggered_by = [terraform_data.a]"), "input = 2", "fails"),
        (lifecycle("replace_triggered_by = [terraform_data.a]"), "# nothing", "plans"),
        (lifecycle("replace_triggered_by = [terraform_data.a.id]"), "input = 2", "plans"),
        (lifecycle("replace_triggered_by = [terraform_data.a.id]"), "triggers_replace = 2", "fails"),
        (lifecycle("replace_triggered_by = [terraform_data.a.input]"), "input = 2", "fails"),
        (lifecycle("replace_triggered_by = [terraform_data.a.input]"), "triggers_replace = 2", "plans"),
    ],
)
def test_a_change_spreads_along_references(tmp_path, link, change, expected):
    rest = resource("b", link) + GRANT.format("terraform_data.b.id")
    assert outcome(tmp_path, resource("a") + rest, resource("a", change) + rest) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("input = 1", "input = 2", "fails"),
        ("count = 2", "count = 1", "fails"),
        ("count = 1", "count = 2", "fails"),
        ("", "count = 1", "plans"),
    ],
)
def test_any_pending_change_defers_a_read(tmp_path, before, after, expected):
    assert outcome(tmp_path, resource("a", before) + READER, resource("a", after) + READER) == expected


@pytest.mark.parametrize(
    ("moved", "expected"), [("", "fails"), ("moved {\nfrom = terraform_data.a\nto = terraform_data.z\n}", "plans")]
)
def test_a_moved_origin_keeps_its_id_for_what_reads_it(tmp_path, moved, expected):
    def files(name):
        return (
            resource(name)
            + resource("b", f'triggers_replace = "x-${{terraform_data.{name}.id}}"')
            + GRANT.format("terraform_data.b.id")
        )

    assert outcome(tmp_path, files("a"), files("z") + moved) == expected


def test_an_argument_that_is_not_known_to_replace_gives_a_warning(tmp_path):
    files = 'resource "acme_thing" "a" {{\n  name = "{}"\n}}\n' + GRANT.replace("{}", "acme_thing.a.id")
    assert outcome(tmp_path, files.format("old"), files.format("new")) == "may fail"


def test_a_data_source_is_the_same_only_with_the_same_arguments(tmp_path):
    def files(name, filename):
        source = f'data "local_file" "{name}" {{ filename = "{filename}" }}\n'
        return (
            source
            + resource("a", f"triggers_replace = data.local_file.{name}.content")
            + GRANT.format("terraform_data.a.id")
        )

    assert outcome(tmp_path / "renamed", files("one", "x"), files("two", "x")) == "plans"
    assert outcome(tmp_path / "changed", files("one", "x"), files("one", "y")) == "may fail"


def test_an_error_that_a_new_environment_would_hide_is_found(tmp_path):
    before = resource("a") + GRANT.format("terraform_data.a.id")
    commit(tmp_path, before)
    after = before.replace(".id])", ".id]) # warning: unknown-for-each")
    after += resource("b") + resource(
        "c", "for_each = toset([terraform_data.b.id]) # error: unknown-for-each", "depends_on = [terraform_data.grant]"
    )
    check(tmp_path, after, base="HEAD")


def test_an_error_that_the_change_did_not_bring_is_a_warning(tmp_path):
    commit(tmp_path, resource("a", 'for_each = ["x"]'))
    write(tmp_path, resource("a", 'for_each = ["x"]') + resource("b", 'for_each = ["x"]'))
    assert [it.severity for it in findings_in(open_workspace(tmp_path, base="HEAD"))] == ["warning", "error"]


def test_a_new_root_has_nothing_deployed_and_a_renamed_one_has(tmp_path):
    files = 'terraform {\n  backend "s3" { key = "app" }\n}\n' + resource("a") + GRANT.format("terraform_data.a.id")
    commit(tmp_path, f"-- old/main.tf --\n{files}")
    (tmp_path / "old").rename(tmp_path / "renamed")
    write(tmp_path, f"-- renamed/more.tf --\n{resource('b')}-- new/main.tf --\n{files.replace('app', 'other')}")
    assert [it.severity for it in findings_in(open_workspace(tmp_path, base="HEAD"))] == ["error", "warning"]
