"""Chooses the file for a new `moved` block and adds the block to it, for both fixes and `--write-moved`."""

import os
from collections.abc import Iterable, Mapping

from tfkeys.config.module import is_override_file
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.edit.generated import is_generated
from tfkeys.syntax.lines import newline_of

_SUFFIXES = (".tf", ".tofu")


def file_for_moves(snapshot: Snapshot, folder: str, rather_than_new: Iterable[str] = ()) -> str:
    """Choose the file for a module's new `moved` blocks: its `moved.tf`, or else a suitable one of `rather_than_new`.

    If there is neither, a new `moved.tf` is chosen.
    """
    # OpenTofu skips a `.tf` file that has a `.tofu` file of the same name beside it.
    name = "moved.tofu" if "moved.tofu" in snapshot.files.names(folder) else "moved.tf"
    while not _may_hold_moves(snapshot, os.path.join(folder, name)):
        name = f"own_{name}"
    if name in snapshot.files.names(folder):
        return os.path.join(folder, name)
    suitable = (
        path
        for path in rather_than_new
        if os.path.dirname(path) == folder and path.endswith(_SUFFIXES)
        if _may_hold_moves(snapshot, path)
    )
    return next(suitable, os.path.join(folder, name))


def _may_hold_moves(snapshot: Snapshot, path: str) -> bool:
    """Return whether `moved` blocks can go in this file.

    They cannot in an override file, a generated one or a shared one.
    """
    is_shared = os.path.islink(path) or len(snapshot.origin.repository.with_links([path])) > 1
    return not (is_shared or is_override_file(path) or is_generated(snapshot.files.lines(path).text))


def with_ending(snapshot: Snapshot, texts: Mapping[str, str], path: str, addition: str) -> dict[str, str]:
    """Return `texts` with `addition` appended to the file at `path`.

    A new file gets the line endings of its neighbours.
    """
    files, folder = snapshot.files, os.path.dirname(path)
    old = texts.get(path, files.lines(path).text)
    neighbour = min((name for name in files.names(folder) if name.endswith(_SUFFIXES)), default=path)
    newline = newline_of(old or files.lines(os.path.join(folder, neighbour)).text)
    start = old.rstrip("\r\n") + newline * 2 if old.strip() else ""
    return {**texts, path: start + addition.replace("\n", newline) + newline}
