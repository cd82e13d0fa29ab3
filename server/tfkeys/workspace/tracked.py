"""The folders whose Terraform files git tracks. A `.gitignore` has no say over those."""

import os
from functools import lru_cache

from tfkeys.config.module import is_config_file
from tfkeys.terragrunt.files import UNIT_FILES
from tfkeys.workspace.disk import repository_of

_MAX_FOLDERS_SEARCHED = 2000


def holds_tracked_module(folder: str) -> bool:
    """At any depth."""
    top = repository_of(folder)
    # Reading the index takes longer than most checks, and most ignored folders plainly hold no module.
    if top is None or not _may_hold_module(folder):
        return False
    # In a linked worktree `.git` is a file, and says nothing of when the index changed.
    index = os.path.join(top, ".git", "index")
    if os.path.isfile(index):
        return folder in _tracked_folders(top, os.stat(index).st_mtime_ns)
    return os.path.isfile(os.path.join(top, ".git")) and folder in _tracked_folders(top, 0)


def _may_hold_module(folder: str) -> bool:
    for count, (_, _, names) in enumerate(os.walk(folder)):
        if count == _MAX_FOLDERS_SEARCHED or any(map(_is_part_of_module, names)):
            return True
    return False


def _is_part_of_module(name: str) -> bool:
    return is_config_file(name) or name in UNIT_FILES


@lru_cache(maxsize=4)
def _tracked_folders(top: str, _changed_at: int) -> set[str]:
    from dulwich.repo import Repo

    try:
        with Repo(top) as repository:
            paths = [os.fsdecode(path).split("/") for path in repository.open_index()]
    except Exception:
        # A damaged repository fails in many ways, and then `.gitignore` is all that there is to go on.
        return set()
    modules = {tuple(folders) for *folders, name in paths if _is_part_of_module(name)}
    return {os.path.join(top, *folders[:depth]) for folders in modules for depth in range(1, len(folders) + 1)}
