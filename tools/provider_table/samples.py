"""Configurations to probe a resource type with, as plain data."""

from enum import Enum, auto
from typing import Any, NamedTuple

from tfkeys.providers.schema import COMPUTED, OPTIONAL, BlockSchema, Field
from tfkeys.values.types import STRING, Type

Path = tuple[str, ...]

# wafv2's and QuickSight's blocks nest into tens of thousands. The deepest go unmeasured.
_MAX_BLOCKS = 200
# Providers expect to own the first two, though their schemas let a user set them. The third must hold durations.
LEFT_ALONE = ("id", "tags_all", "timeouts")


class Pending(Enum):
    """An unknown value."""

    ANYTHING = auto()
    NOT_NULL = auto()


class Complaint(NamedTuple):
    """An error from a provider. The path is empty if it names no argument."""

    path: Path
    message: str


class Refused(Exception):
    """The provider answered with an error."""

    def __init__(self, message: str, path: Path = ()) -> None:
        super().__init__(message)
        self.path = path


class Stalled(Refused):
    """The provider crashed or did not answer, which is slow to find out."""


class Style(Enum):
    PLAIN = auto()
    # Two spellings that show whether a provider rewrites text: its case, spaces, last dot, or as JSON.
    ODD = auto()
    JSON = auto()
    EMPTY = auto()
    PARTIAL = auto()
    UNKNOWN = auto()


class Recipe(NamedTuple):
    required: Style
    # None leaves those arguments out.
    optional: Style | None = None
    computed: Style | None = None
    # Optional blocks are written down to this depth.
    depth: int = 0


def is_required(field: Field) -> bool:
    return OPTIONAL not in field.flags and COMPUTED not in field.flags


def is_settable(field: Field) -> bool:
    return OPTIONAL in field.flags or COMPUTED not in field.flags


def has_pending(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(has_pending, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Pending)


def completed(block: BlockSchema, given: dict[str, Any]) -> dict[str, Any]:
    """`given` with all the fields of the block, as the protocol wants."""
    result = {name: given.get(name, field.nothing) for name, field in block.fields.items()}
    for name, field in block.fields.items():
        if isinstance(field.content, BlockSchema) and isinstance(result[name], list):
            result[name] = [completed(field.content, item) for item in result[name]]
        elif isinstance(field.content, BlockSchema) and isinstance(result[name], dict):
            result[name] = completed(field.content, result[name])
        elif field.content == STRING and isinstance(result[name], bool):
            result[name] = str(result[name]).lower()
    return result


class Sampler:
    def __init__(self, root: BlockSchema) -> None:
        self._root = root
        queue: list[tuple[Path, BlockSchema]] = [((), root)]
        for path, block in queue:
            for name, field in block.fields.items():
                if isinstance(field.content, BlockSchema) and is_settable(field) and len(queue) <= _MAX_BLOCKS:
                    queue.append(((*path, name), field.content))
        self._reached = {path for path, _ in queue}
        self.depth = max(map(len, self._reached))

    def configuration(self, recipe: Recipe) -> dict[str, Any]:
        given = self._object(self._root, (), recipe)
        for name, field in self._root.fields.items():
            if name in LEFT_ALONE and not is_required(field):
                given[name] = field.nothing
        return given

    def _object(self, block: BlockSchema, path: Path, recipe: Recipe) -> dict[str, Any]:
        return {name: self._field(field, (*path, name), recipe) for name, field in block.fields.items()}

    def _field(self, field: Field, path: Path, recipe: Recipe) -> Any:
        if not is_settable(field):
            return None
        if isinstance(field.content, Type):
            style = recipe.computed if COMPUTED in field.flags else recipe.optional
            style = recipe.required if is_required(field) else style
            return style and sample(field.content, path[-1], style)
        if not is_required(field) and (len(path) > recipe.depth or path not in self._reached):
            return [] if recipe.optional is Style.EMPTY and field.nesting in ("list", "set") else field.nothing
        item = self._object(field.content, path, recipe)
        return {"list": [item], "set": [item], "map": {"key": item}}.get(field.nesting, item)


def unknown_blocks(root: BlockSchema) -> dict[str, Any]:
    """Every block as a `dynamic` block over an unknown collection leaves it."""
    return {
        name: Pending.ANYTHING
        for name, field in root.fields.items()
        if isinstance(field.content, BlockSchema) and is_settable(field) and name not in LEFT_ALONE
    }


def sample(type_: Type, name: str, style: Style) -> Any:
    if style is Style.UNKNOWN or type_.kind in ("any", "tuple"):
        return Pending.ANYTHING
    if type_.kind == "string":
        return _text(name, style)
    if type_.kind == "number":
        return {Style.EMPTY: 0, Style.PLAIN: 1}.get(style, 2)
    if type_.kind == "bool":
        return style not in (Style.EMPTY, Style.ODD)
    if type_.kind == "object":
        return {key: sample(part, key, style) for key, part in type_.attributes.items()}
    items = [] if style is Style.EMPTY else [sample(type_.element, name, style)]
    if style is Style.PARTIAL:
        items.append(Pending.ANYTHING)
    return dict(zip(("first", "second"), items, strict=False)) if type_.kind == "map" else items


def _text(name: str, style: Style) -> str:
    if style is Style.EMPTY:
        return ""
    if style is Style.ODD:
        return f"Odd {name}.Example."
    if style is Style.JSON:
        return f'{{ "Sample": "{name}" }}'
    if name == "yaml_body":
        return "{apiVersion: sample/v1, kind: Sample, metadata: {name: sample, namespace: sample-space}}"
    if name.endswith("rfc3339"):
        return "2031-02-03T04:05:06Z"
    if name.endswith(("cidr", "cidr_block", "cidr_range")):
        return "10.31.0.0/16"
    return f'{{"sample":"{name}"}}' if name.endswith(("policy", "json")) else f"sample-{name.replace('_', '-')}"
