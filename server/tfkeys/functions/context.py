"""What built-in functions need from the world outside their arguments."""

from typing import Protocol

from tfkeys.engines import Engine
from tfkeys.values.errors import EvalError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.value import Value

# How many characters of text count as one step of work.
TEXT_PER_STEP = 64


class OutOfReach(Exception):
    """A path that tfkeys may not or cannot read, though Terraform might. The result is opaque."""

    kind = CauseKind.ENVIRONMENT


class NotModelled(OutOfReach):
    """Terraform has a result that tfkeys cannot reproduce exactly."""

    kind = CauseKind.UNSUPPORTED


class FileAccess(Protocol):
    """Relative paths start at the root module, as they do in Terraform. Each may raise OutOfReach."""

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None if it does not exist. Raises EvalError for a folder."""

    def walk(self, path: str) -> list[str]:
        """The regular files at any depth under a folder, relative to it, with forward slashes."""

    def absolute(self, path: str) -> str: ...


class Context(Protocol):
    @property
    def engine(self) -> Engine: ...

    @property
    def files(self) -> FileAccess: ...

    @property
    def possible_errors(self) -> list[EvalError]:
        """Where to add an error that only some values of an opaque argument meet."""

    def origin(self, kind: CauseKind, message: str) -> Cause:
        """A new chain that starts at the call being evaluated."""

    def render(self, template: str, variables: dict[str, Value]) -> Value:
        """Evaluate the text of a template file."""

    def spend(self, steps: int) -> None:
        """Count work before doing it. Raises LimitError once a definition has done too much."""
