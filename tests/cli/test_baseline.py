import json

import pytest

from cli.samples import FAILS, PLANS, files

ANOTHER = 'resource "terraform_data" "new" {\n  for_each = toset([terraform_data.source.id])\n}\n'


@pytest.fixture
def accepted(project):
    result = project.write(files(app=FAILS)).run("check", "--write-baseline", "baseline.json")
    assert (result.status, result.err) == (0, "tfkeys: wrote 1 finding to baseline.json\n")
    return project


def test_the_file_names_findings_by_address(accepted):
    assert json.loads((accepted.folder / "baseline.json").read_text()) == {
        "version": 1,
        "findings": [{"root": "app", "address": "terraform_data.copy", "code": "unknown-for-each"}],
    }


def test_it_survives_moved_lines_a_renamed_file_and_another_working_directory(accepted, monkeypatch):
    accepted.write(f"-- app/main.tf --\n-- app/moved.tf --\n\n# Moved.\n\n{FAILS}")
    monkeypatch.chdir("app")
    result = accepted.check("--baseline", "../baseline.json")
    assert (result.status, result.found, result.json["summary"]["in_baseline"]) == (0, [], 1)


def test_a_new_finding_still_fails(accepted):
    result = accepted.write(files(app=FAILS + ANOTHER, web=FAILS)).check("--baseline", "baseline.json")
    assert result.status == 1
    assert result.found == ["app/main.tf:6 error unknown-for-each", "web/main.tf:3 error unknown-for-each"]


def test_a_fixed_finding_is_no_error(accepted):
    assert accepted.write(files(app=PLANS)).check("--baseline", "baseline.json").status == 0


def test_an_entry_accepts_one_finding_only(project):
    dynamic = '  dynamic "rule" {\n    for_each = null\n    content {}\n  }\n'
    project.write(f'resource "example_thing" "a" {{\n{dynamic}}}\n').run("check", "--write-baseline", "b.json")
    project.write(f'resource "example_thing" "a" {{\n{dynamic * 2}}}\n')
    assert project.check("--baseline", "b.json").found == ["main.tf:7 error invalid-for-each"]


def test_a_syntax_error_is_never_accepted(project):
    project.write("locals {\n  a =\n}\n").run("check", "--write-baseline", "b.json")
    assert project.check("--baseline", "b.json").found == ["main.tf:2 error syntax-error"]


def test_a_partial_run_does_not_overwrite_it(accepted):
    before = (accepted.folder / "baseline.json").read_text()
    result = accepted.write("-- app/.tfkeys.toml --\nengin = 1\n").run("check", "--write-baseline", "baseline.json")
    assert (result.status, (accepted.folder / "baseline.json").read_text()) == (2, before)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n<<<<<<< HEAD\n"version": 1', "it is not valid JSON (line 2)"),
        ("[]", "it is not a tfkeys baseline"),
        ('{"version": 1, "findings": [{"root": [], "address": "", "code": ""}]}', "it is not a tfkeys baseline"),
        ('{"version": 2}', "this tfkeys reads version 1 of the baseline format"),
    ],
)
def test_a_corrupt_one_is_named_and_the_roots_are_still_checked(accepted, text, cause):
    result = accepted.write(f"-- baseline.json --\n{text}").check("--baseline", "baseline.json")
    assert (result.status, result.found) == (2, ["app/main.tf:3 error unknown-for-each"])
    assert result.err.startswith(f"tfkeys: cannot use the baseline baseline.json: {cause}")
