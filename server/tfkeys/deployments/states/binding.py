"""Decides which deployment a state belongs to: the one that the user names, or the only one that fits its instances.

A state is never given to a deployment because the others have one already, or because it is the first that fits.
`moved` blocks that were worked out from the wrong inputs would swap instances.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tfkeys.config.address_sets import AddressSet
from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.config.deployments import Deployment
from tfkeys.config.moves import apply_moves
from tfkeys.config.state import State
from tfkeys.deployments.names import who_is
from tfkeys.deployments.options import StateOptions
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.deployed.changes import change_of
from tfkeys.evaluation.deployed.prior_state import PriorState
from tfkeys.evaluation.moves import declarations_of, unavailable_calls
from tfkeys.evaluation.worlds import OnTopOf
from tfkeys.values.errors import LimitError

_NAMES_SHOWN = 4
_CURE = "say whose it is with --state WHO=FILE"


class Binding(NamedTuple):
    # Where the state comes from, as messages name it.
    source: str
    state: State
    # Its one deployment or, if that cannot be told, all those that it could belong to.
    owners: Sequence[Deployment]
    # Why no edit may rely on it. With one owner, a check may still use it.
    problem: str = ""


def bind(
    snapshot: Snapshot, said: StateOptions, source: str, state: State, candidates: Sequence[Deployment]
) -> Binding:
    """Decide which of the candidate deployments a state belongs to.

    If that is not certain, the result's `problem` says why.
    """
    if len(candidates) == 1:
        return Binding(source, state, candidates)
    fitting = [deployment for deployment in candidates if accounts_for(snapshot, deployment, state)]
    if len(fitting) > 1:
        # The state of a small environment also fits a larger one, but its values or its instances may tell them apart.
        fitting = [one for one in fitting if not _argument_that_differs(snapshot, one, state)] or fitting
    # It could still be the larger one's state, a few applies behind. That one then lacks a state, which withholds the
    # fix, unless `--not-deployed` covers it.
    if len(fitting) > 1 and not said.not_deployed:
        fitting = [one for one in fitting if _creates_nothing(snapshot, one, state)] or fitting
    if len(fitting) == 1:
        # It may be the state of a deployment that the repository does not show, and that has the same addresses.
        differing = _argument_that_differs(snapshot, fitting[0], state)
        doubt = f"{source} has the instances of {who_is(fitting[0])}, but another value for {differing}; {_CURE}"
        return Binding(source, state, fitting, doubt if differing else "")
    owners = fitting or candidates
    names = [who_is(owner) for owner in owners[:_NAMES_SHOWN]] + ["another"] * (len(owners) > _NAMES_SHOWN)
    fault = "could belong to" if fitting else "has instances that are not accounted for by"
    return Binding(source, state, owners, f"{source} {fault} {' or '.join(names)}; {_CURE}")


def _creates_nothing(snapshot: Snapshot, deployment: Deployment, state: State) -> bool:
    """Return whether the state already has every resource instance that the deployment declares."""
    plan = snapshot.plan(deployment).variant(OnTopOf(PriorState(state)))
    deployed = set(apply_moves(declarations_of(plan), state).addresses.values())
    with plan.memo.budget():
        declared = [instance.address for instance in plan.instances]
    return all(address in deployed for address in declared if address.block.kind is AddressKind.RESOURCE)


def _argument_that_differs(snapshot: Snapshot, deployment: Deployment, state: State) -> str | None:
    """Return the first resource argument whose value in the state surely differs from what the deployment sets,
    or None.
    """
    plan = snapshot.plan(deployment).variant(OnTopOf(PriorState(state)))
    with plan.memo.budget():
        for instance in plan.instances:
            address = instance.address
            if address.block.kind is AddressKind.RESOURCE:
                for difference in change_of(instance.scope, address.block, address.key).differences:
                    if difference.is_certain:
                        return f"{address.without_keys}.{difference.name}"
    return None


def accounts_for(snapshot: Snapshot, deployment: Deployment, state: State) -> bool:
    """Return whether a state could belong to a deployment, because the deployment may declare every instance in it."""
    plan = snapshot.plan(deployment)
    declarations = declarations_of(plan)
    # Blocks that are written and not yet applied move or forget some instances first.
    moved = apply_moves(declarations, state).addresses.values()
    managed = [
        address for address in moved if address.block.kind is AddressKind.RESOURCE and not declarations.forgets(address)
    ]
    outermost = {address.module[0].name if address.module else address.block for address in managed}
    definitions = plan.root.module.definitions
    if not outermost <= {*definitions.addresses, *(call.name for call in definitions.calls)}:
        return False
    try:
        with plan.memo.budget():
            planned = {instance.address for instance in plan.variant(OnTopOf(PriorState(state))).instances}
    except LimitError:
        return True
    declared, unseen_calls = AddressSet(planned), list(unavailable_calls(plan))
    return all(declared.may_hold(address) or call_around(address, unseen_calls) for address in managed)


def call_around(address: InstanceAddress, calls: Sequence[InstanceAddress]) -> InstanceAddress | None:
    """Return the module call, out of `calls`, that an instance lies inside, or None."""
    path = address.without_keys.module
    return next((call for call in calls if path[: len(call.inner_path)] == call.inner_path), None)
