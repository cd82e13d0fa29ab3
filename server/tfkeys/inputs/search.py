"""Searches for values of a module's other inputs with which an unknown input makes a `for_each` or `count` fail."""

from collections.abc import Generator, Iterator, Sequence
from typing import TypeVar

from tfkeys.config.addresses import call_address
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.memo import Table
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, RootInput, called_module
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.evaluation.worlds import NewEnvironment
from tfkeys.inputs.parts import PROBE, Choice, Choices, Part, Setting, Size, value_for
from tfkeys.inputs.uses import Use
from tfkeys.validation.sites import block_sites
from tfkeys.values.errors import LimitError
from tfkeys.values.types import PRIMITIVES
from tfkeys.values.value import Value

T = TypeVar("T")
# Work that pauses after each plan of a site.
Stepwise = Generator[None, None, T]

MAX_STEPS = 3_000_000
_STEPS_PER_TRIAL = 30
_MAX_BACKTRACKS = 24


def finished(steps: Stepwise[T]) -> T:
    """Run a generator to its end without pausing, and return its result."""
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        result: T = stop.value
        return result


class Trials:
    """A plan of the module whose inputs change from one trial to the next."""

    def __init__(self, plan: Plan, given: dict[str, RootInput], uses: Sequence[Use], waits: bool = False) -> None:
        self.plan = Plan(
            plan.setup, Table(plan.memo), NewEnvironment(caller_waits_for=PROBE if waits else None), plan.workspace
        )
        self._steps = 0
        # Sites that read the same parts get the same trials, so each trial answers for them all.
        self._alike: dict[frozenset[Part | None], list[Use]] = {}
        for use in uses:
            self._alike.setdefault(use.parts, []).append(use)
        self._failing: dict[object, list[Use]] = {}
        variables = {part.lineage[0] for parts in self._alike for part in parts if part}
        self._defaults = {str(part.name): value_for(part, {}) for part in variables if part.required} | given
        # A value that is the same object as last time invalidates nothing.
        self._values: dict[frozenset[tuple[Part, Choice]], Value] = {}

    def fails(self, use: Use, choices: Choices) -> Stepwise[bool]:
        """Return whether a `for_each` or `count` can fail because of the unknown test value in these inputs.

        Raises LimitError.
        """
        key = use.parts, frozenset(choices.items())
        if key not in self._failing:
            if self._steps > MAX_STEPS:
                raise LimitError(f"the trials take more than {MAX_STEPS:,} steps")
            yield
            memo = self.plan.memo
            before = memo.steps
            self.plan.inputs.replace(self.inputs_for(choices))
            try:
                with memo.budget():
                    self._failing[key] = list(filter(self._is_failing, self._alike[use.parts]))
            finally:
                self._steps += memo.steps - before + _STEPS_PER_TRIAL
        return any(other is use for other in self._failing[key])

    def inputs_for(self, choices: Choices) -> dict[str, RootInput]:
        by_variable: dict[Part, list[tuple[Part, Choice]]] = {}
        for part, choice in choices.items():
            by_variable.setdefault(part.lineage[0], []).append((part, choice))
        inputs: dict[str, RootInput] = dict(self._defaults)
        for variable, own in by_variable.items():
            if variable in choices:
                if (key := frozenset(own)) not in self._values:
                    self._values[key] = value_for(variable, choices)
                inputs[str(variable.name)] = self._values[key]
        return inputs

    def _is_failing(self, use: Use) -> bool:
        module = self.plan.root.module
        for step in use.module.path:
            child = called_module(module, call_address(step.name))
            assert isinstance(child, Module)
            module = child
        for scope, _ in scopes_of(module)[:2]:
            if use.kind is SiteKind.DYNAMIC:
                faults = [
                    site.verdict.fault for site in block_sites(scope, use.address) if site.attribute is use.attribute
                ]
            else:
                faults = [expansion(scope, use.address).verdict.fault]
            if any(fault and fault.cause and fault.cause.origin is PROBE for fault in faults):
                return True
        return False


class Search:
    def __init__(self, trials: Trials, use: Use) -> None:
        self._trials = trials
        self._use = use
        read = [part for part in use.guards | use.reads if part]
        self._parts = list(dict.fromkeys(above for part in read for above in part.lineage))
        self._backtracks = 0

    def fails(self, choices: Choices) -> Stepwise[bool]:
        return self._trials.fails(self._use, choices)

    def witness(self, probe: Choices, size: Choices | None = None) -> Stepwise[Choices | None]:
        """Find the fewest other input values under which the test value `probe` makes this `for_each` or
        `count` fail, or None.
        """
        holders = {above: Setting.SAMPLE for part in probe for above in part.lineage[:-1]}
        free = [
            part for part in self._parts if part not in holders and not any(holder in probe for holder in part.lineage)
        ]
        sizes = [
            {part: constant} for part in holders for constant in part.constants.values() if isinstance(constant, Size)
        ]
        for sized in [size] if size else [{}, *sizes]:
            fixed = {**holders, **sized, **probe}
            for start in _starts(free):
                if (yield from self.fails({**start, **fixed})):
                    self._backtracks = 0
                    if (found := (yield from self._settled(start, fixed))) is not None:
                        return {**(yield from self._fewest(found, fixed)), **sized}
        return None

    def _settled(self, choices: Choices, fixed: Choices) -> Stepwise[Choices | None]:
        """Replace each "any value" among the inputs by a real value that keeps the failure.

        Return None if none does.
        """
        part = next((part for part, choice in choices.items() if choice is Setting.OPAQUE), None)
        if part is None:
            return choices
        without = {other: choice for other, choice in choices.items() if other is not part}
        for attempt in [without, *({**without, part: option} for option in part.options())]:
            if (yield from self.fails({**attempt, **fixed})):
                if (found := (yield from self._settled(attempt, fixed))) is not None:
                    return found
                self._backtracks += 1
                if self._backtracks > _MAX_BACKTRACKS:
                    return None
        if part.kind == "bool" or part.constants:
            return None
        # No made-up text suits `startswith(var.name, "x")`, though some text does.
        found = yield from self._settled(without, {**fixed, part: Setting.OPAQUE})
        return None if found is None else {**found, part: Setting.OPAQUE}

    def _fewest(self, choices: Choices, fixed: Choices) -> Stepwise[Choices]:
        for part in list(choices):
            rest = {other: choice for other, choice in choices.items() if part not in other.lineage}
            if part in choices and (yield from self.fails({**rest, **fixed})):
                choices = rest
        return choices


def _starts(free: Sequence[Part]) -> Iterator[Choices]:
    """Yield input sets to start the search from: the defaults, then collections filled, then everything set,
    then flags open.
    """
    collections = {part: Setting.SAMPLE for part in free if part.kind not in PRIMITIVES}
    outermost = {part: choice for part, choice in collections.items() if part.parent is None or part.name is None}
    simple = [part for part in free if part not in collections]
    flags = {part: Setting.OPAQUE for part in simple if part.kind == "bool" or part.constants}
    unheld = [part for part in free if part.parent not in collections]
    seen: list[Choices] = []
    for start in (
        {},
        outermost,
        dict.fromkeys(free, Setting.SAMPLE),
        outermost | flags,
        collections | dict.fromkeys(simple, Setting.OPAQUE),
        dict.fromkeys(unheld, Setting.OPAQUE),
    ):
        if start not in seen:
            seen.append(start)
            yield start
