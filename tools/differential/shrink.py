"""Making probes that disagree as small as they can be while they still do."""

from collections.abc import Iterator, Mapping

from tools.differential.engine import RealEngine
from tools.differential.outcome import Comparison
from tools.differential.terms import VALUE_KINDS, Grammar, Term, holes

_CANDIDATES_PER_PLAN = 240
_MAX_ROUNDS = 8


def shrink(engine: RealEngine, compare: Comparison, grammar: Grammar, found: Mapping[Term, str]) -> dict[Term, str]:
    """Each round plans smaller variants of all the probes at once, and keeps the smallest that disagree."""
    finished: dict[Term, str] = {}
    pending = dict(found)
    for _ in range(_MAX_ROUNDS):
        if not pending:
            break
        share = max(_CANDIDATES_PER_PLAN // len(pending), 20)
        variants = {term: _spread(sorted(set(_smaller(term, grammar)), key=_order), share) for term in pending}
        names = {term: f"p{n}" for n, term in enumerate(dict.fromkeys(v for each in variants.values() for v in each))}
        disagreements = compare(engine, {name: term for term, name in names.items()}).disagreements
        previous, pending = pending, {}
        for term, candidates in variants.items():
            if smaller := next((candidate for candidate in candidates if names[candidate] in disagreements), None):
                pending[smaller] = disagreements[names[smaller]]
            else:
                finished[term] = previous[term]
    return finished | pending


def _order(term: Term) -> tuple[int, Term]:
    return term.size, term


def _spread(terms: list[Term], most: int) -> list[Term]:
    return terms if len(terms) <= most else [terms[position * len(terms) // most] for position in range(most)]


def _smaller(term: Term, grammar: Grammar) -> Iterator[Term]:
    if term.kind in VALUE_KINDS and term.children:
        yield from (inner for child in term.children for inner in child.walk() if inner.kind in VALUE_KINDS)
        leaves = [rule for rule in grammar[term.kind] if not holes(rule)]
        yield from (Term(term.kind, rule) for rule in (leaves[1], leaves[min(3, len(leaves) - 1)]))
    elif term.children:
        yield from (inner for child in term.children for inner in child.walk() if inner.kind == term.kind)
        yield from [Term(term.kind, rule) for rule in grammar[term.kind] if not holes(rule)][:1]
    for position, child in enumerate(term.children):
        for variant in _smaller(child, grammar):
            yield term._replace(children=(*term.children[:position], variant, *term.children[position + 1 :]))
