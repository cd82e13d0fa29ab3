"""Findings, and the rules that they belong to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from tfkeys.planning.sites import Site
from tfkeys.syntax.lines import Lines
from tfkeys.syntax.places import Span

ERROR, WARNING, INFORMATION, HINT = "error", "warning", "information", "hint"

RULES = {
    "unknown-for-each": "The keys of a for_each are not known until apply.",
    "unknown-count": "A count is not known until apply.",
    "unknown-enabled": "OpenTofu's lifecycle enabled is not known until apply.",
    "sensitive-keys": "A sensitive value decides which instances exist.",
    "ephemeral-keys": "An ephemeral value decides which instances exist.",
    "invalid-for-each": "A for_each is null, or is not a map or a set of strings.",
    "invalid-count": "A count is null, negative or not a whole number.",
    "fragile-input": "An input of a reusable module must be known at plan time.",
    "module-not-installed": "A module was not analysed, because it is not installed.",
    "not-analysed": "Something was left out, so the root may have errors that were not found.",
    "syntax-error": "A file is not valid HCL.",
    "unreadable-file": "A file that Terraform needs cannot be read.",
    "unused-ignore": "An ignore comment silences nothing.",
}


class Location(NamedTuple):
    """A range within one line. Lines and columns count from 1, and columns count characters."""

    path: str
    line: int = 1
    column: int = 1
    end_column: int = 1
    text: str = ""


class Texts(Protocol):
    def lines(self, path: str) -> Lines: ...

    def is_downloaded(self, path: str) -> bool: ...


def locate(texts: Texts, span: Span) -> Location:
    lines = texts.lines(span.path)
    line, column = lines.position(span.start)
    text = lines.line(line)
    return Location(span.path, line + 1, column + 1, min(column + span.end - span.start, len(text)) + 1, text)


class Step(NamedTuple):
    location: Location
    message: str


class Remedy(NamedTuple):
    """What a report says of a fix."""

    title: str
    safety: str


class Finding(NamedTuple):
    code: str
    severity: str
    message: str
    # Where Terraform reports it, and the line of the user's own that gets the squiggle.
    site: Location
    blame: Location
    address: str = ""
    # The address without instance keys.
    block: str = ""
    trace: tuple[Step, ...] = ()
    behind: Location | None = None
    root: str = ""
    environments: tuple[str, ...] = ()
    # Filled in on request, since they cost more than the finding does.
    remedies: tuple[Remedy, ...] = ()
    commands: tuple[str, ...] = ()
    # What was judged. It does not cross to another process.
    judged: Site | None = None


class Coverage(NamedTuple):
    sites: int = 0
    # How many sites each kind of opaque value left undecided.
    undecided: Mapping[str, int] = {}
    modules_not_analysed: int = 0

    def plus(self, other: Coverage) -> Coverage:
        causes = {**self.undecided, **other.undecided}
        undecided = {cause: self.undecided.get(cause, 0) + other.undecided.get(cause, 0) for cause in causes}
        return Coverage(self.sites + other.sites, undecided, self.modules_not_analysed + other.modules_not_analysed)
