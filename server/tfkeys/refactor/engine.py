"""The fixes for a finding."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from tfkeys.checks.findings import error_of
from tfkeys.checks.model import Finding
from tfkeys.faults import noting_faults
from tfkeys.paths import real_path, shown
from tfkeys.refactor.calls.ways_around import ways_around
from tfkeys.refactor.model import DISPLAY_ONLY, SAFE, Edit, Fix, Proposal, Withheld, withheld
from tfkeys.refactor.project import Project
from tfkeys.refactor.proof.verification import verified
from tfkeys.refactor.rewrites import REWRITES, Rewrite
from tfkeys.rules import RULE_FOR
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import LimitError


def fixes_for(finding: Finding, project: Project, safe_only: bool = False) -> Iterator[Fix]:
    """Those that can be applied, the best first; then the display-only ones, with advice if there was no other."""
    snapshot = project.snapshot
    error = finding.deployment and error_of(finding, snapshot.plan(finding.deployment))
    if not error:
        return
    consequence = f"a fix for {shown(finding.blame.path)}:{finding.blame.line} was not worked out"

    def outcomes(proposals: Iterable[Proposal | Withheld]) -> Iterator[Fix]:
        """Up to the first that can be applied."""
        for proposal in proposals:
            fix = withheld(*proposal) if isinstance(proposal, Withheld) else None
            with noting_faults(snapshot.faults, consequence):
                fix = verified(proposal, finding, error, project) if isinstance(proposal, Proposal) else fix
            if fix:
                yield fix
                if fix.texts:
                    return

    foreign: list[Proposal] = []
    refused: list[Fix] = []
    any_applies = False
    for rewrite in REWRITES.get(error.kind, ()):
        own: list[Proposal | Withheld] = []
        with noting_faults(snapshot.faults, consequence):
            for proposal in _proposals(rewrite, error, project):
                if isinstance(proposal, Withheld):
                    own.append(proposal)
                elif not (safe_only and (proposal.risk or proposal.rekeys)):
                    is_foreign = any(project.why_read_only(edit.span.path) for edit in proposal.edits)
                    (foreign if is_foreign else own).append(proposal)
        for fix in outcomes(own):
            if not fix.texts:
                refused.append(fix)
            elif fix.safety == SAFE or not safe_only:
                any_applies = True
                yield fix
    ways: list[str] = []
    if error.site and not safe_only:
        with noting_faults(snapshot.faults, consequence), suppress(LimitError), error.scope.memo.budget():
            ways = list(ways_around(error.site, project, any_applies))
    yield from (Fix(way, DISPLAY_ONLY) for way in ways)
    if not any_applies:
        yield Fix(RULE_FOR[error.kind].advice(error, finding.blame.path), DISPLAY_ONLY)
    if refused:
        # One that only waits for a state is the nearest to being made.
        yield max(refused, key=lambda fix: fix.needs_state)
    elif not any_applies:
        yield from islice(outcomes(foreign), 1)


def _proposals(rewrite: Rewrite, error: PlanError, project: Project) -> list[Proposal | Withheld]:
    with suppress(LimitError), error.scope.memo.budget():
        return [_without_idle_edits(it, project) if isinstance(it, Proposal) else it for it in rewrite(error, project)]
    return []


def _without_idle_edits(proposal: Proposal, project: Project) -> Proposal:
    """An edit that changes nothing must not count as touching a file that is not ours."""
    edits = [it for it in proposal.edits if it.text != project.text(it.span.path)[it.span.start : it.span.end]]
    return proposal._replace(edits=[it for it in edits if not _repeats_through_a_link(it, edits)])


def _repeats_through_a_link(edit: Edit, edits: Collection[Edit]) -> bool:
    """Two roots that share a file each propose its edit."""
    target = real_path(edit.span.path)
    return target != edit.span.path and Edit(edit.span._replace(path=target), edit.text) in edits
