"""Works out the type of an expression that fails.

A conditional's unused branch may fail, and still affects its type.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from tfkeys.evaluation.expressions import access, conditionals, constructors, loops
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node, unwrapped
from tfkeys.syntax.references import traversal_of
from tfkeys.values.errors import EvalError
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import ANY, BOOL, NUMBER, STRING, Type
from tfkeys.values.value import Value, object_value, tuple_value, unknown

if TYPE_CHECKING:
    from tfkeys.evaluation.expressions.evaluator import Evaluator


def failed_branch_value(evaluator: Evaluator, node: Node) -> Value:
    """Return a stand-in value for an expression that fails, with an unknown in place of each part that fails."""

    def part(inner: Node) -> Value:
        try:
            return evaluator.evaluate(inner)
        except EvalError:
            return failed_branch_value(evaluator, inner)

    # Each level evaluates its parts again.
    evaluator.spend(node.end - node.start)
    node, type_ = unwrapped(node), ANY
    with suppress(EvalError):
        match node:
            case nodes.Tuple():
                return tuple_value(map(part, node.items))
            case nodes.Object():
                keys = [constructors.as_key(evaluator.evaluate(key)) for key, _ in node.entries]
                if not any(key.unresolved for key in keys):
                    return object_value(
                        {key.data: part(entry[1]) for key, entry in zip(keys, node.entries, strict=True)}
                    )
            case nodes.Template():
                type_ = STRING
                return constructors.concatenate([piece for piece in map(part, node.parts) if not piece.is_null])
            case nodes.Traversal() if (at := _failing_key(evaluator, node)) is not None:
                step = node.steps[at]
                assert isinstance(step, nodes.Index)
                found = access.indexed(
                    evaluator, part(traversal_of(node.source, node.steps[:at])), step, part(step.key)
                )
                return access.follow(evaluator, found, node.steps[at + 1 :])
            case nodes.Traversal() if not isinstance(node.source, nodes.Name):
                return access.follow(evaluator, part(node.source), node.steps)
            case nodes.For():
                return loops.loop(evaluator, node, part)
            case nodes.Unary() | nodes.Binary():
                type_ = NUMBER if node.operator in ("+", "-", "*", "/", "%") else BOOL
            case nodes.Conditional():
                branches = part(node.if_true), part(node.if_false)
                type_ = conditionals.shared_type(*branches)
                return conditionals.BranchPicker(evaluator, node, {}).decide(
                    evaluator.evaluate(node.condition), *branches
                )
    return _stand_in(evaluator, node, type_)


def value_if_it_plainly_fails(evaluator: Evaluator, node: Node) -> Value | None:
    """Return what `failed_branch_value` would for a branch such as `lower(x.name)`, if `x` is null or has no `name`.

    Return None for any other. Most branches that fail are like this, and to raise their errors only takes time.
    """
    first = node
    if type(node) is nodes.For:
        first = node.source
    elif type(node) is nodes.Call and node.arguments and node.name.removeprefix("core::") not in ("try", "can"):
        first = node.arguments[0]
    return _stand_in(evaluator, node) if access.lacks_attribute(evaluator, first) else None


def _stand_in(evaluator: Evaluator, node: Node, type_: Type = ANY) -> Value:
    return unknown(type_, evaluator.cause(CauseKind.FAILED, "this branch fails", node))


def _failing_key(evaluator: Evaluator, node: nodes.Traversal) -> int | None:
    """Return the position of the first `[key]` step of a reference whose key fails to evaluate, or None."""
    for position, step in enumerate(node.steps):
        if isinstance(step, nodes.Index):
            try:
                evaluator.evaluate(step.key)
            except EvalError:
                return position
    return None
