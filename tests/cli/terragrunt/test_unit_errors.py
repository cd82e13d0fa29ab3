import pytest

from terragrunt_units import MODULE, generate, unit


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("inputs = { a = local.nmae }\nlocals { name = 1 }", "`local.nmae` is not defined. Did you mean `name`?"),
        ("locals { unused = local.none }", "`local.none` is not defined."),
        ("inputs = { a = dependency.net.outputs.id }", "`dependency.net` is not defined."),
        ('include { path = "../none.hcl" }', "This include names a file that does not exist."),
        (
            'include { path = find_in_parent_folders("none.hcl") }',
            "No folder above this unit has the file that it includes.",
        ),
        ('locals { a = read_terragrunt_config("../env.hcl").locals.zone }', "This object has no attribute `zone`."),
    ],
)
def test_a_mistake_in_the_unit_is_an_error_on_its_line(project, more, message):
    result = project.write(MODULE + "-- env.hcl --\nlocals { region = 1 }\n" + unit(more)).check()
    assert (result.found, result.messages) == (["live/terragrunt.hcl:2 error invalid-unit"], [message])


@pytest.mark.parametrize(
    "more",
    [
        "inputs = { a = try(local.none, 1), b = true ? 1 : local.none }",
        'inputs = { a = file("written-by-the-pipeline.txt"), b = get_env("SET_BY_THE_PIPELINE") }',
        'locals { a = read_terragrunt_config(find_in_parent_folders("secrets.hcl")).locals.token }',
        'include { path = "../${get_env("SET_BY_THE_PIPELINE", "none")}.hcl" }',
        "inputs = { a = values.name }",
    ],
)
def test_what_a_real_run_may_have_is_no_error(project, more):
    assert [found for found in project.write(MODULE + unit(more)).check().found if "error" in found] == []


@pytest.mark.parametrize(("strategy", "status"), [("deep", 0), ("shallow", 1)])
def test_only_a_deep_include_allows_two_generate_blocks_of_one_name(project, strategy, status):
    block, include = generate('""'), f'include {{\n  path = "../root.hcl"\n  merge_strategy = "{strategy}"\n}}\n'
    assert project.write(f"{MODULE}-- root.hcl --\n{block}" + unit(include + block)).check().status == status


def test_a_file_that_another_tool_fills_in_is_a_gap_and_a_broken_one_is_an_error(project):
    assert project.write(MODULE + unit("inputs = { a = {{ .Name }} }")).check().status == 3
    assert project.write(unit("inputs = { a = = 1 }")).check().status == 1


@pytest.mark.parametrize(
    ("more", "severities"),
    [
        ("", ["error"]),
        ("inputs = { name = 1 }", []),
        ('inputs = jsondecode(run_cmd("a"))', []),
        ("-- .github/workflows/plan.yml --\nTF_VAR_name: a", []),
        ("-- live/prod.tfvars --\nname = 1", []),
        ("-- .github/workflows/plan.yml --\nTF_VAR_other: a", ["warning"]),
        ('-- .tfkeys.toml --\n[environments.a]\nenv.TF_VAR_name = "a"', []),
        ('-- .tfkeys.toml --\n[environments.a]\nenv = {}\noutside-variables = ["name"]', []),
    ],
)
def test_a_required_variable_that_nothing_supplies(project, more, severities):
    result = project.write('-- app/main.tf --\nvariable "name" {}\n' + unit(more)).check()
    assert [(found["code"], found["severity"]) for found in result.json["diagnostics"]] == [
        ("missing-input", severity) for severity in severities
    ]


# Only Terraform 1.6 and later know that an id is never null.
COMPARES_ID = """-- app/main.tf --
resource "terraform_data" "a" {}
resource "terraform_data" "b" { count = terraform_data.a.id != null ? 1 : 0 }
"""


def test_each_unit_of_one_module_has_its_own_engine(project):
    generated = generate('"terraform { required_version = \\"~> 1.5.0\\" }"')
    old = unit('terraform_version_constraint = "< 1.6"', "old") + unit(generated, "generated")
    pinned = unit(name="pinned") + "-- pinned/.terraform-version --\n1.5.7\n"
    result = project.write(COMPARES_ID + unit() + old + pinned).check()
    assert [found["environments"] for found in result.json["diagnostics"]] == [["generated", "old", "pinned"]]


def test_terraform_binary_chooses_among_the_version_files(project):
    project.write(COMPARES_ID + unit('terraform_binary = "/usr/bin/tofu"') + "-- .terraform-version --\n1.5.7\n")
    [root] = project.check().json["roots"]
    assert root["engine"].startswith("tofu-") and root["engine_from"] == "terraform_binary"


def test_a_skip_in_an_included_file_leaves_the_errors_of_a_unit_as_errors(project):
    more = 'include { path = find_in_parent_folders("root.hcl") }\ninputs = { by_id = true }'
    result = project.write(MODULE + "-- root.hcl --\nskip = true\n" + unit(more)).check()
    assert result.found == ["live/terragrunt.hcl:3 error unknown-for-each"]


def test_a_terraform_variable_in_a_unit_is_an_error(project):
    assert project.write(MODULE + unit("inputs = { a = var.a }")).check().found == [
        "live/terragrunt.hcl:2 error invalid-unit"
    ]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ('read_terragrunt_config("../env.hcl")', ["env.hcl:1 error invalid-unit"]),
        ('try(read_terragrunt_config("../env.hcl"), {})', []),
    ],
)
def test_a_mistake_in_a_file_that_the_unit_reads_is_an_error_on_its_line(project, call, expected):
    project.write(MODULE + "-- env.hcl --\nlocals { a = local.none }\n" + unit(f"locals {{ env = {call} }}"))
    assert project.check().found == expected
