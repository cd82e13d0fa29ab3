"""Works out which resources have changes pending, and so which data sources are not read until apply."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple, TypeVar

from tfkeys.config.addresses import RESOURCE_KINDS, STAND_IN, Address, AddressKind, InstanceAddress, Key, ModulePath
from tfkeys.engines import Behaviour
from tfkeys.evaluation import instances
from tfkeys.evaluation.bodies import BlockBody
from tfkeys.evaluation.deployed.changes import Action, arrivals, change_of
from tfkeys.evaluation.graph import (
    WHOLE,
    Vertex,
    ancestors,
    attribute_targets,
    block_references,
    is_resource,
    referenced,
    upstream,
)
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.scopes import Module, PlanContext, Scope
from tfkeys.evaluation.worlds import Applied, NewEnvironment, Simulated
from tfkeys.syntax.nodes import Index
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import free_references
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.unresolved import first_with, possible_unknown
from tfkeys.values.value import HAS_UNKNOWN


class Wait(NamedTuple):
    """Why a data source is not read until apply.

    With `conditional_on`, that happens only for some values of that input.
    """

    cause: Cause
    conditional_on: Cause | None = None


class _Pending(NamedTuple):
    address: InstanceAddress
    # Such as "is not created yet".
    status: str
    conditional_on: Cause | None


_PENDING = {Action.CREATE: "is not created yet", Action.REPLACE: "is being replaced", Action.UPDATE: "is being updated"}

_Conditional = TypeVar("_Conditional", Wait, _Pending)


def _surest(candidates: Iterable[_Conditional | None]) -> _Conditional | None:
    """Return the first candidate that is certain, without looking further. If none is certain, return the first one."""
    found = None
    for candidate in candidates:
        if candidate and candidate.conditional_on is None:
            return candidate
        found = found or candidate
    return found


@memoised
def _pending_in(scope: Scope, address: Address) -> _Pending | None:
    if isinstance(scope.plan.world, Applied | Simulated) or address == WHOLE:
        return None
    return _surest(_pending_instances(scope, address))


def _pending_instances(scope: Scope, address: Address) -> Iterator[_Pending]:
    block, declared = scope.address_of(address), instances.expansion(scope, address).instances
    for key, instance in declared.items():
        change = change_of(scope, address, key)
        if change.surely is not Action.NONE:
            yield _Pending(block, _PENDING[change.surely], instance.conditional_on)
        elif change.at_most is not Action.NONE:
            yield _Pending(block, "may change", change.condition(scope.address_of(address, key)))
    deployed = arrivals(scope.plan).keys.get(block, ()) if scope.plan.prior else ()
    if STAND_IN not in (*declared, *deployed) and any(key not in declared for key in deployed):
        yield _Pending(block, "loses an instance", None)


@memoised
def _pending_anywhere(module: Module, address: Address) -> _Pending | None:
    declared = (
        pending._replace(conditional_on=conditional_on or pending.conditional_on)
        for scope, conditional_on in scopes_of(module)
        if (pending := _pending_in(scope, address))
    )
    return _surest(chain(declared, _left_behind(module, address)))


def _left_behind(module: Module, address: Address) -> Iterator[_Pending]:
    """Yield the deployed resources that the plan destroys because their module instance is gone.

    If `address` is WHOLE, yield those whose block is gone from the module instead.
    """
    if module.plan.prior is None:
        return
    declared = {scope.address_of(address) for scope, _ in scopes_of(module)}
    are_listed = not any(declared_block.has_stand_in for declared_block in declared)
    for block in _deployed_in(module.plan).get(module.path, ()):
        if address == WHOLE:
            is_gone = module.block(block.block) is None
        else:
            is_gone = block.block == address and are_listed and block not in declared
        if is_gone and not block.has_stand_in:
            yield _Pending(block, "is being destroyed", None)


@memoised
def _deployed_in(plan: PlanContext) -> dict[ModulePath, list[InstanceAddress]]:
    """Return the deployed resources, grouped by the path of their module without instance keys."""
    found: dict[ModulePath, list[InstanceAddress]] = {}
    for block in arrivals(plan).keys:
        if block.block.kind is AddressKind.RESOURCE:
            found.setdefault(block.without_keys.module, []).append(block)
    return found


def _may_be_pending(vertex: Vertex) -> bool:
    return is_resource(vertex) or vertex[1] == WHOLE


def _pending_among(scope: Scope, vertices: Iterable[Vertex]) -> _Pending | None:
    # Another instance of the reader's own module does not hold it up.
    return _surest(
        _pending_in(scope, vertex[1]) if vertex[0] is scope.module else _pending_anywhere(*vertex)
        for vertex in vertices
        if _may_be_pending(vertex)
    )


def _named_by(module: Module, depends_on: Attribute | None) -> Iterator[Vertex]:
    """Yield what a `depends_on` waits for: each resource or data source it names, and all that anything else
    depends on.
    """
    targets = attribute_targets(module, depends_on)
    direct = [vertex for vertex in targets if vertex[1].kind in RESOURCE_KINDS]
    yield from direct
    yield from ancestors(vertex for vertex in targets if vertex not in direct)


@memoised
def _module_wait(module: Module, reader: str = "") -> Wait | None:
    """Return why every data source in a module waits until apply, if a `depends_on` on a call above it makes them."""
    if module.parent is None:
        world = module.plan.world
        return Wait(world.caller_waits_for) if isinstance(world, NewEnvironment) and world.caller_waits_for else None
    depends_on = module.argument("depends_on")
    # Unlike a data source's own, a call's `depends_on` reaches through the resources that it names.
    references = list(free_references(depends_on.tree)) if depends_on else []
    if not module.plan.engine.has(Behaviour.CALLS_WAIT_FOR_NAMED_INSTANCES):
        references = [
            candidate for candidate in references if not any(isinstance(step, Index) for step in candidate.steps)
        ]
    vertices = ancestors(filter(None, [referenced(module.parent, reference) for reference in references]))
    pending = _surest(_pending_anywhere(*vertex) for vertex in vertices if _may_be_pending(vertex))
    own = None
    if pending and depends_on:
        reader = reader or f"every data source in {module.call}"
        message = f"{pending.address} {pending.status}, so {reader} waits"
        own = Wait(
            Cause(CauseKind.DEPENDS_ON, message, depends_on.name_place, subject=pending.address), pending.conditional_on
        )
    return _surest([own, _module_wait(module.parent)])


@memoised
def deferral(scope: Scope, address: Address, key: Key) -> Wait | None:
    """Return why a data source or ephemeral resource is not read until apply, or None if it is read during the plan."""
    block = scope.module.declared_block(address)
    return _surest(_reasons(scope, address, key, block))


def _reasons(scope: Scope, address: Address, key: Key, block: Block) -> Iterator[Wait | None]:
    # An unknown argument comes first: taking away a `depends_on` would not help.
    for _, value in BlockBody.of(scope, address, key).values():
        if found := first_with(HAS_UNKNOWN, [value]):
            yield Wait(found.data.cause)
        elif possible := possible_unknown([value]):
            yield Wait(possible[1], possible[0])
    if block.type == "data":
        yield _graph_wait(scope, address)
        yield _module_wait(scope.module)


@memoised
def _graph_wait(scope: Scope, address: Address) -> Wait | None:
    module = scope.module
    block = module.declared_block(address)

    def wait(kind: CauseKind, where: Attribute, vertices: Iterable[Vertex]) -> Wait | None:
        pending = _pending_among(scope, vertices)
        if pending is None:
            return None
        message = f"{pending.address} {pending.status}, so {address} waits for it"
        return Wait(Cause(kind, message, where.name_place, subject=pending.address), pending.conditional_on)

    def reasons() -> Iterator[Wait | None]:
        for attribute, reference in block_references(block):
            if attribute.name != "depends_on" and (vertex := referenced(module, reference)):
                if vertex[0] is module:
                    yield wait(CauseKind.PENDING_REFERENCE, attribute, [vertex])
                elif vertex[1] == WHOLE and scope.plan.engine.has(Behaviour.READS_INHERIT_DEPENDS_ON_OF_MODULES):
                    yield _module_wait(vertex[0], f"{address}, which refers to {vertex[0].call} as a whole,")
        if depends_on := block.attributes.get("depends_on"):
            yield wait(CauseKind.DEPENDS_ON, depends_on, _named_by(module, depends_on))
        for lifecycle in block.nested("lifecycle"):
            for check in lifecycle.blocks:
                if condition := check.attributes.get("condition"):
                    yield wait(CauseKind.PENDING_REFERENCE, condition, ancestors(upstream(module, address)))

    return _surest(reasons())
