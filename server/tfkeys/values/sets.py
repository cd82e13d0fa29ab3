"""Builds Terraform sets, which have no duplicates, have a fixed order, and are sensitive as a whole if an
element is.
"""

import json
from collections.abc import Iterable

from tfkeys.values.marks import deep_marks, deep_unmarked
from tfkeys.values.numbers import Number, format_number
from tfkeys.values.types import PRIMITIVES, Type, set_of
from tfkeys.values.value import Value, container


def set_value(element: Type, items: Iterable[Value]) -> Value:
    """Build a set of `items`, which already have the type `element`. Only wholly known duplicates are merged."""
    items = list(items)
    marks = deep_marks(*items)
    if marks:
        items = [deep_unmarked(item) for item in items]
    distinct: dict[object, Value] = {}
    for position, item in enumerate(items):
        distinct.setdefault(element_key(item) if item.wholly_known else position, item)
    return container("set", set_of(element), tuple(sorted(distinct.values(), key=_order))).marked(marks)


def has_uncertain_length(value: Value) -> bool:
    """Return whether this is a set of uncertain size, because elements that are not known may turn out to be equal."""
    return value.kind == "set" and not value.unresolved and not value.wholly_known and len(value.data) > 1


def element_key(item: Value) -> object:
    """Return a hashable key for finding duplicates: two wholly known values of one type are equal if their keys are."""
    return _order(item)


def _order(item: Value) -> tuple[int, str | Number]:
    if item.is_null:
        return 3, ""
    if item.unresolved:
        return 2, ""
    if item.kind in PRIMITIVES:
        return (0 if item.kind == "string" else 1), item.data
    return 0, _spelling(item)


def _spelling(item: Value) -> str:
    """Return the text by which a collection or object is sorted inside a set, to match Terraform's order."""
    if item.unresolved:
        return "?"
    if item.is_null:
        return "~"
    match item.kind:
        case "string":
            return json.dumps(item.data, ensure_ascii=False)
        case "number":
            return format_number(item.data)
        case "bool":
            return "T" if item.data else "F"
        case "map":
            entries = (
                f"{json.dumps(key, ensure_ascii=False)}:{_spelling(item.data[key])};" for key in sorted(item.data)
            )
            return "{" + "".join(entries) + "}"
    parts = [item.data[name] for name in sorted(item.data)] if item.kind == "object" else item.data
    inner = "".join(f"{_spelling(part)};" for part in parts)
    return f"[{inner}]" if item.kind in ("list", "set") else f"<{inner}>"
