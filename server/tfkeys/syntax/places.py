"""Positions in a file that stay valid when other parts of the file are edited."""

from typing import NamedTuple


class Anchor:
    """The offset at which a definition now starts in its file.

    An edit above the definition updates the anchor, and with it every Place that counts from the anchor.
    """

    __slots__ = ("offset", "path")

    def __init__(self, path: str, offset: int) -> None:
        self.path = path
        self.offset = offset

    def span(self, start: int, end: int) -> "Span":
        """Return where a range that counts from here is written."""
        return Span(self.path, self.offset + start, self.offset + end)


class Span(NamedTuple):
    """A range of characters in one version of a file."""

    path: str
    start: int
    end: int


class Place(NamedTuple):
    """A range of characters, counted from the start of its definition, so that cached results survive edits
    above it.
    """

    anchor: Anchor
    start: int
    end: int

    @property
    def span(self) -> Span:
        return self.anchor.span(self.start, self.end)
