"""Gives `file()`, `fileset()` and `templatefile()` their files.

Each class implements `functions.context.FileAccess`.
"""

import os
import stat
from typing import NamedTuple

from tfkeys.files.checkout import is_not_checked_out
from tfkeys.files.disk import Unreadable
from tfkeys.files.view import Files, from_files
from tfkeys.functions.context import OutOfReach
from tfkeys.paths import relative
from tfkeys.values.errors import ErrorKind, EvalError, LimitError

_MAX_LISTED = 100_000


class NoFiles:
    """File access that reaches no file.

    Validation uses it, being shared by roots that would each resolve a path differently.
    """

    def read(self, path: str) -> bytes | None:
        raise OutOfReach

    def walk(self, path: str) -> list[str]:
        raise OutOfReach

    def absolute(self, path: str) -> str:
        raise OutOfReach


class RootFiles(NamedTuple):
    """File access for functions such as `file()` in one root module. Relative paths start at the root's folder."""

    root: str
    files: Files

    def absolute(self, path: str) -> str:
        return os.path.abspath(os.path.join(self.root, path)).replace(os.sep, "/")

    def read(self, path: str) -> bytes | None:
        real = self._real(path)
        try:
            content = self.files.content(real)
        except Unreadable:
            if stat.S_ISDIR(_mode_of(self.files, real)):
                raise EvalError(ErrorKind.FUNCTION_CALL, "a folder is not a file") from None
            raise OutOfReach from None
        if content is None and is_not_checked_out(self.files, real):
            raise OutOfReach
        return content

    def walk(self, path: str) -> list[str]:
        found = _files_under(self.files, self._real(path))
        if found is None:
            raise OutOfReach
        if len(found) > _MAX_LISTED:
            raise LimitError(f"fileset() would list more than {_MAX_LISTED:,} files")
        return found

    def _real(self, path: str) -> str:
        if path.startswith("~") or "\0" in path:
            raise OutOfReach
        real = self.files.real(os.path.join(self.root, path))
        # What is read can become an instance's key, and so be printed. These hold credentials.
        private = ".git" in real.split(os.sep) or ".tfstate" in os.path.basename(real)
        if private or not self.files.may_read(real):
            raise OutOfReach
        return real


@from_files
def _files_under(files: Files, top: str) -> list[str] | None:
    """List the regular files at any depth below `top`, relative to it.

    Return None if Terraform may find others there.
    """
    if is_not_checked_out(files, top):
        return None
    found: list[str] = []
    for folder in files.walk(top):
        if files.entries(folder).failure:
            return None
        for path in (os.path.join(folder, name) for name in files.names(folder)):
            if files.overlay.has(path) or os.path.isfile(path):
                found.append(relative(path, top))
            elif os.path.isdir(path):
                # Terraform follows a linked folder, which may lead anywhere.
                return None
        if len(found) > _MAX_LISTED:
            break
    return sorted(found)


def _mode_of(files: Files, path: str) -> int:
    status = files.status(path)
    return status.mode if status else 0


class CopiedFiles(NamedTuple):
    """File access for functions such as `file()` in a Terragrunt unit, whose own files are copied over the module's."""

    module: RootFiles
    unit_folder: str

    def absolute(self, path: str) -> str:
        return self.module.absolute(path)

    def read(self, path: str) -> bytes | None:
        for candidate in self._candidates(path):
            if (content := self.module.read(candidate)) is not None:
                return content
        # A `generate` block or a hook may write it.
        raise OutOfReach

    def walk(self, path: str) -> list[str]:
        names = {name for candidate in self._candidates(path) for name in self.module.walk(candidate)}
        return sorted(name for name in names if not name.startswith(".terragrunt-cache/"))

    def _candidates(self, path: str) -> list[str]:
        is_copied = not (os.path.isabs(path) or os.path.normpath(path).startswith(("..", "~")))
        return [os.path.join(self.unit_folder, path), path] if is_copied else [path]
