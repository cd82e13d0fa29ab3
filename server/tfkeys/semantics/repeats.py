"""Tells whether a collection could hold one value twice, and which known values tell its elements apart.

A set makes one instance of two equal elements, and a map makes two. So before `toset([for s in r : s.id])` becomes a
map, tfkeys must know that equal elements get equal keys. Here each id is that of another instance, so none are equal.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from itertools import combinations
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.functions.dispatch import traits_of
from tfkeys.functions.traits import Trait
from tfkeys.providers.traits import is_identifier
from tfkeys.semantics.elements import MAX_DEPTH, Element, elements_of
from tfkeys.semantics.facts import fixed_length, instances_in, keeps_differences, kind_of, may_be_unknown
from tfkeys.semantics.forms import (
    Expr,
    FunctionCall,
    Iteration,
    ListOf,
    LoopVariable,
    ObjectOf,
    Reference,
    Text,
    accessed,
    free_variables,
    is_variable,
    split_access,
)
from tfkeys.semantics.identity import can_be_equal, held_identifiers, reads_identifier
from tfkeys.semantics.lower import repetition_of
from tfkeys.semantics.origins import (
    Origin,
    origins,
)
from tfkeys.semantics.references import attribute_at, refers_to, through_locals


class KeyPart(NamedTuple):
    """An expression, known at plan time, that helps tell a loop's iterations apart and so can be part of a new key."""

    expr: Expr
    # If it stands in for something unknown: that read, the collection that it picks from, and the keys that follow.
    # For `r[zone].id` these are `r[zone].id`, `r` and `["id"]`, and the part is `zone`.
    read: Expr | None = None
    collection: Expr | None = None
    path: Sequence[Expr] = ()
    # A function or a conditional around it that could give one result for two values of the part.
    merged_by: Expr | None = None


def key_parts(value: Expr, loops: Collection[Hashable] | None = None) -> list[KeyPart]:
    """Return the expressions, known at plan time, that make a value differ between the iterations of the loops around
    it.

    For `"${subnet.id}-${port}"` these are the key of `subnet`, and `port`. `loops` limits which loops count.
    """

    def changes(expr: Expr) -> bool:
        iterations = [variable.iteration for variable in free_variables(expr)]
        return any(each.is_in_expression if loops is None else each.identity in loops for each in iterations)

    def of_children(expr: Expr) -> list[KeyPart]:
        return [part for child in expr.children for part in key_parts(child, loops)]

    if not changes(value):
        return []
    if isinstance(value, Text | ListOf | ObjectOf):
        return of_children(value)
    if not may_be_unknown(value):
        return [KeyPart(value)]
    root, keys = split_access(value)
    changing = [position for position, key in enumerate(keys) if changes(key)]
    if isinstance(root, LoopVariable) and changes(root) and not changing:
        return [KeyPart(root.iteration.key, value, root.iteration.source, keys)]
    if len(changing) == 1 and not changes(root):
        collection, path = accessed(root, keys[: changing[0]]), keys[changing[0] + 1 :]
        inner = key_parts(keys[changing[0]], loops)
        return [part if part.read else KeyPart(part.expr, value, collection, path) for part in inner]
    if keeps_differences(value):
        return of_children(value)
    return [part._replace(merged_by=value) for part in of_children(value)]


class Repeat(NamedTuple):
    """Two elements of a collection that could be equal.

    Both are the same expression if it could repeat between iterations.
    """

    first: Expr
    second: Expr


def possible_repeat(
    collection: Expr, path: Sequence[Expr] = (), known_may_repeat: bool = False, without_repeats: Collection[Expr] = ()
) -> Repeat | None:
    """Find two elements of a collection that could have the same value at `path`.

    Return None if the code rules that out.

    With `known_may_repeat`, elements whose known parts are equal do not count, since they would get the same key.
    `without_repeats` has the sources of loops that are taken to hold no element twice.
    """
    return _Search(without_repeats).repeat_in(collection, path, known_may_repeat)


def may_ever_repeat(collection: Expr, path: Sequence[Expr] = ()) -> bool:
    """Return whether a collection could ever hold one value twice.

    Unlike `possible_repeat`, it assumes that an input or a local's list may later be changed to hold anything.
    """
    if not path and (_drops_its_repeats(collection) or kind_of(collection) == "set"):
        return False
    is_listed_elsewhere = any(
        isinstance(origin.expr, ListOf | ObjectOf)
        and isinstance(split_access(collection)[0], Reference)
        and not may_be_unknown(origin.expr)
        for origin in origins(collection)
    )
    return is_listed_elsewhere or is_an_input(collection) or possible_repeat(collection, path) is not None


def is_an_input(expr: Expr) -> bool:
    """Return whether an expression's value can come straight from a variable, or from a part of one."""
    found = origins(expr, stop_at=[AddressKind.VARIABLE])
    return any(refers_to(origin.expr, AddressKind.VARIABLE) for origin in found)


