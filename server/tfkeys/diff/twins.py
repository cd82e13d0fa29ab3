"""Which deployed instances have a twin at another address: one that a plan would leave alone if it were moved there."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from tfkeys.checks.deployed import on_top_of
from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.diff.evidence import Evidence, has_own_arguments, is_configured_alike, key_evidence
from tfkeys.diff.instances import InstanceChanges
from tfkeys.planning.changes import Action, arrivals, change_of, configuration_of
from tfkeys.planning.graph import ancestors
from tfkeys.planning.moves import declarations_of
from tfkeys.planning.plan import Plan
from tfkeys.planning.scopes import Scope
from tfkeys.values.value import Value

# Each costs a plan of its own.
_MAX_GUESSES = 25

# By deployed address: the declared one.
Pairs = dict[InstanceAddress, InstanceAddress]
# How alike a deployed and a declared instance are, and the two of them.
_Candidate = tuple[tuple[int, ...], InstanceAddress, InstanceAddress]


class Twins(NamedTuple):
    pairs: Pairs
    # By deployed address: the other blocks, without keys, whose moves the pair may rely on.
    relies_on: Mapping[InstanceAddress, Collection[InstanceAddress]]


def twins_in(changes: InstanceChanges) -> Twins:
    search = _Search(changes)
    pairs = search.spread({})
    while confirmed := search.confirmed_guesses(pairs):
        pairs = confirmed
    plan = search.assuming(pairs)
    # Such as one whose `replace_triggered_by` fires.
    pairs = {
        old: new for old, new in pairs.items() if new.block.kind is AddressKind.RESOURCE and not _action(plan, new)
    }
    blocks = {it.without_keys for it in pairs.values()}
    relies_on = {
        old: blocks.intersection(_upstream(plan, new)) for old, new in pairs.items() if old not in search.direct
    }
    return Twins(search.displaced(pairs) | pairs, relies_on)


def _scope(plan: Plan, address: InstanceAddress) -> Scope:
    scope = plan.scope_at(address.module)
    assert scope is not None
    return scope


def _action(plan: Plan, address: InstanceAddress) -> Action:
    return change_of(_scope(plan, address), address.block, address.key).surely


def _upstream(plan: Plan, address: InstanceAddress) -> list[InstanceAddress]:
    return [module.address_of(it) for module, it in ancestors([(_scope(plan, address).module, address.block)])][1:]


class _Search:
    def __init__(self, changes: InstanceChanges) -> None:
        self._changes = changes
        self._prior = changes.prior
        self._moved = arrivals(changes.plan).moved.addresses
        forgets = declarations_of(changes.plan).forgets
        self._gone = [origin for origin, address in changes.gone.items() if not forgets(address)]
        self._new = list(changes.new)
        if not changes.base:
            # A state has the result of a data source only under its old address.
            origins = arrivals(changes.plan).origins
            self._gone += [it for it, now in self._moved.items() if _is_data(it) and now not in changes.declared]
            self._new += [it for it in changes.declared if _is_data(it) and it not in origins]
        self._deployed_by_type = defaultdict(list)
        for origin in self._prior.addresses:
            self._deployed_by_type[origin.block.kind, origin.block.type].append(origin)
        self._indexes: dict[object, dict[object, list[InstanceAddress]]] = {}
        self._plans: dict[frozenset[object], Plan] = {frozenset(): changes.plan}
        # The pairs that hold without any other.
        self.direct: set[InstanceAddress] = set()

    def assuming(self, pairs: Pairs) -> Plan:
        """The plan as it would be with `moved` blocks for the pairs."""
        key = frozenset(pairs.items())
        if key not in self._plans:
            prior = copy.copy(self._prior)
            prior.assumed_moves = dict(pairs)
            self._plans[key] = on_top_of(self._changes.fresh, prior)
        return self._plans[key]

    def spread(self, pairs: Pairs) -> Pairs:
        """An instance that reads the id of another has a twin only once that one has."""
        while found := self._best(self._gone, self._new, pairs, Evidence.OWN_ARGUMENTS):
            self.direct.update(() if pairs else found)
            pairs = pairs | found
        return pairs

    def confirmed_guesses(self, pairs: Pairs) -> Pairs | None:
        """An instance that nothing of its own identifies is known by the twins that read it."""
        guesses = dict(list(self._best(self._gone, self._new, pairs, Evidence.NONE).items())[:_MAX_GUESSES])
        guessed = self.spread(pairs | guesses) if guesses else pairs
        gained = {old: new for old, new in guessed.items() if old not in pairs and old not in guesses}

        def is_needed(guess: InstanceAddress) -> bool:
            plan = self.assuming({old: new for old, new in guessed.items() if old != guess})
            return any(not is_configured_alike(self._prior, old, _scope(plan, new), new) for old, new in gained.items())

        needed = {old: new for old, new in guesses.items() if gained and is_needed(old)}
        return self.spread(pairs | needed) if needed else None

    def displaced(self, pairs: Pairs) -> Pairs:
        """Twins of which one's address stays in use, as in a list that has shifted. No block can move those."""
        plan, origins = self.assuming(pairs), arrivals(self._changes.plan).origins
        kept = (it for it in self._changes.declared if it in origins and self._changes.is_compared(it))
        altered = [it for it in kept if (it.key is not None or it.module) and _action(plan, it)]
        if not altered:
            return {}
        found = self._best(
            [*self._gone, *map(origins.__getitem__, altered)], [*self._new, *altered], pairs, Evidence.OWN_ARGUMENTS
        )
        return {old: new for old, new in found.items() if self._moved[old] in altered or new in altered}

    def _best(
        self, olds: Sequence[InstanceAddress], news: Sequence[InstanceAddress], pairs: Pairs, least: Evidence
    ) -> Pairs:
        """The pairs in which each side has no other candidate that is as good."""
        free, taken = set(olds) - pairs.keys(), set(pairs.values())
        types = {it.block.type for it in free}
        modules = {(old.module, new.module) for old, new in pairs.items() if old.module and new.module}
        by_side: defaultdict[object, list[_Candidate]] = defaultdict(list)
        for new in (it for it in news if it.block.type in types and it not in taken):
            scope = _scope(self.assuming(pairs), new)
            alike = [it for it in self._candidates(scope, new) if is_configured_alike(self._prior, it, scope, new)]
            for old in (it for it in alike if it in free and self._moved[it] != new):
                evidence = key_evidence(self._prior, old, scope, new, modules)
                is_unique = not any(it != old and it.without_keys == old.without_keys for it in alike)
                if _is_data(new) or (is_unique and has_own_arguments(old, scope, new)):
                    evidence = max(evidence, Evidence.OWN_ARGUMENTS)
                if evidence >= least:
                    likeness = (
                        evidence,
                        old.without_keys == new.without_keys,
                        old.module == new.module,
                        old.block == new.block,
                    )
                    by_side["old", old].append((likeness, old, new))
                    by_side["new", new].append((likeness, old, new))
        best = {side: _only_best(candidates) for side, candidates in by_side.items()}
        return dict(it for it in best.values() if it and best["old", it[0]] == best["new", it[1]])

    def _candidates(self, scope: Scope, new: InstanceAddress) -> Sequence[InstanceAddress]:
        """The deployed instances of its type, narrowed by the argument that tells most, to spare comparing all."""
        type_ = new.block.kind, new.block.type
        found, configuration = self._deployed_by_type[type_], configuration_of(scope, new.block, new.key)
        for name in configuration.request.body.argument_names():
            if len(found) > 1 and configuration.unknown_difference(name) and not configuration.ignores(name):
                return ()
            if len(found) > 1 and (planned := configuration.planned(name)).wholly_known and (texts := _texts(planned)):
                if (type_, name) not in self._indexes:
                    self._indexes[type_, name] = defaultdict(list)
                    for origin in self._deployed_by_type[type_]:
                        value = self._prior.attribute(origin, name, planned)
                        self._indexes[type_, name][_texts(value) if value and value.wholly_known else None].append(
                            origin
                        )
                index = self._indexes[type_, name]
                narrowed = [*index.get(texts, ()), *index.get(None, ())]
                if len(narrowed) < len(found) and not any(path[:1] == (name,) for path in configuration.ignored):
                    found = narrowed
        return found


def _is_data(address: InstanceAddress) -> bool:
    return address.block.kind is AddressKind.DATA


def _only_best(candidates: list[_Candidate]) -> tuple[InstanceAddress, InstanceAddress] | None:
    first, *rest = sorted(candidates, key=lambda it: it[0], reverse=True)
    return None if rest and rest[0][0] == first[0] else first[1:]


def _texts(value: Value) -> frozenset[str]:
    def leaves(part: Value) -> Iterator[str]:
        if isinstance(part.data, str) and part.data:
            yield part.data
        for inner in part.parts:
            yield from leaves(inner)

    return frozenset(leaves(value))
