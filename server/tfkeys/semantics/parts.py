"""Finds the code that writes and reads one part of a variable or local, such as each element's `subnet_ids`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.evaluation.scopes import Scope
from tfkeys.semantics.forms import (
    Access,
    Choice,
    Expr,
    FunctionCall,
    ListOf,
    Loop,
    LoopVariable,
    ObjectOf,
    Operation,
    argument_of,
    arguments_of,
    is_constant,
    key_name,
)
from tfkeys.semantics.references import (
    attribute_at,
    element_reads,
    local_value,
    refers_to,
    through_locals,
    uses_of,
)

# In the way to a part, this stands for each element of a collection.
EACH = "*"
Way = tuple[str, ...]


class NamedPart(NamedTuple):
    """A variable or a local, or a part of one such as the `subnet_ids` of each element.

    `way` is the path to that part.
    """

    scope: Scope
    address: Address
    # Empty for the whole value.
    way: Way = ()

    def __str__(self) -> str:
        return str(self.address) + "".join("[*]" if step == EACH else f".{step}" for step in self.way)

    def inner(self, *steps: str) -> NamedPart:
        return self._replace(way=self.way + steps)

    @property
    def is_input(self) -> bool:
        return self.address.kind is AddressKind.VARIABLE

    @property
    def identity(self) -> tuple[str, Address, Way]:
        """Return a key for this part of a variable or local that is the same in every instance of its module."""
        return self.scope.module.folder, self.address, self.way


def part_read(expr: Expr) -> NamedPart | None:
    """Return the part of a variable or local that an expression reads, as in `local.x.disk`, or None if it is something
    else.

    `w.disk` counts too, where `w` loops over `var.x`.
    """
    if reference := refers_to(expr, AddressKind.VARIABLE, AddressKind.LOCAL):
        # A local that only names a part of something else is that part.
        defined = through_locals(reference)
        renamed = part_read(defined) if defined is not reference and not local_value(defined) else None
        return renamed or NamedPart(reference.scope, reference.address)
    if isinstance(expr, Access) and (owner := part_read(expr.owner)):
        name = key_name(expr.key)
        return owner.inner(name if name and not name.isdigit() else EACH)
    if isinstance(expr, LoopVariable) and not expr.is_key and (source := part_read(_unfiltered(expr.iteration.source))):
        return source.inner(EACH)
    return None


def _unfiltered(collection: Expr) -> Expr:
    """Return the variable or local behind a collection that only filters or re-keys its elements, or else the
    collection itself.
    """
    written = through_locals(collection)
    inner = written.source if isinstance(written, Loop) and written.keeps_values else None
    inner = inner or argument_of(written, "values", "toset")
    unfiltered = _unfiltered(inner) if inner else None
    return unfiltered if unfiltered and part_read(unfiltered) else collection


class PartReads(NamedTuple):
    # The expressions that are the part. `lookup(x, "name", default)` counts as a read of `name`.
    exact: list[Expr]
    # The expressions that hand on something which holds the part, so that its later readers are not listed.
    escaping: list[Expr]


def reads_of_part(part: NamedPart) -> PartReads:
    """Find every expression in a module that reads this part of a variable or local, or passes on something
    that contains it.
    """
    found = PartReads([], [])
    pending: list[tuple[Expr, Way]] = [(use, part.way) for use in uses_of(part.scope, part.address)]
    for read, way in pending:
        following = _towards(read, way) if way else None
        if following is not None:
            pending += [step for step in following if step not in pending]
        else:
            (found.escaping if way else found.exact).append(read)
    return found


def _towards(holder: Expr, way: Way) -> list[tuple[Expr, Way]] | None:
    """Return the next expressions on the way from a value to its part at `way`, or None if the value is passed
    on whole.
    """
    parent = holder.parent
    looked_up = arguments_of(parent, "lookup")
    key = parent.key if isinstance(parent, Access) and parent.owner is holder else None
    key = looked_up[1] if looked_up[1:] and looked_up[0] is holder else key
    if parent and key and (name := key_name(key)) and way[0] != EACH:
        return [(parent, way[1:])] if name == way[0] else []
    if way[0] == EACH:
        elements = [parent] if parent and key else element_reads(holder)
        if elements is not None:
            return [(element, way[1:]) for element in elements]
    if isinstance(parent, Loop) and parent.value is holder and not parent.groups:
        return [(parent, (EACH, *way))]
    if parent is None and holder.where.address.kind is AddressKind.LOCAL:
        return [(use, way) for use in uses_of(holder.where.scope, holder.where.address)]
    is_null_test = isinstance(parent, Operation) and is_constant(parent.operands[-1], None)
    return [] if is_null_test or argument_of(parent, "keys", "length", "can") else None


def written_parts(expr: Expr, way: Way) -> Iterator[tuple[Expr, Way]]:
    """Yield the subexpressions that give the part of a value at the path `way`, each with what is left of the path.

    Something is left where the path leads into a value that is not written out here.
    """
    combined = arguments_of(expr, "merge", *(("concat", "tolist", "tomap", "toset") if way[:1] == (EACH,) else ()))
    if isinstance(expr, Choice):
        combined = [expr.if_true, expr.if_false]
    inside: list[Expr] | None = None
    if way and isinstance(expr, ObjectOf):
        inside = [value for key, value in expr.entries if way[0] == EACH or value is expr.entry(way[0])]
    elif way[:1] == (EACH,) and isinstance(expr, ListOf | Loop):
        inside = list(expr.items) if isinstance(expr, ListOf) else [expr.value]
    if not way:
        yield expr, way
    elif inside is not None:
        for inner in inside:
            yield from written_parts(inner, way[1:])
    elif combined:
        for inner in combined:
            yield from written_parts(inner, way)
    elif not is_constant(expr, None):
        yield expr, way


def written_type(part: NamedPart) -> Expr | None:
    """Return the piece of a variable's `type` that describes this part of it, without any `optional()` around it."""
    declared = attribute_at(part.scope, part.address, "type") if part.is_input else None
    for step in part.way:
        attributes = argument_of(declared, "object")
        if isinstance(attributes, ObjectOf):
            declared = attributes.entry(step)
        else:
            declared = argument_of(declared, "list", "map", "set")
        declared = next(iter(arguments_of(declared, "optional")), declared)
    return declared


def default_for_null(part: NamedPart) -> Expr | None:
    """Return the default that Terraform uses when a caller passes null for this variable or attribute, or None
    if it keeps null.
    """
    if not part.is_input:
        return None
    if not part.way:
        is_nullable = part.scope.module.declared_block(part.address).literal("nullable") is not False
        return None if is_nullable else attribute_at(part.scope, part.address, "default")
    declared = written_type(part)
    optional = declared.parent if declared else None
    if isinstance(optional, FunctionCall) and optional.name == "optional" and optional.arguments[1:]:
        return None if is_constant(optional.arguments[1], None) else optional.arguments[1]
    return None
