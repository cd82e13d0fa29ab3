"""Undecided sites, raised warnings, and one paragraph for one cause."""

import sys

import pytest

from support import open_workspace
from tfkeys.checks.reports import report_of
from tfkeys.deployments.options import Options
from tfkeys.evaluation.scopes import Scope
from tfkeys.features.analysis import Analysis, Recipe

ZONES = """
data "aws_availability_zones" "all" {}
resource "terraform_data" "subnet" {
  count = length(data.aws_availability_zones.all.names)
}
resource "terraform_data" "route" {
  for_each = toset(terraform_data.subnet[*].id)
}
"""
UNSET = 'variable "n" {}\nresource "terraform_data" "a" {\n  count = var.n\n}\nresource "terraform_data" "b" {\n  count = var.n\n}\n'


def test_each_undecided_site_is_listed_with_its_place_and_cause(project):
    project.write(f"{UNSET}-- zones.tf --{ZONES}")
    document = project.check().json
    listed = [(it["file"], it["line"], it["address"], it["cause"], it["detail"]) for it in document["undecided"]]
    assert listed[0] == ("main.tf", 3, "terraform_data.a", "root variable with no value", "var.n")
    assert len(listed) == document["summary"]["undecided"] == 3
    listing = project.run("check", "--verbose").out
    assert "terraform_data.b depends on var.n (root variable with no value)  main.tf:6" in listing
    plain = project.run("check").out
    assert "terraform_data.b" not in plain
    assert "they depend on a variable that has no value. Pass --var-file" in plain


def test_a_warning_is_raised_only_by_the_name_of_what_it_depends_on(project):
    assert project.write(ZONES).check().found == ["main.tf:6 warning unknown-for-each"]
    assert project.write('-- .tfkeys.toml --\nwarnings-as-errors = ["variable"]').check().status == 0
    assert project.write('-- .tfkeys.toml --\nwarnings-as-errors = ["data-source"]').check().status == 1
    assert (
        "did you mean 'data-source'" in project.write('-- .tfkeys.toml --\nwarnings-as-errors = ["data"]').check().err
    )


def estate(size):
    call = 'resource "terraform_data" "x" {}\nmodule "m" {\n  source = "../m"\n  id = terraform_data.x.id\n}\nmodule "r" {\n  source = "a/b/c"\n}\n'
    shared = '-- m/main.tf --\nvariable "id" {}\nresource "terraform_data" "a" {\n  for_each = toset([var.id])\n}\n'
    return shared + "".join(f"-- r{number}/main.tf --\n{call}" for number in range(size))


def test_one_cause_in_many_roots_is_one_paragraph_and_many_json_entries(project):
    text = project.write(estate(7)).run("check").out
    assert text.count("error[unknown-for-each]") == text.count("[module-not-installed]") == 1
    assert "7 roots: r0, r1, r2, r3, r4 and 2 more" in text
    assert "a/b/c is not installed  r0/main.tf:6 and 6 more" in text
    assert "r5, r6" in project.run("check", "--verbose").out
    assert len(project.check().found) == 14


def test_an_argument_that_many_calls_pass_in_vain_is_one_paragraph(project):
    calls = "".join(f'module "m{number}" {{\n  source = "./m"\n  gone = 1\n}}\n' for number in range(14))
    text = project.write(f'{calls}-- m/main.tf --\nvariable "other_name" {{\n  default = 1\n}}').run("check").out
    assert (text.count("error[module-argument]"), text.count("for the same reason")) == (1, 10)
    assert "3 more places with this cause" in text
    assert project.run("check", "--verbose").out.count("for the same reason") == 13


def test_each_undeclared_name_is_one_paragraph(project):
    text = project.write("locals {\n  a = var.gone\n  b = var.gone\n  c = var.other\n}").run("check").out
    assert (text.count("error[undeclared-name]"), text.count("for the same reason")) == (2, 1)


def test_errors_come_first_in_a_log_and_last_on_a_terminal(project, monkeypatch):
    text = project.write(estate(2)).run("check").out
    assert text.index("unknown-for-each") < text.index("module-not-installed")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    text = project.run("check").out
    assert text.index("unknown-for-each") > text.index("module-not-installed")


def test_a_long_run_lets_go_of_parsed_files_and_reports_the_same(project, monkeypatch):
    expected = project.write(estate(3)).check().json
    monkeypatch.setattr("tfkeys.deployments.memory._MAX_PARSED_CHARACTERS", 1)
    assert project.check().json == expected
    analysis = Analysis(Recipe([str(project.folder)], Options()))
    analysis.stop_following_changes()
    path = analysis.report(analysis.roots[0]).findings[0].blame.path
    parsed = analysis._snapshot.files.parsed(path)
    analysis.free_memory()
    assert analysis._snapshot.files.parsed(path) is not parsed


@pytest.mark.parametrize("follows_changes", [True, False])
def test_what_is_remembered_does_not_grow_with_environments(project, monkeypatch, follows_changes):
    def remembered(environments):
        project.write(UNSET + '-- .tfkeys.toml --\n[environments.a]\nvar-files = ["*.tfvars"]\n')
        project.write("".join(f"-- {number}.tfvars --\nn = 3\n" for number in range(environments)))
        project.write('-- idle.tf --\nresource "terraform_data" "c" {\n  count = 0\n  input = terraform.workspace\n}')
        workspace = open_workspace(project.folder)
        if not follows_changes:
            workspace.memo.stop_following_changes()
        assert len(report_of(workspace, str(project.folder)).deployments) == environments
        return sum(isinstance(key[1], Scope) for key in workspace.memo._cells if len(key) > 1)

    # A few environments keep all their results. Many are tidied now and then, so only the last few keep theirs.
    of_two, of_four = remembered(2), remembered(4)
    assert remembered(60) - of_two < 10 * (of_four - of_two) / 2
    monkeypatch.setattr("tfkeys.checks.reports._MAX_RESULTS_KEPT", 1)
    for path in project.folder.glob("*.tfvars"):
        path.unlink()
    assert remembered(2) == remembered(4)


def test_a_run_that_follows_no_changes_reports_the_same_and_refuses_one(project):
    project.write(estate(2) + f"-- r0/zones.tf --{ZONES}")
    workspace, frozen = (Analysis(Recipe([str(project.folder)], Options())) for _ in range(2))
    frozen.stop_following_changes()
    for root in workspace.roots:
        frozen.free_memory()
        assert frozen.report(root) == workspace.report(root)
    with pytest.raises(AssertionError, match="does not follow changes"):
        frozen.set_buffer(str(project.folder / "m/main.tf"), "")


def test_a_root_with_many_errors_names_a_fix_for_the_first_ten_and_advice_for_the_rest(project):
    block = 'resource "terraform_data" "copy{}" {{\n  for_each = toset([terraform_data.source.id])\n}}\n'
    project.write('resource "terraform_data" "source" {}\n' + "".join(map(block.format, range(12))))
    safeties = [[fix["safety"] for fix in found["fixes"]] for found in project.check().json["diagnostics"]]
    assert safeties == [["unsafe"]] * 10 + [["display-only"]] * 2
