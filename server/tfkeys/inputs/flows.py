"""Describes which parts of a module's inputs a value may be made from, and where in the value they sit.

That is a "flow".
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tfkeys.inputs.parts import Part, Size
from tfkeys.values.value import Value

_MAX_ALTERNATIVES = 24


class Record(NamedTuple):
    """An object in a traced value. The inputs behind each field are traced only when that field is read."""

    field: Callable[[str], Flow]
    names: Sequence[str] = ()


class Many(NamedTuple):
    """A collection in a traced value, with the inputs that its elements may come from."""

    element: Flow


# Everything that an expression's value may be.
Flow = tuple[Part | Record | Many, ...]
# The parts that were read, in order. None stands for a data source.
Reads = dict[Part | None, None]


def union(flows: Iterable[Flow]) -> Flow:
    """Merge several flows into one that may be any of them. Only the first few alternatives are kept."""
    return tuple({id(item): item for flow in flows for item in flow}.values())[:_MAX_ALTERNATIVES]


def parts_in(flow: Flow) -> list[Part]:
    """Return the parts of module inputs that a value may itself be, leaving out collections built around them."""
    return [item for item in flow if isinstance(item, Part)]


def used_as(flow: Flow, kind: str) -> None:
    """Record on each input in the flow that the module uses it as a value of this kind, unless one is recorded
    already.
    """
    for part in parts_in(flow):
        part.used_as = part.used_as or kind


def iterated(flow: Flow) -> None:
    """Record on each input in the flow that the module loops over it."""
    for part in parts_in(flow):
        part.iterated = True


def compared_with(flow: Flow, *constants: Value | Size) -> None:
    """Record on each input in the flow that the module compares it with these constants."""
    for part in parts_in(flow):
        for constant in constants:
            part.note(constant)


def field_of(flow: Flow, name: str, required: bool, reads: Reads) -> Flow:
    """Return the flow of `value.name`, given the flow of `value`.

    The input parts that this reads are added to `reads`.
    """
    found: list[Flow] = []
    for item in flow:
        if not isinstance(item, Part):
            found.append(item.field(name) if isinstance(item, Record) else item.element)
        elif child := item.child(name):
            child.required |= required and item.kind != "object"
            reads[child] = None
            found.append((child,))
    return union(found)


def elements_of(flow: Flow, reads: Reads) -> Flow:
    """Return the flow of a collection's elements, given its own.

    The input parts that this reads are added to `reads`.
    """
    iterated(flow)
    found: list[Flow] = []
    for item in flow:
        if not isinstance(item, Part):
            found += map(item.field, item.names) if isinstance(item, Record) else [item.element]
            continue
        for child in item.fields if item.kind == "object" else filter(None, [item.child(None)]):
            reads[child] = None
            found.append((child,))
    return union(found)


def flattened(flow: Flow, reads: Reads) -> Flow:
    """Return the flow of the items that `flatten()` would leave, by opening every list in the flow at any depth."""
    lists = tuple(
        item for item in flow if isinstance(item, Many) or (isinstance(item, Part) and item.kind in ("list", "set"))
    )
    rest = tuple(item for item in flow if not any(item is other for other in lists))
    return union([rest, flattened(elements_of(lists, reads), reads)]) if lists else rest
