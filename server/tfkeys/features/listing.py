"""Lists the resource instances that each deployment declares, for `tfkeys list`."""

from typing import NamedTuple

from tfkeys.checks.combining import combined
from tfkeys.checks.deployed import on_top_of
from tfkeys.checks.model import Finding, Location, Report, locate
from tfkeys.checks.reports import gap_report_of
from tfkeys.compare.deployments import require_readable
from tfkeys.config.addresses import AddressKind
from tfkeys.config.deployments import Deployment
from tfkeys.config.moves import in_reading_order
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.states.ledger import given_states
from tfkeys.evaluation.deployed.prior_state import PriorState
from tfkeys.evaluation.instances import has_example_key
from tfkeys.evaluation.plan import PlannedInstance
from tfkeys.features.analysis import Analysis
from tfkeys.files.disk import InputError
from tfkeys.paths import shown
from tfkeys.values.errors import LimitError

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
    # What the list may lack, and why.
    gaps: list[Finding]
    reports: list[Report]
    failures: list[str]


def listing_of(analysis: Analysis) -> Listing:
    """List the resource and data source instances that every deployment declares, for `tfkeys list`."""
    snapshot, instances, reports = analysis._snapshot, [], []
    failures: list[str] = []
    for root in analysis.roots:
        try:
            for deployment in snapshot.deployments(root):
                with snapshot.memo.budget():
                    instances += _instances_of(snapshot, deployment)
            reports.append(gap_report_of(snapshot, root))
            failures += reports[-1].failures
        except (InputError, LimitError) as error:
            failures.append(f"{shown(root)} was not listed: {error}")
        if root != analysis.roots[-1]:
            snapshot.tidy()
    gaps = [finding for finding in combined(reports, with_unused_ignores=False) if finding.gap]
    return Listing(instances, gaps, reports, failures)


def _instances_of(snapshot: Snapshot, deployment: Deployment) -> list[ListedInstance]:
    plan = snapshot.plan(deployment)
    require_readable(snapshot, deployment)
    # A state gives the keys that are made of what has been deployed.
    for state in given_states(snapshot, deployment)[:1]:
        plan = on_top_of(plan, PriorState(state))
    found = [
        instance
        for instance in plan.instances
        if instance.address.block.kind in _MODES and not has_example_key(instance.address)
    ]
    found.sort(key=lambda instance: in_reading_order(instance.address))
    return [_listed(snapshot, deployment, instance) for instance in found]


def _listed(snapshot: Snapshot, deployment: Deployment, instance: PlannedInstance) -> ListedInstance:
    address, condition = instance.address, instance.conditional_on
    header = instance.scope.module.declared_block(address.block).header_place
    return ListedInstance(
        deployment,
        str(address),
        _MODES[address.block.kind],
        address.block.type,
        certain=condition is None and not address.has_stand_in,
        depends_on=condition.origin.as_noun if condition else "",
        location=locate(snapshot.files, header.span),
    )
