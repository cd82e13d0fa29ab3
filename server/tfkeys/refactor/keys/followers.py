"""Updates the readers of a map whose keys change: the blocks that it feeds take the new keys, other code the old.

for_each = toset([aws_subnet.a.id])         for_each = { a = aws_subnet.a.id }
name     = "nat-${each.key}"                name     = "nat-${each.value}".
"""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind, variable_address
from tfkeys.edit.printer import Spot, spot_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.functions.dispatch import traits_of
from tfkeys.functions.traits import Trait
from tfkeys.providers.traits import lives_only_in_state
from tfkeys.refactor.keys.keying import Keying
from tfkeys.refactor.model import Declared, DoesNotApply, Unsafe
from tfkeys.semantics.building import attribute, call
from tfkeys.semantics.demands import reader_of_order
from tfkeys.semantics.effects import evaluated_at_destroy
from tfkeys.semantics.facts import instances_in
from tfkeys.semantics.forms import (
    Access,
    Ambient,
    Choice,
    Constant,
    Expr,
    FunctionCall,
    Iteration,
    Loop,
    ObjectOf,
    Operation,
    Reference,
    Repeats,
    accessed,
    argument_of,
    enclosing,
    is_constant,
    is_empty,
    is_variable,
    key_name,
    walk,
)
from tfkeys.semantics.references import (
    attribute_at,
    calls_of,
    is_for_each,
    iteration_over,
    next_readers,
    same,
    uses_of,
    uses_of_variable,
)
from tfkeys.semantics.values import value_of

_BY_IDENTIFIER = re.compile(r"\b((?:by|per) [\w ]*?)(?:id|ID|arn|ARN)\b")
# Gives the old key from the new key and, if that is at hand, from the element. None if it needs something it lacks.
Spelling = Callable[[Expr, Expr | None], Expr | None]


class OldKeys(NamedTuple):
    """How to get a map's old keys back from its new ones."""

    # For a local, an input or an output that has to hold the old keys: `subnet_ids`.
    name: str
    spell: Spelling
    # Gives a reference to a map from each new key to the old one. The first call adds it to the code.
    table: Callable[[], Expr]
    # Whether keys that did not change may be missing from the table.
    is_partial: bool = False

    def of(self, key: Expr, element: Expr | None = None) -> Expr:
        if spelled := self.spell(key, element):
            return spelled
        return call("lookup", self.table(), key, key) if self.is_partial else Access(self.table(), key)

    def without_elements(self) -> OldKeys:
        """Return a version for a map with the same keys but other values, from which the old keys cannot be read."""
        return self._replace(spell=lambda key, _: self.spell(key, None))

    def elsewhere(self) -> OldKeys:
        """Return a version for use in another module, where the old keys can come only from the map itself."""

        def spell(key: Expr, element: Expr | None) -> Expr | None:
            probe = self.spell(Ambient("key"), element and Ambient("element"))
            is_self_contained = probe and not any(isinstance(part, Reference) for part in walk(probe))
            return self.spell(key, element) if is_self_contained else None

        return self._replace(spell=spell)


class RekeyedBlock(NamedTuple):
    scope: Scope
    address: Address
    iteration: Iteration
    keys: OldKeys
    # Whether its `for_each` is the instances of another block that gets the new keys.
    is_chained: bool


