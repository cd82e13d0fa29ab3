"""What the editor says of the edits since the last commit."""

import os

import pytest

from history import commit
from support import write
from tfkeys.cli.arguments import open_analysis
from tfkeys.deployments.options import Options
from tfkeys.features.uncommitted import LastCommit

NETWORK = """\
locals {
  unrelated = "a"
  range     = "10.0.0.0/16"
}
resource "aws_vpc" "main" {
  tags       = { Name = "main" }
  cidr_block = RANGE
}
resource "aws_subnet" "private" {
  for_each   = { web = "10.0.1.0/24" }
  vpc_id     = aws_vpc.main.id
  cidr_block = each.value
  tags       = { Name = each.key }
}
resource "terraform_data" "inventory" {
  input = values(aws_subnet.private)[*].id
}
"""
WRITTEN, THROUGH_A_LOCAL = NETWORK.replace("RANGE", '"10.1.0.0/16"'), NETWORK.replace("RANGE", "local.range")


def warnings_after(folder, before, *replacements):
    commit(folder, before)
    for old, new in replacements:
        assert old in before
        before = before.replace(old, new)
    write(folder, before)
    last_commit = LastCommit(open_analysis([str(folder)], Options()), str(folder))
    last_commit.read()
    found = last_commit.warnings(str(folder))
    return [(f"{os.path.basename(it.blame.path)}:{it.blame.line}", it.code, it.message) for it in found]


def test_a_replacement_is_marked_on_its_argument_and_names_what_goes_with_it(tmp_path):
    message = (
        "This edit would replace aws_vpc.main, because its cidr_block changes. "
        'That also replaces aws_subnet.private["web"]. That also updates terraform_data.inventory.'
    )
    assert warnings_after(tmp_path, WRITTEN, ("10.1.", "10.2.")) == [("main.tf:7", "replaced-instance", message)]


CALL = 'module "m" {\n  source = "./m"\n  size   = "s"\n  name   = "a"\n}\n-- m/main.tf --\nvariable "size" {}\n'
USER = 'variable "name" {}\nresource "terraform_data" "user" {\n  triggers_replace = var.name\n}\n'


@pytest.mark.parametrize(
    ("before", "edits", "place"),
    [
        (THROUGH_A_LOCAL, [("10.0.0.0/16", "10.0.0.0/17"), ('"a"', '"b"')], "main.tf:3"),
        (CALL + USER, [('"a"', '"b"'), ('"s"', '"m"')], "main.tf:4"),
        (USER + '-- terraform.tfvars --\n\nname = "a"\n', [('"a"', '"b"')], "terraform.tfvars:2"),
    ],
)
def test_the_warning_is_on_the_line_that_was_edited(tmp_path, before, edits, place):
    assert [found[:2] for found in warnings_after(tmp_path, before, *edits)] == [(place, "replaced-instance")]


@pytest.mark.parametrize(
    ("before", "edit"),
    [(WRITTEN, ('"main" }', '"other" }')), (USER, ("var.name\n", "lower(var.name)\n"))],
)
def test_an_update_or_a_replacement_that_is_not_certain_gets_no_warning(tmp_path, before, edit):
    assert warnings_after(tmp_path, before, edit) == []


@pytest.mark.parametrize(
    ("edits", "line", "words"),
    [
        ([("web =", "front =")], 9, 'create it again as aws_subnet.private["front"]'),
        ([("web =", "front ="), ("10.0.1.", "10.0.2.")], 9, 'create aws_subnet.private["front"] in its place'),
        ([('"aws_vpc" "main"', '"aws_vpc" "a"'), ("vpc.main", "vpc.a"), ("10.1.", "10.2.")], 5, "create aws_vpc.a in"),
    ],
)
def test_a_key_change_or_a_rename_is_marked_once_although_an_argument_changes_too(tmp_path, edits, line, words):
    ((place, code, message),) = warnings_after(tmp_path, WRITTEN, *edits)
    assert (place, code, words in message) == (f"main.tf:{line}", "recreated-instance", True)


KEYED_BY_IDS = """\
resource "terraform_data" "server" {}
resource "terraform_data" "grant" {
  for_each = toset([terraform_data.server.id])
  input    = each.value
}
# end
"""
STATIC_KEYS = "toset([terraform_data.server.id])", "{ server = terraform_data.server.id }"
MOVED = 'moved {\n  from = terraform_data.grant["0b1c"]\n  to = terraform_data.grant["server"]\n}'


def test_static_keys_in_place_of_ids_are_marked_until_moved_blocks_are_written(tmp_path):
    ((place, code, message),) = warnings_after(tmp_path / "a", KEYED_BY_IDS, STATIC_KEYS)
    assert (place, code, "whose keys are deployed ids" in message) == ("main.tf:2", "recreated-instance", True)
    assert warnings_after(tmp_path / "b", KEYED_BY_IDS, STATIC_KEYS, ("# end", MOVED)) == []
