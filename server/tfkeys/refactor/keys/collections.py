"""Sequences that are read from something with keys of its own: splats, `values()` and `setproduct()`."""

from typing import NamedTuple

from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.key_names import noun_for
from tfkeys.refactor.keys.loops import LoopKeys, Part, described, key_name_for, key_of
from tfkeys.refactor.keys.products import one_for_each_instance
from tfkeys.refactor.keys.repeats import has_distinct_values
from tfkeys.refactor.keys.state import Context, Keying, MakeMap
from tfkeys.refactor.known_conditions import Presence
from tfkeys.refactor.origins import (
    IDENTIFIERS,
    attribute_read,
    identifies,
    instances_in,
    is_computed,
    is_listed_as_identifying,
    written_at,
)
from tfkeys.refactor.presence import NULL_OR_EMPTY
from tfkeys.refactor.shapes import collection_kind, is_counted
from tfkeys.refactor.snippets import TRUE, singular, unused_name
from tfkeys.syntax import nodes
from tfkeys.syntax.references import dotted_names
from tfkeys.values.types import PRIMITIVES


class _Iteration(NamedTuple):
    """A loop that is yet to be written."""

    header: str
    key: Part
    element: str


class Collections:
    def __init__(self, keying: Keying, loops: LoopKeys, make_map: MakeMap) -> None:
        self._keying, self._loops, self._make_map = keying, loops, make_map

    def make_map(self, cursor: Cursor, context: Context) -> None:
        draft = self._keying.draft
        if factors := cursor.arguments_of("setproduct"):
            return draft.replace(cursor, self._product(cursor, factors, context))
        if context.flattens and any(it.kind in ("list", "set", "tuple") for it in cursor.value.parts):
            raise Declined
        if context.compacts and Presence(cursor, NULL_OR_EMPTY).condition(written_at(cursor)) != TRUE:
            raise Declined
        if context.drops_repeats:
            self._keying.repeats.add(cursor)
            _require_instances_to_differ(cursor, context)
        outer = self._loops.parts([cursor], context._replace(keyed_by=None))
        label = self._keying.names.fresh(cursor) if context.merges else ""
        whole = cursor.argument_of("values")
        if whole and not outer and not label:
            self._require_distinct_values(whole, context)
            self._keying.keyed_by.append(described(whole, by_position=False))
            return draft.replace(cursor, whole.text)
        loop = self._iteration(cursor, context, self._names_in_reach(cursor), not outer and not label)
        return draft.replace(cursor, f"{{ {loop.header} : {key_of([*outer, loop.key], label)} => {loop.element} }}")

    def by_position(self, cursor: Cursor, length: int, context: Context) -> None:
        """For a list that always has the same length."""
        self._keying.keyed_by.append(f"the positions in {cursor.text}, which always has {length} elements")
        self._keying.translations.add_lookup(cursor.scope, None)
        index = unused_name("index", self._names_in_reach(cursor))
        label = self._keying.names.fresh(cursor) if context.merges else ""
        key = key_of([*self._loops.parts([cursor], context), Part(index)], label)
        self._keying.draft.replace(cursor, f"{{ for {index} in range({length}) : {key} => {cursor.text}[{index}] }}")

    def _names_in_reach(self, cursor: Cursor) -> str:
        """Text that holds every name which a new loop here must not hide."""
        return self._keying.draft.text([cursor, *(loop.cursor for loop in cursor.loops())][-1])

    def _product(self, cursor: Cursor, factors: list[Cursor], context: Context) -> str:
        loops: list[_Iteration] = []
        for factor in factors:
            taken = " ".join([self._names_in_reach(cursor), *(loop.header for loop in loops)])
            loops.append(self._iteration(factor, context._replace(keyed_by=None), taken))
        label = self._keying.names.fresh(cursor) if context.merges else ""
        key = key_of([*self._loops.parts(factors, context._replace(keyed_by=None)), *(it.key for it in loops)], label)
        text = f"{{ {loops[-1].header} : {key} => [{', '.join(loop.element for loop in loops)}] }}"
        for loop in reversed(loops[:-1]):
            text = f"merge([{loop.header} : {text}]...)"
        return text

    def _iteration(self, cursor: Cursor, context: Context, taken: str, is_whole_key: bool = False) -> _Iteration:
        keying, last = self._keying, next(reversed(cursor.steps), None)
        source, suffix = cursor, ""
        if isinstance(last, nodes.Splat):
            source = cursor.without_steps(1)
            suffix = cursor.attribute.text[last.steps[0].start : last.end] if last.steps else ""
            if context.drops_repeats:
                self._require_identifier(cursor, suffix)
        elif instances := one_for_each_instance(cursor):
            source, suffix = instances
        whole = source.argument_of("values") or (
            source if instances_in(source) and collection_kind(source) == "map" else None
        )
        name = unused_name(_element_name(whole or source), taken)
        if not is_computed(cursor) and not whole and not instances_in(source):
            if not all(element.kind in PRIMITIVES for element in cursor.value.parts):
                raise Declined(f"the elements of {cursor.text} have no keys of their own")
            samples = [element.data for element in cursor.value.parts]
            listed = (
                f"toset({cursor.text})" if context.drops_repeats and collection_kind(cursor) != "set" else cursor.text
            )
            return _Iteration(f"for {name} in {listed}", Part(name, samples=samples), name)
        by_position = is_counted(source)
        if whole or by_position:
            if whole:
                self._require_distinct_values(whole, context, suffix[1:])
            keying.keyed_by.append(described(source, by_position))
        elif collection_kind(source) == "map" or (suffix and not is_computed(source)):
            raise Declined
        else:
            inner = context._replace(compacts=False, flattens=False, merges=False, attribute=suffix[1:])
            self._make_map(source, inner)
        collection = whole.text if whole else keying.draft.text(source)
        key = unused_name(key_name_for(source, by_position), f"{taken} {name}")
        keying.translations.add_lookup(cursor.scope, (f"{collection}[", f"]{suffix}") if is_whole_key else None)
        data = (whole or source).value.data
        return _Iteration(
            f"for {key}, {name} in {collection}",
            Part(key, samples=list(data) if isinstance(data, dict) else []),
            name + suffix,
        )

    def _require_identifier(self, splat: Cursor, suffix: str) -> None:
        read = attribute_read(splat)
        if is_listed_as_identifying(splat):
            return
        if suffix.count(".") > 1 or not (identifies(*read) if read else suffix[1:] in IDENTIFIERS):
            raise Declined(f"{splat.text} could hold one value twice, which would then make two instances")

    def _require_distinct_values(self, collection: Cursor, context: Context, attribute: str = "") -> None:
        written = written_at(collection)
        if context.drops_repeats and not instances_in(written) and not has_distinct_values(written, attribute):
            raise Declined(f"{collection.text} could hold one value twice, which would then make two instances")


def _require_instances_to_differ(cursor: Cursor, context: Context) -> None:
    """For whole instances that are joined with other objects before one attribute is taken of them all."""
    instances, loop = instances_in(cursor), context.keyed_by
    address = instances.target_address if instances else None
    if not (instances and address):
        return
    reads = (loop.key or loop.value).references() if loop else ()
    steps = [it.steps[0] for it in reads if loop and it.root_name == loop.node.value_name and it.steps]
    names = [context.attribute] if context.attribute else [it.name for it in steps if isinstance(it, nodes.Attr)]
    if names and not any(identifies(instances, address, name) for name in names):
        raise Declined(f"two instances of {address} could have one {names[0]}, and would then make two instances")


def _element_name(source: Cursor) -> str:
    """`subnet` for `aws_subnet.private`, `id` for `module.vpc.subnet_ids`."""
    address = source.target_address
    if address and address.type and not source.rest:
        is_stand_in = address.type.startswith(("terraform_", "null_", "random_"))
        return singular(noun_for(address) + "s" if is_stand_in else address.type + "s")
    return singular(next(reversed(dotted_names(source.node)), "item"))
