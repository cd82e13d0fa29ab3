"""Configurations that several tests start from."""

# Fails on line 3.
FAILS = """\
resource "terraform_data" "source" {}
resource "terraform_data" "copy" {
  for_each = toset([terraform_data.source.id])
}
"""

PLANS = FAILS.replace("toset([terraform_data.source.id])", "{ only = terraform_data.source.id }")

# Fails on line 6 when var.by_id is true.
FLAGGED = """\
variable "by_id" {
  default = true
}
resource "terraform_data" "source" {}
resource "terraform_data" "copy" {
  for_each = toset([var.by_id ? terraform_data.source.id : "fixed"])
}
"""

# Is blamed on line 4, and fails on line 3 of the module.
DOWNLOADED = """\
resource "terraform_data" "source" {}
module "copies" {
  source = "example/copies/null"
  ids    = [terraform_data.source.id]
}
-- .terraform/modules/modules.json --
{"Modules": [{"Key": "copies", "Dir": ".terraform/modules/copies"}]}
-- .terraform/modules/copies/main.tf --
variable "ids" {}
resource "terraform_data" "copy" {
  for_each = toset(var.ids)
}
"""


def files(**texts):
    """A fixture with each text as the main.tf of the folder of that name."""
    return "".join(f"-- {folder}/main.tf --\n{text}" for folder, text in texts.items())
