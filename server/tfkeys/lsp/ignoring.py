"""The quick fix that writes an ignore comment."""

from collections.abc import Iterator, Sequence

from tfkeys.features.data import Finding, Fix
from tfkeys.features.fixing import with_ignore_comment
from tfkeys.lsp.commands import Offer
from tfkeys.lsp.session import Session


def offers(session: Session, finding: Finding, fixes: Sequence[Fix]) -> Iterator[Offer]:
    if text := with_ignore_comment(session.analysis, finding):
        yield Offer(f"Ignore this {finding.code}", texts={finding.blame.path: text}, placeholder="reason")
