"""Converts between the editor's URIs and positions, and tfkeys' paths and character offsets."""

import os

from lsprotocol import types
from pygls import uris

from tfkeys.features.data import Lines, Location, canonical, is_within
from tfkeys.paths import real_path, relative

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, encoding: str) -> None:
        self._codec, self._unit = _CODECS[encoding]
        # We work with real paths, but must answer with the spelling that the editor uses.
        self._documents: dict[str, str] = {}
        self._folders: dict[str, str] = {}

    def path(self, uri: str) -> str | None:
        given = uris.to_fs_path(uri) if uri.startswith("file:") else None
        return canonical(given) if given else None

    def remember_document(self, uri: str) -> str | None:
        if path := self.path(uri):
            self._documents = {**self._documents, path: uri}
        return path

    def remember_folder(self, uri: str) -> str | None:
        if given := uris.to_fs_path(uri) if uri.startswith("file:") else None:
            self._folders = {**self._folders, real_path(given): given}
        return given and real_path(given)

    def uri(self, path: str) -> str:
        if path in self._documents:
            return self._documents[path]
        real = next((folder for folder in self._folders if is_within(path, folder)), None)
        return uris.from_fs_path(os.path.join(self._folders[real], os.path.relpath(path, real)) if real else path) or ""

    def name(self, path: str) -> str:
        """Return a file's path for display, relative to its workspace folder.

        That folder is named too if there are several.
        """
        top = next((folder for folder in self._folders if is_within(path, folder)), os.path.dirname(path))
        return relative(path, top if len(self._folders) <= 1 and path != top else os.path.dirname(top))

    def offset(self, lines: Lines, position: types.Position) -> int:
        encoded = lines.line(position.line).encode(self._codec, "surrogatepass")
        return lines.start(position.line) + len(
            encoded[: position.character * self._unit].decode(self._codec, "ignore")
        )

    def position(self, lines: Lines, offset: int) -> types.Position:
        line, column = lines.position(offset)
        return types.Position(line, self._width(lines.line(line)[:column]))

    def between(self, lines: Lines, start: int, end: int) -> types.Range:
        return types.Range(self.position(lines, start), self.position(lines, end))

    def range(self, location: Location) -> types.Range:
        start, end = (self._width(location.text[: column - 1]) for column in (location.column, location.end_column))
        return types.Range(types.Position(location.line - 1, start), types.Position(location.line - 1, end))

    def location(self, location: Location) -> types.Location:
        return types.Location(self.uri(location.path), self.range(location))

    def _width(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit
