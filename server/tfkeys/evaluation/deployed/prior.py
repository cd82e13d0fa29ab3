"""What a plan starts from: the instances that are deployed already."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import TYPE_CHECKING

from tfkeys.config.addresses import InstanceAddress
from tfkeys.values.value import Value

if TYPE_CHECKING:
    from tfkeys.evaluation.deployed.differences import Configuration, Difference
    from tfkeys.evaluation.scopes import PlanContext


class Prior(ABC):
    """A state, or another revision taken as applied. Its addresses are those from before any move."""

    # Whether a plan on top of it gives a term to each value that tfkeys lacks, to compare it with the deployed one.
    is_symbolic = False

    @property
    @abstractmethod
    def addresses(self) -> Collection[InstanceAddress]: ...

    @abstractmethod
    def attribute(self, origin: InstanceAddress, name: str, like: Value) -> Value | None:
        """A deployed attribute, with the type and marks of `like`. None if it is not recorded."""

    def argument(self, origin: InstanceAddress, name: str, like: Value) -> Value | None:
        """What an argument was given, as far as that is recorded. A state has only the attribute of the same name."""
        return self.attribute(origin, name, like)

    @abstractmethod
    def differences(self, origin: InstanceAddress, configuration: Configuration) -> list[Difference]: ...

    @abstractmethod
    def inherited_differences(self, origin: InstanceAddress, configuration: Configuration) -> list[Difference]:
        """What differs because the `provider` block does, such as `tags_all` after an edit of `default_tags`."""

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

    def has_expression(self, text: str) -> bool:
        """Whether the deployed code has an argument or a local that is written like this. A state has no code."""
        return False

    def is_tainted(self, origin: InstanceAddress) -> bool:
        return False
