"""Workspaces, patterns, `tfkeys init`, and the inputs that Terraform takes from its environment."""

import json
import subprocess

import pytest


def root(folder, condition, more=""):
    return f"""-- {folder}/main.tf --
resource "terraform_data" "a" {{}}
resource "terraform_data" "b" {{
  for_each = toset([{condition} ? terraform_data.a.id : "a"])
}}
variable "by_id" {{
  type    = bool
  default = false
}}
{more}
"""


def errors(result):
    assert result.status != 2, result.err
    found = [it for it in result.json["diagnostics"] if it["severity"] == "error"]
    return [(it["root"], *it["environments"]) for it in found]


def settings(text):
    return f"-- .tfkeys.toml --\n{text}\n"


APPS = "".join(
    root(folder, f'terraform.workspace == "{name}-production"')
    for folder, name in [("apps/a", "a"), ("apps/a/dns", "a"), ("apps/b", "b")]
)


def test_the_workspace_option_takes_placeholders_and_beats_tf_workspace(project, monkeypatch):
    project.write(APPS)
    monkeypatch.setenv("TF_WORKSPACE", "b-production")
    assert errors(project.check()) == [("apps/b",)]
    assert errors(project.check("--workspace", "a-production")) == [("apps/a/dns",), ("apps/a",)]
    assert errors(project.check("--workspace", "{root}-production")) == [("apps/a",), ("apps/b",)]
    assert errors(project.check("--workspace", "{parent}-production")) == [("apps/a/dns",)]
    assert "unknown placeholder {rot}" in project.check("--workspace", "{rot}").err


def test_an_environment_names_the_workspace(project):
    both = '[environments.production]\nworkspace = "{2}-{environment}"\n[environments.test]\nworkspace = "{2}-test"'
    assert errors(project.write(APPS + settings(both)).check()) == [
        (folder, "production") for folder in ("apps/a/dns", "apps/a", "apps/b")
    ]
    assert ":2: unknown placeholder" in project.write(settings('[environments.a]\nworkspace = "{x}"')).check().err


def test_an_optional_workspace_is_skipped_where_the_root_has_no_entry_for_it(project):
    def sized(folder, *workspaces):
        entries = ", ".join(f"{name} = 1" for name in workspaces)
        return root(folder, "true", f'output "size" {{\n  value = {{ {entries} }}[terraform.workspace]\n}}')

    tables = "".join(f'[environments.{name}]\nworkspace = "{name}"\noptional = true\n' for name in ("dev", "prod"))
    broken = root("c", "false", 'output "o" {\n  value = { a = 1 }.b\n}')
    result = project.write(sized("a", "prod") + sized("b", "other") + broken + settings(tables)).check()
    assert errors(result) == [("a", "prod"), ("b",), ("c", "dev", "prod")]
    assert [(it["root"], it["workspace"]) for it in result.json["skipped"]] == [
        ("a", "dev"),
        ("b", "dev"),
        ("b", "prod"),
    ]
    assert "b/main.tf:10 warning assumed-input" in result.found
    assert "3 optional workspaces skipped" in project.run("check").out
    assert ("a", "dev") in errors(project.write(settings(tables.replace("true", "false"))).check())


def test_a_file_that_is_not_built_yet_does_not_skip_an_optional_workspace(project):
    reads = root("a", "true", 'output "o" {\n  value = terraform.workspace == "prod" ? file("built.zip") : ""\n}')
    tables = "".join(f'[environments.{name}]\nworkspace = "{name}"\noptional = true\n' for name in ("dev", "prod"))
    assert errors(project.write(reads + settings(tables)).check()) == [("a", "dev", "prod")]


ENVS = "-- app/envs/dev.tfvars --\n-- app/envs/prod-eu.tfvars --\nby_id = true\n-- app/envs/prod-us.tfvars --\nby_id = true\n"


def test_a_glob_makes_an_environment_of_each_match(project):
    project.write(root("app", "var.by_id") + ENVS + settings('[environments.all]\nvar-files = ["envs/*.tfvars"]'))
    assert errors(project.check()) == errors(project.check("--environment", "all")) == [("app", "prod-eu", "prod-us")]
    assert errors(project.check("--environment", "*-us")) == [("app", "prod-us")]
    assert errors(project.check("--environment", "dev")) == []
    mistyped = project.check("--environment", "stag*")
    assert mistyped.status == 2 and "no environment 'stag*'" in mistyped.err


