"""Finds the `moved` blocks that Terraform rejects, which make a plan fail."""

from collections.abc import Collection, Sequence
from enum import Enum

from tfkeys.config.addresses import InstanceAddress
from tfkeys.config.moves import (
    Declarations,
    Move,
    Steps,
    address_at,
    module_instances,
    starts_of,
    statements_in,
    steps_of,
)


class Refusal(Enum):
    STILL_DECLARED = "Terraform refuses a `from` that is still declared"
    AMBIGUOUS = "another `moved` block has the same `from` or the same `to`"
    CYCLE = "the `moved` blocks form a cycle"


class Declared:
    """The instances that one deployment declares, against which its `moved` blocks are checked."""

    def __init__(self, declarations: Declarations, instances: Collection[InstanceAddress]) -> None:
        self._blocks = declarations.blocks
        self._starts = {start for address in instances for start in starts_of(steps_of(address))}
        self.modules = module_instances(map(steps_of, instances))

    def __contains__(self, steps: Steps) -> bool:
        if len(steps) % 2 == 0:
            return steps in self._starts
        # A block with no instances is declared all the same, if its module has this instance.
        in_module = len(steps) == 1 or steps[:-1] in self._starts
        return in_module and address_at(steps).without_keys in self._blocks

    def refused(self, moves: Sequence[Move]) -> dict[Move, Refusal]:
        """Return the `moved` blocks that Terraform rejects, each with the reason.

        Cycles are found by `apply_moves` instead.
        """
        found = {}
        targets: dict[Steps, Steps] = {}
        sources: dict[Steps, Steps] = {}
        for source, target, move, _ in statements_in(moves, self.modules):
            if source in self:
                found[move] = Refusal.STILL_DECLARED
            elif targets.setdefault(source, target) != target or sources.setdefault(target, source) != source:
                found[move] = Refusal.AMBIGUOUS
        return found
