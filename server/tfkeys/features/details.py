"""The parts of a finding that cost more than finding it: its fixes, and the commands that get past it."""

from collections.abc import Sequence
from itertools import islice

from tfkeys.checks.findings import error_of
from tfkeys.checks.model import Evaluated, Finding, Remedy, Report
from tfkeys.checks.targets import commands_for
from tfkeys.deployments.options import Who
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.plan import Plan
from tfkeys.faults import noting_faults
from tfkeys.features.analysis import Analysis
from tfkeys.paths import shown
from tfkeys.refactor.model import DISPLAY_ONLY
from tfkeys.rules import RULE_FOR
from tfkeys.validation.errors import PlanError
from tfkeys.values.display import display

# Each fix is tried by analysing its result, so a root with many findings gets advice alone for the rest.
_MAX_TRIED = 5
# Past this many causes the few that were tried would be lost among the rest, and would take longer than the check.
_MAX_CAUSES = 25
# Trying one fix costs about five checks of its deployment, which past this many instances is seconds.
_MAX_INSTANCES = 1000
# Those seconds add up in a check of a whole estate.
_MANY_ROOTS, _MAX_INSTANCES_AMONG_MANY = 25, 100


def with_details(analysis: Analysis, report: Report) -> Report:
    fixable = [it for it in report.findings if it.id]
    is_among_many = bool(fixable) and len(analysis.judged_roots) > _MANY_ROOTS
    tried = _worth_trying(analysis._snapshot, fixable, _MAX_INSTANCES_AMONG_MANY if is_among_many else _MAX_INSTANCES)
    findings = tuple(detailed(analysis, it, it in tried) for it in report.findings)
    return report._replace(findings=findings, has_untried_fixes=len(tried) < len(fixable))


def _worth_trying(snapshot: Snapshot, fixable: Sequence[Finding], max_instances: int) -> list[Finding]:
    """Those that Terraform reports first go first."""
    if len({finding.blame for finding in fixable}) > _MAX_CAUSES:
        return []
    first = sorted(fixable, key=lambda finding: finding.behind is not None)[:_MAX_TRIED]
    return [it for it in first if it.deployment and not _exceeds(snapshot.plan(it.deployment), max_instances)]


def _exceeds(plan: Plan, max_instances: int) -> bool:
    return next(islice(plan.instances, max_instances, None), None) is not None


def detailed(analysis: Analysis, finding: Finding, try_fixes: bool = True) -> Finding:
    """If working them out meets a fault of ours, the finding comes back as it is."""
    snapshot = analysis._snapshot
    with noting_faults(snapshot.faults, f"no advice for {shown(finding.blame.path)}:{finding.blame.line}"):
        if finding.deployment and (error := error_of(finding, snapshot.plan(finding.deployment))):
            return finding._replace(
                remedies=_remedies(snapshot, finding, error, try_fixes),
                commands=commands_for(error, snapshot, finding.deployment),
                evaluated=error.site and Evaluated(str(error.address), error.attribute.name, display(error.site.value)),
            )
    return finding


def _remedies(snapshot: Snapshot, finding: Finding, error: PlanError, try_fixes: bool) -> tuple[Remedy, ...]:
    if not try_fixes:
        return (Remedy(RULE_FOR[error.kind].advice(error, finding.blame.path), DISPLAY_ONLY),)
    # A clean run never needs the rewrites, so it does not pay for importing them.
    from tfkeys.refactor.engine import fixes_for
    from tfkeys.refactor.project import Project

    if not (finding.deployment and finding.deployment.unit) and not snapshot.root(finding.root).definitions.has_backend:
        # A report only names the fix, and its title says what it would do to instances that are deployed.
        snapshot = snapshot.with_states(snapshot.options.states._replace(not_deployed=(Who(),)))
    fixes = fixes_for(finding, Project(snapshot, finding.root))
    return tuple(Remedy(fix.title, fix.safety, fix.action if fix.needs_state else "") for fix in fixes)
