"""Collects every error in an expression, as Terraform reports them. Ordinary evaluation stops at the first."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from tfkeys.evaluation.expressions.loops import elements
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.values.errors import EvalError
from tfkeys.values.types import PRIMITIVES

if TYPE_CHECKING:
    from tfkeys.evaluation.expressions.evaluator import Evaluator


def all_errors(evaluator: Evaluator, node: Node) -> list[EvalError]:
    """Return every error in an expression, in the order of the text.

    This evaluates its parts again, so use it only on an expression that has already failed.
    """
    try:
        evaluator.evaluate(node)
    except EvalError as error:
        if isinstance(node, nodes.For):
            return all_errors(evaluator, node.source) or _one_for_each_place([error.bare(), *_in_loop(evaluator, node)])
        return [inner for part in _parts(evaluator, node) for inner in all_errors(evaluator, part)] or [error.bare()]
    return []


def _one_for_each_place(errors: list[EvalError]) -> list[EvalError]:
    first = {error.place.start: error for error in reversed(errors) if error.place}
    return [first[start] for start in sorted(first)]


def _in_loop(evaluator: Evaluator, node: nodes.For) -> list[EvalError]:
    """Return the errors from every element of a `for` expression, since different elements may fail at
    different places.
    """
    source, outer, found = evaluator.evaluate(node.source), evaluator.bindings, []
    if source.unresolved or source.is_null or source.kind in PRIMITIVES:
        return []
    try:
        for key, value in elements(source):
            evaluator.spend(1)
            evaluator.bindings = {**outer, node.key_name or node.value_name: key, node.value_name: value}
            found += [error.out_of(source) for error in _in_element(evaluator, node)]
    finally:
        evaluator.bindings = outer
    return found


def _in_element(evaluator: Evaluator, node: nodes.For) -> list[EvalError]:
    if node.condition:
        errors = all_errors(evaluator, node.condition)
        if errors or evaluator.evaluate(node.condition).data is not True:
            return errors
    if node.key:
        errors = all_errors(evaluator, node.key)
        if errors or not isinstance(evaluator.evaluate(node.key).data, str | int):
            return errors
    return all_errors(evaluator, node.value)


def _parts(evaluator: Evaluator, node: Node) -> Sequence[Node]:
    """Return the subexpressions whose errors make this expression fail. The arguments of `try`, for example, do not."""
    match node:
        case nodes.Tuple() | nodes.Object() | nodes.Template() | nodes.Joined() | nodes.Parens() | nodes.Unary():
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
