"""The search for errors skips a plain reference to a provider's attribute. These only look like one."""

import pytest

from support import findings_in, open_workspace, write

ITERATOR = """
resource "aws_security_group" "a" {
  dynamic "ingress" {
    for_each = [{ port = 1 }]
    iterator = the_rule
    content {
      from_port = the_rule.value.prot
    }
  }
}
"""
BUILT_IN = 'resource "terraform_data" "a" {}\nlocals {\n  it = terraform_data.a.nope\n}\n'
DISABLED = """
resource "aws_vpc" "a" {
  lifecycle {
    enabled = false
  }
}
locals {
  it = aws_vpc.a.id
}
-- .opentofu-version --
1.11.5
"""


@pytest.mark.parametrize(
    ("text", "code"), [(ITERATOR, "missing-attribute"), (BUILT_IN, "missing-attribute"), (DISABLED, "null-value")]
)
def test_what_can_fail_is_still_evaluated(tmp_path, text, code):
    write(tmp_path, text)
    assert [finding.code for finding in findings_in(open_workspace(tmp_path, None))] == [code]
