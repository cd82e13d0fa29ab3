"""Finds the new instance that seems to take the place of a destroyed one, after a key change or a rename.

This is weaker than a pair: it does not say that the two are one thing, so it leads to a warning and never to a block.
"""

from collections.abc import Iterator

from tfkeys.compare.instances import InstanceChanges
from tfkeys.config.addresses import InstanceAddress
from tfkeys.evaluation.deployed.presence import conditions_of
from tfkeys.evaluation.moves import declarations_of
from tfkeys.values.provenance import CauseKind
from tfkeys.values.unresolved import first_with
from tfkeys.values.value import HAS_OPAQUE


def successors_in(changes: InstanceChanges, taken: set[InstanceAddress]) -> dict[InstanceAddress, InstanceAddress]:
    """Map each destroyed instance to the new one that seems to take its place, if any.

    By deployed address. `taken` are the new instances that are known to be another deployed one.
    """
    deployed_blocks = {origin.without_keys for origin in changes.prior.addresses}
    declared_blocks = declarations_of(changes.plan).blocks
    moved_to = {move.from_root[1].without_keys for move in declarations_of(changes.plan).moves}
    first_new: dict[object, InstanceAddress] = {}
    for address in changes.new:
        if address not in taken and not address.has_stand_in and not changes.declared[address].conditional_on:
            for mark in _marks_of(address, is_renamed=address.without_keys not in deployed_blocks):
                first_new.setdefault(mark, address)
    found = {}
    for origin, address in changes.gone.items():
        # `moved` blocks that name the real ids cannot be followed without a state.
        if origin.has_stand_in and (address.without_keys in moved_to or not _is_keyed_by_ids(changes, origin)):
            continue
        marks = _marks_of(address, is_renamed=address.without_keys not in declared_blocks)
        if successor := next(filter(None, map(first_new.get, marks)), None):
            found[origin] = successor
    return found


def _marks_of(address: InstanceAddress, is_renamed: bool) -> Iterator[object]:
    """Yield the parts of an address that survive a key change or a rename, from the most telling to the least."""
    if is_renamed:
        yield from ((address.module, address.block.type, address.key), (address.block, address.key))
        yield from ((address.module, address.block.type), address.block)
    else:
        yield from (address.whole_block, (address.without_keys, address.key))


def _is_keyed_by_ids(changes: InstanceChanges, origin: InstanceAddress) -> bool:
    """Return whether a deployed instance was keyed by other resources' ids, which the keys written now will not
    equal.
    """
    conditions = conditions_of(changes.base.instances[origin].scope, origin) if changes.base else []
    missing = first_with(HAS_OPAQUE, [condition.value for condition in conditions])
    return missing is not None and missing.data.cause.origin.kind is CauseKind.EXISTING
