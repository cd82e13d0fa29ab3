"""Terraform will have an opaque argument, so only what holds for all its values may be certain."""

import pytest

from functions.evaluation import evaluate
from tfkeys.values.cases import leaves
from tools.differential.describe import describe

ID = "unknown(string, not null)"


@pytest.mark.parametrize(
    ("text", "cases"),
    [
        ("upper(some_text)", ["opaque(string, not null)"]),
        ("trim(some_text, id)", [ID]),
        ('format("a-%s", some_text)', ["opaque(string, not null, starts 'a-')"]),
        ('format("%s%s", some_text, id)', [ID]),
        ('compact([some_text, "a", ""])', ["opaque(list(string), not null, >= 1, <= 2)"]),
        ('length(compact([some_text, "a"])) > 0', ["true"]),
        ("compact([some_text, id])", ["unknown(list(string), not null)"]),
        ('length(sort([some_text, "a"]))', ["2"]),
        ('length(toset([some_text, "a"]))', ["opaque(number, not null, >= 1, <= 2)"]),
        ('coalesce("a", something)', ['"a"']),
        ("coalesce(some_text, id)", ["opaque(string, not null)", ID]),
        ("coalescelist(some_list, [id])", ["opaque(list(string), not null)", f"[{ID}]"]),
        ('lookup({ a = id, b = "x" }, some_text, "y")', [ID, '"x"', '"y"']),
        ('lookup({ a = something }, "b", "y")', ['"y"']),
        ('lookup(some_map, "a", id)', [ID, "opaque(string)"]),
        ('lookup(some_map, "a", sensitive("x"))', ["opaque(string)"]),
        ('element([id, "a"], some_number)', [ID, '"a"']),
        ('contains([some_text, "a"], "a")', ["true"]),
        ('contains([1, "a"], some_text)', ["opaque(bool, not null)"]),
        ("contains([1, true], some_text)", ["false"]),
        ('contains(["a", id], some_text)', ["unknown(bool, not null)", "opaque(bool, not null)"]),
        ("alltrue([some_flag, false])", ["false"]),
        ("keys(merge({ a = something }, { b = id }))", ['["a", "b"]']),
        ("merge(some_map, { a = id })", [f"{{'a' = {ID}}}", "opaque(any, not null)"]),
        ("merge(some_map, sensitive({}))", ["sensitive(opaque(any, not null))"]),
        ("merge(sensitive(some_map), {})", ["opaque(any, not null)"]),
        ('flatten([[some_text], "a"])', ['[opaque(string), "a"]']),
        ("compact(concat(some_list, [id]))", ["unknown(list(string), not null)"]),
        ("issensitive(some_text)", ["opaque(bool)"]),
        ('try(concat(something, ["a"]), []) == null', ["false"]),
        ('file("a")', ["opaque(string, not null)"]),
        ('pathexpand("~/a")', ["opaque(string, not null)"]),
        ('base64gzip("abcabcabc")', ["opaque(string, not null)"]),
    ],
)
def test_result(text, cases):
    assert list(dict.fromkeys(map(describe, leaves(evaluate(text))))) == cases
