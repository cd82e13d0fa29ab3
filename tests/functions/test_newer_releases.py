"""What the changelogs of releases that were not run say."""

import pytest

from functions.evaluation import evaluate
from tfkeys.values.errors import EvalError


@pytest.mark.parametrize(
    ("text", "before", "since"),
    [
        ('contains(["a", null], null)', "terraform-1.15", "terraform-1.16"),
        ('!contains(["a"], null)', "tofu-1.12", "tofu-1.13"),
        ("length(merge(false ? { a = 1 } : null)) == 0", "terraform-1.15", "terraform-1.16"),
        ('yamldecode("<<: [{a: 1}, {b: 2}]").b == 2', "tofu-1.11", "tofu-1.12"),
    ],
)
def test_a_newer_release_accepts_more(text, before, since):
    assert evaluate(text, engine=since).data is True
    with pytest.raises(EvalError):
        evaluate(text, engine=before)


def test_a_sensitive_part_no_longer_marks_a_test_for_null():
    assert evaluate("{ a = sensitive(1) } != null", engine="tofu-1.11").marks
    assert not evaluate("{ a = sensitive(1) } != null", engine="tofu-1.12").marks
    assert evaluate("sensitive({ a = 1 }) != null", engine="tofu-1.12").marks
