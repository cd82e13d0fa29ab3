"""What GitHub needs of SARIF and of annotations."""

import pytest

from cli.samples import FAILS, files
from tfkeys.cli.formats.line_hashes import line_hashes


def test_the_line_hash_is_that_of_githubs_upload_action():
    assert line_hashes("") == ["c129715d7a2bc9a3:1"]
    assert line_hashes(" a\nb\n  \t\tc\n d")[::3] == ["271789c17abda88f:1", "a23a3dc5e078b07b:1"]
    assert [it[-2:] for it in line_hashes(("x" * 120 + "\r\n") * 2)] == [":1", ":2", ":1"]


def test_a_result_keeps_its_line_hash_when_its_line_moves(project):
    def line_hash(text):
        (result,) = project.write(text).run("check", "--format", "sarif").json["runs"][0]["results"]
        return result["partialFingerprints"]["primaryLocationLineHash"]

    assert line_hash(FAILS) == line_hash(f"# Moved.\n{FAILS}") == line_hashes(FAILS)[2]


def test_braces_in_a_message_are_doubled(project):
    (result,) = project.write("a b\n").run("check", "--format", "sarif").json["runs"][0]["results"]
    assert result["message"]["text"].endswith("or `{{` for a block.")


@pytest.mark.parametrize(
    ("fixture", "arguments", "cause"),
    [
        ("-- README --\n", [], "no Terraform files"),
        (FAILS, ["--no-such-option"], "--no-such-option"),
        (FAILS, ["--var-file", "gone"], "gone"),
        (f"{FAILS}-- .tfkeys.toml --\nengin = 1\n", [], "engin"),
    ],
)
def test_sarif_is_whole_when_nothing_could_be_checked(project, fixture, arguments, cause):
    result = project.write(fixture).run("check", "--format", "sarif", *arguments)
    (run,) = result.json["runs"]
    (invocation,) = run["invocations"]
    assert (result.status, run["results"], invocation["executionSuccessful"]) == (2, [], False)
    assert cause in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_past_ten_annotations_the_total_is_one_too_and_the_summary_has_all(project, monkeypatch):
    summary = project.folder / "summary.md"
    summary.write_text("An earlier step's.\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    blocks = "".join(f'resource "terraform_data" "r{n}" {{\n  count = -1\n}}\n' for n in range(11))
    result = project.write(files(**{"a|<b>": blocks})).run("check", "--format", "github")
    assert result.out.startswith("::notice title=tfkeys::11 errors, 0 warnings, 0 notices in all.")
    assert result.err == "tfkeys: 11 errors, 0 warnings, 0 notices\n"
    assert summary.read_text().startswith("An earlier step's.\n### tfkeys: 11 errors")
    assert summary.read_text().count("\n| error | a\\|\\<b\\>/main.tf:") == 11
