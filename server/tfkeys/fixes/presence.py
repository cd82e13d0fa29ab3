"""The ways in which code asks whether a value is set."""

from __future__ import annotations

from typing import NamedTuple

from tfkeys.fixes.cursor import Cursor
from tfkeys.fixes.snippets import choice, negated, operand
from tfkeys.syntax import nodes

NULL, EMPTY = "null", '""'
# What a test takes to mean "not set": null, the empty string, or both.
Blanks = frozenset[str]
NULL_OR_EMPTY: Blanks = frozenset({NULL, EMPTY})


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
    counted = cursor.argument_of("signum")
    if counted and (subject := _string_in_length(counted)):
        return PresenceTest(cursor, subject, frozenset({EMPTY}), asks_if_set=True, counts=True)
    listed = cursor.argument_of("length")
    if listed and listed.text.endswith("[*]") and listed.without_steps(1).value.kind == "string":
        return PresenceTest(cursor, listed.without_steps(1), frozenset({NULL}), asks_if_set=True, counts=True)
    if not isinstance(node, nodes.Binary):
        return None
    left, right = cursor.at(node.left).bare, cursor.at(node.right).bare
    if node.operator in ("&&", "||"):
        first, second = presence_test(left), presence_test(right)
        if not (first and second and first.subject.text == second.subject.text):
            return None
        is_one_test = first.asks_if_set == second.asks_if_set == (node.operator == "&&")
        return first._replace(cursor=cursor, blanks=first.blanks | second.blanks) if is_one_test else None
    if node.operator in ("==", "!=") and {left.text, right.text} & NULL_OR_EMPTY:
        subject, blank = (right, left) if left.text in NULL_OR_EMPTY else (left, right)
        return PresenceTest(cursor, subject, frozenset({blank.text}), node.operator == "!=")
    if node.operator in (">", "!=", "==") and right.text == "0" and (subject := _string_in_length(left)):
        return PresenceTest(cursor, subject, frozenset({EMPTY}), node.operator != "==")
    return None


def _string_in_length(cursor: Cursor) -> Cursor | None:
    subject = cursor.argument_of("length")
    return subject if subject and subject.value.kind == "string" else None


def presence_tests(cursor: Cursor) -> list[PresenceTest]:
    """Those inside an expression. One that is a part of a larger one is not listed by itself."""
    found: list[PresenceTest] = []
    for test in filter(None, map(presence_test, cursor.walk())):
        if not found or test.cursor.node.start >= found[-1].cursor.node.end:
            found.append(test)
    return found


def is_set(text: str, blanks: Blanks) -> str:
    return " && ".join(f"{operand(text)} != {blank}" for blank in (NULL, EMPTY) if blank in blanks)


def when_set(cursor: Cursor) -> Cursor:
    """`x` for `on ? x : ""`."""
    node = cursor.bare.node
    branches = [cursor.at(it) for it in node.children()[1:]] if isinstance(node, nodes.Conditional) else []
    kept = [branch for branch in branches if branch.text not in NULL_OR_EMPTY]
    return when_set(kept[0]) if len(kept) == 1 else cursor
