"""Decides which types convert to which, and finds one type that several can share."""

from collections.abc import Sequence
from functools import lru_cache

from tfkeys.values.types import ANY, COLLECTIONS, PRIMITIVES, Type, list_of, map_of

# Where several types would do, the earliest wins.
_PREFERENCE = ("string", "number", "bool", "list", "set", "tuple", "map", "object", "any")


def unify(types: Sequence[Type]) -> Type | None:
    """Return the one type that all of `types` can be converted to, or None if there is none."""
    distinct = tuple(dict.fromkeys(types))
    return distinct[0] if len(distinct) == 1 else _unify(distinct)


@lru_cache(maxsize=2048)
def _unify(types: tuple[Type, ...]) -> Type | None:
    if not types:
        return None
    kinds = {type_.kind for type_ in types}
    concrete = kinds - {"any"}
    if len(concrete) == 1 and not concrete & PRIMITIVES:
        return ANY if "any" in kinds else _unify_one_kind(types)
    if kinds in ({"map", "object"}, {"list", "tuple"}) and (shared := _unify_with_collection(types)):
        return shared
    if {"object", "tuple"} <= kinds:
        return None
    for wanted in sorted(types, key=_rank):
        if all(convertible(type_, wanted) for type_ in types):
            return wanted
    return None


def _rank(type_: Type) -> tuple[int, ...]:
    own = (_PREFERENCE.index(type_.kind),)
    return own + _rank(type_.element) if type_.kind in COLLECTIONS else own


def _unify_one_kind(types: Sequence[Type]) -> Type | None:
    first = types[0]
    if any(type_.names != first.names or len(type_.parts) != len(first.parts) for type_ in types):
        return _as_collection(types)
    parts = []
    for column in zip(*(type_.parts for type_ in types), strict=True):
        if (part := unify(column)) is None:
            return None
        parts.append(part)
    shared = Type(first.kind, tuple(parts), first.names)
    if all(convertible(type_, shared) for type_ in types):
        return shared
    return None if first.kind in COLLECTIONS else _as_collection(types)


def _as_collection(types: Sequence[Type]) -> Type | None:
    """Return the list type that can hold tuples of different lengths, or the map type for objects of different
    attributes.
    """
    element = unify([part for type_ in types for part in type_.parts])
    if element is None:
        return None
    shared = list_of(element) if types[0].kind == "tuple" else map_of(element)
    return shared if all(convertible(type_, shared) for type_ in types) else None


def _unify_with_collection(types: Sequence[Type]) -> Type | None:
    structures = _as_collection([type_ for type_ in types if type_.kind not in COLLECTIONS])
    return structures and unify([structures, *(type_ for type_ in types if type_.kind in COLLECTIONS)])


@lru_cache(maxsize=4096)
def convertible(source: Type, target: Type) -> bool:
    """Return whether some values of type `source` convert to `target`."""
    if source == target or "any" in (source.kind, target.kind):
        return True
    match source.kind, target.kind:
        case ("string", "number" | "bool") | ("number" | "bool", "string"):
            return True
        case ("list" | "set", "list" | "set") | ("map", "map"):
            return convertible(source.element, target.element)
        case ("tuple", "list" | "set") | ("object", "map"):
            element = element_for(source, target)
            return element is not None and all(convertible(part, element) for part in source.parts)
        case "tuple", "tuple":
            return len(source.parts) == len(target.parts) and all(map(convertible, source.parts, target.parts))
        case "object", "object":
            given = source.attributes
            return all(
                convertible(given[name], wanted) if name in given else name in target.optional
                for name, wanted in target.attributes.items()
            )
        case "map", "object":
            return all(
                name in target.optional or convertible(source.element, wanted)
                for name, wanted in target.attributes.items()
            )
    return False


def element_for(structure: Type, collection: Type) -> Type | None:
    """Return the element type that a tuple or object takes when it becomes `collection`."""
    if collection.element != ANY or not structure.parts:
        return collection.element
    element = unify(structure.parts)
    if element == ANY and structure.kind == "tuple" and any(part != ANY for part in structure.parts):
        return None
    return element
