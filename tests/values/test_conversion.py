"""Laws of conversion and unification, on random types and values."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from functions.evaluation import COMPUTED
from tfkeys.values.convert import convert
from tfkeys.values.errors import EvalError
from tfkeys.values.marks import deep_marks
from tfkeys.values.numbers import format_number, parse_number, rounded
from tfkeys.values.sets import set_value
from tfkeys.values.types import ANY, BOOL, NUMBER, STRING, conforms, list_of, map_of, object_of, set_of, tuple_of
from tfkeys.values.unify import convertible, unify
from tfkeys.values.value import (
    Marks,
    boolean,
    list_value,
    map_value,
    null,
    number,
    object_value,
    string,
    tuple_value,
    unknown,
)
from tools.differential.describe import describe

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
NAMES = st.sampled_from("ab")
PRIMITIVE_VALUES = {
    "string": st.sampled_from(["1", "true", "a"]).map(string),
    "number": st.integers(0, 2).map(number),
    "bool": st.booleans().map(boolean),
}


def types_over(*leaves):
    def containers(inner):
        collections = st.builds(lambda of, element: of(element), st.sampled_from([list_of, set_of, map_of]), inner)
        return collections | st.lists(inner, max_size=2).map(tuple_of) | st.dictionaries(NAMES, inner).map(object_of)

    return st.recursive(st.sampled_from(leaves), containers, max_leaves=4)


def values_of(type_):
    parts = [values_of(part) for part in type_.parts]
    if type_.kind in ("list", "set"):
        build = list_value if type_.kind == "list" else set_value
        known = st.lists(parts[0], max_size=3).map(lambda items: build(type_.element, items))
    elif type_.kind == "map":
        known = st.dictionaries(NAMES, parts[0]).map(lambda entries: map_value(type_.element, entries))
    elif type_.kind == "tuple":
        known = st.tuples(*parts).map(tuple_value)
    elif type_.kind == "object":
        known = st.fixed_dictionaries(dict(zip(type_.names, parts, strict=True))).map(object_value)
    else:
        known = PRIMITIVE_VALUES[type_.kind]
    return st.one_of(known, known, known, st.just(null(type_)), st.just(unknown(type_, COMPUTED)))


def targets_for(type_):
    """Types of about the same shape, since nearly every other conversion fails."""
    parts = [targets_for(part) for part in type_.parts]
    element = parts[0] if parts else st.just(ANY)
    if type_.kind in ("list", "set", "tuple"):
        return st.one_of(element.map(list_of), element.map(set_of), st.tuples(*parts).map(tuple_of))
    if type_.kind in ("map", "object"):
        return element.map(map_of) | element.map(lambda part: object_of({"a": part}, optional="a"))
    return st.sampled_from([type_, STRING, ANY])


TYPES = types_over(STRING, NUMBER, BOOL)
CONVERSIONS = TYPES.flatmap(lambda type_: st.tuples(values_of(type_), targets_for(type_)))


def converted(value, target):
    try:
        return convert(value, target)
    except EvalError:
        return None


@seeded
@given(CONVERSIONS)
def test_the_result_has_the_type_and_converts_to_itself(conversion):
    value, target = conversion
    if result := converted(value, target):
        assert conforms(result.type, target.without_optional())
        assert describe(convert(result, target)) == describe(result)
        assert result.is_null == value.is_null


@seeded
@given(CONVERSIONS)
def test_marks_survive(conversion):
    value, target = conversion
    if result := converted(value.marked(Marks(sensitive=COMPUTED)), target):
        assert deep_marks(result) == Marks(sensitive=COMPUTED)


@seeded
@given(TYPES, types_over(STRING, NUMBER, BOOL, ANY))
def test_an_unknown_converts_exactly_if_its_type_does(source, target):
    result = converted(unknown(source, COMPUTED), target)
    assert (result is not None) == convertible(source, target)


@seeded
@given(TYPES.flatmap(lambda type_: st.tuples(st.just(type_), targets_for(type_))))
def test_both_types_convert_to_their_unification(types):
    types = [type_.without_optional() for type_ in types]
    if shared := unify(types):
        assert all(convertible(type_, shared) for type_ in types)


@seeded
@given(st.integers(), st.integers(1, 10**30))
def test_a_number_survives_becoming_text(numerator, denominator):
    amount = rounded(Fraction(numerator, denominator))
    assert parse_number(format_number(amount)) == amount
