"""For every input tried, an apply must do what it did: the same instances, with the same settings."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from tfkeys.compare.comparison import Comparison, compare
from tfkeys.compare.configured import Path, configured_in
from tfkeys.compare.pairing import Instances
from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.config.state import State
from tfkeys.refactor.proof import Refusal
from tfkeys.refactor.proof.imports import require_same_imports
from tfkeys.refactor.proof.scenarios import Change, Scenario
from tfkeys.refactor.proof.trial import Trial
from tfkeys.values.errors import ErrorKind
from tfkeys.values.marks import deep_marks
from tfkeys.values.sameness import Sameness, sameness
from tfkeys.values.value import Value

# With these errors the old code has no instances to compare with, even once everything is known.
_NEVER_PLANNED = (ErrorKind.INVALID_FOR_EACH, ErrorKind.INVALID_COUNT)
# A call is compared only if its module was not analysed, and then stands for the resources in it.
_IN_STATE = (AddressKind.RESOURCE, AddressKind.MODULE)
# These only hand values on, and are compared only when they fail.
_HANDING_ON = (AddressKind.LOCAL, AddressKind.VARIABLE, AddressKind.MODULE)


class Behaviour(NamedTuple):
    """What differs, though no instance does."""

    # With today's inputs, and made-up ids.
    today: Comparison
    # The resources, and the calls of modules that were not analysed, that get other addresses for some inputs.
    rekeyed: frozenset[InstanceAddress]
    # The blocks that had an instance to compare, for some inputs.
    exercised: frozenset[InstanceAddress]
    # Whether some inputs that used to fail for another reason now plan.
    accepts_more: bool
    # The variations that the old code accepts, once its ids are known.
    valid_variations: list[Scenario]


def same_behaviour(trial: Trial, cured: ErrorKind | None) -> Behaviour:
    """Raises Refusal."""
    # Twice, with ids that sort both ways, since nothing may hang on their order.
    todays = [compared(trial, trial.today, cured, descending=descending) for descending in (False, True)]
    for comparison in todays:
        _require_plan_holds(trial, comparison.new)
    today, accepts_more = todays[0], False
    rekeyed, exercised, valid = set(_rekeyed(today, cured)), _working(today.old), []
    for variation in trial.variations:
        scenario = variation._replace(inputs={**trial.today.inputs, **variation.inputs})
        comparison = _comparison(trial, scenario, None, False)
        _require_no_silent_emptying(scenario, today, comparison)
        if _failing(comparison.old) - _failing(today.old):
            accepts_more |= not _failing(comparison.new) - _failing(today.new)
            continue
        valid.append(variation)
        _require_same(trial, scenario, comparison, cured)
        rekeyed.update(_rekeyed(comparison, cured))
        exercised |= _working(comparison.old)
        _require_stable_keys(scenario, today, comparison)
    return Behaviour(today, frozenset(rekeyed), frozenset(exercised), accepts_more, valid)


def compared(
    trial: Trial, scenario: Scenario, cured: ErrorKind | None, state: State | None = None, descending: bool = False
) -> Comparison:
    """Raises Refusal unless the two versions are surely alike."""
    comparison = _comparison(trial, scenario, state, descending)
    _require_same(trial, scenario, comparison, cured)
    return comparison


def never_planned(comparison: Comparison, cured: ErrorKind | None) -> set[InstanceAddress]:
    """The blocks that the error kept from having any instances, or values, to compare."""
    return _failing(comparison.old) if cured in _NEVER_PLANNED else set()


def _comparison(trial: Trial, scenario: Scenario, state: State | None, descending: bool) -> Comparison:
    old, new = scenario.of(trial.old), scenario.of(trial.new)
    return compare(old, new, state=state, blocks=trial.compared, descending=descending)


def _failing(instances: Instances) -> set[InstanceAddress]:
    return {address.without_keys for address, configured in instances.items() if configured.fails}


def _working(instances: Instances) -> set[InstanceAddress]:
    return {address.without_keys for address, configured in instances.items() if not configured.fails}


def _rekeyed(comparison: Comparison, cured: ErrorKind | None) -> Iterator[InstanceAddress]:
    unlisted = never_planned(comparison, cured)
    moved = [*comparison.pairs, *(it for it in comparison.gone if it.without_keys in unlisted)]
    return (address.without_keys for address in moved if address.block.kind in _IN_STATE)


def _require_same(trial: Trial, scenario: Scenario, comparison: Comparison, cured: ErrorKind | None) -> None:
    when, unlisted = f" {scenario.description}".rstrip(), never_planned(comparison, cured)
    for block in _failing(comparison.new) - _failing(comparison.old):
        raise Refusal(f"{block} would fail once its values are known{when}")
    for address, path, answer in comparison.differences():
        if address.without_keys not in unlisted:
            setting = f"{_named(path)} of {address.without_keys}"
            is_certain = answer is Sameness.DIFFERENT
            raise Refusal(
                f"{setting} would change{when}"
                if is_certain
                else f"tfkeys cannot tell whether {setting} would change{when}"
            )
    declared = [{it.without_keys for it in side} for side in (comparison.old, comparison.new)]
    for address in (*comparison.gone, *comparison.added):
        block = address.without_keys
        # Reading a data source more or less changes nothing.
        is_read = block.block.kind is AddressKind.DATA and not all(block in side for side in declared)
        if not (block in unlisted or is_read or (block.block.kind in _HANDING_ON and address not in comparison.new)):
            raise Refusal(f"tfkeys cannot show that {block} keeps the same instances with the same arguments{when}")
    if cured is not ErrorKind.SENSITIVE_KEYS:
        _require_same_secrecy(comparison, unlisted)
    require_same_imports(trial, scenario, comparison)


def _named(path: Path) -> str:
    return ".".join(step for step in path if isinstance(step, str)) or "the value"


def _require_same_secrecy(comparison: Comparison, unlisted: Collection[InstanceAddress]) -> None:
    for old, new in comparison.kept.items():
        for path, value in comparison.old[old].arguments.items() if old.without_keys not in unlisted else ():
            if bool(deep_marks(value)) != bool(deep_marks(comparison.new[new].arguments[path])):
                raise Refusal(f"it would change whether {_named(path)} of {old.without_keys} is sensitive")


def _require_plan_holds(trial: Trial, applied: Instances) -> None:
    """An apply fails if it finds a value other than the one planned, as when a set's order hangs on an id."""
    for address, planned in configured_in(trial.new, trial.reach.values).items():
        is_certain = not address.has_stand_in and not any(path[0] == "repetition" for path in planned.rest)
        if not is_certain or address.block.kind is not AddressKind.RESOURCE:
            continue
        final = applied[address].arguments if address in applied else None
        if final is None or not all(
            _may_become(it, final[path]) for path, it in planned.arguments.items() if path in final
        ):
            raise Refusal(f"the apply could contradict the plan for {address.without_keys}")


