"""Computed attributes that only repeat an argument of their resource."""

from tfkeys.syntax.outline import Block

_ID_IS_NAME = (
    "aws_cloudwatch_log_group",
    "aws_db_parameter_group",
    "aws_db_subnet_group",
    "aws_dynamodb_table",
    "aws_ecr_repository",
    "aws_eks_cluster",
    "aws_iam_group",
    "aws_iam_instance_profile",
    "aws_iam_role",
    "aws_iam_user",
    "aws_ssm_parameter",
    "google_storage_bucket",
)
_ECHOES = {(type_, "id"): "name" for type_ in _ID_IS_NAME} | {
    ("aws_key_pair", "id"): "key_name",
    ("aws_lambda_function", "id"): "function_name",
    ("aws_rds_cluster", "id"): "cluster_identifier",
    ("aws_s3_bucket", "id"): "bucket",
    ("aws_ses_domain_identity", "id"): "domain",
    ("terraform_data", "output"): "input",
    # Only where the name already ends in its zone's, which the rewrite checks.
    ("aws_route53_record", "fqdn"): "name",
}


def echoed_argument(block: Block, attribute: str) -> str | None:
    argument = _ECHOES.get((block.labels[0], attribute)) if block.type == "resource" else None
    return argument if argument in block.attributes else None
