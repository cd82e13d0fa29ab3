"""Terraform's functions on maps and objects."""

from collections.abc import Sequence

from tfkeys.engines import NEVER, Behaviour, Releases
from tfkeys.functions.arguments import LISTS, require
from tfkeys.functions.context import Context
from tfkeys.functions.signature import (
    ANYTHING,
    INNER_MARKS,
    MARKS,
    NULLS,
    OPAQUES,
    STICKY,
    STRINGS,
    UNKNOWNS,
    UNTYPED,
    WHOLE,
    Parameter,
    builtin,
)
from tfkeys.functions.traits import Trait
from tfkeys.values.cases import either
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.marks import deep_marks
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import ANY, MAPPINGS, STRING, Type, list_of, map_of, object_of, tuple_of
from tfkeys.values.unresolved import blocked
from tfkeys.values.value import (
    Marks,
    Value,
    list_value,
    map_value,
    merge_marks,
    object_value,
    string,
    tuple_value,
)

_MAPPING = Parameter(ANY, INNER_MARKS)


def _keys_type(mapping: Value) -> Type:
    require(mapping, MAPPINGS)
    return STRINGS if mapping.kind == "map" else tuple_of([STRING] * len(mapping.type.names))


@builtin(
    "keys",
    Parameter(ANY, INNER_MARKS | UNKNOWNS),
    result=_keys_type,
    traits=Trait.GIVES_LIST | Trait.TAKES_MAPS | Trait.DROPS_REPEATS,
)
def keys(_: Context, mapping: Value) -> Value:
    require(mapping, MAPPINGS)
    if mapping.kind == "object":
        return tuple_value(map(string, mapping.type.names if mapping.unresolved else sorted(mapping.data)))
    return blocked(STRINGS, mapping) if mapping.unresolved else list_value(STRING, map(string, sorted(mapping.data)))


def _values_type(mapping: Value) -> Type:
    require(mapping, MAPPINGS)
    return list_of(mapping.type.element) if mapping.kind == "map" else tuple_of(mapping.type.parts)


@builtin(
    "values",
    _MAPPING,
    result=_values_type,
    monotonic=True,
    traits=Trait.GIVES_LIST | Trait.TAKES_MAPS | Trait.KEEPS_ELEMENTS | Trait.PASSES_ORDER_ON,
)
def values(_: Context, mapping: Value) -> Value:
    require(mapping, MAPPINGS)
    items = [mapping.data[key] for key in sorted(mapping.data)]
    return list_value(mapping.type.element, items) if mapping.kind == "map" else tuple_value(items)


def _lookup_type(mapping: Value, key: Value, *default: Value) -> Type:
    require(mapping, MAPPINGS)
    if len(default) > 1:
        raise EvalError(ErrorKind.FUNCTION_CALL, "no more than three arguments are allowed")
    if mapping.kind == "map":
        if default:
            convert(default[0], mapping.type.element)
        return mapping.type.element
    if key.unresolved:
        return ANY
    if key.data in mapping.type.names:
        return mapping.type.attributes[key.data]
    if not default:
        raise EvalError(
            ErrorKind.FUNCTION_CALL, "there is no such key, and no default", subject=mapping, key=key
        ).of_argument(0)
    return default[0].type


@builtin(
    "lookup",
    Parameter(ANY, INNER_MARKS, STICKY),
    Parameter(STRING, INNER_MARKS | OPAQUES, STICKY),
    rest=Parameter(ANY, ANYTHING),
    result=_lookup_type,
    nullable=True,
    traits=Trait.TAKES_MAPS,
)
def lookup(context: Context, mapping: Value, key: Value, *default: Value) -> Value:
    if mapping.kind != "object" or len(default) > 1:
        type_ = _lookup_type(mapping, key, *default)
        default = tuple([convert(value, type_) for value in default])
    if key.unresolved:
        outcomes = [*mapping.parts, *default]
        result = either(key.data.cause, outcomes) if outcomes else None
    else:
        result = mapping.data.get(key.data) or (default[0] if default else None)
    if result is None:
        raise EvalError(ErrorKind.FUNCTION_CALL, "there is no such key, and no default", subject=mapping, key=key)
    if mapping.flags and not context.engine.has(Behaviour.LOOKUP_MARKS_ONLY_ITS_RESULT):
        return result.marked(_spread_by_lookup(context, deep_marks(mapping, *default), result.marks))
    return result


def _spread_by_lookup(context: Context, marks: Marks | None, own: Marks | None) -> Marks | None:
    if marks is None or marks.sensitive is None or own:
        return marks
    step = context.origin(CauseKind.FUNCTION, "before 0.15.4, lookup() is sensitive if any part of its map is")
    return marks._replace(sensitive=step.after(marks.sensitive))