class Followers:
    """Updates the code that reads a map whose keys change, so that it still gets the values it got before.

    Call `follow` for each map whose keys change, and then `finish`. Both may raise DoesNotApply or Unsafe.
    """

    def __init__(self, keying: Keying) -> None:
        self._keying, self._editor, self._project = keying, keying.editor, keying.project
        self._seen: set[Spot] = set()
        self.blocks: dict[Declared, RekeyedBlock] = {}
        # The loops that hand the new keys on, and the expressions that must go on seeing the old ones.
        self._loops: list[tuple[Loop, OldKeys]] = []
        self._readers: list[tuple[Expr, OldKeys]] = []

    def follow(self, mapping: Expr, keys: OldKeys) -> None:
        if spot_of(mapping) in self._seen:
            return
        self._seen.add(spot_of(mapping))
        as_set = _set_of_keys(mapping)
        if is_for_each(mapping):
            self._take_keys(mapping, keys)
        elif as_set and is_for_each(as_set):
            iteration = Iteration(Repeats.FOR, call("keys", mapping), "key")
            self._editor.replace(as_set, Loop(iteration, keys.of(iteration.value), iteration.value))
            self._take_keys(as_set, keys._replace(spell=lambda key, element: element or keys.spell(key, None)))
        elif self._reaches_a_for_each(mapping):
            for following in self._onward(mapping):
                self.follow(following, self._handed_on(mapping, following, keys))
        else:
            self._readers.append((mapping, keys))

    def _onward(self, mapping: Expr) -> list[Expr]:
        """Return the expressions that directly inherit this map's keys, such as a `merge` of it or a local that
        holds it.
        """
        parent = mapping.parent
        if parent is None:
            return next_readers(mapping, self._project) or []
        if isinstance(parent, Loop):
            return [parent] if parent.keeps_keys and mapping is parent.source else []
        keeps_keys = isinstance(parent, FunctionCall) and Trait.KEEPS_KEYS in traits_of(parent.name)
        return [parent] if keeps_keys or (isinstance(parent, Choice) and mapping is not parent.condition) else []

    def _reaches_a_for_each(self, mapping: Expr) -> bool:
        found = [mapping]
        for current in found:
            if is_for_each(_set_of_keys(current) or current):
                return True
            found += [following for following in self._onward(current) if following not in found]
        return False

    def _take_keys(self, for_each: Expr, keys: OldKeys) -> None:
        scope, address, iteration = for_each.where.scope, for_each.where.address, iteration_over(for_each)
        assert iteration is not None
        is_chained = instances_in(for_each) is not None
        self.blocks[scope.module.folder, address] = RekeyedBlock(scope, address, iteration, keys, is_chained)
        for use in uses_of(scope, address):
            if (use.where.address.kind, use.where.attribute.name) != (AddressKind.IMPORT, "to"):
                self.follow(use, keys.without_elements())

    def _handed_on(self, mapping: Expr, following: Expr, keys: OldKeys) -> OldKeys:
        if following.where.scope.module.folder != mapping.where.scope.module.folder:
            if mapping.where.address.kind is AddressKind.OUTPUT:
                return self._out_of_module(mapping, following, keys)
            return self._into_module(mapping, following, keys)
        if mapping.parent is None:
            return keys
        if isinstance(following, Loop):
            self._loops.append((following, keys))
            return keys if following.keeps_values else keys.without_elements()
        others = following.children[1:] if isinstance(following, Choice) else following.children
        if all(other is mapping or is_empty(other) for other in others):
            return keys
        return keys._replace(spell=lambda key, element: None, is_partial=True)

    def _out_of_module(self, value: Expr, read: Expr, keys: OldKeys) -> OldKeys:
        output = value.where.address
        description = attribute_at(value.where.scope, output, "description")
        if isinstance(description, Constant) and _BY_IDENTIFIER.search(str(description.value)):
            self._editor.replace(description, Constant(_BY_IDENTIFIER.sub(r"\1key", str(description.value))))
        self._keying.interface_changes.append(f"The output {output.name} gets the new keys.")

        def table() -> Expr:
            name = self._editor.add_output(
                value, keys.name, f"What each key of {output.name} stands for.", keys.table()
            )
            return attribute(read.children[0], name)

        return keys.elsewhere()._replace(table=table)

    def _into_module(self, argument: Expr, read: Expr, keys: OldKeys) -> OldKeys:
        place, child = argument.where, read.where.scope
        variable = variable_address(place.attribute.name)

        def table() -> Expr:
            name = self._editor.free_address(child, variable_address(keys.name), variable).name
            description = f"What each key of {variable.name} stands for, where that is not the key itself."
            self._editor.add_argument(place.scope, place.address, name, keys.table(), after=argument)
            return self._editor.add_variable(child, name, variable, description, "map(string)", ObjectOf([]))

        # Other callers go on passing the keys that they did.
        is_the_only_caller = len(calls_of(child, self._project)) == 1 and not self._project.why_published(
            child.module.folder
        )
        spell = keys.elsewhere().spell if is_the_only_caller else lambda key, element: None
        return OldKeys(keys.name, spell, table, is_partial=True)

    # Giving the old keys back.

    def finish(self) -> None:
        # An index that is the key of a block with the same new keys is right as `each.key`.
        in_step = {spot_of(index): index for read, _ in self._readers if (index := self._index_in_step(read))}
        for block in self.blocks.values():
            for read in uses_of_variable(block.iteration.key):
                if spot_of(read) not in in_step:
                    self._editor.replace(read, self._old_key_in(block, read))
        for loop, keys in self._loops:
            self._restore_in_loop(loop, keys, but=loop.key)
        for read, keys in self._readers:
            if index := self._index_in_step(read):
                self._editor.replace(index, self._block_of(read).iteration.key)
            else:
                self._restore(read, keys)

    def _block_of(self, read: Expr) -> RekeyedBlock:
        return self.blocks[read.where.scope.module.folder, read.where.address]

    def _index_in_step(self, read: Expr) -> Expr | None:
        index = _index_after(read)
        if index is None or (read.where.scope.module.folder, read.where.address) not in self.blocks:
            return None
        block = self._block_of(read)
        old_key = block.keys.spell(block.iteration.key, block.iteration.value)
        names_its_own_key = is_variable(index, block.iteration.key) or (old_key is not None and same(index, old_key))
        return index if names_its_own_key and self._share_keys(block, read) else None

    def _share_keys(self, block: RekeyedBlock, read: Expr) -> bool:
        """Return whether a block gets the same new keys as a map that it reads."""
        return any(keys.table is block.keys.table for other, keys in self._readers if other is read)

    def _old_key_in(self, block: RekeyedBlock, read: Expr) -> Expr:
        declared = block.scope.module.declared_block(block.address)
        if not any(read.where.attribute in inner.all_attributes() for inner in evaluated_at_destroy(declared)):
            return block.keys.of(block.iteration.key, block.iteration.value)
        if path := _argument_with_old_key(block):
            return accessed(Ambient("self"), path)
        raise Unsafe(
            f"A destroy provisioner of {block.address} uses each.key. It may read nothing but the instance itself, "
            "and no argument of that holds the old key."
        )

    def _restore_in_loop(self, loop: Loop, keys: OldKeys, but: Expr | None = None) -> None:
        iteration = loop.iteration
        for read in loop.reads_of(iteration.key):
            if read is not but:
                inner_loops = takewhile(lambda outer: outer is not loop, enclosing(read))
                names = [
                    name
                    for inner in inner_loops
                    if isinstance(inner, Loop)
                    for name in (inner.iteration.key_name, inner.iteration.value_name)
                ]
                element = None if iteration.value_name in names else iteration.value
                self._editor.replace(read, self._old_key_of(loop.source, keys, iteration.key, element))

    def _old_key_of(self, mapping: Expr, keys: OldKeys, key: Expr, element: Expr | None) -> Expr:
        """Build an expression for an element's old key, read from an argument of its instance if one holds it."""
        instances = instances_in(mapping)
        block = self.blocks.get((instances.scope.module.folder, instances.address)) if instances else None
        if block and element and not keys.spell(key, element) and lives_only_in_state(block.address.type):
            ignores_changes = any(
                "ignore_changes" in inner.attributes
                for inner in block.scope.module.declared_block(block.address).blocks
            )
            if not ignores_changes and (path := _argument_with_old_key(block)):
                return accessed(element, path)
        return keys.of(key, element)

    def _restore(self, read: Expr, keys: OldKeys) -> None:
        parent, index, name = read.parent, _index_after(read), read.where.attribute.name
        if index and (new_key := self._keying.new_key_for(index)):
            return self._editor.replace(index, new_key)
        if name == "replace_triggered_by" and index:
            raise Unsafe(f"The replace_triggered_by of {read.where.address} names an instance by its old key.")
        if name == "replace_triggered_by":
            # It fires when an instance is updated or replaced, and not when one key goes and another comes.
            raise Unsafe(
                f"With static keys, a change of id would set off the replace_triggered_by of {read.where.address}. "
                "Today it does not."
            )
        if name == "depends_on" or self._never_sees_keys(read):
            return None
        if isinstance(parent, Loop) and read is parent.source and not parent.groups and self._hides_its_order(parent):
            return self._restore_in_loop(parent, keys)
        iteration = Iteration(Repeats.FOR, read)
        view: Expr = Loop(iteration, iteration.value, self._old_key_of(read, keys, iteration.key, iteration.value))
        if value_of(read).kind == "map":
            view = call("tomap", view)
        if self._editor.replacement_of(read):
            # This is the expression whose keys change, so nothing else would take the new ones.
            raise DoesNotApply
        return self._editor.replace(read, view)

    def _never_sees_keys(self, read: Expr) -> bool:
        parent = read.parent
        if parent and argument_of(parent, "values"):
            return not reader_of_order(parent, self._project)
        return bool(argument_of(parent, "length")) or (
            isinstance(parent, Operation) and is_constant(parent.operands[-1], None)
        )

    def _hides_its_order(self, loop: Loop) -> bool:
        """Return whether the order in which a loop visits its elements cannot affect anything, as when it
        builds a map.
        """
        is_merged = isinstance(loop.parent, FunctionCall) and loop.parent.name == "merge"
        inner_key = loop.value.key if isinstance(loop.value, Loop) else None
        if is_merged and inner_key and any(is_variable(part, loop.iteration.key) for part in walk(inner_key)):
            return True
        return loop.key is not None or not reader_of_order(loop, self._project)


def _set_of_keys(mapping: Expr) -> Expr | None:
    """Return the `toset(keys(...))` expression around a map, or None if it is not used in that way."""
    listed = mapping.parent
    return listed.parent if listed and argument_of(listed, "keys") and argument_of(listed.parent, "toset") else None


def _index_after(read: Expr) -> Expr | None:
    return read.parent.key if isinstance(read.parent, Access) and read.parent.owner is read else None


def _argument_with_old_key(block: RekeyedBlock) -> list[Expr] | None:
    """Return the path of an argument of a block that is set to the instance's old key, or None if there is none."""
    old_keys = [block.iteration.key, block.keys.spell(block.iteration.key, block.iteration.value)]
    for name in block.scope.module.declared_block(block.address).attributes:
        value = attribute_at(block.scope, block.address, name)
        assert value is not None
        inside = (
            [([Constant(key_name(key))], entry) for key, entry in value.entries if key_name(key)]
            if isinstance(value, ObjectOf)
            else []
        )
        for path, written in [([], value), *inside]:
            if any(old and same(written, old) for old in old_keys):
                return [Constant(name), *path]
    return None
