"""The refactoring "Convert count to for_each"."""

from collections.abc import Iterator
from functools import partial

from tfkeys.features.analysis import Analysis
from tfkeys.features.converting import count_to_for_each
from tfkeys.features.states import as_if_not_deployed, roots_to_pull, without_a_state
from tfkeys.lsp.commands import Offer
from tfkeys.lsp.deployments import pull_offer, ways_on

_TITLE = "Convert count to for_each"


def conversions(analysis: Analysis, path: str, lines: range, verifies_later: bool) -> Iterator[Offer]:
    """Yield the menu entries for converting the `count` on these lines to `for_each`."""

    def offer(assuming: Analysis) -> Offer:
        if verifies_later:
            return Offer(_TITLE, verify=partial(count_to_for_each, assuming, path, lines))
        verified = fix if assuming is analysis else count_to_for_each(assuming, path, lines)
        return Offer(_TITLE, texts=verified.texts if verified else {})

    fix = count_to_for_each(analysis, path, lines, verifies=not verifies_later)
    if fix is None:
        return
    if fix.reason and not fix.needs_state:
        yield Offer(_TITLE, reason=fix.reason)
    elif fix.needs_state or (verifies_later and without_a_state(analysis, [], path)):
        pull = None
        if roots_to_pull(analysis, [], path):
            line = next(at for at in lines if count_to_for_each(analysis, path, range(at, at + 1), verifies=False))
            pull = pull_offer(_TITLE, path, line + 1, fix.action)
        yield from ways_on(without_a_state(analysis, [], path), pull, offer(as_if_not_deployed(analysis)))
    elif fix.texts and not fix.moved_blocks:
        yield Offer(f"{_TITLE}, with no moved blocks", texts=fix.texts)
    else:
        yield offer(analysis)
