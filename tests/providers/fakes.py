"""A request built from plain data, and values turned back into plain data."""

from collections.abc import Sequence
from typing import Any

from tfkeys.engines import Version, parse_engine
from tfkeys.providers.catalog import Catalog
from tfkeys.providers.request import Phase, Provider, Request
from tfkeys.values.cases import either, has_cases
from tfkeys.values.plain import from_plain
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import STRING
from tfkeys.values.value import Marks, Value, object_value, opaque, tuple_value, unknown

LATER = unknown(STRING, Cause(CauseKind.COMPUTED, "other.id"))
HIDDEN = opaque(STRING, Cause(CauseKind.UNSET_VARIABLE, "var.x"))
SECRET = Marks(sensitive=Cause(CauseKind.MARKED, "var.secret"))


class Blocks:
    """Nested blocks, each a dict, or the `for_each` value that hides them."""

    def __init__(self, *bodies: dict[str, Any], hidden_by: Value | None = None) -> None:
        self.content = hidden_by or [FakeBody(body) for body in bodies]


class FakeBody:
    def __init__(self, written: dict[str, Any]) -> None:
        self._written = written
        self.evaluated: list[str] = []

    def argument_names(self) -> Sequence[str]:
        return [name for name, item in self._written.items() if not isinstance(item, Blocks)]

    def block_names(self) -> Sequence[str]:
        return [name for name, item in self._written.items() if isinstance(item, Blocks)]

    def argument(self, name: str) -> Value | None:
        if name not in self.argument_names():
            return None
        self.evaluated.append(name)
        return value_of(self._written[name])

    def blocks(self, name: str) -> Any:
        return self._written[name].content if name in self.block_names() else []


def value_of(data: Any) -> Value:
    if isinstance(data, list):
        return tuple_value(map(value_of, data))
    if isinstance(data, dict):
        return object_value({key: value_of(item) for key, item in data.items()})
    return data if isinstance(data, Value) else from_plain(data)


def one_of(*cases: Any) -> Value:
    return either(HIDDEN.data.cause, [value_of(case) for case in cases])


def request(
    address: str,
    written: dict[str, Any] | None = None,
    *,
    phase: Phase = Phase.CREATE,
    version: Version | None = None,
    settings: dict[str, Any] | None = None,
    provider: str = "",
    engine: str = "terraform-1.15",
) -> Request:
    """`address` is a type name, after `data.` or `ephemeral.` if it is not a resource."""
    mode, _, type_name = address.rpartition(".")
    namespace, _, name = (provider or f"hashicorp/{type_name.partition('_')[0]}").partition("/")
    source = Provider(name, namespace, version, lambda: None if settings is None else FakeBody(settings))
    return Request(mode or "resource", type_name, phase, FakeBody(written or {}), source, parse_engine(engine), Cause)


def planned(path: str, written: dict[str, Any] | None = None, **options: Any) -> Value:
    """The value of `TYPE.ATTRIBUTE`."""
    address, _, name = path.rpartition(".")
    return Catalog().attribute(request(address, written, **options), name)


def plain(value: Value) -> Any:
    """Absent parts become "unknown" or "opaque", and cases a tuple."""
    if has_cases(value):
        return tuple(map(plain, value.data.cases))
    if value.unresolved:
        return "unknown" if value.is_unknown else "opaque"
    if isinstance(value.data, dict):
        return {key: plain(item) for key, item in value.data.items()}
    return [plain(item) for item in value.data] if isinstance(value.data, tuple) else value.data
