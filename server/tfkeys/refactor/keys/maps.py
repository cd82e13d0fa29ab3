"""Turns a list or a set into a map that has the same elements as its values.

    concat([aws_subnet.a.id], var.on ? [aws_subnet.b.id] : [], var.more)
    merge({ a = aws_subnet.a.id }, var.on ? { b = aws_subnet.b.id } : {}, { for id in toset(var.more) : id => id })

An element that is known keeps its old key. This file only builds the map: whether equal elements get equal keys is a
claim that the rewrite makes about the list.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tfkeys.edit.naming import name_of, singular
from tfkeys.evaluation.scopes import Scope
from tfkeys.functions.dispatch import traits_of
from tfkeys.functions.traits import Trait
from tfkeys.refactor.keys.definitions import NamedLists
from tfkeys.refactor.keys.keying import Around, InputStyle, Keying, KeyPair
from tfkeys.refactor.keys.known import as_text, known_map, reads_best_as_an_object
from tfkeys.refactor.keys.loop_keys import LoopKeys
from tfkeys.refactor.model import DoesNotApply
from tfkeys.refactor.presence.flags import Flags
from tfkeys.refactor.sites import inlined
from tfkeys.semantics.building import TRUE, call, choice, text, vouched
from tfkeys.semantics.claims import DistinctKeys
from tfkeys.semantics.elements import MAX_DEPTH, formatlist_as_loop
from tfkeys.semantics.facts import can_fail, fixed_length, is_counted, likely_kind, may_be_unknown
from tfkeys.semantics.forms import (
    Access,
    Choice,
    Constant,
    Expr,
    FunctionCall,
    Iteration,
    ListOf,
    Loop,
    ObjectOf,
    Operation,
    Repeats,
    Text,
    argument_of,
    arguments_of,
    free_variables,
    is_empty,
    is_variable,
    key_name,
    rewritten,
    split_access,
    substituted,
)
from tfkeys.semantics.presence import NULL_OR_EMPTY, blank_filter, presence_tests, when_set
from tfkeys.semantics.repeats import may_ever_repeat
from tfkeys.semantics.values import holds_unknown


class MapBuilder:
    """Turns list and set expressions into maps with static keys. Its methods raise DoesNotApply or Unsafe.

    Changes that are needed elsewhere than in the returned expression go to the editor.
    """

    def __init__(self, keying: Keying, scope: Scope) -> None:
        self._keying, self._labels = keying, keying.labels
        self._failing_root = scope.plan.root
        self.loops = LoopKeys(keying, self.as_map)
        self.definitions = NamedLists(keying, self.as_map)
        self.flags = Flags(keying.editor, keying.project)

    def as_map(self, listed: Expr, around: Around) -> Expr:
        around = around._replace(depth=around.depth + 1)
        if around.depth > MAX_DEPTH:
            raise DoesNotApply
        if isinstance(listed, ListOf):
            return self._of_items(listed, around)
        if not may_be_unknown(listed):
            return known_map(listed, around)
        drops_repeats = isinstance(listed, FunctionCall) and Trait.DROPS_REPEATS in traits_of(listed.name)
        if (drops_repeats or likely_kind(listed) == "set") and listed.written and not around.drops_repeats:
            self._keying.claims.append(DistinctKeys(listed))
        if isinstance(listed, Choice):
            results = self._labels.apart(partial(self.as_map, result, around) for result in listed.children[1:])
            return listed.with_children([self.known_condition(listed.condition), *results])
        if isinstance(listed, Loop) and not listed.key:
            return self._of_loop(listed, around)
        if length := fixed_length(listed):
            positions = Iteration(Repeats.FOR, call("range", Constant(length)), "index")
            return self._keyed(Loop(positions, Access(listed, positions.value)), positions.value, around)
        if is_counted(listed) or likely_kind(listed) == "map":
            iteration = Iteration(Repeats.FOR, listed)
            return self._of_loop(Loop(iteration, iteration.value), around)
        if isinstance(listed, FunctionCall) and (result := self._of_call(listed, around)):
            return result
        return self.definitions.as_map(listed, around)

    def known_condition(self, condition: Expr) -> Expr:
        """Return an equivalent condition that is known at plan time.

        Only tests of whether a value is set can be converted.
        """
        if not holds_unknown(condition):
            return condition
        tests = [test for test in presence_tests(inlined(condition)) if holds_unknown(test.expr)]
        if not tests:
            raise DoesNotApply
        answers = {test.expr: self.flags.answer(test) for test in tests}
        return rewritten(inlined(condition), answers.get)

    def _of_call(self, listed: FunctionCall, around: Around) -> Expr | None:
        name, arguments = listed.name, listed.arguments
        if Trait.DROPS_REPEATS in traits_of(name):
            around = around._replace(drops_repeats=True)
        if inner := argument_of(listed, "compact", "distinct", "flatten", "sort", "tolist", "toset", "values"):
            compacts, flattens = around.compacts or name == "compact", around.flattens or name == "flatten"
            return self.as_map(inner, around._replace(compacts=compacts, flattens=flattens))
        if arguments_of(listed, "concat", "setunion"):
            self._labels.reserve(arguments)
            if len(arguments) > 1:
                around = around._replace(shares_keys=True, meets_others=True)
            return FunctionCall("merge", [self.as_map(inner, around) for inner in arguments], like=listed)
        if arguments_of(listed, "try") and not can_fail(arguments[0]):
            return vouched(self.as_map(arguments[0], around))
        if arguments_of(listed, "try", "lookup") and is_empty(arguments[-1]):
            return self.definitions.optional_as_map(listed, around)
        # A list that gets a map beside it is never null afterwards, so coalesce() would choose differently.
        if arguments_of(listed, "coalesce", "coalescelist") and self._keying.inputs is not InputStyle.GETS_A_MAP:
            maps = self._labels.apart(partial(self.as_map, option, around) for option in arguments)
            if name == "coalesce":
                return listed.with_children(maps)
            if len(arguments) == 2 and not may_be_unknown(arguments[0]):
                length = call("try", call("length", arguments[0]), Constant(0))
                return Choice(Operation(">", [length, Constant(0)]), *maps)
        loop = formatlist_as_loop(listed)
        return self._of_loop(loop, around) if loop else None

    # Lists that are written out.

    def _of_items(self, listed: ListOf, around: Around) -> Expr:
        known = [item for item in listed.items if not may_be_unknown(around.old_key_of(item))]
        names_literals = self._can_name_literals(listed, known, around)
        names_all = names_literals and all(re.search("[:/]", key_name(item) or "") for item in known)
        if not may_be_unknown(listed) and not (names_all or reads_best_as_an_object(listed, around)):
            return known_map(listed, around)
        self._labels.reserve([around.old_key_of(item) for item in known])
        pieces = [self._of_item(item, listed.items, around, names_literals) for item in listed.items]
        entries = [piece for piece in pieces if isinstance(piece, tuple)]
        if len(entries) == len(pieces):
            return ObjectOf(entries, like=listed)
        maps = [ObjectOf([piece]) if isinstance(piece, tuple) else piece for piece in pieces]
        return maps[0] if len(maps) == 1 else FunctionCall("merge", maps, like=listed)

    def _can_name_literals(self, listed: ListOf, known: list[Expr], around: Around) -> bool:
        """Return whether a long literal in a list may be given a short key too, like the unknown elements beside it.

        No element from elsewhere may equal it, and its instances must be in the root that needs a state anyway.
        """
        texts = [key_name(item) for item in known]
        is_in_the_root = listed.written is not None and listed.written.scope is self._failing_root
        are_distinct_literals = None not in texts and len(set(texts)) == len(texts)
        stands_alone = not (around.meets_others or around.old_key or self._keying.inputs is InputStyle.GETS_A_MAP)
        return is_in_the_root and are_distinct_literals and stands_alone and bool(listed.items)

    def _of_item(
        self, item: Expr, items: Sequence[Expr], around: Around, names_literals: bool
    ) -> tuple[Expr, Expr] | Expr:
        """Convert one list item to a (key, value) entry, or to a map of its own if it may stand for no element
        or for several.
        """
        if around.flattens and likely_kind(item) in ("list", "set"):
            several = len(items) > 1
            return self.as_map(
                item,
                around._replace(shares_keys=around.shares_keys or several, meets_others=around.meets_others or several),
            )
        value = when_set(item) if around.compacts else item
        old = around.old_key_of(value)
        if not may_be_unknown(old) and not (names_literals and re.search("[:/]", key_name(old) or "")):
            if around.compacts and not (isinstance(item, Constant) and item.value):
                return known_map(ListOf([item]), around)
            self._keying.pairs.append(KeyPair(old, old))
            return as_text(old) if isinstance(old, Constant) else old, item if around.old_key else as_text(item)
        label = self._labels.fresh(value, [when_set(other) for other in items])
        key = self.loops.key_for(old, around, label) or Constant(label)
        self._keying.pairs.append(KeyPair(old, key))
        is_set = self.flags.is_set(item, NULL_OR_EMPTY, in_a_local=True) if around.compacts else TRUE
        return (
            (key, vouched(value) if value is not item else item)
            if is_set is TRUE
            else choice(is_set, ObjectOf([(key, vouched(value))]), ObjectOf([]))
        )

    # Loops.

    def _of_loop(self, loop: Loop, around: Around) -> Expr:
        if blank_filter(loop):
            return self.as_map(loop.source, around._replace(compacts=True))
        if (collection := argument_of(loop.source, "values")) and not loop.reads_of(loop.iteration.key):
            # A loop takes the values of a map in this order anyway, and then has their keys.
            over_the_map = Iteration(Repeats.FOR, collection, loop.iteration.value_name)
            value, condition = (
                part and substituted(part, [(loop.iteration.value, over_the_map.value)])
                for part in (loop.value, loop.condition)
            )
            assert value is not None
            return self._of_loop(Loop(over_the_map, value, None, condition), around)
        condition = loop.condition and self.known_condition(loop.condition)
        if around.flattens and likely_kind(loop.value) in ("list", "set"):
            inner = self.as_map(loop.value, around._replace(meets_others=True))
            return FunctionCall("merge", [self.loops.rebuilt(loop, None, inner, condition)], expands=True)
        if around.compacts and self.flags.is_set(loop.value, NULL_OR_EMPTY) is not TRUE:
            raise DoesNotApply
        label = self._labels.fresh(loop.source) if around.shares_keys else ""
        old = around.old_key_of(loop.value)
        key = self.loops.key_for(old, around._replace(old_key=None), label)
        if key is None:
            raise DoesNotApply
        self._keying.pairs.append(KeyPair(old, key, loop.iteration))
        keyed = self.loops.rebuilt(loop, key, loop.value, condition)
        if keyed.keeps_keys and keyed.keeps_values and not condition and not is_counted(keyed.source):
            return keyed.source
        return _without_repeats(keyed) if around.drops_repeats else keyed

    def _keyed(self, loop: Loop, own_key: Expr, around: Around) -> Expr:
        """Give a newly built loop its key, prefixed with whatever tells the iterations of the loops around it apart."""
        label = self._labels.fresh(loop.value) if around.shares_keys else ""
        outer = self.loops.key_for(loop.value.children[0], around, label) or (Constant(label) if label else None)
        return replace(loop, key=text([outer, "/", own_key]) if outer else own_key)


def _without_repeats(loop: Loop) -> Expr:
    """Make a loop that builds a map tolerate duplicate keys if it could have any, as when two services share a
    subnet.
    """
    assert loop.key is not None
    iteration = loop.iteration
    pieces = loop.key.parts if isinstance(loop.key, Text) else [loop.key]
    own = [piece for piece in pieces if any(variable.of(iteration) for variable in free_variables(piece))]
    if any(is_variable(piece, iteration.key) for piece in own):
        return loop
    paths = [split_access(piece)[1] for piece in own if is_variable(split_access(piece)[0], iteration.value)]
    if any(not may_ever_repeat(loop.source, path) for path in paths):
        return loop
    if factors := arguments_of(loop.source, "setproduct"):
        if {key_name(path[0]) for path in paths if len(path) == 1} == {
            str(position) for position in range(len(factors))
        }:
            sets = [call("toset", factor) if may_ever_repeat(factor) else factor for factor in factors]
            return loop.with_children([loop.source.with_children(sets), *loop.body])
    elif len(own) == 1:
        picks_the_element = is_variable(own[0], iteration.value) and not loop.condition
        if picks_the_element and likely_kind(loop.source) != "map" and not loop.reads_of(iteration.key):
            return loop.with_children([call("toset", loop.source), *loop.body])
        picked = call("values", loop.source) if picks_the_element else Loop(iteration, own[0], None, loop.condition)
        name = iteration.value_name if is_variable(own[0], iteration.value) else singular(name_of(own[0]) or "item")
        once_each = Iteration(Repeats.FOR, call("toset", picked), name)
        key, value = (substituted(part, [(own[0], once_each.value)]) for part in (loop.key, loop.value))
        if not any(variable.of(iteration) for variable in free_variables(value)):
            return vouched(Loop(once_each, value, key))
    # merge() keeps one of the entries that have the same key.
    entries = Loop(iteration, ObjectOf([(loop.key, loop.value)]), None, loop.condition)
    return FunctionCall("merge", [entries], expands=True)
