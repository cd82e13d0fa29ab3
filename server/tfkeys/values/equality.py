"""Terraform's `==` operator, whose result is sometimes known even though an operand is not."""

from functools import partial

from tfkeys.values.cases import perhaps
from tfkeys.values.marks import deep_marks, deep_unmarked
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import BOOL, COLLECTIONS, PRIMITIVES, conforms
from tfkeys.values.unresolved import blocked, first_with, length_bounds, maybe_blocked
from tfkeys.values.value import FALSE, HAS_MARKS, HAS_OPAQUE, NOT_NULL, TRUE, Value, boolean


def equals(left: Value, right: Value) -> Value:
    """Evaluate `left == right` as Terraform does. The result is sensitive or ephemeral if any part of an operand is."""
    if type(left.data) is str and not left.flags | right.flags:
        return TRUE if left.data == right.data else FALSE
    if (left.flags | right.flags) & HAS_MARKS:
        return _equals(deep_unmarked(left), deep_unmarked(right)).marked(deep_marks(left, right))
    return _equals(left, right)


def _equals(left: Value, right: Value) -> Value:
    if left.unresolved and right.unresolved:
        if left.is_opaque != right.is_opaque:
            missing, hidden = (right, left) if left.is_opaque else (left, right)
            # Some values of the opaque side fall outside the unknown's type or refinement.
            if any(missing.data.refinement) or (hidden.kind != missing.kind and missing.kind != "any"):
                return maybe_blocked(BOOL, hidden, missing, refinement=NOT_NULL)
        return blocked(BOOL, left, right, refinement=NOT_NULL)
    if left.unresolved or right.unresolved:
        missing, known = (left, right) if left.unresolved else (right, left)
        if not _may_be(missing, known):
            return FALSE
        answer = partial(maybe_blocked, BOOL, missing, known, refinement=NOT_NULL)
        if known.is_null or known.kind in PRIMITIVES:
            # The kind tells `true` from `1`, which Python takes for the same key.
            return missing.derived((known.kind, known.data), answer)
        return answer()
    if left.is_null or right.is_null:
        return boolean(left.is_null and right.is_null)
    if left.kind != right.kind:
        return FALSE
    if type(left.data) not in (tuple, dict):
        return boolean(left.data == right.data)
    if _has_untyped_part(left) or _has_untyped_part(right):
        if conforms(left.type, right.type) or conforms(right.type, left.type):
            return _undecided(left, right)
        return _undecided(left, right) if (left.flags | right.flags) & HAS_OPAQUE else FALSE
    return _equal_parts(left, right) if left.type == right.type else FALSE


def _undecided(left: Value, right: Value) -> Value:
    if hidden := first_with(HAS_OPAQUE, (left, right)):
        return maybe_blocked(BOOL, hidden, left, right, refinement=NOT_NULL)
    return blocked(BOOL, left, right, refinement=NOT_NULL)


def _has_untyped_part(value: Value) -> bool:
    if value.wholly_known:
        return False
    return value.type.has_any if value.unresolved else any(map(_has_untyped_part, value.parts))


def _may_be(missing: Value, known: Value) -> bool:
    refinement = missing.data.refinement
    if known.is_null:
        return not refinement.not_null
    if not conforms(known.type, missing.type):
        return bool(known.flags & HAS_OPAQUE) and known.kind == missing.kind
    if missing.kind == "string":
        return bool(known.data.startswith(refinement.prefix))
    if missing.kind == "number":
        low = high = known.data
    elif missing.kind in COLLECTIONS:
        low, high = length_bounds(known)
    else:
        return True
    return (refinement.low is None or high >= refinement.low) and (refinement.high is None or low <= refinement.high)


def _equal_parts(left: Value, right: Value) -> Value:
    if left.kind == "set":
        if any(item.unresolved for item in (*left.data, *right.data)) or (left.flags | right.flags) & HAS_OPAQUE:
            return _undecided(left, right)
        if not (left.wholly_known and right.wholly_known):
            return FALSE
    if len(left.data) != len(right.data):
        return FALSE
    if type(left.data) is tuple:
        for pair in zip(left.data, right.data, strict=True):
            result = _equals(*pair)
            if result.data is not True:
                return _undecided(left, right) if result.is_opaque else result
        return TRUE
    results = [_equals(item, right.data[key]) if key in right.data else FALSE for key, item in left.data.items()]
    undecided = [result for result in results if result.unresolved]
    if not undecided:
        return boolean(all(result.data for result in results))
    if any(result.data is False for result in results):
        # Terraform visits the keys in a random order, and stops at the first that is not equal.
        return _by_chance(undecided)
    return _undecided(left, right)


def _by_chance(undecided: list[Value]) -> Value:
    if all(result.is_opaque for result in undecided):
        return FALSE
    return perhaps(Cause(CauseKind.UNSUPPORTED, "the order in which Terraform compares the keys"), FALSE)
