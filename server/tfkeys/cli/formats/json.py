"""`--format json`. Scripts depend on these fields: add, but never rename or remove."""

import json
from typing import Any

from tfkeys.cli.check import CheckOutcome
from tfkeys.cli.completeness import gaps_as_json
from tfkeys.features.data import Finding, Location, shown


def render(outcome: CheckOutcome) -> None:
    """Print the result of a check as one JSON document."""
    coverage = outcome.coverage
    document = {
        "diagnostics": [_diagnostic(finding) for finding in outcome.findings],
        "roots": [
            {"path": shown(report.root), "engine": report.engine, "engine_from": report.engine_reason}
            for report in outcome.reports
            if report.engine
        ],
        "undecided": [
            {
                **position(site.site),
                "address": site.address,
                "cause": site.cause,
                "detail": site.detail,
                "cure": site.cure,
                "origin": site.origin and position(site.origin),
                "root": shown(report.root),
                "environments": site.environments,
            }
            for report in outcome.reports
            for site in report.coverage.listed
        ],
        "skipped": [
            {
                "root": shown(report.root),
                "environment": skipped.environment,
                "workspace": skipped.workspace,
                **position(skipped.lookup),
            }
            for report in outcome.reports
            for skipped in report.skipped
        ],
        "not_analysed": gaps_as_json(outcome.gaps),
        "summary": {
            "complete": not outcome.headline,
            "sites": coverage.sites,
            "undecided": sum(coverage.undecided.values()),
            "undecided_by_cause": dict(coverage.undecided),
            "modules_not_analysed": coverage.modules_not_analysed,
            "units_analysed": coverage.units_analysed,
            "units_not_analysed": coverage.units_not_analysed,
            "in_baseline": outcome.accepted,
            **(
                {"base": outcome.base, "roots_not_reached": outcome.roots - len(outcome.reports)}
                if outcome.base
                else {}
            ),
        },
    }
    print(dumps(document))


def dumps(document: Any) -> str:
    # Escaped, the text means the same to a JSON reader and nothing to a CI runner.
    return json.dumps(document, indent=2).replace("##[", "#\\u0023[")


def position(location: Location) -> dict[str, Any]:
    return {"file": shown(location.path), "line": location.line, "column": location.column}


def _diagnostic(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        "address": finding.address,
        **position(finding.site),
        "blame": position(finding.blame),
        "behind": finding.behind and {"file": shown(finding.behind.path), "line": finding.behind.line},
        "trace": [{**position(step.location), "message": step.message} for step in finding.trace],
        "fixes": [{"title": remedy.title, "safety": remedy.safety} for remedy in finding.remedies],
        "commands": finding.commands,
        "root": shown(finding.root) if finding.root else None,
        "environments": finding.environments,
        "missing_source": finding.missing_source or None,
    }
