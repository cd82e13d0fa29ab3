"""Reading remote state through the user's own `terraform` or `tofu`. State holds secrets, so it stays in memory."""

import os
import re
import shutil
import subprocess

from tfkeys.workspace.disk import InputError, shown

_PROGRAMS = ("terraform", "tofu")
_SECONDS_TO_WAIT = 120


class Backend:
    """The backend that `terraform init` has set up in a root's folder."""

    def __init__(self, root: str, preferred_program: str) -> None:
        """Raises InputError if neither program is installed."""
        self._root = root
        found = {name: path for name in (preferred_program, *_PROGRAMS) if (path := shutil.which(name))}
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
