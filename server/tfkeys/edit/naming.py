"""Chooses names for the variables, locals and other things that an edit adds."""

import re
from collections.abc import Callable
from itertools import count

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.functions.dispatch import traits_of
from tfkeys.functions.traits import Trait
from tfkeys.providers.traits import lives_only_in_state
from tfkeys.semantics.facts import instances_in, likely_kind
from tfkeys.semantics.forms import (
    Access,
    Expr,
    FunctionCall,
    ListOf,
    Loop,
    ObjectOf,
    Reference,
    Vouched,
    argument_of,
    key_name,
    walk,
)
from tfkeys.semantics.references import attribute_at, refers_to

# As a loop's variable, each of these would hide something, or not parse.
_RESERVED = frozenset(
    {"count", "data", "each", "local", "module", "path", "self", "terraform", "var"}
    | {"false", "for", "if", "in", "null", "true"}
)
_SAYS_NOTHING = frozenset({"default", "main", "this"})


def free_name(wanted: str, is_taken: Callable[[str], bool]) -> str:
    """Return the name itself or, if that is taken, the first of `name_2`, `name_3` and so on that is not."""
    if not is_taken(wanted):
        return wanted
    return next(name for number in count(2) if not is_taken(name := f"{wanted}_{number}"))


def singular(name: str) -> str:
    """Return a name for one element of a collection: `id` for `subnet_ids`."""
    word = re.split(r"[_-]", name.rstrip("_-"))[-1]
    for many, one in (("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ss", "ss"), ("s", "")):
        if word.endswith(many) and len(word) > len(many):
            word = word.removesuffix(many) + one
            break
    return word if word.isidentifier() and word not in _RESERVED else "item"


def without_identifier(name: str) -> str:
    """Remove a trailing `_id`, `_ids`, `_arn` or `_arns` from a name: `subnet_id` gives `subnet`."""
    return re.sub(r"_(id|arn)s?$", "", name)


def noun_for(address: Address) -> str:
    """Return what to call a block: its name or, if that is `this` or the like, its type."""
    if address.name in _SAYS_NOTHING and address.type:
        return address.type.partition("_")[2] or address.type
    return without_identifier(address.name)


def name_of(collection: Expr) -> str:
    """Return the last name in a reference, or in the first one that an expression holds.

    It is empty if there is none.
    """
    for part in walk(collection):
        if isinstance(part, Access) and (name := key_name(part.key)) and name.isidentifier():
            return name
        if isinstance(part, Reference):
            return part.address.name
    return ""


def element_name(collection: Expr) -> str:
    """Return a loop variable for the elements: `subnet` for `aws_subnet.private`, and `id` for
    `module.vpc.subnet_ids`.
    """
    match collection:
        case Vouched(inner):
            return element_name(inner)
        case FunctionCall(name, [first, *_]) if Trait.KEEPS_ELEMENTS in traits_of(name):
            return element_name(first)
        case Reference(address=address) if address.type:
            return singular(f"{noun_for(address) if lives_only_in_state(address.type) else address.type}s")
        case ListOf() | ObjectOf() | Loop():
            values = (
                [value for _, value in collection.entries] if isinstance(collection, ObjectOf) else collection.children
            )
            values = [collection.value] if isinstance(collection, Loop) else values
            names = {key_name(value.key) if isinstance(value, Access) else None for value in values}
            return singular(names.pop() or "item") if len(names) == 1 else "item"
    name = name_of(collection)
    return singular(name) if name.endswith("s") or instances_in(collection) else "item"


def key_variable_name(collection: Expr) -> str:
    """Return a loop variable for the keys: `zone` for the instances of a block with `for_each = toset(var.zones)`."""
    block = instances_in(collection)
    if block and likely_kind(block) == "list":
        return "index"
    for_each = attribute_at(block.scope, block.address, "for_each") if block else None
    named = refers_to(argument_of(for_each, "toset"), AddressKind.VARIABLE, AddressKind.LOCAL)
    return singular(named.address.name) if named and named.address.name.endswith("s") else "key"
