"""The statements that a rewrite may rely on. Each is checked against the code, so it holds for every input.

A claim's `doubt` is None if the code shows it. Otherwise it is a sentence for the user, which says what could go wrong.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from tfkeys.config.addresses import AddressKind
from tfkeys.semantics.demands import reader_of_order
from tfkeys.semantics.elements import keys_of
from tfkeys.semantics.facts import Guard, can_fail, is_unsteady, kind_of, may_be_unknown, never_null
from tfkeys.semantics.forms import Expr, shown, walk
from tfkeys.semantics.origins import Path, attributes_behind
from tfkeys.semantics.references import Codebase, in_every_call, refers_to
from tfkeys.semantics.repeats import possible_repeat


class Claim(Protocol):
    def doubt(self, codebase: Codebase) -> str | None: ...


class DistinctKeys(NamedTuple):
    """The claim that no two keys of a `for_each` can turn out equal during apply, unless their known parts are equal
    too.

    This is checked for every call of its module. The keys of a set are its elements.
    """

    collection: Expr
    is_a_map: bool = False

    def doubt(self, codebase: Codebase) -> str | None:
        everywhere = in_every_call(self.collection, codebase)
        keys = [keys_of(collection) if self.is_a_map else collection for collection in everywhere]
        repeat = next(filter(None, (possible_repeat(listed, known_may_repeat=True) for listed in keys)), None)
        if repeat is None:
            return None
        consequence = "Today that makes one instance, and with static keys it would make two."
        if repeat.first is repeat.second:
            return f"Two elements could have the same value for {shown(repeat.first)}. {consequence}"
        return f"The elements {shown(repeat.first)} and {shown(repeat.second)} could be equal. {consequence}"


class DistinctElements(NamedTuple):
    """The claim that no two elements of a collection have the same value at `path`."""

    collection: Expr
    path: Sequence[Expr] = ()
    # The sources of loops that the rewrite wraps in distinct().
    without_repeats: Collection[Expr] = ()

    def doubt(self, codebase: Codebase) -> str | None:
        repeat = possible_repeat(self.collection, self.path, without_repeats=self.without_repeats)
        return repeat and f"The code does not rule out that two elements have the same value for {shown(repeat.first)}."


class OrderUnobserved(NamedTuple):
    """The claim that nothing would change if a collection's elements came in another order."""

    collection: Expr

    def doubt(self, codebase: Codebase) -> str | None:
        reader = reader_of_order(self.collection, codebase)
        if reader is None:
            return None
        return f"The elements would come in another order, and {reader.where.address} depends on their order."


class AlwaysOfKind(NamedTuple):
    """The claim that an expression is of one kind, "set", "list", "map" or "string", for every input."""

    expr: Expr
    kind: str

    def doubt(self, codebase: Codebase) -> str | None:
        if kind_of(self.expr) == self.kind:
            return None
        return f"Another input could make {shown(self.expr)} something other than a {self.kind}. Declare its type."


class NeverNull(NamedTuple):
    """The claim that an expression is not null for any input.

    `consequence` tells the user what would happen if it were.
    """

    expr: Expr
    # What a null would lead to, as the end of a sentence.
    consequence: str

    def doubt(self, codebase: Codebase) -> str | None:
        return (
            None if never_null(self.expr) else f"Another input could make {shown(self.expr)} null, {self.consequence}."
        )


class CannotFail(NamedTuple):
    """The claim that an expression still cannot fail once it is copied out of its `try`, conditional or loop."""

    expr: Expr
    # What guards it in its new place.
    guards: Collection[Guard] = ()

    def doubt(self, codebase: Codebase) -> str | None:
        if not can_fail(self.expr, self.guards):
            return None
        return (
            f"The fix would evaluate {shown(self.expr)} outside the try() or the condition that keeps it from failing."
        )


class SameEachTime(NamedTuple):
    """The claim that two copies of an expression give the same value, as two calls of `uuid()` would not."""

    expr: Expr

    def doubt(self, codebase: Codebase) -> str | None:
        if not is_unsteady(self.expr):
            return None
        return (
            "The fix would copy a call of a function such as uuid() or timestamp(), and each copy gives another value."
        )


class KnownAtPlan(NamedTuple):
    """The claim that a value is known at plan time on every branch, and for every call of its module."""

    expr: Expr
    path: Path = ()

    def doubt(self, codebase: Codebase) -> str | None:
        consequence = "As a key it would then fail with `Invalid for_each argument`."
        for expr in in_every_call(self.expr, codebase):
            if may_be_unknown(expr, self.path):
                return f"With other inputs, {shown(expr)} holds a value that is not known until apply. {consequence}"
            for part in (part for whole in attributes_behind(expr) for part in walk(whole)):
                variable = refers_to(part, AddressKind.VARIABLE)
                if variable and codebase.why_published(variable.scope.module.folder):
                    return f"A caller that tfkeys cannot see may pass an unknown value in {shown(part)}. {consequence}"
        return None
