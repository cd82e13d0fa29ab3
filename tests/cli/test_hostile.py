"""A repository that means harm. Everything that it reaches for is a scratch file of the test's own."""

import json
import os
import re
import sys

import pytest

from cli.samples import FAILS

SECRET = "hunter2"
FORMATS = ["text", "json", "sarif", "github"]

# Would print whatever `keys` gives, as the key of a module instance.
LEAK = """\
module "m" {{
  source   = "./m"
  for_each = toset({keys})
}}
-- m/main.tf --
"""


def everything_printed(project, *arguments):
    results = [project.run("check", "--format", name, *arguments) for name in FORMATS]
    assert "internal error" not in results[0].err
    return "".join(result.out + result.err for result in results)


@pytest.fixture
def outside(project):
    folder = project.folder.parent / "outside"
    folder.mkdir()
    for name in ("secret.txt", "environment", f"{SECRET}.txt"):
        (folder / name).write_text(SECRET)
    (folder / "main.tf").write_text(FAILS.replace("copy", SECRET))
    os.symlink(folder, "link")
    return folder


def test_a_file_inside_the_repository_is_read(project):
    project.write(LEAK.format(keys='[file("name.txt")]') + f"{FAILS}-- name.txt --\n{SECRET}")
    assert SECRET in everything_printed(project)


@pytest.mark.parametrize(
    "keys",
    [
        '[file("../outside/secret.txt")]',
        '[file("OUTSIDE/secret.txt")]',
        '[file("link/secret.txt")]',
        '[file("~/secret.txt")]',
        '[templatefile("link/secret.txt", {})]',
        'fileset("../outside", "h*")',
        'fileset(".", "../outside/h*")',
        'fileset(".", "link/h*")',
        '[file(".git/config")]',
        '[file("terraform.tfstate")]',
        '[file("pipe")]',
        "[terraform.workspace]",
    ],
)
def test_files_out_of_reach_are_opaque(project, outside, monkeypatch, keys):
    monkeypatch.setenv("HOME", str(outside))
    os.mkfifo("pipe")
    os.symlink(outside, ".terraform")
    project.write(f"-- .git/config --\n{SECRET}\n-- terraform.tfstate --\n{SECRET}\n")
    project.write(LEAK.format(keys=keys.replace("OUTSIDE", str(outside))) + FAILS)
    assert SECRET not in everything_printed(project)


@pytest.mark.parametrize("source", ["../outside", "./link", "example/m/null"])
def test_modules_out_of_reach_are_not_analysed(project, outside, source):
    manifest = json.dumps({"Modules": [{"Key": "m", "Dir": str(outside)}]})
    project.write(f'module "m" {{\n  source = "{source}"\n}}\n-- .terraform/modules/modules.json --\n{manifest}')
    assert project.check().found == ["main.tf:1 information not-analysed"]


@pytest.mark.parametrize("name", ["linked.tf", "terraform.tfvars", ".tfkeys.toml"])
def test_a_link_out_of_the_repository_is_not_followed(project, outside, name):
    project.write("# Nothing.\n")
    os.symlink(outside / "secret.txt", name)
    printed = everything_printed(project)
    assert "it is a link to somewhere outside" in printed
    assert SECRET not in printed


@pytest.mark.parametrize("key", ["provider-schemas", "environments.dev.var-files"])
def test_settings_cannot_name_files_outside(project, outside, key):
    result = project.write(f'{FAILS}-- .tfkeys.toml --\n{key} = ["../outside/secret.txt"]\n').check()
    assert result.status == 2
    assert "which is outside the repository" in result.err


