"""The fixes for a finding."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from tfkeys.checks.findings import error_of
from tfkeys.checks.model import Finding
from tfkeys.fixes.model import DISPLAY_ONLY, SAFE, Fix, Proposal, Withheld
from tfkeys.fixes.project import Project
from tfkeys.fixes.rewrites import REWRITES, Rewrite
from tfkeys.fixes.verification import verified
from tfkeys.planning.errors import PlanError
from tfkeys.rules import RULE_FOR
from tfkeys.values.errors import LimitError
from tfkeys.workspace.disk import shown
from tfkeys.workspace.faults import noting_faults


def fixes_for(finding: Finding, project: Project, safe_only: bool = False) -> Iterator[Fix]:
    """Those that can be applied, the best first; then the display-only ones, with advice if there was no other."""
    snapshot = project.snapshot
    error = finding.deployment and error_of(finding, snapshot.plan(finding.deployment), snapshot.documents)
    if not error:
        return
    consequence = f"a fix for {shown(finding.blame.path)}:{finding.blame.line} was not worked out"

    def first_that_works(proposals: Iterable[Proposal]) -> Fix | None:
        with noting_faults(snapshot.faults, consequence):
            return next(filter(None, (verified(proposal, finding, error, project) for proposal in proposals)), None)
        return None

    foreign: list[Proposal] = []
    withheld, any_applies = [], False
    for rewrite in REWRITES.get(error.kind, ()):
        own: list[Proposal] = []
        with noting_faults(snapshot.faults, consequence):
            for proposal in _proposals(rewrite, error, project):
                if isinstance(proposal, Withheld):
                    title = f"Withheld, since {proposal.reason}: {proposal.action}"
                    withheld.append(Fix(title, DISPLAY_ONLY, reason=proposal.reason))
                elif not (safe_only and (proposal.risk or proposal.rekeys)):
                    is_foreign = any(project.why_read_only(edit.span.path) for edit in proposal.edits)
                    (foreign if is_foreign else own).append(proposal)
        fix = first_that_works(own)
        if fix and fix.safety == DISPLAY_ONLY:
            withheld.append(fix)
        elif fix and (fix.safety == SAFE or not safe_only):
            any_applies = True
            yield fix
    if not any_applies:
        yield Fix(RULE_FOR[error.kind].advice(error, finding.blame.path), DISPLAY_ONLY)
    if withheld:
        yield withheld[0]
    elif not any_applies or project.why_read_only(finding.site.path):
        yield from filter(None, [first_that_works(foreign)])


def _proposals(rewrite: Rewrite, error: PlanError, project: Project) -> list[Proposal | Withheld]:
    with suppress(LimitError), error.scope.memo.budget():
        return [_without_idle_edits(it, project) if isinstance(it, Proposal) else it for it in rewrite(error, project)]
    return []


def _without_idle_edits(proposal: Proposal, project: Project) -> Proposal:
    """An edit that changes nothing must not count as touching a file that is not ours."""
    edits = [it for it in proposal.edits if it.text != project.text(it.span.path)[it.span.start : it.span.end]]
    return proposal._replace(edits=edits)
