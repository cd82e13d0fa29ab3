"""What exists already when a plan is made. Every plan is in exactly one of these worlds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from tfkeys.config.addresses import Address, InstanceAddress, Key
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.values.provenance import Cause
from tfkeys.values.terms import Term
from tfkeys.values.value import Value

if TYPE_CHECKING:
    from tfkeys.evaluation.scopes import Module, Scope


class Simulation(Protocol):
    """Plays a configuration through as if it had been applied."""

    def attribute(self, scope: Scope, address: Address, key: Key, name: str, planned: Callable[[str], Value]) -> Value:
        """An instance's attribute after apply. `planned` gives any of its attributes at plan time."""


@runtime_checkable
class MakesUpStrings(Protocol):
    """A simulation in which every string has a value, if only a placeholder."""

    def placeholder(self, identity: Term) -> Value: ...


class NewEnvironment(NamedTuple):
    """The first plan, from an empty state."""

    # The resources that `terraform apply -target` has created beforehand. tfkeys does not have their ids.
    targeted: frozenset[InstanceAddress] = frozenset()
    # Set to plan the root as a module whose call has `depends_on` on something that is not created yet.
    caller_waits_for: Cause | None = None


class Validation(NamedTuple):
    """As in `terraform validate`, variables and resources have no values, and each block has one instance."""

    # The call that is being validated. None for the validation that all the callers of a module share.
    call: Module | None = None


class OnTopOf(NamedTuple):
    """A state, or another revision of the code, is deployed already."""

    prior: Prior
    # Where some instances are taken to go, by their deployed address, whatever the `moved` blocks say.
    assumed_moves: Mapping[InstanceAddress, InstanceAddress] = {}
    # True to leave out what every plan does anyway: a `timestamp()` that is deployed already then gives what it gave.
    is_only_the_change: bool = False


class Applied:
    """This very code has been applied: every instance exists, and no change is pending."""


class Simulated(NamedTuple):
    """This very code has been applied, and a simulation supplies the values that the apply would have found."""

    simulation: Simulation


World = NewEnvironment | Validation | OnTopOf | Applied | Simulated


def is_symbolic(world: World) -> bool:
    """Whether each value that tfkeys lacks gets a term, which says how it is made, so that plans can be compared."""
    if isinstance(world, OnTopOf):
        return world.prior.is_symbolic
    return isinstance(world, Applied) or (isinstance(world, Simulated) and isinstance(world.simulation, MakesUpStrings))
