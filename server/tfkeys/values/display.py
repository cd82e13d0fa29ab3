"""Writes values as text, as a plan would show them. Sensitive values are never shown, and long ones are cut."""

import sys
from typing import NamedTuple

from tfkeys.syntax.quoting import object_key, quoted
from tfkeys.values.numbers import format_number
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import Type, with_article
from tfkeys.values.value import HAS_MARKS, Value
from tfkeys.wording import counted

_WIDTH = 72


class DisplayLimits(NamedTuple):
    """How much of a value is shown."""

    characters: int
    parts: int
    depth: int
    lines: int
    # A collection that is wider than this gets a line for each part.
    width: int = _WIDTH


BRIEFLY = DisplayLimits(characters=80, parts=10, depth=3, lines=24)
IN_FULL = DisplayLimits(sys.maxsize, sys.maxsize, sys.maxsize, sys.maxsize)


def display(value: Value, limits: DisplayLimits = BRIEFLY) -> str:
    """Write a value as a plan would show it, cut to a number of lines that fits in a hover."""
    lines = _display(value, 0, limits).split("\n")
    return "\n".join(lines if len(lines) <= limits.lines else [*lines[: limits.lines - 2], "  …", lines[-1]])


def in_a_report(value: Value) -> str:
    """Write a value for an error report: a string or number as it is, but only the kind and size of a collection.

    A collection's other elements may hold a secret.
    """
    return outline(value) if isinstance(value.data, dict | tuple) else _display(value, 0, BRIEFLY)


def one_line(value: Value) -> str:
    """Return a value as one short line, for a list in an editor.

    It shows the elements of a collection, so reports use `in_a_report` instead.
    """
    return cut(_display(value, 0, BRIEFLY._replace(width=sys.maxsize)))


def outline(value: Value) -> str:
    """Describe a value without revealing its strings, numbers or keys, as in `a map with 2 elements`."""
    data = value.data
    if value.marks or value.unresolved or isinstance(data, bool) or data in (None, "", (), {}):
        return _display(value, 0, BRIEFLY)
    if not isinstance(data, dict | tuple):
        return with_article(value.kind)
    return f"{with_article(value.kind)} with {counted(len(data), 'attribute' if value.kind == 'object' else 'element')}"


def display_type(value: Value) -> str:
    """Write a value's type. For a value with sensitive parts, give only its kind, such as `object`."""
    # The type of a secret object would give away its keys.
    return _short(value.type) if not value.flags & HAS_MARKS else value.kind


def _short(type_: Type) -> str:
    if len(text := str(type_)) <= _WIDTH:
        return text
    return f"{type_.kind}({_short(type_.element)})" if type_.kind in ("list", "set", "map") else type_.kind


def _display(value: Value, depth: int, limits: DisplayLimits) -> str:
    if value.marks:
        return "(sensitive value)" if value.marks.sensitive else "(ephemeral value)"
    if value.unresolved:
        return "(known after apply)" if value.is_unknown else _opaque(value.data.cause)
    data = value.data
    if data is None or isinstance(data, bool):
        return "null" if data is None else str(data).lower()
    if value.kind in ("string", "number"):
        return quoted(cut(data, limits)) if value.kind == "string" else cut(format_number(data), limits)
    opening, closing = "{}" if isinstance(data, dict) else "[]"
    if not data or depth == limits.depth:
        return f"{opening}{'…' if data else ''}{closing}"
    if isinstance(data, dict):
        keys = sorted(data)[: limits.parts]
        parts = [f"{object_key(cut(key, limits))} = {_display(data[key], depth + 1, limits)}" for key in keys]
    else:
        parts = [_display(item, depth + 1, limits) for item in data[: limits.parts]]
    if len(data) > limits.parts:
        parts.append(f"… {len(data) - limits.parts:,} more")
    joined = ", ".join(parts)
    if len(joined) <= limits.width and "\n" not in joined:
        return f"{{ {joined} }}" if opening == "{" else f"[{joined}]"
    body = ("\n" if opening == "{" else ",\n").join(parts).replace("\n", "\n  ")
    return f"{opening}\n  {body}\n{closing}"


def _opaque(cause: Cause) -> str:
    if cause.kind is CauseKind.FAILED:
        return f"(no value: {cut(cause.error.message if cause.error else cause.message)})"
    return f"(depends on {cut(cause.message)})"


def cut(text: str, limits: DisplayLimits = BRIEFLY) -> str:
    """Shorten a long text, and end it with an ellipsis."""
    return text if len(text) <= limits.characters else text[: limits.characters - 1] + "…"
