"""The parts of a finding that cost more than finding it: its fixes, and the commands that get past it."""

from collections.abc import Sequence

from tfkeys.api.analysis import Analysis
from tfkeys.checks.findings import error_of
from tfkeys.checks.model import Evaluated, Finding, Remedy
from tfkeys.checks.targets import commands_for
from tfkeys.fixes.model import DISPLAY_ONLY
from tfkeys.planning.errors import PlanError
from tfkeys.rules import RULE_FOR, RULES
from tfkeys.rules.rule import PlanRule
from tfkeys.values.display import display
from tfkeys.workspace.analysis import Report
from tfkeys.workspace.disk import shown
from tfkeys.workspace.faults import noting_faults
from tfkeys.workspace.snapshot import Snapshot

# Each fix is tried by analysing its result, so a root with many findings gets advice alone for the rest.
_MAX_TRIED = 5
# Past this many causes the few that were tried would be lost among the rest, and would take longer than the check.
_MAX_CAUSES = 25


def with_details(analysis: Analysis, report: Report) -> Report:
    tried = _worth_trying(report.findings)
    findings = [detailed(analysis, it, position in tried) for position, it in enumerate(report.findings)]
    return report._replace(findings=tuple(findings))


def has_untried_fixes(report: Report) -> bool:
    return len(_worth_trying(report.findings)) < len(_fixable(report.findings))


def _fixable(findings: Sequence[Finding]) -> list[int]:
    return [position for position, finding in enumerate(findings) if isinstance(RULES[finding.code], PlanRule)]


def _worth_trying(findings: Sequence[Finding]) -> list[int]:
    """Positions in `findings`. Those that Terraform reports first go first."""
    fixable = _fixable(findings)
    if len({findings[position].blame for position in fixable}) > _MAX_CAUSES:
        return []
    return sorted(fixable, key=lambda position: findings[position].behind is not None)[:_MAX_TRIED]


def detailed(analysis: Analysis, finding: Finding, try_fixes: bool = True) -> Finding:
    """If working them out meets a fault of ours, the finding comes back as it is."""
    snapshot = analysis._workspace
    with noting_faults(snapshot.faults, f"no advice for {shown(finding.blame.path)}:{finding.blame.line}"):
        if finding.deployment and (error := error_of(finding, snapshot.plan(finding.deployment), snapshot.documents)):
            return finding._replace(
                remedies=_remedies(snapshot, finding, error, try_fixes),
                commands=commands_for(error),
                evaluated=error.site and Evaluated(str(error.address), error.attribute.name, display(error.site.value)),
            )
    return finding


def _remedies(snapshot: Snapshot, finding: Finding, error: PlanError, try_fixes: bool) -> tuple[Remedy, ...]:
    if not try_fixes:
        return (Remedy(RULE_FOR[error.kind].advice(error, finding.blame.path), DISPLAY_ONLY),)
    # A clean run never needs the rewrites, so it does not pay for importing them.
    from tfkeys.fixes.engine import fixes_for
    from tfkeys.fixes.project import Project

    return tuple(Remedy(fix.title, fix.safety) for fix in fixes_for(finding, Project(snapshot, finding.root)))
