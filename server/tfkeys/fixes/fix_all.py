"""Making fixes, one on top of another, until nothing changes."""

from collections.abc import Callable, Sequence

from tfkeys.checks.model import Finding
from tfkeys.fixes.engine import fixes_for
from tfkeys.fixes.model import Fix
from tfkeys.fixes.project import Project
from tfkeys.workspace.analysis import combined
from tfkeys.workspace.snapshot import Snapshot


def fix_all(
    snapshot: Snapshot, roots: Sequence[str], unsafe: bool, wanted: Callable[[list[Finding]], list[Finding]]
) -> list[tuple[Finding, Fix]]:
    """The fixes, in order. Each one's texts include those before it. A fix adds no error, so this ends."""
    made: list[tuple[Finding, Fix]] = []
    snapshot = snapshot.edited({})
    before = -1
    while before < len(made):
        before = len(made)
        for root in roots:
            tried: set[object] = set()
            while found := _next_fix(snapshot, wanted(combined([snapshot.report(root)])), unsafe, tried):
                made.append(found)
                snapshot = snapshot.edited(found[1].texts)
                snapshot.tidy()
            snapshot.tidy()
    return made


def _next_fix(
    snapshot: Snapshot, findings: list[Finding], unsafe: bool, tried: set[object]
) -> tuple[Finding, Fix] | None:
    for finding in sorted(findings, key=lambda finding: finding.behind is not None):
        key = finding.block, finding.code, finding.site.text.strip()
        if key not in tried:
            if fix := next((fix for fix in fixes_for(finding, Project(snapshot), not unsafe) if fix.texts), None):
                return finding, fix
            tried.add(key)
    return None
