"""Templates for the ARNs and ids of AWS resources.

`python -m tools.identifier_check` tests each against a real apply.
"""

from tfkeys.providers.identifiers.model import Format, Formats


def _iam(resource: str) -> str:
    return "arn:{PARTITION}:iam::{ACCOUNT}:" + resource


def _regional(service: str, resource: str) -> str:
    return "arn:{PARTITION}:" + service + ":{region}:{ACCOUNT}:" + resource


_LAMBDA = _regional("lambda", "function:{function_name|AFTER_COLON}")
_REGIONAL_BUCKET = "{bucket}.s3.{region}.{DNS_SUFFIX}"

_OWN: Formats = {
    "aws_cloudwatch_event_bus": {"id": "{name}", "arn": _regional("events", "event-bus/{name}")},
    "aws_cloudwatch_event_rule": {"arn": [Format(_regional("events", "rule/{name}"), {"event_bus_name": "default"})]},
    "aws_cloudwatch_log_group": {
        "id": "{name}",
        # Earlier releases end it in `:*`.
        "arn": [Format(_regional("logs", "log-group:{name}"), since=(3, 0, 0))],
    },
    "aws_cloudwatch_metric_alarm": {"id": "{alarm_name}", "arn": _regional("cloudwatch", "alarm:{alarm_name}")},
    "aws_db_parameter_group": {"id": "{name}", "arn": _regional("rds", "pg:{name}")},
    "aws_db_subnet_group": {"id": "{name}", "arn": _regional("rds", "subgrp:{name}")},
    "aws_dynamodb_table": {"id": "{name}", "arn": _regional("dynamodb", "table/{name}")},
    "aws_ecr_repository": {
        "id": "{name}",
        "arn": _regional("ecr", "repository/{name}"),
        "repository_url": "{ACCOUNT}.dkr.ecr.{region}.{DNS_SUFFIX}/{name}",
    },
    "aws_ecs_cluster": dict.fromkeys(("id", "arn"), _regional("ecs", "cluster/{name}")),
    "aws_eks_cluster": {"id": "{name}", "arn": _regional("eks", "cluster/{name}")},
    "aws_glue_catalog_database": {"arn": _regional("glue", "database/{name|LOWER}")},
    "aws_iam_group": {"id": "{name}", "arn": _iam("group{path}{name}")},
    "aws_iam_instance_profile": {"id": "{name}", "arn": _iam("instance-profile{path}{name}")},
    "aws_iam_policy": dict.fromkeys(("id", "arn"), _iam("policy{path}{name}")),
    "aws_iam_role": {"id": "{name}", "arn": _iam("role{path}{name}")},
    "aws_iam_user": {"id": "{name}", "arn": _iam("user{path}{name}")},
    "aws_key_pair": {"id": "{key_name}", "arn": _regional("ec2", "key-pair/{key_name}")},
    "aws_kinesis_stream": dict.fromkeys(("id", "arn"), _regional("kinesis", "stream/{name}")),
    "aws_kms_alias": {"id": "{name}", "arn": _regional("kms", "{name}")},
    "aws_lambda_function": {
        "id": "{function_name}",
        "arn": _LAMBDA,
        "invoke_arn": "arn:{PARTITION}:apigateway:{region}:lambda:path/2015-03-31/functions/"
        + _LAMBDA
        + "/invocations",
    },
    "aws_rds_cluster": {"id": "{cluster_identifier}", "arn": _regional("rds", "cluster:{cluster_identifier}")},
    # Only where the name already ends in its zone's. The zone is another resource, so the rewrite checks that.
    "aws_route53_record": {"fqdn": [Format("{name}", {"name": r"[a-z0-9_-]+(\.[a-z0-9_-]+)+"})]},
    "aws_s3_bucket": {
        "id": "{bucket}",
        "arn": "arn:{PARTITION}:s3:::{bucket}",
        "bucket_domain_name": "{bucket}.s3.{DNS_SUFFIX}",
        "bucket_regional_domain_name": [
            Format(_REGIONAL_BUCKET, since=(5, 0, 0)),
            # Earlier releases leave this one region out.
            Format("{bucket}.s3.amazonaws.com", {"region": "us-east-1"}, before=(5, 0, 0)),
            Format(_REGIONAL_BUCKET, {"region": r"(?!us-east-1)[a-z-]+\d"}, (3, 0, 0), (5, 0, 0)),
        ],
    },
    "aws_ses_domain_identity": {"id": "{domain}", "arn": _regional("ses", "identity/{domain}")},
    "aws_sns_topic": dict.fromkeys(("id", "arn"), _regional("sns", "{name}")),
    "aws_sqs_queue": {"arn": _regional("sqs", "{name}")},
    "aws_ssm_parameter": {"id": "{name}", "arn": _regional("ssm", "parameter/{name|UNROOTED}")},
}

# A resource that sets no region is in its provider's.
FORMATS: Formats = {type_name: {"region": "{AWS_REGION}", **formats} for type_name, formats in _OWN.items()}
