import pytest

from syntax.shapes import outline
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.lines import Lines

OUTLINES = {
    "": {},
    "# only a comment": {},
    'thing "a" b {}': {"thing a b": {}},
    'thing /* c */ "\\u00e9" { n = 1 }\r\n': {"thing é": {"n": "1"}},
    'o {\n  i {\n    s = "}" # }\n  }\n  for = 2\n}': {"o": {"for": "2", "i": {"s": '"}"'}}},
    "h = <<E\n}\nn = 1\nE\nn = 2\n": {"h": '"}\\nn = 1\\n"', "n": "2"},
    's = "${{ k = "}" }.k}//"\nn = 4 / 2 // half\n': {"s": 'text({"k" = "}"}.k, "//")', "n": "(4 / 2)"},
    "l = [ # ]\n  1 < 2, /* ] */\n]\n": {"l": "[(1 < 2)]"},
}


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.parametrize("text", OUTLINES)
def test_structure(text, check):
    file = parse_file("a.tf", text, check=check)
    assert (outline(file.body), file.problems) == (OUTLINES[text], [])


def faults(file):
    return [(Lines(file.text).position(it.span.start)[0] + 1, it.message) for it in file.problems]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("half", "expected `=` for an argument, or `{` for a block"),
        ("half =", "expected an expression after `=`"),
        ("half = var.", "expected a name, found the end of the line"),
        ("half = toset([", "this `[` is not closed"),
        ("half = {", "this `{` is not closed"),
        ('half = "open', "this string is not closed on its line"),
        ("half = 1)", "expected the end of the line"),
        ("before = 9", "before is set twice"),
        ("/* open", "this comment is not closed"),
    ],
)
def test_a_half_typed_line_costs_only_itself(typed, message):
    file = parse_file("a.tf", f'module "a" {{\n  before = 1\n  {typed}\n  after = 2\n}}\nmodule "b" {{\n  n = 3\n}}\n')
    found = outline(file.body)
    found["module a"].pop("half", None)
    assert found == {"module a": {"before": "1", "after": "2"}, "module b": {"n": "3"}}
    assert faults(file) == [(3, message)]


def test_an_unclosed_block_ends_at_the_next_definition():
    file = parse_file("a.tf", 'module "a" {\n  n = 1\n\nmodule "b" {\n  n = 2\n}\n')
    assert outline(file.body) == {"module a": {"n": "1"}, "module b": {"n": "2"}}
    assert faults(file) == [(1, "this block is not closed")]


def test_each_definition_reports_its_own_fault_and_no_debris():
    assert [line for line, _ in faults(parse_file("a.tf", "locals {\n  a =\n}\nlocals {\n  b = )\n}\n"))] == [2, 5]
    assert [line for line, _ in faults(parse_file("a.tfvars", "a = <<E\none\ntwo words\n"))] == [1]


def test_only_a_line_feed_ends_a_line():
    assert Lines("a\u2028b\x0cc\r\nd").position(4) == (0, 4)
