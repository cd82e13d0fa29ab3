"""A change is judged in the var files and workspaces of a root, even if no environment declares them."""

import pytest

from history import commit

BY_NAME = 'variable "names" {}\nresource "terraform_data" "each" {\n  for_each = toset(var.names)\n}\n'
OPTIONAL = 'variable "on" {\n  default = false\n}\nresource "terraform_data" "extra" {\n  count = var.on ? 2 : 0\n}\n'
NEW = 'resource "terraform_data" "new" {}\n'


@pytest.fixture
def repository(project):
    (project.folder / ".git").rmdir()
    return project


def changes(repository, *arguments):
    listed = repository.run("diff", "--format", "json", *arguments).json["changes"]
    return [(change["environment"], change["action"], change["address"]) for change in listed]


@pytest.mark.parametrize("path", ["app/prod.tfvars", "app/envs/prod/terraform.tfvars", "envs/prod.tfvars"])
def test_diff_shows_an_edit_to_a_var_file(repository, path):
    commit(repository.folder, f'-- app/main.tf --\n{BY_NAME}-- {path} --\nnames = ["a", "b"]\n')
    repository.write(f'-- {path} --\nnames = ["a"]\n')
    assert changes(repository) == [("prod", "destroy", 'terraform_data.each["b"]')]


def test_diff_shows_an_edit_that_only_one_var_file_brings_out(repository):
    commit(repository.folder, f"{OPTIONAL}-- prod.tfvars --\non = true\n-- dev.tfvars --\non = false\n")
    repository.write(OPTIONAL.replace("2", "1") + NEW)
    assert changes(repository) == [
        (None, "create", "terraform_data.new"),
        ("prod", "destroy", "terraform_data.extra[1]"),
    ]
    assert changes(repository, "--var-file", "dev.tfvars") == [(None, "create", "terraform_data.new")]


def test_diff_shows_an_edit_that_only_one_workspace_brings_out(repository):
    code = OPTIONAL.replace("var.on", 'terraform.workspace == "prod"')
    commit(repository.folder, code)
    repository.write(code.replace("2", "1"))
    assert changes(repository) == [("prod", "destroy", "terraform_data.extra[1]")]


def test_a_var_file_that_reaches_a_missing_module_makes_the_diff_incomplete(repository):
    call = 'variable "size" {}\nmodule "db" {\n  source = "example/db/aws"\n  size   = var.size\n}\n'
    commit(repository.folder, f"{call}-- prod.tfvars --\nsize = 1\n")
    assert repository.write("-- prod.tfvars --\nsize = 2\n").run("diff").status == 3


def test_samples_and_templates_that_did_not_change_are_left_alone(repository):
    others = "-- example.tfvars --\non = true\n-- ci.tfvars --\non = {{ on }}\n"
    commit(repository.folder, OPTIONAL + others)
    result = repository.write(OPTIONAL.replace("2", "1")).run("diff")
    assert (result.status, result.out[:10]) == (0, "No changes")


def test_check_with_a_base_judges_the_var_file_that_changed(repository):
    commit(repository.folder, f'{BY_NAME}-- prod.tfvars --\nnames = ["a"]\n')
    result = repository.write('-- prod.tfvars --\nnames = ["a", null]\n').check("--base", "HEAD")
    assert (result.status, result.json["diagnostics"][0]["environments"]) == (1, ["prod"])


def test_var_files_below_a_folder_of_shared_declarations_belong_to_the_roots(repository):
    shared = '-- vars/common.tf --\nvariable "region" {}\n'
    layers = {"common": 'region = "eu"\n', "app": 'names = ["a", "b"]\n'}
    var_files = "".join(f"-- vars/{env}/{name}.tfvars --\n{layers[name]}" for env in ("dev", "prod") for name in layers)
    commit(repository.folder, f'-- app/main.tf --\n{BY_NAME}variable "region" {{}}\n{shared}{var_files}')
    repository.write('-- vars/prod/app.tfvars --\nnames = ["a"]\n')
    assert changes(repository) == [("prod/app", "destroy", 'terraform_data.each["b"]')]


def test_a_check_names_the_var_files_that_it_did_not_use(project):
    project.write(f"{OPTIONAL}-- prod.tfvars --\non = true\n-- terraform.tfvars --\n-- backend.tfvars --\n")
    assert "Nothing was checked with the values in prod.tfvars. " in project.run("check").out
    assert "Nothing was checked" not in project.run("check", "--var-file", "prod.tfvars").out


def test_an_edit_to_one_var_file_does_not_reach_the_others(repository):
    fails_in_dev = 'variable "zones" {\n  default = []\n}\noutput "zone" {\n  value = var.on ? "" : var.zones[0]\n}\n'
    code = OPTIONAL.replace("false", "true") + fails_in_dev
    commit(repository.folder, f'{code}-- dev.tfvars --\non = false\n-- prod.tfvars --\nzones = ["a"]\n')
    assert repository.write('-- prod.tfvars --\nzones = ["b"]\n').run("diff").status == 0
    assert repository.write(code + NEW).run("diff").status == 3
