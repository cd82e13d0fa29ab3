"""Reading the pieces of a generated file as Terraform code.

Each opaque piece is replaced by a made-up name, and the text is parsed. Where that name turns out to be a value, or a
part of a string, just that is opaque. Where it stands for arguments or whole blocks, those are left out.
"""

import copy
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from tfkeys.syntax import nodes
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.nodes import Node, Unseen
from tfkeys.syntax.outline import Attribute, Block, Problem, SourceFile
from tfkeys.syntax.places import Anchor, Span
from tfkeys.terragrunt.generated.pieces import Piece

_STAND_IN = re.compile(r"tfkeys_piece_(\d+)_")
# These blocks declare nothing that an expression can refer to.
SETTINGS_BLOCKS = ("terraform", "provider")
_ESCAPE = re.compile(r"\\(?:u.{4}|U.{8}|.)")


class GeneratedCode(NamedTuple):
    """A generated Terraform file, parsed.

    Its positions point into the Terragrunt file or template that gives the text.
    """

    file: SourceFile
    # The opaque pieces that stand for more than a value, and so are missing from `file`.
    omitted: tuple[Piece, ...] = ()
    # Whether what is missing may be more than the settings of providers, versions and backends.
    may_lack_declarations: bool = False


# Many units generate the very same file.
@lru_cache(maxsize=512)
def parse_generated(path: str, pieces: tuple[Piece, ...]) -> GeneratedCode:
    """Parse the text of a generated file as Terraform code, even if tfkeys lacks some pieces of it."""
    code = _parsed(path, pieces)
    assumed = [piece for piece in pieces if piece.text and piece.lacks]
    if assumed and (any(piece in assumed for piece in code.omitted) or _has_opaque_source(code.file)):
        # An assumed text is better than none.
        return _parsed(path, tuple(piece._replace(lacks="") if piece.text else piece for piece in pieces))
    return code


def _has_opaque_source(file: SourceFile) -> bool:
    written = (call.attributes.get(name) for call in file.body.nested("module") for name in ("source", "version"))
    return any(attribute and has_unseen_part(attribute) for attribute in written)


def has_unseen_part(attribute: Attribute) -> bool:
    """Return whether tfkeys lacks some of the text of an argument in a file that Terragrunt generates."""
    return any(isinstance(node, Unseen) for node in nodes.walk(attribute.tree))


def _parsed(path: str, pieces: tuple[Piece, ...]) -> GeneratedCode:
    texts = [f"tfkeys_piece_{index}_" if piece.lacks else piece.text for index, piece in enumerate(pieces)]
    file, blanked = parse_file(path, "".join(texts)), []
    if file.problems and (blanked := list(_standing_for_lines(pieces, texts))):
        texts = ["\n" if index in blanked else text for index, text in enumerate(texts)]
        file = parse_file(path, "".join(texts))
    unseen = tuple(piece for piece in pieces if piece.lacks)
    if unseen and (file.problems or any(map(_STAND_IN.search, file.body.attributes))):
        return GeneratedCode(parse_file("", "")._replace(path=path), unseen, may_lack_declarations=True)
    origins = _Origins(pieces, texts)
    omitted, may_lack_declarations = [pieces[index] for index in blanked], False
    for index in blanked:
        offset, possible = origins.starts[index], pieces[index].possible_text
        around = [block for block in file.body.blocks if block.place.span.start <= offset < block.place.span.end]
        if around and around[0].type not in SETTINGS_BLOCKS:
            file.body.blocks.remove(around[0])
            may_lack_declarations = True
        elif not around:
            may_lack_declarations |= possible is None or not _has_only_settings(possible)
    for block in list(file.body.blocks):
        if found := _STAND_IN.search(" ".join(_names_in(block))):
            file.body.blocks.remove(block)
            omitted.append(pieces[int(found[1])])
            may_lack_declarations |= block.type not in SETTINGS_BLOCKS
    for attribute in file.body.all_attributes():
        if _STAND_IN.search(attribute.text):
            attribute.replace_tree(_with_unseen_parts(attribute.tree, pieces))
    _move_to_origins(file.body, origins, {})
    problems = [Problem(origins.span(*problem.span[1:]), *problem[1:]) for problem in file.problems]
    return GeneratedCode(file._replace(problems=problems), tuple(omitted), may_lack_declarations)


def _standing_for_lines(pieces: Sequence[Piece], texts: Sequence[str]) -> Iterator[int]:
    """Yield the indexes of the missing pieces of a generated text that seem to stand for whole lines of code."""
    at_line_start = True
    for index, piece in enumerate(pieces):
        if not piece.lacks:
            _, newline, last_line = piece.text.rpartition("\n")
            at_line_start = (at_line_start or bool(newline)) and not last_line.strip()
            continue
        following = "".join(
            text for text, later in zip(texts[index + 1 :], pieces[index + 1 :], strict=True) if not later.lacks
        )
        fills_line = not following.partition("\n")[0].strip()
        if at_line_start and (fills_line or "\n" in (piece.possible_text or "").strip()):
            yield index
        else:
            at_line_start = False


