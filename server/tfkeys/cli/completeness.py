"""What every command says, and how it exits, when code that it was asked about was not analysed."""

from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from typing import Any

from tfkeys.features.data import Finding, Report, counted, shown

FOUND, CANNOT_RUN, INCOMPLETE = 1, 2, 3


def add_allow_incomplete(parser: ArgumentParser) -> None:
    purpose = "exit with 0, and not 3, when some code could not be analysed"
    parser.add_argument("--allow-incomplete", action="store_true", help=purpose)


def gaps_among(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.gap]


def exit_code(
    has_failed: bool, has_found: bool, gaps: Sequence[Finding], reports: Sequence[Report], allowed: bool
) -> int:
    """A gap counts unless `allowed`, or unless the settings of its root say `allow-incomplete`."""
    if has_failed or has_found:
        return CANNOT_RUN if has_failed else FOUND
    lenient = {report.root for report in reports if report.allows_incomplete}
    return INCOMPLETE if not allowed and any(gap.root not in lenient for gap in gaps) else 0


def incomplete_headline(gaps: Sequence[Finding], failures: Sequence[str] = ()) -> str:
    """The sentence that an incomplete run begins with. Empty for a complete one."""
    if not (gaps or failures):
        return ""
    amount = len({(gap.site.position, gap.gap) for gap in gaps}) + len(failures)
    verb = "was" if amount == 1 else "were"
    parts = counted(amount, "part")
    return f"This run is incomplete: {parts} of the code {verb} not analysed, so tfkeys may have missed something."


def gap_sentence(finding: Finding) -> str:
    return f"{shown(finding.blame.path)}:{finding.blame.line}: {finding.gap}"


def gaps_as_json(gaps: Sequence[Finding]) -> list[dict[str, Any]]:
    return [
        {
            "code": finding.code,
            "file": shown(finding.blame.path),
            "line": finding.blame.line,
            "column": finding.blame.column,
            "root": shown(finding.root),
            "environments": finding.environments,
            **finding.gap._asdict(),
        }
        for finding in gaps
        if finding.gap
    ]
