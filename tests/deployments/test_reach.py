import os

import pytest

from deployments.deployed import BACKEND, ENVIRONMENTS, ZONED, call, zoned_state
from support import open_workspace, write
from tfkeys.deployments.names import who_is
from tfkeys.deployments.reach import reached_by

SHARED = f"-- app/main.tf --\n{call('../modules/it')}-- modules/it/main.tf --\n{ZONED}"
UNIT = 'terraform {\n  source = "../modules//it"\n}\n'


@pytest.fixture
def reach(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)

    def reach(fixture, edited="modules/it/main.tf", named=".", **options):
        write(tmp_path, fixture)
        return reached_by(open_workspace(tmp_path / named, **options), [str(tmp_path / edited)])

    return reach


def names(reached):
    assert not reached.obstacles
    return sorted(map(who_is, reached.deployments))


@pytest.mark.parametrize("folder", ["other", "excluded", "ignored", ".hidden"])
def test_every_caller_in_the_repository_is_reached(reach, folder):
    rest = '-- .gitignore --\nignored/\n-- .tfkeys.toml --\nexclude = ["excluded/"]\n-- unrelated/main.tf --\n'
    fixture = f"{SHARED}-- {folder}/main.tf --\n{call('../modules/it')}{rest}"
    assert names(reach(fixture)) == names(reach(fixture, named="app")) == sorted(["app:default", f"{folder}:default"])


def test_a_caller_at_any_depth_but_not_the_modules_between(reach):
    fixture = f"{SHARED}-- modules/outer/main.tf --\n{call('../it')}-- far/main.tf --\n{call('../modules/outer')}"
    assert names(reach(fixture)) == ["app:default", "far:default"]


@pytest.mark.parametrize("sign", [f"-- backend.tf --\n{BACKEND}", f"-- terraform.tfstate --\n{zoned_state('a')}"])
def test_a_deployed_folder_that_its_example_calls_is_reached(reach, sign):
    fixture = f"{ZONED}-- examples/basic/main.tf --\n{call('../..')}{sign}"
    assert names(reach(fixture, "main.tf")) == [".:default", "examples/basic:default"]


def test_a_root_that_links_to_the_file(reach, tmp_path):
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/main.tf").symlink_to("../prod/main.tf")
    assert names(reach(f"-- prod/main.tf --\n{ZONED}", "prod/main.tf", named="prod")) == ["dev:default", "prod:default"]


def test_environments_that_were_not_asked_for(reach):
    assert names(reach(ZONED + ENVIRONMENTS, "main.tf", environments=("prod",))) == [".:prod", ".:staging"]


def test_unselected_var_files(reach):
    files = [
        "app/prod.tfvars",
        "app/envs/qa/terraform.tfvars",
        "vars/eu.tfvars",
        "app/a.auto.tfvars",
        "app/backend-prod.tfvars",
    ]
    fixture = f"-- app/main.tf --\n{ZONED}" + "".join(f'-- {name} --\nzones = ["b"]\n' for name in files)
    fixture += '-- app/other.tfvars --\nbucket = "b"\n-- app/backend.tfvars --\nzones = []\nbucket = "b"\n'
    fixture += "-- vars/stale.tfvars --\nzones = []\nport = 1\n-- vars/web.tfvars --\nzones = []\nport = 1\nhost = 1\n"
    expected = ["backend-prod", "default", "eu", "prod", "qa", "stale", "web"]
    assert names(reach(fixture, "app/main.tf")) == [f"app:{name}" for name in expected]


def test_a_var_file_with_mostly_other_names_counts_unless_it_could_be_another_roots(reach):
    fixture = f"-- app/main.tf --\n{ZONED}-- vars/web.tfvars --\nzones = []\nport = 1\nhost = 1\n"
    assert "app:web" in names(reach(fixture, "app/main.tf"))
    assert "app:web" not in names(reach("-- web/main.tf --\nlocals {}\n", "app/main.tf"))
    assert "app:web" in names(reach("-- vars/eu.tfvars --\nzones = []\n", "app/main.tf"))


@pytest.mark.parametrize(("files", "expected"), [(["dev"], ["default"]), (["dev", "prod"], ["default", "dev", "prod"])])
def test_each_backend_file_is_a_deployment(reach, files, expected):
    fixture = ZONED + BACKEND + "".join(f'-- env/{name}.s3.tfbackend --\nkey = "{name}"\n' for name in files)
    assert names(reach(fixture, "main.tf")) == [f".:{name}" for name in expected]


def test_a_component_of_a_terraform_stack_is_an_obstacle(reach):
    component = '-- stack/a.tfcomponent.hcl --\ncomponent "it" {{\n  source = "../modules/{}"\n}}\n'
    assert not reach(SHARED + component.format("other")).obstacles
    assert "Terraform Stack" in reach(SHARED + component.format("it")).obstacles[0]


def test_a_chosen_var_file_does_not_leak_into_the_other_deployments(tmp_path):
    write(tmp_path, f'{ZONED}-- dev.tfvars --\nzones = ["dev"]\n-- prod.tfvars --\nzones = ["prod"]\n')
    workspace = open_workspace(tmp_path, inputs=(str(tmp_path / "dev.tfvars"),))
    plans = map(workspace.plan, reached_by(workspace, [str(tmp_path / "main.tf")]).deployments)
    assert [next(plan.instances).address.key for plan in plans] == ["dev", "prod"]


