"""The parts of a finding that cost more than finding it: its fixes, and the commands that get past it."""

from tfkeys.checks.model import Finding
from tfkeys.checks.targets import commands_for
from tfkeys.workspace.analysis import Report
from tfkeys.workspace.workspace import Workspace


def with_details(workspace: Workspace, report: Report) -> Report:
    return report._replace(findings=tuple(it._replace(commands=commands_for(it)) for it in report.findings))


def detailed(workspace: Workspace, finding: Finding) -> Finding:
    return finding._replace(commands=commands_for(finding))
