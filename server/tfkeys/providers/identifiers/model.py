"""How a computed attribute is spelled from what its resource is configured with."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from tfkeys.engines import Version


class Context(NamedTuple):
    """A fact about a provider configuration, and the data source that gives it at plan time."""

    data_source: str
    attribute: str
    # The argument of the `provider` block that sets it, if there is one.
    setting: str = ""
    # An argument of the `provider` block with which the provider does without it, so that identifiers lack it.
    skipped_by: str = ""
    # From this release of the provider, each resource has it as an attribute that a plan knows.
    own_since: Version | None = None


class Argument(NamedTuple):
    """An attribute of the resource itself."""

    name: str


Part = str | Argument | Context

CONTEXTS = {
    "ACCOUNT": Context("aws_caller_identity", "account_id", skipped_by="skip_requesting_account_id"),
    "PARTITION": Context("aws_partition", "partition"),
    "DNS_SUFFIX": Context("aws_partition", "dns_suffix"),
    "AWS_REGION": Context("aws_region", "name", "region", own_since=(6, 0, 0)),
    "PROJECT": Context("google_client_config", "project", "project"),
    "SUBSCRIPTION": Context("azurerm_client_config", "subscription_id"),
}


class Format(NamedTuple):
    # `{name}` is the resource's own attribute, and `{ACCOUNT}` is one of CONTEXTS.
    template: str
    # It is exact only if each of these attributes matches its regular expression.
    requires: Mapping[str, str] = {}
    # The provider's releases for which it holds: from `since`, up to but not including `before`.
    since: Version = (0, 0, 0)
    before: Version | None = None

    @property
    def parts(self) -> list[Part]:
        pieces = re.split(r"\{(\w+)\}", self.template)
        return [CONTEXTS.get(it, Argument(it)) if at % 2 else it for at, it in enumerate(pieces) if it]

    @property
    def echoed(self) -> str | None:
        """The argument that it only repeats, if it does."""
        first, *rest = self.parts
        return first.name if isinstance(first, Argument) and not rest else None

    def holds_in(self, version: Version | None) -> bool:
        """None is the newest release."""
        if version is None:
            return self.before is None
        return self.since <= version and (self.before is None or version < self.before)


# By resource type, then by attribute: a template, or formats of which the first that applies is used.
Formats = Mapping[str, Mapping[str, str | list[Format]]]
