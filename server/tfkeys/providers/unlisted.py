"""Plans the attributes that no provider schema describes."""

from functools import partial

from tfkeys.providers.request import Request
from tfkeys.providers.resource import IDENTIFIERS, OPAQUE_KINDS
from tfkeys.values.cases import for_each_case, perhaps
from tfkeys.values.marks import deep_marks
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import ANY, STRING
from tfkeys.values.unresolved import unrefined
from tfkeys.values.value import HAS_UNKNOWN, MAY_BE_UNKNOWN, NULL, Value, opaque, unknown


def unlisted_attribute(request: Request, name: str, type_is_listed: bool) -> Value:
    """Return the plan-time value of an attribute that no schema describes, going only by what the block sets."""
    if name in request.body.block_names():
        # Its objects have attributes that the configuration does not show.
        return opaque(ANY, request.origin(CauseKind.NO_SCHEMA, name))
    return for_each_case(partial(_planned, request, name, type_is_listed), request.body.argument(name) or NULL)


def untyped_attribute(request: Request, name: str, planned: Value) -> Value:
    """Return what is left of a `planned` value if the user's release may give the attribute another type."""
    if name in request.body.block_names() or request.body.argument(name):
        return unlisted_attribute(request, name, type_is_listed=True)
    if planned.is_unknown:
        return unknown(ANY, planned.data.cause).marked(planned.marks)
    return opaque(ANY, request.origin(CauseKind.NO_SCHEMA, name)).marked(planned.marks)


def _planned(request: Request, name: str, type_is_listed: bool, given: Value) -> Value:
    if given.is_null:
        return _unset(request, name, type_is_listed).marked(given.marks)
    if given.kind in ("tuple", "list") and not given.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN):
        # The schema may make a set of it, and `for_each` takes a set but not a list.
        return opaque(ANY, request.origin(CauseKind.NO_SCHEMA, name)).marked(deep_marks(given))
    return unrefined(given)


def _unset(request: Request, name: str, type_is_listed: bool) -> Value:
    if type_is_listed or request.phase in OPAQUE_KINDS:
        return opaque(ANY, request.origin(OPAQUE_KINDS.get(request.phase, CauseKind.NO_SCHEMA), name))
    if name in IDENTIFIERS:
        return unknown(STRING, request.origin(CauseKind.COMPUTED, name))
    return perhaps(request.origin(CauseKind.NO_SCHEMA, name), unknown(ANY, request.origin(CauseKind.COMPUTED, name)))
