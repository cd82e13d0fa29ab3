"""Planning one resource type in many configurations, to see what the provider does with each field."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from tfkeys.providers.schema import COMPUTED, WHEN_SET, WHEN_UNKNOWN, BlockSchema
from tools.provider_table.facts import Observations
from tools.provider_table.samples import (
    Pending,
    Recipe,
    Refused,
    Sampler,
    Stalled,
    Style,
    has_pending,
    is_required,
    unknown_blocks,
)

Configuration = dict[str, Any]
Plan = Callable[[Configuration], Configuration]

_MAX_PLANS, _MAX_STALLS = 250, 2
# One plan of a type with this many fields takes seconds.
_HUGE, _MAX_HUGE_PLANS = 4000, 4
# These feed computed attributes so often that trying them alone saves searching for them.
_USUAL_CAUSES = ("tags", "labels", "annotations")


def measure(
    root: BlockSchema, plan: Plan, telltales: Mapping[str, str], choices: Mapping[str, Sequence[str]]
) -> BlockSchema:
    """The block with its facts. Raises Refused if no configuration plans."""
    sampler = Sampler(root)
    style, base = _least_configuration(sampler, plan, choices)
    experiment = _Experiment(root, plan, telltales, base)
    for changes in _probes(root, sampler, style):
        experiment.run(changes)
    for name, values in choices.items():
        for value in values:
            experiment.run({name: value})
    return experiment.observations.measured()


def _least_configuration(
    sampler: Sampler, plan: Plan, choices: Mapping[str, Sequence[str]]
) -> tuple[Style, Configuration]:
    """One that plans, and the style of its required arguments. Some types insist on optional ones too."""
    plain, unknown = Style.PLAIN, Style.UNKNOWN
    recipes = [Recipe(plain), Recipe(unknown), Recipe(plain, plain), Recipe(unknown, unknown)]
    recipes += [Recipe(style, style, style, depth) for depth in (0, 1) for style in (plain, unknown)]
    attempts = [(recipe, sampler.configuration(recipe)) for recipe in recipes]
    firsts = {name: values[0] for name, values in choices.items()}
    attempts += [(recipe, given | {n: firsts[n] for n in firsts if given[n]}) for recipe, given in attempts if firsts]
    stalls = 0
    for recipe, given in attempts:
        try:
            plan(given)
        except Refused as refusal:
            stalls += isinstance(refusal, Stalled)
            if stalls == _MAX_STALLS or given is attempts[-1][1]:
                raise
            continue
        for name, bare in sampler.configuration(Recipe(recipe.required)).items():
            if given[name] != bare:
                with suppress(Refused):
                    plan(given | {name: bare})
                    given[name] = bare
        break
    return recipe.required, given


def _size(block: BlockSchema) -> int:
    return sum(_size(field.content) if isinstance(field.content, BlockSchema) else 1 for field in block.fields.values())


def _probes(root: BlockSchema, sampler: Sampler, base: Style) -> Iterator[Configuration]:
    """Changes to the least configuration, the most telling first."""
    deepest = sampler.depth
    plain = sampler.configuration(Recipe(Style.PLAIN, Style.PLAIN, Style.PLAIN, deepest))
    for name, field in root.fields.items():
        # Alone, so that the other optional and computed arguments are seen unset beside it.
        if name in _USUAL_CAUSES or (COMPUTED in field.flags and not isinstance(field.content, BlockSchema)):
            yield {name: plain[name]}
        if name in _USUAL_CAUSES and plain[name] is not None:
            yield {name: Pending.ANYTHING}
    recipes = [
        Recipe(Style.UNKNOWN),
        *(Recipe(base, depth=depth) for depth in range(1, deepest + 1)),
        Recipe(base, Style.PLAIN, None, deepest),
        Recipe(Style.UNKNOWN, Style.UNKNOWN, None, deepest),
        *(Recipe(style, style, style, deepest) for style in (Style.ODD, Style.JSON, Style.PARTIAL, Style.UNKNOWN)),
        Recipe(base, Style.EMPTY, Style.EMPTY),
        Recipe(base, Style.EMPTY, Style.EMPTY, deepest),
    ]
    yield from map(sampler.configuration, dict.fromkeys(recipes))
    yield unknown_blocks(root)


class _Experiment:
    def __init__(
        self,
        root: BlockSchema,
        plan: Plan,
        telltales: Mapping[str, str],
        base: Configuration,
    ) -> None:
        self._root, self._plan, self._base = root, plan, base
        self._base_plan = plan(base)
        self._tried: set[str] = set()
        self._stalls = 0
        self._budget = _MAX_HUGE_PLANS if _size(root) > _HUGE else _MAX_PLANS
        self.observations = Observations(root, telltales)
        self.observations.add(base, self._base_plan, {})

    def run(self, changes: Configuration) -> None:
        """Plan with the changes. If that fails or has an effect that no one change explains, try each half."""
        changes = {name: value for name, value in changes.items() if value != self._base[name]}
        spent = len(self._tried) == self._budget or self._stalls == _MAX_STALLS
        if spent or not changes or repr(changes) in self._tried:
            return
        self._tried.add(repr(changes))
        given = self._base | changes
        try:
            planned = self._plan(given)
        except Refused as refusal:
            self._stalls += isinstance(refusal, Stalled)
            self._halve(changes)
            return
        causes = [(WHEN_UNKNOWN if has_pending(value) else WHEN_SET) + name for name, value in changes.items()]
        affected = [name for name in self._root.fields if self._is_affected(name, given, planned)]
        if len(changes) == 1:
            self.observations.add(given, planned, dict.fromkeys(affected, causes[0]))
            return

        def unexplained() -> list[str]:
            return [name for name in affected if not any(self.observations.has(name, cause) for cause in causes)]

        if unexplained():
            self._halve(changes)
        # One cause can hide another.
        self.run(
            {
                changed: value
                for (changed, value), cause in zip(changes.items(), causes, strict=True)
                if changed in _USUAL_CAUSES or not any(self.observations.has(name, cause) for name in affected)
            }
        )
        # What only several arguments cause together counts against the plain fact.
        self.observations.add(given, planned, dict.fromkeys(set(affected) - set(unexplained())))

    def _halve(self, changes: Configuration) -> None:
        if len(changes) > 1:
            items = list(changes.items())
            self.run(dict(items[: len(items) // 2]))
            self.run(dict(items[len(items) // 2 :]))

    def _is_affected(self, name: str, given: Configuration, planned: Configuration) -> bool:
        """Whether an unset field has gone from known to unknown, or back."""
        field = self._root.fields[name]
        if is_required(field) or given[name] != field.nothing:
            return False
        return isinstance(planned[name], Pending) != isinstance(self._base_plan[name], Pending)
