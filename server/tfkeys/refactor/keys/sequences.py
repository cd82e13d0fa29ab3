"""A sequence becomes a map that has the same elements as its values. An element that is known keeps its old key."""

from functools import partial

from tfkeys.config.addresses import AddressKind
from tfkeys.refactor.blank_filters import blank_filter
from tfkeys.refactor.cursor import Cursor, Loop
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.flags import Flags
from tfkeys.refactor.keys.collections import Collections
from tfkeys.refactor.keys.definitions import Definitions
from tfkeys.refactor.keys.known import known_entry, known_map, reads_best_as_an_object
from tfkeys.refactor.keys.loops import LoopKeys, Part, key_of, varies
from tfkeys.refactor.keys.products import factors_of, without_equal_combinations
from tfkeys.refactor.keys.repeats import told_apart_by
from tfkeys.refactor.keys.state import Context, Keying
from tfkeys.refactor.known_conditions import Presence
from tfkeys.refactor.origins import entry_of, instance_read, instances_in, is_computed
from tfkeys.refactor.parts import optional_read, part_read
from tfkeys.refactor.presence import NULL_OR_EMPTY, presence_tests, when_set
from tfkeys.refactor.shapes import collection_kind, fixed_length, is_counted, needlessly_tried
from tfkeys.refactor.snippets import TRUE, braced, choice, singular, unused_name
from tfkeys.syntax import nodes
from tfkeys.syntax.quoting import object_key
from tfkeys.values.types import PRIMITIVES

_MAX_DEPTH = 60
_DROP_REPEATS = ("toset", "distinct", "setunion")


