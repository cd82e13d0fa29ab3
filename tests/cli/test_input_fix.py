"""`tfkeys inputs --fix`: a new input beside a fragile one."""

import pytest

from cli.samples import DOWNLOADED
from support import open_workspace

ROLE = """\
variable "create" {
  default = true
}

variable "policy_arns" {
  type    = list(string)
  default = []
}

resource "terraform_data" "attachment" {
  for_each = var.create ? toset(var.policy_arns) : []

  input = each.key
}

output "count" {
  value = length(var.policy_arns)
}
"""

CALLER = """
-- caller/main.tf --
resource "terraform_data" "new" {}
module "m" {
  source = "../m"
  %s
}
"""


def fixed(project, text, name):
    result = project.write(f"-- m/main.tf --\n{text}").run("inputs", "m", "--fix", name)
    assert result.status == 0, result.err
    return (project.folder / "m/main.tf").read_text()


def addresses(project, arguments):
    project.write(CALLER % arguments)
    assert project.check("caller").found == []
    workspace = open_workspace(project.folder)
    plan = workspace.plan(workspace.deployments(str(project.folder / "caller"))[0])
    return sorted(str(it.address).rpartition("terraform_data.")[2] for it in plan.instances if it.address.module)


def test_a_list_gets_a_map_beside_it_and_its_elements_keep_their_keys(project):
    text = fixed(project, ROLE, "policy_arns")
    assert "input = each.value" in text
    assert "value = length(local.all_policy_arns)" in text
    assert "moved" not in text
    both = 'policy_arns = ["old"]\n  policy_arns_by_name = { app = terraform_data.new.id }'
    assert addresses(project, both) == ['attachment["app"]', 'attachment["old"]']
    assert addresses(project, f"{both}\n  create = false") == []


def test_a_list_that_defaults_to_null_may_be_left_out(project):
    text = ROLE.replace("default = []", "default = null").replace("var.create ?", "var.policy_arns != null ?")
    fixed(project, text.partition("output")[0], "policy_arns")
    assert addresses(project, "policy_arns_by_name = { app = terraform_data.new.id }") == ['attachment["app"]']


def test_a_test_for_presence_gets_a_flag(project):
    text = """\
variable "key_id" {
  type    = string
  default = null
}
locals {
  own_key = var.key_id == null || var.key_id == ""
}
resource "terraform_data" "key" {
  count = local.own_key ? 1 : 0
}
"""
    assert 'own_key = !coalesce(var.has_key_id, var.key_id != null && var.key_id != "")' in fixed(
        project, text, "key_id"
    )
    assert addresses(project, "") == ["key[0]"]
    assert addresses(project, "key_id = terraform_data.new.id\n  has_key_id = true") == []


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        (ROLE, "nope", "no such input"),
        (ROLE, "create", "only a list or a set of strings"),
        (ROLE + 'resource "terraform_data" "n" {\n  count = length(compact(var.policy_arns))\n}\n', "policy_arns", "terraform_data.n would still need"),
        (ROLE.replace("  input = each.key", '  provisioner "local-exec" {\n    when = destroy\n    command = "detach ${each.key}"\n  }'), "policy_arns", "A destroy provisioner"),
        (ROLE + 'variable "policy_arns_by_name" {}\n', "policy_arns", "has var.policy_arns_by_name already"),
        (ROLE.replace("toset(var.policy_arns)", 'toset(["a"])'), "policy_arns", "No for_each or count in the module needs"),
    ],
)  # fmt: skip
def test_where_no_input_will_do_nothing_is_written_and_the_reason_is_given(project, text, name, reason):
    result = project.write(text).run("inputs", ".", "--fix", name)
    assert (result.status, (project.folder / "main.tf").read_text()) == (1, text)
    assert reason in result.err


def test_a_downloaded_module_is_not_edited(project):
    result = project.write(DOWNLOADED).run("inputs", ".terraform/modules/copies", "--fix", "ids")
    assert result.status == 1
    assert "downloaded" in result.err


def test_diff_writes_nothing(project):
    result = project.write(ROLE).run("inputs", ".", "--fix", "policy_arns", "--diff")
    assert '+variable "policy_arns_by_name" {' in result.out
    assert (project.folder / "main.tf").read_text() == ROLE
    assert project.run("inputs", ".", "--diff").status == 2
