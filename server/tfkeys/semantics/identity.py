"""Tells whether two values that are unknown until apply could turn out to be equal.

`aws_subnet.a.id` and `aws_subnet.b.id` cannot. `aws_subnet.a.vpc_id` and `aws_subnet.b.vpc_id` can.

The assumption: the identifier that a provider gives one resource equals no other resource's, and no value that was
known before the resource existed.
"""

from __future__ import annotations

from collections.abc import Hashable

from tfkeys.config.addresses import AddressKind
from tfkeys.providers.traits import identifier_condition, is_identifier
from tfkeys.semantics.facts import keeps_differences, may_be_unknown
from tfkeys.semantics.forms import (
    Ambient,
    Constant,
    Expr,
    ListOf,
    ObjectOf,
    Reference,
    Text,
    free_variables,
    is_constant,
    key_name,
    meaning,
    split_access,
)
from tfkeys.semantics.origins import (
    Origin,
    ResourceRead,
    ingredients,
    origins,
    resource_read,
)

_ANY_KNOWN_VALUE = Ambient("(any known value)")


def can_be_equal(first: Expr, second: Expr, blanks_are_dropped: bool = False) -> bool:
    """Return whether two expressions could ever have the same value. It is False only if the code rules that out."""

    def possible(expr: Expr) -> list[Origin]:
        return [each for each in _values_behind(expr) if not (blanks_are_dropped and is_constant(each.expr, None, ""))]

    return any(_origins_can_be_equal(one, other) for one in possible(first) for other in possible(second))


def _values_behind(expr: Expr) -> list[Origin]:
    """Return the origins of an expression's value, following an attribute that only repeats an argument back to
    that argument.
    """
    found = []
    for origin in origins(expr):
        read = origin.read
        if read and read.argument and not reads_identifier(read):
            found += origins(read.argument, read.path[1:])
        else:
            found.append(origin)
    # A literal behind a name is only today's value. Whoever changes it does not see what relied on it.
    return [Origin(_ANY_KNOWN_VALUE) if _is_a_named_literal(origin, expr) else origin for origin in found]


def _is_a_named_literal(origin: Origin, reader: Expr) -> bool:
    is_literal = isinstance(origin.expr, Constant) and not is_constant(origin.expr, None, "")
    return is_literal and isinstance(split_access(reader)[0], Reference)


def _origins_can_be_equal(first: Origin, second: Origin) -> bool:
    one, other = first.expr, second.expr
    if not first.path and not second.path:
        if isinstance(one, ObjectOf) and isinstance(other, ObjectOf):
            shared = [(value, other.entry(key_name(key) or "")) for key, value in one.entries]
            return all(can_be_equal(mine, theirs) for mine, theirs in shared if theirs)
        if isinstance(one, ListOf) and isinstance(other, ListOf):
            return len(one.items) == len(other.items) and all(map(can_be_equal, one.items, other.items))
        if isinstance(one, Constant | Text) and isinstance(other, Constant | Text) and _texts_differ(one, other):
            return False
    return not (_holds_what_the_other_lacks(first, second) or _holds_what_the_other_lacks(second, first))


def _holds_what_the_other_lacks(holder: Origin, other: Origin) -> bool:
    """Return whether one value contains a resource's id that the other cannot contain, so that the two must differ."""
    reads = []
    for origin in ingredients(other.expr, other.path):
        read = origin.read
        if read and read.address.kind is AddressKind.RESOURCE and (reads_identifier(read) or not read.path):
            # Where a value passes through a function, the instances of the calls on its way are not known.
            reads.append(read._replace(instance=(*other.calls, *read.instance)) if origin[:2] == other[:2] else read)
        elif may_be_unknown(origin.expr, origin.path):
            return False
    return any(not any(_may_be_one_instance(held, read) for read in reads) for held in held_identifiers(holder))


def held_identifiers(origin: Origin) -> list[ResourceRead]:
    """Return the resource identifiers, such as ids and ARNs, that a value certainly is or contains."""
    if read := origin.read:
        is_whole_instance = not read.path and read.address.kind is AddressKind.RESOURCE
        return [read] if reads_identifier(read) or is_whole_instance else []
    expr = origin.expr
    if origin.path or not (keeps_differences(expr) or isinstance(expr, Text | ListOf | ObjectOf)):
        return []
    found = []
    for child in expr.children:
        behind = _values_behind(child)
        if len(behind) == 1:
            found += held_identifiers(behind[0]._replace(calls=(*origin.calls, *behind[0].calls)))
    return found


def reads_identifier(read: ResourceRead) -> bool:
    """Return whether the attribute that is read identifies its own managed resource, as an `id` or an `arn` does.

    An argument such as an object's `bucket` or a role assignment's `principal_id` names something else.
    """
    address, block = read.address, read.resource.scope.module.declared_block(read.address)
    if address.kind is not AddressKind.RESOURCE:
        return False
    if condition := identifier_condition(address.type, read.dotted):
        nested, argument, wanted = condition
        return any(wanted in str(inner.literal(argument)) for inner in block.nested(nested))
    return read.argument is None and is_identifier(address.type, read.dotted)


def is_identifier_read(expr: Expr) -> bool:
    """Return whether an expression is the identifier of a managed resource, on every branch and for every caller."""
    read = resource_read(expr)
    return read is not None and reads_identifier(read)


def _may_be_one_instance(first: ResourceRead, second: ResourceRead) -> bool:
    if (first.resource.scope.module, first.address) != (second.resource.scope.module, second.address):
        return False
    names = zip(map(key_name, reversed(first.instance)), map(key_name, reversed(second.instance)), strict=False)
    return all(one is None or other is None or one == other for one, other in names)


def _texts_differ(first: Constant | Text, second: Constant | Text) -> bool:
    """Return whether two string templates must differ, because their literal text disagrees at the start or at
    the end.
    """
    one, other = _pieces(first), _pieces(second)
    if all(isinstance(piece, str) for piece in (*one, *other)):
        return one != other
    for ends in (zip(one, other, strict=False), zip(reversed(one), reversed(other), strict=False)):
        clash = next((pair for pair in ends if pair[0] != pair[1]), None)
        if clash and all(isinstance(piece, str) for piece in clash):
            return True
    return False


def _pieces(text: Expr) -> list[Hashable]:
    """Split a string template into its literal characters, and a comparable key for each interpolated expression."""
    if isinstance(text, Constant) and text.value is not None:
        return list(key_name(text) or "")
    if isinstance(text, Text):
        return [piece for part in text.parts for piece in _pieces(part)]
    # What changes from turn to turn may be another value in each of the two strings.
    return [object() if free_variables(text) or not text.written else (text.written.scope, meaning(text))]
