import pytest

from history import commit
from tfkeys.features.analysis import Analysis, Recipe
from tfkeys.features.data import Options
from tfkeys.features.uncommitted import LastCommit

UNIT = """
variable "names" {
  type    = map(number)
  default = { other = 1 }
}
resource "terraform_data" "queue" {
  for_each         = var.names
  triggers_replace = each.value
}
resource "terraform_data" "bare" {
  for_each = var.names
}
-- terragrunt.hcl --
inputs = {
  names = { orders = 1 }
}
"""


@pytest.mark.parametrize(
    ("old", "new", "warnings"),
    [
        ("orders", "sales", 2),
        ("  names", "  size =\n  names", 0),
        ("{ orders = 1 }", "loc", 0),
        ("inputs", "x\ninputs", 0),
    ],
)
def test_a_half_typed_line_of_a_unit_destroys_nothing(tmp_path, old, new, warnings):
    commit(folder := tmp_path.resolve(), UNIT)
    analysis = Analysis(Recipe([str(folder)], Options()))
    analysis.set_buffer(str(folder / "terragrunt.hcl"), (folder / "terragrunt.hcl").read_text().replace(old, new))
    last = LastCommit(analysis, str(folder))
    last.read()
    assert len(last.warnings(str(folder))) == warnings