def _has_only_settings(text: str) -> bool:
    file = parse_file("", text)
    return not file.problems and all(block.type in SETTINGS_BLOCKS for block in file.body.blocks)


def _names_in(block: Block) -> Iterator[str]:
    yield from (block.type, *block.labels, *block.attributes)
    for inner in block.blocks:
        yield from _names_in(inner)


def _with_unseen_parts(node: Node, pieces: Sequence[Piece]) -> Node:
    """Return a copy of an expression in which each made-up name for a missing piece is an `Unseen` node.

    The original is not changed, because equal texts share one tree.
    """

    def unseen(stand_in: re.Match[str]) -> Node:
        piece = pieces[int(stand_in[1])]
        return Unseen(piece.lacks, piece.identity).at(node.start, node.end)

    if isinstance(node, nodes.Literal) and isinstance(node.value, str) and (found := _STAND_IN.search(node.value)):
        if found[0] == node.value and pieces[int(found[1])].is_json_value:
            return unseen(found)
        texts = [nodes.Literal(text).at(node.start, node.end) for text in _STAND_IN.split(node.value)[::2]]
        pairs = zip(map(unseen, _STAND_IN.finditer(node.value)), texts[1:], strict=True)
        return nodes.Template([texts[0], *(part for pair in pairs for part in pair)]).at(node.start, node.end)
    # Outside quotes, the piece may be several elements or arguments, or any part of a reference.
    is_list = isinstance(node, nodes.Tuple | nodes.Call | nodes.Traversal)
    for part in (node, *node.children()) if is_list else (node,):
        if isinstance(part, nodes.Traversal):
            part = part.source
        if found := _STAND_IN.search(getattr(part, "name", "")):
            return unseen(found)

    def replaced(field: Any) -> Any:
        if isinstance(field, list | tuple):
            return type(field)(map(replaced, field))
        return _with_unseen_parts(field, pieces) if isinstance(field, Node) else field

    changed = copy.copy(node)
    for name in type(node).__slots__:
        setattr(changed, name, replaced(getattr(node, name)))
    return changed


class _Origins:
    """Maps each character of a generated text back to where it is written in a Terragrunt file or template."""

    def __init__(self, pieces: Sequence[Piece], texts: Sequence[str]) -> None:
        self._pieces = pieces
        self.starts = list(accumulate(map(len, texts), initial=0))[:-1]

    def span(self, start: int, end: int) -> Span:
        first, last = self._character(start), self._character(max(start, end - 1))
        return first._replace(end=last.end) if last.path == first.path and last.end > first.start else first

    def _character(self, offset: int) -> Span:
        index = max(bisect_right(self.starts, offset) - 1, 0)
        piece = self._pieces[index]
        origin = piece.span
        if not piece.written:
            return origin
        start = origin.start + _offset_in_written(piece, offset - self.starts[index])
        return Span(origin.path, start, start + 1)


def _offset_in_written(piece: Piece, offset: int) -> int:
    """Convert an offset in a piece's text to one in its source, allowing for quotes, heredoc markers,
    indentation and escapes.
    """
    written, text = piece.written, piece.text
    if written == text:
        return offset
    position = written.index("\n") + 1 if written.startswith("<<") and not text.startswith("<<") else 0
    has_escapes = "\n" not in written
    position += has_escapes and written.startswith('"')
    for count, character in enumerate(text[: offset + 1]):
        escape = None
        while position < len(written):
            escape = _ESCAPE.match(written, position) if has_escapes else None
            if escape or written[position] == character:
                break
            position += 1
        if count < offset:
            position = escape.end() if escape else position + 1
    return min(position, len(written) - 1)


class _GeneratedAnchor(Anchor):
    """The anchor of a definition in a generated file. Its places resolve to where the text is written in Terragrunt.

    It keeps the generated file's path, whose name says whether the file is an override.
    """

    __slots__ = ("_origins",)

    def __init__(self, anchor: Anchor, origins: _Origins) -> None:
        super().__init__(anchor.path, anchor.offset)
        self._origins = origins

    def span(self, start: int, end: int) -> Span:
        return self._origins.span(self.offset + start, self.offset + end)


def _move_to_origins(item: Block | Attribute, origins: _Origins, moved: dict[Anchor, Anchor]) -> None:
    item.anchor = moved.setdefault(item.anchor, _GeneratedAnchor(item.anchor, origins))
    inside: list[Block | Attribute] = [*item.attributes.values(), *item.blocks] if isinstance(item, Block) else []
    for inner in inside:
        _move_to_origins(inner, origins, moved)
