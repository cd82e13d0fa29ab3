"""Replaces an unknown key in a `for` expression with the key of the instance that the value comes from.

    [for subnet in aws_subnet.private : subnet.id]
    { for key, subnet in aws_subnet.private : key => subnet.id }

An id and the key of its instance tell the same things apart. So the new keys repeat, or survive an insertion, exactly
when the old ones did.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.edit.naming import element_name, free_name, without_identifier
from tfkeys.providers.traits import known_key_of
from tfkeys.refactor.keys.keying import Around, AsMap, Keying, OldKeyRule
from tfkeys.refactor.model import DoesNotApply, Unsafe
from tfkeys.refactor.sites import inlined
from tfkeys.semantics.building import attribute, call, element_at, text
from tfkeys.semantics.claims import OrderUnobserved
from tfkeys.semantics.elements import elements_of
from tfkeys.semantics.facts import is_counted, likely_kind, may_be_unknown
from tfkeys.semantics.forms import (
    Access,
    Constant,
    Expr,
    Iteration,
    ListOf,
    Loop,
    LoopVariable,
    ObjectOf,
    Reference,
    Text,
    arguments_of,
    free_variables,
    is_variable,
    key_name,
    meaning,
    shown,
    split_access,
    substituted,
    varies,
    walk,
    written_element,
)
from tfkeys.semantics.origins import only_origin, resource_read
from tfkeys.semantics.references import uses_of_variable
from tfkeys.semantics.repeats import KeyPart, is_an_input, key_parts
from tfkeys.semantics.values import value_of, values_of

_SEPARATORS = "/:|#"


class _NewSource(NamedTuple):
    """A loop that must run over something else, so that it has a key to give."""

    iteration: Iteration
    source: Expr
    # What some reads of its variables become.
    reads: Sequence[tuple[Expr, Expr]] = ()


class LoopKeys:
    def __init__(self, keying: Keying, as_map: AsMap) -> None:
        self._keying, self._as_map = keying, as_map
        self._new_sources: dict[Hashable, _NewSource] = {}

    def key_for(self, old: Expr, around: Around, label: str = "") -> Expr | None:
        """Build a key, known at plan time, to replace `old`. It differs between loop iterations wherever `old` does.

        Return None if `old` is the same in every iteration.
        """
        parts = key_parts(old)
        known = [self._known_forms(part, old, around) for part in parts]
        pieces = _without_redundant([piece for forms in known for piece in forms])
        if not pieces:
            return None
        values = [piece for piece in pieces if not (isinstance(piece, LoopVariable) and piece.is_key)]
        if any(likely_kind(piece) in ("list", "map", "set") for piece in values):
            raise DoesNotApply
        if not label and (kept := self._like_the_old_key(old, parts, known)):
            return kept
        samples = "".join(text for piece in pieces[:-1] for text in _texts_of(piece))
        separator = next((character for character in _SEPARATORS if character not in samples), "//")
        joined: list[str | Expr] = [label, separator] if label else []
        for piece in pieces:
            joined += [piece, separator]
        return text(joined[:-1])

    def _like_the_old_key(self, old: Expr, parts: list[KeyPart], known: list[list[Expr]]) -> Expr | None:
        """Build a new key in the old key's format, with each unknown element swapped for its own key, or return None.

        An element that is known then keeps the key that it had.
        """
        swaps = [
            (part.read, forms[0]) for part, forms in zip(parts, known, strict=True) if part.read and len(forms) == 1
        ]
        takes_any_list = any(_may_hold_known(part.collection) for part in parts if part.collection and not part.path)
        reads_an_attribute = any(isinstance(new, Access) for _, new in swaps) and self._new_sources
        if not (takes_any_list or reads_an_attribute):
            return None
        if may_be_unknown(substituted(old, [(read, Constant("")) for read, _ in swaps])):
            return None
        return substituted(old, swaps)

    def _known_forms(self, part: KeyPart, old: Expr, around: Around) -> list[Expr]:
        variable = split_access(part.read)[0] if part.read else None
        if not (isinstance(variable, LoopVariable) and is_variable(part.expr, variable.iteration.key)):
            return [part.expr]
        iteration = variable.iteration
        if factors := arguments_of(inlined(iteration.source), "setproduct"):
            return self._of_product(iteration, factors, part, around)
        read = resource_read(iteration.value)
        known_key = known_key_of(read.address.type, read.attribute) if read else None
        if known_key and not around.drops_repeats:
            return [attribute(iteration.value, known_key)]
        if _has_keys(iteration.source) and (outer := self.key_for(iteration.source, around)):
            # Each turn of an outer loop has a collection of its own here, and two of those may have the same keys.
            return [*(outer.parts[::2] if isinstance(outer, Text) and not outer.like else [outer]), iteration.key]
        return self._of_built_objects(iteration, part, around) or [self._own_key(iteration, old, around)]

    def _own_key(self, iteration: Iteration, old: Expr, around: Around) -> Expr:
        """Return the loop's key variable to use as a key.

        If the loop runs over a list of unknown values, make that a map first.
        """
        source = iteration.source
        if not _has_keys(source) and iteration.identity not in self._new_sources:
            uses_its_key = bool(uses_of_variable(iteration.key))
            if uses_its_key and likely_kind(source) != "set":
                raise Unsafe(f"The loop over {shown(source)} uses the positions of its elements, and a map has none.")
            inner = Around(around.drops_repeats, in_place=around.in_place, depth=around.depth + 1)
            as_map = self._as_map(source, inner._replace(old_key=_rule_for(iteration, old)))
            # The key of an element of a set is the element.
            reads = [(iteration.key, iteration.value)] if uses_its_key else []
            self._new_sources[iteration.identity] = _NewSource(iteration, as_map, reads)
        return iteration.key

    def _of_built_objects(self, iteration: Iteration, part: KeyPart, around: Around) -> list[Expr]:
        """For a loop over objects that another loop builds, return the attributes that carry that other loop's keys."""
        origin = only_origin(iteration.value, stop_at=[AddressKind.VARIABLE])
        built, name = origin.expr if origin else None, key_name(part.path[0]) if len(part.path) == 1 else None
        value = built.entry(name) if isinstance(built, ObjectOf) and name else None
        if not (origin and isinstance(built, ObjectOf) and name and value and varies(value)):
            return []
        names = {meaning(entry): key_name(key) for key, entry in built.entries}
        held = [names.get(meaning(inner.expr)) for inner in key_parts(value)]
        if all(held) and all(_has_keys(inner.collection) for inner in key_parts(value) if inner.collection):
            return [attribute(iteration.value, str(holder)) for holder in held]
        if origin.calls or not (self._keying.adds_attributes and around.in_place):
            return []
        inner_around = around._replace(old_key=None)
        key = self.key_for(value, inner_around)
        if key is None:
            return []
        if name == "key":
            self._keying.editor.replace(value, key)
            return [attribute(iteration.value, name)]
        added = free_name(f"{without_identifier(name)}_key", lambda taken: built.entry(taken) is not None)
        self._keying.editor.add_entry(value, added, key)
        return [attribute(iteration.value, added)]

    def _of_product(self, iteration: Iteration, factors: Sequence[Expr], part: KeyPart, around: Around) -> list[Expr]:
        """Return the keys for a loop over `setproduct()`, changing it to combine instance keys and look the
        unknown ids up.
        """
        if uses_of_variable(iteration.key):
            raise DoesNotApply
        elements: list[Expr] = [Access(iteration.value, Constant(position)) for position in range(len(factors))]
        keys = list(elements)
        if iteration.identity not in self._new_sources:
            new_factors = []
            for position, factor in enumerate(factors):
                if not may_be_unknown(factor):
                    new_factors.append(factor)
                    continue
                mapping = self._as_map(inlined(factor), Around(around.drops_repeats, depth=around.depth + 1))
                if not (isinstance(mapping, Loop) and mapping.keeps_keys and not mapping.condition):
                    place, name = factor.where, f"{factor.where.address.name}_{element_name(factor)}s"
                    mapping = (
                        mapping
                        if is_a_name(mapping)
                        else self._keying.editor.add_local(place.scope, place.address, name, mapping)
                    )
                new_factors.append(_list_of_keys(mapping))
                elements[position] = element_at(mapping, elements[position])
            product_of_keys = inlined(iteration.source).with_children(new_factors)
            reads = [(iteration.value, ListOf(elements))]
            self._new_sources[iteration.identity] = _NewSource(iteration, product_of_keys, reads)
        if any(any(element.parts for element in value_of(factor).parts) for factor in factors if not part.path):
            raise DoesNotApply
        picked = written_element(ListOf(keys), part.path[0]) if part.path else None
        return [picked] if picked else keys

    def rebuilt(self, loop: Loop, key: Expr | None, value: Expr, condition: Expr | None) -> Loop:
        """Return a loop with a new key, value and condition, running over its new collection if it was given one.

        `key` must already be written for the new collection. The other parts are adapted here.
        """
        change = self._new_sources.pop(loop.iteration.identity, None)
        like = loop if loop.written else loop.like
        if change is None:
            return Loop(loop.iteration, value, key, condition, loop.groups, like=like)
        value, condition = substituted(value, change.reads), condition and substituted(condition, change.reads)
        keyed = Loop(loop.iteration, value, key, condition, loop.groups)
        moved = keyed.with_children([self._in_place_of(loop.source, change.source), *keyed.body])
        assert isinstance(moved, Loop)
        return replace(moved, like=like)

    def with_new_source(self, loop: Loop) -> Loop:
        is_changed = loop.iteration.identity in self._new_sources
        return self.rebuilt(loop, loop.key, loop.value, loop.condition) if is_changed else loop

    def _in_place_of(self, old: Expr, new: Expr) -> Expr:
        """Return what a loop should now run over.

        If a local holds its `setproduct()`, edit that local and keep the reference.
        """
        written = inlined(old)
        if written is not old and new.like is written:
            self._keying.editor.replace(written, new)
            return old
        return new

    def finish(self) -> None:
        """Switch the remaining loops, which still build lists, to the new collections that they must run over."""
        for iteration, source, reads in self._new_sources.values():
            loop, editor = iteration.source.parent, self._keying.editor
            if not isinstance(loop, Loop):
                raise DoesNotApply
            editor.replace(loop.source, self._in_place_of(loop.source, source))
            for part in loop.body:
                editor.replace(part, substituted(part, reads))
            self._keying.claims.append(OrderUnobserved(loop))


