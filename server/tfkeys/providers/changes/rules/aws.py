"""The arguments of the aws provider that replace a resource for some values only."""

import re

from tfkeys.providers.changes.rules.edit import (
    ArgumentEdit,
    ChangeRule,
    always,
    cannot_tell,
    never,
    once_set,
    unless_going,
    version_of,
    when_added,
    when_added_or_removed,
    when_an_element_goes,
    when_changed_to_a_value,
    when_downgraded,
    when_entering_or_leaving,
    when_going,
    when_leaving,
    when_removed,
    when_smaller,
)


def _user_data(edit: ArgumentEdit) -> bool:
    return bool(edit.after("user_data_replace_on_change"))


def _architecture(instance_type: str) -> str:
    """Return the processor architecture of an EC2 instance type.

    Graviton families have a g after their generation, as in `m7g` or `c6gn`. The first, `a1`, and Macs are special
    cases.
    """
    family = instance_type.partition(".")[0]
    if family.startswith("mac"):
        return "intel mac" if family == "mac1" else "apple mac"
    return "arm" if family == "a1" or re.fullmatch(r"[a-z]+\d+g[a-z]*", family) else "x86"


def _instance_type(edit: ArgumentEdit) -> bool:
    return not edit.is_before(5, 41) and _architecture(edit.old) != _architecture(edit.new)


def _launch_template_version(edit: ArgumentEdit) -> bool | None:
    """Return True if a launch template version goes from one number to another, which replaces the resource.

    Else None.

    `$Latest` and `$Default` may stand for the version that the instance has already.
    """
    return True if edit.old.isdigit() and edit.new.isdigit() else None


def _load_balancer_subnets(edit: ArgumentEdit) -> bool:
    """Return whether a change of subnets replaces a load balancer.

    A network load balancer can only gain subnets in place.
    """
    return edit.after("load_balancer_type") == "network" and edit.growth <= 0


def _subnet_mapping(edit: ArgumentEdit) -> bool:
    kind = edit.after("load_balancer_type")
    if kind == "gateway":
        return False
    if edit.growth == 0 or (kind == "network" and edit.growth < 0):
        return True
    return edit.kept < min(len(edit.old_value.data), len(edit.new_value.data))


def _load_balancer_security_groups(edit: ArgumentEdit) -> bool:
    return edit.after("load_balancer_type") == "network" and when_added_or_removed(edit)


def _capacity_provider_strategy(edit: ArgumentEdit) -> bool:
    return edit.is_before(6) and (not edit.after("force_new_deployment") or when_added_or_removed(edit))


def _search_version(edit: ArgumentEdit) -> bool | None:
    """Return whether a change of search engine version replaces the domain, or None if only AWS can say.

    The provider asks AWS which upgrades it offers. Those within a major version always are.
    """
    old, new = version_of(edit.old), version_of(edit.new)
    if edit.old.rstrip("0123456789.") != edit.new.rstrip("0123456789."):
        return None
    return True if new < old else False if new[0] == old[0] else None


def _search_encryption(version_argument: str) -> ChangeRule:
    def rule(edit: ArgumentEdit) -> bool:
        if not edit.new:
            return True
        version = edit.after(version_argument)
        return not version.startswith("OpenSearch") and version_of(version) < [6, 7]

    return rule


def _batch_resources(edit: ArgumentEdit) -> bool | None:
    """Return whether an edit of `compute_resources` replaces an AWS Batch environment, or None if that cannot be told.

    Only an environment with a progressive allocation strategy, and Batch's own role, can be updated.
    """
    if str(edit.after("compute_resources.type")).upper().startswith("FARGATE"):
        return False
    if str(edit.before("compute_resources.allocation_strategy")).upper() in ("NONE", "BEST_FIT"):
        return True
    return None


def _rule_order(edit: ArgumentEdit) -> bool:
    return (edit.old or "DEFAULT_ACTION_ORDER") != (edit.new or "DEFAULT_ACTION_ORDER")


def _when_the_service_differs(edit: ArgumentEdit) -> bool:
    return bool(edit.old.split(":")[2] != edit.new.split(":")[2])


_BATCH_RESOURCES = (
    *("allocation_strategy", "bid_percentage", "ec2_configuration", "ec2_key_pair", "image_id", "instance_role"),
    *("instance_type", "launch_template", "security_group_ids", "subnets", "tags"),
)
_LOAD_BALANCER: dict[str, ChangeRule] = {
    "secondary_ips_auto_assigned_per_subnet": when_smaller,
    "security_groups": _load_balancer_security_groups,
    "subnet_mapping": _subnet_mapping,
    "subnets": _load_balancer_subnets,
}
_SOURCES_OF_A_RULE = ("cidr_ipv4", "cidr_ipv6", "prefix_list_id", "referenced_security_group_id")
_TIMESTREAM: dict[str, ChangeRule] = {"db_parameter_group_identifier": when_removed}

