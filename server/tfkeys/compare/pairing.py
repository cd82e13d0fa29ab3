"""Pairs instances before and after a fix, to verify the fix. Only those that are surely alike are paired.

`tfkeys diff` knows less about an edit, and weighs evidence instead: see `twins` and `matching`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from tfkeys.compare.configured import Configured, Path
from tfkeys.config.addresses import InstanceAddress, ModulePath
from tfkeys.values.terms import fingerprint
from tfkeys.values.value import Value

Instances = Mapping[InstanceAddress, Configured]
# From an old address to a new one.
Pairs = dict[InstanceAddress, InstanceAddress]


def twins(gone: Instances, added: Instances, known: Pairs) -> Pairs:
    """Pair each instance that has gone with a new instance of the same block and arguments.

    `known` has the pairs so far.
    """
    groups: defaultdict[object, tuple[list[InstanceAddress], list[InstanceAddress]]] = defaultdict(lambda: ([], []))
    for side, instances in enumerate((gone, added)):
        for address, configured in instances.items():
            if (arguments := _fingerprint_of(configured.arguments)) is not None and not address.has_stand_in:
                groups[address.without_keys, arguments][side].append(address)
    modules = {old.module: new.module for old, new in known.items()}
    found: Pairs = {}
    # Those that only one can match go first, and show which module instance became which.
    for olds, news in sorted(groups.values(), key=lambda group: max(map(len, group))):
        for old, new in _among_alike(olds, news, gone, added, modules):
            found[old] = new
            modules.setdefault(old.module, new.module)
    return found


def _among_alike(
    olds: list[InstanceAddress],
    news: list[InstanceAddress],
    gone: Instances,
    added: Instances,
    modules: Mapping[ModulePath, ModulePath],
) -> Iterator[tuple[InstanceAddress, InstanceAddress]]:
    """Pair old and new instances that have equal arguments, going by their module, key and element.

    Any left over are equal.
    """
    signs: tuple[Callable[[InstanceAddress, Configured], object], ...] = (
        lambda address, configured: (address.module, _fingerprint_of(configured.rest), _elements(configured)),
        lambda address, configured: (address.module, address.key),
        lambda address, configured: (_fingerprint_of(configured.rest), _elements(configured)),
        lambda address, configured: _elements(configured) or None,
        lambda address, configured: (address.module, _fingerprint_of(configured.rest)),
        lambda address, configured: (_fingerprint_of(configured.rest),),
        lambda address, configured: address.without_keys,
    )
    for sign in signs:
        waiting: defaultdict[object, list[InstanceAddress]] = defaultdict(list)
        for old in olds:
            waiting[sign(old._replace(module=modules.get(old.module, old.module)), gone[old])].append(old)
        waiting.pop(None, None)
        pairs = [(matching.pop(0), new) for new in news if (matching := waiting.get(sign(new, added[new])))]
        yield from pairs
        paired = {address for pair in pairs for address in pair}
        olds, news = (
            [instance for instance in olds if instance not in paired],
            [instance for instance in news if instance not in paired],
        )


def _fingerprint_of(settings: Mapping[Path, Value]) -> object | None:
    prints = {path: fingerprint(value) for path, value in settings.items()}
    return None if None in prints.values() else frozenset(prints.items())


def _elements(configured: Configured) -> tuple[object, ...]:
    return tuple(map(fingerprint, configured.elements))
