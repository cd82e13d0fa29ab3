"""Evaluates the arithmetic, comparison and logical operators."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from tfkeys.engines import Behaviour
from tfkeys.syntax import nodes
from tfkeys.values.cases import either, for_each_case
from tfkeys.values.convert import convert
from tfkeys.values.equality import equals
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.marks import deep_unmarked
from tfkeys.values.numbers import Number, rounded
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import BOOL, NUMBER, Type
from tfkeys.values.unresolved import blocked, maybe_blocked
from tfkeys.values.value import FALSE, NOT_NULL, TRUE, Value, boolean, merge_marks, number, opaque, unknown

if TYPE_CHECKING:
    from tfkeys.evaluation.expressions.evaluator import Evaluator

_ARITHMETIC: dict[str, Callable[[Number, Number], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "%": lambda left, right: left - rounded(right * math.trunc(rounded(Fraction(left, right)))) if right else left,
}
_COMPARISONS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}


def unary(evaluator: Evaluator, node: nodes.Unary) -> Value:
    """Evaluate `!x` or `-x`."""
    return evaluator.each_case(
        node.operand, _not if node.operator == "!" else _negate, _operand(evaluator, node.operand)
    )


def binary(evaluator: Evaluator, node: nodes.Binary) -> Value:
    """Evaluate an operator with two operands, such as `a + b`, `a == b` or `a && b`."""
    symbol = node.operator
    if symbol in ("&&", "||"):
        return _logic(evaluator, node)
    if symbol in ("==", "!="):
        sides = evaluator.evaluate(node.left), evaluator.evaluate(node.right)
        evaluator.spend(min(sides[0].size, sides[1].size) // 4)
        if not sides[0].flags | sides[1].flags:
            return boolean(equals(*sides).data is (symbol == "=="))
        if any(side.is_null for side in sides) and evaluator.engine.has(Behaviour.NULL_TESTS_IGNORE_INNER_MARKS):
            sides = deep_unmarked(sides[0]).marked(sides[0].marks), deep_unmarked(sides[1]).marked(sides[1].marks)
        same = for_each_case(equals if evaluator.refines else _equals_on_older_engines, *sides)
        return same if symbol == "==" else for_each_case(lambda case: _not(case).marked(case.marks), same)

    def apply(left: Value, right: Value) -> Value:
        left = evaluator.checked(_as_number, left, node.left)
        right = evaluator.checked(_as_number, right, node.right)
        marks = merge_marks(left.marks, right.marks)
        if symbol in _COMPARISONS:
            return evaluator.with_marks(_compare(symbol, left, right), marks, Behaviour.REFINEMENTS)
        return evaluator.with_marks(_calculate(evaluator, node, left, right), marks)

    return evaluator.each_case(node, apply, _operand(evaluator, node.left), _operand(evaluator, node.right))


def _equals_on_older_engines(left: Value, right: Value) -> Value:
    """Evaluate `==` as older releases do: the result is unknown, not false, if a side is unknown and its type
    holds `any`.
    """
    same = equals(left, right)
    vague = [side for side in (left, right) if side.is_unknown and side.type.has_any]
    return blocked(BOOL, *vague).marked(same.marks) if vague and same.data is False else same


def _operand(evaluator: Evaluator, node: nodes.Node) -> Value:
    value = evaluator.evaluate(node)
    evaluator.unchecked_operations += value.is_opaque
    return value


def _as(value: Value, type_: Type) -> Value:
    if value.is_null:
        raise EvalError(ErrorKind.NULL_VALUE, "an operand cannot be null", subject=value)
    return convert(value, type_)


def _as_number(value: Value) -> Value:
    return _as(value, NUMBER)


def _not(value: Value) -> Value:
    value = _as(value, BOOL)
    if value.is_opaque:
        # Keep the link to the operand, so that `x` and `!x` are never both taken as true.
        return either(value.data.cause, (FALSE, TRUE), value.data).marked(value.marks)
    # Both unary operators lose the marks of an unknown.
    return (
        blocked(BOOL, value, refinement=NOT_NULL) if value.unresolved else boolean(not value.data).marked(value.marks)
    )


def _negate(value: Value) -> Value:
    value = _as(value, NUMBER)
    result = blocked(NUMBER, value, refinement=NOT_NULL) if value.unresolved else number(-value.data)
    return result if result.is_unknown else result.marked(value.marks)


def _calculate(evaluator: Evaluator, node: nodes.Binary, left: Value, right: Value) -> Value:
    if left.unresolved or right.unresolved:
        return blocked(NUMBER, left, right, refinement=NOT_NULL)
    if node.operator == "/" and right.data == 0:
        if left.data == 0:
            raise EvalError(ErrorKind.WRONG_TYPE, "zero cannot be divided by zero")
        return opaque(NUMBER, evaluator.cause(CauseKind.UNSUPPORTED, "infinity", node), NOT_NULL)
    return number(rounded(_ARITHMETIC[node.operator](left.data, right.data)))


def bounds(value: Value) -> tuple[Number | float, Number | float]:
    """Return the lowest and the highest value that a number can have. They are infinite where nothing is known."""
    if not value.unresolved:
        return value.data, value.data
    low, high = value.data.refinement.low, value.data.refinement.high
    return -math.inf if low is None else low, math.inf if high is None else high


def _compare(symbol: str, left: Value, right: Value) -> Value:
    if not (left.unresolved or right.unresolved):
        return boolean(_COMPARISONS[symbol](left.data, right.data))
    (left_low, left_high), (right_low, right_high) = bounds(left), bounds(right)
    # Terraform decides only when the ranges do not even touch, so `length(unknown) >= 0` stays unknown.
    if left_high < right_low or left_low > right_high:
        return boolean((left_high < right_low) == (symbol[0] == "<"))
    if symbol == ">" and left.is_opaque and left_low == 0 and right.data == 0:
        # `length(x) > 0` is the usual opposite of `length(x) == 0`.
        return _not(equals(left.unmarked(), right.unmarked()))
    hidden, other = (left, right) if left.is_opaque else (right, left)
    if hidden.is_opaque and other.is_unknown and bounds(other) != (-math.inf, math.inf):
        return maybe_blocked(BOOL, hidden, other, refinement=NOT_NULL)
    return blocked(BOOL, left, right, refinement=NOT_NULL)


def _logic(evaluator: Evaluator, node: nodes.Binary) -> Value:
    decisive = node.operator == "||"
    short_circuits = evaluator.engine.has(Behaviour.SHORT_CIRCUIT)
    operands: list[Value] = []
    failures: dict[int, EvalError] = {}
    for side in (node.left, node.right):
        try:
            operands.append(_operand(evaluator, side))
        except EvalError as error:
            if not short_circuits or (failed := evaluator.failed_value(side)).kind not in ("any", "bool", "string"):
                raise
            if failed.data is decisive and all(operand.is_unknown for operand in operands):
                # What is left of it decides, so its error stays.
                raise
            # It counts only if the other side does not decide. Until then it is unknown.
            failures[len(operands)] = error.bare()
            operands.append(unknown(BOOL, evaluator.cause(CauseKind.FAILED, "this operand fails", side)))
    first, second = operands
    if type(first.data) is bool and type(second.data) is bool and not first.flags | second.flags:
        return first if first.data is decisive else second

    def as_bool(side: Value) -> Value:
        return convert(side, BOOL) if short_circuits else _as(side, BOOL)

    def apply(left: Value, right: Value) -> Value:
        left, right = evaluator.checked(as_bool, left, node.left), evaluator.checked(as_bool, right, node.right)
        marks = merge_marks(left.marks, right.marks)
        # Where it short-circuits, Terraform takes null for false.
        truths = [None if side.unresolved else bool(side.data) for side in (left, right)]
        if decisive in truths and (short_circuits or not (left.is_unknown or right.is_unknown)):
            return boolean(decisive).marked(marks)
        if failures:
            other = right if 0 in failures else left
            if len(failures) == 1 and other.is_opaque:
                evaluator.may_fail(next(iter(failures.values())), other.data.cause)
                return other.marked(marks)
            if 0 in failures or not other.unresolved:
                raise next(iter(failures.values()))
            return blocked(BOOL, other, refinement=NOT_NULL).marked(marks)
        if not (left.unresolved or right.unresolved):
            if left.is_null or right.is_null:
                evaluator.checked(
                    partial(_as, type_=BOOL), *((left, node.left) if left.is_null else (right, node.right))
                )
            return boolean(not decisive).marked(marks)
        hidden, other = (left, right) if left.is_opaque else (right, left)
        if hidden.is_opaque and not other.unresolved:
            return hidden.marked(marks)
        if hidden.is_opaque and short_circuits:
            return maybe_blocked(BOOL, hidden, other, refinement=NOT_NULL).marked(marks)
        return evaluator.with_marks(blocked(BOOL, left, right, refinement=NOT_NULL), marks, Behaviour.SHORT_CIRCUIT)

    return evaluator.each_case(node, apply, *operands)
