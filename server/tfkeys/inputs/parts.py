"""Splits a module's inputs into parts, such as an object's attributes, and makes up values for them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, COLLECTIONS, MAPPINGS, PRIMITIVES, SEQUENCES, STRING, Type
from tfkeys.values.value import (
    FALSE,
    NOT_NULL,
    TRUE,
    UNREFINED,
    Marks,
    Value,
    number,
    object_value,
    opaque,
    string,
    tuple_value,
    unknown,
)

# The origin of whatever a probe makes unknown or sensitive.
PROBE = Cause(CauseKind.ASSUMED, "the caller's value")
_EITHER_WAY = Cause(CauseKind.UNSET_VARIABLE, "any value of an input")
_MAX_DEPTH = 8


class Setting(Enum):
    """The kinds of test value that a part of an input can be given, such as a sample, an unknown or a sensitive one."""

    SAMPLE = auto()
    OPAQUE = auto()
    UNKNOWN = auto()
    UNKNOWN_NOT_NULL = auto()
    SENSITIVE = auto()


class Size(NamedTuple):
    elements: int


Choice = Setting | Size | Value
Choices = Mapping["Part", Choice]


class Part:
    """A part of a module's input: a whole variable, one of its fields, or all its elements.

    It gathers what the module's code shows of that part, such as its type and what it is compared with.
    """

    def __init__(self, name: str | None, type_: Type, parent: Part | None = None) -> None:
        # None for the elements of the parent.
        self.name = name
        self.parent = parent
        self.lineage: tuple[Part, ...] = (*parent.lineage, self) if parent else (self,)
        self.type = ANY
        self.children: dict[str | None, Part] = {}
        self.required = False
        self.iterated = False
        # The kind that it is used as, which counts only where its type is `any`.
        self.used_as = ""
        # The values and sizes that the module tests it for.
        self.constants: dict[object, Choice] = {}
        self.adopt(type_)

    def adopt(self, type_: Type) -> None:
        """Fill in this part's type, and those of its fields and elements, wherever none is known yet."""
        if self.type.kind == "any":
            self.type = type_
        if type_.kind == "object":
            for name, inner in type_.attributes.items():
                if child := self.child(name):
                    child.required |= name not in type_.optional
                    child.adopt(inner)
        elif type_.kind in COLLECTIONS and (child := self.child(None)):
            child.adopt(type_.element)

    def child(self, name: str | None) -> Part | None:
        type_ = self.type
        if name not in self.children:
            if type_.kind in PRIMITIVES or (type_.kind == "any" and len(self.lineage) > _MAX_DEPTH):
                return None
            if (type_.kind in SEQUENCES and name) or (type_.kind == "object" and name not in type_.names):
                return None
            inner = type_.element if type_.kind in COLLECTIONS else ANY
            inner = type_.attributes[name] if name and type_.kind == "object" else inner
            self.children[name] = Part(name, inner, self)
        return self.children[name]

    def note(self, constant: Value | Size) -> None:
        self.constants.setdefault(constant if isinstance(constant, Size) else (constant.kind, constant.data), constant)

    @property
    def kind(self) -> str:
        if self.type.kind != "any":
            return self.type.kind
        if self.fields:
            return "map"
        if self.used_as in ("list", "map"):
            return self.used_as
        return "map" if self.iterated else self.used_as or "string"

    @property
    def fields(self) -> list[Part]:
        return [child for name, child in self.children.items() if name is not None]

    @property
    def is_record(self) -> bool:
        """Return whether this input is used as an object with fixed attribute names, as opposed to a map with
        the caller's keys.
        """
        return self.kind == "object" or (bool(self.fields) and not self.iterated)

    @property
    def path(self) -> str:
        return "var" + "".join("[*]" if part.name is None else f".{part.name}" for part in self.lineage)

    def options(self) -> Iterator[Choice]:
        """Yield the values worth trying for this part of an input, because they could switch something on or off."""
        if self.kind == "bool":
            yield from (TRUE, FALSE)
        else:
            yield Setting.SAMPLE
        yield from self.constants.values()
        if self.kind not in PRIMITIVES and not self.is_record:
            yield Size(0)


def value_for(part: Part, choices: Choices, serial: int = 0) -> Value:
    """Build a test value for an input from the `choices` for its parts.

    `serial` makes a collection's elements differ.
    """
    choice = choices.get(part, Setting.SAMPLE)
    if isinstance(choice, Value):
        return choice
    if choice is Setting.OPAQUE:
        return opaque(part.type.without_optional(), _EITHER_WAY)
    if choice in (Setting.UNKNOWN, Setting.UNKNOWN_NOT_NULL):
        return unknown(_type_of(part), PROBE, UNREFINED if choice is Setting.UNKNOWN else NOT_NULL)
    value = _sample(part, choices, serial, choice.elements if isinstance(choice, Size) else None)
    return value.marked(Marks(sensitive=PROBE)) if choice is Setting.SENSITIVE else value


def _type_of(part: Part) -> Type:
    if part.type.kind != "any":
        return part.type.without_optional()
    return Type(part.kind) if part.kind in PRIMITIVES else Type(part.kind, (ANY,))


def _sample(part: Part, choices: Choices, serial: int, size: int | None) -> Value:
    kind = part.kind
    if kind in PRIMITIVES:
        return TRUE if kind == "bool" else number(serial + 1) if kind == "number" else _text(part, serial)
    if part.type.kind == "tuple":
        # Each position has a type of its own, and all take the choice for the elements.
        items = [Part(None, type_, part) for type_ in part.type.parts]
        chosen = choices.get(part.children[None], Setting.SAMPLE) if None in part.children else Setting.SAMPLE
        return tuple_value(value_for(item, {item: chosen}, serial) for item in items)
    element = part.child(None)
    if size is None:
        # A set of one element has a known length and order whatever is in it, so one is too few.
        size = 2 if len(part.lineage) <= _MAX_DEPTH and not (part.is_record and element not in choices) else 0
    elements = [value_for(element, choices, serial * 3 + position) for position in range(size)] if element else []
    if kind not in MAPPINGS:
        return tuple_value(elements)
    given = [field for field in part.fields if field.required or field in choices]
    fields = {str(field.name): value_for(field, choices, serial) for field in given}
    return object_value({f"key{position}": value for position, value in enumerate(elements)} | fields)


def _text(part: Part, serial: int) -> Value:
    if part.type == STRING and part.used_as in ("bool", "number"):
        # A field of a `map(string)`, which Terraform converts where it is used.
        return string("true" if part.used_as == "bool" else str(serial + 1))
    return string(f"10.{serial % 256}.0.0/16" if "cidr" in part.path else f"{part.name or 'item'}{serial}")
