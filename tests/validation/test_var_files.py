"""A var file holds constants. Terraform 1.5, 1.15 and OpenTofu 1.11 agree on each of these."""

import pytest

from support import check

DECLARED = 'variable "a" {}\n-- terraform.tfvars --\n'


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("prod", "needs quotes"),
        ("[var.x]", "a name"),
        ('{ k = "x${local.y}" }', "a name"),
        ('upper("x")', "a function"),
    ],
)
def test_a_name_or_a_call_is_refused(tmp_path, value, said):
    (finding,) = check(tmp_path, f"{DECLARED}a = {value} # error: variable-type\n")
    assert said in finding.message


@pytest.mark.parametrize(
    "value", ["{ k = true }", "true ? 1 : x", "[for x in [1] : x]", '"$${x}%{ if false }${z}%{ endif }"']
)
def test_a_name_that_is_bound_or_never_read_is_not(tmp_path, value):
    assert not check(tmp_path, f"{DECLARED}a = {value}\n")


@pytest.mark.parametrize(
    ("block", "advice"), [("a { k = 1 }", "write `a = { ... }`"), ('variable "a" {}', "Declare the variable in")]
)
def test_a_block_is_refused(tmp_path, block, advice):
    (finding,) = check(tmp_path, f"{DECLARED}{block} # error: invalid-structure\n")
    assert advice in finding.message


def test_an_object_in_json_is_no_block(tmp_path):
    assert not check(tmp_path, 'variable "a" {}\n-- terraform.tfvars.json --\n{"a": {"k": 1}}\n')


def test_a_file_that_the_plan_does_not_load_may_hold_a_block(tmp_path):
    assert not check(tmp_path, f'{DECLARED}a = 1\n-- backend.tfvars --\nworkspaces {{ name = "a" }}\n')
