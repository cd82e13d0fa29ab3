"""The options that the command line or the editor gives for analysing the roots. They override `.tfkeys.toml`."""

import os
import sys
from collections.abc import Mapping
from typing import NamedTuple

from tfkeys.config.deployments import Assignment
from tfkeys.config.state import State
from tfkeys.engines import Engine


class Who(NamedTuple):
    """The user's selector for deployments: a root's folder, a deployment's name, or `ROOT:NAME`.

    An empty one selects all.
    """

    text: str = ""
    # Where a relative folder starts.
    base: str = ""


class Pulled:
    """The states pulled from one root's backend, by workspace, or the reason why they could not be read."""

    def __init__(self, root: str, by_workspace: Mapping[str, State] = {}, failure: str = "") -> None:
        self.root = root
        self.by_workspace = by_workspace
        self.failure = failure


class StateOptions(NamedTuple):
    """What the user has said about deployed state: state files, deployments with nothing deployed, and pulled
    states.
    """

    # Each state file, with whose it is. If the user does not say, a relative path is looked for in each root.
    given: tuple[tuple[Who, str], ...] = ()
    not_deployed: tuple[Who, ...] = ()
    pulled: tuple[Pulled, ...] = ()


class Options(NamedTuple):
    """The user's options for one run, such as var files, the workspace and the Terraform release.

    A relative path in them is looked for in each root, and applies to the roots that have it.
    """

    engine: Engine | None = None
    # Var files and single variables. As in Terraform, the later wins.
    inputs: tuple[str | Assignment, ...] = ()
    provider_schemas: tuple[str, ...] = ()
    rules: Mapping[str, str] = {}
    # Globs of the environments to judge. With none, all are judged.
    environments: tuple[str, ...] = ()
    process_environment: Mapping[str, str] = {}
    # It may hold placeholders, and replaces the workspace of every deployment.
    workspace: str | None = None
    # The git revision that is taken to be deployed.
    base: str | None = None
    states: StateOptions = StateOptions()
    # True on the command line, where naming a module's folder and giving its inputs asks for that module.
    names_roots: bool = False

    @property
    def data_folder(self) -> str:
        """Return the folder where `terraform init` puts its downloads: `TF_DATA_DIR`, or `.terraform` in the root."""
        return self.process_environment.get("TF_DATA_DIR") or ".terraform"


def terraform_environment() -> dict[str, str]:
    """Return the environment variables of this process.

    Terraform reads some, and Terragrunt's `get_env()` may read any.
    """
    found = dict(os.environ)
    if sys.platform == "win32":
        import nt

        # `os.environ` puts names in upper case there, but Terraform tells TF_VAR_name from TF_VAR_NAME.
        found = {name: value for name, value in found.items() if not name.startswith("TF_VAR_")}
        found |= {name: value for name, value in nt.environ.items() if name.startswith("TF_VAR_")}
    return found
