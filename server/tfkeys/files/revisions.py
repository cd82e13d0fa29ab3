"""Reads a git revision, as the set of files in which it differs from the working tree.

Only objects, refs, the index and ignore files are read. git itself is never run, and neither is anything that a
repository can configure: hooks, filters, fsmonitor, textconv, or the fetch of a missing object.
"""

from __future__ import annotations

import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from dulwich.ignore import IgnoreFilterManager
from dulwich.index import IndexEntry
from dulwich.objects import S_ISGITLINK, Blob, ObjectID, Tree
from dulwich.repo import Repo

from tfkeys.config.module import is_config_file
from tfkeys.files.checkout import Differences
from tfkeys.files.disk import MAX_SOURCE_BYTES, InputError, Unreadable, decoded, read_bytes
from tfkeys.files.revision_names import commit_named
from tfkeys.paths import repository_of, shown

# Trees can share subtrees, so a few bytes of history can spell billions of paths.
MAX_ENTRIES = 1_000_000
_MAX_LINKS = 40
# Terraform writes these itself. They are the same for every revision, whether or not they are ignored.
_NOT_HISTORY = re.compile(r"\.git|\.terraform|\.terragrunt-cache|.*\.tfstate(\..*)?")


class _Entry(NamedTuple):
    mode: int
    id: ObjectID


class Revision:
    """One commit of the git repository that holds `folder`.

    Creating it raises InputError if the commit cannot be found.
    """

    def __init__(self, folder: str, name: str) -> None:
        top = repository_of(folder)
        if top is None:
            raise InputError(f"cannot compare with {name}: {shown(folder)} is not in a git repository")
        self.top = top
        self.name = name
        with self._opened() as repository:
            commit_id, self._tree = commit_named(repository, name)
            self.commit_id = commit_id.decode()

    def differences(self) -> Differences:
        """Return the files that differ between this commit and the disk, with the commit's text of each.

        A file that git ignores, such as a private var file, is in no commit, and is assumed not to have changed.
        """
        with self._opened() as repository:
            return _Comparison(repository, self.top, self._tree).run()

    def outside_sparse_checkout(self, is_wanted: Callable[[str], bool]) -> dict[str, str | None]:
        """Return the files that a sparse checkout leaves out, with the text of those whose name `is_wanted` accepts."""
        with self._opened() as repository:
            return _Comparison(repository, self.top, self._tree).left_out(is_wanted)

    @contextmanager
    def _opened(self) -> Iterator[Repo]:
        try:
            with Repo(self.top) as repository:
                yield repository
        except InputError:
            raise
        # dulwich has no common base for its errors, and lets those of zlib and struct through.
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"cannot read {self.name} in the git repository {shown(self.top)} ({cause})") from None


def tracked_files(top: str) -> list[str]:
    """Return the paths that git tracks, relative to the top of the repository and with forward slashes."""
    try:
        with Repo(top) as repository:
            return [os.fsdecode(path) for path in repository.open_index()]
    except Exception:
        # A damaged repository fails in many ways, and then `.gitignore` is all that there is to go on.
        return []


