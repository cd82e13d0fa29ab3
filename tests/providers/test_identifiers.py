"""The formats of computed identifiers."""

import pytest

from tfkeys.providers.identifiers import FORMATS, ArgumentPart, context_in, formats_of, setting_for, spelled
from tfkeys.providers.releases import measured_block
from tfkeys.providers.request import Provider
from tfkeys.values.plain import from_plain

CONTEXT = {"account_id": "111122223333", "partition": "aws-cn", "dns_suffix": "amazonaws.com.cn", "name": "cn-north-1"}
CONTEXT |= {"project": "acme", "subscription_id": "0000"}


def spell(address, version=None, **arguments):
    type_name, attribute = address.split(".")

    def context(_, name):
        return from_plain(CONTEXT[name])

    def argument(name):
        if name in arguments:
            return from_plain(arguments[name])
        return spelled(type_name, name, argument, context, version) or from_plain(None)

    found = spelled(type_name, attribute, argument, context, version)
    return found and found.data


@pytest.mark.parametrize(
    ("address", "arguments", "expected"),
    [
        ("aws_iam_policy.arn", {"name": "Read", "path": "/team/"}, "arn:aws-cn:iam::111122223333:policy/team/Read"),
        ("aws_sqs_queue.arn", {"name": "jobs"}, "arn:aws-cn:sqs:cn-north-1:111122223333:jobs"),
        ("aws_sqs_queue.arn", {"name": "jobs", "region": "cn-northwest-1"}, "arn:aws-cn:sqs:cn-northwest-1:111122223333:jobs"),
        ("aws_ssm_parameter.arn", {"name": "/a/b"}, "arn:aws-cn:ssm:cn-north-1:111122223333:parameter/a/b"),
        ("aws_ssm_parameter.arn", {"name": "a"}, "arn:aws-cn:ssm:cn-north-1:111122223333:parameter/a"),
        ("aws_s3_bucket.id", {"bucket": "site"}, "site"),
        ("google_service_account.member", {"account_id": "ci"}, "serviceAccount:ci@acme.iam.gserviceaccount.com"),
        ("azurerm_subnet.id", {"name": "a", "virtual_network_name": "v", "resource_group_name": "g"}, "/subscriptions/0000/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v/subnets/a"),
        ("terraform_data.output", {"input": 3}, 3),
        ("aws_vpc.id", {}, None),
        ("aws_iam_policy.arn", {"path": "/"}, None),
        ("aws_cloudwatch_event_rule.arn", {"name": "a", "event_bus_name": "orders"}, None),
        ("aws_route53_record.fqdn", {"name": "WWW.example.com"}, None),
        ("google_service_account.email", {"account_id": "ci", "project": "example.com:acme"}, "ci@acme.example.com.iam.gserviceaccount.com"),
        ("google_pubsub_topic.id", {"name": "projects/acme/topics/a"}, "projects/acme/topics/a"),
    ],
)  # fmt: skip
def test_an_identifier_is_spelled_only_where_that_is_exact(address, arguments, expected):
    assert spell(address, **arguments) == expected


def test_a_format_follows_the_providers_release():
    address = "aws_s3_bucket.bucket_regional_domain_name"
    assert spell(address, (4, 67, 0), bucket="b", region="us-east-1") == "b.s3.amazonaws.com"
    assert spell(address, (4, 67, 0), bucket="b") == "b.s3.cn-north-1.amazonaws.com.cn"
    assert spell(address, (5, 0, 0), bucket="b", region="us-east-1").startswith("b.s3.us-east-1.")
    assert spell(address, None, bucket="b", region="us-east-1").startswith("b.s3.us-east-1.")
    assert spell("aws_cloudwatch_log_group.arn", (2, 70, 0), name="a") is None


@pytest.mark.parametrize("type_name", [name for name in FORMATS if name != "terraform_data"])
def test_every_name_in_a_format_is_in_the_providers_schema(type_name):
    provider = Provider(type_name.partition("_")[0], "hashicorp", None, lambda: None)
    names = set(FORMATS[type_name])
    for found in (found for attribute in FORMATS[type_name] for found in formats_of(type_name, attribute)):
        names |= {part.name for part in found.parts if isinstance(part, ArgumentPart)} | set(found.requires)
    assert names - {"region"} <= set(measured_block(provider, "resource", type_name).fields)


def test_a_recorded_identifier_gives_away_its_context():
    recorded = {"name": "jobs", "arn": "arn:aws:sqs:eu-west-1:444455556666:jobs"}
    assert context_in("aws_sqs_queue", recorded) == {
        ("aws_partition", "partition"): "aws",
        ("aws_region", "name"): "eu-west-1",
        ("aws_caller_identity", "account_id"): "444455556666",
    }
    assert context_in("aws_sqs_queue", {**recorded, "name": "other"}) == {}


def test_only_some_context_can_be_set_in_a_provider_block():
    assert setting_for("google_client_config", "project") == "project"
    assert setting_for("aws_caller_identity", "account_id") is None
