"""Evaluates function calls, including `try`, `can` and `convert`, which take their arguments unevaluated."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tfkeys.engines import TERRAFORM, Behaviour
from tfkeys.evaluation.expressions.access import lacks_attribute
from tfkeys.evaluation.expressions.constraints import parse_constraint
from tfkeys.functions import dispatch
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.references import free_references, static_steps, traversal_of
from tfkeys.values.cases import either
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.marks import deep_marks, deep_unmarked
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, BOOL, SEQUENCES
from tfkeys.values.unresolved import blocked, first_with, possible_unknown, traced
from tfkeys.values.value import (
    FALSE,
    HAS_OPAQUE,
    HAS_UNKNOWN,
    MAY_BE_UNKNOWN,
    TRUE,
    Value,
    opaque,
    string,
    unknown,
)

if TYPE_CHECKING:
    from tfkeys.evaluation.expressions.evaluator import Evaluator

# Why one unknown part of an argument makes the whole result unknown.
_WHY_ALL_UNKNOWN = {
    "compact": "cannot tell whether this element is empty, so the length of its result is unknown",
    "distinct": "cannot tell whether this element repeats another, so the length of its result is unknown",
    "flatten": "cannot tell how many elements this part holds, so the length of its result is unknown",
    "sort": "cannot tell where this element belongs, so its whole result is unknown",
    "zipmap": "takes this element as a key, so the whole map is unknown",
    "contains": "cannot tell whether this element matches, so its answer is unknown",
    "index": "cannot tell whether this element matches, so its answer is unknown",
    "length": "cannot tell whether this element of the set repeats another, so the length is unknown",
    "tolist": "cannot tell whether this element of the set repeats another, so the length is unknown",
}

# Terraform points at the argument that these reject. For most others it points at the call.
_FAIL_AT_THEIR_ARGUMENT = frozenset(
    ["concat", "keys", "one", "slice", "sum", "tobool", "tolist", "tomap", "tonumber", "toset", "tostring"]
)


def call(evaluator: Evaluator, node: nodes.Call) -> Value:
    """Evaluate a function call."""
    name = node.name.removeprefix("core::")
    if name in ("try", "can") and node.expands:
        return opaque(ANY, evaluator.cause(CauseKind.UNSUPPORTED, f"{name}() with expanded arguments", node))
    if name in ("try", "can"):
        return _attempt(evaluator, node, node.arguments, is_can=name == "can")
    if name == "convert":
        return _convert(evaluator, node)
    if name == "templatestring" and evaluator.engine.product == TERRAFORM and _starts_with_template(node):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the template must be a reference to a string from elsewhere")
    if name not in dispatch.NAMES and _surely_lacks(evaluator, name):
        raise EvalError(ErrorKind.UNAVAILABLE_FUNCTION, f"there is no function {name}", key=string(name))
    arguments = [evaluator.evaluate(argument) for argument in node.arguments]
    if not (node.expands and arguments):
        return _apply(evaluator, node, arguments)

    def expanded(last: Value) -> Value:
        if last.is_null or last.kind not in (*SEQUENCES, "any"):
            raise EvalError(
                ErrorKind.FUNCTION_CALL, "only a list, a set or a tuple can be expanded with ...", subject=last
            )
        if last.unresolved:
            return blocked(ANY, last)
        return _apply(evaluator, node, [*arguments[:-1], *(item.marked(last.marks) for item in last.data)])

    evaluator.unchecked_operations += arguments[-1].is_opaque
    return evaluator.each_case(node, expanded, arguments[-1])


def _surely_lacks(evaluator: Evaluator, name: str) -> bool:
    """Return whether a function that tfkeys does not have is one that the engine does not have either."""
    is_of_a_provider = name.startswith("provider::")
    return evaluator.knows_every_function and not (is_of_a_provider or evaluator.engine.is_newer_than_known)


def _starts_with_template(node: nodes.Call) -> bool:
    return bool(node.arguments) and not isinstance(node.arguments[0], nodes.Name | nodes.Traversal)


def _convert(evaluator: Evaluator, node: nodes.Call) -> Value:
    if not evaluator.engine.has(Behaviour.CONVERT_FUNCTION):
        raise EvalError(ErrorKind.UNAVAILABLE_FUNCTION, f"{evaluator.engine} has no function convert")
    if len(node.arguments) != 2 or node.expands:
        raise EvalError(ErrorKind.FUNCTION_CALL, "convert() takes a value and a type")
    constraint = parse_constraint(node.arguments[1], evaluator.evaluate)

    def converted(value: Value) -> Value:
        if value.is_unknown:
            return blocked(constraint.type.without_optional(), value).marked(value.marks)
        return constraint.apply(deep_unmarked(value)).marked(deep_marks(value))

    value = evaluator.evaluate(node.arguments[0])
    evaluator.unchecked_operations += bool(value.flags & HAS_OPAQUE)
    return evaluator.each_case(node, converted, value)


def _apply(evaluator: Evaluator, node: nodes.Call, arguments: Sequence[Value]) -> Value:
    if not evaluator.template_depth:
        evaluator.call = node
    count = len(evaluator.possible_errors)
    try:
        result = dispatch.call(node.name, arguments, evaluator)
    except EvalError as error:
        _attribute_to_call(evaluator, error, node, arguments)
        raise
    for possible in evaluator.possible_errors[count:]:
        _attribute_to_call(evaluator, possible, node, arguments)
    flags = 0
    for argument in arguments:
        flags |= argument.flags
    if (flags | result.flags) & HAS_OPAQUE:
        evaluator.unchecked_operations += 1
    if not flags & HAS_UNKNOWN:
        return result
    if result.is_unknown and not any(argument.is_unknown for argument in arguments):
        why = _WHY_ALL_UNKNOWN.get(node.name, "needs every part of its arguments, so its whole result is unknown")
        return evaluator.spread(result, CauseKind.FUNCTION, f"{node.name}() {why}", node)
    if node.name == "toset" and not result.unresolved and arguments[0].kind != "set":
        step = evaluator.cause(CauseKind.FUNCTION, "toset() puts it in a set, whose elements are its keys", node)
        return traced(result, step)
    return result


def _attribute_to_call(evaluator: Evaluator, error: EvalError, node: nodes.Call, arguments: Sequence[Value]) -> None:
    # A function's body sees its arguments without their marks.
    error.sensitive |= deep_marks(*arguments) is not None
    error.function = error.function or node.name
    if error.place is not None:
        # It comes from a template that the function renders.
        return
    if error.kind is ErrorKind.WRONG_TYPE:
        error.kind = ErrorKind.FUNCTION_CALL
    error.arguments = arguments
    if error.argument is None and arguments and node.name in _FAIL_AT_THEIR_ARGUMENT:
        error.argument = next((at for at, value in enumerate(arguments) if value is error.subject), 0)
    written = node.arguments
    evaluator.locate(error, node if error.argument is None else written[min(error.argument, len(written) - 1)])


def _attempt(
    evaluator: Evaluator, node: nodes.Call, options: Sequence[Node], is_can: bool, failures: Sequence[EvalError] = ()
) -> Value:
    """Evaluate `try` or `can` on the remaining arguments, `options`.

    `failures` holds the errors of the earlier ones.
    """
    if not options:
        if is_can:
            return FALSE
        raise _all_failed(evaluator, node, failures)
    precise = evaluator.engine.has(Behaviour.PRECISE_TRY)
    # Modules give defaults like this by the hundred. Only the last argument's error is ever shown.
    if precise and (is_can or len(options) > 1) and lacks_attribute(evaluator, options[0]):
        return _attempt(evaluator, node, options[1:], is_can, failures)
    checkpoint = evaluator.checkpoint()
    inputs = [] if precise else _referenced(evaluator, options[0])
    if inputs and any(value.flags & HAS_UNKNOWN for value in inputs):
        return _unknown_attempt(evaluator, node, inputs, is_can)
    try:
        value = evaluator.evaluate(options[0])
    except EvalError as error:
        evaluator.forget_failures_since(checkpoint)
        return _attempt(evaluator, node, options[1:], is_can, (*failures, error.bare()))
    may_fail = evaluator.forget_failures_since(checkpoint)
    if not (may_fail or inputs or value.flags):
        return TRUE if is_can else value

    def succeeded(case: Value) -> Value:
        watched = [case] if precise else inputs
        if any(item.flags & HAS_UNKNOWN for item in watched):
            return _unknown_attempt(evaluator, node, watched, is_can)
        result = TRUE if is_can else case
        if possible := possible_unknown(item for item in watched if item.flags & MAY_BE_UNKNOWN):
            return either(possible[0], (unknown(BOOL if is_can else ANY, possible[1]), result))
        return result

    result = evaluator.each_case(node, succeeded, value)
    if not may_fail:
        return result
    deciding_input = _deciding_input(evaluator, node, options[0], value)
    try:
        fallback = _attempt(evaluator, node, options[1:], is_can, failures)
    except EvalError as error:
        evaluator.may_fail(error, deciding_input)
        return result
    return either(deciding_input, (result, fallback))


def _all_failed(evaluator: Evaluator, node: nodes.Call, failures: Sequence[EvalError]) -> EvalError:
    # A build step may yet write the file, and then that argument works.
    lacks_file = any(failure.kind is ErrorKind.MISSING_FILE for failure in failures)
    message = "every one of its arguments fails" + (f", the last since {failures[-1].message}" if failures else "")
    error = EvalError(ErrorKind.MISSING_FILE if lacks_file else ErrorKind.FUNCTION_CALL, message)
    error.function = node.name
    evaluator.locate(error, node)
    return error


def _referenced(evaluator: Evaluator, option: Node) -> list[Value]:
    values = []
    for reference in free_references(option):
        try:
            values.append(evaluator.evaluate(traversal_of(reference.source, static_steps(reference))))
        except EvalError:
            continue
    return values


def _deciding_input(evaluator: Evaluator, node: nodes.Call, option: Node, value: Value) -> Cause:
    """Return the cause of the value that tfkeys lacks, and that decides whether this argument of `try` or `can`
    fails.
    """
    checkpoint = evaluator.checkpoint()
    hidden = first_with(HAS_OPAQUE, [value]) or first_with(HAS_OPAQUE, _referenced(evaluator, option))
    evaluator.forget_failures_since(checkpoint)
    cause: Cause = hidden.data.cause if hidden else evaluator.cause(CauseKind.UNSUPPORTED, "whether this fails", node)
    return cause


def _unknown_attempt(evaluator: Evaluator, node: nodes.Call, values: Sequence[Value], is_can: bool) -> Value:
    result = blocked(BOOL if is_can else ANY, *values)
    if all(value.unresolved for value in values):
        return result
    return evaluator.spread(
        result, CauseKind.FUNCTION, f"{node.name}() gives an unknown result if any part of its argument is", node
    )
