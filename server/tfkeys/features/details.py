"""Adds the costly parts to a finding: a possible fix, advice, and the commands that get past the error."""

from collections.abc import Iterator
from contextlib import suppress

from tfkeys.checks.findings import error_of
from tfkeys.checks.model import Evaluated, Finding, Remedy, Report
from tfkeys.checks.targets import commands_for
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.faults import noting_faults
from tfkeys.features.analysis import Analysis
from tfkeys.paths import shown
from tfkeys.refactor.model import DISPLAY_ONLY
from tfkeys.rules import RULE_FOR, keys
from tfkeys.validation.errors import PlanError
from tfkeys.values.display import display
from tfkeys.values.errors import LimitError

# Looking for a fix costs far more than finding the error, so a root's later findings get advice in its place.
_FINDINGS_WITH_A_POSSIBLE_FIX = 10
_ABOUT_KEYS = {rule.code for rule in keys.RULES}


def with_details(analysis: Analysis, report: Report) -> Report:
    """Return the report with each finding's possible fix, advice and workaround commands filled in."""
    about_keys = [finding for finding in report.findings if finding.code in _ABOUT_KEYS]
    first = sorted(about_keys, key=lambda finding: finding.behind is not None)[:_FINDINGS_WITH_A_POSSIBLE_FIX]
    return report._replace(findings=tuple(detailed(analysis, finding, finding in first) for finding in report.findings))


def detailed(analysis: Analysis, finding: Finding, looks_for_a_fix: bool = True) -> Finding:
    """Add the possible fixes, advice and workaround commands to a finding. The fixes are not verified here.

    If tfkeys hits an internal error, the finding is returned unchanged.
    """
    snapshot = analysis._snapshot
    with noting_faults(snapshot.faults, f"no advice for {shown(finding.blame.path)}:{finding.blame.line}"):
        if finding.deployment and (error := error_of(finding, snapshot.plan(finding.deployment))):
            return finding._replace(
                remedies=tuple(_remedies(snapshot, finding, error, looks_for_a_fix)),
                commands=commands_for(error, snapshot, finding.deployment),
                evaluated=error.site and Evaluated(str(error.address), error.attribute.name, display(error.site.value)),
            )
    return finding


def _remedies(snapshot: Snapshot, finding: Finding, error: PlanError, looks_for_a_fix: bool) -> Iterator[Remedy]:
    if error.site and looks_for_a_fix:
        # A run that finds no such error does not pay for importing the rewrites.
        from tfkeys.refactor.calls.upgrades import upgrades_for
        from tfkeys.refactor.engine import possible_fixes

        if possible := next(possible_fixes(finding, snapshot), None):
            yield Remedy(possible.title, possible.safety, possible.details)
            return
        with suppress(LimitError), snapshot.memo.budget():
            upgrades = list(upgrades_for(error.site, has_fix=False))
            yield from (Remedy(upgrade, DISPLAY_ONLY) for upgrade in upgrades)
    yield Remedy(RULE_FOR[error.kind].advice(error, finding.blame.path), DISPLAY_ONLY)
