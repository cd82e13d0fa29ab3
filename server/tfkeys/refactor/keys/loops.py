"""Keys inside `for` expressions: whatever is unknown gives way to the key of the instance that it comes from.

An id and its instance's key tell the same things apart. So the new keys repeat, or survive an insertion,
exactly when the old ones did.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.providers.identifying import KNOWN_KEYS
from tfkeys.refactor.cursor import Cursor, Loop, attribute_cursor
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.editing import with_entry_after
from tfkeys.refactor.key_names import without_identifier
from tfkeys.refactor.keys.products import combine_keys, factors_of, position_read
from tfkeys.refactor.keys.repeats import has_distinct_values
from tfkeys.refactor.keys.state import Context, Keying, MakeMap
from tfkeys.refactor.order import ignores_order
from tfkeys.refactor.origins import (
    IDENTIFIERS,
    attribute_read,
    entry_of,
    identifies,
    instance_read,
    instances_in,
    is_computed,
    is_listed_as_identifying,
    object_built_for,
)
from tfkeys.refactor.shapes import collection_kind, is_counted
from tfkeys.refactor.snippets import joined_key, separator_for, singular, unused_name
from tfkeys.syntax import nodes
from tfkeys.syntax.references import dotted_names
from tfkeys.values.types import PRIMITIVES

# What comes out of these is different whenever what goes in is.
_KEEP_DIFFERENCES = ("format", "join", "jsonencode", "md5", "sha1", "sha256", "tostring")


class Part(NamedTuple):
    """A known expression that goes into a key."""

    text: str
    # The loop whose own key this is, if it is one.
    loop: nodes.For | None = None
    # Where it is written, if it is.
    cursor: Cursor | None = None
    # What it is with today's inputs.
    samples: Sequence[object] = ()


def key_of(parts: Sequence[Part], label: str = "") -> str:
    samples = (str(sample) for part in parts[:-1] for sample in part.samples)
    return joined_key([part.text for part in parts], separator_for(samples), label)


def varies(cursor: Cursor) -> bool:
    """Whether it reads a variable of a loop around it."""
    return any(reference.declaring_loop for reference in cursor.references())


class LoopKeys:
    def __init__(self, keying: Keying, make_map: MakeMap) -> None:
        self._keying, self._make_map = keying, make_map

    def parts(self, cursors: Sequence[Cursor], context: Context) -> list[Part]:
        """Known expressions that, together, differ from one turn to the next when the given ones do."""
        found = {part.text: part for cursor in cursors for part in self._parts(cursor, context)}
        # A loop's own key says all that there is to say about its turn.
        keyed = {part.loop for part in found.values() if part.loop} if not context.drops_repeats else set()
        return [it for it in found.values() if it.loop or not (it.cursor and _loops_read(it.cursor) <= keyed)]

    def _parts(self, cursor: Cursor, context: Context) -> Iterator[Part]:
        cursor = cursor.bare
        node, last = cursor.node, next(reversed(cursor.steps), None)
        if not varies(cursor):
            return
        is_joined = isinstance(node, nodes.Template | nodes.Tuple | nodes.Index)
        # Where equal keys were an error, it does no harm if the new keys tell more apart than the old ones.
        may_be_finer = not context.drops_repeats and isinstance(node, nodes.Call | nodes.Conditional)
        if not is_joined and not is_computed(cursor):
            yield _known_part(cursor)
        elif is_joined or may_be_finer or cursor.arguments_of(*_KEEP_DIFFERENCES):
            yield from (part for child in node.children() for part in self._parts(cursor.at(child), context))
        elif loop := cursor.declaring_loop:
            yield from self._of_element(cursor, loop, context)
        elif (read := instance_read(cursor)) and isinstance(read.selector, nodes.Index):
            if context.drops_repeats and (read.goes_deeper or not identifies(cursor, read.address, read.attribute)):
                raise _may_repeat(cursor)
            self._keying.keyed_by.append(f"the keys of {read.address}")
            yield from self._parts(cursor.at(read.selector.key), context)
        elif isinstance(last, nodes.Index) and has_distinct_values(cursor.without_steps(1)):
            self._keying.keyed_by.append(described(cursor.without_steps(1), by_position=False))
            yield from self._parts(cursor.at(last.key), context)
        elif isinstance(node, nodes.Traversal) and not context.drops_repeats:
            yield from (part for step in node.steps for part in self._parts(cursor.at(step), context))
        else:
            raise _may_repeat(cursor)

    def _of_element(self, cursor: Cursor, loop: Loop, context: Context) -> list[Part]:
        step = next(iter(cursor.steps), None)
        if factors_of(loop) and (position := position_read(cursor)) is not None:
            return [Part(combine_keys(self._keying, self._make_map, loop, position, context))]
        if not context.drops_repeats and (attribute := _known_key(loop.source)):
            self._keying.keyed_by.append(f"each {attribute}")
            return [Part(f"{loop.node.value_name}.{attribute}")]
        built = object_built_for(loop.source, ("flatten", "tolist")) if self._keying.adds_attributes else None
        if built and len(cursor.steps) == 1 and isinstance(step, nodes.Attr):
            value = entry_of(built, step.name)
            if value and varies(value):
                return self._through_attribute(built, value, step.name, loop, context)
        if context.drops_repeats and not _differs_in_each_turn(cursor, loop):
            raise _may_repeat(cursor)
        return [self.own_key(loop, context)]

    def _through_attribute(self, built: Cursor, value: Cursor, name: str, loop: Loop, context: Context) -> list[Part]:
        """The inner loops' keys reach the outer one as attributes of the objects that they build."""
        assert isinstance(built.node, nodes.Object)
        draft = self._keying.draft
        inner = self.parts([value], context._replace(keyed_by=None))
        whole = built.at(built.attribute.tree)
        if whole.attribute is not loop.cursor.attribute and self._reorders(value) and not ignores_order(whole):
            raise Declined
        if name == "key":
            draft.replace(value, key_of(inner))
            return [Part(f"{loop.node.value_name}.key")]
        written = {
            draft.text(built.at(it)): key.value for key, it in built.node.entries if isinstance(key, nodes.Literal)
        }
        found = []
        for part in inner:
            attribute = written.get(part.text)
            if attribute is None:
                attribute = unused_name(f"{without_identifier(name)}_key", draft.text(built))
                draft.replace(value, with_entry_after(value, draft.text(value), f"{attribute} = {part.text}"))
            found.append(Part(f"{loop.node.value_name}.{attribute}", samples=part.samples))
        return found

    def _reorders(self, value: Cursor) -> bool:
        rekeyed = (it.source for it in value.loops() if it.cursor.span in self._keying.key_names)
        return any(
            collection_kind(it) != "map" and not it.argument_of("values") and not is_counted(it) for it in rekeyed
        )

    def turn(self, loop: Loop, context: Context) -> Part:
        """What tells the turns of a loop apart, whatever it makes of them."""
        source = loop.source
        if is_computed(source) or collection_kind(source) == "map" or instances_in(source):
            return self.own_key(loop, context)
        samples = [element.data for element in source.value.parts]
        if not samples or not all(element.kind in PRIMITIVES for element in source.value.parts):
            raise Declined(f"the elements of {_shown(source)} have no keys of their own")
        return Part(loop.node.value_name, loop.node if collection_kind(source) == "set" else None, None, samples)

    def own_key(self, loop: Loop, context: Context) -> Part:
        """Gives the loop a key variable, and makes its source a map if that is a sequence of unknown values."""
        keying, source = self._keying, loop.source
        collection = source.argument_of("values") or source
        samples = list(collection.value.data) if isinstance(collection.value.data, dict) else []
        if loop.cursor.span not in keying.key_names:
            by_position = is_counted(source)
            if collection_kind(source) == "map" or by_position:
                keying.keyed_by.append(described(source, by_position))
            elif loop.reads_of(loop.node.key_name) and collection_kind(source) != "set":
                raise Declined(f"the loop over {_shown(source)} uses the positions of its elements")
            else:
                for read in loop.reads_of(loop.node.key_name):
                    keying.draft.replace(read.without_steps(len(read.steps)), loop.node.value_name)
                keyed_by = _old_keys_from(loop)
                keying.over_new_maps.add(loop.cursor.span)
                self._make_map(
                    source, context._replace(compacts=False, flattens=False, merges=False, keyed_by=keyed_by)
                )
            keying.key_names[loop.cursor.span] = loop.node.key_name or self._new_key_name(loop, by_position)
        return Part(keying.key_names[loop.cursor.span], loop.node, samples=samples)

    def _new_key_name(self, loop: Loop, by_position: bool) -> str:
        taken = self._keying.draft.text([loop, *loop.cursor.loops()][-1].cursor)
        name = key_name_for(loop.source, by_position)
        if unused_name(name, taken) != name:
            name = unused_name(f"{loop.node.value_name}_{'index' if by_position else 'key'}", taken)
        header = loop.cursor.attribute.text[loop.node.start : loop.node.source.start]
        start = loop.node.start + header.index(loop.node.value_name, header.index("for") + 3)
        variable = loop.cursor.at(nodes.Node().at(start, start + len(loop.node.value_name)))
        self._keying.draft.replace(variable, f"{name}, {loop.node.value_name}")
        return name


