"""Reports a change that removes a `provider` block which Terraform still needs to destroy its resources."""

from collections.abc import Iterator

from tfkeys.checks.blame import own_place
from tfkeys.checks.model import Finding, Location, Texts, locate
from tfkeys.config.addresses import STAND_IN, AddressKind, InstanceAddress, Key
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.deployed.losses import is_forgotten, surely_gone
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.instances import bindings_of, expansion
from tfkeys.evaluation.moves import unavailable_calls
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.provider_blocks import provider_block_of, provider_name
from tfkeys.evaluation.scopes import Scope
from tfkeys.rules.notes import REMOVED_PROVIDER
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.references import dotted_names
from tfkeys.wording import some_of


def removed_providers(plan: Plan, texts: Texts) -> Iterator[Finding]:
    """Yield a finding for each provider configuration that a change removes, although it is needed to destroy
    resources.
    """
    prior = plan.prior
    if not isinstance(prior, PriorRevision):
        return
    needed: dict[InstanceAddress, list[str]] = {}
    for origin, address in surely_gone(plan).items():
        if origin.block.kind is AddressKind.RESOURCE and not is_forgotten(plan, origin, address):
            provider = _provider_instance(prior.instances[origin].scope, origin)
            if provider and _is_removed(plan, provider, address):
                needed.setdefault(provider, []).append(str(address))
    for provider, resources in needed.items():
        message = (
            f"{provider} is removed, but it is needed to destroy {some_of(resources)}. "
            "Remove the resources and apply that first, and remove the provider in a later change."
        )
        where = _place(plan, provider, texts)
        block = str(provider.without_keys)
        yield Finding(REMOVED_PROVIDER.code, REMOVED_PROVIDER.level, message, where, where, str(provider), block)


def _provider_instance(scope: Scope, resource: InstanceAddress) -> InstanceAddress | None:
    """Return the address of the `provider` block that a resource instance uses, with its key if that block has
    `for_each`.
    """
    if (found := provider_block_of(scope.module, resource.block)) is None:
        return None
    module, provider = found
    if "for_each" not in module.declared_block(provider).attributes:
        return module.address_of(provider)
    key = _chosen_key(scope, resource)
    return None if key is None else module.address_of(provider)._replace(key=key)


def _chosen_key(scope: Scope, resource: InstanceAddress) -> Key:
    """Return the key by which a resource picks an OpenTofu provider instance, as in `provider = aws.region[each.key]`.

    The key may also be in the `providers` of a module call above the resource.
    """
    block = scope.module.declared_block(resource.block)
    name, attribute = provider_name(block), block.attributes.get("provider")
    reference = attribute.tree if attribute else None
    bindings = bindings_of(scope, resource.block, resource.key)
    while True:
        if attribute and isinstance(reference, nodes.Traversal) and isinstance(reference.steps[-1], nodes.Index):
            key = evaluate(scope, attribute, bindings, reference.steps[-1].key).data
            return key if isinstance(key, str) else None
        if scope.parent is None:
            return None
        attribute = scope.module.argument("providers")
        reference = _passed_as(name, attribute)
        name = ".".join(dotted_names(reference)) if reference else name
        bindings = bindings_of(scope.parent, scope.module.call, scope.key)
        scope = scope.parent


def _passed_as(name: str, providers: Attribute | None) -> nodes.Node | None:
    if providers and isinstance(providers.tree, nodes.Object):
        for key, value in providers.tree.entries:
            if (key.value if isinstance(key, nodes.Literal) else ".".join(dotted_names(key))) == name:
                return value
    return None


def _is_removed(plan: Plan, provider: InstanceAddress, resource: InstanceAddress) -> bool:
    if any(resource.without_keys.module[: len(call.inner_path)] == call.inner_path for call in unavailable_calls(plan)):
        return False
    scope = plan.scope_at(provider.module)
    if scope and scope.module.block(provider.block):
        keys = expansion(scope, provider.block).instances
        return provider.key is not None and keys.keys().isdisjoint([provider.key, STAND_IN, None])
    # A block that only loses instances destroys them with the provider that it has now.
    holder = plan.scope_at(resource.module)
    if holder and holder.module.block(resource.block):
        return False
    # Terraform supplies an empty default configuration in the root module, and nowhere else.
    return bool(provider.module) or "." in provider.block.name


def _place(plan: Plan, provider: InstanceAddress, texts: Texts) -> Location:
    """Return where to report a removed provider: its `for_each`, or the top of the root module if its block is gone."""
    scope = plan.scope_at(provider.module)
    if scope and (block := scope.module.block(provider.block)):
        return own_place(locate(texts, block.attributes["for_each"].place.span), scope.module, texts)
    return Location(next(iter(plan.root.module.definitions.files), plan.setup.folder))
