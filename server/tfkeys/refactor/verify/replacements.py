"""An instance whose key was a server's id was replaced along with the server. Where that matters, it still must be."""

from tfkeys.compare.applied import as_applied
from tfkeys.compare.comparison import Comparison
from tfkeys.compare.configured import Configured, configured_in
from tfkeys.config.addresses import InstanceAddress
from tfkeys.evaluation.graph import Vertex, is_resource
from tfkeys.refactor.model import Unsafe
from tfkeys.refactor.verify.dormant import deciding_instances
from tfkeys.refactor.verify.trial import Trial, vertices_at
from tfkeys.semantics.effects import effect_of_replacement, forcing_arguments
from tfkeys.values.sameness import Sameness, sameness


def lost_replacement(block: object, effect: str) -> Unsafe:
    return Unsafe(
        f"Today {block} is replaced whenever its key changes, which {effect}. With a static key it would only be "
        "updated. Put the old key into an argument that forces a replacement, and try again."
    )


def require_same_replacements(trial: Trial, today: Comparison) -> None:
    """Gives each resource behind the old keys new ids in turn, and looks at which instances are replaced."""
    for vertex in filter(is_resource, vertices_at(trial.old, frozenset(old.without_keys for old in today.pairs))):
        if effect := effect_of_replacement(*vertex):
            for module, origin in filter(is_resource, deciding_instances(*vertex)):
                if _outlives(trial, today, vertex, module.address_of(origin)):
                    raise lost_replacement(vertex[0].address_of(vertex[1]), effect)


def _outlives(trial: Trial, today: Comparison, vertex: Vertex, origin: InstanceAddress) -> bool:
    """Whether some instance of a block is replaced along with the origin before the edit, and not after it."""
    block, old_plan, new_plan = vertex[0].address_of(vertex[1]), trial.today.of(trial.old), trial.today.of(trial.new)
    # An id is made up from the address that the instance is taken to have had.
    replaced = {old: old._replace(key=f"{old.key} again") for old in configured_in(as_applied(old_plan, {}), [origin])}
    old_after = configured_in(as_applied(old_plan, {}, replaced), [block])
    former = {new: old for old, new in today.pairs.items()}
    former_after = former | {today.pairs.get(old, old): again for old, again in replaced.items()}
    new_before, new_after = (configured_in(as_applied(new_plan, {}, was), [block]) for was in (former, former_after))
    forcing = {"replace_triggered_by"}
    for module, address in vertices_at(trial.new, frozenset([block])):
        forcing.update(forcing_arguments(module, address))
    return any(
        new in new_before and new in new_after and not _differs_in(forcing, new_before[new], new_after[new])
        for old, new in today.pairs.items()
        if old.without_keys == block and old not in old_after
    )


def _differs_in(names: set[str], before: Configured, after: Configured) -> bool:
    return any(
        path not in after.settings or sameness(value, after.settings[path]) is not Sameness.SAME
        for path, value in before.settings.items()
        if ".".join(step for step in path if isinstance(step, str)) in names
    )
