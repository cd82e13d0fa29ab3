import pytest

from terragrunt_units import MODULE, generate, heredoc, unit

BY_MODE = 'inputs = { by_id = get_env("MODE", "DEFAULT") == "id" }'


@pytest.fixture(autouse=True)
def _unset(monkeypatch):
    monkeypatch.delenv("MODE", raising=False)


def settings(name="prod", mode="id", more=""):
    return f'[environments.{name}]\nenv = {{ MODE = "{mode}" }}\n{more}'


@pytest.mark.parametrize(
    ("table", "process", "default", "severities"),
    [
        ("id", "name", "name", ["error"]),
        ("name", "id", "id", []),
        (None, "id", "name", ["error"]),
        (None, "name", "id", []),
        (None, None, "id", ["warning"]),
        (None, None, "name", []),
    ],
)
def test_the_table_comes_first_then_the_process_and_a_default_is_assumed(
    project, monkeypatch, table, process, default, severities
):
    project.write(MODULE + unit(BY_MODE.replace("DEFAULT", default)))
    if table:
        project.write(f"-- .tfkeys.toml --\n{settings(mode=table)}")
    if process:
        monkeypatch.setenv("MODE", process)
    assert [found["severity"] for found in project.check().json["diagnostics"]] == severities


def test_what_an_assumed_key_or_path_selects_is_assumed_too(project):
    project.write(MODULE + "-- id.hcl --\nlocals { on = true }\n")
    for value in (
        '{ id = true }[get_env("MODE", "id")]',
        'read_terragrunt_config("../${get_env("MODE", "id")}.hcl").locals.on',
    ):
        [message] = project.write(unit(f"inputs = {{ by_id = {value} }}")).check().messages
        assert "This happens with the default that get_env() has for MODE" in message


def test_a_unit_is_judged_once_in_each_environment_that_is_for_it(project):
    tables = settings() + settings("dev", "name") + settings("test", more='roots = ["other"]\n')
    project.write(MODULE + unit(BY_MODE) + unit(BY_MODE, "other") + f"-- .tfkeys.toml --\n{tables}")
    result = project.check()
    assert [found["environments"] for found in result.json["diagnostics"]] == [
        ["prod/live"],
        ["prod/other", "test/other"],
    ]
    assert result.json["summary"]["units_analysed"] == 5
    assert project.check("--environment", "dev").status == 0
    assert project.check("--environment", "live").found == ["live/terragrunt.hcl:2 error unknown-for-each"]


def test_a_value_in_the_table_must_be_a_string(project):
    result = project.write(MODULE + unit() + "-- .tfkeys.toml --\n[environments.a]\nenv = { MODE = 1 }\n").run("check")
    assert result.status == 2 and ".tfkeys.toml:2: MODE must be a string" in result.err


USES_NAME = """-- app/main.tf --
variable "name" { default = "a" }
locals { sizes = { a = 1 } }
resource "terraform_data" "keyed" {
  for_each = toset([var.name])
  input    = local.sizes[each.key]
}
"""
KEYED = 'resource "terraform_data" "more" { for_each = toset(["NAME"]) }'


@pytest.mark.parametrize(
    ("more", "status"),
    [
        ('inputs = { name = get_env("MODE") }', 1),
        ('inputs = { name = upper(get_env("MODE")) }', 1),
        ('inputs = jsondecode("{\\"name\\": \\"${get_env("MODE")}\\"}")', 1),
        ('inputs = { name = get_env(get_env("MODE")) }', 0),
        (
            'terraform {\nextra_arguments "a" {\ncommands = ["plan"]\narguments = ["-var", "name=${get_env("MODE")}"]\n}\n}',
            1,
        ),
        (generate(heredoc(KEYED.replace("NAME", '${get_env("MODE")}'))), 0),
        (
            generate(
                heredoc('%{ for name in split(",", get_env("MODE")) }', KEYED.replace("NAME", "${name}"), "%{ endfor }")
            ),
            3,
        ),
        (generate('templatefile("../more.tpl", { name = get_env("MODE") })'), None),
        (generate('"name = ${jsonencode(get_env("MODE"))}"', "a.auto.tfvars"), 0),
        ('inputs = { name = { a = 1 }[get_env("MODE")] }', 0),
    ],
)
def test_no_command_shows_a_value_of_the_process(project, monkeypatch, more, status):
    monkeypatch.setenv("MODE", "hunter2")
    project.write(USES_NAME + unit(more) + f"-- more.tpl --\n{KEYED.replace('NAME', '${name}')}\n")
    assert status in (None, project.check().status)
    for command in (
        "check --verbose",
        "check --format json",
        "check --format sarif",
        "list",
        "fix --diff",
        "eval var.name",
    ):
        result = project.run(*command.split())
        assert "hunter2" not in (result.out + result.err).lower()


def test_a_source_does_not_show_a_value_of_the_process(project, monkeypatch):
    monkeypatch.setenv("MODE", "hunter2")
    result = project.write(unit(source='"git::https://example.com/a.git?ref=${get_env("MODE")}"')).run("check")
    assert "module-not-installed" in result.out and "hunter2" not in result.out


RELEASED_OR_LOCAL = (
    'get_env("MODE") == "release" ? "git::https://example.com/a.git//app?ref=${get_env("V")}" : "../app"'
)


def test_an_unset_variable_in_a_source_is_a_gap_that_names_it(project):
    result = project.write(MODULE + unit("inputs = { by_id = true }", source=RELEASED_OR_LOCAL)).check()
    assert result.found == [
        "live/terragrunt.hcl:1 information not-analysed",
        "live/terragrunt.hcl:2 warning unknown-for-each",
    ]
    assert "Set MODE in the env table" in result.messages[0]
    result = project.write(f"-- .tfkeys.toml --\n{settings()}").check()
    assert result.found == ["live/terragrunt.hcl:2 error unknown-for-each"]


def test_init_lists_the_variables_that_decide_a_source_or_an_include(project):
    include = 'include {\n  path = "../${get_env("STAGE_NAME", "dev")}.hcl"\n}\ninputs = { a = get_env("OTHER") }'
    project.write(MODULE + "-- dev.hcl --\n" + unit(include, source=RELEASED_OR_LOCAL)).run("init")
    lines = (project.folder / ".tfkeys.toml").read_text().splitlines()
    assert [line for line in lines if line.startswith("# env.")] == ['# env.MODE = ""', '# env.STAGE_NAME = ""']


@pytest.mark.parametrize(
    "source", ['run_cmd("a")', '"${run_cmd("a")}//app"', 'run_cmd("a") == "" ? "../app" : "../web"']
)
def test_a_module_that_an_unfollowed_unit_may_run_is_not_judged_on_its_defaults(project, source):
    more = '-- app/more.tf --\noutput "a" {\n  value = var.stage\n}\noutput "b" {\n  value = var.stgae\n}\n'
    project.write(MODULE.replace("false", "true") + more + unit(generate('"variable \\"stage\\" {}"'), source=source))
    result = project.check()
    assert result.found == [
        "app/main.tf:7 warning unknown-for-each",
        "app/more.tf:5 error undeclared-name",
        "live/terragrunt.hcl:1 information not-analysed",
    ]
    assert (result.json["summary"]["units_analysed"], result.json["summary"]["units_not_analysed"]) == (0, 1)
