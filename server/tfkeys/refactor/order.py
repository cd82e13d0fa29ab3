"""Whether the code that reads a collection could tell if its elements came in another order."""

from tfkeys.config.addresses import AddressKind, variable_address
from tfkeys.refactor.callers import reads_of_output
from tfkeys.refactor.cursor import Cursor, attribute_cursor, child_scope
from tfkeys.refactor.origins import repetition_of
from tfkeys.refactor.uses import reads_of
from tfkeys.syntax import nodes

_BLIND_TO_ORDER = frozenset(
    {"alltrue", "anytrue", "contains", "length", "max", "min", "sort", "sum", "toset"}
    | {"setintersection", "setsubtract", "setunion"}
)
_HANDS_ORDER_ON = frozenset({"compact", "concat", "distinct", "flatten", "setproduct", "tolist", "values"})
_MAX_DEPTH = 40


def ignores_order(read: Cursor, depth: int = 0) -> bool:
    """True only if that is certain."""
    parent = read.parent
    if depth > _MAX_DEPTH:
        return False
    if parent is None:
        return _whole_value_ignores_order(read, depth + 1)
    node = parent.node
    if isinstance(node, nodes.Call) and _tells_by_position(read, node):
        return False
    if isinstance(node, nodes.Call) and node.name in _BLIND_TO_ORDER:
        return True
    if isinstance(node, nodes.Binary):
        return "null" in (parent.at(node.left).text, parent.at(node.right).text)
    if isinstance(node, nodes.For) and read.is_at(node.source) and node.key:
        return not node.key_name and not node.groups
    hands_on = (
        (isinstance(node, nodes.Call) and node.name in _HANDS_ORDER_ON)
        or isinstance(node, nodes.Conditional)
        or (isinstance(node, nodes.For) and read.is_at(node.source) and not node.key_name)
        or (isinstance(node, nodes.Traversal) and _only_a_splat_follows(read, node))
    )
    return hands_on and ignores_order(parent, depth + 1)


def _tells_by_position(read: Cursor, call: nodes.Call) -> bool:
    """What `contains` looks for is compared whole, and `...` makes each element an argument of its own."""
    arguments = call.children()
    if call.expands and read.is_at(arguments[-1]):
        return call.name in ("contains", "setproduct", "setsubtract")
    return call.name == "contains" and not read.is_at(arguments[0])


def _only_a_splat_follows(read: Cursor, traversal: nodes.Traversal) -> bool:
    return [type(step) for step in traversal.steps if step.start >= read.node.end] == [nodes.Splat]


def _whole_value_ignores_order(read: Cursor, depth: int) -> bool:
    scope, address, name = read.scope, read.address, read.attribute.name
    readers = None
    if name == "depends_on":
        return True
    if address.kind is AddressKind.LOCAL:
        readers = reads_of(scope, address)
    elif address.kind is AddressKind.OUTPUT and scope.parent:
        readers = reads_of_output(scope, address.name)
    elif address.kind is AddressKind.MODULE and (child := child_scope(scope, address)):
        declared = attribute_cursor(child, variable_address(name), "type")
        if declared and declared.argument_of("set"):
            return True
        readers = reads_of(child, variable_address(name)) if name != "for_each" else None
    elif address.kind in (AddressKind.RESOURCE, AddressKind.DATA):
        return _is_a_set_argument(read)
    return readers is not None and all(ignores_order(it, depth) for it in readers)


def _is_a_set_argument(read: Cursor) -> bool:
    """Whether the provider takes the argument as a set."""
    block = read.block
    if block is None or block.attributes.get(read.attribute.name) is not read.attribute:
        return False
    instance = {"for_each": "values({})[0]", "count": "{}[0]", None: "{}"}[repetition_of(block)].format(read.address)
    return read.value_of(f"{instance}.{read.attribute.name}").kind == "set" and read.value.kind != "set"
