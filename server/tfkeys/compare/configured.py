"""Collects what each instance of a plan is configured with, which is all that decides what an apply does."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from tfkeys.compare.elements import element_of
from tfkeys.config.addresses import RESOURCE_KINDS, STAND_IN, Address, AddressKind, InstanceAddress, Key
from tfkeys.evaluation.arguments import Argument, Role, arguments_of
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.instances import bindings_of, expansion
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.requests import schema_type
from tfkeys.evaluation.scopes import Module, Scope, called_module
from tfkeys.evaluation.variables import variable_value
from tfkeys.syntax.nodes import Index, walk
from tfkeys.values.convert import convert
from tfkeys.values.errors import EvalError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.terms import fingerprint, term, with_term
from tfkeys.values.types import ANY, NUMBER, PRIMITIVES, Type
from tfkeys.values.value import HAS_OPAQUE, Value, number, opaque, string, tuple_value

Path = tuple[str | int, ...]


class Configured(NamedTuple):
    # What its provider is sent.
    arguments: dict[Path, Value]
    # Its provisioners, its lifecycle, the conditions that are not plainly true, and what decides whether it exists.
    rest: dict[Path, Value]
    # The element that each call on the way to it stands for, and its own.
    elements: tuple[Value, ...]

    @property
    def settings(self) -> dict[Path, Value]:
        return self.arguments | self.rest

    @property
    def fails(self) -> bool:
        is_refused = any(path[-1] == "condition" and value.data is False for path, value in self.rest.items())
        return is_refused or any(map(has_failed, self.settings.values()))


def has_failed(value: Value) -> bool:
    """Return whether any part of a value comes from an expression that failed to evaluate."""
    if not value.flags & HAS_OPAQUE:
        return False
    return value.data.cause.kind is CauseKind.FAILED if value.unresolved else any(map(has_failed, value.parts))


def configured_in(plan: Plan, blocks: Collection[InstanceAddress] | None = None) -> dict[InstanceAddress, Configured]:
    """Return the evaluated configuration of each instance of `blocks`, or of every block, by address.

    A local, a variable or a module's output only hands a value on, so it is listed only if something about it fails.
    """
    found = {}
    for module in plan.modules:
        addresses = [
            address
            for address in module.definitions.addresses
            if blocks is None or module.address_of(address) in blocks
        ]
        if not addresses:
            continue
        for scope, _ in scopes_of(module):
            for address in addresses:
                for key in expansion(scope, address).instances:
                    configured = _configured(scope, address, key)
                    if not _only_hands_on(scope, address) or configured.rest:
                        found[scope.address_of(address, key)] = configured
    return found


def arguments_without_an_instance(scope: Scope, address: Address) -> dict[Path, Value]:
    """Evaluate the arguments of a resource that has no instances. Whatever reads `each` or `count` is left opaque."""
    types = _argument_types(scope, address)
    return {
        argument.path: _as_provider_takes(
            argument.value, types.get(str(argument.path[0])) if len(argument.path) == 1 else None
        )
        for argument in arguments_of(scope, address, STAND_IN)
        if argument.role in (Role.CONFIGURATION, Role.PROVISIONER)
    }


def _only_hands_on(scope: Scope, address: Address) -> bool:
    if address.kind is AddressKind.MODULE:
        return isinstance(called_module(scope.module, address), Module)
    is_inner_output = address.kind is AddressKind.OUTPUT and scope.parent is not None
    return is_inner_output or address.kind in (AddressKind.LOCAL, AddressKind.VARIABLE)


def _configured(scope: Scope, address: Address, key: Key) -> Configured:
    arguments: dict[Path, Value] = {}
    rest: dict[Path, Value] = {}
    hands_on, types = _only_hands_on(scope, address), _argument_types(scope, address)
    for argument in arguments_of(scope, address, key):
        path, value = argument.path, argument.value
        if argument.role is Role.REPETITION:
            # The blocks themselves are listed, but one with no arguments would not show.
            of_blocks = *path, "blocks"
            arguments[of_blocks] = _number_of_blocks(value)
        elif argument.role is not Role.CONFIGURATION:
            rest |= {path: value} if _matters(argument) else {}
        elif hands_on:
            rest |= {(*path, "fails"): value} if has_failed(value) else {}
        elif not (value.is_null and address.kind in RESOURCE_KINDS):
            arguments[path] = _as_provider_takes(value, types.get(str(path[0])) if len(path) == 1 else None)
    if address.kind is AddressKind.VARIABLE and has_failed(value := variable_value(scope, address)):
        rest["fails",] = value
    levels = list(_levels(scope, address, key))
    if not hands_on:
        rest |= _references(scope, address, key)
        rest |= {("repetition", at): it for at, level in enumerate(levels) if (it := _unsettled_repetition(*level))}
    return Configured(arguments, rest, tuple([it for level in levels if (it := element_of(*level))]))


def _number_of_blocks(collection: Value) -> Value:
    if collection.is_null or collection.kind in PRIMITIVES:
        return with_term(opaque(NUMBER, Cause(CauseKind.FAILED, "a dynamic block fails")), term("no collection"))
    return collection if collection.unresolved else number(len(collection.data))


def _matters(argument: Argument) -> bool:
    if argument.role is not Role.CONDITION or has_failed(argument.value):
        return True
    return argument.path[-1] == "condition" and argument.value.data is not True


def _levels(scope: Scope, address: Address, key: Key) -> Iterator[tuple[Scope, Address, Key]]:
    """Yield each module call instance on the way from the root to an instance, and then the instance itself."""
    if scope.parent:
        yield from _levels(scope.parent, scope.module.call, scope.key)
    yield scope, address, key


def _unsettled_repetition(scope: Scope, address: Address, key: Key) -> Value | None:
    """Return the value of a block's `for_each` or `count` if it is uncertain whether this instance exists.

    Otherwise None.
    """
    expanded = expansion(scope, address)
    instance = expanded.instances[key]
    if expanded.verdict.fault and instance.conditional_on:
        return opaque(ANY, instance.conditional_on)
    return expanded.value if instance.conditional_on or key is STAND_IN else None


def _references(scope: Scope, address: Address, key: Key) -> dict[Path, Value]:
    """Evaluate the arguments that name things, such as `provider` and `replace_triggered_by`, into values to
    compare.
    """
    block, bindings = scope.module.declared_block(address), bindings_of(scope, address, key)
    found: dict[Path, Value] = {}
    for attribute in filter(None, map(block.attributes.get, ("provider", "providers"))):
        keys = [
            evaluate(scope, attribute, bindings, node.key) for node in walk(attribute.tree) if isinstance(node, Index)
        ]
        found[attribute.name,] = tuple_value([string(attribute.text.partition("[")[0]), *keys])
    for lifecycle in block.nested("lifecycle"):
        if triggers := lifecycle.attributes.get("replace_triggered_by"):
            found["replace_triggered_by",] = _without_own_keys(evaluate(scope, triggers, bindings))
        if ignored := lifecycle.attributes.get("ignore_changes"):
            found["ignore_changes",] = string(ignored.text)
    return found


def _without_own_keys(triggers: Value) -> Value:
    """Drop the instance keys from whole resources in `replace_triggered_by`, which mean all instances whatever
    their keys.
    """
    instances = [
        sorted(trigger.parts, key=lambda instance: repr(fingerprint(instance)))
        if trigger.kind == "object" and trigger.parts and all(part.kind == "object" for part in trigger.parts)
        else [trigger]
        for trigger in triggers.parts
    ]
    return triggers if triggers.unresolved else tuple_value(map(tuple_value, instances))


def _argument_types(scope: Scope, address: Address) -> dict[str, Type]:
    type_ = schema_type(scope, address) if address.kind in RESOURCE_KINDS else None
    return type_.attributes if type_ else {}


def _as_provider_takes(value: Value, type_: Type | None) -> Value:
    """Convert an argument to its type in the schema, so that order is ignored where the provider takes a set."""
    with suppress(EvalError):
        return convert(value, type_) if type_ else value
    return value
