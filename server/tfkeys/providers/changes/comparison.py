"""Comparing the old and the new value of an argument as its provider would, at any depth."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.providers import schema
from tfkeys.providers.changes.cloud_defaults import cloud_default
from tfkeys.providers.changes.model import ArgumentChange, Arguments, Effect
from tfkeys.providers.changes.rules import rule_for
from tfkeys.providers.changes.rules.edit import ArgumentEdit, is_empty, judged
from tfkeys.providers.changes.settings import MERGED_INTO
from tfkeys.providers.changes.spellings import sameness_to_provider
from tfkeys.providers.request import Request
from tfkeys.providers.schema import (
    BY_CONTENT,
    COMPUTED,
    IGNORED,
    IN_PLACE,
    ON_ADD,
    ON_CHANGE,
    ON_REMOVE,
    ON_UNKNOWN,
    REPLACES,
    VARIES,
    BlockSchema,
    Field,
)
from tfkeys.values.cases import leaves
from tfkeys.values.convert import convert
from tfkeys.values.errors import EvalError
from tfkeys.values.plain import from_plain
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.sameness import Sameness, sameness
from tfkeys.values.types import ANY, Type
from tfkeys.values.value import HAS_UNKNOWN, MAY_BE_UNKNOWN, NULL, Value, object_value, opaque

_ANY_UNKNOWN = HAS_UNKNOWN | MAY_BE_UNKNOWN
# What an argument holds when it is not written and the cloud chose its value.
_CHOSEN_BY_THE_CLOUD = opaque(ANY, Cause(CauseKind.EXISTING, "the value that the cloud chose"))
# A nested block that is not written, and that the provider reads back from the cloud all the same.
_FILLED_IN = object_value({})
# Arguments with these words in their names steer the provider. The cloud never reports them as false or 0.
_ONLY_IN_THE_PROVIDER = ("force", "skip", "wait", "destroy", "immediately", "overwrite", "allow_major")


class _Place(NamedTuple):
    """An argument or a type of nested block, within a resource."""

    path: str
    # None if no schema has it.
    field: Field | None
    # True if a rule has judged a block around it, which explains why the probes saw its effect vary.
    is_under_rule: bool = False

    def fact(self, kind: str) -> str | None:
        """Return what the table says about one kind of edit, or None if it does not say."""
        found = self.field.effect_of(kind) if self.field else None
        return IN_PLACE if found == VARIES and self.is_under_rule else found

    @property
    def is_computed(self) -> bool:
        return self.field is not None and COMPUTED in self.field.flags


class EditedResource:
    """A deployed resource beside its new configuration."""

    def __init__(self, request: Request, block: BlockSchema | None, before: Arguments, after: Arguments) -> None:
        self._request, self._before, self._after = request, before, after
        self._fields = block.fields if block else {}
        self._is_older_sdk = block is not None and block.is_older_sdk

    def changes(self, name: str) -> list[ArgumentChange]:
        """Return what differs in one argument or type of nested block. It is empty if the provider sees no change."""
        place = _Place(name, self._field_of(name))
        return list(dict.fromkeys(self._compare(place, self._before.written(name), self._after.written(name))))

    def _field_of(self, name: str) -> Field | None:
        """Return an argument's field. Labels replace a resource if the attribute that they are merged into does."""
        field = self._fields.get(name)
        merged = [self._fields[into] for into, own in MERGED_INTO.items() if name in own and into in self._fields]
        if field and any(attribute.facts.get(ON_CHANGE) == REPLACES for attribute in merged):
            return field._replace(facts={**field.facts, **dict.fromkeys(schema.EDITS, REPLACES)})
        return field

    def _compare(self, place: _Place, old: Value, new: Value) -> Iterator[ArgumentChange]:
        if not new.flags & _ANY_UNKNOWN and sameness(old, new) is Sameness.SAME:
            return
        if place.path == "timeouts":
            yield ArgumentChange(place.path, Effect.UPDATE, Effect.UPDATE)
        elif place.field and isinstance(place.field.content, BlockSchema):
            yield from self._compare_blocks(place, old, new)
        else:
            yield from self._compare_values(place, old, new)

    def _compare_values(self, place: _Place, old: Value, new: Value) -> Iterator[ArgumentChange]:
        is_removed = self._is_unset(place, new)
        old, new = self._in_effect(place, old, self._before), self._in_effect(place, new, self._after)
        if is_removed and place.is_computed and place.fact(ON_REMOVE) == IGNORED:
            return
        if new.flags & HAS_UNKNOWN:
            outcome = Sameness.DIFFERENT
        elif new.flags & MAY_BE_UNKNOWN or old is _CHOSEN_BY_THE_CLOUD or new is _CHOSEN_BY_THE_CLOUD:
            outcome = Sameness.SAME if old is new else Sameness.CANNOT_TELL
        elif self._is_older_sdk and is_empty(old) and is_empty(new):
            outcome = self._sameness_of_empty_values(place, old, new)
        else:
            outcome = sameness_to_provider(self._request, place.path, place.field, old, new)
        if outcome is not Sameness.SAME:
            verdict = self._by_rule(place, old, new) or self._by_table(place, old, new)
            yield from _change(place.path, verdict, is_certain=outcome is Sameness.DIFFERENT)

    def _is_unset(self, place: _Place, value: Value) -> bool:
        return value.is_null or (self._is_older_sdk and place.is_computed and value.data == "")

    def _in_effect(self, place: _Place, written: Value, side: Arguments) -> Value:
        """Return the value that an argument has: the written one with the schema's type, or else its default."""
        field = place.field
        if not self._is_unset(place, written) and written is not _CHOSEN_BY_THE_CLOUD:
            return _typed(place, written)
        if written is not _CHOSEN_BY_THE_CLOUD:
            if field and field.default is not None:
                return _typed(place, from_plain(field.default))
            planned = side.planned(place.path) if "." not in place.path else NULL
            is_setting = field is not None and field.setting is not None
            if not planned.is_null and (planned.wholly_known or is_setting) and not planned.flags & _ANY_UNKNOWN:
                return planned
            if field and not place.is_computed and (schema.MEASURED in field.flags or ON_CHANGE in field.facts):
                return NULL
        chosen = cloud_default(self._request.type_name, place.path)
        return _CHOSEN_BY_THE_CLOUD if chosen is None else _typed(place, from_plain(chosen))

    def _sameness_of_empty_values(self, place: _Place, old: Value, new: Value) -> Sameness:
        """Decide whether going between two empty values, such as from unset to `false` or `0`, is a change for the
        provider.

        It is not if the state has that value already, because the cloud reported it.
        """
        if not old.is_null or new.kind not in ("bool", "number") or new.is_null:
            return Sameness.SAME
        is_never_reported = any(word in place.path for word in _ONLY_IN_THE_PROVIDER)
        return Sameness.CANNOT_TELL if is_never_reported or place.fact(ON_ADD) != IN_PLACE else Sameness.SAME

    def _by_table(self, place: _Place, old: Value, new: Value) -> str | None:
        """Return the built-in table's verdict on an argument's edit, such as "replaces" or "in-place", or None if it
        has none.

        Where a value may or may not be null, all the possible edits must agree.
        """
        kinds = set()
        for was in leaves(old):
            for now in leaves(new):
                if now.flags & _ANY_UNKNOWN:
                    kinds.add(ON_UNKNOWN)
                if self._is_missing(was) != self._is_missing(now):
                    kinds.add(ON_ADD if self._is_missing(was) else ON_REMOVE)
                elif not now.flags & HAS_UNKNOWN:
                    kinds.add(ON_CHANGE)
        # A removal is ignored only while the argument is left out altogether, and that was seen to above.
        verdicts = {place.fact(ON_CHANGE) if place.fact(kind) == IGNORED else place.fact(kind) for kind in kinds}
        if kinds == {ON_UNKNOWN, ON_ADD} and REPLACES in verdicts:
            return REPLACES
        return verdicts.pop() if len(verdicts) == 1 else None

    def _is_missing(self, value: Value) -> bool:
        return value.is_null or (self._is_older_sdk and value.data in ("", (), {}))

    def _by_rule(self, place: _Place, old: Value, new: Value) -> str | None:
        """Return the verdict of the argument's rule, or None if it has none."""
        rule = rule_for(self._request, place.path, place.field)
        if rule is None:
            return None

        def other(path: str, is_new: bool) -> Value:
            return self._value_at(path, self._after if is_new else self._before)

        return judged(rule, ArgumentEdit(old, new, other, self._request.provider.version))

    def _value_at(self, path: str, side: Arguments) -> Value:
        """Return another argument for a rule to read. The way to it leads through the first of each type of block."""
        first, *rest = path.split(".")
        field, value = self._fields.get(first), side.written(first)
        for name in rest:
            field = field.content.fields.get(name) if field and isinstance(field.content, BlockSchema) else None
            items = _items(value)
            value = value if items is None else items[0].data.get(name, NULL) if items else NULL
        if field is None or isinstance(field.content, BlockSchema):
            return value
        return self._in_effect(_Place(path, field), value, side)

    def _compare_blocks(self, place: _Place, old: Value, new: Value) -> Iterator[ArgumentChange]:
        assert place.field is not None
        olds, news = _items(old), _items(new)
        is_filled_in = place.fact(ON_REMOVE) == IGNORED
        if is_filled_in and news == [] and (new.is_null or schema.BLOCK in place.field.flags):
            return
        by_rule = self._by_rule(place, old, new)
        if olds is None or news is None or (place.field.nesting == "map" and olds and news):
            verdict = place.fact(ON_CHANGE) if by_rule in (None, IN_PLACE) else by_rule
            yield from _change(place.path, verdict, is_certain=new.is_unknown)
            return
        if is_filled_in and not olds and news and place.field.max_items == 1:
            olds = [_FILLED_IN]
        place = place._replace(is_under_rule=place.is_under_rule or by_rule is not None)
        changes = [change for pair in self._pairs(place, olds, news) for change in self._compare_items(place, *pair)]
        if changes and by_rule not in (None, IN_PLACE):
            yield from _change(place.path, by_rule, is_certain=any(change.surely for change in changes))
        yield from changes

    def _pairs(self, place: _Place, olds: list[Value], news: list[Value]) -> list[tuple[Value | None, Value | None]]:
        """Pair the old blocks with the new ones: by position in a list, and by likeness in a set."""
        assert place.field is not None
        pairs: list[tuple[Value | None, Value | None]] = []
        if place.field.nesting == "set":
            for same in [new for new in news if not new.flags & _ANY_UNKNOWN]:
                twin = next((old for old in olds if sameness(old, same) is Sameness.SAME), None)
                if twin is not None:
                    olds, news = [old for old in olds if old is not twin], [new for new in news if new is not same]
            candidates = [(old, new) for old in olds for new in news]
            for old, new in sorted(candidates, key=lambda pair: _weight(list(self._compare_items(place, *pair)))):
                if old in olds and new in news:
                    pairs.append((old, new))
                    olds, news = [item for item in olds if item is not old], [item for item in news if item is not new]
        shared = min(len(olds), len(news))
        pairs += zip(olds, news, strict=False)
        return pairs + [(old, None) for old in olds[shared:]] + [(None, new) for new in news[shared:]]

    def _compare_items(self, place: _Place, old: Value | None, new: Value | None) -> Iterator[ArgumentChange]:
        """Compare two nested blocks of one type. None stands for a block that is not there."""
        assert place.field is not None and isinstance(place.field.content, BlockSchema)
        fields = place.field.content.fields
        was, now = old.data if old else {}, new.data if new else {}
        inside: list[ArgumentChange] = []
        for name in sorted({*was, *now}):
            inner = _Place(f"{place.path}.{name}", fields.get(name), place.is_under_rule)
            if inner.is_computed and inner.field and schema.OPTIONAL not in inner.field.flags:
                continue
            is_plain = inner.field is not None and isinstance(inner.field.content, Type)
            unwritten = _CHOSEN_BY_THE_CLOUD if old is _FILLED_IN and is_plain else NULL
            inside += self._compare(inner, was.get(name, unwritten), now.get(name, NULL))
        if old is not None and new is not None:
            yield from inside
            return
        verdict = place.fact(ON_REMOVE if new is None else ON_ADD)
        if verdict in (IGNORED, None):
            verdict = place.fact(ON_ADD)
        if verdict != REPLACES or place.is_under_rule:
            is_by_content = verdict == BY_CONTENT
            yield from (change for change in inside if is_by_content or rule_for(self._request, change.path, None))
        is_overruled = verdict == BY_CONTENT or rule_for(self._request, place.path, place.field)
        yield from _change(place.path, IN_PLACE if is_overruled else verdict, is_certain=True)


