"""Builds the `terraform apply -target` commands that work around an error without changing the code."""

from contextlib import suppress

from tfkeys.checks.workarounds import apply_command
from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.config.deployments import Deployment
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.engines import Behaviour
from tfkeys.evaluation.graph import ancestors, upstream
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import PlanContext
from tfkeys.evaluation.verdicts import UNKNOWN_UNTIL_APPLY
from tfkeys.evaluation.worlds import NewEnvironment
from tfkeys.validation.errors import PlanError
from tfkeys.validation.sites import Site, judged_again
from tfkeys.values.errors import LimitError
from tfkeys.values.provenance import CauseKind

_MAX_TARGETS = 20
# Each target takes a new plan of all that the block reads. Past this much work, the finding comes with no command.
_MAX_STEPS = 400_000
_CURED_BY_APPLYING = (CauseKind.COMPUTED, CauseKind.DEPENDS_ON, CauseKind.PENDING_REFERENCE)


def commands_for(error: PlanError, snapshot: Snapshot, deployment: Deployment) -> tuple[str, ...]:
    """Return the `apply -target` or `-exclude` commands that get past an unknown `for_each` or `count`, if any do."""
    plan, targets = error.scope.plan, []
    if error.site and error.kind in UNKNOWN_UNTIL_APPLY:
        with suppress(LimitError), plan.memo.budget(_MAX_STEPS):
            targets = _without_implied(_targets(error.site), plan)
    if not targets:
        return ()
    # PowerShell would cut `-target=a.b` at the dot.
    choices = [[word for target in targets for word in ("-target", str(target))]]
    if plan.engine.has(Behaviour.EXCLUDE_OPTION) and error.address.kind is not AddressKind.IMPORT:
        # OpenTofu matches nothing if the address has module instance keys.
        choices.append(["-exclude", str(error.block)])
    return tuple(apply_command(snapshot, deployment, arguments) for arguments in choices)


def _targets(site: Site) -> list[InstanceAddress]:
    """Return the resources to apply first so that a `for_each` or `count` becomes known.

    The list is empty if none would do.
    """
    plan, faults = site.scope.plan, [site.verdict.fault]
    targets: list[InstanceAddress] = []
    # A value records one cause, so take each origin as applied in turn until the site plans.
    while faults:
        origin = faults[0].cause.origin if faults[0] and faults[0].cause else None
        if origin is None or origin.subject is None or origin.kind not in _CURED_BY_APPLYING:
            return []
        if origin.subject in targets or len(targets) == _MAX_TARGETS or origin.subject.has_stand_in:
            return []
        targets.append(origin.subject)
        applied = _after_applying(plan, frozenset(targets))
        faults = [again.verdict.fault for again in judged_again(site, applied) if again.verdict.fault]
    return targets


# Many errors of one root tend to wait for the same resource.
@memoised
def _after_applying(plan: PlanContext, targets: frozenset[InstanceAddress]) -> PlanContext:
    return plan.variant(NewEnvironment(targeted=targets))


def _without_implied(targets: list[InstanceAddress], plan: PlanContext) -> list[InstanceAddress]:
    """Drop the targets that another target depends on, since `-target` applies a resource's dependencies anyway."""
    if len(targets) < 2:
        return targets
    vertices = {target: (scope.module, target.block) for target in targets if (scope := plan.scope_at(target.module))}
    implied = set(ancestors(above for vertex in vertices.values() for above in upstream(*vertex)))
    return [target for target in targets if target != target.without_keys or vertices.get(target) not in implied]
