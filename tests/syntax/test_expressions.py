import pytest

from syntax.shapes import shape
from tfkeys.syntax.expressions import parse_expression, parse_template
from tfkeys.syntax.nodes import Broken, walk
from tfkeys.syntax.references import free_references

SHAPES = {
    "p || q && r == s < t + u * v": "(p || (q && (r == (s < (t + (u * v))))))",
    "9 - 4 - 2 % 3 / 5": "((9 - 4) - ((2 % 3) / 5))",
    "n-1 - n -1": "((n-1 - n) - 1)",
    "!!p.q == -m[0]": "((!(!p.q)) == (-m[0]))",
    "p ? 1 : q ? 2 : 3": "(p ? 1 : (q ? 2 : 3))",
    "p ? q ? 1 : 2 : 3": "(p ? (q ? 1 : 2) : 3)",
    "r.*.ids[0]": "r<*.ids>[0]",
    "r[*].ids[0]": "r<*.ids[0]>",
    "r[ * ].nics[*].ip": "r<*.nics<*.ip>>",
    "r.0.id": "r[0].id",
    "(r\n  .id # why\n  != null\n  ? 1\n  : 0)": "((r.id != null) ? 1 : 0)",
    "provider::aws::arn_parse(s).region": "provider::aws::arn_parse(s).region",
    "merge(\n  maps...\n)": "merge(maps...)",
    "{ id = 1, (id) = 2, null : 3\n  r.id = 4 }": '{"id" = 1, id = 2, "null" = 3, r.id = 4}',
    "{ for k, v in m :\n  v => k... if v }": "(for k, v in m : v => k... if v)",
    "[for if in in : if if if]": "(for if in in : if if if)",
    "[format, for_each]": "[format, for_each]",
    "var.名前 /* ? */ + 1.5e-3": "(var.名前 + 1.5e-3)",
    r'"\u00e9\t\"\\"': r'"é\t\"\\"',
    '"${n}"': "n",
    '"$${HOME:-${home}} 5% $5"': 'text("${HOME:-", home, "} 5% $5")',
    '"a  ${~ f("}") ~}  b"': 'text("a", f("}"), "b")',
    '"%{ if p }y%{ else }n%{ endif }"': 'text((p ? text("y") : text("n")))',
    '"%{ for v in l }${v},%{ endfor }"': 'text(join(for v in l : text(v, ",")))',
    "<<-EOT\n    one\n\n      ${n}\n  EOT": r'text("one\n", "\n", "  ", n, "\n")',
    '<<EOT\n"\\n # EOT\nEOT': r'"\"\\n # EOT\n"',
    "[<<A\r\n1\r\nA\r\n, 2]": r'["1\r\n", 2]',
}


@pytest.mark.parametrize("text", SHAPES)
def test_structure(text):
    assert shape(parse_expression(text)) == SHAPES[text]


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ("[p ", "q]", "expected `]`, found a name"),
        ("p &&", "\nq", "expected an expression, found the end of the line"),
        ("{ p = 1 ", "q = 2 }", "expected a comma, a new line or `}`, found a name"),
        ("[for v ", "of l : v]", "expected `in`, found a name"),
        ("p + ", "“q”", "expected an expression, found U+201C"),
        ('"C:', '\\dir"', "this is not an escape sequence"),
        ("f(", '"open)', "this string is not closed on its line"),
        ('"%{ for v in ', 'l }"', "this for has no endfor"),
        ("r.", "1.2", "write this index in brackets"),
    ],
)
def test_a_fault_is_located(before, after, message):
    tree = parse_expression(before + after)
    assert isinstance(tree, Broken)
    assert (tree.start, tree.message[: len(message)]) == (len(before), message)


def test_ranges_hold_no_surrounding_space_or_comments():
    text = '(p /* c */ + f(q)[0] # c\n) ? "${r}!" : 1'
    parts = [text[node.start : node.end] for node in walk(parse_expression(text))]
    assert parts[1:6] == ["(p /* c */ + f(q)[0] # c\n)", "p /* c */ + f(q)[0]", "p", "f(q)[0]", "f(q)"]
    assert parts[-4:] == ['"${r}!"', "r", "!", "1"]


def test_a_template_file_has_no_escapes():
    assert shape(parse_template('\\n"${n}')) == r'text("\\n\"", n)'


def test_loop_variables_are_not_references():
    tree = parse_expression("[for v in v.all : <<E\n${v.id} ${local.names[v.key]}\nE\n]")
    assert list(map(shape, free_references(tree))) == ["v.all", "local.names[v.key]"]
