"""What comparing a batch of probes found."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from tools.differential.engine import EngineCrash, RealEngine
from tools.differential.terms import Term


class Outcome(NamedTuple):
    # Sites or values that the engine gave a verdict on, and how many of them it rejected.
    compared: int
    rejected: int
    # By probe name.
    disagreements: dict[str, str]


Comparison = Callable[[RealEngine, Mapping[str, Term]], Outcome]


def despite_crashes(compare: Comparison) -> Comparison:
    """An engine that crashes gives no verdict at all, so halve the batch until the probe that does it is alone."""

    def halving(engine: RealEngine, probes: Mapping[str, Term]) -> Outcome:
        try:
            return compare(engine, probes)
        except EngineCrash:
            if len(probes) == 1:
                return Outcome(0, 0, {})
        items = list(probes.items())
        first, second = halving(engine, dict(items[::2])), halving(engine, dict(items[1::2]))
        return Outcome(first[0] + second[0], first[1] + second[1], first[2] | second[2])

    return halving
