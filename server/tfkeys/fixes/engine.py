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
                found.append(list(propose(site, project)))
    return found


def fixes_for(finding: Finding, project: Project, safe_only: bool = False) -> Iterator[Fix]:
    """Those that can be applied, the best first; then the display-only ones, with advice if there was no other."""
    finding = finding._replace(judged=finding.judged and up_to_date(finding.judged))
    advice, shown, any_applies = advice_for(finding), [], False
    for alternatives in proposals_for(finding, project):
        wanted = (it for it in alternatives if not (safe_only and (it.risk or it.rekeys)))
        fix = next(filter(None, (verified(proposal, finding, project) for proposal in wanted)), None)
        if fix and fix.safety == DISPLAY_ONLY:
            shown.append(fix)
        elif fix and (fix.safety == SAFE or not safe_only):
            any_applies = True
            yield fix
    if advice and not any_applies:
        yield Fix(advice, DISPLAY_ONLY)
    yield from shown[:1]
