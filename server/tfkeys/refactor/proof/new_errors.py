"""The error must go, and no other may appear: of any kind, in any block that the edit reaches."""

from collections import Counter
from collections.abc import Iterable, Iterator

from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.evaluation.graph import Vertex
from tfkeys.evaluation.modules import scopes_of, some_scopes_of
from tfkeys.evaluation.plan import Plan
from tfkeys.refactor.proof import Refusal
from tfkeys.refactor.proof.scenarios import Scenario
from tfkeys.refactor.proof.trial import Trial, vertices_at
from tfkeys.refactor.provisioners import evaluated_at_destroy
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.validation.errors import PlanError, block_errors
from tfkeys.validation.sites import block_sites
from tfkeys.values.errors import ErrorKind

# How many attributes of each block have each kind of error.
_Tally = Counter[tuple[InstanceAddress, ErrorKind]]

# Terraform rejects any other reference in a destroy provisioner.
_ALLOWED_AT_DESTROY = (["self"], ["path"], ["terraform"], ["each", "key"], ["count", "index"])


def is_cured(trial: Trial, error: PlanError) -> bool:
    """Whether the deployment has fewer such errors at the block. True if it had none."""
    blocks = frozenset({error.block})
    before, after = (_tally(plan, blocks, blocks)[error.block, error.kind] for plan in (trial.old, trial.new))
    return after < before or not after


def require_no_new_error(trial: Trial) -> None:
    require_no_new_error_with(trial, [Scenario("", {})])
    for vertex in vertices_at(trial.new, trial.reach.edited):
        _require_self_contained_destroy(vertex)


def require_no_new_error_with(trial: Trial, scenarios: Iterable[Scenario]) -> None:
    for scenario in scenarios:
        # An edit to a `depends_on` reaches whole modules, and changes no value in them.
        in_full = trial.reach.values if trial.is_preview else trial.reach.everything
        after = _tally(scenario.of(trial.new), trial.reach.everything, in_full)
        before = _tally(scenario.of(trial.old), frozenset(block for block, _ in after), in_full)
        for block, kind in after - before:
            # A block that rejected these inputs anyway may do so in other words, as for a null or a duplicate.
            if scenario.change and before[block, ErrorKind.INVALID_FOR_EACH]:
                continue
            raise Refusal(f"{block} would then have another error {scenario.description}".rstrip() + f" ({kind.value})")


def _tally(plan: Plan, blocks: frozenset[InstanceAddress], in_full: frozenset[InstanceAddress]) -> _Tally:
    """The errors at the sites of `blocks` and, for those that are `in_full`, in their other expressions too."""
    found = {
        (module.address_of(address), kind, place)
        for module, address in vertices_at(plan, blocks)
        for kind, place in _errors_at((module, address), module.address_of(address) in in_full)
    }
    return Counter((block, kind) for block, kind, _ in found)


def _errors_at(vertex: Vertex, in_full: bool) -> Iterator[tuple[ErrorKind, object]]:
    module, address = vertex
    has_instances = bool(scopes_of(module))
    for scope in some_scopes_of(module) if in_full else ():
        yield from ((it.kind, it.attribute) for it in block_errors(scope, address) if has_instances or it.in_validation)
    if address in module.definitions.with_sites:
        validation = module.plan.sources.validation(module.folder, module.plan.engine)
        sites = [site for site in block_sites(validation, address) if site.verdict.fails]
        sites += [site for scope, _ in scopes_of(module) for site in block_sites(scope, address)]
        yield from ((site.verdict.fault.kind, site.attribute) for site in sites if site.verdict.fault)


def _require_self_contained_destroy(vertex: Vertex) -> None:
    module, address = vertex
    block = module.declared_block(address) if address.kind is AddressKind.RESOURCE else None
    for part in evaluated_at_destroy(block) if block else ():
        for attribute in part.all_attributes():
            for reference in free_references(attribute.tree) if attribute.name not in ("when", "on_failure") else ():
                names = dotted_names(reference)
                if not any(names[: len(allowed)] == allowed for allowed in _ALLOWED_AT_DESTROY):
                    raise Refusal(f"the destroy provisioner of {module.address_of(address)} may read only its own key")
