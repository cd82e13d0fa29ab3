"""Values without which some commonly used types refuse to plan, and which no search would find."""

from typing import Any, NamedTuple

from tools.provider_table.samples import Path


class StartingValues(NamedTuple):
    # Two values that the provider accepts, by the path of an argument.
    pairs: dict[Path, tuple[Any, Any]]
    # The arguments among those that every probe writes.
    always_written: list[Path]


# By resource type, then by dotted path. A path that ends in "!" is written in every probe.
_STARTING_VALUES: dict[str, dict[str, tuple[Any, Any]]] = {
    "aws_dynamodb_table": {
        "billing_mode!": ("PAY_PER_REQUEST", "PROVISIONED"),
        "hash_key!": ("id", "other"),
        "attribute.name!": ("id", "other"),
        **dict.fromkeys(
            ("range_key", "global_secondary_index.hash_key", "global_secondary_index.range_key"), ("id", "other")
        ),
        "global_secondary_index.key_schema.attribute_name": ("id", "other"),
        "local_secondary_index.range_key": ("id", "other"),
    },
    "aws_cloudwatch_metric_alarm": {"statistic!": ("Sum", "Average")},
    "aws_elasticache_cluster": {"engine!": ("redis", "valkey"), "engine_version!": ("7.0", "7.1")},
    "aws_lightsail_instance": {"availability_zone": ("eu-west-3a", "eu-west-3b")},
}


def starting_values(type_name: str) -> StartingValues:
    given = _STARTING_VALUES.get(type_name, {})
    paths = {dotted: tuple(dotted.rstrip("!").split(".")) for dotted in given}
    pairs = {paths[dotted]: pair for dotted, pair in given.items()}
    return StartingValues(pairs, [path for dotted, path in paths.items() if dotted.endswith("!")])
