"""Planning edits of an existing resource: which arguments replace it, and what an update leaves unknown."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from tfkeys.providers import schema
from tfkeys.providers.schema import COMPUTED, IN_PLACE, KEPT, ON_CHANGE, ON_UPDATE, REPLACES, UNKNOWN, Block, Field
from tfkeys.values.types import BOOL, STRING
from tools.provider_table import edits
from tools.provider_table.edits import Configuration, Setting
from tools.provider_table.samples import Path, Pending, Refused, Stalled, has_pending, is_required

Create = Callable[[Configuration], Configuration]
# From the state, the proposed state and the configuration, to the plan and the paths that force a replacement.
Update = Callable[[Configuration, Configuration, Configuration], tuple[Configuration, list[Path]]]
Edit = tuple[Setting, Setting]

_CHANGE, _TO_UNKNOWN = (Setting.FIRST, Setting.SECOND), (Setting.FIRST, Setting.UNKNOWN)
_OTHER_EDITS = (
    (Setting.SECOND, Setting.FIRST),
    _TO_UNKNOWN,
    (Setting.LEFT_OUT, Setting.FIRST),
    (Setting.FIRST, Setting.LEFT_OUT),
)
_MAX_PLANS, _MAX_STALLS, _MAX_INSISTED = 160, 2, 40
_IGNORED = "ignored"  # the provider saw no difference between two values


class _Result(NamedTuple):
    given: Configuration
    state: Configuration
    planned: Configuration
    replacing: list[Path]


def measure_updates(root: Block, create: Create, update: Update, choices: Mapping[str, Sequence[str]]) -> Block:
    """The block with its ON_CHANGE and ON_UPDATE facts. What could not be planned gets none."""
    provider = _Provider(root, create, update, choices)
    if not provider.find_least_configuration():
        return root
    verdicts = _Replacements(root, provider).verdicts(choices)
    updates = _update_facts(root, provider, [path for path in edits.arguments(root) if verdicts.get(path) == IN_PLACE])

    def with_facts(field: Field, path: Path) -> Field:
        facts = {key: outcome for key, outcome in field.facts.items() if key not in (ON_CHANGE, ON_UPDATE)}
        facts |= {key: found[path] for key, found in ((ON_CHANGE, verdicts), (ON_UPDATE, updates)) if path in found}
        if isinstance(field.content, Block) and path in provider.blocks:
            inner = {name: with_facts(part, (*path, name)) for name, part in field.content.fields.items()}
            field = field._replace(content=Block(inner))
        return field._replace(facts=facts)

    return Block({name: with_facts(field, (name,)) for name, field in root.fields.items()})


class _Provider:
    """Plans edits of one type, within a budget."""

    def __init__(self, root: Block, create: Create, update: Update, choices: Mapping[str, Sequence[str]]) -> None:
        self._root, self._create, self._update, self._choices = root, create, update, choices
        self._states: dict[str, Configuration] = {}
        self._results: dict[str, _Result | None] = {}
        self._stalls = 0
        self._always: dict[Path, Setting] = {}
        self.blocks = {path[:length] for path in edits.arguments(root) for length in range(1, len(path))}

    def find_least_configuration(self) -> bool:
        """Some types insist on optional arguments. Those are then given wherever an edit does not decide."""
        fields = self._root.fields
        optional = [path for path in edits.arguments(self._root) if not is_required(fields[path[0]])]
        attempts: list[list[Path]] = [[], *([path] for path in optional[:_MAX_INSISTED])]
        if any(self._accepts(paths) for paths in attempts):
            return True
        plain: list[Path] = [path for path in optional if len(path) == 1 and fields[path[0]].content != BOOL]
        if not self._accepts(plain):
            return False
        for path in list(plain):
            if self._accepts(fewer := [other for other in plain if other != path]):
                plain = fewer
        return self._accepts(plain)

    def _accepts(self, always: list[Path]) -> bool:
        self._always, self._results = dict.fromkeys(always, Setting.FIRST), {}
        return self.plan([], _CHANGE) is not None

    def plan(self, paths: Sequence[Path], edit: Edit, **choices: Sequence[str]) -> _Result | None:
        """None if the provider refuses, or the budget is spent."""
        key = repr((paths, edit, choices))
        if key not in self._results and len(self._results) < _MAX_PLANS and self._stalls < _MAX_STALLS:
            listed = {**self._choices, **choices}
            before, after = (
                edits.configuration(self._root, self._always | dict.fromkeys(paths, side), listed) for side in edit
            )
            try:
                state = self._state(before)
                reply = self._update(state, edits.proposed(self._root, state, before, after), after)
                self._results[key] = _Result(after, state, *reply)
            except Refused as refusal:
                self._stalls += isinstance(refusal, Stalled)
                self._results[key] = None
        return self._results.get(key)

    def _state(self, given: Configuration) -> Configuration:
        """A made-up state with which the unchanged configuration replaces nothing, so that an edit is to blame."""
        if repr(given) not in self._states:
            created = self._create(given)
            state = edits.applied(self._root, created)
            if isinstance(created.get("id"), Pending) and self._root.fields["id"].content == STRING:
                # Any text serves as an id, except where it must be a time.
                state["id"] = edits.TIME
            planned, replacing = self._update(state, edits.proposed(self._root, state, given, given), given)
            if any(path[0] != "id" and planned[path[0]] != state[path[0]] for path in replacing):
                raise Refused("it is replaced with no change")
            self._states[repr(given)] = state
        return self._states[repr(given)]


class _Replacements:
    """A plan names each argument that forces the replacement, so one plan can judge them all."""

    def __init__(self, root: Block, provider: _Provider) -> None:
        self._root, self._provider = root, provider
        self._seen: dict[Path, set[str]] = defaultdict(set)

    def verdicts(self, choices: Mapping[str, Sequence[str]]) -> dict[Path, str]:
        """Only where every edit had the same effect. A block has one if everything in it agrees."""
        arguments = edits.arguments(self._root)
        groups = list(self._try(arguments, _CHANGE))
        changed = {path for path in arguments if self._seen[path]}
        for edit in _OTHER_EDITS:
            for group in groups:
                list(self._try(group, edit))
        for path in [path for path in arguments if len(path) == 1 and _IGNORED in self._seen[path]]:
            # Another argument may have taken its place, as a VPC's IPAM pool does that of its `cidr_block`.
            self._seen[path].remove(_IGNORED)
            for edit in (_CHANGE, _OTHER_EDITS[0]):
                if not list(self._try([path], edit)):
                    self._seen[path].add(_IGNORED)
        for path in [path for path in arguments if len(path) == 1 and self._seen[path] == {REPLACES}]:
            # It may replace only beside another argument, or only between some of its choices.
            list(self._try([path], _CHANGE))
            for pair in pairwise(choices.get(path[0], ())):
                list(self._try([path], _CHANGE, **{path[0]: pair}))
        seen = {path: self._seen[path] if path in changed else {_IGNORED} for path in arguments}
        for block in self._provider.blocks:
            inside = [seen[path] for path in arguments if _is_inside(path, block)]
            seen[block] = self._seen[block].union(*inside)
        return {path: min(effects) for path, effects in seen.items() if effects in ({REPLACES}, {IN_PLACE})}

    def _try(self, paths: list[Path], edit: Edit, **choices: Sequence[str]) -> Iterator[list[Path]]:
        """Record the edit's effect on each path. Yields the groups of them that the provider accepts."""
        result = self._provider.plan(paths, edit, **choices)
        if result is None:
            for half in _halves(paths):
                yield from self._try(half, edit)
            return
        yield paths
        if Setting.LEFT_OUT in edit:
            blocks = [block for block in self._provider.blocks if any(_is_inside(path, block) for path in paths)]
            for path in (*paths, *blocks):
                if self._differs(result, path) and not any(_is_inside(path, it) for it in result.replacing):
                    self._record(result, path)
            return
        # A plan cannot name an argument inside a set, only the set.
        shared = {it: [path for path in paths if _is_inside(path, it)] for it in result.replacing}
        unclear = [inside for inside in shared.values() if len(inside) > 1]
        for path in set(paths).difference(*unclear):
            if self._differs(result, path):
                self._record(result, path)
            elif edit != _TO_UNKNOWN:
                self._seen[path].add(_IGNORED)
        for inside in unclear if edit == _CHANGE else ():
            for path in inside:
                list(self._try([path], edit))

    def _differs(self, result: _Result, path: Path) -> bool:
        old, new = (edits.value_at(self._root, side, path) for side in (result.state, result.planned))
        return bool(old != new and (old or new))

    def _record(self, result: _Result, path: Path) -> None:
        named = any(it[: len(path)] == path[: len(it)] for it in result.replacing)
        self._seen[path].add(REPLACES if named else IN_PLACE)


