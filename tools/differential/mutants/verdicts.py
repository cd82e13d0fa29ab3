"""What the engine and tfkeys say of one mutant, and whether they agree."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from tfkeys.syntax.files import parse_file
from tools.differential.mutants.mutations import Mutant

# These have an address, but come from the schema alone and not from a validation function of the provider.
_FROM_A_SCHEMA = re.compile(
    r"Value for unconfigurable attribute|Invalid Configuration for Read-Only Attribute|Invalid use of ephemeral"
    r"|Missing Configuration for Required Attribute|Missing required argument: The argument \S+ is required"
)
# The provisioners have validation functions too, and their errors have no address.
_OF_A_PROVISIONER = re.compile(
    r"Invalid \S+ provisioner configuration|(?:Cannot set both|Must provide one of) 'source'"
)
_NOT_IN_THE_MIRROR = re.compile(r"Failed to query available provider packages.*was not found in any", re.DOTALL)


class Complaint(NamedTuple):
    """An error of the engine or of tfkeys."""

    # From the top of the mutant. Empty for an error that has no place, such as a cycle.
    file: str
    line: int
    message: str
    is_from_a_provider: bool = False


class Trial(NamedTuple):
    mutant: Mutant
    # The errors of `init` or, if that passes, of `validate`.
    in_validation: Sequence[Complaint]
    # The engine plans a mutant only if it is valid and tfkeys has an error for it.
    in_plan: Sequence[Complaint]
    # Each error of tfkeys, at its own place and at the one that it is blamed on.
    reported: Sequence[Complaint]


class Verdict(Enum):
    FOUND = "rejected by both"
    MISSED = "missed"
    VALID = "accepted by both"
    FOUND_EARLY = "rejected by tfkeys and by the plan, but not by validate"
    FALSE_ERROR = "false error"
    OUT_OF_SCOPE = "rejected only by a provider's own validation, or for a provider that the mirror lacks"


def verdict_of(trial: Trial) -> Verdict:
    if not trial.in_validation:
        if not trial.reported:
            return Verdict.VALID
        return Verdict.FOUND_EARLY if _is_any_reported(trial, trial.in_plan) else Verdict.FALSE_ERROR
    in_scope = [complaint for complaint in trial.in_validation if _is_in_scope(complaint)]
    if not in_scope:
        return Verdict.OUT_OF_SCOPE
    return Verdict.FOUND if _is_any_reported(trial, in_scope) else Verdict.MISSED


def _is_in_scope(complaint: Complaint) -> bool:
    if complaint.is_from_a_provider:
        return _FROM_A_SCHEMA.match(complaint.message) is not None
    return not (_NOT_IN_THE_MIRROR.match(complaint.message) or _OF_A_PROVISIONER.match(complaint.message))


def _is_any_reported(trial: Trial, complaints: Sequence[Complaint]) -> bool:
    """Whether tfkeys has an error in the same top-level block as one of these. One without a place matches any."""
    blocks = {_block_of(trial.mutant, complaint) for complaint in trial.reported}
    return bool(blocks) and any(not other.file or _block_of(trial.mutant, other) in blocks for other in complaints)


def _block_of(mutant: Mutant, complaint: Complaint) -> tuple[str, int]:
    """The file, and how many top-level blocks start at or before the line. A file that does not parse is one block."""
    text = mutant.files.get(complaint.file, "")
    parsed = parse_file(complaint.file, text)
    starts = [] if parsed.problems else [block.place.span.start for block in parsed.body.blocks]
    return complaint.file, sum(text.count("\n", 0, start) < complaint.line for start in starts)
