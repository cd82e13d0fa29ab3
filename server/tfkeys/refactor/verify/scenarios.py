"""Makes the other inputs that a fix is tried with: flags both ways, null, empty collections, duplicates and more."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import Enum
from itertools import combinations, islice
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind, variable_address
from tfkeys.evaluation.graph import Vertex
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import RootInput
from tfkeys.evaluation.variables import declaration, variable_value
from tfkeys.refactor.verify.tested_values import Tested, attributes_at, tested_values
from tfkeys.values.convert import convert
from tfkeys.values.marks import deep_unmarked
from tfkeys.values.terms import placeholder, term
from tfkeys.values.types import COLLECTIONS, STRING, Type, list_of, map_of
from tfkeys.values.value import TRUE, Value, boolean, null, number, object_value, string, tuple_value

_MAX_DEPTH = 3
# With more flags than this, they are flipped one at a time and all at once, but not in every combination.
_MAX_COMBINED_FLAGS = 4
# Of each sort of pair.
_MAX_PAIRS = 12


class InputChange(Enum):
    """The ways in which verification varies an input. Each value ends the sentence "with var.x ..."."""

    FLIPPED = "the other way"
    NULL = "null"
    SET = "set"
    EMPTY = "empty"
    OTHER = "set to another value"
    DUPLICATE = "holding a duplicate"
    INSERTED = "given another element at its front"


class Scenario(NamedTuple):
    """One set of changed inputs, or another workspace, with which the code before and after a fix is compared."""

    # Such as "with var.zones empty". It never quotes a value.
    description: str
    inputs: Mapping[str, RootInput]
    change: InputChange | None = None
    workspace: str | None = None

    @property
    def when(self) -> str:
        """Return the description with a space before it, for the end of a sentence. It is empty for today's inputs."""
        return f" {self.description}".rstrip()

    def of(self, plan: Plan) -> Plan:
        if not (self.inputs or self.workspace):
            return plan
        return plan.variant(inputs=self.inputs, workspace=self.workspace)


def stand_in_inputs(plan: Plan, upstream: Collection[Vertex]) -> dict[str, Value]:
    """Make up values for the root variables that tfkeys lacks, so that the instances which depend on them can
    be listed.
    """
    values = {address: variable_value(plan.root, address) for address in root_variables(upstream)}
    return {address.name: _filled(value, str(address)) for address, value in values.items() if not value.wholly_known}


def variations(plan: Plan, upstream: Collection[Vertex], fixed: Collection[str]) -> Iterator[Scenario]:
    """Yield the test inputs for a fix: each root variable that it depends on changed in turn, except those in
    `fixed`.
    """
    values = _root_values(plan, upstream, fixed)
    tested = tested_values(upstream)
    for name, value in values.items():
        declared = declaration(plan.root.module, variable_address(name))
        for change, other in _others(value, f"var.{name}", tested, not declared or declared.nullable, 0):
            yield Scenario(f"with var.{name} {change.value}", {name: other}, change)
        is_untyped = "type" not in plan.root.module.declared_block(variable_address(name)).attributes
        if is_untyped:
            for text in _as_text(value):
                yield Scenario(f"with var.{name} given as text, as -var and TF_VAR_ give it", {name: text})
    flags = {name: boolean(not value.data) for name, value in values.items() if isinstance(value.data, bool)}
    for size in range(2, len(flags) + 1) if len(flags) <= _MAX_COMBINED_FLAGS else [len(flags)]:
        for names in combinations(flags, size):
            yield Scenario(f"with {_listed(names)} {InputChange.FLIPPED.value}", {name: flags[name] for name in names})
    if reads_workspace(upstream):
        for name in dict.fromkeys([*tested.strings, "default", "another"]):
            if name and name != (plan.workspace or "default"):
                yield Scenario("in another workspace", {}, workspace=name)


def paired_variations(
    plan: Plan, upstream: Collection[Vertex], fixed: Collection[str], singles: Sequence[Scenario]
) -> Iterator[Scenario]:
    """Yield test inputs that change two variables at once: making them equal, or flipping a flag in another
    environment.
    """
    values = _root_values(plan, upstream, fixed)
    textual = [name for name, value in values.items() if _holds_only_text(value)]
    alike = [(one, other) for one, other in combinations(textual, 2) if values[one].kind == values[other].kind]
    for one, other in alike[:_MAX_PAIRS]:
        yield Scenario(f"with {_listed([one, other])} equal", {other: values[one]})
    places = [single for single in singles if single.workspace or single.change is InputChange.OTHER]
    flips = [single for single in singles if single.change is InputChange.FLIPPED]
    pairs = ((place, flip) for place in places for flip in flips if place.inputs.keys() != flip.inputs.keys())
    for place, flip in islice(pairs, _MAX_PAIRS):
        description = f"{place.description} and {flip.description}"
        yield Scenario(description, {**place.inputs, **flip.inputs}, workspace=place.workspace)


def _root_values(plan: Plan, upstream: Collection[Vertex], fixed: Collection[str]) -> dict[str, Value]:
    variables = [
        variable
        for variable in root_variables(upstream)
        if variable.name not in fixed and declaration(plan.root.module, variable)
    ]
    return {variable.name: deep_unmarked(variable_value(plan.root, variable)) for variable in variables}


