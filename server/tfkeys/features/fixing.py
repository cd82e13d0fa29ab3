"""Produces the fixes for findings, as the new texts of the files that they change."""

from collections.abc import Callable, Mapping, Sequence

from tfkeys.checks.ignores import ignore_comment, lines_with_heredocs
from tfkeys.checks.model import Finding
from tfkeys.features.analysis import Analysis
from tfkeys.files.writing import FileChange, write_all
from tfkeys.paths import real_path
from tfkeys.refactor import engine
from tfkeys.refactor.fix_all import FixRun, fix_all
from tfkeys.refactor.model import Fix, PossibleFix
from tfkeys.refactor.project import Project
from tfkeys.rules import RULES
from tfkeys.syntax.lines import newline_of


def possible_fixes(analysis: Analysis, finding: Finding) -> list[PossibleFix]:
    """Return the fixes that might apply to a finding, best first.

    They are not verified, so this is quick enough for a menu.
    """
    return list(engine.possible_fixes(finding, analysis._snapshot))


def fixes_for_a_menu(analysis: Analysis, finding: Finding) -> list[PossibleFix]:
    """Return a finding's unverified fixes for an editor's menu, including those that take a search to find.

    The list is empty if only `fixes_for`, which verifies them, can tell whether there is a fix.
    """
    quick = possible_fixes(analysis, finding)
    return quick and [*quick, *engine.possible_fixes(finding, analysis._snapshot, searching=True)]


def verified_fix(analysis: Analysis, finding: Finding, chosen: PossibleFix) -> Fix:
    """Build and verify the edit for one chosen fix.

    If it fails verification, the result has a `reason` and no texts.
    """
    return engine.verified_fix(finding, Project(analysis._snapshot), chosen)


def fixes_for(analysis: Analysis, finding: Finding) -> list[Fix]:
    """Return every fix that passes verification, the best first. Then advice, and one fix that is withheld."""
    return list(engine.fixes_for(finding, Project(analysis._snapshot)))


def all_fixes(
    analysis: Analysis, roots: Sequence[str], unsafe: bool, wanted: Callable[[list[Finding]], list[Finding]]
) -> FixRun:
    """Work out the fixes for all the findings that `wanted` picks, and return the changes. Nothing is written."""
    return fix_all(analysis._snapshot, roots, unsafe, wanted)


def write(analysis: Analysis, changes: Mapping[str, FileChange]) -> None:
    """Write the changes to the user's files, all of them or none, and update the analysis. Raises InputError."""
    write_all(changes)
    analysis.look_at_disk([*changes, *map(real_path, changes)])


def with_ignore_comment(analysis: Analysis, finding: Finding) -> str | None:
    """Return the file's text with a `tfkeys-ignore` comment added above a finding, or None if it cannot have one."""
    blame = finding.blame
    if not RULES[finding.code].can_ignore or blame.path.endswith(".json") or analysis.is_downloaded(blame.path):
        return None
    lines, file = analysis.lines(blame.path), analysis._snapshot.files.parsed(blame.path)
    # Inside a heredoc, the comment would become a line of the user's script.
    line = lines_with_heredocs(file, lines, blame.line).start if file else blame.line
    start, text = lines.start(line - 1), lines.line(line - 1)
    indent = text[: len(text) - len(text.lstrip())]
    return lines.text[:start] + indent + ignore_comment(finding.code) + newline_of(lines.text) + lines.text[start:]
