"""One deployment, before and after a proposal."""

from collections.abc import Collection
from functools import cached_property

from tfkeys.compare.reach import Reach, reach_of
from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.config.deployments import Deployment
from tfkeys.evaluation.graph import Vertex, ancestors
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module
from tfkeys.providers.traits import trigger_argument
from tfkeys.refactor.model import Declared
from tfkeys.refactor.verify.scenarios import Scenario, paired_variations, stand_in_inputs, variations


class Trial:
    def __init__(
        self,
        deployment: Deployment,
        old: Plan,
        new: Plan,
        adds_triggers_to: Collection[Declared],
        is_for_any_caller: bool,
    ) -> None:
        self.deployment = deployment
        self.old = old
        self.new = new
        self._adds_triggers_to = adds_triggers_to
        # Whether the root is a module that stands by itself, so that its variables are what any caller may pass.
        self.is_for_any_caller = is_for_any_caller

    @cached_property
    def added_triggers(self) -> dict[InstanceAddress, str]:
        """The blocks that get an argument such as `triggers_replace`, each with that argument's name."""
        return {
            module.address_of(address): str(trigger_argument(address.type))
            for folder, address in self._adds_triggers_to
            for module in self.new.modules
            if module.folder == folder
        }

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
    def retyped(self) -> list[InstanceAddress]:
        """Those of them that the old code has too."""
        return list(_declared_types(self.old, frozenset(self.redeclared)))

    @cached_property
    def retyped_inputs(self) -> list[str]:
        """The names of the root's own variables among those."""
        return sorted(variable.block.name for variable in self.retyped if not variable.module)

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
        return [*singles, *paired_variations(plan, self.upstream, reshaped, singles)]


def _declared_types(plan: Plan, variables: frozenset[InstanceAddress]) -> dict[InstanceAddress, str]:
    blocks = {module.address_of(it): module.declared_block(it) for module, it in vertices_at(plan, variables)}
    return {address: it.attributes["type"].text if "type" in it.attributes else "any" for address, it in blocks.items()}


def vertices_at(plan: Plan, blocks: frozenset[InstanceAddress]) -> list[Vertex]:
    """Those of the blocks that the plan has, in the order in which they are declared."""
    paths = {block.module for block in blocks}
    modules: list[Module] = [module for module in plan.modules if module.path in paths]
    return [(it, address) for it in modules for address in it.definitions.addresses if it.address_of(address) in blocks]
