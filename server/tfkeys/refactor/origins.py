"""Where a value comes from, judged by the code and not by today's inputs: another environment takes other branches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind, output_address
from tfkeys.providers.identifying import IDENTIFYING, SYSTEM_IDENTITY
from tfkeys.refactor.cursor import Cursor, argument_cursor, attribute_cursor, child_scope
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Block

_MAX_HOPS = 60
REPEATABLE = (AddressKind.RESOURCE, AddressKind.DATA, AddressKind.MODULE)

# Once a resource exists these are never null or empty, and no two of its instances share one.
IDENTIFIERS = frozenset(
    {"arn", "id", "self_link", "unique_id", "name", "bucket", "email", "member", "fqdn", "url", "dns_name"}
    | {"client_id", "key_id", "object_id", "principal_id", "b64_std", "b64_url", "dec", "hex", "result"}
)
_OWN_KEYS = ("each.key", "count.index")
# Their ids are a hash of the content, a time, a constant or one of a few numbers.
_OFTEN_EQUAL = ("random_integer", "random_shuffle", "local_", "time_")
# Arguments that a resource or a data source hands back under another name.
_HANDED_BACK = {("terraform_data", "output"): "input", ("null_data_source", "outputs"): "inputs"}


class InstanceRead(NamedTuple):
    """A reference such as `aws_subnet.private[key].id`."""

    address: Address
    block: Block
    # The `[key]` or the `[*]`, if the block has `count` or `for_each`.
    selector: nodes.Node | None
    attribute: str
    # Whether more steps follow the attribute.
    goes_deeper: bool


def instance_read(cursor: Cursor) -> InstanceRead | None:
    """None unless it reads one attribute of a resource or a data source, or one output of a module."""
    address = cursor.target_address
    block = cursor.scope.module.block(address) if address and address.kind in REPEATABLE else None
    if not (address and block and cursor.rest):
        return None
    rest, selector = cursor.rest, None
    if repetition_of(block):
        selector = rest[0]
        rest = [*selector.steps, *rest[1:]] if isinstance(selector, nodes.Splat) else rest[1:]
    if not (rest and isinstance(rest[0], nodes.Attr)):
        return None
    return InstanceRead(address, block, selector, rest[0].name, len(rest) > 1)


def repetition_of(block: Block) -> str | None:
    return next((name for name in ("for_each", "count") if name in block.attributes), None)


def instances_in(cursor: Cursor) -> Cursor | None:
    """The reference to a block with `count` or `for_each`, if this is its collection of instances."""
    cursor = written_at(cursor)
    if inner := cursor.argument_of("values"):
        return instances_in(inner)
    address = cursor.refers_to(*REPEATABLE)
    return cursor if address and repetition_of(cursor.scope.module.declared_block(address)) else None


def step_back(cursor: Cursor) -> Cursor | None:
    """The expression that a reference stands for, with this instance's caller for a variable."""
    address = cursor.target_address
    if address and not cursor.rest:
        if address.kind is AddressKind.VARIABLE and cursor.scope.parent:
            return argument_cursor(cursor.scope, address.name) or attribute_cursor(cursor.scope, address, "default")
        return next(cursor.definitions()) if address.kind is AddressKind.LOCAL else None
    read = instance_read(cursor)
    if read and not read.goes_deeper:
        return None if isinstance(read.selector, nodes.Splat) else attribute_of(cursor, read.address, read.attribute)
    last = cursor.steps[-1] if cursor.steps else None
    owner = written_at(cursor.without_steps(1)) if isinstance(last, nodes.Attr) else None
    return entry_of(owner, last.name) if owner and isinstance(last, nodes.Attr) else None


def attribute_of(reader: Cursor, address: Address, name: str) -> Cursor | None:
    """The expression behind a module's output, or behind a resource's attribute that is configured."""
    if address.kind is AddressKind.MODULE:
        child = child_scope(reader.scope, address)
        return attribute_cursor(child, output_address(name), "value") if child else None
    return attribute_cursor(reader.scope, address, _HANDED_BACK.get((address.type, name), name))


