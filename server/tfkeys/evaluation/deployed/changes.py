"""Works out whether a plan leaves alone, updates, replaces or creates each instance, given what is deployed."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from tfkeys.config.addresses import RESOURCE_KINDS, Address, AddressKind, InstanceAddress, Key
from tfkeys.config.moves import Moved, apply_moves
from tfkeys.config.references import step_name, target_in
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.deployed.differences import Configuration, Difference, ignored_by
from tfkeys.evaluation.graph import WHOLE, ancestors, attribute_targets
from tfkeys.evaluation.imports import is_imported
from tfkeys.evaluation.instances import bindings_of, expansion
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.moves import declarations_of
from tfkeys.evaluation.requests import request_for
from tfkeys.evaluation.scopes import Module, PlanContext, Scope, called_module
from tfkeys.evaluation.worlds import Applied, NewEnvironment, OnTopOf
from tfkeys.providers.request import Phase
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.references import traversal_of
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.sameness import Sameness, sameness
from tfkeys.values.value import HAS_UNKNOWN


class Action(IntEnum):
    """What a plan does to one instance, ordered by how much of the deployed instance is lost."""

    NONE = 0
    UPDATE = 1
    REPLACE = 2
    CREATE = 3


class PlannedChange(NamedTuple):
    # The least and the most that the plan may do. They differ where tfkeys cannot tell.
    surely: Action
    at_most: Action
    # Where it is deployed, before any move.
    origin: InstanceAddress | None = None
    differences: tuple[Difference, ...] = ()
    # Why it may come to `at_most`, such as "its name changes".
    reason: str = ""

    @property
    def is_certain(self) -> bool:
        return self.surely is self.at_most

    def condition(self, address: InstanceAddress) -> Cause:
        """Describe this uncertain change, as in "whether X is replaced", for a finding that depends on it."""
        verb = {Action.CREATE: "is new", Action.REPLACE: "is replaced"}.get(self.at_most, "changes")
        return Cause(CauseKind.EXISTING, f"whether {address} {verb}" + (f" ({self.reason})" if self.reason else ""))


CREATED = PlannedChange(Action.CREATE, Action.CREATE)
_IMPORTED = PlannedChange(Action.NONE, Action.UPDATE, reason="it is imported")


class Arrivals(NamedTuple):
    moved: Moved
    # By address after the moves: the one that the instance is deployed at.
    origins: dict[InstanceAddress, InstanceAddress]
    # By block, in one instance of its module: the keys that are deployed.
    keys: dict[InstanceAddress, list[Key]]


@memoised
def arrivals(plan: PlanContext) -> Arrivals:
    """Apply the plan's `moved` blocks to the deployed instances, and return where each arrives and where it
    came from.
    """
    moved = apply_moves(declarations_of(plan), plan.prior.addresses if plan.prior else ())
    if isinstance(plan.world, OnTopOf):
        moved.addresses.update(plan.world.assumed_moves)
    keys: dict[InstanceAddress, list[Key]] = {}
    for address in moved.addresses.values():
        keys.setdefault(address.whole_block, []).append(address.key)
    return Arrivals(moved, {address: origin for origin, address in moved.addresses.items()}, keys)


def change_of(scope: Scope, address: Address, key: Key) -> PlannedChange:
    """Return what the plan does to one instance: nothing, an update, a replacement or a creation.

    For a data source, only `origin` and `differences` mean anything.
    """
    world = scope.plan.world
    if isinstance(world, Applied) or (
        isinstance(world, NewEnvironment) and scope.address_of(address) in world.targeted
    ):
        return PlannedChange(Action.NONE, Action.NONE)
    if isinstance(world, OnTopOf):
        return _against_prior(scope, address, key)
    return _IMPORTED if is_imported(scope, address, key) else CREATED


def configuration_of(scope: Scope, address: Address, key: Key) -> Configuration:
    """Return one instance's arguments, ready to compare with what is deployed, without those in `ignore_changes`."""
    phase = Phase.CREATE if address.kind is AddressKind.RESOURCE else Phase.DEFERRED
    request = request_for(scope, address, key, phase)
    return Configuration(scope.plan.catalog, request, ignored_by(scope.module.declared_block(address), request))


