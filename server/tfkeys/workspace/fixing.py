"""Applying fixes to the workspace's buffers until nothing changes."""

from collections.abc import Callable, Sequence

from tfkeys.checks.model import Finding
from tfkeys.fixes.engine import fixes_for
from tfkeys.fixes.model import Fix
from tfkeys.workspace.analysis import combined
from tfkeys.workspace.project import WorkspaceProject
from tfkeys.workspace.workspace import Workspace


def fix_all(
    workspace: Workspace,
    roots: Sequence[str],
    unsafe: bool,
    wanted: Callable[[list[Finding]], list[Finding]],
) -> tuple[list[tuple[Finding, Fix]], dict[str, str]]:
    """The fixes made, and each changed file's text from before. A fix adds no finding, so this ends."""
    originals: dict[str, str] = {}
    project = WorkspaceProject(workspace)
    made: list[tuple[Finding, Fix]] = []

    def fix_one(root: str, tried: set[object]) -> bool:
        findings = wanted(combined([workspace.report(root)]))
        for finding in sorted(findings, key=lambda finding: finding.behind is not None):
            key = finding.block, finding.code, finding.site.text.strip()
            if key in tried:
                continue
            fixes = fixes_for(finding, project, safe_only=not unsafe)
            if fix := next((fix for fix in fixes if fix.texts), None):
                for path, text in fix.texts.items():
                    originals.setdefault(path, project.text(path))
                    workspace.set_buffer(path, text)
                made.append((finding, fix))
                return True
            tried.add(key)
        return False

    before = -1
    while before < len(made):
        before = len(made)
        for root in roots:
            tried: set[object] = set()
            workspace.warm.add(root)
            while fix_one(root, tried):
                workspace.tidy()
            workspace.warm.discard(root)
    return made, originals
