"""`--format github`: workflow commands, which annotate the blamed lines of a pull request."""

from tfkeys.api.data import shown
from tfkeys.cli.check import Outcome
from tfkeys.cli.formats.text import place
from tfkeys.cli.terminal import inert

_LEVELS = {"error": "error", "warning": "warning"}


def render(outcome: Outcome) -> None:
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
        print(f"::{_LEVELS.get(finding.severity, 'notice')} {listed}::{'%0A'.join(map(_data, lines))}")


def _data(text: str) -> str:
    return inert(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
