"""What the planner asks about a resource, and how it hands over the configuration."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from tfkeys.engines import Engine, Version
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.value import Value


class Body(Protocol):
    """A block's configuration. Nothing is evaluated until it is asked for, so ask for little."""

    def argument_names(self) -> Sequence[str]: ...

    def block_names(self) -> Sequence[str]:
        """The types of its nested blocks, those of `dynamic` blocks included. Never a meta block."""

    def argument(self, name: str) -> Value | None:
        """The value with its marks, not yet converted to the schema's type; None if it is not written."""

    def blocks(self, name: str) -> "Sequence[Body] | Value":
        """The nested blocks of a type, or the unknown or opaque `for_each` that hides how many there are."""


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
