"""Sensitive and ephemeral marks below the surface of a value."""

from tfkeys.values.value import HAS_MARKS, Marks, Value, merge_marks


def deep_marks(*values: Value) -> Marks | None:
    """Every mark on the values or on any part of them."""
    marks = None
    for value in values:
        if value.flags & HAS_MARKS:
            marks = merge_marks(merge_marks(marks, value.marks), deep_marks(*value.parts))
    return marks


def deep_unmarked(value: Value) -> Value:
    bare = value.unmarked()
    if not bare.flags & HAS_MARKS:
        return bare
    return bare.with_parts([deep_unmarked(part) for part in bare.parts])
