"""Errors that are only warnings, because the real plan has more to go on than a fresh one with defaults."""

from collections.abc import Sequence

from tfkeys.checks.model import ERROR, WARNING, Finding
from tfkeys.planning.scopes import Plan
from tfkeys.planning.sites import judged_again, validation_faults
from tfkeys.values.provenance import CauseKind


def downgraded_to_warning(findings: Sequence[Finding], other: Plan, reason: str) -> list[Finding]:
    """Make a warning of each error that is not one in `other`. `{}` in the reason is the input that decides."""
    result = []
    for finding in findings:
        site = finding.judged
        if site and finding.severity == ERROR:
            again = judged_again(site, other)
            invalid = validation_faults(site.scope.module)
            certain = any(it.verdict.fails and not it.conditional_on for it in again)
            if not certain and all(it.attribute is not site.attribute for it in invalid):
                conditions = [it.verdict.conditional_on or it.conditional_on for it in again]
                named = next(
                    (cause.message for cause in conditions if cause and cause.kind is CauseKind.UNSET_VARIABLE), None
                )
                message = f"{reason.replace('{}', named or 'a variable')}: {finding.message}"
                finding = finding._replace(severity=WARNING, message=message)
        result.append(finding)
    errors = {finding.site for finding in result if finding.severity == ERROR}
    return [finding if finding.behind in errors else finding._replace(behind=None) for finding in result]
