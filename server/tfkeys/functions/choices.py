"""Terraform's functions that search their arguments in order, such as `coalesce`, and so may stop before an unknown."""

from collections.abc import Iterable, Sequence
from itertools import islice

from tfkeys.engines import Behaviour
from tfkeys.functions.arguments import LISTS, require
from tfkeys.functions.context import Context
from tfkeys.functions.signature import NULLS, OPAQUES, UNKNOWNS, UNTYPED, VALUE, Parameter, builtin, since
from tfkeys.functions.traits import Trait
from tfkeys.values.cases import either
from tfkeys.values.convert import convert
from tfkeys.values.equality import equals
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.sets import has_uncertain_length
from tfkeys.values.types import ANY, BOOL, NUMBER, SEQUENCES, STRING, Type, list_of
from tfkeys.values.unify import unify
from tfkeys.values.unresolved import blocked, has_hidden_type, length_bounds, maybe_blocked, opaque_cause, refined
from tfkeys.values.value import FALSE, HAS_UNKNOWN, MAY_BE_UNKNOWN, TRUE, Value, null, number, opaque, unknown

_BOOLEANS = Parameter(list_of(BOOL))
_CANDIDATE = Parameter(ANY, NULLS | UNKNOWNS | OPAQUES | UNTYPED)
_NEEDLE = Parameter(ANY, OPAQUES)


@builtin("alltrue", _BOOLEANS, result=BOOL, terraform=since(0, 14), traits=Trait.IGNORES_ORDER)
def alltrue(_: Context, items: Value) -> Value:
    hidden: list[Value] = []
    for item in items.data:
        if item.is_opaque:
            hidden.append(item)
        elif item.is_unknown:
            return maybe_blocked(BOOL, hidden[0], item) if hidden else blocked(BOOL, item)
        elif not item.data:
            outcome = blocked(BOOL, *hidden) if hidden else FALSE
            return outcome if outcome.unresolved and outcome.data.cases else FALSE
    return blocked(BOOL, *hidden) if hidden else TRUE


@builtin("anytrue", _BOOLEANS, result=BOOL, terraform=since(0, 14), traits=Trait.IGNORES_ORDER)
def anytrue(_: Context, items: Value) -> Value:
    return _any(items.data)


def _any(truths: Iterable[Value]) -> Value:
    unresolved = []
    for truth in truths:
        if truth.data is True:
            return TRUE
        if truth.unresolved:
            unresolved.append(truth)
    if not unresolved:
        return FALSE
    hidden = next((truth for truth in unresolved if truth.is_opaque), None)
    return maybe_blocked(BOOL, hidden, *unresolved) if hidden else blocked(BOOL, *unresolved)


@builtin(
    "contains",
    VALUE,
    _NEEDLE._replace(also=((Behaviour.CONTAINS_FINDS_NULL, NULLS | UNTYPED),)),
    result=BOOL,
    traits=Trait.IGNORES_ORDER,
)
def contains(context: Context, items: Value, needle: Value) -> Value:
    require(items, SEQUENCES)
    context.spend(items.size)
    matches = (equals(needle, item) for item in items.data)
    if needle.is_opaque and not (items.flags | needle.flags) & (HAS_UNKNOWN | MAY_BE_UNKNOWN):
        # No element is sure to match, and none can make the answer unknown, so the first that may match settles it.
        return _any(islice((match for match in matches if match.unresolved), 1))
    return _any(matches)


@builtin("index", VALUE, _NEEDLE, result=NUMBER, traits=Trait.TAKES_LISTS)
def index(context: Context, items: Value, needle: Value) -> Value:
    require(items, LISTS)
    context.spend(items.size)
    hidden: list[Value] = []
    for position, item in enumerate(items.data):
        found = equals(item, needle)
        if found.is_opaque:
            hidden.append(found)
        elif found.data is not False:
            if hidden:
                return maybe_blocked(NUMBER, hidden[0], *hidden, found)
            return blocked(NUMBER, found) if found.unresolved else number(position)
    if hidden:
        return blocked(NUMBER, *hidden)
    raise EvalError(ErrorKind.FUNCTION_CALL, "the list does not hold that value")


