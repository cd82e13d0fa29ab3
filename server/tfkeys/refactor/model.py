"""Defines what a rewrite proposes, the two ways in which it can give up, and the fix that the user is offered."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tfkeys.config.addresses import Address, InstanceAddress
from tfkeys.engines import Engine
from tfkeys.evaluation.scopes import RootInput

if TYPE_CHECKING:
    from tfkeys.edit.editor import Edited, Editor
    from tfkeys.semantics.claims import Claim

SAFE, UNSAFE, DISPLAY_ONLY = "safe", "unsafe", "display-only"
# A definition as it is written: the folder of its module, and its address there.
Declared = tuple[str, Address]


class DoesNotApply(Exception):
    """Raised by a rewrite when the code is not of the shape that it handles. The user is not told."""


class Unsafe(Exception):
    """Raised when a fix could do harm, and must be withheld.

    The message tells the user why, and never shows a value.
    """

    def __init__(self, reason: str, needs_state: bool = False, is_elsewhere: bool = False) -> None:
        """Record the reason for withholding a fix. `Fix` explains `needs_state` and `is_elsewhere`."""
        super().__init__(reason)
        self.needs_state = needs_state
        self.is_elsewhere = is_elsewhere


class Renaming(NamedTuple):
    """The old and the new address of a definition that is renamed in the module in `folder`."""

    folder: str
    old: Address
    new: Address


class Proposal(NamedTuple):
    """An edit that a rewrite suggests as a fix. It is not made until `refactor.verify` has checked it."""

    # What it does, as the start of a title: "Use static keys".
    action: str
    # The changes. They are turned into text only when the proposal is verified.
    edit: Editor | Edited
    relies_on: Sequence[Claim] = ()
    # What it changes or assumes besides curing the error, in a few words. With no risk and no new keys, it is safe.
    risk: str = ""
    # Whole sentences that explain the edit and its risk.
    details: str = ""

    # The rest tells the verification which differences are meant.
    rekeys: bool = False
    renames: Renaming | None = None
    # The resources, without instance keys, that something will no longer wait for.
    stops_waiting_for: Collection[InstanceAddress] = ()
    # The release that the edit asks for, if it raises `required_version`.
    engine: Engine | None = None
    # The resources that get an argument such as `triggers_replace`, which would replace a deployed instance once.
    adds_triggers_to: Collection[Declared] = ()
    # For an edit to a module's interface with no caller at hand: the module's folder. It is then verified by itself.
    for_callers_of: str | None = None
    # Pairs of inputs for that module: what a caller passes today, and what means the same after the edit.
    equal_inputs: Sequence[tuple[Mapping[str, RootInput], Mapping[str, RootInput]]] = ()

    def edited(self) -> Edited:
        """Return the new text of each file that this proposal changes. Raises CannotWrite."""
        return self.edit if isinstance(self.edit, tuple) else self.edit.result()


class PossibleFix(NamedTuple):
    """A fix that a rewrite proposes, and that has not been verified."""

    # The name of the rewrite.
    rewrite: str
    title: str
    safety: str
    action: str
    details: str
    # Whether it changes instance keys, and so needs the state of each deployment.
    rekeys: bool = False


class Fix(NamedTuple):
    """A verified edit, one that is withheld, or a piece of advice."""

    # What it does and then its risk, such as "Use static keys (moves 4 instances)".
    title: str
    safety: str
    # Each file's whole new text. Empty unless it is verified.
    texts: Mapping[str, str] = {}
    # For a fix that is withheld: why, and what would unlock it. Advice has none.
    reason: str = ""
    # Whether all that withholds it is a deployment whose state tfkeys does not have.
    needs_state: bool = False
    # The title without the risk.
    action: str = ""
    details: str = ""
    # How many `moved` blocks it writes.
    moved_blocks: int = 0
    # Whether it is withheld because it would change a file that tfkeys does not edit, such as a downloaded one.
    is_elsewhere: bool = False


def title_of(action: str, risk: str) -> str:
    return f"{action} ({risk})" if risk else action


def withheld(action: str, unsafe: Unsafe) -> Fix:
    """Return a fix that makes no edit, and only tells the user why it is withheld."""
    reason = str(unsafe)
    risk = "needs the state" if unsafe.needs_state else "withheld"
    return Fix(
        title_of(action, risk), DISPLAY_ONLY, {}, reason, unsafe.needs_state, action, reason, 0, unsafe.is_elsewhere
    )
