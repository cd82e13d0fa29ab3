"""A part of a variable or a local, such as the `subnet_ids` of each element, and the code that writes and reads it."""

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.cursor import Cursor, attribute_cursor, attribute_cursors
from tfkeys.refactor.origins import entry_of
from tfkeys.refactor.snippets import unused_name
from tfkeys.syntax import nodes

# In the way to a part: each element of a collection.
EACH = "*"
Way = tuple[str, ...]


class ValuePart(NamedTuple):
    address: Address
    # Empty for the whole value.
    way: Way = ()

    def inner(self, way: Way) -> "ValuePart":
        return ValuePart(self.address, self.way + way)

    def holds(self, other: "ValuePart") -> bool:
        return self.address == other.address and other.way[: len(self.way)] == self.way


class OptionalRead(NamedTuple):
    """`lookup(it, "ids", [])` or `try(it.ids, [])`."""

    owner: Cursor
    name: str
    # The same read, once the attribute holds a map.
    as_map: str


def optional_read(cursor: Cursor) -> OptionalRead | None:
    looked_up, tried = cursor.arguments_of("lookup"), cursor.arguments_of("try")
    if len(looked_up) == 3 and looked_up[2].text == "[]" and (name := _literal_key(cursor)):
        return OptionalRead(looked_up[0], name, cursor.replaced({looked_up[2].node: "{}"}))
    last = next(reversed(tried[0].rest), None) if len(tried) == 2 and tried[1].text == "[]" else None
    if not isinstance(last, nodes.Attr):
        return None
    # try() would hide the keys of a map whose values are unknown.
    read, key = tried[0].text, unused_name("key", cursor.attribute.text)
    as_map = f"{{ for {key} in try(keys({read}), []) : {key} => {read}[{key}] }}"
    return OptionalRead(tried[0].without_steps(1), last.name, as_map)


def _literal_key(call: Cursor) -> str | None:
    arguments = call.arguments_of("lookup")
    key = arguments[1].node if arguments[1:] else None
    return key.value if isinstance(key, nodes.Literal) and isinstance(key.value, str) else None


def part_read(cursor: Cursor, through_locals: bool = False) -> ValuePart | None:
    """For `var.x`, `local.x.disk`, or `w.disk` where `w` runs over one of those."""
    address = cursor.target_address
    way = tuple(step.name if isinstance(step, nodes.Attr) else EACH for step in cursor.rest)
    if address:
        return ValuePart(address, way) if address.kind in (AddressKind.VARIABLE, AddressKind.LOCAL) else None
    loop = cursor.declaring_loop
    source = loop.source if loop and cursor.root_name == loop.node.value_name else None
    if cursor.root_name == "each" and way[:1] == ("value",):
        source, way = attribute_cursor(cursor.scope, cursor.address, "for_each"), way[1:]
    outer = part_read(_elements_from(source, through_locals), through_locals) if source else None
    return outer.inner((EACH, *way)) if outer else None


def _elements_from(source: Cursor, through_locals: bool) -> Cursor:
    """Looks through what only picks or re-keys elements."""
    source = source.through_locals() if through_locals else source.bare
    loop = source.as_loop
    inner = loop.source if loop and loop.value.text == loop.node.value_name else source.argument_of("values", "toset")
    return _elements_from(inner, through_locals) if inner else source


def reads_touching(scope: Scope, part: ValuePart) -> Iterator[tuple[Cursor, ValuePart]]:
    """The references to a part, each cut off where it gets there, and those to something that holds the part."""
    for address in scope.module.definitions.addresses:
        for attribute in attribute_cursors(scope, address):
            for cursor in _references_in(attribute) if part.way or part.address.name in attribute.text else ():
                read = part_read(cursor)
                if read and (around := _optional_read_around(cursor, read, part)):
                    yield from [around] if around[1].holds(part) or part.holds(around[1]) else []
                    continue
                beyond = len(read.way) - len(part.way) if read else 0
                if read and part.holds(read) and beyond <= len(cursor.rest) - (cursor.root_name == "each"):
                    yield cursor.without_steps(beyond), part
                elif read and read.holds(part):
                    yield cursor, read


def _optional_read_around(cursor: Cursor, read: ValuePart, part: ValuePart) -> tuple[Cursor, ValuePart] | None:
    """A `lookup` reads one attribute of what holds the part, and not all of it."""
    call = cursor.parent
    if call and read == part and call.arguments_of("try") and optional_read(call):
        return call, part
    is_first = call and any(it.is_at(cursor.node) for it in call.arguments_of("lookup")[:1])
    name = _literal_key(call) if call and is_first and read.holds(part) and read != part else None
    is_named_step = part.way[len(read.way) : len(read.way) + 1] != (EACH,)
    return (call, read.inner((name,))) if call and name and is_named_step else None


def _references_in(cursor: Cursor) -> Iterator[Cursor]:
    """Including those to the variables of its loops."""
    start = -1
    for inner in cursor.walk():
        if inner.root_name and inner.node.start != start:
            start = inner.node.start
            yield inner


def declared_type(scope: Scope, part: ValuePart) -> Cursor | None:
    """The stretch of a variable's `type` that is about the part, without any `optional()` around it."""
    declared = attribute_cursor(scope, part.address, "type")
    for step in part.way:
        if declared is None:
            return None
        attributes = declared.argument_of("object")
        declared = (
            declared.argument_of("list", "map", "set") if step == EACH else attributes and entry_of(attributes, step)
        )
        declared = next(iter(declared.arguments_of("optional")), declared) if declared else None
    return declared


def replaces_null(scope: Scope, part: ValuePart) -> bool:
    """Whether a default takes the place of a null that is passed for the part."""
    if part.address.kind is not AddressKind.VARIABLE:
        return False
    if not part.way:
        return scope.module.declared_block(part.address).literal("nullable") is False
    owner = declared_type(scope, ValuePart(part.address, part.way[:-1]))
    attributes = owner and owner.argument_of("object")
    declared = attributes and entry_of(attributes, part.way[-1])
    return any(default.text != "null" for default in declared.arguments_of("optional")[1:]) if declared else False


def written_parts(cursor: Cursor, way: Way) -> Iterator[tuple[Cursor, Way]]:
    """The expressions at the end of the way. Where it leads into something else, that and the way that is left."""
    node, branches = cursor.bare.node, cursor.bare.branches
    joined = cursor.bare.arguments_of("merge", *(("concat", "tolist", "tomap", "toset") if way[:1] == (EACH,) else ()))
    if not way:
        yield cursor, way
    elif branches or joined:
        yield from (found for part in branches or joined for found in written_parts(part, way))
    elif isinstance(node, nodes.Object) or (way[0] == EACH and isinstance(node, nodes.Tuple | nodes.For)):
        yield from (found for part in _inside(cursor.bare, way[0]) for found in written_parts(part, way[1:]))
    elif cursor.text != "null":
        yield cursor, way


def _inside(cursor: Cursor, step: str) -> list[Cursor]:
    node = cursor.node
    if step != EACH:
        return list(filter(None, [entry_of(cursor, step)]))
    if isinstance(node, nodes.For):
        return [cursor.at(node.value)]
    return [cursor.at(it) for it in (node.children()[1::2] if isinstance(node, nodes.Object) else node.children())]
