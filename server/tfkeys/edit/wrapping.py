"""Breaks a long expression over lines."""

from collections.abc import Sequence

from tfkeys.edit.formatter import aligned, indented, masked
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.nodes import Node

WIDTH = 100
# One result of a conditional may stay on the line where the other opens, if it is no longer than this.
_SHORT = 24
_BRACKETED = (nodes.Object, nodes.Tuple, nodes.For)


def laid_out(text: str, indent: str, column: int) -> str:
    """Break a long expression over several lines.

    It starts at `column` of a line with `indent`. Lines that fit are kept.
    """
    tree = parse_expression(text)
    # A heredoc's white space is part of its value.
    if isinstance(tree, nodes.Broken) or "<<" in text:
        return text
    wrapped = indented(_Wrapper(text).wrapped(tree, len(indent), column), indent)
    return wrapped if wrapped == text else aligned(wrapped)


class _Wrapper:
    """Decides where lines break. The formatter then indents them."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._mask = masked(text)

    def wrapped(self, node: Node, indent: int, column: int) -> str:
        text = self._text[node.start : node.end]
        first, *rest = text.split("\n")
        fits = column + len(first) <= WIDTH and all(len(line) <= WIDTH for line in rest)
        if fits or "#" in self._mask[node.start : node.end] or "/*" in text:
            return text
        return self._broken(node, indent, column) or text

    def _broken(self, node: Node, indent: int, column: int) -> str | None:
        if isinstance(node, nodes.Object) and node.entries:
            return _between("{", [self._entry(key, value, indent + 2) for key, value in node.entries], "}")
        if isinstance(node, nodes.Tuple) and node.items:
            return _between("[", [self._on_own_line(item, indent) + "," for item in node.items], "]")
        if isinstance(node, nodes.For):
            return self._loop(node, indent)
        if isinstance(node, nodes.Call) and node.arguments:
            return self._call(node, indent, column)
        if isinstance(node, nodes.Conditional):
            return self._conditional(node, indent, column)
        if isinstance(node, nodes.Parens) and self._text[node.start] == "(":
            if isinstance(node.inner, nodes.Conditional):
                return self._in_three_lines(node.inner, indent)
            return f"({self.wrapped(node.inner, indent, column + 1)})"
        if isinstance(node, nodes.Traversal):
            source = self._broken(node.source, indent, column)
            return source and source + self._text[node.source.end : node.end]
        return None

    def _flat(self, node: Node) -> str:
        return self._text[node.start : node.end]

    def _on_own_line(self, node: Node, indent: int) -> str:
        return self.wrapped(node, indent + 2, indent + 2)

    def _entry(self, key: Node, value: Node, indent: int) -> str:
        head = f"{self._flat(key)} = "
        return head + self.wrapped(value, indent, indent + len(head))

    def _loop(self, loop: nodes.For, indent: int) -> str:
        inner = indent + 2
        head = f"for {', '.join(filter(None, [loop.key_name, loop.value_name]))} in "
        header = f"{head}{self.wrapped(loop.source, inner, inner + len(head))} :"
        key = f"{self._flat(loop.key)} => " if loop.key else ""
        beside_header = len(header) + 1 if isinstance(loop.value, _BRACKETED) else 0
        value = self.wrapped(loop.value, inner, inner + beside_header + len(key))
        body = key + value + "..." * loop.groups
        # A value that takes several lines anyway opens on the line of the `for`.
        opens_at_once = "\n" in value and inner + len(header) + len(body.partition("\n")[0]) < WIDTH
        fits_one_line = inner + len(header) + len(body) < WIDTH
        lines = [f"{header} {body}"] if opens_at_once or fits_one_line else [header, body]
        lines += [f"if {self._flat(loop.condition)}"] if loop.condition else []
        return _between("{", lines, "}") if loop.key else _between("[", lines, "]")

    def _call(self, call: nodes.Call, indent: int, column: int) -> str:
        opening, expands = f"{call.name}(", "..." * call.expands
        if len(call.arguments) == 1 and isinstance(call.arguments[0], (*_BRACKETED, nodes.Call)):
            return f"{opening}{self.wrapped(call.arguments[0], indent, column + len(opening))}{expands})"
        *others, last = (self._on_own_line(argument, indent) for argument in call.arguments)
        return _between(opening, [*(f"{text}," for text in others), last + (expands or ",")], ")")

    def _conditional(self, node: nodes.Conditional, indent: int, column: int) -> str:
        condition, if_true, if_false = map(self._flat, node.children())
        # One branch may open at the end of the line, if the rest is short enough to be read around it.
        longer, other = (node.if_true, if_false) if len(if_true) >= len(if_false) else (node.if_false, if_true)
        has_room = len(other) <= _SHORT < len(self._flat(longer)) and column + len(condition) + len(other) + 7 <= WIDTH
        broken = self._broken(longer, indent, column) if has_room and isinstance(longer, _BRACKETED) else None
        if broken:
            return (
                f"{condition} ? {broken} : {other}" if longer is node.if_true else f"{condition} ? {other} : {broken}"
            )
        return self._in_three_lines(node, indent)

    def _in_three_lines(self, node: nodes.Conditional, indent: int) -> str:
        if_true, if_false = (self.wrapped(result, indent + 2, indent + 4) for result in (node.if_true, node.if_false))
        return _between("(", [*self._by_operand(node.condition, indent + 2), f"? {if_true}", f": {if_false}"], ")")

    def _by_operand(self, node: Node, column: int) -> list[str]:
        """Split a long condition into lines before each `&&` or `||`. The result is valid only between parentheses."""
        fits = column + len(self._flat(node)) <= WIDTH
        if fits or not (isinstance(node, nodes.Binary) and node.operator in ("&&", "||")):
            return [self._flat(node)]
        return [*self._by_operand(node.left, column), f"{node.operator} {self._flat(node.right)}"]


def _between(opening: str, lines: Sequence[str], closing: str) -> str:
    return "\n".join([opening, *lines, closing])
