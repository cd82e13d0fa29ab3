"""Lists every editor command, and every source of quick fixes besides the rewrites."""

from collections.abc import Callable, Iterable, Sequence

from tfkeys.features.data import Finding
from tfkeys.lsp import authoring, changes, correcting, deployments, edits, getting, saving
from tfkeys.lsp.commands import Command, Offer
from tfkeys.lsp.session import Session

COMMANDS: Sequence[Command] = [
    edits.APPLY_EDIT,
    saving.SAVE_EDITED,
    getting.GET,
    deployments.PULL_STATE,
]

# Each is given a finding, on the worker's thread. The menu lists their offers after the finding's fixes.
OFFERS: Sequence[Callable[[Session, Finding], Iterable[Offer]]] = [
    correcting.offers,
    getting.offers,
    authoring.offers,
    changes.offers,
]
