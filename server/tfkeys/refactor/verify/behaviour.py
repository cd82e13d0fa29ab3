"""Checks that after a fix, an apply does what it did before for every input tried: the same instances and settings."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from tfkeys.compare.comparison import Comparison, compare
from tfkeys.compare.configured import Path, configured_in
from tfkeys.compare.pairing import Instances
from tfkeys.config.addresses import STAND_IN, AddressKind, InstanceAddress, Key
from tfkeys.config.state import State
from tfkeys.evaluation.graph import is_resource
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import RootInput
from tfkeys.refactor.model import Unsafe
from tfkeys.refactor.verify.imports import require_same_imports
from tfkeys.refactor.verify.scenarios import InputChange, Scenario
from tfkeys.refactor.verify.trial import Trial, vertices_at
from tfkeys.validation.errors import block_errors, site_errors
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


class TrialOutcome(NamedTuple):
    """What comparing the code before and after a fix showed, such as which blocks get new keys."""

    # With today's inputs, and made-up ids.
    today: Comparison
    # The resources, and the calls of modules that were not analysed, that get other addresses for some inputs.
    rekeyed: frozenset[InstanceAddress]
    # Those of them whose instances planned under other keys, as opposed to not planning at all.
    moved: frozenset[InstanceAddress]
    # The blocks that had an instance to compare, for some inputs.
    exercised: frozenset[InstanceAddress]
    # Whether some inputs that used to fail for another reason now plan.
    accepts_more: bool
    # The variations that the old code accepts, once its ids are known.
    valid_variations: list[Scenario]


def same_behaviour(trial: Trial, cured: ErrorKind | None) -> TrialOutcome:
    """Compare the code before and after a fix with many inputs.

    Raise Unsafe if any instance or setting would differ.
    """
    # Twice, with ids that sort both ways, since nothing may hang on their order.
    todays = [compared(trial, trial.today, cured, descending=descending) for descending in (False, True)]
    for comparison in todays:
        _require_plan_holds(trial, comparison.new)
    today, accepts_more = todays[0], False
    rekeyed, exercised, valid = set(_rekeyed(today, cured)), _working(today.old), []
    moved = set(_rekeyed(today, None))
    for variation in trial.variations:
        scenario = variation._replace(inputs={**trial.today.inputs, **variation.inputs})
        comparison = _comparison(trial, scenario, None, False)
        if not trial.is_for_any_caller:
            _require_no_silent_emptying(scenario, today, comparison)
        if failing_blocks(comparison.old) - failing_blocks(today.old):
            accepts_more |= not failing_blocks(comparison.new) - failing_blocks(today.new)
            continue
        if failing_blocks(comparison.new) - failing_blocks(comparison.old) and _is_rejected(trial, scenario):
            continue
        valid.append(variation)
        _require_same(trial, scenario, comparison, cured)
        rekeyed.update(_rekeyed(comparison, cured))
        moved.update(_rekeyed(comparison, None))
        exercised |= _working(comparison.old)
        _require_stable_keys(scenario, today, comparison)
    return TrialOutcome(today, frozenset(rekeyed), frozenset(moved), frozenset(exercised), accepts_more, valid)


def _is_rejected(trial: Trial, scenario: Scenario) -> bool:
    """Return whether a provider refuses these inputs in the old code already, as it does a null for a required
    argument.
    """
    resources = frozenset(module.address_of(address) for module, address in filter(is_resource, trial.upstream))

    def errors(plan: Plan) -> int:
        vertices = vertices_at(plan, resources)
        return sum(len(block_errors(scope, address)) for module, address in vertices for scope, _ in scopes_of(module))

    return errors(scenario.of(trial.old)) > errors(trial.today.of(trial.old))


def compared(
    trial: Trial, scenario: Scenario, cured: ErrorKind | None, state: State | None = None, descending: bool = False
) -> Comparison:
    """Compare the code before and after a fix with one set of inputs.

    Raise Unsafe unless the two certainly do the same.
    """
    comparison = _comparison(trial, scenario, state, descending)
    _require_same(trial, scenario, comparison, cured)
    return comparison


def require_same_with(trial: Trial, old_inputs: Mapping[str, RootInput], new_inputs: Mapping[str, RootInput]) -> None:
    """Raise Unsafe unless a caller who switches to a module's new input gets the same instances, apart from
    their keys.
    """
    old, new = (Scenario("", {**trial.today.inputs, **inputs}) for inputs in (old_inputs, new_inputs))
    comparison = compare(old.of(trial.old), new.of(trial.new))
    for side in (comparison.old, comparison.new):
        # An output may show the keys, and those are the caller's to choose.
        for output in [address for address in side if address.block.kind is AddressKind.OUTPUT]:
            side[output].arguments.clear()
    if not failing_blocks(comparison.old):
        _require_same(trial, Scenario("for a caller of the new input", {}), comparison, None)


class NeverPlanned:
    """The instances that the error kept from existing, or from having values, so that there is nothing to compare.

    Another instance of the same block, as in another instance of its module, is not among them.
    """

    def __init__(self, comparison: Comparison, cured: ErrorKind | None) -> None:
        self._keys: dict[InstanceAddress, list[tuple[Key, ...]]] = {}
        if cured in _NEVER_PLANNED:
            for address, configured in comparison.old.items():
                if configured.fails:
                    self._keys.setdefault(address.without_keys, []).append(address.keys)
        self.blocks = frozenset(self._keys)

    def __contains__(self, address: InstanceAddress) -> bool:
        return any(
            all(key is STAND_IN or key == other for key, other in zip(keys, address.keys, strict=True))
            for keys in self._keys.get(address.without_keys, ())
        )


def _comparison(trial: Trial, scenario: Scenario, state: State | None, descending: bool) -> Comparison:
    old, new = scenario.of(trial.old), scenario.of(trial.new)
    return compare(
        old, new, state=state, blocks=trial.compared, descending=descending, added_arguments=trial.added_triggers
    )


def failing_blocks(instances: Instances) -> set[InstanceAddress]:
    return {address.without_keys for address, configured in instances.items() if configured.fails}


def _working(instances: Instances) -> set[InstanceAddress]:
    return {address.without_keys for address, configured in instances.items() if not configured.fails}


def _rekeyed(comparison: Comparison, cured: ErrorKind | None) -> Iterator[InstanceAddress]:
    unlisted = NeverPlanned(comparison, cured)
    moved = [*comparison.pairs, *(address for address in comparison.gone if address in unlisted)]
    return (address.without_keys for address in moved if address.block.kind in _IN_STATE)


def _require_same(trial: Trial, scenario: Scenario, comparison: Comparison, cured: ErrorKind | None) -> None:
    when, unlisted = scenario.when, NeverPlanned(comparison, cured)
    for block in failing_blocks(comparison.new) - failing_blocks(comparison.old):
        raise Unsafe(f"After the fix, {block} would fail once its values are known{when}.")
    for address, path, answer in comparison.differences():
        if address not in unlisted:
            setting = f"{_named(path)} of {address.without_keys}"
            if answer is Sameness.DIFFERENT:
                raise Unsafe(f"The fix would change {setting}{when}.")
            raise Unsafe(f"tfkeys cannot tell whether the fix would change {setting}{when}.")
    declared = [{address.without_keys for address in side} for side in (comparison.old, comparison.new)]
    for address in (*comparison.gone, *comparison.added):
        block = address.without_keys
        # Reading a data source more or less changes nothing.
        is_read = block.block.kind is AddressKind.DATA and not all(block in side for side in declared)
        if not (address in unlisted or is_read or (block.block.kind in _HANDING_ON and address not in comparison.new)):
            raise Unsafe(f"tfkeys cannot show that {block} keeps the same instances with the same arguments{when}.")
    _require_same_secrecy(trial, comparison, unlisted, cured)
    require_same_imports(trial, scenario, comparison)


def _named(path: Path) -> str:
    return ".".join(step for step in path if isinstance(step, str)) or "the value"


def _require_same_secrecy(
    trial: Trial, comparison: Comparison, unlisted: NeverPlanned, cured: ErrorKind | None
) -> None:
    """Raise Unsafe if a fix changes whether some argument is sensitive.

    There are two exceptions. A fix for sensitive keys marks the elements in place of the whole, so a value may become
    sensitive. And the neighbours of a sensitive `dynamic` block that is fixed may lose the mark that it gave them.
    """
    is_about_secrecy = cured is ErrorKind.SENSITIVE_KEYS
    failing = (error for error in site_errors(trial.old) if error.kind is cured) if is_about_secrecy else ()
    cured_blocks = {error.scope.address_of(error.address, None) for error in failing}
    for old, new in comparison.kept.items():
        if old in unlisted:
            continue
        for path, value in comparison.old[old].arguments.items():
            was, now = bool(deep_marks(value)), bool(deep_marks(comparison.new[new].arguments[path]))
            is_in_a_cured_block = len(path) > 1 and old.whole_block in cured_blocks
            if was != now and not ((now and is_about_secrecy) or is_in_a_cured_block):
                raise Unsafe(f"The fix would change whether {_named(path)} of {old.without_keys} is sensitive.")


def _require_plan_holds(trial: Trial, applied: Instances) -> None:
    """Raise Unsafe if, after the fix, the apply could find another value than the plan showed, which makes Terraform
    fail.

    That can happen when a set's order depends on an id.
    """
    for address, planned in configured_in(trial.new, trial.reach.values).items():
        is_certain = not address.has_stand_in and not any(path[0] == "repetition" for path in planned.rest)
        if not is_certain or address.block.kind is not AddressKind.RESOURCE:
            continue
        final = applied[address].arguments if address in applied else None
        if final is None or not all(
            _may_become(part, final[path]) for path, part in planned.arguments.items() if path in final
        ):
            raise Unsafe(f"After the fix, the apply could contradict the plan for {address.without_keys}.")


def _may_become(planned: Value, final: Value) -> bool:
    if planned.wholly_known:
        return sameness(planned, final) is not Sameness.DIFFERENT
    if planned.unresolved or final.unresolved or "set" in (planned.kind, final.kind):
        return True
    if isinstance(planned.data, dict):
        return all(
            key in (final.data or ()) and _may_become(part, final.data[key]) for key, part in planned.data.items()
        )
    return len(planned.data) == len(final.data or ()) and all(map(_may_become, planned.data, final.data))


def _require_no_silent_emptying(scenario: Scenario, today: Comparison, other: Comparison) -> None:
    """Raise Unsafe if leaving a root variable unset fails today, but would destroy instances after the fix."""
    if scenario.change not in (InputChange.NULL, InputChange.SET):
        return
    unset, given = (other, today) if scenario.change is InputChange.NULL else (today, other)
    newly_plans = failing_blocks(unset.old) - failing_blocks(given.old) and not failing_blocks(
        unset.new
    ) - failing_blocks(given.new)
    if newly_plans and len(_managed(unset.new)) < len(_managed(given.new)):
        raise Unsafe("Today a plan fails if a root variable is left unset. After the fix, it would destroy instances.")


def _managed(instances: Collection[InstanceAddress]) -> list[InstanceAddress]:
    return [address for address in instances if address.block.kind is AddressKind.RESOURCE]


def _require_stable_keys(scenario: Scenario, today: Comparison, other: Comparison) -> None:
    """Raise Unsafe if changing an input keeps an instance today, but would replace it after the fix.

    Otherwise one state would fit both inputs, and the `moved` blocks for one would swap instances under the other.
    """
    by_position = {old for old in _managed(today.kept) if _loses_a_position(old, today.kept[old])}
    # Keys that replace positions are meant to follow the elements. If the arguments show those, no state fits both.
    has_other_elements = any(_shows_another_element(old, today.old, other.old) for old in by_position)
    for old in (kept for kept in _managed(today.kept) if not (has_other_elements and kept in by_position)):
        if _is_untouched(old, today.old, other.old) and not _is_untouched(today.kept[old], today.new, other.new):
            raise Unsafe(f"Under its new keys, {old.without_keys} would be replaced{scenario.when}. Today it is kept.")


def _loses_a_position(old: InstanceAddress, new: InstanceAddress) -> bool:
    return any(isinstance(was, int) and isinstance(now, str) for was, now in zip(old.keys, new.keys, strict=False))


def _shows_another_element(address: InstanceAddress, before: Instances, after: Instances) -> bool:
    if address not in after or _is_untouched(address, before, after):
        return False
    return any(
        outcome is not Sameness.SAME for outcome in map(sameness, before[address].elements, after[address].elements)
    )


def _is_untouched(address: InstanceAddress, before: Instances, after: Instances) -> bool:
    if address not in after or before[address].arguments.keys() != after[address].arguments.keys():
        return False
    return all(
        sameness(part, after[address].arguments[at]) is Sameness.SAME for at, part in before[address].arguments.items()
    )
