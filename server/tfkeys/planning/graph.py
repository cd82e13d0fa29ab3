"""The static graph of references between blocks. Like Terraform's, it ignores instances and untaken branches."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from tfkeys.config.module import ADDRESSES, CALL_ARGUMENTS, IMPORTS
from tfkeys.planning.bodies import iterator_name
from tfkeys.planning.memo import memoised
from tfkeys.planning.names import split_reference
from tfkeys.planning.provider_blocks import provider_block_of
from tfkeys.planning.scopes import Module, called_module
from tfkeys.syntax.nodes import Attr, Index, Name, Traversal
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import free_references, static_steps

# A module's address is its `count`, `for_each` and `depends_on`; WHOLE, in the called module, is all of it.
Vertex = tuple[Module, str]
WHOLE = "(whole module)"

_NOT_REFERENCES = {"provider", "providers", "ignore_changes", "iterator", "to"}


def is_resource(vertex: Vertex) -> bool:
    """Whether it is a managed resource."""
    block = vertex[0].block(vertex[1])
    return block is not None and block.type == "resource"


def block_references(
    block: Block, bound: Collection[str] = (), skip: Collection[str] = _NOT_REFERENCES
) -> Iterator[tuple[Attribute, Traversal]]:
    for attribute in block.attributes.values():
        if attribute.name not in skip:
            yield from ((attribute, reference) for reference in free_references(attribute.tree, bound))
    for inner in block.blocks:
        names = {*bound, iterator_name(block)} if block.type == "dynamic" else bound
        yield from block_references(inner, names, skip if inner.type in ("dynamic", "lifecycle") else ())


def referenced(module: Module, reference: Traversal) -> Vertex | None:
    assert isinstance(reference.source, Name)
    address, used = split_reference(reference.source.name, reference.steps) or ("", 0)
    if module.definitions.get(address) is None:
        return None
    child = called_module(module, address) if address.startswith("module.") else None
    if not isinstance(child, Module):
        return module, address
    rest = static_steps(reference)[used:]
    rest = rest[1:] if rest and isinstance(rest[0], Index) else rest
    if rest and isinstance(rest[0], Attr) and child.definitions.get(f"output.{rest[0].name}"):
        return child, f"output.{rest[0].name}"
    return child, WHOLE


def attribute_targets(module: Module, attribute: Attribute | None) -> list[Vertex]:
    return _targets(module, free_references(attribute.tree) if attribute else ())


def _targets(module: Module, references: Iterable[Traversal]) -> list[Vertex]:
    return [vertex for reference in references if (vertex := referenced(module, reference))]


@memoised
def upstream(module: Module, address: str) -> tuple[Vertex, ...]:
    """What Terraform finishes directly before this."""
    found = [(module.parent, module.call)] if module.parent else []
    definition = module.definitions.get(address)
    if address == WHOLE:
        for inner in module.definitions.get(ADDRESSES):
            child = called_module(module, inner) if inner.startswith("module.") else None
            found.append((child, WHOLE) if isinstance(child, Module) else (module, inner))
    elif isinstance(definition, Attribute):
        found += attribute_targets(module, definition)
    elif isinstance(definition, Block):
        found += _block_targets(module, address, definition)
    return tuple(dict.fromkeys(found))


def _block_targets(module: Module, address: str, block: Block) -> list[Vertex]:
    if block.type == "variable":
        call = module.call_block
        return attribute_targets(module.parent, call.attributes.get(block.labels[0])) if module.parent and call else []
    skip = set(_NOT_REFERENCES)
    if block.type == "module" and isinstance(called_module(module, address), Module):
        skip |= block.attributes.keys() - CALL_ARGUMENTS
    found = _targets(module, (reference for _, reference in block_references(block, skip=skip)))
    if block.type in ("resource", "data", "ephemeral"):
        found += filter(None, [provider_block_of(module, address)])
        found += imports_of(module.plan.root.module).get(module.prefix + address, ())
    return found


@memoised
def imports_of(root: Module) -> dict[str, list[Vertex]]:
    """The import blocks for each resource, by its address without instance keys."""
    found: dict[str, list[Vertex]] = {}
    for position, block in enumerate(root.definitions.get(IMPORTS)):
        target = block.attributes["to"].tree if "to" in block.attributes else None
        if isinstance(target, Traversal) and isinstance(target.source, Name):
            parts = [target.source.name, *(step.name for step in target.steps if isinstance(step, Attr))]
            found.setdefault(".".join(parts), []).append((root, f"import.{position}"))
    return found


def ancestors(starts: Iterable[Vertex]) -> Iterator[Vertex]:
    """The vertices and everything upstream of them, nearest first. Stop early and the rest is never parsed."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    yield from found
    for vertex in found:
        for above in upstream(*vertex):
            if above not in seen:
                seen.add(above)
                found.append(above)
                yield above
