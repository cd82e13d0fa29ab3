"""Turns the changes that an editor has gathered into edits of a file's text, which keep its layout and comments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tfkeys.edit.formatter import INDENT, aligned, comments_in, indented
from tfkeys.edit.printer import CannotWrite, Printer
from tfkeys.edit.wrapping import WIDTH, laid_out
from tfkeys.evaluation.scopes import Scope
from tfkeys.semantics.forms import Expr, Written
from tfkeys.semantics.lower import lowered, repetitions_around
from tfkeys.semantics.references import Codebase
from tfkeys.syntax.lines import newline_of
from tfkeys.syntax.outline import Attribute, Block, SourceFile
from tfkeys.syntax.places import Span
from tfkeys.syntax.quoting import quoted

# Swapping one name for another is no reason to lay the user's expression out anew.
_SLIGHTLY_LONGER = 8


class EditableCodebase(Codebase, Protocol):
    def parsed(self, path: str) -> SourceFile | None: ...


class AddedBlock(NamedTuple):
    """A top-level block to add. Its comment goes above its first argument."""

    type: str
    labels: Sequence[str]
    arguments: Sequence[tuple[str, Expr]] = ()
    comment: str = ""


class TextEdit(NamedTuple):
    span: Span
    text: str


class Rendering:
    def __init__(self, codebase: EditableCodebase, printer: Printer) -> None:
        self._codebase = codebase
        self.printer = printer

    def _file(self, path: str) -> SourceFile:
        file = self._codebase.parsed(path)
        if file is None or path.endswith(".json"):
            raise CannotWrite("The change would be in a JSON file, which tfkeys does not edit.")
        return file

    def text(self, path: str) -> str:
        return self._file(path).text

    def _indent_at(self, span: Span) -> str:
        """Return the white space that the line starts with."""
        text = self.text(span.path)
        line = text[text.rfind("\n", 0, span.start) + 1 : span.start]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _block_around(self, span: Span) -> Block | None:
        """Return the innermost block that holds a span, or is that span."""
        found, blocks = None, self._file(span.path).body.blocks
        while holding := [block for block in blocks if block.place.span.start <= span.start < block.place.span.end]:
            found, blocks = holding[0], holding[0].blocks
        return found

    def _opened_up(self, block: Block | None) -> list[TextEdit]:
        """Return the edits that spread a one-line block, `a { b = c }`, over several lines.

        Any other block needs none.
        """
        if block is None:
            return []
        path, _, end = block.place.span
        text, indent = self.text(path), self._indent_at(block.place.span)
        start = text.index("{", block.header_place.span.end) + 1
        inside = text[start : end - 1]
        if (
            not inside.strip()
            or "\n" in inside[: len(inside) - len(inside.lstrip())]
            or not block.attributes
            or inside.lstrip().startswith(("#", "//"))
        ):
            return []
        opening = TextEdit(Span(path, start, end - 1 - len(inside.lstrip())), f"\n{indent}{INDENT}")
        return [opening, TextEdit(Span(path, start + len(inside.rstrip()), end), f"\n{indent}}}")]

    def value_changed(self, place: Written) -> list[TextEdit]:
        attribute, span = place.attribute, place.attribute.place.span
        old, file_text = attribute.text.replace("\r\n", "\n"), self.text(span.path)
        repetitions = repetitions_around(place.scope, place.address, attribute)
        whole = lowered(place.scope, place.address, attribute)
        new = self.printer.print(whole, place.scope.module.folder, repetitions, in_place=True).replace("\r\n", "\n")
        column = attribute.value_place.span.start - file_text.rfind("\n", 0, span.start) - 1
        indent, edits = self._indent_at(span), []
        if (
            len(new) - len(old) > _SLIGHTLY_LONGER
            or new.count("{") > old.count("{")
            or new.count("\n") != old.count("\n")
        ):
            if (column + len(new) > WIDTH or "\n" in new) and (edits := self._opened_up(self._block_around(span))):
                indent, column = indent + INDENT, len(indent + INDENT + attribute.name) + 3
            new = laid_out(new, indent, column)
        # A comment whose place in the expression has gone stays above the attribute.
        kept = comments_in(new)
        lost = "".join(f"{comment}\n{indent}" for comment in comments_in(old) if comment not in kept)
        return [
            *edits,
            *([insertion(span.path, span.start, lost)] if lost else []),
            TextEdit(attribute.value_place.span, new),
        ]

    def block(self, scope: Scope, block: AddedBlock) -> str:
        header = " ".join([block.type, *map(quoted, block.labels)])
        lines = [f"# {block.comment}"] if block.comment else []
        for name, value in block.arguments:
            lines.append(f"{name} = {laid_out(self.printer.print(value, scope.module.folder), INDENT, len(name) + 5)}")
        return aligned(indented("\n".join([f"{header} {{", *lines, "}"]), "")) if lines else f"{header} {{}}"

    def line_added(self, anchor: Span, is_below: bool, line: str) -> list[TextEdit]:
        """Adds a line below the attribute at `anchor`, or at the end of the block there after an empty line."""
        block, text = self._block_around(anchor), self.text(anchor.path)
        assert block is not None
        opened, outer = self._opened_up(block), self._indent_at(block.place.span)
        indent = self._indent_at(anchor) if is_below and not opened else outer + INDENT
        line = indent + indented(line, indent)
        if is_below:
            return [
                *opened,
                insertion(anchor.path, anchor.end if opened else end_of_line(text, anchor.end), f"\n{line}"),
            ]
        last = len(text[: anchor.end - 1].rstrip())
        if text[last - 1] == "{" and "\n" not in text[last : anchor.end]:
            return [
                insertion(anchor.path, last, f"\n{line}"),
                TextEdit(Span(anchor.path, last, anchor.end), f"\n{outer}}}"),
            ]
        return [*opened, insertion(anchor.path, last, f"\n{line}" if text[last - 1] == "{" else f"\n\n{line}")]

    def removal(self, attribute: Attribute) -> TextEdit:
        path, start, end = attribute.place.span
        text, block = self.text(path), self._block_around(attribute.place.span)
        if block and block.type == "locals" and len(block.attributes) == 1:
            _, start, end = block.place.span
        line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
        before = text[line_start:start]
        if before.strip():
            return TextEdit(Span(path, line_start + len(before.rstrip()), end + text.startswith(" ", end)), "")
        comments = comments_in(text[start:line_end])
        # An empty line goes too, if it would otherwise come twice or end the block.
        empty_line = re.search(r"\n([ \t]*\r?\n)\Z", text[:line_start])
        if empty_line and not comments and re.match(r"[ \t]*(\}|\r?\n|\Z)", text[line_end:]):
            line_start = empty_line.start(1)
        return TextEdit(Span(path, line_start, line_end), "".join(f"{before}{comment}\n" for comment in comments))


def insertion(path: str, offset: int, text: str) -> TextEdit:
    return TextEdit(Span(path, offset, offset), text)


def end_of_line(text: str, offset: int) -> int:
    return offset + len(re.split(r"\r?\n", text[offset:], maxsplit=1)[0])


def applied(old: str, edits: Sequence[TextEdit]) -> str:
    """Apply sorted edits to a file's text, keeping its line endings. Raise CannotWrite if two of them overlap."""
    newline, pieces, end = newline_of(old), [], 0
    for span, text in edits:
        if span.start < end:
            raise CannotWrite("The fix would have to change one expression in two different ways.")
        pieces += [old[end : span.start], re.sub(r"\r?\n", newline, text)]
        end = span.end
    return "".join([*pieces, old[end:]])
