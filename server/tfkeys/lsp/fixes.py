"""Builds the entries of the editor's quick-fix menu for the fixes of a finding.

Verifying a fix plans every deployment that it reaches, which can take seconds. An editor that has `codeAction/resolve`
is therefore offered the fixes that look possible, and only the one that the user chooses is verified.
"""

from collections.abc import Iterator
from functools import partial

from tfkeys.features.analysis import Analysis
from tfkeys.features.data import SAFE, Finding
from tfkeys.features.fixing import fixes_for, fixes_for_a_menu, verified_fix
from tfkeys.features.states import as_if_not_deployed, roots_to_pull, without_a_state
from tfkeys.lsp.commands import Offer
from tfkeys.lsp.deployments import pull_offer, same_fix, ways_on


def fix_offers(analysis: Analysis, finding: Finding, verifies_later: bool) -> Iterator[Offer]:
    """Yield the menu entries for a finding's fixes, the best first.

    Advice comes last, and only once it is known that there is nothing else.
    """
    possible = fixes_for_a_menu(analysis, finding) if verifies_later else []
    if not possible:
        yield from _verified(analysis, finding)
    for position, fix in enumerate(possible):
        if fix.rekeys and (lacking := without_a_state(analysis, [finding])):
            verify = partial(verified_fix, as_if_not_deployed(analysis), finding, fix)
            yield from ways_on(lacking, _pulling(analysis, finding, fix.action), Offer(fix.action, verify=verify))
        else:
            verify = partial(verified_fix, analysis, finding, fix)
            is_safe = fix.safety == SAFE
            yield Offer(fix.title, verify=verify, is_preferred=is_safe and position == 0, looks_safe=is_safe)


def _verified(analysis: Analysis, finding: Finding) -> Iterator[Offer]:
    fixes = fixes_for(analysis, finding)
    for position, fix in enumerate(fixes):
        if fix.needs_state:
            assuming = same_fix(fix.action, fixes_for(as_if_not_deployed(analysis), finding))
            undeployed = Offer(fix.action, texts=assuming.texts if assuming else {})
            yield from ways_on(
                without_a_state(analysis, [finding]), _pulling(analysis, finding, fix.action), undeployed
            )
        elif fix.texts or fix.reason:
            yield Offer(
                fix.title, texts=fix.texts, reason=fix.reason, is_preferred=position == 0 and fix.safety == SAFE
            )
    yield from (Offer(f"Advice: {fix.title}") for fix in fixes if not (fix.texts or fix.reason))


def _pulling(analysis: Analysis, finding: Finding, action: str) -> Offer | None:
    if not roots_to_pull(analysis, [finding]):
        return None
    return pull_offer(f"{action} with moved blocks", finding.blame.path, finding.blame.line, action, finding.code)
