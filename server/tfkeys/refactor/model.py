"""What a rewrite proposes, and the fix that it may become."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import InstanceAddress
from tfkeys.engines import Engine
from tfkeys.syntax.places import Span

SAFE, UNSAFE, DISPLAY_ONLY = "safe", "unsafe", "display-only"


class Edit(NamedTuple):
    span: Span
    text: str


class Proposal(NamedTuple):
    action: str
    edits: Sequence[Edit]
    # What it changes besides the error. With neither this nor new keys, it is safe.
    risk: str = ""
    rekeys: bool = False
    # The resources, without instance keys, that something will no longer wait for. `risk` must say so.
    stops_waiting_for: Collection[InstanceAddress] = ()
    # The release that the edits ask for, if they raise `required_version`.
    engine: Engine | None = None
    # True if the old keys are positions, which need no state. A root that has none then gets `moved` blocks too.
    knows_old_keys: bool = False


class Withheld(NamedTuple):
    """A rewrite that would cure the error, but could do harm here."""

    action: str
    reason: str


class Fix(NamedTuple):
    title: str
    safety: str
    # Each file's whole new text. Empty for a display-only fix.
    texts: Mapping[str, str] = {}
    # For a fix that is withheld: why, and what would unlock it. Advice has none.
    reason: str = ""
    # Whether all that withholds it is a deployment whose state tfkeys does not have.
    needs_state: bool = False
    # What it would do, if it were not withheld.
    action: str = ""
    # How many `moved` blocks it writes.
    moved_blocks: int = 0


def withheld(action: str, reason: str) -> Fix:
    return Fix(f"Withheld, since {reason}: {action}", DISPLAY_ONLY, reason=reason, action=action)
