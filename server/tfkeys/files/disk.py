"""Reads the disk, and notices when something that was read has changed."""

import codecs
import os
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from tfkeys.evaluation.memo import Memo
from tfkeys.paths import shown

T = TypeVar("T")

_BYTE_ORDER_MARK = "\ufeff"
MAX_SOURCE_BYTES = 8 * 2**20
MAX_JSON_BYTES = 256 * 2**20
# A file system's clock is coarse, so a file that changed this recently can change again and keep its times.
_CLOCK_TICK_NS = 20_000_000


class InputError(Exception):
    """Raised when tfkeys cannot use a file or an option that the user gave. The message names it and says why."""


class Unreadable(Exception):
    """Raised when a file exists but cannot be read. The message gives the cause, without the path."""


class TooLarge(Unreadable):
    pass


def read_bytes(path: str, limit: int = MAX_SOURCE_BYTES) -> bytes | None:
    """Return a file's bytes, or None if it does not exist. Raise Unreadable if it is too large or cannot be read."""
    try:
        status = os.stat(path)
        # Opening a pipe would block, and a device may never end.
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is not a regular file")
        if status.st_size > limit:
            raise TooLarge(f"it is larger than {limit // 2**20} MB")
        with open(path, "rb") as file:
            return file.read(status.st_size)
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(path):
            raise Unreadable("it is a link to a file that does not exist") from None
        return None
    except (OSError, ValueError) as error:
        raise Unreadable(str(getattr(error, "strerror", None) or error).lower()) from None


def read_text(path: str, limit: int = MAX_SOURCE_BYTES) -> str | None:
    """Return a UTF-8 file's text, or None if it does not exist.

    Raise Unreadable if it is too large or cannot be read.
    """
    content = read_bytes(path, limit)
    if content and content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Unreadable("it is not UTF-8 but UTF-16; save it as UTF-8")
    return None if content is None else decoded(content)


def decoded(content: bytes) -> str:
    """Decode a file's bytes as UTF-8, without a byte order mark.

    Invalid bytes, which Terraform allows in comments, are kept in such a way that `encoded` restores them.
    """
    return without_byte_order_mark(content.decode("utf-8", "surrogateescape"))


def encoded(text: str, replacing: bytes | None) -> bytes:
    """Encode text as UTF-8 for writing, with a byte order mark if the content that it replaces has one."""
    mark = codecs.BOM_UTF8 if replacing and replacing.startswith(codecs.BOM_UTF8) else b""
    return mark + text.encode("utf-8", "surrogateescape")


def without_byte_order_mark(text: str) -> str:
    """Remove a leading byte order mark. tfkeys does this to every text, whether it came from the disk or an editor."""
    return text.removeprefix(_BYTE_ORDER_MARK)


def as_saved(path: str, text: str) -> str:
    """Return the text as it would be saved at `path`: with a byte order mark, if the file on disk has one."""
    with suppress(Unreadable):
        if (read_bytes(path) or b"").startswith(codecs.BOM_UTF8):
            return _BYTE_ORDER_MARK + text
    return text


def load(path: str, what: str, parse: Callable[[str], T]) -> T:
    """Read and parse a file that the user named, such as a state.

    Raise InputError, which calls it `what`, if that fails.

    `parse` must raise ValueError for text that it cannot use.
    """
    try:
        text = read_text(path, MAX_JSON_BYTES)
        if text is None:
            raise Unreadable("there is no such file")
        return parse(text)
    except (Unreadable, ValueError, RecursionError) as error:
        raise InputError(f"cannot use the {what} {shown(path)}: {error}") from None


class Status(NamedTuple):
    """A path's size, times and other metadata, used to notice changes. For a link, they are those of its target."""

    is_link: bool
    mode: int = 0
    size: int = 0
    inode: int = 0
    modified_ns: int = 0
    changed_ns: int = 0


def status_of(path: str) -> Status | None:
    """Return the size, times and other metadata of a path, or None if nothing exists there."""
    try:
        found = os.lstat(path)
    except (OSError, ValueError):
        return None
    is_link = stat.S_ISLNK(found.st_mode)
    try:
        found = os.stat(path) if is_link else found
    except OSError:
        return Status(is_link)
    return Status(is_link, found.st_mode, found.st_size, found.st_ino, found.st_mtime_ns, found.st_ctime_ns)


class Disk:
    """Remembers the result of each look at the disk, so that cached results can depend on it.

    An answer stays the same until `look_again` finds that it has changed.
    """

    def __init__(self, memo: Memo) -> None:
        self.memo = memo
        self._answers: dict[tuple[Callable[[str], Any], str], Any] = {}
        self._too_recent: set[str] = set()
        # How much text has been parsed since a long run last freed its memory.
        self.characters_parsed = 0

    def observe(self, question: Callable[[str], T], path: str) -> T:
        key = question, path
        self.memo.depend(key)
        if key not in self._answers:
            self._answers[key] = self._ask(question, path)
        answer: T = self._answers[key]
        return answer

    def _ask(self, question: Callable[[str], T], path: str) -> T:
        answer = question(path)
        if isinstance(answer, Status) and 0 <= time.time_ns() - answer.changed_ns < _CLOCK_TICK_NS:
            self._too_recent.add(path)
        return answer

    def look_again(self, paths: Iterable[str] | None = None) -> list[str]:
        """Check the disk again for these files and their folders, or for everything.

        Return the paths that have changed.
        """
        suspects, keys = self._too_recent, list(self._answers)
        if paths is not None:
            suspects = {named for path in paths for named in (path, os.path.dirname(path))}
            keys = [(status_of, path) for path in suspects if (status_of, path) in self._answers]
        self._too_recent = self._too_recent - suspects
        changed = []
        for key in keys:
            answer = self._ask(*key)
            if answer != self._answers[key] or key[1] in suspects:
                self._answers[key] = answer
                self.memo.touch(key)
                changed.append(key[1])
        self.memo.settle()
        return changed
