"""Does the work that all function calls share: converting arguments, and handling null, sensitive and unknown ones."""

from collections.abc import Iterator, Sequence

from tfkeys.engines import Behaviour
from tfkeys.functions.context import Context, OutOfReach
from tfkeys.functions.signature import (
    INNER_MARKS,
    MARKS,
    NULLS,
    OPAQUES,
    STICKY_MARKS,
    UNKNOWNS,
    UNTYPED,
    UNTYPED_LOSES_MARKS,
    WHOLE,
    Function,
    Parameter,
)
from tfkeys.values.cases import at_least, either, for_each_case
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.marks import deep_marks, deep_unmarked
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import ANY, Type
from tfkeys.values.unresolved import blocked, first_with, has_hidden_type, opaque_cause, refined, unrefined
from tfkeys.values.value import (
    HAS_CASES,
    HAS_MARKS,
    HAS_UNKNOWN,
    HAS_UNRESOLVED,
    MAY_BE_UNKNOWN,
    NOT_NULL,
    UNREFINED,
    Marks,
    Value,
    container,
    merge_marks,
    number,
    object_value,
    opaque,
    string,
    tuple_value,
    unknown,
)

# Reading 256 characters, or converting 4 parts of a collection, is a step of work.
_TEXT_SHIFT, _PARTS_SHIFT = 8, 2


def apply(function: Function, arguments: Sequence[Value], context: Context) -> Value:
    """Call a built-in function: check and convert its arguments, run its body if it can run, and mark the result."""
    parameters = function.parameters
    if extra := len(arguments) - len(parameters):
        if extra < 0 or function.rest is None:
            takes = f"{'at least ' if function.rest else ''}{len(parameters)}"
            raise EvalError(ErrorKind.FUNCTION_CALL, f"it takes {takes} argument{'s' * (len(parameters) != 1)}")
        parameters += (function.rest,) * extra
    for argument in arguments:
        if argument.unresolved and argument.flags & HAS_CASES:
            return for_each_case(
                lambda *case: _apply(function, parameters, case, context),
                *arguments,
                monotonic=function.monotonic,
                rejected=context.possible_errors,
            )
    return _apply(function, parameters, arguments, context)


def _apply(function: Function, parameters: Sequence[Parameter], given: Sequence[Value], context: Context) -> Value:
    arguments: list[Value] = []
    try:
        unusual = work = 0
        for parameter, argument in zip(parameters, given, strict=True):
            if type(argument.data) is str:
                work += len(argument.data) >> _TEXT_SHIFT
            elif parameter.type.parts:
                work += argument.size >> _PARTS_SHIFT
            if parameter.type is not ANY:
                argument = convert(argument, parameter.type)
            if argument.flags & HAS_UNKNOWN and _kept_its_own_type(argument, parameter.type):
                raise EvalError(ErrorKind.FUNCTION_CALL, f"{parameter.type} is required, not {argument.type}")
            if argument.data is None:
                # Terraform checks no further than the first unknown of no type.
                if not (parameter.takes & NULLS or any(map(_is_untyped_unknown, parameters, arguments))):
                    raise EvalError(ErrorKind.FUNCTION_CALL, "it cannot be null", subject=argument)
                unusual = 1
            unusual |= argument.flags
            arguments.append(argument)
        if work:
            context.spend(work)
        if unusual:
            result = _call_with_care(function, parameters, arguments, context)
        else:
            result = function.body(context, *arguments)
    except OutOfReach as reason:
        type_ = function.result if isinstance(function.result, Type) else ANY
        cause = context.origin(reason.kind, str(reason) or "the file cannot be read here")
        return opaque(type_, cause, UNREFINED if type_ == ANY else NOT_NULL).marked(deep_marks(*given))
    except EvalError as error:
        if len(arguments) < len(given):
            error.argument = len(arguments)
        # The real type of an opaque argument may be one that works, unless another argument is at fault.
        suspects = given if error.argument is None else [given[error.argument]]
        if hidden := [argument for argument in suspects if has_hidden_type(argument)]:
            error.conditional_on = opaque_cause(*hidden)
            context.possible_errors.append(error.bare())
            return opaque(ANY, error.conditional_on)
        raise
    if not result.flags & HAS_UNRESOLVED:
        return result
    if not function.nullable:
        result = _not_null(result)
    return result if context.engine.has(Behaviour.REFINEMENTS) else unrefined(result)


def _kept_its_own_type(argument: Value, wanted: Type) -> bool:
    """Return whether an unknown argument still has another type than the wanted one after conversion.

    That happens to a set of unknown length, which becomes a list without its elements being converted.
    """
    return argument.is_unknown and argument.type != wanted and not wanted.has_any


def _is_untyped_unknown(parameter: Parameter, argument: Value) -> bool:
    return argument.is_unknown and argument.kind == "any" and not parameter.takes & UNTYPED


def _not_null(value: Value) -> Value:
    if not value.unresolved or value.never_null:
        return value
    if value.flags & HAS_CASES:
        cases = [_not_null(case) for case in value.data.cases]
        rebuild = at_least if value.data.has_minimum else either
        return rebuild(value.data.cause, cases, value.data.choice).marked(value.marks)
    return refined(value, value.data.refinement._replace(not_null=True))


