import json

import pytest

from syntax.shapes import outline
from tfkeys.syntax.files import parse_file


def read(document, name="a.tf.json"):
    file = parse_file(name, json.dumps(document))
    assert not file.problems
    return outline(file.body)


def test_labels_are_nested_objects_or_lists_of_them():
    document = {"//": "note", "resource": [{"t": {"a": {"count": 2, "//": "note"}}}, {"t": {"b": [{"on": True}]}}]}
    assert read(document) == {"resource t a": {"count": "2"}, "resource t b": {"on": "true"}}


def test_strings_are_templates_expressions_or_text_by_where_they_are():
    variable = {"type": "list(string)", "default": ["${a}"]}
    call = {"depends_on": ["t.a"], "names": {"${k}": "x${v}"}}
    assert read({"variable": {"v": variable}, "module": {"m": call}, "locals": {"depends_on": "t.a"}}) == {
        "variable v": {"type": "list(string)", "default": '["${a}"]'},
        "module m": {"depends_on": "[t.a]", "names": '{k = text("x", v)}'},
        "locals": {"depends_on": '"t.a"'},
    }
    assert read({"v": {"k": "${a}"}}, "a.tfvars.json") == {"v": '{"k" = "${a}"}'}


def test_dynamic_blocks():
    body = {"dynamic": {"rule": {"for_each": "${var.rules}", "content": {"port": "${rule.value}"}}}}
    dynamic = read({"resource": {"t": {"a": body}}})["resource t a"]["dynamic rule"]
    assert (dynamic["for_each"], dynamic["content"]) == ("var.rules", {"port": "rule.value"})


def test_ranges_point_into_the_file():
    text = '{"locals": {"n": [1, "${var.x}"]}}'
    local = parse_file("a.tf.json", text).body.blocks[0].attributes["n"]
    span = local.place_of(local.tree.items[1].inner).span
    assert text[span.start : span.end] == "var.x"


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ('{"locals": {"a" ', "1}}", "this is not valid JSON: expecting ':' delimiter"),
        ('{"locals": ', '"open', "this is not valid JSON: unterminated string"),
        ('{"resource": {"t": ', "5}}", "expected a JSON object"),
        ('{"locals": {"a": "${1 + ', '}"}}', "expected an expression, found `}`"),
    ],
)
def test_a_fault_is_located(before, after, message):
    (problem,) = parse_file("a.tf.json", before + after).problems
    assert (problem.span.start, problem.message) == (len(before), message)


def test_two_equal_templates_each_have_their_own_place():
    text = '{"locals": {"a": "${var.x}-", "longer_name":    "${var.x}-"}}'
    first, second = parse_file("main.tf.json", text).body.blocks[0].attributes.values()
    assert first.tree is not second.tree
