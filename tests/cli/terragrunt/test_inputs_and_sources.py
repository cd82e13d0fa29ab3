import pytest

from tfkeys.checks.combining import combined
from tfkeys.deployments.options import Options
from tfkeys.features.analysis import Analysis, Recipe

MODULE = """
-- modules/app/main.tf --
variable "by_id" {
  type    = bool
  default = false
}
variable "name" {
  default = "a"
}
resource "terraform_data" "a" {}
resource "terraform_data" "b" {
  for_each = toset([var.by_id ? terraform_data.a.id : var.name])
}
"""


def unit(name, inputs="", source="../../modules//app", more=""):
    return (
        f'-- live/{name}/terragrunt.hcl --\nterraform {{\n  source = "{source}"\n{more}}}\ninputs = {{\n{inputs}\n}}\n'
    )


def test_each_unit_is_judged_with_its_own_inputs_and_gets_the_blame(project):
    project.write(MODULE + unit("dev", "by_id = false") + unit("prod", 'name = "x"\nby_id = true'))
    result = project.check()
    assert result.found == ["live/prod/terragrunt.hcl:6 error unknown-for-each"]
    [found] = result.json["diagnostics"]
    assert (found["file"], found["line"], found["environments"]) == ("modules/app/main.tf", 10, ["live/prod"])
    assert project.check("live/dev").status == 0
    assert project.check("live/prod").status == 1
    assert project.check("--environment", "*/dev").status == 0


def test_a_module_that_fails_for_every_input_keeps_the_blame_and_is_reported_once(project):
    failing = MODULE.replace("var.by_id ? terraform_data.a.id : var.name", "terraform_data.a.id, var.name")
    result = project.write(failing + unit("dev", 'name = "x"') + unit("prod", 'name = "y"')).check()
    assert result.found == ["modules/app/main.tf:10 error unknown-for-each"]
    assert result.json["diagnostics"][0]["environments"] == ["live/dev", "live/prod"]


def test_an_output_of_an_absent_dependency_can_only_warn_unless_the_user_raises_it(project):
    project.write(
        MODULE + unit("dev", "by_id = dependency.net.outputs.flag") + 'dependency "net" { config_path = "../net" }'
    )
    assert project.check().found == ["modules/app/main.tf:10 warning unknown-for-each"]
    assert project.write('-- .tfkeys.toml --\nwarnings-as-errors = ["terragrunt"]\n').check().status == 1


@pytest.mark.parametrize(("declared", "status"), [("", 1), ("type = any", 0), ("type = map(number)", 0)])
def test_a_variable_with_no_type_gets_a_string(project, declared, status):
    module = f'variable "m" {{\n{declared}\n}}\nresource "terraform_data" "a" {{\n  for_each = var.m\n}}\n'
    result = project.write(f"-- modules/app/main.tf --\n{module}" + unit("dev", "m = { a = 1 }")).check()
    assert result.status == status
    assert [it for it in result.messages if "var.m has no type, so it gets a string" not in it] == []


EXTRA = 'extra_arguments "a" {{\ncommands = ["plan"]\n{}\n}}\n'


@pytest.mark.parametrize(
    ("more", "files", "severities"),
    [
        ("", "-- live/dev/terraform.tfvars --\nby_id = false\n", []),
        (EXTRA.format('required_var_files = ["a.tfvars"]'), "-- live/dev/a.tfvars --\nby_id = false\n", []),
        (EXTRA.format('required_var_files = ["a.tfvars"]'), "-- modules/app/a.tfvars --\nby_id = false\n", []),
        (EXTRA.format('required_var_files = ["written-by-a-hook.tfvars"]'), "", []),
        (EXTRA.format('optional_var_files = ["none.tfvars"]'), "", ["error"]),
        (EXTRA.format('arguments = ["-var=by_id=false"]'), "", []),
        (EXTRA.format('arguments = ["-var-file=${get_env("E")}.tfvars"]'), "", ["warning"]),
    ],
)
def test_var_files_and_arguments_override_inputs(project, more, files, severities):
    result = project.write(MODULE + unit("dev", "by_id = true", more=more) + files).check()
    assert [it["severity"] for it in result.json["diagnostics"]] == severities


def test_the_file_that_units_include_is_no_unit(project):
    root = '-- live/terragrunt.hcl --\nterraform {\n  source = "${get_repo_root()}/modules/app"\n}\ninputs = { by_id = true }\n'
    child = (
        "-- live/dev/terragrunt.hcl --\ninclude {\n  path = find_in_parent_folders()\n}\ninputs = { by_id = false }\n"
    )
    assert project.write(MODULE + root + child).check().found == []


def test_a_source_that_we_lack_is_noted_on_its_line(project):
    result = project.write(unit("dev", source="git::https://user:secret@example.com/a.git?ref=v1")).check()
    assert result.found == ["live/dev/terragrunt.hcl:2 information module-not-installed"]
    assert result.json["summary"]["modules_not_analysed"] == 1
    assert "secret" not in result.out


def test_a_downloaded_source_is_judged_and_never_blamed(project):
    # Terragrunt names the folder by a hash of `git::https://example.com/a.git`.
    copy = "live/dev/.terragrunt-cache/a/dTkIMDvkh8bTLHqUA8FRkmE41pA"
    failing = MODULE.replace("modules/app", f"{copy}/app").replace("default = false", "default = true")
    project.write(failing + unit("dev", source="git::https://example.com/a.git//app?ref=v1"))
    (project.folder / copy / ".git").mkdir()
    # What Terragrunt writes for `?ref=v1`.
    (project.folder / copy / ".terragrunt-source-version").write_text("vN4PpUkEyKNU3wFbbsRUcBD8YLI")
    assert project.check().found == ["live/dev/terragrunt.hcl:2 error unknown-for-each"]
    project.write('-- .tfkeys.toml --\nengine = "tofu-1.9"\n')
    assert project.check().json["roots"][0]["engine"] == "tofu-1.9.0"
    project.write(unit("dev", source="git::https://example.com/other.git//app?ref=v1"))
    assert project.check().found == ["live/dev/terragrunt.hcl:2 information module-not-installed"]


