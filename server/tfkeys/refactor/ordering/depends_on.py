"""Fixes a data source that `depends_on` defers until apply, by removing or narrowing the `depends_on`.

    module "cluster" {                          module "cluster" {
      network    = module.network.id              network = module.network.id
      depends_on = [module.network]             }
    }

Where a resource of the module would then stop waiting and that could matter, the list is passed as the input
`wait_for`, on which the module's resources depend. It relies on each data source reading the same before the apply as
during it.
"""

from __future__ import annotations

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind, variable_address
from tfkeys.config.module import CALL_ARGUMENTS
from tfkeys.edit.editor import Editor
from tfkeys.edit.rendering import AddedBlock
from tfkeys.evaluation.graph import Vertex, ancestors, attribute_targets, is_resource, upstream
from tfkeys.evaluation.instances import expansion, repetition
from tfkeys.evaluation.modules import all_modules, scopes_of, some_scopes_of
from tfkeys.evaluation.scopes import Module, called_module
from tfkeys.refactor.model import DoesNotApply, Proposal, Unsafe
from tfkeys.refactor.project import Project
from tfkeys.semantics.building import call
from tfkeys.semantics.effects import ReadsTheSameEarlier, acts_outside_the_state
from tfkeys.semantics.facts import can_fail, kind_of
from tfkeys.semantics.forms import Ambient, Constant, Expr, Reference
from tfkeys.semantics.lower import lowered
from tfkeys.semantics.references import attribute_at, uses_of
from tfkeys.validation.sites import Site
from tfkeys.values.provenance import CauseKind

ACTION = "Remove depends_on"
_RISK = "changes ordering"
_CAN_WAIT = ("resource", "data", "ephemeral", "module")
_INPUT = variable_address("wait_for")
_DESCRIPTION = "What this module's resources must wait for. Unlike depends_on, it does not defer data sources."


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose removing or narrowing the `depends_on` that keeps a data source from being read at plan time."""
    fault = site.verdict.fault
    origin = fault.cause.origin if fault and fault.cause else None
    if origin is None or origin.kind is not CauseKind.DEPENDS_ON:
        return
    for module in all_modules(site.scope.plan.root.module):
        for address in module.definitions.addresses:
            block = module.block(address)
            if block and (written := block.attributes.get("depends_on")) and written.name_place == origin.place:
                yield _proposal(lowered(some_scopes_of(module)[0], address, written), project)
                return


def _proposal(listed: Expr, project: Project) -> Proposal:
    module, address = listed.where.scope.module, listed.where.address
    named = attribute_targets(module, listed.where.attribute)
    awaited = set(filter(is_resource, ancestors(named)))
    removal, action = Editor(project), f"Remove depends_on from {address}"
    removal.remove(listed.where.attribute)
    letting_go = Proposal(
        action, removal, (), _RISK, stops_waiting_for=[inner.address_of(resource) for inner, resource in awaited]
    )
    child = called_module(module, address) if address.kind is AddressKind.MODULE else None
    if not isinstance(child, Module):
        if child is not None:
            raise DoesNotApply
        claims = [ReadsTheSameEarlier((module, address), named, has_own_depends_on=True)]
        return letting_go._replace(relies_on=claims, details=f"{address} will be read during the plan.")
    inside = [(inner, definition) for inner in all_modules(child) for definition in inner.definitions.addresses]
    read_early = {
        vertex: ReadsTheSameEarlier(vertex, named) for vertex in inside if _would_be_read_early(vertex, project)
    }
    every_claim = list(read_early.values())
    # A resource that reads an argument which refers to the awaited resources goes on waiting for them.
    stop_waiting = [
        vertex for vertex in filter(is_resource, inside) if not awaited <= _waits_for(vertex, (module, address))
    ]
    argument = _argument_that_waits(listed, awaited)
    details = f"Only the resources that read {argument} will still wait for what depends_on names."
    is_redundant = not stop_waiting or (argument and not any(map(acts_outside_the_state, stop_waiting)))
    if is_redundant and not any(claim.doubt(project) for claim in every_claim):
        if stop_waiting:
            return letting_go._replace(relies_on=every_claim, details=details)
        return Proposal(
            action,
            removal,
            every_claim,
            _RISK,
            "The module's resources wait through its arguments anyway. Its data sources will be read during the plan.",
        )
    deciding, editor = set(ancestors(_read_by_sites(module.plan.root.module))), Editor(project)
    if not attribute_at(listed.where.scope, address, _INPUT.name) and _narrow(child, deciding, editor, project, set()):
        editor.rename(listed.where.attribute.name_place.span, _INPUT.name)
        for item in listed.children:
            # `depends_on` may name an instance that does not exist. An argument is evaluated, and would fail on it.
            if can_fail(item):
                editor.replace(item, call("try", item, Constant(None)))
        details = (
            f"The module gets the optional input {_INPUT.name}, which its resources depend on. "
            "The data sources behind its keys no longer wait."
        )
        return Proposal(
            "Make only the module's resources wait",
            editor,
            [claim for vertex, claim in read_early.items() if vertex in deciding],
            _RISK,
            details,
        )
    if argument is None and not any(claim.doubt(project) for claim in every_claim):
        raise Unsafe(
            f"Without depends_on, nothing would make the resources of {address} wait, and tfkeys may not edit them."
        )
    return letting_go._replace(relies_on=every_claim, details=details)


def _would_be_read_early(vertex: Vertex, project: Project) -> bool:
    """Return whether a data source would be read during the plan once the `depends_on` is removed.

    It would unless it refers to a resource directly. A resource behind a variable does not delay it.
    """
    module, address = vertex
    if address.kind is not AddressKind.DATA or any(map(is_resource, upstream(*vertex))):
        return False
    # A downloaded module has many that are switched off, and the fix changes this call of it alone.
    is_read_only = project.why_read_only(module.declared_block(address).anchor.path)
    return not is_read_only or any(expansion(scope, address).instances for scope, _ in scopes_of(module))


def _waits_for(start: Vertex, call_vertex: Vertex) -> set[Vertex]:
    """Return everything that a block inside a module depends on, not counting the `depends_on` of the module's call."""
    found, seen = [start], {start, call_vertex}
    for vertex in found:
        above = [earlier for earlier in upstream(*vertex) if earlier not in seen]
        seen.update(above)
        found += above
    return seen


