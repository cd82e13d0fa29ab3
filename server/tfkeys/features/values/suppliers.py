"""Go to definition of a value: from `each.value.size` to the line of the YAML file, var file or call that supplies it.

The search carries a path of keys backwards. `each.value.size` in the instance "web" becomes the path ("web", "size") in
the `for_each`, and so on through locals, variables and outputs, until the path ends at something that is written out.
Where a value is computed and not just passed on, as by `upper(var.name)`, the last definition on the way is the answer.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from tfkeys.checks.literals import part_at
from tfkeys.checks.model import Location, locate
from tfkeys.config.addresses import Address, AddressKind, output_address
from tfkeys.config.deployments import Deployment
from tfkeys.config.references import target_of
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.scopes import Module, Scope, called_module
from tfkeys.evaluation.variables import declaration, given_value
from tfkeys.features.analysis import Analysis
from tfkeys.features.checking import place_of_setting
from tfkeys.features.values.data_files import extent_in_data
from tfkeys.features.values.evaluations import (
    MAX_EVALUATIONS,
    Evaluation,
    LoopHeader,
    attribute_at,
    in_instance,
    in_loops,
)
from tfkeys.functions.context import OutOfReach
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place, Span
from tfkeys.syntax.references import traversal_of
from tfkeys.validation.variable_checks import given_attribute
from tfkeys.values.errors import EvalError
from tfkeys.values.sameness import Sameness, sameness
from tfkeys.values.types import SEQUENCES
from tfkeys.values.value import Value

_MAX_STEPS = 200
_MAX_PARTS_SEARCHED = 5_000

# An attribute's name, a position, or an element of a set, which has no key but itself.
_Key = str | int | Value
_Path = tuple[_Key, ...]


class _Lead(NamedTuple):
    """Where the search for a value's definition goes next: to `path` inside the value of the expression `node`."""

    evaluation: Evaluation
    node: Node
    path: _Path
    # What to show if the search gets no further. None keeps what was found before.
    place: Place | None = None


def suppliers_at(analysis: Analysis, path: str, offset: int) -> list[Location]:
    """Return the lines that supply the value of the reference at an offset, in any environment, instance or
    loop iteration.
    """
    snapshot = analysis._snapshot
    found = attribute_at(snapshot, path, offset)
    if found is None:
        return []
    within = offset - found.attribute.value_place.span.start
    around = [node for node in nodes.walk(found.attribute.tree) if node.start <= within <= node.end]
    reference = _reference_among(around, within)
    if reference is None:
        return []
    loops = [
        LoopHeader(node.key_name, node.value_name, node.source)
        for node in around
        if isinstance(node, nodes.For) and node.source.end < within
    ]
    locations: dict[Location | None, None] = {}
    for deployment, evaluations in found.evaluations(snapshot):
        search = _Search(snapshot, deployment)
        turns = (turn for evaluation in evaluations for turn in in_loops(evaluation, loops))
        locations |= {search.follow(_Lead(turn, reference, ())): None for turn in islice(turns, MAX_EVALUATIONS)}
    return list(filter(None, locations))


