"""Combines the findings of several roots into one list, with the configured levels and the ignore comments applied."""

from collections.abc import Iterable, Mapping

from tfkeys.checks.ignores import apply_ignores
from tfkeys.checks.model import Coverage, Finding, Ignore, Report
from tfkeys.config.settings import SEVERITIES
from tfkeys.rules import RULES
from tfkeys.rules.rule import ERROR, PlanRule


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """Merge findings that are the same in several environments into one, which lists all those environments."""
    found: dict[object, Finding] = {}
    for finding in findings:
        key = finding.code, finding.site, finding.blame, finding.message, finding.block and finding.root
        if earlier := found.get(key):
            environments = tuple(dict.fromkeys(earlier.environments + finding.environments))
            kept = finding if earlier.behind else earlier
            finding = kept._replace(environments=environments, gap=earlier.gap or finding.gap)
        found[key] = finding
    return list(found.values())


def combined(reports: Iterable[Report], with_unused_ignores: bool = True) -> list[Finding]:
    """Return the findings of several roots as one sorted list, at their configured levels and without the
    ignored ones.
    """
    findings: list[Finding] = []
    ignores: dict[Ignore, Mapping[str, str]] = {}
    rules_of: dict[str, Mapping[str, str]] = {}
    for report in reports:
        ignores |= dict.fromkeys(report.ignores, report.rules)
        for finding in report.findings:
            finding = finding if finding.root else finding._replace(root=report.root)
            rules_of[finding.root] = report.rules
            findings.append(finding)
    kept, unused = apply_ignores(merged(findings), list(ignores))
    leveled = [_at_level(finding, rules_of[finding.root]) for finding in kept]
    if with_unused_ignores:
        rules_at = {ignore.comment: rules for ignore, rules in ignores.items()}
        leveled += [_at_level(finding, rules_at[finding.site]) for finding in unused]
    shown = [finding for finding in leveled if finding.severity in SEVERITIES]
    return sorted(shown, key=lambda finding: (finding.blame[:3], finding.behind is not None, finding.site[:3]))


def _at_level(finding: Finding, rules: Mapping[str, str]) -> Finding:
    level = RULES[finding.code].level_in(rules)
    # A finding that depends on an opaque input never becomes an error: it may be no fault at all.
    if level is None or (level == ERROR and isinstance(RULES[finding.code], PlanRule)):
        return finding
    return finding._replace(severity=level)


def total_coverage(reports: Iterable[Report]) -> Coverage:
    total = Coverage()
    for report in reports:
        total = total.plus(report.coverage)
    return total
