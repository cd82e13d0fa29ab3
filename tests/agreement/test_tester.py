"""The parts of the differential tester that need no engine."""

from random import Random

import pytest

from tfkeys.engines import parse_engine
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.nodes import Broken
from tools.differential import grammar
from tools.differential.outcome import Outcome
from tools.differential.shrink import shrink
from tools.differential.terms import Generator, Term, spell

RULES = grammar.load(parse_engine("terraform-1.15"), providers=True)


def text_of(term):
    return spell(term, "p")["p.tf"].splitlines()[-1]


@pytest.mark.parametrize("seed", range(3))
def test_a_seed_always_gives_the_same_valid_expressions(seed):
    first, second = (Generator(RULES, Random(seed), mischief=0.1) for _ in range(2))
    for _ in range(100):
        term = first.term("anything", 3)
        assert term == second.term("anything", 3)
        assert not isinstance(parse_expression(text_of(term)), Broken)


def test_rules_follow_the_engine():
    old = grammar.load(parse_engine("terraform-1.5"), providers=False)
    assert {"issensitive(<any>)", "random_pet.pet.id"} <= {*RULES["bool"], *RULES["str"]} - {*old["bool"], *old["str"]}


def test_shrinking_keeps_only_what_disagrees():
    def compare(engine, probes):
        return Outcome(len(probes), 0, {name: "differs" for name, term in probes.items() if "md5(" in text_of(term)})

    inner = Term("str", "md5(<str>)", (Term("str", "upper(<str>)", (Term("str", "var.word"),)),))
    term = Term("str", "trim(<str>, <str>)", (Term("str", "lower(<str>)", (inner,)), Term("str", '"abc"')))
    assert list(map(text_of, shrink(None, compare, RULES, {term: "differs"}))) == ['md5("")']