class _Search:
    def __init__(self, without_repeats: Collection[Expr]) -> None:
        self._without_repeats = without_repeats
        self._depth = 0

    def repeat_in(self, collection: Expr, path: Sequence[Expr], known_may_repeat: bool = False) -> Repeat | None:
        if not path and (collection in self._without_repeats or _drops_its_repeats(collection)):
            return None
        if self._depth > MAX_DEPTH:
            return Repeat(collection, collection)
        self._depth += 1
        found = self._repeat_among(elements_of(collection), path, known_may_repeat)
        self._depth -= 1
        return found

    def _repeat_among(self, elements: list[Element], path: Sequence[Expr], known_may_repeat: bool) -> Repeat | None:
        elements = [element._replace(expr=accessed(element.expr, path)) for element in elements]
        own_keys = [
            element
            for element in elements
            if known_may_repeat and not element.has_own_key and not may_be_unknown(element.expr)
        ]
        for element in elements:
            if element in own_keys:
                continue
            if not element.is_written_out and not self._differs_in_unwritten(element, path):
                return Repeat(element.expr, element.expr)
            if element.is_written_out and (culprit := self._same_in_two_turns(element, known_may_repeat)):
                return Repeat(culprit, culprit)
        for first, second in combinations(elements, 2):
            chosen = dict(first.branches)
            never_meet = any(chosen.get(choice, branch) != branch for choice, branch in second.branches)
            if never_meet or (first in own_keys and second in own_keys):
                continue
            if can_be_equal(first.expr, second.expr, first.is_compacted or second.is_compacted):
                return Repeat(first.expr, second.expr)
        return None

    def _same_in_two_turns(self, element: Element, known_may_repeat: bool = False) -> Expr | None:
        """Return the part of an element that could have the same value in two iterations of its loops, or None
        if none could.
        """
        parts = key_parts(element.expr, {loop.identity for loop in element.loops})
        told_apart = {loop.identity for loop in element.loops if any(self._names_turn(part, loop) for part in parts)}
        if len(told_apart) == len(element.loops):
            return None
        if element.has_own_key or not known_may_repeat:
            return element.expr
        for part in parts:
            if {variable.iteration.identity for variable in free_variables(part.expr)} <= told_apart:
                continue
            if part.merged_by:
                return part.merged_by
            # The source of a loop gets keys too, under which its equal known elements become one.
            is_of_a_loop = part.read is not None and isinstance(split_access(part.read)[0], LoopVariable)
            if part.collection and self.repeat_in(part.collection, part.path, known_may_repeat=is_of_a_loop):
                return part.read
        return None

    def _names_turn(self, part: KeyPart, loop: Iteration) -> bool:
        """Return whether this part of a key has a different value in every iteration of the loop."""
        root, path = split_access(part.expr)
        if part.merged_by or not (isinstance(root, LoopVariable) and root.of(loop)):
            return False
        if part.collection and self.repeat_in(part.collection, part.path):
            return False
        return root.is_key or not self.repeat_in(loop.source, path)

    def _differs_in_unwritten(self, element: Element, path: Sequence[Expr]) -> bool:
        """Return whether the elements of a collection that is not written out, such as a block's instances, all
        differ at `path`.
        """
        *outer, own = element.loops
        if block := instances_in(own.source):
            return not outer and all(self._differs_by_instance(block, origin) for origin in origins(element.expr))
        if fixed_length(own.source):
            return not (outer or path)
        outputs = origins(own.source)
        if not all(origin.calls and not origin.path and not self.repeat_in(origin.expr, path) for origin in outputs):
            return False
        # In a loop over the instances of a module, each has its own resources.
        keys = [part.expr for part in key_parts(own.source, {loop.identity for loop in outer})]
        picks_each_once = all(any(is_variable(key, loop.key) for key in keys) for loop in outer)
        return not outer or (picks_each_once and all(map(_belongs_to_a_call, origins(element.expr))))

    def _differs_by_instance(self, block: Reference, origin: Origin) -> bool:
        """Return whether a value read from a block, such as its `id`, is different for each instance of that block."""
        read, repetition = origin.read, repetition_of(block.scope, block.address)
        assert repetition is not None
        if block.address.kind is AddressKind.MODULE:
            if _belongs_to_a_call(origin):
                return True
            # The output hands back an argument of the call.
            steps = [step for step in origin.path if isinstance(step, Expr)]
            arguments = [accessed(origin.expr, steps)] if len(steps) == len(origin.path) else []
        elif read is None or not read.path or reads_identifier(read):
            return read is not None
        elif read.address.kind is AddressKind.DATA and is_identifier(read.address.type, read.dotted):
            # Two look-ups may find one object, unless each asks for another by name.
            asked = (attribute_at(block.scope, block.address, name) for name in ("arn", "bucket", "id", "name"))
            arguments = [argument for argument in asked if argument]
        else:
            steps = [step for step in read.path[1:] if isinstance(step, Expr)]
            arguments = [accessed(read.argument, steps)] if read.argument else []
        return any(not self._same_in_two_turns(Element(argument, (repetition,))) for argument in arguments)


def _belongs_to_a_call(origin: Origin) -> bool:
    """Return whether a value holds the identifier of a resource inside the module instance that it came out of."""
    if origin.expr.written is None or not origin.calls:
        return isinstance(origin.expr, Reference) and origin.expr.address.kind is AddressKind.MODULE and not origin.path
    depth = len(origin.expr.written.scope.path) - len(origin.calls)
    return any(len(held.resource.scope.path) > depth for held in held_identifiers(origin))


def _drops_its_repeats(collection: Expr) -> bool:
    """Return whether a collection of known values is a set, or the result of a function such as distinct() or
    keys().
    """
    written = through_locals(collection)
    drops_repeats = isinstance(written, FunctionCall) and Trait.DROPS_REPEATS in traits_of(written.name)
    return (drops_repeats or kind_of(collection) == "set") and not may_be_unknown(collection)
