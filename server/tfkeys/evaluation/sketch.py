"""A rough picture of what a plan would make, for comparing two ways of calling a module. It is no proof."""

from collections.abc import Callable, Hashable

from tfkeys.config.addresses import Address, Key
from tfkeys.evaluation.arguments import Role
from tfkeys.evaluation.plan import Plan, PlannedInstance
from tfkeys.evaluation.scopes import PlanContext, Scope
from tfkeys.evaluation.worlds import Simulated
from tfkeys.values.value import Value, string


class _NamedAttributes:
    """Each unknown string is its own name, whichever the instance."""

    def attribute(self, scope: Scope, address: Address, key: Key, name: str, planned: Callable[[str], Value]) -> Value:
        value = planned(name)
        is_text = value.unresolved and value.kind in ("string", "any")
        return string(f"<{scope.module.address_of(address)}.{name}>") if is_text else value


def with_named_unknowns(plan: PlanContext) -> Plan:
    return Plan(plan.setup, plan.inputs, Simulated(_NamedAttributes()), plan.workspace)


def sketch_of(instance: PlannedInstance) -> Hashable:
    """The arguments that it sets."""
    configured = (it for it in instance.arguments() if it.role is Role.CONFIGURATION and not it.value.is_null)
    return frozenset((it.path, sketch_of_value(it.value)) for it in configured)


def sketch_of_value(value: Value) -> Hashable:
    if value.unresolved:
        return ...
    if isinstance(value.data, dict):
        return frozenset((key, sketch_of_value(part)) for key, part in value.data.items())
    return tuple(map(sketch_of_value, value.data)) if isinstance(value.data, tuple) else (value.data,)
