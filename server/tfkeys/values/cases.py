"""Values that tfkeys cannot determine, but knows to be one of a few cases.

For example, `var.on ? a : b` is either `a` or `b` when `var.on` has no value. A `for_each` or `count` that fails in
every case is reported as an error, and one that fails only in some as a warning.
"""

from collections.abc import Callable, Sequence

from tfkeys.values.errors import EvalError
from tfkeys.values.identity import identical
from tfkeys.values.provenance import Cause
from tfkeys.values.types import ANY
from tfkeys.values.value import (
    HAS_CASES,
    HAS_OPAQUE,
    HAS_UNKNOWN,
    MAY_BE_UNKNOWN,
    NOT_NULL,
    UNREFINED,
    Opaque,
    Value,
    opaque,
    unknown,
)

_MAX_LEAVES = 8
_MAX_CHOICES = 3
_RISKY = HAS_UNKNOWN | MAY_BE_UNKNOWN


def has_cases(value: Value) -> bool:
    """Return whether the value itself, and not just a part of it, is one of a few cases."""
    return value.unresolved and bool(value.flags & HAS_CASES)


def either(cause: Cause, cases: Sequence[Value], choice: object = None) -> Value:
    """Build a value that is one of `cases`, where tfkeys cannot tell which.

    `cause` is the missing input that decides.
    """
    first = cases[0]
    for case in cases[1:]:
        if not identical(first, case):
            break
    else:
        return first
    kind, marks, refinement, flags, size = first.kind, first.marks, NOT_NULL, 0, 0
    found: list[Value] = []
    for case in cases:
        flags |= case.flags
        size = max(size, case.size)
        if case.kind != kind:
            kind = "any"
        if case.marks is None:
            marks = None
        if not case.never_null:
            refinement = UNREFINED
        if case.unresolved and case.flags & HAS_CASES:
            found += leaves(case)
        else:
            found.append(case)
    type_ = ANY if kind == "any" else first.type
    if type_.parts or kind in ("tuple", "object"):
        type_ = type_ if all(case.type == type_ for case in cases) else ANY
    if (
        first.is_unknown
        and type_ != ANY
        and all(case.is_unknown and case.data.refinement == first.data.refinement for case in cases)
    ):
        return unknown(type_, first.data.cause, first.data.refinement).marked(marks)
    if found[0].is_opaque and all(leaf.is_opaque and not leaf.marks for leaf in found):
        return opaque(type_, cause, refinement)
    if len(found) > _MAX_LEAVES:
        # Too many to follow: keep one that could fail a site.
        plain = opaque(type_, cause, refinement)
        worst = next((leaf for leaf in found if leaf.flags & _RISKY), None)
        if worst is None:
            return plain.marked(marks)
        cases, choice, size = (worst, plain), None, worst.size
    data = Opaque(cause, refinement, tuple(cases), object() if choice is None else choice)
    flags = HAS_OPAQUE | HAS_CASES | (MAY_BE_UNKNOWN if flags & _RISKY else 0)
    return Value(type_.kind, type_, data, flags, size).marked(marks)


def perhaps(cause: Cause, example: Value) -> Value:
    """Build a value that tfkeys cannot determine, and that may be `example` or anything else.

    If the example holds an unknown, a `for_each` or `count` that uses the value can warn of it.
    """
    type_ = ANY if example.kind in ("tuple", "object") else example.type
    return either(cause, (example, opaque(type_, cause)))


def at_least(cause: Cause, cases: Sequence[Value], choice: object = None) -> Value:
    """Build a value that is one of `cases`, where every case contains all the elements of the first.

    An unknown among those shared elements is then certain to be there.
    """
    value = either(cause, cases, choice)
    if not has_cases(value) or value.data.cases[0] is not cases[0]:
        return value
    return Value(value.kind, value.type, value.data._replace(has_minimum=True), value.flags, value.size, value.marks)


def minimum_of(value: Value) -> Value | None:
    """Return the elements that a value built by `at_least` has in every case. Return None for any other value."""
    return value.data.cases[0].marked(value.marks) if has_cases(value) and value.data.has_minimum else None


def leaves(value: Value) -> list[Value]:
    """Return each alternative that the value may be, flattening cases inside cases. An ordinary value gives itself."""
    if not (value.is_opaque and value.data.cases):
        return [value]
    found = []
    for case in value.data.cases:
        if case.is_opaque and case.data.cases:
            found += leaves(case)
        else:
            found.append(case)
    return [leaf.marked(value.marks) for leaf in found] if value.marks else found


def assume(value: Value, choice: object, case: int) -> Value:
    """Return what the value becomes if the undetermined condition `choice` is assumed to take its case number
    `case`.
    """
    if not value.flags & HAS_CASES:
        return value
    if not value.unresolved:
        return value.with_parts([assume(part, choice, case) for part in value.parts])
    data: Opaque = value.data
    if data.choice is choice:
        return assume(data.cases[case], choice, case).marked(value.marks)
    return either(data.cause, [assume(inner, choice, case) for inner in data.cases], data.choice).marked(value.marks)


def for_each_case(
    operation: Callable[..., Value],
    *operands: Value,
    monotonic: bool = False,
    rejected: list[EvalError] | None = None,
    _depth: int = 0,
) -> Value:
    """Apply an operation to each alternative that the operands may be, and combine the results into one value.

    This raises only if the operation rejects every case. Otherwise a rejected case becomes opaque, and its error is
    added to `rejected`. An operation is `monotonic` if more elements in an operand never take an element, or an
    unknown, out of its result.
    """
    for operand in operands:
        if operand.unresolved and operand.flags & HAS_CASES:
            break
    else:
        return operation(*operands)
    data: Opaque = operand.data
    if _depth == _MAX_CHOICES:
        return operation(*(_plain(item) for item in operands))
    results, errors = [], []
    for case in range(len(data.cases)):
        narrowed = []
        for item in operands:
            is_decided = item.is_opaque and item.data.choice is data.choice
            narrowed.append(item.data.cases[case].marked(item.marks) if is_decided else item)
        try:
            results.append(
                for_each_case(operation, *narrowed, monotonic=monotonic, rejected=rejected, _depth=_depth + 1)
            )
        except EvalError as error:
            errors.append((case, error.bare()))
            results.append(opaque(ANY, data.cause))
    if len(errors) == len(results):
        raise errors[0][1]
    if rejected is not None:
        for case, failure in errors:
            failure.conditional_on, failure.case = data.cause, (data.choice, case)
            rejected.append(failure)
    if monotonic and data.has_minimum:
        return results[0] if results[0].is_unknown else at_least(data.cause, results, data.choice)
    return either(data.cause, results, data.choice)


def _plain(value: Value) -> Value:
    if not has_cases(value):
        return value
    return opaque(value.type, value.data.cause, value.data.refinement).marked(value.marks)
