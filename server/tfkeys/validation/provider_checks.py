"""Tells whether a plan must configure a provider, and whether an argument that it needs then is unknown."""

from __future__ import annotations

from collections.abc import Iterator

from tfkeys.config.addresses import RESOURCE_KINDS, Address, AddressKind, InstanceAddress
from tfkeys.evaluation.arguments import arguments_of
from tfkeys.evaluation.deployed import pending
from tfkeys.evaluation.imports import is_imported
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.modules import all_modules, scopes_of
from tfkeys.evaluation.provider_blocks import provider_block_of
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.validation.rejections import Rejection
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.unresolved import first_with
from tfkeys.values.value import HAS_UNKNOWN, string

# Arguments that play no part in reaching the provider's API.
_ONLY_LABELS = ("default_tags", "ignore_tags", "default_labels")
# Resources that ask the API for their schema while they plan, and data sources that ask it nothing.
_PLANS_ONLINE = ("kubernetes_manifest",)
_READS_OFFLINE = ("aws_iam_policy_document", "aws_arn", "google_iam_policy", "kubectl_file_documents", "helm_template")


def users_of(module: Module, provider: Address) -> Iterator[tuple[Module, Address]]:
    """Yield the resources and data sources that use a `provider` block.

    Terraform does not evaluate one that nothing uses.
    """
    for inner in all_modules(module):
        for address in inner.definitions.addresses:
            if address.kind in RESOURCE_KINDS and provider_block_of(inner, address) == (module, provider):
                yield inner, address


def unknown_configuration(scope: Scope, provider: Address) -> Iterator[Rejection]:
    """Yield an error if a provider's configuration is unknown until apply, and the plan needs that provider's API."""
    for key in expansion(scope, provider).instances:
        for argument in arguments_of(scope, provider, key):
            found = first_with(HAS_UNKNOWN, [argument.value]) if argument.path[0] not in _ONLY_LABELS else None
            if found is None:
                continue
            if user := next(_needing_the_api(scope.module, provider), None):
                error = EvalError(ErrorKind.UNKNOWN_PROVIDER_CONFIG, "it is unknown", key=string(str(user)))
                yield Rejection(argument.attribute, error, key, cause=found.data.cause)
            return


def _needing_the_api(module: Module, provider: Address) -> Iterator[InstanceAddress]:
    for inner, address in users_of(module, provider):
        for scope, condition in scopes_of(inner):
            for key, instance in expansion(scope, address).instances.items():
                if address.kind is AddressKind.RESOURCE:
                    needs = address.type in _PLANS_ONLINE or is_imported(scope, address, key)
                else:
                    needs = address.type not in _READS_OFFLINE and not pending.deferral(scope, address, key)
                if needs and not (condition or instance.conditional_on):
                    yield inner.address_of(address)