def test_a_glob_that_matches_nothing_does_not_pass_as_clean(project):
    project.write(root("app", "var.by_id") + settings('[environments.all]\nvar-files = ["env/*.tfvars"]') + ENVS)
    assert "applies to no root" in project.check().err


SHARED = (
    root("stacks/a", "var.by_id")
    + root("stacks/b", "var.by_id")
    + "-- vars/dev/common.tfvars --\n-- vars/dev/a.tfvars --\nby_id = true\n-- vars/dev/b.tfvars --\n"
    + "-- vars/prod/common.tfvars --\nby_id = true\n-- vars/prod/b.tfvars --\n"
)


def test_two_globs_pair_the_files_that_match_alike(project):
    project.write(SHARED + settings('[environments.x]\nvar-files = ["vars/*/common.tfvars", "vars/*/{root}.tfvars"]'))
    assert errors(project.check()) == [("stacks/a", "dev"), ("stacks/b", "prod")]


def test_a_glob_reaches_any_depth_and_two_tables_keep_their_names_apart(project):
    tables = '[environments.x]\nvar-files = ["envs/**/*.tfvars"]\n[environments.y]\nvar-files = ["envs/prod-e*.tfvars"]'
    project.write(
        root("app", "var.by_id")
        + ENVS
        + "-- app/envs/a/b/u.tfvars --\nby_id = true\n-- app/envs/u.tfvars --\nby_id = true\n"
    )
    assert errors(project.write(settings(tables)).check()) == [("app", "a/b/u", "prod-eu", "prod-us", "x/u", "y/u")]


@pytest.mark.parametrize(
    ("fixture", "expected"),
    [
        (root("app", "var.by_id") + ENVS, [("app", "prod-eu", "prod-us")]),
        (SHARED, [("stacks/a", "dev"), ("stacks/b", "prod")]),
        (
            root("app", "var.by_id") + "-- app/env/a/x.tfvars --\nby_id = true\n-- app/env/b/x.tfvars --\n",
            [("app", "a")],
        ),
        (APPS, [(folder, "production") for folder in ("apps/a/dns", "apps/a", "apps/b")]),
        (root("app", 'terraform.workspace == "app-dev"') + ENVS, [("app", "dev")]),
        (SHARED + "-- vars/common.tf --\n", [("stacks/a", "dev"), ("stacks/b", "prod")]),
        (
            "".join(
                root(it, 'trimprefix(terraform.workspace, local.name) == "-live"', f'locals {{\n  name = "{it}"\n}}')
                for it in "ab"
            ),
            [("a", "live"), ("b", "live")],
        ),
        (root("app", 'terraform.workspace == "live"'), [("app", "live")]),
        (root("app", "true") + "-- app/terraform.tfvars --\n", [("app",)]),
    ],
)
def test_init_writes_settings_that_cover_every_environment(project, fixture, expected):
    assert project.write(fixture).run("init").status == 0
    assert errors(project.check()) == expected
    assert len((project.folder / ".tfkeys.toml").read_text().splitlines()) < 25


def test_init_gives_each_accounts_var_file_to_the_roots_of_that_account(project):
    shared = '-- config/variables.tf --\nvariable "by_id" {}\n'
    files = "-- dev/config/account.tfvars --\nby_id = false\n-- prod/config/account.tfvars --\nby_id = true\n"
    project.write(root("dev/eu/network", "var.by_id") + root("prod/eu/network", "var.by_id") + shared + files)
    assert project.run("init").status == 0
    assert errors(project.check()) == [("prod/eu/network", "prod")]
    assert "{root}" not in (project.folder / ".tfkeys.toml").read_text()


def test_init_never_replaces_settings(project):
    assert project.write(APPS + settings("# mine")).run("init").status == 2
    assert (project.folder / ".tfkeys.toml").read_text() == "# mine\n"


def test_any_json_file_can_be_a_var_file(project):
    project.write(root("app", "var.by_id") + '-- prod.json --\n{"by_id": true, "text": "${not a template"}')
    assert errors(project.check("--var-file", "prod.json")) == [("app",)]


