"""What a unit hands to Terraform. Each expectation is also held against `terragrunt`, where it is on the PATH."""

import json
import shutil
import subprocess
import sys

import pytest

from support import write
from tfkeys.deployments.options import Options
from tfkeys.deployments.repository.units import unit_at
from tfkeys.deployments.workspace import Workspace
from tfkeys.terragrunt.delivery import received
from tfkeys.terragrunt.extra_arguments import ExtraVarFile, UnseenArguments
from tfkeys.terragrunt.sources import SourceKind
from tfkeys.terragrunt.units import UnitName

needs_terragrunt = pytest.mark.skipif(not shutil.which("terragrunt"), reason="terragrunt is not installed")

# Stands in for Terraform, and prints what it was given.
ECHO = f"""#!{sys.executable}
import json, os, sys
if "version" in sys.argv[1]:
    print("Terraform v1.15.5")
if sys.argv[1] == "plan":
    print(json.dumps([os.getcwd(), sys.argv[2:], dict(os.environ)]))
"""

AROUND = """
-- modules/app/main.tf --
-- live/note.txt --
beside the root
-- live/prod/env.hcl --
locals {
  name   = "prod"
  folder = basename(get_terragrunt_dir())
  unit   = basename(get_original_terragrunt_dir())
  below  = path_relative_to_include()
}
inputs = { zones = ["a"] }
-- live/root.hcl --
locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))
}
terraform {
  source = "${path_relative_from_include()}/../modules//app"
}
inputs = { key = path_relative_to_include(), tags = { a = 1, ids = [1] }, note = trimspace(file("note.txt")) }
-- live/more.hcl --
inputs = { tags = { b = 2 }, note = "more" }
-- live/prod/app/terragrunt.values.hcl --
size = 3
-- live/prod/app/sizes.tfvars --
sizes = [1, 2]
"""
ROOT = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n  expose = true\n}\n'
DEPENDS = 'dependency "net" {\n  config_path = "../net"\n}\n'
DEEP = ROOT.replace("expose = true", 'merge_strategy = "deep"')

INPUTS = {
    "text": (
        ROOT + 'inputs = { s = "a", n = 1.50, b = true, set = toset(["b", "a"]), o = { z = "<$${x}>", a = null } }',
        {"s": "a", "n": "1.5", "b": "true", "set": '["a","b"]', "o": '{"a":null,"z":"\\u003c$${x}\\u003e"}'},
    ),
    "inherited": (ROOT, {"key": "prod/app", "note": "beside the root", "tags": '{"a":1,"ids":[1]}'}),
    "shallow": (ROOT + "inputs = { tags = { ids = [2] } }", {"tags": '{"ids":[2]}'}),
    "deep": (DEEP + "inputs = { tags = { ids = [2] }, key = 1 }", {"tags": '{"a":1,"ids":[1,2]}', "key": "1"}),
    "the last include merges first": (
        DEEP + 'include "more" {\n  path = "../../more.hcl"\n}\ninputs = { tags = { c = 3 } }',
        {"tags": '{"a":1,"c":3,"ids":[1]}', "note": "more"},
    ),
    "no_merge": (
        ROOT + 'include "more" {\n  path = "../../more.hcl"\n  merge_strategy = "no_merge"\n}\n',
        {"note": "beside the root"},
    ),
    "a read file has its own folder": (
        ROOT + "inputs = merge(include.root.locals.env.locals, include.root.locals.env.inputs)",
        {"name": "prod", "folder": "prod", "unit": "app", "below": ".", "zones": '["a"]'},
    ),
    "paths": (
        ROOT
        + """inputs = {
          up = path_relative_from_include("root"), parent = basename(get_parent_terragrunt_dir())
          from_top = get_path_from_repo_root(), to_top = get_path_to_repo_root(), top = basename(get_repo_root())
          fallback = find_in_parent_folders("none.hcl", "no"), default = read_terragrunt_config("none.hcl", { a = 1 })
        }""",
        {"up": "../..", "parent": "live", "from_top": "live/prod/app", "to_top": "../../..", "top": "repo"}
        | {"fallback": "no", "default": '{"a":1}'},
    ),
    "values, features and var files": (
        ROOT
        + 'feature "big" {\n  default = true\n}\n'
        + 'inputs = { size = values.size, big = feature.big.value, read = read_tfvars_file("sizes.tfvars") }',
        {"size": "3", "big": "true", "read": '{"sizes":[1,2]}'},
    ),
}


