"""Builds expressions the way that a person would write them: `a && b` and not `a ? b : false`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from tfkeys.semantics.facts import can_fail, never_null
from tfkeys.semantics.forms import (
    Access,
    Choice,
    Constant,
    Expr,
    FunctionCall,
    Iteration,
    ListOf,
    Loop,
    Operation,
    Repeats,
    Text,
    Vouched,
    argument_of,
    is_constant,
    meaning,
    substituted,
)
from tfkeys.semantics.lower import OPPOSITES

TRUE, FALSE = Constant(True), Constant(False)


def call(name: str, *arguments: Expr) -> FunctionCall:
    return FunctionCall(name, arguments)


def attribute(owner: Expr, name: str) -> Access:
    return Access(owner, Constant(name))


def vouched(expr: Expr) -> Expr:
    """Wrap an expression to promise that the code built around it evaluates it only where it cannot fail.

    See `Vouched`.
    """
    return expr if isinstance(expr, Constant) else Vouched(expr)


def as_written(expr: Expr) -> Expr:
    """Return a copy of an expression from a file that prints as its original text, even if the edit replaces
    the original.
    """
    copy = replace(expr, written=None, parent=None, like=expr)
    return vouched(copy if expr.children else replace(copy, like=None))


def text(parts: Sequence[str | Expr]) -> Expr:
    """Build a string template from text and expressions, joining neighbouring texts.

    A lone expression is returned as it is.
    """
    merged: list[Expr] = []
    for given in parts:
        part = Constant(given) if isinstance(given, str) else given
        if merged and isinstance(part, Constant) and isinstance(last := merged[-1], Constant):
            merged[-1] = Constant(f"{last.value}{part.value}")
        elif not is_constant(part, ""):
            merged.append(part)
    return merged[0] if len(merged) == 1 else Text(merged)


def negated(condition: Expr) -> Expr:
    """Build the opposite of a condition in its simplest form, such as `a != b` for `a == b`."""
    match condition:
        case Constant(bool(truth)):
            return FALSE if truth else TRUE
        case Operation("!", [operand]):
            return operand
        case Operation(">", [length, zero]) if argument_of(length, "length") and is_constant(zero, 0):
            return Operation("==", [length, zero])
        case Operation(operator, operands) if operator in OPPOSITES:
            return Operation(OPPOSITES[operator], operands)
        case Operation("&&" | "||" as operator, operands) if all(map(_is_comparison, operands)):
            opposite = "||" if operator == "&&" else "&&"
            return Operation(opposite, [negated(operand) for operand in operands], like=condition)
    return Operation("!", [condition])


def _is_comparison(expr: Expr) -> bool:
    return isinstance(expr, Operation) and expr.operator in OPPOSITES


def both(first: Expr, second: Expr) -> Expr:
    """Build `first && second`, simplified if one side is a constant."""
    return _joined(first, "&&", second, neutral=True)


def either(first: Expr, second: Expr) -> Expr:
    """Build `first || second`, simplified if one side is a constant."""
    return _joined(first, "||", second, neutral=False)


def _joined(first: Expr, operator: str, second: Expr, neutral: bool) -> Expr:
    for operand, other in ((first, second), (second, first)):
        if isinstance(operand, Constant):
            return other if operand.value is neutral else operand
    return first if meaning(first) == meaning(second) else Operation(operator, [first, second])


def choice(condition: Expr, if_true: Expr, if_false: Expr) -> Expr:
    """Build `condition ? if_true : if_false`, or something shorter that means the same in every Terraform release."""
    if isinstance(condition, Constant):
        return vouched(if_true if condition.value else if_false)
    if meaning(if_true) == meaning(if_false):
        return vouched(if_true)
    if meaning(if_true) == meaning(condition):
        if_true = TRUE
    # Before Terraform 1.12, `&&` and `||` evaluate both their sides. Only a conditional keeps one from failing.
    # From 1.12 they take a null for false, where a conditional fails on it.
    is_true_or_false = isinstance(condition, Operation) or never_null(condition)
    may_join = is_true_or_false or (isinstance(if_true, Constant) and isinstance(if_false, Constant))
    if may_join and is_constant(if_false, False) and not _needs_its_guard(if_true):
        return both(condition, if_true)
    if may_join and is_constant(if_true, True) and not _needs_its_guard(if_false):
        return either(condition, if_false)
    if is_constant(if_true, False) and is_constant(if_false, True):
        return negated(condition)
    if isinstance(condition, Operation) and condition.operator == "!":
        return Choice(condition.operands[0], vouched(if_false), vouched(if_true))
    return Choice(condition, if_true, if_false)


def _needs_its_guard(condition: Expr) -> bool:
    is_a_test = isinstance(condition, Constant | Operation)
    return can_fail(condition) or not (is_a_test or never_null(condition))


def element_at(mapping: Expr, key: Expr) -> Expr:
    """Build `mapping[key]`, simplified where possible: for `{ for k, s in r : k => s.id }` it is `r[key].id`."""
    if isinstance(mapping, Loop) and mapping.keeps_keys:
        iteration = mapping.iteration
        element = element_at(mapping.source, key)
        return vouched(substituted(mapping.value, [(iteration.value, element), (iteration.key, key)]))
    return Access(mapping, key)


def map_or_empty(mapping: Expr) -> Expr:
    """Build an expression equal to `try(mapping, {})`, whose keys stay known at plan time even if some values
    are not.
    """
    iteration = Iteration(Repeats.FOR, call("try", call("keys", mapping), ListOf([])), "key")
    return Loop(iteration, vouched(Access(mapping, iteration.value)), iteration.value)
