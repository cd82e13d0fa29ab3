"""Checks that each resource and each module call gets the provider configurations that it names."""

from collections.abc import Iterator

from tfkeys.config.addresses import TYPED_KINDS, Address, AddressKind, Key
from tfkeys.config.versions import provider_requirement, required_providers, requirement_parts
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.instances import bindings_of, expansion
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import all_modules
from tfkeys.evaluation.scopes import Module, Scope, called_module
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.validation.called_elsewhere import may_be_called_elsewhere
from tfkeys.validation.language.static_references import ProviderReference, provider_reference
from tfkeys.validation.language.table import PROVIDER_INSTANCES
from tfkeys.validation.violation import Violation, is_json
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.types import STRING
from tfkeys.values.value import NULL, object_value

_KIND = ErrorKind.PROVIDER_REFERENCE


def _passed(providers: Attribute | None) -> dict[str, tuple[Node, Node]]:
    """Return the entries of a call's `providers`, by the name that the called module knows each under."""
    entries = providers.tree.entries if providers and isinstance(providers.tree, nodes.Object) else ()
    return {str(name): (key, value) for key, value in entries if (name := provider_reference(key))}


def _uses(module: Module, address: Address) -> Iterator[tuple[Attribute, Node, ProviderReference]]:
    """Yield each provider configuration that a resource names in `provider`, or that a module call passes in
    `providers`.
    """
    if address.kind is AddressKind.MODULE:
        attribute = module.definitions.argument(address, "providers")
        written = [value for _, value in _passed(attribute).values()]
    else:
        attribute = module.declared_block(address).attributes.get("provider")
        written = [attribute.tree] if attribute else []
    for node in written:
        if attribute and (reference := provider_reference(node)):
            yield attribute, node, reference


@memoised
def _expected_from_caller(shared: Scope) -> tuple[str, ...]:
    """Return the `configuration_aliases` of a module, such as `aws.west`."""
    found = []
    for entry in required_providers(shared.module.definitions.settings).values():
        aliases = requirement_parts(entry).get("configuration_aliases")
        if isinstance(aliases, nodes.Tuple):
            for item in aliases.items:
                found += [str(reference)] if (reference := provider_reference(item)) else []
    return tuple(found)


@memoised
def _configurations(module: Module) -> tuple[str, ...]:
    """Return the names of all the provider configurations that a module has, or is given."""
    own = [address.name for address in module.definitions.of_kind(AddressKind.PROVIDER)]
    return *own, *_expected_from_caller(module.shared_scope), *_passed(module.argument("providers"))


def _source(module: Module, name: str) -> str:
    return provider_requirement(module.definitions.settings, name.partition(".")[0])[0]


def provider_violations(module: Module, address: Address) -> tuple[Violation, ...]:
    """Return the mistakes in how one resource or one call chooses its providers."""
    found = []
    for attribute, node, reference in _uses(module, address):
        if violation := _missing(module, address, attribute, node, reference) or _wrong_key(
            module, attribute, node, reference
        ):
            found.append(violation)
    if address.kind is AddressKind.MODULE and isinstance(child := called_module(module, address), Module):
        of_the_call = [*_not_passed(module, child), *_not_taken(module, child), *_own_providers(module, child)]
        found += [violation._replace(called=child) for violation in of_the_call if child.definitions.is_complete]
    return tuple(found)


def _missing(
    module: Module, address: Address, attribute: Attribute, node: Node, reference: ProviderReference
) -> Violation | None:
    names, source = _configurations(module), _source(module, reference.name)
    # Two local names may stand for one provider, and then they share its configurations.
    if any(name.partition(".")[2] == reference.alias and _source(module, name) == source for name in names):
        return None
    if module.parent is None and may_be_called_elsewhere(module.plan.root):
        return None
    place = attribute.place_of(node)
    if reference.alias:
        advice = "Pass it in the `providers` of the call" if module.parent else "Add a `provider` block with that alias"
        message = f"This module has no provider configuration `{reference}`. {advice}."
        violation = Violation(place, message, "Provider configuration not present", _KIND, is_about_absence=True)
        return violation.suggesting(str(reference), names, "" if reference.key or is_json(attribute) else "{}")
    # A resource gets an empty default configuration, but a call can pass on only what its module declares.
    if address.kind in TYPED_KINDS or reference.name in required_providers(module.definitions.settings):
        return None
    if module.parent and any(other.type.startswith(f"{reference.name}_") for other in module.definitions.addresses):
        return None
    message = (
        f"This module passes on the provider `{reference}`, but does not declare it. Add it to `required_providers`."
    )
    return Violation(place, message, "missing provider", _KIND, is_about_absence=True)


