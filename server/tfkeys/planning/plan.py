"""A plan: the instances, errors and gaps of one deployment. Each is worked out when it is first asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import RESOURCE_KINDS, Address, InstanceAddress
from tfkeys.planning import references
from tfkeys.planning.arguments import Argument, arguments_of
from tfkeys.planning.errors import PlanError, site_errors, value_errors
from tfkeys.planning.instances import expansion
from tfkeys.planning.modules import all_modules, scopes_of
from tfkeys.planning.scopes import Module, PlanContext, Scope, Unavailable
from tfkeys.planning.sites import survey
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place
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


class Gap(NamedTuple):
    """A site that could not be decided, or a call whose module could not be analysed."""

    module: Module
    address: Address
    place: Place
    # For a site: its attribute, and the opaque value that leaves it undecided.
    attribute: Attribute | None
    cause: Cause | Unavailable


class Plan(PlanContext):
    def resolve(self, scope: Scope, root: str, steps: Sequence[Node]) -> tuple[Value, int]:
        return references.resolve(scope, root, steps)

    @property
    def modules(self) -> list[Module]:
        """The root and every module that it calls, callers first."""
        return all_modules(self.root.module)

    @property
    def instances(self) -> Iterator[PlannedInstance]:
        """A block whose instances cannot be listed has one, with the key STAND_IN."""
        for module in self.modules:
            addresses = [address for address in module.definitions.addresses if address.kind in RESOURCE_KINDS]
            for scope, condition in scopes_of(module):
                for address in addresses:
                    for key, instance in expansion(scope, address).instances.items():
                        yield PlannedInstance(
                            scope.address_of(address, key), scope, condition or instance.conditional_on
                        )

    @property
    def errors(self) -> tuple[PlanError, ...]:
        """All of them, which takes evaluating every block. `site_errors` takes only what the sites read."""
        return site_errors(self) + value_errors(self)

    @property
    def site_errors(self) -> tuple[PlanError, ...]:
        return site_errors(self)

    @property
    def gaps(self) -> list[Gap]:
        """One for each place, whatever its instances. A site that may fail is here as well as among the errors."""
        found: dict[tuple[Module, Place], Gap] = {}
        for entry in survey(self):
            module = entry.module
            for site in entry.planned:
                if cause := site.verdict.conditional_on or site.conditional_on:
                    place = site.attribute.value_place
                    found[module, place] = Gap(module, site.address, place, site.attribute, cause)
            for call, reason in entry.unavailable:
                place = module.declared_block(call).header_place
                found[module, place] = Gap(module, call, place, None, reason)
        return list(found.values())

    @property
    def site_count(self) -> int:
        return sum(entry.checked for entry in survey(self))
