"""Paths on every system: several drives, and disks that ignore case."""

import os
from contextlib import suppress


def relative(path: str, start: str = os.curdir) -> str:
    """With forward slashes. It stays absolute if it is on another drive, or the working directory has gone."""
    with suppress(ValueError, OSError):
        path = os.path.relpath(path, start)
    return path.replace(os.sep, "/")


def real_path(path: str) -> str:
    """The one spelling of a path: links resolved and, on a disk that ignores case, each name as it is stored."""
    return _as_stored(os.path.realpath(path))


def _as_stored(path: str) -> str:
    # Where case matters, this one look settles it.
    if path == path.swapcase() or not os.path.lexists(path.swapcase()):
        return path
    parent, name = os.path.split(path)
    if not name:
        return path
    with suppress(OSError):
        if name not in (names := os.listdir(parent)):
            name = next((stored for stored in names if stored.casefold() == name.casefold()), name)
    return os.path.join(_as_stored(parent), name)


def without_download_folder(path: str) -> str:
    """`vpc/main.tf` for a file of a module that was downloaded here, or to somewhere outside, such as the cache."""
    before, _, inside = path.rpartition(".terraform/modules/")
    return inside if not before or before.startswith("../") or os.path.isabs(before) else path
