"""Comparing JSON documents, such as IAM policies, by what they say and not by their layout."""

import json
import re
from collections.abc import Callable, Collection
from decimal import Decimal
from typing import Any

from tfkeys.values.plain import from_plain
from tfkeys.values.sameness import Sameness, sameness
from tfkeys.values.terms import Term, placeholder, term_of
from tfkeys.values.value import Value


def sameness_of(argument: str, spellings: Collection[str], old: Value, new: Value) -> Sameness | None:
    """Compare two documents, or return None if either value is not one.

    `argument` is the resource type, a space and the argument's path. `spellings` is what the table says about it.
    """
    first, second = _parsed(old), _parsed(new)
    if first is None or second is None:
        return None
    meaning = _MEANINGS.get(argument) or (_policy if "policy" in spellings else None)
    if meaning:
        return sameness(from_plain(meaning(first)), from_plain(meaning(second)))
    if "json" not in spellings:
        return None
    outcome = sameness(from_plain(first), from_plain(second))
    if outcome is Sameness.DIFFERENT and _loosely(first) == _loosely(second):
        # The provider may go further than the layout, and sort lists or drop empty values too.
        return Sameness.CANNOT_TELL
    return outcome


def _parsed(value: Value) -> Any:
    """Return the object or array that a string holds, with a placeholder for each part of it that tfkeys lacks."""
    identity = term_of(value)
    pieces = identity.pieces if identity else [value.data] if isinstance(value.data, str) else []
    text = "".join(placeholder(piece).data if isinstance(piece, Term) else piece for piece in pieces)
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
    """Return an IAM policy with its statements and lists sorted, and every single value as a list of one."""
    if not isinstance(document, dict):
        return document
    statements = _as_list(document.get("Statement"))
    return document | {"Statement": _in_order([_statement(statement) for statement in statements])}


def _statement(statement: Any) -> Any:
    if not isinstance(statement, dict):
        return statement
    parts = {key: _policy_part(part) for key, part in statement.items() if part not in ("", None, [], {})}
    for key in ("Principal", "NotPrincipal"):
        if isinstance(principals := parts.get(key), dict) and isinstance(principals.get("AWS"), list):
            # An account's id stands for its root user.
            accounts = [re.sub(r"^arn:[\w-]+:iam::(.+):root$", r"\1", str(name)) for name in principals["AWS"]]
            parts[key] = principals | {"AWS": sorted(accounts)}
    return parts


def _policy_part(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _policy_part(inner) for key, inner in part.items()}
    return _in_order([str(item).lower() if isinstance(item, bool) else str(item) for item in _as_list(part)])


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
    containers = [item for item in _as_list(_without_defaults(document, _CONTAINER_DEFAULTS)) if isinstance(item, dict)]
    for container in containers:
        for key in {"environment", "secrets"} & container.keys():
            container[key] = _in_order(_as_list(container[key]))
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
    return columns


# By resource type and argument: documents that their provider reads for what they mean.
_MEANINGS: dict[str, Callable[[Any], Any]] = {
    "aws_ecs_task_definition container_definitions": _containers,
    "google_bigquery_table schema": bigquery_columns,
}
