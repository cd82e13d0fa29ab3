"""Finds the computed resource attribute that an unknown value comes from, and what could make it known."""

from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.provider_blocks import provider_of
from tfkeys.evaluation.resources import ResourceInstance
from tfkeys.evaluation.scopes import PlanContext, Scope
from tfkeys.providers.identifiers import ArgumentPart, Part, ProviderPart, format_for, formats_of
from tfkeys.providers.identifiers.model import Format
from tfkeys.providers.releases import measured_block
from tfkeys.providers.request import Provider
from tfkeys.providers.schema import OPTIONAL
from tfkeys.syntax.outline import Block
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.value import NULL, Value

# Stands for a text that we lack. It meets only the preconditions that nearly any text does.
_ANY_TEXT = "?"


class ComputedAttribute(NamedTuple):
    scope: Scope
    address: Address
    name: str

    @property
    def block(self) -> Block:
        return self.scope.module.declared_block(self.address)

    @property
    def provider(self) -> Provider:
        return provider_of(self.scope, self.address, self.block)

    def planned(self, name: str) -> Value:
        """Return the plan-time value of any attribute of this resource, taken from its first instance."""
        for key in expansion(self.scope, self.address).instances:
            value: Value = ResourceInstance(self.scope, self.address, key, self.block).value(name).data[name]
            return value
        return NULL

    @property
    def can_be_set(self) -> bool:
        """Return whether the user could set this attribute, so that it is computed only because the block
        leaves it out.
        """
        schema = measured_block(self.provider, "resource", self.address.type)
        field = schema and schema.fields.get(self.name)
        # The SDK declares every `id` optional.
        return bool(field and OPTIONAL in field.flags) and self.name not in ("id", "tags_all", *self.block.attributes)

    @property
    def format(self) -> Format | None:
        """Return the format that is exact with today's inputs."""
        return format_for(self.address.type, self.name, self._text_of, self.provider.version)

    @property
    def parts(self) -> list[Part]:
        """Return the pieces from which this attribute's text can be built, such as an ARN's account, region and name.

        The list is empty if tfkeys has no exact format for the attribute.
        """
        # A record's fqdn has a precondition on its zone, which a format cannot hold.
        parts = exact.parts if (exact := self.format) and self.name != "fqdn" else []
        parts = [
            self._inherited(part.name)._replace(conversion=part.conversion) if isinstance(part, ArgumentPart) else part
            for part in parts
        ]
        return parts if any(isinstance(part, ArgumentPart) for part in parts) else []

    @property
    def arguments(self) -> list[str]:
        """Return the names of the resource's own arguments from which this attribute's text can be built."""
        return list(dict.fromkeys(part.name for part in self.parts if isinstance(part, ArgumentPart)))

    def _inherited(self, name: str) -> ArgumentPart | ProviderPart:
        formats = [] if name in self.block.attributes else formats_of(self.address.type, name)
        context, version = formats[0].parts[0] if formats else None, self.provider.version
        if not isinstance(context, ProviderPart) or (version and context.own_since and version >= context.own_since):
            return ArgumentPart(name)
        return context

    def _text_of(self, name: str) -> object:
        if isinstance(part := self._inherited(name), ProviderPart):
            settings = self.provider.configuration()
            value = settings.argument(part.setting) if settings else None
        else:
            value = self.planned(name)
        return _ANY_TEXT if value is None or value.unresolved else value.data


def computed_attribute(plan: PlanContext, origin: Cause) -> ComputedAttribute | None:
    """Return the resource attribute that is the origin of an unknown value.

    Return None if the origin is anything other than a whole computed attribute of a managed resource.
    """
    subject = origin.subject
    if origin.kind is not CauseKind.COMPUTED or subject is None or subject.block.kind is not AddressKind.RESOURCE:
        return None
    scope, name = plan.scope_at(subject.module), origin.name.removeprefix(f"{subject.block}.")
    return ComputedAttribute(scope, subject.block, name) if scope and name.isidentifier() else None
