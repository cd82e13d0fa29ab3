"""Works out the instances that `count`, `for_each` or `enabled` gives a block."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from tfkeys.config.addresses import STAND_IN, TYPED_KINDS, Address, AddressKind, InstanceAddress, Key
from tfkeys.engines import Behaviour, Engine
from tfkeys.evaluation.attributes import AttributeOutcome, outcome_of
from tfkeys.evaluation.expressions.evaluator import Bindings
from tfkeys.evaluation.expressions.loops import elements
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.evaluation.verdicts import PASSES, SiteKind, Verdict, judge, judge_case
from tfkeys.evaluation.worlds import Simulated
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.values.cases import assume, at_least, either, for_each_case, has_cases, leaves, perhaps
from tfkeys.values.convert import convert
from tfkeys.values.errors import EvalError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.terms import made_from, part_of, term_of
from tfkeys.values.types import ANY, BOOL, NUMBER, STRING
from tfkeys.values.unresolved import first_with
from tfkeys.values.value import (
    HAS_CASES,
    HAS_OPAQUE,
    NOT_NULL,
    NULL,
    TRUE,
    Value,
    number,
    object_value,
    opaque,
    tuple_value,
    unknown,
)

MAX_INSTANCES = 20_000
_STEPS_PER_INSTANCE = 15
# What expressions see as the stand-in's key.
STAND_IN_NAME = "(any key)"
_REPEATABLE = TYPED_KINDS | {AddressKind.MODULE, AddressKind.IMPORT, AddressKind.PROVIDER}
VALIDATION = Cause(CauseKind.ASSUMED, "validation knows no values")


class Instance(NamedTuple):
    bindings: Bindings
    # The opaque input that decides whether it exists, if one does.
    conditional_on: Cause | None = None


class Expansion(NamedTuple):
    """The result of a block's `count` or `for_each`: its value, whether Terraform accepts it, and the instances
    it gives.
    """

    kind: SiteKind | None
    attribute: Attribute | None
    value: Value
    verdict: Verdict
    instances: Mapping[Key, Instance]
    # Those of the expression itself.
    errors: tuple[EvalError, ...] = ()


_SINGLE = Expansion(None, None, TRUE, PASSES, {None: Instance({})})


def repetition(block: Block, engine: Engine) -> tuple[SiteKind, Attribute] | None:
    """Return the kind and the attribute of the block's `for_each`, `count` or `enabled`, or None if it has none."""
    if block.type not in _REPEATABLE:
        return None
    if attribute := block.attributes.get("for_each"):
        return SiteKind.IMPORT if block.type == "import" else SiteKind.FOR_EACH, attribute
    if attribute := block.attributes.get("count"):
        return SiteKind.COUNT, attribute
    if engine.has(Behaviour.LIFECYCLE_ENABLED):
        for lifecycle in block.nested("lifecycle"):
            if attribute := lifecycle.attributes.get("enabled"):
                return SiteKind.ENABLED, attribute
    return None


@memoised
def _repetition_at(module: Module, address: Address) -> tuple[SiteKind, Attribute] | None:
    # Everything in a module reads its call's instances, so they must not hang on the call's other arguments.
    if address.kind is AddressKind.MODULE and not module.plan.engine.has(Behaviour.LIFECYCLE_ENABLED):
        for kind, name in ((SiteKind.FOR_EACH, "for_each"), (SiteKind.COUNT, "count")):
            if attribute := module.definitions.argument(address, name):
                return kind, attribute
        return None
    block = module.block(address)
    return repetition(block, module.plan.engine) if block else None


def expansion(scope: Scope, address: Address) -> Expansion:
    """Evaluate a block's `count`, `for_each` or `enabled` in one module instance, and return the instances that
    it gives.
    """
    return _expansion(scope, address) if address.kind in _REPEATABLE else _SINGLE


