import json

import pytest

from cli.samples import FAILS, FLAGGED, files


def state(*names):
    resources = [
        {"mode": "managed", "type": "terraform_data", "name": name, "instances": [{"attributes": {"id": name}}]}
        for name in names
    ]
    return json.dumps({"version": 4, "resources": resources}) + "\n"


def shown_state(name):
    resource = {"address": f"terraform_data.{name}", "values": {"id": name}}
    return json.dumps({"format_version": "1.0", "values": {"root_module": {"resources": [resource]}}})


@pytest.mark.parametrize("text", [state("source"), shown_state("source")])
def test_an_error_whose_origin_exists_plans_today(project, text):
    result = project.write(f"{FAILS}-- s.json --\n{text}").check("--state", "s.json")
    assert (result.status, result.found) == (0, ["main.tf:3 warning unknown-for-each"])
    assert result.messages[0].endswith("This plans today, but fails in a new environment.")


def test_every_origin_must_exist(project):
    project.write(FAILS.replace(".id]", ".id, terraform_data.second.id]") + 'resource "terraform_data" "second" {}\n')
    project.write(f"-- one.json --\n{state('source')}-- both.json --\n{state('source', 'second')}")
    assert project.check("--state", "one.json").status == 1
    assert project.check("--state", "both.json").status == 0
    assert project.check("--state", "both.json", "--state", "one.json").status == 1
    assert project.check("--state", "one.json", "--state", "both.json").status == 1


@pytest.mark.parametrize("keys", ["toset([uuid()])", "toset([sensitive(terraform_data.source.id)])", '["a"]'])
def test_state_does_not_soften_what_fails_anyway(project, keys):
    project.write(FAILS.replace("toset([terraform_data.source.id])", keys) + f"-- s.json --\n{state('source')}")
    assert project.check("--state", "s.json").status == 1


def test_a_deferred_read_plans_once_what_it_waits_for_exists(project):
    project.write(f"""\
resource "terraform_data" "source" {{}}
data "aws_region" "here" {{
  depends_on = [terraform_data.source]
}}
resource "terraform_data" "copy" {{
  for_each = toset([data.aws_region.here.name])
}}
-- s.json --
{state("source")}""")
    assert project.check().found == ["main.tf:6 error unknown-for-each"]
    assert project.check("--state", "s.json").found == ["main.tf:6 warning unknown-for-each"]


def test_a_state_that_was_not_asked_for_is_not_used(project):
    assert project.write(f"{FAILS}-- terraform.tfstate --\n{state('source')}").check().status == 1


@pytest.mark.parametrize("name", ["prod.tfvars", "envs/prod.tfvars"])
def test_an_unselected_var_file_may_replace_a_default(project, name):
    result = project.write(f"{FLAGGED}-- {name} --\nby_id = false\n").check()
    assert (result.status, result.found) == (0, ["main.tf:6 warning unknown-for-each"])
    assert result.messages[0].endswith(f"This happens with the default of var.by_id, which {name} may replace.")


@pytest.mark.parametrize(
    "more",
    ["-- prod.tfvars --\nother = 1\n", "-- inner/main.tf --\n-- inner/prod.tfvars --\nby_id = false\n"],
)
def test_a_var_file_for_something_else_softens_nothing(project, more):
    assert project.write(FLAGGED + more).check().status == 1


def test_selecting_a_var_file_settles_it(project):
    project.write(f"{FLAGGED}-- dev.tfvars --\n-- prod.tfvars --\nby_id = false\n")
    assert project.check("--var-file", "dev.tfvars").found == ["main.tf:6 error unknown-for-each"]
    assert project.check("--var-file", "prod.tfvars").found == []


def test_an_error_that_rests_on_no_default_stays(project):
    project.write(f'{FAILS}variable "by_id" {{\n  default = true\n}}\n-- prod.tfvars --\nby_id = false\n')
    assert project.check().status == 1


def test_a_unit_whose_source_is_opaque_may_replace_a_default(project):
    source = '${run_cmd("pwd")}/stacks/app'
    project.write(files(**{"stacks/app": FLAGGED, "stacks/web": FLAGGED}))
    result = project.write(f'-- live/prod/terragrunt.hcl --\nterraform {{\n  source = "{source}"\n}}\n').check()
    assert result.found == [
        "live/prod/terragrunt.hcl:2 information not-analysed",
        "stacks/app/main.tf:6 warning unknown-for-each",
        "stacks/web/main.tf:6 error unknown-for-each",
    ]
    assert "which Terragrunt may replace" in result.messages[1]
