"""Argument checks and conversions that several families of built-in functions share."""

import binascii
from collections.abc import Collection

from tfkeys.functions.context import Context
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.numbers import Number
from tfkeys.values.types import with_article
from tfkeys.values.value import Value

LISTS = frozenset({"list", "tuple"})


def whole(amount: Number) -> int:
    """Return a number as an int. Raise EvalError unless it is a whole number that fits in 64 bits."""
    if amount.denominator != 1 or not -(2**63) <= amount < 2**63:
        raise EvalError(ErrorKind.FUNCTION_CALL, "a whole number is required")
    return int(amount)


def require(value: Value, kinds: Collection[str]) -> None:
    """Raise EvalError unless the value is of one of these kinds, such as "list" or "map"."""
    if value.kind not in kinds:
        *others, last = map(with_article, sorted(kinds))
        wanted = f"{', '.join(others)} or {last}" if others else last
        raise EvalError(ErrorKind.FUNCTION_CALL, f"{wanted} is required, not {with_article(value.kind)}", subject=value)


def spend_on_characters(context: Context, text: str) -> None:
    """Charge the evaluator's step budget for text that is not plain ASCII, which is processed one character at
    a time.
    """
    if not text.isascii() or "\r\n" in text:
        context.spend(len(text) // 4)


def to_base64(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def utf8(data: bytes) -> str:
    """Decode bytes as UTF-8. Raise EvalError, as Terraform does, if they are not valid."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the result is not valid UTF-8") from None