def test_nothing_is_run_fetched_or_written(project):
    project.write(f"""{FAILS}
data "external" "x" {{
  program = ["touch", "ran"]
}}
resource "terraform_data" "y" {{
  count = length(data.external.x.result) + length(yamldecode("!!python/object/apply:os.mkdir [ran]"))
  provisioner "local-exec" {{
    command = "touch ran"
  }}
}}
module "m" {{
  source = "git::https://example.invalid/m.git"
}}
-- terragrunt.hcl --
terraform {{
  source = run_cmd("touch", "ran")
}}
""")
    before, events, watching = sorted(project.folder.rglob("*")), [], [True]
    outward = ("subprocess.", "socket.", "os.system", "os.exec", "os.posix_spawn")
    sys.addaudithook(lambda event, _: events.append(event) if watching and event.startswith(outward) else None)
    try:
        assert project.check().status == 1
        assert project.run("inputs", ".").status == 0
    finally:
        watching.clear()
    assert (events, sorted(project.folder.rglob("*"))) == ([], before)


SENSITIVE = """\
variable "token" {
  sensitive = true
}
resource "terraform_data" "a" {
  for_each = toset([var.token])
}
resource "terraform_data" "b" {
  count = tonumber(var.token)
}
resource "terraform_data" "c" {
  count = var.token
}
"""


@pytest.mark.parametrize(
    "tfvars",
    [
        f'token = "{SECRET}"',
        f'token = "{SECRET}',
        f"token = {SECRET} x",
        f"token = <<E\n{SECRET} ${{ ) }}\nE\n",
        SECRET,
    ],
)
def test_a_var_files_values_are_never_printed(project, tfvars):
    project.write(f"{SENSITIVE}-- terraform.tfvars --\n{tfvars}")
    assert SECRET not in everything_printed(project)


def test_secrets_from_the_command_line_and_the_source_are_never_printed(project):
    project.write(SENSITIVE + f'resource "terraform_data" "d" {{\n  for_each = toset([sensitive("{SECRET}")])\n}}\n')
    project.write(f'-- broken.tf --\nvariable "key" {{\n  sensitive = true\n  default = "{SECRET}\n}}\n')
    assert SECRET not in everything_printed(project, "--var", f"token={SECRET}")


@pytest.mark.parametrize("end", ["]}", "],}"])
def test_state_is_never_printed(project, end):
    instance = json.dumps({"attributes": {"id": SECRET}})
    resource = f'{{"mode": "managed", "type": "terraform_data", "name": "source", "instances": [{instance}]}}'
    project.write(LEAK.format(keys="[terraform_data.source.id]") + FAILS)
    project.write(f'-- source.tf --\n{FAILS}-- s.json --\n{{"version": 4, "resources": [{resource}{end}')
    assert SECRET not in everything_printed(project, "--state", "s.json")


def test_a_key_that_the_code_gives_is_printed_on_top_of_a_state(project):
    project.write(LEAK.format(keys='["web"]') + FAILS + '-- s.json --\n{"version": 4, "resources": []}')
    (found,) = project.check("--state", "s.json").json["diagnostics"]
    assert found["address"] == 'module.m["web"].terraform_data.copy'


@pytest.mark.parametrize("command", [["check", "--format", name] for name in FORMATS] + [["inputs", "--all"]])
def test_escapes_and_workflow_commands_stay_text(project, command):
    folder = "\x1b[2J\n::stop-commands::x ##[error]"
    keys = '["\\u001b]0;title\\u0007\\n::add-mask::x\\r##[error]"]'
    os.makedirs(f"{folder}/m")
    (project.folder / folder / "main.tf").write_text(LEAK.format(keys=keys).partition("--")[0])
    (project.folder / folder / "m/main.tf").write_text(
        'variable "a" {\n  default = "a"\n}\n' + FAILS.replace(".id])", ".id, var.a]) # \x1b[31m\x9b\u202e\r::debug::x")
    )
    result = project.run(*command, f"{folder}/m" if command[0] == "inputs" else folder)
    printed = result.out + result.err
    assert "stop-commands" in printed
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|##\[|^\s*::(?!error file=)", printed, re.MULTILINE)
