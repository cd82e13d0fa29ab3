"""Runs the real evaluator on constants, operators and functions, so that `inputs/` needs no rules for them."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Anchor
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.values.types import MAPPINGS, SEQUENCES
from tfkeys.values.value import Value

# Each operand is tried as each of these. `{}` becomes a text of its own, to be looked for in the result.
_SAMPLES = (
    ("list", '["{}"]'),
    ("map", '{{ key = "{}" }}'),
    ("string", '"{}"'),
    ("number", "0"),
    ("number", "1"),
    ("bool", "true"),
)
# Later arguments are taken to be like the last of these.
MAX_OPERANDS = 3


class Operand(NamedTuple):
    # The one kind that it may be. Empty if several will do.
    kind: str = ""
    # Whether the result is this very value, or a collection of the same kind with its elements.
    is_kept: bool = False
    # Otherwise, how deep in the result its elements end up, if they do: 0 where the result is one of them.
    element_depth: int | None = None


def constant(scope: Scope, attribute: Attribute, node: nodes.Node) -> Value | None:
    """Return a subexpression's value if it depends on no input or resource, and otherwise None.

    `scope` is a validation's.
    """
    if any(dotted_names(reference)[0] != "local" for reference in free_references(node)):
        return None
    value = evaluate(scope, attribute, {}, node)
    return value if value.wholly_known and not value.flags else None


def kind_of(value: Value | None) -> str:
    if value is None or value.is_null:
        return ""
    return "list" if value.kind in SEQUENCES else "map" if value.kind in MAPPINGS else value.kind


@memoised
def operands(scope: Scope, form: str) -> tuple[Operand, ...]:
    """Learn what a function or operator does with each operand by running it on samples.

    `form` is like `concat({}, {})`.
    """
    count = form.count("{}")
    runs: list[tuple[list[str], Value]] = []
    for samples in product(_SAMPLES, repeat=count):
        text = form.format(*(sample.format(_token(at)) for at, (_, sample) in enumerate(samples)))
        result = evaluate(scope, Attribute("", Anchor("", 0), 0, 0, text))
        if result.wholly_known:
            runs.append(([kind for kind, _ in samples], result))
    return tuple(_operand(_token(at), [(kinds[at], result) for kinds, result in runs]) for at in range(count))


def _token(position: int) -> str:
    return f"operand{position}"


def _operand(token: str, runs: list[tuple[str, Value]]) -> Operand:
    kinds = {kind for kind, _ in runs}
    only = next(iter(kinds)) if len(kinds) == 1 else ""
    for kind, result in runs:
        if kind in ("list", "map"):
            for depth in _depths(token, result):
                return Operand(only, depth == 1 and kind_of(result) == kind, depth)
    return Operand(only)


def _depths(token: str, value: Value) -> Iterator[int]:
    if value.data == token:
        yield 0
    for part in value.parts:
        yield from (depth + 1 for depth in _depths(token, part))
