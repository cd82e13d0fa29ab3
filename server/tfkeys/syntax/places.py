"""Positions that survive edits elsewhere in their file."""

from typing import NamedTuple


class Anchor:
    """Where a definition starts now. An edit above it moves the anchor, and so every place in it."""

    __slots__ = ("offset", "path")

    def __init__(self, path: str, offset: int) -> None:
        self.path = path
        self.offset = offset

    def span(self, start: int, end: int) -> "Span":
        """Where a range that counts from here is written."""
        return Span(self.path, self.offset + start, self.offset + end)


class Span(NamedTuple):
    """A range of characters in one version of a file."""

    path: str
    start: int
    end: int


class Place(NamedTuple):
    """A range inside a definition, which memoised results may keep."""

    anchor: Anchor
    start: int
    end: int

    @property
    def span(self) -> Span:
        return self.anchor.span(self.start, self.end)
