"""Where a map's keys go: through locals, loops that keep them, and modules, to the blocks that take them."""

from tfkeys.config.addresses import AddressKind, variable_address
from tfkeys.refactor.callers import calls_of, reads_of_output
from tfkeys.refactor.cursor import Cursor, Loop, child_scope
from tfkeys.refactor.project import Project
from tfkeys.refactor.uses import reads_of
from tfkeys.syntax import nodes

_MAX_STEPS = 200


def is_for_each(cursor: Cursor) -> bool:
    """Whether it is the whole `for_each` of a resource, a data source or a module call."""
    block = cursor.block
    return cursor.parent is None and block is not None and block.attributes.get("for_each") is cursor.attribute


def keeps_keys(loop: Loop) -> bool:
    return loop.key is not None and loop.key.bare.text == loop.node.key_name and not loop.node.groups


def onward(cursor: Cursor, project: Project) -> list[Cursor]:
    """The expressions that have this map's keys next."""
    parent, scope, address = cursor.parent, cursor.scope, cursor.address
    if parent is not None:
        node, loop = parent.node, parent.as_loop
        hands_on = (
            (loop is not None and keeps_keys(loop) and cursor.is_at(loop.node.source))
            or (isinstance(node, nodes.Conditional) and not cursor.is_at(node.condition))
            or parent.arguments_of("merge", "tomap")
        )
        return [parent] if hands_on else []
    if address.kind is AddressKind.LOCAL:
        return reads_of(scope, address)
    if address.kind is AddressKind.OUTPUT and cursor.attribute.name == "value" and scope.parent:
        reads = [reads_of_output(instance, address.name) for instance in calls_of(scope, project)]
        return [] if None in reads else [read for found in reads for read in found or ()]
    child = child_scope(scope, address) if address.kind is AddressKind.MODULE else None
    return reads_of(child, variable_address(cursor.attribute.name)) if child else []


def reaches_a_for_each(cursor: Cursor, project: Project) -> bool:
    found = [cursor]
    for current in found:
        if is_for_each(current):
            return True
        found += onward(current, project) if len(found) < _MAX_STEPS else []
    return False