def _wrong_key(module: Module, attribute: Attribute, node: Node, reference: ProviderReference) -> Violation | None:
    block = module.block(Address(AddressKind.PROVIDER, str(reference)))
    if block is None or not PROVIDER_INSTANCES.includes(module.plan.engine):
        return None
    if "for_each" in block.attributes and reference.key is None:
        message = f'`{reference}` has `for_each`, so choose one of its instances, as in `{reference}["key"]`.'
    elif "for_each" not in block.attributes and reference.key:
        message = f"`{reference}` has no `for_each`, so it takes no instance key."
    else:
        return None
    return Violation(attribute.place_of(node), message, "Invalid resource provider configuration", _KIND)


def _not_passed(module: Module, child: Module) -> Iterator[Violation]:
    passed = _passed(child.argument("providers"))
    for name in _expected_from_caller(child.shared_scope):
        if name not in passed and child.block(Address(AddressKind.PROVIDER, name)) is None:
            message = (
                f"`{child.call}` lists `{name}` in its `configuration_aliases`, and this call does not pass it. "
                f"Add `providers = {{ {name} = ... }}`."
            )
            place = module.declared_block(child.call).header_place
            yield Violation(place, message, "Missing required provider configuration", _KIND)


def _not_taken(module: Module, child: Module) -> Iterator[Violation]:
    providers = child.argument("providers")
    for name, (key, value) in _passed(providers).items():
        assert providers is not None
        reference, own = provider_reference(value), child.block(Address(AddressKind.PROVIDER, name))
        if reference and (given := _source(module, reference.name)) != (wanted := _source(child, name)):
            message = (
                f"`{reference}` is the provider {given}, but in `{child.call}` the name `{name}` stands for {wanted}. "
                "Give both modules the same `source` in `required_providers`."
            )
            yield Violation(providers.place_of(value), message, "Provider type mismatch", _KIND, is_about_absence=True)
        elif own and configures(own) and module.plan.engine.version >= (0, 15):
            message = (
                f"`{child.call}` configures `{name}` itself, so a call cannot pass it. "
                "Remove the `provider` block from that module."
            )
            yield Violation(providers.place_of(key), message, "Cannot override provider configuration", _KIND)


def configures(provider: Block) -> bool:
    """Return whether a `provider` block sets anything.

    In a called module, an empty one only asks to be passed a provider.
    """
    return bool(provider.blocks or provider.attributes.keys() - {"alias"})


def _own_providers(module: Module, child: Module) -> Iterator[Violation]:
    written = [child.argument(name) for name in ("count", "for_each", "depends_on")]
    written += [
        lifecycle.attributes.get("enabled") for lifecycle in module.declared_block(child.call).nested("lifecycle")
    ]
    limiting = next((argument for argument in written if argument and argument.text != "[]"), None)
    if limiting is None:
        return
    for inner in all_modules(child):
        for address in inner.definitions.of_kind(AddressKind.PROVIDER):
            if configures(provider := inner.declared_block(address)):
                message = (
                    f"This call cannot have `{limiting.name}`, because `{inner.call}` configures a provider itself. "
                    "Move that `provider` block to the root module."
                )
                error_name = "Module is incompatible with count, for_each, and depends_on"
                related = provider.header_place, "the provider is configured here"
                yield Violation(limiting.name_place, message, error_name, _KIND, related=related)
                return


def missing_provider_instances(scope: Scope, address: Address, key: Key) -> Iterator[tuple[Attribute, EvalError]]:
    """Yield an error where a block picks an OpenTofu provider instance by a key that the provider's `for_each`
    does not have.
    """
    for attribute, _, reference in _uses(scope.module, address):
        provider = Address(AddressKind.PROVIDER, str(reference))
        instances = expansion(scope, provider) if reference.key and scope.module.block(provider) else None
        if instances is None or instances.kind is None or instances.value.unresolved or instances.verdict.fault:
            continue
        chosen = evaluate(scope, attribute, bindings_of(scope, address, key), reference.key)
        names = [name for name in instances.instances if isinstance(name, str)]
        if chosen.kind not in ("string", "number") or chosen.unresolved or len(names) < len(instances.instances):
            continue
        if not chosen.is_null and (chosen := convert(chosen, STRING)).data not in names:
            subject = object_value(dict.fromkeys(names, NULL)).marked(instances.value.marks)
            error = EvalError(
                _KIND,
                f"`{reference}` has no instance",
                attribute.place_of(reference.key or attribute.tree),
                subject=subject,
                key=chosen,
            )
            error.error_name = "Provider instance not present"
            yield attribute, error
