"""Reads the output of `terraform providers schema -json`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tfkeys.providers.schema import BLOCK, COMPUTED, OPTIONAL, SENSITIVE, WRITE_ONLY, BlockSchema, Field
from tfkeys.values.types import COLLECTIONS, Type, type_from_json

_SECTIONS = {"resource": "resource_schemas", "data": "data_source_schemas", "ephemeral": "ephemeral_resource_schemas"}
_FLAGS = {"optional": OPTIONAL, "computed": COMPUTED, "sensitive": SENSITIVE, "write_only": WRITE_ONLY}
# The schema of the `provider` block is kept like that of a type, under this mode and name.
CONFIGURATION = ("provider", "configuration")
_NESTINGS = ("single", "group", "list", "set", "map")


class ProviderSchema(NamedTuple):
    namespace: str
    name: str
    configuration: BlockSchema
    types: dict[tuple[str, str], BlockSchema]  # by mode and type name


def read_document(document: Any) -> list[ProviderSchema]:
    """Read the schema of each provider from `terraform providers schema -json` output.

    Raises ValueError, saying where, if the document has another shape.
    """
    if not isinstance(document, Mapping) or not {"provider_schemas", "format_version"} & document.keys():
        raise ValueError('not the output of `terraform providers schema -json`: it has no "provider_schemas"')
    if "provider_schemas" not in document and len(document) > 1:
        raise ValueError('this looks like a plan or a state, not a provider schema: it has no "provider_schemas"')
    try:
        return [_provider(*entry) for entry in _members(document, "provider_schemas", "the document").items()]
    except RecursionError:
        raise ValueError("invalid provider schema: it is nested too deeply") from None


def _provider(address: str, schema: Mapping[str, Any]) -> ProviderSchema:
    namespace, name = ["hashicorp", *address.lower().split("/")][-2:]
    types = {key: read_block(block, key[1]) for key, block in type_documents(schema, address).items()}
    return ProviderSchema(namespace, name, types.get(CONFIGURATION, BlockSchema({})), types)


def type_documents(schema: Mapping[str, Any], address: str) -> dict[tuple[str, str], Any]:
    """Return the JSON of each type of one provider, by mode and type name, and that of its `provider` block."""
    configuration = _object(schema.get("provider", {}), address).get("block")
    return ({CONFIGURATION: configuration} if configuration else {}) | {
        (mode, type_name): entry.get("block")
        for mode, section in _SECTIONS.items()
        for type_name, entry in _members(schema, section, address).items()
    }


def read_block(block: Any, where: str) -> BlockSchema:
    """Read the JSON schema of one resource type or nested block. `where` names it in error messages."""
    fields = {}
    for name, attribute in _members(block, "attributes", where).items():
        fields[name] = _attribute(attribute, f"{where}.{name}")
    for name, nested in _members(block, "block_types", where).items():
        inner = f"{where}.{name}"
        fewest, most = _limit(nested, "min_items", inner), _limit(nested, "max_items", inner)
        flags = BLOCK if fewest else BLOCK + OPTIONAL
        fields[name] = Field(flags, read_block(nested.get("block"), inner), _nesting(nested, inner), {}, fewest, most)
    return BlockSchema(fields)


def _attribute(attribute: Mapping[str, Any], where: str) -> Field:
    flags = "".join(letter for key, letter in _FLAGS.items() if attribute.get(key))
    if "nested_type" in attribute:
        nested = attribute["nested_type"]
        return Field(flags, read_block(nested, where), _nesting(nested, where))
    try:
        type_ = type_from_json(attribute["type"])
    except (KeyError, TypeError, ValueError, AttributeError):
        type_ = None
    if type_ is None or not _is_valid(type_):
        raise ValueError(f"invalid provider schema: {where} has no valid type")
    return _from_type(flags, type_)


def _is_valid(type_: Type) -> bool:
    kinds = (*COLLECTIONS, "object", "tuple", "string", "number", "bool", "any")
    return type_.kind in kinds and all(map(_is_valid, type_.parts))


def _from_type(flags: str, type_: Type) -> Field:
    """Build the schema field for an attribute of a given type.

    An argument that holds a list or set of objects may also be written as blocks, like a security group's `ingress`.
    """
    can_be_set = OPTIONAL in flags or COMPUTED not in flags
    if can_be_set and type_.kind in ("list", "set") and type_.element.kind == "object":
        fields = {name: _from_type(OPTIONAL, part) for name, part in type_.element.attributes.items()}
        return Field(flags, BlockSchema(fields), type_.kind)
    return Field(flags, type_)


def _nesting(nested: Mapping[str, Any], where: str) -> str:
    if nested.get("nesting_mode") not in _NESTINGS:
        raise ValueError(f"invalid provider schema: {where} has no valid nesting_mode")
    return str(nested["nesting_mode"])


def _limit(nested: Mapping[str, Any], key: str, where: str) -> int:
    limit = nested.get(key) or 0
    if not isinstance(limit, int):
        raise ValueError(f"invalid provider schema: {where} has no valid {key}")
    return limit


def _members(parent: Any, key: str, where: str) -> Mapping[str, Mapping[str, Any]]:
    members = _object(_object(parent, where).get(key, {}), f'"{key}" of {where}')
    for name, member in members.items():
        _object(member, f"{name} in {where}")
    return members


def _object(value: Any, where: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"invalid provider schema: expected an object for {where}")
    return value
