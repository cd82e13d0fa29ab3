"""A run that could not look at some code says so first, and exits with 3."""

import json

import pytest

from cli.samples import FAILS, PLANS, files
from history import commit, git

REMOTE_CALL = 'module "vpc" {\n  source  = "example/vpc/aws"\n  version = "1.0.0"\n}\n'
COMMANDS = [["check"], ["fix"], ["fix", "--diff"], ["list"]]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_a_module_that_is_not_installed_makes_the_run_incomplete(project, command):
    result = project.write(REMOTE_CALL).run(*command)
    assert result.status == 3
    assert "This run is incomplete" in (result.err or result.out).splitlines()[0]
    assert "tfkeys get" in (result.out + result.err)
    assert project.run(*command, "--allow-incomplete").status == 0


@pytest.mark.parametrize("output", ["text", "github"])
def test_the_report_says_so_before_anything_else(project, output):
    assert "This run is incomplete" in project.write(REMOTE_CALL).run("check", "--format", output).out.splitlines()[0]


def test_sarif_says_so_too(project):
    result = project.write(REMOTE_CALL).run("check", "--format", "sarif")
    assert result.status == 3
    assert "module.vpc was not analysed" in json.dumps(result.json["runs"][0]["invocations"])


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [("", ["--allow-incomplete"]), ("", ["--fail-on", "never"]), ("allow-incomplete = true\n", [])],
)
def test_an_allowed_gap_exits_with_0_and_is_still_incomplete(project, settings, arguments):
    result = project.write(f"{REMOTE_CALL}-- .tfkeys.toml --\n{settings}").check(*arguments)
    assert (result.status, result.json["summary"]["complete"]) == (0, False)


@pytest.mark.parametrize(
    "fixture",
    [
        files(app=PLANS, old=REMOTE_CALL) + '-- .tfkeys.toml --\nexclude = ["old/"]\n',
        f"# tfkeys-ignore: module-not-installed it is private\n{REMOTE_CALL}",
        f'{REMOTE_CALL}-- .tfkeys.toml --\n[rules]\nmodule-not-installed = "off"\n',
        'variable "names" {}\nresource "terraform_data" "each" {\n  for_each = toset(var.names)\n}\n',
    ],
    ids=["excluded", "ignored", "rule off", "undecided for_each"],
)
def test_what_is_no_gap(project, fixture):
    result = project.write(fixture).check()
    assert (result.status, result.json["summary"]["complete"]) == (0, True)


def test_an_error_comes_before_a_gap(project):
    result = project.write(FAILS + REMOTE_CALL).check()
    assert (result.status, result.json["summary"]["complete"]) == (1, False)


@pytest.mark.parametrize("name", ["atmos.yaml", "stack.tm.hcl"])
def test_a_tool_that_tfkeys_does_not_read_is_a_gap_until_it_is_excluded(project, name):
    assert project.write(f"{PLANS}-- {name} --\n\n").check().status == 3
    assert project.write(f'-- .tfkeys.toml --\nexclude = ["{name}"]\n').check().status == 0


@pytest.fixture
def repository(project):
    (project.folder / ".git").rmdir()
    return project


@pytest.mark.parametrize("command", [["check", "--base", "HEAD"], ["diff"]], ids=" ".join)
def test_with_a_base_only_the_gaps_that_the_change_reaches_count(repository, command):
    commit(repository.folder, PLANS + REMOTE_CALL)
    assert repository.write(PLANS + REMOTE_CALL + 'resource "terraform_data" "new" {}\n').run(*command).status == 0
    assert repository.write(PLANS + REMOTE_CALL.replace("1.0.0", "2.0.0")).run(*command).status == 3


def test_diff_never_says_no_changes_about_a_module_that_it_lacks(repository):
    commit(repository.folder, REMOTE_CALL)
    repository.write(REMOTE_CALL.replace("1.0.0", "2.0.0"))
    for output in ("text", "markdown"):
        result = repository.run("diff", "--format", output)
        assert result.status == 3
        assert "No changes" not in result.out and "incomplete" in result.out
    assert repository.run("diff", "--format", "json").json["summary"]["complete"] is False


def test_a_file_in_a_submodule_that_is_not_checked_out_is_not_missing(repository):
    reads = 'output "policy" {\n  value = file("${path.module}/vendor/policy.json")\n}\n'
    assert [found.split()[-1] for found in repository.write(reads).check().found] == ["missing-file"]
    commit(repository.folder, '-- .gitmodules --\n[submodule "vendor"]\n\tpath = vendor\n\turl = ../vendor\n')
    assert repository.check().found == []


def test_a_caller_outside_a_sparse_checkout_withholds_new_keys(repository):
    caller = 'module "shared" {\n  source = "../shared"\n}\n'
    commit(repository.folder, files(dev=caller, prod=caller, shared=FAILS))
    git(repository.folder, "sparse-checkout", "set", "dev", "shared")
    result = repository.run("fix", "--unsafe", "--not-deployed", "dev")
    assert (repository.folder / "shared/main.tf").read_text() == FAILS
    assert "this sparse checkout leaves out a deployment of prod" in result.err


@pytest.mark.parametrize(("submodule", "is_withheld"), [("prod", True), ("vendor", False)])
def test_a_caller_may_be_in_a_submodule_that_is_not_checked_out(project, submodule, is_withheld):
    callers = {
        "dev": 'module "shared" {\n  source = "../shared"\n}\n',
        "other": 'module "x" { source = "../vendor/x" }\n',
    }
    project.write(f'{files(shared=FAILS, **callers)}-- .gitmodules --\n[submodule "it"]\n\tpath = {submodule}\n')
    result = project.run("fix", "--unsafe", "--not-deployed", "dev")
    assert ((project.folder / "shared/main.tf").read_text() == FAILS) == is_withheld
    assert ("git submodule update --init" in result.err) == is_withheld


@pytest.mark.parametrize("name", ["terraform.tfvars", "secrets.tf"])
def test_a_file_that_git_crypt_has_locked_is_a_gap_and_no_error(project, name):
    declaration = 'variable "zones" {\n  default = []\n}\n' if name.endswith(".tfvars") else ""
    project.write(f'{declaration}output "first" {{\n  value = var.zones[0]\n}}\n')
    (project.folder / name).write_bytes(b"\0GITCRYPT\0\xf1\x9c{")
    result = project.check()
    assert (result.status, result.found) == (3, [f"{name}:1 information not-analysed"])
    assert "git-crypt unlock" in result.messages[0]
    assert "encrypted with git-crypt" in project.run("list").err


EXAMPLE = '-- examples/basic/main.tf --\nmodule "this" {\n  source = "../.."\n  by_id  = false\n}\n'
BY_ID = FAILS.replace("[terraform_data.source.id]", '[var.by_id ? terraform_data.source.id : "fixed"]')
BY_ID += 'variable "by_id" {\n  default = true\n}\n'


def test_a_root_with_a_backend_is_checked_although_an_example_calls_it(project):
    assert project.write(BY_ID + EXAMPLE).check().status == 0
    result = project.write(BY_ID + 'terraform {\n  backend "s3" {}\n}\n').check()
    assert (result.status, [root["path"] for root in result.json["roots"]]) == (1, [".", "examples/basic"])


def test_a_module_that_the_user_names_with_its_inputs_is_checked_in_place_of_its_example(project):
    result = project.write(f"{BY_ID}{EXAMPLE}").check("--var", "by_id=true", ".")
    assert (result.status, [root["path"] for root in result.json["roots"]]) == (1, ["."])
