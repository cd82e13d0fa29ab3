"""Which of a plan's errors are worth a finding."""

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
    return error.scope.module, error.attribute, None if error.site else error.place


def rests_on_gap(error: PlanError) -> bool:
    return error.conditional_on is not None and error.conditional_on.kind in _GAPS


def worth_reporting(value_errors: Sequence[PlanError]) -> list[PlanError]:
    """Only the certain ones. Nearly any expression fails for some value of an opaque input."""
    certain = [it for it in value_errors if not (it.is_hidden or _is_speculative(it))]
    # An attribute with a bad reference is never evaluated.
    unread = {
        (it.scope.module, it.attribute)
        for it in value_errors
        if it.kind in _BAD_REFERENCES and it.raised and it.raised.place
    }
    return [it for it in certain if it.kind in _BAD_REFERENCES or (it.scope.module, it.attribute) not in unread]


def _is_speculative(error: PlanError) -> bool:
    """An exposed secret is worth a warning even where it is not certain."""
    return error.conditional_on is not None and (error.kind is not ErrorKind.SENSITIVE_OUTPUT or rests_on_gap(error))


def one_for_each_spot(errors: Iterable[PlanError]) -> list[PlanError]:
    """Of the errors that the instances of a block have at one attribute, the most certain."""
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
    """Whether it will surely fail, once the block around it no longer does."""
    site = error.site
    return bool(site and site.verdict.fails and site.conditional_on and site.conditional_on.kind is CauseKind.FAILED)