class Repository:
    def __init__(self, folder):
        self.folder = folder
        self.unit_folder = folder / "live/prod/app"
        write(folder, AROUND)
        self.git("init")

    def git(self, *arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        subprocess.run(["git", *identity, *arguments], cwd=self.folder, check=True, capture_output=True)

    def unit(self, text):
        path = self.unit_folder / "terragrunt.hcl"
        path.write_text(text)
        return unit_at(Workspace([str(self.folder)], Options()).snapshot.files, UnitName(str(path)))

    def run_terragrunt(self):
        """The folder, the arguments and the environment with which Terragrunt plans."""
        echo = self.folder.parent / "echo"
        echo.write_text(ECHO)
        echo.chmod(0o755)
        command = ["terragrunt", "run", "--tf-path", echo, "--non-interactive", "--tf-forward-stdout", "--", "plan"]
        return json.loads(subprocess.run(command, cwd=self.unit_folder, check=True, capture_output=True).stdout)


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path.resolve() / "repo")


@pytest.mark.parametrize(("text", "expected"), INPUTS.values(), ids=INPUTS)
def test_inputs_arrive_as_text(repository, text, expected):
    inputs = repository.unit(text).inputs
    assert inputs.others is None
    assert {name: received(inputs.named[name].value, parses_text=False).data for name in expected} == expected


@needs_terragrunt
@pytest.mark.parametrize(("text", "expected"), INPUTS.values(), ids=INPUTS)
def test_terragrunt_sends_the_same_text(repository, text, expected):
    unit = repository.unit(text)
    *_, environment = repository.run_terragrunt()
    assert {name: environment[f"TF_VAR_{name}"] for name in expected} == expected
    assert {name[7:] for name in environment if name.startswith("TF_VAR_")} == set(unit.inputs.named)


@pytest.mark.parametrize(
    "expression",
    [
        "dependency.net.outputs.ids",
        'run_cmd("touch", "ran")',
        'yamldecode(sops_decrypt_file("secrets.yaml")).key',
        'get_env("HOME")',
        "get_aws_account_id()",
        "timestamp()",
        'try(dependency.net.outputs.id, "none")',
        "local.missing",
        "local.loop",
        'read_terragrunt_config("terragrunt.hcl").inputs.x',
        'file("missing.txt")',
    ],
)
def test_what_needs_running_or_fails_is_opaque_and_leaves_the_other_inputs(repository, expression):
    inputs = repository.unit(
        f"{DEPENDS}locals {{\n  loop = local.loop\n}}\ninputs = {{ x = {expression}, y = 1 }}"
    ).inputs
    assert inputs.named["x"].value.is_opaque
    assert inputs.named["y"].value.data == 1
    assert not (repository.unit_folder / "ran").exists()


def test_an_opaque_part_of_a_merge_hides_only_what_it_may_replace(repository):
    inputs = repository.unit(ROOT + DEPENDS + "inputs = merge({ a = 1 }, dependency.net.outputs, { b = 2 })").inputs
    assert inputs.others is not None
    assert {name for name, it in inputs.named.items() if not it.value.is_opaque} == {"b"}


def test_an_autoinclude_replaces_the_units_input_before_a_deep_include_is_merged_in(repository):
    (repository.unit_folder / "terragrunt.autoinclude.hcl").write_text("inputs = { tags = { ids = [3] } }")
    tags = repository.unit(DEEP + "inputs = { tags = { ids = [2] } }").inputs.named["tags"]
    assert received(tags.value, parses_text=False).data == '{"a":1,"ids":[1,3]}'


