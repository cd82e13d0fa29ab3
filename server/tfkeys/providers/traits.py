"""What tfkeys takes to be true of resource types, beyond what their schemas and the measured table say.

Everything here is an assumption about a provider or a cloud. A type that is not listed gets the cautious answer.
Other packages ask these questions, and do not name resource types themselves.
"""

import math
from collections.abc import Mapping

from tfkeys.providers.identifiers import formats_of

# Attributes.

# On any type: once a resource exists these are set, and no two resources share one.
_IDENTIFIERS = frozenset(
    {"arn", "id", "self_link", "unique_id", "name", "bucket", "email", "member", "fqdn", "url", "dns_name"}
    | {"client_id", "key_id", "object_id", "principal_id", "b64_std", "b64_url", "dec", "hex", "result"}
)
_KEY_MATERIAL = ("private_key_pem", "private_key_openssh", "public_key_pem", "public_key_openssh")
_FINGERPRINTS = ("public_key_fingerprint_md5", "public_key_fingerprint_sha256")
# The same holds for these, although their names would not say so on another type.
IDENTIFIERS_BY_TYPE = {
    "aws_cloudfront_distribution": ("domain_name",),
    "aws_db_instance": ("address", "endpoint"),
    "aws_eip": ("public_ip",),
    "aws_eks_cluster": ("endpoint", "identity.0.oidc.0.issuer", "vpc_config.0.cluster_security_group_id"),
    # Not its public_ip, which is empty in a private subnet.
    "aws_instance": ("primary_network_interface_id", "private_ip"),
    "aws_lambda_function": ("invoke_arn", "qualified_arn"),
    "aws_rds_cluster": ("endpoint", "reader_endpoint"),
    "aws_vpc": ("default_network_acl_id", "default_route_table_id", "default_security_group_id", "main_route_table_id"),
    "google_compute_address": ("address",),
    "google_compute_global_address": ("address",),
    "google_project": ("number",),
    "tls_private_key": (*_KEY_MATERIAL, *_FINGERPRINTS),
    "tls_self_signed_cert": ("cert_pem",),
}
# Their ids are a hash of the content, a time, or one of a few numbers.
_OFTEN_EQUAL = ("random_integer", "random_shuffle", "local_", "time_")
_NAMED_WITH_GENERATED_IDS = ("aws_lb", "aws_lb_target_group", "aws_route53_zone", "aws_security_group")
_ALWAYS_SET = _IDENTIFIERS | {"json", "minified_json", "rendered", "rfc3339", "zone_id", "account_id", "partition"}
_HANDED_BACK = {("terraform_data", "output"): "input", ("null_data_source", "outputs"): "inputs"}
_KNOWN_KEYS = {("aws_acm_certificate", "domain_validation_options"): "domain_name"}
_FIXED_LENGTHS = {
    ("aws_route53_delegation_set", "name_servers"): 4,
    ("aws_route53_zone", "name_servers"): 4,
    ("aws_ses_domain_dkim", "dkim_tokens"): 3,
}


def is_identifier(type_name: str, path: str) -> bool:
    """Return whether a value that the provider computes is set and unique.

    `path` is dotted, as in `vpc_config.0.id`.
    """
    if type_name.startswith(_OFTEN_EQUAL) or (type_name, path) == ("random_password", "id"):
        return False
    return path in _IDENTIFIERS or path in IDENTIFIERS_BY_TYPE.get(type_name, ())


def is_always_set(type_name: str, path: str) -> bool:
    """Return whether a value that the provider computes is neither null nor empty once the resource exists."""
    return path in _ALWAYS_SET or path in IDENTIFIERS_BY_TYPE.get(type_name, ())


