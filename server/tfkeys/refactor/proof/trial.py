"""One deployment, before and after a proposal."""

from functools import cached_property

from tfkeys.compare.reach import Reach, reach_of
from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.config.deployments import Deployment
from tfkeys.evaluation.graph import Vertex, ancestors
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module
from tfkeys.refactor.proof.scenarios import Scenario, paired_variations, stand_in_inputs, variations


class Trial:
    def __init__(self, deployment: Deployment, old: Plan, new: Plan, is_preview: bool) -> None:
        self.deployment = deployment
        self.old = old
        self.new = new
        # Only to list the fix beside its finding, where a wait is worse than a fix that turns out to be withheld.
        self.is_preview = is_preview

    @cached_property
    def reach(self) -> Reach:
        return reach_of(self.old, self.new)

    @cached_property
    def upstream(self) -> list[Vertex]:
        """All that decides what the edit reaches, in the old code."""
        return list(ancestors(vertices_at(self.old, self.reach.values)))

    @cached_property
    def compared(self) -> frozenset[InstanceAddress]:
        """With the variables upstream, whose validations say which inputs are allowed at all."""
        variables = [module.address_of(it) for module, it in self.upstream if it.kind is AddressKind.VARIABLE]
        return self.reach.values.union(variables)

    @cached_property
    def redeclared(self) -> list[InstanceAddress]:
        """The variables whose type differs, or that only one version has."""
        edited = frozenset(it for it in self.reach.edited if it.block.kind is AddressKind.VARIABLE)
        before, after = (_declared_types(plan, edited) for plan in (self.old, self.new))
        return [it for it in edited if before.get(it) != after.get(it)]

    @cached_property
    def retyped_inputs(self) -> list[str]:
        """The root's own variables among those, less the new ones."""
        declared = self.old.root.module.definitions.variables
        return sorted(it.block.name for it in self.redeclared if not it.module and it.block in declared)

    @cached_property
    def today(self) -> Scenario:
        return Scenario("", stand_in_inputs(self.old, self.upstream))

    @cached_property
    def variations(self) -> list[Scenario]:
        # The two versions give a reshaped root variable different types, so no one value suits both.
        reshaped = [
            it.block.name for it in self.reach.edited if not it.module and it.block.kind is AddressKind.VARIABLE
        ]
        plan = self.today.of(self.old)
        singles = list(variations(plan, self.upstream, reshaped))
        return singles if self.is_preview else [*singles, *paired_variations(plan, self.upstream, reshaped, singles)]


def _declared_types(plan: Plan, variables: frozenset[InstanceAddress]) -> dict[InstanceAddress, str]:
    blocks = {module.address_of(it): module.declared_block(it) for module, it in vertices_at(plan, variables)}
    return {address: it.attributes["type"].text if "type" in it.attributes else "any" for address, it in blocks.items()}


def vertices_at(plan: Plan, blocks: frozenset[InstanceAddress]) -> list[Vertex]:
    """Those of the blocks that the plan has, in the order in which they are declared."""
    paths = {block.module for block in blocks}
    modules: list[Module] = [module for module in plan.modules if module.path in paths]
    return [(it, address) for it in modules for address in it.definitions.addresses if it.address_of(address) in blocks]
