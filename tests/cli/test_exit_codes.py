import pytest

from cli.samples import FAILS, FLAGGED, PLANS, files
from tfkeys.cli import main, running

AT_LEVEL = {
    "error": FAILS,
    "warning": FLAGGED.replace("default = true", "type = bool"),
    "information": 'module "m" {\n  source = "example/m/null"\n}\n',
}


@pytest.mark.parametrize(
    ("level", "statuses"), [("error", [1, 1, 1, 0]), ("warning", [0, 1, 1, 0]), ("information", [3, 3, 1, 0])]
)
def test_fail_on(project, level, statuses):
    project.write(AT_LEVEL[level])
    assert [project.check("--fail-on", it).status for it in ("error", "warning", "information", "never")] == statuses


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "nowhere: no such file or folder"),
        (["empty"], "no Terraform files in empty"),
        (["--engine", "terraform-0.11"], "unknown engine 'terraform-0.11'"),
        (["--format", "xml"], "invalid choice"),
        (["--var", "names"], "--var takes NAME=VALUE"),
        (["--var", "name=a"], "--var sets name, which no root declares"),
        (["--var", "names=[a"], "--var names is not valid HCL"),
        (["--var-file", "gone.tfvars"], "gone.tfvars: no such file or folder"),
        (["--environment", "prod"], "no environment 'prod' is defined"),
        (["--state", "a/main.tf"], "cannot use the state a/main.tf"),
        (["--state", "c=a/main.tf"], "there is no root or deployment 'c'; there are a:default, b:default"),
        (["--provider-schema", "a/main.tf"], "cannot use the provider schema a/main.tf"),
        (["--write-baseline", "gone/baseline.json"], "cannot write gone/baseline.json"),
    ],
)
def test_a_run_that_cannot_do_its_job_exits_with_2(project, arguments, message):
    project.write(files(a=PLANS, b='variable "names" {\n  type = list(string)\n}\n') + "-- empty/notes.txt --\n")
    result = project.check("--fail-on", "never", *arguments)
    assert result.status == 2
    assert message in result.err


def test_a_file_stands_for_its_folder(project):
    project.write(files(a=FAILS, b=FAILS) + "-- a/other.tf --\n")
    assert project.check("a/other.tf").found == ["a/main.tf:3 error unknown-for-each"]


def test_many_roots_give_the_same_findings_as_few(project):
    project.write(files(**{f"r{n}": FAILS if n % 4 == 0 else PLANS for n in range(9)}))
    assert project.check().found == [f"r{n}/main.tf:3 error unknown-for-each" for n in (0, 4, 8)]


def test_many_environments_give_the_same_report_on_one_core_as_on_several(project, monkeypatch):
    project.write(f'{FLAGGED}-- .tfkeys.toml --\n[environments.all]\nvar-files = ["envs/*.tfvars"]\n')
    project.write("".join(f"-- envs/e{n}.tfvars --\nby_id = {str(n % 16 == 0).lower()}\n" for n in range(40)))
    monkeypatch.setattr(running, "_cores", lambda: 1)
    on_one = project.check().json
    monkeypatch.setattr(running, "_cores", lambda: 2)
    assert project.check().json == on_one
    assert [found["environments"] for found in on_one["diagnostics"]] == [["e0", "e16", "e32"]]


def test_a_crash_is_not_taken_for_a_finding_and_quotes_nothing(monkeypatch, capsys):
    monkeypatch.setattr(main, "main", lambda: int("hunter2"))
    monkeypatch.setattr(main.gc, "set_threshold", lambda *_: None)
    monkeypatch.setattr(main.gc, "freeze", lambda: None)
    with pytest.raises(SystemExit) as stop:
        main.run()
    assert stop.value.code == 2
    assert capsys.readouterr().err.startswith("tfkeys: internal error (ValueError at test_exit_codes.py:")
