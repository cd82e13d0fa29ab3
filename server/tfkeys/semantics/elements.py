"""Finds the expressions that give a collection its elements, through concat(), loops, conditionals and names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.functions.dispatch import traits_of
from tfkeys.functions.traits import Trait
from tfkeys.semantics.facts import is_counted, likely_kind
from tfkeys.semantics.forms import (
    Choice,
    Constant,
    Expr,
    FunctionCall,
    Iteration,
    ListOf,
    Loop,
    ObjectOf,
    Repeats,
    arguments_of,
    shown,
)
from tfkeys.semantics.origins import (
    collections_given_to,
    origins,
)

# Following references ends by itself, unless they form a cycle.
MAX_DEPTH = 40


class Element(NamedTuple):
    """An expression that gives elements of a collection, one in each turn of the loops around it."""

    expr: Expr
    loops: tuple[Iteration, ...] = ()
    # The alternatives that it is one of, each with its number. Two elements on different branches never meet.
    branches: tuple[tuple[Expr, int], ...] = ()
    # Whether it is dropped if it is null or "".
    is_compacted: bool = False
    # Whether it is in a map, or has a position that counts, so that it has a key of its own even if it is known.
    has_own_key: bool = False
    # False for the elements of something like a variable or a block. The last loop then runs over that.
    is_written_out: bool = True


def elements_of(collection: Expr) -> list[Element]:
    """Return the expressions that give a collection its elements, looking through names, loops and `concat()`."""
    return list(_elements(collection, Element(collection), flattens=False, depth=0))


def _elements(collection: Expr, around: Element, flattens: bool, depth: int) -> Iterator[Element]:
    def inside(inner: Expr, element: Element, flattened: bool = flattens) -> Iterator[Element]:
        return _elements(inner, element, flattened, depth + 1)

    def item(expr: Expr, element: Element) -> Iterator[Element]:
        is_nested = flattens and likely_kind(expr) in ("list", "set")
        return inside(expr, element) if is_nested else iter([element._replace(expr=expr)])

    if likely_kind(collection) == "map" or is_counted(collection):
        around = around._replace(has_own_key=True)
    found = origins(collection)
    # What comes out of one instance of a module is another value than what comes out of the next.
    can_go_on = depth < MAX_DEPTH and not any(origin.path or any(origin.calls) for origin in found)
    if can_go_on and [origin.expr for origin in found] != [collection]:
        for number, origin in enumerate(found):
            yield from inside(origin.expr, around._replace(branches=(*around.branches, (collection, number))))
        return
    match collection if can_go_on else None:
        case Constant():
            return
        case ListOf(items):
            for listed in items:
                yield from item(listed, around)
        case ObjectOf(entries):
            yield from (around._replace(expr=value) for _, value in entries)
        case Loop(iteration, value, groups=False):
            yield from item(value, around._replace(loops=(*around.loops, iteration)))
        case FunctionCall("flatten", [nested], False):
            yield from inside(nested, around, True)
        case FunctionCall(name, _, False) as call if Trait.KEEPS_ELEMENTS in traits_of(name):
            for argument in collections_given_to(call):
                yield from inside(argument, around._replace(is_compacted=around.is_compacted or name == "compact"))
        case FunctionCall("merge" | "concat", [lists], True):
            for outer in inside(lists, around, False):
                yield from inside(outer.expr, outer._replace(is_written_out=True))
        case FunctionCall("setproduct", factors, False):
            iterations = [Iteration(Repeats.FOR, factor) for factor in factors]
            combination = ListOf([iteration.value for iteration in iterations])
            yield around._replace(expr=combination, loops=(*around.loops, *iterations))
        case FunctionCall("formatlist") as call if loop := formatlist_as_loop(call):
            yield from inside(loop, around)
        case _:
            iteration = Iteration(Repeats.FOR, collection, f"{shown(collection)}[*]")
            yield around._replace(expr=iteration.value, loops=(*around.loops, iteration), is_written_out=False)


def formatlist_as_loop(call: Expr) -> Loop | None:
    """Rewrite a formatlist() call with one list as `[for item in list : format(pattern, item)]`.

    Otherwise return None.
    """
    arguments = arguments_of(call, "formatlist")
    lists = [argument for argument in arguments[1:] if likely_kind(argument) not in ("string", "number", "bool")]
    if len(lists) != 1:
        return None
    iteration = Iteration(Repeats.FOR, lists[0])
    return Loop(iteration, FunctionCall("format", [iteration.value if arg is lists[0] else arg for arg in arguments]))


def keys_of(mapping: Expr) -> Expr:
    """Build an expression for the list of a map's keys as they are written, in order and including any duplicates."""
    match mapping:
        case ObjectOf(entries):
            return ListOf([key for key, _ in entries])
        case Loop(iteration, _, Expr() as key, condition):
            return Loop(iteration, key, None, condition)
        case Choice(condition, if_true, if_false):
            return Choice(condition, keys_of(if_true), keys_of(if_false))
        case FunctionCall("merge", maps, False):
            return FunctionCall("concat", [keys_of(inner) for inner in maps])
        case FunctionCall("merge", [Loop(iteration, inner, None, condition)], True):
            return FunctionCall("flatten", [Loop(iteration, keys_of(inner), None, condition)])
        case FunctionCall("zipmap", [keys, _], False):
            return keys
    return FunctionCall("keys", [mapping])