def _as_text(value: Value) -> list[Value]:
    if isinstance(value.data, bool):
        return [string("true"), string("false")]
    return [convert(value, STRING)] if value.kind == "number" and value.wholly_known else []


def _holds_only_text(value: Value) -> bool:
    return all(isinstance(part.data, str) and part.data for part in value.parts or [value])


def _listed(names: Sequence[str]) -> str:
    return " and ".join(f"var.{name}" for name in names)


def root_variables(upstream: Collection[Vertex]) -> list[Address]:
    return [address for module, address in upstream if module.parent is None and address.kind is AddressKind.VARIABLE]


def reads_workspace(upstream: Collection[Vertex]) -> bool:
    return any(".workspace" in attribute.text for _, attribute in attributes_at(upstream))


def _filled(value: Value, name: str) -> Value:
    if value.unresolved:
        return value if value.type.has_any else _sample(value.type, name)
    return (
        value
        if value.wholly_known
        else value.with_parts([_filled(part, f"{name}[{at}]") for at, part in enumerate(value.parts)])
    )


def _sample(type_: Type, name: str) -> Value:
    if type_.kind in ("bool", "number"):
        return TRUE if type_.kind == "bool" else number(2)
    if type_.kind == "object":
        return object_value({key: _sample(part, f"{name}.{key}") for key, part in type_.attributes.items()})
    if type_.kind == "tuple":
        return tuple_value(_sample(part, f"{name}[{at}]") for at, part in enumerate(type_.parts))
    if type_.kind not in COLLECTIONS:
        return placeholder(term(name), name)
    items = [_sample(type_.element, f"{name}[{at}]") for at in range(3)]
    if type_.kind == "map":
        return object_value(
            {placeholder(term(name, at), f"a key of {name}").data: item for at, item in enumerate(items)}
        )
    # Out of order, so that sorting them shows.
    low, middle, high = sorted(items, key=lambda item: str(item.data))
    return tuple_value([middle, low, high])


def _others(value: Value, name: str, tested: Tested, nullable: bool, depth: int) -> Iterator[tuple[InputChange, Value]]:
    """Yield other values to try for an input, such as null or the opposite bool.

    Each differs from `value` in one part.
    """
    if value.unresolved or depth > _MAX_DEPTH:
        return
    if value.is_null:
        if not value.type.has_any:
            yield InputChange.SET, _sample(value.type, name)
        if value.kind in ("string", "bool"):
            yield InputChange.SET, string("") if value.kind == "string" else boolean(False)
        return
    if nullable:
        yield InputChange.NULL, null(value.type)
    if value.kind == "bool":
        yield InputChange.FLIPPED, boolean(not value.data)
    elif value.kind == "number":
        others = dict.fromkeys([0, 1, value.data + 1, *tested.numbers])
        yield from ((InputChange.OTHER, number(amount)) for amount in others if amount != value.data)
    elif value.kind == "string":
        yield (InputChange.EMPTY, string("")) if value.data else (InputChange.SET, _sample(value.type, name))
        yield from ((InputChange.OTHER, string(text)) for text in tested.strings if text != value.data)
    else:
        yield from _other_containers(value, name, tested, depth)


def _other_containers(value: Value, name: str, tested: Tested, depth: int) -> Iterator[tuple[InputChange, Value]]:
    is_mapping = isinstance(value.data, dict)
    entries = list(value.data.items() if is_mapping else enumerate(value.data))

    def of(changed: Sequence[tuple[object, Value]]) -> Value:
        return (
            object_value({str(key): item for key, item in changed})
            if is_mapping
            else tuple_value(item for _, item in changed)
        )

    is_record = value.kind == "object"
    if not entries:
        # With no type to go by, its elements are taken to be strings. If they cannot be, the old code fails too.
        guessed = map_of(STRING) if is_mapping else list_of(STRING)
        yield InputChange.SET, _sample(value.type if value.kind in COLLECTIONS else guessed, name)
        return
    if not is_record:
        first = entries[0][1]
        yield InputChange.EMPTY, of([])
        yield InputChange.DUPLICATE, of([*entries, ("tfkeys-duplicate", first)])
        yield InputChange.INSERTED, of([("0-tfkeys", _another(first, name)), *entries])
    for at, (key, part) in enumerate(entries if is_record else entries[:1]):
        for change, other in _others(part, f"{name}.{key}", tested, is_record, depth + 1):
            yield change, of([*entries[:at], (key, other), *entries[at + 1 :]])


def _another(like: Value, name: str) -> Value:
    """Make up a value with the same shape as `like` but different contents, to insert into a collection as a
    new element.
    """
    if like.unresolved or like.is_null or like.kind == "bool":
        return like
    if like.kind in ("string", "number"):
        return (
            placeholder(term(name, "inserted", like.data), name) if like.kind == "string" else number(like.data + 7919)
        )
    parts = [_another(part, name) for part in like.parts]
    return object_value(dict(zip(like.data, parts, strict=True))) if isinstance(like.data, dict) else tuple_value(parts)
