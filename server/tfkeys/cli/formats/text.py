"""Prints findings for a person to read, which is the default `--format text`."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from tfkeys.cli.check import CheckOutcome
from tfkeys.cli.formats.groups import by_cause, some_of
from tfkeys.cli.terminal import Line, show
from tfkeys.features.data import DISPLAY_ONLY, SEVERITIES, Finding, Location, Step, counted, explanation_of, shown
from tfkeys.features.excerpts import quotable_line
from tfkeys.paths import without_download_folder

_STYLES = {"error": "bold red", "warning": "bold yellow", "information": "bold blue", "hint": "bold cyan"}
_MAX_SOURCE = 160
_MAX_PADDING = 72
_MAX_OTHER_SITES = 10


def render(outcome: CheckOutcome) -> None:
    """Print the result of a check for a person to read in a terminal."""
    if outcome.headline:
        show([[(outcome.headline, _STYLES["warning"])], ()])
    # A terminal shows the end of the output, and a log is read from its start.
    groups = by_cause(outcome.findings)
    groups.sort(
        key=lambda alike: (SEVERITIES.index(alike[0].severity), bool(alike[0].missing_source)),
        reverse=sys.stdout.isatty(),
    )
    if outcome.verbose and sys.stdout.isatty():
        show(_undecided(outcome))
    for is_missing_module, run in groupby(groups, key=lambda group: bool(group[0].missing_source)):
        if is_missing_module:
            show([*(line for group in run for line in _missing_module(group, outcome.verbose)), ()])
            continue
        for first, *others in run:
            show([*paragraph(first, others, len(outcome.reports) > 1, outcome.verbose), ()])
    if outcome.verbose and not sys.stdout.isatty():
        show(_undecided(outcome))
    show(_summary(outcome))


def place(location: Location) -> str:
    return f"{without_download_folder(shown(location.path))}:{location.line}"


def paragraph(
    finding: Finding, others: Sequence[Finding] = (), name_root: bool = False, verbose: bool = False
) -> Iterator[Line]:
    """Yield the lines that show one finding: its message, source line, trace and fixes. `others` share its cause."""
    style, blame = _STYLES[finding.severity], finding.blame
    yield [(f"{finding.severity}[{finding.code}]", style), (f": {finding.message}", "bold")]
    gutter = " " * len(str(blame.line))
    yield [(f"{gutter}--> ", "blue"), (f"{shown(blame.path)}:{blame.line}:{blame.column}", "")]
    steps = list(finding.trace)
    label = steps.pop(0).message if steps and steps[0].location[:2] == blame[:2] else ""
    if blame.text:
        source, before, marked = _excerpt(finding)
        yield [(f"{blame.line} | ", "blue"), (source, "")]
        yield [(f"{gutter} | ", "blue"), (" " * before + "^" * marked + f" {label}", style)]
    group = [finding, *others]
    # The same block in another root is covered by naming that root.
    sites = list({(member.block, member.site): member for member in reversed(group) if member.block}.values())[::-1]
    sites = [member for member in sites if (member.block, member.site) != (finding.block, finding.site)]
    named = sites if verbose else sites[:_MAX_OTHER_SITES]
    steps += [Step(other.site, f"{other.address} fails for the same reason") for other in named]
    width = min(max((len(step.message) for step in steps), default=0), _MAX_PADDING)
    for step in steps:
        yield [(f"{gutter} = ", "blue"), (step.message.ljust(width), ""), (f"  {place(step.location)}", "dim")]
    notes = [
        ("advice", title) if safety == DISPLAY_ONLY else (f"possible fix ({safety})", f"{title}. {details}")
        for title, safety, details in finding.remedies
    ]
    if unnamed := len(sites) - len(named):
        notes.insert(0, ("also", f"{counted(unnamed, 'more place')} with this cause, which --verbose names"))
    notes += [("workaround", f"run `{command}` first, then apply again.") for command in finding.commands]
    if finding.behind:
        notes.append(("note", f"Terraform reports this only once {place(finding.behind)} is fixed"))
    if environments := [name for member in group for name in member.environments]:
        notes.append(("environments", some_of(environments, verbose)))
    if name_root and finding.block:
        roots = list(dict.fromkeys(shown(member.root) for member in group))
        notes.append(("root" if len(roots) == 1 else counted(len(roots), "root"), some_of(roots, verbose)))
    for heading, text in notes:
        yield [(f"  {heading}: ", "green" if heading.startswith("fix") else "cyan"), (text, "")]


def _missing_module(group: Sequence[Finding], verbose: bool) -> Iterator[Line]:
    """Yield the single line that says that a module is not installed, however many calls it has."""
    first, places = group[0], list(dict.fromkeys(place(finding.blame) for finding in group))
    where = ", ".join(places) if verbose or len(places) == 1 else f"{places[0]} and {len(places) - 1:,} more"
    heading = f"{first.severity}[{first.code}]", _STYLES[first.severity]
    yield [heading, (f": {first.missing_source} is not installed", ""), (f"  {where}", "dim")]


def _undecided(outcome: CheckOutcome) -> Iterator[Line]:
    for report in outcome.reports:
        for site in report.coverage.listed:
            where = [shown(report.root)] if len(outcome.reports) > 1 else []
            context = f" ({', '.join([*where, *site.environments])})" if where or site.environments else ""
            what = f": {site.address}{context} depends on {site.detail} ({site.cause})"
            yield [("not checked in full", "bold"), (what, ""), (f"  {place(site.site)}", "dim")]
        for skipped in report.skipped:
            what = f": {shown(report.root)} has no entry for the workspace {skipped.workspace}"
            yield [("skipped", "bold"), (what, ""), (f"  {place(skipped.lookup)}", "dim")]
    if any(report.coverage.listed or report.skipped for report in outcome.reports):
        yield ()


def _excerpt(finding: Finding) -> tuple[str, int, int]:
    """Return the source line to quote for a finding, the column where its underline starts, and the underline's
    width.
    """
    blame = finding.blame
    text, start, end = quotable_line(finding).replace("\t", " "), blame.column - 1, blame.end_column - 1
    cut = max(start - _MAX_SOURCE // 2, 0) if len(text) > _MAX_SOURCE else 0
    text, start, end = text[cut : cut + _MAX_SOURCE], start - cut, end - cut
    if text.isascii():
        return text, start, max(len(text[start:end]), 1)
    from rich.cells import cell_len

    return text, cell_len(text[:start]), max(cell_len(text[start:end]), 1)


def _name_of_gap(finding: Finding) -> str:
    """Return a short name for code that was not analysed: its subject or, for one such as "This unit", its file
    and line.
    """
    subject = finding.gap.subject if finding.gap else ""
    return place(finding.blame) if "this " in subject.lower() else subject


def _engine(engine: str, reason: str) -> str:
    """Name the release of Terraform or OpenTofu that a root was checked for, and say what chose it."""
    why = {"as asked": "as you asked", "the newest": "the newest release"}.get(reason, f"from {reason}")
    return f"{engine} would ({why})"


def _summary(outcome: CheckOutcome) -> Iterator[Line]:
    coverage, severities = outcome.coverage, Counter(finding.severity for finding in outcome.findings)
    found = f"{counted(severities['error'], 'error')}, {counted(severities['warning'], 'warning')}"
    engines = Counter(_engine(report.engine, report.engine_reason) for report in outcome.reports if report.engine)
    where = "; ".join(f"{counted(roots, 'root')} as {engine}" for engine, roots in engines.most_common())
    style = _STYLES["error"] if severities["error"] else _STYLES["warning"] if outcome.headline else "bold green"
    yield [(found, style), (where and f". Checked {where}.", "")]
    if outcome.accepted:
        yield [
            (f"The baseline accepts {counted(outcome.accepted, 'other finding')}, which this report leaves out.", "")
        ]
    if outcome.base:
        reached = f"{len(outcome.reports):,} of {counted(outcome.roots, 'root')}"
        yield [(f"Taking {outcome.base} as deployed. Analysed the {reached} that the change reaches.", "")]
    undecided = sum(coverage.undecided.values())
    checked = {
        0: "The code that was checked has no `for_each` or `count` argument.",
        1: "Checked 1 `for_each` or `count` argument.",
    }.get(coverage.sites, f"Checked {coverage.sites:,} `for_each` and `count` arguments.")
    if coverage.modules_not_analysed:
        checked += f" {counted(coverage.modules_not_analysed, 'module')} could not be analysed."
    yield [(checked, "")]
    if units := coverage.units_analysed + coverage.units_not_analysed:
        rest = f" {coverage.units_not_analysed:,} could not be analysed." * bool(coverage.units_not_analysed)
        yield [(f"Analysed {coverage.units_analysed:,} of {counted(units, 'Terragrunt unit')}.{rest}", "")]
    if undecided:
        cause = max(coverage.undecided, key=coverage.undecided.__getitem__)
        listing = "" if outcome.verbose else f" --verbose lists {'it' if undecided == 1 else 'them'}."
        yield [(f"For {undecided:,} of those arguments, tfkeys lacks a value that the plan will have.{listing}", "")]
        lead = "That argument depends" if undecided == 1 else "The most common reason is that they depend"
        yield [(f"{lead} on {explanation_of(cause)}.", "dim")]
    if outcome.unused_var_files:
        names = some_of(map(shown, outcome.unused_var_files), outcome.verbose)
        yield [(f"Nothing was checked with the values in {names}. Pass --var-file, or run `tfkeys init`.", "")]
    if absent := sum(len(report.skipped) for report in outcome.reports):
        yield [
            (f"{counted(absent, 'optional workspace')} skipped, since the code has no map entry for the name.", "dim")
        ]
    if missing := {finding.missing_source for finding in outcome.findings if finding.missing_source}:
        yield [(f"Run `tfkeys get` to fetch the {counted(len(missing), 'remote module')} that tfkeys lacks.", "dim")]
    if outcome.gaps:
        subjects = some_of(map(_name_of_gap, outcome.gaps), outcome.verbose)
        yield [(f"The check is incomplete. Not analysed: {subjects}.", _STYLES["warning"])]