@memoised
def _expansion(scope: Scope, address: Address) -> Expansion:
    repeats = _repetition_at(scope.module, address)
    if repeats is None:
        return _SINGLE
    kind, attribute = repeats
    plan = scope.plan
    value, errors = outcome_of(scope, attribute, {})
    if isinstance(plan.world, Simulated):
        # It asks which instances are meant, and a mark would hide them.
        value = value.unmarked()
    verdict = judge(kind, value, plan.engine, plan.is_validation)
    if plan.is_validation:
        bindings = _stand_in(kind, unknown(ANY, VALIDATION))[STAND_IN]
        return Expansion(kind, attribute, value, verdict, {None: Instance(bindings)}, errors)
    accepted = [leaf for leaf in leaves(value) if not judge_case(kind, leaf, plan.engine, False).fails]
    if not accepted:
        accepted = [_failed(scope, address, attribute)]
    if any(_size(kind, leaf) > MAX_INSTANCES for leaf in accepted):
        limit = Cause(CauseKind.LIMIT, f"it has more than {MAX_INSTANCES:,} instances", attribute.value_place)
        value, verdict = opaque(ANY, limit), Verdict(None, limit)
        accepted = [value]
    scope.memo.spend(_STEPS_PER_INSTANCE * sum(_size(kind, leaf) for leaf in accepted))
    found = _instances(kind, value, accepted)
    if plan.is_symbolic and value.flags:
        found = {key: _with_terms(instance, key, value) for key, instance in found.items()}
    return Expansion(kind, attribute, value, verdict, found, errors)


def _with_terms(instance: Instance, key: Key, repeated_over: Value) -> Instance:
    bindings = {name: made_from(value, (name, key), repeated_over) for name, value in instance.bindings.items()}
    return instance._replace(bindings=bindings)


def _failed(scope: Scope, address: Address, repetition: Attribute) -> Value:
    return opaque(ANY, Cause(CauseKind.FAILED, f"{scope.address_of(address)} fails", repetition.value_place))


def _size(kind: SiteKind, value: Value) -> int:
    if value.unresolved or kind is SiteKind.ENABLED:
        return 1
    return int(convert(value, NUMBER).data) if kind is SiteKind.COUNT else len(value.data or ())


def _instances(kind: SiteKind, value: Value, cases: list[Value]) -> dict[Key, Instance]:
    listed = [_bindings_by_key(kind, case) for case in cases]
    found: dict[Key, Instance] = {}
    for case, by_key in zip(cases, listed, strict=True):
        for key, bindings in by_key.items():
            if key in found:
                continue
            if hidden := _hidden_key(case) if key == STAND_IN or case.unresolved else None:
                found[key] = Instance(bindings, hidden.data.cause)
            elif len(cases) == 1:
                found[key] = Instance(bindings)
            else:
                cause, present = value.data.cause, [other[key] for other in listed if key in other]
                # With the same choice, `each` takes the same case as whatever else hangs on the condition.
                choice = value.data.choice if list(value.data.cases) == cases and len(present) == len(cases) else None
                merged = {name: either(cause, [other[name] for other in present], choice) for name in bindings}
                found[key] = Instance(merged, None if len(present) == len(listed) else cause)
    if len(cases) == 1 and cases[0].kind == "set" and not cases[0].unresolved and STAND_IN in found:
        # The set has an element, though we cannot name it.
        found[STAND_IN] = Instance(found[STAND_IN].bindings)
    return found


def _hidden_key(value: Value) -> Value | None:
    return first_with(HAS_OPAQUE, [value]) if value.unresolved or value.kind == "set" else None


def _bindings_by_key(kind: SiteKind, value: Value) -> dict[Key, Bindings]:
    if kind is SiteKind.ENABLED:
        return {None: {}} if value.unresolved or convert(value, BOOL).data else {}
    if value.unresolved:
        return _stand_in(kind, value)
    if value.is_null:
        return {}
    if kind is SiteKind.COUNT:
        return {index: {"count": object_value({"index": number(index)})} for index in range(_size(kind, value))}
    pairs = list(elements(value))
    if value.kind == "set" and value.flags:
        # The stand-in is the last of them, which must not hang on the order in which they are written.
        pairs.sort(key=lambda pair: (term_of(pair[0]) or ("",))[0])
    return {
        STAND_IN if key.unresolved or key.kind not in ("string", "number") else key.data: {
            "each": object_value({"key": key, "value": item})
        }
        for key, item in pairs
    }