def test_each_input_knows_the_line_that_sets_it(repository):
    text = ROOT + "locals {\n  shared = {\n    a = 1\n  }\n}\ninputs = merge(local.shared, {\n  b = 2\n})"
    spans = {name: it.place.span for name, it in repository.unit(text).inputs.named.items()}
    assert [text[: spans[name].start].count("\n") + 1 for name in "ab"] == [7, 11]
    assert spans["key"].path.endswith("root.hcl")


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("../../../modules/app", SourceKind.LOCAL),
        ("../../..//modules/app", SourceKind.LOCAL),
        ("../../../modules/app///", SourceKind.LOCAL),
        ("../../../modules//app?ref=ignored", SourceKind.LOCAL),
        ("${get_repo_root()}/modules//app", SourceKind.LOCAL),
        ("${get_path_to_repo_root()}//modules/app", SourceKind.LOCAL),
        ("file://${get_repo_root()}/modules//app", SourceKind.LOCAL),
        ("file::../../../modules//app", SourceKind.LOCAL),
        ("git::../../..//modules/app?ref=v1", SourceKind.PINNED),
        ("git::file://${get_repo_root()}//modules/app?ref=v1", SourceKind.PINNED),
        ("git::https://example.com/a.git//app?ref=v1", SourceKind.NOT_INSTALLED),
        ("git@example.com:a/b.git//app", SourceKind.NOT_INSTALLED),
        ("github.com/a/b//app", SourceKind.NOT_INSTALLED),
        ("tfr:///a/b/aws?version=1.0.0", SourceKind.NOT_INSTALLED),
        ('${run_cmd("pwd")}/app', SourceKind.OPAQUE),
    ],
)
def test_sources(repository, source, kind):
    found = repository.unit(f'terraform {{\n  source = "{source}"\n}}').source
    is_here = kind in (SourceKind.LOCAL, SourceKind.PINNED)
    assert (found.kind, found.folder) == (kind, str(repository.folder / "modules/app") if is_here else None)


@needs_terragrunt
def test_a_download_counts_only_while_the_source_asks_for_its_ref(repository):
    repository.git("add", "modules")
    repository.git("commit", "-m", "first")
    repository.git("tag", "v1")
    text = 'terraform {\n  source = "git::file://${get_repo_root()}//modules/app?ref=v1&depth=1"\n}'
    repository.unit(text)
    folder, *_ = repository.run_terragrunt()
    assert repository.unit(text).source[::2] == (SourceKind.INSTALLED, folder)
    assert repository.unit(text.replace("v1", "v2")).source.kind is SourceKind.PINNED


def extra(label, commands, *lines):
    return f'extra_arguments "{label}" {{\ncommands = {commands}\n' + "".join(f"{it}\n" for it in lines) + "}\n"


EXTRA = (
    extra("a", "get_terraform_commands_that_need_vars()", 'required_var_files = ["b"]', 'arguments = ["-var", "x=1", "-var-file=a"]')
    + extra("b", '["apply"]', 'arguments = ["-var-file=not-for-plan"]')
    + extra("c", '["plan"]', 'optional_var_files = ["sizes.tfvars"]', 'env_vars = { TF_WORKSPACE = "w" }')
)  # fmt: skip


def test_extra_arguments(repository):
    found = repository.unit(ROOT + f"terraform {{\n{EXTRA}}}").extra
    assert [it[0] for it in found.arguments] == ["x", "a", "b", "sizes.tfvars"]
    assert [it.optional for it in found.arguments if isinstance(it, ExtraVarFile)] == [False, False, True]
    assert found.environment["TF_WORKSPACE"][0].data == "w"


@needs_terragrunt
def test_terragrunt_passes_extra_arguments_in_the_same_order(repository):
    repository.unit(ROOT + f"terraform {{\n{EXTRA}}}")
    assert repository.run_terragrunt()[1][:5] == ["-var", "x=1", "-var-file=a", "-var-file=b", "-var-file=sizes.tfvars"]


@pytest.mark.parametrize(
    ("words", "may_set_anything"),
    [
        ('["-lock-timeout=${get_env("T")}"]', False),
        ('["-var", "name=${get_env("T")}"]', False),
        ('["-var-file=${get_env("T")}.tfvars"]', True),
        ('["-var-file", get_env("T")]', True),
        ('[get_env("T")]', True),
        ('split(" ", get_env("T"))', True),
    ],
)
def test_an_opaque_argument_is_read_by_how_it_starts(repository, words, may_set_anything):
    block = extra("a", '["plan"]', f"arguments = {words}")
    arguments = repository.unit(f"terraform {{\n{block}}}").extra.arguments
    assert any(isinstance(it, UnseenArguments) for it in arguments) == may_set_anything
