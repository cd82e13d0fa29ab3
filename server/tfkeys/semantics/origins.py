"""Follows a value back to where it is made, on every branch and not only on the one that today's inputs take.

    locals { ids = var.public ? values(aws_subnet.a)[*].id : [aws_subnet.b.id] }

The origins of `local.ids[0]` are the `id` of some instance of `aws_subnet.a`, and the `id` of `aws_subnet.b`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from enum import Enum, auto
from typing import NamedTuple

from tfkeys.config.addresses import RESOURCE_KINDS, Address, AddressKind
from tfkeys.functions.dispatch import declaration_of, traits_of
from tfkeys.functions.traits import Trait
from tfkeys.providers.traits import argument_handed_back
from tfkeys.semantics.forms import (
    Access,
    Choice,
    Constant,
    Expr,
    FunctionCall,
    ListOf,
    Loop,
    LoopVariable,
    ObjectOf,
    Reference,
    Repeats,
    Vouched,
    key_name,
    written_element,
)
from tfkeys.semantics.lower import repetition_of
from tfkeys.semantics.references import (
    argument_for,
    attribute_at,
    expressions_at,
    local_value,
    output_value,
)
from tfkeys.values.types import PRIMITIVES

# Only a cycle of references, which Terraform rejects, makes a longer path.
_MAX_PATH = 30
_NULL = Constant(None)


class Wildcard(Enum):
    """A step in a path that means "any element" or "any element after flattening", in place of a particular key."""

    # Into any one element.
    ELEMENT = auto()
    # Into as many lists as there are, and perhaps none, as flatten() goes.
    FLATTENED = auto()


Step = Expr | Wildcard
Path = tuple[Step, ...]


class Origin(NamedTuple):
    """A place where a value is made: the expression at which tracing back ends, and the path to the value inside it."""

    expr: Expr
    path: Path = ()
    # For each module call that the way back went into, the key of its instance.
    calls: tuple[Step | None, ...] = ()

    @property
    def read(self) -> ResourceRead | None:
        """Return the resource or data source attribute that this origin reads, or None if it is something else."""
        if not (isinstance(self.expr, Reference) and self.expr.address.kind in RESOURCE_KINDS):
            return None
        is_repeated = repetition_of(self.expr.scope, self.expr.address) is not None
        instance, path = (self.path[:1] or (Wildcard.ELEMENT,), self.path[1:]) if is_repeated else ((), self.path)
        return ResourceRead(self.expr, (*self.calls, *instance), path)


class ResourceRead(NamedTuple):
    """A read of a resource's or data source's attribute, such as `aws_subnet.private[zone].id`."""

    resource: Reference
    # The keys of the instances of the calls that lead to it, and then its own key if it has `count` or `for_each`.
    instance: tuple[Step | None, ...]
    path: Path

    @property
    def address(self) -> Address:
        return self.resource.address

    @property
    def attribute(self) -> str:
        """Return the name of the attribute that is read, or an empty string if the whole instance is."""
        return (key_name(self.path[0]) or "") if self.path else ""

    @property
    def dotted(self) -> str:
        """Return the whole path, as in `vpc_config.0.id`. A step that is not constant is `*`."""
        return ".".join(key_name(step) or "*" for step in self.path if step is not Wildcard.FLATTENED)

    @property
    def argument(self) -> Expr | None:
        """Return the expression that the resource's block gives for this attribute, or None if the block does
        not set it.
        """
        name = argument_handed_back(self.address.type, self.attribute) or self.attribute
        return attribute_at(self.resource.scope, self.address, name)


def origins(expr: Expr, path: Path = (), stop_at: Collection[AddressKind] = ()) -> list[Origin]:
    """Trace an expression, or its part at `path`, back to every place where its value can be made, on any branch.

    The way leads through locals, into the outputs of called modules, and from a variable to what this instance of the
    module is passed. `stop_at` has the kinds of definitions not to go through.
    """
    found, pending, seen = [], [Origin(expr, path)], set()
    while pending:
        origin = pending.pop()
        if origin in seen:
            continue
        seen.add(origin)
        earlier = _one_step_back(origin, stop_at) if len(origin.path) < _MAX_PATH else None
        if earlier is None:
            found.append(origin)
        else:
            pending += reversed(earlier)
    return found


def only_origin(expr: Expr, path: Path = (), stop_at: Collection[AddressKind] = ()) -> Origin | None:
    """Return the expression in which a value is made, or None unless there is exactly one on all branches."""
    found = origins(expr, path, stop_at)
    return found[0] if len(found) == 1 else None


def resource_read(expr: Expr) -> ResourceRead | None:
    """Return the resource attribute that an expression always is, on every branch and for every caller, or None."""
    origin = only_origin(expr, stop_at=[AddressKind.VARIABLE])
    return origin.read if origin else None


def ingredients(expr: Expr, path: Path = (), through_arguments: bool = True) -> Iterator[Origin]:
    """Yield the origin of everything that can end up inside a value, including as part of a string or a collection.

    A condition only chooses among values, so it is no ingredient. With `through_arguments`, an attribute of a resource
    that repeats one of its arguments is followed to that.
    """
    pending, seen = origins(expr, path), set()
    for origin in pending:
        if origin in seen:
            continue
        seen.add(origin)
        read, current = origin.read, origin.expr
        argument = read.argument if read and through_arguments else None
        if read and argument:
            pending += origins(argument, read.path[1:])
        elif isinstance(current, Loop):
            pending += [inner for part in (current.key, current.value) if part for inner in origins(part)]
        elif current.children and not (isinstance(current, FunctionCall) and current.name in ("keys", "length")):
            pending += [inner for child in current.children for inner in origins(child)]
        else:
            yield origin


def attributes_behind(start: Expr, is_wanted: Callable[[Expr], bool] = lambda _: True) -> list[Expr]:
    """Return an expression followed by every attribute that it depends on, directly or not and on any branch, nearest
    first.

    The search does not go on past an attribute that is not wanted.
    """
    found, seen = [start], {start}
    for whole in found:
        for earlier in _attributes_read_by(whole):
            if earlier not in seen:
                seen.add(earlier)
                found += [earlier] if is_wanted(earlier) else []
    return found


def _attributes_read_by(expr: Expr, keys: tuple[str, ...] = ()) -> Iterator[Expr]:
    """Yield the definitions that an expression reads directly.

    `keys` are the names that are then read from `expr` itself.
    """
    if isinstance(expr, Access):
        yield from _attributes_read_by(expr.owner, (key_name(expr.key) or "", *keys))
        yield from _attributes_read_by(expr.key)
    elif isinstance(expr, Loop):
        for part in expr.body:
            yield from _attributes_read_by(part)
        yield from _attributes_read_by(expr.source, keys)
    elif isinstance(expr, LoopVariable) and not expr.iteration.is_in_expression:
        yield expr.iteration.source
    elif isinstance(expr, LoopVariable) and keys:
        yield from _attributes_read_by(expr.iteration.source, keys)
    elif isinstance(expr, Reference):
        yield from _definitions_of(expr, keys)
    else:
        for child in expr.children:
            yield from _attributes_read_by(child, keys)


def _definitions_of(reference: Reference, keys: tuple[str, ...]) -> list[Expr]:
    scope, address = reference.scope, reference.address
    found: list[Expr | None]
    if address.kind is AddressKind.VARIABLE:
        found = [argument_for(scope, address)]
    elif address.kind is AddressKind.MODULE:
        found = [output_value(scope, address, key) for key in keys]
    elif address.kind is AddressKind.RESOURCE:
        found = [attribute_at(scope, address, argument_handed_back(address.type, key) or key) for key in keys]
    else:
        found = [*expressions_at(scope, address)]
    repetition = repetition_of(scope, address)
    return [expr for expr in (*found, repetition.source if repetition else None) if expr]


def _one_step_back(origin: Origin, stop_at: Collection[AddressKind]) -> list[Origin] | None:
    """Trace a value one step back towards where it is made.

    Return None at the end, and an empty list if it does not exist.
    """
    expr, path, calls = origin

    def to(earlier: Expr, *steps: Step) -> Origin:
        return Origin(earlier, steps, calls)

    match expr:
        case Access(owner, key):
            return [to(owner, key, *path)]
        case Vouched(inner):
            return [to(inner, *path)]
        case Choice(_, if_true, if_false):
            return [to(if_true, *path), to(if_false, *path)]
        case LoopVariable(iteration, False) if iteration.repeats is not Repeats.COUNT:
            return [to(iteration.source, iteration.key, *path)]
        case Reference(address=address) if address.kind not in stop_at:
            return _through_name(expr, path, calls)
        case FunctionCall() if (earlier := _through_call(expr, path)) is not None:
            return [origin._replace(calls=calls) for origin in earlier]
    if not path or isinstance(expr, Reference | LoopVariable):
        return None
    step, rest = path[0], path[1:]
    if step is Wildcard.FLATTENED:
        if not (isinstance(expr, ListOf) or (isinstance(expr, Loop) and not expr.key)):
            return None if isinstance(expr, FunctionCall) else [to(expr, *rest)]
        rest = path
    match expr:
        case Constant():
            return []
        case Loop(value=value, groups=groups) if rest or not groups:
            return [to(value, *(rest[1:] if groups else rest))]
        case ListOf() | ObjectOf():
            return [to(part, *rest) for part in _parts_at(expr, step)]
    return None


def _parts_at(container: ListOf | ObjectOf, step: Step) -> list[Expr]:
    name = key_name(step)
    if isinstance(container, ObjectOf):
        picked = written_element(container, step) if isinstance(step, Expr) else None
        possible = [value for key, value in container.entries if name is None or key_name(key) in (name, None)]
        return [picked] if picked else possible
    item = written_element(container, step) if isinstance(step, Expr) else None
    return list(container.items) if name is None else [item] if item else []


def _through_name(reference: Reference, path: Path, calls: tuple[Step | None, ...]) -> list[Origin] | None:
    scope, address = reference.scope, reference.address
    if defined := local_value(reference):
        return [Origin(defined, path, calls)]
    if address.kind is AddressKind.VARIABLE and scope.parent:
        argument, default = argument_for(scope, address), attribute_at(scope, address, "default")
        given = [Origin(argument, path, calls[:-1])] if argument else []
        replaces_null = scope.module.declared_block(address).literal("nullable") is False
        if default and (replaces_null or not argument):
            given.append(Origin(default, path, calls))
        return given or None
    if address.kind is AddressKind.MODULE:
        instance, path = (path[0], path[1:]) if path and repetition_of(scope, address) else (None, path)
        name = key_name(path[0]) if path else None
        value = output_value(scope, address, name) if name else None
        return [Origin(value, path[1:], (*calls, instance))] if value else None
    return None


def _through_call(call: FunctionCall, path: Path) -> list[Origin] | None:
    traits, arguments = traits_of(call.name), call.arguments

    def to(argument: Expr, *steps: Step) -> Origin:
        is_expanded = call.expands and argument is arguments[-1]
        return Origin(argument, (Wildcard.ELEMENT, *steps) if is_expanded else steps)

    if traits & (Trait.KEEPS_VALUE | Trait.CHOOSES):
        return [to(argument, *path) for argument in arguments]
    if Trait.PICKS_ELEMENT in traits and arguments:
        # one() gives null for an empty list.
        return [to(arguments[0], Wildcard.ELEMENT, *path), *([Origin(_NULL, path)] if call.name == "one" else [])]
    if call.name == "lookup" and len(arguments) == 3:
        return [to(arguments[0], arguments[1], *path), to(arguments[2], *path)]
    if not path:
        return None
    # Inside flatten(), the elements of this result are flattened too.
    rest = path if path[0] is Wildcard.FLATTENED else path[1:]
    if Trait.KEEPS_ELEMENTS in traits:
        step = path[0] if Trait.KEEPS_KEYS in traits else Wildcard.ELEMENT
        return [to(argument, step, *rest) for argument in collections_given_to(call)]
    if call.name == "flatten" and arguments:
        return [to(arguments[0], Wildcard.FLATTENED, *path[1:])]
    if call.name == "zipmap" and len(arguments) == 2:
        return [to(arguments[1], Wildcard.ELEMENT, *rest)]
    factor = written_element(ListOf(arguments), rest[0]) if rest and isinstance(rest[0], Expr) else None
    return [to(factor, Wildcard.ELEMENT, *rest[1:])] if call.name == "setproduct" and factor else None


def collections_given_to(call: FunctionCall) -> list[Expr]:
    """Return a call's arguments that may be collections, leaving out numbers and strings such as the bounds of
    slice().
    """
    declared = declaration_of(call.name)
    types = [parameter.type for parameter in declared.parameters] if declared else []
    return [
        argument
        for position, argument in enumerate(call.arguments)
        if position >= len(types) or types[position].kind not in PRIMITIVES
    ]
