"""Defines the request with which evaluation asks for a resource's attributes and hands over its configuration."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from tfkeys.engines import Engine, Version
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.value import Value


class Body(Protocol):
    """Access to a block's arguments and nested blocks.

    Each is evaluated only when it is asked for, so ask for little.
    """

    def argument_names(self) -> Sequence[str]: ...

    def block_names(self) -> Sequence[str]:
        """Return the types of the nested blocks, including dynamic ones, but not Terraform's own such as
        `lifecycle`.
        """

    def argument(self, name: str) -> Value | None:
        """Return an argument's value, not yet converted to the schema's type, or None if the block does not set it."""

    def blocks(self, name: str) -> "Sequence[Body] | Value":
        """Return the nested blocks of one type.

        If a dynamic block's `for_each` is not known, return that value instead.
        """


class Phase(Enum):
    CREATE = auto()  # a managed resource that does not exist yet
    EXISTS = auto()  # an imported resource: what is not configured is opaque
    READ = auto()  # a data source or ephemeral resource that is read during plan
    DEFERRED = auto()  # one that is read during apply


class Provider(NamedTuple):
    # The last part of the source address, such as `aws` or `google-beta`, and the part before it.
    name: str
    namespace: str
    # From the lock file, else the newest that the constraints allow. None means the newest there is.
    version: Version | None
    # The `provider` block that the resource uses. Gives None where there is none.
    configuration: Callable[[], Body | None]


class Request(NamedTuple):
    mode: str  # "resource", "data" or "ephemeral"
    type_name: str
    phase: Phase
    body: Body
    provider: Provider
    engine: Engine
    # Starts the provenance of an unknown, opaque or sensitive attribute, given its dotted path.
    origin: Callable[[CauseKind, str], Cause]
