"""The parts of a finding that cost more than finding it: its fixes, and the commands that get past it."""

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
MAX_TRIED = 5


def with_details(analysis: Analysis, report: Report) -> Report:
    findings = report.findings
    fixable = [position for position, finding in enumerate(findings) if isinstance(RULES[finding.code], PlanRule)]
    tried = set(sorted(fixable, key=lambda position: findings[position].behind is not None)[:MAX_TRIED])
    return report._replace(findings=tuple(detailed(analysis, it, at in tried) for at, it in enumerate(findings)))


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
