"""Terraform values. Every value, and every part of one, is known, opaque or unknown (see this package's docstring)."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from tfkeys.values.errors import LimitError
from tfkeys.values.numbers import Number
from tfkeys.values.provenance import Cause
from tfkeys.values.types import ANY, BOOL, NUMBER, STRING, Type, list_of, map_of, object_of, tuple_of

if TYPE_CHECKING:
    from tfkeys.values.terms import Term

T = TypeVar("T")

# Bits of `Value.flags`. Each says that the value, or some part of it, is so.
HAS_UNKNOWN = 1
HAS_OPAQUE = 2
HAS_MARKS = 4
HAS_CASES = 8
MAY_BE_UNKNOWN = 16
HAS_UNRESOLVED = HAS_UNKNOWN | HAS_OPAQUE

MAX_PARTS = 1_000_000
MAX_STRING = 16_000_000
_SURROGATE = re.compile("[\ud800-\udfff]")


class Refinement(NamedTuple):
    """What is certain about a value that is not known: that it is not null, how it starts, or bounds on its size."""

    not_null: bool = False
    prefix: str = ""
    # Inclusive bounds of a number, or of a collection's length.
    low: Number | None = None
    high: Number | None = None


UNREFINED, NOT_NULL = Refinement(), Refinement(not_null=True)


class Unknown(NamedTuple):
    """The contents of a value that Terraform will not have until apply, shown in a plan as `(known after apply)`."""

    cause: Cause
    refinement: Refinement = UNREFINED
    # In a symbolic plan: how it is made. See `terms`.
    term: Term | None = None


class Opaque(NamedTuple):
    """The contents of a value that Terraform will have at plan time but tfkeys does not, such as a data source's
    result.

    If `cases` is set, the value is one of them. Two values with the same `choice` take the same case.
    """

    cause: Cause
    refinement: Refinement = UNREFINED
    cases: tuple[Value, ...] = ()
    choice: object = None
    # True if every case holds at least the first case's elements.
    has_minimum: bool = False
    term: Term | None = None


class Marks(NamedTuple):
    """Why a value is sensitive, and why it is ephemeral. Each is None if it does not apply."""

    sensitive: Cause | None = None
    ephemeral: Cause | None = None


class Value:
    """An immutable Terraform value. Build one with this module's functions, such as `string` and `list_value`.

    `data` is None (null), a str, bool or Number, a tuple of values (list, set, tuple), a dict
    of values (map, object; in no set order), an Unknown or an Opaque.
    """

    __slots__ = ("_answers", "_type", "data", "flags", "is_opaque", "is_unknown", "kind", "marks", "size", "unresolved")

    def __init__(
        self, kind: str, type_: Type | None, data: Any, flags: int = 0, size: int = 1, marks: Marks | None = None
    ) -> None:
        self.kind = kind
        self._type = type_
        self.data = data
        self.flags = flags
        self.size = size
        self.marks = marks
        # Unknown or opaque as a whole. A list with an unknown element is not unresolved.
        self.unresolved = self.is_unknown = self.is_opaque = False
        if flags:
            self.is_unknown, self.is_opaque = type(data) is Unknown, type(data) is Opaque
            self.unresolved = self.is_unknown or self.is_opaque

    @property
    def type(self) -> Type:
        # Most tuples and objects are never asked, so theirs is worked out late.
        if self._type is None:
            if self.kind == "tuple":
                self._type = tuple_of([item.type for item in self.data])
            else:
                self._type = object_of({name: item.type for name, item in self.data.items()})
        return self._type

    @property
    def is_null(self) -> bool:
        return self.data is None

    @property
    def wholly_known(self) -> bool:
        return not self.flags & HAS_UNRESOLVED

    @property
    def never_null(self) -> bool:
        return bool(self.data.refinement.not_null) if self.unresolved else self.data is not None

    @property
    def parts(self) -> Iterable[Value]:
        """Return the elements or attribute values. A primitive, null, unknown or opaque value has none."""
        data = self.data
        if type(data) is tuple:
            return data
        return data.values() if type(data) is dict else ()

    def with_parts(self, parts: Sequence[Value]) -> Value:
        """Return a copy of this collection or object that holds `parts`, which must keep the old parts' types
        and order.
        """
        data = dict(zip(self.data, parts, strict=True)) if type(self.data) is dict else tuple(parts)
        return container(self.kind, self._type, data).marked(self.marks)

    def marked(self, marks: Marks | None) -> Value:
        if marks is None:
            return self
        marks = merge_marks(self.marks, marks)
        return Value(self.kind, self._type, self.data, self.flags | HAS_MARKS, self.size, marks)

    def unmarked(self) -> Value:
        """Return this value without its own sensitive and ephemeral marks. The marks of its elements stay."""
        if self.marks is None:
            return self
        flags = self.flags & ~HAS_MARKS
        for part in self.parts:
            flags |= part.flags & HAS_MARKS
        return Value(self.kind, self._type, self.data, flags, self.size)

    def derived(self, question: Hashable, answer: Callable[[], Value]) -> Value:
        """Return `answer()`. For an opaque value, cache it by `question`, so that asking twice gives the very same
        object.

        Two conditions on that object, such as two tests of `length(var.x)`, are then known to agree.
        """
        return self.remembered(question, answer) if self.is_opaque else answer()

    def remembered(self, question: Hashable, answer: Callable[[], T]) -> T:
        """Return `answer()`, which must follow from this value alone, and keep it for the next time it is asked for."""
        if not hasattr(self, "_answers"):
            self._answers: dict[Hashable, Any] = {}
        if question not in self._answers:
            self._answers[question] = answer()
        found: T = self._answers[question]
        return found

    def __repr__(self) -> str:
        return f"<{self.type} {'(marked)' if self.marks else repr(self.data)}>"


def merge_marks(first: Marks | None, second: Marks | None) -> Marks | None:
    """Combine two values' marks, so that the result is sensitive or ephemeral if either of them is."""
    if first is None or second is None:
        return first or second
    return Marks(first.sensitive or second.sensitive, first.ephemeral or second.ephemeral)


