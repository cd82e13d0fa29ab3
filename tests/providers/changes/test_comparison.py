"""What a provider plans for an edit of one argument or nested block, as the packaged table and the rules have it."""

import json
from importlib import import_module

import pytest

from providers.fakes import HIDDEN, LATER, Blocks, request
from tfkeys.evaluation.deployed.differences import Configuration
from tfkeys.providers import table
from tfkeys.providers.catalog import Catalog
from tfkeys.providers.changes.cloud_defaults import CLOUD_DEFAULTS
from tfkeys.providers.changes.model import Effect
from tfkeys.providers.changes.rules import FILES

AWS_5 = (5, 100, 0)


def plan(type_name, before, after, version=None, settings=(None, None)):
    """Return "nothing", "update" or "replace", after "may " if that is not certain."""
    version = version or (AWS_5 if type_name.startswith("aws_") else None)
    old, new = (
        Configuration(Catalog(), request(type_name, written, version=version, settings=provider), [])
        for written, provider in zip((before, after), settings, strict=True)
    )
    differences = [new.difference(name, old) for name in {*before, *after}] + new.inherited_differences(old.inherited)
    changes = [change for difference in differences if difference for change in difference.changes]
    surely = max((change.surely for change in changes), default=Effect.NONE)
    at_most = max((change.at_most for change in changes), default=Effect.NONE)
    return ("" if surely is at_most else "may ") + ("nothing", "update", "replace")[at_most]


def edit(type_name, argument, old, new, beside=None, **options):
    """Plan an edit of one argument. None stands for leaving it out."""
    sides = [(beside or {}) | ({} if value is None else {argument: value}) for value in (old, new)]
    return plan(type_name, *sides, **options)


def policy(*actions, resource="*", **layout):
    statement = {"Effect": "Allow", "Action": actions, "Resource": resource}
    return json.dumps({"Version": "2012-10-17", "Statement": [statement]}, **layout)


def variables(**values):
    return Blocks({"variables": values})


@pytest.mark.parametrize(
    ("type_name", "argument", "old", "new", "expected"),
    [
        ("aws_iam_policy", "policy", policy("s3:Get*"), policy("s3:Put*"), "update"),
        ("aws_iam_policy", "description", "old", "new", "replace"),
        ("aws_ecs_service", "desired_count", 1, 2, "update"),
        ("aws_lambda_function", "environment", variables(LEVEL="info"), variables(LEVEL="debug"), "update"),
        ("aws_lambda_function", "environment", None, variables(LEVEL="debug"), "update"),
        ("aws_instance", "root_block_device", Blocks({"volume_size": 8}), Blocks({"volume_size": 9}), "update"),
        ("aws_instance", "root_block_device", Blocks({"encrypted": False}), Blocks({"encrypted": True}), "replace"),
        ("aws_subnet", "vpc_id", "vpc-1", LATER, "replace"),
        ("aws_subnet", "vpc_id", "vpc-1", HIDDEN, "may replace"),
        ("aws_subnet", "tags", {"Name": "a"}, {"Name": HIDDEN}, "may update"),
        ("google_storage_bucket", "location", "EU", "US", "replace"),
        ("google_storage_bucket", "storage_class", "STANDARD", "NEARLINE", "update"),
        ("azurerm_resource_group", "location", "westeurope", "northeurope", "replace"),
        ("acme_thing", "name", "old", "new", "may replace"),
    ],
)
def test_the_table_decides_most_edits(type_name, argument, old, new, expected):
    assert edit(type_name, argument, old, new) == expected


@pytest.mark.parametrize(
    ("type_name", "argument", "old", "new"),
    [
        ("aws_iam_role", "path", None, "/"),
        ("aws_lambda_function", "memory_size", 128, None),
        ("aws_lambda_function", "architectures", None, ["x86_64"]),
        ("aws_vpc", "tags", None, {}),
        ("aws_vpc", "tags", {"Name": "a"}, {"Name": "a", "Team": None}),
        ("aws_subnet", "map_public_ip_on_launch", None, False),
        # The cloud's value stays when an optional and computed argument is taken out.
        ("aws_subnet", "availability_zone", "eu-west-1a", None),
        ("aws_lb", "subnets", ["a", "b"], ["b", "a"]),
        ("aws_iam_policy", "policy", policy("s3:A", "s3:B"), policy("s3:B", "s3:A", resource=["*"], indent=2)),
        ("aws_security_group_rule", "protocol", "all", "-1"),
        ("aws_route53_zone", "name", "example.com", "example.com."),
        ("azurerm_resource_group", "location", "westeurope", "West Europe"),
    ],
)
def test_a_default_another_order_or_another_spelling_changes_nothing(type_name, argument, old, new):
    assert edit(type_name, argument, old, new) == "nothing"


def test_the_blocks_of_a_set_have_no_order():
    web, ssh, mail = ({"from_port": port, "to_port": port, "protocol": "tcp"} for port in (80, 22, 25))
    assert edit("aws_security_group", "ingress", Blocks(web, ssh), Blocks(ssh, web)) == "nothing"
    assert edit("aws_security_group", "ingress", Blocks(web, ssh), Blocks(ssh, mail)) == "update"


