"""An expression for a provider's account, region, project or subscription, with the data source that it needs."""

from collections.abc import Sequence

from tfkeys.config.addresses import Address, AddressKind, variable_address
from tfkeys.evaluation.provider_blocks import configured_in, provider_name
from tfkeys.evaluation.scopes import Module
from tfkeys.providers.identifiers import Context
from tfkeys.refactor.calls.additions import Additions
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.project import Project
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Block
from tfkeys.syntax.references import dotted_names


def name_in_caller(module: Module, provider: str) -> str:
    """What a module's caller calls one of the module's providers."""
    call = module.call_block
    if call is None or module.block(Address(AddressKind.PROVIDER, provider)):
        raise Declined
    passed = call.attributes["providers"].tree if "providers" in call.attributes else None
    for key, value in passed.entries if isinstance(passed, nodes.Object) else ():
        if (key.value if isinstance(key, nodes.Literal) else ".".join(dotted_names(key))) == provider:
            return ".".join(dotted_names(value))
    return provider


class Contexts:
    def __init__(self, project: Project, additions: Additions) -> None:
        self._project = project
        self._additions = additions

    def expression(self, context: Context, module: Module, provider: str, near: Block) -> str:
        """For use in a module. What it needs there is added after the block `near`. Raises Declined."""
        owner, address = configured_in(module, provider) or (module, None)
        settings = owner.declared_block(address).attributes if address else {}
        if context.skipped_by in settings and settings[context.skipped_by].literal is not False:
            raise Declined(f"the provider is set to do without its {context.attribute}, by {context.skipped_by}")
        setting = settings.get(context.setting) if owner is module else None
        # google_client_config would put an access token in the state, so there even a literal is repeated.
        is_literal = setting and isinstance(setting.literal, str) and context.data_source == "google_client_config"
        if setting and (is_literal or dotted_names(setting.tree)[:1] in (["var"], ["local"])):
            return setting.text
        places = self._project.modules_at(near.place.span.path) or [module]
        if any(map(_may_wait, places)):
            return self._passed_in(context, places, provider, near)
        return f"{self._data_source(context, module, provider, near)}.{context.attribute}"

    def _data_source(self, context: Context, module: Module, provider: str, near: Block) -> Address:
        for address in module.definitions.of_kind(AddressKind.DATA):
            block = module.declared_block(address)
            is_plain = not block.blocks and block.attributes.keys() <= {"provider"}
            if address.type == context.data_source and is_plain and provider_name(block) == provider:
                return address
        is_default = provider == context.data_source.partition("_")[0]
        name = "current" if is_default else provider.rpartition(".")[2].replace("-", "_")
        address = self._additions.unused(module, Address(AddressKind.DATA, name, context.data_source), provider)
        body = "{}" if is_default else f"{{\n  provider = {provider}\n}}"
        self._additions.declare(module, address, near, f'data "{address.type}" "{address.name}" {body}')
        return address

    def _passed_in(self, context: Context, places: Sequence[Module], provider: str, near: Block) -> str:
        """A data source in a module that waits would be read at apply too, so each caller reads it."""
        wanted = context.setting or context.attribute
        name = self._additions.unused(places[0], variable_address(wanted), provider).name
        description = f"The provider's {wanted.replace('_', ' ')}. Read here, it would wait for the call's depends_on."
        variable = f'variable "{name}" {{\n  description = "{description}"\n  type        = string\n}}'
        self._additions.declare(places[0], variable_address(name), near, variable)
        for module in places:
            outer, call = name_in_caller(module, provider), module.call_block
            assert module.parent and call
            value = self.expression(context, module.parent, outer, call)
            self._additions.argument(call, f"{name} = {value}")
        return f"var.{name}"


def _may_wait(module: Module) -> bool:
    return any(it.call_block and "depends_on" in it.call_block.attributes for it in module.lineage())