def _may_become(planned: Value, final: Value) -> bool:
    if planned.wholly_known:
        return sameness(planned, final) is not Sameness.DIFFERENT
    if planned.unresolved or final.unresolved or "set" in (planned.kind, final.kind):
        return True
    if isinstance(planned.data, dict):
        return all(key in (final.data or ()) and _may_become(it, final.data[key]) for key, it in planned.data.items())
    return len(planned.data) == len(final.data or ()) and all(map(_may_become, planned.data, final.data))


def _require_no_silent_emptying(scenario: Scenario, today: Comparison, other: Comparison) -> None:
    """A root variable that is forgotten must go on failing, and not come to mean "destroy everything"."""
    if scenario.change not in (Change.NULL, Change.SET):
        return
    unset, given = (other, today) if scenario.change is Change.NULL else (today, other)
    newly_plans = _failing(unset.old) - _failing(given.old) and not _failing(unset.new) - _failing(given.new)
    if newly_plans and len(_managed(unset.new)) < len(_managed(given.new)):
        raise Refusal("a root variable that is left unset would destroy the instances, where today it fails the plan")


def _managed(instances: Collection[InstanceAddress]) -> list[InstanceAddress]:
    return [address for address in instances if address.block.kind is AddressKind.RESOURCE]


def _require_stable_keys(scenario: Scenario, today: Comparison, other: Comparison) -> None:
    """An instance that outlives a change of input under its old key must do so under its new one.

    Otherwise one state would fit both inputs, and the `moved` blocks for one would swap instances under the other.
    """
    by_position = {old for old in _managed(today.kept) if _loses_a_position(old, today.kept[old])}
    # Keys that replace positions are meant to follow the elements. If the arguments show those, no state fits both.
    has_other_elements = any(_shows_another_element(old, today.old, other.old) for old in by_position)
    for old in (it for it in _managed(today.kept) if not (has_other_elements and it in by_position)):
        if _is_untouched(old, today.old, other.old) and not _is_untouched(today.kept[old], today.new, other.new):
            raise Refusal(f"under its new keys, {old.without_keys} would be replaced {scenario.description}")


def _loses_a_position(old: InstanceAddress, new: InstanceAddress) -> bool:
    return any(isinstance(was, int) and isinstance(now, str) for was, now in zip(old.keys, new.keys, strict=False))


def _shows_another_element(address: InstanceAddress, before: Instances, after: Instances) -> bool:
    if address not in after or _is_untouched(address, before, after):
        return False
    return any(it is not Sameness.SAME for it in map(sameness, before[address].elements, after[address].elements))


def _is_untouched(address: InstanceAddress, before: Instances, after: Instances) -> bool:
    if address not in after or before[address].arguments.keys() != after[address].arguments.keys():
        return False
    return all(
        sameness(it, after[address].arguments[at]) is Sameness.SAME for at, it in before[address].arguments.items()
    )
