"""The schema that applies to a block, and to each of its arguments."""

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
    """What tfkeys knows of the type of one block."""

    match: SchemaMatch
    # Such as ("data", "aws_ami").
    key: tuple[str, str]
    # None if the release does not have the type.
    block: schema.Block | None

    @property
    def title(self) -> str:
        """How a message names the type."""
        mode, type_name = self.key
        if self.key == CONFIGURATION:
            return f"the provider `{self.match.provider}`"
        return {"data": "the data source `{}`", "ephemeral": "the ephemeral resource `{}`"}.get(mode, "`{}`").format(
            type_name
        )


@memoised
def schema_of(module: Module, address: Address) -> TypeSchema | None:
    """None for a definition that has no provider, or a provider of which tfkeys has no schema."""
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
    """True for a nested block, and for an argument such as a security group's `ingress`, which can be either."""
    if BLOCK in field.flags:
        return True
    if not isinstance(field.content, schema.Block) or field.nesting not in ("list", "set"):
        return False
    return all(inner.flags.rstrip(MEASURED) == OPTIONAL for inner in field.content.fields.values())


def needs_every_attribute(field: Field, provider: str) -> bool:
    """Whether each object in such an argument must spell out all its attributes, if only as null."""
    return provider in _WITHOUT_NESTED_ATTRIBUTES and may_be_written_as_blocks(field)


def block_limits(field: Field) -> tuple[int, int | None]:
    """The fewest and the most blocks of a type that may be written. None if there may be any number."""
    return field.min_items, 1 if field.nesting in ("single", "group") else field.max_items or None


def shape_of(block: Block) -> Shape:
    """The meta-arguments and meta-blocks of a block that otherwise follows a schema."""
    return FILE.blocks[block.type]


def bodies_of(nested: Block) -> list[Block]:
    """The block itself or, for a dynamic block, its content."""
    return nested.nested("content") if nested.type == "dynamic" else [nested]


def nested_bodies(body: Block, described: schema.Block) -> Iterator[tuple[Block, schema.Block]]:
    """A body and all those nested in it, each with its own schema. Blocks that the schema lacks are left out."""
    yield body, described
    for nested in body.blocks:
        field = described.fields.get(nested_type(nested))
        if field and isinstance(field.content, schema.Block):
            for inner in bodies_of(nested):
                yield from nested_bodies(inner, field.content)
