"""Values that tfkeys lacks have an identity, so that two versions of an expression can be compared."""

import pytest

from support import open_workspace, write
from tfkeys.config.addresses import local_address
from tfkeys.evaluation.references import local_value
from tfkeys.evaluation.worlds import Applied
from tfkeys.values.sameness import Sameness, sameness

DECLARED = """
variable "env" {}
variable "other" {}
variable "zones" {
  type = list(string)
}
data "external" "it" {}
locals {
  result = data.external.it.result
  suffix = "-a"
}
"""


@pytest.mark.parametrize(
    ("first", "second", "answer"),
    [
        ('"${var.env}-a"', '"${var.env}${local.suffix}"', Sameness.SAME),
        ('"${var.env}-a"', '"${var.env}-b"', Sameness.DIFFERENT),
        ('"${var.env}-a"', '"${var.env}-ab"', Sameness.DIFFERENT),
        ('"${var.env}-a"', '"${var.other}-a"', Sameness.CANNOT_TELL),
        ('"${var.env}-a"', '"prod-a"', Sameness.CANNOT_TELL),
        ("upper(var.env)", "upper(var.env)", Sameness.SAME),
        ("upper(var.env)", "lower(var.env)", Sameness.CANNOT_TELL),
        ("data.external.it.result.a", 'local.result["a"]', Sameness.SAME),
        ("local.result.a", "local.result.b", Sameness.CANNOT_TELL),
        ("[for zone in var.zones : upper(zone)]", "[for it in var.zones : upper(it)]", Sameness.SAME),
        ("[for zone in var.zones : zone]", "[for at, zone in var.zones : at]", Sameness.CANNOT_TELL),
        (
            'formatlist("%s", [var.env, var.other])[0]',
            'formatlist("%s", [var.env, var.other])[1]',
            Sameness.CANNOT_TELL,
        ),
        ("[var.env, 1]", "[var.env, 2]", Sameness.DIFFERENT),
        ('["a"]', 'tolist(["a"])', Sameness.DIFFERENT),
    ],
)
def test_sameness(tmp_path, first, second, answer):
    write(tmp_path, f"{DECLARED}locals {{\n  first = {first}\n  second = {second}\n}}\n")
    workspace = open_workspace(tmp_path)
    plan = workspace.plan(workspace.deployments(workspace.roots[0])[0])
    # A plan of its own for each, so that nothing is the same merely by being shared.
    roots = [plan.variant(Applied()).root for _ in range(2)]
    assert (
        sameness(local_value(roots[0], local_address("first")), local_value(roots[1], local_address("second")))
        is answer
    )
