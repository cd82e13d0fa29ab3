"""The expressions that a failing `for_each` or `count` gets its value from."""

from collections.abc import Iterator

from tfkeys.semantics.forms import Expr, Reference, walk
from tfkeys.semantics.lower import lowered
from tfkeys.semantics.origins import attributes_behind
from tfkeys.semantics.references import local_value, uses_of
from tfkeys.semantics.values import values_of
from tfkeys.validation.sites import Site
from tfkeys.values.value import HAS_MARKS, HAS_UNKNOWN, MAY_BE_UNKNOWN


def expression_of(site: Site) -> Expr:
    return lowered(site.scope, site.address, site.attribute)


def unsettled_attributes(site: Site) -> list[Expr]:
    """The site's own expression, and each attribute that it gets an unknown or a sensitive value from."""

    def is_unsettled(attribute: Expr) -> bool:
        return any(value.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN | HAS_MARKS) for value in values_of(attribute))

    return attributes_behind(expression_of(site), is_unsettled)


def unsettled_parts(site: Site) -> Iterator[Expr]:
    """Every part of those attributes, the nearest to the site first."""
    return (part for attribute in unsettled_attributes(site) for part in walk(attribute))


def inlined(expr: Expr) -> Expr:
    """The definition of a local that nothing else reads, or else the expression itself.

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
