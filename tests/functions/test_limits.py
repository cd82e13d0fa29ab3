import pytest

from functions.evaluation import evaluate
from tfkeys.values.errors import LimitError

BOMB = "a: &a [1, 1]" + "".join(f"\\n{b}: &{b} [{f'*{a}, ' * 9}]" for a, b in zip("abcdefgh", "bcdefghi", strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "setproduct(range(1000), range(1000), range(1000))",
        'format("%999999999s", "a")',
        'format("%.999999999f", 1)',
        'indent(999999999, "\\n")',
        'replace(format("%1000000s", ""), "", format("%1000000s", ""))',
        'regexall("", format("%9000000s", ""))',
        'split("", format("%9000000s", ""))',
        f'yamldecode("{BOMB}")',
        'yamldecode(replace(format("%500s", ""), " ", "- "))',
        'jsondecode(replace(format("%100000s", ""), " ", "["))',
        'jsondecode("1e999999999")',
        "1e1999 * 1e1999 * 1e1999",
        '[for text in [format("%9000000s", "é")] : [for n in range(1000) : upper(text)]]',
        "[for rows in [setproduct(range(100), range(100))] : [for n in range(1000) : rows == rows]]",
    ],
)
def test_too_much_work_is_refused(text):
    with pytest.raises(LimitError):
        evaluate(text)


def test_a_pattern_that_would_backtrack_is_matched():
    assert evaluate('regexall("(a*)*b", replace(format("%100000s", ""), " ", "a"))').data == ()


def test_yaml_with_more_nodes_than_an_expression_has_steps_is_read():
    assert len(evaluate('yamldecode("[${replace(format("%510000s", ""), " ", "a,")}]")').data) == 510_000


def test_yaml_that_merges_a_large_mapping_again_and_again_is_refused():
    large = ", ".join(f"k{number}: 1" for number in range(2000))
    with pytest.raises(LimitError, match="aliases"):
        evaluate(f'yamldecode("{{a: &a {{{large}}}, b: {{{"<<: *a, " * 600}}}}}")')
