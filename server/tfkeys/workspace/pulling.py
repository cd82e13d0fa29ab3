"""Reading remote state through the user's own `terraform` or `tofu`. State holds secrets, so it stays in memory."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection

from tfkeys.config.state import State, parse_state
from tfkeys.workspace.disk import InputError, shown
from tfkeys.workspace.state_options import Pulled

_PROGRAMS = ("terraform", "tofu")
_SECONDS_TO_WAIT = 120


def pull_root(root: str, program: str, wanted: Collection[str]) -> Pulled:
    """The states of the wanted workspaces, and of any other that the backend lists."""
    try:
        backend = _Backend(root, program)
        existing = backend.workspaces()
        # Asking for a workspace that does not exist could create it.
        states: dict[str, State] = {name: {} for name in wanted if existing and name not in existing}
        for name in existing or sorted(wanted):
            text = backend.pull(name)
            states[name] = parse_state(text) if text else {}
    except InputError as error:
        return Pulled(failure=str(error))
    except ValueError as error:
        return Pulled(failure=f"the state pulled in {shown(root)} cannot be used: {error}")
    return Pulled(states)


class _Backend:
    """The backend that `terraform init` has set up in a root's folder."""

    def __init__(self, root: str, preferred_program: str) -> None:
        """Raises InputError if neither program is installed."""
        self._root = root
        found = {name: path for name in (preferred_program, *_PROGRAMS) if (path := shutil.which(name))}
        # Windows also looks in the working directory, where a repository could have put anything.
        found = {name: path for name, path in found.items() if os.path.dirname(path) not in ("", os.curdir)}
        if not found:
            raise InputError("neither terraform nor tofu is on PATH")
        self._name, path = next(iter(found.items()))
        # PATH may have relative entries, and the program runs in another folder.
        self._program = os.path.abspath(path)

    def workspaces(self) -> list[str] | None:
        """None if the backend does not say, as `http` does not."""
        try:
            listing = self._run("workspace", "list")
        except InputError:
            return None
        return re.findall(r"^[* ] ([\w.~$&+=:@-]+)\r?$", listing, re.MULTILINE) or None

    def pull(self, workspace: str) -> str:
        """The state's JSON, which is empty if nothing was ever applied. Raises InputError."""
        return self._run("state", "pull", TF_WORKSPACE=workspace).strip()

    def _run(self, *arguments: str, **variables: str) -> str:
        what = f"`{self._name} {' '.join(arguments)}` in {shown(self._root)}"
        # A debug log would put the state on disk.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_LOG")}
        try:
            done = subprocess.run(
                [self._program, *arguments],
                cwd=self._root,
                env=environment | variables | {"TF_INPUT": "0", "CHECKPOINT_DISABLE": "1"},
                # In the language server, standard input carries the protocol.
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS_TO_WAIT,
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"{what} did not finish in {_SECONDS_TO_WAIT} seconds") from None
        except OSError as error:
            raise InputError(f"cannot run {what}: {error.strerror}") from None
        if done.returncode:
            # What it printed can quote the backend's credentials, or the state.
            raise InputError(f"{what} failed; run it there to see why (it needs `{self._name} init` and credentials)")
        return done.stdout
