"""States on disk: those that the user gives, and those that the local backend keeps beside a root."""

import os
from contextlib import suppress

from tfkeys.config.state import State, parse_state
from tfkeys.workspace.disk import InputError, Unreadable, load, read_text, shown
from tfkeys.workspace.documents import Documents
from tfkeys.workspace.known_deployments import DEFAULT

_STATE_FILE = "terraform.tfstate"
_WORKSPACES_FOLDER = "terraform.tfstate.d"


class StateFiles:
    """Reads each once, and can tell when an apply has changed one since."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._states: dict[str, State] = {}
        self._stamps: dict[str, tuple[int, int] | None] = {}

    @property
    def are_unchanged(self) -> bool:
        return all(_stamp(path) == stamp for path, stamp in self._stamps.items())

    def read(self, path: str) -> State:
        """Raises InputError."""
        if path not in self._states:
            self._watch(path)
            self._states[path] = load(path, "state", parse_state)
        return self._states[path]

    def local_paths(self, root: str) -> dict[str, str]:
        """By workspace."""
        others, paths = os.path.join(root, _WORKSPACES_FOLDER), {DEFAULT: os.path.join(root, _STATE_FILE)}
        if self._watch(others):
            with suppress(NotADirectoryError):
                paths |= {name: os.path.join(others, name, _STATE_FILE) for name in sorted(os.listdir(others))}
        # Terraform leaves an empty file behind when state moves to a backend.
        return {name: path for name, path in paths.items() if (stamp := self._watch(path)) and stamp[1]}

    def other_local_paths(self, root: str) -> list[str]:
        """Those that `terraform apply -state=prod.tfstate` leaves."""
        self._watch(root)
        names = sorted(
            name for name in self._documents.names(root) if name.endswith(".tfstate") and name != _STATE_FILE
        )
        paths = [os.path.join(root, name) for name in names]
        return [path for path in paths if (stamp := self._watch(path)) and stamp[1]]

    def read_local(self, path: str) -> State:
        """Raises InputError."""
        if not self._documents.may_read(os.path.realpath(path)):
            raise InputError(f"{shown(path)} is a link out of the repository; pass it with --state")
        return self.read(path)

    def was_initialised_with_a_backend(self, root: str) -> bool:
        """The `backend` block may be in a file that a script writes before each run."""
        path = os.path.join(root, ".terraform", _STATE_FILE)
        with suppress(Unreadable):
            return bool(self._watch(path)) and '"backend"' in (read_text(path) or "")
        return True

    def _watch(self, path: str) -> tuple[int, int] | None:
        return self._stamps.setdefault(path, _stamp(path))


def _stamp(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_mtime_ns, status.st_size
    return None
