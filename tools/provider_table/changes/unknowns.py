"""Finding the computed attributes that an update in place makes unknown."""

from collections import defaultdict
from collections.abc import Mapping

from tfkeys.providers import schema
from tfkeys.providers.schema import COMPUTED, KEPT, OPAQUE, UNKNOWN
from tools.provider_table.changes.configurations import values_at
from tools.provider_table.changes.planning import EditPlanner, PlannedEdit
from tools.provider_table.samples import Path, Pending


class Unknowns:
    """Watches the computed attributes of one resource type, at any depth outside sets."""

    def __init__(self, planner: EditPlanner) -> None:
        self._planner, outline = planner, planner.outline
        self._computed = [
            path
            for path, field in outline.fields.items()
            if COMPUTED in field.flags and not outline.enclosing_set(path)
        ]
        # By attribute, then by the top-level argument that changed: each outcome that was seen.
        self._seen: dict[Path, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))

    def update(self, group: list[Path], updatable: list[Path]) -> None:
        """Change the updatable arguments of a group, both beside the rest of the group and with little else written."""
        fields = self._planner.outline.fields
        # A computed argument cannot be watched while it is written, so those are changed apart from the others.
        plain = [path for path in updatable if COMPUTED not in fields[path].flags]
        self._update(updatable, group)
        self._update(plain, [path for path in group if COMPUTED not in fields[path].flags])
        self._update(plain, [])
        self._update([path for path in updatable if path not in plain], [])

    def _update(self, paths: list[Path], beside: list[Path]) -> None:
        planner, names = self._planner, list(dict.fromkeys(path[0] for path in paths))
        if not paths:
            return
        before = planner.firsts(beside + paths)
        trial = planner.edit(before, before | planner.seconds(paths))
        is_update = trial is not None and not trial.replacing
        if len(names) > 1 and not (trial and is_update and set(self._outcomes(trial).values()) <= {KEPT}):
            for name in names:
                self._update([path for path in paths if path[0] == name], beside)
        elif trial and is_update:
            self.record(trial, [name for name in names if trial.changes((name,))])

    def record(self, trial: PlannedEdit, changed: list[str]) -> None:
        for attribute, outcome in self._outcomes(trial).items():
            for name in changed:
                self._seen[attribute][name].add(outcome)

    def _outcomes(self, trial: PlannedEdit) -> dict[Path, str]:
        outcomes = {}
        for path in self._computed:
            given, planned = (list(values_at(trial.root, side, path)) for side in (trial.given, trial.planned))
            if given in ([None], [[]]):
                is_unknown = any(isinstance(value, Pending) for value in planned)
                outcomes[path] = UNKNOWN if is_unknown else OPAQUE if trial.changes(path) else KEPT
        return outcomes

    def facts(self) -> dict[Path, schema.Outcome]:
        return {path: _summed_up(outcomes) for path, outcomes in self._seen.items()}


def _summed_up(outcomes: Mapping[str, set[str]]) -> schema.Outcome:
    unknown = sorted(name for name, seen in outcomes.items() if seen == {UNKNOWN})
    varying = sorted(name for name, seen in outcomes.items() if seen not in ({UNKNOWN}, {KEPT}))
    if len(unknown) == len(outcomes):
        return UNKNOWN
    return [schema.AFTER, unknown, varying] if unknown or varying else KEPT
