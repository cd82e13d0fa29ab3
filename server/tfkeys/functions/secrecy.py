"""Terraform's functions that add, remove and test the sensitive and ephemeral marks."""

from tfkeys.engines import TOFU, Behaviour
from tfkeys.functions.context import Context
from tfkeys.functions.signature import ANYTHING, Parameter, builtin, since
from tfkeys.functions.traits import Trait
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import ANY, BOOL
from tfkeys.values.unresolved import blocked, unrefined
from tfkeys.values.value import HAS_MARKS, NOT_NULL, UNREFINED, Marks, Value, boolean, null

_ANYTHING = Parameter(ANY, ANYTHING)


@builtin("sensitive", _ANYTHING, result=ANY, nullable=True, terraform=since(0, 15), traits=Trait.KEEPS_VALUE)
def sensitive(context: Context, value: Value) -> Value:
    return value.marked(Marks(sensitive=context.origin(CauseKind.MARKED, "sensitive() marks the value")))


@builtin("nonsensitive", _ANYTHING, result=ANY, nullable=True, terraform=since(0, 15), traits=Trait.KEEPS_VALUE)
def nonsensitive(context: Context, value: Value) -> Value:
    if value.marks and value.marks.sensitive:
        return value.unmarked().marked(Marks(ephemeral=value.marks.ephemeral) if value.marks.ephemeral else None)
    if not value.unresolved and not context.engine.has(Behaviour.NONSENSITIVE_TAKES_ANY_VALUE):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the value is not sensitive")
    return value


@builtin("issensitive", _ANYTHING, result=BOOL, nullable=True, terraform=since(1, 8), tofu=since(1, 7))
def issensitive(context: Context, value: Value) -> Value:
    marked = bool(value.marks and value.marks.sensitive)
    if value.is_unknown and context.engine.has(
        Behaviour.ISSENSITIVE_OF_MARKED_UNKNOWN_IS_UNKNOWN if marked else Behaviour.ISSENSITIVE_OF_UNKNOWN_IS_UNKNOWN
    ):
        return blocked(BOOL, value, refinement=NOT_NULL if context.engine.product == TOFU else UNREFINED)
    # An opaque value may have marks that we cannot see.
    return blocked(BOOL, value) if value.is_opaque and not marked else boolean(marked)


@builtin("ephemeralasnull", _ANYTHING, result=ANY, nullable=True, terraform=since(1, 10), tofu=since(1, 11))
def ephemeralasnull(context: Context, value: Value) -> Value:
    if context.engine.product == TOFU:
        value = unrefined(value)
    if value.marks and value.marks.ephemeral:
        kept = Marks(sensitive=value.marks.sensitive) if value.marks.sensitive else None
        return (blocked(value.type, value) if value.is_unknown else null(value.type)).marked(kept)
    if value.unresolved or value.is_null or not value.flags & HAS_MARKS or not value.parts:
        return value
    return value.with_parts([ephemeralasnull(context, part) for part in value.parts])
