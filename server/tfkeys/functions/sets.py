"""Terraform's functions on sets."""

from itertools import product
from math import prod

from tfkeys.engines import Behaviour
from tfkeys.functions.arguments import require
from tfkeys.functions.context import Context
from tfkeys.functions.signature import INNER_MARKS, UNKNOWNS_IF_REFINED, UNTYPED, WHOLE, Parameter, builtin
from tfkeys.functions.traits import Trait
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.sets import element_key, has_uncertain_length, set_value
from tfkeys.values.types import ANY, SEQUENCES, Type, list_of, set_of, tuple_of
from tfkeys.values.unify import unify
from tfkeys.values.unresolved import blocked, first_with, length_bounds, refined
from tfkeys.values.value import HAS_UNKNOWN, Refinement, Value, list_value, tuple_value

_SET = Parameter(set_of(ANY), UNTYPED)
_WHOLE_SET = Parameter(set_of(ANY), UNTYPED | WHOLE)
_FACTOR = Parameter(ANY, INNER_MARKS, UNKNOWNS_IF_REFINED)
# Past these sizes Terraform says nothing of the length of an unknown product.
_MAX_BOUNDED_FACTOR, _MAX_BOUNDED_PRODUCT = 1024, 2048


def _shared_type(*sets: Value) -> Type:
    # An empty set of no type takes the type of the others.
    types = [item.type.element for item in sets if item.data != () or item.type.element != ANY]
    element = unify(types) if types else ANY
    if element is None:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the sets must have the same element type")
    return set_of(element)


def _as_shared_type(context: Context, *sets: Value) -> list[Value]:
    context.spend(sum(item.size for item in sets))
    type_ = _shared_type(*sets)
    return [convert(item, type_) for item in sets]


@builtin(
    "setunion",
    _SET,
    rest=_SET,
    result=_shared_type,
    monotonic=True,
    traits=Trait.GIVES_SET | Trait.KEEPS_ELEMENTS | Trait.DROPS_REPEATS | Trait.IGNORES_ORDER,
)
def setunion(context: Context, *sets: Value) -> Value:
    converted = _as_shared_type(context, *sets)
    return set_value(converted[0].type.element, [item for members in converted for item in members.data])


@builtin(
    "setintersection",
    _WHOLE_SET,
    rest=_WHOLE_SET,
    result=_shared_type,
    traits=Trait.GIVES_SET | Trait.KEEPS_ELEMENTS | Trait.DROPS_REPEATS | Trait.IGNORES_ORDER,
)
def setintersection(context: Context, *sets: Value) -> Value:
    first, *others = _as_shared_type(context, *sets)
    shared = set(map(element_key, first.data)).intersection(*(map(element_key, other.data) for other in others))
    return set_value(first.type.element, [item for item in first.data if element_key(item) in shared])


@builtin(
    "setsubtract",
    _WHOLE_SET,
    _WHOLE_SET,
    result=_shared_type,
    traits=Trait.GIVES_SET | Trait.KEEPS_ELEMENTS | Trait.DROPS_REPEATS | Trait.IGNORES_ORDER,
)
def setsubtract(context: Context, *sets: Value) -> Value:
    first, second = _as_shared_type(context, *sets)
    removed = set(map(element_key, second.data))
    return set_value(first.type.element, [item for item in first.data if element_key(item) not in removed])


def _product_type(*factors: Value) -> Type:
    elements = []
    for factor in factors:
        require(factor, SEQUENCES)
        element = unify(factor.type.parts) if factor.type.parts else ANY
        if element is None:
            raise EvalError(ErrorKind.FUNCTION_CALL, "all elements must have the same type")
        elements.append(element)
    return (set_of if any(factor.kind == "set" for factor in factors) else list_of)(tuple_of(elements))


@builtin(
    "setproduct",
    _FACTOR,
    _FACTOR,
    rest=_FACTOR,
    result=_product_type,
    traits=Trait.GIVES_LIST | Trait.TAKES_LISTS | Trait.PASSES_ORDER_ON,
)
def setproduct(context: Context, *factors: Value) -> Value:
    type_ = _product_type(*factors)
    uncertain = [factor for factor in factors if factor.unresolved or has_uncertain_length(factor)]
    if first_with(HAS_UNKNOWN, uncertain):
        result = blocked(type_, *uncertain)
        return refined(result, _product_bounds(factors)) if context.engine.has(Behaviour.REFINEMENTS) else result
    context.spend(prod(len(factor.data) for factor in factors) * len(factors))
    columns = [
        [convert(item, element) for item in factor.data]
        for factor, element in zip(factors, type_.element.parts, strict=True)
    ]
    rows = [tuple_value(row) for row in product(*columns)]
    return (set_value if type_.kind == "set" else list_value)(rows[0].type if rows else type_.element, rows)


def _product_bounds(factors: tuple[Value, ...]) -> Refinement:
    most = 1
    for factor in factors:
        high = length_bounds(factor)[1]
        if high is None or has_uncertain_length(factor) or high > _MAX_BOUNDED_FACTOR:
            return Refinement(True)
        most *= int(high)
        if most > _MAX_BOUNDED_PRODUCT:
            return Refinement(True)
    return Refinement(True, "", min(most, 1), most)
