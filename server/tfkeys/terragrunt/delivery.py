"""Converts a unit's input to the value that the variable gets. Terragrunt passes each as the text of `TF_VAR_name`."""

import json
from typing import Any

from tfkeys.syntax.nodes import Name
from tfkeys.syntax.outline import Block
from tfkeys.values.cases import for_each_case
from tfkeys.values.convert import convert
from tfkeys.values.numbers import format_number
from tfkeys.values.terms import derived_term, identified, lacks_term
from tfkeys.values.types import ANY, PRIMITIVES, STRING
from tfkeys.values.unresolved import opaque_cause
from tfkeys.values.value import NOT_NULL, UNREFINED, Value, opaque, string

_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}


def parses_text(variable: Block) -> bool:
    """Return whether Terraform parses a `TF_VAR_` value for this variable as HCL, as it does for a declared
    complex type.
    """
    declared = variable.attributes.get("type")
    return declared is not None and not (isinstance(declared.tree, Name) and declared.tree.name in PRIMITIVES)


def received(value: Value, parses_text: bool) -> Value | str:
    """Return what a Terraform variable receives for a Terragrunt input.

    A Python str is text still to be parsed as HCL.
    """
    if parses_text and isinstance(value.data, str):
        return value.data
    result = for_each_case(_parsed if parses_text else _as_text, value)
    identity = derived_term("as text", [value]) if lacks_term(result) else None
    return identified(result, identity) if identity else result


def becomes_text(value: Value) -> bool:
    """Return whether a Terragrunt input that is not a string would reach a variable with no `type` as a string."""
    return not value.is_null and value.kind not in ("string", "any")


def _parsed(value: Value) -> Value:
    # We cannot tell what an opaque string will parse as.
    if value.kind == "string" and value.unresolved:
        return opaque(ANY, opaque_cause(value))
    return value


def _as_text(value: Value) -> Value:
    # A null goes through a var file instead, and stays null.
    if value.is_null:
        return value
    if value.kind in PRIMITIVES:
        return convert(value, STRING)
    if value.wholly_known:
        return string(_json(value))
    return opaque(STRING, opaque_cause(value), NOT_NULL if value.never_null else UNREFINED)


def _json(value: Value) -> str:
    data: Any = value.data
    if isinstance(data, tuple):
        return f"[{','.join(map(_json, data))}]"
    if isinstance(data, dict):
        return "{" + ",".join(f"{_quoted(key)}:{_json(data[key])}" for key in sorted(data)) + "}"
    if isinstance(data, str):
        # Terragrunt keeps Terraform from reading these as templates.
        return _quoted(data.replace("${", "$${"))
    return json.dumps(data) if data is None or isinstance(data, bool) else format_number(data)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).translate(_ESCAPES)
