"""Converts between Terraform values and plain Python data, as JSON and YAML libraries hold it."""

from decimal import Decimal
from typing import Any

from tfkeys.values.numbers import parse_number
from tfkeys.values.value import NULL, Value, boolean, normalised, number, object_value, string, tuple_value


def from_plain(data: Any) -> Value:
    """Convert plain Python data to a Terraform value. Lists become tuples, and dicts become objects.

    Read JSON with `parse_float=Decimal`, so that numbers keep their digits.
    """
    if isinstance(data, str):
        return string(data)
    if isinstance(data, dict):
        keys = data if "".join(data).isascii() else map(normalised, data)
        return object_value(dict(zip(keys, map(from_plain, data.values()), strict=True)))
    if data is None:
        return NULL
    if isinstance(data, bool):
        return boolean(data)
    if isinstance(data, int | float | Decimal):
        return number(parse_number(str(data)))
    return tuple_value(map(from_plain, data))


def to_plain(value: Value) -> Any:
    """Convert a wholly known value to plain Python data. A number with a fraction becomes the nearest float."""
    if isinstance(value.data, dict):
        return {key: to_plain(value.data[key]) for key in sorted(value.data)}
    if isinstance(value.data, tuple):
        return [to_plain(item) for item in value.data]
    return value.data if value.data is None or isinstance(value.data, str | int) else float(value.data)
