"""Makes fixes one on top of another, until no more apply."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tfkeys.checks.combining import combined
from tfkeys.checks.model import Finding
from tfkeys.checks.reports import report_of
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.files.writing import FileChange
from tfkeys.refactor.engine import fixes_for
from tfkeys.refactor.model import Fix
from tfkeys.refactor.project import Project


class FixRun(NamedTuple):
    # In order. Each one's texts include those before it.
    made: Sequence[tuple[Finding, Fix]]
    changes: Mapping[str, FileChange]
    # For each finding that is left, the fix that it would have had.
    withheld: Sequence[tuple[Finding, Fix]]


def fix_all(
    snapshot: Snapshot, roots: Sequence[str], unsafe: bool, wanted: Callable[[list[Finding]], list[Finding]]
) -> FixRun:
    """Apply fixes one on top of another, in memory, until none is left. This ends because no fix adds an error."""
    made: list[tuple[Finding, Fix]] = []
    changes: dict[str, FileChange] = {}
    withheld: list[tuple[Finding, Fix]] = []
    snapshot = snapshot.edited({})
    before = -1
    while before < len(made):
        before, withheld = len(made), []
        for root in roots:
            tried: dict[object, tuple[Finding, Fix] | None] = {}
            while found := _next_fix(snapshot, wanted(combined([report_of(snapshot, root)])), unsafe, tried):
                made.append(found)
                for path, text in found[1].texts.items():
                    # The text that the fix was made from. To read the disk again would hide a save.
                    file = snapshot.files.parsed(path)
                    changes[path] = FileChange(changes[path].before if path in changes else file and file.text, text)
                snapshot = snapshot.edited(found[1].texts)
                snapshot.tidy()
            withheld += filter(None, tried.values())
            snapshot.tidy()
    return FixRun(made, changes, withheld)


def _next_fix(
    snapshot: Snapshot, findings: list[Finding], unsafe: bool, tried: dict[object, tuple[Finding, Fix] | None]
) -> tuple[Finding, Fix] | None:
    """Return the first untried finding that has a fix, with that fix.

    Record in `tried` those that have none, and why.
    """
    project = Project(snapshot)
    for finding in sorted(findings, key=lambda finding: finding.behind is not None):
        key = finding.block, finding.code, finding.site.text.strip()
        if key not in tried:
            withheld = None
            for fix in fixes_for(finding, project, not unsafe):
                if fix.texts:
                    return finding, fix
                withheld = withheld or (fix if fix.reason else None)
            tried[key] = withheld and (finding, withheld)
    return None
