"""The schema of a resource type, together with facts about how its provider plans it, measured by running the
provider.
"""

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

# Keys of `Field.facts` that say what an edit does to a resource that exists. Without ON_CHANGE, that is not known.
ON_CHANGE = "change"  # the argument goes from one value to another; for a block, anything about it changes
ON_ADD, ON_REMOVE = "add", "remove"  # the argument or block is newly written, or no longer written
ON_UNKNOWN = "to-unknown"  # the argument's new value is unknown until apply
# The last three are stored only where they differ from ON_CHANGE. Each holds one of these:
REPLACES, IN_PLACE, IGNORED = "replaces", "in-place", "ignored"
VARIES = "varies"  # it depends on the values
DISPUTED = "disputed"  # the measured releases before and after the user's disagree; never stored
BY_CONTENT = "by-content"  # adding or removing the block replaces the resource if one of its arguments would
EDITS = (ON_CHANGE, ON_ADD, ON_REMOVE, ON_UNKNOWN)

DEFAULT = "default"  # ["value", JSON]: the default, where the UNSET fact does not give it
SPELLINGS = "same"  # the names of the respellings that the provider takes for the same value
NOT_PROBED = "?"  # in place of those names: no probe has tried, so the provider may accept any of them
# On `id`: the type is built on the older plugin SDK, which cannot tell "", 0, false or an empty collection from null.
OLDER_SDK = "sdk"
ON_UPDATE = "update"  # what this computed attribute becomes when others change in place: KEPT, UNKNOWN or AFTER
AFTER = "after"  # ["after", the arguments that make it unknown, those after which it varies]; the rest keep it


class Field(NamedTuple):
    """The schema of one attribute or one type of nested block, with the measured facts about how it is planned."""

    flags: str
    # The type of a plain attribute, or the fields of each nested object.
    content: Type | BlockSchema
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
    def default(self) -> Any:
        """Return the provider's constant default for this argument, as JSON data, or None if it has none."""
        match self.facts.get(DEFAULT) or self.facts.get(UNSET):
            case ["value", constant] if constant not in ("", [], {}):
                return constant
        return None

    @property
    def setting(self) -> str | None:
        """Return the `provider` block argument, such as `project`, that is used when this argument is not set,
        or None.
        """
        match self.facts.get(UNSET):
            case ["setting", str(name)]:
                return name
        return None

    def effect_of(self, edit: str) -> str | None:
        """Return what one of the `EDITS` does to a resource that exists, or None if that is not known."""
        found = self.facts.get(edit) or self.facts.get(ON_CHANGE)
        return found if isinstance(found, str) else None

    @property
    def nothing(self) -> Any:
        """Return what Terraform sends the provider when this field is not set, as JSON data: null, or an empty
        list or map.
        """
        if BLOCK not in self.flags or self.nesting in ("single", "group"):
            return None
        return {} if self.nesting == "map" else []


class BlockSchema:
    def __init__(self, fields: dict[str, Field]) -> None:
        self.fields = fields

    @cached_property
    def type(self) -> Type:
        return object_of({name: field.type for name, field in self.fields.items()})

    def field_at(self, path: str) -> Field | None:
        """Return the field at a dotted path, such as `root_block_device.encrypted`, or None if there is none."""
        name, _, rest = path.partition(".")
        field = self.fields.get(name)
        if field is None or not rest:
            return field
        return field.content.field_at(rest) if isinstance(field.content, BlockSchema) else None

    @property
    def is_older_sdk(self) -> bool:
        """Return whether this resource type is known to be built on the older plugin SDK."""
        return "id" in self.fields and OLDER_SDK in self.fields["id"].facts

    @cached_property
    def has_any(self) -> bool:
        return any(field.content.has_any for field in self.fields.values())