@builtin("coalesce", rest=_CANDIDATE, result=ANY, traits=Trait.CHOOSES | Trait.NEVER_EMPTY)
def coalesce(_: Context, *candidates: Value) -> Value:
    type_ = unify([candidate.type for candidate in candidates])
    if type_ is None:
        raise EvalError(ErrorKind.FUNCTION_CALL, "all arguments must have the same type")
    hidden = next(filter(has_hidden_type, candidates), None)
    outcomes = []
    for candidate in candidates:
        if hidden and type_ != STRING:
            # The shared type is not ours to know, and a number or bool may become a string.
            if candidate.kind in ("number", "bool") and not candidate.is_unknown and not candidate.is_null:
                outcomes.append(opaque(ANY, opaque_cause(hidden)))
                break
        else:
            candidate = convert(candidate, type_)
        if candidate.is_unknown:
            outcomes.append(unknown(candidate.type if hidden else type_, candidate.data.cause))
            break
        if candidate.is_opaque:
            refinement = candidate.data.refinement
            outcomes.append(refined(candidate, refinement._replace(not_null=True)))
            if refinement.not_null and (refinement.prefix or candidate.kind not in ("string", "any")):
                break
        elif not candidate.is_null and not (type_ == STRING and candidate.data == ""):
            outcomes.append(candidate)
            break
    return _first_that_applies(candidates, outcomes, "every argument is null or an empty string")


@builtin("coalescelist", rest=_CANDIDATE, result=ANY, traits=Trait.GIVES_LIST | Trait.TAKES_LISTS | Trait.CHOOSES)
def coalescelist(_: Context, *candidates: Value) -> Value:
    for candidate in candidates:
        if candidate.is_unknown:
            break
        if not (candidate.is_opaque and candidate.kind == "any"):
            require(candidate, LISTS)
    outcomes = []
    for candidate in candidates:
        if candidate.is_unknown:
            outcomes.append(unknown(ANY, candidate.data.cause))
            break
        if candidate.is_null:
            continue
        low, high = length_bounds(candidate)
        if high != 0:
            outcomes.append(candidate)
        if low and candidate.never_null:
            break
    return _first_that_applies(candidates, outcomes, "every list is empty")


def _first_that_applies(candidates: Sequence[Value], outcomes: list[Value], failure: str) -> Value:
    """Return the result of `coalesce` or `coalescelist`, given the arguments that could be the first non-empty one.

    Those are the `outcomes`. There are several if tfkeys does not have an argument's value, since it may be empty.
    If there is none, raise an error with the message `failure`.
    """
    if not outcomes:
        raise EvalError(ErrorKind.FUNCTION_CALL, failure)
    return outcomes[0] if len(outcomes) == 1 else either(opaque_cause(*candidates), outcomes)


def _only_element_type(items: Value) -> Type:
    require(items, SEQUENCES)
    if len(items.type.parts) > 1:
        raise EvalError(ErrorKind.FUNCTION_CALL, "there is more than one element")
    return items.type.parts[0] if items.type.parts else ANY


@builtin(
    "one",
    VALUE,
    result=_only_element_type,
    nullable=True,
    terraform=since(0, 15),
    traits=Trait.TAKES_LISTS | Trait.PICKS_ELEMENT,
)
def one(_: Context, items: Value) -> Value:
    type_ = _only_element_type(items)
    if has_uncertain_length(items):
        return blocked(type_, items)
    if len(items.data) > 1:
        raise EvalError(ErrorKind.FUNCTION_CALL, "there is more than one element")
    if items.data:
        only: Value = items.data[0]
        return only
    return null(type_)
