"""`--format text`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tfkeys.api.data import DISPLAY_ONLY, Finding, Location, Step, counted, shown
from tfkeys.api.details import MAX_TRIED
from tfkeys.cli.check import Outcome
from tfkeys.cli.terminal import Line, show

_STYLES = {"error": "bold red", "warning": "bold yellow", "information": "bold blue", "hint": "bold cyan"}
_MAX_SOURCE = 160
_MAX_PADDING = 72


def render(outcome: Outcome) -> None:
    # Findings with one cause are one paragraph: the first in full, then the other sites.
    groups: dict[object, list[Finding]] = {}
    for finding in outcome.findings:
        cause = finding.trace[0] if len(finding.trace) > 1 else finding.site
        key = finding.root, finding.blame, finding.code, finding.severity, finding.environments, cause
        groups.setdefault(key, []).append(finding)
    several_roots = len(outcome.reports) > 1
    for group in groups.values():
        show([*paragraph(group[0], group[1:], several_roots), ()])
    if any(sum(bool(it.trace) for it in report.findings) > MAX_TRIED for report in outcome.reports):
        show([[(f"Fixes were tried for {MAX_TRIED} findings a root; `tfkeys fix --unsafe --diff` tries all.", "dim")]])
    show(_summary(outcome))


def place(location: Location) -> str:
    return f"{shown(location.path).removeprefix('.terraform/modules/')}:{location.line}"


def paragraph(finding: Finding, others: Sequence[Finding] = (), name_root: bool = False) -> Iterator[Line]:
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
    steps += [Step(other.site, f"{other.address} fails for the same reason") for other in others]
    width = min(max((len(step.message) for step in steps), default=0), _MAX_PADDING)
    for step in steps:
        yield [(f"{gutter} = ", "blue"), (step.message.ljust(width), ""), (f"  {place(step.location)}", "dim")]
    notes = [(f"fix ({it.safety})" if it.safety != DISPLAY_ONLY else "advice", it.title) for it in finding.remedies]
    notes += [("once, without a change", command) for command in finding.commands]
    if finding.behind:
        notes.append(("note", f"Terraform reports this only once {place(finding.behind)} is fixed"))
    if finding.environments:
        notes.append(("environments", ", ".join(finding.environments)))
    if name_root and finding.block:
        notes.append(("root", shown(finding.root)))
    for heading, text in notes:
        yield [(f"  {heading}: ", "green" if heading.startswith("fix") else "cyan"), (text, "")]


def _excerpt(finding: Finding) -> tuple[str, int, int]:
    """The blamed line, and the widths before and of the blamed part."""
    blame = finding.blame
    text, start, end = blame.text.replace("\t", " "), blame.column - 1, blame.end_column - 1
    if ".tfvars" in blame.path:
        # A broken line may be the middle of a heredoc or of a bare secret, so keep only the variable's name.
        text = re.sub(r'(^\s*[\w-]+ += )|[^\s"=,\[\]{}]', lambda match: match[1] or "*", text)
    elif finding.code in ("sensitive-keys", "ephemeral-keys") or re.search(r"sensitive\(|\bdefault\s*=", text):
        text = re.sub(r'"((?:[^"\\]|\\.)*)("?)', lambda match: f'"{"*" * len(match[1])}{match[2]}', text)
    cut = max(start - _MAX_SOURCE // 2, 0) if len(text) > _MAX_SOURCE else 0
    text, start, end = text[cut : cut + _MAX_SOURCE], start - cut, end - cut
    if text.isascii():
        return text, start, max(len(text[start:end]), 1)
    from rich.cells import cell_len

    return text, cell_len(text[:start]), max(cell_len(text[start:end]), 1)


def _summary(outcome: Outcome) -> Iterator[Line]:
    coverage, severities = outcome.coverage, Counter(finding.severity for finding in outcome.findings)
    found = f"{counted(severities['error'], 'error')}, {counted(severities['warning'], 'warning')}"
    if outcome.accepted:
        found += f", {outcome.accepted:,} more in the baseline"
    engines = Counter(f"{report.engine} ({report.engine_reason})" for report in outcome.reports if report.engine)
    judged = ", ".join(f"{counted(roots, 'root')} as {engine}" for engine, roots in engines.most_common())
    yield [(found, _STYLES["error"] if severities["error"] else "bold green"), (f" in {judged}", "")]
    undecided = sum(coverage.undecided.values())
    skipped = counted(coverage.modules_not_analysed, "module")
    yield [(f"{counted(coverage.sites, 'site')} checked, {undecided:,} undecided, {skipped} not analysed", "")]
