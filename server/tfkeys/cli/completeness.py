"""Decides what a command prints, and its exit code, when some of the code could not be analysed."""

from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from typing import Any

from tfkeys.features.data import Finding, Report, counted, shown

FOUND, CANNOT_RUN, INCOMPLETE = 1, 2, 3


def add_allow_incomplete(parser: ArgumentParser) -> None:
    purpose = "exit with 0, and not 3, when some code could not be analysed"
    parser.add_argument("--allow-incomplete", action="store_true", help=purpose)


def gaps_among(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings that say that some code was not analysed."""
    return [finding for finding in findings if finding.gap]


def exit_code(
    has_failed: bool, has_found: bool, gaps: Sequence[Finding], reports: Sequence[Report], allowed: bool
) -> int:
    """Return the exit code: 2 if tfkeys failed, 1 if it found something, 3 if some code was not analysed, and otherwise
    0.

    Code that was not analysed does not count with `allowed`, or if its root's settings say `allow-incomplete`.
    """
    if has_failed or has_found:
        return CANNOT_RUN if has_failed else FOUND
    lenient = {report.root for report in reports if report.allows_incomplete}
    return INCOMPLETE if not allowed and any(gap.root not in lenient for gap in gaps) else 0


def incomplete_headline(gaps: Sequence[Finding], failures: Sequence[str] = ()) -> str:
    """Return the sentence that says how many parts of the code were not analysed, or an empty string if there
    are none.
    """
    if not (gaps or failures):
        return ""
    amount = len({(gap.site.position, gap.gap) for gap in gaps}) + len(failures)
    verb = "was" if amount == 1 else "were"
    parts = counted(amount, "part")
    return f"This run is incomplete: {parts} of the code {verb} not analysed, so tfkeys may have missed something."


def gap_sentence(finding: Finding) -> str:
    """Return one line that says where some code was not analysed, and why."""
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
