"""What a plan starts from: the instances that are deployed already."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from tfkeys.config.addresses import InstanceAddress
from tfkeys.values.value import Value

if TYPE_CHECKING:
    from tfkeys.planning.differences import Configuration, Difference
    from tfkeys.planning.scopes import PlanContext


class Prior(ABC):
    """A state, or another revision taken as applied. Its addresses are those from before any move."""

    # To ask "what if": where some instances go, by deployed address, whatever the `moved` blocks say.
    assumed_moves: Mapping[InstanceAddress, InstanceAddress] = {}
    # The last plan that was put on top of it: as it is in a new environment, and as it is here.
    last_plans: tuple[PlanContext, PlanContext] | None = None

    @property
    @abstractmethod
    def addresses(self) -> Collection[InstanceAddress]: ...

    @abstractmethod
    def attribute(self, origin: InstanceAddress, name: str, like: Value) -> Value | None:
        """A deployed attribute, with the type and marks of `like`. None if it is not recorded."""

    @abstractmethod
    def differences(self, origin: InstanceAddress, configuration: Configuration) -> list[Difference]: ...

    @abstractmethod
    def sensitivities(self, origin: InstanceAddress, names: list[str], configuration: Configuration) -> dict[str, bool]:
        """Whether each deployed argument has a sensitive part, for those that can be held against `configuration`."""

    @abstractmethod
    def may_have(self, address: InstanceAddress) -> bool:
        """Whether an instance that is not among the addresses may be deployed all the same."""

    def surely_has(self, origin: InstanceAddress, plan: PlanContext, address: InstanceAddress) -> bool:
        """False if an opaque value decides whether `origin` is there whenever `plan` declares `address`."""
        return True

    def surely_lacks(self, origin: InstanceAddress, plan: PlanContext, address: InstanceAddress) -> bool:
        """For a stand-in: whether one of the instances that it stands for is new."""
        return False

    def is_tainted(self, origin: InstanceAddress) -> bool:
        return False
