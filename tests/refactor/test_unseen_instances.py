"""Instances that exist in production, though the inputs that tfkeys has do not give them."""

import pytest

from support import state_files
from tfkeys.deployments.options import Pulled, StateOptions, Who

BACKEND = 'terraform {\n  backend "s3" {}\n}\n'
ORIGIN = 'resource "terraform_data" "a" {}\n'
ID = "terraform_data.a.id"
SITE = f'{ORIGIN}resource "terraform_data" "it" {{\n  for_each = toset([{ID}])\n  input = "${{each.value}}"\n}}\n'
DEPLOYED = {("", "terraform_data", "a", None): {"id": "x"}, ("", "terraform_data", "it", "x"): {"id": "y"}}
MODULE = """\
-- m/main.tf --
variable "ids" {
  type    = list(string)
  default = []
}
resource "terraform_data" "it" {
  for_each = toset(var.ids)
  input    = each.value
}
"""


def call(*arguments, source="../m"):
    return f'module "m" {{\n  source = "{source}"\n  ' + "\n  ".join(arguments) + "\n}\n"


def with_second_root(default, *arguments, more=BACKEND):
    second = f'variable "env" {{\n  default = {default}\n}}\n{ORIGIN}{call(*arguments)}{more}'
    return f"-- app/main.tf --\n{ORIGIN}{call(f'ids = [{ID}]')}{MODULE}-- live/main.tf --\n{second}"


def reason(fixes):
    assert not any(fix.texts for fix in fixes)
    return fixes[-1].reason


# No input that verification tries makes this true.
IN_PRODUCTION = 'length(var.env) == length("production")'


@pytest.mark.parametrize(
    "arguments",
    [
        [f"count = {IN_PRODUCTION} ? 1 : 0", f"ids = [{ID}]"],
        [f'ids = concat(["fixed"], {IN_PRODUCTION} ? [{ID}] : [])'],
    ],
    ids=["the call", "one element"],
)
def test_what_other_inputs_could_switch_on_needs_the_state(stack, arguments):
    assert "live may be deployed" in reason(stack.fixes(with_second_root('"dev"', *arguments)))


def test_a_caller_whose_keys_stay_needs_no_state(stack):
    assert stack.fixes(with_second_root('"dev"', "ids = [var.env]"))[0].texts


def test_a_state_must_be_accounted_for_though_todays_inputs_move_nothing(stack):
    (stack.folder / "live").mkdir()
    stack.deploy({("module.m", "terraform_data", "it", "other"): {}}, "live/terraform.tfstate")
    assert "these inputs do not give" in reason(stack.fixes(with_second_root('"dev"', "ids = [var.env]", more="")))


def test_a_deployed_folders_own_input_keeps_its_type(stack):
    fixes = stack.fixes(f"{ORIGIN}{call(f'ids = [{ID}]', source='./m')}{MODULE}{BACKEND}")
    assert not any("type    = map" in text for fix in fixes for text in fix.texts.values())


NOT_INSTALLED = ORIGIN + call(f"for_each = toset([{ID}])", "id = each.value", source="example/m/aws")


def test_a_module_that_is_not_installed_has_instances_too(stack):
    assert "may be deployed" in reason(stack.fixes(NOT_INSTALLED + BACKEND))


def test_they_cannot_be_moved_until_it_is_installed(stack):
    stack.deploy({("", "terraform_data", "a", None): {"id": "x"}, ('module.m["x"]', "aws_vpc", "this", None): {}})
    assert "not installed" in reason(stack.fixes(NOT_INSTALLED))


def test_they_are_no_obstacle_while_its_keys_stay(stack):
    stack.deploy(DEPLOYED | {("module.m", "aws_vpc", "this", None): {}})
    assert stack.fixes(SITE + call(source="example/m/aws"))[0].title.endswith("(moves 1 instance)")


NAMED_AFTER_WORKSPACE = SITE.replace('"${', '"${terraform.workspace}-${') + BACKEND


def test_one_state_is_not_enough_for_a_root_that_reads_its_workspace(stack):
    states = state_files(stack.deploy(DEPLOYED, "state.json"))
    fixes = stack.fixes(NAMED_AFTER_WORKSPACE, states=states)
    assert "may be deployed in other workspaces" in reason(fixes)
    assert fixes[-1].needs_state
    no_others = states._replace(not_deployed=(Who(".", str(stack.folder)),))
    assert stack.fixes(NAMED_AFTER_WORKSPACE, states=no_others)[0].title.endswith("(moves 1 instance)")


def test_nor_are_the_states_of_the_workspaces_that_it_happens_to_name(stack):
    naming = 'locals {\n  large = terraform.workspace == "prod"\n}\n'
    named = [(Who(name, str(stack.folder)), stack.deploy(DEPLOYED, f"{name}.json")) for name in ("default", "prod")]
    options = StateOptions(given=tuple(named))
    assert "may be deployed in other workspaces" in reason(stack.fixes(NAMED_AFTER_WORKSPACE + naming, states=options))
    assert stack.fixes(SITE + BACKEND + naming, states=options)[0].texts


@pytest.mark.parametrize(("listed", "is_settled"), [(["default", "blue"], True), (["default"], False)])
def test_a_pull_settles_which_workspaces_there_are_if_it_lists_more_than_default(stack, listed, is_settled):
    pulled = StateOptions(pulled=(Pulled(str(stack.folder.resolve()), {name: {} for name in listed}),))
    assert bool(stack.fixes(NAMED_AFTER_WORKSPACE, states=pulled)[0].texts) == is_settled


def test_a_root_may_be_deployed_by_a_tool_that_supplies_its_backend(stack):
    assert "through Atmos" in reason(stack.fixes(f"{SITE}-- atmos.yaml --\nbase_path: .\n"))


@pytest.mark.parametrize(
    ("type_", "argument", "attribute"), [("terraform_data", "input", "output"), ("local_file", "content", "id")]
)
def test_distinct_stays_where_other_inputs_could_make_two_elements_equal(stack, type_, argument, attribute):
    fixes = stack.fixes(f"""
        variable "second" {{
          default = "two"
        }}
        resource "{type_}" "a" {{
          {argument} = "one"
        }}
        resource "{type_}" "b" {{
          {argument} = var.second
        }}
        resource "terraform_data" "it" {{
          count = length(distinct([{type_}.a.{attribute}, {type_}.b.{attribute}]))
        }}
    """)
    assert all("distinct(" in text for fix in fixes for text in fix.texts.values())
