"""What `init` and `validate` reject, beside what they accept. `tools.differential.cases` confirms them with engines."""

from pathlib import Path

import pytest

from support import check
from tools.differential.cases import cases_in

CASES = [
    pytest.param(case, id=f"{path.stem}: {case.title} on {case.engine}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt"))
    for case in cases_in(path)
]


@pytest.mark.parametrize("case", CASES)
def test_the_findings_are_those_marked(tmp_path, case):
    check(tmp_path, case.fixture, case.engine)