def _merge_type(*mappings: Value) -> Type:
    for mapping in mappings:
        if mapping.kind == "any":
            return ANY
        require(mapping, MAPPINGS)
    if all(mapping.type == mappings[0].type for mapping in mappings):
        return mappings[0].type
    attributes = {}
    for mapping in mappings:
        if mapping.is_null:
            continue
        if mapping.kind == "object":
            attributes.update(mapping.type.attributes)
        elif mapping.unresolved:
            return ANY
        else:
            attributes.update(dict.fromkeys(mapping.data, mapping.type.element))
    return object_of(attributes)


def _check_nulls(context: Context, mappings: Sequence[Value]) -> None:
    for mapping in mappings:
        if mapping.kind == "any":
            return
        require(mapping, MAPPINGS)
    first = mappings[0]
    if context.engine.has(Behaviour.MERGE_TAKES_NULL_OBJECTS):
        return
    if all(mapping.is_null and mapping.type == first.type for mapping in mappings) and first.type.names:
        raise EvalError(ErrorKind.FUNCTION_CALL, "null objects of one type cannot be merged")


def _has_only_text_keys(value: Value) -> bool:
    """Return whether a value is an empty list or a set of strings.

    `merge` accepts those after an untyped null argument.
    """
    is_set_of_text = value.kind == "set" and all(type(item.data) is str for item in value.data)
    return is_set_of_text or (value.kind in LISTS and not value.data)


@builtin(
    "merge",
    rest=Parameter(ANY, NULLS | UNTYPED | MARKS),
    result=_merge_type,
    traits=Trait.GIVES_MAP | Trait.TAKES_MAPS | Trait.KEEPS_ELEMENTS | Trait.KEEPS_KEYS,
)
def merge(context: Context, *mappings: Value) -> Value:
    entries: dict[str, Value] = {}
    marks, checks_types = None, True
    for mapping in mappings:
        if mapping.data is None:
            _check_nulls(context, mappings)
            checks_types &= mapping.kind != "any"
        elif not checks_types and _has_only_text_keys(mapping):
            entries.update({item.data: item for item in mapping.data})
            marks = merge_marks(marks, mapping.marks)
        else:
            require(mapping, MAPPINGS)
            entries.update(mapping.data)
            marks = merge_marks(marks, mapping.marks)
    context.spend(len(entries) // 16)
    if mappings and all(mapping.kind == "map" and mapping.type == mappings[0].type for mapping in mappings):
        return map_value(mappings[0].type.element, entries).marked(marks)
    return object_value(entries).marked(marks)


def _zipmap_type(names: Value, items: Value) -> Type:
    require(items, LISTS)
    if items.kind == "list":
        return map_of(items.type.element)
    if not names.wholly_known:
        return ANY
    return object_of(dict(zip(_names(names, len(items.type.parts)), items.type.parts, strict=True)))


def _names(names: Value, count: int) -> list[str]:
    if len(names.data) != count:
        raise EvalError(ErrorKind.FUNCTION_CALL, "there must be as many keys as values")
    if any(name.is_null for name in names.data):
        raise EvalError(ErrorKind.FUNCTION_CALL, "a key must not be null")
    return [name.data for name in names.data]


@builtin("zipmap", Parameter(STRINGS, INNER_MARKS), _MAPPING, result=_zipmap_type, traits=Trait.GIVES_MAP)
def zipmap(_: Context, names: Value, items: Value) -> Value:
    require(items, LISTS)
    if not names.wholly_known:
        return blocked(_zipmap_type(names, items), names)
    entries = dict(zip(_names(names, len(items.data)), items.data, strict=True))
    result = map_value(items.type.element, entries) if items.kind == "list" else object_value(entries)
    return result.marked(deep_marks(names))


@builtin("transpose", Parameter(map_of(STRINGS), WHOLE), result=map_of(STRINGS))
def transpose(context: Context, mapping: Value) -> Value:
    context.spend(mapping.size)
    owners: dict[str, list[Value]] = {}
    for key in sorted(mapping.data):
        members = mapping.data[key]
        if members.is_null or any(member.is_null for member in members.data):
            raise EvalError(ErrorKind.FUNCTION_CALL, "the lists must not be null or hold null")
        for member in members.data:
            owners.setdefault(member.data, []).append(string(key))
    return map_value(STRINGS, {member: list_value(STRING, names) for member, names in owners.items()})


@builtin(
    "map",
    rest=Parameter(ANY, NULLS | UNKNOWNS | OPAQUES | UNTYPED),
    result=map_of(ANY),
    terraform=Releases((0,), (0, 15)),
    tofu=NEVER,
)
def old_map(_: Context, *arguments: Value) -> Value:
    """Implement the `map("key", value, ...)` function of older Terraform releases."""
    if not arguments or len(arguments) % 2:
        raise EvalError(ErrorKind.FUNCTION_CALL, "an even number of arguments is required")
    if not all(argument.wholly_known for argument in arguments):
        return blocked(map_of(ANY), *arguments)
    names = _names(convert(tuple_value(arguments[::2]), STRINGS), len(arguments) // 2)
    return convert(object_value(dict(zip(names, arguments[1::2], strict=True))), map_of(ANY))
