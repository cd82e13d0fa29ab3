"""Builds the result of an operation whose operand is unresolved, which means unknown or opaque."""

from collections.abc import Iterable, Sequence

from tfkeys.values.cases import assume, either
from tfkeys.values.numbers import Number
from tfkeys.values.provenance import Cause
from tfkeys.values.sets import has_uncertain_length, set_value
from tfkeys.values.types import COLLECTIONS, NUMBER, Type
from tfkeys.values.value import (
    HAS_CASES,
    HAS_MARKS,
    HAS_OPAQUE,
    HAS_UNKNOWN,
    MAY_BE_UNKNOWN,
    UNREFINED,
    Marks,
    Refinement,
    Unknown,
    Value,
    container,
    list_value,
    number,
    opaque,
    unknown,
)


def first_with(flag: int, values: Iterable[Value]) -> Value | None:
    """Return the first unknown or opaque part of the values, at any depth, that has `flag`, such as HAS_UNKNOWN."""
    for value in values:
        if value.flags & flag:
            return value if value.unresolved else first_with(flag, value.parts)
    return None


def opaque_cause(*values: Value) -> Cause:
    """Return the reason why tfkeys cannot determine the first opaque part of the values. There must be such a part."""
    found = first_with(HAS_OPAQUE, values)
    assert found is not None, "nothing is opaque"
    cause: Cause = found.data.cause
    return cause


def has_hidden_type(value: Value) -> bool:
    """Return whether the value has a part whose type Terraform will know at plan time, but tfkeys does not."""
    if not value.flags & HAS_OPAQUE:
        return False
    return value.type.has_any if value.unresolved else any(map(has_hidden_type, value.parts))


def possible_unknown(values: Iterable[Value]) -> tuple[Cause, Cause] | None:
    """Find a part that is unknown until apply only for some values of an input that tfkeys lacks.

    Return the cause of that missing input and the cause of the unknown, or None if there is no such part.
    """
    chooser = first_with(MAY_BE_UNKNOWN, values)
    if chooser is None:
        return None
    if found := first_with(HAS_UNKNOWN, chooser.data.cases):
        return chooser.data.cause, found.data.cause
    return possible_unknown(chooser.data.cases)


def blocked(type_: Type, *blockers: Value, refinement: Refinement = UNREFINED) -> Value:
    """Build the result of an operation that cannot run, because parts of its operands, `blockers`, are missing.

    It is unknown if any of those parts is unknown, and otherwise opaque. It takes over that part's cause.
    """
    if len(blockers) == 1 and blockers[0].is_opaque and not blockers[0].flags & MAY_BE_UNKNOWN:
        return opaque(type_, blockers[0].data.cause, refinement)
    if found := first_with(HAS_UNKNOWN, blockers):
        result = unknown(type_, found.data.cause)
        return result if refinement is UNREFINED else refined(result, refinement)
    if possible := possible_unknown(blockers):
        conditional_on, cause = possible
        known = opaque(type_, conditional_on, refinement)
        return _only_where_unknown(blockers, either(conditional_on, (unknown(type_, cause, refinement), known)), known)
    return opaque(type_, opaque_cause(*blockers), refinement)


def _only_where_unknown(blockers: Sequence[Value], doubtful: Value, known: Value) -> Value:
    """Build a result that is `doubtful` in those cases of a condition where an operand is unknown, and `known` in the
    others.

    The result stays tied to that condition, because a later test of it may rule the unknown cases out.
    """
    chooser = first_with(MAY_BE_UNKNOWN, blockers)
    assert chooser is not None
    data, risky = chooser.data, HAS_UNKNOWN | MAY_BE_UNKNOWN
    cases = [
        doubtful
        if case.flags & risky or any(assume(blocker, data.choice, at).flags & risky for blocker in blockers)
        else known
        for at, case in enumerate(data.cases)
    ]
    return either(data.cause, cases, data.choice)


def maybe_blocked(type_: Type, deciding: Value, *later: Value, refinement: Refinement = UNREFINED) -> Value:
    """Build the result of an operation that depends on `deciding`, which tfkeys lacks, and perhaps also on `later`.

    If `later` holds an unknown, the result may be unknown, but is not certain to be.
    """
    result = blocked(type_, deciding, refinement=refinement)
    if result.is_unknown or not any(value.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN) for value in later):
        return result
    return either(result.data.cause, (blocked(type_, *later, refinement=refinement), result))


def refined(value: Value, refinement: Refinement) -> Value:
    """Attach what is certain about a missing value, such as "not null" or bounds on its length.

    Equal bounds can make the value known, as they do in Terraform.
    """
    if not value.unresolved or (value.kind == "any" and value.is_unknown):
        return value
    low, high = refinement.low, refinement.high
    if refinement.not_null and high is not None and (low or (0 if value.kind in COLLECTIONS else low)) == high:
        element = unknown if value.is_unknown else opaque
        if value.kind == "number":
            return number(high).marked(value.marks)
        if high == 0:
            return container(value.kind, value.type, {} if value.kind == "map" else ()).marked(value.marks)
        items = [element(value.type.element, value.data.cause) for _ in range(int(high))]
        if value.kind == "list":
            return list_value(value.type.element, items).marked(value.marks)
        if value.kind == "set" and high == 1:
            return set_value(value.type.element, items).marked(value.marks)
    if refinement == value.data.refinement and value.size == 1:
        return value
    return Value(value.kind, value.type, value.data._replace(refinement=refinement), value.flags, 1, value.marks)


def unrefined(value: Value) -> Value:
    """Return the value with all that is certain about its unknown parts, such as "not null", forgotten."""
    if not value.flags & HAS_UNKNOWN:
        return value
    if value.unresolved:
        return value if value.data.refinement is UNREFINED else refined(value, UNREFINED)
    return value.with_parts([unrefined(part) for part in value.parts])


def length_bounds(value: Value) -> tuple[Number, Number | None]:
    """Return the least and the most elements that a collection, tuple or object can have. None means no upper bound."""
    if not value.unresolved:
        return (1 if has_uncertain_length(value) else len(value.data)), len(value.data)
    if value.kind in ("tuple", "object"):
        return len(value.type.parts), len(value.type.parts)
    return value.data.refinement.low or 0, value.data.refinement.high


def length_of(value: Value) -> Value:
    """Return the number of elements of an unmarked collection, tuple or object that is not null."""
    low, high = length_bounds(value)
    if (value.unresolved and value.kind in COLLECTIONS) or low != high:
        return value.derived(length_of, lambda: blocked(NUMBER, value, refinement=Refinement(True, "", low, high)))
    return number(low)


def traced(value: Value, step: Cause) -> Value:
    """Return the value with `step` added to the explanation of each part that is unknown, sensitive or ephemeral."""
    if not value.flags & (HAS_UNKNOWN | HAS_MARKS | MAY_BE_UNKNOWN):
        return value
    marks = value.marks and Marks(*(cause and step.after(cause) for cause in value.marks))
    data = value.data
    if value.is_unknown:
        data = Unknown(step.after(data.cause), data.refinement, data.term)
    elif value.unresolved and value.flags & HAS_CASES:
        data = data._replace(cases=tuple([traced(case, step) for case in data.cases]))
    elif type(data) is tuple:
        data = tuple([traced(part, step) for part in data])
    elif type(data) is dict:
        data = {key: traced(part, step) for key, part in data.items()}
    return Value(value.kind, value._type, data, value.flags, value.size, marks)