def may_repeat_in_id(type_name: str, argument: str) -> bool:
    """Return whether a resource's `id` could be just the value of this argument, as a Kubernetes namespace's is
    its name.
    """
    if formats := formats_of(type_name, "id"):
        return any(candidate.echoed == argument for candidate in formats)
    is_a_name = any(word in argument for word in ("name", "identifier", "bucket", "alias", "slug", "family", "path"))
    return is_a_name and type_name not in _NAMED_WITH_GENERATED_IDS


def identifier_condition(type_name: str, path: str) -> tuple[str, str, str] | None:
    """Return what a resource must configure for a computed attribute to be an identifier, or None if nothing.

    The result is a nested block, its argument, and the text that the argument must contain.
    """
    if type_name.startswith("azurerm_") and path == "identity.0.principal_id":
        return "identity", "type", "SystemAssigned"
    return None


def argument_handed_back(type_name: str, attribute: str) -> str | None:
    """Return the argument whose value an attribute gives back unchanged, such as `input` for terraform_data's
    `output`.
    """
    return _HANDED_BACK.get((type_name, attribute))


def known_key_of(type_name: str, attribute: str) -> str | None:
    """Return the attribute that tells apart the objects in a computed set and is known at plan time, or None."""
    return _KNOWN_KEYS.get((type_name, attribute))


def fixed_length_of(type_name: str, attribute: str) -> int | None:
    """Return the length of a list that is unknown at plan time, but that the service always fills with as many
    elements.
    """
    return _FIXED_LENGTHS.get((type_name, attribute))


def zone_of_record(type_name: str, attribute: str) -> tuple[str, str] | None:
    """Return how to get from a DNS record to the name of its zone, if `attribute` is the record's full name.

    The result is the record's argument that refers to the zone, and the zone's argument that holds its name.
    """
    return ("zone_id", "name") if (type_name, attribute) == ("aws_route53_record", "fqdn") else None


# What creating a resource does.

_ONLY_IN_STATE = ("null_resource", "terraform_data", "time_static", "random_", "tls_")
_GENERATORS = ("random_", "tls_private_key")
# Creating one of these makes up a value or starts something, and an update in place does not.
_ACTS_WHEN_CREATED = (
    *_GENERATORS,
    *("time_", "shell_", "ansible_", "kubernetes_job", "aws_lambda_invocation", "aws_instance"),
    *("google_compute_instance", "azurerm_linux_virtual_machine", "azurerm_windows_virtual_machine"),
)
_SECRET_GENERATORS = (
    *("random_password", "random_bytes", "tls_private_key", "aws_iam_access_key", "aws_iam_user_login_profile"),
    *("azuread_application_password", "azuread_service_principal_password", "google_service_account_key"),
)
_SECRET_WORDS = ("password", "passphrase", "secret", "token")
# A suffix for a name is shorter than this. A token or a key is longer.
_BITS_OF_A_SECRET = 96
# The argument that sets the size of the result, and the bits that each unit of it adds.
_RANDOM_SIZES = {"random_id": ("byte_length", 8.0), "random_string": ("length", math.log2(62))}
_TRIGGER_ARGUMENTS = {
    "terraform_data": "triggers_replace",
    "null_resource": "triggers",
    "time_": "triggers",
    "random_": "keepers",
}


def lives_only_in_state(type_name: str) -> bool:
    """Return whether a resource of this type changes nothing outside the state, unless it has a provisioner."""
    return type_name.startswith(_ONLY_IN_STATE)


def is_generator(type_name: str) -> bool:
    """Return whether the resource makes up a value, so that its arguments only say what that value looks like."""
    return type_name.startswith(_GENERATORS)


def acts_when_created(type_name: str) -> bool:
    """Return whether replacing such a resource has an effect that updating it has not, such as a new password."""
    return type_name.startswith(_ACTS_WHEN_CREATED) or type_name in _SECRET_GENERATORS


