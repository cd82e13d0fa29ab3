"""Matches deployed instances that have lost their address with newly declared ones that are configured alike."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from tfkeys.compare.evidence import (
    Evidence,
    differs_only_where_ignored,
    has_own_arguments,
    has_same_identifier,
    is_configured_alike,
    key_evidence,
)
from tfkeys.compare.instances import InstanceChanges
from tfkeys.compare.module_instances import Kinship, ModuleInstances, differing_modules
from tfkeys.compare.naming import identifying_arguments, is_secret
from tfkeys.compare.shortlists import FEW, DeployedByArguments, Shortlists
from tfkeys.config.addresses import AddressKind, InstanceAddress, ModulePath
from tfkeys.evaluation.deployed.changes import Action, arrivals, change_of
from tfkeys.evaluation.moves import declarations_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Scope
from tfkeys.evaluation.worlds import OnTopOf

# By deployed address: the declared one.
Pairs = dict[InstanceAddress, InstanceAddress]


class Candidate(NamedTuple):
    old: InstanceAddress
    new: InstanceAddress
    evidence: Evidence

    @property
    def likeness(self) -> tuple[int, ...]:
        old, new = self.old, self.new
        return self.evidence, old.without_keys == new.without_keys, old.module == new.module, old.block == new.block


def scope_in(plan: Plan, address: InstanceAddress) -> Scope:
    """Return the module instance in a plan that holds the resource instance at `address`. It must exist."""
    scope = plan.scope_at(address.module)
    assert scope is not None
    return scope


def is_altered(plan: Plan, address: InstanceAddress, at_least: Action = Action.UPDATE) -> bool:
    """Return whether the plan surely updates or replaces an instance, or surely does `at_least` that much to it."""
    return change_of(scope_in(plan, address), address.block, address.key).surely >= at_least


def is_secret_in(plan: Plan, address: InstanceAddress) -> bool:
    return is_secret(scope_in(plan, address), address)


class Matcher:
    def __init__(self, changes: InstanceChanges) -> None:
        self.changes = changes
        self.prior = changes.prior
        self.moved = arrivals(changes.plan).moved.addresses
        self.origins = arrivals(changes.plan).origins
        forgets = declarations_of(changes.plan).forgets
        self.gone = [origin for origin, address in changes.gone.items() if not forgets(address)]
        self.new = list(changes.new)
        if not changes.base:
            # A state has the result of a data source only under its old address.
            self.gone += [
                origin for origin, now in self.moved.items() if _is_data(origin) and now not in changes.declared
            ]
            self.new += [address for address in changes.declared if _is_data(address) and address not in self.origins]
        self.deployed = DeployedByArguments(self.prior)
        self.modules = ModuleInstances(changes)
        self.plans: dict[frozenset[object], Plan] = {frozenset(): changes.plan}
        # The pairs that hold without any other.
        self.direct: set[InstanceAddress] = set()

    def assuming(self, pairs: Pairs) -> Plan:
        """Return the plan as it would be if there were `moved` blocks for these pairs of old and new addresses."""
        key = frozenset(pairs.items())
        if key not in self.plans:
            self.plans[key] = self.changes.fresh.variant(OnTopOf(self.prior, dict(pairs), is_only_the_change=True))
        return self.plans[key]

    @cached_property
    def staying(self) -> list[InstanceAddress]:
        """Return the declared instances that already correspond to a deployed one, with no further `moved` blocks."""
        return [
            address
            for address in self.changes.declared
            if address in self.origins and self.changes.is_compared(address)
        ]

    def altered(self, pairs: Pairs) -> list[InstanceAddress]:
        """Return the instances that keep their address, but would still be updated or replaced after these moves."""
        return [
            address
            for address in self.staying
            if is_altered(self.changes.plan, address) and is_altered(self.assuming(pairs), address)
        ]

    def spread(self, pairs: Pairs) -> Pairs:
        """Find more pairs of old and new instances until none is left.

        One that reads another's id matches only after that one.
        """
        while found := self.best_pairs(self.gone, self.new, pairs):
            self.direct.update(() if pairs else found)
            pairs = pairs | found
        return pairs

    def best_pairs(self, olds: Sequence[InstanceAddress], news: Sequence[InstanceAddress], pairs: Pairs) -> Pairs:
        """Pair old instances with new ones wherever each is the other's single best match.

        A generated secret is left out. Its address does not show whose it is, so only a resource that reads it can pair
        it.
        """
        news = [new for new in news if new not in self._secrets]
        return best_of(self.candidates(olds, news, pairs))

    @cached_property
    def _secrets(self) -> set[InstanceAddress]:
        return {address for address in self.changes.declared if is_secret_in(self.changes.plan, address)}

    def candidates(
        self, olds: Sequence[InstanceAddress], news: Sequence[InstanceAddress], pairs: Pairs
    ) -> Iterator[Candidate]:
        """Yield each combination of an unpaired old instance and an unpaired new one that are configured alike."""
        free, taken, plan = set(olds) - pairs.keys(), set(pairs.values()), self.assuming(pairs)
        types, modules = {origin.block.type for origin in free}, paired_modules(pairs)
        shortlists = Shortlists(self.prior, free, {now: was for was, now in modules})
        for new in (address for address in news if address.block.type in types and address not in taken):
            scope = scope_in(plan, new)
            lookalikes = self.deployed.like(scope, new)
            shortlist = shortlists.among(lookalikes, scope, new)
            for is_alike in (is_configured_alike, differs_only_where_ignored):
                matches = cache(partial(is_alike, self.prior, scope=scope, address=new))
                if alike := list(filter(matches, shortlist)):
                    break
            if not alike and identifying_arguments(new):
                namesakes = self.deployed.like(scope, new, identifying_arguments(new))
                for old in shortlists.among(namesakes, scope, new):
                    if has_same_identifier(self.prior, old, scope, new):
                        yield Candidate(old, new, Evidence.SAME_IDENTIFIER)
            for old in (origin for origin in alike if self.moved[origin] != new):
                stays_in_module = old.module == new.module or differing_modules(old, new) in modules
                same = lookalikes.beside(old, across_modules=not stays_in_module)
                # A list may hold one element twice.
                stands_out = len(same) <= FEW and all(
                    other == old or not matches(other) or (other in free and _is_repeat(other, old, new))
                    for other in same
                )
                yield Candidate(old, new, self.evidence(old, scope, new, modules, stands_out))

    def evidence(
        self,
        old: InstanceAddress,
        scope: Scope,
        new: InstanceAddress,
        modules: set[tuple[ModulePath, ModulePath]],
        stands_out: bool = True,
    ) -> Evidence:
        """Return how strong the sign is that an old and a new instance are the same thing.

        `stands_out` says that no other deployed instance of its block has its arguments.
        """
        by_keys = key_evidence(self.prior, old, scope, new, modules)
        if _is_data(new):
            return max(by_keys, Evidence.OWN_ARGUMENTS)
        kinship = Kinship.UNDISPUTED if differing_modules(old, new) in modules else self.modules.kinship(old, new)
        if kinship is Kinship.STRANGERS:
            return Evidence.NONE
        if stands_out and has_own_arguments(old, scope, new):
            return max(by_keys, Evidence.OWN_ARGUMENTS)
        return Evidence.NONE if kinship is Kinship.DOUBTFUL and by_keys is Evidence.SAME_KEYS else by_keys


def paired_modules(pairs: Pairs) -> set[tuple[ModulePath, ModulePath]]:
    """Return the old and new module instances between which the paired resource instances would move."""
    return {differing_modules(old, new) for old, new in pairs.items() if old.module and new.module}


def best_of(candidates: Iterator[Candidate], least: Evidence = Evidence.OWN_ARGUMENTS) -> Pairs:
    """Pick the pairs of old and new instances in which neither side has another candidate that is as good."""
    by_old, by_new = defaultdict(list), defaultdict(list)
    for candidate in candidates:
        if candidate.evidence >= least:
            by_old[candidate.old].append(candidate)
            by_new[candidate.new].append(candidate)
    best = (candidate for candidate in map(_only_best, by_old.values()) if candidate)
    return {candidate.old: candidate.new for candidate in best if _only_best(by_new[candidate.new]) == candidate}


def _only_best(candidates: list[Candidate]) -> Candidate | None:
    first, *rest = sorted(candidates, key=lambda candidate: candidate.likeness, reverse=True)
    rivals = (rival for rival in rest if rival.likeness == first.likeness)
    # Of an element that a list holds twice, the first is kept.
    repeats = (
        rival.evidence and rival.new == first.new and _is_repeat(rival.old, first.old, first.new) for rival in rivals
    )
    return first if all(repeats) else None


def _is_repeat(other: InstanceAddress, old: InstanceAddress, new: InstanceAddress) -> bool:
    """Return whether `other` is just a duplicate element of the same `count` list, which is becoming a set."""
    return other.whole_block == old.whole_block and isinstance(other.key, int) and isinstance(new.key, str)


def _is_data(address: InstanceAddress) -> bool:
    return address.block.kind is AddressKind.DATA
