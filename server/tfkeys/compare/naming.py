"""What in an instance's arguments could name it, as a setting such as a size or a length could not."""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.evaluation.deployed.changes import configuration_of
from tfkeys.evaluation.graph import ancestors, attribute_targets, block_references
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.values.value import Value

# These make up a value. Their other arguments only say what it looks like.
_GENERATORS = ("random_", "tls_private_key")
_NAMES_OF_GENERATORS = ("keepers", "prefix", "input")


def is_generated(address: InstanceAddress) -> bool:
    return address.block.type.startswith(_GENERATORS)


def naming_arguments(scope: Scope, address: InstanceAddress, with_settings: bool = False) -> list[Attribute | Block]:
    """Those that hold text, or a number that cannot be changed in place, such as a port."""
    configuration = configuration_of(scope, address.block, address.key)
    block, found = scope.module.declared_block(address.block), list[Attribute | Block]()
    for name in configuration.names:
        if is_generated(address) and name not in _NAMES_OF_GENERATORS:
            continue
        parts = [it for it in _leaves(configuration.written(name)) if not it.is_unknown and not it.is_null]
        kinds = {it.kind for it in parts}
        is_fixed_number = "number" in kinds and configuration.catalog.forces_replacement(configuration.request, name)
        if kinds - {"number", "bool"} or is_fixed_number or (kinds and with_settings):
            nested = [it for it in block.blocks if name in (it.type, *it.labels)]
            found += nested or [block.attributes[name]]
    return found


def reads_its_element(argument: Attribute | Block) -> bool:
    if isinstance(argument, Block):
        references = [it for _, it in block_references(argument)]
    else:
        references = list(free_references(argument.tree))
    return any(dotted_names(it)[0] in ("each", "count") for it in references)


def comes_from_caller(scope: Scope, argument: Attribute | Block) -> bool:
    """Whether it can differ between two instances of its module, through a variable or another resource."""
    attributes = argument.all_attributes() if isinstance(argument, Block) else [argument]
    above = ancestors(vertex for it in attributes for vertex in attribute_targets(scope.module, it))
    return any(
        module is scope.module and it.kind in (AddressKind.VARIABLE, AddressKind.RESOURCE) for module, it in above
    )


def texts_in(value: Value) -> frozenset[str]:
    return frozenset(it.data for it in _leaves(value) if isinstance(it.data, str) and it.data)


def _leaves(value: Value) -> Iterator[Value]:
    if value.unresolved or not isinstance(value.data, dict | tuple):
        yield value
    else:
        for part in value.parts:
            yield from _leaves(part)
