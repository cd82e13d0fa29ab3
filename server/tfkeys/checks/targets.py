"""The commands that get past an error once, with no change to the code."""

import shlex
from contextlib import suppress

from tfkeys.checks.model import Finding
from tfkeys.engines import Behaviour
from tfkeys.planning.sites import Site, judged_again
from tfkeys.values.errors import LimitError
from tfkeys.values.provenance import Why

_MAX_TARGETS = 20


def commands_for(finding: Finding) -> tuple[str, ...]:
    site = finding.judged
    if site is None or not finding.code.startswith("unknown-"):
        return ()
    with suppress(LimitError), site.scope.memo.budget():
        return _commands(finding, site)
    return ()


def _commands(finding: Finding, site: Site) -> tuple[str, ...]:
    # A value records one cause, so take each origin as applied in turn until the site plans.
    plan = site.scope.plan.variant()
    targets: dict[str, bool] = {}
    faults = [site.verdict.fault]
    while faults:
        origin = faults[0].cause.origin if faults[0] and faults[0].cause else None
        if origin is None or origin.why not in (Why.COMPUTED, Why.DEPENDS_ON, Why.PENDING_REFERENCE):
            return ()
        if origin.subject in targets or len(targets) == _MAX_TARGETS or '["*"]' in origin.subject:
            return ()
        targets = {**targets, origin.subject: True}
        plan.existing.replace(targets)
        faults = [again.verdict.fault for again in judged_again(site, plan) if again.verdict.fault]
    apply = [plan.engine.product, "apply"]
    commands = [shlex.join([*apply, *(f"-target={target}" for target in targets)])]
    if plan.engine.has(Behaviour.EXCLUDE_OPTION) and not site.address.startswith("import."):
        # OpenTofu matches nothing if the address has module instance keys.
        commands.append(shlex.join([*apply, f"-exclude={finding.block}"]))
    return tuple(commands)
