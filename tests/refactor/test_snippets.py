import pytest

from tfkeys.refactor.snippets import both, braced, choice, either, joined_key, negated, separator_for, singular


@pytest.mark.parametrize(
    ("condition", "opposite"),
    [
        ("true", "false"),
        ("var.on", "!var.on"),
        ("!(a && b)", "a && b"),
        ("a || b", "!(a || b)"),
        ('a != ""', 'a == ""'),
        ("length(a) > 0", "length(a) == 0"),
        ("n > 0", "n <= 0"),
    ],
)
def test_negated(condition, opposite):
    assert negated(condition) == opposite


def test_conditions_are_joined_without_what_is_always_so():
    assert [both("true", "a"), both("a", "false"), both("true", "true")] == ["a", "false", "true"]
    assert [either("true", "a"), either("a", "false"), either("a", "a")] == ["true", "a", "a"]
    assert both("a || b", "c == 1") == "(a || b) && c == 1"
    assert either("a ? b : c", "d || e") == "(a ? b : c) || d || e"


def test_a_choice_is_as_short_as_it_can_be():
    assert [choice("true", "1", "0"), choice("false", "1", "0"), choice("a", "1", "1")] == ["1", "0", "1"]
    assert [choice("a", "true", "false"), choice("a", "false", "true")] == ["a", "!a"]
    assert choice("!a", "0", "1") == "a ? 1 : 0"
    assert choice("a ? b : c", "0", "1") == "(a ? b : c) ? 0 : 1"


def test_keys_are_joined_by_what_none_of_them_holds():
    assert joined_key(["zone", "port"], separator_for(["a-b"])) == '"${zone}/${port}"'
    assert joined_key(["cidr", "port"], separator_for(["10.0.0.0/8", "::/0"])) == '"${cidr}|${port}"'
    assert [joined_key(["key"]), joined_key(["key"], label="public")] == ["key", '"public/${key}"']


def test_braces_keep_the_lines_of_the_brackets():
    assert [braced("a = 1, "), braced(""), braced("\n  a = 1,\n")] == ["{ a = 1 }", "{}", "{\n  a = 1,\n}"]


@pytest.mark.parametrize(
    ("name", "one"),
    [("subnet_ids", "id"), ("policies", "policy"), ("addresses", "address"), ("access", "access"), ("paths", "item")],
)
def test_singular(name, one):
    assert singular(name) == one
