"""Lets a Terragrunt unit read the files around it, including those that a stack would copy."""

import os
from typing import NamedTuple, Protocol

from tfkeys.functions.context import FileAccess
from tfkeys.paths import is_within
from tfkeys.syntax.outline import SourceFile

UNIT_FILES = ("terragrunt.hcl", "terragrunt.hcl.json")
STACK_FILE = "terragrunt.stack.hcl"
# The folder in which Terragrunt creates the units of a stack.
STACK_FOLDER = ".terragrunt-stack"


class UnitFiles(Protocol):
    """The interface through which a Terragrunt unit reads files.

    Every path is absolute. Each method raises OutOfReach for one that tfkeys may not read.
    """

    def parsed(self, path: str) -> SourceFile | None:
        """Return the parsed file, or None if it does not exist."""

    def exists(self, path: str) -> bool:
        """Return whether there is a file or a folder."""

    def subfolders(self, folder: str) -> list[str]:
        """Return the sorted names of a folder's subfolders."""

    def repository(self, folder: str) -> str | None:
        """Return the top of the git repository that holds the folder."""

    def remotes(self, repository: str) -> list[str]:
        """Return the URLs of a repository's git remotes."""

    def seen_from(self, folder: str) -> FileAccess:
        """Return what `file()` and `fileset()` see when relative paths start at the folder."""


class Copies(NamedTuple):
    """The folders that a stack would copy. tfkeys copies nothing, and reads each file where its original is."""

    # Each copy with its original, the innermost copy first.
    folders: tuple[tuple[str, str], ...] = ()

    def original(self, path: str) -> str:
        for copy, original in self.folders:
            if is_within(path, copy):
                return original + path[len(copy) :]
        return path

    def with_copy(self, copy: str, original: str) -> "Copies":
        return Copies(((copy, original), *self.folders))


class FilesOfCopies(NamedTuple):
    """The files that `file()` and the like can read from a Terragrunt file in `folder`.

    A stack makes its units by copying template folders. tfkeys copies nothing, so it reads the template in their place.
    """

    files: UnitFiles
    copies: Copies
    folder: str

    def read(self, path: str) -> bytes | None:
        return self.files.seen_from(self.folder).read(self.original(path))

    def walk(self, path: str) -> list[str]:
        return self.files.seen_from(self.folder).walk(self.original(path))

    def absolute(self, path: str) -> str:
        return self.files.seen_from(self.folder).absolute(path)

    def original(self, path: str) -> str:
        return path if path.startswith("~") else self.copies.original(joined(self.folder, path))


def joined(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path))
