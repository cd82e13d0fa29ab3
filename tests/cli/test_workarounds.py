"""The printed `-target` command applies the deployment that fails, and no other."""

MODULE = """
variable "size" {
  default = 0
}
variable "password" {
  default   = ""
  sensitive = true
}
resource "terraform_data" "a" {}
resource "terraform_data" "b" {
  for_each = toset([terraform_data.a.id])
}
"""
TARGET = "-target terraform_data.a"


def command(project, *arguments):
    return project.check(*arguments).json["diagnostics"][0]["commands"][0]


def test_an_environment_gives_its_folder_workspace_var_files_and_variables(project):
    settings = '[environments.prod]\nvar-files = ["my prod.tfvars"]\nworkspace = "live"\n'
    variables = 'variables = { size = ["${a}"], password = "hunter2", other = 1 }\n'
    project.write(f"-- app/main.tf --{MODULE}-- my prod.tfvars --\n-- .tfkeys.toml --\n{settings}{variables}")
    assert command(project) == (
        "cd app && TF_WORKSPACE=live terraform apply -var-file '../my prod.tfvars' "
        f"""-var 'size=["$${{a}}"]' -var password="${{TF_VAR_password:?}}" {TARGET}"""
    )


def test_the_options_are_repeated_without_their_values(project):
    project.write(f"{MODULE}-- prod.tfvars --\n")
    assert command(project, "--var", "size=hunter2", "--var-file", "prod.tfvars") == (
        f'terraform apply -var size="${{TF_VAR_size:?}}" -var-file prod.tfvars {TARGET}'
    )


def test_a_unit_is_applied_with_terragrunt(project):
    project.write(
        f'-- app/main.tf --{MODULE}-- live/prod/terragrunt.hcl --\nterraform {{\n  source = "../../app"\n}}\n'
    )
    assert command(project) == f"cd live/prod && terragrunt apply {TARGET}"
    project.write('-- .tfkeys.toml --\n[environments.eu.env]\nREGION = "eu west"\nDB_PASSWORD = "hunter2"\n')
    assert command(project) == (
        f"""cd live/prod && env 'REGION=eu west' DB_PASSWORD="${{DB_PASSWORD:?}}" terragrunt apply {TARGET}"""
    )
