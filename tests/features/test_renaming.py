"""In these fixtures, NAME is written wherever the rename must change the name, and `old` wherever it must not."""

import json
import re
import textwrap

import pytest

from history import commit
from tfkeys.features.analysis import Analysis, Recipe
from tfkeys.features.data import Assignment, InputError, Options
from tfkeys.features.renaming import renamable_name, rename


class Repository:
    def __init__(self, folder):
        self.folder, self.options = folder, Options()

    def lay_out(self, fixture, name="old", newline="\n"):
        first, *rest = re.split(r"^-- (.+) --\n", textwrap.dedent(fixture).lstrip("\n"), flags=re.MULTILINE)
        self.templates = ({"main.tf": first} if first else {}) | dict(zip(rest[::2], rest[1::2], strict=True))
        self.templates = {path: text.replace("\n", newline) for path, text in self.templates.items()}
        for path, text in self.templates.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(text.replace("NAME", name).encode())

    def analysis(self):
        return Analysis(Recipe([str(self.folder)], self.options))

    def text(self, path="main.tf"):
        return (self.folder / path).read_bytes().decode()

    def rename(self, needle, name="new", path="main.tf"):
        """Rename at the last character of `needle`, and save."""
        found = rename(self.analysis(), str(self.folder / path), self.text(path).index(needle) + len(needle) - 1, name)
        for edited, text in found.texts.items():
            (self.folder / edited).write_bytes(text.encode())
        return found

    def moves(self, path="main.tf"):
        return re.findall(r"from = terraform_data\.(\S+)\s+to += terraform_data\.(\S+)", self.text(path))


@pytest.fixture
def repository(tmp_path):
    commit(tmp_path, "# Empty.\n")
    (tmp_path / "main.tf").unlink()
    return Repository(tmp_path.resolve())


