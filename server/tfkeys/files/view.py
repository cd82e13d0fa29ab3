"""Reads files from the disk, except those for which other text is given, such as an editor's unsaved changes.

The editor's view lays its unsaved buffers over the disk. A trial view adds the edits of a fix that is being tried, and
the view of a git revision adds that revision's text of each file that has changed since.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

from tfkeys.config.user_cache import is_cached_module
from tfkeys.evaluation.memo import CellKey, Memo, key_of, memoised, memoised_eagerly
from tfkeys.files.disk import (
    Disk,
    InputError,
    Status,
    TooLarge,
    Unreadable,
    as_saved,
    load,
    read_bytes,
    read_text,
    status_of,
)
from tfkeys.paths import is_within, real_path
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.lines import Lines
from tfkeys.syntax.outline import Problem, SourceFile
from tfkeys.syntax.places import Span

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
DOWNLOAD_FOLDERS = (f"{os.sep}.terraform{os.sep}", f"{os.sep}.terragrunt-cache{os.sep}")


class UnreadableFile(Problem):
    """The error reported for a file whose text could not be read at all."""


class EncryptedFile(UnreadableFile):
    """The error reported for a file that is still encrypted in this checkout, though it is readable where
    Terraform runs.
    """


class Bounds(NamedTuple):
    """The folders and files that tfkeys is allowed to read, and the folders in which downloaded code lies."""

    folders: tuple[str, ...] = ()
    # How the paths of the var files that the user named end. One of these may be a link to anywhere.
    named_files: tuple[str, ...] = ()
    # The parts of a path that show a file to be downloaded.
    download_folders: tuple[str, ...] = DOWNLOAD_FOLDERS
    # The environment variables that Terragrunt's `get_env()` may read. They decide which files a unit leads to.
    process_environment: Mapping[str, str] = {}


class FolderEntries(NamedTuple):
    # Whether each name is a folder. A link to a folder counts as a file.
    is_folder: Mapping[str, bool]
    # Why the folder could not be listed, if it is there and could not.
    failure: str = ""


class Overlay:
    """Texts that take the place of files on the disk. None stands for a file that the view does not have."""

    def __init__(self, memo: Memo, texts: Mapping[str, str | None] = {}) -> None:
        self._memo = memo
        self.texts = dict(texts)

    def has(self, path: str) -> bool:
        self._memo.depend((self, path))
        return path in self.texts

    def below(self, folder: str) -> Iterator[tuple[list[str], bool]]:
        """Yield each overlaid file at any depth below a folder, as the parts of its relative path and whether
        it exists.
        """
        self._memo.depend((self, folder, "names"))
        start = os.path.join(folder, "")
        for path, text in self.texts.items():
            if path.startswith(start):
                yield path[len(start) :].split(os.sep), text is not None

    def set(self, path: str, text: str | None) -> None:
        """Use an editor's unsaved text for a file. With None, go back to the text on the disk."""
        comes_or_goes = (path in self.texts) != (text is not None)
        if text is None:
            self.texts.pop(path, None)
        else:
            self.texts[path] = text
        self._memo.touch((self, path))
        if comes_or_goes:
            for folder in _folders_above(path):
                self._memo.touch((self, folder, "names"))
        self._memo.settle()


