"""Checks a fix against blocks that have no instances with any input that was tried, but may have some in production."""

from collections.abc import Collection

from tfkeys.compare.applied import as_applied
from tfkeys.compare.configured import arguments_without_an_instance
from tfkeys.config.addresses import Address, AddressKind
from tfkeys.evaluation.graph import Vertex, ancestors, attribute_targets, is_resource
from tfkeys.evaluation.instances import repetition
from tfkeys.evaluation.modules import scopes_of, some_scopes_of
from tfkeys.evaluation.scopes import Module
from tfkeys.refactor.model import Declared, Unsafe
from tfkeys.refactor.verify.behaviour import TrialOutcome
from tfkeys.refactor.verify.scenarios import reads_workspace, root_variables
from tfkeys.refactor.verify.trial import Trial, vertices_at
from tfkeys.values.sameness import Sameness, sameness


def rekeyed_blocks(trial: Trial, outcome: TrialOutcome) -> set[Declared]:
    """Return the module folder and the address of each block whose instance keys a fix changes."""
    return {(module.folder, address) for module, address in vertices_at(trial.old, outcome.rekeyed)}


def with_dormant_blocks(trial: Trial, outcome: TrialOutcome, rekeyed: Collection[Declared]) -> TrialOutcome:
    """Also count a block as getting new keys in deployments where it has no such instances now, but other
    inputs could give some.
    """
    dormant = []
    for module, address in vertices_at(trial.old, trial.reach.values - outcome.rekeyed):
        if (module.folder, address) in rekeyed:
            block, deciding = module.address_of(address), deciding_instances(module, address)
            hangs_on_inputs = root_variables(deciding) or reads_workspace([(module, address), *deciding])
            if hangs_on_inputs and (block not in outcome.exercised or any(map(is_resource, deciding))):
                dormant.append(block)
    return outcome._replace(rekeyed=outcome.rekeyed.union(dormant))


def require_same_once_switched_on(trial: Trial, outcome: TrialOutcome, rekeys: bool) -> None:
    """Raise Unsafe if a fix changes the arguments of a resource that had no instances with any of the inputs tried."""
    dormant = trial.reach.values - outcome.exercised
    if not any(address.block.kind is AddressKind.RESOURCE for address in dormant):
        return
    former = {now: was for was, now in outcome.today.pairs.items()}
    old, new = as_applied(trial.today.of(trial.old), {}), as_applied(trial.today.of(trial.new), {}, former)
    counterparts = {module.address_of(address): module for module, address in vertices_at(new, dormant)}
    for module, address in filter(is_resource, vertices_at(old, dormant)):
        block = module.address_of(address)
        # In a call that has no instances, those with new keys were not paired, and so have other ids.
        if block in counterparts and (scopes_of(module) or not rekeys):
            before, after = (
                arguments_without_an_instance(some_scopes_of(holder)[0], address)
                for holder in (module, counterparts[block])
            )
            for path in (path for path in before if path in after):
                if sameness(before[path], after[path]) is Sameness.DIFFERENT:
                    raise Unsafe(f"The fix would change {path[0]} of {block}, wherever that has an instance.")


def deciding_instances(module: Module, address: Address) -> list[Vertex]:
    """Return everything that a block's `count` or `for_each` depends on, including those of the module calls
    above it.
    """
    repeats = repetition(module.declared_block(address), module.plan.engine)
    call = [(module.parent, module.call)] if module.parent else []
    return list(ancestors([*attribute_targets(module, repeats[1] if repeats else None), *call]))
