"""Chooses which of a plan's errors to report as findings."""

from collections.abc import Iterable, Sequence

from tfkeys.evaluation.scopes import Module
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind
from tfkeys.values.provenance import CauseKind

# An opaque value of these kinds is a gap in what we know, not an input, so it is no reason to warn.
_GAPS = (CauseKind.FAILED, CauseKind.UNSUPPORTED, CauseKind.LIMIT, CauseKind.NOT_INSTALLED)

_BAD_REFERENCES = (ErrorKind.UNDECLARED, ErrorKind.INSTANCE_KEY)

# Where an error is, whatever the instance.
Spot = tuple[Module, Attribute, Place | None]


def spot_of(error: PlanError) -> Spot:
    """Return a key that is the same for the errors which several instances of a block have at the same place."""
    return error.scope.module, error.attribute, None if error.site else error.place


def rests_on_gap(error: PlanError) -> bool:
    """Return whether an error depends on a value that tfkeys could not analyse, such as a missing module's output."""
    return error.conditional_on is not None and error.conditional_on.kind in _GAPS


def worth_reporting(value_errors: Sequence[PlanError]) -> list[PlanError]:
    """Keep only the value errors that are certain.

    Nearly any expression fails for some value of an input that tfkeys lacks.
    """
    certain = [error for error in value_errors if not (error.is_hidden or _is_speculative(error))]
    # An attribute with a bad reference is never evaluated.
    unread = {
        (error.scope.module, error.attribute)
        for error in value_errors
        if error.kind in _BAD_REFERENCES and error.raised and error.raised.place
    }
    return [
        error
        for error in certain
        if error.kind in _BAD_REFERENCES or (error.scope.module, error.attribute) not in unread
    ]


def _is_speculative(error: PlanError) -> bool:
    """Return whether an error is only a possibility, and not worth reporting.

    A possibly exposed secret is still worth it.
    """
    return error.conditional_on is not None and (error.kind is not ErrorKind.SENSITIVE_OUTPUT or rests_on_gap(error))


def one_for_each_spot(errors: Iterable[PlanError]) -> list[PlanError]:
    """Keep one error for each place in the code: the most certain of those that the block's instances have there."""
    found: dict[Spot, PlanError] = {}
    for error in errors:
        if rests_on_gap(error) and not _is_inside_failed_block(error):
            continue
        kept = found.setdefault(spot_of(error), error)
        # The plan knows more of the value than validation does.
        is_better_known = kept.in_validation and kept.kind is error.kind
        if error.conditional_on is None and (kept.conditional_on or is_better_known):
            found[spot_of(error)] = error
    return list(found.values())


def _is_inside_failed_block(error: PlanError) -> bool:
    """Return whether a `for_each` or `count` lies inside a block that fails, and will itself fail once that is
    fixed.
    """
    site = error.site
    return bool(site and site.verdict.fails and site.conditional_on and site.conditional_on.kind is CauseKind.FAILED)
