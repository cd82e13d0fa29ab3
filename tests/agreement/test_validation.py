"""What each engine's validation sees. An error there hides every error of the plan."""

import pytest

from support import check

PLAN_ERROR = """
resource "terraform_data" "new" {}
resource "terraform_data" "late" {
  count = length(terraform_data.new.id)  # error: unknown-count%s
}
"""
MODULE = '-- child/main.tf --\noutput "name" { value = "a" }\n'


def check_phase(folder, text, engine, in_validation, files=""):
    check(folder, text + PLAN_ERROR % (" behind" if in_validation else "") + files, engine)


@pytest.mark.parametrize(
    ("engine", "early"), [("terraform-1.15", True), ("terraform-1.14", False), ("tofu-1.11", False)]
)
def test_the_types_of_resource_attributes(tmp_path, engine, early):
    text = 'resource "terraform_data" "a" {\n  for_each = terraform_data.new.id  # error: invalid-for-each\n}'
    check_phase(tmp_path, text, engine, early)


@pytest.mark.parametrize(("engine", "early"), [("terraform-1.7", True), ("terraform-1.5", False), ("tofu-1.9", False)])
def test_a_module_with_count_is_a_list(tmp_path, engine, early):
    text = """
module "child" {
  source = "./child"
  count  = 1
}
resource "terraform_data" "a" {
  for_each = module.child[*].name  # error: invalid-for-each
}"""
    check_phase(tmp_path, text, engine, early, MODULE)


def test_files_and_paths(tmp_path):
    text = """
resource "terraform_data" "a" {
  for_each = [for name in fileset(path.module, "*.txt") : name]  # error: invalid-for-each
}"""
    check_phase(tmp_path, text, "terraform-1.15", True, "-- a.txt --\n")


def test_enabled_is_not_validated(tmp_path):
    text = 'resource "terraform_data" "a" {\n  lifecycle {\n    enabled = 0  # error: invalid-count\n  }\n}'
    check_phase(tmp_path, text, "tofu-1.11", False)


def test_the_declared_type_of_an_output(tmp_path):
    text = """
module "child" { source = "./child" }
resource "terraform_data" "a" {
  for_each = module.child.names  # error: invalid-for-each
}"""
    files = '-- child/main.tf --\noutput "names" {\n  type  = list(string)\n  value = ["a"]\n}\n'
    check_phase(tmp_path, text, "terraform-1.15", True, files)
