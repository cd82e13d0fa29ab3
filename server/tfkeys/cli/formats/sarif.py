"""`--format sarif`: SARIF 2.1.0, with each trace as a code flow."""

import os
from typing import Any
from urllib.parse import quote

from tfkeys import __version__
from tfkeys.cli.check import CheckOutcome
from tfkeys.cli.completeness import gap_sentence
from tfkeys.cli.formats.json import dumps
from tfkeys.cli.formats.line_hashes import line_hashes
from tfkeys.features.checking import fingerprint
from tfkeys.features.data import RULES, Finding, Location, rule_page, shown
from tfkeys.features.excerpts import text_around

_LEVELS = {"error": "error", "warning": "warning"}


def render(outcome: CheckOutcome) -> None:
    """Print the result of a check as a SARIF document."""
    rules = [
        {
            "id": code,
            "shortDescription": {"text": rule.summary},
            "help": {"text": rule.summary, "markdown": rule_page(code)},
        }
        for code, rule in RULES.items()
    ]
    notifications = [{"level": "error", "message": _message(failure)} for failure in outcome.failures]
    notifications += [{"level": "warning", "message": _message(gap_sentence(gap))} for gap in outcome.gaps]
    files = {finding.blame.path: finding.blame for finding in outcome.findings if finding.blame.text}
    hashes = {path: line_hashes(text_around(location)) for path, location in files.items()}
    run = {
        "tool": {"driver": {"name": "tfkeys", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not outcome.failures, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, hashes.get(finding.blame.path, [])) for finding in outcome.findings],
    }
    print(dumps({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}))


def _result(finding: Finding, hashes: list[str]) -> dict[str, Any]:
    line_hash = (hashes[finding.blame.line - 1 :] or line_hashes(finding.blame.text))[0]
    result = {
        "ruleId": finding.code,
        "ruleIndex": list(RULES).index(finding.code),
        "level": _LEVELS.get(finding.severity, "note"),
        "message": _message(finding.message),
        "locations": [_location(finding.blame)],
        "partialFingerprints": {"tfkeys/v1": fingerprint(finding), "primaryLocationLineHash": line_hash},
    }
    if finding.trace:
        steps = [
            {"location": {**_location(step.location), "message": _message(step.message)}} for step in finding.trace
        ]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    if finding.site[:2] != finding.blame[:2]:
        result["relatedLocations"] = [{**_location(finding.site), "message": _message("Terraform reports it here")}]
    return result


def _message(text: str) -> dict[str, str]:
    # `[text](target)` is a link even in SARIF's plain text, and `{0}` is a placeholder.
    return {"text": text.replace("](", "\\](").replace("{", "{{").replace("}", "}}")}


def _location(location: Location) -> dict[str, Any]:
    region = {"startLine": location.line, "startColumn": location.column, "endColumn": location.end_column}
    artifact = {"uri": quote(os.fsencode(shown(location.path)))}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
