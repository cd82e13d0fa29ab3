"""Finds each deployed instance's "twin": an instance at a new address that a `moved` block would let it become."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from tfkeys.compare.instances import InstanceChanges
from tfkeys.compare.matching import Matcher, Pairs, is_altered
from tfkeys.compare.readers import confirmed_by_readers, disowned, upstream_of
from tfkeys.compare.rekeyed import rekeyed
from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.evaluation.deployed.changes import Action


class Twins(NamedTuple):
    pairs: Pairs
    # By deployed address: the other blocks, without keys, whose moves the pair may rely on.
    relies_on: Mapping[InstanceAddress, Collection[InstanceAddress]]
    # By deployed address, for those with no pair: a new instance that is configured alike.
    lookalikes: Pairs


def twins_in(changes: InstanceChanges) -> Twins:
    """Pair each deployed instance that has lost its address with the new instance that is the same thing, if
    there is one.
    """
    matcher = Matcher(changes)
    gone, pairs = matcher.gone, _found(matcher)
    if strays := disowned(matcher, pairs):
        matcher.gone = [origin for origin in matcher.gone if origin not in strays]
        pairs = _found(matcher)
    plan = matcher.assuming(pairs)
    lookalikes: Pairs = {}
    for candidate in matcher.candidates(gone, matcher.new, pairs):
        lookalikes.setdefault(candidate.old, candidate.new)
    # Such as one whose `replace_triggered_by` fires.
    managed = {old: new for old, new in pairs.items() if new.block.kind is AddressKind.RESOURCE}
    pairs = {old: new for old, new in managed.items() if not is_altered(plan, new, Action.REPLACE)}
    blocks = {address.without_keys for address in pairs.values()}
    relies_on = {
        old: blocks.intersection(upstream_of(plan, new)) for old, new in pairs.items() if old not in matcher.direct
    }
    return Twins(_displaced(matcher, pairs) | pairs, relies_on, lookalikes)


def _found(matcher: Matcher) -> Pairs:
    pairs = matcher.spread({})
    while more := confirmed_by_readers(matcher, pairs) or rekeyed(matcher, pairs):
        pairs = matcher.spread(pairs | more)
    return pairs


def _displaced(matcher: Matcher, pairs: Pairs) -> Pairs:
    """Return the pairs in which the old or the new address stays in use, as in a `count` list whose elements have
    shifted.

    `moved` blocks can keep few of those.
    """
    origins = matcher.origins
    altered = dict.fromkeys(
        address
        for address in matcher.altered(pairs)
        if address.module or address.key != origins[address].key or address.key is not None
    )
    if not altered:
        return {}
    olds, news = [*matcher.gone, *map(origins.__getitem__, altered)], [*matcher.new, *altered]
    found = matcher.best_pairs(olds, news, pairs)
    moving = {old: new for old, new in found.items() if matcher.moved[old] != new}
    return {old: new for old, new in moving.items() if matcher.moved[old] in altered or new in altered}
