"""The arguments of the azurerm provider that replace a resource for some values only."""

import json

from tfkeys.providers.changes.rules.edit import (
    ArgumentEdit,
    ChangeRule,
    cannot_tell,
    once_set,
    unless_going,
    when_added,
    when_added_or_removed,
    when_an_element_goes,
    when_changed_to_a_value,
    when_downgraded,
    when_entering_or_leaving,
    when_going,
    when_leaving,
    when_lower_in,
    when_removed,
    when_smaller,
)


def _replication_type(edit: ArgumentEdit) -> bool:
    """Return whether a storage account is replaced, because its replication type starts or stops spanning zones."""
    return bool(edit.old.upper().endswith("ZRS") != edit.new.upper().endswith("ZRS"))


def _when_parameters_go(edit: ArgumentEdit) -> bool:
    return len(json.loads(edit.new or "{}")) < len(json.loads(edit.old or "{}"))


def _os_sku(edit: ArgumentEdit) -> bool:
    return not all(sku.startswith(("Ubuntu", "AzureLinux")) for sku in (edit.old, edit.new))


def _network_policy(edit: ArgumentEdit) -> bool:
    return edit.was_set and not (edit.old in ("azure", "calico") and edit.new == "cilium")


def _network_plugin(edit: ArgumentEdit) -> bool:
    is_to_overlay = edit.new == "azure" and edit.after("network_profile.network_plugin_mode") == "overlay"
    return not (edit.old == "kubenet" and is_to_overlay)


def _storage_account(edit: ArgumentEdit) -> bool | None:
    """Return True if the object moves to another storage account, which replaces it. Otherwise return None.

    Going from `storage_account_name` to `storage_account_id` can keep the object.
    """
    return True if not edit.old_value.is_null and not edit.new_value.is_null else None


def _workspace_sku(edit: ArgumentEdit) -> bool:
    return edit.old != "LACluster" and {edit.old, edit.new} != {"CapacityReservation", "PerGB2018"}


def _postgresql_tier(edit: ArgumentEdit) -> bool:
    return bool(edit.old.startswith("B_") != edit.new.startswith("B_"))


_UPGRADE_SETTINGS = ("upgrade_settings.drain_timeout_in_minutes", "upgrade_settings.undrainable_node_behavior")
_WITH_USER_IDENTITY = ("UserAssigned", "SystemAssigned, UserAssigned")
_IN_STORAGE_ACCOUNT: dict[str, ChangeRule] = dict.fromkeys(
    ("storage_account_id", "storage_account_name"), _storage_account
)
_PREMIUM = when_entering_or_leaving("Premium")

