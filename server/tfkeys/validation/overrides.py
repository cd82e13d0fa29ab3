"""Recognises unknown arguments that Terraform ignores, because they are in a block that an override file changes."""

from tfkeys.config.addresses import TYPED_KINDS, Address, AddressKind
from tfkeys.config.module import address_of, is_override_file
from tfkeys.evaluation.scopes import Module
from tfkeys.syntax.outline import Block
from tfkeys.syntax.places import Place

PASSED_OVER = "Here it says nothing and ignores the name, only because an override file changes this block."
# The language does not fix the names in these. It does in the other blocks, and checks each file's by itself.
_MERGED_BEFORE_THE_CHECK = (*TYPED_KINDS, AddressKind.PROVIDER, AddressKind.MODULE)


def is_passed_over(module: Module, address: Address, name: Place) -> bool:
    """Return whether Terraform silently ignores this unknown name, because an override file changes the block
    that holds it.
    """
    if address.kind not in _MERGED_BEFORE_THE_CHECK:
        return False
    blocks = [part for part in module.definitions.written if isinstance(part, Block) and address_of(part) == address]
    starts = [attribute.place.span[:2] for block in blocks for attribute in block.attributes.values()]
    starts += [nested.place.span[:2] for block in blocks for nested in block.blocks]
    return name.span[:2] in starts and any(is_override_file(block.anchor.path) for block in blocks)
