"""What is computed without an input must still hold once the input is known."""

import re
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from functions.evaluation import COMPUTED, UNSET, evaluate
from tfkeys.engines import parse_engine
from tfkeys.values.cases import leaves
from tfkeys.values.errors import EvalError
from tfkeys.values.sets import has_uncertain_length
from tfkeys.values.types import ANY, COLLECTIONS, STRING
from tfkeys.values.value import HAS_OPAQUE, NOT_NULL, opaque, unknown
from tools.differential import grammar
from tools.differential.describe import describe
from tools.differential.terms import Generator, spell

# For each kind of the grammar, the values that its input may turn out to have.
POSSIBLE = {
    "str": ['"a"', '""', '"b"', '"1"', "tostring(null)"],
    "num": ["0", "1", "2"],
    "bool": ["true", "false"],
    "seq": ['tolist(["a"])', 'tolist(["b", "a", "b"])', 'slice(tolist(["a"]), 0, 0)', '["a", ""]'],
    "set": ['toset(["a"])', 'toset(["a", "b"])', 'setsubtract(["a"], ["a"])'],
    "map": ['tomap({ a = "x" })', 'tomap({ b = "a", c = "" })', '{ a = "b" }'],
    "obj": ['{ name = "a", id = "1" }'],
    "any": ["1", '"a"', "null", '["a"]', '{ a = "x" }'],
    "objs": ['tolist([{ name = "a", id = "1" }, { name = "b", id = "1" }])'],
}
_NEEDS_A_MODULE = re.compile(r"\n---|terraform|var\.|local\.|path\.|file")
# Terraform itself contradicts these once an unknown is known: it ignores that set elements may merge, gives up with
# an empty list, or picks a type too early. An opaque input is no excuse, since Terraform has its value.
_UNSOUND_IN_TERRAFORM = re.compile(
    r"set|matchkeys|sensitive|ephemeral|<any|\?|coalesce|lookup|tolist|tomap|concat|try|uuid\(|timestamp|bcrypt"
)


@cache
def rules_without(pattern):
    rules = grammar.load(parse_engine("terraform-1.15"), providers=False)
    kept = {kind: [rule for rule in each if not pattern.search(rule)] for kind, each in rules.items()}
    kept = {kind: [rule for rule in each if not _NEEDS_A_MODULE.search(rule)] for kind, each in kept.items()}
    kept["path"] = ['"a/b"']
    for kind in POSSIBLE:
        kept[kind] += [f"input_{kind}"] * 20
    kept["str"] += ["id"] * 8 * (pattern is _NEEDS_A_MODULE)
    return kept


def admits(early, late):
    return any(_case_admits(case, late) for case in leaves(early))


def _case_admits(early, late):
    if late.flags & HAS_OPAQUE and late.unresolved:
        return True
    if early.marks and not late.marks:
        return False
    if early.unresolved:
        return _within(early, late)
    if late.unresolved or early.is_null or late.is_null:
        return early.is_null and late.is_null
    if not isinstance(early.data, tuple | dict):
        # Beside an opaque value of no type, a number or a bool is taken to stay one, though it may become a string.
        return describe(early.unmarked()).strip('"') == describe(late.unmarked()).strip('"')
    if early.kind == "set":
        return late.kind == "set" and all(any(admits(item, other) for item in early.data) for other in late.data)
    if not isinstance(late.data, type(early.data)) or len(early.data) != len(late.data):
        return False
    if isinstance(early.data, dict):
        return all(key in late.data and admits(item, late.data[key]) for key, item in early.data.items())
    return all(map(admits, early.data, late.data))


def _within(early, late):
    # An unknown that does not come from the withheld inputs must stay unknown.
    if early.is_unknown and early.data.cause.origin is not UNSET and not late.is_unknown:
        return False
    if late.unresolved:
        return True
    not_null, prefix, low, high = early.data.refinement
    if late.is_null:
        return not not_null
    if early.kind != "any" and early.kind != late.kind and not {early.kind, late.kind} <= {"list", "tuple"}:
        return {early.kind, late.kind} == {"map", "object"} or late.kind == "string"
    if late.kind == "string":
        return late.data.startswith(prefix)
    if has_uncertain_length(late) or late.kind not in ("number", *COLLECTIONS):
        return True
    amount = late.data if late.kind == "number" else len(late.data)
    return (low is None or low <= amount) and (high is None or amount <= high)


def contradiction(random, pattern, withhold):
    """A description of how a random expression contradicts itself, or None."""
    generator = Generator(rules_without(pattern), random, mischief=0)
    kind = random.choice([kind for kind in POSSIBLE if not pattern.search(f"<{kind}")])
    text = ""
    while "input_" not in text or text.startswith("input_"):
        text = spell(generator.term(kind, random.randint(1, 3)), "p")["p.tf"].strip()
    known = {f"input_{kind}": evaluate(random.choice(texts)) for kind, texts in POSSIBLE.items()}
    withheld = {name: withhold(value) for name, value in known.items()}
    fixed = {"id": unknown(STRING, COMPUTED, NOT_NULL)}
    try:
        late = evaluate(text, known | fixed)
    except EvalError:
        return None
    try:
        early = evaluate(text, withheld | fixed)
    except EvalError as error:
        found = f"an error: {error}"
    else:
        if admits(early, late):
            return None
        found = " or ".join(map(describe, leaves(early)))
    inputs = {name: (describe(withheld[name]), describe(known[name])) for name in known if name in text}
    return f"{text}\n  with {inputs}\n  gives {found}\n  and then {describe(late)}"


def with_unknown_inputs(random):
    return contradiction(random, _UNSOUND_IN_TERRAFORM, lambda value: unknown(value.type, UNSET))


def with_opaque_inputs(random):
    def withhold(value):
        return opaque(value.type if random.random() < 0.7 else ANY, UNSET)

    return contradiction(random, _NEEDS_A_MODULE, withhold)


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.randoms(use_true_random=True))
def test_knowing_an_unknown_input_contradicts_nothing(random):
    assert with_unknown_inputs(random) is None


@settings(derandomize=True, database=None, deadline=None, max_examples=1000)
@given(st.randoms(use_true_random=True))
def test_knowing_an_opaque_input_contradicts_nothing(random):
    assert with_opaque_inputs(random) is None
