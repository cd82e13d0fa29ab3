"""Finds state files on disk: those that the user names, and those that the local backend keeps beside a root."""

import os
from contextlib import suppress

from tfkeys.config.state import State, parse_state
from tfkeys.deployments.names import DEFAULT
from tfkeys.files.disk import InputError, Unreadable
from tfkeys.files.view import Files, from_files
from tfkeys.paths import shown

_STATE_FILE = "terraform.tfstate"
_WORKSPACES_FOLDER = "terraform.tfstate.d"


@from_files
def read_state(files: Files, path: str) -> State:
    """Read and parse a state file. Raise InputError if that fails."""
    return files.load(path, "state", parse_state)


def read_local_state(files: Files, path: str) -> State:
    """Read a state that tfkeys found beside a root.

    Raise InputError if it is a link that leads out of the repository.
    """
    if not files.may_read(files.real(path)):
        raise InputError(f"{shown(path)} is a link out of the repository; pass it with --state")
    return read_state(files, path)


def has_local_state(files: Files, root: str) -> bool:
    present = files.entries(root).is_folder
    return _WORKSPACES_FOLDER in present or (_STATE_FILE in present and _has_content(files, root, _STATE_FILE))


def local_state_paths(files: Files, root: str) -> dict[str, str]:
    """Return the path of each local state file that is not empty, by the name of its workspace. Raises InputError."""
    folder = os.path.join(root, _WORKSPACES_FOLDER)
    paths = {DEFAULT: os.path.join(root, _STATE_FILE)}
    for inner in files.walk(folder, lambda path: os.path.dirname(path) == folder):
        if failure := files.entries(inner).failure:
            raise InputError(f"cannot list the local states in {shown(inner)}: {failure}")
    paths |= {name: os.path.join(folder, name, _STATE_FILE) for name in files.entries(folder).is_folder}
    return {workspace: path for workspace, path in paths.items() if _has_content(files, path)}


def other_state_paths(files: Files, root: str) -> list[str]:
    """Return the state files that commands such as `terraform apply -state=prod.tfstate` leave in a root."""
    names = sorted(name for name in files.names(root) if name.endswith(".tfstate") and name != _STATE_FILE)
    return [os.path.join(root, name) for name in names if _has_content(files, root, name)]


def was_initialised_with_a_backend(files: Files, root: str, data_folder: str) -> bool:
    """Return whether `terraform init` has set up a backend, whose block may be in a file that a script writes
    for each run.
    """
    with suppress(Unreadable):
        return '"backend"' in (files.text(os.path.join(root, data_folder, _STATE_FILE)) or "")
    return True


def _has_content(files: Files, *parts: str) -> bool:
    """Return whether a state file exists and is not empty.

    Terraform leaves an empty one when a state moves to a backend.

    A broken link also counts, since it may have led to a state.
    """
    status = files.status(os.path.join(*parts))
    return status is not None and (status.size > 0 or not status.mode)
