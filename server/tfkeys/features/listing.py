"""The instances that each deployment declares."""

from typing import NamedTuple

from tfkeys.checks.deployed import on_top_of
from tfkeys.checks.model import Location, locate
from tfkeys.compare.deployments import require_readable
from tfkeys.config.addresses import AddressKind
from tfkeys.config.deployments import Deployment
from tfkeys.config.moves import in_reading_order
from tfkeys.evaluation.deployed.prior_state import PriorState
from tfkeys.evaluation.instances import has_example_key
from tfkeys.evaluation.moves import unavailable_calls
from tfkeys.evaluation.plan import PlannedInstance
from tfkeys.features.analysis import Analysis
from tfkeys.values.errors import LimitError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.workspace.disk import InputError, shown
from tfkeys.workspace.snapshot import Snapshot
from tfkeys.workspace.states import given_states

_MODES = {AddressKind.RESOURCE: "managed", AddressKind.DATA: "data"}


class ListedInstance(NamedTuple):
    deployment: Deployment
    address: str
    mode: str
    type: str
    certain: bool
    # The opaque value that decides whether it exists, or what its key is.
    depends_on: str
    location: Location


class Listing(NamedTuple):
    instances: list[ListedInstance]
    # What the list lacks, and why.
    gaps: list[str]
    failures: list[str]


def listing_of(analysis: Analysis) -> Listing:
    snapshot, listing = analysis._workspace, Listing([], [], [])
    for root in analysis.roots:
        try:
            for deployment in snapshot.deployments(root):
                with snapshot.modules.memo.budget():
                    _add(listing, snapshot, deployment)
            for unit in snapshot.root(root).units_without_module:
                listing.gaps.append(f"{shown(unit.folder)} is not listed: its module is not downloaded")
        except (InputError, LimitError) as error:
            listing.failures.append(f"{shown(root)} was not listed: {error}")
        if root != analysis.roots[-1]:
            snapshot.tidy()
    return listing._replace(gaps=list(dict.fromkeys(listing.gaps)))


def _add(listing: Listing, snapshot: Snapshot, deployment: Deployment) -> None:
    plan = snapshot.plan(deployment)
    require_readable(snapshot, plan)
    # A state gives the keys that are made of what has been deployed.
    for state in given_states(snapshot, deployment)[:1]:
        plan = on_top_of(plan, PriorState(state))
    found = [it for it in plan.instances if it.address.block.kind in _MODES and not has_example_key(it.address)]
    found.sort(key=lambda it: in_reading_order(it.address))
    listing.instances.extend(_listed(snapshot, deployment, it) for it in found)
    for call, reason in unavailable_calls(plan).items():
        listing.gaps.append(f"{call} in {shown(deployment.root)} is not listed: {reason}")


def _listed(snapshot: Snapshot, deployment: Deployment, instance: PlannedInstance) -> ListedInstance:
    address, condition = instance.address, instance.conditional_on
    header = instance.scope.module.declared_block(address.block).header_place
    return ListedInstance(
        deployment,
        str(address),
        _MODES[address.block.kind],
        address.block.type,
        certain=condition is None and not address.has_stand_in,
        depends_on=_described(condition.origin) if condition else "",
        location=locate(snapshot.documents, header.span),
    )


def _described(cause: Cause) -> str:
    return f"a value that is missing, since {cause.message}" if cause.kind is CauseKind.FAILED else cause.message
