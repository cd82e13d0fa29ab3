"""Applying edits to text, so that the result looks as the user would have left it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from tfkeys.fixes.model import Edit
from tfkeys.fixes.project import Project
from tfkeys.syntax.lines import newline_of
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Span

_OPAQUE_TEXT = re.compile(
    r'(?P<string>"(?:[^"\\\n]|\\.)*")|<<-?(?P<marker>[\w-]+)\r?\n(?s:.*?)^[ \t]*(?P=marker)(?=[ \t]*\r?$)'
    r"|(?P<comment>(?:#|//)[^\r\n]*|/\*(?s:.*?)\*/)",
    re.MULTILINE,
)
_ASSIGN = re.compile(r"(?<![=!<>])=(?![=>])")


def applied(edits: Iterable[Edit], project: Project) -> dict[str, str] | None:
    """Each edited file's new text. None if the edits overlap, or would lose a comment."""
    texts = {}
    for path, group in groupby(sorted(set(edits)), key=lambda edit: edit.span.path):
        old = project.text(path)
        newline = newline_of(old)
        new, end = "", 0
        for span, text in group:
            if span.start < end:
                return None
            new, end = new + old[end : span.start] + re.sub(r"\r?\n", newline, text), span.end
        new += old[end:]
        if not _comments(old) <= _comments(new):
            return None
        texts[path] = _realigned(old, new)
    return texts


def _comments(text: str) -> set[str]:
    return {match["comment"] for match in _OPAQUE_TEXT.finditer(text) if match["comment"]}


def _masked(text: str) -> str:
    """Strings, heredocs and comments as filler of the same length; a line comment starts with `#`."""

    def filler(match: re.Match[str]) -> str:
        is_line_comment = match["comment"] and not match[0].startswith("/*")
        return ("#" if is_line_comment else "x") + "x" * (len(match[0]) - 1)

    return _OPAQUE_TEXT.sub(filler, text)


def _realigned(old: str, new: str) -> str:
    """Align the paragraphs that changed, if they were aligned before."""
    before, after = _paragraphs(old), _paragraphs(new)
    untouched = set(before) & set(after)
    if any(_aligned(paragraph) != paragraph for paragraph in before if paragraph not in untouched):
        return new
    return "".join(paragraph if paragraph in untouched else _aligned(paragraph) for paragraph in after)


def _paragraphs(text: str) -> list[str]:
    """Cut where no alignment can carry on: after a blank line, or a top-level line that ends in `}`."""
    cuts = [0, *(match.end() for match in re.finditer(r"\n\r?\n|^[^\s].*\}\r?\n", _masked(text), re.MULTILINE))]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def _aligned(text: str) -> str:
    """Line up the `=` signs, then the comments, of neighbouring lines, as `terraform fmt` does."""
    for find in (_assignment_column, _comment_column):
        masked, lines, offset = _masked(text).split("\n"), [], 0
        for line in masked:
            lines.append((text[offset : offset + len(line)], find(line)))
            offset += len(line) + 1
        text = "\n".join(_lined_up(lines))
    return text


def _lined_up(lines: Sequence[tuple[str, int]]) -> Iterator[str]:
    for has_column, group in groupby(lines, key=lambda line: line[1] > 0):
        run = list(group)
        width = max(len(line[:column].rstrip()) for line, column in run) + 1
        yield from (line[:column].rstrip().ljust(width) + line[column:] if has_column else line for line, column in run)


def _assignment_column(line: str) -> int:
    match = _ASSIGN.search(line)
    rest = line[match.start() :] if match else ""
    # A value that goes on over more lines is not lined up with its neighbours.
    return match.start() if match and sum(map(rest.count, "([{")) == sum(map(rest.count, ")]}")) else 0


def _comment_column(line: str) -> int:
    return max(line.find("#"), 0) if not line.lstrip().startswith("#") else 0


def removal(attribute: Attribute, project: Project) -> Edit:
    """Takes out an attribute with its line, and a blank line that would be left dangling. Comments stay."""
    path, start, end = attribute.place.span
    text = project.text(path)
    line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
    indent = text[line_start:start]
    if indent.strip():
        return Edit(Span(path, start - len(indent) + len(indent.rstrip()), end + (text[end : end + 1] == " ")), "")
    kept = [match["comment"] for match in _OPAQUE_TEXT.finditer(text[start:line_end]) if match["comment"]]
    before = re.search(r"\n([ \t]*\r?\n)\Z", text[:line_start])
    if before and not kept and re.match(r"[ \t]*(\}|\r?\n)", text[line_end:]):
        line_start = before.start(1)
    return Edit(Span(path, line_start, line_end), "".join(f"{indent}{comment}\n" for comment in kept))


def new_argument(block: Block, line: str, project: Project) -> Edit:
    """Adds a line at the end of a top-level block, set apart by a blank line."""
    path, start, end = block.place.span
    opening = project.text(path).index("{", block.header_place.span.end)
    inside = project.text(path)[opening + 1 : end - 1]
    if "\n" in inside:
        at = opening + 1 + len(inside.rstrip(" \t"))
        return Edit(Span(path, at, end - 1), ("\n" if inside.strip() else "") + f"  {line}\n")
    only = f"  {inside.strip()}\n\n" if inside.strip() else ""
    return Edit(Span(path, max(opening, start), end), f"{{\n{only}  {line}\n}}")


def new_block_before(block: Block, written: str, project: Project) -> Edit:
    """Adds a top-level block above another, and above the comments that belong to that one."""
    path, start, _ = block.place.span
    comments = re.search(r"(?:^[ \t]*(?:#|//).*\n)*\Z", project.text(path)[:start], re.MULTILINE)
    at = comments.start() if comments else start
    return Edit(Span(path, at, at), written + "\n\n")


def with_ending(text: str, addition: str) -> str:
    """The text, then a blank line, then the addition."""
    newline = newline_of(text)
    return text.rstrip("\r\n") + newline * 2 + addition.replace("\n", newline) + newline
