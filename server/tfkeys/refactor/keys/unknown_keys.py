"""Fixes a `for_each` map with unknown keys by giving it known ones: those of what it loops over, or names.

    for_each = { for subnet in aws_subnet.private : subnet.id => subnet.cidr_block }

becomes

    for_each = { for key, subnet in aws_subnet.private : key => subnet.cidr_block }

Within one `for`, two equal keys are an error, so any keys that differ will do. But merge(), an object, zipmap() and
`...` make one entry of equal keys. There it relies on no two of the old keys being equal.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.refactor.keys.followers import OldKeys, Spelling
from tfkeys.refactor.keys.keying import Around, Keying, KeyPair
from tfkeys.refactor.keys.known import as_text
from tfkeys.refactor.keys.loop_keys import is_a_name
from tfkeys.refactor.keys.maps import MapBuilder
from tfkeys.refactor.keys.proposals import proposals, table_name
from tfkeys.refactor.model import DoesNotApply, Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import expression_of, inlined
from tfkeys.semantics.building import attribute, call, element_at, vouched
from tfkeys.semantics.claims import DistinctKeys
from tfkeys.semantics.elements import elements_of, keys_of
from tfkeys.semantics.facts import guards_of, instances_in, is_counted, likely_kind, may_be_unknown
from tfkeys.semantics.forms import (
    Access,
    Choice,
    Constant,
    Expr,
    FunctionCall,
    ListOf,
    Loop,
    ObjectOf,
    Operation,
    accessed,
    argument_of,
    arguments_of,
    enclosing,
    free_variables,
    is_empty,
    is_variable,
    key_name,
    meaning,
    split_access,
    substituted,
    varies,
)
from tfkeys.semantics.identity import is_identifier_read
from tfkeys.semantics.origins import origins
from tfkeys.semantics.references import same
from tfkeys.semantics.values import is_unknown
from tfkeys.validation.sites import Site


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose giving known keys to a `for_each` map whose keys are unknown at plan time."""
    for_each = expression_of(site)
    if site.kind is SiteKind.FOR_EACH and likely_kind(for_each) not in ("set", "list"):
        yield from proposals(site, project, partial(rekey_map, for_each))


def rekey_map(for_each: Expr, keying: Keying, builder: MapBuilder) -> list[tuple[Expr, OldKeys]]:
    """Rewrite each expression that makes a `for_each` map's keys, and return each with its old keys.

    Raises DoesNotApply if there is no such expression.
    """
    homes = _where_keys_are_made(for_each)
    if not homes:
        raise DoesNotApply
    return [(home, _Rekeying(home, keying, builder).run()) for home in homes]


def _sources_of_keys(mapping: Expr) -> Sequence[Expr]:
    """Return the subexpressions that give a map its keys, such as the arguments of merge() or the branches of a
    conditional.
    """
    match mapping:
        case Choice():
            return mapping.children[1:]
        case FunctionCall("merge", [*maps, listed], True):
            return [
                *maps,
                *(
                    element.expr
                    for element in elements_of(listed)
                    if element.expr.written and element.expr.written.attribute is mapping.where.attribute
                ),
            ]
        case Loop() if mapping.keeps_keys and likely_kind(mapping.source) not in ("set", "list"):
            return [mapping.source]
    return arguments_of(mapping, "merge", "tomap")


def _leaves(mapping: Expr) -> list[Expr]:
    sources = _sources_of_keys(mapping)
    return [leaf for source in sources for leaf in _leaves(source)] if sources else [mapping]


def _merges_equal_keys(mapping: Expr) -> bool:
    """Return whether a map expression silently merges duplicate keys, as merge() does.

    A plain `for` rejects them instead.
    """
    if isinstance(mapping, Choice):
        return any(map(_merges_equal_keys, mapping.children[1:]))
    if isinstance(mapping, Loop):
        return mapping.groups or any(map(_merges_equal_keys, _sources_of_keys(mapping)))
    return not (is_empty(mapping) or argument_of(mapping, "transpose"))


def _makes_unknown_keys(leaf: Expr) -> bool:
    keys = argument_of(leaf, "transpose") or keys_of(leaf)
    return not argument_of(keys, "keys") and may_be_unknown(keys)


