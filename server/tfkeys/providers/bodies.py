"""Reads a resource's arguments in the types that its provider takes them in."""

from collections.abc import Sequence

from tfkeys.providers.request import Body
from tfkeys.values.convert import convert
from tfkeys.values.errors import EvalError
from tfkeys.values.marks import deep_marks
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import Type
from tfkeys.values.value import Value, null, opaque


class ObjectBody:
    """Reads an object value as if it were a nested block, for arguments written like `ingress = [{ ... }]`."""

    def __init__(self, attributes: dict[str, Value]) -> None:
        self._attributes = attributes

    def argument_names(self) -> Sequence[str]:
        return list(self._attributes)

    def block_names(self) -> Sequence[str]:
        return ()

    def argument(self, name: str) -> Value | None:
        return self._attributes.get(name)

    def blocks(self, name: str) -> Sequence[Body] | Value:
        return ()


def typed_argument(body: Body | None, name: str, type_: Type) -> Value:
    """Return a block's argument converted to `type_`. It is null if not set, and opaque if it cannot be converted."""
    given = body.argument(name) if body else None
    return null(type_) if given is None else conformed(given, type_, name)


def conformed(value: Value, type_: Type, name: str) -> Value:
    """Convert an argument to the type in the provider's schema.

    If that fails, return an opaque value, and not an error.
    """
    try:
        return convert(value, type_)
    except EvalError:
        # The user's release of the provider may give the argument another type.
        cause = Cause(CauseKind.NO_SCHEMA, f"{name} does not have the type that the provider's schema gives it")
        return opaque(type_, cause).marked(deep_marks(value))
