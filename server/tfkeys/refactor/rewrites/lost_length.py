"""A set with unknown parts can be iterated, but a list made from it has no known length. So make none."""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.editing import removal
from tfkeys.refactor.model import Proposal, Withheld
from tfkeys.refactor.order import ignores_order
from tfkeys.refactor.origins import attribute_of, instance_read
from tfkeys.refactor.parts import declared_type, part_read
from tfkeys.refactor.project import Project
from tfkeys.refactor.uses import reads_of
from tfkeys.validation.sites import Site

_ACTION = "remove tolist(), which hides how many elements the set has"


def propose(site: Site, project: Project) -> Iterator[Proposal | Withheld]:
    for cursor in Cursor.of(site).upstream():
        if (inner := cursor.argument_of("tolist")) and inner.value.kind == "set" and cursor.value.is_unknown:
            yield from _without_conversion(cursor, inner)
        elif len(arguments := cursor.arguments_of("zipmap")) == 2:
            yield from _without_zipmap(cursor, arguments[0], arguments[1], project)


def _without_conversion(call: Cursor, inner: Cursor) -> Iterator[Proposal | Withheld]:
    is_local = call.parent is None and call.address.kind is AddressKind.LOCAL
    reads = reads_of(call.scope, call.address) if is_local else [call]
    loops = [read.parent and read.parent.as_loop for read in reads]
    # Only a `for` takes a set just as it takes a list. Its key variable would be the element, and not a position.
    if (
        inner.value.unresolved
        or not _is_always_a_set(inner)
        or not all(loop and not loop.node.key_name for loop in loops)
    ):
        return
    if all(map(ignores_order, reads)):
        yield Proposal(_ACTION, [call.becomes(inner.text)])
    else:
        yield Withheld(
            _ACTION, "the order of the elements matters here, and a set's order changes once its values are known"
        )


def _is_always_a_set(cursor: Cursor) -> bool:
    """Of another caller's tuple, tolist() would also convert the elements to one type."""
    written = cursor.through_locals()
    if read := instance_read(written):
        # A provider's schema fixes an attribute's type, but an output and terraform_data hand on what they are given.
        if read.address.kind is not AddressKind.MODULE and read.address.type != "terraform_data":
            return True
        given = None if read.goes_deeper else attribute_of(written, read.address, read.attribute)
        return given is not None and _is_always_a_set(given)
    part = part_read(written)
    declared = declared_type(written.scope, part) if part else None
    return bool(written.arguments_of("setunion", "toset") or (declared and declared.argument_of("set")))


def _without_zipmap(call: Cursor, keys: Cursor, values: Cursor, project: Project) -> Iterator[Proposal]:
    names, listed = keys.through_locals(), values.through_locals().argument_of("tolist")
    loop = names.as_loop
    if not (loop and listed) or loop.key or loop.node.key_name or loop.condition or loop.source.text != listed.text:
        return
    name = loop.node.value_name
    edits = [call.becomes(f"{{ for {name} in {listed.text} : {loop.value.text} => {name} }}")]
    if keys.target_address == names.address and len(reads_of(names.scope, names.address)) == 1:
        edits.append(removal(names.attribute, project))
    yield Proposal("replace zipmap() with a for over the set", edits, "two elements with one key become an error")
