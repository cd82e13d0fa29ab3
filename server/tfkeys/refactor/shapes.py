"""What kind of collection an expression is, also on a branch that today's inputs do not take."""

from tfkeys.config.addresses import AddressKind
from tfkeys.providers.fixed_lengths import FIXED_LENGTHS
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.origins import (
    REPEATABLE,
    attribute_of,
    attribute_read,
    identifies,
    instance_read,
    instances_in,
    repetition_of,
    written_at,
)
from tfkeys.refactor.parts import ValuePart, declared_type, part_read
from tfkeys.syntax import nodes

_RESULT_KINDS = (
    dict.fromkeys(("merge", "tomap", "transpose", "zipmap"), "map")
    | dict.fromkeys(("setunion", "toset"), "set")
    | dict.fromkeys(("compact", "concat", "distinct", "flatten", "setproduct", "sort", "tolist", "values"), "list")
)


def fixed_length(cursor: Cursor) -> int | None:
    """For a list that the service always gives the same number of elements."""
    read = instance_read(written_at(cursor))
    is_one_list = read and not read.goes_deeper and not isinstance(read.selector, nodes.Splat)
    return FIXED_LENGTHS.get((read.address.type, read.attribute)) if read and is_one_list else None


def needlessly_tried(cursor: Cursor) -> Cursor | None:
    """The `toset(var.ids)` in `try(toset(var.ids), [])`. Of a list or a set it cannot fail, even if that is null."""
    tried = cursor.arguments_of("try")
    listed = tried[0].argument_of("toset") if len(tried) == 2 else None
    variable = listed.refers_to(AddressKind.VARIABLE) if listed else None
    declared = declared_type(cursor.scope, ValuePart(variable)) if variable else None
    return tried[0] if declared and declared.argument_of("list", "set") else None


def collection_kind(cursor: Cursor) -> str:
    """One of "map", "set" and "list", where an object is a map and a tuple a list. Empty if it cannot be told."""
    kind = cursor.value.kind
    if kind == "any":
        written = written_at(cursor)
        address, node = written.refers_to(*REPEATABLE), written.node
        if address:
            kind = {"for_each": "map", "count": "list"}.get(
                repetition_of(written.scope.module.declared_block(address)) or "", ""
            )
        elif isinstance(node, nodes.For):
            kind = "map" if node.key else "list"
        elif isinstance(node, nodes.Tuple) or isinstance(next(reversed(written.steps), None), nodes.Splat):
            kind = "list"
        elif inner := needlessly_tried(written):
            return collection_kind(inner)
        elif isinstance(node, nodes.Call):
            kind = _RESULT_KINDS.get(node.name, "")
        elif isinstance(node, nodes.Conditional):
            return collection_kind(written.at(node.if_true)) or collection_kind(written.at(node.if_false))
    return {"object": "map", "tuple": "list"}.get(kind, kind if kind in ("map", "set", "list") else "")


def is_counted(cursor: Cursor) -> bool:
    """Whether each position stands for one instance of a block with `count`, so that it is as stable as an id."""
    part = part_read(cursor.through_locals(), through_locals=True)
    # Another caller may pass any list.
    if part and part.address.kind is AddressKind.VARIABLE:
        return False
    read = attribute_read(cursor)
    output = attribute_of(*read) if read and read[1].kind is AddressKind.MODULE and cursor.declaring_loop else None
    written = written_at(output or cursor)
    if inner := written.argument_of("tolist") or next(iter(written.arguments_of("try")), None):
        return is_counted(inner)
    if len(sliced := written.arguments_of("slice")) == 3 and sliced[1].text == "0":
        return is_counted(sliced[0])
    loop = written.as_loop
    if loop and not loop.key and not loop.condition:
        read = attribute_read(loop.value)
        return is_counted(loop.source) and read is not None and identifies(*read)
    found = instance_read(written)
    if found and isinstance(found.selector, nodes.Splat):
        return "count" in found.block.attributes and identifies(written, found.address, found.attribute)
    return (
        instances_in(written) is not None and collection_kind(written) == "list" and not written.argument_of("values")
    )
