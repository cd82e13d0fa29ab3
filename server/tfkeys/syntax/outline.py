"""The blocks and attributes of a parsed file.

Their offsets count from the start of the definition that holds them (its Anchor), not from the start of the file.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.nodes import Literal, Node, unwrapped
from tfkeys.syntax.places import Anchor, Place, Span


class Attribute:
    """One `name = expression` line of a file, such as a resource's argument or a local value."""

    __slots__ = ("_tree", "anchor", "name", "start", "text", "value_start")

    def __init__(
        self, name: str, anchor: Anchor, start: int, value_start: int, text: str, tree: Node | None = None
    ) -> None:
        self.name = name
        self.anchor = anchor
        self.start = start
        self.value_start = value_start
        self.text = text
        self._tree = tree

    @property
    def tree(self) -> Node:
        """Return the parsed expression.

        It is parsed on first use, because most of a downloaded module is never needed.
        """
        if self._tree is None:
            self._tree = parse_expression(self.text)
        return self._tree

    def replace_tree(self, tree: Node) -> None:
        """Replace the attribute's parsed expression. It is for generated code, parts of whose text tfkeys lacks."""
        self._tree = tree

    @property
    def literal(self) -> str | bool | None:
        tree = unwrapped(self.tree)
        return tree.value if isinstance(tree, Literal) else None

    @property
    def place(self) -> Place:
        return Place(self.anchor, self.start, self.value_start + len(self.text))

    @property
    def name_place(self) -> Place:
        return Place(self.anchor, self.start, self.start + len(self.name))

    @property
    def value_place(self) -> Place:
        return Place(self.anchor, self.value_start, self.value_start + len(self.text))

    def place_of(self, node: Node) -> Place:
        return Place(self.anchor, self.value_start + node.start, self.value_start + node.end)

    def text_of(self, node: Node) -> str:
        return self.text[node.start : node.end]


class Block:
    """An HCL block, with its type, labels, attributes and nested blocks."""

    __slots__ = ("anchor", "attributes", "blocks", "end", "header_end", "labels", "start", "type")

    def __init__(self, type_: str, labels: Sequence[str], anchor: Anchor, start: int, header_end: int) -> None:
        self.type = type_
        self.labels = labels
        self.anchor = anchor
        self.start = start
        self.header_end = self.end = header_end
        self.attributes: dict[str, Attribute] = {}
        self.blocks: list[Block] = []

    @property
    def place(self) -> Place:
        return Place(self.anchor, self.start, self.end)

    @property
    def header_place(self) -> Place:
        return Place(self.anchor, self.start, self.header_end)

    def nested(self, type_: str) -> list[Block]:
        return [block for block in self.blocks if block.type == type_]

    def literal(self, name: str) -> str | bool | None:
        attribute = self.attributes.get(name)
        return attribute.literal if attribute else None

    def all_attributes(self) -> Iterator[Attribute]:
        yield from self.attributes.values()
        for block in self.blocks:
            yield from block.all_attributes()


class Problem(NamedTuple):
    """Why a file, or a part of one, could not be read."""

    span: Span
    message: str
    # Past a limit of tfkeys, or unreadable, rather than wrong.
    skipped: bool = False


class SourceFile(NamedTuple):
    """A parsed file: its path, its text, its top-level blocks and attributes, and its syntax errors."""

    path: str
    text: str
    body: Block
    problems: Sequence[Problem] = ()
