"""A `moved` block that is already written may move away from a key that a fix would bring back."""

import pytest

SITE = """
resource "terraform_data" "a" {}
resource "terraform_data" "it" {
  for_each = toset([terraform_data.a.id])
  input    = each.key
}
"""
MOVED = 'moved {{\n  from = {0}terraform_data.it["{1}"]\n  to   = {0}terraform_data.it["other"]\n}}\n'
CALL = 'module "child" {\n  source = "./child"\n}\n'
LAYOUTS = {
    "beside it": lambda key: SITE + MOVED.format("", key),
    "in its module": lambda key: f"{CALL}-- child/main.tf --{SITE}{MOVED.format('', key)}",
    "in its caller": lambda key: f"{CALL}{MOVED.format('module.child.', key)}-- child/main.tf --{SITE}",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("key", "is_offered"), [("a", False), ("unrelated", True)])
def test_a_new_key_is_never_the_from_of_a_written_block(stack, layout, key, is_offered):
    fixes = stack.fixes(LAYOUTS[layout](key))
    assert any(fix.texts for fix in fixes) == is_offered
    assert is_offered or "names one of the new keys as its `from`" in fixes[-1].reason
