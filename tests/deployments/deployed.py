"""Stacks and their states, for the tests of reach and binding."""

import json

BACKEND = 'terraform {\n  backend "s3" {}\n}\n'

ZONED = """\
variable "zones" {
  default = ["a"]
}
resource "terraform_data" "net" {
  for_each = toset(var.zones)
}
resource "terraform_data" "route" {
  for_each = toset([for zone in var.zones : terraform_data.net[zone].id])
  input    = each.value
}
"""

ENVIRONMENTS = """\
-- .tfkeys.toml --
[environments.prod]
variables = { zones = ["a", "b", "c"] }
[environments.staging]
variables = { zones = ["b", "c", "d"] }
"""


def zoned_state(zones, module=None, prefix="id"):
    """ZONED as deployed in some zones."""
    nets = [{"index_key": zone, "attributes": {"id": f"{prefix}-{zone}"}} for zone in zones]
    routes = [
        {"index_key": f"{prefix}-{zone}", "attributes": {"id": f"route-{zone}", "input": f"{prefix}-{zone}"}}
        for zone in zones
    ]
    common = {"mode": "managed", "type": "terraform_data"} | ({"module": module} if module else {})
    common["provider"] = 'provider["terraform.io/builtin/terraform"]'
    resources = [{**common, "name": "net", "instances": nets}, {**common, "name": "route", "instances": routes}]
    return (
        json.dumps({"version": 4, "terraform_version": "1.5.7", "serial": 1, "lineage": "x", "resources": resources})
        + "\n"
    )


def call(source):
    return f'module "it" {{\n  source = "{source}"\n}}\n'