RULES: dict[str, dict[str, ChangeRule]] = {
    "aws_alb": _LOAD_BALANCER,
    "aws_amplify_app": {"description": when_removed, "iam_service_role_arn": when_removed},
    "aws_api_gateway_authorizer": {"type": when_entering_or_leaving("COGNITO_USER_POOLS")},
    "aws_auditmanager_control": {"control_mapping_sources": cannot_tell},
    "aws_auditmanager_framework": {"control_sets": cannot_tell},
    "aws_batch_compute_environment": {f"compute_resources.{name}": _batch_resources for name in _BATCH_RESOURCES},
    "aws_bedrockagentcore_agent_runtime": {"agent_runtime_artifact": cannot_tell},
    "aws_bedrockagentcore_gateway_target": {"target_configuration": cannot_tell},
    "aws_cloudcontrolapi_resource": {"desired_state": cannot_tell},
    "aws_cloudwatch_log_delivery_destination": {
        "delivery_destination_configuration.destination_resource_arn": _when_the_service_differs
    },
    "aws_cognito_user_pool_domain": {"certificate_arn": when_added_or_removed},
    "aws_config_configuration_aggregator": {
        "account_aggregation_source": when_added,
        "organization_aggregation_source": when_added,
    },
    "aws_datasync_location_object_storage": {"agent_arns": when_added_or_removed},
    "aws_docdb_cluster": {"serverless_v2_scaling_configuration": when_removed},
    "aws_dx_gateway_association_proposal": {"allowed_prefixes": cannot_tell},
    "aws_dynamodb_global_secondary_index": dict.fromkeys(
        ("index_name", "key_schema", "projection", "table_name"), always
    ),
    "aws_dynamodb_table": {
        "attribute": never,
        "attribute.name": never,
        # The provider deletes and creates an index inside the table, which stays.
        "global_secondary_index": never,
        "global_secondary_index.hash_key": never,
        "global_secondary_index.key_schema": never,
        "global_secondary_index.key_schema.attribute_name": never,
        "global_secondary_index.key_schema.key_type": never,
        "local_secondary_index.range_key": always,
        "restore_backup_arn": when_changed_to_a_value,
        "restore_source_name": when_changed_to_a_value,
        "restore_source_table_arn": when_changed_to_a_value,
        "warm_throughput.read_units_per_second": when_smaller,
        "warm_throughput.write_units_per_second": when_smaller,
    },
    "aws_ebs_volume_copy": {"size": when_smaller},
    "aws_ec2_transit_gateway": dict.fromkeys(
        ("default_route_table_association", "default_route_table_propagation"), when_going(["disable"], ["enable"])
    ),
    "aws_ec2_transit_gateway_route_table_association": {"transit_gateway_attachment_id": when_changed_to_a_value},
    "aws_ecs_service": {"capacity_provider_strategy": _capacity_provider_strategy},
    "aws_eks_cluster": {"compute_config.node_role_arn": once_set, "encryption_config": when_removed},
    "aws_elasticache_cluster": {
        "engine_version": when_downgraded,
        "node_type": lambda edit: edit.after("engine") == "memcached",
    },
    "aws_elasticache_global_replication_group": {"engine": unless_going(["redis"], ["valkey"])},
    "aws_elasticache_replication_group": {
        "engine": unless_going(["redis"], ["valkey"]),
        "engine_version": when_downgraded,
        "node_group_configuration": cannot_tell,
        "transit_encryption_enabled": lambda edit: version_of(edit.before("engine_version")) < [7],
    },
    "aws_elasticache_serverless_cache": {
        "engine": unless_going(["redis"], ["valkey"]),
        "major_engine_version": when_downgraded,
    },
    "aws_elasticsearch_domain": {
        "elasticsearch_version": _search_version,
        "encrypt_at_rest.enabled": _search_encryption("elasticsearch_version"),
        "node_to_node_encryption.enabled": _search_encryption("elasticsearch_version"),
    },
    "aws_elb": {"subnets": lambda edit: edit.was_set and edit.is_set and edit.kept == 0},
    "aws_fsx_lustre_file_system": {
        "file_system_type_version": when_downgraded,
        "metadata_configuration.iops": when_smaller,
        "storage_capacity": lambda edit: when_smaller(edit) or edit.after("deployment_type") == "SCRATCH_1",
    },
    "aws_fsx_ontap_file_system": {"ha_pairs": cannot_tell, "throughput_capacity_per_ha_pair": cannot_tell},
    "aws_glue_classifier": {f"{kind}_classifier": when_added_or_removed for kind in ("csv", "grok", "json", "xml")},
    "aws_instance": {
        "enable_primary_ipv6": when_removed,
        "instance_type": _instance_type,
        "ipv6_addresses": cannot_tell,
        "launch_template.version": _launch_template_version,
        "user_data": _user_data,
        "user_data_base64": _user_data,
    },
    "aws_kendra_experience": {"description": when_removed},
    "aws_keyspaces_table": {"client_side_timestamps": when_removed, "schema_definition.column": when_an_element_goes},
    "aws_kinesis_analytics_application": {"inputs": when_removed},
    "aws_kinesisanalyticsv2_application": {
        "application_configuration.sql_application_configuration.input": when_removed
    },
    "aws_lambda_function": {"durable_config": when_added_or_removed},
    "aws_lambda_invocation": {"input": lambda edit: edit.after("lifecycle_scope") == "CREATE_ONLY"},
    "aws_lb": _LOAD_BALANCER,
    "aws_m2_deployment": {"application_version": cannot_tell},
    "aws_msk_cluster": {"kafka_version": when_downgraded, "storage_mode": when_leaving("TIERED")},
    "aws_mwaa_environment": {
        "airflow_version": lambda edit: True if version_of(edit.old)[0] != version_of(edit.new)[0] else None
    },
    "aws_nat_gateway": {
        "availability_zone_address": when_added_or_removed,
        "secondary_private_ip_address_count": cannot_tell,
    },
    "aws_network_interface": {
        "enable_primary_ipv6": when_removed,
        "private_ip_list": cannot_tell,
        "private_ips": cannot_tell,
    },
    "aws_networkfirewall_firewall_policy": {"firewall_policy.stateful_engine_options.rule_order": _rule_order},
    "aws_networkfirewall_rule_group": {"rule_group.stateful_rule_options.rule_order": _rule_order},
    "aws_networkmanager_vpc_attachment": {"options": cannot_tell},
    "aws_opensearch_domain": {
        "advanced_security_options.enabled": when_removed,
        "encrypt_at_rest.enabled": _search_encryption("engine_version"),
        "engine_version": _search_version,
        "ip_address_type": when_leaving("dualstack"),
        "node_to_node_encryption.enabled": _search_encryption("engine_version"),
    },
    "aws_organizations_organization": {"feature_set": when_leaving("ALL")},
    "aws_prometheus_workspace": {"alias": when_removed},
    "aws_rds_cluster": {"storage_type": lambda edit: not edit.after("engine").startswith("aurora")},
    "aws_route53_resolver_rule": {"resolver_endpoint_id": when_removed},
    "aws_sagemaker_notebook_instance": {"volume_size": when_smaller},
    "aws_secretsmanager_secret_version": {
        # From release 6, moving the same text to `secret_string_wo` keeps the version.
        "secret_string": lambda edit: True if edit.is_before(6) or not edit.new_value.is_null else None
    },
    "aws_ssm_parameter": {"tier": when_going(["Advanced"], ["Standard"])},
    "aws_storagegateway_gateway": {"smb_active_directory_settings": when_removed},
    "aws_subnet": {
        "ipv6_cidr_block": lambda edit: edit.was_set and bool(edit.before("assign_ipv6_address_on_creation"))
    },
    "aws_timestreaminfluxdb_db_cluster": _TIMESTREAM,
    "aws_timestreaminfluxdb_db_instance": _TIMESTREAM,
    "aws_transcribe_vocabulary_filter": {"vocabulary_filter_file_uri": when_removed, "words": when_removed},
    "aws_transfer_server": {"endpoint_details.vpc_id": lambda edit: edit.was_set and edit.is_set},
    "aws_verifiedpermissions_policy": {"definition": cannot_tell},
    "aws_vpc": {"cidr_block": always, "instance_tenancy": unless_going(["dedicated"], ["default"])},
    "aws_vpc_endpoint": {
        "private_dns_enabled": lambda edit: edit.after("vpc_endpoint_type") != "Interface" and not edit.is_before(6)
    },
    "aws_vpc_ipam_pool_cidr": {"cidr": always},
    "aws_vpc_ipv4_cidr_block_association": {"cidr_block": always},
    "aws_vpc_ipv6_cidr_block_association": {"ipv6_cidr_block": always},
    **{
        f"aws_vpc_security_group_{direction}_rule": dict.fromkeys(
            _SOURCES_OF_A_RULE, lambda edit: edit.old_value.is_null != edit.new_value.is_null
        )
        for direction in ("egress", "ingress")
    },
}
