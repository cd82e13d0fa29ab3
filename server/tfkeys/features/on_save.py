"""The safe fixes of one file, which an editor asks for on every save."""

from collections.abc import Sequence

from tfkeys.checks.model import Finding
from tfkeys.features.analysis import Analysis
from tfkeys.features.fixing import all_fixes
from tfkeys.refactor.engine import fixes_for
from tfkeys.refactor.project import Project


def safely_fixed(analysis: Analysis, path: str, shown: Sequence[Finding]) -> dict[str, str]:
    """The new texts of files. `shown` has one finding for each squiggle in the file.

    A fix must hold for every caller, which is slow to prove. So that starts only once it holds for the first.
    """
    snapshot = analysis._snapshot
    roots = [it.root for it in shown if any(fix.texts for fix in fixes_for(it, Project(snapshot, it.root), True))]
    if not roots:
        return {}

    def in_this_file(findings: list[Finding]) -> list[Finding]:
        return [it for it in findings if path in (it.blame.path, it.call and it.call.path)]

    run = all_fixes(analysis, list(dict.fromkeys(roots)), False, in_this_file)
    # Only this file is being saved, so a fix that also edits another would reach the disk by half.
    return {path: run.changes[path].after} if run.changes.keys() == {path} else {}
