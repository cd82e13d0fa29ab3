"""Identifiers of Azure resources, as the provider's documentation and source give them."""

from tfkeys.providers.identifiers.model import Format, Formats

_GROUPS = "/subscriptions/{SUBSCRIPTION}/resourceGroups/"
_COLLECTIONS = {
    "azurerm_container_registry": "Microsoft.ContainerRegistry/registries",
    "azurerm_key_vault": "Microsoft.KeyVault/vaults",
    "azurerm_kubernetes_cluster": "Microsoft.ContainerService/managedClusters",
    "azurerm_log_analytics_workspace": "Microsoft.OperationalInsights/workspaces",
    "azurerm_nat_gateway": "Microsoft.Network/natGateways",
    "azurerm_network_interface": "Microsoft.Network/networkInterfaces",
    "azurerm_network_security_group": "Microsoft.Network/networkSecurityGroups",
    "azurerm_private_dns_zone": "Microsoft.Network/privateDnsZones",
    "azurerm_public_ip": "Microsoft.Network/publicIPAddresses",
    "azurerm_route_table": "Microsoft.Network/routeTables",
    "azurerm_storage_account": "Microsoft.Storage/storageAccounts",
    "azurerm_subnet": "Microsoft.Network/virtualNetworks/{virtual_network_name}/subnets",
    "azurerm_user_assigned_identity": "Microsoft.ManagedIdentity/userAssignedIdentities",
    "azurerm_virtual_network": "Microsoft.Network/virtualNetworks",
}
# Earlier releases often keep the id that the API returns, whose case varies.
_BUILT_BY_THE_PROVIDER = (3, 0, 0)

FORMATS: Formats = {
    "azurerm_resource_group": {"id": _GROUPS + "{name}"},
    **{
        type_name: {
            "id": [
                Format(
                    _GROUPS + "{resource_group_name}/providers/" + collection + "/{name}", since=_BUILT_BY_THE_PROVIDER
                )
            ]
        }
        for type_name, collection in _COLLECTIONS.items()
    },
}
