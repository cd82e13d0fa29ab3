"""Converts between Terraform values and plain Python data, as JSON and YAML libraries hold it."""

from decimal import Decimal
from typing import Any

from tfkeys.values.numbers import parse_number
from tfkeys.values.value import NULL, Value, boolean, normalised, number, object_value, string, tuple_value


def from_plain(data: Any) -> Value:
    """Convert plain Python data to a Terraform value. Lists become tuples, and dicts become objects.

    Read JSON with `parse_float=Decimal`, so that numbers keep their digits.
    """
    if data is None:
        return NULL
    if isinstance(data, str):
        return string(data)
    if isinstance(data, bool):
        return boolean(data)
    if isinstance(data, int | float | Decimal):
        return number(parse_number(str(data)))
    if isinstance(data, dict):
        return object_value({normalised(key): from_plain(item) for key, item in data.items()})
    return tuple_value([from_plain(item) for item in data])


def to_plain(value: Value) -> Any:
    """Convert a wholly known value to plain Python data. A number with a fraction becomes the nearest float."""
    if isinstance(value.data, dict):
        return {key: to_plain(value.data[key]) for key in sorted(value.data)}
    if isinstance(value.data, tuple):
        return [to_plain(item) for item in value.data]
    return value.data if value.data is None or isinstance(value.data, str | int) else float(value.data)
