"""Asks git what the disk does not show: which files it tracks, and which a checkout has left out.

The library that reads git takes longer to import than most checks take, so each question first looks for a sign that
the answer could be yes.
"""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.config.module import is_config_file
from tfkeys.files.disk import InputError, Unreadable
from tfkeys.files.view import Files, from_files
from tfkeys.paths import is_within, repository_of
from tfkeys.terragrunt.files import UNIT_FILES

_MAX_FOLDERS_SEARCHED = 2000
_REMOTE_URL = re.compile(r'^\[remote [^\[]*?^\s*url\s*=\s*"?([^\s"]+)', re.MULTILINE)
_SUBMODULE_PATH = re.compile(r"^\s*path\s*=\s*\"?(.+?)\"?\s*$", re.MULTILINE)


class Differences(NamedTuple):
    """How a revision differs from the files on the disk."""

    # The revision's text of each file that differs, by absolute path. None for a file that it does not have.
    texts: dict[str, str | None]
    # What differs, but could not be read from history, with the reason.
    unread: dict[str, str]


def differences_from(name: str, folders: Sequence[str]) -> tuple[str, Differences]:
    """Compare a git revision with the files on disk. Return a label for the revision, and the files that differ.

    Raises InputError if the revision cannot be read.
    """
    from tfkeys.files.revisions import Revision

    found, labels = Differences({}, {}), []
    for folder in {repository_of(folder) or folder for folder in folders}:
        revision = Revision(folder, name)
        texts, unread = revision.differences()
        found.texts.update(texts)
        found.unread.update(unread)
        labels.append(revision.commit_id[:7])
    is_named = len(labels) > 1 or name.startswith(labels[0])
    return name if is_named else f"{name} ({labels[0]})", found


def holds_tracked_module(files: Files, folder: str) -> bool:
    """Return whether git tracks any Terraform file in or below a folder.

    `.gitignore` does not apply to tracked files.
    """
    top = repository_of(folder)
    return top is not None and _may_hold_module(folder) and folder in _tracked_folders(files, top)


def _may_hold_module(folder: str) -> bool:
    # Build output changes all the time, so this search is left out of what the editor watches.
    for count, (_, _, names) in enumerate(os.walk(folder)):
        if count == _MAX_FOLDERS_SEARCHED or any(map(_is_part_of_module, names)):
            return True
    return False


def _is_part_of_module(name: str) -> bool:
    return is_config_file(name) or name in UNIT_FILES


@from_files
def _tracked_folders(files: Files, top: str) -> set[str]:
    if not files.status(_in_git_folder(files, top, "index")):
        return set()
    from tfkeys.files.revisions import tracked_files

    paths = (path.split("/") for path in tracked_files(top))
    modules = {tuple(folders) for *folders, name in paths if _is_part_of_module(name)}
    return {os.path.join(top, *folders[:depth]) for folders in modules for depth in range(1, len(folders) + 1)}


def is_not_checked_out(files: Files, path: str) -> bool:
    """Return whether a missing path may exist in a full checkout, because a submodule or a sparse checkout
    leaves it out.
    """
    top = repository_of(os.path.dirname(path))
    if top is None:
        return False
    if any(is_within(path, submodule) for submodule in absent_submodules(files, top)):
        return True
    try:
        return any(is_within(absent, path) for absent in outside_sparse_checkout(files, top, _no_text))
    except InputError:
        return True


def _no_text(name: str) -> bool:
    return False


@from_files
def absent_submodules(files: Files, top: str) -> list[str]:
    """Return the folders of the git submodules that are not checked out."""
    with suppress(Unreadable):
        listed = _SUBMODULE_PATH.findall(files.text(os.path.join(top, ".gitmodules")) or "")
        folders = (os.path.normpath(os.path.join(top, path)) for path in listed)
        return [folder for folder in folders if not files.entries(folder).is_folder]
    return []


@from_files
def outside_sparse_checkout(files: Files, top: str, is_wanted: Callable[[str], bool]) -> dict[str, str | None]:
    """Return the files that a sparse checkout leaves out, with the text of those whose name `is_wanted` accepts.

    Raises InputError if the repository cannot be read.
    """
    if not files.status(_in_git_folder(files, top, "info", "sparse-checkout")):
        return {}
    from tfkeys.files.revisions import Revision

    files.status(_in_git_folder(files, top, "index"))
    return Revision(top, "HEAD").outside_sparse_checkout(is_wanted)


@from_files
def remote_urls(files: Files, top: str) -> list[str]:
    """Return the URLs of the git repository's remotes, read from its config file."""
    with suppress(Unreadable):
        # A linked worktree shares the settings of the repository that it belongs to.
        common = (files.text(_in_git_folder(files, top, "commondir")) or "").strip()
        return _REMOTE_URL.findall(files.text(_in_git_folder(files, top, common, "config")) or "")
    return []


def _in_git_folder(files: Files, top: str, *names: str) -> str:
    folder = os.path.join(top, ".git")
    # In a linked worktree or a submodule, `.git` is a file that says where the folder is.
    with suppress(Unreadable):
        if ".git" in files.names(top):
            folder = os.path.join(top, (files.text(folder) or "").removeprefix("gitdir:").strip())
    return os.path.join(folder, *names)