class Files:
    """A consistent view of the user's files, through which all analysis reads them.

    What it returns does not change until the `Workspace` that owns it takes in a change.
    """

    def __init__(self, disk: Disk, bounds: Bounds, overlay: Overlay, origin: Files | None = None) -> None:
        self.memo = disk.memo
        self.disk = disk
        self.bounds = bounds
        self.overlay = overlay
        # For a trial view, the view that it was made from, whose results it reuses where it can. Otherwise itself.
        self.origin = origin or self
        self._changed_inputs = origin.inputs_changed_by(overlay.texts) if origin else set()
        self._unaffected: set[Any] = set()

    def edited(self, texts: Mapping[str, str | None]) -> Files:
        """Return a view in which some files have other texts, to try out an edit.

        It is valid until this view next changes.
        """
        return Files(self.disk, self.bounds, Overlay(self.memo, {**self.overlay.texts, **texts}), self.origin)

    def inputs_changed_by(self, texts: Mapping[str, str | None]) -> set[CellKey]:
        """Return the cache keys of the inputs that would change if these files had these texts."""
        found: set[CellKey] = set()
        for path, text in texts.items():
            if text is not None and self.overlay.texts.get(path) is text:
                continue
            found.add((self.overlay, path))
            if self.exists(path) != (text is not None):
                for folder in _folders_above(path):
                    found.add((self.overlay, folder, "names"))
                    if self.exists(folder):
                        break
        return found

    def can_reuse(self, key: CellKey) -> bool:
        """Return whether a result cached for the unedited files also holds in this edited view, having read no
        file that differs.
        """
        return not self.memo.has_read(key, self._changed_inputs, self._unaffected)

    def previous_result(self) -> Any:
        """Return what the function that is now being recomputed returned last time, so that it can reuse parts of it.

        An edited view gets None, because its last result may belong to the view that it was made from.
        """
        return self.memo.previous_result() if self.origin is self else None

    def may_read(self, real: str) -> bool:
        return any(is_within(real, folder) for folder in self.bounds.folders) or is_cached_module(real)

    def is_downloaded(self, path: str) -> bool:
        return any(part in path for part in self.bounds.download_folders)

    def real(self, path: str) -> str:
        """Return the path with its links resolved."""
        return self.disk.observe(real_path, path)

    def status(self, path: str) -> Status | None:
        """Return the metadata of a path on the disk, ignoring any unsaved or trial text for it.

        None if nothing is there.
        """
        return self.disk.observe(status_of, path)

    def is_link(self, path: str) -> bool:
        return (status := self.status(path)) is not None and status.is_link

    def exists(self, path: str) -> bool:
        return _exists(self, path)

    def entries(self, folder: str) -> FolderEntries:
        return _entries(self, folder)

    def names(self, folder: str) -> set[str]:
        """Return the names of the files in a folder, without its subfolders."""
        return {name for name, is_folder in self.entries(folder).is_folder.items() if not is_folder}

    def subfolders(self, folder: str) -> list[str]:
        return [name for name, is_folder in self.entries(folder).is_folder.items() if is_folder]

    def walk(self, top: str, enters: Callable[[str], bool] = lambda _: True) -> Iterator[str]:
        """Yield `top` and the folders below it, parents first, skipping each folder for which `enters` returns False.

        A folder is yielded before `enters` is asked about its subfolders.
        """
        pending = [top]
        while pending:
            yield (folder := pending.pop())
            pending += filter(enters, [os.path.join(folder, name) for name in reversed(self.subfolders(folder))])

    def text(self, path: str) -> str | None:
        """Return a file's text, or None if it does not exist. The text is not cached. Raises Unreadable."""
        if not self.overlay.has(path) and self.is_link(path):
            target = self.real(path)
            if not (self.may_read(target) or path.endswith(self.bounds.named_files)):
                raise Unreadable("it is a link to somewhere outside the workspace and the repository")
            if self.overlay.has(target):
                return self.overlay.texts[target]
        return self.overlay.texts[path] if self.overlay.has(path) else read_text(path)

    def content(self, real: str) -> bytes | None:
        """Return the bytes of a file, or None if there is no such file. Raises Unreadable."""
        return _content(self, real)

    def load(self, path: str, what: str, parse: Callable[[str], T]) -> T:
        """Read and parse a state or schema file from the disk.

        Raise InputError if it is unreadable or `parse` raises ValueError.
        """
        self.status(path)
        return load(path, what, parse)

    def parsed(self, path: str) -> SourceFile | None:
        """Return the parsed file, or None if it does not exist.

        An unreadable file is empty, with a problem that says why.
        """
        return _parsed(self, path)

    def lines(self, path: str) -> Lines:
        return _lines(self, path)


