"""The quick fix that writes an ignore comment."""

from collections.abc import Iterator

from tfkeys.features.data import Finding
from tfkeys.features.fixing import with_ignore_comment
from tfkeys.lsp.commands import Offer
from tfkeys.lsp.session import Session


def offers(session: Session, finding: Finding) -> Iterator[Offer]:
    """Yield the quick fix that writes an ignore comment for the finding, if one can be written."""
    if text := with_ignore_comment(session.analysis, finding):
        yield Offer(f"Ignore this {finding.code}", texts={finding.blame.path: text}, placeholder="reason")
