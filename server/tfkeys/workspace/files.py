"""What `file()`, `fileset()` and `templatefile()` can reach."""

import os

from tfkeys.evaluation.memo import Memo
from tfkeys.functions.context import OutOfReach
from tfkeys.paths import real_path, relative
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.workspace.disk import Unreadable, is_within, read_bytes
from tfkeys.workspace.documents import Documents

_MAX_LISTED = 100_000


class NoFiles:
    """For validation, which is shared by roots that would each resolve a path differently."""

    def read(self, path: str) -> bytes | None:
        raise OutOfReach

    def walk(self, path: str) -> list[str]:
        raise OutOfReach

    def absolute(self, path: str) -> str:
        raise OutOfReach


class RootFiles:
    """Implements `functions.context.Files` for one root, and records what was read."""

    def __init__(self, root: str, documents: Documents, memo: Memo) -> None:
        self._root = root
        self._documents = documents
        self._memo = memo
        self.paths: set[str] = set()
        self.trees: set[str] = set()

    def absolute(self, path: str) -> str:
        return os.path.abspath(os.path.join(self._root, path)).replace(os.sep, "/")

    def read(self, path: str) -> bytes | None:
        real = self._real(path)
        self.paths.add(real)
        self._memo.depend(("file", real))
        if real in self._documents.buffers:
            return self._documents.buffers[real].encode("utf-8", "replace")
        if real in self._documents.deleted:
            return None
        if os.path.isdir(real):
            raise EvalError(ErrorKind.FUNCTION_CALL, "a folder is not a file")
        try:
            return read_bytes(real)
        except Unreadable:
            raise OutOfReach from None

    def walk(self, path: str) -> list[str]:
        top = self._real(path)
        self.trees.add(top)
        self._memo.depend(("tree", top))
        found: list[str] = []
        for folder, subfolders, names in os.walk(top):
            # Terraform follows a linked folder, which may lead anywhere.
            if any(os.path.islink(os.path.join(folder, name)) for name in subfolders):
                raise OutOfReach
            files = filter(os.path.isfile, (os.path.join(folder, name) for name in names))
            found += [relative(file, top) for file in files]
            if len(found) > _MAX_LISTED:
                raise LimitError(f"fileset() would list more than {_MAX_LISTED:,} files")
        added, deleted = (
            {relative(it, top) for it in paths if is_within(it, top)}
            for paths in (self._documents.buffers, self._documents.deleted)
        )
        return sorted({*found, *added} - deleted)

    def _real(self, path: str) -> str:
        if path.startswith("~") or "\0" in path:
            raise OutOfReach
        real = real_path(os.path.join(self._root, path))
        # What is read can become an instance's key, and so be printed. These hold credentials.
        private = ".git" in real.split(os.sep) or ".tfstate" in os.path.basename(real)
        if private or not self._documents.may_read(real):
            raise OutOfReach
        return real
