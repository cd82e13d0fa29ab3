"""The commands that get past an error once, with no change to the code."""

import shlex
from contextlib import suppress

from tfkeys.checks.model import Finding
from tfkeys.config.addresses import without_keys
from tfkeys.engines import Behaviour
from tfkeys.planning.graph import ancestors, upstream
from tfkeys.planning.modules import all_modules
from tfkeys.planning.scopes import Plan
from tfkeys.planning.sites import Site, judged_again
from tfkeys.values.errors import LimitError
from tfkeys.values.provenance import CauseKind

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
        if origin is None or origin.kind not in (CauseKind.COMPUTED, CauseKind.DEPENDS_ON, CauseKind.PENDING_REFERENCE):
            return ()
        if origin.subject in targets or len(targets) == _MAX_TARGETS or '["*"]' in origin.subject:
            return ()
        targets = {**targets, origin.subject: True}
        plan.existing.replace(targets)
        faults = [again.verdict.fault for again in judged_again(site, plan) if again.verdict.fault]
    targets = dict.fromkeys(_without_implied(list(targets), plan), True)
    apply = [plan.engine.product, "apply"]
    commands = [shlex.join([*apply, *(f"-target={target}" for target in targets)])]
    if plan.engine.has(Behaviour.EXCLUDE_OPTION) and not site.address.startswith("import."):
        # OpenTofu matches nothing if the address has module instance keys.
        commands.append(shlex.join([*apply, f"-exclude={finding.block}"]))
    return tuple(commands)


def _without_implied(targets: list[str], plan: Plan) -> list[str]:
    """`-target` takes in what its resource depends on."""
    if len(targets) == 1:
        return targets
    modules = {module.prefix: module for module in all_modules(plan.root.module)}
    vertices = {}
    for target in targets:
        *path, type_, name = without_keys(target).split(".")
        if module := modules.get("".join(f"{part}." for part in path)):
            vertices[target] = module, f"{type_}.{name}"
    implied = set(ancestors(above for vertex in vertices.values() for above in upstream(*vertex)))
    return [target for target in targets if target != without_keys(target) or vertices.get(target) not in implied]
