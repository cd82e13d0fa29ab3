"""The ways in which code asks whether a value is set."""

from __future__ import annotations

from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.snippets import choice, negated, operand
from tfkeys.syntax import nodes

NULL, EMPTY, SPACES = "null", '""', '" "'
# What a test takes to mean "not set": null, the empty string, any white space, or a placeholder such as "none".
Blanks = frozenset[str]
NULL_OR_EMPTY: Blanks = frozenset({NULL, EMPTY})
# For each comparison of a length, whether it holds when there is something.
_ASKS_FOR_SOME = {(">", "0"): True, ("!=", "0"): True, (">=", "1"): True, ("==", "0"): False, ("<", "1"): False}


class PresenceTest(NamedTuple):
    """`x != null`, `x == ""`, `length(x) > 0`, `x != null && x != ""` and the like."""

    cursor: Cursor
    subject: Cursor
    blanks: Blanks
    # Whether it holds when the subject is set, as opposed to when it is not.
    asks_if_set: bool
    # `signum(length(x))` and `length(x[*])` give 1 or 0.
    counts: bool = False

    def rewritten(self, is_set: str) -> str:
        """The same test, given a condition that holds when the subject is set."""
        return choice(is_set, "1", "0") if self.counts else is_set if self.asks_if_set else negated(is_set)


def presence_test(cursor: Cursor) -> PresenceTest | None:
    node = cursor.node
    if (counted := cursor.argument_of("signum")) and (found := _length_is_zero(counted)):
        return PresenceTest(cursor, *found, asks_if_set=True, counts=True)
    listed = cursor.argument_of("length")
    if listed and listed.text.endswith("[*]") and listed.without_steps(1).value.kind == "string":
        return PresenceTest(cursor, listed.without_steps(1), frozenset({NULL}), asks_if_set=True, counts=True)
    if len(arguments := cursor.arguments_of("contains")) == 2 and isinstance(arguments[0].node, nodes.Tuple):
        blanks = frozenset(cursor.at(item).text for item in arguments[0].node.items)
        return PresenceTest(cursor, arguments[1], blanks, False) if blanks and blanks <= NULL_OR_EMPTY else None
    if not isinstance(node, nodes.Binary):
        return None
    left, right = cursor.at(node.left).bare, cursor.at(node.right).bare
    if node.operator in ("&&", "||"):
        first, second = presence_test(left), presence_test(right)
        if not (first and second and first.subject.text == second.subject.text):
            return None
        blanks = first.blanks | second.blanks
        is_one_test = first.asks_if_set == second.asks_if_set == (node.operator == "&&")
        return first._replace(cursor=cursor, blanks=blanks) if is_one_test and len(blanks - NULL_OR_EMPTY) < 2 else None
    if node.operator in ("==", "!=") and (found := _equals(left, right) or _equals(right, left)):
        return PresenceTest(cursor, *found, node.operator == "!=")
    asks_if_set = _ASKS_FOR_SOME.get((node.operator, right.text))
    if asks_if_set is not None and (found := _length_is_zero(left)):
        return PresenceTest(cursor, *found, asks_if_set)
    return None


def _equals(cursor: Cursor, literal: Cursor) -> tuple[Cursor, Blanks] | None:
    """The value that an expression is made from, and what that must be for the expression to equal a literal."""
    if literal.text == EMPTY:
        return _is_empty(cursor)
    if literal.text == NULL:
        return cursor, frozenset({NULL})
    options = cursor.arguments_of("coalesce")
    is_placeholder = len(options) == 2 and options[1].text == literal.text and isinstance(literal.node, nodes.Literal)
    return (options[0], NULL_OR_EMPTY | {literal.text}) if is_placeholder and literal.value.kind == "string" else None


def _is_empty(cursor: Cursor) -> tuple[Cursor, Blanks]:
    if trimmed := cursor.argument_of("trimspace"):
        return trimmed, frozenset({EMPTY, SPACES})
    tried = cursor.arguments_of("try")
    trimmed = tried[0].argument_of("trimspace") if len(tried) == 2 and tried[1].text == EMPTY else None
    if trimmed and _cannot_fail(trimmed):
        return trimmed, NULL_OR_EMPTY | {SPACES}
    return cursor, frozenset({EMPTY})


def _length_is_zero(cursor: Cursor) -> tuple[Cursor, Blanks] | None:
    tried = cursor.arguments_of("try")
    if len(tried) == 2 and tried[1].text == "0" and (found := _length_is_zero(tried[0])):
        return (found[0], found[1] | {NULL}) if _cannot_fail(found[0]) else None
    measured = cursor.argument_of("length")
    listed = measured.argument_of("compact") if measured else None
    if listed and isinstance(listed.node, nodes.Tuple) and len(listed.node.items) == 1:
        return listed.at(listed.node.items[0]), NULL_OR_EMPTY
    return _is_empty(measured) if measured and measured.value.kind == "string" else None


def _cannot_fail(cursor: Cursor) -> bool:
    """Then all that a `try` around a function of it can catch is a null."""
    return cursor.refers_to(AddressKind.VARIABLE, AddressKind.LOCAL) is not None


def presence_tests(cursor: Cursor) -> list[PresenceTest]:
    """Those inside an expression. One that is a part of a larger one is not listed by itself."""
    found: list[PresenceTest] = []
    for test in filter(None, map(presence_test, cursor.walk())):
        if not found or test.cursor.node.start >= found[-1].cursor.node.end:
            found.append(test)
    return found


def is_set(text: str, blanks: Blanks) -> str:
    if SPACES in blanks:
        return f'try(trimspace({text}), "") != ""' if NULL in blanks else f'trimspace({text}) != ""'
    for placeholder in blanks - NULL_OR_EMPTY:
        return f"coalesce({text}, {placeholder}) != {placeholder}"
    return " && ".join(f"{operand(text)} != {blank}" for blank in (NULL, EMPTY) if blank in blanks)


def when_set(cursor: Cursor) -> Cursor:
    """`x` for `on ? x : ""`."""
    kept = [branch for branch in cursor.bare.branches if branch.text not in NULL_OR_EMPTY]
    return when_set(kept[0]) if len(kept) == 1 else cursor
