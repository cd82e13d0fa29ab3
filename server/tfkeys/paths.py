"""Helpers for file paths that also work with several drives, and on disks that ignore case."""

import os
from collections.abc import Collection
from contextlib import suppress


def relative(path: str, start: str = os.curdir) -> str:
    """Return `path` relative to `start`, with forward slashes.

    It stays absolute if it is on another drive, or if the working directory has been deleted.
    """
    with suppress(ValueError, OSError):
        path = os.path.relpath(path, start)
    return path.replace(os.sep, "/")


def shown(path: str) -> str:
    """Return a path as messages show it: from the working directory, with forward slashes."""
    return relative(path)


def canonical(path: str) -> str:
    """Return an absolute path that is the same for every way of naming a file.

    Links to folders are resolved. A link to a file is not, because the folder that holds it says which module it is in.
    """
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(real_path(folder), name)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def outermost(folders: Collection[str]) -> tuple[str, ...]:
    """Return the folders that are not inside any of the others."""
    return tuple(
        sorted(
            {folder for folder in folders if not any(folder != other and is_within(folder, other) for other in folders)}
        )
    )


def lineage(folder: str) -> list[str]:
    """Return the folder and its parents, nearest first, up to the top of its git repository or of the file system."""
    found = [folder]
    while not _is_repository(found[-1]) and os.path.dirname(found[-1]) != found[-1]:
        found.append(os.path.dirname(found[-1]))
    return found


def _is_repository(folder: str) -> bool:
    # A module that Terragrunt has cloned belongs to the repository of its unit.
    return os.path.lexists(os.path.join(folder, ".git")) and ".terragrunt-cache" not in folder.split(os.sep)


def repository_of(folder: str) -> str | None:
    """Return the top folder of the git repository that holds `folder`, or None if it is in no repository."""
    top = lineage(folder)[-1]
    return top if os.path.lexists(os.path.join(top, ".git")) else None


def real_path(path: str) -> str:
    """Return the path with links resolved and, on a disk that ignores case, with each name in the case it is
    stored in.
    """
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
    """Shorten the path of a downloaded module's file for display: `.terraform/modules/vpc/main.tf` gives `vpc/main.tf`.

    This applies to downloads in the working directory or outside it, such as in the cache, but not in a subfolder.
    """
    before, _, inside = path.rpartition(".terraform/modules/")
    return inside if not before or before.startswith("../") or os.path.isabs(before) else path


def is_kept_with_modules(folder: str) -> bool:
    """Return whether a folder lies where repositories keep their reusable modules: at any depth below `modules/`."""
    above = lineage(folder)[1:-1] if repository_of(folder) else lineage(folder)[1:3]
    return any(os.path.basename(parent) in ("modules", "_modules") for parent in above)
