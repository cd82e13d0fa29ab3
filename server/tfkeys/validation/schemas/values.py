"""Checks the values of one instance's arguments against the schema: types, nulls, and the number of dynamic blocks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind, Key, variable_address
from tfkeys.config.module import nested_type
from tfkeys.evaluation.arguments import Argument, Role, arguments_of
from tfkeys.evaluation.deployed import pending
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.evaluation.variables import declaration
from tfkeys.providers import schema
from tfkeys.providers.builtin import CONNECTION, PROVISIONERS
from tfkeys.providers.schema import BLOCK, Field
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.validation.schemas.doubts import users_release_agrees
from tfkeys.validation.schemas.lookup import (
    block_limits,
    is_read_only,
    is_required,
    needs_every_attribute,
    nested_bodies,
    schema_of,
)
from tfkeys.values.cases import for_each_case
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.types import ANY, COLLECTIONS, PRIMITIVES, STRING, Type, object_of
from tfkeys.values.value import HAS_CASES, HAS_UNKNOWN, MAY_BE_UNKNOWN, Value
from tfkeys.wording import counted


class Demand(NamedTuple):
    """What a provider's schema requires of one argument: its type, and whether it must be set or must not be."""

    type: Type
    is_required: bool
    # True if only the provider can set it, so that the only value it takes is null.
    is_read_only: bool = False


class BlockCount(NamedTuple):
    """How many blocks of one type a schema allows in a body that has dynamic ones, and how many are written out."""

    fewest: int
    most: int | None
    # How many are written out beside the dynamic ones.
    written: int


class Demands(NamedTuple):
    # Only the arguments that could be refused. The others need not be evaluated.
    arguments: Mapping[Attribute, Demand] = {}
    # By the `for_each` of each dynamic block.
    counts: Mapping[Attribute, BlockCount] = {}


@memoised
def demands_on(module: Module, address: Address) -> Demands:
    """Return what the provider's schema requires of a block's arguments and dynamic blocks, for checking their
    values.
    """
    block, described = module.declared_block(address), schema_of(module, address)
    arguments: dict[Attribute, Demand] = {}
    counts: dict[Attribute, BlockCount] = {}
    bodies = list(_provisioner_bodies(block))
    if described and described.block and (described.match.is_exact or module.plan.catalog.trusts_other_releases):
        bodies += nested_bodies(block, described.block)
    for body, body_schema in bodies:
        for name, attribute in body.attributes.items():
            field = body_schema.fields.get(name)
            if field and is_read_only(field):
                arguments[attribute] = Demand(ANY, is_required=False, is_read_only=True)
            elif field and BLOCK not in field.flags:
                wanted = _constraint(field, described.match.provider if described else "")
                # Neither a provider block nor a provisioner is refused for a null.
                refuses_null = address.kind is not AddressKind.PROVIDER and body.type != "provisioner"
                demand = Demand(wanted, is_required(field) and refuses_null)
                if _could_be_refused(module, attribute, demand):
                    arguments[attribute] = demand
        if body.blocks:
            counts |= _counts(body, body_schema)
    return Demands(arguments, counts)


def _provisioner_bodies(resource: Block) -> Iterator[tuple[Block, schema.BlockSchema]]:
    provisioners = resource.nested("provisioner") if resource.type == "resource" else []
    for provisioner in provisioners:
        if described := PROVISIONERS.get("".join(provisioner.labels)):
            yield provisioner, described
        for connection in (*resource.nested("connection"), *provisioner.nested("connection")):
            yield connection, CONNECTION


def _counts(body: Block, described: schema.BlockSchema) -> Iterator[tuple[Attribute, BlockCount]]:
    for dynamic in body.nested("dynamic"):
        name, for_each = nested_type(dynamic), dynamic.attributes.get("for_each")
        field = described.fields.get(name)
        if for_each and field and BLOCK in field.flags and (limits := block_limits(field)) != (0, None):
            yield for_each, BlockCount(*limits, len(body.nested(name)))


def _constraint(field: Field, provider: str) -> Type:
    """Return the type that Terraform converts an argument to."""
    if isinstance(field.content, Type):
        return field.content
    if needs_every_attribute(field, provider):
        return field.type
    element = _object_constraint(field.content, provider)
    return element if field.nesting in ("single", "group") else Type(field.nesting, (element,))


@lru_cache(maxsize=256)
def _object_constraint(described: schema.BlockSchema, provider: str) -> Type:
    attributes = {name: _constraint(field, provider) for name, field in described.fields.items()}
    return object_of(attributes, [name for name, field in described.fields.items() if not is_required(field)])


def _could_be_refused(module: Module, attribute: Attribute, demand: Demand) -> bool:
    """Return whether the schema could reject an argument's value.

    If its text alone shows not, it need not be evaluated.
    """
    if demand.type == ANY:
        return demand.is_required
    match attribute.tree:
        case nodes.Literal(value=str()) | nodes.Template():
            return demand.type != STRING
        case nodes.Literal(value=bool()):
            return demand.type.kind not in ("bool", "string")
        case nodes.Numeral():
            return demand.type.kind not in ("number", "string")
        case nodes.Traversal(source=nodes.Name(name="var"), steps=[nodes.Attr(name=name)]):
            declared = declaration(module, variable_address(name))
            return declared is None or declared.type != demand.type or (demand.is_required and declared.nullable)
    return True


