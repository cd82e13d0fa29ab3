"""Finds the line that a user edited to change an argument: the argument, or a local or input that it reads."""

from collections.abc import Iterator, Sequence

from tfkeys.checks.model import Location, Texts, locate
from tfkeys.config.addresses import RESOURCE_KINDS, Address, AddressKind, InstanceAddress
from tfkeys.config.module import attributes_of, nested_type
from tfkeys.evaluation.deployed.differences import Difference
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.graph import ancestors, attribute_targets
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.syntax.outline import Attribute, Block


def edited_place(
    base: PriorRevision, origin: InstanceAddress, scope: Scope, resource: Address, difference: Difference, texts: Texts
) -> Location | None:
    """Return the user's edited line that changes a resource's argument: the argument, or a local or input that it
    reads.

    Return None if no such line shows it, as when an argument is taken out or a module is upgraded.
    """
    path = difference.worst_change.path
    arguments = _arguments_at(scope.module.declared_block(resource), path)
    earlier = _arguments_at(base.instances[origin].scope.module.declared_block(origin.block), path)
    edits = (*_not_among(arguments, earlier), *_edited_upstream(base, scope.module, arguments), *arguments)
    own = (edit for edit in edits if edit.anchor.path and not texts.is_downloaded(edit.anchor.path))
    return next((locate(texts, attribute.place.span) for attribute in own), None)


def _arguments_at(block: Block, path: str) -> list[Attribute]:
    """Return the arguments that a dotted path such as `root_block_device.encrypted` stands for."""
    first, *rest = path.split(".")
    if first in block.attributes:
        return [block.attributes[first]]
    inside = [found for inner in block.blocks if nested_type(inner) == first for found in inner.all_attributes()]
    return [attribute for attribute in inside if [attribute.name] == rest[-1:]] or inside


def _edited_upstream(base: PriorRevision, module: Module, arguments: Sequence[Attribute]) -> Iterator[Attribute]:
    """Yield the edited definitions that these arguments read, nearest first.

    Other resources come last, since most edits to a resource do not reach its readers.
    """
    upstream = ancestors(vertex for argument in arguments for vertex in attribute_targets(module, argument))
    for holder, address in sorted(upstream, key=lambda vertex: vertex[1].kind in RESOURCE_KINDS):
        if earlier := base.plan.scope_at(holder.path):
            yield from _not_among(_written_for(holder, address), _written_for(earlier.module, address))


def _written_for(module: Module, address: Address) -> list[Attribute]:
    definition = module.definitions.get(address)
    if address.kind is AddressKind.MODULE:
        return list(filter(None, [module.definitions.argument(address, name) for name in ("for_each", "count")]))
    if address.kind is not AddressKind.VARIABLE or not isinstance(definition, Block):
        return list(attributes_of(definition)) if definition else []
    given = module.argument(address.name) if module.parent else module.plan.inputs.get(address.name)
    written = given or definition.attributes.get("default")
    return [written] if isinstance(written, Attribute) else []


def _not_among(attributes: Sequence[Attribute], earlier: Sequence[Attribute]) -> list[Attribute]:
    before = {(attribute.name, "".join(attribute.text.split())) for attribute in earlier}
    return [attribute for attribute in attributes if (attribute.name, "".join(attribute.text.split())) not in before]
