"""Explains why an instance changes: which other change it follows from, and why tfkeys is not certain.

A new `cidr_block` replaces a VPC, and so each subnet in it. The subnets follow the VPC. If tfkeys is not certain of
the VPC, that one doubt is the doubt about all of them, and a report can give it once.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property

from tfkeys.compare.naming import leaves_of
from tfkeys.config.addresses import STAND_IN, Address, InstanceAddress, Key, call_address, key_text
from tfkeys.evaluation.deployed.changes import Action, PlannedChange, change_of, configuration_of, effect_of
from tfkeys.evaluation.deployed.differences import Difference
from tfkeys.evaluation.deployed.losses import lifecycle_argument
from tfkeys.evaluation.deployed.presence import conditions_of
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.graph import attribute_targets
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Scope
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.terms import fingerprint
from tfkeys.values.unresolved import first_with, possible_unknown
from tfkeys.values.value import HAS_UNKNOWN, HAS_UNRESOLVED, NULL, Value
from tfkeys.wording import some_of

# The most arguments that one reason names.
_MAX_NAMED = 4


class Causes:
    def __init__(self, plan: Plan, changing: Collection[InstanceAddress]) -> None:
        """Prepare to explain a plan's changes.

        `changing` are the declared instances that it may create, update or replace.
        """
        self._plan = plan
        self._changing = changing
        self._upstream: dict[InstanceAddress, InstanceAddress | None] = {}

    def first_change(self, address: InstanceAddress) -> InstanceAddress | None:
        """Return the instance whose change causes this one's: the earliest replacement upstream, or else the
        earliest change.
        """
        _, *earlier = self._chain(address)
        replaced = [step for step in earlier if self._change(step).at_most is Action.REPLACE]
        return next(reversed(replaced or earlier), None)

    def doubt(self, address: InstanceAddress) -> str:
        """Return why the change of a declared instance is not certain, in words that can follow "because"."""
        start = address
        for earlier in list(self._chain(address))[1:]:
            if self._change(earlier).is_certain or self._change(start).is_certain:
                break
            start = earlier
        return self._own_doubt(start)

    def doubt_about_keys(self, origin: InstanceAddress | None, address: InstanceAddress) -> str:
        """Return why it is not certain that an instance was deployed, or that it is declared."""
        scope, prior = self._plan.scope_at(address.module), self._plan.prior
        conditions = conditions_of(scope, address) if scope and scope.module.block(address.block) else []
        if origin and isinstance(prior, PriorRevision):
            conditions += conditions_of(prior.instances[origin].scope, origin)
        elif isinstance(prior, PriorRevision) and (earlier := prior.plan.scope_at(address.module)):
            # A new instance may be one of those that could not be listed.
            conditions += conditions_of(earlier, address._replace(key=STAND_IN))
        missing = first_with(HAS_UNRESOLVED, [condition.value for condition in conditions])
        return _lacking(missing.data.cause) if missing else "tfkeys cannot list the instances of its block"

    def deferred_read(self, address: InstanceAddress) -> Cause | None:
        """Return the `depends_on` that holds up a data source until the apply, if that is all that changes the
        instance.
        """
        causes = [self._unknown_in(address, difference) for difference in self._change(address).differences]
        waits = [cause.origin for cause in causes if cause and cause.origin.kind is CauseKind.DEPENDS_ON]
        return waits[0] if waits and len(waits) == len(causes) else None

    def deciding_difference(self, address: InstanceAddress) -> Difference | None:
        """Return the changed argument with the greatest effect on an instance, or None if the cause is
        something else.
        """
        change = self._change(address)
        worst = max(change.differences, key=lambda found: effect_of(found)[1::-1], default=None)
        return worst if worst and effect_of(worst).reason == change.reason else None

    def with_every_argument(self, address: InstanceAddress) -> str | None:
        """Return a reason that names all the arguments which do the most to an instance, or None if only one does.

        A reviewer who takes back one edit that replaces a database must know that another replaces it too.
        """
        if self.deciding_difference(address) is None:
            return None
        edits = [edit for difference in self._change(address).differences for edit in difference.changes]
        at_most, surely = max((edit.at_most, edit.surely) for edit in edits)
        paths = list(dict.fromkeys(edit.path for edit in edits if (edit.at_most, edit.surely) == (at_most, surely)))
        if len(paths) == 1:
            return None
        names = some_of(paths, _MAX_NAMED) if len(paths) > _MAX_NAMED else f"{', '.join(paths[:-1])} and {paths[-1]}"
        return f"its {names} {'change' if surely else 'may change'}"

    def with_postponed_read(self, address: InstanceAddress) -> str | None:
        """Return a reason that names the data source whose late read makes the deciding argument unknown, if one does.

        Without it, a reviewer cannot see why a new tag on one resource replaces another.
        """
        difference = self.deciding_difference(address)
        if difference is None or not difference.is_certain or not (cause := self._unknown_in(address, difference)):
            return None
        read = next((step for step in cause.chain() if step.kind is CauseKind.DEFERRED and step.subject), None)
        return f"its {difference.name} is unknown because {read.subject} is read during apply" if read else None

    def _scope(self, address: InstanceAddress) -> Scope:
        scope = self._plan.scope_at(address.module)
        assert scope is not None
        return scope

    def _change(self, address: InstanceAddress) -> PlannedChange:
        return change_of(self._scope(address), address.block, address.key)

    def _written(self, address: InstanceAddress, name: str) -> Value:
        return configuration_of(self._scope(address), address.block, address.key).written(name)

    def _unknown_in(self, address: InstanceAddress, difference: Difference) -> Cause | None:
        written = self._written(address, difference.name)
        if found := first_with(HAS_UNKNOWN, [written]):
            cause: Cause = found.data.cause
            return cause
        return possible[1] if (possible := possible_unknown([written])) else None

    def _chain(self, address: InstanceAddress) -> Iterator[InstanceAddress]:
        seen = set()
        step: InstanceAddress | None = address
        while step and step not in seen:
            seen.add(step)
            yield step
            if step not in self._upstream:
                self._upstream[step] = next(filter(None, map(self._changing_at, self._sources(step))), None)
            step = self._upstream[step]

    def _sources(self, address: InstanceAddress) -> Iterator[InstanceAddress]:
        """Yield the instances or blocks whose own change may be the cause of this instance's change."""
        scope = self._scope(address)
        if difference := self.deciding_difference(address):
            if (cause := self._unknown_in(address, difference)) and (subject := cause.origin.subject):
                yield subject._replace(key=cause.origin.key)
        elif self._change(address).at_most is Action.REPLACE:
            triggers = lifecycle_argument(scope.module, address.block, "replace_triggered_by")
            for _, block in attribute_targets(scope.module, triggers):
                yield scope.address_of(block, address.key)

    def _changing_at(self, source: InstanceAddress) -> InstanceAddress | None:
        return source if source in self._changing else self._first_of_block.get(source.whole_block)

    @cached_property
    def _first_of_block(self) -> dict[InstanceAddress, InstanceAddress]:
        return {address.whole_block: address for address in reversed(list(self._changing))}

    def _own_doubt(self, address: InstanceAddress) -> str:
        change, difference = self._change(address), self.deciding_difference(address)
        if change.is_certain or change.at_most is Action.CREATE:
            return self.doubt_about_keys(change.origin, address)
        if difference is None:
            return f"tfkeys cannot tell what happens to {address}: {change.reason}"
        path = difference.worst_change.path
        new = self._written(address, difference.name)
        if possible := possible_unknown([new]):
            return _lacking(possible[0])
        if effect_of(difference).surely is Action.NONE:
            prior = self._plan.prior
            old = prior.argument(change.origin, difference.name, new) if prior and change.origin else None
            if missing := _missing_on_one_side(old or NULL, new):
                return _lacking(missing.data.cause)
            return f"tfkeys cannot tell whether the {path} of this {address.block.type} really changes"
        return f"tfkeys does not know whether a new {path} replaces this type, {address.block.type}"


