"""Makes the safe fixes of one file, which an editor asks for on every save."""

from collections.abc import Sequence

from tfkeys.checks.model import Finding
from tfkeys.features.analysis import Analysis
from tfkeys.features.fixing import all_fixes, possible_fixes
from tfkeys.refactor.model import SAFE


def safely_fixed(analysis: Analysis, path: str, shown: Sequence[Finding]) -> dict[str, str]:
    """Apply the safe fixes for one file, as an editor does on save, and return its new text by path, or nothing.

    `shown` has one finding for each underline in the file. Verifying a fix is slow, so that starts only for a root in
    which some rewrite proposes a safe one.
    """
    roots = [finding.root for finding in shown if any(fix.safety == SAFE for fix in possible_fixes(analysis, finding))]
    if not roots:
        return {}

    def in_this_file(findings: list[Finding]) -> list[Finding]:
        return [finding for finding in findings if path in (finding.blame.path, finding.call and finding.call.path)]

    run = all_fixes(analysis, list(dict.fromkeys(roots)), False, in_this_file)
    # Only this file is being saved, so a fix that also edits another would reach the disk by half.
    return {path: run.changes[path].after} if run.changes.keys() == {path} else {}
