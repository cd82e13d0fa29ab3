"""Works out what the code that reads a value needs of it. A reader that tfkeys cannot follow needs everything."""

from tfkeys.config.addresses import AddressKind, variable_address
from tfkeys.evaluation.requests import schema_type
from tfkeys.functions.dispatch import traits_of
from tfkeys.functions.traits import Trait
from tfkeys.semantics.facts import kind_of
from tfkeys.semantics.forms import Access, Choice, Expr, FunctionCall, Loop, Operation, Reference, is_constant
from tfkeys.semantics.references import Codebase, called_scope, is_for_each, next_readers


def reader_of_order(collection: Expr, codebase: Codebase) -> Expr | None:
    """Return an expression whose result could change if a collection's elements came in another order, or None."""
    pending = [collection]
    for current in pending:
        following = _order_passes_to(current, codebase)
        if following is None:
            return current
        pending += [expr for expr in following if expr not in pending]
    return None


def _order_passes_to(collection: Expr, codebase: Codebase) -> list[Expr] | None:
    """Return the expressions that inherit this collection's order, or None if the code here depends on that order."""
    parent = collection.parent
    match parent:
        case None:
            return [] if _is_taken_as_a_set(collection) else next_readers(collection, codebase)
        case FunctionCall(name, arguments, expands):
            # With `...` each element is an argument of its own, and what contains() looks for is compared whole.
            is_by_position = name in ("contains", "setproduct", "setsubtract") and expands
            if is_by_position or (name == "contains" and collection is not arguments[0]):
                return None
            if Trait.IGNORES_ORDER in traits_of(name):
                return []
            return [parent] if traits_of(name) & (Trait.PASSES_ORDER_ON | Trait.CHOOSES) else None
        case Operation("==" | "!=", [_, other]) if is_constant(other, None):
            return []
        case Choice():
            return [parent]
        case Loop(iteration) if collection is parent.source and not parent.reads_of(iteration.key):
            # A map has no order, unless it gathers lists.
            return None if parent.groups else [] if parent.key else [parent]
        case Loop(key=None) if collection is parent.value and isinstance(parent.parent, FunctionCall):
            return [parent] if parent.parent.name == "flatten" else None
    return None


def _is_taken_as_a_set(value: Expr) -> bool:
    """Return whether an attribute's value is used as a set, as by `for_each` or a set argument, so that order
    is ignored.
    """
    place = value.where
    if place.attribute.name == "depends_on" or is_for_each(value):
        return True
    if place.block is None or place.block.attributes.get(place.attribute.name) is not place.attribute:
        return False
    if child := called_scope(place.scope, place.address):
        return kind_of(Reference(child, variable_address(place.attribute.name))) == "set"
    is_sent_to_a_provider = place.address.kind in (AddressKind.RESOURCE, AddressKind.DATA)
    schema = schema_type(place.scope, place.address) if is_sent_to_a_provider else None
    taken = schema.attributes.get(place.attribute.name) if schema else None
    return taken is not None and taken.kind == "set"


def reader_of_type(sequence: Expr, codebase: Codebase) -> Expr | None:
    """Return an expression whose result could change if this list became a tuple with the same elements, or None."""
    pending = [sequence]
    for current in pending:
        parent = current.parent
        if parent is None and current.where.address.kind is AddressKind.LOCAL:
            pending += [use for use in next_readers(current, codebase) or () if use not in pending]
        elif parent is None and (child := called_scope(current.where.scope, current.where.address)):
            if not kind_of(Reference(child, variable_address(current.where.attribute.name))):
                return current
        elif isinstance(parent, FunctionCall):
            if parent.name not in ("element", "join", "length", "toset", "tolist", "contains"):
                return current
        elif not (isinstance(parent, Access) or (isinstance(parent, Loop) and parent.source is current)):
            return current
    return None
