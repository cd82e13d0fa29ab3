"""Lists what a cloud chooses for arguments that are not written, where the provider has no default of its own.

A schema marks these as optional and computed, and says no more. With the cloud's choice at hand, writing it out is no
change, and writing another value is a certain one. Only choices that hold for every account and region belong here.
"""

from typing import Any

_METADATA_OPTIONS = {"metadata_options.http_endpoint": "enabled", "metadata_options.instance_metadata_tags": "disabled"}
_LOAD_BALANCER = {"internal": False, "ip_address_type": "ipv4"}
_TARGET_GROUP = {
    "ip_address_type": "ipv4",
    "load_balancing_algorithm_type": "round_robin",
    "load_balancing_anomaly_mitigation": "off",
    "load_balancing_cross_zone_enabled": "use_load_balancer_configuration",
    "protocol_version": "HTTP1",
    "health_check.path": "/",
    "stickiness.enabled": False,
}

# By resource type, then by the dotted path of the argument.
CLOUD_DEFAULTS: dict[str, dict[str, Any]] = {
    "aws_acm_certificate": {"key_algorithm": "RSA_2048"},
    "aws_alb": _LOAD_BALANCER,
    "aws_alb_target_group": _TARGET_GROUP,
    "aws_api_gateway_integration": {"passthrough_behavior": "WHEN_NO_MATCH"},
    "aws_api_gateway_method_settings": {
        f"settings.{name}": False for name in ("caching_enabled", "data_trace_enabled", "metrics_enabled")
    },
    "aws_api_gateway_rest_api": {
        "api_key_source": "HEADER",
        "binary_media_types": [],
        "description": "",
        "disable_execute_api_endpoint": False,
        "endpoint_configuration.types": ["EDGE"],
    },
    "aws_apigatewayv2_api": {"ip_address_type": "ipv4"},
    "aws_autoscaling_group": {"default_cooldown": 300, "health_check_type": "EC2"},
    "aws_cloudwatch_log_group": {"log_group_class": "STANDARD"},
    "aws_cloudwatch_metric_alarm": {"evaluate_low_sample_count_percentiles": ""},
    "aws_cognito_user_pool": {"user_pool_tier": "ESSENTIALS"},
    "aws_cognito_user_pool_client": {
        "auth_session_validity": 3,
        "callback_urls": [],
        "enable_token_revocation": True,
        "logout_urls": [],
    },
    "aws_db_instance": {"monitoring_role_arn": "", "multi_az": False, "network_type": "IPV4"},
    "aws_dynamodb_table": {
        "point_in_time_recovery.enabled": False,
        "server_side_encryption.enabled": False,
        "ttl.attribute_name": "",
        "ttl.enabled": False,
    },
    "aws_ebs_volume": {"type": "gp2"},
    "aws_ecr_repository": {
        "encryption_configuration.encryption_type": "AES256",
        "image_scanning_configuration.scan_on_push": False,
    },
    "aws_ecs_service": {"deployment_circuit_breaker.enable": False, "deployment_controller.type": "ECS"},
    "aws_efs_file_system": {"encrypted": False, "performance_mode": "generalPurpose"},
    "aws_eip": {"domain": "vpc"},
    "aws_eks_addon": {"configuration_values": ""},
    "aws_eks_cluster": {
        "access_config.authentication_mode": "CONFIG_MAP",
        "kubernetes_network_config.ip_family": "ipv4",
        "upgrade_policy.support_type": "EXTENDED",
        "vpc_config.public_access_cidrs": ["0.0.0.0/0"],
    },
    "aws_eks_node_group": {
        "capacity_type": "ON_DEMAND",
        "instance_types": ["t3.medium"],
        "update_config.max_unavailable": 1,
    },
    "aws_elasticache_cluster": {"apply_immediately": False, "az_mode": "single-az", "network_type": "ipv4"},
    "aws_elasticache_replication_group": {
        "apply_immediately": False,
        "data_tiering_enabled": False,
        "network_type": "ipv4",
        "transit_encryption_enabled": False,
    },
    "aws_instance": {
        **_METADATA_OPTIONS,
        "disable_api_stop": False,
        "disable_api_termination": False,
        "iam_instance_profile": "",
        "instance_initiated_shutdown_behavior": "stop",
        "key_name": "",
        "monitoring": False,
        "root_block_device.delete_on_termination": True,
        "tenancy": "default",
    },
    "aws_kinesis_stream": {"stream_mode_details.stream_mode": "PROVISIONED"},
    "aws_kms_key": {"description": "", "multi_region": False, "rotation_period_in_days": 365},
    "aws_lambda_event_source_mapping": {
        "maximum_record_age_in_seconds": -1,
        "maximum_retry_attempts": -1,
        "parallelization_factor": 1,
    },
    "aws_lambda_function": {
        "architectures": ["x86_64"],
        "ephemeral_storage.size": 512,
        "logging_config.log_format": "Text",
        "tracing_config.mode": "PassThrough",
    },
    "aws_lb": _LOAD_BALANCER,
    "aws_lb_target_group": _TARGET_GROUP,
    "aws_rds_cluster": {"apply_immediately": False, "backup_retention_period": 1, "network_type": "IPV4"},
    "aws_rds_cluster_instance": {"apply_immediately": False, "monitoring_role_arn": ""},
    "aws_s3_bucket": {"object_lock_enabled": False},
    "aws_s3_object": {"storage_class": "STANDARD"},
    "aws_scheduler_schedule": {"group_name": "default"},
    "aws_sfn_state_machine": {"logging_configuration.level": "OFF", "tracing_configuration.enabled": False},
    "aws_sns_topic": {"signature_version": 1, "tracing_config": "PassThrough"},
    "aws_sns_topic_subscription": {"filter_policy_scope": "MessageAttributes"},
    "aws_sqs_queue": {
        "kms_data_key_reuse_period_seconds": 300,
        "policy": "",
        "redrive_allow_policy": "",
        "redrive_policy": "",
        "sqs_managed_sse_enabled": True,
    },
    "aws_ssm_parameter": {"data_type": "text", "tier": "Standard"},
    "aws_vpc": {"enable_dns_hostnames": False, "enable_network_address_usage_metrics": False},
    "aws_vpc_endpoint": {"private_dns_enabled": False},
    "azurerm_storage_account": {"access_tier": "Hot"},
    "google_compute_network": {"mtu": 1460, "routing_mode": "REGIONAL"},
    "google_compute_subnetwork": {"private_ip_google_access": False, "purpose": "PRIVATE", "stack_type": "IPV4_ONLY"},
    "google_pubsub_subscription": {"ack_deadline_seconds": 10},
    "google_storage_bucket": {"public_access_prevention": "inherited", "versioning.enabled": False},
}


def cloud_default(type_name: str, path: str) -> Any:
    """Return what the cloud chooses for an argument, as JSON, or None if that is not known."""
    return CLOUD_DEFAULTS.get(type_name, {}).get(path)
