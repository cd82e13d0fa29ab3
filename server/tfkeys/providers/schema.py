"""The shape of a resource type, with what its provider was measured to plan."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from tfkeys.values.types import ANY, Type, object_of

# Letters of `Field.flags`. A field that is neither optional nor computed is required.
OPTIONAL, COMPUTED, SENSITIVE, WRITE_ONLY = "o", "c", "s", "w"
BLOCK = "b"  # a nested block, as opposed to an attribute that holds objects
MEASURED = "m"  # a fact that is not listed is the usual one, rather than never seen

# Keys of `Field.facts`: what the configuration gives for the field.
UNSET, KNOWN, EMPTY, PARTLY_UNKNOWN, WHOLLY_UNKNOWN = "unset", "known", "empty", "partial", "unknown"
# Prefixes of keys that name another argument, and that replace the UNSET fact.
WHEN_SET, WHEN_UNKNOWN = "set:", "unknown:"

# What the plan then holds: one of these words, a key of `rewrites.REWRITES`, or a pair below.
KEPT, UNKNOWN, UNKNOWN_NOT_NULL, OPAQUE, PERHAPS_UNKNOWN = "kept", "unknown", "not-null", "opaque", "perhaps"
CONSTANT = "value"  # ["value", JSON]
SETTING = "setting"  # ["setting", an argument of the provider block]
COPY = "copy"  # ["copy", another argument of the resource]
Outcome = str | list[Any]

# Keys of `Field.facts` about a resource that exists. Where one is missing, the answer is not known.
ON_CHANGE = "change"  # what a change of this argument does: REPLACES or IN_PLACE
REPLACES, IN_PLACE = "replaces", "in-place"
ON_UPDATE = "update"  # what this computed attribute becomes when others change in place: KEPT, UNKNOWN or AFTER
AFTER = "after"  # ["after", the arguments that make it unknown, those after which it varies]; the rest keep it


class Field(NamedTuple):
    """An attribute or a type of nested block."""

    flags: str
    # The type of a plain attribute, or the fields of each nested object.
    content: Type | Block
    nesting: str = ""  # single, group, list, set or map
    facts: Mapping[str, Outcome] = {}
    # The fewest and the most nested blocks of this type that the schema allows. 0 means that there is no limit.
    min_items: int = 0
    max_items: int = 0

    @property
    def type(self) -> Type:
        if isinstance(self.content, Type):
            return self.content
        element = self.content.type
        if self.nesting in ("single", "group"):
            return element
        # Objects of differing types cannot share a collection.
        return ANY if self.content.has_any and BLOCK in self.flags else Type(self.nesting, (element,))

    @property
    def usual_when_unset(self) -> Outcome:
        if COMPUTED in self.flags:
            return UNKNOWN
        return [CONSTANT, self.nothing]

    @property
    def nothing(self) -> Any:
        """What Terraform hands the provider when the field is not written, as JSON."""
        if BLOCK not in self.flags or self.nesting in ("single", "group"):
            return None
        return {} if self.nesting == "map" else []


class Block:
    def __init__(self, fields: dict[str, Field]) -> None:
        self.fields = fields

    @cached_property
    def type(self) -> Type:
        return object_of({name: field.type for name, field in self.fields.items()})

    @cached_property
    def has_any(self) -> bool:
        return any(field.content.has_any for field in self.fields.values())
