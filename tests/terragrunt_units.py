"""Parts from which the tests of Terragrunt put their units together."""

# It fails if `by_id` is true, on line 7.
MODULE = """-- app/main.tf --
variable "by_id" {
  type    = bool
  default = false
}
resource "terraform_data" "a" {}
resource "terraform_data" "b" {
  for_each = toset([var.by_id ? terraform_data.a.id : "fixed"])
}
"""


def unit(more="", name="live", source='"../app"'):
    """`more` starts on line 2."""
    return f"-- {name}/terragrunt.hcl --\nterraform {{ source = {source} }}\n{more}\n"


def generate(contents, path="more.tf", if_exists="overwrite", more=""):
    """`contents` is on its fourth line."""
    return f'generate "{path}" {{\n  path = "{path}"\n  if_exists = "{if_exists}"\n  contents = {contents}\n{more}}}\n'


def heredoc(*lines):
    return "<<-EOT\n" + "".join(f"    {line}\n" for line in lines) + "  EOT"
