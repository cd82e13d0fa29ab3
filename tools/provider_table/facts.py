"""Turning probes and their plans into facts about each field."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from tfkeys.providers import schema
from tfkeys.providers.rewrites import REWRITES
from tfkeys.providers.schema import CONSTANT, KEPT, OPAQUE, UNKNOWN, UNSET, BlockSchema, Field, Outcome
from tools.provider_table.samples import Path, Pending, has_pending


class Observations:
    def __init__(self, root: BlockSchema, telltales: Mapping[str, str]) -> None:
        self._root, self._telltales = root, telltales
        # By field, then by the key of a fact: what was given and what was planned.
        self._seen: dict[Path, dict[str, list[tuple[Any, Any]]]] = defaultdict(lambda: defaultdict(list))

    def add(self, given: dict[str, Any], planned: dict[str, Any], keys: Mapping[str, str | None]) -> None:
        """`keys` files some unset arguments under another key than UNSET, or with None nowhere."""
        for name, field in self._root.fields.items():
            if name not in keys:
                self._add(field, (name,), given[name], planned[name], given)
            elif key := keys[name]:
                self._seen[name,][key].append((given, planned[name]))

    def has(self, name: str, key: str) -> bool:
        return key in self._seen[name,]

    def _add(self, field: Field, path: Path, given: Any, planned: Any, siblings: dict[str, Any]) -> None:
        if given == field.nothing:
            self._seen[path][UNSET].append((siblings, planned))
            return
        if isinstance(field.content, BlockSchema) and given and not isinstance(given, Pending):
            if pair := _only_objects(field, given, planned):
                for name, inner in field.content.fields.items():
                    self._add(inner, (*path, name), pair[0][name], pair[1][name], pair[0])
            # What happens inside is filed under the inner fields. Only a senseless block is dropped.
            planned = given
        self._seen[path][situation(given)].append((given, planned))

    def measured(self) -> BlockSchema:
        return self._block(self._root, ())

    def _block(self, block: BlockSchema, path: Path) -> BlockSchema:
        return BlockSchema({name: self._field(field, (*path, name)) for name, field in block.fields.items()})

    def _field(self, field: Field, path: Path) -> Field:
        if not self._seen.get(path):
            return field
        facts: dict[str, Outcome] = {}
        for key, pairs in self._seen[path].items():
            if key == UNSET or ":" in key:
                outcome = self._unset(pairs)
                if outcome[0] == CONSTANT and any(":" in other for other in self._seen[path]):
                    # It follows another argument, of which perhaps only one sample was accepted.
                    outcome = OPAQUE
                if key != UNSET or outcome != field.usual_when_unset:
                    facts[key] = outcome
            elif (outcome := _configured(key, pairs)) != KEPT:
                facts[key] = outcome
        if UNSET not in self._seen[path] and schema.OPTIONAL in field.flags:
            facts[UNSET] = OPAQUE
        content = self._block(field.content, path) if isinstance(field.content, BlockSchema) else field.content
        return field._replace(flags=field.flags + schema.MEASURED, content=content, facts=dict(sorted(facts.items())))

    def _unset(self, pairs: list[tuple[dict[str, Any], Any]]) -> Outcome:
        plans = [planned for _, planned in pairs]
        if outcome := _unknown_outcome(plans):
            return outcome
        first = plans[0]
        if isinstance(first, str | dict) and first:
            for name in pairs[0][0]:
                if all(siblings[name] == planned for siblings, planned in pairs):
                    return [schema.COPY, name]
        if any(planned != first for planned in plans) or has_pending(first):
            return OPAQUE
        for name, value in self._telltales.items():
            if first == value:
                return [schema.SETTING, name]
        # Made from a setting or from a sample, it would be something else for a user.
        derived = any(word in repr(first).lower() for word in ("sample", *self._telltales.values()))
        return OPAQUE if derived else [CONSTANT, first]


def situation(given: Any) -> str:
    if isinstance(given, Pending):
        return schema.WHOLLY_UNKNOWN
    if has_pending(given):
        return schema.PARTLY_UNKNOWN
    return schema.EMPTY if given in ("", [], {}) else schema.KNOWN


def _only_objects(field: Field, given: Any, planned: Any) -> tuple[dict[str, Any], dict[str, Any]] | None:
    """The one nested object that a probe has, and the one in the plan."""
    if field.nesting in ("list", "set", "map"):
        if not all(isinstance(side, list | dict) and len(side) == 1 for side in (given, planned)):
            return None
        key = "key" if field.nesting == "map" else 0
        given, planned = given[key], planned[key]
    return (given, planned) if isinstance(given, dict) and isinstance(planned, dict) else None


def _unknown_outcome(plans: list[Any]) -> Outcome | None:
    """None if no plan is unknown. The first plan is of the plainest configuration, so it weighs most."""
    pending = [isinstance(planned, Pending) for planned in plans]
    if all(pending):
        return schema.UNKNOWN_NOT_NULL if set(plans) == {Pending.NOT_NULL} else UNKNOWN
    if any(pending):
        return schema.PERHAPS_UNKNOWN if pending[0] else OPAQUE
    return None


def _configured(key: str, pairs: list[tuple[Any, Any]]) -> Outcome:
    if all(_same(given, planned) for given, planned in pairs):
        return KEPT
    if outcome := _unknown_outcome([planned for _, planned in pairs]):
        # A provider drops a known value when it finds the sample senseless, as a real value would not be.
        return OPAQUE if key == schema.KNOWN else outcome
    if key == schema.EMPTY and all(planned == pairs[0][1] for _, planned in pairs) and not pairs[0][1]:
        return [CONSTANT, pairs[0][1]]
    if all(isinstance(given, str) for given, _ in pairs):
        for name, rewrite in REWRITES.items():
            if all(rewrite(given) == planned for given, planned in pairs):
                return name
    return OPAQUE


def _same(given: Any, planned: Any) -> bool:
    # Sets come back in an order of their own.
    return bool(given == planned or (isinstance(given, list) and given[::-1] == planned))
