"""Paths on every system: several drives, and disks that ignore case."""

import os
from collections.abc import Collection
from contextlib import suppress


def relative(path: str, start: str = os.curdir) -> str:
    """With forward slashes. It stays absolute if it is on another drive, or the working directory has gone."""
    with suppress(ValueError, OSError):
        path = os.path.relpath(path, start)
    return path.replace(os.sep, "/")


def shown(path: str) -> str:
    """A path as messages show it: from the working directory, with forward slashes."""
    return relative(path)


def canonical(path: str) -> str:
    """One spelling for each file. A symlinked file keeps its own name, since its folder says whose it is."""
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(real_path(folder), name)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def outermost(folders: Collection[str]) -> tuple[str, ...]:
    """The folders that lie in none of the others."""
    return tuple(sorted({it for it in folders if not any(it != other and is_within(it, other) for other in folders)}))


def lineage(folder: str) -> list[str]:
    """The folder and those above it, up to its repository's top if it is in one."""
    found = [folder]
    while not _is_repository(found[-1]) and os.path.dirname(found[-1]) != found[-1]:
        found.append(os.path.dirname(found[-1]))
    return found


def _is_repository(folder: str) -> bool:
    # A module that Terragrunt has cloned belongs to the repository of its unit.
    return os.path.lexists(os.path.join(folder, ".git")) and ".terragrunt-cache" not in folder.split(os.sep)


def repository_of(folder: str) -> str | None:
    """The top of the git repository that holds a folder, if one does."""
    top = lineage(folder)[-1]
    return top if os.path.lexists(os.path.join(top, ".git")) else None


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


def is_kept_with_modules(folder: str) -> bool:
    """Whether a folder lies where repositories keep their reusable modules: at any depth below `modules/`."""
    above = lineage(folder)[1:-1] if repository_of(folder) else lineage(folder)[1:3]
    return any(os.path.basename(parent) in ("modules", "_modules") for parent in above)
