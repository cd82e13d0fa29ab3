"""Configurations and states of one resource type, as the plain data that the plugin protocol carries."""

from collections.abc import Iterator, Mapping
from typing import Any

from tfkeys.providers.schema import BLOCK, COMPUTED, OPTIONAL, BlockSchema, Field
from tfkeys.values.types import Type
from tools.provider_table.changes.realistic import TIME, Values, guessed_value
from tools.provider_table.samples import Path, Pending, is_required

Configuration = dict[str, Any]
# What to write, by the path of an argument. A block's path holds True to write it, or None to leave it out.
Written = Mapping[Path, Any]

ZEROS: dict[str, Any] = {"string": "", "number": 0, "bool": False, "list": [], "set": [], "map": {}}


def configuration(root: BlockSchema, written: Written, values: Values) -> Configuration:
    """Return a configuration with what is `written`, the blocks that hold it, and whatever else is required."""
    needed = {path[:length] for path, given in written.items() if given is not None for length in range(len(path))}

    def value(field: Field, path: Path) -> Any:
        if isinstance(field.content, Type):
            if path in written:
                return written[path]
            return values.first(path, field.content) if is_required(field) else None
        if not written.get(path, path in needed or is_required(field)):
            return field.nothing
        return wrapped(field, [{name: value(inner, (*path, name)) for name, inner in field.content.fields.items()}])

    return {name: value(field, (name,)) for name, field in root.fields.items()}


def applied(root: BlockSchema, planned: Configuration, is_sparse: bool = False) -> Configuration:
    """Return a state that applying the plan could lead to, with a sample in place of each unknown.

    With `is_sparse`, an unknown argument becomes empty instead, as if the cloud had chosen no value for it.
    """
    state = _with_samples(root, planned, is_sparse)
    if isinstance(planned.get("id"), Pending) and isinstance(state["id"], str):
        # Any text serves as an id, except where it must be a time.
        state["id"] = TIME
    return state


def _with_samples(block: BlockSchema, planned: Configuration, is_sparse: bool) -> Configuration:
    def value(field: Field, name: str, part: Any) -> Any:
        if isinstance(field.content, Type):
            if is_sparse and isinstance(part, Pending) and OPTIONAL in field.flags:
                return ZEROS.get(field.content.kind)
            return _filled(field.content, name, part)
        if isinstance(part, Pending):
            return ZEROS.get(field.nesting)
        # A sample in an element of a set would make it another element than the one that is configured.
        is_sparse_inside = is_sparse or field.nesting == "set"
        items = [_with_samples(field.content, item, is_sparse_inside) for item in items_of(field, part)]
        return wrapped(field, items) if items else part

    return {name: value(field, name, planned[name]) for name, field in block.fields.items()}


def _filled(type_: Type, name: str, value: Any) -> Any:
    if isinstance(value, Pending):
        return guessed_value(type_, name)
    if isinstance(value, list) and type_.kind in ("list", "set"):
        return [_filled(type_.element, name, item) for item in value]
    if isinstance(value, dict) and type_.kind in ("map", "object"):
        types = dict.fromkeys(value, type_.element) if type_.kind == "map" else type_.attributes
        return {key: _filled(types[key], key, item) for key, item in value.items()}
    return value


def proposed(block: BlockSchema, state: Configuration, given: Configuration) -> Configuration:
    """Return what Terraform hands a provider beside a configuration: that, with the computed values of the state."""
    return {name: _proposed_field(field, state[name], given[name]) for name, field in block.fields.items()}


def _proposed_field(field: Field, deployed: Any, given: Any) -> Any:
    if given is None:
        return deployed if COMPUTED in field.flags and BLOCK not in field.flags else None
    if isinstance(field.content, Type) or not (items := items_of(field, given)):
        return given
    existing = items_of(field, deployed)
    merged = []
    for position, item in enumerate(items):
        if field.nesting == "set":
            # An element of a set that differs in any argument is another element.
            merged.append(next((old for old in existing if proposed(field.content, old, item) == old), item))
        else:
            merged.append(proposed(field.content, existing[position], item) if position < len(existing) else item)
    return wrapped(field, merged)


def values_at(block: BlockSchema, data: Configuration, path: Path) -> Iterator[Any]:
    """Yield the value at a path, once for each nested block on the way to it."""
    field, value = block.fields[path[0]], data[path[0]]
    if len(path) == 1 or isinstance(value, Pending):
        yield value
    elif isinstance(field.content, BlockSchema):
        for item in items_of(field, value):
            yield from values_at(field.content, item, path[1:])


def items_of(field: Field, value: Any) -> list[Configuration]:
    """Return the nested objects in the value of a block, whatever its nesting."""
    if value is None or isinstance(value, Pending):
        return []
    if field.nesting in ("single", "group"):
        return [value]
    return [item for item in (value.values() if field.nesting == "map" else value) if isinstance(item, dict)]


def wrapped(field: Field, items: list[Configuration]) -> Any:
    """Return the value of a block that holds these nested objects."""
    if field.nesting == "map":
        return {f"key{position}": item for position, item in enumerate(items)}
    return items if field.nesting in ("list", "set") else items[0]
