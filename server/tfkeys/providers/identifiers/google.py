"""Identifiers of Google Cloud resources, as the provider's documentation and source give them."""

from tfkeys.providers.identifiers.model import Format, Formats

_EMAIL = "{account_id}@{project}.iam.gserviceaccount.com"
_COMPUTE = "https://www.googleapis.com/compute/v1/"
_NETWORK = "projects/{project}/global/networks/{name}"
_SUBNETWORK = "projects/{project}/regions/{region}/subnetworks/{name}"


def _account(template: str) -> list[Format]:
    # A project under a domain, `example.com:name`, is spelled another way in an address.
    return [Format(template, {"project": "[^:/]+"}, since=(3, 0, 0))]


def _path(template: str) -> list[Format]:
    """Many arguments also take a whole path, which the provider shortens. Before 3.0, ids had other forms."""
    names = [piece[1:-1] for piece in template.split("/") if piece.startswith("{")]
    return [Format(template, dict.fromkeys(names, "[^/]+"), since=(3, 0, 0))]


_IN_A_PROJECT: Formats = {
    "google_artifact_registry_repository": {
        "id": _path("projects/{project}/locations/{location}/repositories/{repository_id}")
    },
    "google_bigquery_dataset": {"id": _path("projects/{project}/datasets/{dataset_id}")},
    "google_compute_network": {"id": _path(_NETWORK), "self_link": _path(_COMPUTE + _NETWORK)},
    "google_compute_subnetwork": {"id": _path(_SUBNETWORK), "self_link": _path(_COMPUTE + _SUBNETWORK)},
    "google_kms_key_ring": {"id": _path("projects/{project}/locations/{location}/keyRings/{name}")},
    "google_project_iam_custom_role": dict.fromkeys(("id", "name"), _path("projects/{project}/roles/{role_id}")),
    "google_pubsub_subscription": {"id": _path("projects/{project}/subscriptions/{name}")},
    "google_pubsub_topic": {"id": _path("projects/{project}/topics/{name}")},
    "google_secret_manager_secret": {"id": _path("projects/{project}/secrets/{secret_id}")},
    "google_service_account": {
        "email": _account(_EMAIL),
        "member": _account("serviceAccount:" + _EMAIL),
        **dict.fromkeys(("id", "name"), _account("projects/{project}/serviceAccounts/" + _EMAIL)),
    },
}

FORMATS: Formats = {
    "google_project": {"id": _path("projects/{project_id}")},
    "google_storage_bucket": {"id": "{name}", "url": "gs://{name}"},
    # A resource that sets no project is in its provider's.
    **{type_name: {"project": "{PROJECT}", **formats} for type_name, formats in _IN_A_PROJECT.items()},
}
