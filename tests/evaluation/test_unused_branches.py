"""A branch that is not taken and plainly fails is not evaluated, and the result is as if it had been."""

import pytest

from functions.evaluation import INPUTS, evaluate
from tfkeys.evaluation.expressions import failed_branches
from tfkeys.values.errors import EvalError
from tfkeys.values.plain import from_plain
from tools.differential.describe import describe

RULE = from_plain({"name": "web", "condition": None, "ports": [22]})
FAILING = [
    "rule.absent",
    "rule.condition.title",
    "upper(rule.absent)",
    "[for port in rule.absent : port]",
    "try(rule.absent, 1)",
    "can(rule.absent)",
    "[for port in rule.ports : rule.absent]",
    'format("%s", rule.absent)',
]


@pytest.mark.parametrize("engine", ["terraform-1.15", "terraform-1.5"])
@pytest.mark.parametrize("taken", ["null", '"text"', "[id]", 'sensitive("x")', "some_text", "id"])
def test_the_result_is_that_of_evaluating_both_branches(monkeypatch, taken, engine):
    def result(failing):
        try:
            return describe(evaluate(f"true ? {taken} : {failing}", INPUTS | {"rule": RULE}, engine))
        except EvalError as error:
            return error.kind

    quickly = list(map(result, FAILING))
    monkeypatch.setattr(failed_branches, "value_if_it_plainly_fails", lambda *_: None)
    assert quickly == list(map(result, FAILING))


def test_the_same_branch_still_fails_when_it_is_taken():
    with pytest.raises(EvalError, match="no such attribute"):
        evaluate("true ? upper(rule.absent) : null", {"rule": RULE})
