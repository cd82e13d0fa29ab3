"""`yamlencode` and `yamldecode`. PyYAML reads and writes the events; what they mean is Terraform's."""

import re
from collections.abc import Iterator
from datetime import datetime, timezone

import yaml

from tfkeys.engines import Behaviour
from tfkeys.functions.context import TEXT_PER_STEP, Context, NotModelled
from tfkeys.functions.json_text import encode
from tfkeys.functions.signature import NULLS, TEXT, UNTYPED, WHOLE, Parameter, builtin
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.numbers import parse_number
from tfkeys.values.types import ANY, STRING
from tfkeys.values.value import FALSE, NULL, TRUE, Value, number, object_value, string, tuple_value

# libyaml is faster, and folds long lines where Terraform does.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_MAX_DEPTH = 100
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


@builtin("yamlencode", Parameter(ANY, NULLS | UNTYPED | WHOLE), result=STRING, nullable=True)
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


@builtin("yamldecode", TEXT, result=ANY, nullable=True)
def yamldecode(context: Context, text: Value) -> Value:
    context.spend(len(text.data) // TEXT_PER_STEP)
    events = yaml.parse(text.data, _LOADER)
    try:
        next(events)
        if not isinstance(next(events), yaml.DocumentStartEvent):
            raise EvalError(ErrorKind.FUNCTION_CALL, "there is no YAML document")
        value = _node(context, next(events), events, {}, 0)
        next(events)
        if not isinstance(next(events), yaml.StreamEndEvent):
            raise EvalError(ErrorKind.FUNCTION_CALL, "there is more than one YAML document")
    except yaml.YAMLError:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the text is not valid YAML") from None
    return value


def _node(
    context: Context, event: yaml.Event, events: Iterator[yaml.Event], anchors: dict[str, Value], depth: int
) -> Value:
    if depth > _MAX_DEPTH:
        raise LimitError("the YAML is nested too deeply")
    context.spend(1)
    assert isinstance(event, yaml.NodeEvent)
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise EvalError(ErrorKind.FUNCTION_CALL, "an alias names no finished anchor")
        context.spend(anchors[event.anchor].size)
        return anchors[event.anchor]
    if isinstance(event, yaml.ScalarEvent):
        value = _scalar(context, event)
    else:
        assert isinstance(event, yaml.CollectionStartEvent)
        is_sequence = isinstance(event, yaml.SequenceStartEvent)
        if event.tag not in (None, _CORE + ("seq" if is_sequence else "map")):
            raise EvalError(ErrorKind.FUNCTION_CALL, "the YAML tag is not supported")
        items: list[Value] = []
        merges = set()
        while not isinstance(child := next(events), yaml.CollectionEndEvent):
            if isinstance(child, yaml.ScalarEvent) and child.value == "<<" and not child.style:
                merges.add(len(items))
            items.append(_node(context, child, events, anchors, depth + 1))
        value = tuple_value(items) if is_sequence else _mapping(context, items, merges)
    if event.anchor:
        anchors[event.anchor] = value
    return value


def _mapping(context: Context, items: list[Value], merges: set[int]) -> Value:
    entries: dict[str, Value] = {}
    for position in range(0, len(items), 2):
        key, item = items[position : position + 2]
        if position in merges:
            several = item.kind == "tuple" and context.engine.has(Behaviour.YAML_MERGES_SEQUENCES)
            merged = item.data if several else [item]
            if any(it.kind != "object" for it in merged):
                raise EvalError(ErrorKind.FUNCTION_CALL, "only a mapping can be merged")
            if len({key for it in merged for key in it.data}) < sum(len(it.data) for it in merged):
                raise NotModelled("which of two merged YAML mappings wins was not measured")
            entries.update({key: value for it in merged for key, value in it.data.items()})
        elif key.is_null:
            raise EvalError(ErrorKind.FUNCTION_CALL, "a key must not be null")
        else:
            entries[convert(key, STRING).data] = item
    return object_value(entries)


def _scalar(context: Context, event: yaml.ScalarEvent) -> Value:
    text, tag = event.value, (event.tag or "").removeprefix(_CORE)
    if tag == "str" or event.style in ("'", '"') or (not tag and event.style):
        return string(text)
    if tag not in ("", "bool", "int", "float", "null", "timestamp", "binary", "!"):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the YAML tag is not supported")
    if tag:
        value = _scalar(context, yaml.ScalarEvent(None, None, (True, True), text))
        if value.kind != {"bool": "bool", "int": "number", "float": "number", "null": "any"}.get(tag):
            raise NotModelled("the YAML tag is not one that tfkeys reads")
        return value
    if text in _WORDS:
        return _WORDS[text]
    if re.fullmatch(r"[-+]?\.(?:inf|Inf|INF)", text):
        raise NotModelled("the number is infinite")
    if text in (".nan", ".NaN", ".NAN"):
        raise EvalError(ErrorKind.FUNCTION_CALL, "NaN is not a number")
    if not context.engine.has(Behaviour.YAML_1_2_INTEGERS) and _OLD_INTEGER.fullmatch(text):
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
