"""The arguments of the google provider that replace a resource for some values only."""

import json
from ipaddress import IPv4Network
from typing import Any

from tfkeys.providers.changes.json_documents import bigquery_columns
from tfkeys.providers.changes.rules.edit import (
    ArgumentEdit,
    ChangeRule,
    Disregarded,
    always,
    cannot_tell,
    when_an_element_goes,
    when_downgraded,
    when_removed,
    when_smaller,
)


def _table_schema(edit: ArgumentEdit) -> bool | None:
    old, new = (bigquery_columns(json.loads(text)) for text in (edit.old, edit.new))
    if _breaks_a_column(old, new):
        return True
    if not old.keys() - new.keys():
        return False
    # A column can be dropped in place, but not renamed, and not from an external table or under a row access policy.
    is_external = edit.of("external_data_configuration").is_set
    return bool(new.keys() - old.keys()) or is_external or edit.is_before(5, 25)


def _breaks_a_column(old: dict[str, dict[str, Any]], new: dict[str, dict[str, Any]]) -> bool:
    """Return whether a BigQuery schema change adds a required column, or gives one a new type, a stricter mode
    or fewer fields.
    """
    for name, column in new.items():
        was = old.get(name)
        if was is None:
            if column["mode"] == "REQUIRED":
                return True
        elif (
            was["type"] != column["type"]
            or (was["mode"] != column["mode"] and (was["mode"], column["mode"]) != ("REQUIRED", "NULLABLE"))
            or was["fields"].keys() - column["fields"].keys()
            or _breaks_a_column(was["fields"], column["fields"])
        ):
            return True
    return False


def _transfer_parameters(edit: ArgumentEdit) -> bool:
    path = {"google_cloud_storage": "data_path_template", "amazon_s3": "data_path"}.get(edit.after("data_source_id"))
    keys = {path, "destination_table_name_template"} & edit.old.keys() & edit.new.keys() if path else set()
    return any(edit.old[key] != edit.new[key] for key in keys)


def _network_ip(edit: ArgumentEdit) -> bool | None:
    """Return whether a new `network_ip` replaces a compute instance.

    It does unless the network or subnetwork changes too.

    Return None for an instance with several interfaces.
    """
    if len(edit.of("network_interface").new_value.data) > 1:
        return None
    return not any(edit.of(f"network_interface.{name}").differs for name in ("network", "subnetwork"))


def _startup_script(edit: ArgumentEdit) -> bool | None:
    """Return True if one startup script gives way to another, which replaces the instance. Otherwise return None.

    Moving the same script to or from `metadata` keeps the instance.
    """
    return True if edit.was_set and edit.is_set else None


def _sql_disk_size(edit: ArgumentEdit) -> bool:
    if not when_smaller(edit):
        return False
    if edit.after("settings.disk_autoresize") and not edit.is_before(7, 5):
        raise Disregarded
    return True


def _composer_network(edit: ArgumentEdit) -> bool:
    return not edit.after("config.software_config.image_version").startswith("composer-3")


def _forwarding_target(edit: ArgumentEdit) -> bool | None:
    """Return whether a new `target` replaces a forwarding rule. Only a change between two service attachments does."""
    if edit.is_before(7, 31) or edit.after("load_balancing_scheme"):
        return False
    return "/serviceAttachments/" in edit.old and "/serviceAttachments/" in edit.new


def _while_previewing(edit: ArgumentEdit) -> bool:
    return bool(edit.after("preview"))


_WORKLOAD_POLICY: dict[str, ChangeRule] = {"resource_policies.workload_policy": when_removed}
_DATAFLOW_ARGUMENTS = (
    *(
        "additional_experiments",
        "enable_streaming_engine",
        "ip_configuration",
        "kms_key_name",
        "labels",
        "machine_type",
    ),
    *("network", "on_delete", "parameters", "service_account_email", "skip_wait_on_job_termination", "subnetwork"),
    *("temp_gcs_location", "template_gcs_path", "transform_name_mapping"),
)

RULES: dict[str, dict[str, ChangeRule]] = {
    "google_bigquery_data_transfer_config": {"params": _transfer_parameters},
    "google_bigquery_table": {"schema": _table_schema},
    "google_bigtable_instance": {
        # They are fixed for a cluster, but a cluster with another id may take its place.
        f"cluster.{name}": lambda edit: (
            None if edit.of("cluster").growth or edit.of("cluster.cluster_id").differs else True
        )
        for name in ("kms_key_name", "node_scaling_factor", "storage_type", "zone")
    },
    "google_composer_environment": {
        "config.node_config.network": _composer_network,
        "config.node_config.subnetwork": _composer_network,
    },
    "google_compute_disk": {
        "provisioned_iops": lambda edit: "hyperdisk" not in edit.after("type"),
        "size": when_smaller,
    },
    "google_compute_forwarding_rule": {
        "allow_global_access": lambda edit: (
            not edit.is_before(7, 1) and edit.after("load_balancing_scheme") == "INTERNAL_MANAGED"
        ),
        "target": _forwarding_target,
    },
    "google_compute_instance": {
        "metadata_startup_script": _startup_script,
        "network_interface.network_ip": _network_ip,
    },
    "google_compute_instance_group_manager": _WORKLOAD_POLICY,
    "google_compute_region_disk": {"size": when_smaller},
    "google_compute_region_instance_group_manager": _WORKLOAD_POLICY,
    "google_compute_subnetwork": {
        "ip_cidr_range": lambda edit: not IPv4Network(edit.old, False).subnet_of(IPv4Network(edit.new, False))
    },
    "google_container_cluster": {
        "dns_config.additive_vpc_scope_dns_domain": lambda edit: bool(edit.after("enable_autopilot")),
        "enable_fqdn_network_policy": when_removed,
        "enable_k8s_beta_apis.enabled_apis": when_an_element_goes,
        "enable_l4_ilb_subsetting": when_removed,
    },
    "google_data_loss_prevention_stored_info_type": dict.fromkeys(
        ("dictionary", "large_custom_dictionary", "regex"), when_removed
    ),
    # A batch job is replaced and a streaming job is updated. Only the state says which it is.
    "google_dataflow_job": dict.fromkeys(_DATAFLOW_ARGUMENTS, cannot_tell),
    "google_deployment_manager_deployment": dict.fromkeys(("labels", "preview", "target"), _while_previewing),
    "google_redis_instance": {"redis_version": when_downgraded},
    "google_secret_manager_secret": {"replication.auto": lambda edit: edit.growth != 0},
    "google_spanner_database": {
        "ddl": lambda edit: (edit.new or [])[: len(edit.old or [])] != (edit.old or []),
        "encryption_config.kms_key_names": always,
    },
    "google_sql_database_instance": {
        # A switchover between a primary and its replica changes these in place.
        "master_instance_name": lambda edit: None if edit.of("instance_type").new_value.wholly_known else True,
        "replica_configuration.cascadable_replica": cannot_tell,
        "settings.auto_upgrade_enabled": when_removed,
        "settings.disk_size": _sql_disk_size,
        "settings.ip_configuration.private_network": when_removed,
    },
    "google_storage_bucket": {"retention_policy.is_locked": when_removed},
    "google_vpc_access_connector": {"max_instances": when_smaller, "min_instances": when_smaller},
    "google_workbench_instance": {"gce_setup.metadata": cannot_tell},
}
