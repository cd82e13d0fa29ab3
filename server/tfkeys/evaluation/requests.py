"""Builds the request with which `providers` works out a resource instance's attributes at plan time."""

from collections.abc import Callable
from functools import partial

from tfkeys.config.addresses import Address, Key
from tfkeys.evaluation.bodies import BlockBody
from tfkeys.evaluation.provider_blocks import provider_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.providers.request import Phase, Request
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import Type

_MESSAGES = {CauseKind.COMPUTED: "{} is known only after apply", CauseKind.MARKED: "the provider marks {} sensitive"}


def request_for(
    scope: Scope, address: Address, key: Key, phase: Phase, origin: Callable[[CauseKind, str], Cause] | None = None
) -> Request:
    """Gather what `providers` needs to plan one resource instance: its type, configuration, provider and phase."""
    block = scope.module.declared_block(address)
    body, provider = BlockBody.of(scope, address, key), provider_of(scope, address, block)
    origin = origin or partial(attribute_origin, scope, address)
    return Request(block.type, address.type, phase, body, provider, scope.plan.engine, origin)


def schema_type(scope: Scope, address: Address) -> Type | None:
    """Return the object type of one instance of a resource, from its provider's schema, or None if there is no
    schema.
    """
    block, plan = scope.module.declared_block(address), scope.plan
    body, provider = BlockBody(scope, block, {}), provider_of(scope, address, block)
    request = Request(block.type, address.type, Phase.CREATE, body, provider, plan.engine, Cause)
    return plan.catalog.certain_type(request)


def attribute_origin(scope: Scope, address: Address, kind: CauseKind, path: str) -> Cause:
    """Build the first step of the explanation of why a resource's attribute is sensitive, or has no value in tfkeys."""
    name, place = f"{address}.{path}", scope.module.declared_block(address).header_place
    return Cause(kind, _MESSAGES.get(kind, "{}").format(name), place, subject=scope.address_of(address), name=name)
