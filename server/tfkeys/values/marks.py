"""Finds and removes the sensitive and ephemeral marks at any depth of a value."""

from tfkeys.values.value import HAS_MARKS, Marks, Value, merge_marks


def deep_marks(*values: Value) -> Marks | None:
    """Return the combined sensitive and ephemeral marks of the values and of everything inside them, or None."""
    marks = None
    for value in values:
        if value.flags & HAS_MARKS:
            marks = merge_marks(merge_marks(marks, value.marks), deep_marks(*value.parts))
    return marks


def deep_unmarked(value: Value) -> Value:
    """Return the value with the sensitive and ephemeral marks removed at every depth."""
    bare = value.unmarked()
    if not bare.flags & HAS_MARKS:
        return bare
    return bare.with_parts([deep_unmarked(part) for part in bare.parts])