def _call_with_care(
    function: Function, parameters: Sequence[Parameter], arguments: list[Value], context: Context
) -> Value:
    refines = context.engine.has(Behaviour.REFINEMENTS)
    deep: Marks | None = None
    outer: Marks | None = None
    sticky: Marks | None = None
    stopper = None
    untyped = False
    for position, (parameter, argument) in enumerate(zip(parameters, arguments, strict=True)):
        takes = parameter.takes
        if argument.flags & HAS_MARKS and not takes & MARKS:
            if takes & INNER_MARKS:
                sticky = merge_marks(sticky, argument.marks) if takes & STICKY_MARKS else sticky
                outer, argument = merge_marks(outer, argument.marks), argument.unmarked()
            else:
                deep, argument = merge_marks(deep, deep_marks(argument)), deep_unmarked(argument)
        if argument.is_opaque:
            if not takes & NULLS:
                argument = _opened(argument)
        else:
            untyped = untyped or (argument.kind == "any" and not takes & UNTYPED)
            stopper = stopper or (argument if argument.is_unknown and not takes & UNKNOWNS else None)
        arguments[position] = argument if refines else unrefined(argument)

    if untyped and not (refines or stopper):
        # Older engines run the body all the same, so an untyped null does no harm and marks are kept.
        missing = [item for item in arguments if item.is_unknown]
        result = blocked(ANY, *missing) if missing else _call_body(function, parameters, arguments, context)
        return result.marked(merge_marks(deep, outer))
    if untyped or stopper:
        if untyped:
            found = first_with(HAS_UNKNOWN, [item for item in arguments if item.unresolved])
            cause = (
                found.data.cause if found else context.origin(CauseKind.ASSUMED, "an argument is a null with no type")
            )
            result = unknown(ANY, cause)
            deep = None if any(parameter.takes & UNTYPED_LOSES_MARKS for parameter in parameters) else deep
        else:
            assert stopper is not None
            result = unknown(_result_type(function, arguments), stopper.data.cause).marked(sticky)
        return result.marked(deep) if context.engine.has(Behaviour.UNKNOWN_RESULTS_KEEP_MARKS) else result
    return _call_body(function, parameters, arguments, context).marked(merge_marks(deep, outer))


def _call_body(function: Function, parameters: Sequence[Parameter], arguments: list[Value], context: Context) -> Value:
    pairs = list(zip(parameters, arguments, strict=True))
    needed = [argument for parameter, argument in pairs if parameter.takes & WHOLE and argument.flags & HAS_UNRESOLVED]
    hidden = [argument for parameter, argument in pairs if argument.is_opaque and not parameter.takes & OPAQUES]
    if not (needed or hidden):
        return function.body(context, *arguments)
    result = blocked(_result_type(function, arguments), *hidden, *needed)
    for parameter, argument in pairs:
        # A body that takes marks and needs the value passes them on, unless it is null.
        if argument.never_null and not parameter.takes & OPAQUES:
            result = result.marked(argument.marks)
    if needed or not any(argument.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN) for argument in arguments):
        return result
    # Whether the unknown parts matter depends on the opaque arguments. One example is enough for a warning.
    for attempt in range(2):
        example = [list(_examples(item))[-attempt] if item in hidden else item for item in arguments]
        try:
            outcomes = [function.body(context, *example), result]
            if not function.monotonic:
                return either(result.data.cause, outcomes)
            floor = function.body(context, *[_emptied(item) if item in hidden else item for item in arguments])
            return at_least(result.data.cause, [floor, *outcomes])
        except EvalError:
            continue
    return result


def _result_type(function: Function, arguments: Sequence[Value]) -> Type:
    if isinstance(function.result, Type):
        return function.result
    if any(argument.is_opaque and argument.kind == "any" for argument in arguments):
        return ANY
    return function.result(*arguments)


def _opened(value: Value) -> Value:
    """Turn a non-null tuple or object that tfkeys lacks into one with an opaque element for each part that its
    type names.
    """
    if value.kind not in ("tuple", "object"):
        return value
    parts = [opaque(part, value.data.cause) for part in value.type.parts]
    if value.kind == "tuple":
        return tuple_value(parts).marked(value.marks)
    return object_value(dict(zip(value.type.names, parts, strict=True))).marked(value.marks)


def _emptied(value: Value) -> Value:
    return container(value.kind, value.type, ()) if value.kind in ("list", "set") else tuple_value(())


def _examples(value: Value) -> Iterator[Value]:
    cause = value.data.cause
    if value.kind in ("list", "set"):
        yield container(value.kind, value.type, (opaque(value.type.element, cause),))
    elif value.kind == "map":
        yield container("map", value.type, {})
    elif value.kind == "number":
        yield number(1)
    elif value.kind == "string":
        yield string(value.data.refinement.prefix)
    else:
        yield tuple_value([opaque(ANY, cause)])
        yield object_value({})
