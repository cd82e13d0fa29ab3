"""Marks an error as uncertain if it rests on the schema of another provider release than the user's."""

from collections.abc import Iterable, Iterator

from tfkeys.checks.downgrades import holds_in
from tfkeys.checks.ordering import vertex_of
from tfkeys.evaluation.graph import ancestors
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import PlanContext
from tfkeys.rules.descriptions import failing_node, is_instance_key
from tfkeys.validation.errors import PlanError
from tfkeys.validation.schemas.doubts import doubt_about, is_slip_for
from tfkeys.validation.schemas.lookup import TypeSchema, schema_of
from tfkeys.values.errors import ErrorKind
from tfkeys.values.provenance import Cause, CauseKind

# No schema plays a part in these.
_ABOUT_NAMES = (ErrorKind.UNDECLARED, ErrorKind.INSTANCE_KEY, ErrorKind.CYCLE, ErrorKind.MISPLACED_EPHEMERAL)


def allowing_for_releases(errors: Iterable[PlanError]) -> list[PlanError]:
    """Drop or soften the errors that depend on the schema of a provider release other than the user's."""
    return [judged for error in errors if (judged := _judged(error))]


def _judged(error: PlanError) -> PlanError | None:
    """Return an error unchanged if it holds for every provider release.

    Otherwise make it conditional, or drop it as None.
    """
    plan = error.scope.plan
    if error.kind in _ABOUT_NAMES or error.conditional_on or not any(_inexact_schemas_behind(error)):
        return error
    if holds_in(_with_only_what_is_certain(plan), error):
        return error
    doubted = list(_inexact_schemas_behind(error))
    subject, key = (error.raised.subject, error.raised.key) if error.raised else (None, None)
    names = subject.type.names if subject and subject.kind == "object" else ()
    described = next(
        (other for other in doubted if other.block and other.block.fields.keys() == set(names)), doubted[0]
    )
    match = described.match
    is_whole_resource = described.block is not None and described.block.fields.keys() == set(names)
    own = schema_of(*vertex_of(error)) if error.kind is ErrorKind.REFUSED_BY_SCHEMA else None
    if own and not own.match.is_exact:
        # What the argument takes is in doubt, whatever it is given.
        match = own.match
    elif is_whole_resource and (key is None or is_instance_key(failing_node(error))):
        # It fails for being an object, whichever attributes it has. A resource is an object in every release.
        return error
    if match.has_every_name or error.kind is ErrorKind.REFUSED_BY_SCHEMA:
        is_likely = True
    elif names:
        # A later release may have added the attribute that the object lacks.
        is_likely = key is not None and isinstance(key.data, str) and any(is_slip_for(key.data, name) for name in names)
    else:
        is_likely = match.is_same_major
    return error._replace(conditional_on=Cause(CauseKind.OTHER_RELEASE, doubt_about(match))) if is_likely else None


def _inexact_schemas_behind(error: PlanError) -> Iterator[TypeSchema]:
    """Yield the schemas that are not of the user's exact provider release, for the failing block and all that
    it reads.
    """
    for vertex in ancestors([vertex_of(error)]):
        if (described := schema_of(*vertex)) and not described.match.is_exact:
            yield described


@memoised
def _with_only_what_is_certain(plan: PlanContext) -> PlanContext:
    return plan.variant(setup=plan.setup._replace(catalog=plan.catalog.only_what_is_certain))
