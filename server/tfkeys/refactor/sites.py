"""Finds the expressions that a failing `for_each` or `count` gets its value from."""

from collections.abc import Iterator

from tfkeys.semantics.forms import Expr, Reference, walk
from tfkeys.semantics.lower import lowered
from tfkeys.semantics.origins import attributes_behind
from tfkeys.semantics.references import local_value, uses_of
from tfkeys.semantics.values import values_of
from tfkeys.validation.sites import Site
from tfkeys.values.value import HAS_MARKS, HAS_UNKNOWN, MAY_BE_UNKNOWN


def expression_of(site: Site) -> Expr:
    """Return the `for_each` or `count` expression of a block, in the normal form that rewrites work on."""
    return lowered(site.scope, site.address, site.attribute)


def unsettled_attributes(site: Site) -> list[Expr]:
    """Return a failing `for_each` or `count` expression, and each attribute that gives it an unknown or
    sensitive value.
    """

    def is_unsettled(attribute: Expr) -> bool:
        return any(value.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN | HAS_MARKS) for value in values_of(attribute))

    return attributes_behind(expression_of(site), is_unsettled)


def unsettled_parts(site: Site) -> Iterator[Expr]:
    """Yield every subexpression of a failing `for_each` or `count`, and of the attributes that make it unknown
    or sensitive.
    """
    return (part for attribute in unsettled_attributes(site) for part in walk(attribute))


def inlined(expr: Expr) -> Expr:
    """Return a local's own expression if this is the only reference to it. Otherwise return the expression as it is.

    A rewrite may take such a definition apart, since the local then goes. Of any other it would make a second copy,
    which the next edit of the local would leave behind.
    """
    while (
        isinstance(expr, Reference) and (defined := local_value(expr)) and len(uses_of(expr.scope, expr.address)) == 1
    ):
        if defined.where.attribute is expr.where.attribute:
            break
        expr = defined
    return expr