class _Comparison:
    def __init__(self, repository: Repo, top: str, tree: ObjectID) -> None:
        self._repository = repository
        self._top = top
        self._found = Differences({}, {})
        self._committed = self._listed(tree)
        self._index: dict[str, IndexEntry] = {}
        self._index_written = 0
        # The index only saves reading files, so one in a form that dulwich lacks is done without.
        with suppress(Exception):
            self._index_written = os.stat(repository.index_path()).st_mtime_ns
            entries = repository.open_index().items()
            self._index = {os.fsdecode(name): entry for name, entry in entries if isinstance(entry, IndexEntry)}

    def run(self) -> Differences:
        for name in self._added():
            self._found.texts[self._path(name)] = None
        for name, entry in self._committed.items():
            if S_ISGITLINK(entry.mode):
                self._compare_submodule(name, entry)
            elif stat.S_ISLNK(entry.mode):
                self._compare_link(name, entry)
            elif not (self._is_as_indexed(name, entry) or self._is_left_out(name, entry)):
                self._compare_file(name, entry)
        return self._found

    def left_out(self, is_wanted: Callable[[str], bool]) -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for name, entry in self._committed.items():
            # Without an index that can be read, any file that is missing may have been left out.
            if (self._is_left_out(name) or not self._index) and not os.path.lexists(path := self._path(name)):
                is_read = stat.S_ISREG(entry.mode) and is_wanted(posixpath.basename(name))
                content = self._content(name, entry) if is_read else None
                found[path] = None if content is None else decoded(content)
        return found

    def _is_left_out(self, name: str, entry: _Entry | None = None) -> bool:
        """Return whether a sparse checkout leaves the file out. With `entry`, it must also be that very file."""
        if indexed := self._index.get(name):
            is_same = entry is None or indexed.sha == entry.id
            return indexed.skip_worktree and is_same and not os.path.lexists(self._path(name))
        # A sparse index has one entry for a whole folder.
        return any(f"{folder}/" in self._index for folder in _folders_above(name))

    def _path(self, name: str) -> str:
        return os.path.join(self._top, name.replace("/", os.sep))

    def _listed(self, top: ObjectID) -> dict[str, _Entry]:
        found, pending, seen = {}, [("", top)], 0
        while pending:
            prefix, id_ = pending.pop()
            tree = self._repository.object_store[id_]
            assert isinstance(tree, Tree)
            seen += len(tree)
            if seen > MAX_ENTRIES:
                raise InputError(f"the revision has more than {MAX_ENTRIES:,} files")
            for item in tree.iteritems(name_order=True):
                name = os.fsdecode(item.path)
                # git refuses to check out a name that would lead elsewhere.
                if name in ("", ".", "..") or os.path.basename(name) != name or _NOT_HISTORY.fullmatch(name):
                    continue
                if stat.S_ISDIR(item.mode):
                    pending.append((f"{prefix}{name}/", item.sha))
                else:
                    found[prefix + name] = _Entry(item.mode, item.sha)
        return found

    def _added(self) -> Iterator[str]:
        """Yield the files on disk that are not in the revision, leaving out untracked ones that git ignores."""
        ignores = IgnoreFilterManager.from_repo(self._repository)
        tracked = {folder for name in (*self._committed, *self._index) for folder in _folders_above(name)}
        pending = [""]
        while pending:
            prefix = pending.pop()
            with suppress(OSError), os.scandir(self._path(prefix)) as listing:
                for item in listing:
                    name, is_folder = prefix + item.name, item.is_dir(follow_symlinks=False)
                    if name in self._committed or _NOT_HISTORY.fullmatch(item.name):
                        continue
                    if not is_folder:
                        if name in self._index or not ignores.is_ignored(name):
                            yield name
                    elif name in tracked or not (ignores.is_ignored(f"{name}/") or self._is_other_clone(name)):
                        pending.append(f"{name}/")

    def _is_other_clone(self, name: str) -> bool:
        return name not in self._index and os.path.lexists(os.path.join(self._path(name), ".git"))

    def _is_as_indexed(self, name: str, entry: _Entry) -> bool:
        """Return whether git's index shows the file as unchanged since the revision, without reading the file.

        This also works for a file that a git filter decrypts or expands on checkout.
        """
        indexed = self._index.get(name)
        if indexed is None or indexed.sha != entry.id:
            return False
        try:
            status = os.lstat(self._path(name))
        except OSError:
            return False
        # An edit can keep the size and the modification time, as `cp -p` does, but not these. The index has 32 bits
        # for an inode. A file that was written in the same instant as the index may have changed since.
        return (
            indexed.mtime == divmod(status.st_mtime_ns, 10**9)
            and indexed.ctime == divmod(status.st_ctime_ns, 10**9)
            and indexed.ino == status.st_ino % 2**32
            and indexed.size == status.st_size
            and status.st_mtime_ns < self._index_written
        )

    def _compare_file(self, name: str, entry: _Entry) -> None:
        path, on_disk = self._path(name), None
        with suppress(Unreadable):
            on_disk = None if os.path.islink(path) else read_bytes(path)
        if on_disk is not None and Blob.from_string(on_disk).id == entry.id:
            return
        content = self._content(name, entry)
        if content is None:
            return
        # git on Windows checks text out with CRLF, which would otherwise change every heredoc.
        if on_disk and b"\r\n" in on_disk and b"\r" not in content:
            content = content.replace(b"\n", b"\r\n")
        if content != on_disk:
            self._found.texts[path] = decoded(content)

    def _content(self, name: str, entry: _Entry) -> bytes | None:
        if entry.id not in self._repository.object_store:
            reason = "this partial clone does not have it; `git diff` with the same revision fetches it"
        elif len(content := self._repository.object_store[entry.id].as_raw_string()) > MAX_SOURCE_BYTES:
            reason = f"it is larger than {MAX_SOURCE_BYTES // 2**20} MB"
        else:
            return content
        if is_config_file(posixpath.basename(name)):
            raise InputError(f"cannot read the earlier {shown(self._path(name))}: {reason}")
        self._found.unread[self._path(name)] = reason
        return None

    def _compare_link(self, name: str, entry: _Entry) -> None:
        """Compare a symbolic link with the revision.

        If it has changed, use the file that it pointed to in the revision.
        """
        with suppress(OSError):
            if Blob.from_string(os.fsencode(os.readlink(self._path(name)))).id == entry.id:
                return
        target = name
        for _ in range(_MAX_LINKS):
            link = self._committed.get(target)
            if link is None or not stat.S_ISLNK(link.mode):
                break
            written = os.fsdecode(self._content(target, link) or b"")
            target = posixpath.normpath(posixpath.join(posixpath.dirname(target), written))
        if (file := self._committed.get(target)) and stat.S_ISREG(file.mode):
            self._compare_file(name, file)
        else:
            self._found.unread[self._path(name)] = "it was a link to a folder, or to something outside the repository"

    def _compare_submodule(self, name: str, entry: _Entry) -> None:
        path = self._path(name)
        if os.path.realpath(path) != path or repository_of(path) != path:
            if (indexed := self._index.get(name)) is None or indexed.sha != entry.id:
                self._found.unread[path] = "it is a submodule that is not checked out"
            return
        try:
            inner = Revision(path, entry.id.decode()).differences()
        except InputError:
            self._found.unread[path] = "it is a submodule whose earlier commit has not been fetched"
        else:
            self._found.texts.update(inner.texts)
            self._found.unread.update(inner.unread)


def _folders_above(name: str) -> Iterator[str]:
    while name := name.rpartition("/")[0]:
        yield name