def entry_of(cursor: Cursor, name: str) -> Cursor | None:
    """One attribute of an object that is written out. Of two with one name, the last counts."""
    entries = cursor.node.entries[::-1] if isinstance(cursor.node, nodes.Object) else ()
    return next((cursor.at(it) for key, it in entries if isinstance(key, nodes.Literal) and key.value == name), None)


def written_at(cursor: Cursor) -> Cursor:
    """Follows references as far as they lead."""
    cursor = cursor.bare
    for _ in range(_MAX_HOPS):
        if (earlier := step_back(cursor)) is None:
            break
        cursor = earlier.bare
    return cursor


def object_built_for(
    source: Cursor, through: Sequence[str] = ("distinct", "flatten", "tolist", "toset")
) -> Cursor | None:
    """The one `{ ... }` that makes all of a list's elements, if loops in this module make them."""
    source = source.through_locals()
    loop = source.as_loop
    if inner := source.argument_of(*through) or (loop.value if loop and not loop.key else None):
        return object_built_for(inner, through)
    return source if isinstance(source.node, nodes.Object) and any(source.loops()) else None


def is_computed(cursor: Cursor) -> bool:
    """Whether it holds a value that only the apply gives, with today's inputs or on another branch."""
    pending, seen = [cursor], {cursor.span}
    for current in pending:
        if current.holds_unknown:
            return True
        for reference in _value_references(current):
            if _is_left_to_the_provider(reference):
                return True
            if (earlier := step_back(reference)) and earlier.span not in seen and len(seen) < _MAX_HOPS:
                seen.add(earlier.span)
                pending.append(earlier)
    return False


def _value_references(cursor: Cursor) -> Iterator[Cursor]:
    """Those whose values can end up in the result, which a condition's and a loop's source's do not by themselves."""
    node, children = cursor.node, cursor.node.children()
    if cursor.root_name:
        loop = cursor.declaring_loop
        if loop is None or instances_in(loop.source):
            yield cursor
        elif not cursor.steps and cursor.root_name == loop.node.value_name:
            yield from _value_references(loop.source)
        elif (built := object_built_for(loop.source)) and isinstance(
            step := next(iter(cursor.steps), None), nodes.Attr
        ):
            yield from (it for value in filter(None, [entry_of(built, step.name)]) for it in _value_references(value))
        return
    if isinstance(node, nodes.Conditional):
        children = children[1:]
    elif isinstance(node, nodes.For):
        children = [node.value]
    elif cursor.arguments_of("length", "keys"):
        children = ()
    elif isinstance(node, nodes.Traversal) and instances_in(cursor.at(node.source)):
        yield cursor
    for child in children:
        yield from _value_references(cursor.at(child))


def _is_left_to_the_provider(reference: Cursor) -> bool:
    found = attribute_read(reference)
    if found is None or found[1].kind is not AddressKind.RESOURCE:
        return False
    reader, address, name = found
    return name not in reader.scope.module.declared_block(address).attributes and not _is_known(reference)


def _is_known(reference: Cursor) -> bool:
    """A splat over no instances is known, but says nothing about the attribute."""
    values = reference.values
    return bool(values) and all(it.wholly_known and it.data != () for it in values)


def attribute_read(cursor: Cursor) -> tuple[Cursor, Address, str] | None:
    """The block whose attribute is read, directly, by a splat or through a loop, and the attribute."""
    if read := instance_read(cursor):
        return cursor, read.address, read.attribute
    loop, step = cursor.declaring_loop, next(iter(cursor.steps), None)
    is_each_value = cursor.root_name == "each" and cursor.text.startswith("each.value.")
    if isinstance(step, nodes.Splat):
        source, step = cursor.without_steps(len(cursor.steps)), next(iter(step.steps), None)
    elif loop and cursor.root_name == loop.node.value_name:
        source = loop.source
    elif is_each_value and (repeated := attribute_cursor(cursor.scope, cursor.address, "for_each")):
        source, step = repeated, cursor.steps[1]
    else:
        return None
    instances = instances_in(source)
    address = instances.target_address if instances else None
    return (instances, address, step.name) if instances and address and isinstance(step, nodes.Attr) else None


