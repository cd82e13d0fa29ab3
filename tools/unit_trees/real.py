"""Running Terragrunt without a network, and recording what it hands to Terraform."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from tools.unit_trees.trees import Tree

# Stands in for Terraform. It runs the real one for the dependency, and records what a plan of the unit is given.
_RECORDER = """#!/bin/sh
case $1 in *version) echo "Terraform v1.15.5"; exit;; esac
[ -e base.tf ] && exec {terraform} "$@"
[ "$1" = plan ] && env -0 > {record}/environment && cp -r . {record}/files
exit 0
"""


class Handed(NamedTuple):
    # The text of each `TF_VAR_name`, by name.
    inputs: dict[str, str]
    # The text of each Terraform file in the working folder, by name.
    files: dict[str, str]


class RealTerragrunt:
    def __init__(self, terragrunt: str, terraform: str, top: Path) -> None:
        self._program, self._top, self._record = terragrunt, top, top.parent
        self._recorder = self._record / "terraform"
        paths = {"terraform": shutil.which(terraform) or terraform, "record": str(self._record)}
        self._recorder.write_text(_RECORDER.format(**{name: shlex.quote(path) for name, path in paths.items()}))
        self._recorder.chmod(0o755)

    def plan(self, tree: Tree) -> Handed | str:
        """A string is why Terragrunt refused the unit."""
        steps = [(tree.stack, ["stack", "generate"])] if tree.stack else []
        steps += [(tree.dependency, ["run", "--", "apply", "-auto-approve"])] if tree.dependency else []
        for folder, arguments in [*steps, (tree.unit, ["run", "--", "plan"])]:
            if (done := self._run(tree, folder, arguments)).returncode:
                return done.stderr
        variables = (entry.partition("=") for entry in (self._record / "environment").read_text().split("\0"))
        inputs = {name.removeprefix("TF_VAR_"): text for name, _, text in variables if name.startswith("TF_VAR_")}
        return Handed(inputs, {path.name: path.read_text() for path in (self._record / "files").glob("*.tf*")})

    def _run(self, tree: Tree, folder: str, arguments: list[str]) -> subprocess.CompletedProcess[str]:
        # A new network namespace has no way out.
        isolation = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
        environment = {"PATH": os.environ["PATH"], "HOME": str(self._record), "CHECKPOINT_DISABLE": "1"}
        environment |= {"TG_TF_PATH": str(self._recorder), "TG_NON_INTERACTIVE": "true", "TG_NO_COLOR": "true"}
        # Before Terragrunt 1.1, this is what turns autoinclude on.
        environment |= {"TG_EXPERIMENT": "stack-dependencies"} if "autoinclude" in tree.features else {}
        environment |= {**tree.process, **tree.table}
        command = [*isolation, self._program, *arguments]
        return subprocess.run(command, cwd=self._top / folder, env=environment, capture_output=True, text=True)
