UNIT = """
-- modules/app/main.tf --
variable "on" {
  type = bool
}
resource "terraform_data" "a" {}
resource "terraform_data" "b" {
  count = var.on ? length(terraform_data.a.id) : 0
}
-- live/prod/terragrunt.hcl --
terraform {
  source = "../../modules//app"
}
inputs = {
  on = true
}
"""


async def test_the_squiggle_is_on_the_units_input_and_follows_its_buffer(editor):
    path = "live/prod/terragrunt.hcl"
    await editor.start(UNIT)
    editor.open(path)
    await editor.shows(path, (5, "unknown-count"))
    editor.replace(path, "inputs", "# moved\ninputs")
    await editor.shows(path, (6, "unknown-count"))
    editor.replace(path, "true", "false")
    await editor.shows(path)


async def test_an_included_file_has_hovers(editor):
    unit = UNIT.replace(
        "inputs = {\n  on = true\n}", 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}'
    )
    await editor.start(f"{unit}-- root.hcl --\ninputs = {{\n  on = 1 > 2\n}}\n")
    editor.open("root.hcl")
    assert "`var.on`: bool\n```hcl\nfalse" in await editor.hover("root.hcl", "on =")


GENERATES = """
-- live/terragrunt.hcl --
generate "main" {
  path      = "main.tf"
  if_exists = "overwrite"
  contents  = <<-EOT
    resource "terraform_data" "a" { input = "${get_aws_account_id()}" }
    resource "terraform_data" "b" { count = length(terraform_data.a.id) }
  EOT
}
"""


async def test_the_squiggle_in_generated_code_follows_its_line_in_the_block(editor):
    path = "live/terragrunt.hcl"
    await editor.start(GENERATES)
    editor.open(path)
    await editor.shows(path, (6, "unknown-count"))
    editor.replace(path, "generate", "# moved\ngenerate")
    await editor.shows(path, (7, "unknown-count"))
    editor.replace(path, "length(terraform_data.a.id)", "1")
    await editor.shows(path)
