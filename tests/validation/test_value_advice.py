"""The advice on an error in a value fits its cause."""

import pytest

from support import findings_in, open_workspace, write
from tfkeys.checks.findings import error_of
from tfkeys.rules import RULE_FOR

DECLARED = """
resource "terraform_data" "none" { count = 0 }
module "part" { source = "./part" }
-- part/main.tf --
output "sizes" { value = { small = 1 } }
"""


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("terraform_data.none[0].id", "one(terraform_data.none[*].ATTRIBUTE)"),
        ("module.part.zones", "Read an output that the module declares"),
        ("module.part.sizes.enormous", "Add the attribute"),
        ("module.part.sizes.smal", "Correct the name"),
        ("merge([module.part.sizes])", "merge(list...)"),
        ("upper([module.part.sizes])", "Change the arguments"),
    ],
)
def test_advice(tmp_path, expression, advice):
    write(tmp_path, f"locals {{ it = {expression} }}" + DECLARED)
    workspace = open_workspace(tmp_path)
    (finding,) = findings_in(workspace)
    error = error_of(finding, workspace.plan(finding.deployment))
    assert advice in RULE_FOR[error.kind].advice(error, finding.blame.path)
