"""To verify a fix: which instance at a new address is an old one. Only those that are surely alike are paired.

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
    """`known` has the pairs so far. A twin is another instance of the same block."""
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
    """Their arguments do not tell them apart, so other signs do. What is left is interchangeable."""
    signs: tuple[Callable[[InstanceAddress, Configured], object], ...] = (
        lambda address, it: (address.module, _fingerprint_of(it.rest), _elements(it)),
        lambda address, it: (address.module, address.key),
        lambda address, it: (_fingerprint_of(it.rest), _elements(it)),
        lambda address, it: _elements(it) or None,
        lambda address, it: (address.module, _fingerprint_of(it.rest)),
        lambda address, it: (_fingerprint_of(it.rest),),
        lambda address, it: address.without_keys,
    )
    for sign in signs:
        waiting: defaultdict[object, list[InstanceAddress]] = defaultdict(list)
        for old in olds:
            waiting[sign(old._replace(module=modules.get(old.module, old.module)), gone[old])].append(old)
        waiting.pop(None, None)
        pairs = [(matching.pop(0), new) for new in news if (matching := waiting.get(sign(new, added[new])))]
        yield from pairs
        paired = {address for pair in pairs for address in pair}
        olds, news = [it for it in olds if it not in paired], [it for it in news if it not in paired]


def _fingerprint_of(settings: Mapping[Path, Value]) -> object | None:
    prints = {path: fingerprint(value) for path, value in settings.items()}
    return None if None in prints.values() else frozenset(prints.items())


def _elements(configured: Configured) -> tuple[object, ...]:
    return tuple(map(fingerprint, configured.elements))
