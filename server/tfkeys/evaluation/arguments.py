"""Evaluates everything in one instance of a block: its arguments, conditions and provisioners, at any depth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from tfkeys.config.addresses import RESOURCE_KINDS, Address, AddressKind, Key
from tfkeys.config.module import CALL_ARGUMENTS, META_ARGUMENTS, nested_type
from tfkeys.config.references import step_name
from tfkeys.evaluation.bodies import BlockBody
from tfkeys.evaluation.expressions.evaluator import Bindings
from tfkeys.evaluation.instances import VALIDATION, attribute_outcome
from tfkeys.evaluation.modules import output_value
from tfkeys.evaluation.resources import ResourceInstance
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax.nodes import Name
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import free_references
from tfkeys.values.errors import EvalError
from tfkeys.values.provenance import Cause
from tfkeys.values.types import ANY, PRIMITIVES
from tfkeys.values.value import Value, object_value, unknown


class Role(Enum):
    """What an argument is for, such as configuration or a precondition. That decides when Terraform evaluates it."""

    # An argument of a resource, a call or a provider, or the value of a local or an output.
    CONFIGURATION = auto()
    # The `for_each` of a dynamic block.
    REPETITION = auto()
    # In a `validation`, `precondition`, `postcondition` or `assert` block.
    CONDITION = auto()
    LIFECYCLE = auto()
    # In a `provisioner` or `connection` block, which only an apply evaluates.
    PROVISIONER = auto()


class Argument(NamedTuple):
    # The way to it from the top of its block, such as `("ingress", 0, "port")`.
    path: tuple[str | int, ...]
    attribute: Attribute
    value: Value
    role: Role
    # Its own, as in `AttributeOutcome`.
    errors: tuple[EvalError, ...]
    # What `each`, `count`, `self` and dynamic iterators hold for it.
    bindings: Bindings
    # In a dynamic block whose elements we cannot list: the cause. There may be none, and then it is not evaluated.
    conditional_on: Cause | None = None


_ROLES = dict.fromkeys(("validation", "precondition", "postcondition", "assert"), Role.CONDITION)
_ROLES |= {"lifecycle": Role.LIFECYCLE, "provisioner": Role.PROVISIONER, "connection": Role.PROVISIONER}
# Attributes that name something or hold a keyword, and those that `instances` evaluates.
_NOT_EVALUATED = {
    "lifecycle": {"ignore_changes", "replace_triggered_by", "enabled"},
    "action_trigger": {"events", "actions", "on_failure"},
    "provisioner": {"when", "on_failure"},
}
_NOT_EVALUATED_AT_TOP = {
    AddressKind.MODULE: CALL_ARGUMENTS,
    AddressKind.IMPORT: META_ARGUMENTS | {"to"},
    AddressKind.PROVIDER: META_ARGUMENTS | {"alias", "version"},
}


def arguments_of(
    scope: Scope, address: Address, key: Key, wanted: Callable[[Attribute], bool] = lambda _: True
) -> Iterator[Argument]:
    """Yield each argument of one instance of a block with its value and errors, including those in nested blocks.

    An argument is evaluated only when the iteration reaches it. `wanted` filters those of Role.CONFIGURATION.
    """
    if local := scope.module.definitions.local(address):
        if wanted(local):
            value, errors = attribute_outcome(scope, address, None, local)
            yield Argument((), local, value, Role.CONFIGURATION, errors, {})
        return
    body = BlockBody.of(scope, address, key)
    if address.kind is AddressKind.OUTPUT and (returned := body.block.attributes.get("value")) and wanted(returned):
        yield _argument(body, ("value",), returned, Role.CONFIGURATION)._replace(value=output_value(scope, address))
    elif address.kind not in (AddressKind.VARIABLE, AddressKind.OUTPUT):
        skipped = _NOT_EVALUATED_AT_TOP.get(address.kind, META_ARGUMENTS)
        for name, attribute in body.block.attributes.items():
            if name not in skipped and wanted(attribute):
                yield _argument(body, (name,), attribute, Role.CONFIGURATION)
    if body.block.blocks:
        yield from _NestedBlocks(scope, address, key, wanted).inside(body, (), Role.CONFIGURATION)


def _argument(body: BlockBody, path: tuple[str | int, ...], attribute: Attribute, role: Role) -> Argument:
    value, errors = body.outcome(attribute)
    return Argument(path, attribute, value.marked(body.marks), role, errors, body.bindings)


class _NestedBlocks:
    def __init__(self, scope: Scope, address: Address, key: Key, wanted: Callable[[Attribute], bool]) -> None:
        self._scope = scope
        self._address = address
        self._key = key
        self._wanted = wanted

    def inside(self, body: BlockBody, path: tuple[str | int, ...], role: Role) -> Iterator[Argument]:
        counts: Counter[str] = Counter()
        for block in body.block.blocks:
            if self._address.kind is AddressKind.CHECK and block.type == "data":
                # It has an address of its own.
                continue
            name = nested_type(block)
            is_meta = not path or role is not Role.CONFIGURATION
            inner_role = _ROLES.get(name, role) if is_meta and self._has_meta_block(name) else role
            condition = None
            if block.type != "dynamic":
                bodies = [self._with_self(body.inner(block)) if inner_role is not role else body.inner(block)]
            elif attribute := block.attributes.get("for_each"):
                repetition = _argument(body, (*path, name), attribute, Role.REPETITION)
                yield repetition
                collection = repetition.value
                condition = collection.data.cause if collection.unresolved else None
                is_iterable = not collection.is_null and collection.kind not in PRIMITIVES
                bodies = list(body.contents(block, collection)) if is_iterable else []
            else:
                continue
            for inner in bodies:
                arguments = self._of_body(inner, (*path, name, counts[name]), inner_role)
                yield from (
                    (argument._replace(conditional_on=condition) for argument in arguments) if condition else arguments
                )
                counts[name] += 1

    def _has_meta_block(self, name: str) -> bool:
        """Return whether a nested block of this name has Terraform's own meaning here.

        In a resource or a provider, `validation` and `assert` are ordinary blocks that the provider defines.
        """
        return self._address.kind not in (*RESOURCE_KINDS, AddressKind.PROVIDER) or name not in ("validation", "assert")

    def _of_body(self, body: BlockBody, path: tuple[str | int, ...], role: Role) -> Iterator[Argument]:
        skipped = () if role is Role.CONFIGURATION else _NOT_EVALUATED.get(body.block.type, ())
        for name, attribute in body.block.attributes.items():
            if name not in skipped and (role is not Role.CONFIGURATION or self._wanted(attribute)):
                yield _argument(body, (*path, name), attribute, role)
        yield from self.inside(body, path, role)

    def _with_self(self, body: BlockBody) -> BlockBody:
        """Return the body with `self` bound to its resource instance, as postconditions and provisioners need."""
        wanted = _read_from_self(body.block) if body.block.type != "lifecycle" else set()
        if not wanted or self._address.kind not in RESOURCE_KINDS:
            return body
        if self._scope.plan.is_validation:
            return BlockBody(self._scope, body.block, {**body.bindings, "self": unknown(ANY, VALIDATION)}, nested=True)
        instance = ResourceInstance(
            self._scope, self._address, self._key, self._scope.module.declared_block(self._address)
        )
        attributes = {name: part for only in wanted for name, part in instance.value(only).data.items()}
        return BlockBody(self._scope, body.block, {**body.bindings, "self": object_value(attributes)}, nested=True)


def _read_from_self(block: Block) -> set[str | None]:
    """Return the names of the attributes of `self` that a block reads. None in the result stands for all of them."""
    return {
        step_name(reference.steps[0]) if reference.steps else None
        for attribute in block.all_attributes()
        if "self" in attribute.text
        for reference in free_references(attribute.tree)
        if isinstance(reference.source, Name) and reference.source.name == "self"
    }