class _Search(NamedTuple):
    snapshot: Snapshot
    deployment: Deployment

    def follow(self, start: _Lead) -> Location | None:
        lead: _Lead | Location | None = start
        place = None
        for _ in range(_MAX_STEPS):
            if not isinstance(lead, _Lead):
                break
            place = lead.place or place
            lead = self._step(_with_position(lead))
        if isinstance(lead, Location):
            return lead
        return self._located(place) if place else None

    def _located(self, place: Place) -> Location:
        return locate(self.snapshot.files, place.span)

    def _step(self, lead: _Lead) -> _Lead | Location | None:
        evaluation, node, path = lead.evaluation, nodes.unwrapped(lead.node), lead.path
        if isinstance(node, nodes.Name):
            return self._named(evaluation, traversal_of(node, ()), path)
        if isinstance(node, nodes.Traversal) and isinstance(node.source, nodes.Name):
            return self._named(evaluation, node, path)
        if isinstance(node, nodes.Traversal):
            inner = _path_through(evaluation, node.steps, path)
            return None if inner is None else _Lead(evaluation, node.source, inner)
        if isinstance(node, nodes.Conditional):
            truth = evaluation.value_of(node.condition).data
            return _Lead(evaluation, node.if_true if truth else node.if_false, path) if type(truth) is bool else None
        if isinstance(node, nodes.Call):
            return self._in_data_file(evaluation, node, path) or _in_argument(evaluation, node, path)
        return _in_constructor(evaluation, node, path) if path else None

    def _named(self, evaluation: Evaluation, reference: nodes.Traversal, path: _Path) -> _Lead | Location | None:
        assert isinstance(reference.source, nodes.Name)
        scope, name = evaluation.scope, reference.source.name
        element = evaluation.elements.get(name)
        target = None if element else target_of(name, reference.steps)
        inner = _path_through(evaluation, target.rest if target else reference.steps, path)
        if element and inner is not None:
            is_set = element.evaluation.value_of(element.collection).kind == "set"
            key = element.key if is_set else _key_of(element.key)
            within = () if key is None else (key, *inner[element.is_pair :])
            collection = element.evaluation.attribute.place_of(element.collection)
            return _Lead(element.evaluation, element.collection, within, collection)
        definition = target and scope.module.definitions.get(target.address)
        if not (target and definition) or inner is None:
            return None
        if isinstance(definition, Attribute):
            return _at(Evaluation(scope, definition), inner)
        if target.address.kind is AddressKind.VARIABLE:
            return self._variable(scope, target.address, inner)
        return self._block(scope, target.address, inner)

    def _block(self, scope: Scope, address: Address, path: _Path) -> _Lead | Location:
        """Follow the search for a value's definition into a module's output or a resource's argument."""
        block, expanded = scope.module.declared_block(address), expansion(scope, address)
        key, path = (path[0], path[1:]) if expanded.attribute and path else (None, path)
        name = path[0] if path and isinstance(path[0], str) else ""
        if not isinstance(key, Value) and key in expanded.instances:
            if address.kind is not AddressKind.MODULE and name in block.attributes:
                return _at(in_instance(scope, address, key, block.attributes[name]), path[1:])
            child = called_module(scope.module, address) if address.kind is AddressKind.MODULE else None
            output = child.block(output_address(name)) if isinstance(child, Module) else None
            if isinstance(child, Module) and output and "value" in output.attributes:
                return _at(Evaluation(scope.child(child, key), output.attributes["value"]), path[1:])
        return self._located(block.header_place)

    def _variable(self, scope: Scope, address: Address, path: _Path) -> _Lead | Location:
        block, declared = scope.module.declared_block(address), declaration(scope.module, address)
        given, default = given_value(scope, address), block.attributes.get("default")
        if given is None or (given.is_null and declared and not declared.nullable):
            supplied = default and Evaluation(scope, default)
            given = supplied.value_of(supplied.attribute.tree) if supplied else None
        elif (attribute := given_attribute(scope, address)) and scope.parent:
            supplied = in_instance(scope.parent, scope.module.call, scope.key, attribute)
        else:
            supplied = attribute and Evaluation(scope, attribute)
        if given and (optional := _optional_attribute(block.attributes.get("type"), given, path)):
            return self._located(optional)
        if supplied:
            return _at(supplied, path)
        return (given and self._outside_terraform(address.name, path)) or self._located(block.header_place)

    def _outside_terraform(self, name: str, path: _Path) -> Location | None:
        """Return the line of `.tfkeys.toml` or of a Terragrunt file that sets a root's variable."""
        snapshot, deployment = self
        if any(not isinstance(given, str) and given.name == name for given in snapshot.options.inputs):
            return None
        if any(variable.name == name for variable in deployment.variables):
            folder = snapshot.root(deployment.root).settings.folder
            return place_of_setting(snapshot, folder, "environments", deployment.entry, "variables", name)
        unit = snapshot.unit_of(deployment)
        if not (unit and (given := unit.inputs.named.get(name))):
            return None
        file = snapshot.files.parsed(given.place.anchor.path)
        if file:
            for attribute in file.body.all_attributes():
                for node in nodes.walk(attribute.tree):
                    if not isinstance(node, nodes.Object):
                        continue
                    for key, value in node.entries:
                        if attribute.place_of(key).span == given.place.span:
                            part = part_at(value, [step for step in path if not isinstance(step, Value)])
                            return self._located(attribute.place_of(part or key))
        return self._located(given.place)

    def _in_data_file(self, evaluation: Evaluation, call: nodes.Call, path: _Path) -> _Lead | Location | None:
        """Follow the search for a value's definition through `yamldecode(file(…))` or `jsondecode(file(…))`
        into that file.
        """
        reader = nodes.unwrapped(call.arguments[0]) if call.arguments else None
        if call.name not in ("yamldecode", "jsondecode") or not isinstance(reader, nodes.Call):
            return None
        is_file = reader.name in ("file", "templatefile") and reader.arguments
        name = evaluation.value_of(reader.arguments[0]).data if is_file else None
        access, files = evaluation.scope.plan.files, self.snapshot.files
        with suppress(OutOfReach, EvalError):
            if isinstance(name, str) and access.read(name) is not None:
                file = files.real(os.path.normpath(access.absolute(name)))
                keys = [key for key in path if not isinstance(key, Value)]
                return locate(
                    files, Span(file, *extent_in_data(files.lines(file).text, keys, call.name == "jsondecode"))
                )
        return None


