"""Pairs of configurations that differ in chosen arguments, and the state that lies between them."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any

from tfkeys.providers.schema import COMPUTED, Block, Field
from tfkeys.values.types import Type
from tools.provider_table.samples import LEFT_ALONE, Path, Pending, Style, is_required, is_settable, sample

Configuration = dict[str, Any]

# A block with more arguments than this, counting those nested in it, is left out.
_MAX_IN_BLOCK = 150
TIME = "2131-02-03T04:05:06Z"
# By the last word of a name: text that providers parse before they compare it.
_FORMATTED = {
    **dict.fromkeys(("arn", "arns"), "arn:aws:iam::123456789012:role/sample"),
    **dict.fromkeys(("at", "date", "time"), TIME),
    "duration": "31s",
    "pem": "-----BEGIN SAMPLE-----\nsample\n-----END SAMPLE-----\n",
    "permission": "0731",
    "policy": '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sample:Get","Resource":"*"}]}',
}


class Setting(Enum):
    """What an argument is given on one side of an edit."""

    FIRST = auto()
    SECOND = auto()
    UNKNOWN = auto()
    LEFT_OUT = auto()


def arguments(root: Block) -> list[Path]:
    """The path of each plain argument, those of nested blocks included."""
    found: list[Path] = []
    for name, field in root.fields.items():
        if is_required(field) or name not in LEFT_ALONE:
            inside = list(zip(_arguments(field, (name,)), range(_MAX_IN_BLOCK + 1), strict=False))
            found += [path for path, _ in inside] if len(inside) <= _MAX_IN_BLOCK else []
    return found


def _arguments(field: Field, path: Path) -> Iterator[Path]:
    if is_settable(field) and isinstance(field.content, Block):
        for name, inner in field.content.fields.items():
            yield from _arguments(inner, (*path, name))
    elif is_settable(field):
        yield path


def configuration(root: Block, settings: Mapping[Path, Setting], choices: Mapping[str, Sequence[str]]) -> Configuration:
    """The required arguments, and those in `settings` with the blocks that hold them."""
    written = {path: setting for path, setting in settings.items() if setting is not Setting.LEFT_OUT}
    needed = {path[:length] for path in written for length in range(1, len(path) + 1)}

    def value(field: Field, path: Path) -> Any:
        if path not in needed and not is_required(field):
            return field.nothing
        if isinstance(field.content, Block):
            return _wrapped(field, {name: value(inner, (*path, name)) for name, inner in field.content.fields.items()})
        setting = written.get(path, Setting.FIRST)
        if setting is Setting.UNKNOWN:
            return Pending.ANYTHING
        if len(path) == 1 and (listed := choices.get(path[0])):
            return listed[0] if setting is Setting.FIRST else listed[-1]
        return _known(field.content, path[-1], setting is Setting.SECOND)

    return {name: value(field, (name,)) for name, field in root.fields.items()}


def applied(block: Block, planned: Configuration) -> Configuration:
    """The state that a plan could lead to: a sample stands for each unknown."""

    def value(field: Field, name: str, part: Any) -> Any:
        if isinstance(field.content, Type):
            return _filled(field.content, name, part)
        if isinstance(part, Pending):
            return {"list": [], "set": [], "map": {}}.get(field.nesting)
        item = only_item(field, part)
        return part if item is None else _wrapped(field, applied(field.content, item))

    return {name: value(field, name, planned[name]) for name, field in block.fields.items()}


def proposed(block: Block, state: Configuration, before: Configuration, after: Configuration) -> Configuration:
    """What a provider is handed beside the new configuration: that, with the computed values that it leaves alone."""

    def value(name: str, field: Field) -> Any:
        if after[name] is None:
            return state[name] if COMPUTED in field.flags else None
        if isinstance(field.content, Type):
            return after[name]
        existing, old, new = (only_item(field, side[name]) for side in (state, before, after))
        # An element of a set that differs at all is another element.
        if existing is None or old is None or new is None or (field.nesting == "set" and old != new):
            return after[name]
        return _wrapped(field, proposed(field.content, existing, old, new))

    return {name: value(name, field) for name, field in block.fields.items()}


def value_at(block: Block, data: Configuration, path: Path) -> Any:
    field, value = block.fields[path[0]], data[path[0]]
    if len(path) == 1 or isinstance(value, Pending):
        return value
    assert isinstance(field.content, Block)
    item = only_item(field, value)
    return item and value_at(field.content, item, path[1:])


def only_item(field: Field, value: Any) -> Configuration | None:
    if field.nesting in ("list", "set", "map"):
        if not isinstance(value, list | dict) or len(value) != 1:
            return None
        (value,) = value.values() if isinstance(value, dict) else value
    return value if isinstance(value, dict) else None


def _wrapped(field: Field, item: Configuration) -> Any:
    return {"list": [item], "set": [item], "map": {"key": item}}.get(field.nesting, item)


def _filled(type_: Type, name: str, value: Any) -> Any:
    if isinstance(value, Pending):
        return _known(type_, name, second=False)
    if isinstance(value, list) and type_.kind in ("list", "set"):
        return [_filled(type_.element, name, item) for item in value]
    if isinstance(value, dict) and type_.kind in ("map", "object"):
        types = dict.fromkeys(value, type_.element) if type_.kind == "map" else type_.attributes
        return {key: _filled(types[key], key, item) for key, item in value.items()}
    return value


def _known(type_: Type, name: str, second: bool) -> Any:
    if type_.kind == "string":
        text: str = _FORMATTED.get(name.rpartition("_")[2]) or sample(type_, name, Style.PLAIN)
        # Every sample holds one of the two.
        return text.replace("31", "32").replace("sample", "other") if second else text
    if type_.kind == "number":
        return 2 if second else 1
    if type_.kind == "bool":
        return not second
    if type_.kind == "object":
        return {key: _known(part, key, second) for key, part in type_.attributes.items()}
    if type_.kind in ("any", "tuple"):
        return None
    item = _known(type_.element, name, second)
    return {"first": item} if type_.kind == "map" else [item]
