"""Terraform's `yamlencode` and `yamldecode` functions.

PyYAML handles the syntax, and Terraform's rules give the types.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timezone
from typing import Any

import yaml

from tfkeys.engines import Behaviour, Engine
from tfkeys.functions.context import TEXT_PER_STEP, Context, NotModelled
from tfkeys.functions.decoding import RememberingDecoder
from tfkeys.functions.json_text import encode
from tfkeys.functions.signature import NULLS, TEXT, UNTYPED, WHOLE, Parameter, builtin
from tfkeys.functions.traits import Trait
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.numbers import parse_number
from tfkeys.values.types import ANY, STRING
from tfkeys.values.value import FALSE, MAX_PARTS, NULL, TRUE, Value, number, object_value, string, tuple_value

# libyaml is faster, and folds long lines where Terraform does.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_MAX_DEPTH = 100
_PARTS_PER_STEP = 4
_CORE = "tag:yaml.org,2002:"
_WORDS = {
    spelling: value
    for words, value in (
        (("y", "yes", "on", "true"), TRUE),
        (("n", "no", "off", "false"), FALSE),
        (("", "~", "null"), NULL),
    )
    for word in words
    for spelling in (word, word.title(), word.upper())
}
_DECIMAL = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_RADIX = re.compile(r"0o[0-7]{1,21}|0x[0-9a-fA-F]{1,16}")
_OLD_INTEGER = re.compile(r"[-+]?(?:0x[0-9a-fA-F]{1,15}|[1-9][0-9_]{0,17})")
_DATE = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:([Tt ])(\d\d?):(\d\d?):(\d\d?)(?:\.\d+)?(Z|[-+]\d\d:\d\d)?)?",
    re.ASCII,
)


@builtin("yamlencode", Parameter(ANY, NULLS | UNTYPED | WHOLE), result=STRING, nullable=True, traits=Trait.NEVER_EMPTY)
def yamlencode(context: Context, value: Value) -> Value:
    events = [yaml.StreamStartEvent(), yaml.DocumentStartEvent(), *_events(context, value)]
    text = yaml.emit([*events, yaml.DocumentEndEvent(), yaml.StreamEndEvent()], Dumper=_DUMPER, allow_unicode=True)
    text = text.removesuffix("...\n") if text.endswith("\n...\n") else text
    is_bare = value.is_null or value.kind in ("number", "bool")
    return string(text + "...\n" if is_bare else text)


def _events(context: Context, value: Value) -> Iterator[yaml.Event]:
    data = value.data
    context.spend(4)
    if isinstance(data, tuple):
        yield yaml.SequenceStartEvent(None, None, True, flow_style=False)
        for item in data:
            yield from _events(context, item)
        yield yaml.SequenceEndEvent()
    elif isinstance(data, dict):
        yield yaml.MappingStartEvent(None, None, True, flow_style=False)
        for key in sorted(data):
            yield from _events(context, string(key))
            yield from _events(context, data[key])
        yield yaml.MappingEndEvent()
    elif isinstance(data, str):
        context.spend(len(data) // TEXT_PER_STEP)
        yield yaml.ScalarEvent(None, None, (True, True), data, style="|" if "\n" in data else '"')
    else:
        yield yaml.ScalarEvent(None, None, (True, True), encode(context, value))


@builtin("yamldecode", TEXT, result=ANY, nullable=True, traits=Trait.READS_TEXT | Trait.PARSES)
def yamldecode(context: Context, text: Value) -> Value:
    context.spend(len(text.data) // TEXT_PER_STEP)
    value = _decode(text.data, context.engine)
    context.spend(value.size // _PARTS_PER_STEP)
    return value


@RememberingDecoder
def _decode(text: str, engine: Engine) -> Value:
    try:
        return _Decoder(text, engine).document()
    except yaml.YAMLError:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the text is not valid YAML") from None


class _Decoder:
    def __init__(self, text: str, engine: Engine) -> None:
        self._next: Callable[[], Any] = _LOADER(text).get_event
        self._engine = engine
        self._anchors: dict[str, Value] = {}
        self._aliased_parts = 0
        # Keys, and most values, come again and again.
        self._plain_scalars: dict[str, Value] = {}

    def document(self) -> Value:
        self._next()
        if not isinstance(self._next(), yaml.DocumentStartEvent):
            raise EvalError(ErrorKind.FUNCTION_CALL, "there is no YAML document")
        value = self._node(self._next(), 0)
        self._next()
        if not isinstance(self._next(), yaml.StreamEndEvent):
            raise EvalError(ErrorKind.FUNCTION_CALL, "there is more than one YAML document")
        return value

    def _node(self, event: Any, depth: int) -> Value:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event.anchor)
        if kind is not yaml.ScalarEvent:
            value = self._collection(event, depth)
        elif event.style or event.tag:
            value = _scalar(event, self._engine)
        elif event.value in self._plain_scalars:
            value = self._plain_scalars[event.value]
        else:
            value = self._plain_scalars[event.value] = _scalar(event, self._engine)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _alias(self, anchor: str) -> Value:
        if anchor not in self._anchors:
            raise EvalError(ErrorKind.FUNCTION_CALL, "an alias names no finished anchor")
        self._aliased_parts += self._anchors[anchor].size
        if self._aliased_parts > MAX_PARTS:
            raise LimitError(f"the YAML's aliases stand for more than {MAX_PARTS:,} parts")
        return self._anchors[anchor]

    def _collection(self, event: Any, depth: int) -> Value:
        if depth > _MAX_DEPTH:
            raise LimitError("the YAML is nested too deeply")
        is_sequence = isinstance(event, yaml.SequenceStartEvent)
        if event.tag not in (None, _CORE + ("seq" if is_sequence else "map")):
            raise EvalError(ErrorKind.FUNCTION_CALL, "the YAML tag is not supported")
        items: list[Value] = []
        merges = set()
        while not isinstance(child := self._next(), yaml.CollectionEndEvent):
            item = self._node(child, depth + 1)
            if item.data == "<<" and isinstance(child, yaml.ScalarEvent) and not child.style:
                merges.add(len(items))
            items.append(item)
        return tuple_value(items) if is_sequence else _mapping(self._engine, items, merges)


def _mapping(engine: Engine, items: list[Value], merges: set[int]) -> Value:
    entries: dict[str, Value] = {}
    for position in range(0, len(items), 2):
        key, item = items[position], items[position + 1]
        if position in merges:
            several = item.kind == "tuple" and engine.has(Behaviour.YAML_MERGES_SEQUENCES)
            merged = item.data if several else [item]
            if any(source.kind != "object" for source in merged):
                raise EvalError(ErrorKind.FUNCTION_CALL, "only a mapping can be merged")
            if len({key for source in merged for key in source.data}) < sum(len(source.data) for source in merged):
                raise NotModelled("which of two merged YAML mappings wins was not measured")
            entries.update({key: value for source in merged for key, value in source.data.items()})
        elif key.kind == "string":
            entries[key.data] = item
        elif key.is_null:
            raise EvalError(ErrorKind.FUNCTION_CALL, "a key must not be null")
        else:
            entries[convert(key, STRING).data] = item
    return object_value(entries)


def _scalar(event: yaml.ScalarEvent, engine: Engine) -> Value:
    text, tag = event.value, (event.tag or "").removeprefix(_CORE)
    if tag == "str" or event.style in ("'", '"') or (not tag and event.style):
        return string(text)
    if tag not in ("", "bool", "int", "float", "null", "timestamp", "binary", "!"):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the YAML tag is not supported")
    if tag:
        value = _scalar(yaml.ScalarEvent(None, None, (True, True), text), engine)
        if value.kind != {"bool": "bool", "int": "number", "float": "number", "null": "any"}.get(tag):
            raise NotModelled("the YAML tag is not one that tfkeys reads")
        return value
    if text in _WORDS:
        return _WORDS[text]
    if text[0].isalpha():
        return string(text)
    if re.fullmatch(r"[-+]?\.(?:inf|Inf|INF)", text):
        raise NotModelled("the number is infinite")
    if text in (".nan", ".NaN", ".NAN"):
        raise EvalError(ErrorKind.FUNCTION_CALL, "NaN is not a number")
    if not engine.has(Behaviour.YAML_1_2_INTEGERS) and _OLD_INTEGER.fullmatch(text):
        return number(int(text.replace("_", ""), 16 if "x" in text else 10))
    if _DECIMAL.fullmatch(text):
        return number(parse_number(text))
    if _RADIX.fullmatch(text):
        return number(int(text, 0))
    return string(_timestamp(text) or text)


def _timestamp(text: str) -> str | None:
    match = _DATE.fullmatch(text)
    # A time has a zone after `T`, and none after a space.
    if not match or (match[4] in ("T", "t")) != bool(match[8]):
        return None
    year, month, day, hour, minute, second = (int(match[group] or 0) for group in (1, 2, 3, 5, 6, 7))
    try:
        moment = datetime(year, month, day, hour, minute, second, tzinfo=timezone.utc)
    except ValueError:
        return None
    return moment.isoformat()[:19] + ("Z" if match[8] in (None, "+00:00", "-00:00") else match[8])
