"""What the instances that read it say of one that has no name of its own, such as a `random_id`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, permutations

from tfkeys.compare.evidence import Evidence, is_configured_alike
from tfkeys.compare.matching import Candidate, Matcher, Pairs, best_of, paired_modules, scope_in
from tfkeys.compare.naming import is_generated, naming_arguments
from tfkeys.config.addresses import InstanceAddress
from tfkeys.evaluation.graph import ancestors
from tfkeys.evaluation.plan import Plan

# Each costs a plan of its own. These are all the orders of four instances.
_MAX_ARRANGEMENTS = 24
_MAX_PLANS = 300


def upstream_of(plan: Plan, address: InstanceAddress) -> list[InstanceAddress]:
    """The blocks that it reads, at any remove, without keys."""
    return [module.address_of(it) for module, it in ancestors([(scope_in(plan, address).module, address.block)])][1:]


def _read_by(plan: Plan, readers: Iterable[InstanceAddress]) -> set[InstanceAddress]:
    one_of_each_block = {it.without_keys: it for it in readers}.values()
    return {block for it in one_of_each_block for block in upstream_of(plan, it)}


def disowned(matcher: Matcher, pairs: Pairs) -> set[InstanceAddress]:
    """Those with nothing but their keys for evidence, whose readers are all exchanged for others.

    `alice_password` does not become `bob_password` when the user `alice` goes and the user `bob` comes.
    """
    plan, taken = matcher.assuming(pairs), set(pairs.values())
    nameless = {
        old: new
        for old, new in pairs.items()
        if old.block != new.block and not naming_arguments(scope_in(plan, new), new)
    }
    lost = [it for it in matcher.gone if it not in pairs]
    if not (nameless and lost):
        return set()
    types = {it.block.type for it in lost}
    read_anew = _read_by(plan, (it for it in matcher.new if it not in taken and it.block.type in types))
    still_read = _read_by(plan, [*taken, *matcher.staying])
    base = matcher.changes.base
    was_read = _read_by(base.plan, lost) if base else {it.without_keys for it in nameless}
    return {
        old
        for old, new in nameless.items()
        if new.without_keys in read_anew - still_read and old.without_keys in was_read
    }


def confirmed_by_readers(matcher: Matcher, pairs: Pairs) -> Pairs:
    """The pairs without which a reader would change. Each way to pair them is tried, to see which readers it suits."""
    plan, taken = matcher.assuming(pairs), set(pairs.values())
    candidates = list(matcher.candidates(matcher.gone, matcher.new, pairs))
    if not candidates or len(matcher.plans) > _MAX_PLANS:
        return {}
    altered = matcher.altered(pairs)
    read = _read_by(plan, [*altered, *(it for it in matcher.new if it not in taken)])
    candidates = [it for it in candidates if it.new.without_keys in read]
    trials = [(guess, _suited(matcher, pairs, guess, altered)) for guess in _arrangements(candidates)]
    # A reader that has another twin under another arrangement only follows the guess.
    seen = {pair for _, readers in trials for pair in readers.items()}
    of_old, of_new = Counter(old for old, _ in seen), Counter(new for _, new in seen)
    found: set[tuple[InstanceAddress, InstanceAddress]] = set()
    heard: set[InstanceAddress] = set()
    for guess, readers in trials:
        witnesses = {
            old: new
            for old, new in readers.items()
            if of_old[old] == of_new[new] == 1 and old not in heard and _is_known_anyway(matcher, pairs, old, new)
        }
        heard.update(witnesses)
        found.update(_needed(matcher, pairs, guess, witnesses))
    of_old, of_new = Counter(old for old, _ in found), Counter(new for _, new in found)
    return {old: new for old, new in sorted(found, key=str) if of_old[old] == of_new[new] == 1}


def _arrangements(candidates: Sequence[Candidate]) -> list[Pairs]:
    """The likeliest first. Then the rotations, which between them try every pair, and then the other orders."""
    olds_of, groups = defaultdict(list), defaultdict(list)
    for it in candidates:
        olds_of[it.new].append(it.old)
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
    return list({frozenset(it.items()): it for it in every if it}.values())


def _suited(matcher: Matcher, pairs: Pairs, guess: Pairs, altered: Sequence[InstanceAddress]) -> Pairs:
    """The readers that a guess leaves unchanged, at their own address or at a new one."""
    assumed = matcher.spread(pairs | guess)
    plan = matcher.assuming(assumed)
    deployed = {matcher.origins[it]: it for it in altered}
    staying = {
        old: it for old, it in deployed.items() if is_configured_alike(matcher.prior, old, scope_in(plan, it), it)
    }
    return staying | {old: new for old, new in assumed.items() if old not in pairs and old not in guess}


def _is_known_anyway(matcher: Matcher, pairs: Pairs, old: InstanceAddress, new: InstanceAddress) -> bool:
    """Whether a reader has evidence of its own, besides the id that the guess gives it."""
    scope = scope_in(matcher.assuming(pairs), new)
    return matcher.moved[old] == new or matcher.evidence(old, scope, new, paired_modules(pairs)) > Evidence.NONE


def _needed(
    matcher: Matcher, pairs: Pairs, guess: Pairs, witnesses: Pairs
) -> Iterator[tuple[InstanceAddress, InstanceAddress]]:
    assumed = matcher.spread(pairs | guess) if witnesses else {}
    for origin, address in guess.items() if witnesses else ():
        if _is_rotation(origin, address) or len(matcher.plans) > _MAX_PLANS:
            continue
        plan = matcher.assuming({old: new for old, new in assumed.items() if old != origin})
        if not all(is_configured_alike(matcher.prior, old, scope_in(plan, new), new) for old, new in witnesses.items()):
            yield origin, address


def _is_rotation(origin: InstanceAddress, address: InstanceAddress) -> bool:
    """People give a secret a new key in order to get a new one, and its readers are then meant to change."""
    is_rekeyed = isinstance(origin.key, str) and isinstance(address.key, str) and origin.key != address.key
    return is_rekeyed and is_generated(origin)
