"""Works out which provider a resource uses, at which version and with which `provider` block."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.config.versions import newest_allowed, oldest_allowed, provider_requirement, required_providers
from tfkeys.engines import Version
from tfkeys.evaluation.bodies import BlockBody
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import all_modules
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.evaluation.worlds import Validation
from tfkeys.providers.request import Provider
from tfkeys.syntax.nodes import Literal, Object
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import dotted_names


def provider_name(block: Block) -> str:
    """Return the name of the provider configuration that a resource uses, such as `aws`, or `aws.west` for an alias."""
    written = dotted_names(block.attributes["provider"].tree) if "provider" in block.attributes else []
    return ".".join(written) or block.labels[0].partition("_")[0]


def provider_block_of(module: Module, address: Address) -> tuple[Module, Address] | None:
    """Return the module and address of the `provider` block that configures a resource, or None if there is none."""
    resource = module.block(address)
    return configured_in(module, provider_name(resource)) if resource else None


@memoised
def configured_in(module: Module, name: str) -> tuple[Module, Address] | None:
    """Find the `provider` block that a name such as `aws.west` means in a module, following `providers` up
    through its callers.
    """
    if module.block(Address(AddressKind.PROVIDER, name)):
        return module, Address(AddressKind.PROVIDER, name)
    if module.parent is None:
        return None
    passed = providers.tree if (providers := module.argument("providers")) else None
    if isinstance(passed, Object):
        for key, value in passed.entries:
            if (key.value if isinstance(key, Literal) else ".".join(dotted_names(key))) == name:
                return configured_in(module.parent, ".".join(dotted_names(value)))
    return configured_in(module.parent, name)


class VersionRequirement(NamedTuple):
    """A version constraint that a module puts on a provider."""

    source: str
    constraint: str
    attribute: Attribute


@memoised
def requirements_in(shared: Scope) -> tuple[VersionRequirement, ...]:
    """Return the version constraints that a module puts on providers.

    They come from `required_providers`, and from the older `version` argument of `provider` blocks.
    """
    definitions, found = shared.module.definitions, []
    for name, entry in required_providers(definitions.settings).items():
        source, constraints = provider_requirement(definitions.settings, name)
        found += [VersionRequirement(source, constraint, entry) for constraint in constraints]
    for address in definitions.of_kind(AddressKind.PROVIDER):
        version = shared.module.declared_block(address).attributes.get("version")
        if version and isinstance(version.literal, str):
            source, _ = provider_requirement(definitions.settings, address.name.partition(".")[0])
            found.append(VersionRequirement(source, version.literal, version))
    return tuple(found)


@memoised
def _constraints_by_source(root: Module) -> dict[str, tuple[str, ...]]:
    """Return the version constraints of all the modules under a root, by provider source.

    `init` installs one release of each provider, which must suit every module.
    """
    found: dict[str, tuple[str, ...]] = {}
    for module in [root] if root.plan.is_validation else all_modules(root):
        for source, constraint, _ in requirements_in(module.shared_scope):
            found[source] = (*found.get(source, ()), constraint)
    return found


@memoised
def required_release(module: Module, name: str) -> tuple[str, Version | None]:
    """Return the source of a module's provider, and its locked release or else the newest that the constraints
    allow.
    """
    world = module.plan.world
    if isinstance(world, Validation) and world.call and module.parent is None:
        return required_release(world.call, name)
    source, _ = provider_requirement(module.definitions.settings, name)
    if upgraded := module.plan.facts.upgraded.get(source):
        return source, upgraded
    constraints = _constraints_by_source(module.plan.with_same_calls.root.module).get(source, ())
    locked = module.plan.facts.locked.get(source)
    # A lock file that the constraints have left behind says nothing: `init -upgrade` must replace it first.
    newest = newest_allowed(constraints)
    if locked and (oldest_allowed(constraints) or locked) <= locked <= (newest or locked):
        return source, locked
    return source, newest


def named_provider(module: Module, name: str, configuration: Callable[[], BlockBody | None] = lambda: None) -> Provider:
    """Return the provider that a module means by a name such as `aws` or `aws.west`."""
    source, version = required_release(module, name.partition(".")[0])
    namespace, _, type_name = source.partition("/")
    return Provider(type_name, namespace, version, configuration)


def provider_of(scope: Scope, address: Address, block: Block) -> Provider:
    """Return the provider of a resource: its name, its version, and a way to read its `provider` block."""

    def configuration() -> BlockBody | None:
        if (found := provider_block_of(scope.module, address)) is None:
            return None
        module, provider = found
        owner = scope
        while owner.parent and owner.module is not module:
            owner = owner.parent
        return BlockBody(owner, module.declared_block(provider), {})

    return named_provider(scope.module, provider_name(block), configuration)
