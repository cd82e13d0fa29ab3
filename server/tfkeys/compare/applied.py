"""Evaluates a configuration as if it had been applied, so that two versions can be compared value by value.

What a state records has its recorded value. Any other string that a plan would not have gets a dummy value, and
whatever else is missing gets a symbol (see `values.terms`).
"""

from collections.abc import Callable, Mapping

from tfkeys.compare.configured import has_failed
from tfkeys.compare.contexts import ProviderContexts
from tfkeys.config.addresses import Address, AddressKind, InstanceAddress, Key
from tfkeys.config.state import State
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.provider_blocks import provider_of
from tfkeys.evaluation.resources import as_recorded
from tfkeys.evaluation.scopes import Scope
from tfkeys.evaluation.worlds import Simulated
from tfkeys.providers.identifiers import spelled
from tfkeys.providers.traits import fixed_length_of
from tfkeys.values.marks import deep_unmarked
from tfkeys.values.terms import Term, identified, placeholder, readable, step_term, term, with_term
from tfkeys.values.types import STRING
from tfkeys.values.value import NOT_NULL, UNREFINED, Value, list_value, opaque

# Where no schema gives an attribute's type, these are strings all the same.
_NAMES_OF_STRINGS = ("id", "arn", "name", "slug", "email")


def readable_key(key: Key) -> Key:
    """Return an instance key as users should see it, with each placeholder in it shown as `<label>`."""
    return readable(key) if isinstance(key, str) else key


def as_applied(
    plan: Plan, state: State, former: Mapping[InstanceAddress, InstanceAddress] | None = None, descending: bool = False
) -> Plan:
    """Return a plan that behaves as if it had been applied, with attributes taken from `state` or else made up.

    `former` has the old address of each instance that moves. With `descending`, made-up ids sort the other way.
    """
    simulation = _Simulation(state, former or {}, descending)
    return plan.variant(Simulated(simulation))


class _Simulation:
    """Supplies resource attributes after a pretended apply. Implements `evaluation.worlds.Simulation`."""

    def __init__(self, state: State, former: Mapping[InstanceAddress, InstanceAddress], descending: bool) -> None:
        self._state = state
        self._former = former
        self._descending = descending
        self._contexts = ProviderContexts(state, self.placeholder)

    def placeholder(self, identity: Term, label: str = "") -> Value:
        return placeholder(identity, label, self._descending)

    def attribute(self, scope: Scope, address: Address, key: Key, name: str, planned: Callable[[str], Value]) -> Value:
        value = planned(name)
        if value.wholly_known:
            return value
        here = scope.address_of(address, key)
        instance = self._former.get(here, here)
        if name in self._state.get(instance, ()):
            return as_recorded(value, self._state[instance][name])
        if name not in scope.module.declared_block(address).attributes:
            predicted = self._predicted(
                scope, address, name, lambda other_name: self.attribute(scope, address, key, other_name, planned)
            )
            if predicted:
                return deep_unmarked(predicted).marked(value.marks)
        return self._made_up(value, instance, name)

    def _predicted(self, scope: Scope, address: Address, name: str, attribute: Callable[[str], Value]) -> Value | None:
        """Return an attribute's value after apply if it follows from the configuration, as an ARN often does.

        Otherwise None.
        """
        if (address.type, name) == ("null_data_source", "outputs"):
            return attribute("inputs")
        if address.kind is AddressKind.DATA:
            return self._contexts.read_by(scope, address, name)
        version = provider_of(scope, address, scope.module.declared_block(address)).version
        read: list[Value] = []

        def argument(wanted: str) -> Value:
            read.append(attribute(wanted))
            return read[-1]

        found = spelled(address.type, name, argument, lambda *fact: self._contexts.of(scope, address, *fact), version)
        # A resource whose name fails has no identifier either.
        return found or next(filter(has_failed, read), None)

    def _made_up(self, value: Value, instance: InstanceAddress, name: str) -> Value:
        whole = term(f"{instance}.{name}")
        label = f"{instance.with_keys(readable_key)}.{name}"
        if value.unresolved and (length := fixed_length_of(instance.block.type, name)):
            return list_value(
                STRING, [self.placeholder(step_term(whole, at), f"{label}[{at}]") for at in range(length)]
            )

        def named(part: Value, identity: Term) -> Value:
            is_string = part.kind == "any" and part is value and name.rpartition("_")[2] in _NAMES_OF_STRINGS
            if part.kind == "string" or is_string:
                return self.placeholder(identity, label).marked(part.marks)
            missing = opaque(part.type, part.data.cause, NOT_NULL if part.never_null else UNREFINED)
            return with_term(missing, identity).marked(part.marks)

        return identified(value, whole, named)
