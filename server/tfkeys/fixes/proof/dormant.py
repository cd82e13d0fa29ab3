"""A block may have instances in production that it has with no input that was tried."""

from collections.abc import Collection

from tfkeys.config.addresses import Address
from tfkeys.fixes.proof.behaviour import Behaviour
from tfkeys.fixes.proof.scenarios import reads_workspace, root_variables
from tfkeys.fixes.proof.trial import Trial, vertices_at
from tfkeys.planning.graph import Vertex, ancestors, attribute_targets, is_resource
from tfkeys.planning.instances import repetition
from tfkeys.planning.scopes import Module

# A block as it is written: the folder of its module, and its address there.
Written = tuple[str, Address]


def rekeyed_blocks(trial: Trial, behaviour: Behaviour) -> set[Written]:
    return {(module.folder, address) for module, address in vertices_at(trial.old, behaviour.rekeyed)}


def with_dormant_blocks(trial: Trial, behaviour: Behaviour, rekeyed: Collection[Written]) -> Behaviour:
    """A block that gets new keys for one caller is taken to get them wherever other inputs could give it such keys."""
    dormant = []
    for module, address in vertices_at(trial.old, trial.reach.values - behaviour.rekeyed):
        if (module.folder, address) in rekeyed:
            block, deciding = module.address_of(address), _deciding_instances(module, address)
            hangs_on_inputs = root_variables(deciding) or reads_workspace([(module, address), *deciding])
            if hangs_on_inputs and (block not in behaviour.exercised or any(map(is_resource, deciding))):
                dormant.append(block)
    return behaviour._replace(rekeyed=behaviour.rekeyed.union(dormant))


def _deciding_instances(module: Module, address: Address) -> list[Vertex]:
    """All that is upstream of a block's `count` or `for_each`, and of those of the calls around it."""
    repeats = repetition(module.declared_block(address), module.plan.engine)
    call = [(module.parent, module.call)] if module.parent else []
    return list(ancestors([*attribute_targets(module, repeats[1] if repeats else None), *call]))
