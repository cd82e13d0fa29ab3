"""Reading files."""

import codecs
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from tfkeys.paths import real_path, relative

T = TypeVar("T")

_BYTE_ORDER_MARK = "\ufeff"
MAX_SOURCE_BYTES = 8 * 2**20
MAX_JSON_BYTES = 256 * 2**20


class InputError(Exception):
    """tfkeys cannot use something that it was given. The message names it and says why."""


class Unreadable(Exception):
    """The message is the cause, without the path."""


class TooLarge(Unreadable):
    pass


def read_bytes(path: str, limit: int = MAX_SOURCE_BYTES) -> bytes | None:
    """None if there is no such file."""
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
    content = read_bytes(path, limit)
    if content and content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Unreadable("it is not UTF-8 but UTF-16; save it as UTF-8")
    return None if content is None else decoded(content)


def decoded(content: bytes) -> str:
    """Terraform allows any byte in a comment. This way, `encoded` gives the same bytes back."""
    return without_byte_order_mark(content.decode("utf-8", "surrogateescape"))


def encoded(text: str, replacing: bytes | None) -> bytes:
    """With a byte order mark if the content that it replaces has one."""
    mark = codecs.BOM_UTF8 if replacing and replacing.startswith(codecs.BOM_UTF8) else b""
    return mark + text.encode("utf-8", "surrogateescape")


def without_byte_order_mark(text: str) -> str:
    """No text in memory has one, whether it came from the disk or from an editor."""
    return text.removeprefix(_BYTE_ORDER_MARK)


def as_saved(path: str, text: str) -> str:
    """A file's text, with the byte order mark that the file has on disk."""
    with suppress(Unreadable):
        if (read_bytes(path) or b"").startswith(codecs.BOM_UTF8):
            return _BYTE_ORDER_MARK + text
    return text


def load(path: str, what: str, parse: Callable[[str], T]) -> T:
    """Read a file that the user named. `parse` raises ValueError."""
    try:
        text = read_text(path, MAX_JSON_BYTES)
        if text is None:
            raise Unreadable("there is no such file")
        return parse(text)
    except (Unreadable, ValueError, RecursionError) as error:
        raise InputError(f"cannot use the {what} {shown(path)}: {error}") from None


def shown(path: str) -> str:
    """Relative to the working directory, with forward slashes."""
    return relative(path)


def canonical(path: str) -> str:
    """One spelling for each file. A symlinked file keeps its own name, since its folder says whose it is."""
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(real_path(folder), name)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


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
    top = lineage(folder)[-1]
    return top if os.path.lexists(os.path.join(top, ".git")) else None
