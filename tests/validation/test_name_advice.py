"""The message for a name that is not valid says what to write instead."""

import pytest

from support import check

DECLARED = """
variable "region" { default = "a" }
locals { name = "a" }
data "aws_ami" "ubuntu" {}
"""


@pytest.mark.parametrize(
    ("written", "advice"),
    [
        ("locals.name", "Did you mean local.name?"),
        ("vars.region", "Did you mean var.region?"),
        ("aws_ami.ubuntu.id", "Did you mean data.aws_ami.ubuntu?"),
        ('var["region"]', "Write `var.region`"),
        ("data.aws_ami", "`data.TYPE.NAME`"),
        ("terraform.env", "Write `terraform.workspace`"),
        ("production", "`production` is not a valid reference. If you meant a string, put it in quotes."),
    ],
)
def test_the_message_says_what_was_meant(tmp_path, written, advice):
    (finding,) = check(tmp_path, f'{DECLARED}output "a" {{ value = {written} }} # error: undeclared-name\n')
    assert advice in finding.message


def test_all_in_a_list_of_ignored_changes(tmp_path):
    fixture = 'resource "terraform_data" "a" {\n  lifecycle { ignore_changes = [all] } # error: missing-attribute\n}\n'
    (finding,) = check(tmp_path, fixture)
    assert "write `ignore_changes = all`" in finding.message


@pytest.mark.parametrize(
    ("provider", "written", "meant"), [("aws", "asw_vpc", "aws_vpc"), ("azurerm", "azure_subnet", "azurerm_subnet")]
)
def test_a_slip_in_the_provider_of_a_type(tmp_path, provider, written, meant):
    fixture = f'provider "{provider}" {{}}\nresource "{written}" "a" {{}} # error: provider-reference\n'
    (finding,) = check(tmp_path, fixture)
    assert finding.replacement == f'resource "{meant}" "a"'


def test_a_provider_whose_name_only_starts_like_a_declared_one_is_no_slip(tmp_path):
    assert not check(tmp_path, 'provider "aws" {}\nresource "awscc_s3_bucket" "a" {}\n')