def from_files(function: F) -> F:
    """Cache a function whose first argument is a `Files` view.

    An edited view reuses the result for the unedited files, if that read nothing which the edit changes.
    """

    @wraps(function)
    def compute(files: Files, *arguments: Any) -> Any:
        if files.origin is not files:
            with suppress(InputError, Unreadable):
                result = read(files.origin, *arguments)
                if files.can_reuse(key_of(read, files.origin, *arguments)):
                    return result
        return function(files, *arguments)

    read = memoised_eagerly(compute)
    return cast(F, read)


# The functions whose results take much memory and are quick to work out again. A long run lets go of them.
BULKY: set[object] = set()


def bulky(function: F) -> F:
    """Mark a cached function as one whose results are large, and so are not worth keeping once nothing reads them."""
    BULKY.add(key_of(function)[0])
    return function


@from_files
def _exists(files: Files, path: str) -> bool:
    return files.overlay.texts[path] is not None if files.overlay.has(path) else files.status(path) is not None


@from_files
def _entries(files: Files, folder: str) -> FolderEntries:
    found, failure = {}, ""
    try:
        if files.status(folder):
            with os.scandir(folder) as entries:
                found = {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        failure = error.strerror or str(error)
    for (name, *deeper), is_there in files.overlay.below(folder):
        if is_there:
            found.setdefault(name, bool(deeper))
        elif not deeper:
            found.pop(name, None)
    return FolderEntries(dict(sorted(found.items())), failure)


@bulky
@from_files
def _content(files: Files, real: str) -> bytes | None:
    if files.overlay.has(real):
        text = files.overlay.texts[real]
        return None if text is None else text.encode("utf-8", "surrogateescape")
    return read_bytes(real) if files.status(real) else None


@bulky
@from_files
def _parsed(files: Files, path: str) -> SourceFile | None:
    try:
        text = files.text(path)
    except Unreadable as error:
        return _with_only(UnreadableFile(Span(path, 0, 0), str(error), isinstance(error, TooLarge)))
    if text is None:
        return None
    if text.startswith("\0GITCRYPT\0"):
        return _with_only(EncryptedFile(Span(path, 0, 0), "it is encrypted with git-crypt", skipped=True))
    if "\0" in text[:2]:
        return _with_only(UnreadableFile(Span(path, 0, 0), "it holds NUL bytes; if it is UTF-16, save it as UTF-8"))
    if path.endswith(".json") and files.status(path) and as_saved(path, "") != "":
        message = "Terraform does not accept a byte order mark in JSON; save the file as UTF-8 without one"
        return parse_file(path, text)._replace(problems=[Problem(Span(path, 0, 1), message)])
    is_own = not files.is_downloaded(path)
    if files.origin is not files:
        return _parsed_for_trials(files.disk, path, text, is_own)
    previous: SourceFile | None = files.previous_result()
    if previous and previous.text == text and not (previous.problems and (not text or path.endswith(".json"))):
        return previous
    files.disk.characters_parsed += len(text)
    return parse_file(path, text, previous, is_own)


def _with_only(problem: UnreadableFile) -> SourceFile:
    return parse_file("", "")._replace(path=problem.span.path, problems=[problem])


@memoised
def _parsed_for_trials(disk: Disk, path: str, text: str, is_own: bool) -> SourceFile:
    """Parse a file's edited text.

    This is cached by the text, so that fixes tried on top of each other share the work.
    """
    return parse_file(path, text, None, is_own)


@bulky
@from_files
def _lines(files: Files, path: str) -> Lines:
    file = files.parsed(path)
    return Lines(file.text if file else "")


def _folders_above(path: str) -> Iterator[str]:
    while path != (path := os.path.dirname(path)):
        yield path
