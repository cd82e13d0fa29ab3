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