def _reference_among(around: Sequence[Node], offset: int) -> Node | None:
    """Return the innermost reference, up to the step at the offset but no shorter than `local.name` or `each.value`."""
    references = [
        node for node in around if isinstance(node.source if isinstance(node, nodes.Traversal) else node, nodes.Name)
    ]
    reference = max(references, key=lambda node: (node.start, node.end), default=None)
    if not (isinstance(reference, nodes.Traversal) and isinstance(reference.source, nodes.Name)):
        return reference
    target = target_of(reference.source.name, reference.steps)
    least = len(reference.steps) - len(target.rest) if target else 1
    return traversal_of(
        reference.source, reference.steps[: max(least, sum(step.start < offset for step in reference.steps))]
    )


def _at(evaluation: Evaluation, path: _Path) -> _Lead:
    return _Lead(evaluation, evaluation.attribute.tree, path, evaluation.attribute.name_place)


def _key_of(value: Value) -> str | int | None:
    return value.data if type(value.data) in (str, int) else None


def _path_through(evaluation: Evaluation, steps: Sequence[Node], path: _Path) -> _Path | None:
    """Put a reference's steps in front of a path of keys: `x.a` with ("b",) gives ("a", "b").

    None if a key is not known.
    """
    for step in reversed(steps):
        key: _Key | None
        if isinstance(step, nodes.Splat):
            inner = _path_through(evaluation, step.steps, path[1:]) if path else ()
            if inner is None:
                return None
            path = (*path[:1], *inner)
            continue
        key = step.name if isinstance(step, nodes.Attr) else _key_of(evaluation.value_of(step.children()[0]))
        if key is None:
            return None
        path = (key, *path)
    return path


def _with_position(lead: _Lead) -> _Lead:
    """Replace a set element at the start of the search's path by its position in the list that the set was made
    from.
    """
    if not (lead.path and isinstance(wanted := lead.path[0], Value)):
        return lead
    whole = lead.evaluation.value_of(lead.node)
    items = whole.parts if whole.kind in ("list", "tuple") else ()
    position = next((position for position, item in enumerate(items) if _is_same(item, wanted)), None)
    return lead if position is None else lead._replace(path=(position, *lead.path[1:]))


def _is_same(first: Value, second: Value) -> bool:
    return first is second or sameness(first, second) is Sameness.SAME


def _part(value: Value | None, path: _Path) -> Value | None:
    for key in path:
        if value is None or isinstance(key, Value):
            value = key if value and isinstance(key, Value) else None
        elif isinstance(value.data, dict):
            value = value.data.get(str(key))
        else:
            is_there = value.kind in SEQUENCES and type(value.data) is tuple and isinstance(key, int)
            value = value.data[key] if is_there and int(key) < len(value.data) else None
    return value


