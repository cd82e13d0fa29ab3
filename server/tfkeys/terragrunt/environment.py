"""Implements `get_env()`, and tracks where each environment variable's value came from.

A value from the process may be a secret, and a default is only assumed, since the pipeline may set the variable. Both
facts must survive any function that the value passes through. Terraform's two marks do exactly that, and Terragrunt
has no use for them, so in a Terragrunt file `ephemeral` stands for "secret" and `sensitive` for "assumed". No mark
may reach a plan: `shown_value` and the functions after it each give a value without any.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from tfkeys.syntax.places import Place
from tfkeys.values.cases import for_each_case
from tfkeys.values.marks import deep_marks
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, PRIMITIVES, STRING
from tfkeys.values.value import HAS_CASES, HAS_MARKS, NOT_NULL, UNREFINED, Marks, Value, opaque, string


class Variables(NamedTuple):
    """The environment variables with which a unit is read."""

    # The `env` table of an environment in `.tfkeys.toml`.
    chosen: Mapping[str, str] = {}
    process: Mapping[str, str] = {}

    def value(self, name: str, default: Value | None, place: Place) -> Value:
        if name in self.chosen:
            return string(self.chosen[name])
        cause = Cause(CauseKind.TERRAGRUNT, f"the environment variable {name}", place, name=name)
        if name in self.process:
            return string(self.process[name]).marked(Marks(ephemeral=cause))
        return opaque(STRING, cause, NOT_NULL) if default is None else as_assumed(default, cause)


def secret_in(*values: Value) -> Cause | None:
    """Return the environment variable that some part of the values was read from, which makes it a possible
    secret, or None.
    """
    return marks.ephemeral if (marks := deep_marks(*values)) else None


def assumption_in(*values: Value) -> Cause | None:
    """Return the environment variable whose `get_env()` default some part of the values relies on, or None."""
    return marks.sensitive if (marks := deep_marks(*values)) else None


def as_assumed(value: Value, assumption: Cause | None) -> Value:
    """Mark a value as relying on a `get_env()` default, if `assumption` names one."""
    return value.marked(Marks(sensitive=assumption)) if assumption else value


def as_public(value: Value) -> Value:
    """Remove the "may be secret" mark from a value that reveals nothing, such as the text of a file in the
    repository.
    """
    return as_assumed(value.unmarked(), value.marks.sensitive) if value.marks else value


def shown_value(value: Value) -> Value:
    """Return the value as reports may show it, with the parts that came from environment variables hidden."""
    return _hiding(value, lambda marks: marks.ephemeral)


def certain(value: Value) -> Value:
    """Return only what holds whatever the environment is: the parts from `get_env()`, default or not, become opaque."""
    return _hiding(value, lambda marks: marks.ephemeral or marks.sensitive)


def with_secrets(value: Value) -> Value:
    """Return the value with its secrets visible, and only the parts from `get_env()` defaults opaque.

    It must never be shown.
    """
    return _hiding(value, lambda marks: marks.sensitive)


def revealed(value: Value) -> Value:
    """Return the full value that Terragrunt would have in this process's environment, secrets included."""
    return _hiding(value, lambda _: None)


def _hiding(value: Value, reason_to_hide: Callable[[Marks], Cause | None]) -> Value:
    if not value.flags & (HAS_MARKS | HAS_CASES):
        return value
    if value.marks and (cause := reason_to_hide(value.marks)):
        return opaque(
            value.type if value.kind in PRIMITIVES else ANY, cause, NOT_NULL if value.never_null else UNREFINED
        )
    value = value.unmarked()
    if not value.unresolved:
        return value.with_parts([_hiding(part, reason_to_hide) for part in value.parts]) if value.flags else value
    return for_each_case(lambda case: _hiding(case, reason_to_hide), value) if value.flags & HAS_CASES else value
