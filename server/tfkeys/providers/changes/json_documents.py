"""Comparing JSON documents, such as IAM policies, by what they say and not by their layout."""

import json
import re
from collections.abc import Callable, Collection
from decimal import Decimal
from typing import Any

from tfkeys.values.plain import from_plain
from tfkeys.values.sameness import Sameness, all_of, any_of, sameness
from tfkeys.values.terms import Term, placeholder, term_of
from tfkeys.values.value import Value

# Starts the string that stands in for a missing part outside quotes. It is from the private use area of Unicode.
_WHOLE_VALUE = "\ue002"


def sameness_of(argument: str, spellings: Collection[str], old: Value, new: Value) -> Sameness | None:
    """Compare two documents, or return None if either value is not one.

    `argument` is the resource type, a space and the argument's path. `spellings` is what the table says about it.
    """
    first, second = _parsed(old), _parsed(new)
    if first is None or second is None:
        return None
    if meaning := _MEANINGS.get(argument):
        return _compared(meaning(first), meaning(second), is_ordered=True)
    if "policy" in spellings:
        return _compared(_policy(first), _policy(second), is_ordered=False)
    if "json" not in spellings:
        return None
    outcome = _compared(first, second, is_ordered=True)
    if outcome is Sameness.DIFFERENT and _loosely(first) == _loosely(second):
        # The provider may go further than the layout, and sort lists or drop empty values too.
        return Sameness.CANNOT_TELL
    return outcome


def _compared(first: Any, second: Any, is_ordered: bool) -> Sameness:
    """Compare two parsed documents. Without `is_ordered`, the order of the items in a list does not count."""
    if first == second and repr(first) == repr(second):
        return Sameness.SAME
    if _is_missing(first) or _is_missing(second):
        return Sameness.CANNOT_TELL
    if isinstance(first, dict) and isinstance(second, dict):
        # A provider may drop a key whose value turns out to be empty.
        return all_of(
            _compared(first[key], second[key], is_ordered)
            if key in first and key in second
            else (Sameness.CANNOT_TELL if _is_missing((first | second)[key]) else Sameness.DIFFERENT)
            for key in first | second
        )
    if not isinstance(first, list) or not isinstance(second, list):
        return sameness(from_plain(first), from_plain(second))
    if len(first) != len(second):
        return Sameness.DIFFERENT
    if is_ordered:
        return all_of(_compared(was, now, is_ordered) for was, now in zip(first, second, strict=True))
    gone, added = [item for item in first if item not in second], [item for item in second if item not in first]
    return all_of(
        any_of(_compared(item, other, is_ordered) for other in others)
        for items, others in ((gone, added), (added, gone))
        for item in items
    )


def _is_missing(node: Any) -> bool:
    """Return whether this stands for a whole value that tfkeys lacks, which may be a list or an object too."""
    return isinstance(node, str) and node.startswith(_WHOLE_VALUE)


def _parsed(value: Value) -> Any:
    """Return the object or array that a string holds, with a placeholder for each part of it that tfkeys lacks."""
    identity = term_of(value)
    pieces = identity.pieces if identity else [value.data] if isinstance(value.data, str) else []
    text, is_in_string = "", False
    for piece in pieces:
        if isinstance(piece, Term):
            text += placeholder(piece).data if is_in_string else f'"{_WHOLE_VALUE}{placeholder(piece).data}"'
        else:
            text += piece
            is_in_string ^= re.sub(r"\\.", "", piece).count('"') % 2 == 1
    try:
        document = json.loads(text, parse_float=Decimal, parse_constant=str)
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict | list) else None


def _in_order(items: list[Any]) -> list[Any]:
    return sorted(items, key=lambda item: json.dumps(item, sort_keys=True, default=str))


def _loosely(node: Any) -> Any:
    if isinstance(node, dict):
        return {key.lower(): part for key, item in node.items() if (part := _loosely(item))}
    if isinstance(node, list):
        items = _in_order([_loosely(item) for item in node])
        return items[0] if len(items) == 1 else items
    return str(node).lower() if node else None


def _policy(document: Any) -> Any:
    """Return an IAM policy without its empty parts, and with every single value as a list of one."""
    if not isinstance(document, dict) or _is_missing(document.get("Statement")):
        return document
    return document | {"Statement": [_statement(statement) for statement in _as_list(document.get("Statement"))]}


def _statement(statement: Any) -> Any:
    if not isinstance(statement, dict):
        return statement
    parts = {key: _policy_part(part) for key, part in statement.items() if part not in ("", None, [], {})}
    for key in ("Principal", "NotPrincipal"):
        if isinstance(principals := parts.get(key), dict) and isinstance(principals.get("AWS"), list):
            # An account's id stands for its root user.
            accounts = [re.sub(r"^arn:[\w-]+:iam::(.+):root$", r"\1", str(name)) for name in principals["AWS"]]
            parts[key] = principals | {"AWS": accounts}
    return parts


def _policy_part(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _policy_part(inner) for key, inner in part.items()}
    if _is_missing(part):
        return part
    return [str(item).lower() if isinstance(item, bool) else str(item) for item in _as_list(part)]


def _as_list(node: Any) -> list[Any]:
    return node if isinstance(node, list) else [] if node is None else [node]


def _without_defaults(node: Any, defaults: dict[str, Any]) -> Any:
    """Drop each key, at any depth, whose value is null, an empty list or the default for that key."""
    if isinstance(node, list):
        return [_without_defaults(item, defaults) for item in node]
    if not isinstance(node, dict):
        return node
    kept = {key: item for key, item in node.items() if item not in (None, []) and item != defaults.get(key)}
    return {key: _without_defaults(item, defaults) for key, item in kept.items()}


_CONTAINER_DEFAULTS = {
    "essential": True,
    "cpu": 0,
    "protocol": "tcp",
    "hostPort": 0,
    "interval": 30,
    "retries": 3,
    "timeout": 5,
}


def _containers(document: Any) -> Any:
    """Return ECS container definitions without their defaults, and with containers, variables and secrets in order."""
    containers = _as_list(_without_defaults(document, _CONTAINER_DEFAULTS))
    if not all(isinstance(container, dict) for container in containers):
        return containers
    for container in containers:
        for key in ("environment", "secrets"):
            if isinstance(container.get(key), list):
                container[key] = _in_order(container[key])
    return sorted(containers, key=lambda container: str(container.get("name")))


_LEGACY_COLUMN_TYPES = {"INT64": "INTEGER", "FLOAT64": "FLOAT", "BOOL": "BOOLEAN", "STRUCT": "RECORD"}


def bigquery_columns(document: Any) -> dict[str, dict[str, Any]]:
    """Return the columns of a BigQuery schema by name, each with its type, mode and fields in one spelling."""
    columns = {}
    for column in _as_list(_without_defaults(document, {"description": ""})):
        if isinstance(column, dict):
            type_name = str(column.get("type")).upper()
            columns[str(column.get("name"))] = column | {
                "type": _LEGACY_COLUMN_TYPES.get(type_name, type_name),
                "mode": str(column.get("mode", "NULLABLE")).upper(),
                "fields": bigquery_columns(column.get("fields")),
            }
        else:
            # It stands for a column, or for a list of them, that tfkeys lacks.
            columns[_WHOLE_VALUE + str(len(columns))] = column
    return columns


# By resource type and argument: documents that their provider reads for what they mean.
_MEANINGS: dict[str, Callable[[Any], Any]] = {
    "aws_ecs_task_definition container_definitions": _containers,
    "google_bigquery_table schema": bigquery_columns,
}
