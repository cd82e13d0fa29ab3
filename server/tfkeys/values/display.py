"""Values as a plan would show them. Sensitive ones are never shown, and long ones are cut."""

from tfkeys.syntax.quoting import object_key, quoted
from tfkeys.values.numbers import format_number
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import Type, with_article
from tfkeys.values.value import HAS_MARKS, Value
from tfkeys.wording import counted

_MAX_STRING = 80
_MAX_PARTS = 10
_MAX_DEPTH = 3
_MAX_LINES = 24
_WIDTH = 72


def display(value: Value) -> str:
    lines = _display(value, 0).split("\n")
    return "\n".join(lines if len(lines) <= _MAX_LINES else [*lines[: _MAX_LINES - 2], "  …", lines[-1]])


def in_a_report(value: Value) -> str:
    """A string or a number itself, but only the outline of a collection, since a secret may lie beside the fault."""
    return outline(value) if isinstance(value.data, dict | tuple) else _display(value, 0)


def outline(value: Value) -> str:
    """What a value is, without its strings, numbers or keys, as in `a map with 2 elements`."""
    data = value.data
    if value.marks or value.unresolved or isinstance(data, bool) or data in (None, "", (), {}):
        return _display(value, 0)
    if not isinstance(data, dict | tuple):
        return with_article(value.kind)
    return f"{with_article(value.kind)} with {counted(len(data), 'attribute' if value.kind == 'object' else 'element')}"


def display_type(value: Value) -> str:
    # The type of a secret object would give away its keys.
    return _short(value.type) if not value.flags & HAS_MARKS else value.kind


def _short(type_: Type) -> str:
    if len(text := str(type_)) <= _WIDTH:
        return text
    return f"{type_.kind}({_short(type_.element)})" if type_.kind in ("list", "set", "map") else type_.kind


def _display(value: Value, depth: int) -> str:
    if value.marks:
        return "(sensitive value)" if value.marks.sensitive else "(ephemeral value)"
    if value.unresolved:
        return "(known after apply)" if value.is_unknown else _opaque(value.data.cause)
    data = value.data
    if data is None or isinstance(data, bool):
        return "null" if data is None else str(data).lower()
    if value.kind in ("string", "number"):
        return quoted(cut(data)) if value.kind == "string" else cut(format_number(data))
    opening, closing = "{}" if isinstance(data, dict) else "[]"
    if not data or depth == _MAX_DEPTH:
        return f"{opening}{'…' if data else ''}{closing}"
    if isinstance(data, dict):
        parts = [f"{object_key(cut(key))} = {_display(data[key], depth + 1)}" for key in sorted(data)[:_MAX_PARTS]]
    else:
        parts = [_display(item, depth + 1) for item in data[:_MAX_PARTS]]
    if len(data) > _MAX_PARTS:
        parts.append(f"… {len(data) - _MAX_PARTS:,} more")
    one_line = ", ".join(parts)
    if len(one_line) <= _WIDTH and "\n" not in one_line:
        return f"{{ {one_line} }}" if opening == "{" else f"[{one_line}]"
    body = ("\n" if opening == "{" else ",\n").join(parts).replace("\n", "\n  ")
    return f"{opening}\n  {body}\n{closing}"


def _opaque(cause: Cause) -> str:
    if cause.kind is CauseKind.FAILED:
        return f"(no value: {cut(cause.error.message if cause.error else cause.message)})"
    return f"(depends on {cut(cause.message)})"


def cut(text: str) -> str:
    return text if len(text) <= _MAX_STRING else text[: _MAX_STRING - 1] + "…"
