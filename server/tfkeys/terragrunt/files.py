"""How a unit reaches the files around it."""

import os
from typing import Protocol

from tfkeys.functions.context import FileAccess
from tfkeys.syntax.outline import SourceFile

UNIT_FILES = ("terragrunt.hcl", "terragrunt.hcl.json")


class UnitFiles(Protocol):
    """Every path is absolute. Each method raises OutOfReach for one that tfkeys may not read."""

    def parsed(self, path: str) -> SourceFile | None:
        """None if there is no such file."""

    def exists(self, path: str) -> bool:
        """Whether there is a file or a folder."""

    def subfolders(self, folder: str) -> list[str]:
        """Their names, in order."""

    def repository(self, folder: str) -> str | None:
        """The top of the git repository that holds the folder."""

    def seen_from(self, folder: str) -> FileAccess:
        """What `file()` and `fileset()` see when relative paths start at the folder."""


def joined(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path))