def _change(path: str, verdict: str | None, is_certain: bool) -> Iterator[ArgumentChange]:
    """Yield the change that a verdict amounts to, for a value that differs or may differ."""
    if verdict != IGNORED:
        at_most = Effect.UPDATE if verdict == IN_PLACE else Effect.REPLACE
        surely = Effect.REPLACE if verdict == REPLACES else Effect.UPDATE
        yield ArgumentChange(path, surely if is_certain else Effect.NONE, at_most)


def _weight(changes: Sequence[ArgumentChange]) -> tuple[int, int]:
    """Rank how unlike two blocks are: first by the certain differences, then by all."""
    return sum(change.surely is not Effect.NONE for change in changes), len(changes)


def _items(blocks: Value) -> list[Value] | None:
    """Return the nested blocks in a value, or None if tfkeys cannot tell which there are."""
    if blocks.is_null:
        return []
    items = [blocks] if isinstance(blocks.data, dict) else list(blocks.parts)
    return None if blocks.unresolved or not all(isinstance(item.data, dict) for item in items) else items


def _typed(place: _Place, value: Value) -> Value:
    """Convert a known value to the schema's type. One with missing parts would lose its identity in that."""
    if place.field and value.wholly_known:
        with suppress(EvalError):
            return convert(value, place.field.type)
    return value
