"""Matches instances whose key changes along with an argument, as when `each.key` is in a `Name` tag.

    for_each   = { web = "10.0.1.0/24" }    # "web" becomes "frontend"
    cidr_block = each.value
    tags       = { Name = each.key }

With a `moved` block this subnet is updated in place, and without one it is destroyed. So the two are paired.
"""

from collections import defaultdict
from collections.abc import Iterator

from tfkeys.compare.evidence import Evidence, changes_in_place, key_evidence
from tfkeys.compare.matching import Candidate, Matcher, Pairs, best_of, is_secret_in, scope_in
from tfkeys.compare.module_instances import Kinship
from tfkeys.compare.naming import fixed_arguments
from tfkeys.compare.shortlists import Shortlists
from tfkeys.config.addresses import AddressKind, InstanceAddress


def rekeyed(matcher: Matcher, pairs: Pairs) -> Pairs:
    """Pair old and new instances of one block whose key has changed along with an updatable argument, where
    that is clear.
    """
    return best_of(_candidates(matcher, pairs), Evidence.NONE)


def _candidates(matcher: Matcher, pairs: Pairs) -> Iterator[Candidate]:
    gone: defaultdict[InstanceAddress, set[InstanceAddress]] = defaultdict(set)
    for origin in matcher.gone:
        if origin not in pairs and origin.block.kind is AddressKind.RESOURCE:
            gone[matcher.moved[origin].without_keys].add(origin)
    shortlists = {block: Shortlists(matcher.prior, origins, {}) for block, origins in gone.items()}
    plan, taken = matcher.assuming(pairs), set(pairs.values())
    for new in matcher.new:
        if new in taken or new.without_keys not in gone or is_secret_in(plan, new):
            continue
        scope = scope_in(plan, new)
        lookalikes = matcher.deployed.like(scope, new, fixed_arguments(scope, new))
        for old in shortlists[new.without_keys].among(lookalikes, scope, new):
            if _gets_one_new_key(matcher.moved[old], new) and changes_in_place(matcher.prior, old, scope, new):
                is_same_element = key_evidence(matcher.prior, old, scope, new, set()) is Evidence.SAME_ELEMENT
                if matcher.modules.kinship(old, new) is not Kinship.STRANGERS:
                    yield Candidate(old, new, Evidence.SAME_ELEMENT if is_same_element else Evidence.NONE)


def _gets_one_new_key(old: InstanceAddress, new: InstanceAddress) -> bool:
    changed = [now for was, now in zip(old.keys, new.keys, strict=True) if was != now]
    return len(changed) == 1 and isinstance(changed[0], str) and not old.has_stand_in
