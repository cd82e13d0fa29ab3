"""Turns an error into a warning when it may not occur in the real plan, which has more inputs than tfkeys was given."""

from collections.abc import Sequence

from tfkeys.checks.model import Finding
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import PlanContext
from tfkeys.rules.rule import ERROR, WARNING
from tfkeys.validation.errors import PlanError, block_errors
from tfkeys.validation.sites import judged_again, validation_faults
from tfkeys.values.errors import ErrorKind
from tfkeys.values.provenance import CauseKind


def downgraded_to_warning(finding: Finding, error: PlanError | None, other: Plan, reason: str) -> Finding:
    """Make the finding a warning if the plan `other` does not have its error.

    `reason` is the sentence that says why. A `{}` in it stands for the input that decides.
    """
    if error is None or finding.severity != ERROR:
        return finding
    if (site := error.site) is None:
        return finding if holds_in(other, error) else _as_warning(finding, reason, "a variable")
    again = judged_again(site, other)
    is_certain = any(retried.verdict.fails and not retried.conditional_on for retried in again)
    scope = other.scope_at(site.scope.path) or site.scope
    if is_certain or any(fault.attribute is site.attribute for fault in validation_faults(scope.module)):
        return finding
    conditions = [retried.verdict.conditional_on or retried.conditional_on for retried in again]
    named = next(
        (condition.message for condition in conditions if condition and condition.kind is CauseKind.UNSET_VARIABLE),
        "a variable",
    )
    return _as_warning(finding, reason, named)


def _as_warning(finding: Finding, reason: str, variable: str) -> Finding:
    return finding._replace(severity=WARNING, message=f"{finding.message} {reason.replace('{}', variable)}")


def holds_in(other: PlanContext, error: PlanError) -> bool:
    """Return whether the same error is certain to occur in another plan of the same configuration."""
    scope = other.scope_at(error.scope.path)
    if error.kind is ErrorKind.CYCLE or scope is None:
        return True
    # Validation's errors need no instance.
    if any(_is_again(candidate, error) and candidate.in_validation for candidate in block_errors(scope, error.address)):
        return True
    certain = [instance for instance, condition in scopes_of(scope.module) if condition is None]
    return any(
        _is_again(candidate, error) for instance in certain for candidate in block_errors(instance, error.address)
    )


def _is_again(other: PlanError, error: PlanError) -> bool:
    return (other.kind, other.place, other.conditional_on) == (error.kind, error.place, None)


def no_longer_behind_warnings(findings: Sequence[Finding]) -> list[Finding]:
    """Clear a finding's note that Terraform stops at an earlier error, if that error has since become a warning."""
    errors = {finding.site.position for finding in findings if finding.severity == ERROR}
    return [
        finding._replace(behind=None) if finding.behind and finding.behind.position not in errors else finding
        for finding in findings
    ]
