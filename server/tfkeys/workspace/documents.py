"""The text of files as it is now: unsaved buffers first, then the disk."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress

from tfkeys.paths import real_path
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.lines import Lines
from tfkeys.syntax.outline import Problem, SourceFile
from tfkeys.syntax.places import Span
from tfkeys.workspace.disk import TooLarge, Unreadable, is_within, read_text

_DOWNLOADS = (f"{os.sep}.terraform{os.sep}", f"{os.sep}.terragrunt-cache{os.sep}")


class UnreadableFile(Problem):
    pass


class Documents:
    """Implements `checks.model.Texts`."""

    def __init__(self, areas: Iterable[str]) -> None:
        # What a configuration may lead us to read.
        self.areas = set(areas)
        # Parts of a path that show a file to be downloaded.
        self.downloads: tuple[str, ...] = _DOWNLOADS
        self.buffers: dict[str, str] = {}
        # Files that this view does not have, whether or not the disk does.
        self.deleted: set[str] = set()
        self._parsed: dict[str, SourceFile | None] = {}
        self._outdated: dict[str, SourceFile] = {}
        self._lines: dict[str, Lines] = {}
        self._links: dict[str, set[str]] = {}

    def overlaid(self, texts: Mapping[str, str | None]) -> Documents:
        """A copy in which some files have other texts. It shares the parsed files that are left alone."""
        copy = Documents(self.areas)
        copy.downloads = self.downloads
        written = {path: text for path, text in texts.items() if text is not None}
        copy.deleted = (self.deleted | texts.keys()) - written.keys()
        copy.buffers = {path: text for path, text in (self.buffers | written).items() if path not in copy.deleted}
        copy._parsed, copy._lines, copy._links = dict(self._parsed), dict(self._lines), self._links
        for path in (path for edited in texts for path in self.with_links(edited)):
            copy._parsed.pop(path, None)
            copy._lines.pop(path, None)
        return copy

    def with_links(self, path: str) -> list[str]:
        """A file, and the links through which it has been read."""
        return [path, *self._links.get(path, ())]

    def may_read(self, real_path: str) -> bool:
        return any(is_within(real_path, area) for area in self.areas)

    def is_downloaded(self, path: str) -> bool:
        return any(part in path for part in self.downloads)

    def exists(self, path: str) -> bool:
        return path in self.buffers or (path not in self.deleted and os.path.lexists(path))

    def listing(self, folder: str) -> dict[str, bool]:
        """The names in a folder, each with whether it is a folder. A link to a folder counts as a file."""
        found = dict.fromkeys(self.names(folder), False)
        with suppress(OSError), os.scandir(folder) as entries:
            found |= {entry.name: True for entry in entries if entry.is_dir(follow_symlinks=False)}
        return found

    def names(self, folder: str) -> set[str]:
        """What a folder holds other than folders, counting buffers that were never saved."""
        try:
            with os.scandir(folder) as entries:
                found = {entry.name for entry in entries if not entry.is_dir(follow_symlinks=False)}
        except OSError:
            found = set()
        found -= {os.path.basename(path) for path in self.deleted if os.path.dirname(path) == folder}
        return found | {os.path.basename(path) for path in self.buffers if os.path.dirname(path) == folder}

    def text(self, path: str, named_by_user: bool = False) -> str | None:
        """Raises Unreadable."""
        if path in self.buffers or path in self.deleted:
            return self.buffers.get(path)
        if not os.path.islink(path):
            return read_text(path)
        target = real_path(path)
        if not (named_by_user or self.may_read(target)):
            raise Unreadable("it is a link to somewhere outside the workspace and the repository")
        self._links.setdefault(target, set()).add(path)
        return self.buffers[target] if target in self.buffers else read_text(path)

    def parsed(self, path: str, named_by_user: bool = False) -> SourceFile | None:
        """None if there is no such file. One that cannot be read is empty, and has a problem that says why."""
        if path not in self._parsed:
            previous = self._outdated.pop(path, None)
            try:
                text = self.text(path, named_by_user)
            except Unreadable as error:
                problem = UnreadableFile(Span(path, 0, 0), str(error), isinstance(error, TooLarge))
                self._parsed[path] = parse_file("", "")._replace(path=path, problems=[problem])
            else:
                if previous and previous.text == text and not previous.problems:
                    self._parsed[path] = previous
                else:
                    check = not self.is_downloaded(path)
                    self._parsed[path] = None if text is None else parse_file(path, text, previous, check)
        return self._parsed[path]

    def lines(self, path: str) -> Lines:
        if path not in self._lines:
            file = self.parsed(path)
            self._lines[path] = Lines(file.text if file else "")
        return self._lines[path]

    def is_as_parsed(self, path: str) -> bool:
        file = self._parsed.get(path)
        with suppress(Unreadable):
            return file is not None and file.text != "" and file.text == self.text(path)
        return False

    @property
    def parsed_characters(self) -> int:
        return sum(len(file.text) for file in self._parsed.values() if file)

    def forget_all(self) -> None:
        self._parsed, self._outdated, self._lines = {}, {}, {}

    def loaded(self) -> set[str]:
        return set(self._parsed)

    def forget(self, path: str) -> list[str]:
        """Note that a file changed. Returns it and the links to it."""
        paths = self.with_links(path)
        for changed in paths:
            self._lines.pop(changed, None)
            if file := self._parsed.pop(changed, None):
                self._outdated[changed] = file
        return paths
