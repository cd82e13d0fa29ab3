"""Configurations that the release tests start from."""

import json

KEYED_BY_ID = """\
resource "terraform_data" "source" {}
resource "terraform_data" "copy" {
  for_each = toset([terraform_data.source.id])
}
"""

FLAGGED = """\
variable "by_id" {
  default = true
}
resource "terraform_data" "source" {}
resource "terraform_data" "copy" {
  for_each = toset([var.by_id ? terraform_data.source.id : "fixed"])
}
"""

LISTED = """\
resource "terraform_data" "reader" {
  for_each = ["ann", "bo"]
}
"""

# Whether the site plans depends on a provider that only the schema describes.
OWN_PROVIDER = """\
resource "acme_thing" "a" {}
resource "terraform_data" "copy" {
  for_each = toset([acme_thing.a.colour])
}
-- schema.json --
{"provider_schemas": {"registry.terraform.io/hashicorp/acme": {"resource_schemas": {"acme_thing": {"block":
  {"attributes": {"colour": {"type": "string", "computed": true}}}}}}}}
"""


def state_of(key):
    """KEYED_BY_ID as deployed, where the source got this id."""
    resources = [
        {"name": "source", "instances": [{"attributes": {"id": key}}]},
        {"name": "copy", "instances": [{"index_key": key, "attributes": {"id": "copy"}}]},
    ]
    return json.dumps(
        {"version": 4, "resources": [{"mode": "managed", "type": "terraform_data", **it} for it in resources]}
    )
