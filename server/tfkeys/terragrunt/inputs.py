"""Reads a unit's `inputs`: the line that sets each, how includes merge them, and what Terraform receives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from tfkeys.syntax.nodes import Attr, Call, Name, Node, Object, Traversal, unwrapped
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place
from tfkeys.terragrunt.environment import as_assumed
from tfkeys.terragrunt.evaluation import not_understood
from tfkeys.values.cases import for_each_case
from tfkeys.values.provenance import Cause
from tfkeys.values.terms import term_of, with_term
from tfkeys.values.types import ANY, MAPPINGS, PRIMITIVES, SEQUENCES
from tfkeys.values.unresolved import opaque_cause
from tfkeys.values.value import NULL, Value, object_value, opaque, tuple_value

if TYPE_CHECKING:
    from tfkeys.terragrunt.configs import Config

# How many locals in a row are followed to find the line that sets an input.
_MAX_DEPTH = 8


class UnitInput(NamedTuple):
    # It may be marked as secret or assumed: see `environment.py`.
    value: Value
    place: Place


class Inputs(NamedTuple):
    named: Mapping[str, UnitInput]
    # An opaque value if there may be more inputs, whose names we do not have.
    others: Value | None = None

    def as_value(self) -> Value:
        return self.others or object_value({name: given.value for name, given in self.named.items()})


def entries_of(config: Config, attribute: Attribute) -> Inputs:
    """Evaluate a map attribute, such as `inputs` or a stack's `values`, into named values that each know their line."""
    return _entries(config, attribute, attribute.tree, 0)


def written_inputs(config: Config) -> Inputs:
    """Return the `inputs` that a Terragrunt file sets itself, without those of the files that it includes."""
    body = config.file.body
    if config.file.problems:
        return Inputs({}, not_understood("a file does not parse"))
    if attribute := body.attributes.get("inputs"):
        return entries_of(config, attribute)
    # In JSON, `inputs` reads as a block.
    attributes = [given for block in body.nested("inputs") for given in block.attributes.values()]
    return Inputs({given.name: UnitInput(as_json(config.evaluate(given)), given.name_place) for given in attributes})


def _entries(config: Config, attribute: Attribute, node: Node, depth: int) -> Inputs:
    """Evaluate a map expression entry by entry where possible, so that one missing part does not hide the others."""
    node = unwrapped(node)
    if isinstance(node, Object):
        keys = [config.evaluate(attribute, key) for key, _ in node.entries]
        if all(isinstance(key.data, str) and not key.marks for key in keys):
            entries = zip(keys, node.entries, strict=True)
            return Inputs({name.data: _entry(config, attribute, *entry) for name, entry in entries})
    elif isinstance(node, Call) and node.name == "merge" and not node.expands:
        inputs = Inputs({})
        for argument in node.arguments:
            inputs = merged_inputs(inputs, _entries(config, attribute, argument, depth), deep=False)
        return inputs
    elif depth < _MAX_DEPTH and (local := config.locals.get(_name_in("local", node))):
        return _entries(config, local, local.tree, depth + 1)
    elif isinstance(node, Name) and node.name == "values" and config.values:
        return config.values
    value = as_json(config.evaluate(attribute, node))
    if value.unresolved:
        return Inputs({}, _any_value(value))
    entries_of_value = value.data.items() if value.kind in MAPPINGS and not value.is_null else ()
    return Inputs(
        {name: UnitInput(item.marked(value.marks), attribute.place_of(node)) for name, item in entries_of_value}
    )


def _entry(config: Config, attribute: Attribute, key: Node, value: Node) -> UnitInput:
    """Evaluate one input, and find the line that sets it.

    For one that only passes on `values.x`, that is in the stack.
    """
    name = _name_in("values", value)
    given = config.values.named.get(name) if name and config.values else None
    return UnitInput(as_json(config.evaluate(attribute, value)), given.place if given else attribute.place_of(key))


def _name_in(root: str, node: Node) -> str:
    """Return NAME if the expression is exactly `ROOT.NAME`, such as `a` for `local.a`.

    Otherwise return an empty string.
    """
    if isinstance(node, Traversal) and isinstance(node.source, Name) and node.source.name == root:
        return node.steps[0].name if len(node.steps) == 1 and isinstance(node.steps[0], Attr) else ""
    return ""


def assumed_inputs(inputs: Inputs, assumption: Cause | None) -> Inputs:
    """Mark all these inputs as assumed, because a `get_env()` default chose the file that they come from."""
    named = {name: given._replace(value=as_assumed(given.value, assumption)) for name, given in inputs.named.items()}
    return Inputs(named, inputs.others)


def merged_inputs(weaker: Inputs, stronger: Inputs, deep: bool) -> Inputs:
    """Merge two Terragrunt `inputs` maps as `include` does. `stronger` wins, and `deep` merges nested values too."""
    named = dict(weaker.named)
    if stronger.others:
        named = {name: given._replace(value=_any_value(stronger.others)) for name, given in named.items()}
    for name, given in stronger.named.items():
        earlier = weaker.named[name].value if name in weaker.named else weaker.others
        named[name] = given._replace(value=deeply_merged(earlier, given.value)) if deep and earlier else given
    return Inputs(named, stronger.others or weaker.others)


def deeply_merged(weaker: Value, stronger: Value) -> Value:
    """Merge two values as Terragrunt's deep merge does: lists are joined, maps are merged, and otherwise
    `stronger` wins.
    """
    if stronger.is_null or stronger.kind in PRIMITIVES or weaker.is_null or weaker.kind in PRIMITIVES:
        return stronger
    if weaker.unresolved or stronger.unresolved:
        return _any_value(weaker if weaker.unresolved else stronger)
    if weaker.kind == stronger.kind == "tuple":
        return tuple_value(weaker.data + stronger.data).marked(weaker.marks).marked(stronger.marks)
    if weaker.kind == stronger.kind == "object":
        shared = {
            key: deeply_merged(weaker.data[key], part) for key, part in stronger.data.items() if key in weaker.data
        }
        return object_value(weaker.data | stronger.data | shared).marked(weaker.marks).marked(stronger.marks)
    return stronger


def _any_value(hidden: Value) -> Value:
    return opaque(ANY, opaque_cause(hidden))


def as_json(value: Value) -> Value:
    """Convert a value to what is left of it after Terragrunt passes it as JSON: no sets, no maps and no typed nulls."""

    def plain(case: Value) -> Value:
        if case.unresolved:
            return case if case.kind in (*PRIMITIVES, "any") else with_term(_any_value(case), term_of(case))
        if case.is_null:
            return NULL
        if case.kind in SEQUENCES:
            return tuple_value(map(as_json, case.data))
        return object_value({key: as_json(part) for key, part in case.data.items()}) if case.kind in MAPPINGS else case

    return for_each_case(plain, value.unmarked()).marked(value.marks)
