import subprocess

import pytest

from terragrunt_units import MODULE, unit
from tfkeys.checks.combining import combined
from tfkeys.deployments.options import Options
from tfkeys.features.analysis import Analysis, Recipe

NETWORK = """-- network/main.tf --
variable "zones" { type = set(string) }
resource "terraform_data" "subnet" { for_each = var.zones }
output "ids" { value = { for zone, subnet in terraform_data.subnet : zone => subnet.id } }
output "is_wide" { value = length(var.zones) > 1 }
""" + unit('inputs = { zones = ["a", "b"] }', "base", '"../network"')
PER_SUBNET = """-- app/main.tf --
variable "ids" { type = map(string) }
resource "terraform_data" "host" {
  for_each         = var.ids
  triggers_replace = each.value
}
"""


def depending(inputs, *arguments):
    """`inputs` is on line 2."""
    return unit(
        f'inputs = {{ {inputs} }}\ndependency "base" {{\n  config_path = "../base"\n' + "\n".join(arguments) + "\n}"
    )


def hosts(project):
    instances = project.run("list", "--format", "json").json["instances"]
    return [each["address"] for each in instances if "host" in each["address"] and each["certain"]]


def test_the_keys_of_an_output_are_known_and_come_before_a_mock(project):
    project.write(
        NETWORK + PER_SUBNET + depending("ids = dependency.base.outputs.ids", "mock_outputs = { ids = { m = 1 } }")
    )
    assert hosts(project) == ['terraform_data.host["a"]', 'terraform_data.host["b"]']
    assert project.check().json["summary"]["undecided"] == 0


def test_an_output_can_decide_an_error_even_if_only_the_dependent_is_checked(project):
    project.write(NETWORK + MODULE + depending("by_id = dependency.base.outputs.is_wide"))
    assert project.check("live").found == ["live/terragrunt.hcl:2 error unknown-for-each"]


MOCK, SHALLOW = "mock_outputs = { gone = false }", 'mock_outputs_merge_strategy_with_state = "shallow"'


@pytest.mark.parametrize(
    ("arguments", "is_reported"),
    [
        ([], True),
        ([MOCK], True),
        ([MOCK, SHALLOW], False),
        ([MOCK, "mock_outputs_merge_with_state = true"], False),
        ([MOCK, SHALLOW, 'mock_outputs_allowed_terraform_commands = ["validate"]'], True),
        ([MOCK, SHALLOW, 'mock_outputs_allowed_terraform_commands = ["plan"]'], False),
        ([MOCK, "skip_outputs = true"], False),
        ([MOCK, "enabled = false"], False),
        ([MOCK, 'skip_outputs = run_cmd("a") == ""'], False),
    ],
)
def test_an_output_that_is_not_there_is_an_error_unless_a_mock_is_merged_in(project, arguments, is_reported):
    result = project.write(NETWORK + MODULE + depending("by_id = dependency.base.outputs.gone", *arguments)).check()
    assert [each for each in result.found if "error" in each] == [
        "live/terragrunt.hcl:2 error invalid-unit"
    ] * is_reported


def test_try_catches_an_output_that_is_not_there(project):
    assert (
        project.write(NETWORK + MODULE + depending("by_id = try(dependency.base.outputs.gone, false)")).check().found
        == []
    )


def test_units_that_depend_on_each_other_have_opaque_outputs(project):
    back = unit(
        'inputs = { zones = dependency.live.outputs.a }\ndependency "live" { config_path = "../live" }',
        "base",
        '"../network"',
    )
    result = project.write(NETWORK + back + MODULE + depending("by_id = dependency.base.outputs.is_wide")).check()
    assert result.found == ["app/main.tf:7 warning unknown-for-each"]


def test_an_edit_to_the_module_of_a_dependency_is_followed(project):
    project.write(NETWORK + MODULE + depending("by_id = dependency.base.outputs.is_wide"))
    analysis, path = Analysis(Recipe([str(project.folder)], Options())), project.folder / "network/main.tf"

    def codes():
        return [finding.code for finding in combined(map(analysis.report, analysis.roots))]

    assert codes() == ["unknown-for-each"]
    for old, new, expected in [
        ("> 1", "> 2", []),
        ("is_wide", "wide", ["invalid-unit"]),
        ("", "", ["unknown-for-each"]),
    ]:
        analysis.set_buffer(str(path), path.read_text().replace(old, new))
        assert codes() == expected
        analysis.tidy()


def commit(project):
    (project.folder / ".git").rmdir()
    for command in ("init", "add -A", "-c user.name=a -c user.email=a@example.com commit -m a"):
        subprocess.run(["git", *command.split()], check=True, capture_output=True)


def changes(project):
    return [(each["action"], each["address"]) for each in project.run("diff", "--format", "json").json["changes"]]


def test_diff_reaches_the_units_that_read_a_changed_output(project):
    commit(project.write(NETWORK + PER_SUBNET + depending("ids = dependency.base.outputs.ids")))
    assert changes(project.write(NETWORK.replace("variable", "# A comment.\nvariable"))) == []
    project.write(NETWORK.replace("zone => subnet.id", 'zone => subnet.id if zone != "b"'))
    assert changes(project) == [("destroy", 'terraform_data.host["b"]')]


def test_diff_sees_that_an_opaque_input_is_another_one(project):
    commit(project.write(PER_SUBNET + unit('inputs = { ids = { a = run_cmd("a"), b = run_cmd("b") } }')))
    project.write(unit('inputs = { ids = { a = run_cmd( "a" ), b = run_cmd("c") } }'))
    assert changes(project) == [("replace", 'terraform_data.host["b"]')]


def test_diff_cannot_see_what_a_new_ref_of_this_repository_changes(project):
    commit(project.write(MODULE + unit(source='"git::..//app?ref=v1"')))
    assert project.write(unit(source='"git::..//app?ref=v2"')).run("diff").status == 3