def is_a_name(expr: Expr) -> bool:
    """Return whether an expression is a plain reference such as `local.a.b`, which is short and safe to write twice."""
    root, keys = split_access(expr)
    return isinstance(root, Reference) and all(isinstance(key, Constant) for key in keys)


def _has_keys(collection: Expr | None) -> bool:
    """Return whether a collection has keys that can be reused: it is a map, or a list of the instances of a
    `count` block.
    """
    return collection is not None and (likely_kind(collection) == "map" or is_counted(collection))


def _may_hold_known(listed: Expr) -> bool:
    """Return whether a list could have an element that is known at plan time, and so is already deployed under
    its own key.
    """
    if _has_keys(listed):
        return False
    elements = elements_of(listed)
    return is_an_input(listed) or any(is_an_input(each.expr) or not may_be_unknown(each.expr) for each in elements)


def _list_of_keys(mapping: Expr) -> Expr:
    source = mapping.source if isinstance(mapping, Loop) else mapping
    return call("range", call("length", source)) if is_counted(source) else call("keys", source)


def _rule_for(iteration: Iteration, old: Expr) -> OldKeyRule | None:
    """Return how the old key was made from each element of a loop's collection, or None if the element itself
    was the key.
    """
    reads = [part.read or part.expr for part in key_parts(old, {iteration.identity})]
    if all(isinstance(read, LoopVariable) for read in reads) and likely_kind(iteration.value) not in ("map", "list"):
        return None
    reads_only_the_element = all(variable.of(iteration) for variable in free_variables(old))
    if reads_only_the_element and not any(isinstance(part, Reference) for part in walk(old)):
        return OldKeyRule(iteration, old)
    return OldKeyRule(iteration, text([piece for read in reads for piece in ("/", read)][1:]))


def _without_redundant(pieces: list[Expr]) -> list[Expr]:
    """Drop the duplicate pieces of a new key, and those that add nothing because their loop's own key is in it
    already.
    """
    keyed = {piece.iteration.identity for piece in pieces if isinstance(piece, LoopVariable) and piece.is_key}
    kept = {}
    for piece in pieces:
        loops = {variable.iteration.identity for variable in free_variables(piece)}
        if not loops <= keyed or (isinstance(piece, LoopVariable) and piece.is_key):
            kept[meaning(piece)] = piece
    return list(kept.values())


def _texts_of(piece: Expr) -> list[str]:
    """Return the strings that one piece of a key evaluates to with today's inputs."""
    if (
        isinstance(piece, LoopVariable)
        and piece.is_key
        and isinstance(keys := value_of(piece.iteration.source).data, dict)
    ):
        return list(keys)
    return [value.data for value in values_of(piece) if isinstance(value.data, str)]
