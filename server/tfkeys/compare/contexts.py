"""Works out the account, partition, region or project that a provider configuration works in, after apply."""

from collections.abc import Callable

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.config.state import State
from tfkeys.evaluation.provider_blocks import provider_block_of, provider_of
from tfkeys.evaluation.scopes import PlanContext, Scope
from tfkeys.providers.identifiers import context_in, setting_for
from tfkeys.providers.identifiers.model import CONTEXTS
from tfkeys.values.terms import Term, term
from tfkeys.values.value import Value, string

# A data source's type, and the attribute of it that gives the fact.
_Fact = tuple[str, str]
_FACTS = {(context.data_source, context.attribute) for context in CONTEXTS.values()}


class ProviderContexts:
    """Supplies a provider's account, region and the like after a pretended apply.

    Each has one value wherever it is read, so that a resource's ARN equals the same ARN written out by hand.
    """

    def __init__(self, state: State, placeholder: Callable[[Term, str], Value]) -> None:
        self._state = state
        self._placeholder = placeholder
        self._recorded: dict[tuple[str, _Fact], str] | None = None

    def read_by(self, scope: Scope, source: Address, attribute: str) -> Value | None:
        """Return the value of a data source's attribute if it only reports its provider's account, region or the like.

        Else None.
        """
        # With an argument, as in `data "aws_region" { name = ... }`, it asks about something else.
        has_arguments = scope.module.declared_block(source).attributes.keys() - {"count", "provider", "depends_on"}
        if (source.type, attribute) not in _FACTS or has_arguments:
            return None
        return self.of(scope, source, source.type, attribute)

    def of(self, scope: Scope, user: Address, data_source: str, attribute: str) -> Value:
        """Return the account, region or the like of the provider that the block `user` uses, as this data
        source would give it.
        """
        body = provider_of(scope, user, scope.module.declared_block(user)).configuration()
        setting = setting_for(data_source, attribute)
        configured = body.argument(setting) if body and setting else None
        if configured and not configured.is_null:
            return configured
        provider = _provider_name(scope, user)
        if recorded := self._in_state(scope.plan).get((provider, (data_source, attribute))):
            return string(recorded)
        return self._placeholder(term(provider, data_source, attribute), attribute)

    def _in_state(self, plan: PlanContext) -> dict[tuple[str, _Fact], str]:
        """Return each provider's account, region and the like, as read from the ARNs and ids in the state.

        A data source that a fix adds is in no state, so this is how its value is found.
        """
        if self._recorded is None:
            self._recorded = {}
            for instance, attributes in self._state.items():
                scope = plan.scope_at(instance.module)
                if scope and instance.block.kind is AddressKind.RESOURCE and scope.module.block(instance.block):
                    provider = _provider_name(scope, instance.block)
                    facts = context_in(instance.block.type, attributes)
                    self._recorded |= {(provider, fact): text for fact, text in facts.items()}
        return self._recorded


def _provider_name(scope: Scope, user: Address) -> str:
    found = provider_block_of(scope.module, user)
    return str(found[0].address_of(found[1])) if found else ""
