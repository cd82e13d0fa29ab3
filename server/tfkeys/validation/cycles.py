"""Finds cycles of references. Terraform rejects them before it evaluates anything, whichever branches are taken."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple, TypeVar

from tfkeys.config.addresses import RESOURCE_KINDS, Address, AddressKind, variable_address
from tfkeys.config.references import target_in
from tfkeys.evaluation.graph import WHOLE, Vertex, referenced, upstream
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.provider_blocks import provider_name
from tfkeys.evaluation.scopes import Module, Scope, called_module
from tfkeys.validation.reference_checks import WrittenReference, references_in
from tfkeys.validation.rejections import Rejection
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.provenance import Cause, CauseKind

_Node = TypeVar("_Node", bound=Hashable)
_MAX_CYCLES = 5


class Cycle(NamedTuple):
    # The definition that has the first reference of the cycle, and the error there.
    address: Address
    rejection: Rejection


class _Link(NamedTuple):
    """A reference, with the module and the definition in which it is written."""

    module: Module
    address: Address
    reference: WrittenReference


@memoised
def cycles_in(module: Module) -> tuple[Cycle, ...]:
    """Return the cycles of references that start in this module. They may pass through the modules that it calls."""
    suspects = _in_apparent_cycles(module.shared_scope)
    starts = [vertex for address in suspects for vertex in _vertices_of(module, address)]
    found = []
    for ring in _cycles(starts, _needed_by):
        links = [(vertex, _reference_between(vertex, after)) for vertex, after in pairwise(ring)]
        own = [at for at, (_, link) in enumerate(links) if link and link.module is module]
        if own:
            first = min(own, key=lambda at: _position(links[at][1]))
            found.append(_cycle(links[first:] + links[:first]))
    return tuple(found)


@memoised
def _in_apparent_cycles(shared: Scope) -> tuple[Address, ...]:
    """Return the definitions that may be in a cycle, treating each module call as one block.

    This is a cheap first pass that leaves the called modules unread. For most modules it finds nothing.
    """
    graph = {address: _addresses_read(shared, address) for address in shared.module.definitions.addresses}
    # Whatever is left once everything that can be ordered is taken away lies in a cycle, or behind one.
    sorter = TopologicalSorter(graph)
    try:
        sorter.prepare()
    except CycleError:
        while ready := sorter.get_ready():
            sorter.done(*ready)
            for address in ready:
                graph.pop(address, None)
        return tuple(graph)
    return ()


@memoised
def _addresses_read(shared: Scope, address: Address) -> tuple[Address, ...]:
    # A variable's validation is worked out after the variable, and an action after what triggers it.
    if address.kind in (AddressKind.VARIABLE, AddressKind.ACTION):
        return ()
    read = [
        (reference, target.address)
        for reference in references_in(shared, address)
        if (target := target_in(reference.node))
    ]
    needed = [other for reference, other in read if other != address or not _may_name_itself(address, reference)]
    if address.kind in RESOURCE_KINDS:
        provider = Address(AddressKind.PROVIDER, provider_name(shared.module.declared_block(address)))
        needed += [provider] if shared.module.block(provider) else []
    return tuple(dict.fromkeys(needed))


def _may_name_itself(address: Address, reference: WrittenReference) -> bool:
    is_dependency = reference.attribute.name == "depends_on" and address.kind in RESOURCE_KINDS
    return is_dependency or "self" in reference.context


@memoised
def _vertices_of(module: Module, address: Address) -> tuple[Vertex, ...]:
    """Return the dependency graph's nodes for a definition.

    A module call also has one for each variable that it sets.
    """
    child = called_module(module, address) if address.kind is AddressKind.MODULE else None
    if not isinstance(child, Module):
        return ((module, address),)
    return (module, address), *((child, variable_address(name)) for name in module.declared_block(address).attributes)


def _needed_by(vertex: Vertex) -> Iterable[Vertex]:
    module, address = vertex
    is_unread_call = address.kind is AddressKind.MODULE and address != WHOLE and len(_vertices_of(*vertex)) == 1
    # Which outputs of a module that is not installed read which inputs cannot be told.
    if is_unread_call or address.kind is AddressKind.ACTION:
        return ()
    shared = module.shared_scope
    return [
        dependency
        for dependency in upstream(*vertex)
        if dependency != vertex or address in _addresses_read(shared, address)
    ]


def _cycles(starts: list[_Node], following: Callable[[_Node], Iterable[_Node]]) -> Iterator[list[_Node]]:
    """Yield cycles of a graph that share no node, each with its first node repeated at the end."""
    graph: dict[_Node, Iterable[_Node]] = {}
    pending = list(starts)
    while pending:
        if (vertex := pending.pop()) not in graph:
            graph[vertex] = following(vertex)
            pending += graph[vertex]
    for _ in range(_MAX_CYCLES):
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            ring = error.args[1][::-1]
        else:
            return
        yield ring
        graph |= dict.fromkeys(ring, ())


def _reference_between(vertex: Vertex, after: Vertex) -> _Link | None:
    """Return the reference that makes one block depend on another, or None if the dependency is implicit, as on
    a provider.
    """
    module, address = vertex
    name = None
    if address.kind is AddressKind.VARIABLE and module.parent:
        name, module, address = address.name, module.parent, module.call
    for reference in references_in(module.shared_scope, address):
        if name in (None, reference.attribute.name) and referenced(module, reference.node) == after:
            return _Link(module, address, reference)
    return None


def _position(link: _Link | None) -> tuple[str, int]:
    assert link is not None
    return link.reference.attribute.place.span[:2]


def _name(vertex: Vertex) -> str:
    module, address = vertex
    return str(
        module.parent.address_of(module.call) if address == WHOLE and module.parent else module.address_of(address)
    )


def _cycle(links: list[tuple[Vertex, _Link | None]]) -> Cycle:
    names = [_name(vertex) for vertex, _ in links]
    names.append(names[0])
    cause = None
    for position, (_, link) in enumerate(links):
        place = link.reference.attribute.place_of(link.reference.node) if link else None
        cause = Cause(CauseKind.FAILED, f"{names[position]} needs {names[position + 1]}", place, cause)
    first = links[0][1]
    assert first is not None
    attribute, node = first.reference.attribute, first.reference.node
    error = EvalError(ErrorKind.CYCLE, " -> ".join(names), attribute.place_of(node))
    return Cycle(first.address, Rejection(attribute, error, cause=cause))
