"""The dependency graph between blocks.

Like Terraform's, it ignores instances and counts branches that are not taken.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from tfkeys.config.addresses import (
    RESOURCE_KINDS,
    Address,
    AddressKind,
    InstanceAddress,
    ModuleStep,
    address_from,
    output_address,
)
from tfkeys.config.module import CALL_ARGUMENTS, iterator_name
from tfkeys.config.references import target_in
from tfkeys.engines import Behaviour
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import all_modules
from tfkeys.evaluation.provider_blocks import provider_block_of
from tfkeys.evaluation.scopes import Module, called_module
from tfkeys.syntax.nodes import Attr, Index, Name, Traversal
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import free_references, static_steps

# The vertex of a call stands for its `count`, `for_each` and `depends_on` alone.
Vertex = tuple[Module, Address]
# In a called module, this vertex stands for all of it. No call can have this name.
WHOLE = Address(AddressKind.MODULE, "(whole module)")

_NOT_REFERENCES = {"provider", "providers", "ignore_changes", "iterator", "to"}


def is_resource(vertex: Vertex) -> bool:
    """Return whether this node of the dependency graph is a managed resource, as opposed to a data source or
    anything else.
    """
    return vertex[1].kind is AddressKind.RESOURCE


def block_references(
    block: Block, bound: Collection[str] = (), skip: Collection[str] = _NOT_REFERENCES
) -> Iterator[tuple[Attribute, Traversal]]:
    """Yield each reference in a block and its nested blocks, with the attribute that holds it."""
    for attribute in block.attributes.values():
        if attribute.name not in skip:
            yield from ((attribute, reference) for reference in free_references(attribute.tree, bound))
    for inner in block.blocks:
        names = {*bound, iterator_name(block)} if block.type == "dynamic" else bound
        yield from block_references(inner, names, skip if inner.type in ("dynamic", "lifecycle") else ())


def referenced(module: Module, reference: Traversal) -> Vertex | None:
    """Return the graph node that a reference depends on.

    For a module call, that is one output or else the whole module.
    """
    target = target_in(reference)
    if target is None or not module.definitions.declares(target.address):
        return None
    child = called_module(module, target.address) if target.address.kind is AddressKind.MODULE else None
    if not isinstance(child, Module):
        return module, target.address
    rest = static_steps(reference)[len(reference.steps) - len(target.rest) :]
    rest = rest[1:] if rest and isinstance(rest[0], Index) else rest
    if rest and isinstance(rest[0], Attr) and child.definitions.declares(output_address(rest[0].name)):
        return child, output_address(rest[0].name)
    return child, WHOLE


def attribute_targets(module: Module, attribute: Attribute | None) -> list[Vertex]:
    """Return the graph nodes that an attribute's references depend on."""
    return _targets(module, free_references(attribute.tree) if attribute else ())


def _targets(module: Module, references: Iterable[Traversal]) -> list[Vertex]:
    return [vertex for reference in references if (vertex := referenced(module, reference))]


@memoised
def upstream(module: Module, address: Address) -> tuple[Vertex, ...]:
    """Return the direct dependencies of a block or local: what Terraform must finish before it evaluates this one."""
    found = [(module.parent, module.call)] if module.parent else []
    definition = module.definitions.get(address)
    if address == WHOLE:
        for inner in module.definitions.addresses:
            child = called_module(module, inner) if inner.kind is AddressKind.MODULE else None
            found.append((child, WHOLE) if isinstance(child, Module) else (module, inner))
    elif isinstance(definition, Attribute):
        found += attribute_targets(module, definition)
    elif isinstance(definition, Block):
        found += _block_targets(module, address, definition)
    return tuple(dict.fromkeys(found))


def _block_targets(module: Module, address: Address, block: Block) -> list[Vertex]:
    if block.type == "variable":
        return attribute_targets(module.parent, module.argument(address.name)) if module.parent else []
    skip = set(_NOT_REFERENCES)
    if block.type == "module" and isinstance(called_module(module, address), Module):
        skip |= block.attributes.keys() - CALL_ARGUMENTS
    found = _targets(module, (reference for _, reference in block_references(block, skip=skip)))
    if address.kind in RESOURCE_KINDS:
        found += filter(None, [provider_block_of(module, address)])
        found += imports_of(module.plan.root.module).get(module.address_of(address), ())
    return found


@memoised
def imports_of(root: Module) -> dict[InstanceAddress, list[Vertex]]:
    """Return the `import` blocks for each resource, keyed by the resource's address without instance keys."""
    found: dict[InstanceAddress, list[Vertex]] = {}
    for module in all_modules(root) if root.plan.engine.has(Behaviour.IMPORTS_IN_MODULES) else [root]:
        for address in module.definitions.imports:
            if resource := import_target(module.declared_block(address)):
                from_root = resource._replace(module=module.path + resource.module)
                found.setdefault(from_root, []).append((module, address))
    return found


def import_target(block: Block) -> InstanceAddress | None:
    """Return the resource that an `import` block's `to` names, relative to the block's module and without
    instance keys.
    """
    target = block.attributes["to"].tree if "to" in block.attributes else None
    if not (isinstance(target, Traversal) and isinstance(target.source, Name)):
        return None
    names = [target.source.name, *(step.name for step in target.steps if isinstance(step, Attr))]
    return address_from([ModuleStep(name) for name in names])


def ancestors(starts: Iterable[Vertex]) -> Iterator[Vertex]:
    """Yield the given graph nodes and all that they depend on, directly or not, nearest first.

    The graph is explored lazily, so stopping early saves parsing the rest.
    """
    found = list(dict.fromkeys(starts))
    seen = set(found)
    yield from found
    for vertex in found:
        for above in upstream(*vertex):
            if above not in seen:
                seen.add(above)
                found.append(above)
                yield above
