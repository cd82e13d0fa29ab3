"""The quick fix for a slip, such as a misspelt name."""

from collections.abc import Iterator

from tfkeys.features.corrections import correction_for
from tfkeys.features.data import Finding
from tfkeys.lsp.commands import Offer
from tfkeys.lsp.session import Session


def offers(session: Session, finding: Finding) -> Iterator[Offer]:
    """Yield the quick fix that corrects a slip such as a misspelt name, if the finding has one."""
    if correction := correction_for(session.analysis, finding):
        yield Offer(correction.title, texts={correction.path: correction.text}, is_preferred=True)