@memoised
def _against_prior(scope: Scope, address: Address, key: Key) -> PlannedChange:
    plan, instance = scope.plan, scope.address_of(address, key)
    prior, origin = plan.prior, arrivals(plan).origins.get(instance)
    assert prior is not None
    if origin is None:
        if is_imported(scope, address, key):
            return _IMPORTED
        return PlannedChange(Action.NONE, Action.CREATE) if prior.may_have(instance) else CREATED
    if prior.is_tainted(origin):
        return PlannedChange(Action.REPLACE, Action.REPLACE, origin, reason="it is tainted")
    configuration = configuration_of(scope, address, key)
    differences = tuple(prior.differences(origin, configuration))
    if address.kind is AddressKind.RESOURCE:
        differences += tuple(prior.inherited_differences(origin, configuration))
    effects = [*map(effect_of, differences), *_triggers(scope, address, key)]
    if address.kind is AddressKind.RESOURCE:
        effects += _changes_of_sensitivity(scope, address, origin, configuration)
    if not prior.surely_has(origin, plan, instance):
        if prior.surely_lacks(origin, plan, instance):
            return CREATED
        # The two stand-ins may stand for different elements, and then their arguments differ with no change.
        effects = [*([] if instance.has_stand_in else effects), PlannedChange(Action.NONE, Action.CREATE)]
    surely = max((effect.surely for effect in effects), default=Action.NONE)
    worst = max(
        effects, key=lambda effect: (effect.at_most, effect.surely), default=PlannedChange(Action.NONE, Action.NONE)
    )
    return PlannedChange(surely, worst.at_most, origin, differences, worst.reason)


def effect_of(difference: Difference) -> PlannedChange:
    """Return what one difference does to its resource. The reason names the argument that does the most."""
    worst = difference.worst_change
    surely = max(change.surely for change in difference.changes)
    verb = "changes" if worst.surely else "may change"
    return PlannedChange(Action(surely), Action(worst.at_most), reason=f"its {worst.path} {verb}")


def _changes_of_sensitivity(
    scope: Scope, address: Address, origin: InstanceAddress, configuration: Configuration
) -> Iterator[PlannedChange]:
    """Yield an update for each argument that becomes sensitive or stops being so.

    Terraform plans these without asking the provider, so every attribute stays known.
    """
    prior, block = scope.plan.prior, scope.module.declared_block(address)
    assert prior is not None
    written = configuration.request.body.argument_names()
    names = [name for name in written if not any(path[:1] in ((), (name,)) for path in configuration.ignored)]
    for name, was_sensitive in prior.sensitivities(origin, names, configuration).items():
        is_sensitive = configuration.is_sensitive(name)
        if was_sensitive == is_sensitive or configuration.may_be_sensitive_by_schema(name):
            continue
        # What a provider or a missing module gives may have marks that tfkeys does not see.
        above = ancestors(attribute_targets(scope.module, block.attributes.get(name)))
        is_certain = not any(_may_hide_marks(*vertex) for vertex in above)
        verb = ("becomes" if is_sensitive else "stops being") if is_certain else "may become or stop being"
        yield PlannedChange(
            Action.UPDATE if is_certain else Action.NONE, Action.UPDATE, reason=f"its {name} {verb} sensitive"
        )


def _may_hide_marks(module: Module, address: Address) -> bool:
    if address.kind is AddressKind.MODULE and address != WHOLE:
        return not isinstance(called_module(module, address), Module)
    return address.kind in RESOURCE_KINDS


def _triggers(scope: Scope, address: Address, key: Key) -> Iterator[PlannedChange]:
    for lifecycle in scope.module.declared_block(address).nested("lifecycle"):
        attribute = lifecycle.attributes.get("replace_triggered_by")
        if not (attribute and isinstance(attribute.tree, nodes.Tuple)):
            continue
        for item in attribute.tree.items:
            assert attribute is not None
            for is_certain in _trigger_fires(scope, address, key, attribute, item):
                verb = "changes" if is_certain else "may change"
                reason = f"{attribute.text_of(item)}, in its replace_triggered_by, {verb}"
                yield PlannedChange(Action.REPLACE if is_certain else Action.NONE, Action.REPLACE, reason=reason)


def _trigger_fires(scope: Scope, address: Address, key: Key, attribute: Attribute, item: nodes.Node) -> Iterator[bool]:
    """Yield a value for each instance that may fire a `replace_triggered_by` entry: True if it certainly does.

    Creating an instance fires nothing.
    """
    target = target_in(item)
    if target is None or target.address.kind is not AddressKind.RESOURCE or not scope.module.block(target.address):
        return
    bindings, rest, keys = bindings_of(scope, address, key), target.rest, [*expansion(scope, target.address).instances]
    if rest and isinstance(rest[0], nodes.Index) and None not in keys:
        index = evaluate(scope, attribute, bindings, rest[0].key)
        keys, rest = [trigger_key for trigger_key in keys if index.unresolved or trigger_key == index.data], rest[1:]
    for change in (change_of(scope, target.address, trigger_key) for trigger_key in keys):
        if change.origin is None or change.at_most is Action.NONE:
            continue
        if not rest:
            yield change.surely is not Action.NONE
            continue
        assert isinstance(item, nodes.Traversal) and scope.plan.prior
        named = traversal_of(item.source, item.steps[: len(item.steps) - len(rest) + 1])
        new = evaluate(scope, attribute, bindings, named)
        old = scope.plan.prior.attribute(change.origin, step_name(rest[0]) or "", new)
        outcome = Sameness.DIFFERENT if new.flags & HAS_UNKNOWN else sameness(old, new) if old else None
        if outcome is not Sameness.SAME:
            yield outcome is Sameness.DIFFERENT and (len(rest) == 1 or new.is_unknown)