def _argument_that_waits(listed: Expr, awaited: set[Vertex]) -> str | None:
    """Return the module argument that reads most of the awaited resources, or None unless the arguments
    together read them all.
    """
    module, block = listed.where.scope.module, listed.where.block
    arguments = (
        [argument for argument in block.attributes.values() if argument.name not in CALL_ARGUMENTS] if block else []
    )
    reached = {
        argument.name: awaited.intersection(ancestors(attribute_targets(module, argument))) for argument in arguments
    }
    if not awaited or set().union(*reached.values()) != awaited:
        return None
    return max(reached, key=lambda name: len(reached[name]))


def _narrow(module: Module, deciding: set[Vertex], editor: Editor, project: Project, done: set[str]) -> bool:
    """Make a module's resources depend on a new `wait_for` input, sparing the data sources that decide keys.

    False if it cannot.
    """
    blocks = {address: block for address in module.definitions.addresses if (block := module.block(address))}
    if module.folder in done:
        return True
    if not blocks or any(project.why_read_only(block.anchor.path) for block in blocks.values()):
        return False
    done.add(module.folder)
    scope = some_scopes_of(module)[0]
    waited_for = Reference(scope, _INPUT)
    if _INPUT not in blocks:
        arguments = [("description", Constant(_DESCRIPTION)), ("type", Ambient("any")), ("default", Constant(None))]
        first = min(blocks.values(), key=lambda block: block.type != "variable")
        editor.add_block(scope, first, AddedBlock("variable", [_INPUT.name], arguments), before=True)
    elif kind_of(waited_for):
        return False
    # A fix for another caller of the module may have been here already.
    waiting = {use.where.address for use in uses_of(scope, _INPUT)}
    for address, block in blocks.items():
        child = called_module(module, address) if block.type == "module" else None
        holds_a_lookup = isinstance(child, Module) and any(
            inner.path[: len(child.path)] == child.path and source.kind is AddressKind.DATA
            for inner, source in deciding
        )
        if address in waiting:
            continue
        if isinstance(child, Module) and holds_a_lookup:
            if _INPUT.name in block.attributes or not _narrow(child, deciding, editor, project, done):
                return False
            editor.add_argument(scope, address, _INPUT.name, waited_for)
        elif block.type in _CAN_WAIT and not (block.type == "data" and (module, address) in deciding):
            editor.add_dependencies(scope, address, [waited_for])
    return True


def _read_by_sites(root: Module) -> Iterator[Vertex]:
    for module in all_modules(root):
        for address in module.definitions.with_sites:
            repeats = repetition(module.declared_block(address), module.plan.engine)
            yield from attribute_targets(module, repeats[1] if repeats else None)
