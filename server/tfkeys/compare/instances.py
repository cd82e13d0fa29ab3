"""Works out what a plan would do to each resource instance, given what is already deployed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

from tfkeys.checks.blame import own_call
from tfkeys.checks.model import Location, Texts, locate
from tfkeys.compare.causes import Causes, why_not_declared
from tfkeys.compare.edited_places import edited_place
from tfkeys.compare.report import ActionName, InstanceChange
from tfkeys.config.address_sets import AddressSet
from tfkeys.config.addresses import STAND_IN, AddressKind, InstanceAddress, call_address
from tfkeys.config.moves import in_reading_order
from tfkeys.evaluation.deployed.changes import Action, PlannedChange, arrivals, change_of, effect_of
from tfkeys.evaluation.deployed.losses import is_forgotten
from tfkeys.evaluation.deployed.presence import surely_lacks_key
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.imports import is_imported
from tfkeys.evaluation.instances import has_example_key
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.moves import declarations_of, unavailable_calls
from tfkeys.evaluation.plan import Plan, PlannedInstance
from tfkeys.evaluation.worlds import OnTopOf
from tfkeys.values.provenance import Cause

_MAY_NOT_STAY = "a count or for_each that tfkeys cannot work out decides whether it stays"
_NAMES: dict[Action, ActionName] = {Action.UPDATE: "update", Action.REPLACE: "replace", Action.CREATE: "create"}


@memoised
def plan_of_the_change(fresh: Plan, prior: Prior) -> Plan:
    """Return the plan on top of what is deployed, less what every plan does because of a `timestamp()` or the like."""
    return fresh.variant(OnTopOf(prior, is_only_the_change=True))


class InstanceChanges:
    def __init__(self, fresh: Plan, prior: Prior, texts: Texts) -> None:
        self.fresh = fresh
        self.plan = plan_of_the_change(fresh, prior)
        self.prior = prior
        self.base = prior if isinstance(prior, PriorRevision) else None
        self._texts = texts

    @cached_property
    def declared(self) -> dict[InstanceAddress, PlannedInstance]:
        return {instance.address: instance for instance in self.plan.instances}

    @cached_property
    def not_compared(self) -> dict[InstanceAddress, str]:
        """Return the module calls that cannot be compared because their code is missing, before or after, each
        with the reason.
        """
        earlier = unavailable_calls(self.base.plan) if self.base else {}
        found = {call: f"its earlier module is not at hand ({why})" for call, why in earlier.items()}
        return found | dict(unavailable_calls(self.plan))

    def is_compared(self, address: InstanceAddress) -> bool:
        if address.block.kind is not AddressKind.RESOURCE or has_example_key(address):
            return False
        path = address.without_keys.module if self.not_compared else ()
        calls = (InstanceAddress(path[:depth], call_address(step.name)) for depth, step in enumerate(path))
        return not any(call in self._unseen_calls for call in calls)

    @cached_property
    def _unseen_calls(self) -> set[InstanceAddress]:
        """Return the module calls that cannot be compared, together with the addresses that `moved` blocks give
        them.
        """
        found = set(self.not_compared)
        for move in declarations_of(self.plan).moves:
            source, target = move.from_root
            if source.without_keys in found:
                found.add(target.without_keys)
        return found

    @cached_property
    def gone(self) -> dict[InstanceAddress, InstanceAddress]:
        """Map each deployed instance that is no longer declared to its address after the existing `moved` blocks."""
        moved = arrivals(self.plan).moved.addresses
        return {
            origin: moved_to
            for origin, moved_to in moved.items()
            if moved_to not in self.declared and self.is_compared(moved_to)
        }

    @cached_property
    def new(self) -> list[InstanceAddress]:
        origins = arrivals(self.plan).origins
        return [address for address in self.declared if address not in origins and self.is_compared(address)]

    @cached_property
    def imported(self) -> list[InstanceAddress]:
        return [
            address for address in self.new if is_imported(self.declared[address].scope, address.block, address.key)
        ]

    def location(self, address: InstanceAddress) -> Location | None:
        scope = self.plan.scope_at(address.module)
        block = scope.module.block(address.block) if scope else None
        if scope is None or block is None:
            return None
        span = block.header_place.span
        return (
            own_call(scope.module, self._texts) if self._texts.is_downloaded(span.path) else locate(self._texts, span)
        )

    def by_address(self) -> Mapping[tuple[InstanceAddress, ActionName], InstanceChange]:
        found = {(address, change.action): change for address, change in (*self._of_gone(), *self._of_declared())}
        return dict(sorted(found.items(), key=lambda entry: in_reading_order(entry[0][0])))

    @cached_property
    def _changing(self) -> dict[InstanceAddress, PlannedChange]:
        """Return the declared instances that the plan may create, update or replace."""
        imported = set(self.imported)
        compared = (address for address in self.declared if self.is_compared(address) and address not in imported)
        changes = {address: change_of(self.declared[address].scope, address.block, address.key) for address in compared}
        # Against a state, every opaque argument would be one that may have changed.
        return {
            address: change for address, change in changes.items() if (change.at_most if self.base else change.surely)
        }

    @cached_property
    def _causes(self) -> Causes:
        return Causes(self.plan, self._changing)

    @cached_property
    def only_read_again(self) -> dict[InstanceAddress, Cause]:
        """Return the instances that the plan may show as updated only because `depends_on` delays a data source, with
        the cause.

        The data source gives what it gave before, so the apply finds nothing to do to them. They get a note.
        """
        perhaps_updated = (
            address for address, change in self._changing.items() if change[:2] == (Action.NONE, Action.UPDATE)
        )
        return {address: cause for address in perhaps_updated if (cause := self._causes.deferred_read(address))}

    def _entry(
        self, address: InstanceAddress, origin: InstanceAddress | None, action: ActionName, certain: bool, reason: str
    ) -> InstanceChange:
        """Build the report's entry for one instance.

        If it is not certain, the doubt is put down to its instance keys.
        """
        moved_from = str(origin) if origin and origin != address else None
        certain = certain and not address.has_stand_in
        doubt = "" if certain else self._causes.doubt_about_keys(origin, address)
        location = self.location(address)
        return InstanceChange(str(address), action, certain, location, moved_from, reason=reason, doubt=doubt)

    def _of_gone(self) -> Iterator[tuple[InstanceAddress, InstanceChange]]:
        declared = AddressSet(self.declared)
        for origin, address in self.gone.items():
            may_stay = declared.may_hold(address) and not self._surely_lacks_key(address)
            if may_stay and not self.base:
                continue
            may_not_exist = self.base and self.base.instances[origin].conditional_on
            action: ActionName = "forget" if is_forgotten(self.plan, origin, address) else "destroy"
            reason = why_not_declared(self.plan, address)
            if may_stay:
                reason = "its keys are not known; --state has them" if origin.has_stand_in else _MAY_NOT_STAY
            entry = self._entry(address, origin, action, not (may_stay or may_not_exist), reason)
            if may_stay and not origin.has_stand_in:
                entry = entry._replace(doubt=self._causes.doubt_about_keys(None, address._replace(key=STAND_IN)))
            yield address, entry

    def _surely_lacks_key(self, address: InstanceAddress) -> bool:
        stand_in = self.declared.get(address._replace(key=STAND_IN))
        return stand_in is not None and surely_lacks_key(stand_in.scope, address)

    def _of_declared(self) -> Iterator[tuple[InstanceAddress, InstanceChange]]:
        origins = arrivals(self.plan).origins
        for address, instance in self.declared.items():
            origin = origins.get(address)
            if not self.is_compared(address):
                continue
            if self.base and origin and not self.base.surely_keeps(origin, self.plan, address):
                yield address, self._entry(address, origin, "destroy", False, _MAY_NOT_STAY)
            if entry := self._if_deployed(address):
                yield address, entry
            if address in self._changing and address not in self.only_read_again and not self._only_shrinks(address):
                yield address, self._of_changing(instance, self._changing[address])
            elif origin and origin != address:
                yield address, self._entry(address, origin, "move", instance.conditional_on is None, "")

    def _if_deployed(self, address: InstanceAddress) -> InstanceChange | None:
        """Return what its arguments do to an instance that may be new, in case it is deployed after all."""
        change = self._changing.get(address)
        if not (self.base and change and change.origin and change.at_most is Action.CREATE):
            return None
        # Two stand-ins may stand for different elements, so only a difference that holds for any element counts.
        effects = [effect_of(found) for found in change.differences if found.is_certain or not address.has_stand_in]
        if not effects:
            return None
        worst = max(effects, key=lambda effect: (effect.at_most, effect.surely))
        return self._entry(address, change.origin, _NAMES[worst.at_most], False, worst.reason)

    def _only_shrinks(self, address: InstanceAddress) -> bool:
        """Return whether an instance that seems new stands for elements of a set that were all there before."""
        change = self._changing[address]
        if not (self.base and change.origin and change.at_most is Action.CREATE):
            return False
        return self.base.surely_had_all(change.origin, self.plan, address)

    def _of_changing(self, instance: PlannedInstance, change: PlannedChange) -> InstanceChange:
        address, condition, origin = instance.address, instance.conditional_on, change.origin
        reason = change.reason or (f"it depends on {condition.origin.as_noun}" if condition else "")
        if change.at_most is Action.REPLACE and origin and is_forgotten(self.plan, origin, address):
            reason += "; the old one is forgotten, and not destroyed"
        entry = self._entry(address, origin, _NAMES[change.at_most], change.is_certain and not condition, reason)
        if not change.is_certain:
            entry = entry._replace(doubt=self._causes.doubt(address))
        if first := self._causes.first_change(address):
            entry = entry._replace(follows=str(first))
        if reason == change.reason:
            explain = self._causes.with_postponed_read if first else self._causes.with_every_argument
            entry = entry._replace(reason=explain(address) or reason)
        is_direct = first is None or self._changing[first].at_most is not Action.REPLACE
        if change.surely is Action.REPLACE and is_direct and self.base and origin:
            difference = self._causes.deciding_difference(address)
            edit = difference and edited_place(
                self.base, origin, instance.scope, address.block, difference, self._texts
            )
            entry = entry._replace(edit=edit or entry.location)
        return entry

    @property
    def undecided(self) -> list[InstanceAddress]:
        """Return the instances that cannot be fully compared with the state, because tfkeys lacks some of their
        values.
        """
        compared = (
            instance for instance in self.declared.values() if self.is_compared(instance.address) and not self.base
        )
        changes = {
            instance.address: change_of(instance.scope, instance.address.block, instance.address.key)
            for instance in compared
        }
        unsure = (
            address for address, change in changes.items() if change.surely is Action.NONE and not change.is_certain
        )
        return [address for address in unsure if address not in self.imported]
