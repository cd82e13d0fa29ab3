"""Every command, and every source of quick fixes besides the rewrites."""

from collections.abc import Callable, Iterable, Sequence

from tfkeys.features.data import Finding, Fix
from tfkeys.lsp import advice, authoring, changes, correcting, deployments, edits, getting, ignoring, saving
from tfkeys.lsp.commands import Command, Offer
from tfkeys.lsp.session import Session

COMMANDS: Sequence[Command] = [
    edits.APPLY_EDIT,
    saving.SAVE_EDITED,
    getting.GET,
    deployments.PULL_STATE,
]

# Each is given a finding and its fixes, on the worker's thread. The menu lists their offers after those fixes.
OFFERS: Sequence[Callable[[Session, Finding, Sequence[Fix]], Iterable[Offer]]] = [
    correcting.offers,
    getting.offers,
    authoring.offers,
    changes.offers,
    advice.offers,
    ignoring.offers,
]