RULES: dict[str, dict[str, ChangeRule]] = {
    "azurerm_api_management": {
        "sku_name": lambda edit: ("V2" in edit.old) != ("V2" in edit.new),
        "virtual_network_configuration": once_set,
        "virtual_network_type": unless_going(["None"], ["Internal", "External"]),
    },
    "azurerm_app_configuration": {
        "sku": lambda edit: edit.new == "free" or (edit.new == "developer" and edit.old in ("premium", "standard"))
    },
    "azurerm_automation_runtime_environment": {
        "runtime_default_packages": lambda edit: bool((edit.old or {}).keys() - (edit.new or {}).keys())
    },
    "azurerm_backup_protected_vm": {"source_vm_id": when_changed_to_a_value},
    "azurerm_bastion_host": {"sku": when_lower_in("Developer", "Basic", "Standard", "Premium")},
    "azurerm_bot_channel_direct_line_speech": {"cognitive_account_id": when_removed},
    "azurerm_cognitive_account": {
        "custom_subdomain_name": once_set,
        "customer_managed_key": lambda edit: when_removed(edit) and bool(edit.after("project_management_enabled")),
        "kind": unless_going(["OpenAI", "AIServices"], ["OpenAI", "AIServices"]),
        "project_management_enabled": lambda edit: when_removed(edit) and edit.after("kind") != "OpenAI",
    },
    "azurerm_cognitive_account_project": {"description": when_removed, "display_name": when_removed},
    "azurerm_container_app_environment": {
        "workload_profile": lambda edit: None if when_removed(edit) else when_added(edit)
    },
    "azurerm_container_registry_cache_rule": {"credential_set_id": when_removed},
    "azurerm_cosmosdb_account": {
        "analytical_storage_enabled": when_removed,
        "backup.type": when_going(["Continuous"], ["Periodic"]),
        "capabilities": cannot_tell,
    },
    "azurerm_cosmosdb_gremlin_graph": {"analytical_storage_ttl": when_removed},
    "azurerm_cosmosdb_sql_container": {
        "analytical_storage_ttl": when_removed,
        "partition_key_version": lambda edit: edit.was_set or edit.new != 1,
    },
    "azurerm_data_factory": {"managed_virtual_network_enabled": when_removed},
    "azurerm_data_protection_backup_instance_blob_storage": {"storage_account_container_names": when_removed},
    "azurerm_data_protection_backup_vault": {
        "cross_region_restore_enabled": when_removed,
        "immutability": when_leaving("Locked"),
        "soft_delete": when_leaving("AlwaysOn"),
    },
    "azurerm_databricks_workspace": {
        "enhanced_security_compliance.compliance_security_profile_enabled": when_removed,
        "enhanced_security_compliance.compliance_security_profile_standards": when_an_element_goes,
        "sku": lambda edit: edit.new == "trial",
    },
    "azurerm_disk_encryption_set": {"identity.type": when_going(_WITH_USER_IDENTITY, ["SystemAssigned"])},
    "azurerm_eventhub_namespace": {"sku": _PREMIUM},
    "azurerm_express_route_circuit": {"bandwidth_in_mbps": when_smaller},
    "azurerm_gallery_application": dict.fromkeys(
        ("end_of_life_date", "privacy_statement_uri", "release_note_uri"), when_removed
    ),
    "azurerm_gallery_application_version": {"end_of_life_date": when_removed},
    "azurerm_healthbot": {"sku_name": lambda edit: edit.new == "F0"},
    "azurerm_key_vault_key": {"expiration_date": when_removed},
    "azurerm_key_vault_managed_hardware_security_module": {
        "security_domain_key_vault_certificate_ids": when_removed,
        "security_domain_quorum": when_removed,
    },
    "azurerm_kubernetes_cluster": {
        **{f"default_node_pool.{path}": when_removed for path in _UPGRADE_SETTINGS},
        "api_server_access_profile.subnet_id": when_removed,
        "default_node_pool.name": lambda edit: edit.old != edit.after("default_node_pool.temporary_name_for_rotation"),
        "network_profile.network_data_plane": _network_policy,
        "network_profile.network_plugin": _network_plugin,
        "network_profile.network_plugin_mode": lambda edit: edit.new != "overlay",
        "network_profile.network_policy": _network_policy,
        "network_profile.pod_cidr": once_set,
        "network_profile.pod_cidrs": once_set,
        "oidc_issuer_enabled": when_removed,
        "service_principal.client_id": lambda edit: not edit.was_set or edit.old == "msi",
        "windows_profile.gmsa": when_removed,
        "windows_profile.gmsa.dns_server": when_removed,
        "windows_profile.gmsa.root_domain": when_removed,
    },
    "azurerm_kubernetes_cluster_node_pool": {"os_sku": _os_sku, **dict.fromkeys(_UPGRADE_SETTINGS, when_removed)},
    "azurerm_lb": {
        "frontend_ip_configuration": when_removed,
        "frontend_ip_configuration.zones": lambda edit: None if edit.of("frontend_ip_configuration").growth else True,
    },
    "azurerm_log_analytics_workspace": {"sku": _workspace_sku},
    "azurerm_logic_app_standard": {
        "key_vault_reference_identity_id": lambda edit: None if when_removed(edit) else False
    },
    "azurerm_managed_disk": {"encryption_settings": when_removed},
    "azurerm_managed_lustre_file_system": {"encryption_key": when_removed},
    "azurerm_managed_redis": {"sku_name": cannot_tell},
    "azurerm_management_group_policy_set_definition": {"parameters": _when_parameters_go},
    "azurerm_mongo_cluster": {
        "create_mode": once_set,
        "data_api_mode_enabled": lambda edit: when_removed(edit) and edit.after("create_mode") == "Default",
        "identity": when_added_or_removed,
    },
    "azurerm_monitor_data_collection_rule": {"kind": once_set},
    "azurerm_mssql_database": {
        "enclave_type": when_removed,
        "sku_name": lambda edit: edit.old.startswith("HS") and not edit.new.startswith("HS"),
    },
    "azurerm_mssql_elasticpool": {"enclave_type": when_removed},
    "azurerm_mssql_job_step": {"job_credential_id": when_removed},
    "azurerm_mssql_managed_instance": {
        "database_format": when_going(["AlwaysUpToDate"], ["SQLServer2022"]),
        "dns_zone_partner_id": when_added,
        "identity": when_removed,
    },
    "azurerm_mssql_virtual_machine": {"auto_backup": when_removed},
    "azurerm_mysql_flexible_server": {"storage.size_gb": when_smaller},
    "azurerm_netapp_pool": {"cool_access_enabled": when_removed},
    "azurerm_netapp_snapshot_policy": {
        f"{period}_schedule": when_removed for period in ("hourly", "daily", "weekly", "monthly")
    },
    "azurerm_netapp_volume": {
        "pool_name": lambda edit: not edit.of("service_level").differs,
        "service_level": lambda edit: not edit.of("pool_name").differs,
    },
    "azurerm_notification_hub": {"apns_credential": when_removed, "gcm_credential": when_removed},
    "azurerm_policy_definition": {"parameters": _when_parameters_go},
    "azurerm_policy_set_definition": {"parameters": _when_parameters_go},
    "azurerm_postgresql_flexible_server": {
        "administrator_login": once_set,
        "cluster.size": lambda edit: edit.is_set and when_smaller(edit),
        "identity.type": when_leaving(*_WITH_USER_IDENTITY),
        "storage_mb": when_smaller,
        "version": when_downgraded,
    },
    "azurerm_postgresql_server": {"create_mode": when_going(["Default"], ["Replica"]), "sku_name": _postgresql_tier},
    "azurerm_proximity_placement_group": {"allowed_vm_sizes": when_removed},
    "azurerm_public_ip": {"domain_name_label_scope": once_set},
    "azurerm_recovery_services_vault": {
        "cross_region_restore_enabled": when_removed,
        "immutability": when_leaving("Locked"),
    },
    "azurerm_redis_cache": {"sku_name": when_lower_in("Basic", "Standard", "Premium")},
    "azurerm_search_service": {"sku": when_lower_in("basic", "standard", "standard2", "standard3")},
    "azurerm_service_plan": {
        "zone_balancing_enabled": lambda edit: when_added(edit) and edit.after("worker_count") < 2
    },
    "azurerm_servicebus_namespace": {"customer_managed_key": when_removed, "sku": _PREMIUM},
    "azurerm_shared_image": {"end_of_life_date": when_removed},
    "azurerm_shared_image_version": {"end_of_life_date": when_removed},
    "azurerm_site_recovery_vmware_replicated_vm": dict.fromkeys(
        (
            *("default_log_storage_account_id", "default_recovery_disk_type"),
            *("default_target_disk_encryption_set_id", "managed_disk"),
        ),
        cannot_tell,
    ),
    "azurerm_snapshot": {"encryption_settings": when_removed},
    "azurerm_storage_account": {
        "account_kind": lambda edit: edit.old != "Storage" and edit.new != "StorageV2",
        "account_replication_type": _replication_type,
        "immutability_policy.state": when_leaving("Locked"),
        "large_file_share_enabled": when_removed,
    },
    "azurerm_storage_container": _IN_STORAGE_ACCOUNT,
    "azurerm_storage_queue": _IN_STORAGE_ACCOUNT,
    "azurerm_storage_share": _IN_STORAGE_ACCOUNT,
    "azurerm_virtual_machine_implicit_data_disk_from_source": {"disk_size_gb": when_smaller},
    # The provider asks Azure whether either plan is a consumption plan.
    **{f"azurerm_{system}_function_app": {"service_plan_id": cannot_tell} for system in ("linux", "windows")},
    **{
        f"azurerm_{system}_virtual_machine_scale_set": {"zones": when_an_element_goes}
        for system in ("linux", "orchestrated", "windows")
    },
}
