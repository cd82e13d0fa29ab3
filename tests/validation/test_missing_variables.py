"""A required variable that one environment sets and another does not."""

import pytest

from support import check

ENVIRONMENTS = """
-- envs/dev.tfvars --
size = 1
-- envs/prod.tfvars --
-- .tfkeys.toml --
[environments.dev]
var-files = ["envs/dev.tfvars"]

[environments.prod]
var-files = ["envs/prod.tfvars"]
"""


def test_the_finding_names_both_environments(tmp_path):
    (finding,) = check(tmp_path, 'variable "size" {} # error: missing-variable' + ENVIRONMENTS)
    assert finding.environments == ("prod",)
    assert "although `dev` does" in finding.message


@pytest.mark.parametrize(
    "addition",
    ['outside-variables = ["size"]\n', "variables = { size = 2 }\n", "-- terraform.tfvars --\nsize = 2\n"],
)
def test_any_source_of_a_value_will_do(tmp_path, addition):
    check(tmp_path, 'variable "size" {}' + ENVIRONMENTS + addition)


def test_a_default_will_do(tmp_path):
    check(tmp_path, 'variable "size" { default = null }' + ENVIRONMENTS)


def test_a_variable_that_no_environment_sets_comes_from_the_pipeline(tmp_path):
    check(tmp_path, 'variable "size" { default = 1 }\nvariable "token" {}' + ENVIRONMENTS)


def test_an_outside_variable_replaces_its_default(tmp_path):
    code = 'variable "size" { default = 0 }\nlocals { first = range(var.size)[0] } %s'
    check(tmp_path, code % "# error: invalid-index" + ENVIRONMENTS)
    check(tmp_path, code % "" + ENVIRONMENTS + 'outside-variables = ["size"]\n')
