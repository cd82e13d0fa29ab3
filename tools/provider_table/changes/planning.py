"""Planning one configuration of a resource on top of the state that another one leaves."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from tfkeys.providers.schema import BlockSchema
from tfkeys.values.types import Type
from tools.provider_table.changes.configurations import (
    Configuration,
    Written,
    applied,
    configuration,
    proposed,
    values_at,
)
from tools.provider_table.changes.outline import Outline, halves
from tools.provider_table.changes.realistic import FORMATS, Values, corrections, leaf_kind, shaped
from tools.provider_table.changes.starting_values import StartingValues
from tools.provider_table.samples import Complaint, Path, Refused, Stalled, has_pending, is_required

_MAX_PLANS, _MAX_STALLS, _MAX_GUESSES = 2000, 3, 120
# A few types nest so deeply that one plan takes a second.
_MAX_SECONDS = 60
_OTHER_PAIRS: dict[str, list[tuple[Any, Any]]] = {"bool": [(False, True)], "number": [(100, 200), (3000, 4000), (0, 1)]}


class ResourceType(Protocol):
    """One resource type of a running provider. Each method raises Refused or Stalled."""

    is_older_sdk: bool

    def plan(
        self, state: Configuration | None, proposed: Configuration, given: Configuration
    ) -> tuple[Configuration, list[Path]]:
        """Return the planned value, and the paths that force a replacement."""

    def complaints(self, given: Configuration) -> list[Complaint]:
        """Return what validation finds wrong."""


class PlannedEdit(NamedTuple):
    """A plan of an edit."""

    root: BlockSchema
    given: Configuration
    state: Configuration
    planned: Configuration
    # The provider may also name arguments that do not change. Terraform disregards those, and so they are left out.
    replacing: list[Path]

    def changes(self, path: Path) -> bool:
        """Whether the plan has another value at this path than the state. Empty and null count as the same."""
        old, new = (
            [value for value in values_at(self.root, side, path) if value not in (None, "", [], {})]
            for side in (self.state, self.planned)
        )
        return has_pending(new) or old != new


class EditPlanner:
    """Plans edits of one resource type, within a budget, and remembers the answers."""

    def __init__(self, outline: Outline, resource: ResourceType) -> None:
        self.outline, self.root = outline, outline.root
        self.values = Values()
        self.types: dict[Path, Type] = {
            path: content for path in outline.arguments if isinstance(content := outline.fields[path].content, Type)
        }
        # What the type insists on beyond its schema. It is written wherever an edit does not say otherwise.
        self.least: dict[Path, Any] = {}
        # Whether states leave the computed arguments empty. A sample in one may hide a change of another argument.
        self.is_sparse = False
        self.last_refusal = Refused("nothing was planned")
        self._resource = resource
        self._states: dict[str, Configuration | Refused] = {}
        self._plans = self._stalls = 0
        self._deadline = time.monotonic() + _MAX_SECONDS
        # By the sample that stood for a computed attribute: a value that the provider can parse instead.
        self._corrections: dict[str, str] = {}

    def firsts(self, paths: list[Path]) -> dict[Path, Any]:
        return {path: self.values.first(path, self.types[path]) for path in paths}

    def seconds(self, paths: list[Path]) -> dict[Path, Any]:
        return {path: self.values.second(path, self.types[path]) for path in paths}

    def prepare(self, starting: StartingValues) -> bool:
        """Learn realistic values, and find a least configuration that plans. Return False if there is none."""

        def complaints() -> list[Complaint]:
            given = configuration(self.root, self.firsts(list(self.types)), self.values)
            found = self._resource.complaints(given)
            if not self.outline.is_huge and not self._resource.is_older_sdk:
                # The plugin framework checks some formats only when it plans.
                try:
                    self._resource.plan(None, given, given)
                except Stalled:
                    raise
                except Refused as refusal:
                    found += [Complaint(refusal.path, str(refusal))] if str(refusal).startswith("Invalid") else []
            return found

        with suppress(Refused):
            self.values.learn(self.types, complaints)
        self.values.pairs |= {path: pair for path, pair in starting.pairs.items() if path in self.types}
        start = self.firsts([path for path in starting.always_written if path in self.types])
        if self._find_least(start):
            return True
        self.is_sparse = True
        return self._find_least(start)

    def edit(self, before: Written, after: Written, drift: Configuration | None = None) -> PlannedEdit | None:
        """Plan `after` on the state that `before` leaves, with `drift` laid over it. Return None if that is refused."""
        return self.plan_between(self.configuration(before), self.configuration(after), drift)

    def plan_between(
        self, before: Configuration, after: Configuration, drift: Configuration | None = None
    ) -> PlannedEdit | None:
        """Do as `edit` does, given two whole configurations."""
        try:
            return self._trial(self._state(before) | (drift or {}), after)
        except Refused as refusal:
            self.last_refusal = refusal
            return None

    def configuration(self, written: Written) -> Configuration:
        return configuration(self.root, {**self.least, **written}, self.values)

    def _state(self, given: Configuration) -> Configuration:
        """Return a state on which the configuration plans no replacement, so that an edit is to blame for one."""
        key = repr((given, self.is_sparse))
        if key not in self._states:
            try:
                self._states[key] = self._settled_state(given)
            except Refused as refusal:
                self._states[key] = refusal
        found = self._states[key]
        if isinstance(found, Refused):
            raise found
        return found

    def accepted_groups(self, paths: list[Path]) -> list[list[Path]]:
        """Split arguments into few groups that plan when written together. Those that never plan are left out."""
        parts = list(self._accepted_parts(paths))
        groups: list[list[Path]] = []
        for part in parts:
            group = next((group for group in groups[:3] if self._accepts(self.firsts(group + part))), None)
            if group is None:
                groups.append(part)
            else:
                group.extend(part)
        return [sorted(group) for group in groups]

    def _accepted_parts(self, paths: list[Path]) -> Iterator[list[Path]]:
        if not paths:
            return
        if self._accepts(self.firsts(paths)):
            yield paths
        elif len(paths) > 1:
            for half in self.split(paths):
                yield from self._accepted_parts(half)
        elif any(self._accepts_pair(paths[0], pair) for pair in self.other_pairs(paths[0])):
            yield paths

    def _accepts_pair(self, path: Path, pair: tuple[Any, Any]) -> bool:
        is_accepted = self._accepts({path: shaped(self.types[path], path[-1], pair, 0)})
        if is_accepted:
            self.values.pairs[path] = pair
        return is_accepted

    def other_pairs(self, path: Path) -> list[tuple[Any, Any]]:
        """Return more values to try, for an argument whose own two were refused or made no difference."""
        kind, choices = leaf_kind(self.types[path]), self.values.choices.get(path, [])
        if len(choices) > 1:
            return list(zip(choices[1:7], choices, strict=False))
        if kind == "string":
            return list(FORMATS.values())
        return _OTHER_PAIRS.get(kind, [])

    def split(self, paths: list[Path]) -> list[list[Path]]:
        """Split a group that was just refused. An argument that the refusal names goes apart from the rest."""
        named = [path for path in paths if path == self.last_refusal.path]
        return [named, [path for path in paths if path not in named]] if named and len(paths) > 1 else halves(paths)

    def _accepts(self, written: Written) -> bool:
        try:
            self._state(self.configuration(written))
        except Refused as refusal:
            self.last_refusal = refusal
            return False
        return True

    def _find_least(self, start: dict[Path, Any]) -> bool:
        """Search outwards from the required arguments. A step that leads to a new refusal has mended the old one."""
        if self._accepts(start):
            self.least = start
            return True
        first_refusal = self.last_refusal
        seen, guesses = {str(first_refusal)}, 0
        stack = [(start, self._mendings(str(first_refusal)))]
        while stack and guesses < _MAX_GUESSES:
            written, mendings = stack[-1]
            mending = next(mendings, None)
            if mending is None:
                stack.pop()
                continue
            guesses += 1
            if self._accepts(written | mending):
                self.least = written | mending
                return True
            if (message := str(self.last_refusal)) not in seen and not mending.keys() & written.keys():
                seen.add(message)
                if not any(path[-1] in message for path in mending):
                    stack.append((written | mending, self._mendings(message)))
        self.last_refusal = first_refusal
        return False

    def _mendings(self, message: str) -> Iterator[dict[Path, Any]]:
        """Yield additions that may cure a refusal, starting with the arguments that its message names."""
        words = set(re.findall(r"\w+", message.lower()))
        required = [path for path in self.types if len(path) == 1 and is_required(self.outline.fields[path])]
        named = [path for path in self.types if words.intersection(path) and len(path) <= 3]
        for path in named[:30]:
            if path not in required:
                yield self.firsts([path])
        yield self.firsts([path for path in named if len(path) == 1 and path not in required])
        for path in sorted(required, key=lambda path: path not in named):
            if path in named or path in self.values.choices:
                for pair in self.other_pairs(path):
                    yield {path: shaped(self.types[path], path[-1], pair, 0)}
        for path in sorted(self.types, key=len)[:50]:
            if path not in required and path not in named:
                yield self.firsts([path])

    def _settled_state(self, given: Configuration) -> Configuration:
        try:
            state = applied(self.root, self._plan(None, given, given)[0], self.is_sparse)
        except Stalled:
            raise
        except Refused:
            # Some checks apply only to a new resource.
            state = applied(self.root, given) | dict.fromkeys(_id_of(given), "sample-id")
        for _ in range(3):
            trial = self._corrected_trial(state, given)
            state = trial.state
            state, before = applied(self.root, trial.planned, self.is_sparse) | _id_of(state), state
            if state == before:
                break
        if trial.replacing:
            raise Refused(f"it is replaced with no change, because of {'.'.join(trial.replacing[0])}")
        return state

    def _corrected_trial(self, state: Configuration, given: Configuration) -> PlannedEdit:
        """Plan on a made-up state. Where the provider cannot parse one of its samples, put in a value that it can."""
        while True:
            try:
                return self._trial(_corrected(state, self._corrections), given)
            except Refused as refusal:
                found = corrections(str(refusal))
                if found.keys() <= self._corrections.keys() or any(repr(sample) in repr(given) for sample in found):
                    raise
                self._corrections |= found

    def _trial(self, state: Configuration, given: Configuration) -> PlannedEdit:
        planned, named = self._plan(state, proposed(self.root, state, given), given)
        trial = PlannedEdit(self.root, given, state, planned, [])
        replacing = {path for path in map(self._known_part, named) if path and trial.changes(path)}
        # The older SDK adds the id to whatever else forces the replacement.
        return trial._replace(replacing=sorted(replacing - {("id",)}))

    def _known_part(self, path: Path) -> Path:
        """Cut off the steps of a path that lead into a plain attribute's value."""
        block = self.root
        for length, name in enumerate(path, 1):
            if name not in block.fields:
                return path[: length - 1]
            content = block.fields[name].content
            if not isinstance(content, BlockSchema):
                return path[:length]
            block = content
        return path

    def _plan(
        self, state: Configuration | None, proposal: Configuration, given: Configuration
    ) -> tuple[Configuration, list[Path]]:
        if self._plans >= _MAX_PLANS or self._stalls >= _MAX_STALLS or time.monotonic() > self._deadline:
            raise Refused("the budget of plans is spent")
        self._plans += 1
        try:
            return self._resource.plan(state, proposal, given)
        except Stalled:
            self._stalls += 1
            raise


def _corrected(value: Any, replacements: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _corrected(item, replacements) for key, item in value.items()}
    if isinstance(value, list):
        return [_corrected(item, replacements) for item in value]
    return replacements.get(value, value) if isinstance(value, str) else value


def _id_of(state: Configuration) -> Configuration:
    return {"id": state["id"]} if "id" in state else {}
