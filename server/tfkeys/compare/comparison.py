"""Compares two versions of one deployment, as if each had been applied."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from tfkeys.compare.applied import as_applied
from tfkeys.compare.configured import Path, configured_in
from tfkeys.compare.pairing import Instances, Pairs, twins
from tfkeys.config.addresses import InstanceAddress
from tfkeys.config.state import State
from tfkeys.evaluation.plan import Plan
from tfkeys.values.sameness import Sameness, sameness


class ValueDifference(NamedTuple):
    # The instance's old address, and the setting that is not surely the same.
    address: InstanceAddress
    path: Path
    sameness: Sameness


class Comparison(NamedTuple):
    old: Instances
    new: Instances
    # The old instances that are at another address now.
    pairs: Pairs

    @property
    def kept(self) -> Pairs:
        """Map each old instance that still exists, at the same address or a new one, to its address now."""
        return {old: new for old in self.old if (new := self.pairs.get(old, old)) in self.new}

    @property
    def gone(self) -> list[InstanceAddress]:
        return [old for old in self.old if self.pairs.get(old, old) not in self.new]

    @property
    def added(self) -> list[InstanceAddress]:
        taken = set(self.kept.values())
        return [new for new in self.new if new not in taken]

    def differences(self) -> Iterator[ValueDifference]:
        for old, new in self.kept.items():
            before, after = self.old[old].settings, self.new[new].settings
            for path in before | after:
                is_on_both = path in before and path in after
                answer = sameness(before[path], after[path]) if is_on_both else Sameness.DIFFERENT
                if answer is not Sameness.SAME:
                    yield ValueDifference(old, path, answer)


def compare(
    old: Plan,
    new: Plan,
    *,
    state: State | None = None,
    blocks: Collection[InstanceAddress] | None = None,
    descending: bool = False,
    added_arguments: Mapping[InstanceAddress, str] = {},
) -> Comparison:
    """Compare two plans of a deployment instance by instance, pairing those that have only moved to a new address.

    `state` uses the addresses of `old`, and `blocks` limits the comparison to some blocks. `added_arguments` has, for
    some blocks, the name of an argument that only `new` has and that is not compared.
    """
    before = configured_in(as_applied(old, state or {}, None, descending), blocks)
    pairs: Pairs = {}
    while True:
        # What reads a moved instance can be paired only once that one has its old id back.
        former = {now: was for was, now in pairs.items()}
        after = configured_in(as_applied(new, state or {}, former, descending), blocks)
        if added_arguments:
            for address, configured in after.items():
                configured.arguments.pop((added_arguments.get(address.without_keys, ""),), None)
        comparison = Comparison(before, after, pairs)
        gone, added = (
            {old_address: before[old_address] for old_address in comparison.gone},
            {new_address: after[new_address] for new_address in comparison.added},
        )
        found = twins(gone, added, pairs)
        if not found:
            return comparison
        pairs = pairs | found
