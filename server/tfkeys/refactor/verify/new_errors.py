"""Checks that a fix removes its error, and causes no other error in any block that the edit reaches."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from tfkeys.compare.applied import as_applied
from tfkeys.compare.configured import configured_in
from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.engines import Behaviour, Engine
from tfkeys.evaluation.graph import Vertex
from tfkeys.evaluation.modules import scopes_of, some_scopes_of
from tfkeys.evaluation.plan import Plan
from tfkeys.refactor.calls.upgrades import engine_name
from tfkeys.refactor.model import Unsafe
from tfkeys.refactor.verify.behaviour import failing_blocks
from tfkeys.refactor.verify.scenarios import Scenario
from tfkeys.refactor.verify.trial import Trial, vertices_at
from tfkeys.semantics.effects import evaluated_at_destroy
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.validation.cycles import cycles_in
from tfkeys.validation.errors import PlanError, block_errors
from tfkeys.validation.sites import block_sites
from tfkeys.values.errors import ErrorKind

_Tally = Counter[tuple[InstanceAddress, ErrorKind]]

# Terraform rejects any other reference in a destroy provisioner.
_ALLOWED_AT_DESTROY = (["self"], ["path"], ["terraform"], ["each", "key"], ["count", "index"])


def is_cured(trial: Trial, error: PlanError) -> bool:
    """Return whether a fix leaves the failing block with fewer errors of this kind in a deployment, or with none."""
    blocks = frozenset({error.block})
    before, after = (errors_by_block(plan, blocks)[error.block, error.kind] for plan in (trial.old, trial.new))
    return after < before or not after


def require_no_new_error(trial: Trial) -> None:
    """Raise Unsafe if a fix causes an error that was not there before, in any block that it affects."""
    _require_no_new_error_in(trial, Scenario("", {}), trial.new)
    # A cycle belongs to no one block, and starts in a module that is edited or that calls one.
    starts = {
        caller.path for module, _ in vertices_at(trial.new, trial.reach.everything) for caller in module.lineage()
    }
    before, after = (
        [cycle for module in plan.modules if module.path in starts for cycle in cycles_in(module)]
        for plan in (trial.old, trial.new)
    )
    if len(after) > len(before):
        raise Unsafe(f"After the fix, {after[-1].address} would be in a cycle of references, which Terraform rejects.")
    for vertex in vertices_at(trial.new, trial.reach.edited):
        _require_self_contained_destroy(vertex)


def require_no_new_error_with(trial: Trial, scenarios: Iterable[Scenario]) -> None:
    """Raise Unsafe if, with any of these sets of inputs, the fixed code has an error that the old code did not."""
    # One scenario differs little from the next, so a single plan serves them all.
    fixed = trial.new.own_copy()
    for scenario in scenarios:
        fixed = fixed.reused_for(scenario.of(trial.new))
        _require_no_new_error_in(trial, scenario, fixed)


def _require_no_new_error_in(trial: Trial, scenario: Scenario, fixed: Plan) -> None:
    after = errors_by_block(fixed, trial.reach.everything)
    before = errors_by_block(scenario.of(trial.old), frozenset(block for block, _ in after))
    for block, kind in after - before:
        # A block that rejected these inputs anyway may do so in other words, as for a null or a duplicate.
        if scenario.change and before[block, ErrorKind.INVALID_FOR_EACH]:
            continue
        raise Unsafe(f"After the fix, {block} would have another error{scenario.when} ({kind.value}).")


def require_it_works_on(engine: Engine, trial: Trial, variations: Sequence[Scenario]) -> None:
    """Raise Unsafe if code that works on an older Terraform release would fail there after the fix.

    For example, `x != null && x.on` fails for a null before 1.12.
    """
    if all(engine.has(behaviour) == trial.new.engine.has(behaviour) for behaviour in Behaviour):
        return

    def failing(plan: Plan, scenario: Scenario) -> set[InstanceAddress]:
        older = scenario.of(trial.today.of(plan)).variant(setup=plan.setup._replace(engine=engine))
        return failing_blocks(configured_in(as_applied(older, {}), trial.compared))

    for scenario in (Scenario("", {}), *variations):
        if (after := failing(trial.new, scenario)) and not failing(trial.old, scenario):
            raise Unsafe(
                f"After the fix, {min(after, key=str)} would fail on {engine_name(engine)}{scenario.when}, "
                "and required_version allows that release."
            )


def errors_by_block(plan: Plan, blocks: frozenset[InstanceAddress]) -> _Tally:
    """Return, for each of these blocks and each kind of error, how many attributes have that error."""
    found = {
        (module.address_of(address), kind, place)
        for module, address in vertices_at(plan, blocks)
        for kind, place in _errors_at((module, address))
    }
    return Counter((block, kind) for block, kind, _ in found)


def _errors_at(vertex: Vertex) -> Iterator[tuple[ErrorKind, object]]:
    module, address = vertex
    has_instances = bool(scopes_of(module))
    for scope in some_scopes_of(module):
        # An error that hangs on an input which tfkeys lacks shows when the plans are compared with values for that.
        certain = (error for error in block_errors(scope, address) if error.conditional_on is None)
        yield from ((error.kind, error.attribute) for error in certain if has_instances or error.in_validation)
    if address in module.definitions.with_sites:
        validation = module.plan.sources.validation(module.folder, module.plan.engine)
        sites = [site for site in block_sites(validation, address) if site.verdict.fails]
        sites += [site for scope, _ in scopes_of(module) for site in block_sites(scope, address)]
        yield from ((site.verdict.fault.kind, site.attribute) for site in sites if site.verdict.fault)


def _require_self_contained_destroy(vertex: Vertex) -> None:
    module, address = vertex
    block = module.declared_block(address) if address.kind is AddressKind.RESOURCE else None
    if not block:
        return
    for part in evaluated_at_destroy(block):
        for attribute in part.all_attributes():
            if attribute.name in ("when", "on_failure"):
                continue
            for reference in free_references(attribute.tree):
                names = dotted_names(reference)
                if not any(names[: len(allowed)] == allowed for allowed in _ALLOWED_AT_DESTROY):
                    raise Unsafe(f"The destroy provisioner of {module.address_of(address)} may read only its own key.")
