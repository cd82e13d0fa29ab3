"""Errors that are only warnings, because the real plan has more to go on than a fresh one with defaults."""

from collections.abc import Sequence

from tfkeys.checks.model import Finding
from tfkeys.planning.errors import PlanError
from tfkeys.planning.plan import Plan
from tfkeys.planning.sites import judged_again, validation_faults
from tfkeys.rules.rule import ERROR, WARNING
from tfkeys.values.provenance import CauseKind


def downgraded_to_warning(finding: Finding, error: PlanError | None, other: Plan, reason: str) -> Finding:
    """A warning, if the error is not one in `other`. `{}` in the reason is the input that decides."""
    site = error.site if error else None
    if site is None or finding.severity != ERROR:
        return finding
    again = judged_again(site, other)
    is_certain = any(it.verdict.fails and not it.conditional_on for it in again)
    if is_certain or any(it.attribute is site.attribute for it in validation_faults(site.scope.module)):
        return finding
    conditions = [it.verdict.conditional_on or it.conditional_on for it in again]
    named = next((it.message for it in conditions if it and it.kind is CauseKind.UNSET_VARIABLE), "a variable")
    return finding._replace(severity=WARNING, message=f"{reason.replace('{}', named)}: {finding.message}")


def no_longer_behind_warnings(findings: Sequence[Finding]) -> list[Finding]:
    errors = {finding.site[:4] for finding in findings if finding.severity == ERROR}
    return [it._replace(behind=None) if it.behind and it.behind[:4] not in errors else it for it in findings]
