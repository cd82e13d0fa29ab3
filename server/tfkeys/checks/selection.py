"""Which of a plan's errors are worth a finding."""

from collections.abc import Iterable

from tfkeys.planning.errors import PlanError
from tfkeys.planning.scopes import Module
from tfkeys.syntax.outline import Attribute
from tfkeys.values.provenance import CauseKind

# An opaque value of these kinds is a gap in what we know, not an input, so it is no reason to warn.
_GAPS = (CauseKind.FAILED, CauseKind.UNSUPPORTED, CauseKind.LIMIT, CauseKind.NOT_INSTALLED)

# Where an error is, whatever the instance.
Spot = tuple[Module, Attribute]


def spot_of(error: PlanError) -> Spot:
    return error.scope.module, error.attribute


def rests_on_gap(error: PlanError) -> bool:
    return error.conditional_on is not None and error.conditional_on.kind in _GAPS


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
