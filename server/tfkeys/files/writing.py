"""Writes the user's files, either all of them or none. No other module writes them.

New keys without their `moved` blocks would destroy instances, so half of an edit is worse than no edit.
"""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from tfkeys.files.disk import MAX_JSON_BYTES, InputError, Unreadable, decoded, encoded, read_bytes
from tfkeys.paths import shown
from tfkeys.signals import stop_signals_held


class FileChange(NamedTuple):
    # The text that the edit was made from, or None for a new file. Neither text has a byte order mark.
    before: str | None
    after: str


def write_all(changes: Mapping[str, FileChange]) -> None:
    """Write changes to several files as one transaction: all of them, or raise InputError and leave every file as it
    was.

    Ctrl-C, SIGTERM and SIGHUP also put the files back, and then take their usual effect.
    """
    with stop_signals_held() as stopped, ExitStack() as drafts:
        writes = [_Write(path, change) for path, change in _one_for_each_file(changes).items()]
        # Whatever needs room on the disk happens before the first file changes.
        for write in writes:
            write.prepare(drafts)
        try:
            for write in writes:
                write.commit()
                if stopped.is_set():
                    raise InputError("interrupted, so nothing was written")
        except BaseException as error:
            if stuck := [shown(write.path) for write in reversed(writes) if not write.undo()]:
                names = ", ".join(stuck)
                raise InputError(
                    f"the edit failed, and {names} could not be put back: restore before you plan"
                ) from error
            raise


def overwrite(path: str, text: str) -> None:
    """Replace the contents of a file that tfkeys owns, such as a baseline. Raise InputError if it cannot be written."""
    content = _content_of(path)
    write_all({path: FileChange(None if content is None else decoded(content), text)})


class _Write:
    """The writing of one file, in steps that can be undone.

    A finished draft is renamed over the file, so that even a power cut leaves it whole. Where a draft cannot take
    the file's place unnoticed (it has hard links, or an owner that we cannot give the draft), it is written in place.
    """

    def __init__(self, path: str, change: FileChange) -> None:
        self.path = path
        # Through a symlink, so that it stays one.
        self._target = os.path.realpath(path)
        self._old = _content_of(path)
        if (None if self._old is None else decoded(self._old)) != change.before:
            raise self._changed_on_disk()
        self._new = encoded(change.after, replacing=self._old)
        self._draft: str | None = None
        self._backup: str | None = None
        self._begun = self._done = False

    def prepare(self, drafts: ExitStack) -> None:
        with self._errors_named():
            if self._old is None:
                self._draft = _draft_beside(self._target, self._new, drafts)
            elif os.name == "posix" and os.stat(self._target).st_nlink == 1:
                with suppress(PermissionError):
                    self._backup, self._draft = (
                        _draft_beside(self._target, content, drafts, like=os.stat(self._target))
                        for content in (self._old, self._new)
                    )

    def commit(self) -> None:
        if _content_of(self.path) != self._old:
            raise self._changed_on_disk()
        self._begun = True
        with self._errors_named():
            if self._draft:
                os.replace(self._draft, self._target)
            else:
                _write_in_place(self._target, self._new)
        self._done = True

    def undo(self) -> bool:
        """Put the file's old content back, and return whether that succeeded.

        Someone else's later save is never overwritten.
        """
        try:
            if not self._begun or (content := _content_of(self.path)) == self._old:
                return True
            if self._done and content != self._new:
                # Someone has saved over our text, and their work outranks the rollback.
                return False
            if self._old is None:
                os.unlink(self._target)
            elif self._backup:
                os.replace(self._backup, self._target)
            else:
                _write_in_place(self._target, self._old)
        except (OSError, InputError):
            return False
        return True

    def _changed_on_disk(self) -> InputError:
        return InputError(f"{shown(self.path)} changed while tfkeys was running, so nothing was written")

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot write {shown(self.path)}: {error.strerror}; no file was changed") from None


def _one_for_each_file(changes: Mapping[str, FileChange]) -> dict[str, FileChange]:
    """Keep one change for each real file, where links give it several paths.

    Raise InputError if their changes differ.
    """
    first_paths: dict[object, str] = {}
    for path, change in changes.items():
        status = os.stat(path) if os.path.exists(path) else None
        first = first_paths.setdefault((status.st_dev, status.st_ino) if status else os.path.realpath(path), path)
        if changes[first] != change:
            raise InputError(f"{shown(first)} and {shown(path)} are one file and cannot take two edits")
    return {path: changes[path] for path in first_paths.values()}


def _content_of(path: str) -> bytes | None:
    try:
        return read_bytes(path, MAX_JSON_BYTES)
    except Unreadable as error:
        raise InputError(f"cannot write {shown(path)}: {error}") from None


def _draft_beside(target: str, content: bytes, drafts: ExitStack, like: os.stat_result | None = None) -> str:
    """Write content to a hidden temporary file beside `target`, which Terraform does not load, and return its path.

    With `like`, it gets the target's owner and permissions. Otherwise it inherits from its folder as any new file
    would.
    """
    draft = os.path.join(os.path.dirname(target), f".tfkeys-{secrets.token_hex(8)}")
    drafts.callback(_remove, draft)
    with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600 if like else 0o666)) as file:
        if like:
            os.chown(draft, like.st_uid, like.st_gid)
            # The folder's default ACL may grant more than the file does. copystat brings the file's own.
            if hasattr(os, "removexattr"):
                with suppress(OSError):
                    os.removexattr(draft, "system.posix_acl_access")
            shutil.copystat(target, draft)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    return draft


def _write_in_place(target: str, content: bytes) -> None:
    # Truncating first would give up the room on the disk that a rollback needs.
    with open(target, "r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())


def _remove(draft: str) -> None:
    with suppress(OSError):
        os.unlink(draft)
