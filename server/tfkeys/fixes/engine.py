"""The fixes for a finding."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from tfkeys.checks.model import Finding
from tfkeys.fixes.advice import advice_for
from tfkeys.fixes.model import DISPLAY_ONLY, SAFE, Fix, Project, Proposal
from tfkeys.fixes.rewrites import (
    collections,
    depends_on,
    echoed_attribute,
    hidden_keys,
    known_presence,
    lost_length,
    rekey_loop,
    secret_keys,
    static_keys,
)
from tfkeys.fixes.verification import verified
from tfkeys.planning.sites import up_to_date
from tfkeys.values.errors import LimitError

# For each rule, the rewrites that disturb least come first.
_UNKNOWN = (lost_length, depends_on, hidden_keys, echoed_attribute, known_presence, static_keys, rekey_loop)
_REWRITES = {
    "unknown-for-each": _UNKNOWN,
    "unknown-count": _UNKNOWN,
    "unknown-enabled": _UNKNOWN,
    "sensitive-keys": (secret_keys,),
    "invalid-for-each": (collections,),
    "invalid-count": (collections,),
}


def proposals_for(finding: Finding, project: Project) -> list[list[Proposal]]:
    """For each rewrite, its alternatives. They are text alone, so they outlast any trial of another."""
    found: list[list[Proposal]] = []
    if site := finding.judged:
        proposers = [rewrite.propose for rewrite in _REWRITES.get(finding.code, ())]
        # People read terraform_data's output in order to wait for it, so undoing that comes last.
        for propose in (*proposers, partial(echoed_attribute.propose, waiting=True)):
            with suppress(LimitError), site.scope.memo.budget():
                found.append([_without_idle_edits(it, project) for it in propose(site, project)])
    return found


def _without_idle_edits(proposal: Proposal, project: Project) -> Proposal:
    """An edit that changes nothing must not count as touching a file that is not ours."""
    edits = [it for it in proposal.edits if it.text != project.text(it.span.path)[it.span.start : it.span.end]]
    return proposal._replace(edits=edits)


def fixes_for(finding: Finding, project: Project, safe_only: bool = False) -> Iterator[Fix]:
    """Those that can be applied, the best first; then the display-only ones, with advice if there was no other."""
    finding = finding._replace(judged=finding.judged and up_to_date(finding.judged))
    advice = advice_for(finding)
    own: list[list[Proposal]] = []
    foreign: list[Proposal] = []
    for alternatives in proposals_for(finding, project):
        wanted = [it for it in alternatives if not (safe_only and (it.risk or it.rekeys))]
        own.append([it for it in wanted if not any(project.why_read_only(edit.span.path) for edit in it.edits)])
        foreign += [it for it in wanted if it not in own[-1]]

    def first_that_works(proposals: list[Proposal]) -> Fix | None:
        return next(filter(None, (verified(proposal, finding, project) for proposal in proposals)), None)

    withheld, any_applies = [], False
    for fix in filter(None, map(first_that_works, own)):
        if fix.safety == DISPLAY_ONLY:
            withheld.append(fix)
        elif fix.safety == SAFE or not safe_only:
            any_applies = True
            yield fix
    if advice and not any_applies:
        yield Fix(advice, DISPLAY_ONLY)
    if withheld:
        yield withheld[0]
    elif not any_applies or project.why_read_only(finding.site.path):
        yield from filter(None, [first_that_works(foreign)])
