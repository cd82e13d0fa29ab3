"""A rewrite in the making."""

from __future__ import annotations

from tfkeys.config.addresses import local_address
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.editing import new_argument_after, new_block_before
from tfkeys.refactor.model import Edit
from tfkeys.refactor.project import Project
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.places import Span
from tfkeys.syntax.references import dotted_names, free_references


class Declined(Exception):
    """The rewrite does not fit. With a reason, the user is told why; without, it is passed over in silence."""

    def __init__(self, reason: str = "") -> None:
        self.reason = reason


class Draft:
    """Edits that may nest. Edit the inside of an expression first, and then build its new text from `text()`."""

    def __init__(self) -> None:
        self.edits: list[Edit] = []
        self._locals: dict[tuple[str, str], str] = {}

    def text(self, cursor: Cursor) -> str:
        """With the edits that have been made inside it."""
        old, offset = cursor.text, cursor.span.start
        new, end = "", 0
        for span, text in sorted(self._inside(cursor.span)):
            new, end = new + old[end : span.start - offset] + text, span.end - offset
        return new + old[end:]

    def replace(self, cursor: Cursor, text: str) -> None:
        self.undo(cursor)
        self.edits.append(cursor.becomes(text))

    def undo(self, cursor: Cursor) -> str:
        """Drops the edits inside it, and returns the text that they gave."""
        text, dropped = self.text(cursor), self._inside(cursor.span)
        self.edits = [edit for edit in self.edits if edit not in dropped]
        return text

    def add(self, *edits: Edit) -> None:
        """For edits outside expressions, such as a new block."""
        self.edits += [edit for edit in edits if edit not in self.edits]

    def add_local(self, near: Cursor, name: str, text: str, project: Project) -> str:
        """Defines a local beside an expression's own definition, and returns the reference to it."""
        module, tree = near.scope.module, parse_expression(text)
        if any(dotted_names(it)[0] in ("each", "count", "self") for it in free_references(tree)):
            raise Declined(f"{near.address} would need a local, which cannot read each or count")
        while module.definitions.get(local_address(name)) or self._locals.get((module.folder, name), text) != text:
            name += "_2"
        if (module.folder, name) not in self._locals:
            self._locals[module.folder, name] = text
            if near.block:
                self.add(new_block_before(near.block, f"locals {{\n  {name} = {text}\n}}", project))
            else:
                self.add(new_argument_after(near.attribute, f"{name} = {text}", project))
        return f"local.{name}"

    def copy(self) -> Draft:
        """To try what some more edits would give."""
        copied = Draft()
        copied.edits = list(self.edits)
        return copied

    def covers(self, cursor: Cursor) -> bool:
        """Whether it, or something around it, has been replaced."""
        return any(_holds(edit.span, cursor.span) for edit in self.edits)

    def _inside(self, span: Span) -> list[Edit]:
        return [edit for edit in self.edits if _holds(span, edit.span) and edit.span.start < edit.span.end]


def _holds(outer: Span, inner: Span) -> bool:
    return outer.path == inner.path and outer.start <= inner.start and inner.end <= outer.end