class MapBuilder:
    """Edits `keying.draft`. Raises Declined if no keys would be right for all inputs."""

    def __init__(self, keying: Keying) -> None:
        self._keying, self._draft = keying, keying.draft
        self.loops = LoopKeys(keying, self.make_map)
        self.definitions = Definitions(keying, self.make_map)
        self._collections = Collections(keying, self.loops, self.make_map)
        self.flags = Flags(keying.draft, keying.project)

    def make_map(self, cursor: Cursor, context: Context) -> None:
        node, context = cursor.node, context._replace(depth=context.depth + 1)
        if context.depth > _MAX_DEPTH:
            raise Declined
        is_splat = isinstance(next(reversed(cursor.steps), None), nodes.Splat)
        if isinstance(node, nodes.Parens):
            self.make_map(cursor.at(node.inner), context)
        elif isinstance(node, nodes.Tuple) and (is_computed(cursor) or reads_best_as_an_object(cursor, context)):
            self._tuple(cursor, [cursor.at(item) for item in node.items], context)
        elif self._is_known(cursor):
            _require_own_keys(cursor, context)
            self._keying.translations.keep(cursor)
            self._draft.replace(cursor, known_map(cursor, context))
        elif isinstance(node, nodes.Call):
            self._call(cursor, node, context)
        elif isinstance(node, nodes.Conditional):
            self._make_known(cursor.at(node.condition))
            self._keying.each_apart(
                [partial(self.make_map, cursor.at(it), context) for it in (node.if_true, node.if_false)]
            )
        elif (loop := cursor.as_loop) and not loop.key:
            self._loop(loop, context)
        elif length := fixed_length(cursor):
            self._collections.by_position(cursor, length, context)
        elif not is_splat and (part := part_read(cursor)):
            self.definitions.make_map(cursor, part, context)
        elif is_splat or is_counted(cursor):
            self._collections.make_map(cursor, context)
        elif (read := instance_read(cursor)) and read.address.kind is AddressKind.MODULE:
            self.definitions.read_map_output(cursor, read, context)
        else:
            raise Declined

    def _is_known(self, cursor: Cursor) -> bool:
        """A block with no instances gives a known list, but only with today's inputs."""
        return not (is_computed(cursor) or instances_in(cursor) or self.definitions.is_computed_elsewhere(cursor))

    def _make_known(self, condition: Cursor) -> None:
        """Only a test of whether something is set can be made known."""
        if not condition.holds_unknown:
            return
        tests = [test for test in presence_tests(condition) if test.cursor.holds_unknown]
        if not tests:
            raise Declined
        for test in tests:
            is_set = Presence(test.cursor, test.blanks, self.flags.condition).condition(test.subject)
            self._draft.replace(test.cursor, test.rewritten(is_set))

    def _call(self, cursor: Cursor, call: nodes.Call, context: Context) -> None:
        context = context._replace(drops_repeats=context.drops_repeats or call.name in _DROP_REPEATS)
        if inner := cursor.argument_of("compact", "distinct", "flatten", "sort", "tolist", "toset"):
            compacts, flattens = context.compacts or call.name == "compact", context.flattens or call.name == "flatten"
            self.make_map(inner, context._replace(compacts=compacts, flattens=flattens))
            self._unwrap(cursor, inner)
        elif inner := needlessly_tried(cursor):
            self.make_map(inner, context)
            self._draft.replace(cursor, self._draft.text(inner))
        elif parts := cursor.arguments_of("concat", "setunion"):
            self._keying.names.reserve(parts)
            for part in parts:
                self.make_map(part, context._replace(merges=context.merges or len(parts) > 1))
            self._draft.replace(cursor, "merge" + self._draft.text(cursor).removeprefix(call.name))
        elif (options := cursor.arguments_of("coalesce")) and options[-1].text in ("[]", "toset([])"):
            self._keying.each_apart(partial(self.make_map, option, context) for option in options)
        elif len(lists := cursor.arguments_of("coalescelist")) == 2 and not is_computed(lists[0]):
            self._keying.each_apart(partial(self.make_map, it, context) for it in lists)
            self._draft.replace(cursor, choice(f"try(length({lists[0].text}), 0) > 0", *map(self._draft.text, lists)))
        elif (optional := optional_read(cursor)) and (holder := part_read(optional.owner)):
            self.definitions.make_map(cursor, holder.inner((optional.name,)), context)
            if not self._draft.covers(cursor):
                self._draft.replace(cursor, optional.as_map)
        elif listed := _only_list_in(cursor.arguments_of("formatlist")):
            self._formatted(cursor, listed, context)
        elif call.name in ("setproduct", "values") or is_counted(cursor):
            self._collections.make_map(cursor, context)
        else:
            raise Declined

    def _formatted(self, call: Cursor, listed: Cursor, context: Context) -> None:
        key, item = (unused_name(name, call.attribute.text) for name in ("key", "item"))
        formatted = call.replaced({listed.node: item}).replace("formatlist", "format", 1)
        if is_computed(listed):
            self.make_map(listed, context._replace(compacts=False))
            return self._draft.replace(
                call, f"{{ for {key}, {item} in {self._draft.text(listed)} : {key} => {formatted} }}"
            )
        self._keying.keyed_by.append(f"the elements of {listed.text}")
        self._keying.translations.add_lookup(call.scope, None)
        label = self._keying.names.fresh(listed) if context.merges else ""
        new_key = key_of([*self.loops.parts([call], context._replace(keyed_by=None)), Part(item)], label)
        return self._draft.replace(call, f"{{ for {item} in toset({listed.text}) : {new_key} => {formatted} }}")

    def _unwrap(self, call: Cursor, inner: Cursor) -> None:
        around = call.replaced({inner.node: ""})
        if "#" not in around and "//" not in around:
            return self._draft.replace(call, self._draft.text(inner))
        # The brackets stay, to keep the comments between them.
        before, after = call.replaced({inner.node: "\0"}).partition("(")[2].split("\0")
        return self._draft.replace(call, f"({before}{self._draft.text(inner)}{after.removeprefix(',')}")

    def _tuple(self, cursor: Cursor, items: list[Cursor], context: Context) -> None:
        self._keying.names.reserve(items if context.keyed_by is None else [])
        entries = [self._entry(item, items, context) for item in items]
        if all(entries):
            return self._draft.replace(cursor, braced(self._draft.text(cursor)[1:-1]))
        for item in (item for item, is_entry in zip(items, entries, strict=True) if is_entry):
            self._draft.replace(item, f"{{ {self._draft.text(item)} }}")
        only = self._draft.text(items[0]) if len(items) == 1 else ""
        return self._draft.replace(cursor, only or f"merge({self._draft.text(cursor)[1:-1]})")

    def _entry(self, item: Cursor, beside: list[Cursor], context: Context) -> bool:
        """Makes it `key = value` and returns True or, if it may be no element or several, a map of its own."""
        if context.flattens and collection_kind(item) in ("list", "set"):
            self.make_map(item, context._replace(merges=context.merges or len(beside) > 1))
            return False
        if context.keyed_by is None and not is_computed(item):
            _require_own_keys(item, context)
            self._keying.translations.keep(item)
            entry = known_entry(item, context)
            self._draft.replace(item, entry or f"{{ for item in compact([{item.text}]) : item => item }}")
            return entry is not None
        is_set = Presence(item, NULL_OR_EMPTY, self.flags.named_condition).condition(item) if context.compacts else TRUE
        value = when_set(item) if context.compacts else item
        if context.drops_repeats:
            telling = _attributes_in_old_key(value, context.keyed_by) if context.keyed_by else []
            if context.attribute and not context.keyed_by:
                if (held := told_apart_by(value, context.attribute)) is None:
                    raise Declined(f"the {context.attribute} of {value.text} could equal another element's")
                telling = [held]
            self._keying.repeats.add(telling[0] if len(telling) == 1 else value)
        label = self._keying.names.fresh(value, [when_set(it) for it in beside])
        parts = self._parts(value, context)
        if not parts:
            self._keying.translations.rename(value, label)
        entry = f"{key_of(parts, label) if parts else object_key(label)} = {value.text}"
        self._draft.replace(item, entry if is_set == TRUE else choice(is_set, f"{{ {entry} }}", "{}"))
        return is_set == TRUE

    def _parts(self, element: Cursor, context: Context) -> list[Part]:
        """What tells an element from those of the other turns of the loops around it."""
        if context.keyed_by is None:
            return self.loops.parts([element], context)
        if telling := _attributes_in_old_key(element, context.keyed_by):
            return self.loops.parts(telling, context._replace(keyed_by=None))
        return [self.loops.turn(loop, context) for loop in reversed(list(element.loops()))]

    def _loop(self, loop: Loop, context: Context) -> None:
        draft, value = self._draft, loop.value
        if blank_filter(loop.cursor):
            self.make_map(loop.source, context._replace(compacts=True))
            return draft.replace(loop.cursor, draft.text(loop.source))
        if loop.condition:
            self._make_known(loop.condition)
        if context.flattens and collection_kind(value) in ("list", "set"):
            self.make_map(value, context)
            return draft.replace(loop.cursor, f"merge({draft.text(loop.cursor)}...)")
        if context.compacts and Presence(value, NULL_OR_EMPTY).condition(value) != TRUE:
            raise Declined
        if context.drops_repeats and value.bare.text != loop.node.value_name:
            self._keying.repeats.add(value)
        parts = self._parts(value, context)
        if not parts:
            raise Declined
        label = self._keying.names.fresh(loop.source) if context.merges else ""
        self._keying.translations.add_loop(loop, value, key_of(parts, label))
        if context.drops_repeats and factors_of(loop):
            without_equal_combinations(self._keying, loop)
        elif context.drops_repeats and all(part.loop is not loop.node for part in parts):
            return self._without_repeats(loop, parts, label)
        draft.replace(value, f"{key_of(parts, label)} => {draft.text(value)}")
        return draft.replace(loop.cursor, braced(draft.text(loop.cursor)[1:-1]))

    def _without_repeats(self, loop: Loop, parts: list[Part], label: str) -> None:
        """Two turns may give the same element, as when two services share a security group. So loop over a set."""
        draft, value = self._draft, loop.value
        own = [it for it in parts if it.cursor and any(ref.declaring_loop == loop for ref in it.cursor.references())]
        if len(own) != 1 or (written := own[0].cursor) is None:
            raise Declined(f"{value.text} could be the same for two elements, which would then make two instances")
        source, name = draft.text(loop.source), loop.node.value_name
        names = ", ".join(filter(None, [loop.node.key_name, name]))
        condition = f" if {draft.text(loop.condition)}" if loop.condition else ""
        if written.text == name and not condition:
            picked = f"values({source})" if collection_kind(loop.source) == "map" else source
        else:
            picked = f"[for {names} in {source} : {written.text}{condition}]"
            name = name if written.text == name else unused_name(singular(written.text.rpartition(".")[2]), value.text)
        element = value.replaced({it.node: name for it in value.walk() if it.text == written.text and varies(it)})
        key = key_of([part._replace(text=name) if part is own[0] else part for part in parts], label)
        self._keying.keyed_by.append(f"each {name}")
        draft.replace(loop.cursor, f"{{ for {name} in toset({picked}) : {key} => {element} }}")


def _require_own_keys(known: Cursor, context: Context) -> None:
    """A known element is its own key, which an object cannot be. An empty list does not show what it would hold."""
    if context.attribute and known.text != "[]":
        raise Declined(
            f"{known.text} would have to be keyed by its {context.attribute}, which other elements may share"
        )


def _only_list_in(arguments: list[Cursor]) -> Cursor | None:
    """Of a formatlist() whose pattern is written out, and whose other arguments are single values."""
    lists = [it for it in arguments[1:] if it.value.kind not in PRIMITIVES]
    return lists[0] if len(lists) == 1 and isinstance(arguments[0].node, nodes.Literal) else None


def _attributes_in_old_key(element: Cursor, loop: Loop) -> list[Cursor]:
    """Those of an object that a loop tells the objects apart by. Empty if it reads one that is not written here."""
    reads = [it for it in (loop.key or loop.value).references() if it.root_name == loop.node.value_name]
    steps = [next(iter(read.steps), None) for read in reads]
    found = [entry_of(element.bare, step.name) if isinstance(step, nodes.Attr) else None for step in steps]
    return list(filter(None, found)) if all(found) else []
