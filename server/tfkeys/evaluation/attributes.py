"""Evaluates an attribute's expression in one instance of a module."""

from __future__ import annotations

from typing import NamedTuple

from tfkeys.evaluation.expressions.evaluator import MAX_STEPS, Bindings, Evaluator
from tfkeys.evaluation.reuse import ScopeNames, earlier_evaluation, remember
from tfkeys.evaluation.scopes import Scope
from tfkeys.evaluation.symbolic import SymbolicEvaluator
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY
from tfkeys.values.value import Value, opaque

_STEPS_PER_ATTRIBUTE = 20


class AttributeOutcome(NamedTuple):
    # If it fails, this is opaque.
    value: Value
    # Its own errors, and not those of what it refers to. Some may be conditional on an opaque input.
    errors: tuple[EvalError, ...] = ()


def outcome_of(scope: Scope, attribute: Attribute, bindings: Bindings, node: Node | None = None) -> AttributeOutcome:
    """Evaluate an attribute, or just its subexpression `node`, and return the value with any errors.

    This never raises.
    """
    names = ScopeNames(scope)
    is_symbolic = scope.plan.is_symbolic
    expression, is_reusable = node or attribute.tree, not (bindings or is_symbolic)
    if is_reusable and (earlier := earlier_evaluation(expression, names)):
        # It is charged in full, so that whether a root is past its limit does not depend on what came before it.
        scope.memo.spend(earlier.steps + _STEPS_PER_ATTRIBUTE)
        return AttributeOutcome(earlier.value)
    evaluator = (
        SymbolicEvaluator(scope, names, attribute, bindings) if is_symbolic else Evaluator(names, attribute, bindings)
    )
    value = evaluator.run(node)
    scope.memo.spend(min(evaluator.steps, MAX_STEPS) + _STEPS_PER_ATTRIBUTE)
    errors = tuple(evaluator.possible_errors)
    cause: Cause | None = value.data.cause if value.flags and value.is_opaque else None
    if cause and cause.error and cause.place in (None, attribute.place_of(expression)):
        errors += (cause.error,)
    if is_reusable and not errors:
        remember(expression, names, value, evaluator.steps)
    return AttributeOutcome(value, errors)


def evaluate(scope: Scope, attribute: Attribute, bindings: Bindings | None = None, node: Node | None = None) -> Value:
    """Return the value of an attribute, or of its subexpression `node`.

    An expression that fails gives an opaque value.
    """
    return outcome_of(scope, attribute, bindings or {}, node).value


def undeclared(name: object) -> Value:
    """Return the failed value for a reference to something that is not declared.

    This is not raised as an exception, because `try` would catch that, and Terraform rejects such a name even in `try`.
    """
    error = EvalError(ErrorKind.UNDECLARED, f"{name} is not declared")
    return opaque(ANY, Cause(CauseKind.FAILED, error.message, error=error))
