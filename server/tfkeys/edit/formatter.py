"""Indents and aligns HCL as `terraform fmt` does. It reads real tokens, so it leaves strings and comments alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from tfkeys.syntax.expressions import Parser
from tfkeys.syntax.templates import TemplateReader
from tfkeys.syntax.tokens import ParseError

INDENT = "  "
# Between two tokens there is nothing but white space and these.
_COMMENT = re.compile(r"(?:#|//)[^\r\n]*|/\*.*?\*/", re.DOTALL)
_ASSIGNMENT = re.compile(r"(?<![=!<>])=(?![=>])")


def _strings_and_comments(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each string, heredoc and comment starts and ends, as far as the text can be read."""
    parser = Parser(text + "\n")
    try:
        while True:
            gap = parser.end
            parser.advance()
            yield from (comment.span() for comment in _COMMENT.finditer(text, gap, parser.start))
            start, kind = parser.start, parser.kind
            if kind == '"':
                TemplateReader(parser).quoted()
            elif kind == "<<":
                TemplateReader(parser).heredoc()
            if kind in ('"', "<<", "plain"):
                yield start, parser.end
            elif not kind:
                return
    except ParseError:
        return


def comments_in(text: str) -> list[str]:
    return [text[start:end] for start, end in _strings_and_comments(text) if text[start] in "#/"]


def masked(text: str) -> str:
    """Return the text with each string, heredoc and comment overwritten by filler, so that only real code is left to
    search.

    The length stays the same, and a line comment's filler starts with `#`.
    """
    pieces, position = [], 0
    for start, end in _strings_and_comments(text):
        is_line_comment = text.startswith(("#", "//"), start)
        pieces += [text[position:start], "#" if is_line_comment else "x", "x" * (end - start - 1)]
        position = end
    return "".join([*pieces, text[position:]])


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """Yield each line, paired with a copy in which strings and comments are blanked.

    A heredoc belongs to the line that opens it.
    """
    offset = 0
    for mask in masked(text).split("\n"):
        yield text[offset : offset + len(mask)], mask
        offset += len(mask) + 1


def _opened_by(mask: str) -> int:
    """Return how many more brackets a line opens than it closes."""
    return sum(map(mask.count, "([{")) - sum(map(mask.count, ")]}"))


def indented(text: str, indent: str) -> str:
    """Indents the lines after the first. A line that opens brackets indents the next by one step, however many."""
    lines, open_brackets = [], list[int]()
    for line, mask in _lines(text):
        opened = _opened_by(mask)
        while opened < 0 and open_brackets:
            left_open = open_brackets.pop() + opened
            opened = min(left_open, 0)
            if left_open > 0:
                open_brackets.append(left_open)
        lines.append(indent + INDENT * len(open_brackets) + line.lstrip() if line.strip() else "")
        if opened > 0:
            open_brackets.append(opened)
    return "\n".join(lines).removeprefix(indent)


def realigned(old: str, new: str) -> str:
    """Line up the `=` signs in the changed paragraphs of a file's new text, unless they were not lined up
    before the edit.
    """
    before, after = _paragraphs(old), _paragraphs(new)
    untouched = set(before) & set(after)
    if any(aligned(paragraph) != paragraph for paragraph in before if paragraph not in untouched):
        return new
    return "".join(paragraph if paragraph in untouched else aligned(paragraph) for paragraph in after)


def _paragraphs(text: str) -> list[str]:
    """Split HCL into paragraphs that are aligned separately: after each blank line, and after each top-level `}`."""
    cuts = [0, *(match.end() for match in re.finditer(r"\n\r?\n|^[^\s].*\}\r?\n", masked(text), re.MULTILINE))]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def aligned(text: str) -> str:
    """Lines up the `=` signs of neighbouring lines, and then their comments."""
    text = "\n".join(_with_one_space_before_assignment(line, mask) for line, mask in _lines(text))
    for column_in in (_assignment_column, _comment_column):
        text = "\n".join(_lined_up([(line, column_in(mask)) for line, mask in _lines(text)]))
    return text


def _with_one_space_before_assignment(line: str, mask: str) -> str:
    match = _ASSIGNMENT.search(mask)
    if match and mask[: match.start()].strip():
        return f"{line[: match.start()].rstrip()} {line[match.start() :]}"
    return line


def _lined_up(lines: Sequence[tuple[str, int]]) -> Iterator[str]:
    """Pad neighbouring lines so that one column lines up.

    Each line comes with that column, or with 0 if it has none.
    """
    for has_column, group in groupby(lines, key=lambda line: line[1] > 0):
        run = list(group)
        width = max(len(line[:column].rstrip()) for line, column in run) + 1
        for line, column in run:
            yield line[:column].rstrip().ljust(width) + line[column:] if has_column else line


def _assignment_column(mask: str) -> int:
    match = _ASSIGNMENT.search(mask)
    # A value that goes on over more lines is not lined up with its neighbours.
    return match.start() if match and _opened_by(mask[match.start() :]) == 0 else 0


def _comment_column(mask: str) -> int:
    return 0 if mask.lstrip().startswith("#") else max(mask.find("#"), 0)
