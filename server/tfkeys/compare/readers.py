"""Pairs a moved instance that has no name of its own, such as a `random_id`, by looking at the resources that
read it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, permutations

from tfkeys.compare.evidence import Evidence, has_own_arguments, is_configured_alike
from tfkeys.compare.matching import Candidate, Matcher, Pairs, best_of, is_secret_in, paired_modules, scope_in
from tfkeys.compare.naming import is_generated, leaves_of, naming_arguments
from tfkeys.compare.shortlists import FEW
from tfkeys.config.addresses import InstanceAddress
from tfkeys.evaluation.deployed.changes import configuration_of
from tfkeys.evaluation.graph import ancestors
from tfkeys.evaluation.plan import Plan
from tfkeys.values.provenance import CauseKind
from tfkeys.values.value import HAS_UNKNOWN, Value

# Each costs a plan of its own. These are all the orders of four instances.
_MAX_ARRANGEMENTS = 24
_MAX_PLANS = 300


def upstream_of(plan: Plan, address: InstanceAddress) -> list[InstanceAddress]:
    """Return the blocks that an instance depends on, directly or not, as addresses without keys."""
    return [module.address_of(block) for module, block in ancestors([(scope_in(plan, address).module, address.block)])][
        1:
    ]


def _read_by(plan: Plan, readers: Iterable[InstanceAddress]) -> set[InstanceAddress]:
    one_of_each_block = {reader.without_keys: reader for reader in readers}.values()
    return {block for reader in one_of_each_block for block in upstream_of(plan, reader)}


def disowned(matcher: Matcher, pairs: Pairs) -> set[InstanceAddress]:
    """Return the old instances that should be unpaired again, because they have no name and all their readers are
    replaced.

    `alice_password` does not become `bob_password` when the user `alice` goes and the user `bob` comes.
    """
    plan, taken = matcher.assuming(pairs), set(pairs.values())
    nameless = {
        old: new
        for old, new in pairs.items()
        if old.block != new.block and not naming_arguments(scope_in(plan, new), new)
    }
    lost = [origin for origin in matcher.gone if origin not in pairs]
    if not (nameless and lost):
        return set()
    types = {origin.block.type for origin in lost}
    read_anew = _read_by(
        plan, (address for address in matcher.new if address not in taken and address.block.type in types)
    )
    still_read = _read_by(plan, [*taken, *matcher.staying])
    base = matcher.changes.base
    was_read = _read_by(base.plan, lost) if base else {origin.without_keys for origin in nameless}
    return {
        old
        for old, new in nameless.items()
        if new.without_keys in read_anew - still_read and old.without_keys in was_read
    }


def confirmed_by_readers(matcher: Matcher, pairs: Pairs) -> Pairs:
    """Return more pairs of old and new instances: those without which a resource that reads them would change.

    Each way of pairing them is tried, to see which readers it leaves unchanged.
    """
    plan, taken = matcher.assuming(pairs), set(pairs.values())
    unpaired = [address for address in matcher.new if address not in taken]
    if not unpaired or all(origin in pairs for origin in matcher.gone) or len(matcher.plans) > _MAX_PLANS:
        return {}
    altered = matcher.altered(pairs)
    read = _read_by(plan, [*altered, *unpaired])
    candidates = list(matcher.candidates(matcher.gone, [new for new in unpaired if new.without_keys in read], pairs))
    witnesses, trials = _Witnesses(matcher, pairs), []
    for guess in filter(None, [_traced(matcher, pairs, altered), *_arrangements(candidates)]):
        readers = _suited(matcher, pairs, guess, altered)
        conclusive = {old: new for old, new in readers.items() if witnesses.is_conclusive(old, new)}
        if confirmed := _needed(matcher, pairs, guess, conclusive):
            return confirmed
        trials.append((guess, readers))
    # A reader that has another twin under another arrangement only follows the guess.
    seen = {pair for _, readers in trials for pair in readers.items()}
    of_old, of_new = Counter(old for old, _ in seen), Counter(new for _, new in seen)
    found: set[tuple[InstanceAddress, InstanceAddress]] = set()
    heard: set[InstanceAddress] = set()
    for guess, readers in trials:
        steady = {
            old: new
            for old, new in readers.items()
            if of_old[old] == of_new[new] == 1 and old not in heard and witnesses.has_own_evidence(old, new)
        }
        heard.update(steady)
        found.update(pair for pair in _needed(matcher, pairs, guess, steady).items() if not is_secret_in(plan, pair[1]))
    return _one_to_one(found)


class _Witnesses:
    """Judges whether a reader that stays unchanged under a guessed pairing is real evidence for that guess."""

    def __init__(self, matcher: Matcher, pairs: Pairs) -> None:
        self._matcher = matcher
        self._plan = matcher.assuming(pairs)
        self._modules = paired_modules(pairs)

    def has_own_evidence(self, old: InstanceAddress, new: InstanceAddress) -> bool:
        """Return whether a reader is known to be the same old instance for some other reason than the guess
        that is being tested.
        """
        scope = scope_in(self._plan, new)
        return self._matcher.moved[old] == new or self._matcher.evidence(old, scope, new, self._modules) > Evidence.NONE

    def is_conclusive(self, old: InstanceAddress, new: InstanceAddress) -> bool:
        """Return whether a reader keeps its address or its own name.

        Only such a reader can confirm that a secret has moved.
        """
        if self._matcher.moved[old] == new:
            return True
        scope = scope_in(self._plan, new)
        is_named = has_own_arguments(old, scope, new) or (old.keys == new.keys and naming_arguments(scope, new))
        return bool(is_named) and self.has_own_evidence(old, new)


def _one_to_one(pairs: set[tuple[InstanceAddress, InstanceAddress]]) -> Pairs:
    of_old, of_new = Counter(old for old, _ in pairs), Counter(new for _, new in pairs)
    return {old: new for old, new in sorted(pairs, key=str) if of_old[old] == of_new[new] == 1}


def _traced(matcher: Matcher, pairs: Pairs, altered: Sequence[InstanceAddress]) -> Pairs:
    """Guess pairs from the readers that keep their address: if one read the old A and now reads the new B, B
    may be A.
    """
    plan, free = matcher.assuming(pairs), set(matcher.gone) - pairs.keys()
    unpaired = set(matcher.new) - set(pairs.values())
    found: set[tuple[InstanceAddress, InstanceAddress]] = set()
    for reader in altered:
        for name, value in _unknown_arguments(plan, reader):
            deployed = matcher.prior.argument(matcher.origins[reader], name, value)
            olds = [source for source in _sources_of(deployed) if source in free] if deployed else []
            news = [source for source in _sources_of(value) if source in unpaired]
            found.update(zip(olds, news, strict=False))
    guess = _one_to_one({(old, new) for old, new in found if old.block.type == new.block.type})
    return {old: new for old, new in guess.items() if is_configured_alike(matcher.prior, old, scope_in(plan, new), new)}


def _unknown_arguments(plan: Plan, reader: InstanceAddress) -> Iterator[tuple[str, Value]]:
    configuration = configuration_of(scope_in(plan, reader), reader.block, reader.key)
    written = ((name, configuration.written(name)) for name in configuration.names if not configuration.ignores(name))
    return ((name, value) for name, value in written if value.flags & HAS_UNKNOWN)


def _sources_of(value: Value) -> Iterator[InstanceAddress]:
    """Yield, for each missing part of a value, the resource instance whose computed attribute it comes from."""
    for part in leaves_of(value):
        origin = part.data.cause.origin if part.unresolved else None
        if origin and origin.subject and origin.kind in (CauseKind.COMPUTED, CauseKind.EXISTING):
            yield origin.subject._replace(key=origin.key)


def _arrangements(candidates: Sequence[Candidate]) -> list[Pairs]:
    """Return some ways to pair old and new instances that look alike, the likeliest first.

    Rotations come next, which between them try every pair, and then the other orders.
    """
    olds_of, groups = defaultdict(list), defaultdict(list)
    for candidate in candidates:
        olds_of[candidate.new].append(candidate.old)
    for new, olds in olds_of.items():
        groups[tuple(olds)].append(new)
    found = [Pairs() for _ in range(_MAX_ARRANGEMENTS)]
    for alike, news in groups.items():
        size = max(len(alike), len(news))
        rotations = [tuple((at + shift) % size for at in range(size)) for shift in range(min(size, _MAX_ARRANGEMENTS))]
        orders = list(dict.fromkeys(chain(rotations, islice(permutations(range(size)), _MAX_ARRANGEMENTS))))
        for number, guess in enumerate(found):
            order = orders[number % len(orders)]
            guess.update({old: news[at] for old, at in zip(alike, order, strict=False) if at < len(news)})
    every = [best_of(iter(candidates), Evidence.NONE), *found]
    return list({frozenset(arrangement.items()): arrangement for arrangement in every if arrangement}.values())


def _suited(matcher: Matcher, pairs: Pairs, guess: Pairs, altered: Sequence[InstanceAddress]) -> Pairs:
    """Return the readers that would stay unchanged under a guessed pairing, by their old and new addresses."""
    assumed = matcher.spread(pairs | guess)
    plan = matcher.assuming(assumed)
    deployed = {matcher.origins[address]: address for address in altered}
    staying = {
        old: address
        for old, address in deployed.items()
        if is_configured_alike(matcher.prior, old, scope_in(plan, address), address)
    }
    return staying | {old: new for old, new in assumed.items() if old not in pairs and old not in guess}


def _needed(matcher: Matcher, pairs: Pairs, guess: Pairs, witnesses: Pairs) -> Pairs:
    """Return those pairs of a guess that are really needed, because without them one of the `witnesses` would
    change.
    """
    if not witnesses:
        return {}
    without_guess = matcher.assuming(pairs)
    values = (value for reader in witnesses.values() for _, value in _unknown_arguments(without_guess, reader))
    read = {source for value in values for source in _sources_of(value)}
    possible = {old: new for old, new in guess.items() if not _is_rotation(old, new)}
    found = {old: new for old, new in possible.items() if new in read}
    # A string that is made from several ids names only the first, so each of the rest is taken away in turn.
    upstream = _read_by(without_guess, witnesses.values())
    rest = [old for old, new in possible.items() if old not in found and new.without_keys in upstream]
    assumed = matcher.spread(pairs | guess)
    if len(matcher.plans) <= _MAX_PLANS:
        for origin in rest[:FEW]:
            plan = matcher.assuming({old: new for old, new in assumed.items() if old != origin})
            if not all(
                is_configured_alike(matcher.prior, old, scope_in(plan, new), new) for old, new in witnesses.items()
            ):
                found[origin] = guess[origin]
    return found


def _is_rotation(origin: InstanceAddress, address: InstanceAddress) -> bool:
    """Return whether a generated value has a new string key, which people give a secret on purpose in order to
    rotate it.
    """
    is_rekeyed = isinstance(origin.key, str) and isinstance(address.key, str) and origin.key != address.key
    return is_rekeyed and is_generated(origin)
