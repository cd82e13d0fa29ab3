"""Function calls, and `try`, `can` and `convert`, which see their arguments unevaluated."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tfkeys.engines import TERRAFORM, Behaviour
from tfkeys.functions import dispatch
from tfkeys.planning.expressions.constraints import parse_constraint
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.references import free_references, static_steps, traversal_of
from tfkeys.values.cases import either, for_each_case
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.marks import deep_marks, deep_unmarked
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, BOOL, SEQUENCES
from tfkeys.values.unresolved import blocked, first_with, possible_unknown, traced
from tfkeys.values.value import FALSE, HAS_OPAQUE, HAS_UNKNOWN, MAY_BE_UNKNOWN, TRUE, Value, opaque, unknown

if TYPE_CHECKING:
    from tfkeys.planning.expressions.evaluator import Evaluator


def call(evaluator: Evaluator, node: nodes.Call) -> Value:
    name = node.name.removeprefix("core::")
    if name in ("try", "can") and node.expands:
        return opaque(ANY, evaluator.cause(CauseKind.UNSUPPORTED, f"{name}() with expanded arguments", node))
    if name in ("try", "can"):
        return _attempt(evaluator, node, node.arguments, is_can=name == "can")
    if name == "convert":
        return _convert(evaluator, node)
    if name == "templatestring" and evaluator.engine.product == TERRAFORM and _starts_with_template(node):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the template must be a reference to a string from elsewhere")
    arguments = [evaluator.evaluate(argument) for argument in node.arguments]
    if not (node.expands and arguments):
        return _apply(evaluator, node, arguments)

    def expanded(last: Value) -> Value:
        if last.is_null or last.kind not in (*SEQUENCES, "any"):
            raise EvalError(ErrorKind.FUNCTION_CALL, "only a list, a set or a tuple can be expanded")
        if last.unresolved:
            return blocked(ANY, last)
        return _apply(evaluator, node, [*arguments[:-1], *(item.marked(last.marks) for item in last.data)])

    evaluator.risks += arguments[-1].is_opaque
    return for_each_case(expanded, arguments[-1])


def _starts_with_template(node: nodes.Call) -> bool:
    return bool(node.arguments) and not isinstance(node.arguments[0], nodes.Name | nodes.Traversal)


def _convert(evaluator: Evaluator, node: nodes.Call) -> Value:
    if not evaluator.engine.has(Behaviour.CONVERT_FUNCTION):
        raise EvalError(ErrorKind.FUNCTION_CALL, f"{evaluator.engine} has no function convert")
    if len(node.arguments) != 2 or node.expands:
        raise EvalError(ErrorKind.FUNCTION_CALL, "convert() takes a value and a type")
    constraint = parse_constraint(node.arguments[1], evaluator.evaluate)

    def converted(value: Value) -> Value:
        if value.is_unknown:
            return blocked(constraint.type.without_optional(), value).marked(value.marks)
        return constraint.apply(deep_unmarked(value)).marked(deep_marks(value))

    value = evaluator.evaluate(node.arguments[0])
    evaluator.risks += bool(value.flags & HAS_OPAQUE)
    return for_each_case(converted, value)


def _apply(evaluator: Evaluator, node: nodes.Call, arguments: Sequence[Value]) -> Value:
    if not evaluator.template_depth:
        evaluator.call = node
    result = dispatch.call(node.name, arguments, evaluator)
    flags = 0
    for argument in arguments:
        flags |= argument.flags
    if (flags | result.flags) & HAS_OPAQUE:
        evaluator.risks += 1
    if not flags & HAS_UNKNOWN:
        return result
    if result.is_unknown and not any(argument.is_unknown for argument in arguments):
        return evaluator.spread(
            result, CauseKind.FUNCTION, f"{node.name}() needs that part, so its whole result is unknown", node
        )
    if node.name == "toset" and not result.unresolved and arguments[0].kind != "set":
        step = evaluator.cause(CauseKind.FUNCTION, "toset() puts it in a set, whose elements are its keys", node)
        return traced(result, step)
    return result


def _attempt(evaluator: Evaluator, node: nodes.Call, options: Sequence[Node], is_can: bool) -> Value:
    if not options:
        if is_can:
            return FALSE
        raise EvalError(ErrorKind.FUNCTION_CALL, "no expression succeeded")
    risks = evaluator.risks
    precise = evaluator.engine.has(Behaviour.PRECISE_TRY)
    inputs = [] if precise else _referenced(evaluator, options[0])
    if any(value.flags & HAS_UNKNOWN for value in inputs):
        return _too_early(evaluator, node, inputs, is_can)
    try:
        value = evaluator.evaluate(options[0])
    except EvalError:
        evaluator.risks = risks
        return _attempt(evaluator, node, options[1:], is_can)
    may_fail, evaluator.risks = evaluator.risks > risks, risks

    def succeeded(case: Value) -> Value:
        watched = [case] if precise else inputs
        if any(item.flags & HAS_UNKNOWN for item in watched):
            return _too_early(evaluator, node, watched, is_can)
        result = TRUE if is_can else case
        if possible := possible_unknown(item for item in watched if item.flags & MAY_BE_UNKNOWN):
            return either(possible[0], (unknown(BOOL if is_can else ANY, possible[1]), result))
        return result

    result = for_each_case(succeeded, value)
    if not may_fail:
        return result
    try:
        fallback = _attempt(evaluator, node, options[1:], is_can)
    except EvalError:
        evaluator.risks += 1
        return result
    return either(_deciding_input(evaluator, node, options[0], value), (result, fallback))


def _referenced(evaluator: Evaluator, option: Node) -> list[Value]:
    values = []
    for reference in free_references(option):
        try:
            values.append(evaluator.evaluate(traversal_of(reference.source, static_steps(reference))))
        except EvalError:
            continue
    return values


def _deciding_input(evaluator: Evaluator, node: nodes.Call, option: Node, value: Value) -> Cause:
    """The opaque input on which it depends whether `option` fails."""
    risks = evaluator.risks
    hidden = first_with(HAS_OPAQUE, [value]) or first_with(HAS_OPAQUE, _referenced(evaluator, option))
    evaluator.risks = risks
    cause: Cause = hidden.data.cause if hidden else evaluator.cause(CauseKind.UNSUPPORTED, "whether this fails", node)
    return cause


def _too_early(evaluator: Evaluator, node: nodes.Call, values: Sequence[Value], is_can: bool) -> Value:
    result = blocked(BOOL if is_can else ANY, *values)
    if all(value.unresolved for value in values):
        return result
    return evaluator.spread(
        result, CauseKind.FUNCTION, f"{node.name}() gives an unknown result if any part of its argument is", node
    )
