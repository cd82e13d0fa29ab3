"""Flows: which parts of a module's inputs a value may be made from, and where in the value they sit."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tfkeys.inputs.parts import Part, Size
from tfkeys.values.value import Value

_MAX_ALTERNATIVES = 24


class Record(NamedTuple):
    """An object, whose fields are followed only when they are read."""

    field: Callable[[str], Flow]
    names: Sequence[str] = ()


class Many(NamedTuple):
    """A collection."""

    element: Flow


# Everything that an expression's value may be.
Flow = tuple[Part | Record | Many, ...]
# The parts that were read, in order. None stands for a data source.
Reads = dict[Part | None, None]


def union(flows: Iterable[Flow]) -> Flow:
    return tuple({id(item): item for flow in flows for item in flow}.values())[:_MAX_ALTERNATIVES]


def parts_in(flow: Flow) -> list[Part]:
    return [item for item in flow if isinstance(item, Part)]


def used_as(flow: Flow, kind: str) -> None:
    for part in parts_in(flow):
        part.used_as = part.used_as or kind


def iterated(flow: Flow) -> None:
    for part in parts_in(flow):
        part.iterated = True


def compared_with(flow: Flow, *constants: Value | Size) -> None:
    for part in parts_in(flow):
        for constant in constants:
            part.note(constant)


def field_of(flow: Flow, name: str, required: bool, reads: Reads) -> Flow:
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
    lists = tuple(it for it in flow if isinstance(it, Many) or (isinstance(it, Part) and it.kind in ("list", "set")))
    rest = tuple(it for it in flow if not any(it is other for other in lists))
    return union([rest, flattened(elements_of(lists, reads), reads)]) if lists else rest
