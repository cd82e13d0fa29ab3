"""Fixes, as the new texts of files."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tfkeys.api.analysis import Analysis
from tfkeys.checks.ignores import ignore_comment
from tfkeys.checks.model import Finding
from tfkeys.fixes import engine
from tfkeys.fixes.fix_all import fix_all
from tfkeys.fixes.model import Fix
from tfkeys.fixes.project import Project
from tfkeys.rules import RULES
from tfkeys.syntax.lines import newline_of
from tfkeys.syntax.second_opinion import breaks_syntax
from tfkeys.workspace.disk import InputError, shown
from tfkeys.workspace.writing import Change, write_all


class FixRun(NamedTuple):
    made: Sequence[tuple[Finding, Fix]]
    changes: Mapping[str, Change]


def fixes_for(analysis: Analysis, finding: Finding) -> list[Fix]:
    """Those that can be applied, the best first; then advice, and those that are withheld."""
    return list(engine.fixes_for(finding, Project(analysis._workspace)))


def all_fixes(
    analysis: Analysis, roots: Sequence[str], unsafe: bool, wanted: Callable[[list[Finding]], list[Finding]]
) -> FixRun:
    """Every fix of the findings that `wanted` picks. Nothing is written, and the analysis stays as it is."""
    made = fix_all(analysis._workspace, roots, unsafe, wanted)
    texts = {path: text for _, fix in made for path, text in fix.texts.items()}
    return FixRun(made, {path: Change(analysis.lines(path).text, text) for path, text in texts.items()})


def require_states(analysis: Analysis) -> None:
    """Without its state, a fix would change keys and write no moved blocks. Raises InputError."""
    for root in analysis.roots if analysis.recipe.options.states else ():
        analysis._workspace.root(root).states(with_local=False)


def write(analysis: Analysis, changes: Mapping[str, Change]) -> None:
    """All of them or none. Raises InputError."""
    for path, change in changes.items():
        if breaks_syntax(change.before or "", change.after):
            raise InputError(f"python-hcl2 cannot read the fixed {shown(path)}, so nothing was written; see --diff")
    write_all(changes)
    for path in changes:
        analysis.file_changed(path)


def with_ignore_comment(analysis: Analysis, finding: Finding) -> str | None:
    """The blamed file's text, with a comment that ignores the finding. None if it cannot have one."""
    blame = finding.blame
    if not RULES[finding.code].can_ignore or blame.path.endswith(".json") or analysis.is_downloaded(blame.path):
        return None
    lines = analysis.lines(blame.path)
    start, indent = lines.start(blame.line - 1), blame.text[: len(blame.text) - len(blame.text.lstrip())]
    return lines.text[:start] + indent + ignore_comment(finding.code) + newline_of(lines.text) + lines.text[start:]
