"""Treats another revision of the configuration as what is deployed: applied, up to date, and with no drift."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from tfkeys.config.address_sets import AddressSet
from tfkeys.config.addresses import STAND_IN, Address, AddressKind, InstanceAddress, call_address
from tfkeys.config.module import attributes_of
from tfkeys.evaluation.deployed.changes import configuration_of
from tfkeys.evaluation.deployed.differences import Configuration, Difference
from tfkeys.evaluation.deployed.presence import Condition, conditions_of
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.expressions.constraints import Constraint
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.plan import Plan, PlannedInstance
from tfkeys.evaluation.resources import ResourceInstance
from tfkeys.evaluation.scopes import PlanContext
from tfkeys.evaluation.variables import declaration
from tfkeys.evaluation.worlds import Applied
from tfkeys.values.sameness import Sameness, sameness
from tfkeys.values.value import HAS_UNKNOWN, MAY_BE_UNKNOWN, Value


class PriorRevision(Prior):
    is_symbolic = True

    def __init__(self, plan: Plan) -> None:
        self.plan = plan.variant(Applied())

    @cached_property
    def instances(self) -> dict[InstanceAddress, PlannedInstance]:
        return {
            instance.address: instance
            for instance in self.plan.instances
            if instance.address.block.kind is not AddressKind.EPHEMERAL
        }

    @property
    def addresses(self) -> Collection[InstanceAddress]:
        return self.instances.keys()

    def attribute(self, origin: InstanceAddress, name: str, like: Value) -> Value | None:
        scope = self.instances[origin].scope
        instance = ResourceInstance(scope, origin.block, origin.key, scope.module.declared_block(origin.block))
        value: Value = instance.value(name).data[name]
        # Such as the result of `timestamp()`, which the apply settled.
        return None if value.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN) else value.marked(like.marks)

    def argument(self, origin: InstanceAddress, name: str, like: Value) -> Value | None:
        old = configuration_of(self.instances[origin].scope, origin.block, origin.key)
        old.ignored = []
        return old.written(name)

    def differences(self, origin: InstanceAddress, configuration: Configuration) -> list[Difference]:
        old = configuration_of(self.instances[origin].scope, origin.block, origin.key)
        old.ignored = configuration.ignored
        compared = (name for name in sorted({*old.names, *configuration.names}) if not configuration.ignores(name))
        return [found for name in compared if (found := configuration.difference(name, old))]

    def inherited_differences(self, origin: InstanceAddress, configuration: Configuration) -> list[Difference]:
        old = configuration_of(self.instances[origin].scope, origin.block, origin.key)
        return configuration.inherited_differences(old.inherited)

    def sensitivities(self, origin: InstanceAddress, names: list[str], configuration: Configuration) -> dict[str, bool]:
        old = configuration_of(self.instances[origin].scope, origin.block, origin.key)
        return {name: old.is_sensitive(name) for name in names}

    def may_have(self, address: InstanceAddress) -> bool:
        if self.plan.scope_at(address.module) is None:
            # Inside a call that the revision has, whose module is not at hand.
            return self._declares_unavailable_call(address)
        return self._deployed.may_hold(address)

    def _declares_unavailable_call(self, address: InstanceAddress) -> bool:
        for depth, step in enumerate(address.module):
            scope = self.plan.scope_at(address.module[:depth])
            if scope and self.plan.scope_at(address.module[: depth + 1]) is None:
                return scope.module.block(call_address(step.name)) is not None
        return False

    @cached_property
    def _deployed(self) -> AddressSet:
        return AddressSet(self.instances)

    def constraint_of(self, variable: Address) -> Constraint | None:
        declared = declaration(self.plan.root.module, variable)
        return declared.constraint if declared else None

    def has_expression(self, text: str) -> bool:
        return "".join(text.split()) in self._expressions

    @cached_property
    def _expressions(self) -> set[str]:
        modules = {module.definitions for module in self.plan.modules}
        definitions = filter(None, (module.get(address) for module in modules for address in module.addresses))
        return {"".join(attribute.text.split()) for found in definitions for attribute in attributes_of(found)}

    def surely_has(self, origin: InstanceAddress, plan: PlanContext, address: InstanceAddress) -> bool:
        # One stand-in is compared for all that it stands for, so both must stand for the same elements.
        old, new = self._conditions(origin, plan, address)
        return all(any(condition.is_same_as(other) for other in new) for condition in old)

    def surely_lacks(self, origin: InstanceAddress, plan: PlanContext, address: InstanceAddress) -> bool:
        scope = plan.scope_at(address.module)
        assert scope is not None
        old, new = expansion(self.instances[origin].scope, origin.block).value, expansion(scope, address.block).value
        if address.key is not STAND_IN or any(
            collection.unresolved or collection.kind != "set" for collection in (old, new)
        ):
            return False
        return any(all(sameness(was, now) is Sameness.DIFFERENT for was in old.parts) for now in new.parts)

    def surely_keeps(self, origin: InstanceAddress, plan: PlanContext, address: InstanceAddress) -> bool:
        """Return whether `plan` certainly declares `address` whenever `origin` is deployed, whatever the values
        tfkeys lacks.
        """
        old, new = self._conditions(origin, plan, address)
        return all(any(other.implies(condition) for other in old) for condition in new)

    def surely_had_all(self, origin: InstanceAddress, plan: PlanContext, address: InstanceAddress) -> bool:
        """Return whether every instance that `address` stands for is deployed, as when a set only loses an element."""
        old, new = self._conditions(origin, plan, address)
        return all(any(other.implies(condition) for other in new) for condition in old)

    def _conditions(
        self, origin: InstanceAddress, plan: PlanContext, address: InstanceAddress
    ) -> list[list[Condition]]:
        scope = plan.scope_at(address.module)
        assert scope is not None
        return [conditions_of(self.instances[origin].scope, origin), conditions_of(scope, address)]