def test_a_unit_that_pins_a_ref_of_this_repository_only_warns(project):
    result = project.write(MODULE + unit("dev", "by_id = true", "git::../..//modules/app?ref=v1")).check()
    assert result.found == ["live/dev/terragrunt.hcl:5 warning unknown-for-each"]


def test_the_module_sees_the_files_beside_its_unit(project):
    module = '-- modules/app/main.tf --\nresource "terraform_data" "a" {\n  count = trimspace(file("n.txt"))\n}\n'
    result = project.write(module + unit("dev") + unit("new") + "-- live/dev/n.txt --\n-1\n").check()
    assert [it["environments"] for it in result.json["diagnostics"]] == [["live/dev"]]


def test_an_ignore_comment_in_the_unit_covers_only_that_unit(project):
    project.write(MODULE + unit("dev", "by_id = true # tfkeys-ignore: unknown-for-each") + unit("prod", "by_id = true"))
    assert project.check().found == ["live/prod/terragrunt.hcl:5 error unknown-for-each"]


def test_edits_to_a_unit_and_to_what_it_reads_are_followed(project):
    flags = "-- live/flags.hcl --\nlocals {\n  on = false\n}\n"
    project.write(
        MODULE
        + MODULE.replace("app", "web")
        + flags
        + unit("dev", 'by_id = read_terragrunt_config("../flags.hcl").locals.on')
    )
    workspace, path = Analysis(Recipe([str(project.folder)], Options())), project.folder / "live/dev/terragrunt.hcl"

    def failing():
        return [it.root.rpartition("/")[2] for it in combined(map(workspace.report, workspace.roots))]

    assert failing() == []
    workspace.set_buffer(str(project.folder / "live/flags.hcl"), "locals {\n  on = true\n}\n")
    assert failing() == ["app"]
    workspace.set_buffer(str(path), path.read_text().replace("//app", "//web"))
    assert failing() == ["web"]
    assert workspace.roots_using(str(path)) == [str(project.folder / "modules/web")]


@pytest.mark.parametrize(("name", "tool"), [("atmos.yaml", "Atmos"), ("stack/a.tfdeploy.hcl", "Terraform Stacks")])
def test_other_tools_get_one_note(project, name, tool):
    result = project.write(MODULE + MODULE.replace("app", "web") + f"-- {name} --\n").check()
    assert result.found == [f"{name}:1 information not-analysed"]
    assert tool in result.messages[0]


def generate(path, contents, if_exists="overwrite"):
    return f'generate "g" {{\n  path = "{path}"\n  if_exists = "{if_exists}"\n  contents = {contents}\n}}\n'


IN_UNIT, IN_MODULE = "live/dev/terragrunt.hcl:5", "modules/app/main.tf:10"
READS_GENERATED = EXTRA.format('optional_var_files = ["g.tfvars"]')


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (unit("dev", "by_id = true") + generate("g.auto.tfvars", '"by_id = false"'), []),
        (unit("dev", "by_id = false") + generate("g.auto.tfvars.json", "jsonencode({ by_id = true })"), ["error"]),
        (unit("dev", "by_id = true") + generate("g.auto.tfvars", 'run_cmd("x")'), ["warning"]),
        (unit("dev") + generate("g.tfvars", '"by_id = true"'), []),
        (unit("dev", more=READS_GENERATED) + generate("g.tfvars", '"by_id = true"'), ["error"]),
        (unit("dev") + generate("g.auto.tfvars", '"by_id = true"', "skip") + "-- live/dev/g.auto.tfvars --\n", []),
        (unit("dev", "by_id = false") + "-- live/dev/terraform.tfvars --\nby_id = true\n", ["error"]),
    ],
)
def test_a_var_file_beats_an_input_even_if_it_is_generated(project, files, expected):
    assert project.write(MODULE + files).check().found == [f"{IN_MODULE} {it} unknown-for-each" for it in expected]


@pytest.mark.parametrize(
    ("more", "severity"),
    [
        (generate("main.tf", '""', "skip"), "error"),
        ('exclude {\n  if = true\n  actions = ["all"]\n}', "error"),
        ('exclude {\n  if = true\n  no_run = true\n  actions = ["all"]\n}', "warning"),
        ('exclude {\n  if = false\n  no_run = true\n  actions = ["all"]\n}', "error"),
        ('exclude {\n  if = true\n  no_run = true\n  actions = ["destroy"]\n}', "error"),
        ("skip = true", "warning"),
    ],
)
def test_code_that_terragrunt_may_never_plan_can_only_warn(project, more, severity):
    result = project.write(MODULE + unit("dev", "by_id = true") + more).check()
    assert result.found == [f"{IN_UNIT} {severity} unknown-for-each"]


def test_a_report_names_the_input_hides_its_value_and_gives_advice(project):
    module = '-- modules/app/main.tf --\nvariable "ids" {}\noutput "a" {\n  value = toset(var.ids)\n}\n'
    result = project.write(module + unit("dev", 'ids = ["one"]')).run("check")
    assert '5 | ids = ["***"]' in result.out and "advice: " in result.out and result.err == ""
