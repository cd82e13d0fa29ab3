"""Compares values exactly, to tell whether a cached result still holds. Terraform's `==` is in `equality.py`."""

from collections.abc import Callable

from tfkeys.values.provenance import Cause
from tfkeys.values.types import PRIMITIVES
from tfkeys.values.value import Value


def identical(first: Value, second: Value) -> bool:
    """Return whether two values have equal known parts and marks, and the very same objects for the parts that
    are missing.
    """
    if first is second:
        return True
    if first.kind != second.kind or first.flags != second.flags or first.size != second.size:
        return False
    if first.marks != second.marks or type(first.data) is not type(second.data):
        return False
    if first.unresolved:
        return first.data is second.data
    if first.kind in PRIMITIVES:
        return bool(first.data == second.data)
    return _have_the_same_parts(first, second, identical)


def interchangeable(first: Value, second: Value) -> bool:
    """Return whether a cached result that used one value is still right for the other.

    This is like `identical`, but two unknown values also match if they came about in the same way. An edit to one key
    of a map creates its other unknown values anew, and the cache must see that those have not changed.

    Two maps must also have their keys in the same order, which decides the element that a finding names.
    """
    if first is second:
        return True
    if first.kind != second.kind or first.flags != second.flags or type(first.data) is not type(second.data):
        return False
    if first.size != second.size and not first.flags:
        return False
    if type(first.data) is dict and list(first.data) != list(second.data):
        return False
    marks = first.marks or (None, None), second.marks or (None, None)
    if (first.marks or second.marks) and not all(map(_tell_the_same_story, *marks)):
        return False
    if first.is_unknown:
        one, other = first.data, second.data
        return first.type == second.type and one[1:] == other[1:] and _tell_the_same_story(one.cause, other.cause)
    # Two conditions agree only if they are on the very same opaque value, so one may not stand in for another.
    return first.data is second.data if first.is_opaque else _have_the_same_parts(first, second, interchangeable)


def _have_the_same_parts(first: Value, second: Value, same: Callable[[Value, Value], bool]) -> bool:
    if (first.kind not in ("tuple", "object") or first.is_null) and first.type != second.type:
        return False
    if type(first.data) is tuple:
        return len(first.data) == len(second.data) and all(map(same, first.data, second.data))
    if type(first.data) is dict:
        others = second.data
        return first.data.keys() == others.keys() and all(map(same, first.data.values(), map(others.get, first.data)))
    return bool(first.data == second.data)


def _tell_the_same_story(first: Cause | None, second: Cause | None) -> bool:
    while first is not second:
        if first is None or second is None or first.step != second.step:
            return False
        first, second = first.parent, second.parent
    return True