def _missing_on_one_side(old: Value, new: Value) -> Value | None:
    for one, other in ((new, old), (old, new)):
        shared = {fingerprint(part) for part in leaves_of(other)} - {None}
        for part in leaves_of(one):
            if part.unresolved and fingerprint(part) not in shared:
                return part
    return None


def _lacking(cause: Cause) -> str:
    subject = cause.origin.message
    if subject.startswith("whether "):
        return f"tfkeys cannot tell {subject}"
    return f"it depends on a value that tfkeys does not have: {subject}"


def why_not_declared(plan: Plan, address: InstanceAddress) -> str:
    """Say why a deployed instance is no longer declared: which block is removed, or which `count` or `for_each`
    lacks its key.
    """
    steps: list[tuple[Address, Key]] = [(call_address(step.name), step.key) for step in address.module]
    for depth, (block, key) in enumerate([*steps, (address.block, address.key)]):
        scope, is_own = plan.scope_at(address.module[:depth]), depth == len(steps)
        name = "its block" if is_own else str(InstanceAddress(address.module[:depth], block))
        if scope is None or scope.module.block(block) is None:
            return f"{name} is removed"
        expanded = expansion(scope, block)
        if key in expanded.instances:
            continue
        if expanded.attribute is None:
            return f"{name} no longer has {'count' if isinstance(key, int) else 'for_each'}"
        argument = f"its {expanded.attribute.name}" if is_own else f"the {expanded.attribute.name} of {name}"
        if key is STAND_IN:
            return f"{argument} now gives no instance"
        return f"{argument} no longer gives {key_text(key) or 'an instance without a key'}"
    return ""
