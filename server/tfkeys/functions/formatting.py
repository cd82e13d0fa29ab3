"""Terraform's `format` and `formatlist` functions."""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_EVEN, Decimal
from decimal import Context as Precision

from tfkeys.engines import Behaviour
from tfkeys.functions.arguments import spend_on_characters
from tfkeys.functions.context import TEXT_PER_STEP, Context
from tfkeys.functions.json_text import encode
from tfkeys.functions.signature import (
    NULLS,
    OPAQUES,
    STRINGS,
    TEXT,
    UNKNOWNS,
    UNKNOWNS_IF_REFINED,
    UNTYPED,
    Parameter,
    builtin,
)
from tfkeys.functions.traits import Trait
from tfkeys.values.cases import perhaps
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.graphemes import graphemes, safe_prefix
from tfkeys.values.numbers import Number, format_number
from tfkeys.values.sets import has_uncertain_length
from tfkeys.values.types import ANY, BOOL, NUMBER, SEQUENCES, STRING
from tfkeys.values.unresolved import blocked, first_with, opaque_cause
from tfkeys.values.value import HAS_UNKNOWN, MAY_BE_UNKNOWN, NOT_NULL, Refinement, Value, list_value, opaque, string

_VERB = re.compile(
    r"%(?:%|(?P<flags>[-+ #0]*)(?P<width>[1-9]\d*)?(?:\.(?P<precision>\d*))?(?:\[(?P<argument>[1-9]\d*)\])?"
    r"(?P<letter>[a-zA-Z]))?",
    re.ASCII,
)
_UNTYPED = ((Behaviour.FORMAT_TAKES_UNTYPED_VALUES, UNTYPED),)
_ARGUMENT = Parameter(ANY, NULLS | OPAQUES, UNKNOWNS_IF_REFINED + _UNTYPED)
_COLUMN = Parameter(ANY, NULLS | UNKNOWNS | OPAQUES, _UNTYPED)
_MAX_VERB = 40
_MAX_PRECISION = 2000


@builtin("format", Parameter(STRING, OPAQUES), rest=_ARGUMENT, result=STRING, traits=Trait.KEEPS_DIFFERENCES)
def format_(context: Context, template: Value, *arguments: Value) -> Value:
    if template.unresolved:
        return blocked(STRING, template, *arguments)
    if all(argument.wholly_known for argument in arguments):
        return string(_render(context, template.data, arguments))
    prefix = safe_prefix(template.data.partition("%")[0]) if "%" in template.data else ""
    return blocked(STRING, *arguments, refinement=Refinement(True, prefix))


@builtin("formatlist", TEXT, rest=_COLUMN, result=STRINGS)
def formatlist(context: Context, template: Value, *arguments: Value) -> Value:
    lists = [item for item in arguments if item.kind in SEQUENCES and not item.is_null]
    gaps = [item for item in lists if item.unresolved or has_uncertain_length(item)]
    gaps += [item for item in arguments if item.kind == "any" and item.unresolved]
    sizes = {len(item.data) for item in lists if item not in gaps}
    if len(sizes) > 1:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the lists must have the same length")
    if first_with(HAS_UNKNOWN, gaps):
        return blocked(STRINGS, *gaps)
    columns = [item.data if item in lists and item not in gaps else None for item in arguments]
    rows = []
    for position in range(min(sizes, default=1)):
        row = [item if column is None else column[position] for item, column in zip(arguments, columns, strict=True)]
        context.spend(len(row))
        known = all(item.wholly_known for item in row)
        text = string(_render(context, template.data, row)) if known else blocked(STRING, *row, refinement=NOT_NULL)
        rows.append(text)
    result = list_value(STRING, rows)
    if gaps and not sizes:
        cause = opaque_cause(*gaps)
        return perhaps(cause, result) if result.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN) else opaque(STRINGS, cause)
    return result


