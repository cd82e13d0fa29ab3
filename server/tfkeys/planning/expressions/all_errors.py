"""Evaluation stops at the first error. Terraform goes on, and reports one for each part that fails by itself."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.values.errors import EvalError

if TYPE_CHECKING:
    from tfkeys.planning.expressions.evaluator import Evaluator


def all_errors(evaluator: Evaluator, node: Node) -> list[EvalError]:
    """In the order of the text. It evaluates parts again, so it is only for an expression that has failed."""
    try:
        evaluator.evaluate(node)
    except EvalError as error:
        return [inner for part in _parts(evaluator, node) for inner in all_errors(evaluator, part)] or [error.bare()]
    return []


def _parts(evaluator: Evaluator, node: Node) -> Sequence[Node]:
    """The parts whose errors are errors of the whole."""
    match node:
        case nodes.Tuple() | nodes.Object() | nodes.Template() | nodes.Parens():
            return node.children()
        case nodes.Call() if node.name.removeprefix("core::") not in ("try", "can", "convert"):
            return node.arguments
        case nodes.Binary() if node.operator not in ("&&", "||"):
            return node.children()
        case nodes.Traversal() if not isinstance(node.source, nodes.Name):
            return (node.source,)
        case nodes.Conditional():
            with suppress(EvalError):
                truth = evaluator.evaluate(node.condition).data
                if isinstance(truth, bool):
                    return (node.if_true if truth else node.if_false,)
            return (node.condition,)
    return ()
