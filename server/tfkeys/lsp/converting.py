"""The refactoring "Convert count to for_each"."""

from collections.abc import Iterator

from tfkeys.features.converting import count_to_for_each
from tfkeys.features.states import unsettled_deployments
from tfkeys.lsp import deployments
from tfkeys.lsp.commands import Offer
from tfkeys.lsp.session import Session

_TITLE = "Convert count to for_each"


def conversions(session: Session, path: str, lines: range) -> Iterator[Offer]:
    if fix := count_to_for_each(session.analysis, path, lines):
        title = f"{_TITLE}, with no moved blocks" if fix.texts and not fix.moved_blocks else _TITLE
        yield Offer(title, texts=fix.texts, reason=fix.reason and f"Withheld, since {fix.reason}")
        if fix.needs_state:
            unsettled = unsettled_deployments(session.analysis, [], path)
            yield from deployments.ways_on(unsettled, session.analysis.roots_using(path)[0], path)