def test_container_definitions_are_compared_by_what_they_mean():
    def containers(**more):
        return json.dumps([{"name": "web", "image": "web:1"} | more])

    def planned(new):
        return edit("aws_ecs_task_definition", "container_definitions", containers(), new)

    assert planned(containers(essential=True, mountPoints=[])) == "nothing"
    assert planned(containers(image="web:2")) == "replace"


@pytest.mark.parametrize(
    ("type_name", "argument", "old", "new", "beside", "expected"),
    [
        ("aws_instance", "user_data", "one", "two", {}, "update"),
        ("aws_instance", "user_data", "one", "two", {"user_data_replace_on_change": True}, "replace"),
        ("aws_instance", "user_data", "one", "two", {"user_data_replace_on_change": HIDDEN}, "may replace"),
        ("aws_instance", "instance_type", "t3.small", "m5.large", {}, "update"),
        ("aws_instance", "instance_type", "t3.small", "t4g.small", {}, "replace"),
        ("aws_elasticache_cluster", "engine_version", "6.2", "7.1", {}, "update"),
        ("aws_elasticache_cluster", "engine_version", "7.1", "6.2", {}, "replace"),
        ("aws_ssm_parameter", "tier", "Standard", "Advanced", {}, "update"),
        ("aws_ssm_parameter", "tier", "Advanced", "Standard", {}, "replace"),
        ("google_compute_disk", "size", 10, 20, {}, "update"),
        ("google_compute_disk", "size", 20, 10, {}, "replace"),
        ("google_compute_subnetwork", "ip_cidr_range", "10.0.0.0/24", "10.0.0.0/20", {}, "update"),
        ("google_compute_subnetwork", "ip_cidr_range", "10.0.0.0/24", "10.1.0.0/20", {}, "replace"),
        ("azurerm_storage_account", "account_replication_type", "LRS", "GRS", {}, "update"),
        ("azurerm_storage_account", "account_replication_type", "LRS", "ZRS", {}, "replace"),
        ("kubernetes_config_map", "data", {"a": "1"}, {"a": "2"}, {}, "update"),
        ("kubernetes_config_map", "data", {"a": "1"}, {"a": "2"}, {"immutable": True}, "replace"),
        ("random_id", "keepers", {"a": "1"}, {"a": "1", "b": None}, {}, "update"),
        ("random_id", "keepers", {"a": "1"}, {"a": "2"}, {}, "replace"),
    ],
)
def test_a_rule_decides_where_the_values_matter(type_name, argument, old, new, beside, expected):
    assert edit(type_name, argument, old, new, beside) == expected


def default_tags(**tags):
    return {"default_tags": Blocks({"tags": tags})}


@pytest.mark.parametrize(
    ("type_name", "written", "old", "new", "expected"),
    [
        ("aws_vpc", {}, default_tags(Team="a"), default_tags(Team="b"), "update"),
        ("aws_vpc", {}, {}, default_tags(Team="b"), "update"),
        ("aws_vpc", {}, default_tags(Team="a"), default_tags(Team=HIDDEN), "may update"),
        ("aws_vpc", {"tags": {"Team": "own"}}, default_tags(Team="a"), default_tags(Team="b"), "nothing"),
        ("aws_network_acl", {}, default_tags(Team="a"), default_tags(Team="b"), "update"),
        # The google provider leaves a resource that exists in its project.
        ("google_pubsub_topic", {}, {"project": "a"}, {"project": "b"}, "nothing"),
        ("google_pubsub_topic", {}, {"default_labels": {"team": "a"}}, {"default_labels": {"team": "b"}}, "update"),
        ("aws_route", {}, default_tags(Team="a"), default_tags(Team="b"), "nothing"),
    ],
)
def test_the_provider_block_is_an_input(type_name, written, old, new, expected):
    assert plan(type_name, written, written, settings=(old, new)) == expected


@pytest.mark.parametrize(
    ("type_name", "version", "new_region", "expected"),
    [
        ("aws_vpc", AWS_5, "eu-west-2", "may replace"),
        ("aws_vpc", AWS_5, "eu-west-1", "nothing"),
        ("aws_iam_role", AWS_5, "eu-west-2", "nothing"),
        # From release 6 the state holds each resource's region, and the resource stays there.
        ("aws_vpc", (6, 46, 0), "eu-west-2", "nothing"),
    ],
)
def test_another_region_in_the_provider_block(type_name, version, new_region, expected):
    assert plan(type_name, {}, {}, version, settings=({"region": "eu-west-1"}, {"region": new_region})) == expected


def test_every_rule_and_cloud_default_names_an_argument_that_some_release_has():
    rules = [import_module(f"tfkeys.providers.changes.rules.{file}").RULES for file in set(FILES.values())]
    missing = []
    for type_name, paths in (entry for by_type in (*rules, CLOUD_DEFAULTS) for entry in by_type.items()):
        provider = type_name.partition("_")[0]
        blocks = [table.load(provider, "resource", type_name, release) for release in table.releases(provider)]
        missing += [
            f"{type_name}.{path}" for path in paths if not any(block.field_at(path) for block in blocks if block)
        ]
    assert missing == []
