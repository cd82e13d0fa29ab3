"""Defines findings and reports. They are plain data, with no references to plans or parsed files."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from tfkeys.config.addresses import Address, ModulePath
from tfkeys.config.deployments import Deployment
from tfkeys.rules.rule import Rule
from tfkeys.syntax.lines import Lines
from tfkeys.syntax.outline import SourceFile
from tfkeys.syntax.places import Span


class Location(NamedTuple):
    """A range within one line. Lines and columns count from 1, and columns count characters."""

    path: str
    line: int = 1
    column: int = 1
    end_column: int = 1
    text: str = ""

    @property
    def position(self) -> tuple[str, int, int, int]:
        return self.path, self.line, self.column, self.end_column


class Texts(Protocol):
    def lines(self, path: str) -> Lines: ...

    def parsed(self, path: str) -> SourceFile | None: ...

    def is_downloaded(self, path: str) -> bool: ...


def locate(texts: Texts, span: Span) -> Location:
    """Convert a range of character offsets to a line and columns, with the text of that line."""
    lines = texts.lines(span.path)
    line, column = lines.position(span.start)
    text = lines.line(line)
    return Location(span.path, line + 1, column + 1, min(column + span.end - span.start, len(text)) + 1, text)


class Step(NamedTuple):
    location: Location
    message: str


class Remedy(NamedTuple):
    """A piece of advice, or a possible fix. A report does not verify the fix, so `tfkeys fix` may yet withhold it."""

    title: str
    safety: str
    details: str = ""


class Evaluated(NamedTuple):
    """The argument that fails, with its value at plan time written as text."""

    # Its block, inside its module.
    block: str
    name: str
    value: str


class ErrorId(NamedTuple):
    """Identifies one error of a plan. It stays the same when the lines around the error move, and from plan to plan."""

    module: ModulePath
    address: Address
    code: str
    # The file of the failing expression, and where that starts and ends within its definition.
    path: str
    start: int
    end: int


class Gap(NamedTuple):
    """Code that the user asked about and that tfkeys did not analyse. A run that has one is incomplete."""

    # Such as "module.eks".
    subject: str
    # Such as "it is not installed".
    cause: str
    # A whole sentence, such as "Run `tfkeys get`."
    cure: str

    def __str__(self) -> str:
        return f"{self.subject} was not analysed, because {self.cause}. {self.cure}"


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
    evaluated: Evaluated | None = None
    # The first deployment that has it.
    deployment: Deployment | None = None
    # Whether it fails on top of what the user says is deployed, and not only in a new environment.
    fails_now: bool = False
    # If it is blamed on a local module: the argument of the call that causes it.
    call: Location | None = None
    # For a warning: the kind of value that tfkeys lacks and that decides it, as `warnings-as-errors` names it.
    conditional_on: str = ""
    # For a module that is not installed: its source and version, without credentials.
    missing_source: str = ""
    # For a name that a module does not declare: a key that all the findings about that name share.
    missing_declaration: tuple[str, str] | None = None
    # Whether a literal on its line may be a secret, so that a report must mask them all.
    is_about_secrets: bool = False
    # The error of the plan that it reports, if it reports one.
    id: ErrorId | None = None
    # What it leaves unanalysed. None also for a gap that lies beyond the change which is being judged.
    gap: Gap | None = None
    # For a slip: the text that was most likely meant at `site`.
    replacement: str = ""
    # True if it is about something that the root lacks, and that a generated file could supply.
    is_about_absence: bool = False


class Undecided(NamedTuple):
    site: Location
    # Its block, without instance keys.
    address: str
    # The kind of opaque value, and which one it is.
    cause: str
    detail: str
    origin: Location | None
    # What would decide it, if anything can.
    cure: str | None
    environments: tuple[str, ...] = ()


class Coverage(NamedTuple):
    sites: int = 0
    # How many sites each kind of opaque value left undecided.
    undecided: Mapping[str, int] = {}
    modules_not_analysed: int = 0
    # A site is listed once for a root, but counted for each environment that leaves it undecided.
    listed: tuple[Undecided, ...] = ()
    # Terragrunt units. One that runs in several environments counts once for each.
    units_analysed: int = 0
    units_not_analysed: int = 0

    def plus(self, other: Coverage) -> Coverage:
        """Add up the counts of two coverage records. Their lists of unchecked arguments are dropped."""
        causes = {**self.undecided, **other.undecided}
        undecided = {cause: self.undecided.get(cause, 0) + other.undecided.get(cause, 0) for cause in causes}
        return Coverage(
            self.sites + other.sites,
            undecided,
            self.modules_not_analysed + other.modules_not_analysed,
            units_analysed=self.units_analysed + other.units_analysed,
            units_not_analysed=self.units_not_analysed + other.units_not_analysed,
        )


class Skipped(NamedTuple):
    """An optional environment that was skipped for a root, with the failing lookup that shows the root does not
    have it.
    """

    environment: str
    workspace: str
    lookup: Location


class Ignore(NamedTuple):
    """One rule that a `tfkeys-ignore` comment names."""

    comment: Location
    code: str
    # The lines that it covers: one, or more if that one opens a heredoc. None for the whole file.
    lines: range | None


class Report(NamedTuple):
    """The results of checking one root module: its findings, how much was checked, and any failures of the
    check itself.
    """

    root: str
    engine: str = ""
    engine_reason: str = ""
    findings: tuple[Finding, ...] = ()
    coverage: Coverage = Coverage()
    ignores: tuple[Ignore, ...] = ()
    # The level that the settings give each rule, where they give one.
    rules: Mapping[str, str] = {}
    deployments: tuple[Deployment, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    # What kept tfkeys from doing all of its job.
    failures: tuple[str, ...] = ()
    # Whether its settings say that a gap must not fail the run.
    allows_incomplete: bool = False


def note(rule: Rule, message: str, where: Location) -> Finding:
    """Build a simple finding that has one place and no trace."""
    return Finding(rule.code, rule.level, message, where, where)


def gap_note(rule: Rule, gap: Gap, where: Location) -> Finding:
    """Build a finding that says that some code was not analysed, and why."""
    return note(rule, str(gap), where)._replace(gap=gap)
