"""Finds the arguments in which an instance's configuration differs from what is deployed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from tfkeys.config.references import step_name
from tfkeys.providers.bodies import ObjectBody
from tfkeys.providers.catalog import Catalog
from tfkeys.providers.changes import settings
from tfkeys.providers.changes.model import ArgumentChange, Arguments, Effect
from tfkeys.providers.changes.spellings import SYNONYMS, keeps_arguments_as_written
from tfkeys.providers.request import Body, Phase, Request
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.outline import Block
from tfkeys.values.marks import deep_marks, deep_unmarked
from tfkeys.values.types import Type
from tfkeys.values.value import HAS_UNKNOWN, MAY_BE_UNKNOWN, NULL, Value, container, object_value, tuple_value

# The way to a part of an argument, starting with the argument's name.
Path = tuple[str, ...]


class Difference(NamedTuple):
    """An argument, or a type of nested block, that is not surely as it was deployed."""

    name: str
    # What differs in it, and what that does to the resource. There is at least one.
    changes: Sequence[ArgumentChange]

    @property
    def is_certain(self) -> bool:
        return any(change.surely is not Effect.NONE for change in self.changes)

    @property
    def worst_change(self) -> ArgumentChange:
        """Return the part of this difference that may do the most to the resource."""
        return max(self.changes, key=lambda change: (change.at_most, change.surely))


class Configuration:
    """The arguments of one instance, less what `ignore_changes` names."""

    def __init__(self, catalog: Catalog, request: Request, ignored: Sequence[Path]) -> None:
        self.catalog = catalog
        self.request = request
        self.ignored = ignored
        self.schema = catalog.block_of(request)
        # True if the provider stores each argument just as it is written, so that any difference is a change.
        self.is_verbatim = keeps_arguments_as_written(request.provider)

    @property
    def names(self) -> list[str]:
        return [*self.request.body.argument_names(), *self.request.body.block_names()]

    def ignores(self, name: str) -> bool:
        return () in self.ignored or (self._as_spelled(name),) in self.ignored

    def type_of(self, name: str) -> Type | None:
        """Return an argument's type in the provider's schema, or None if there is no schema for it."""
        whole = self.catalog.validation_type(self.request)
        return whole.attributes.get(name) if whole else None

    def written(self, name: str) -> Value:
        return self.without_ignored(name, _written(self.request.body, self._as_spelled(name)))

    def planned(self, name: str) -> Value:
        """Return an argument as the provider would plan it for a new instance: converted to its type, and with
        defaults filled in.
        """
        field = self.schema.fields.get(name) if self.schema else None
        if (
            field
            and field.setting
            and self.written(name).is_null
            and not (setting := self.inherited.get(name, NULL)).is_null
        ):
            return setting
        return self.without_ignored(name, self.catalog.attribute(self.request, self._as_spelled(name)))

    @cached_property
    def inherited(self) -> dict[str, Value]:
        """Return what the `provider` block gives the resource, such as its default tags, by the attribute that
        takes it.
        """
        return settings.inherited(self.request, self.schema)

    def _as_spelled(self, name: str) -> str:
        names = SYNONYMS.get(self.request.type_name, ())
        return next(
            (spelling for spelling in names if name in names and not _written(self.request.body, spelling).is_null),
            name,
        )

    def difference(self, name: str, deployed: Arguments) -> Difference | None:
        """Return how the provider takes an argument to differ from the deployed one, or None if it does not."""
        # A check of a new deployment compares nothing, and should not pay for loading this.
        from tfkeys.providers.changes.comparison import EditedResource

        changes = EditedResource(self.request, self.schema, deployed, self).changes(name)
        return Difference(name, changes) if changes else None

    def inherited_differences(self, deployed: dict[str, Value]) -> list[Difference]:
        """Return what differs from `deployed`, which is what the resource had inherited from its `provider` block."""
        changes = settings.inherited_changes(self.schema, deployed, self.inherited) if self.schema else ()
        return [Difference(change.path, [change]) for change in changes if not self.ignores(change.path)]

    def has_unknown(self, name: str) -> bool:
        """Return whether any part of an argument is or may be unknown until apply, which always counts as a change."""
        return bool(self.written(name).flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN))

    def is_sensitive(self, name: str) -> bool:
        """Return whether the value given to an argument has a sensitive part."""
        marks = deep_marks(_written(self.request.body, name))
        return bool(marks and marks.sensitive)

    def may_be_sensitive_by_schema(self, name: str) -> bool:
        unset = self.request._replace(body=ObjectBody({}), phase=Phase.EXISTS)
        type_ = self.type_of(name)
        # The schema may also mark a part of a nested object.
        has_objects = type_ is not None and "object" in (type_.kind, *(part.kind for part in type_.parts))
        return type_ is None or has_objects or self.catalog.attribute(unset, name).marks is not None

    def without_ignored(self, name: str, value: Value) -> Value:
        value = deep_unmarked(value)
        for path in self.ignored:
            if path[:1] == (name,):
                value = _without(value, path[1:])
        return value


def _written(body: Body, name: str) -> Value:
    if name not in body.block_names():
        return body.argument(name) or NULL
    blocks = body.blocks(name)
    if isinstance(blocks, Value):
        return blocks
    if not blocks:
        return NULL
    written = [
        {key: _written(nested, key) for key in (*nested.argument_names(), *nested.block_names())} for nested in blocks
    ]
    return tuple_value(
        object_value({key: part for key, part in block.items() if not part.is_null}) for block in written
    )


def _without(value: Value, path: Path) -> Value:
    if not path or value.unresolved or value.is_null:
        return value if path else NULL
    step, rest = path[0], path[1:]
    if isinstance(value.data, dict):
        kept = {
            key: _without(part, rest) if key == step else part
            for key, part in value.data.items()
            if rest or key != step
        }
        return container("object", None, kept)
    if isinstance(value.data, tuple):
        return tuple_value(_without(part, rest) if str(at) == step else part for at, part in enumerate(value.data))
    return value


def ignored_by(block: Block, request: Request) -> list[Path]:
    """Return the attribute paths in a resource's `ignore_changes`. The keyword `all` gives the empty path."""
    found: list[Path] = []
    for lifecycle in block.nested("lifecycle"):
        if attribute := lifecycle.attributes.get("ignore_changes"):
            tree = attribute.tree
            found += [_ignored_path(item, request) for item in tree.items] if isinstance(tree, nodes.Tuple) else [()]
    return found


