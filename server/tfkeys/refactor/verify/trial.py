"""Holds the plans of one deployment before and after a proposed fix, for the checks to compare."""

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
    """One deployment's plans before and after a proposed fix, with the inputs to compare them on."""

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
        """Return the blocks that get an argument such as `triggers_replace`, each with that argument's name."""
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
        """Return everything in the old code that the blocks affected by the fix depend on."""
        return list(ancestors(vertices_at(self.old, self.reach.values)))

    @cached_property
    def compared(self) -> frozenset[InstanceAddress]:
        """Return the definitions to compare: those that the fix affects, and the variables they read, whose
        validations matter.
        """
        variables = [
            module.address_of(variable) for module, variable in self.upstream if variable.kind is AddressKind.VARIABLE
        ]
        return self.reach.values.union(variables)

    @cached_property
    def redeclared(self) -> list[InstanceAddress]:
        """Return the variables whose type differs, or that only one version has."""
        edited = frozenset(variable for variable in self.reach.edited if variable.block.kind is AddressKind.VARIABLE)
        before, after = (_declared_types(plan, edited) for plan in (self.old, self.new))
        return [variable for variable in edited if before.get(variable) != after.get(variable)]

    @cached_property
    def retyped(self) -> list[InstanceAddress]:
        """Return the existing variables whose type the fix changes."""
        return list(_declared_types(self.old, frozenset(self.redeclared)))

    @cached_property
    def retyped_inputs(self) -> list[str]:
        """Return the names of the root module's own variables whose type the fix changes."""
        return sorted(variable.block.name for variable in self.retyped if not variable.module)

    @cached_property
    def today(self) -> Scenario:
        return Scenario("", stand_in_inputs(self.old, self.upstream))

    @cached_property
    def variations(self) -> list[Scenario]:
        # The two versions give a reshaped root variable different types, so no one value suits both.
        reshaped = [
            variable.block.name
            for variable in self.reach.edited
            if not variable.module and variable.block.kind is AddressKind.VARIABLE
        ]
        plan = self.today.of(self.old)
        singles = list(variations(plan, self.upstream, reshaped))
        return [*singles, *paired_variations(plan, self.upstream, reshaped, singles)]


def _declared_types(plan: Plan, variables: frozenset[InstanceAddress]) -> dict[InstanceAddress, str]:
    blocks = {
        module.address_of(variable): module.declared_block(variable)
        for module, variable in vertices_at(plan, variables)
    }
    return {
        address: block.attributes["type"].text if "type" in block.attributes else "any"
        for address, block in blocks.items()
    }


def vertices_at(plan: Plan, blocks: frozenset[InstanceAddress]) -> list[Vertex]:
    """Return the module and address of each of these blocks that the plan has, in the order in which they are
    declared.
    """
    paths = {block.module for block in blocks}
    modules: list[Module] = [module for module in plan.modules if module.path in paths]
    return [
        (holder, address)
        for holder in modules
        for address in holder.definitions.addresses
        if holder.address_of(address) in blocks
    ]
