"""Finds the fixes for one finding, either cheaply for a report or a menu, or verified so that they can be made."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress

from tfkeys.checks.findings import error_of
from tfkeys.checks.model import Finding
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.edit.editor import Editor
from tfkeys.edit.printer import CannotWrite
from tfkeys.faults import noting_faults
from tfkeys.paths import shown
from tfkeys.refactor.calls.other_input import other_input_for
from tfkeys.refactor.calls.upgrades import upgrades_for
from tfkeys.refactor.catalogue import FOLLOWERS, REWRITES, Rewrite
from tfkeys.refactor.completion import with_followers, with_same_waits
from tfkeys.refactor.model import (
    DISPLAY_ONLY,
    SAFE,
    UNSAFE,
    DoesNotApply,
    Fix,
    PossibleFix,
    Proposal,
    Unsafe,
    title_of,
    withheld,
)
from tfkeys.refactor.project import Project
from tfkeys.refactor.verify.verification import Cure, verify
from tfkeys.rules import RULE_FOR
from tfkeys.validation.sites import Site
from tfkeys.values.errors import LimitError


def possible_fixes(finding: Finding, snapshot: Snapshot, searching: bool = False) -> Iterator[PossibleFix]:
    """Yield the fixes that the rewrites propose for a finding, the best first.

    Nothing is verified, so `verified_fix` may yet withhold each. It asks the rewrites that need no trial plans or, with
    `searching`, only those that do.
    """
    error = finding.deployment and error_of(finding, snapshot.plan(finding.deployment))
    if not (finding.deployment and error and error.site):
        return
    project = Project(snapshot, only_in=snapshot.plan(finding.deployment))
    for rewrite in REWRITES.get(error.kind, ()):
        proposals = () if rewrite.searches != searching else _proposals(rewrite, error.site, finding, project)
        for proposal in proposals:
            if isinstance(proposal, Proposal) and _looks_possible(proposal, project):
                risk = "changes instance keys" if proposal.rekeys else proposal.risk
                title = title_of(proposal.action, risk)
                yield PossibleFix(
                    rewrite.name, title, UNSAFE if risk else SAFE, proposal.action, proposal.details, proposal.rekeys
                )
                break


def _looks_possible(proposal: Proposal, project: Project) -> bool:
    paths = proposal.edit.paths if isinstance(proposal.edit, Editor) else proposal.edit.texts
    if paths and not any(map(project.why_read_only, paths)):
        with suppress(LimitError), project.snapshot.memo.budget():
            return not any(claim.doubt(project) for claim in proposal.relies_on)
    return False


def verified_fix(finding: Finding, project: Project, chosen: PossibleFix) -> Fix:
    """Build and verify the edit for one chosen fix.

    If it fails verification, the result has a `reason` and no texts.
    """
    tried = [
        fix
        for cure in _cure_for(finding, project)
        for rewrite in REWRITES.get(cure.error.kind, ())
        if rewrite.name == chosen.rewrite
        for fix in _outcomes(rewrite, cure, finding, project)
    ]
    if not tried:
        return withheld(chosen.action, Unsafe("tfkeys tried this fix, and the error would still be there after it."))
    return tried[-1] if tried[-1].texts else _nearest_to_being_made(tried)


def fixes_for(finding: Finding, project: Project, safe_only: bool = False) -> Iterator[Fix]:
    """Yield every fix that passes verification, the best first. Then advice, and one fix that is withheld."""
    for cure in _cure_for(finding, project):
        refused, any_applies = [], False
        for rewrite in REWRITES.get(cure.error.kind, ()):
            for fix in _outcomes(rewrite, cure, finding, project, safe_only):
                if not fix.texts:
                    refused.append(fix)
                elif fix.safety == SAFE or not safe_only:
                    any_applies = True
                    yield fix
        if cure.error.site and not safe_only:
            yield from (Fix(way, DISPLAY_ONLY) for way in _ways_around(cure.error.site, finding, project, any_applies))
        if not any_applies:
            yield Fix(RULE_FOR[cure.error.kind].advice(cure.error, finding.blame.path), DISPLAY_ONLY)
        if refused := [fix for fix in refused if not (any_applies and fix.is_elsewhere)]:
            yield _nearest_to_being_made(refused)


def _nearest_to_being_made(refused: Sequence[Fix]) -> Fix:
    return max(refused, key=lambda fix: (fix.needs_state, not fix.is_elsewhere))


def _cure_for(finding: Finding, project: Project) -> list[Cure]:
    """Return the plan error and deployment behind a finding, as a list of one.

    It is empty if the finding is no plan error.
    """
    error = finding.deployment and error_of(finding, project.snapshot.plan(finding.deployment))
    return [Cure(error, finding.deployment)] if finding.deployment and error else []


def _outcomes(
    rewrite: Rewrite, cure: Cure, finding: Finding, project: Project, safe_only: bool = False
) -> Iterator[Fix]:
    """Verify a rewrite's proposals in turn, and yield each as a fix or as a withheld one, stopping at the first
    that passes.
    """
    site, tried = cure.error.site, []
    if not site:
        return
    for proposal in _proposals(rewrite, site, finding, project):
        fix = None
        if isinstance(proposal, Unsafe):
            fix = withheld(rewrite.action, proposal)
        elif site and not (safe_only and (proposal.risk or proposal.rekeys)):
            with _noting_faults(finding, project), suppress(DoesNotApply, CannotWrite, LimitError):
                with project.snapshot.memo.budget():
                    whole = with_same_waits(proposal, site, project)
                    # A rewrite's styles often come to the same text.
                    if whole.edited().texts in tried:
                        continue
                    tried.append(whole.edited().texts)
                    whole = with_followers(whole, site, project) if rewrite in FOLLOWERS else whole
                fix = verify(whole, project, cure)
        if fix:
            yield fix
            if fix.texts:
                return


def _proposals(rewrite: Rewrite, site: Site, finding: Finding, project: Project) -> Iterator[Proposal | Unsafe]:
    """Yield a rewrite's proposals one at a time. If the rewrite gives up as unsafe, that reason is yielded last."""
    proposals = iter(rewrite.propose(site, project))
    while True:
        found: Proposal | Unsafe | None = None
        with _noting_faults(finding, project), suppress(DoesNotApply, CannotWrite, LimitError):
            try:
                with project.snapshot.memo.budget():
                    found = next(proposals, None)
            except Unsafe as unsafe:
                found = unsafe
        if found is None:
            return
        yield found


def _ways_around(site: Site, finding: Finding, project: Project, has_fix: bool) -> list[str]:
    """Return advice on other ways round an error, such as an upgrade.

    There is none if the user's own code has a fix.
    """
    ways: list[str] = []
    if not has_fix or project.why_read_only(site.attribute.anchor.path):
        with _noting_faults(finding, project), suppress(LimitError), project.snapshot.memo.budget():
            if (found := other_input_for(site, project)) and not (has_fix and found[0].keeps_block):
                ways.append(f"The module has another input for this. {found[0].described(found[1])}")
            ways += upgrades_for(site, has_fix)
    return ways


def _noting_faults(finding: Finding, project: Project) -> AbstractContextManager[None]:
    consequence = f"a fix for {shown(finding.blame.path)}:{finding.blame.line} was not worked out"
    return noting_faults(project.snapshot.faults, consequence)
