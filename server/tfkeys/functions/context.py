"""What built-in functions need from the world outside their arguments."""

from typing import Protocol

from tfkeys.engines import Engine
from tfkeys.values.errors import EvalError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.value import Value

# How many characters of text count as one step of work.
TEXT_PER_STEP = 64


class OutOfReach(Exception):
    """Raised for a path that tfkeys may not or cannot read, though Terraform might.

    The function's result is then opaque.
    """

    kind = CauseKind.ENVIRONMENT


class NotModelled(OutOfReach):
    """Raised when tfkeys cannot reproduce Terraform's result exactly. The function's result is then opaque."""

    kind = CauseKind.UNSUPPORTED


class FileAccess(Protocol):
    """The interface through which functions such as `file()` read files. Each method may raise OutOfReach.

    Relative paths start at the root module, as they do in Terraform.
    """

    def read(self, path: str) -> bytes | None:
        """Return the file's bytes, or None if it does not exist. Raises EvalError for a folder."""

    def walk(self, path: str) -> list[str]:
        """Return the regular files at any depth under a folder, relative to it, with forward slashes."""

    def absolute(self, path: str) -> str: ...


class Context(Protocol):
    @property
    def engine(self) -> Engine: ...

    @property
    def files(self) -> FileAccess: ...

    @property
    def possible_errors(self) -> list[EvalError]:
        """Return the list that collects errors which happen only for some values of an argument that tfkeys lacks."""

    def origin(self, kind: CauseKind, message: str) -> Cause:
        """Start a new explanation of why a value is unknown, opaque or sensitive, located at the current
        function call.
        """

    def render(self, template: str, variables: dict[str, Value]) -> Value:
        """Evaluate the text of a template file."""

    def spend(self, steps: int) -> None:
        """Charge `steps` of work before doing it.

        Raise LimitError once the current expression has used up its budget.
        """
