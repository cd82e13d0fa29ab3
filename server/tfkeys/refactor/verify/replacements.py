"""Checks that an instance keyed by a server's id is still replaced with the server after a fix, where that matters."""

from tfkeys.compare.applied import as_applied
from tfkeys.compare.comparison import Comparison
from tfkeys.compare.configured import Configured, configured_in
from tfkeys.compare.pairing import Pairs
from tfkeys.config.addresses import InstanceAddress
from tfkeys.evaluation.graph import is_resource
from tfkeys.evaluation.plan import Plan
from tfkeys.refactor.model import Unsafe
from tfkeys.refactor.verify.dormant import deciding_instances
from tfkeys.refactor.verify.trial import Trial, vertices_at
from tfkeys.semantics.effects import effect_of_replacement, forcing_arguments
from tfkeys.values.sameness import Sameness, sameness


def lost_replacement(block: object, origin: object, effect: str) -> Unsafe:
    """Return the refusal of a fix after which a block would be updated where today it is replaced."""
    return Unsafe(
        f"Today {block} is replaced along with {origin}, which {effect}. With static keys it would stay. "
        "Put the old key into an argument that forces a replacement, and try again."
    )


def require_same_replacements(trial: Trial, today: Comparison) -> None:
    """Raise Unsafe if an instance that is replaced along with another resource today would no longer be after the fix.

    It replaces each resource behind the old keys in turn, in both versions of the code.
    """
    resources = filter(is_resource, vertices_at(trial.old, trial.reach.values) if today.pairs else ())
    effects = {module.address_of(address): effect_of_replacement(module, address) for module, address in resources}
    if not any(effects.values()):
        return
    rekeyed = vertices_at(trial.old, frozenset(old.without_keys for old in today.pairs))
    origins = filter(is_resource, (above for vertex in rekeyed for above in deciding_instances(*vertex)))
    former = {new: old for old, new in today.pairs.items()}
    before, after = _Replacing(trial, trial.old, {}), _Replacing(trial, trial.new, former)
    for origin in dict.fromkeys(module.address_of(address) for module, address in origins):
        replaced = [old for old in before.along_with(origin) if old in today.kept and effects.get(old.without_keys)]
        still_replaced = after.along_with(origin) if replaced else set()
        for old in sorted(replaced, key=str):
            if today.kept[old] not in still_replaced:
                raise lost_replacement(old.without_keys, origin, str(effects[old.without_keys]))


class _Replacing:
    """One version of the code, as if applied. `former` has the old address of each instance that the edit moves."""

    def __init__(self, trial: Trial, plan: Plan, former: Pairs) -> None:
        self._plan, self._former, self._blocks = trial.today.of(plan), former, trial.reach.values
        self._applied = configured_in(as_applied(self._plan, {}, former), self._blocks)
        self._forcing = {
            module.address_of(address): {"replace_triggered_by", *forcing_arguments(module, address)}
            for module, address in filter(is_resource, vertices_at(plan, self._blocks))
        }

    def along_with(self, origin: InstanceAddress) -> set[InstanceAddress]:
        """Return the instances that are replaced when a block is: its own, and all whose key or forcing
        argument has its ids.
        """
        replaced = set(configured_in(as_applied(self._plan, {}, self._former), [origin]))
        while True:
            # An id is made up from the address that the instance is taken to have had.
            anew = {address: address._replace(key=f"{address.key}, replaced") for address in replaced}
            now = configured_in(as_applied(self._plan, {}, self._former | anew), self._blocks)
            more = {
                address
                for address, was in self._applied.items()
                if address not in replaced and (forcing := self._forcing.get(address.without_keys))
                if address not in now or _differs_in(forcing, was, now[address])
            }
            if not more:
                return replaced
            replaced |= more


def _differs_in(names: set[str], before: Configured, after: Configured) -> bool:
    return any(
        path not in after.settings or sameness(value, after.settings[path]) is not Sameness.SAME
        for path, value in before.settings.items()
        if ".".join(step for step in path if isinstance(step, str)) in names
    )
