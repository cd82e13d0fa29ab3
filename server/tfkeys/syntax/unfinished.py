"""Reads what it can of an expression that is still being typed, and so does not parse."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tfkeys.syntax.expressions import Parser, parse_expression
from tfkeys.syntax.nodes import Broken, Name, Node, walk
from tfkeys.syntax.tokens import ParseError

_NAME = r"[^\W\d][\w-]*"
_INDEX = r'\[(?:[^\[\]"\n]|"[^"\n]*"|\[[^\[\]\n]*\])*\]'
# A reference, and then a dot or `["` with the first letters of a key.
_UNFINISHED_STEP = re.compile(
    rf'(?<![\w.\])])(?P<reference>{_NAME}(?:\.[\w-]+|{_INDEX})*)(?P<opener>\.(?=[\w-]*\Z)|\["(?=[^"\n]*\Z))'
)
_LOOP_START = re.compile(r"(?P<directive>%?)[\[{]~?(?:\s|#.*\n|//.*\n)*(?P<word>for|endfor)\b(?!-)")


class UnfinishedStep(NamedTuple):
    """An attribute or index that the user has begun to type after a reference.

    In `local.config["net`, the reference is `local.config` and the opener is `["`.
    """

    reference: Node
    opener: str
    # Where the opener starts.
    start: int


def unfinished_step(text: str, offset: int) -> UnfinishedStep | None:
    """Return the step that is being typed at an offset of an expression. None inside plain text or a comment."""
    match = _UNFINISHED_STEP.search(text, text.rfind("\n", 0, offset) + 1, offset)
    if match is None or isinstance(reference := parse_expression(match["reference"]), Broken):
        return None
    tree = parse_expression(text)
    is_code = isinstance(tree, Broken) or any(
        isinstance(node, Name) and node.start == match.start("reference") for node in walk(tree)
    )
    return UnfinishedStep(reference, match["opener"], match.start("opener")) if is_code else None


def open_loops(text: str, offset: int) -> list[tuple[str | None, str, Node]]:
    """Return the key's name, the value's name and the collection of each `for` that is open at an offset,
    outermost first.
    """
    found: list[tuple[bool, tuple[str | None, str, Node]]] = []
    for match in _LOOP_START.finditer(text, 0, offset):
        if match["word"] == "endfor":
            directives = [position for position, (is_directive, _) in enumerate(found) if is_directive]
            del found[directives[-1] if directives else len(found) :]
        elif match["directive"] or not _is_closed(text[:offset], match.start()):
            found += [(bool(match["directive"]), header) for header in _header(text[:offset], match.start("word"))]
    return [header for _, header in found]


def _parser_at(text: str, offset: int) -> Parser:
    parser = Parser(text, offset)
    parser.newlines_matter(False)
    parser.advance()
    return parser


def _is_closed(text: str, start: int) -> bool:
    """Return whether the bracket at `start` is closed before the text ends."""
    with suppress(ParseError):
        _parser_at(text, start).term()
        return True
    return False


def _header(text: str, start: int) -> Iterator[tuple[str | None, str, Node]]:
    """Yield the variable names and the collection of the `for` at `start`, or nothing if its header is cut short."""
    with suppress(ParseError):
        names, collection = _parser_at(text, start).loop_header()
        yield *names, collection
