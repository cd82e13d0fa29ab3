"""Defines the templates by which a computed attribute, such as an ARN, is built from its resource's arguments."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from tfkeys.engines import Version


class Conversion(Enum):
    """How an identifier spells an argument that may be given in more than one form."""

    # A Google project under a domain, `example.com:shop`, is `shop.example.com` in an email address.
    DOMAIN = auto()
    # The argument also takes a whole path or URL, of which the identifier has the last step.
    LAST_STEP = auto()
    # The argument may start with a slash, which the identifier does not repeat.
    UNROOTED = auto()
    # The argument also takes an ARN, which ends in the name.
    AFTER_COLON = auto()
    LOWER = auto()

    def of(self, text: str) -> str:
        return {
            Conversion.DOMAIN: ".".join(reversed(text.split(":"))),
            Conversion.LAST_STEP: text.rpartition("/")[2],
            Conversion.UNROOTED: text.removeprefix("/"),
            Conversion.AFTER_COLON: text.rpartition(":")[2],
            Conversion.LOWER: text.lower(),
        }[self]


class ProviderPart(NamedTuple):
    """A part of an identifier that comes from the provider, such as the account id, with the data source that
    gives it.
    """

    data_source: str
    attribute: str
    # The argument of the `provider` block that sets it, if there is one.
    setting: str = ""
    # An argument of the `provider` block with which the provider does without it, so that identifiers lack it.
    skipped_by: str = ""
    # From this release of the provider, each resource has it as an attribute that a plan knows.
    own_since: Version | None = None
    # Whether the data source also reads an access token, which it then keeps in the state.
    holds_a_token: bool = False
    conversion: Conversion | None = None


class ArgumentPart(NamedTuple):
    """A part of an identifier that comes from the resource's own attribute of this name."""

    name: str
    conversion: Conversion | None = None


Part = str | ArgumentPart | ProviderPart

CONTEXTS = {
    "ACCOUNT": ProviderPart("aws_caller_identity", "account_id", skipped_by="skip_requesting_account_id"),
    "PARTITION": ProviderPart("aws_partition", "partition"),
    "DNS_SUFFIX": ProviderPart("aws_partition", "dns_suffix"),
    "AWS_REGION": ProviderPart("aws_region", "name", "region", own_since=(6, 0, 0)),
    "PROJECT": ProviderPart("google_client_config", "project", "project", holds_a_token=True),
    "SUBSCRIPTION": ProviderPart("azurerm_client_config", "subscription_id"),
}


class Format(NamedTuple):
    # `{name}` is the resource's own attribute, and `{name|LOWER}` is that with a Conversion.
    # `{ACCOUNT}` is one of CONTEXTS.
    template: str
    # It is exact only if each of these attributes matches its regular expression.
    requires: Mapping[str, str] = {}
    # The provider's releases for which it holds: from `since`, up to but not including `before`.
    since: Version = (0, 0, 0)
    before: Version | None = None

    @property
    def parts(self) -> list[Part]:
        found: list[Part] = []
        for text, name, conversion in re.findall(r"([^{]+)|\{(\w+)\|?(\w*)\}", self.template):
            found.append(
                text or CONTEXTS.get(name) or ArgumentPart(name, Conversion[conversion] if conversion else None)
            )
        return found

    @property
    def echoed(self) -> str | None:
        """Return the argument's name if this template is only a copy of one argument, as in `{name}`.

        Otherwise return None.
        """
        first, *rest = self.parts
        return first.name if isinstance(first, ArgumentPart) and not rest else None

    def holds_in(self, version: Version | None) -> bool:
        """Return whether this template is valid in a release of the provider.

        A version of None means the newest release.
        """
        if version is None:
            return self.before is None
        return self.since <= version and (self.before is None or version < self.before)


# By resource type, then by attribute: a template, or formats of which the first that applies is used.
Formats = Mapping[str, Mapping[str, str | list[Format]]]
