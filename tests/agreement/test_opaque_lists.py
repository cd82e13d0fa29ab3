"""An unknown element beside a list that only Terraform will have."""

import pytest

from support import check


@pytest.mark.parametrize(
    ("keys", "marker"),
    [
        ("toset(concat(var.ids, [terraform_data.new.id]))", "error"),
        ("toset(flatten([var.ids, terraform_data.new.id]))", "error"),
        ("setunion(var.ids, [terraform_data.new.id])", "error"),
        ("{ for id in distinct(concat(var.ids, [terraform_data.new.id])) : id => id }", "error"),
        ("toset(slice(concat(var.ids, [terraform_data.new.id]), 0, 1))", "warning"),
        ("toset(concat(var.ids, length(var.ids) > 0 ? [] : [terraform_data.new.id]))", "warning"),
        ("{ for position, id in concat(var.ids, [terraform_data.new.id]) : position => id }", None),
    ],
)
def test_it_is_an_error_only_if_no_list_avoids_it(tmp_path, keys, marker):
    fixture = f"""
        variable "ids" {{ type = list(string) }}
        resource "terraform_data" "new" {{}}
        resource "terraform_data" "site" {{
          for_each = {keys}  {f"# {marker}: unknown-for-each" if marker else ""}
        }}
        """
    check(tmp_path, fixture)
