"""Where an error in a value is blamed, and what its trace may show."""

import json

import pytest

from support import check, findings_in, open_workspace, write
from tfkeys.features.excerpts import quotable_line

MANIFEST = json.dumps({"Modules": [{"Key": "net", "Source": "example/net/aws", "Dir": ".terraform/modules/net"}]})
DOWNLOADED = f"""
-- .terraform/modules/modules.json --
{MANIFEST}
-- .terraform/modules/net/main.tf --
variable "create" {{ default = true }}
variable "public" {{ default = true }}
variable "subnets" {{ default = [] }}

resource "terraform_data" "gateway" {{
  count = var.create && var.public ? 1 : 0
}}

locals {{
  by_name = {{ for subnet in var.subnets : subnet.name => subnet }}
}}

output "gateway" {{ value = terraform_data.gateway[0].id }}
"""


def test_an_index_in_a_downloaded_module_is_blamed_on_the_argument_that_decides(tmp_path):
    fixture = """
module "net" {
  source = "example/net/aws"
  create = true
  public = false # error: invalid-index
}
"""
    (finding,) = check(tmp_path, fixture + DOWNLOADED)
    assert [step.message for step in finding.trace] == [
        "module.net is given public = false",
        "the count of terraform_data.gateway is 0",
        "output.gateway fails here",
    ]


def test_the_line_of_a_var_file_is_blamed_before_the_argument_that_passes_it_on(tmp_path):
    fixture = """
variable "subnets" {}

module "net" {
  source  = "example/net/aws"
  subnets = var.subnets
}
-- terraform.tfvars --
subnets = [
  { name = "a" },
  { name = "a" }, # error: duplicate-key
  { name = "b" },
]
"""
    check(tmp_path, fixture + DOWNLOADED)


def test_an_error_in_a_local_module_names_the_argument_behind_it(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        module "part" {
          source = "./part"
          zones  = []
        }
        -- part/main.tf --
        variable "zones" {}
        locals {
          zones = var.zones
          first = local.zones[0] # error: invalid-index
        }
        """,
    )
    assert finding.call.text.strip() == "zones  = []"


@pytest.mark.parametrize(
    "use",
    [
        "locals { it = var.secret.other }",
        "locals { it = [for value in var.secret : value.other] }",
        "locals { it = { for value in [1, 2] : var.secret.hunter2 => value } }",
        "locals { it = { a = 1 }[var.secret.hunter2] }",
        "locals { it = tonumber(var.secret.hunter2) }",
        "locals { it = var.secret.hunter2 + 1 }",
        "locals { it = true ? var.secret : { other = [] , more = 1 } }",
        'variable "typed" {\n  type = map(number)\n  sensitive = true\n}',
        'variable "typed" {\n  sensitive = true\n  validation {\n    condition = var.typed == null\n'
        "    error_message = jsonencode(var.typed)\n  }\n}",
    ],
)
def test_nothing_of_a_sensitive_value_is_shown(tmp_path, use):
    fixture = """
module "part" {
  source = "./part"
  secret = local.plain
  %s
}
locals { plain = { "hunter2" = "hunter2" } }
-- part/main.tf --
variable "secret" { sensitive = true }
"""
    write(
        tmp_path,
        fixture % ('typed = { "hunter2" = "hunter2" }' * ("typed" in use))
        + use.replace("secret.hunter2", "secret[keys(var.secret)[0]]")
        + "\n",
    )
    (finding,) = findings_in(open_workspace(tmp_path))
    assert finding.severity == "error"
    assert "hunter2" not in all_that_a_report_shows(finding)


def all_that_a_report_shows(finding):
    steps = [step.message for step in finding.trace]
    return "\n".join([finding.message, quotable_line(finding), *steps])


def test_a_trace_shows_where_both_the_key_and_the_collection_come_from(tmp_path):
    fixture = """
variable "stage" { default = "prod" }
locals { sizes = { dev = 1 } }
locals { size = local.sizes[var.stage] } # error: invalid-index
"""
    (finding,) = check(tmp_path, fixture)
    steps = [step.message for step in finding.trace]
    assert steps[:2] == ['var.stage defaults to "prod"', "local.sizes is an object with 1 attribute"]


def test_the_name_of_an_output_that_exposes_a_secret_is_not_masked(tmp_path):
    write(tmp_path, 'output "token" {\n  value = sensitive("hunter2")\n}\n')
    (finding,) = findings_in(open_workspace(tmp_path))
    assert '"token"' in finding.message or "output.token" in finding.message
    assert "hunter2" not in all_that_a_report_shows(finding)


def test_a_try_whose_arguments_all_fail_is_blamed_on_what_its_last_reads(tmp_path):
    fixture = """
module "net" {
  source  = "example/net/aws"
  subnets = []
  zones   = [] # error: function-call
}
"""
    module = 'variable "zones" {}\nlocals { first = try(var.subnets[0], var.zones[0]) }\n'
    check(tmp_path, fixture + DOWNLOADED + module)


@pytest.mark.parametrize(
    ("declaration", "code"),
    [
        ("type = number", "variable-type"),
        ("nullable = false", "variable-type"),
        ('validation {\n  condition = var.it == 1\n  error_message = "No."\n}', "failed-validation"),
    ],
)
def test_each_way_in_which_a_downloaded_module_refuses_an_argument_is_found(tmp_path, declaration, code):
    given = "null" if "nullable" in declaration else '"text"'
    fixture = f'module "net" {{\n  source = "example/net/aws"\n  it = {given} # error: {code}\n}}\n'
    check(tmp_path, f'{fixture}{DOWNLOADED}variable "it" {{\n{declaration}\n}}\n')
