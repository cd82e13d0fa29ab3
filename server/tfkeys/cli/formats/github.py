"""`--format github`: workflow commands, which annotate the blamed lines of a pull request."""

import os
from collections import Counter

from tfkeys.cli.check import CheckOutcome
from tfkeys.cli.formats.job_summary import job_summary
from tfkeys.cli.formats.text import place
from tfkeys.cli.terminal import complain, inert
from tfkeys.features.data import Finding, counted, shown

_LEVELS = {"error": "error", "warning": "warning"}
# GitHub shows no more than this many annotations of each level for a step.
_MAX_SHOWN = 10


def render(outcome: CheckOutcome) -> None:
    """Print the result of a check as GitHub Actions workflow commands."""
    levels = Counter(map(_level, outcome.findings))
    total = ", ".join(counted(levels[level], level) for level in ("error", "warning", "notice"))
    # These come first, or they could be among those that are left out.
    if outcome.headline:
        print(f"::warning title=tfkeys::{outcome.headline}")
    if max(levels.values(), default=0) > _MAX_SHOWN:
        print(f"::notice title=tfkeys::{total} in all. GitHub marks ten of each level; the job summary has the rest.")
    _annotate(outcome)
    complain(total)
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(path, "a", encoding="utf-8") as file:
                file.write(job_summary(outcome, total))
        except OSError as error:
            complain(f"cannot write the job summary: {error.strerror}")


def _level(finding: Finding) -> str:
    return _LEVELS.get(finding.severity, "notice")


def _annotate(outcome: CheckOutcome) -> None:
    for finding in outcome.findings:
        blame = finding.blame
        properties = {
            "file": shown(blame.path),
            "line": blame.line,
            "col": blame.column,
            "endColumn": blame.end_column,
            "title": f"tfkeys {finding.code}",
        }
        lines = [finding.message, *(f"{step.message} ({place(step.location)})" for step in finding.trace)]
        lines += [f"{remedy.safety} fix: {remedy.title}" for remedy in finding.remedies]
        if finding.environments:
            lines.append(f"environments: {', '.join(finding.environments)}")
        listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
        print(f"::{_level(finding)} {listed}::{'%0A'.join(map(_data, lines))}")


def _data(text: str) -> str:
    return inert(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
