"""What a change of arguments does to a resource that exists."""

from collections.abc import Collection
from enum import Enum, auto

from tfkeys.providers import schema
from tfkeys.providers.request import Body
from tfkeys.providers.schema import COMPUTED, IN_PLACE, ON_CHANGE, ON_UPDATE, REPLACES, Block, Field

# By type: a map whose change replaces it, except that a new key with a null value is added in place.
TAKES_NULLS_IN_PLACE = {
    "null_resource": "triggers",
    **{f"random_{it}": "keepers" for it in ("id", "integer", "password", "pet", "shuffle", "string", "uuid")},
}


class AfterUpdate(Enum):
    """An attribute that the configuration does not set, in the plan of an update in place."""

    KEPT = auto()
    UNKNOWN = auto()


def forces_replacement(block: Block, body: Body, path: str) -> bool | None:
    field = _nested_field(Field("", block), path)
    if field is None:
        return None
    # Taking a computed argument out of the configuration usually changes nothing.
    when_unset = field.facts.get(schema.UNSET)
    has_default = isinstance(when_unset, list) and when_unset[0] == schema.CONSTANT
    may_keep_its_value = (COMPUTED in field.flags and not has_default) or when_unset == schema.UNKNOWN
    if may_keep_its_value and _verdict(field) and not _is_set(body, path):
        return None
    return _verdict(field)


def after_update(block: Block | None, name: str, changed: Collection[str]) -> AfterUpdate | None:
    fields = block.fields if block else {}
    field = fields.get(name)
    if field and COMPUTED not in field.flags and schema.BLOCK not in field.flags:
        return AfterUpdate.KEPT
    measured = all(other in fields and _verdict(fields[other]) is False for other in changed)
    match field and field.facts.get(ON_UPDATE):
        case schema.KEPT:
            return AfterUpdate.KEPT
        case schema.UNKNOWN if measured:
            return AfterUpdate.UNKNOWN
        case [schema.AFTER, unknown, varying]:
            if any(other in unknown and _verdict(fields[other]) is False for other in changed if other in fields):
                return AfterUpdate.UNKNOWN
            if measured and not any(other in varying for other in changed):
                return AfterUpdate.KEPT
        case None if name == "id":
            return AfterUpdate.KEPT
    return None


def _verdict(field: Field) -> bool | None:
    return {REPLACES: True, IN_PLACE: False}.get(str(field.facts.get(ON_CHANGE)))


def _nested_field(field: Field, path: str) -> Field | None:
    for name in path.split("."):
        if not isinstance(field.content, Block) or name not in field.content.fields:
            return None
        field = field.content.fields[name]
    return field


def _is_set(body: Body, path: str) -> bool:
    """True if the argument or block is surely written, in every block on the way to it."""
    name, _, rest = path.partition(".")
    if name not in body.block_names():
        given = body.argument(name)
        return not rest and given is not None and not given.is_null
    blocks = body.blocks(name)
    return isinstance(blocks, list | tuple) and bool(blocks) and all(not rest or _is_set(it, rest) for it in blocks)
