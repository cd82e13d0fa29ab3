"""The quick fixes for slips."""

import pytest

from support import findings_in, open_workspace, write
from tfkeys.refactor.corrections import correction_of

DECLARED = 'variable "sizes" { default = { small = 1 } }\n'
PART = '-- part/main.tf --\nvariable "name" {}\n'


def corrected(folder, text):
    write(folder, DECLARED + text + (PART if "./part" in text else ""))
    workspace = open_workspace(folder)
    (finding,) = findings_in(workspace)
    correction = correction_of(finding, workspace)
    return correction and correction.text.removeprefix(DECLARED)


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        ("locals { it = var.sises.small }\n", "sises", "sizes"),
        ("locals { it = var.sizes.smal }\n", "smal", "small"),
        ('locals { it = var.sizes["Small"] }\n', "Small", "small"),
        ('module "part" {\n  source = "./part"\n  nmae   = 1\n}\n', "nmae", "name"),
        ('output "it" {\n  value = sensitive(1)\n}\n', ")\n", ")\n\n  sensitive = true\n"),
    ],
)
def test_a_slip_is_corrected(tmp_path, text, wrong, right):
    assert corrected(tmp_path, text) == text.replace(wrong, right)


@pytest.mark.parametrize(
    "text",
    [
        "locals { it = var.sizes.enormous }\n",
        'locals { it = var.sizes[lower("SMAL")] }\n',
        # The other element has the name as it is written.
        "locals { it = [for size in [var.sizes, { smal = 1 }] : size.smal] }\n",
    ],
)
def test_no_correction_is_offered_unless_it_is_obvious(tmp_path, text):
    assert corrected(tmp_path, text) is None


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        ('locals { a = to_set(["a"]) }\n', "to_set", "toset"),
        ('variable "a" { type = "string" }\n', '"string"', "string"),
        ('variable "a" { defualt = 1 }\n', "defualt", "default"),
        ('resource "random_pett" "a" {}\n', "random_pett", "random_pet"),
        ('resource "random_pet" "a" { lenght = 1 }\n', "lenght", "length"),
        ('resource "random_pet" "a" {}\nlocals { a = random_pet.a.idd }\n', "idd", "id"),
        ('module "part" {\n  source = "./partt"\n  name   = 1\n}\n', "partt", "part"),
    ],
)
def test_a_name_that_validate_rejects_is_corrected(tmp_path, text, wrong, right):
    assert corrected(tmp_path, text) == text.replace(wrong, right)