def _ignored_path(node: nodes.Node, request: Request) -> Path:
    if isinstance(node, nodes.Literal):
        if node.value == "*":
            return ()
        node = parse_expression(str(node.value))
    source, steps = (node.source, node.steps) if isinstance(node, nodes.Traversal) else (node, ())
    path = source.name if isinstance(source, nodes.Name) else "", *map(_step_text, steps)
    # Terraform takes a last ["key"] out of a map only. Of an object, which stays one here, it ignores all.
    ends_in_key = steps and isinstance(steps[-1], nodes.Index) and not isinstance(steps[-1].key, nodes.Numeral)
    if ends_in_key and request.type_name == "terraform_data" and not _is_map_at(request.body, path[:-1]):
        return path[:-1]
    return path


def _is_map_at(body: Body, path: Path) -> bool:
    value = _written(body, path[0])
    for step in path[1:]:
        parts = dict(enumerate(value.data)) if type(value.data) is tuple else value.data
        value = next((part for key, part in parts.items() if str(key) == step), NULL) if type(parts) is dict else NULL
    return value.kind == "map"


def _step_text(step: nodes.Node) -> str:
    is_position = isinstance(step, nodes.Index) and isinstance(step.key, nodes.Numeral)
    return step.key.digits if is_position else step_name(step) or ""  # type: ignore[attr-defined]
