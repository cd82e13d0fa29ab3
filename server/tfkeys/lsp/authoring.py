"""Offers the quick fix for a `fragile-input` hint."""

from collections.abc import Iterator

from tfkeys.features.data import Finding
from tfkeys.features.inputs import fix_for_hint
from tfkeys.lsp.commands import Offer
from tfkeys.lsp.session import Session


def offers(session: Session, finding: Finding) -> Iterator[Offer]:
    """Yield the quick fix for a `fragile-input` hint, if it has one."""
    if fix := fix_for_hint(session.analysis, finding):
        yield Offer(fix.title, texts=fix.texts, reason=fix.reason, is_preferred=bool(fix.texts))
