"""The two products judge an import block's `for_each` by different rules."""

import pytest

from support import findings_in, open_workspace, write


@pytest.mark.parametrize(
    ("keys", "terraform", "tofu"),
    [
        ("{ a = terraform_data.new.id }", "unknown-for-each", None),
        ("{ (terraform_data.new.id) = 1 }", "unknown-for-each", "unknown-for-each"),
        ("sensitive({ a = 1 })", None, "sensitive-keys"),
        ("null", None, "invalid-for-each"),
        ('"a"', "invalid-for-each", "invalid-for-each"),
    ],
)
def test_for_each(tmp_path, keys, terraform, tofu):
    fixture = f"""
        resource "terraform_data" "new" {{}}
        resource "terraform_data" "old" {{ for_each = toset(["a"]) }}
        import {{
          for_each = {keys}
          to       = terraform_data.old[each.key]
          id       = "a"
        }}
        """
    write(tmp_path, fixture)
    for engine, code in (("terraform-1.15", terraform), ("tofu-1.11", tofu)):
        found = [finding.code for finding in findings_in(open_workspace(tmp_path, engine))]
        assert found == ([code] if code else []), engine
