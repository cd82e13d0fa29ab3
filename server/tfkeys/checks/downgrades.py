"""Errors that are only warnings, because the real plan has more to go on than a fresh one with defaults."""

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
    is_certain = any(it.verdict.fails and not it.conditional_on for it in again)
    scope = other.scope_at(site.scope.path) or site.scope
    if is_certain or any(it.attribute is site.attribute for it in validation_faults(scope.module)):
        return finding
    conditions = [it.verdict.conditional_on or it.conditional_on for it in again]
    named = next((it.message for it in conditions if it and it.kind is CauseKind.UNSET_VARIABLE), "a variable")
    return _as_warning(finding, reason, named)


def _as_warning(finding: Finding, reason: str, variable: str) -> Finding:
    return finding._replace(severity=WARNING, message=f"{finding.message} {reason.replace('{}', variable)}")


def holds_in(other: PlanContext, error: PlanError) -> bool:
    """Whether some instance surely has the same error there."""
    scope = other.scope_at(error.scope.path)
    if error.kind is ErrorKind.CYCLE or scope is None:
        return True
    # Validation's errors need no instance.
    if any(_is_again(it, error) and it.in_validation for it in block_errors(scope, error.address)):
        return True
    certain = [instance for instance, condition in scopes_of(scope.module) if condition is None]
    return any(_is_again(it, error) for instance in certain for it in block_errors(instance, error.address))


def _is_again(other: PlanError, error: PlanError) -> bool:
    return (other.kind, other.place, other.conditional_on) == (error.kind, error.place, None)


def no_longer_behind_warnings(findings: Sequence[Finding]) -> list[Finding]:
    errors = {finding.site.position for finding in findings if finding.severity == ERROR}
    return [it._replace(behind=None) if it.behind and it.behind.position not in errors else it for it in findings]
