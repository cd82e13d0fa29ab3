"""Builds an expression for a provider's account, region, project or subscription, and adds its data source."""

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.edit.editor import Editor
from tfkeys.edit.rendering import AddedBlock
from tfkeys.evaluation.provider_blocks import configured_in, provider_name
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.providers.identifiers.model import ProviderPart
from tfkeys.refactor.keys.loop_keys import is_a_name
from tfkeys.refactor.model import DoesNotApply, Unsafe
from tfkeys.refactor.project import Project
from tfkeys.semantics.building import attribute
from tfkeys.semantics.forms import Ambient, Expr, Reference
from tfkeys.semantics.references import attribute_at
from tfkeys.syntax import nodes
from tfkeys.syntax.references import dotted_names


def name_in_caller(module: Module, provider: str) -> str:
    """Return the name that a module's provider has in its caller, following the call's `providers` argument."""
    call_block = module.call_block
    if call_block is None or module.block(Address(AddressKind.PROVIDER, provider)):
        raise DoesNotApply
    passed = call_block.attributes["providers"].tree if "providers" in call_block.attributes else None
    if isinstance(passed, nodes.Object):
        for key, value in passed.entries:
            if (key.value if isinstance(key, nodes.Literal) else ".".join(dotted_names(key))) == provider:
                return ".".join(dotted_names(value))
    return provider


def context_expression(
    context: ProviderPart, scope: Scope, provider: str, near: Address, editor: Editor, project: Project
) -> Expr:
    """Return an expression for a provider's account, region or project, adding a data source after `near` if one is
    needed.

    The expression is for use in the module of `scope`. Raises Unsafe.
    """
    module = scope.module
    owner, configuration = configured_in(module, provider) or (module, None)
    block = owner.declared_block(configuration) if configuration else None
    if block and context.skipped_by in block.attributes and block.literal(context.skipped_by) is not False:
        raise Unsafe(f"The provider sets {context.skipped_by}, so its identifiers lack the {context.attribute}.")
    setting = attribute_at(scope, configuration, context.setting) if configuration and owner is module else None
    if setting and is_a_name(setting):
        return setting
    for address in module.definitions.of_kind(AddressKind.DATA):
        source = module.declared_block(address)
        is_plain = not source.blocks and source.attributes.keys() <= {"provider"}
        if (
            address.type == context.data_source
            and is_plain
            and provider_name(source) == provider
            and not context.holds_a_token
        ):
            return attribute(Reference(scope, address), context.attribute)
    if context.holds_a_token:
        if setting:
            return editor.shared(setting, f"{provider.replace('.', '_')}_{context.setting}")
        raise Unsafe(
            f"The {context.setting} would have to come from {context.data_source}, which puts an access token in the "
            f"state. Set {context.setting} on the resource, and try again."
        )
    callers = (inner.call_block for called in project.modules_in(module.folder) for inner in called.lineage())
    if any(caller and "depends_on" in caller.attributes for caller in callers):
        raise Unsafe(
            f"The {context.attribute} would have to come from {context.data_source}, but the module is called with "
            "depends_on, so that data source would not be read until apply."
        )
    is_default = provider == context.data_source.partition("_")[0]
    name = "current" if is_default else provider.rpartition(".")[2].replace("-", "_")
    address = editor.free_address(scope, Address(AddressKind.DATA, name, context.data_source), provider)
    arguments = [] if is_default else [("provider", Ambient(provider))]
    editor.add_block(scope, module.declared_block(near), AddedBlock("data", [address.type, address.name], arguments))
    return attribute(Reference(scope, address), context.attribute)
