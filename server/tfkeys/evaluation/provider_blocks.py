"""Which provider, at which version and with which `provider` block, a resource uses."""

from __future__ import annotations

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.config.versions import newest_allowed, provider_requirement
from tfkeys.engines import Version
from tfkeys.evaluation.bodies import BlockBody
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.providers.request import Provider
from tfkeys.syntax.nodes import Literal, Object
from tfkeys.syntax.outline import Block
from tfkeys.syntax.references import dotted_names


def provider_name(block: Block) -> str:
    """`aws`, or `aws.west` for an alias."""
    written = dotted_names(block.attributes["provider"].tree) if "provider" in block.attributes else []
    return ".".join(written) or block.labels[0].partition("_")[0]


def provider_block_of(module: Module, address: Address) -> tuple[Module, Address] | None:
    resource = module.block(address)
    return configured_in(module, provider_name(resource)) if resource else None


@memoised
def configured_in(module: Module, name: str) -> tuple[Module, Address] | None:
    if module.block(Address(AddressKind.PROVIDER, name)):
        return module, Address(AddressKind.PROVIDER, name)
    if module.parent is None:
        return None
    passed = providers.tree if (providers := module.argument("providers")) else None
    for key, value in passed.entries if isinstance(passed, Object) else ():
        if (key.value if isinstance(key, Literal) else ".".join(dotted_names(key))) == name:
            return configured_in(module.parent, ".".join(dotted_names(value)))
    return configured_in(module.parent, name)


@memoised
def _requirement(module: Module, name: str) -> tuple[str, Version | None]:
    source, _ = provider_requirement(module.definitions.settings, name)
    if locked := module.plan.facts.locked.get(source):
        return source, locked
    constraints = []
    for caller in module.lineage():
        constraints += provider_requirement(caller.definitions.settings, name)[1]
        legacy = caller.block(Address(AddressKind.PROVIDER, name))
        constraints += [str(legacy.literal("version"))] if legacy else []
    return source, newest_allowed(constraints)


def provider_of(scope: Scope, address: Address, block: Block) -> Provider:
    def configuration() -> BlockBody | None:
        if (found := provider_block_of(scope.module, address)) is None:
            return None
        module, provider = found
        owner = scope
        while owner.parent and owner.module is not module:
            owner = owner.parent
        return BlockBody(owner, module.declared_block(provider), {})

    source, version = _requirement(scope.module, provider_name(block).partition(".")[0])
    namespace, _, name = source.partition("/")
    return Provider(name, namespace, version, configuration)
