"""Finds the part of a long literal, such as a value in a var file, that spells an offending value."""

from collections.abc import Sequence

from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node, unwrapped
from tfkeys.values.value import Value


def part_at(tree: Node, path: Sequence[str | int]) -> Node | None:
    """Follow a path of keys and indexes into a literal object or tuple, and return the deepest part that is
    written out.
    """
    node, found = unwrapped(tree), None
    for step in path:
        if isinstance(node, nodes.Tuple) and isinstance(step, int) and step < len(node.items):
            node = found = node.items[step]
        elif isinstance(node, nodes.Object) and step in (entries := _entries(node)):
            node = found = entries[step]
        else:
            break
    return found


def part_like(tree: Node, value: Value) -> Node | None:
    """Return the last subexpression that spells `value` literally, which for a duplicate key is the repeat.

    Return None if there is none, or if it is the whole expression.
    """
    if value.unresolved or value.is_null:
        return None
    keys = {key for node in nodes.walk(tree) if isinstance(node, nodes.Object) for key, _ in node.entries}
    parts = [node for node in nodes.walk(tree) if node not in keys and _spells(node, value)]
    return parts[-1] if parts and parts[0] is not tree else None


def _entries(node: nodes.Object) -> dict[object, Node]:
    return {key.value: item for key, item in node.entries if isinstance(key, nodes.Literal)}


def _spells(node: Node, value: Value) -> bool:
    if isinstance(node, nodes.Literal):
        return type(node.value) is type(value.data) and node.value == value.data
    if isinstance(node, nodes.Numeral):
        return value.kind in ("number", "string") and node.digits == str(value.data)
    if isinstance(node, nodes.Tuple) and type(value.data) is tuple:
        return len(node.items) == len(value.data) and all(map(_may_spell, node.items, value.data))
    if isinstance(node, nodes.Object) and type(value.data) is dict:
        # A variable's type may have added optional attributes.
        entries = _entries(node)
        is_alike = all(name in value.data and _may_spell(item, value.data[name]) for name, item in entries.items())
        return is_alike and bool(entries) == bool(value.data)
    return False


def _may_spell(node: Node, value: Value) -> bool:
    return not isinstance(node, nodes.Literal | nodes.Numeral | nodes.Tuple | nodes.Object) or _spells(node, value)
