"""A set of instance addresses in which some keys are not known."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress

from tfkeys.config.addresses import STAND_IN, InstanceAddress, Key

# For each key of an address, whether it is known.
_Known = tuple[bool, ...]


class AddressSet:
    def __init__(self, addresses: Iterable[InstanceAddress]) -> None:
        self._keys: defaultdict[InstanceAddress, defaultdict[_Known, list[tuple[Key, ...]]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for address in addresses:
            self._keys[address.without_keys][_known(address)].append(address.keys)
        self._compared: dict[object, set[tuple[Key, ...]]] = {}

    def may_hold(self, address: InstanceAddress) -> bool:
        """Return whether the set may contain the address.

        A key that is not known matches any key, so `a[*]` matches `a["x"]`.
        """
        block = address.without_keys
        for known, members in self._keys.get(block, {}).items():
            on_both = tuple(one and other for one, other in zip(known, _known(address), strict=True))
            if (block, known, on_both) not in self._compared:
                self._compared[block, known, on_both] = {_only(keys, on_both) for keys in members}
            if _only(address.keys, on_both) in self._compared[block, known, on_both]:
                return True
        return False


def _known(address: InstanceAddress) -> _Known:
    return tuple(key is not STAND_IN for key in address.keys)


def _only(keys: tuple[Key, ...], known: _Known) -> tuple[Key, ...]:
    return tuple(compress(keys, known))