def refused_arguments(
    scope: Scope, address: Address, key: Key, arguments: Sequence[Argument]
) -> Iterator[tuple[Argument, EvalError]]:
    """Yield each evaluated argument of an instance whose value the provider's schema rejects, with the error."""
    demands = demands_on(scope.module, address)
    for argument in arguments:
        demand = demands.arguments.get(argument.attribute)
        error = _refusal(argument, demand) if demand and not argument.errors else None
        if error and _is_checked_by_the_plan(scope, address, key, argument, error):
            yield argument, error
    if demands.counts:
        for argument, error in _wrong_numbers_of_blocks(demands, arguments):
            if _users_release_agrees(scope.module, address, argument):
                yield argument, error


def _refusal(argument: Argument, demand: Demand) -> EvalError | None:
    value, name = argument.value, argument.attribute.name
    if demand.is_read_only and not (value.is_null or value.is_opaque):
        message = f"cannot be given `{name}`, because the provider computes it"
        unconfigurable = EvalError(ErrorKind.REFUSED_BY_SCHEMA, message, argument.attribute.name_place)
        unconfigurable.error_name = "Value for unconfigurable attribute"
        return unconfigurable
    try:
        if not _plainly_has_type(value, demand.type):
            for_each_case(lambda case: convert(case, demand.type), value, rejected=[])
    except EvalError as error:
        error.kind, error.place, error.error_name = ErrorKind.REFUSED_BY_SCHEMA, None, "Incorrect attribute value type"
        error.message = f"has the wrong type for `{name}`: {error.message}"
        return error.bare()
    if value.is_null and demand.is_required:
        missing = EvalError(ErrorKind.REFUSED_BY_SCHEMA, f"requires `{name}`, but it is null", subject=value)
        missing.error_name = "Missing required argument"
        return missing
    return None


def _plainly_has_type(value: Value, wanted: Type) -> bool:
    """Return True for the commonest arguments, such as a string or a list of strings, without converting them."""
    if wanted.kind in PRIMITIVES:
        return value.kind == wanted.kind or (value.kind == "any" and not value.flags & HAS_CASES)
    if wanted.kind not in COLLECTIONS or type(value.data) is not (dict if wanted.kind == "map" else tuple):
        return False
    element = wanted.element.kind
    is_of_its_kind = value.kind not in COLLECTIONS or value.type.element.kind == element
    return element in PRIMITIVES and is_of_its_kind and all(part.kind == element for part in value.parts)


def _is_checked_by_the_plan(scope: Scope, address: Address, key: Key, argument: Argument, error: EvalError) -> bool:
    if argument.role is Role.PROVISIONER:
        return True
    if not _users_release_agrees(scope.module, address, argument):
        return False
    if error.error_name == "Incorrect attribute value type":
        return True
    # It is the provider that refuses a null or a computed argument. It sees a deferred read only during the apply.
    if (
        address.kind is not AddressKind.RESOURCE
        and not scope.plan.is_validation
        and pending.deferral(scope, address, key)
    ):
        return False
    # Most providers also put off a nested block until everything in it is known.
    outermost = argument.path[0]
    beside = arguments_of(scope, address, key) if len(argument.path) > 1 else ()
    return not any(other.value.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN) for other in beside if other.path[0] == outermost)


def _users_release_agrees(module: Module, address: Address, argument: Argument) -> bool:
    described = schema_of(module, address)
    return described is not None and users_release_agrees(
        described, [step for step in argument.path if isinstance(step, str)]
    )


def _certain_length(collection: Value) -> int | None:
    """Return the number of elements in a collection, or None if that is uncertain, as in a set with unknown
    elements.
    """
    if collection.unresolved or (collection.kind == "set" and not collection.wholly_known):
        return None
    return len(collection.data) if isinstance(collection.data, tuple | dict) else None


def _wrong_numbers_of_blocks(demands: Demands, arguments: Sequence[Argument]) -> Iterator[tuple[Argument, EvalError]]:
    # The dynamic blocks of one type in one body have the same path.
    generated: Counter[tuple[str | int, ...]] = Counter()
    last: dict[tuple[str | int, ...], Argument] = {}
    uncertain = set()
    for argument in arguments:
        if argument.role is Role.REPETITION and argument.attribute in demands.counts:
            collection, last[argument.path] = argument.value, argument
            if (length := _certain_length(collection)) is None:
                uncertain.add(argument.path)
            else:
                generated[argument.path] += length
    for path, argument in last.items():
        fewest, most, written = demands.counts[argument.attribute]
        total, block = written + generated[path], f"`{path[-1]}` block"
        if path in uncertain or fewest <= total <= (total if most is None else most):
            continue
        limit = (
            f"needs at least {counted(fewest, block)}"
            if total < fewest
            else f"takes at most {counted(most or 0, block)}"
        )
        error = EvalError(ErrorKind.REFUSED_BY_SCHEMA, f"{limit}, but with this `for_each` it has {total or 'none'}")
        error.error_name = f"{'Insufficient' if total < fewest else 'Too many'} {path[-1]} blocks"
        yield argument, error
