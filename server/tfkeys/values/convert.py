"""Converts a value to a type, by Terraform's rules."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import repeat

from tfkeys.values.cases import for_each_case, has_cases, perhaps
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.numbers import format_number, parse_number
from tfkeys.values.sets import has_uncertain_length, set_value
from tfkeys.values.terms import part_of, with_term
from tfkeys.values.types import ANY, COLLECTIONS, MAPPINGS, PRIMITIVES, SEQUENCES, Type, list_of, with_article
from tfkeys.values.unify import convertible, element_for, unify
from tfkeys.values.unresolved import blocked, has_hidden_type, length_bounds, refined
from tfkeys.values.value import (
    HAS_MARKS,
    HAS_OPAQUE,
    HAS_UNKNOWN,
    NOT_NULL,
    UNREFINED,
    Refinement,
    Value,
    boolean,
    list_value,
    map_value,
    null,
    number,
    object_value,
    opaque,
    string,
    tuple_value,
    unknown,
)

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def convert(value: Value, target: Type) -> Value:
    """Convert a value to the type `target`, keeping its sensitive marks.

    Raise EvalError where Terraform would refuse.
    """
    kind = target.kind
    if kind == "any" or (kind == value.kind and (kind in PRIMITIVES or value.type == target)):
        return value
    if has_cases(value):
        return for_each_case(lambda case: convert(case, target), value, monotonic=True)
    if value.unresolved or value.is_null:
        result = value.derived(target, lambda: _convert_missing(value, target))
    elif kind in PRIMITIVES:
        result = _convert_primitive(value, target)
    elif kind in ("list", "set") and value.kind in SEQUENCES:
        result = _convert_sequence(value, target)
    elif kind == "map" and value.kind in MAPPINGS:
        element, items = _convert_elements(value, target)
        result = map_value(element, dict(zip(value.data, items, strict=True)))
    elif kind == "object" and value.kind in MAPPINGS:
        result = _convert_to_object(value, target)
    elif kind == value.kind == "tuple" and len(value.data) == len(target.parts):
        result = tuple_value(_convert_parts(value, target.parts))
    else:
        raise _mismatch(value, target)
    return result.marked(value.marks)


def _mismatch(value: Value, target: Type) -> EvalError:
    if value.kind == target.kind == "tuple":
        message = f"a tuple of length {len(target.parts)} is required"
    elif value.kind in PRIMITIVES or target.kind in PRIMITIVES or value.data is not None:
        message = f"{with_article(target.kind)} is required, not {with_article(value.kind)}"
    else:
        message = f"{target} is required, not a null of another type"
    return EvalError(ErrorKind.WRONG_TYPE, message, subject=value)


def _convert_parts(value: Value, targets: Iterable[Type]) -> list[Value]:
    converted: list[Value] = []
    try:
        converted.extend(map(convert, value.parts, targets))
    except EvalError as error:
        position = len(converted)
        error.inside(list(value.data)[position] if value.kind in MAPPINGS else position, value)
        raise
    return converted


def _convert_primitive(value: Value, target: Type) -> Value:
    match value.kind, target.kind:
        case "number", "string":
            return string(format_number(value.data))
        case "bool", "string":
            return string("true" if value.data else "false")
        case "string", "number":
            with suppress(EvalError):
                return number(parse_number(value.data))
        case "string", "bool" if value.data in _BOOLEANS:
            return boolean(_BOOLEANS[value.data])
    raise _mismatch(value, target)


def _convert_missing(value: Value, target: Type) -> Value:
    type_ = _type_after_conversion(value.type, target)
    if type_ is None:
        raise _mismatch(value, target)
    if value.is_null:
        return null(type_)
    refinement = NOT_NULL if value.never_null else UNREFINED
    if type_.kind in COLLECTIONS and value.kind != "any":
        low, high = length_bounds(value)
        refinement = Refinement(value.never_null, "", min(low, 1) if type_.kind == "set" else low, high)
    converted = (unknown if value.is_unknown else opaque)(type_, value.data.cause)
    if value.data.term:
        is_itself = type_.kind in PRIMITIVES or type_ == value.type
        converted = with_term(converted, value.data.term) if is_itself else part_of(value, type_, converted)
    return refined(converted, refinement)


def _type_after_conversion(source: Type, target: Type) -> Type | None:
    """Return the type that a null or a missing value has once it is converted, or None if it cannot be."""
    if source.kind == "any" and not target.parts:
        return target
    return _resolve_any(source, target.without_optional()) if convertible(source, target) else None


def _resolve_any(source: Type, target: Type) -> Type:
    """Return the type `target`, with each `any` in it replaced by the type that `source` has in that position."""
    if target.kind == "any":
        return source
    if source.kind == "any" or not target.has_any:
        return target
    if target.kind in COLLECTIONS:
        element = source.element if source.kind in COLLECTIONS else unify(source.parts)
        return Type(target.kind, (_resolve_any(element or ANY, target.element),))
    if source.kind == "map":
        given = [source.element] * len(target.parts)
    elif source.kind == "object":
        given = [source.attributes.get(name, ANY) for name in target.names]
    else:
        given = list(source.parts)
    return Type(target.kind, tuple(map(_resolve_any, given, target.parts)), target.names)


def _bare_if_null(value: Value) -> Value:
    """Remove the sensitive and ephemeral marks from a null, as most of Terraform's conversions do to a null element."""
    return value.unmarked() if value.is_null else value


