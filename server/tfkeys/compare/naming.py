"""Finds the arguments that could identify an instance, such as its name, as opposed to settings such as a size."""

import re
from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.evaluation.deployed.changes import configuration_of
from tfkeys.evaluation.graph import ancestors, attribute_targets, block_references
from tfkeys.evaluation.scopes import Scope
from tfkeys.providers.identifiers import ArgumentPart, formats_of
from tfkeys.providers.traits import generates_a_secret, is_generator
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.values.terms import term_of
from tfkeys.values.value import Value

IDENTIFIER_ATTRIBUTES = ("id", "arn", "self_link")
_NAMES_IT = re.compile(r"(\w+_)?(name|username|user|login|email|identifier|member)")
# The other arguments of a resource that makes up a value only say what that value looks like.
_NAMES_OF_GENERATORS = ("keepers", "prefix", "input")


def is_generated(address: InstanceAddress) -> bool:
    return is_generator(address.block.type)


def is_secret(scope: Scope, address: InstanceAddress) -> bool:
    """Return whether the resource makes up a password or a key, which must never pass to a new owner."""
    resource, sizes = address.block, {}
    if is_generated(address):
        configuration = configuration_of(scope, resource, address.key)
        sizes = {name: configuration.written(name).data for name in configuration.names}
    return resource.kind is AddressKind.RESOURCE and generates_a_secret(resource.type, resource.name, sizes)


def naming_arguments(scope: Scope, address: InstanceAddress, with_settings: bool = False) -> list[Attribute | Block]:
    """Return the arguments that could identify an instance: those with text, or a number that forces replacement."""
    configuration = configuration_of(scope, address.block, address.key)
    block, found = scope.module.declared_block(address.block), list[Attribute | Block]()
    for name in configuration.names:
        if is_generated(address) and name not in _NAMES_OF_GENERATORS:
            continue
        parts = filter(_says_something, leaves_of(configuration.written(name)))
        kinds = {part.kind for part in parts}
        is_fixed_number = "number" in kinds and configuration.catalog.forces_replacement(configuration.request, name)
        if kinds - {"number", "bool"} or is_fixed_number or (kinds and with_settings):
            nested = [inner for inner in block.blocks if name in (inner.type, *inner.labels)]
            found += nested or [block.attributes[name]]
    return found


def _says_something(part: Value) -> bool:
    """Return whether a value has any content: it is not null, and if it is unknown, it at least starts with
    known text.
    """
    return bool(part.data.refinement.prefix) if part.is_unknown else not part.is_null


def fixed_arguments(scope: Scope, address: InstanceAddress) -> set[str]:
    """Return the arguments that say which cloud object an instance is: its names, and those that force replacement.

    Names count even if they can be updated. An IAM user can be renamed in place, and Bob would then have the access
    keys of Alice.
    """
    configuration = configuration_of(scope, address.block, address.key)
    return identifying_arguments(address) | {
        name
        for name in configuration.request.body.argument_names()
        if _NAMES_IT.fullmatch(name) or configuration.catalog.forces_replacement(configuration.request, name)
    }


def identifying_arguments(address: InstanceAddress) -> set[str]:
    """Return the names of the arguments from which a resource's id or ARN is built."""
    formats = (template for name in IDENTIFIER_ATTRIBUTES for template in formats_of(address.block.type, name))
    found = {part.name for template in formats for part in template.parts if isinstance(part, ArgumentPart)}
    return found if address.block.kind is AddressKind.RESOURCE else set()


def reads_its_element(argument: Attribute | Block) -> bool:
    """Return whether an argument or nested block refers to `each` or `count`."""
    if isinstance(argument, Block):
        references = [reference for _, reference in block_references(argument)]
    else:
        references = list(free_references(argument.tree))
    return any(dotted_names(reference)[0] in ("each", "count") for reference in references)


def comes_from_caller(scope: Scope, argument: Attribute | Block) -> bool:
    """Return whether an argument can differ between instances of its module, because it reads a variable or a
    resource.
    """
    attributes = argument.all_attributes() if isinstance(argument, Block) else [argument]
    above = ancestors(vertex for attribute in attributes for vertex in attribute_targets(scope.module, attribute))
    return any(
        module is scope.module and address.kind in (AddressKind.VARIABLE, AddressKind.RESOURCE)
        for module, address in above
    )


def texts_in(value: Value) -> frozenset[str]:
    """Return every known, non-empty string anywhere in a value."""
    return frozenset(part.data for part in leaves_of(value) if isinstance(part.data, str) and part.data)


def contents_of(value: Value) -> frozenset[object] | None:
    """Return the set of strings and numbers in a value, with a symbol for each missing string.

    None if one has no symbol.
    """
    found: set[object] = set()
    for part in leaves_of(value):
        if part.unresolved:
            if part.kind != "string" or (identity := term_of(part)) is None:
                return None
            found.add(("term", identity.digest))
        elif part.data and part.kind != "bool" and part.data not in ("true", "false"):
            found.add(str(part.data))
    return frozenset(found)


def leaves_of(value: Value) -> Iterator[Value]:
    """Yield the primitive, null and missing values inside a value, at any depth."""
    if value.unresolved or not isinstance(value.data, dict | tuple):
        yield value
    else:
        for part in value.parts:
            yield from leaves_of(part)
