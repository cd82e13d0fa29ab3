"""Terraform's numbers: binary floating point with 512 bits. Whole numbers are plain ints."""

import re
from decimal import Context, Decimal
from fractions import Fraction

from tfkeys.values.errors import ErrorKind, EvalError, LimitError

Number = int | Fraction

_BITS = 512
_MAX_EXPONENT = 2000
_DECIMAL = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:([eEpP])([+-]?\d+))?", re.ASCII)


def rounded(exact: Number) -> Number:
    """Round an exact number to the nearest one that Terraform's 512-bit floating point can hold."""
    if isinstance(exact, int) and exact.bit_length() <= _BITS:
        return exact
    magnitude = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    if abs(magnitude) > 4 * _MAX_EXPONENT:
        raise LimitError("a number is too large")
    if abs(Fraction(exact)) >= Fraction(2) ** magnitude:
        magnitude += 1
    unit = Fraction(2) ** (magnitude - _BITS)
    result = round(exact / unit) * unit
    return result.numerator if result.denominator == 1 else result


def parse_number(text: str) -> Number:
    """Convert text to a number as Terraform does. Raise EvalError if the text is not a number."""
    if len(text) < 100 and text.isascii() and text.isdigit():
        return int(text)
    match = _DECIMAL.fullmatch(text)
    if text.lstrip("+-") in ("inf", "Inf"):
        raise LimitError("a number is infinite")
    if not match:
        raise EvalError(ErrorKind.WRONG_TYPE, "a number is required")
    if len(text) > _MAX_EXPONENT or abs(int(match[2] or 0)) > _MAX_EXPONENT:
        raise LimitError("a number is too large")
    if match[1] in ("p", "P"):
        return rounded(Fraction(Decimal(text[: match.start(1)])) * Fraction(2) ** int(match[2]))
    return rounded(Fraction(Decimal(text)))


def format_number(number: Number) -> str:
    """Write a number as the shortest decimal text that reads back as the same number, with no exponent."""
    if isinstance(number, int) and number.bit_length() <= _BITS:
        return str(number)
    for digits in (40, *range(150, 158)):
        context = Context(prec=digits)
        candidate = context.divide(Decimal(number.numerator), Decimal(number.denominator))
        if rounded(Fraction(candidate)) == number:
            break
    return f"{candidate.normalize(context):f}"
