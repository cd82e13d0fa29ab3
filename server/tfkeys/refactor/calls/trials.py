"""Plans that show what an edit at a call would do, before the proof is asked."""

from collections.abc import Sequence

from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.evaluation.deployed.pending import deferral
from tfkeys.evaluation.graph import Vertex, ancestors
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import PlanContext
from tfkeys.refactor.early_reads import LOOKS_NOTHING_UP
from tfkeys.refactor.editing import applied
from tfkeys.refactor.model import Edit
from tfkeys.refactor.project import Project


def edited_plan(plan: PlanContext, edits: Sequence[Edit], project: Project) -> Plan | None:
    texts = applied(edits, project)
    if not texts:
        return None
    return Plan(
        plan.setup._replace(sources=project.edited(texts).snapshot.sources), plan.inputs, plan.world, plan.workspace
    )


def early_lookup(before: PlanContext, after: Plan, resources: Sequence[InstanceAddress]) -> InstanceAddress | None:
    """A data source that could now ask for one of the resources during plan, when it does not exist yet."""

    def read_in_plan(plan: Plan) -> dict[InstanceAddress, Vertex]:
        return {
            it.address: (it.scope.module, it.address.block)
            for it in plan.instances
            if it.address.block.kind is AddressKind.DATA and it.address.block.type not in LOOKS_NOTHING_UP
            if not deferral(it.scope, it.address.block, it.address.key)
        }

    def looks_for_one(vertex: Vertex) -> bool:
        return any(module.address_of(block) in wanted for module, block in ancestors([vertex]))

    assert isinstance(before, Plan)
    already, wanted = read_in_plan(before), {resource.without_keys for resource in resources}
    for address, vertex in read_in_plan(after).items():
        is_new = address not in already or address.has_stand_in
        if is_new and looks_for_one(vertex):
            return address.without_keys
    # One that has no instance with these inputs may have one with others.
    for module in after.modules:
        for lookup in module.definitions.of_kind(AddressKind.DATA):
            is_dormant = not any(expansion(scope, lookup).instances for scope, _ in scopes_of(module))
            if is_dormant and lookup.type not in LOOKS_NOTHING_UP and looks_for_one((module, lookup)):
                return module.address_of(lookup)
    return None
