"""Which deployment a state belongs to: the one that the user names, or the only one that accounts for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.config.deployments import Deployment
from tfkeys.config.moves import apply_moves
from tfkeys.config.state import State
from tfkeys.evaluation.deployed.prior_revision import may_be_one
from tfkeys.evaluation.deployed.prior_state import PriorState
from tfkeys.evaluation.moves import declarations_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.worlds import OnTopOf
from tfkeys.values.errors import LimitError
from tfkeys.workspace.known_deployments import who_is

if TYPE_CHECKING:
    from tfkeys.workspace.snapshot import Snapshot

_NAMES_SHOWN = 4


class Binding(NamedTuple):
    # Where the state comes from, as messages name it.
    source: str
    state: State
    # Its one deployment or, with a problem, all those that it could belong to.
    owners: Sequence[Deployment]
    problem: str = ""


def bind(snapshot: Snapshot, source: str, state: State, candidates: Sequence[Deployment]) -> Binding:
    """Never the first that fits: `moved` blocks from the wrong inputs would swap instances."""
    if len(candidates) == 1:
        return Binding(source, state, candidates)
    fitting = [it for it in candidates if accounts_for(snapshot, it, state)]
    if len(fitting) == 1:
        return Binding(source, state, fitting)
    owners = fitting or candidates
    names = [who_is(it) for it in owners[:_NAMES_SHOWN]] + ["another"] * (len(owners) > _NAMES_SHOWN)
    fault = "could belong to" if fitting else "has instances that are not accounted for by"
    return Binding(
        source, state, owners, f"{source} {fault} {' or '.join(names)}; say whose it is with --state WHO=FILE"
    )


def by_elimination(snapshot: Snapshot, bindings: Sequence[Binding]) -> list[Binding]:
    """A small deployment's state also fits a larger one. It is not that one's, if that one has a state already."""
    taken = {it.owners[0] for it in bindings if not it.problem}
    for binding in (it for it in bindings if it.problem):
        free = [it for it in binding.owners if it not in taken]
        # Otherwise it may be a second state of a taken one, as with a backend key for each customer.
        if len(free) == 1 and [it for it in binding.owners if _gives_exactly(snapshot, it, binding.state)] == free:
            settled = binding._replace(owners=free, problem="")
            return by_elimination(snapshot, [settled if it is binding else it for it in bindings])
    return list(bindings)


def _gives_exactly(snapshot: Snapshot, deployment: Deployment, state: State) -> bool:
    plan = snapshot.plan(deployment)
    recorded = apply_moves(declarations_of(plan), state).addresses.values()
    try:
        with plan.memo.budget():
            planned = [it.address for it in plan.variant(OnTopOf(PriorState(state))).instances]
    except LimitError:
        return False
    return all(it.block.kind is not AddressKind.RESOURCE for it in {*planned} ^ {*recorded})


def accounts_for(snapshot: Snapshot, deployment: Deployment, state: State) -> bool:
    """Whether the deployment, on top of the state, may give every resource instance that is in it."""
    plan = snapshot.plan(deployment)
    declarations = declarations_of(plan)
    # Blocks that are written and not yet applied move or forget some instances first.
    moved = apply_moves(declarations, state).addresses.values()
    managed = [it for it in moved if it.block.kind is AddressKind.RESOURCE and not declarations.forgets(it)]
    outermost = {it.module[0].name if it.module else it.block for it in managed}
    definitions = plan.root.module.definitions
    if not outermost <= {*definitions.addresses, *(call.name for call in definitions.calls)}:
        return False
    try:
        with plan.memo.budget():
            deployed = plan.variant(OnTopOf(PriorState(state)))
            planned = {instance.address for instance in deployed.instances}
            gaps = unanalysed_calls(plan)
    except LimitError:
        return True
    open_ended = [address for address in planned if address.has_stand_in]
    return all(
        it in planned or call_around(it, gaps) or any(may_be_one(pattern, it) for pattern in open_ended)
        for it in managed
    )


def unanalysed_calls(plan: Plan) -> list[InstanceAddress]:
    """Any instance may be in one of these, as when its module is not installed."""
    analysed = {module.path for module in plan.modules}
    calls = (module.address_of(call) for module in plan.modules for call in module.definitions.calls)
    return [call for call in calls if call.inner_path not in analysed]


def call_around(address: InstanceAddress, calls: Sequence[InstanceAddress]) -> InstanceAddress | None:
    path = address.without_keys.module
    return next((call for call in calls if path[: len(call.inner_path)] == call.inner_path), None)
