"""Which provider, at which version and with which `provider` block, a resource uses."""

from __future__ import annotations

from tfkeys.config.module import SETTINGS
from tfkeys.config.versions import newest_allowed, provider_requirement
from tfkeys.engines import Version
from tfkeys.planning.bodies import BlockBody
from tfkeys.planning.memo import memoised
from tfkeys.planning.scopes import Module, Scope
from tfkeys.providers.request import Provider
from tfkeys.syntax.nodes import Literal, Object
from tfkeys.syntax.outline import Block
from tfkeys.syntax.references import dotted_names


def _local_name(block: Block) -> str:
    """`aws`, or `aws.west` for an alias."""
    written = dotted_names(block.attributes["provider"].tree) if "provider" in block.attributes else []
    return ".".join(written) or block.labels[0].partition("_")[0]


def provider_block_of(module: Module, address: str) -> tuple[Module, str] | None:
    resource = module.block(address)
    return _configured_in(module, _local_name(resource)) if resource else None


@memoised
def _configured_in(module: Module, name: str) -> tuple[Module, str] | None:
    if module.block(f"provider.{name}"):
        return module, f"provider.{name}"
    call = module.call_block
    if module.parent is None or call is None:
        return None
    passed = call.attributes["providers"].tree if "providers" in call.attributes else None
    for key, value in passed.entries if isinstance(passed, Object) else ():
        if (key.value if isinstance(key, Literal) else ".".join(dotted_names(key))) == name:
            return _configured_in(module.parent, ".".join(dotted_names(value)))
    return _configured_in(module.parent, name)


@memoised
def _requirement(module: Module, name: str) -> tuple[str, Version | None]:
    source, _ = provider_requirement(module.definitions.get(SETTINGS), name)
    if locked := module.plan.facts.get(("locked", source)):
        return source, locked
    constraints = []
    for caller in module.lineage():
        constraints += provider_requirement(caller.definitions.get(SETTINGS), name)[1]
        legacy = caller.block(f"provider.{name}")
        constraints += [str(legacy.literal("version"))] if legacy else []
    return source, newest_allowed(constraints)


def provider_of(scope: Scope, address: str, block: Block) -> Provider:
    def configuration() -> BlockBody | None:
        module, provider_address = provider_block_of(scope.module, address) or (scope.module, "")
        owner = scope
        while owner.parent and owner.module is not module:
            owner = owner.parent
        found = module.block(provider_address)
        return BlockBody(owner, found, {}) if found else None

    source, version = _requirement(scope.module, _local_name(block).partition(".")[0])
    namespace, _, name = source.partition("/")
    return Provider(name, namespace, version, configuration)
