"""Rules for the few attributes whose planned value the measured table cannot express.

Such a value depends on an argument's value, or on a minor release. Start with `RULES` below, which names each rule.
"""

from collections.abc import Callable

from tfkeys.providers.resource import Resource
from tfkeys.providers.rules import acm, aws_tags, google_accounts, terraform_data
from tfkeys.values.value import Value

# A rule gives None to leave the attribute to the table.
Rule = Callable[[Resource, str], Value | None]

# By resource type, or by provider for all of its types, and then by attribute.
RULES: dict[tuple[str, str], Rule] = {
    ("aws", "tags_all"): aws_tags.tags_all,
    ("aws_acm_certificate", "domain_validation_options"): acm.validation_options,
    ("aws_acm_certificate", "subject_alternative_names"): acm.alternative_names,
    ("google_service_account", "email"): google_accounts.address,
    ("google_service_account", "member"): google_accounts.address,
    # It is made from the manifest and from the cluster's own schemas.
    ("kubernetes_manifest", "object"): Resource.opaque,
    ("terraform_data", "input"): terraform_data.argument,
    ("terraform_data", "triggers_replace"): terraform_data.argument,
    ("terraform_data", "output"): terraform_data.output,
}
