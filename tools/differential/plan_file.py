"""The values in a saved plan. Unlike `show -json`, it keeps the types and refinements of unknown values."""

import json
import math
import zipfile
from pathlib import Path
from typing import Any

import msgpack  # type: ignore[import-not-found, import-untyped, unused-ignore]

from tfkeys.values.numbers import Number, parse_number
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, Type, type_from_json
from tfkeys.values.value import Marks, Refinement, Value, container, null, number, opaque, unknown
from tools.provider_table.wire import decode

_CAUSE = Cause(CauseKind.COMPUTED, "the plan says so")
# Field numbers of the plan's messages, and the keys of a refined unknown.
_RESOURCE_CHANGES, _CHANGE, _ADDRESS, _VALUES, _SENSITIVE_PATHS = 3, 9, 13, 2, 4
_NULLNESS, _PREFIX, _LEAST, _MOST, _SHORTEST, _LONGEST = range(1, 7)


def planned_inputs(plan: Path) -> dict[str, Value]:
    """The `input` of each `terraform_data`, by address."""
    with zipfile.ZipFile(plan) as archive:
        message = archive.read("tfplan")
    inputs = {}
    for resource in (dict(decode(data)) for field, data in decode(message) if field == _RESOURCE_CHANGES):
        address = resource[_ADDRESS].decode()
        if not address.startswith("terraform_data."):
            continue
        change = list(decode(resource[_CHANGE]))
        value = _value(_unpack(dict(decode(dict(change)[_VALUES]))[1])["input"], ANY)
        for path in (_path(data) for field, data in change if field == _SENSITIVE_PATHS):
            if path[0] == "input":
                value = _marked(value, path[1:])
        inputs[address] = value
    return inputs


def _unpack(data: bytes) -> Any:
    return msgpack.unpackb(data, strict_map_key=False, unicode_errors="replace")


def _path(message: bytes) -> list[str | int]:
    steps = [next(decode(step)) for _, step in decode(message)]
    return [data.decode() if field == 1 else _key(dict(decode(data))[1]) for field, data in steps]


def _key(data: bytes) -> Any:
    key = _unpack(data)
    return key[1] if isinstance(key, list) else key


def _marked(value: Value, path: list[str | int]) -> Value:
    if not path or value.unresolved:
        return value.marked(Marks(sensitive=_CAUSE))
    keys = value.data if isinstance(value.data, dict) else range(len(value.data))
    return value.with_parts([_marked(value.data[key], path[1:]) if key == path[0] else value.data[key] for key in keys])


def _value(data: Any, type_: Type) -> Value:
    if isinstance(data, msgpack.ExtType):
        return unknown(type_, _CAUSE, _refinement(_unpack(data.data) if data.code else {}))
    if data is None:
        return null(type_)
    if type_ == ANY:
        return _value(data[1], type_from_json(json.loads(data[0])))
    if type_.kind == "number":
        return opaque(type_, _CAUSE) if data in (math.inf, -math.inf) else number(parse_number(str(data)))
    if isinstance(data, dict):
        types = type_.attributes if type_.kind == "object" else dict.fromkeys(data, type_.element)
        return container(type_.kind, type_, {key: _value(item, types[key]) for key, item in data.items()})
    if isinstance(data, list):
        parts = type_.parts if type_.kind == "tuple" else type_.parts * len(data)
        return container(type_.kind, type_, tuple(map(_value, data, parts)))
    return Value(type_.kind, type_, data)


def _refinement(fields: dict[int, Any]) -> Refinement:
    def bound(of_number: int, of_length: int) -> Number | None:
        limit = fields[of_number][0] if of_number in fields else fields.get(of_length)
        return None if limit is None or abs(float(limit)) >= 2**62 else parse_number(str(limit))

    return Refinement(
        fields.get(_NULLNESS) is False, fields.get(_PREFIX, ""), bound(_LEAST, _SHORTEST), bound(_MOST, _LONGEST)
    )