RENAMES = {
    "a resource": """
        resource "terraform_data" "NAME" {
          count = 1
        }
        # terraform_data.old is mentioned in a comment.
        resource "terraform_data" "old_too" {
          input      = <<-END
            terraform_data.old is text, and so is $${terraform_data.old}: ${terraform_data.NAME[0].id}
          END
          depends_on = [terraform_data.NAME]
          lifecycle {
            replace_triggered_by = [terraform_data.NAME[0].id]
          }
        }
        data "terraform_data" "old" {}
        import {
          to = terraform_data.NAME[0]
          id = "old"
        }
        -- other.tf --
        locals {
          old      = [for terraform_data in [{ old = 1 }] : terraform_data.old]
          é_before = "é🙂 ${terraform_data.NAME[*].id[0]}"
        }
        -- main_override.tf --
        resource "terraform_data" "NAME" {
          input = 1
        }
        -- tests/main.tftest.hcl --
        override_resource {
          target = terraform_data.NAME
        }
        run "a" {
          assert {
            condition     = length(terraform_data.NAME) == 1
            error_message = "terraform_data.old"
          }
        }
    """,
    "a data source": """
        data "aws_region" "NAME" {}
        resource "aws_region" "old" {}
        output "a" {
          value = [data.aws_region.NAME.name, aws_region.old.id]
        }
    """,
    "a local": """
        locals {
          NAME = "a"
          map  = { old = local.NAME, (local.NAME) = local["NAME"] }
        }
        provider "aws" {
          region = local.NAME
        }
        resource "terraform_data" "a" {
          for_each = local.map
          input    = local.NAME
        }
        import {
          to = terraform_data.a[local.NAME]
          id = local.map.old
        }
        -- a_override.tf --
        resource "terraform_data" "a" {
          input = "${local.NAME}!"
        }
    """,
    "a root's variable": """
        variable "NAME" {
          default = "a"
          validation {
            condition     = var.NAME != ""
            error_message = "var.old is empty."
          }
        }
        variable "other" {
          default = {}
        }
        -- terraform.tfvars --
        NAME = "b"

        other = { old = 1 }
        -- envs/prod.tfvars.json --
        {"other": {"old": 1}, "NAME": "c"}
        -- envs/not-listed.tfvars --
        NAME = "d"
        -- .tfkeys.toml --
        [environments.prod]
        var-files = ["envs/prod.tfvars.json"]
        [environments.old]
        variables = { NAME = "e" }
        [environments.piped]
        outside-variables = ["other", "NAME"]
        -- main.tftest.hcl --
        variables {
          NAME = "f"
        }
        run "a" {
          variables {
            NAME = ""
          }
          expect_failures = [var.NAME]
        }
    """,
    "a module's variable": """
        -- modules/m/main.tf --
        variable "NAME" {
          default = 1
        }
        output "old" {
          value = var.NAME
        }
        -- a/main.tf --
        variable "old" {}
        module "m" {
          source = "../modules/m"

          NAME = var.old
        }
        -- b/main.tf --
        module "unused" {
          source = "../modules/m"
          count  = 0

          NAME = 2
        }
    """,
    "a variable that Terragrunt sets": """
        -- modules/m/main.tf --
        variable "NAME" {
          type = number
        }
        -- root.hcl --
        inputs = {
          NAME = 1
        }
        -- live/a/terragrunt.hcl --
        include "root" {
          path = find_in_parent_folders("root.hcl")
        }
        terraform {
          source = "../../modules/m"
        }
        -- live/b/terragrunt.hcl --
        locals {
          old = 2

          common = { "NAME" = local.old }
        }
        terraform {
          source = "../../modules/m"
        }
        inputs = merge(local.common, {})
    """,
    "an output": """
        module "one" {
          source = "./m"
        }
        module "many" {
          source   = "./m"
          for_each = toset(["old"])
        }
        output "old" {
          value = [try(module.one.NAME, 0), module.many["old"].NAME, [for m in module.many : m.NAME]]
        }
        -- m/main.tf --
        output "NAME" {
          value = 1
        }
        -- main.tftest.hcl --
        override_module {
          target  = module.one
          outputs = { NAME = 2 }
        }
        run "setup" {
          module {
            source = "./m"
          }
          assert {
            condition     = output.NAME == 1
            error_message = "No."
          }
        }
        run "a" {
          assert {
            condition     = module.one.NAME == run.setup.NAME && output.old != null
            error_message = "No."
          }
        }
    """,
    "a call": """
        module "NAME" {
          source = "./m"
        }
        output "a" {
          value = module.NAME.old
        }
        removed {
          from = module.NAME.terraform_data.gone
          lifecycle {
            destroy = false
          }
        }
        moved {
          from = terraform_data.earlier
          to   = module.old.terraform_data.a
        }
        -- m/main.tf --
        resource "terraform_data" "a" {}
        output "old" {
          value = terraform_data.a.id
        }
    """,
    "a resource of a module that its caller imports into": """
        module "m" {
          source = "./m"
        }
        import {
          to = module.m.terraform_data.NAME
          id = "a"
        }
        -- m/main.tf --
        resource "terraform_data" "NAME" {}
    """,
}
MOVED = {
    "a resource": ("main.tf", "terraform_data.%s"),
    "a call": ("main.tf", "module.%s"),
    "a resource of a module that its caller imports into": ("m/main.tf", "terraform_data.%s"),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("case", RENAMES)
def test_every_use_is_renamed_from_any_of_them(repository, case, newline):
    repository.lay_out(RENAMES[case], newline=newline)
    expected = {path: text.replace("NAME", "new") for path, text in repository.templates.items() if "NAME" in text}
    if case in MOVED:
        home, address = MOVED[case]
        block = f"\nmoved {{\n  from = {address % 'old'}\n  to   = {address % 'new'}\n}}\n"
        expected[home] += block.replace("\n", newline)
    analysis = repository.analysis()
    for path, template in repository.templates.items():
        for before, use in enumerate(re.finditer("NAME", template) if not path.endswith(".toml") else ()):
            offset = use.start() - before
            assert renamable_name(analysis, str(repository.folder / path), offset) == (offset, offset + 3), (
                path,
                before,
            )
            texts = rename(analysis, str(repository.folder / path), offset, "new").texts
            assert texts == {str(repository.folder / name): text for name, text in expected.items()}


def test_the_cursor_may_be_on_the_prefix_and_alignment_is_kept(repository):
    repository.lay_out("locals {\n  old   = 1\n  other = local.old\n}\n")
    repository.rename("= local", "much_longer")
    assert repository.text() == "locals {\n  much_longer = 1\n  other       = local.much_longer\n}\n"


RESOURCE = 'resource "terraform_data" "a" { count = 1 }\n'
EARLIER = "\nmoved {\n  from = terraform_data.first\n  to   = terraform_data.a\n}\n"


@pytest.mark.parametrize("history", ["", EARLIER])
def test_renaming_again_updates_the_block_and_renaming_back_removes_it(repository, history):
    commit(repository.folder, RESOURCE + history)
    earlier = repository.moves()
    repository.rename('"a', "b")
    repository.rename('"b', "c")
    assert repository.moves() == [*earlier, ("a", "c")]
    repository.rename('"c', "a")
    assert repository.text() == RESOURCE + history


def test_a_committed_block_may_have_been_applied_so_it_is_reversed_and_never_dropped(repository):
    commit(repository.folder, RESOURCE + EARLIER)
    repository.rename('"a', "first")
    assert repository.moves() == [("a", "first")]
    repository.rename('"first', "a")
    assert repository.text() == RESOURCE + EARLIER


def test_an_old_block_stays_in_a_folder_that_was_moved_since_the_commit(repository):
    repository.lay_out(f"-- live/main.tf --\n{RESOURCE}{EARLIER}")
    repository.rename('"a', "b", "live/main.tf")
    assert repository.moves("live/main.tf") == [("first", "a"), ("a", "b")]


@pytest.mark.parametrize(("name", "moves"), [("c", [("a", "b"), ("b", "c")]), ("a", [("b", "a")])])
def test_a_rename_that_was_applied_before_a_commit_is_followed(repository, name, moves):
    commit(repository.folder, RESOURCE)
    repository.rename('"a', "b")
    applied = {"mode": "managed", "type": "terraform_data", "name": "b", "instances": [{"attributes": {"id": "1"}}]}
    (repository.folder / "terraform.tfstate").write_text(json.dumps({"version": 4, "resources": [applied]}))
    repository.rename('"b', name)
    assert repository.moves() == moves


BACKEND = 'terraform {\n  backend "http" {}\n}\n'


@pytest.mark.parametrize(("name", "moves"), [("c", [("a", "b"), ("b", "c")]), ("a", [("b", "a")])])
def test_a_saved_rename_may_have_been_applied_to_a_backend_so_it_is_followed(repository, name, moves):
    commit(repository.folder, BACKEND + RESOURCE)
    repository.rename('"a', "b")
    repository.rename('"b', name)
    assert repository.moves() == moves


def test_a_rename_that_was_never_saved_is_in_no_backend_so_its_block_is_updated(repository):
    commit(repository.folder, BACKEND + RESOURCE)
    analysis, path = repository.analysis(), str(repository.folder / "main.tf")
    text = repository.text()
    for old, new in ("ab", "bc"):
        text = rename(analysis, path, text.index(f'"{old}"') + 1, new).texts[path]
        analysis.set_buffer(path, text)
    assert re.findall(r"terraform_data\.(\w+)", text) == ["a", "c"]


def test_outside_a_repository_the_blocks_form_a_chain(tmp_path):
    repository = Repository(tmp_path.resolve())
    repository.lay_out(RESOURCE + "-- moved.tf --\n")
    repository.rename('"a', "b")
    repository.rename('"b', "c")
    assert repository.moves("moved.tf") == [("a", "b"), ("b", "c")]


VARIABLE = 'variable "old" {\n  default = 1\n}\n'
OLD = 'resource "terraform_data" "old" {}\n'
CALL = 'module "m" {\n  source = "./m"\n}\n'
OUTPUT = '-- m/main.tf --\noutput "old" {\n  value = 1\n}\n'
SHARED = '-- .tfkeys.toml --\n[environments.prod]\nvar-files = ["prod.tfvars"]\n-- prod.tfvars --\nold = 2\n'
GENERATED = """-- terragrunt.hcl --
generate "a" {
  path      = "a.tf"
  if_exists = "overwrite"
  contents  = "locals { a = var.old }"
}
"""
FROM_YAML = '-- terragrunt.hcl --\ninputs = yamldecode(file("inputs.yaml"))\n-- inputs.yaml --\nold: 2\n'


@pytest.mark.parametrize(
    ("fixture", "path", "name", "reason"),
    [
        (OLD, "main.tf", "1st", "not a valid name"),
        (OLD, "main.tf", 'a" {}', "not a valid name"),
        (OLD, "main.tf", "", "not a valid name"),
        (VARIABLE, "main.tf", "count", "reserves"),
        (OLD + RESOURCE, "main.tf", "a", "terraform_data.a is already declared, in .*main.tf:2"),
        (OLD + RESOURCE + EARLIER, "main.tf", "first", "at terraform_data.first, as a moved block in main.tf"),
        (OLD + "removed {\n  from = terraform_data.new\n}\n", "main.tf", "new", "as a removed block"),
        (
            f"{CALL}removed {{\n  from = module.m.terraform_data.new\n}}\n-- m/main.tf --\n{OLD}",
            "m/main.tf",
            "new",
            "has left this module",
        ),
        (
            f"{CALL}{RESOURCE}moved {{\n  from = module.m.terraform_data.new\n  to = terraform_data.a\n}}\n"
            f"-- m/main.tf --\n{OLD}",
            "m/main.tf",
            "new",
            "has left this module",
        ),
        (OLD + 'terraform {\n  required_version = "~> 1.0.0"\n}\n', "main.tf", "new", "only from release 1.1"),
        (OLD + "-- broken.tf --\nlocals {\n  a = (terraform_data.old.id\n", "main.tf", "new", "cannot be read in full"),
        (OLD + '-- a.tf.json --\n{"locals": {"a": "${terraform_data.old.id}"}}', "main.tf", "new", "in a JSON file"),
        (
            OLD + '-- a.tftest.json --\n{"run": {"a": {"x": "${terraform_data.old}"}}}',
            "main.tf",
            "new",
            "a.tftest.json",
        ),
        (f"# Code generated by a tool. DO NOT EDIT.\n{OLD}", "main.tf", "new", "in a generated file"),
        (VARIABLE + "-- terraform.tfvars --\nnew = 2\n", "main.tf", "new", "A value for var.new is already given"),
        (VARIABLE + GENERATED, "main.tf", "new", "would have an error"),
        (VARIABLE + "-- a.tfquery.hcl --\nlocals {\n  a = var.old\n}\n", "main.tf", "new", "does not edit query files"),
        (VARIABLE + FROM_YAML, "main.tf", "new", "It would lose that value"),
        (
            f"-- a/main.tf --\n{VARIABLE}-- b/main.tf --\n{VARIABLE}{SHARED}",
            "a/main.tf",
            "new",
            "reads an edited file too",
        ),
        (f'{CALL}output "all" {{\n  value = module.m\n}}\n{OUTPUT}', "m/main.tf", "new", "hands on all the outputs"),
        ('locals {\n  a = "old"\n}\n', "main.tf", "new", "Put the cursor on"),
    ],
)
def test_a_rename_is_refused_with_the_reason(repository, fixture, path, name, reason):
    repository.lay_out(fixture)
    with pytest.raises(InputError, match=reason):
        repository.rename('"old', name, path)


def test_a_variable_that_the_editors_settings_give_is_not_renamed(repository, monkeypatch):
    monkeypatch.chdir(repository.folder)
    repository.lay_out(VARIABLE)
    repository.options = Options(inputs=(Assignment("old", "2"),))
    with pytest.raises(InputError, match=r"In the root module, var.old gets its value"):
        repository.rename('"old')


def test_a_resource_in_a_file_that_another_root_links_to_is_not_renamed(repository):
    repository.lay_out(f"-- a/shared.tf --\n{OLD}-- b/main.tf --\n")
    (repository.folder / "b/shared.tf").symlink_to("../a/shared.tf")
    with pytest.raises(InputError, match="shares a file"):
        repository.rename('"old', path="a/shared.tf")


def test_the_verification_catches_a_use_that_was_missed(repository, monkeypatch):
    reader = 'resource "terraform_data" "a" {\n  input = try(module.m.old, 0)\n}\n'
    repository.lay_out(CALL + reader + OUTPUT)
    monkeypatch.setattr("tfkeys.refactor.rename.symbols.mentions_of", lambda *_: [])
    with pytest.raises(InputError, match=r"would change input of terraform_data.a"):
        repository.rename('"old', path="m/main.tf")
    with pytest.raises(InputError, match=r"terraform_data.a would have an error"):
        repository.rename('"m')
    repository.lay_out(f'module "m" {{\n  source = "./m"\n  old = 2\n}}\n-- m/main.tf --\n{VARIABLE}')
    with pytest.raises(InputError, match=r"module\.m"):
        repository.rename('"old', path="m/main.tf")


@pytest.mark.parametrize(
    ("fixture", "path", "warning"),
    [
        (VARIABLE, "main.tf", "TF_VAR_old"),
        (
            f"{OUTPUT}-- b/main.tf --\nlocals {{\n  a = data.terraform_remote_state.m.outputs.old\n}}\n",
            "m/main.tf",
            "b/main.tf",
        ),
        (f"-- modules/m/main.tf --\n{VARIABLE}", "modules/m/main.tf", "Other repositories may use var.old"),
        (CALL + OUTPUT, "m/main.tf", None),
        (OLD, "main.tf", None),
    ],
)
def test_a_name_that_others_may_depend_on_needs_confirmation(repository, fixture, path, warning):
    repository.lay_out(fixture)
    found = repository.rename('"old', path=path)
    assert warning in found.warning if warning else not found.warning
