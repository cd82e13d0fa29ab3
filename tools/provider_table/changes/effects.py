"""Finding what an edit of each argument and nested block does: a replacement, an update in place, or nothing.

Many arguments are edited in one plan, which names those that force a replacement. An argument only ever counts as
updated in place on the evidence of a plan that replaces nothing at all.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from tfkeys.providers import schema
from tfkeys.providers.schema import (
    BY_CONTENT,
    IGNORED,
    IN_PLACE,
    ON_ADD,
    ON_CHANGE,
    ON_REMOVE,
    ON_UNKNOWN,
    REPLACES,
    VARIES,
    Field,
)
from tfkeys.values.types import STRING
from tools.provider_table.changes.configurations import Written, values_at
from tools.provider_table.changes.outline import halves, is_within
from tools.provider_table.changes.planning import EditPlanner, PlannedEdit
from tools.provider_table.changes.realistic import Pair, shaped
from tools.provider_table.samples import Path, Pending, is_required

Facts = dict[Path, dict[str, schema.Outcome]]
# Gives what is written before and after an edit of some arguments.
Edit = Callable[[list[Path]], tuple[Written, Written]]

_MAX_SETTINGS = 24


class Effects:
    """Edits every argument and block of one resource type."""

    def __init__(self, planner: EditPlanner, groups: list[list[Path]]) -> None:
        self._planner, self._outline, self._groups = planner, planner.outline, groups
        # By path, then by kind of edit: each effect that was seen.
        self._seen: dict[Path, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._defaults: dict[Path, set[str | int | float]] = defaultdict(set)

    def measure(self) -> Facts:
        for group in self._groups:
            self._edit_arguments(group, {})
        self._edit_blocks()
        self._edit_in_other_settings()
        for path in self._outline.arguments:
            self._edit_alone(path)
        facts = {path: self._argument_facts(path) for path in self._outline.arguments}
        return facts | {path: self._block_facts(path) for path in self._outline.blocks}

    def _edit_arguments(self, group: list[Path], beside: dict[Path, Any]) -> None:
        """Edit a group's arguments while all the others of the group are written."""
        planner = self._planner
        rich = planner.firsts(group) | beside
        optional = [path for path in group if _can_be_left_out(self._outline.fields[path])]

        def without(paths: list[Path]) -> dict[Path, Any]:
            return rich | _left_out(paths)

        self._sort_out(group, ON_CHANGE, lambda paths: (rich, rich | planner.seconds(paths)))
        edit: Edit
        for kind, candidates, edit in (
            (ON_CHANGE, group, lambda paths: (rich | planner.seconds(paths), rich)),
            (ON_UNKNOWN, group, lambda paths: (rich, rich | dict.fromkeys(paths, Pending.ANYTHING))),
            (ON_ADD, optional, lambda paths: (without(paths), rich)),
            (ON_REMOVE, optional, lambda paths: (rich, without(paths))),
        ):
            replacing = {path for path in candidates if REPLACES in self._seen[path][ON_CHANGE]}
            self._sort_out([path for path in candidates if path in replacing], kind, edit)
            self._sort_out([path for path in candidates if path not in replacing], kind, edit)
        # An argument that replaces may have hidden that another does too, so the rest are also edited without those.
        for kind, candidates, edit in (
            (ON_CHANGE, group, partial(self._changing, beside)),
            (ON_ADD, optional, lambda paths: (beside | _left_out(paths), beside | planner.firsts(paths))),
            (ON_REMOVE, optional, lambda paths: (beside | planner.firsts(paths), beside | _left_out(paths))),
        ):
            self._sort_out([path for path in candidates if self._effect(path, kind) == IN_PLACE], kind, edit)

    def _edit_alone(self, path: Path) -> None:
        """Edit an argument with nothing else written, if its neighbours may have hidden or caused its effect."""
        planner, seen = self._planner, self._seen[path]
        if self._effect(path, ON_CHANGE) == REPLACES and self._outline.enclosing_set(path):
            # An element of a set may be replaced whole, which replaces the resource only if it has certain arguments.
            self._sort_out([path], ON_CHANGE, partial(self._changing, {}))
        if not self._is_open(path):
            return
        for pair in (planner.values.pairs.get(path), *planner.other_pairs(path)):
            if self._edit_between(path, pair):
                return
        if not seen[ON_UNKNOWN] - {IGNORED}:
            self._sort_out([path], ON_UNKNOWN, partial(_fixed, planner.firsts([path]), {path: Pending.ANYTHING}))

    def _edit_in_other_settings(self) -> None:
        """Edit what has shown no effect yet beside other choices, such as another type of load balancer."""
        planner = self._planner
        settings: list[dict[Path, Any]] = [{}]
        for path, choices in sorted(planner.values.choices.items(), key=lambda entry: len(entry[0])):
            is_near = any(is_within(other, path[:-1]) and self._is_open(other) for other in self._outline.arguments)
            if is_near and planner.types[path] == STRING:
                settings += [{path: choice} for choice in choices[:6]]
        was_sparse, planner.is_sparse = planner.is_sparse, True
        for beside in settings[:_MAX_SETTINGS]:
            still_open = [path for path in self._outline.arguments if self._is_open(path) and path not in beside]
            self._sort_out(still_open, ON_CHANGE, partial(self._changing, beside))
            if now_shown := [path for path in still_open if not self._is_open(path)]:
                self._edit_arguments(now_shown, beside)
        planner.is_sparse = was_sparse

    def _changing(self, beside: dict[Path, Any], paths: list[Path]) -> tuple[Written, Written]:
        return beside | self._planner.firsts(paths), beside | self._planner.seconds(paths)

    def _is_open(self, path: Path) -> bool:
        """Whether no change of the argument has had an effect so far, although one should."""
        is_write_only = schema.WRITE_ONLY in self._outline.fields[path].flags
        return self._effect(path, ON_CHANGE) in (None, IGNORED) and not is_write_only

    def _edit_between(self, path: Path, pair: Pair | None) -> bool:
        """Change one argument between two values. If that has an effect, try the other edits too and return True."""
        first, second = ({path: shaped(self._planner.types[path], path[-1], pair, side)} for side in (0, 1))
        self._sort_out([path], ON_CHANGE, partial(_fixed, first, second))
        if self._is_open(path):
            return False
        self._sort_out([path], ON_CHANGE, partial(_fixed, second, first))
        self._sort_out([path], ON_UNKNOWN, partial(_fixed, first, {path: Pending.ANYTHING}))
        if _can_be_left_out(self._outline.fields[path]):
            unset = _left_out([path])
            self._sort_out([path], ON_ADD, partial(_fixed, unset, first))
            self._sort_out([path], ON_REMOVE, partial(_fixed, first, unset))
        return True

    def _edit_blocks(self) -> None:
        """Add and remove each block, once with only what it requires and once with all that it takes."""
        for depth in sorted({len(path) for path in self._outline.blocks}):
            blocks = [path for path in self._outline.blocks if len(path) == depth]
            for is_full in (False, True):
                edit = partial(self._adding, is_full)
                self._sort_out(blocks, _block_edit(ON_ADD, is_full), edit)
                self._sort_out(blocks, _block_edit(ON_REMOVE, is_full), lambda paths, edit=edit: edit(paths)[::-1])  # type: ignore[misc]

    def _adding(self, is_full: bool, blocks: list[Path]) -> tuple[Written, Written]:
        depth, wanted = len(blocks[0]), set(blocks)
        inside = max(
            ([path for path in group if path[:depth] in wanted] for group in self._groups), key=len, default=[]
        )
        content = self._planner.firsts(inside) if is_full else {}
        return _left_out(blocks), dict.fromkeys(blocks, True) | content

    def _sort_out(self, paths: list[Path], kind: str, edit: Edit) -> None:
        """Record the edit's effect on each path, planning ever smaller groups until each effect is clear."""
        if not paths:
            return
        trial = self._planner.edit(*edit(paths))
        if trial and kind == ON_ADD:
            self._note_defaults(trial, paths)
        if trial is None:
            parts = self._planner.split(paths)
        elif not trial.replacing:
            parts = []
            for path in paths:
                self._seen[path][kind].add(IN_PLACE if trial.changes(path) else IGNORED)
        else:
            blamed = paths if len(paths) == 1 else [path for path in paths if self._is_named(trial, path, paths)]
            for path in blamed:
                self._seen[path][kind].add(REPLACES)
            parts = [sorted(set(paths).difference(blamed))] if blamed else halves(paths)
        for part in parts:
            self._sort_out(part, kind, edit)

    def _note_defaults(self, trial: PlannedEdit, paths: list[Path]) -> None:
        """The state that is left by a configuration without an argument holds that argument's default."""
        for path in paths:
            if schema.COMPUTED not in self._outline.fields[path].flags:
                found = values_at(trial.root, trial.state, path)
                self._defaults[path].update(value for value in found if isinstance(value, str | int | float))

    def _is_named(self, trial: PlannedEdit, path: Path, edited: list[Path]) -> bool:
        """Whether the plan names this path, something inside it, or a block in which nothing else was edited."""
        if path in trial.replacing or any(is_within(named, path) for named in trial.replacing):
            return True
        around = [named for named in trial.replacing if is_within(path, named)]
        return any(sum(is_within(other, named) for other in edited) == 1 for named in around)

    def _effect(self, path: Path, kind: str) -> str | None:
        """Sum up the planner of one kind of edit. One that was ignored says less than one that had an effect."""
        seen = self._seen[path][kind]
        effects = seen - {IGNORED} or seen
        return VARIES if len(effects) > 1 else next(iter(effects), None)

    def _argument_facts(self, path: Path) -> dict[str, schema.Outcome]:
        if schema.WRITE_ONLY in self._outline.fields[path].flags and self._effect(path, ON_CHANGE) != REPLACES:
            return {ON_CHANGE: IGNORED}
        effects = {kind: self._effect(path, kind) for kind in (ON_CHANGE, ON_UNKNOWN, ON_ADD, ON_REMOVE)}
        # No sample may have counted as another value. The other edits still show what a change would do.
        others = {effects[kind] for kind in (ON_UNKNOWN, ON_ADD, ON_REMOVE)} - {None, IGNORED}
        if effects[ON_CHANGE] in (None, IGNORED):
            if not others:
                return {}
            effects[ON_CHANGE] = others.pop() if len(others) == 1 else VARIES
        defaults = self._defaults[path] - {"", 0}
        if len(defaults) == 1:
            return {ON_CHANGE: str(effects[ON_CHANGE]), schema.DEFAULT: [schema.CONSTANT, *defaults]}
        # Only for a removal is "ignored" a fact. Elsewhere it comes from the sample, which may equal a default.
        return {
            kind: effect
            for kind, effect in effects.items()
            if effect
            and (kind == ON_CHANGE or effect != effects[ON_CHANGE])
            and (effect != IGNORED or kind == ON_REMOVE)
        }

    def _block_facts(self, path: Path) -> dict[str, schema.Outcome]:
        facts: dict[str, schema.Outcome] = {}
        for kind in (ON_ADD, ON_REMOVE):
            bare, full = (self._effect(path, _block_edit(kind, is_full)) for is_full in (False, True))
            if bare == REPLACES:
                facts[kind] = REPLACES
            elif full == IN_PLACE or (full == IGNORED and kind == ON_REMOVE):
                facts[kind] = full
            elif bare:
                facts[kind] = BY_CONTENT
            elif full:
                facts[kind] = VARIES
        return facts


def _left_out(paths: list[Path]) -> dict[Path, Any]:
    """Return what to write so that the arguments are missing, and the blocks around them are there."""
    return {path[:-1]: True for path in paths if len(path) > 1} | dict.fromkeys(paths)


def _fixed(before: Written, after: Written, _: list[Path]) -> tuple[Written, Written]:
    return before, after


def _block_edit(kind: str, is_full: bool) -> str:
    return f"{kind} {'full' if is_full else 'bare'}"


def _can_be_left_out(field: Field) -> bool:
    """Leaving out an argument that has a default is a change to that default, and is not probed apart."""
    return not is_required(field) and field.default is None
