"""Advice, which a person must carry out, and so is listed after all that the editor can do."""

from collections.abc import Iterator, Sequence

from tfkeys.features.data import Finding, Fix
from tfkeys.lsp.commands import Offer
from tfkeys.lsp.session import Session


def offers(session: Session, finding: Finding, fixes: Sequence[Fix]) -> Iterator[Offer]:
    yield from (Offer(f"Advice: {fix.title}") for fix in fixes if not (fix.texts or fix.reason))
