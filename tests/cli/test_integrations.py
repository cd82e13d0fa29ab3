"""The pre-commit hook and the GitHub Action."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from cli.samples import FAILS, PLANS, files

TOP = Path(__file__).parents[2]
ACTION = yaml.safe_load((TOP / "action.yml").read_text())


def run_action(**given):
    """The Action's last step, as a runner starts it."""
    values = {f"inputs.{name}": given.get(name, it.get("default", "")) for name, it in ACTION["inputs"].items()}
    values["steps.install.outputs.python"] = sys.executable
    step = ACTION["runs"]["steps"][-1]
    environment = {name: values[text.strip("${ }")] for name, text in step["env"].items()}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True)


def test_the_action_annotates_fails_and_writes_sarif(project):
    project.write(files(**{"my app": FAILS, "web": FAILS, "other": FAILS}))
    result = run_action(**{"paths": "my app\nweb\n", "sarif-file": "out.sarif", "engine": "tofu-1.9"})
    assert result.returncode == 1
    assert re.findall("^::error file=([^,]+)", result.stdout, re.MULTILINE) == ["my app/main.tf", "web/main.tf"]
    assert (project.folder / "out.sarif").read_text().count('"ruleId": "unknown-for-each"') == 2
    assert run_action(**{"fail-on": "never"}).returncode == 0


def test_with_a_base_the_action_judges_the_change_and_sums_it_up(project, monkeypatch):
    counted = 'resource "terraform_data" "b" {\n  count = 1\n  input = "x"\n}\n'
    project.write(PLANS.partition("\n")[0] + "\n" + counted)
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Deployed"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    project.write(FAILS + counted.replace('count = 1\n  input = "x"', 'for_each = toset(["x"])\n  input = each.key'))
    summary = project.folder.parent / "summary.md"
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    result = run_action(base="HEAD")
    assert (result.returncode, "a moved block would keep" in result.stdout) == (0, True)
    assert "tfkeys: 0 errors" in summary.read_text()
    assert "terraform_data.b[0]" in summary.read_text().replace("\\", "")
    assert (run_action().returncode, run_action(base="no-such-branch").returncode) == (1, 2)


def test_the_actions_inputs_are_never_shell_or_options(project):
    project.write(f'{FAILS}-- tfkeys.py --\nopen("ran", "w")\n')
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]
    assert run_action(paths='--write-baseline=ran\n"; touch ran #', baseline="$(touch ran)").returncode == 2
    assert not (project.folder / "ran").exists()


def test_the_hook_runs_even_if_a_commit_only_deletes_a_file():
    (hook,) = yaml.safe_load((TOP / ".pre-commit-hooks.yaml").read_text())
    assert hook["always_run"] is True
