"""When a data source waits until apply, where the engines differ."""

import pytest

from support import findings_in, open_workspace, write

READ = """
data "terraform_remote_state" "read" {
  backend = "local"
  config  = { path = %s }
}
resource "terraform_data" "site" {
  count = length(data.terraform_remote_state.read.outputs)
}
"""
CALL = """
resource "terraform_data" "new" { count = 1 }
module "child" {
  source     = "./child"
  count      = 1
  depends_on = [%s]
}
"""


def codes(folder, fixture, engine):
    write(folder, fixture)
    return [finding.code for finding in findings_in(open_workspace(folder, engine))]


@pytest.mark.parametrize(
    ("engine", "named", "waits"),
    [
        ("terraform-1.7", "terraform_data.new[0]", True),
        ("terraform-1.5", "terraform_data.new[0]", False),
        ("tofu-1.11", "terraform_data.new[0]", False),
        ("tofu-1.11", "terraform_data.new", True),
    ],
)
def test_a_call_that_depends_on_one_instance(tmp_path, engine, named, waits):
    fixture = CALL % named + "-- child/main.tf --\n" + READ % '"a"'
    assert codes(tmp_path, fixture, engine) == ["unknown-count"] * waits


@pytest.mark.parametrize(
    ("engine", "path", "waits"),
    [
        ("terraform-1.8", "one(module.child[*].path)", True),
        ("terraform-1.8", "module.child[0].path", False),
        ("terraform-1.7", "one(module.child[*].path)", False),
        ("tofu-1.11", "one(module.child[*].path)", False),
    ],
)
def test_a_read_that_refers_to_a_whole_module(tmp_path, engine, path, waits):
    fixture = CALL % "terraform_data.new" + READ % path + '-- child/main.tf --\noutput "path" { value = "a" }\n'
    assert codes(tmp_path, fixture, engine) == ["unknown-count"] * waits