def identifies(reader: Cursor, address: Address, name: str, depth: int = 0) -> bool:
    """Whether an attribute is different in each of a block's instances, whatever the inputs."""
    written = attribute_of(reader, address, name)
    if written is None:
        may_repeat = address.type.startswith(_OFTEN_EQUAL) or (address.type, name) == ("random_password", "id")
        is_listed = address.kind is AddressKind.RESOURCE and name in IDENTIFYING.get(address.type, ())
        if address.kind is AddressKind.DATA and not _looks_up_its_own(reader, address, depth):
            return False
        return is_listed or (name in IDENTIFIERS and address.kind is not AddressKind.MODULE and not may_repeat)
    if address.kind is not AddressKind.MODULE:
        return _is_its_own_name(written, name) or _differs_by_instance(written, depth)
    # A resource inside a module belongs to that instance of the module alone.
    reads = [attribute_read(it) for part in alternatives(written) for it in _value_references(part)]
    own = [it for it in reads if it and it[1].kind is not AddressKind.DATA and it[0].scope is not reader.scope]
    return depth < _MAX_HOPS and bool(own) and own == reads and all(identifies(*it, depth + 1) for it in own)


def _is_its_own_name(written: Cursor, name: str) -> bool:
    """An argument such as an object's `bucket` or a role assignment's `principal_id` names something else."""
    address, block = written.address, written.block
    if address.kind is not AddressKind.RESOURCE or not (name == "name" or address.type.endswith(f"_{name}")):
        return False
    varies = any(it.root_name in ("each", "count") for it in written.references())
    return name in IDENTIFIERS and (varies or not (block and repetition_of(block)))


def _differs_by_instance(argument: Cursor, depth: int) -> bool:
    """Whether it holds its instance's key, or what identifies another block's instance with that key."""
    written = argument.bare
    for part in map(written.at, written.node.parts) if isinstance(written.node, nodes.Template) else [written]:
        part, repeated = part.bare, attribute_cursor(part.scope, part.address, "for_each")
        is_of_a_set = part.text == "each.value" and repeated and repeated.through_locals().argument_of("toset")
        if part.text in _OWN_KEYS or is_of_a_set:
            return True
        direct, read = instance_read(part), attribute_read(part)
        selector = direct.selector if direct else None
        is_in_step = part.at(selector.key).text in _OWN_KEYS if isinstance(selector, nodes.Index) else not direct
        if read and is_in_step and part.text.endswith(read[2]) and depth < _MAX_HOPS and identifies(*read, depth + 1):
            return True
    return False


def _looks_up_its_own(reader: Cursor, address: Address, depth: int) -> bool:
    """Two look-ups may find one object, as two subnets' route tables, unless each asks for another by name."""
    asked = filter(None, (attribute_of(reader, address, name) for name in ("arn", "bucket", "id", "name")))
    return any(_differs_by_instance(it, depth) for it in asked)


def is_listed_as_identifying(cursor: Cursor) -> bool:
    """Whether it reads a value, at any depth, that its resource's type is known to be identified by."""
    read = attribute_read(cursor)
    if read is None or read[1].kind is not AddressKind.RESOURCE:
        return False
    reader, address, name = read
    path = name + cursor.text.rpartition(f".{name}")[2].replace(".0.", "[0].")
    if path == SYSTEM_IDENTITY and address.type.startswith("azurerm_"):
        identities = reader.scope.module.declared_block(address).nested("identity")
        return any("SystemAssigned" in str(it.literal("type")) for it in identities)
    return path in IDENTIFYING.get(address.type, ()) and attribute_of(*read) is None


def alternatives(cursor: Cursor, depth: int = 0) -> Iterator[Cursor]:
    """The expressions that it can turn out to be, through references, conditionals, `try` and `coalesce`."""
    cursor = cursor.through_locals() if attribute_read(cursor) and not _reads_output(cursor) else written_at(cursor)
    options = cursor.branches or cursor.arguments_of("try", "coalesce", "one", "tostring")
    if not options or depth > _MAX_HOPS:
        yield cursor
    else:
        yield from (it for option in options for it in alternatives(option, depth + 1))


def _reads_output(cursor: Cursor) -> bool:
    address = cursor.target_address
    return address is not None and address.kind is AddressKind.MODULE
