"""Applying edits to text, so that the result looks as the user would have left it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.layout import laid_out
from tfkeys.refactor.model import Edit
from tfkeys.refactor.project import Project
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.lines import newline_of
from tfkeys.syntax.nodes import Tuple
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Span
from tfkeys.syntax.quoting import quoted

_OPAQUE_TEXT = re.compile(
    r'(?P<string>"(?:[^"\\\n]|\\.)*")|<<-?(?P<marker>[\w-]+)\r?\n(?s:.*?)^[ \t]*(?P=marker)(?=[ \t]*\r?$)'
    r"|(?P<comment>(?:#|//)[^\r\n]*|/\*(?s:.*?)\*/)",
    re.MULTILINE,
)
# Swapping one name for another is no reason to lay the user's expression out anew.
_BUILDS_SOMETHING = re.compile(r"(?<![$%])\{|\n|\(.{40}")
_SLIGHTLY_LONGER = 8
_ASSIGN = re.compile(r"(?<![=!<>])=(?![=>])")


def applied(edits: Iterable[Edit], project: Project) -> dict[str, str] | None:
    """Each edited file's new text. None if the edits overlap, or would lose a comment."""
    texts = {}
    for path, group in groupby(sorted(set(edits)), key=lambda edit: edit.span.path):
        if (new := _applied_to(path, project.text(path), tuple(group))) is None:
            return None
        texts[path] = new
    return texts


# A rewrite often tries its own edits just before the proof does.
@lru_cache(maxsize=8)
def _applied_to(path: str, old: str, edits: Sequence[Edit]) -> str | None:
    newline = newline_of(old)
    new, end, built = "", 0, []
    for span, text in edits:
        if span.start < end:
            return None
        new, end = new + old[end : span.start], span.end
        start, new = len(new), new + re.sub(r"\r?\n", newline, text)
        grows = len(text) - (span.end - span.start) > _SLIGHTLY_LONGER
        built += [range(start, len(new))] if grows or _BUILDS_SOMETHING.search(text) else []
    new = _with_layout(path, new + old[end:], built)
    return _realigned(old, new) if _comments(old) <= _comments(new) else None


def _with_layout(path: str, text: str, built: Sequence[range]) -> str:
    """Lays out the attributes in which an expression has been built."""
    attributes = (
        parse_file(path, text, check=False).body.all_attributes() if built and not path.endswith(".json") else iter(())
    )
    for attribute in sorted(attributes, key=lambda it: it.place.span, reverse=True):
        _, start, end = attribute.value_place.span
        line_start = text.rfind("\n", 0, start) + 1
        indent = text[line_start : attribute.place.span.start]
        if not indent.strip() and any(it.start < end and start < it.stop for it in built):
            value = laid_out(attribute.text.replace("\r\n", "\n"), indent, start - line_start)
            value = value if value == attribute.text.replace("\r\n", "\n") else _aligned(value)
            text = text[:start] + value.replace("\n", newline_of(text)) + text[end:]
    return text


def _comments(text: str) -> set[str]:
    has_any = any(opener in text for opener in ("#", "//", "/*"))
    return {match["comment"] for match in _OPAQUE_TEXT.finditer(text) if match["comment"]} if has_any else set()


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
    text = "\n".join(_unpadded(line, masked) for line, masked in _with_masks(text))
    for find in (_assignment_column, _comment_column):
        text = "\n".join(_lined_up([(line, find(masked)) for line, masked in _with_masks(text)]))
    return text


def _with_masks(text: str) -> Iterator[tuple[str, str]]:
    """Each line, with its masked copy. A heredoc is a part of the line that opens it."""
    offset = 0
    for masked in _masked(text).split("\n"):
        yield text[offset : offset + len(masked)], masked
        offset += len(masked) + 1


def _unpadded(line: str, masked: str) -> str:
    match = _ASSIGN.search(masked)
    return (
        f"{line[: match.start()].rstrip()} {line[match.start() :]}"
        if match and masked[: match.start()].strip()
        else line
    )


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


def added_dependencies(block: Block, addresses: Sequence[str], project: Project) -> Edit:
    written = block.attributes.get("depends_on")
    if written is None or not isinstance(written.tree, Tuple):
        return new_argument(block, f"depends_on = [{', '.join(addresses)}]", project)
    if not written.tree.items:
        return Edit(written.value_place.span, f"[{', '.join(addresses)}]")
    path, start, _ = written.place_of(written.tree.items[0]).span
    gap = written.text[1 : written.tree.items[0].start]
    separator = gap[gap.rindex("\n") :] if "\n" in gap else " "
    return Edit(Span(path, start, start), "".join(f"{address},{separator}" for address in addresses))


def new_argument_after(attribute: Attribute, line: str, project: Project) -> Edit:
    """Adds a line below a module call's argument, or below a local."""
    path, start, end = attribute.place.span
    text = project.text(path)
    indent = text[text.rfind("\n", 0, start) + 1 : start]
    at = _end_of_line(text, end)
    # A block that is written on one line holds a single attribute, so it is no call.
    return Edit(Span(path, at, at), f"\n\nlocals {{\n  {line}\n}}" if indent.strip() else f"\n{indent}{line}")


def with_entry_after(value: Cursor, text: str, entry: str) -> str:
    """The new text for the value of an object's attribute: `text`, and then one more attribute."""
    before, after = value.attribute.text[: value.node.start], value.attribute.text[value.node.end :]
    line = before.rpartition("\n")[2]
    if "\n" in before and re.match(r"[ \t,]*(\r?\n|#|//)", after):
        return f"{text}{',' * after.startswith(',')}\n{line[: len(line) - len(line.lstrip())]}{entry}"
    return f"{text}, {entry}"


def _end_of_line(text: str, offset: int) -> int:
    return offset + len(re.split(r"\r?\n", text[offset:], maxsplit=1)[0])


def new_block_after(block: Block, written: str, project: Project) -> Edit:
    path, _, end = block.place.span
    at = _end_of_line(project.text(path), end)
    return Edit(Span(path, at, at), "\n\n" + written)


def optional_variable(name: str, description: str, type_: str, default: str = "null") -> str:
    lines = [f"description = {quoted(description)}", f"type        = {type_}", f"default     = {default}"]
    return f"variable {quoted(name)} {{\n" + "".join(f"  {line}\n" for line in lines) + "}"


def output_block(name: str, description: str, value: str) -> str:
    return f"output {quoted(name)} {{\n  description = {quoted(description)}\n  value       = {value}\n}}"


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
