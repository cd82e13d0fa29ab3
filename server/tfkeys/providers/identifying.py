"""Lists, by resource type, the computed attributes that are as unique as an id although their names do not say so."""

_KEY_MATERIAL = ("private_key_pem", "private_key_openssh", "public_key_pem", "public_key_openssh")

# Once the resource exists each is set, and two resources do not share one.
IDENTIFYING = {
    "aws_cloudfront_distribution": ("domain_name",),
    "aws_db_instance": ("address", "endpoint"),
    "aws_eip": ("public_ip",),
    "aws_eks_cluster": ("endpoint", "identity[0].oidc[0].issuer", "vpc_config[0].cluster_security_group_id"),
    # Not its public_ip, which is empty in a private subnet.
    "aws_instance": ("primary_network_interface_id", "private_ip"),
    "aws_lambda_function": ("invoke_arn", "qualified_arn"),
    "aws_rds_cluster": ("endpoint", "reader_endpoint"),
    "aws_vpc": ("default_network_acl_id", "default_route_table_id", "default_security_group_id", "main_route_table_id"),
    "google_compute_address": ("address",),
    "google_compute_global_address": ("address",),
    "google_project": ("number",),
    "tls_private_key": _KEY_MATERIAL,
    "tls_self_signed_cert": ("cert_pem",),
}

# On an Azure resource whose `identity` block asks for a system-assigned one. It is empty otherwise.
SYSTEM_IDENTITY = "identity[0].principal_id"

# For a computed set of objects, the attribute that a plan knows and that tells them apart.
KNOWN_KEYS = {("aws_acm_certificate", "domain_validation_options"): "domain_name"}
