"""The nodes of a parsed HCL expression.

Their offsets count from the start of the attribute's value, so a tree stays valid when the text above it changes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any


class Node:
    """A part of a parsed expression, with the offsets where its text starts and ends."""

    __slots__ = ("end", "start")
    start: int
    end: int

    def at(self, start: int, end: int) -> Node:
        self.start, self.end = start, end
        return self

    def children(self) -> Sequence[Node]:
        return ()


class Broken(Node):
    """Stands for an expression that does not parse."""

    __slots__ = ("message", "too_deep")

    def __init__(self, message: str, too_deep: bool = False) -> None:
        self.message, self.too_deep = message, too_deep


class Unseen(Broken):
    """Stands for a part of generated code whose text tfkeys lacks. Its message says where that text comes from."""

    __slots__ = ("identity",)

    def __init__(self, message: str, identity: str) -> None:
        super().__init__(message)
        # With the message, this is the same for two parts that have the same text.
        self.identity = identity


class Literal(Node):
    """A plain string, `true`, `false` or `null`."""

    __slots__ = ("evaluated", "value")

    def __init__(self, value: str | bool | None) -> None:
        self.value = value
        # The evaluator keeps its result here, since that is the same every time.
        self.evaluated: Any = None


class Numeral(Node):
    __slots__ = ("digits", "evaluated")

    def __init__(self, digits: str) -> None:
        self.digits = digits
        # As for `Literal`.
        self.evaluated: Any = None


class Name(Node):
    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class Attr(Node):
    """The attribute access `.name`, as one step of a reference such as `var.settings.name`."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class Index(Node):
    """The index `[key]` or `.0`, as one step of a reference such as `var.zones[0]`."""

    __slots__ = ("key",)

    def __init__(self, key: Node) -> None:
        self.key = key

    def children(self) -> Sequence[Node]:
        return (self.key,)


class Splat(Node):
    """The step `[*]` or `.*`, with the steps that it applies to each element."""

    __slots__ = ("steps",)

    def __init__(self, steps: Sequence[Node]) -> None:
        self.steps = steps

    def children(self) -> Sequence[Node]:
        return self.steps


class Traversal(Node):
    """An expression followed by attribute, index or splat steps, such as `aws_subnet.this[0].id`."""

    __slots__ = ("source", "steps")

    def __init__(self, source: Node, steps: Sequence[Node]) -> None:
        self.source, self.steps = source, steps

    def children(self) -> Sequence[Node]:
        return (self.source, *self.steps)


class Parens(Node):
    """An expression in parentheses, `(inner)`.

    `"${inner}"` is parsed as one too, since it gives the value unchanged.
    """

    __slots__ = ("inner",)

    def __init__(self, inner: Node) -> None:
        self.inner = inner

    def children(self) -> Sequence[Node]:
        return (self.inner,)


class Call(Node):
    __slots__ = ("arguments", "expands", "name")

    def __init__(self, name: str, arguments: Sequence[Node], expands: bool) -> None:
        self.name, self.arguments, self.expands = name, arguments, expands

    def children(self) -> Sequence[Node]:
        return self.arguments


class Unary(Node):
    __slots__ = ("operand", "operator")

    def __init__(self, operator: str, operand: Node) -> None:
        self.operator, self.operand = operator, operand

    def children(self) -> Sequence[Node]:
        return (self.operand,)


class Binary(Node):
    __slots__ = ("left", "operator", "right")

    def __init__(self, left: Node, operator: str, right: Node) -> None:
        self.left, self.operator, self.right = left, operator, right

    def children(self) -> Sequence[Node]:
        return (self.left, self.right)


class Conditional(Node):
    __slots__ = ("condition", "if_false", "if_true")

    def __init__(self, condition: Node, if_true: Node, if_false: Node) -> None:
        self.condition, self.if_true, self.if_false = condition, if_true, if_false

    def children(self) -> Sequence[Node]:
        return (self.condition, self.if_true, self.if_false)


class Tuple(Node):
    __slots__ = ("items",)

    def __init__(self, items: Sequence[Node]) -> None:
        self.items = items

    def children(self) -> Sequence[Node]:
        return self.items


class Object(Node):
    """An object expression, `{ key = value }`. A key that is a bare name is stored as a Literal."""

    __slots__ = ("entries",)

    def __init__(self, entries: Sequence[tuple[Node, Node]]) -> None:
        self.entries = entries

    def children(self) -> Sequence[Node]:
        return [node for entry in self.entries for node in entry]


class For(Node):
    """A `for` expression: `[for key_name, value_name in source : value if condition]`.

    With `key` set, it builds an object.
    """

    __slots__ = ("condition", "groups", "key", "key_name", "source", "value", "value_name")

    def __init__(
        self,
        names: tuple[str | None, str],
        source: Node,
        value: Node,
        key: Node | None = None,
        condition: Node | None = None,
        groups: bool = False,
    ) -> None:
        self.key_name, self.value_name = names
        self.source, self.key, self.value, self.condition, self.groups = source, key, value, condition, groups

    def children(self) -> Sequence[Node]:
        return [node for node in (self.source, self.key, self.value, self.condition) if node]


class Template(Node):
    __slots__ = ("parts",)

    def __init__(self, parts: Sequence[Node]) -> None:
        self.parts = parts

    def children(self) -> Sequence[Node]:
        return self.parts


class Joined(Node):
    """A `%{ for }` directive in a template, whose value is the strings of its loop joined together."""

    __slots__ = ("loop",)

    def __init__(self, loop: Node) -> None:
        self.loop = loop

    def children(self) -> Sequence[Node]:
        return (self.loop,)


def walk(root: Node) -> Iterator[Node]:
    """Yield every node of an expression tree, parents first and in the order of the text."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children()))


def unwrapped(node: Node) -> Node:
    """Return the expression without any parentheses around it."""
    while isinstance(node, Parens):
        node = node.inner
    return node
