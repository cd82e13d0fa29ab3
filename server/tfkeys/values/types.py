"""Terraform's types, such as `string`, `list(number)` and `object({...})`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

PRIMITIVES = frozenset({"string", "number", "bool"})
COLLECTIONS = frozenset({"list", "set", "map"})
SEQUENCES = frozenset({"list", "set", "tuple"})
MAPPINGS = frozenset({"map", "object"})
_NONE_OPTIONAL: frozenset[str] = frozenset()


class Type(NamedTuple):
    kind: str
    # A collection's one element type, a tuple's items, or an object's attributes in the order of `names`.
    parts: tuple[Type, ...] = ()
    names: tuple[str, ...] = ()
    # Only a type constraint has optional attributes; the type of a value never does.
    optional: frozenset[str] = _NONE_OPTIONAL

    @property
    def element(self) -> Type:
        return self.parts[0]

    @property
    def attributes(self) -> dict[str, Type]:
        return dict(zip(self.names, self.parts, strict=True))

    @property
    def has_any(self) -> bool:
        return self.kind == "any" or any(part.has_any for part in self.parts)

    def without_optional(self) -> Type:
        if not self.parts:
            return self
        return Type(self.kind, tuple([part.without_optional() for part in self.parts]), self.names)

    def __str__(self) -> str:
        if self.kind in COLLECTIONS:
            return f"{self.kind}({self.element})"
        if self.kind == "tuple":
            return f"tuple([{', '.join(map(str, self.parts))}])"
        if self.kind == "object":
            fields = ", ".join(f"{name} = {part}" for name, part in self.attributes.items())
            return f"object({{ {fields} }})" if fields else "object({})"
        return self.kind


STRING, NUMBER, BOOL, ANY = Type("string"), Type("number"), Type("bool"), Type("any")


def list_of(element: Type) -> Type:
    return Type("list", (element,))


def set_of(element: Type) -> Type:
    return Type("set", (element,))


def map_of(element: Type) -> Type:
    return Type("map", (element,))


def tuple_of(items: Iterable[Type]) -> Type:
    return Type("tuple", tuple(items))


def object_of(attributes: Mapping[str, Type], optional: Iterable[str] = ()) -> Type:
    names = tuple(sorted(attributes))
    parts = tuple(map(attributes.__getitem__, names))
    return Type("object", parts, names, frozenset(optional) or _NONE_OPTIONAL)


def with_article(kind: str) -> str:
    """Return the name of a kind of type with its article, for messages: "a list", "an object"."""
    return {"any": "a value", "object": "an object"}.get(kind, f"a {kind}")


def conforms(given: Type, wanted: Type) -> bool:
    """Return whether the type `given` matches `wanted` without conversion. An `any` in `wanted` matches every type."""
    if wanted.kind == "any":
        return True
    if given.kind != wanted.kind or given.names != wanted.names or len(given.parts) != len(wanted.parts):
        return False
    return all(map(conforms, given.parts, wanted.parts))


def type_from_json(encoded: Any) -> Type:
    """Read a type as provider schemas and state files write it, such as `["list", "string"]`."""
    if isinstance(encoded, str):
        return Type(encoded) if encoded in PRIMITIVES else ANY
    kind, inner = encoded[:2]
    if kind == "object":
        return object_of({name: type_from_json(part) for name, part in inner.items()})
    if kind == "tuple":
        return tuple_of(map(type_from_json, inner))
    return Type(kind, (type_from_json(inner),))
