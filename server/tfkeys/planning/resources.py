"""Resources, data sources and ephemeral resources as values."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

from tfkeys.config.addresses import Address, Key
from tfkeys.engines import Behaviour
from tfkeys.planning import instances, pending
from tfkeys.planning.bodies import BlockBody
from tfkeys.planning.expressions.access import OTHER_ATTRIBUTES
from tfkeys.planning.memo import memoised_value
from tfkeys.planning.provider_blocks import provider_of
from tfkeys.planning.scopes import Scope
from tfkeys.providers.request import Phase, Request
from tfkeys.syntax.outline import Block
from tfkeys.values.cases import either
from tfkeys.values.convert import convert
from tfkeys.values.errors import EvalError
from tfkeys.values.plain import from_plain
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY
from tfkeys.values.unresolved import traced
from tfkeys.values.value import Marks, Value, object_value, unknown

_MESSAGES = {CauseKind.COMPUTED: "{} is known only after apply", CauseKind.MARKED: "the provider marks {} sensitive"}


@memoised_value
def resource_value(scope: Scope, address: Address, only: str | None) -> Value:
    """With `only`, each instance has just that attribute."""
    block = scope.module.declared_block(address)
    marks = None
    if block.type == "ephemeral":
        cause = Cause(CauseKind.MARKED, f"{address} is ephemeral", block.header_place, name=str(address))
        marks = Marks(ephemeral=cause)
    if scope.plan.options.validating:
        return _as_validated(scope, address, block, only).marked(marks)
    return instances.gathered(
        scope, address, lambda key: ResourceInstance(scope, address, key, block).value(only).marked(marks)
    )


def _as_validated(scope: Scope, address: Address, block: Block, only: str | None) -> Value:
    """Newer engines validate with the types of a single instance's attributes."""
    plan, type_ = scope.plan, None
    if plan.engine.has(Behaviour.VALIDATES_RESOURCE_TYPES) and not instances.repetition(block, plan.engine):
        body, provider = BlockBody(scope, block, {}), provider_of(scope, address, block)
        type_ = plan.catalog.validation_type(
            Request(block.type, block.labels[0], Phase.CREATE, body, provider, plan.engine, Cause)
        )
    if type_ is None or (only and only not in type_.names):
        return unknown(ANY, instances.VALIDATION)
    types = type_.attributes
    return object_value({name: unknown(types[name], instances.VALIDATION) for name in ([only] if only else types)})


class ResourceInstance:
    """One instance of a resource, as its provider would plan it."""

    def __init__(self, scope: Scope, address: Address, key: Key, block: Block) -> None:
        self._scope = scope
        self._address = address
        self._key = key
        self._block = block
        self._wait = None if block.type == "resource" else pending.deferral(scope, address, key)

    def value(self, only: str | None) -> Value:
        scope, wait, catalog = self._scope, self._wait, self._scope.plan.catalog
        if self._block.type == "resource":
            exists = scope.address_of(self._address) in scope.plan.options.existing
            phase = Phase.EXISTS if exists or pending.is_imported(scope, self._address, self._key) else Phase.CREATE
        else:
            phase = Phase.DEFERRED if wait else Phase.READ
        body = BlockBody.of(scope, self._address, self._key)
        provider = provider_of(scope, self._address, self._block)
        request = Request(
            self._block.type, self._block.labels[0], phase, body, provider, scope.plan.engine, self._origin
        )
        wanted = [only] if only else catalog.attribute_names(request)
        if wanted is None:
            wanted = ["id", "arn", *body.argument_names(), *body.block_names(), OTHER_ATTRIBUTES]
        if simulation := scope.plan.options.simulation:
            planned, instance = partial(catalog.attribute, request), (scope, self._address, self._key)
            return object_value({name: simulation.attribute(*instance, name, planned) for name in wanted})
        recorded = (scope.plan.options.state or {}).get(scope.address_of(self._address, self._key))
        attributes = {}
        for name in wanted:
            value = catalog.attribute(request, name)
            if wait and wait.conditional_on:
                value = either(
                    wait.conditional_on, (value, catalog.attribute(request._replace(phase=Phase.READ), name)), wait
                )
            if value.flags and (written := self._block.attributes.get(name)):
                step = Cause(CauseKind.ATTRIBUTE, f"{self._address} takes it as {name}", written.name_place)
                value = traced(value, step)
            if recorded is not None and name in recorded and not wait and not value.wholly_known:
                value = as_recorded(value, recorded[name])
            attributes[name] = value
        return object_value(attributes)

    def _origin(self, kind: CauseKind, path: str) -> Cause:
        place, subject = self._block.header_place, self._scope.address_of(self._address)
        name = f"{self._address}.{path}"
        if kind is CauseKind.COMPUTED and self._wait:
            message = f"{self._address} is read during apply, so its {path} is unknown"
            return Cause(CauseKind.DEFERRED, message, place, self._wait.cause, subject, name)
        return Cause(kind, _MESSAGES.get(kind, "{}").format(name), place, subject=subject, name=name)


def as_recorded(planned: Value, recorded: Any) -> Value:
    value = from_plain(recorded)
    with suppress(EvalError):
        value = convert(value, planned.type)
    return value.marked(planned.marks)