def _update_facts(root: Block, provider: _Provider, in_place: list[Path]) -> dict[Path, schema.Outcome]:
    """What each computed attribute becomes when arguments that replace nothing are changed."""
    computed = [name for name, field in root.fields.items() if COMPUTED in field.flags]
    # By attribute, then by changed argument.
    seen: dict[str, dict[str, set[str]]] = {name: defaultdict(set) for name in computed}

    def attempt(names: list[str], edit: Edit) -> None:
        result = provider.plan([path for path in in_place if path[0] in names], edit)
        usable = result is not None and not result.replacing
        effects = {name: _effect(result, name) for name in computed if result and result.given[name] is None}
        if len(names) > 1 and (not usable or set(effects.values()) - {KEPT}):
            for name in names:
                attempt([name], edit)
        elif usable:
            for attribute, effect in effects.items():
                for name in names:
                    seen[attribute][name].add(effect)

    names = list(dict.fromkeys(path[0] for path in in_place))
    # A computed argument that is being set cannot be watched, so those are changed apart from the rest.
    for group in ([name for name in names if name not in computed], [name for name in names if name in computed]):
        for edit in (_CHANGE, _TO_UNKNOWN) if group else ():
            attempt(group, edit)
    return {(attribute,): _update_fact(effects) for attribute, effects in seen.items() if effects}


def _effect(result: _Result, name: str) -> str:
    planned: Any = result.planned[name]
    if isinstance(planned, Pending):
        return UNKNOWN
    same = not has_pending(planned) and (planned or None) == (result.state[name] or None)
    return KEPT if same else schema.OPAQUE


def _update_fact(effects: Mapping[str, set[str]]) -> schema.Outcome:
    unknown = [name for name, seen in effects.items() if seen == {UNKNOWN}]
    varying = [name for name, seen in effects.items() if seen not in ({UNKNOWN}, {KEPT})]
    if len(unknown) == len(effects):
        return UNKNOWN
    return [schema.AFTER, unknown, varying] if unknown or varying else KEPT


def _is_inside(path: Path, block: Path) -> bool:
    return len(path) > len(block) and path[: len(block)] == block


def _halves(paths: list[Path]) -> list[list[Path]]:
    """Split between top-level arguments, since the arguments of one block tend to fail together."""
    names = list(dict.fromkeys(path[0] for path in paths))
    first = names[: len(names) // 2]
    return [[it for it in paths if it[0] in first], [it for it in paths if it[0] not in first]] if first else []