def _known_key(source: Cursor) -> str | None:
    """For a provider's own set of objects, from one instance or from several."""
    source = source.through_locals()
    loop = source.as_loop
    if inner := source.argument_of("flatten", "tolist") or (loop.value if loop and not loop.key else None):
        return _known_key(inner)
    read = attribute_read(source)
    return KNOWN_KEYS.get((read[1].type, read[2])) if read and source.text.endswith(read[2]) else None


def _differs_in_each_turn(element: Cursor, loop: Loop) -> bool:
    step = next(iter(element.steps), None)
    attribute = step.name if isinstance(step, nodes.Attr) else None
    if attribute and len(element.steps) > 1:
        return is_listed_as_identifying(element)
    if read := attribute_read(element):
        return identifies(*read)
    collection = loop.source.argument_of("values") or loop.source
    if collection_kind(collection) == "map" and element.root_name == loop.node.value_name:
        return instances_in(collection) is not None or has_distinct_values(collection, attribute)
    # The elements of a sequence are checked one by one, when it is made a map.
    return attribute is None or attribute in IDENTIFIERS


def _old_keys_from(loop: Loop) -> Loop | None:
    """None if the elements are strings that were their own keys, or as good as."""
    reads = loop.reads_of(loop.node.value_name)
    are_objects = any(read.steps for read in reads) or any(
        it.kind not in (*PRIMITIVES, "any") for it in loop.source.value.parts
    )
    return loop if are_objects else None