def _where_keys_are_made(for_each: Expr) -> list[Expr]:
    """Return the attributes, such as locals or the `for_each` itself, in which a map's unknown keys are created."""
    found, homes = [for_each], []
    for whole in found:
        leaves = _leaves(whole)
        if any(map(_makes_unknown_keys, leaves)):
            homes.append(whole)
        for leaf in filter(is_unknown, leaves):
            for origin in origins(leaf):
                if origin.expr.written and not origin.path and origin.expr is not leaf:
                    earlier = next(reversed([origin.expr, *enclosing(origin.expr)]))
                    found += [earlier] if earlier not in found else []
    return homes


class _Rekeyed(NamedTuple):
    """One map with its new keys."""

    mapping: Expr
    # The same keys, each with its old key as its value. None if that cannot be written.
    table: Expr | None
    spell: Spelling


class _Rekeying:
    def __init__(self, home: Expr, keying: Keying, builder: MapBuilder) -> None:
        self._home, self._keying, self._builder = home, keying, builder
        self._leaves = [leaf for leaf in _leaves(home) if not is_empty(leaf)]
        self._shares_keys = len(self._leaves) > 1

    def run(self) -> OldKeys:
        home, editor = self._home, self._keying.editor
        changing = list(filter(_makes_unknown_keys, self._leaves))
        self._keying.labels.reserve([leaf for leaf in self._leaves if leaf not in changing])
        if _merges_equal_keys(home):
            self._keying.claims.append(DistinctKeys(home, is_a_map=True))
        rekeyed = {leaf: self._rekeyed(leaf) for leaf in changing}
        new = self._with_leaves(home, {leaf: found.mapping for leaf, found in rekeyed.items()})
        editor.replace(home, new)
        name, is_partial = table_name(keys_of(changing[0]), home), len(changing) < len(self._leaves)

        def table() -> Expr:
            tables = {leaf: found.table for leaf, found in rekeyed.items() if found.table}
            if len(tables) < len(rekeyed):
                raise DoesNotApply
            only = (
                next(iter(tables.values()))
                if len(tables) == 1 and not varies(changing[0]) and not guards_of(changing[0])
                else None
            )
            value = only or self._with_leaves(home, {leaf: tables.get(leaf, ObjectOf([])) for leaf in self._leaves})
            return editor.add_local(home.where.scope, home.where.address, name, value)

        first = rekeyed[changing[0]]
        if len(changing) == 1 and (not is_partial or isinstance(changing[0], ObjectOf)):
            return OldKeys(name, first.spell, table, is_partial or isinstance(changing[0], ObjectOf))
        return OldKeys(name, lambda key, element: None, table, is_partial=True)

    def _with_leaves(self, mapping: Expr, leaves: Mapping[Expr, Expr]) -> Expr:
        """Return a map expression with some of its innermost maps replaced, updating the loops around them."""
        if mapping in leaves:
            return leaves[mapping]
        rebuilt = mapping.with_children([self._with_leaves(child, leaves) for child in mapping.children])
        if (
            isinstance(mapping, Loop)
            and rebuilt is not mapping
            and mapping.keeps_keys
            and len(mapping.reads_of(mapping.iteration.key)) > 1
        ):
            raise DoesNotApply
        return self._builder.loops.with_new_source(rebuilt) if isinstance(rebuilt, Loop) else rebuilt

    def _rekeyed(self, leaf: Expr) -> _Rekeyed:
        if isinstance(leaf, Loop) and leaf.key:
            return self._of_loop(leaf, leaf.key)
        if isinstance(leaf, ObjectOf):
            return self._of_object(leaf)
        if lists := argument_of(leaf, "transpose"):
            return self._of_transposed(leaf, lists)
        return self._of_zipped(leaf, *leaf.children)

    def _of_loop(self, loop: Loop, old: Expr) -> _Rekeyed:
        condition = loop.condition and self._builder.known_condition(loop.condition)
        merges_equal_keys = loop.groups or any(isinstance(outer, Loop) for outer in enclosing(loop))
        label = self._keying.labels.fresh(loop.source) if self._shares_keys else ""
        key = self._builder.loops.key_for(old, Around(drops_repeats=merges_equal_keys), label)
        if key is None:
            raise DoesNotApply
        self._keying.pairs.append(KeyPair(old, key, loop.iteration))
        keyed = self._builder.loops.rebuilt(loop, key, ListOf([loop.value, old]), condition)
        value, old_key = keyed.value.children
        keyed = replace(keyed, value=value)
        is_a_copy = keyed.keeps_keys and keyed.keeps_values and not condition and not is_counted(keyed.source)

        def spell(new_key: Expr, element: Expr | None) -> Expr | None:
            swaps = [(key, new_key)]
            if element and not loop.groups:
                entries = value.entries if isinstance(value, ObjectOf) else ()
                swaps += [
                    (entry, attribute(element, name))
                    for written, entry in entries
                    if (name := key_name(written)) and varies(entry)
                ]
                swaps += [(value, element)]
            elif is_variable(keyed.key, keyed.iteration.key) and is_a_name(keyed.source):
                swaps += [(loop.iteration.value, Access(keyed.source, new_key))]
            spelled = substituted(old_key, swaps)
            given = {
                variable.iteration.identity for part in (new_key, element) if part for variable in free_variables(part)
            }
            if not {variable.iteration.identity for variable in free_variables(spelled)} <= given:
                return None
            return vouched(as_text(spelled))

        return _Rekeyed(
            keyed.source if is_a_copy else keyed,
            None if loop.groups else replace(keyed, value=old_key, like=None),
            spell,
        )

    def _of_object(self, written: ObjectOf) -> _Rekeyed:
        keys = [key for key, _ in written.entries]
        self._keying.labels.reserve(keys)
        entries, renamed = [], []
        for old, value in written.entries:
            key = old
            if may_be_unknown(old):
                is_told_apart = varies(old) and len(keys) == 1 and not self._shares_keys
                label = "" if is_told_apart else self._keying.labels.fresh(old, keys)
                key = self._builder.loops.key_for(old, Around(drops_repeats=True), label) or Constant(label)
                renamed.append((key, old))
            self._keying.pairs.append(KeyPair(old, key))
            entries.append((key, value))

        def spell(key: Expr, element: Expr | None) -> Expr | None:
            if element and not self._shares_keys and all(same(old, value) for old, value in written.entries):
                return element
            if len(renamed) > 1 or varies(renamed[0][1]):
                return None
            return Choice(Operation("==", [key, renamed[0][0]]), vouched(renamed[0][1]), key)

        return _Rekeyed(ObjectOf(entries, like=written), ObjectOf(renamed), spell)

    def _of_zipped(self, zipped: Expr, old_keys: Expr, values: Expr) -> _Rekeyed:
        keys = self._builder.definitions.keys_in_order(
            inlined(old_keys), Around(drops_repeats=True, shares_keys=self._shares_keys)
        )
        as_map = self._builder.as_map(old_keys, Around(in_place=False)) if isinstance(old_keys, Loop) else None

        def spell(key: Expr, _: Expr | None) -> Expr | None:
            return element_at(as_map, key) if isinstance(as_map, Loop) and as_map.keeps_keys else None

        return _Rekeyed(zipped.with_children([keys, values]), call("zipmap", keys, old_keys), spell)

    def _of_transposed(self, transposed: Expr, lists: Expr) -> _Rekeyed:
        """Give new keys to a `transpose()` result whose keys are the ids of one block's instances, by using
        their instance keys.
        """
        groups = inlined(lists)
        ids = [inner.expr for outer in elements_of(groups) for inner in elements_of(outer.expr)]
        reads = [split_access(read) for read in ids]
        if not all(
            read.written and read.written.attribute is groups.where.attribute and is_identifier_read(read)
            for read in ids
        ):
            raise DoesNotApply
        if len({(meaning(block), *map(meaning, keys[1:])) for block, keys in reads}) != 1 or not instances_in(
            reads[0][0]
        ):
            raise DoesNotApply
        for read, (_, keys) in zip(ids, reads, strict=True):
            self._keying.editor.replace(read, keys[0])
        block, (_, *path) = reads[0]
        return _Rekeyed(transposed, None, lambda key, _: vouched(accessed(block, [key, *path])))
