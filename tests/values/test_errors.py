"""What an evaluation error says about itself."""

import pytest

from tfkeys.engines import parse_engine
from tfkeys.evaluation.expressions.all_errors import all_errors
from tfkeys.evaluation.expressions.evaluator import Evaluator
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Anchor
from tfkeys.values.errors import ErrorKind
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, BOOL
from tfkeys.values.value import opaque, unknown


class NoNames:
    engine = parse_engine("terraform-1.15")
    files = None


def evaluator_of(text):
    cause = Cause(CauseKind.UNSET_VARIABLE, "var.input")
    bindings = {"flag": opaque(BOOL, cause), "anything": opaque(ANY, cause), "later": unknown(ANY, cause)}
    return Evaluator(NoNames(), Attribute("x", Anchor("", 0), 0, 0, text), bindings)


def error_of(text):
    value = evaluator_of(text).run()
    return value.data.cause.error if value.is_opaque else None


def failing_text(text, error):
    return text[error.place.start : error.place.end]


@pytest.mark.parametrize(
    ("text", "kind", "part"),
    [
        ("[[1][2], 3]", ErrorKind.INVALID_INDEX, "[2]"),
        ('{ a = 1 }["b"]', ErrorKind.INVALID_INDEX, '["b"]'),
        ("{ a = 1 }.b.c", ErrorKind.MISSING_ATTRIBUTE, ".b"),
        ("{ for v in [1, 1] : v + 0 => v }", ErrorKind.DUPLICATE_KEY, "v + 0"),
        ("{ for v in [later, 1, 1] : (v) => v }", ErrorKind.DUPLICATE_KEY, "(v)"),
        ("[for v in (null) : v]", ErrorKind.NULL_VALUE, "(null)"),
        ('"a${1}b${null}"', ErrorKind.NULL_VALUE, "null"),
        ('"${later}b${[]}"', ErrorKind.WRONG_TYPE, "[]"),
        ("1 + []", ErrorKind.WRONG_TYPE, "[]"),
        ("true ? [] : {}", ErrorKind.INCONSISTENT_BRANCHES, "[]"),
        ("upper([])", ErrorKind.FUNCTION_CALL, "[]"),
        ("1 + element([], 0)", ErrorKind.FUNCTION_CALL, "element([], 0)"),
        ("slice([1], 0, 2)", ErrorKind.FUNCTION_CALL, "2"),
        ("flag ? [][0] : [][1]", ErrorKind.INVALID_INDEX, "[0]"),
        ("(flag ? { a = 1 } : { a = 2 }).b", ErrorKind.MISSING_ATTRIBUTE, ".b"),
    ],
)
def test_an_error_has_a_kind_and_the_place_of_what_fails(text, kind, part):
    error = error_of(text)
    assert (error.kind, failing_text(text, error)) == (kind, part)


def test_a_conversion_says_where_in_the_value_it_fails():
    error = error_of('convert({ a = [{ port = 1 }, { port = "x" }] }, map(list(object({ port = number }))))')
    assert (error.path, error.subject.data) == (("a", 1, "port"), "x")


@pytest.mark.parametrize(
    "text",
    ["[for v in sensitive([{ a = 1 }]) : v.b]", "sensitive([{ a = 1 }])[*].b", 'tonumber(sensitive("x"))'],
)
def test_a_part_of_a_sensitive_value_stays_sensitive_in_an_error(text):
    assert error_of(text).sensitive
    assert not error_of(text.replace("sensitive", "")).sensitive


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("flag ? [][0] : 1", ["[0]"]),
        ("(flag ? [1] : [])[0]", ["[0]"]),
        ("flag && [][0]", ["[0]"]),
        ("[for v in anything : [][0]]", ["[0]"]),
        ("[for v in [1] : [][0] if flag]", ["[0]"]),
        ("try(flag ? [][0] : 1, 2)", []),
        ("false ? (flag ? [][0] : 1) : 2", []),
        ("flag ? (flag ? [1] : [])[0] : 2", []),
        ("!flag ? (flag ? [1] : [])[0] : 2", ["[0]"]),
    ],
)
def test_an_error_that_rests_on_an_opaque_input_is_only_possible(text, parts):
    evaluator = evaluator_of(text)
    value = evaluator.run()
    assert not (value.is_opaque and value.data.cause.error)
    assert [failing_text(text, error) for error in evaluator.possible_errors] == parts
    assert all(error.conditional_on.message == "var.input" for error in evaluator.possible_errors)


def test_each_part_that_fails_by_itself_has_an_error():
    text = "{ a = [][0], b = true ? upper([][1]) : [][2], c = try([][3], 1) }"
    evaluator = evaluator_of(text)
    errors = all_errors(evaluator, evaluator.attribute.tree)
    assert [failing_text(text, error) for error in errors] == ["[0]", "[1]"]


def test_a_null_string_can_be_padded():
    assert evaluator_of('format("%6v", tostring(null))').run().data == "  null"