def _known_part(cursor: Cursor) -> Part:
    loop = cursor.declaring_loop if not cursor.steps else None
    is_own_key = loop and (cursor.text == loop.node.key_name or collection_kind(loop.source) == "set")
    samples = [value.data for value in cursor.values if isinstance(value.data, str)]
    return Part(cursor.text, loop.node if loop and is_own_key else None, cursor, samples)


def _loops_read(cursor: Cursor) -> set[nodes.For]:
    return {loop.node for reference in cursor.references() if (loop := reference.declaring_loop)}


def _may_repeat(cursor: Cursor) -> Declined:
    return Declined(f"{cursor.text} could be the same for two elements, which would then make two instances")


def key_name_for(source: Cursor, by_position: bool) -> str:
    """`zone` for the instances of a block with `for_each = toset(var.zones)`."""
    instances = instances_in(source)
    address = instances.target_address if instances else None
    repeated = attribute_cursor(instances.scope, address, "for_each") if instances and address else None
    listed = repeated.argument_of("toset") if repeated else None
    named = listed.refers_to(AddressKind.VARIABLE, AddressKind.LOCAL) if listed else None
    return "index" if by_position else singular(named.name) if named and named.name.endswith("s") else "key"


def described(source: Cursor, by_position: bool) -> str:
    return f"the {'positions in' if by_position else 'keys of'} {_shown(source)}"


def _shown(source: Cursor) -> str:
    first = next(source.references(), source)
    return ".".join(dotted_names(first.node)) or "its source"