def _in_constructor(evaluation: Evaluation, node: Node, path: _Path) -> _Lead | None:
    """Return the part of an object, a tuple or a `for` expression that gives the first key of the path."""
    key, rest, place_of = path[0], path[1:], evaluation.attribute.place_of
    if isinstance(node, nodes.Object):
        for name, item in reversed(node.entries):
            if str(evaluation.value_of(name).data) == str(key):
                return _Lead(evaluation, item, rest, place_of(name))
    elif isinstance(node, nodes.Tuple) and isinstance(key, int) and key < len(node.items):
        return _Lead(evaluation, node.items[key], rest, place_of(node.items[key]))
    elif isinstance(node, nodes.For):
        turns = evaluation.turns(node.key_name, node.value_name, node.source)
        turns = (turn for turn in turns if not node.condition or turn.value_of(node.condition).data is True)
        if node.key:
            turns = (turn for turn in turns if node.key and str(turn.value_of(node.key).data) == str(path[0]))
            key, rest = (rest[0], rest[1:]) if node.groups and rest else (0, rest)
        if isinstance(key, int) and (turn := next(islice(turns, key, None), None)):
            return _Lead(turn, node.value, rest, place_of(node.value))
    return None


def _in_argument(evaluation: Evaluation, call: nodes.Call, path: _Path) -> _Lead | None:
    """Follow the search for a value's definition into the function argument that the value came from, found by
    comparing values.
    """
    arguments = [(node, evaluation.value_of(node)) for node in call.arguments]
    if call.name in ("lookup", "element") and len(arguments) > 1:
        (node, collection), key = arguments[0], _key_of(arguments[1][1])
        if key is not None and _part(collection, (key,)):
            return _Lead(evaluation, node, (key, *path))
    # `merge` lets the last argument win. Other functions, such as `try` and `coalesce`, take the first.
    candidates = arguments[::-1] if call.name == "merge" else arguments
    result = evaluation.value_of(call)
    for depth in range(len(path) + 1):
        wanted = _part(result, path[:depth])
        if wanted is None:
            break
        for node, value in candidates:
            if (same_place := _part(value, path[:depth])) and _is_same(same_place, wanted):
                return _Lead(evaluation, node, path)
        if depth == 0:
            continue
        found = [
            _Lead(evaluation, node, (*inner, *path[depth:]))
            for node, value in candidates
            for inner, part in islice(_parts_within(value, ()), _MAX_PARTS_SEARCHED)
            if _is_same(part, wanted)
        ]
        # `merge(maps...)` keeps each key, which tells equal values apart.
        named = [lead for lead in found if isinstance(path[depth - 1], str) and lead.path[-len(path) :] == path]
        if len(found) == 1 or named:
            return (named or found)[-1]
    return None


def _parts_within(value: Value, path: _Path) -> Iterator[tuple[_Path, Value]]:
    keys: Iterable[str | int | Value] = (
        value.data if isinstance(value.data, dict) else value.parts if value.kind == "set" else range(value.size)
    )
    for key, part in zip(keys, value.parts, strict=False):
        yield (*path, key), part
        yield from _parts_within(part, (*path, key))


def _optional_attribute(declared_type: Attribute | None, given: Value, path: _Path) -> Place | None:
    """Return the `name = optional(…)` of a variable's type, if the path leads through an attribute that was
    left out.
    """
    for depth, key in enumerate(path):
        holder, part = _part(given, path[:depth]), _part(given, path[: depth + 1])
        if not (declared_type and holder and isinstance(holder.data, dict)) or (part and not part.is_null):
            continue
        for node in nodes.walk(declared_type.tree):
            if not isinstance(node, nodes.Object):
                continue
            for name, type_ in node.entries:
                is_optional = isinstance(type_, nodes.Call) and type_.name == "optional"
                if is_optional and isinstance(name, nodes.Literal) and name.value == key:
                    return declared_type.place_of(name)
    return None
