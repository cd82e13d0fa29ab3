"""Fixes, and what making one needs from the workspace."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from tfkeys.checks.model import Finding
from tfkeys.config.state import State
from tfkeys.planning.scopes import Module, Plan
from tfkeys.syntax.places import Span

SAFE, UNSAFE, DISPLAY_ONLY = "safe", "unsafe", "display-only"


class Edit(NamedTuple):
    span: Span
    text: str


class Proposal(NamedTuple):
    action: str
    edits: Sequence[Edit]
    # What it changes besides the error. With neither this nor new keys, it is safe.
    risk: str = ""
    rekeys: bool = False
    # Whether it could alter any value, so that the result must be compared with the original.
    touches_values: bool = True


class Fix(NamedTuple):
    title: str
    safety: str
    # Each file's whole new text. Empty for a display-only fix.
    texts: Mapping[str, str] = {}


class Project(Protocol):
    def text(self, path: str) -> str: ...

    def why_read_only(self, path: str) -> str | None:
        """Where a file is, if tfkeys may not edit it there: "in the downloaded module"."""

    def roots_using(self, path: str) -> Sequence[str]: ...

    def modules_at(self, path: str) -> Sequence[Module]:
        """The module that a file belongs to, at every place that any root calls it."""

    def plans(self, root: str) -> Sequence[Plan]: ...

    def findings(self, root: str) -> Sequence[Finding]: ...

    def states(self, root: str) -> Sequence[State] | None:
        """None if the root has a state that cannot be read."""

    def trying(self, texts: Mapping[str, str]) -> AbstractContextManager[None]:
        """Inside, the files have these texts."""
