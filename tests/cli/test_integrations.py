"""The pre-commit hook and the GitHub Action."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from cli.samples import FAILS, files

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


def test_the_actions_inputs_are_never_shell_or_options(project):
    project.write(f'{FAILS}-- tfkeys.py --\nopen("ran", "w")\n')
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]
    assert run_action(paths='--write-baseline=ran\n"; touch ran #', baseline="$(touch ran)").returncode == 2
    assert not (project.folder / "ran").exists()


def test_the_hook_runs_when_a_file_that_matters_changes():
    (hook,) = yaml.safe_load((TOP / ".pre-commit-hooks.yaml").read_text())
    matter = ["a/main.tf", "a.tofu", "a.tf.json", "prod.tfvars", "a.tfvars.json", ".tfkeys.toml", "a/.tfkeys.toml"]
    assert [name for name in [*matter, "README.md", "a.json"] if re.search(hook["files"], name)] == matter
