"""Keeps the old keys for the elements that are known at plan time, so that their instances need not move."""

from tfkeys.edit.naming import element_name
from tfkeys.refactor.keys.keying import Around
from tfkeys.refactor.model import DoesNotApply
from tfkeys.semantics.building import call, vouched
from tfkeys.semantics.facts import kind_of, likely_kind
from tfkeys.semantics.forms import (
    Constant,
    Expr,
    Iteration,
    ListOf,
    Loop,
    ObjectOf,
    Repeats,
    is_constant,
    is_empty,
    key_name,
)
from tfkeys.semantics.origins import Wildcard
from tfkeys.semantics.repeats import may_ever_repeat
from tfkeys.semantics.values import value_of

# As its own key, a text such as an ARN is hard to read.
_LONG_KEY = 30


def known_map(listed: Expr, around: Around) -> Expr:
    """Build a map from a list of known elements, each under the key that it had before, so that its instance stays."""
    if is_constant(listed, None):
        return listed
    if is_empty(listed):
        return ObjectOf([])
    if isinstance(listed, ListOf) and reads_best_as_an_object(listed, around) and not around.compacts:
        return ObjectOf([(as_text(item), as_text(item)) for item in listed.items], like=listed)
    elements = listed
    if around.flattens and kind_of(listed, (Wildcard.ELEMENT,)) != "string":
        elements = call("flatten", elements)
    if around.compacts:
        elements = call("compact", elements)
    may_repeat = elements is not listed or may_ever_repeat(listed)
    if may_repeat and (around.drops_repeats or not around.old_key):
        elements = call("distinct" if around.old_key else "toset", elements)
    is_arn = isinstance(listed, ListOf) and str(key_name(listed.items[0])).startswith("arn:")
    iteration = Iteration(
        Repeats.FOR,
        elements,
        around.old_key.iteration.value_name if around.old_key else "arn" if is_arn else element_name(listed),
    )
    if around.old_key:
        return Loop(iteration, iteration.value, vouched(around.old_key.of(iteration.value)))
    kinds = {element.kind for element in value_of(listed).parts} | {kind_of(listed, (Wildcard.ELEMENT,))}
    if not around.flattens and kinds & {"map", "object", "list", "tuple", "set"}:
        raise DoesNotApply
    # A set makes text of numbers that are among strings.
    is_text = around.compacts or not kinds & {"number", "bool"}
    return Loop(iteration, iteration.value if is_text else call("tostring", iteration.value), iteration.value)


def reads_best_as_an_object(listed: ListOf, around: Around) -> bool:
    """Return whether a list's items are short literals, which read better as `{ a = "a" }` than as a `for`
    expression.
    """
    texts = [key_name(item) for item in listed.items]
    return around.old_key is None and all(text is not None and len(text) < _LONG_KEY for text in texts)


def as_text(known: Expr) -> Expr:
    """Convert a number or bool expression to a string, as a set of strings would. Any other is returned as it is."""
    if isinstance(known, Constant):
        return Constant(key_name(known))
    return call("tostring", known) if likely_kind(known) in ("number", "bool") else known