def generates_a_secret(type_name: str, name: str, arguments: Mapping[str, object]) -> bool:
    """Return whether a resource makes up a password, a token or a key. `name` is the label of its block.

    Terraform does not mark the result of `random_id` or `random_string` sensitive, but people make tokens with them.
    One counts as a secret if its label says so, if it is too long for a suffix, or if its size is not known.
    """
    if type_name in _SECRET_GENERATORS:
        return True
    if type_name.startswith("random_") and any(word in name.lower() for word in _SECRET_WORDS):
        return True
    if type_name not in _RANDOM_SIZES:
        return False
    argument, bits_each = _RANDOM_SIZES[type_name]
    size = arguments.get(argument)
    return not isinstance(size, int) or size * bits_each >= _BITS_OF_A_SECRET - 1


def is_public_part(attribute: str) -> bool:
    """Return whether an attribute of a resource that generates a secret is meant to be shown, as a public key is."""
    return attribute.startswith("public_key")


def trigger_argument(type_name: str) -> str | None:
    """Return the argument that exists only so that a change of its value replaces the resource."""
    return next((name for prefix, name in _TRIGGER_ARGUMENTS.items() if type_name.startswith(prefix)), None)


# When a data source may be read.

_LOOKS_NOTHING_UP = frozenset(
    {
        *("aws_arn", "aws_availability_zones", "aws_caller_identity", "aws_canonical_user_id", "aws_default_tags"),
        *("aws_elb_service_account", "aws_iam_policy_document", "aws_iam_session_context", "aws_partition"),
        *("aws_region", "aws_regions", "aws_service", "aws_service_principal"),
        *("azuread_client_config", "azurerm_client_config", "azurerm_subscription"),
        *("google_client_config", "google_client_openid_userinfo", "google_iam_policy"),
        *("cloudinit_config", "null_data_source", "template_cloudinit_config", "template_file", "tls_public_key"),
    }
)
# The only resources that change the result of one of those.
_OPT_INS = {"aws_availability_zones": "aws_ec2_availability_zone_group", "aws_regions": "aws_account_region"}
# These mostly read the cloud's own catalogues. Only resources whose types start like this can add to them.
_CATALOGUES = {
    "aws_ami": ("aws_ami", "aws_imagebuilder_", "aws_cloudformation_"),
    "aws_ec2_instance_type": (),
    "aws_eks_addon_version": (),
    "google_compute_image": ("google_compute_image", "google_project"),
    "google_compute_zones": ("google_project",),
    "google_container_engine_versions": ("google_project",),
}
# These read a catalogue only if their `name` starts like this. Under any other name they read the user's own data.
_PUBLIC_NAMES = {"aws_ssm_parameter": "/aws/service/"}
_FILES = ("local_file", "local_sensitive_file")
_RUN_PROGRAMS = ("ansible_", "archive_", "shell_")


def looks_nothing_up(type_name: str) -> bool:
    """Return whether a data source only works on its own arguments, or tells who and where the provider is."""
    return type_name in _LOOKS_NOTHING_UP


def opt_in_for(type_name: str) -> str | None:
    """Return the one type of resource that changes the result of a data source which otherwise looks nothing up."""
    return _OPT_INS.get(type_name)


def writers_of_catalogue(type_name: str, name_prefix: str) -> tuple[str, ...] | None:
    """Return the prefixes of the resource types that can change what a data source finds in a cloud's catalogue.

    `name_prefix` is the text that the data source's `name` argument starts with. The result is None for a data source
    that reads no catalogue.
    """
    if type_name in _PUBLIC_NAMES:
        return () if name_prefix.startswith(_PUBLIC_NAMES[type_name]) else None
    return _CATALOGUES.get(type_name)


def is_local_file(type_name: str) -> bool:
    """Return whether a resource or data source of this type reads or writes the file that its `filename` names."""
    return type_name in _FILES


def runs_a_program(type_name: str) -> bool:
    """Return whether a data source of this type runs a program, which could do anything."""
    return type_name == "external"


def may_write_any_file(type_name: str) -> bool:
    return type_name.startswith(_RUN_PROGRAMS) or runs_a_program(type_name)
