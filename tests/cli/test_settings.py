import pytest

from cli.samples import FAILS, FLAGGED, PLANS, files


def configure(project, text):
    return project.write(f"-- .tfkeys.toml --\n{text}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('# exlude = []\n\nexlude = ["a"]', "3: unknown key 'exlude'; did you mean 'exclude'?"),
        ('[rules]\nunknown-foreach = "off"', "2: unknown key 'unknown-foreach'; did you mean 'unknown-for-each'?"),
        ('[rules]\nunknown-count = "warn"', "2: unknown level 'warn'; did you mean 'warning'?"),
        ("\n[enviroments.dev]", "2: unknown key 'enviroments'; did you mean 'environments'?"),
        (
            "[environments.dev]\nvar-files = []\n[environments.prod]\nvar_files = []",
            "4: unknown key 'var_files'; did you mean 'var-files'?",
        ),
        ('[environments.a]\nroots = []\n[environments.b]\nroots = "x"', "4: roots must be a list of strings"),
        ("[environments.a.variables]\nday = 2024-01-01", "2: day holds a date"),
        ('\nengine = "terraform"', "2: unknown engine 'terraform'"),
        ("engine = 1.5", "1: engine must be a string"),
        ('engine = ""', "1: unknown engine ''"),
        ("version = 2", "1: this tfkeys reads version 1 of the file; upgrade tfkeys"),
        ("\nengine = terraform-1.5", "2: this is not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_line(project, text, message):
    result = configure(project.write(PLANS), text).check()
    assert result.status == 2
    assert result.err.startswith(f"tfkeys: .tfkeys.toml:{message}")


def test_a_faulty_file_stops_only_its_own_roots(project):
    result = project.write(files(a=FAILS, b=FAILS) + "-- a/.tfkeys.toml --\nengin = 1\n").check()
    assert (result.status, result.found) == (2, ["b/main.tf:3 error unknown-for-each"])


def test_the_nearest_file_applies_even_from_above_the_checked_folder(project, monkeypatch):
    configure(project, 'engine = "tofu-1.9"').write(files(a=PLANS, b=PLANS))
    project.write('-- b/.tfkeys.toml --\nengine = "terraform-1.5.7"\n')
    assert [root["engine"] for root in project.check().json["roots"]] == ["tofu-1.9.0", "terraform-1.5.7"]
    monkeypatch.chdir("a")
    assert project.check().json["roots"] == [{"path": ".", "engine": "tofu-1.9.0", "engine_from": ".tfkeys.toml"}]
    assert project.check("--engine", "tofu-1.8").json["roots"][0]["engine"] == "tofu-1.8.0"


@pytest.mark.parametrize(
    ("name", "text", "engine"),
    [
        (".terraform-version", "1.5.7\r\n", "terraform-1.5.7"),
        (".opentofu-version", "1.8.2", "tofu-1.8.2"),
        (".tool-versions", "nodejs 20.1.0\nterraform 1.3.9\n", "terraform-1.3.9"),
        ("live/versions.tf", 'terraform {\n  required_version = "~> 1.5.0"\n}\n', "terraform-1.5.7"),
        ("live/versions.tf", 'terraform {\n  required_version = ">= 1.0, < 1.10"\n}\n', "terraform-1.9.8"),
        ("live/extra.tofu", "", "tofu-1.1"),
    ],
)
def test_the_engine_comes_from_the_projects_files(project, name, text, engine):
    project.write(files(live=PLANS) + f"-- {name} --\n{text}")
    assert project.check().json["roots"][0]["engine"].startswith(engine)


@pytest.mark.parametrize(
    ("level", "status", "found"),
    [("warning", 0, ["main.tf:3 warning unknown-for-each"]), ("off", 0, [])],
)
def test_rule_levels(project, level, status, found):
    result = configure(project.write(FAILS), f'[rules]\nunknown-for-each = "{level}"').check()
    assert (result.status, result.found) == (status, found)


def test_a_level_can_raise_a_note_but_not_a_doubt(project):
    project.write(FLAGGED.replace("default = true", "type = bool") + 'module "m" {\n  source = "example/m/null"\n}\n')
    configure(project, '[rules]\nunknown-for-each = "error"\nmodule-not-installed = "error"')
    assert project.check().found == ["main.tf:6 warning unknown-for-each", "main.tf:8 error module-not-installed"]


ENVIRONMENTS = """\
[environments.dev]
var-files = ["envs/dev.tfvars"]
[environments.prod]
var-files = ["envs/prod.tfvars"]
-- app/envs/dev.tfvars --
by_id = false
-- app/envs/prod.tfvars --
by_id = true
"""


def test_one_run_judges_every_environment(project):
    configure(project, ENVIRONMENTS).write(files(app=FLAGGED, other=FAILS))
    found = [(it["root"], it["severity"], it["environments"]) for it in project.check().json["diagnostics"]]
    assert found == [("app", "error", ["prod"]), ("other", "error", [])]
    assert project.check("app", "--environment", "dev").found == []
    assert "did you mean 'prod'?" in project.check("--environment", "pord").err


def test_a_finding_that_environments_share_is_reported_once(project):
    configure(project, ENVIRONMENTS).write(files(app=FAILS))
    assert [it["environments"] for it in project.check().json["diagnostics"]] == [["dev", "prod"]]


def test_an_environment_can_name_its_roots_and_set_variables(project):
    configure(project, '[environments.dev]\nroots = ["a"]\nvariables = { by_id = false }')
    assert project.write(files(a=FLAGGED, b=FLAGGED)).check().found == ["b/main.tf:6 error unknown-for-each"]


@pytest.mark.parametrize(
    ("roots", "message"),
    [
        ("", "environment dev applies to no root"),
        ('roots = ["app"]', "environment dev: app has no var file dve.tfvars"),
    ],
)
def test_a_mistyped_var_file_does_not_pass_as_clean(project, roots, message):
    result = configure(
        project.write(files(app=PLANS)), f'[environments.dev]\nvar-files = ["dve.tfvars"]\n{roots}'
    ).check()
    assert result.status == 2
    assert message in result.err


def test_each_source_of_variables_overrides_the_one_before(project, monkeypatch):
    project.write(FLAGGED.replace("default = true", "type = bool") + "-- x/set.tfvars --\nby_id = true\n")
    monkeypatch.setenv("TF_VAR_by_id", "true")
    assert project.check().status == 1
    assert project.write("-- terraform.tfvars --\nby_id = false\n").check().status == 0
    assert project.write('-- a.auto.tfvars.json --\n{"by_id": true}').check().status == 1
    assert configure(project, "[environments.dev.variables]\nby_id = false").check().status == 0
    assert project.check("--var-file", "x/set.tfvars").status == 1
    assert project.check("--var-file", "x/set.tfvars", "--var", "by_id=false").status == 0
    assert project.check("--var", "by_id=false", "--var-file", "x/set.tfvars").status == 1
