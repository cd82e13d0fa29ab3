import re

import pytest

from support import check
from tfkeys.rules import RULES
from tfkeys.rules.manual import rule_page

EXAMPLES = [
    pytest.param(code, heading, example, id=f"{code}-{heading}")
    for code in RULES
    for heading, example in re.findall(r"## (Reported|Instead)\n\n```hcl\n(.*?)```", rule_page(code), re.DOTALL)
]


@pytest.mark.parametrize("code", RULES)
def test_each_rule_has_a_page(code):
    assert rule_page(code).startswith(f"# {code}\n\n{RULES[code].summary}\n")


@pytest.mark.parametrize(("code", "heading", "example"), EXAMPLES)
def test_a_pages_example_is_true(tmp_path, code, heading, example):
    findings = check(tmp_path, example, "tofu-1.11" if code == "unknown-enabled" else "terraform-1.15")
    assert [finding.code for finding in findings] == ([code] if heading == "Reported" else [])
