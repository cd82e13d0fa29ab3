"""Terraform's functions on numbers."""

import math
import re
from collections.abc import Callable

from tfkeys.functions.arguments import require, whole
from tfkeys.functions.context import Context, NotModelled
from tfkeys.functions.signature import AMOUNT, VALUE, WHOLE, Parameter, builtin, plain
from tfkeys.functions.traits import Trait
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.numbers import Number, parse_number, rounded
from tfkeys.values.types import ANY, NUMBER, SEQUENCES, Type, list_of
from tfkeys.values.value import Value, list_value, number

_MAX_RANGE = 1024
_MAX_DIGITS = 2000
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


@plain("abs", AMOUNT, result=NUMBER)
def abs_(_: Context, amount: Number) -> Number:
    return -amount if amount < 0 else amount


@plain("ceil", AMOUNT, result=NUMBER)
def ceil(_: Context, amount: Number) -> int:
    return math.ceil(amount)


@plain("floor", AMOUNT, result=NUMBER)
def floor(_: Context, amount: Number) -> int:
    return math.floor(amount)


@plain("signum", AMOUNT, result=NUMBER)
def signum(_: Context, amount: Number) -> int:
    return (whole(amount) > 0) - (amount < 0)


@plain("max", AMOUNT, rest=AMOUNT, result=NUMBER, traits=Trait.IGNORES_ORDER)
def max_(_: Context, *amounts: Number) -> Number:
    return max(amounts)


@plain("min", AMOUNT, rest=AMOUNT, result=NUMBER, traits=Trait.IGNORES_ORDER)
def min_(_: Context, *amounts: Number) -> Number:
    return min(amounts)


@plain("log", AMOUNT, AMOUNT, result=NUMBER)
def log(_: Context, amount: Number, base: Number) -> Number:
    if amount < 0 or base < 0 or amount == base == 1:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the result is not a number")
    return _in_double_precision(lambda: math.log(float(amount)) / math.log(float(base)))


@plain("pow", AMOUNT, AMOUNT, result=NUMBER)
def pow_(_: Context, base: Number, power: Number) -> Number:
    if base < 0 and power.denominator != 1:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the result is not a number")
    return _in_double_precision(lambda: math.pow(base, power))


def _in_double_precision(compute: Callable[[], float]) -> Number:
    try:
        result = compute()
    except (ArithmeticError, ValueError):
        raise NotModelled("the result is infinite") from None
    return int(result) if result.is_integer() else parse_number(repr(result))


def _parseint_type(text: Value, _: Value) -> Type:
    require(text, ("string",))
    return NUMBER


@builtin("parseint", VALUE, AMOUNT, result=_parseint_type, traits=Trait.READS_TEXT)
def parseint(_: Context, text: Value, base: Value) -> Value:
    require(text, ("string",))
    if not 2 <= whole(base.data) <= len(_DIGITS):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the base must be from 2 to 62")
    if len(text.data) > _MAX_DIGITS:
        raise LimitError("a number is too large")
    match = re.fullmatch(r"([+-]?)([0-9a-zA-Z]+)", text.data)
    digits = [_DIGITS.index(digit) for digit in (match[2].lower() if base.data <= 36 else match[2])] if match else []
    if not match or max(digits) >= base.data:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the text is not an integer in that base")
    total = 0
    for digit in digits:
        total = total * base.data + digit
    return number(-total if match[1] == "-" else total)


@builtin("range", rest=AMOUNT, result=list_of(NUMBER), traits=Trait.DROPS_REPEATS)
def range_(context: Context, *arguments: Value) -> Value:
    if not 1 <= len(arguments) <= 3:
        raise EvalError(ErrorKind.FUNCTION_CALL, "one, two or three arguments are required")
    amounts = [argument.data for argument in arguments]
    current, end = amounts[:2] if len(amounts) > 1 else (0, amounts[0])
    step = amounts[2] if len(amounts) == 3 else -1 if end < current else 1
    if (end > current) if step < 0 else (end < current):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the step leads away from the end")
    items: list[Value] = []
    while (current > end) if step < 0 else (current < end):
        if len(items) == _MAX_RANGE:
            raise EvalError(ErrorKind.FUNCTION_CALL, f"a range has at most {_MAX_RANGE} elements")
        items.append(number(current))
        current = rounded(current + step)
    context.spend(len(items))
    return list_value(NUMBER, items)


def _sum_type(items: Value) -> Type:
    if not items.unresolved:
        require(items, SEQUENCES)
    return NUMBER


@builtin("sum", Parameter(ANY, WHOLE), result=_sum_type, traits=Trait.TAKES_LISTS | Trait.IGNORES_ORDER)
def sum_(_: Context, items: Value) -> Value:
    require(items, SEQUENCES)
    if not items.data or any(item.is_null for item in items.data):
        raise EvalError(ErrorKind.FUNCTION_CALL, "a list of numbers that is not empty is required")
    total: Number = 0
    for item in items.data:
        total = rounded(total + convert(item, NUMBER).data)
    return number(total)
