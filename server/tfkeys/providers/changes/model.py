"""Defines the data that describes an edit to a resource, and what its provider would plan for that edit."""

from enum import IntEnum
from typing import NamedTuple, Protocol

from tfkeys.values.value import Value


class Effect(IntEnum):
    """What a plan does to a deployed resource, in the order of how much of it is lost."""

    NONE = 0
    UPDATE = 1
    REPLACE = 2


class ArgumentChange(NamedTuple):
    """One argument or nested block that is not surely as it was deployed."""

    # Dotted, and with no indexes, such as `root_block_device.volume_size`.
    path: str
    # The least and the most that it does to the resource. They differ where tfkeys cannot tell.
    surely: Effect
    at_most: Effect


class Arguments(Protocol):
    """A resource before or after an edit. Values have no marks, and lack what `ignore_changes` names."""

    def written(self, name: str) -> Value:
        """Return an argument as it is written, or nested blocks as a tuple of objects. It is null if not written."""

    def planned(self, name: str) -> Value:
        """Return an argument with what the provider, or its `provider` block, fills in when it is not written."""
