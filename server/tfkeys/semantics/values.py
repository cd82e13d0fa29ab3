"""Evaluates an expression in the normal form with the deployment's present inputs.

These answers find what is wrong, and choose names. They never show that an edit is right: `facts.py` does that.
"""

from itertools import islice

from tfkeys.evaluation.attributes import undeclared
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.probing import bindings_at, values_at
from tfkeys.evaluation.scopes import Scope
from tfkeys.semantics.forms import Constant, Expr, Written
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.nodes import Node
from tfkeys.values.plain import from_plain
from tfkeys.values.value import HAS_UNKNOWN, MAY_BE_UNKNOWN, Value

# A block's instances are mostly alike, and there may be thousands.
_MAX_INSTANCES = 8


def values_of(expr: Expr) -> tuple[Value, ...]:
    """Evaluate an expression with today's inputs, once for each loop iteration in the first few instances of its block.

    There are none for a built expression, inside a splat, or where a loop or the block is empty.
    """
    if isinstance(expr, Constant) and isinstance(expr.value, str):
        return (from_plain(expr.value),)
    if expr.written is None or not expr.written.stands_alone:
        return ()
    return _values(expr.written.scope, expr.written, expr.written.node)


def value_of(expr: Expr) -> Value:
    """Return an expression's first value with today's inputs, or an opaque value if it is never evaluated."""
    return next(iter(values_of(expr)), undeclared("this expression"))


def values_of_text(text: str, place: Expr) -> tuple[Value, ...]:
    """Evaluate some HCL text as if it stood in the place of an expression in the user's code."""
    return _values(place.where.scope, place.where, parse_expression(text))


def holds_unknown(expr: Expr) -> bool:
    """Return whether any part of an expression's value is unknown until apply, with today's inputs."""
    return any(value.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN) for value in values_of(expr))


def is_unknown(expr: Expr) -> bool:
    """Return whether an expression's whole value is unknown until apply, so that a plan has neither its length
    nor its keys.
    """
    return any(value.is_unknown for value in values_of(expr))


@memoised
def _values(scope: Scope, place: Written, node: Node) -> tuple[Value, ...]:
    instances = islice(bindings_at(scope, place.address, place.attribute), _MAX_INSTANCES)
    return tuple(
        value for _, bindings in instances for value in values_at(scope, place.attribute, bindings, place.in_tree, node)
    )