@pytest.mark.parametrize(
    ("expression", "workspaces"),
    [
        ('terraform.workspace == "prod"', ["prod"]),
        ('"prod" != local.env', ["prod"]),
        ('contains(["qa", "prod"], lower(terraform.workspace))', ["prod", "qa"]),
        ("local.sizes[terraform.workspace]", ["big", "small"]),
        ("lookup(local.sizes, local.env, 0)", ["big", "small"]),
        ('"${terraform.workspace}-x"', []),
        ('local.sizes["big"] == "prod"', []),
    ],
)
def test_workspaces_that_the_code_names(reach, expression, workspaces):
    fixture = f"locals {{\n  env = terraform.workspace\n  sizes = {{ big = 2, small = 1 }}\n  it = {expression}\n}}\n"
    assert sorted(it.workspace for it in reach(fixture, "main.tf").deployments if it.workspace) == workspaces


def test_workspaces_that_have_a_local_state(reach):
    fixture = f"{ZONED}-- terraform.tfstate.d/blue/terraform.tfstate --\n{zoned_state('a')}"
    assert [it.workspace for it in reach(fixture, "main.tf").deployments] == [None, "blue"]


@pytest.mark.parametrize("unit", [UNIT, 'terraform {\n  source = run_cmd("where")\n}\n'], ids=["local", "opaque"])
def test_a_terragrunt_unit_even_if_it_is_ignored(reach, unit):
    assert "live" in names(reach(f"{SHARED}-- live/terragrunt.hcl --\n{unit}-- .gitignore --\nlive/\n"))


@pytest.mark.parametrize(("folder", "is_reached"), [("modules/it", True), ("modules/other", False)])
def test_a_unit_may_fetch_this_very_repository(reach, folder, is_reached):
    unit = f'terraform {{\n  source = "git::https://example.com/infra.git//{folder}?ref=main"\n}}\n'
    assert ("live" in names(reach(f"{SHARED}-- live/terragrunt.hcl --\n{unit}"))) == is_reached


GENERATES_BY_SCRIPT = 'generate "a" {\n  path = "a.tf"\n  if_exists = "skip"\n  contents = run_cmd("a")\n}\n'


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (f"-- other/main.tf --\n{call('../modules/it')}locals {{\n", "other/main.tf uses the edited code"),
        ('-- other/main.tf --\nmodule "it" {\n  source = "../modules/${var.kind}"\n}\n', "has a computed source"),
        (f"-- other/main.tf --\n{call('../modules/it')}-- other/.tfkeys.toml --\nengin = 1\n", "unknown key"),
        (f"-- live/terragrunt.hcl --\n{UNIT}{GENERATES_BY_SCRIPT}", "may run other code"),
        (f"-- live/common.hcl --\n{UNIT}", "cannot tell which units run it"),
    ],
    ids=["broken", "computed", "settings", "generated", "unresolved"],
)
def test_what_cannot_be_verified_is_an_obstacle(reach, files, reason):
    assert [reason in it for it in reach(SHARED + files).obstacles] == [True]


def test_a_hard_link_is_an_obstacle(reach, tmp_path):
    write(tmp_path, f"{SHARED}-- twin/other.tf --\n")
    os.link(tmp_path / "modules/it/main.tf", tmp_path / "twin/main.tf")
    assert reach("").obstacles == ["twin/main.tf is a hard link to modules/it/main.tf; make it a symlink"]


def run_block(condition, zones='["x"]', more=""):
    asserted = f'  assert {{\n    condition = {condition}\n    error_message = "no"\n  }}\n'
    return f'run "one" {{\n{more}  variables {{\n    zones = {zones}\n  }}\n{asserted}}}\n'


@pytest.mark.parametrize(
    ("path", "more"),
    [
        ("modules/it/tests/a.tftest.hcl", ""),
        ("modules/it/a.tftest.hcl", ""),
        ("suite/tests/a.tftest.hcl", '  module {\n    source = "../modules/it"\n  }\n'),
    ],
)
def test_a_test_run_is_a_deployment(reach, path, more):
    reached = reach(
        f"{SHARED}-- suite/main.tf --\n-- {path} --\n{run_block('length(terraform_data.route) == 1', more=more)}"
    )
    assert (names(reached), reached.tests) == (["app:default", f"modules/it:{path}, run one"], [])


@pytest.mark.parametrize(
    "run",
    [
        run_block('terraform_data.route["x"].input != ""'),
        run_block("true", zones="run.setup.zones"),
        run_block("true", more='  override_resource {\n    target = terraform_data.route["x"]\n  }\n'),
    ],
)
def test_a_test_that_verification_does_not_cover_is_named(reach, tmp_path, run):
    reached = reach(f"{SHARED}-- modules/it/a.tftest.hcl --\n{run}")
    assert reached.tests == [str(tmp_path / "modules/it/a.tftest.hcl")]
    assert "modules/it:modules/it/a.tftest.hcl, run one" in names(reached)
