"""Summarises what a plan would create, to compare two ways of calling a module. This is a rough guide, and no proof."""

from collections.abc import Callable, Hashable

from tfkeys.config.addresses import Address, Key
from tfkeys.evaluation.arguments import Role
from tfkeys.evaluation.plan import Plan, PlannedInstance
from tfkeys.evaluation.scopes import PlanContext, Scope
from tfkeys.evaluation.worlds import Simulated
from tfkeys.values.value import Value, string


class _NamedAttributes:
    """A simulated apply that gives each computed string attribute its own name as its value, in every instance."""

    def attribute(self, scope: Scope, address: Address, key: Key, name: str, planned: Callable[[str], Value]) -> Value:
        value = planned(name)
        is_text = value.unresolved and value.kind in ("string", "any")
        return string(f"<{scope.module.address_of(address)}.{name}>") if is_text else value


def with_named_unknowns(plan: PlanContext) -> Plan:
    """Return a copy of a plan in which each computed string attribute has its own name as its value."""
    return Plan(plan.setup, plan.inputs, Simulated(_NamedAttributes()), plan.workspace)


def sketch_of(instance: PlannedInstance) -> Hashable:
    """Return a hashable summary of the arguments that a resource instance sets, for comparing it with another."""
    configured = (
        argument
        for argument in instance.arguments()
        if argument.role is Role.CONFIGURATION and not argument.value.is_null
    )
    return frozenset((argument.path, sketch_of_value(argument.value)) for argument in configured)


def sketch_of_value(value: Value) -> Hashable:
    """Return a hashable summary of a value, in which all the parts that are not known look alike."""
    if value.unresolved:
        return ...
    if isinstance(value.data, dict):
        return frozenset((key, sketch_of_value(part)) for key, part in value.data.items())
    return tuple(map(sketch_of_value, value.data)) if isinstance(value.data, tuple) else (value.data,)
