"""Pairing each instance of the old configuration with the one that replaces it."""

import re
from collections.abc import Callable, Mapping

from tfkeys.config.addresses import STAND_IN, Key
from tfkeys.fixes.simulation import Applied, AppliedBlock, FormerKeys, State, with_key
from tfkeys.values.identity import identical
from tfkeys.values.provenance import CauseKind
from tfkeys.values.value import Value

INSTANCE_KEY = re.compile(r'\[(?:\d+|\*|"(?:[^"\\]|\\.)*")\]')
Snapshot = Mapping[str, AppliedBlock]


class Mismatch(Exception):
    """The rewrite would change what is deployed. The message names a block, never a value."""


class Unexplained(Mismatch):
    """The rewrite may be right, but a state has instances whose new keys cannot be told."""


def moves_between(old: Snapshot, new_given: Callable[[FormerKeys], Snapshot], state: State) -> dict[str, str]:
    """The new address of each old instance whose key changes. Raises Mismatch unless all else stays the same."""
    former: dict[str, dict[Key, Key]] = {}
    while True:
        # A block that reads a rekeyed one can be paired only once that one's ids are known again.
        new = new_given(former)
        paired = {
            address: pairs
            for address, block in old.items()
            if address not in former and address in new and _is_rekeyed(block, new[address])
            if (pairs := _paired(block.instances, new[address].instances))
        }
        if not paired:
            break
        former |= paired
    moves: dict[str, str] = {}
    for address, block in old.items():
        if address not in new:
            if "[*]" in address:
                continue
            raise Mismatch(f"{address} would go")
        keys = {was: now for now, was in former.get(address, {}).items()}
        if STAND_IN in block.instances or STAND_IN in new[address].instances:
            moves |= _moves_of_unlisted(block, new[address], state)
            continue
        _require_same(address, block, new[address], keys)
        changed = {was: now for was, now in keys.items() if was != now}
        if changed.keys() & new[address].instances.keys():
            raise Mismatch(f"old and new keys of {address} overlap")
        if changed and _deployed(address, state) - {with_key(address, key) for key in block.instances}:
            raise Unexplained(f"the state has instances of {address} that these inputs do not give")
        moves |= {with_key(address, was): with_key(new[address].address, now) for was, now in changed.items()}
    return moves


def _is_rekeyed(old: AppliedBlock, new: AppliedBlock) -> bool:
    return old.instances.keys() != new.instances.keys() and STAND_IN not in (*old.instances, *new.instances)


def _paired(old: Mapping[Key, Applied], new: Mapping[Key, Applied]) -> dict[Key, Key] | None:
    if len(old) != len(new):
        return None
    pairs: dict[Key, Key] = {}
    left = dict(old)
    # Instances that are configured alike are told apart by their key, then by their element.
    tests: tuple[Callable[[Key, Key], bool], ...] = (
        lambda was, now: was == now,
        lambda was, now: _same_element(old[was].element, new[now].element),
        lambda was, now: True,
    )
    for test in tests:
        for now in [key for key in new if key not in pairs]:
            for was in left:
                if test(was, now) and _same_arguments(old[was], new[now]):
                    pairs[now] = was
                    del left[was]
                    break
    return None if left else pairs


def _same_element(old: Value | None, new: Value | None) -> bool:
    return old is not None and new is not None and not old.unresolved and _same(old, new)


def _require_same(address: str, old: AppliedBlock, new: AppliedBlock, keys: Mapping[Key, Key]) -> None:
    if {keys.get(key, key) for key in old.instances} != new.instances.keys():
        raise Mismatch(f"{address} would have other instances")
    if not all(_same_arguments(it, new.instances[keys.get(key, key)]) for key, it in old.instances.items()):
        raise Mismatch(f"{address} would change")


def _same_arguments(old: Applied, new: Applied) -> bool:
    shared = old.arguments.keys() & new.arguments.keys()
    # An old dynamic block that failed hid the blocks that the new one has.
    hidden = any(value.unresolved for name, value in old.arguments.items() if name not in shared)
    if old.arguments.keys() != new.arguments.keys() and not hidden:
        return False
    return all(_same(old.arguments[name], new.arguments[name]) for name in shared)


def _same(old: Value, new: Value) -> bool:
    """What could not be worked out before is no evidence either way, but nothing may newly fail."""
    if old.unresolved:
        return not (
            new.unresolved and new.data.cause.kind is CauseKind.FAILED and old.data.cause.kind is not CauseKind.FAILED
        )
    if old.wholly_known or new.unresolved:
        return identical(old, new)
    if old.kind != new.kind or new.is_null or len(old.data) != len(new.data):
        return False
    if isinstance(old.data, dict):
        return all(name in new.data and _same(value, new.data[name]) for name, value in old.data.items())
    return all(map(_same, old.data, new.data))


def _deployed(address: str, state: State) -> set[str]:
    """The instances that a state has of a resource or a module call."""
    found = set()
    for instance in state:
        if instance.startswith(f"{address}["):
            key = INSTANCE_KEY.match(instance, len(address))
            found.add(address + (key[0] if key else ""))
    return found


def _moves_of_unlisted(old: AppliedBlock, new: AppliedBlock, state: State) -> dict[str, str]:
    """A block whose instances cannot be listed, such as one that never planned as it is written."""
    if old.instances.keys() == new.instances.keys() and not any(map(_failed, old.instances.values())):
        return {}
    kept = {with_key(new.address, key) for key in new.instances}
    moves = {}
    for instance in _deployed(old.address, state) - kept:
        # It was deployed with `count`, before that became this `for_each`.
        moves[instance] = re.sub(r"\[(\d+)\]$", r'["\1"]', instance)
        if moves[instance] not in kept:
            raise Unexplained(f"the state has instances of {old.address} whose new keys cannot be worked out")
    return moves


def _failed(instance: Applied) -> bool:
    return (
        instance.element is not None
        and instance.element.unresolved
        and instance.element.data.cause.kind is CauseKind.FAILED
    )