def _render(context: Context, template: str, arguments: Sequence[Value]) -> str:
    following = used = 0

    def substitute(verb: re.Match[str]) -> str:
        nonlocal following, used
        if verb[0] == "%%":
            return "%"
        if not verb["letter"]:
            raise EvalError(ErrorKind.FUNCTION_CALL, "the format string is not valid")
        if len(verb[0]) > _MAX_VERB:
            raise LimitError("a format verb is too long")
        following = int(verb["argument"] or following + 1)
        used = max(used, following)
        if following > len(arguments):
            raise EvalError(ErrorKind.FUNCTION_CALL, "too few arguments for the format")
        width = int(verb["width"] or 0)
        precision = None if verb["precision"] is None else int(verb["precision"] or 0)
        context.spend(width // TEXT_PER_STEP)
        text = _field(context, arguments[following - 1], verb["letter"], verb["flags"], width, precision)
        context.spend(len(text) // TEXT_PER_STEP)
        return text

    context.spend(template.count("%"))
    text = _VERB.sub(substitute, template)
    if used < len(arguments):
        raise EvalError(ErrorKind.FUNCTION_CALL, "too many arguments for the format")
    return text


def _field(context: Context, value: Value, letter: str, flags: str, width: int, precision: int | None) -> str:
    if value.is_null and letter != "v":
        raise EvalError(ErrorKind.FUNCTION_CALL, "a null cannot be formatted")
    if letter in "bdoxXeEfgG":
        if (precision or 0) > _MAX_PRECISION:
            raise LimitError("a number has too many digits")
        amount = convert(value, NUMBER).data
        digits = _integer if letter in "bdoxX" else _real
        return _signed(amount, *digits(abs(amount), letter, flags, precision), flags, width, letter, precision)
    if letter == "t":
        return "true" if convert(value, BOOL).data else "false"
    if type(value.data) is str and (width or precision):
        spend_on_characters(context, value.data)
    if letter in "sq":
        text: str = convert(value, STRING).data
        if precision:
            text = "".join(graphemes(text)[:precision])
        if letter == "q":
            text = encode(context, string(text))
    elif letter != "v":
        raise EvalError(ErrorKind.FUNCTION_CALL, "the format verb is not supported")
    elif value.is_null or "#" in flags or value.kind not in ("string", "number"):
        text = encode(context, value)
    elif value.kind == "number":
        text = "-" * (value.data < 0) + _real(abs(value.data), "g", "", None)[1]
    else:
        text = value.data
    padding = ("0" if "0" in flags else " ") * (width - len(graphemes(text))) if width else ""
    return text + padding if "-" in flags else padding + text


def _signed(amount: Number, base: str, digits: str, flags: str, width: int, letter: str, precision: int | None) -> str:
    head = ("-" if amount < 0 else "+" if "+" in flags else " " if " " in flags else "") + base
    is_integer = letter in "bdoxX"
    if is_integer and not digits:
        return ""
    if "0" in flags and not (is_integer and ("-" in flags or precision is not None)):
        return head + digits.rjust(width - len(head), "0")
    return (head + digits).ljust(width) if "-" in flags else (head + digits).rjust(width)


def _integer(amount: Number, letter: str, flags: str, precision: int | None) -> tuple[str, str]:
    if amount.denominator != 1:
        raise EvalError(ErrorKind.FUNCTION_CALL, "a whole number is required")
    base = {"b": "0b", "o": "0", "x": "0x", "X": "0X"}.get(letter, "") if "#" in flags else ""
    return base, "" if amount == 0 == precision else format(int(amount), letter).rjust(precision or 0, "0")


def _real(amount: Number, letter: str, _: str, precision: int | None) -> tuple[str, str]:
    if letter == "f":
        places = 6 if precision is None else precision
        digits = str(round(amount * 10**places)).rjust(places + 1, "0")
        return "", f"{digits[:-places]}.{digits[-places:]}" if places else digits
    if letter in "eE":
        count = 7 if precision is None else precision + 1
        digits, exponent = _significant(amount, count)
        return "", _scientific(digits.ljust(count, "0"), exponent, letter)
    digits, exponent = _significant(amount, None if precision is None else max(precision, 1))
    limit = 6 if precision is None else max(precision, 1)
    if precision is not None and limit > len(digits) > exponent:
        limit = len(digits)
    if exponent < -4 or exponent >= limit:
        return "", _scientific(digits, exponent, "e" if letter == "g" else "E")
    return "", f"{Decimal(f'0.{digits}e{exponent + 1}'):f}" if amount else "0"


def _significant(amount: Number, count: int | None) -> tuple[str, int]:
    """Round a number to `count` significant digits.

    Return them without trailing zeros, and the power of ten of the first.
    """
    if count is None:
        exact = Decimal(format_number(amount))
    else:
        exact = Precision(count, ROUND_HALF_EVEN).divide(Decimal(amount.numerator), Decimal(amount.denominator))
    return "".join(map(str, exact.as_tuple().digits)).rstrip("0") or "0", exact.adjusted() if amount else 0


def _scientific(digits: str, exponent: int, letter: str) -> str:
    return f"{digits[0]}{'.' * (len(digits) > 1)}{digits[1:]}{letter}{exponent:+03d}"
