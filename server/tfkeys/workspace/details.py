"""The parts of a finding that cost more than finding it: its fixes, and the commands that get past it."""

from tfkeys.checks.model import Finding, Remedy
from tfkeys.checks.targets import commands_for
from tfkeys.fixes.advice import advice_for
from tfkeys.fixes.model import DISPLAY_ONLY
from tfkeys.workspace.analysis import Report
from tfkeys.workspace.workspace import Workspace

# Each fix is tried by analysing its result, so a root with many findings gets advice alone for the rest.
MAX_TRIED = 5


def with_details(workspace: Workspace, report: Report) -> Report:
    judged = [position for position, finding in enumerate(report.findings) if finding.judged]
    tried = set(sorted(judged, key=lambda position: report.findings[position].behind is not None)[:MAX_TRIED])
    findings = [detailed(workspace, finding, position in tried) for position, finding in enumerate(report.findings)]
    return report._replace(findings=tuple(findings))


def detailed(workspace: Workspace, finding: Finding, try_fixes: bool = True) -> Finding:
    if finding.judged is None:
        return finding
    if try_fixes:
        # A clean run never needs the rewrites, so it does not pay for importing them.
        from tfkeys.fixes.engine import fixes_for
        from tfkeys.workspace.project import WorkspaceProject

        fixes = fixes_for(finding, WorkspaceProject(workspace, only_root=finding.root))
        remedies = tuple(Remedy(fix.title, fix.safety) for fix in fixes)
    else:
        remedies = tuple(Remedy(advice, DISPLAY_ONLY) for advice in [advice_for(finding)] if advice)
    return finding._replace(remedies=remedies, commands=commands_for(finding))
