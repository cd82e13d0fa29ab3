"""Builds the command line that applies one deployment, as its user would type it."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence

from tfkeys.config.addresses import variable_address
from tfkeys.config.deployments import Assignment, Deployment
from tfkeys.deployments.input_places import home_of
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.variables import declaration
from tfkeys.paths import relative, shown
from tfkeys.syntax.secrets import is_named_like_a_secret


def apply_command(snapshot: Snapshot, deployment: Deployment, arguments: Sequence[str]) -> str:
    """Return the shell command that applies one deployment, such as `cd live && terraform apply -var-file prod.tfvars`.

    It is for a POSIX shell in tfkeys' working directory. It includes the deployment's var files and workspace, without
    which the apply would change some other environment.
    """
    folder = home_of(deployment)
    program = "terragrunt" if deployment.unit else snapshot.plan(deployment).engine.product
    words = [program, "apply", *_inputs(snapshot, deployment, folder), *map(shlex.quote, arguments)]
    if deployment.workspace:
        words.insert(0, f"TF_WORKSPACE={shlex.quote(deployment.workspace)}")
    if (unit := snapshot.unit_of(deployment)) and unit.environment.env:
        words[:0] = ["env", *(_environment_variable(*entry) for entry in unit.environment.env.items())]
    if (way := shown(folder)) != ".":
        words.insert(0, f"cd {shlex.quote(f'./{way}' if way.startswith('-') else way)} &&")
    return " ".join(words)


def _inputs(snapshot: Snapshot, deployment: Deployment, folder: str) -> Iterator[str]:
    """Yield the `-var-file` and `-var` options, quoted, and in the order in which they override each other."""
    root, used = snapshot.plan(deployment).root.module, snapshot.inputs(deployment).var_files
    for given in (*deployment.var_files, *deployment.variables, *snapshot.options.inputs):
        if not isinstance(given, Assignment):
            if (path := os.path.normpath(os.path.join(folder, given))) in used:
                # Terragrunt runs Terraform in a folder of its own, where a relative path would lead elsewhere.
                yield f"-var-file {shlex.quote(path if deployment.unit else relative(path, folder))}"
        elif declared := declaration(root, variable_address(given.name)):
            is_public = given in deployment.variables and not (declared.marks or is_named_like_a_secret(given.name))
            yield f"-var {_written_out(given) if is_public else _from_the_shell(given.name, f'TF_VAR_{given.name}')}"


def _environment_variable(name: str, value: str) -> str:
    return _from_the_shell(name, name) if is_named_like_a_secret(name) else shlex.quote(f"{name}={value}")


def _written_out(given: Assignment) -> str:
    if isinstance(given.value, str):
        return shlex.quote(f"{given.name}={given.value}")
    # JSON is HCL, once its strings cannot be taken for templates.
    text = json.dumps(given.value, ensure_ascii=False).replace("${", "$${").replace("%{", "%%{")
    return shlex.quote(f"{given.name}={text}")


def _from_the_shell(name: str, shell_variable: str) -> str:
    """Write an assignment that takes its value from a variable of the shell, so that no secret is printed.

    The shell stops with a message unless the user has set that variable. This also keeps a stand-in for a secret in
    `.tfkeys.toml` from being applied.
    """
    shell_variable = re.sub(r"[^A-Za-z0-9]", "_", shell_variable)
    return f'{shlex.quote(name)}="${{{shell_variable}:?}}"'
