"""Values that tfkeys cannot determine, but knows to be one of a few cases.

For example, `var.on ? a : b` is either `a` or `b` when `var.on` has no value. A `for_each` or `count` that fails in
every case is reported as an error, and one that fails only in some as a warning.
"""

from collections.abc import Callable, Iterator, Sequence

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


def has_cases(value: Value) -> bool:
    """Return whether the value itself, and not just a part of it, is one of a few cases."""
    return value.unresolved and bool(value.flags & HAS_CASES)


def either(cause: Cause, cases: Sequence[Value], choice: object = None) -> Value:
    """Build a value that is one of `cases`, where tfkeys cannot tell which.

    `cause` is the missing input that decides.
    """
    first = cases[0]
    if all(identical(first, case) for case in cases[1:]):
        return first
    type_ = first.type if all(case.kind == first.kind and case.type == first.type for case in cases) else ANY
    refinement = NOT_NULL if all(case.never_null for case in cases) else UNREFINED
    marks = first.marks if all(case.marks for case in cases) else None
    if (
        all(case.is_unknown for case in cases)
        and type_ != ANY
        and all(case.data.refinement == first.data.refinement for case in cases)
    ):
        return unknown(type_, first.data.cause, first.data.refinement).marked(marks)
    found = [leaf for case in cases for leaf in leaves(case)]
    plain = opaque(type_, cause, refinement)
    if all(leaf.is_opaque and not leaf.marks for leaf in found):
        return plain
    if len(found) > _MAX_LEAVES:
        # Too many to follow: keep one that could fail a site.
        worst = next((leaf for leaf in found if leaf.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN)), None)
        if worst is None:
            return plain.marked(marks)
        cases, choice = (worst, plain), None
    flags = HAS_OPAQUE | HAS_CASES
    if any(case.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN) for case in cases):
        flags |= MAY_BE_UNKNOWN
    data = Opaque(cause, refinement, tuple(cases), object() if choice is None else choice)
    return Value(type_.kind, type_, data, flags, max(case.size for case in cases)).marked(marks)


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


def leaves(value: Value) -> Iterator[Value]:
    """Yield each alternative that the value may be, flattening cases inside cases. An ordinary value yields itself."""
    if has_cases(value):
        for case in value.data.cases:
            yield from leaves(case.marked(value.marks))
    else:
        yield value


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
        narrowed = [
            item.data.cases[case].marked(item.marks) if has_cases(item) and item.data.choice is data.choice else item
            for item in operands
        ]
        try:
            results.append(
                for_each_case(operation, *narrowed, monotonic=monotonic, rejected=rejected, _depth=_depth + 1)
            )
        except EvalError as error:
            errors.append((case, error))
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