def _convert_sequence(value: Value, target: Type) -> Value:
    if value.flags & HAS_MARKS and (value.kind, target.kind) != ("tuple", "list"):
        value = value.with_parts([_bare_if_null(item) for item in value.data])
    if target.kind == "set":
        return set_value(*_convert_elements(value, target))
    if has_uncertain_length(value) and value.flags & HAS_UNKNOWN and convertible(value.type, target):
        # The elements keep their own type, whatever was asked for.
        return blocked(list_of(value.type.element), value)
    result = list_value(*_convert_elements(value, target))
    if has_uncertain_length(value):
        # Opaque elements may merge or change places.
        outcome = blocked(result.type, value)
        return outcome if has_cases(outcome) else perhaps(outcome.data.cause, result)
    return result


def _convert_elements(value: Value, target: Type) -> tuple[Type, list[Value]]:
    wanted: Type | None = target.element
    if value.kind in COLLECTIONS:
        if not convertible(value.type.element, target.element):
            raise EvalError(ErrorKind.WRONG_TYPE, f"each element must be {target.element}", subject=value)
        if not value.data:
            return (value.type.element if wanted == ANY else target.element.without_optional()), []
    elif wanted == ANY:
        wanted = element_for(value.type, target)
    if wanted is None:
        if value.flags & HAS_OPAQUE:
            return ANY, list(value.parts)
        raise EvalError(ErrorKind.WRONG_TYPE, "all elements must have the same type", subject=value)
    items = _convert_parts(value, repeat(wanted))
    # A set of unknown length that becomes a list keeps its own type, which may not be the one wanted.
    strays = value.flags & HAS_UNKNOWN and any(
        item.is_unknown and item.kind == "list" and item.type != wanted for item in items
    )
    if not items or not (wanted.has_any or (strays and len({item.type for item in items}) > 1)):
        return wanted.without_optional(), items
    # Unlike a list, a set does not look for a type that its converted elements could share.
    must_match = (value.kind, target.kind) == ("tuple", "set") and (target.element != ANY or strays)
    if must_match and not value.flags & HAS_OPAQUE and len({item.type for item in items} - {ANY}) > 1:
        raise EvalError(ErrorKind.WRONG_TYPE, "all elements must have the same type", subject=value)
    try:
        return unify_values(items)
    except EvalError as error:
        raise EvalError(ErrorKind.WRONG_TYPE, error.message, subject=value) from None


def unify_values(items: Sequence[Value]) -> tuple[Type, list[Value]]:
    """Convert the items to one type that they can all share, and return that type and the converted items."""
    shared = unify([item.type for item in items])
    if shared is None:
        raise EvalError(ErrorKind.WRONG_TYPE, "all elements must have the same type")
    converted = [convert(item, shared) for item in items]
    # An element of no type yet takes that of the others.
    shared = next((item.type for item in converted if item.kind != "any"), shared)
    if any(item.kind != "any" and item.type != shared for item in converted):
        if not any(map(has_hidden_type, converted)):
            raise EvalError(ErrorKind.WRONG_TYPE, "all elements must have the same type")
        return ANY, converted
    return shared, [convert(item, shared) if item.kind == "any" else item for item in converted]


def _convert_to_object(value: Value, target: Type) -> Value:
    if value.flags & HAS_MARKS and value.type == target.without_optional():
        return value
    attributes = {}
    for name, wanted in zip(target.names, target.parts, strict=True):
        if name in value.data:
            try:
                attributes[name] = _bare_if_null(convert(value.data[name], wanted))
            except EvalError as error:
                error.inside(name, value)
                raise
        elif name in target.optional:
            attributes[name] = null(wanted.without_optional())
        else:
            raise EvalError(ErrorKind.WRONG_TYPE, f'the attribute "{name}" is required', subject=value)
    return object_value(attributes)
