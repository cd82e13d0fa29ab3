"""Identifiers of Google Cloud resources, as the provider's documentation and source give them."""

from tfkeys.providers.identifiers.model import Format, Formats

_EMAIL = "{account_id}@{project|DOMAIN}.iam.gserviceaccount.com"
_COMPUTE = "https://www.googleapis.com/compute/v1/"
_NETWORK = "projects/{project}/global/networks/{name}"
_SUBNETWORK = "projects/{project}/regions/{region|LAST_STEP}/subnetworks/{name}"


def _path(template: str) -> list[Format]:
    """Return the id format for a template, valid from provider 3.0 on. Earlier releases had other forms."""
    return [Format(template, since=(3, 0, 0))]


_IN_A_PROJECT: Formats = {
    "google_artifact_registry_repository": {
        "id": _path("projects/{project}/locations/{location}/repositories/{repository_id}")
    },
    "google_bigquery_dataset": {"id": _path("projects/{project}/datasets/{dataset_id}")},
    "google_compute_network": {"id": _path(_NETWORK), "self_link": _path(_COMPUTE + _NETWORK)},
    "google_compute_subnetwork": {"id": _path(_SUBNETWORK), "self_link": _path(_COMPUTE + _SUBNETWORK)},
    "google_kms_key_ring": {"id": _path("projects/{project}/locations/{location}/keyRings/{name}")},
    "google_project_iam_custom_role": dict.fromkeys(("id", "name"), _path("projects/{project}/roles/{role_id}")),
    "google_pubsub_subscription": {"id": _path("projects/{project}/subscriptions/{name|LAST_STEP}")},
    "google_pubsub_topic": {"id": _path("projects/{project}/topics/{name|LAST_STEP}")},
    "google_secret_manager_secret": {"id": _path("projects/{project}/secrets/{secret_id}")},
    "google_service_account": {
        "email": _path(_EMAIL),
        "member": _path("serviceAccount:" + _EMAIL),
        **dict.fromkeys(("id", "name"), _path("projects/{project}/serviceAccounts/" + _EMAIL)),
    },
}

FORMATS: Formats = {
    "google_project": {"id": _path("projects/{project_id}")},
    "google_storage_bucket": {"id": "{name}", "url": "gs://{name}"},
    # A resource that sets no project is in its provider's.
    **{type_name: {"project": "{PROJECT}", **formats} for type_name, formats in _IN_A_PROJECT.items()},
}
