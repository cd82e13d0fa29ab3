"""Looks up the provider schema that applies to a block, and to each of its arguments."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import RESOURCE_KINDS, Address, AddressKind
from tfkeys.config.module import nested_type
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.provider_blocks import named_provider, provider_name
from tfkeys.evaluation.scopes import Module
from tfkeys.providers import schema
from tfkeys.providers.documents import CONFIGURATION
from tfkeys.providers.releases import SchemaMatch
from tfkeys.providers.schema import BLOCK, COMPUTED, MEASURED, OPTIONAL, Field
from tfkeys.syntax.outline import Block
from tfkeys.validation.language.table import FILE, Shape

# These speak the older plugin protocol, so an argument of theirs that holds objects is never a nested attribute.
_WITHOUT_NESTED_ATTRIBUTES = ("aws", "azurerm", "google", "google-beta")


class TypeSchema(NamedTuple):
    """The provider schema for one block's type, and how well it matches the user's release of the provider."""

    match: SchemaMatch
    # Such as ("data", "aws_ami").
    key: tuple[str, str]
    # None if the release does not have the type.
    block: schema.BlockSchema | None

    @property
    def title(self) -> str:
        """Return how a message names the type."""
        mode, type_name = self.key
        if self.key == CONFIGURATION:
            return f"the provider `{self.match.provider}`"
        return {"data": "the data source `{}`", "ephemeral": "the ephemeral resource `{}`"}.get(mode, "`{}`").format(
            type_name
        )


@memoised
def schema_of(module: Module, address: Address) -> TypeSchema | None:
    """Return the provider schema for a resource, data source or `provider` block, or None if tfkeys has none for it."""
    block = module.block(address)
    if block and address.kind in RESOURCE_KINDS:
        name, key = provider_name(block), (block.type, address.type)
    elif block and address.kind is AddressKind.PROVIDER:
        name, key = address.name, CONFIGURATION
    else:
        return None
    match = module.plan.catalog.match_for(named_provider(module, name))
    if match is None:
        return None
    found = match.schema.load(*key)
    # Not every source of schemas has that of the `provider` block.
    return None if found is None and key == CONFIGURATION else TypeSchema(match, key, found)


def is_required(field: Field) -> bool:
    return OPTIONAL not in field.flags and COMPUTED not in field.flags


def is_read_only(field: Field) -> bool:
    return COMPUTED in field.flags and OPTIONAL not in field.flags and BLOCK not in field.flags


def may_be_written_as_blocks(field: Field) -> bool:
    """Return whether a field can be written as nested blocks, as some arguments such as a security group's
    `ingress` can.
    """
    if BLOCK in field.flags:
        return True
    if not isinstance(field.content, schema.BlockSchema) or field.nesting not in ("list", "set"):
        return False
    return all(inner.flags.rstrip(MEASURED) == OPTIONAL for inner in field.content.fields.values())


def needs_every_attribute(field: Field, provider: str) -> bool:
    """Return whether each object given to an argument such as `ingress = [...]` must set all its attributes, if
    only to null.
    """
    return provider in _WITHOUT_NESTED_ATTRIBUTES and may_be_written_as_blocks(field)


def block_limits(field: Field) -> tuple[int, int | None]:
    """Return the fewest and the most blocks of a type that may be written. Return None if there may be any number."""
    return field.min_items, 1 if field.nesting in ("single", "group") else field.max_items or None


def shape_of(block: Block) -> Shape:
    """Return the meta-arguments and meta-blocks, such as `count` and `lifecycle`, that this type of block may have."""
    return FILE.blocks[block.type]


def bodies_of(nested: Block) -> list[Block]:
    """Return the blocks that hold a nested block's arguments: its `content` if it is dynamic, and otherwise the
    block itself.
    """
    return nested.nested("content") if nested.type == "dynamic" else [nested]


def nested_bodies(body: Block, described: schema.BlockSchema) -> Iterator[tuple[Block, schema.BlockSchema]]:
    """Yield a body and all those nested in it, each with its own schema. Blocks that the schema lacks are left out."""
    yield body, described
    for nested in body.blocks:
        field = described.fields.get(nested_type(nested))
        if field and isinstance(field.content, schema.BlockSchema):
            for inner in bodies_of(nested):
                yield from nested_bodies(inner, field.content)
