"""Builds the command line that applies one deployment, as its user would type it."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence

from tfkeys.config.addresses import variable_address
from tfkeys.config.deployments import Assignment, Deployment
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.variables import declaration
from tfkeys.paths import relative, shown


def apply_command(snapshot: Snapshot, deployment: Deployment, arguments: Sequence[str]) -> str:
    """Return the shell command that applies one deployment, such as `cd live && terraform apply -var-file prod.tfvars`.

    It is for a POSIX shell in tfkeys' working directory. It includes the deployment's var files and workspace, without
    which the apply would change some other environment.
    """
    folder = os.path.dirname(deployment.unit) if deployment.unit else deployment.root
    program = "terragrunt" if deployment.unit else snapshot.plan(deployment).engine.product
    words = [program, "apply", *_inputs(snapshot, deployment, folder), *map(shlex.quote, arguments)]
    if deployment.workspace:
        words.insert(0, f"TF_WORKSPACE={shlex.quote(deployment.workspace)}")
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
            is_public = given in deployment.variables and not declared.marks
            yield f"-var {_written_out(given) if is_public else _from_the_shell(given.name)}"


def _written_out(given: Assignment) -> str:
    if isinstance(given.value, str):
        return shlex.quote(f"{given.name}={given.value}")
    # JSON is HCL, once its strings cannot be taken for templates.
    text = json.dumps(given.value, ensure_ascii=False).replace("${", "$${").replace("%{", "%%{")
    return shlex.quote(f"{given.name}={text}")


def _from_the_shell(name: str) -> str:
    """Write a `-var` assignment that takes its value from the shell's `TF_VAR_name`, so that no secret is printed.

    The shell stops with a message unless the user has set that variable.
    """
    shell_variable = re.sub(r"[^A-Za-z0-9]", "_", name)
    return f'{shlex.quote(name)}="${{TF_VAR_{shell_variable}:?}}"'