def _stand_in(kind: SiteKind, value: Value) -> dict[Key, Bindings]:
    make = unknown if value.is_unknown else opaque
    cause = value.data.cause
    refinement = value.data.refinement if value.is_unknown else NOT_NULL
    if kind is SiteKind.COUNT:
        index = part_of(value, ["key"], make(NUMBER, cause, refinement))
        return {STAND_IN: {"count": object_value({"index": index})}}
    key = part_of(value, ["value" if value.kind == "set" else "key"], make(STRING, cause, refinement))
    element = part_of(value, ["value"], make(value.type.element if value.kind in ("map", "set") else ANY, cause))
    return {STAND_IN: {"each": object_value({"key": key, "value": element})}}


def has_example_key(address: InstanceAddress) -> bool:
    """Return whether an address has a made-up key, which was built from the stand-in key of a block whose keys are not
    known.

    Such an instance can be skipped. Its block also has a stand-in instance, which says all that is known.
    """
    return any(isinstance(key, str) and STAND_IN_NAME in key for key in address.keys)


def bindings_of(scope: Scope, address: Address, key: Key) -> Bindings:
    """Return the value of `each` or `count` for one instance of a block."""
    if key is None:
        instance = expansion(scope, address).instances.get(None)
        return instance.bindings if instance else {}
    return _bindings_at(scope, address, key)


@memoised
def _bindings_at(scope: Scope, address: Address, key: Key) -> Bindings:
    # This is cached by key, so that an edit to one element of a `for_each` leaves the other instances as they are.
    instance = expansion(scope, address).instances.get(key)
    return instance.bindings if instance else {}


@memoised
def attribute_outcome(scope: Scope, address: Address, key: Key, attribute: Attribute) -> AttributeOutcome:
    """Evaluate a local, or an attribute of one instance of a block, and return its value with any errors.

    This is not for attributes inside dynamic blocks, which need their iterator.
    """
    return outcome_of(scope, attribute, bindings_of(scope, address, key))


def given_instance(scope: Scope, address: Address, key: Key, value: Value) -> Value:
    """Narrow a value that has several alternatives to the one in which this instance of the block exists."""
    if not (value.flags & HAS_CASES and has_cases(chooser := expansion(scope, address).value)):
        return value
    having = [position for position, keys in enumerate(_keys_by_case(scope, address)) if key in keys]
    return assume(value, chooser.data.choice, having[0]) if len(having) == 1 else value


@memoised
def _keys_by_case(scope: Scope, address: Address) -> tuple[frozenset[Key], ...]:
    expanded = expansion(scope, address)
    kind = expanded.kind
    assert kind is not None
    return tuple(
        frozenset(
            key
            for leaf in leaves(case)
            if not judge_case(kind, leaf, scope.plan.engine, False).fails
            for key in _bindings_by_key(kind, leaf)
        )
        for case in expanded.value.data.cases
    )


def gathered(scope: Scope, address: Address, value_of: Callable[[Key], Value], is_known_by_name: bool = False) -> Value:
    """Return the value that a reference to a block has: one instance, a tuple for `count`, or an object for `for_each`.

    If its keys are not known, its term is made from its instances, unless it `is_known_by_name`.
    """
    expanded = expansion(scope, address)
    kind = expanded.kind
    if kind is None:
        return value_of(None)
    values = {key: value_of(key) for key in expanded.instances}

    def gather(case: Value) -> Value:
        if judge_case(kind, case, scope.plan.engine, False).fails:
            assert expanded.attribute
            return _failed(scope, address, expanded.attribute)
        keys = _bindings_by_key(kind, case)
        if case.unresolved and not keys.keys() <= values.keys():
            # Its cases were too deep to follow, and none of them has a stand-in.
            return opaque(ANY, case.data.cause)
        found = {STAND_IN_NAME if key is STAND_IN else str(key): values[key] for key in keys}
        if kind is SiteKind.ENABLED:
            result = next(iter(found.values()), NULL)
        else:
            result = tuple_value(found.values()) if kind is SiteKind.COUNT else object_value(found)
        hidden = _hidden_key(case)
        if hidden and hidden is not case and hidden.data.cause.origin.kind is CauseKind.EXISTING:
            # Its keys are attributes of what is deployed. We cannot name them, but each has its instance.
            return at_least(hidden.data.cause, (result, opaque(ANY, hidden.data.cause)))
        return perhaps(hidden.data.cause, result) if hidden else result

    whole = for_each_case(gather, expanded.value)
    if is_known_by_name or not scope.plan.is_symbolic:
        return whole
    return made_from(whole, "instances", expanded.value, *values.values())
