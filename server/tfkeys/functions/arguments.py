"""Checks on arguments that several families share."""

from collections.abc import Collection

from tfkeys.values.errors import EvalError
from tfkeys.values.numbers import Number
from tfkeys.values.value import Value

LISTS = frozenset({"list", "tuple"})


def whole(amount: Number) -> int:
    """A number as a 64-bit integer."""
    if amount.denominator != 1 or not -(2**63) <= amount < 2**63:
        raise EvalError("a whole number is required")
    return int(amount)


def require(value: Value, kinds: Collection[str]) -> None:
    if value.kind not in kinds:
        raise EvalError(f"{' or '.join(sorted(kinds))} required, not {value.kind}")


def utf8(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise EvalError("the result is not valid UTF-8") from None