def test_tf_cli_args_set_variables_below_the_command_line(project, monkeypatch):
    project.write(root("app", "var.by_id") + ENVS)
    monkeypatch.setenv("TF_CLI_ARGS_plan", "-var-file=envs/prod-eu.tfvars")
    assert errors(project.check()) == [("app",)]
    assert errors(project.check("--var", "by_id=false")) == []
    monkeypatch.setenv("TF_CLI_ARGS", "-var")
    assert "cannot use TF_CLI_ARGS" in project.check().err


@pytest.mark.parametrize("is_absolute", [False, True])
def test_tf_data_dir_holds_the_modules_and_the_selected_workspace(project, monkeypatch, is_absolute):
    data = str(project.folder.parent / "data") if is_absolute else ".data"
    manifest = json.dumps({"Modules": [{"Key": "m", "Source": "a/b/c", "Dir": f"{data}/modules/m"}]})
    project.write(
        'module "m" {\n  source = "a/b/c"\n}\n'
        + root(f"{data}/modules/m", 'terraform.workspace == "live"')
        + f"-- {data}/modules/modules.json --\n{manifest}\n-- {data}/environment --\nlive"
    )
    monkeypatch.setenv("TF_DATA_DIR", data)
    assert project.check().found == ["main.tf:1 error unknown-for-each"]


def test_the_nearest_version_file_that_names_an_engine_decides(project):
    project.write(
        root("app", "false") + '-- app/.tool-versions --\nnodejs 20\n-- mise.toml --\n[tools]\nterraform = "1.5"\n'
    )
    assert project.check().json["roots"] == [{"path": "app", "engine": "terraform-1.5.7", "engine_from": "mise.toml"}]


def roots(project):
    return [it["path"] for it in project.check().json["roots"]]


@pytest.mark.parametrize("source", ['"${local.modules}/app"', "local.app", '"./${var.folder}/app"'])
def test_a_computed_source_is_followed_and_makes_no_second_root(project, source):
    names = 'locals {\n  modules = "./modules"\n  app = "${local.modules}/app"\n}\nvariable "folder" {\n  default = "modules"\n}\n'
    project.write(
        f'module "m" {{\n  source = {source}\n  by_id = true\n}}\n-- names.tf --\n{names}'
        + root("modules/app", "var.by_id")
    )
    assert roots(project) == ["."]
    assert errors(project.check()) == [(".",)]


def test_the_setup_module_of_a_test_is_no_root_but_an_example_is(project):
    runs = "".join(
        f'run "r" {{\n  module {{\n    source = "{it}"\n  }}\n}}\n' for it in ("./tests/setup", "./examples/a")
    )
    project.write("".join(root(it, "false") for it in ("m", "m/tests/setup", "m/examples/a")))
    assert roots(project.write(f"-- m/tests/a.tftest.hcl --\n{runs}")) == ["m", "m/examples/a"]


def test_a_tracked_folder_is_checked_under_an_ignored_name_but_not_an_excluded_one(project):
    project.write("".join(root(it, "false") for it in ("app", "env/prod", "env/scratch")) + "-- .gitignore --\nenv/\n")
    for arguments in (["init"], ["add", "--force", "env/prod"]):
        subprocess.run(["git", *arguments], check=True, capture_output=True)
    assert roots(project) == ["app", "env/prod"]
    assert roots(project.write(settings('exclude = ["env/"]'))) == ["app"]


def test_init_finds_the_workspaces_that_several_roots_look_up(project):
    by_workspace = "{ dev = false, prod = true }[terraform.workspace]"
    project.write(root("a", by_workspace) + root("b", by_workspace)).run("init")
    assert errors(project.check()) == [("a", "prod"), ("b", "prod")]


def test_init_makes_no_environment_of_a_shared_file_a_sample_or_a_backend(project):
    others = "".join(f"-- app/{name}.tfvars --\n" for name in ("envs/prod", "envs/prod.backend", "example"))
    files = "-- app/envs/common.tfvars --\nby_id = true\n-- app/envs/dev.tfvars --\nby_id = false\n"
    project.write(root("app", "var.by_id") + others + files).run("init")
    assert errors(project.check()) == [("app", "prod")]
    assert (project.folder / ".tfkeys.toml").read_text().count("[environments.") == 1
