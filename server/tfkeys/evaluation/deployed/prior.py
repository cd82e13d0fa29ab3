"""Represents the instances that are already deployed when a plan starts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import TYPE_CHECKING

from tfkeys.config.addresses import Address, InstanceAddress
from tfkeys.evaluation.expressions.constraints import Constraint
from tfkeys.values.value import Value

if TYPE_CHECKING:
    from tfkeys.evaluation.deployed.differences import Configuration, Difference
    from tfkeys.evaluation.scopes import PlanContext


class Prior(ABC):
    """What is deployed before a plan: a state, or another revision of the code that is assumed to have been applied.

    Its addresses are those from before any `moved` block.
    """

    # Whether a plan on top of it gives a term to each value that tfkeys lacks, to compare it with the deployed one.
    is_symbolic = False

    @property
    @abstractmethod
    def addresses(self) -> Collection[InstanceAddress]: ...

    @abstractmethod
    def attribute(self, origin: InstanceAddress, name: str, like: Value) -> Value | None:
        """Return a deployed attribute, with the type and marks of `like`. Return None if it is not recorded."""

    def argument(self, origin: InstanceAddress, name: str, like: Value) -> Value | None:
        """Return the value that a deployed instance's argument was given.

        A state has only the attribute of the same name.
        """
        return self.attribute(origin, name, like)

    @abstractmethod
    def differences(self, origin: InstanceAddress, configuration: Configuration) -> list[Difference]: ...

    @abstractmethod
    def inherited_differences(self, origin: InstanceAddress, configuration: Configuration) -> list[Difference]:
        """Return what differs because the `provider` block does, such as `tags_all` after an edit of `default_tags`."""

    @abstractmethod
    def sensitivities(self, origin: InstanceAddress, names: list[str], configuration: Configuration) -> dict[str, bool]:
        """Return whether each of these arguments was sensitive when deployed, leaving out those for which that
        is not recorded.
        """

    @abstractmethod
    def may_have(self, address: InstanceAddress) -> bool:
        """Return whether an instance may be deployed although it is not listed, because some instance keys are
        not known.
        """

    def surely_has(self, origin: InstanceAddress, plan: PlanContext, address: InstanceAddress) -> bool:
        """Return whether `origin` is certainly deployed whenever `plan` declares `address`, whatever the values
        tfkeys lacks.
        """
        return True

    def surely_lacks(self, origin: InstanceAddress, plan: PlanContext, address: InstanceAddress) -> bool:
        """For a block whose keys are not known, return whether at least one of its instances is certainly new."""
        return False

    def has_expression(self, text: str) -> bool:
        """Return whether the deployed code has an argument or a local that is written like this.

        A state has no code.
        """
        return False

    def constraint_of(self, variable: Address) -> Constraint | None:
        """Return the `type` that a root module's variable has in the deployed code. A state has no code."""
        return None

    def is_tainted(self, origin: InstanceAddress) -> bool:
        return False
