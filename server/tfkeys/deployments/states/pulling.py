"""Reads remote state through the user's own `terraform` or `tofu`. State holds secrets, so it stays in memory."""

import os
import re
import subprocess
import threading

from tfkeys.config.state import parse_state
from tfkeys.deployments.names import DEFAULT
from tfkeys.deployments.options import Pulled
from tfkeys.paths import shown
from tfkeys.programs import ProgramError, find_program, run_program

_SECONDS_TO_WAIT = 120
_LISTED_WORKSPACE = re.compile(r"^[* ] ([\w.~$&+=:@-]+)\r?$", re.MULTILINE)
_HAS_NO_WORKSPACES = "workspaces not supported"
# When it cannot list the bucket, the S3 backend prints just `default` and succeeds. Only its log tells: newer releases
# warn, and Terraform 1.5 and older leave it to the debug log of the AWS library.
_LISTING_HAS_FAILED = re.compile(r"Unable to list non-default workspaces|s3/ListObjects(V2)? failed")


def pull_root(root: str, preferred_program: str, cancelled: threading.Event) -> Pulled:
    """Run `terraform state pull` for every workspace that the root's backend lists, and return the states or the
    failure.

    No other workspace is asked for, because asking could create it.
    """
    try:
        backend = _Backend(root, find_program(preferred_program), cancelled)
        texts = {name: backend.pull(name) for name in backend.workspaces()}
        return Pulled(root, {name: parse_state(text) if text else {} for name, text in texts.items()})
    except ProgramError as error:
        return Pulled(root, failure=str(error))
    except ValueError as error:
        return Pulled(root, failure=f"the state pulled in {shown(root)} cannot be used: {error}")


class _Backend:
    """The backend that `terraform init` has set up in a root's folder. Each method raises ProgramError."""

    def __init__(self, root: str, program: str, cancelled: threading.Event) -> None:
        self._root = root
        self._program = program
        self._name = os.path.splitext(os.path.basename(program))[0]
        self._cancelled = cancelled

    def workspaces(self) -> list[str]:
        done = self._run(["workspace", "list"], TF_LOG="debug")
        if done.returncode and _HAS_NO_WORKSPACES in done.stderr:
            return [DEFAULT]
        if _LISTING_HAS_FAILED.search(done.stderr):
            raise ProgramError(f"{self._described(done.args[1:])} could not list the bucket, so it may miss workspaces")
        names: list[str] = _LISTED_WORKSPACE.findall(self._output_of(done))
        if not names:
            raise ProgramError(f"{self._described(done.args[1:])} listed no workspace")
        return names

    def pull(self, workspace: str) -> str:
        """Return the state's JSON, which is empty if nothing was ever applied."""
        return self._output_of(self._run(["state", "pull"], TF_WORKSPACE=workspace)).strip()

    def _run(self, arguments: list[str], **variables: str) -> subprocess.CompletedProcess[str]:
        # The user's debug log would put the state on disk.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_LOG")}
        try:
            command = [self._program, *arguments]
            return run_program(command, self._root, environment | variables, _SECONDS_TO_WAIT, self._cancelled)
        except ProgramError as error:
            raise ProgramError(f"{self._described(arguments)} failed: {error}") from None

    def _output_of(self, done: subprocess.CompletedProcess[str]) -> str:
        if done.returncode:
            # What it printed can quote the backend's credentials, or the state.
            cure = f"run it there to see why (it needs `{self._name} init` and credentials)"
            raise ProgramError(f"{self._described(done.args[1:])} failed; {cure}")
        return done.stdout

    def _described(self, arguments: list[str]) -> str:
        return f"`{self._name} {' '.join(arguments)}` in {shown(self._root)}"
