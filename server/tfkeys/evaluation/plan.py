"""A plan: the modules and instances of one deployment. Each is worked out when it is first asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import RESOURCE_KINDS, InstanceAddress
from tfkeys.evaluation import references
from tfkeys.evaluation.arguments import Argument, arguments_of
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.modules import all_modules, scopes_of
from tfkeys.evaluation.scopes import Module, PlanContext, Scope
from tfkeys.syntax.nodes import Node
from tfkeys.values.provenance import Cause
from tfkeys.values.value import Value


class PlannedInstance(NamedTuple):
    """One instance of a resource, a data source or an ephemeral resource."""

    address: InstanceAddress
    scope: Scope
    # The opaque input that decides whether it exists, if one does.
    conditional_on: Cause | None

    def arguments(self) -> Iterator[Argument]:
        return arguments_of(self.scope, self.address.block, self.address.key)


class Plan(PlanContext):
    def resolve(self, scope: Scope, root: str, steps: Sequence[Node]) -> tuple[Value, int]:
        return references.resolve(scope, root, steps)

    @property
    def modules(self) -> list[Module]:
        """Return the root and every module that it calls, callers first."""
        return all_modules(self.root.module)

    @property
    def instances(self) -> Iterator[PlannedInstance]:
        """Yield every instance of every resource, data source and ephemeral resource in the plan.

        A block whose instances cannot be listed yields one, with the key STAND_IN.
        """
        for module in self.modules:
            addresses = [address for address in module.definitions.addresses if address.kind in RESOURCE_KINDS]
            for scope, condition in scopes_of(module):
                for address in addresses:
                    for key, instance in expansion(scope, address).instances.items():
                        yield PlannedInstance(
                            scope.address_of(address, key), scope, condition or instance.conditional_on
                        )
