"""The refactoring "Convert count to for_each"."""

from collections.abc import Iterator

from tfkeys.features.converting import count_to_for_each
from tfkeys.features.states import as_if_not_deployed, roots_to_pull
from tfkeys.lsp.commands import Offer
from tfkeys.lsp.deployments import IF_NOT_DEPLOYED, PULL_STATE
from tfkeys.lsp.session import Session

_TITLE = "Convert count to for_each"


def conversions(session: Session, path: str, lines: range) -> Iterator[Offer]:
    analysis = session.analysis
    fix = count_to_for_each(analysis, path, lines)
    if fix and fix.needs_state:
        if roots_to_pull(analysis, [], path):
            line = next(line for line in lines if count_to_for_each(analysis, path, range(line, line + 1)))
            yield Offer("Pull the state, and convert count to for_each", PULL_STATE, [path, line + 1, fix.action])
        if (assuming := count_to_for_each(as_if_not_deployed(analysis), path, lines)) and assuming.texts:
            yield Offer(f"{_TITLE} {IF_NOT_DEPLOYED}", texts=assuming.texts)
    if fix:
        title = f"{_TITLE}, with no moved blocks" if fix.texts and not fix.moved_blocks else _TITLE
        yield Offer(title, texts=fix.texts, reason=fix.reason)