TRUE, FALSE = Value("bool", BOOL, True), Value("bool", BOOL, False)
NULL = Value("any", ANY, None)


def null(type_: Type) -> Value:
    return Value(type_.kind, type_, None)


def string(text: str) -> Value:
    if len(text) > MAX_STRING:
        raise LimitError(f"a string has more than {MAX_STRING:,} characters")
    return Value("string", STRING, text if text.isascii() else normalised(text))


def normalised(text: str) -> str:
    """Return text as Terraform stores it: in Unicode NFC, and without the lone surrogates that JSON escapes can
    spell.
    """
    return unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text))


def number(amount: Number) -> Value:
    return Value("number", NUMBER, amount)


def boolean(truth: bool) -> Value:
    return TRUE if truth else FALSE


def container(kind: str, type_: Type | None, data: tuple[Value, ...] | dict[str, Value]) -> Value:
    """Build a list, set, tuple, map or object from its parts. Raise LimitError if it is too large."""
    flags, size = 0, 1
    for part in data.values() if isinstance(data, dict) else data:
        flags |= part.flags
        size += part.size
    if size > MAX_PARTS:
        raise LimitError(f"a value has more than {MAX_PARTS:,} parts")
    return Value(kind, type_, data, flags, size)


def tuple_value(items: Iterable[Value]) -> Value:
    return container("tuple", None, tuple(items))


def object_value(attributes: dict[str, Value]) -> Value:
    return container("object", None, attributes)


def list_value(element: Type, items: Iterable[Value]) -> Value:
    """Return a list of `items`, which already have the type `element`. For sets, see `sets.set_value`."""
    return container("list", list_of(element), tuple(items))


def map_value(element: Type, entries: dict[str, Value]) -> Value:
    return container("map", map_of(element), entries)


def unknown(type_: Type, cause: Cause, refinement: Refinement = UNREFINED) -> Value:
    """Build a value that Terraform will not have until apply."""
    # An unknown of no type cannot be refined.
    return Value(type_.kind, type_, Unknown(cause, UNREFINED if type_.kind == "any" else refinement), HAS_UNKNOWN)


def opaque(type_: Type, cause: Cause, refinement: Refinement = UNREFINED) -> Value:
    """Build a value that Terraform will have at plan time, but that tfkeys cannot determine.

    An `any` in its type means that tfkeys does not know the type either, though Terraform will.
    """
    return Value(type_.kind, type_, Opaque(cause, refinement), HAS_OPAQUE)
