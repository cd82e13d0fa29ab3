"""The situations in which a plan can be made, such as an empty state or an existing deployment.

Each is called a "world".
"""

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
    """Supplies the values that resources would have after an apply, so that a configuration can be evaluated in
    full.
    """

    def attribute(self, scope: Scope, address: Address, key: Key, name: str, planned: Callable[[str], Value]) -> Value:
        """Return an instance's attribute after apply. `planned` gives the plan-time value of any of its attributes."""


@runtime_checkable
class MakesUpStrings(Protocol):
    """A simulation that gives every string a value, using a dummy for one that tfkeys cannot know."""

    def placeholder(self, identity: Term) -> Value: ...


class NewEnvironment(NamedTuple):
    """The situation of a first plan: the state is empty, and every resource is still to be created."""

    # The resources that `terraform apply -target` has created beforehand. tfkeys does not have their ids.
    targeted: frozenset[InstanceAddress] = frozenset()
    # Set to plan the root as a module whose call has `depends_on` on something that is not created yet.
    caller_waits_for: Cause | None = None


class Validation(NamedTuple):
    """The situation of `terraform validate`: variables and resources have no values, and each block has one
    instance.
    """

    # The call that is being validated. None for the validation that all the callers of a module share.
    call: Module | None = None


class OnTopOf(NamedTuple):
    """The situation of a plan on top of an existing deployment, which a state or an earlier revision of the
    code describes.
    """

    prior: Prior
    # Where some instances are taken to go, by their deployed address, whatever the `moved` blocks say.
    assumed_moves: Mapping[InstanceAddress, InstanceAddress] = {}
    # True to leave out what every plan does anyway: a `timestamp()` that is deployed already then gives what it gave.
    is_only_the_change: bool = False


class Applied:
    """The situation after this very code has been applied: every instance exists, and no change is pending."""


class Simulated(NamedTuple):
    """The situation after this very code has been applied, with a simulation supplying the values found during
    apply.
    """

    simulation: Simulation


World = NewEnvironment | Validation | OnTopOf | Applied | Simulated


def is_symbolic(world: World) -> bool:
    """Return whether plans in this situation label each value that tfkeys lacks with a symbol, so that they can
    be compared.
    """
    if isinstance(world, OnTopOf):
        return world.prior.is_symbolic
    return isinstance(world, Applied) or (isinstance(world, Simulated) and isinstance(world.simulation, MakesUpStrings))
