"""`diff`, `list` and `check --state`, from the command line."""

import json

import pytest

from history import commit, git

COUNTED = """\
locals {
  zones = ["west", "east"]
}
resource "terraform_data" "subnet" {
  count            = length(local.zones)
  triggers_replace = local.zones[count.index]
}
"""
KEYED = COUNTED.replace("count            = length", "for_each         = toset").replace(
    "local.zones[count.index]", "each.key"
)
GRANT = 'resource "terraform_data" "grant" {{\n  for_each = {}\n}}\n'


@pytest.fixture
def deployed(project):
    git(project.folder, "init")
    commit(project.folder, COUNTED)
    return project


def state_with(project, status=None, key=None, **attributes):
    """One instance, terraform_data.a. Each attribute is a value and its type."""
    stored = {name: {"value": value, "type": type_} for name, (value, type_) in attributes.items()}
    instance = {
        "status": status,
        "index_key": key,
        "attributes": {"id": "0b1c", "input": None, "triggers_replace": None, **stored},
    }
    resource = {"mode": "managed", "type": "terraform_data", "name": "a", "instances": [instance]}
    path = project.folder.parent / "state.json"
    path.write_text(json.dumps({"version": 4, "resources": [resource]}))
    return f"--state={path}"


def test_diff_exits_with_1_until_the_blocks_are_written(deployed):
    result = deployed.write(KEYED).run("diff", "--format=json")
    assert (result.status, [(it["action"], it["address"], it["same_as"]) for it in result.json["changes"]]) == (
        1,
        [
            ("destroy", "terraform_data.subnet[0]", 'terraform_data.subnet["west"]'),
            ("destroy", "terraform_data.subnet[1]", 'terraform_data.subnet["east"]'),
            ("create", 'terraform_data.subnet["east"]', None),
            ("create", 'terraform_data.subnet["west"]', None),
        ],
    )
    assert "- destroy terraform_data.subnet[0]" in deployed.run("diff", "--format=markdown").out
    assert deployed.run("diff", "--write-moved").status == 0
    assert (deployed.folder / "moved.tf").read_text().count("moved {") == 2
    assert {it["action"] for it in deployed.run("diff", "--format=json").json["changes"]} == {"move"}


def test_diff_notes_a_shifted_list_and_a_move_that_matches_nothing(deployed):
    typo = "moved {\n  from = terraform_data.subnets\n  to   = terraform_data.other\n}\n"
    result = deployed.write(COUNTED.replace('"west", ', "") + typo).run("diff", "--format=json")
    assert (result.status, [it["kind"] for it in result.json["notes"]]) == (0, ["unmatched-move", "shifted-list"])


def test_a_file_that_does_not_parse_is_not_taken_for_a_deletion(deployed):
    result = deployed.write(KEYED + "resource {").run("diff", "--write-moved")
    assert (result.status, "destroy" in result.out, (deployed.folder / "moved.tf").exists()) == (2, False, False)


def test_list_prints_addresses(deployed):
    assert deployed.write(KEYED).run("list").out.split() == [
        'terraform_data.subnet["east"]',
        'terraform_data.subnet["west"]',
    ]


def test_keys_that_are_not_known_are_listed_once(project):
    first = 'variable "v" {}\nresource "terraform_data" "a" {\n  for_each = var.v\n}\n'
    listed = project.write(first + GRANT.format("terraform_data.a")).run("list", "--format=json").json["instances"]
    assert [(it["address"], it["certain"]) for it in listed] == [
        ("terraform_data.a[*]", False),
        ("terraform_data.grant[*]", False),
    ]


def test_a_state_stays_the_roots_when_all_of_it_moves_into_a_module(project):
    project.write('module "m" { source = "./m" }\n-- m/main.tf --\nresource "terraform_data" "a" {}\n')
    blocks = project.run("diff", "--format=json", state_with(project)).json["moved_blocks"]
    assert [(it["from"], it["to"]) for it in blocks] == [("terraform_data.a", "module.m.terraform_data.a")]


@pytest.mark.parametrize(
    ("argument", "recorded", "blocks"), [("", {}, 0), ('input = "x"', {"input": ("x", "string")}, 1)]
)
def test_a_position_in_a_state_takes_a_key_only_with_a_name(project, argument, recorded, blocks):
    project.write(f'resource "terraform_data" "a" {{\n  for_each = toset(["bob"])\n  {argument}\n}}\n')
    assert (
        len(project.run("diff", "--format=json", state_with(project, key=0, **recorded)).json["moved_blocks"]) == blocks
    )


def test_a_state_that_is_compared_with_nothing_is_a_failure(project):
    calls = "".join(f'-- {root}/main.tf --\nmodule "m" {{ source = "../m" }}\n' for root in ("one", "two"))
    project.write(calls + '-- m/main.tf --\nresource "terraform_data" "a" {}\n')
    result = project.run("diff", state_with(project))
    assert (result.status, "--state WHO=FILE" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("written", "status", "fails"), [('["x"]', None, False), ('tolist(["x"])', None, True), ('["x"]', "tainted", True)]
)
def test_an_origin_that_the_state_shows_to_be_replaced(project, written, status, fails):
    origin = f'resource "terraform_data" "a" {{\n  triggers_replace = {written}\n}}\n'
    project.write(origin + GRANT.format("toset([terraform_data.a.id])"))
    project.run("check", "--write-baseline=accepted.json")
    state = state_with(project, status, triggers_replace=(["x"], ["tuple", ["string"]]))
    assert project.check(state, "--baseline=accepted.json").status == fails


def test_a_set_in_the_state_stays_a_set(project):
    project.write(
        'resource "terraform_data" "a" {\n  input = toset(["x"])\n}\n' + GRANT.format("terraform_data.a.output")
    )
    recorded = ["x"], ["set", "string"]
    assert project.check(state_with(project, input=recorded, output=recorded)).status == 0
