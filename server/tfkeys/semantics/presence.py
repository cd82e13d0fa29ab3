"""Recognises tests of whether a value is set, such as `x != null`, and finds a known condition with the same answer.

`(var.on ? aws_kms_key.main.arn : "") != ""` is unknown until apply. But an ARN is never empty, so it means `var.on`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.functions.dispatch import traits_of
from tfkeys.functions.traits import Trait
from tfkeys.providers.traits import argument_handed_back, is_always_set, may_repeat_in_id
from tfkeys.semantics.building import FALSE, TRUE, both, call, choice, either, negated, vouched
from tfkeys.semantics.elements import MAX_DEPTH
from tfkeys.semantics.facts import can_fail, instances_in, kind_of, likely_kind, may_be_unknown, never_null
from tfkeys.semantics.forms import (
    Access,
    Choice,
    Constant,
    Expr,
    FunctionCall,
    ListOf,
    Loop,
    ObjectOf,
    Operation,
    Reference,
    Text,
    accessed,
    argument_of,
    arguments_of,
    is_constant,
    is_variable,
    key_name,
    shown,
    split_access,
    substituted,
    walk,
)
from tfkeys.semantics.identity import can_be_equal, reads_identifier
from tfkeys.semantics.origins import ResourceRead, origins
from tfkeys.semantics.references import expressions_at, same, through_locals
from tfkeys.semantics.values import holds_unknown, values_of_text

# In a set of blanks, this stands for any text that is all white space.
SPACES = " "
# What a test takes to mean "not set": null, "", white space, or a word such as "none" or "create".
Blanks = frozenset[str | None]
NULL_OR_EMPTY: Blanks = frozenset({None, ""})
_SENTINEL = re.compile(r"|[A-Za-z_]{2,}")
# For each comparison of a length, whether it holds when there is something.
_ASKS_FOR_SOME = {(">", 0): True, ("!=", 0): True, (">=", 1): True, ("==", 0): False, ("<", 1): False, ("<=", 0): False}


class PresenceTest(NamedTuple):
    """A test of whether a value is set, such as `x != null`, `x == ""`, `length(x) > 0` or `x != null && x != ""`."""

    expr: Expr
    subject: Expr
    blanks: Blanks
    # Whether it holds when the subject is set, as opposed to when it is not.
    asks_if_set: bool
    # `signum(length(x))` and `length(x[*])` give 1 or 0, and not true or false.
    counts: bool = False

    @property
    def is_set(self) -> Expr:
        """Return this test as a condition that is true when the value is set, negating it if need be."""
        if self.counts:
            return Operation(">", [argument_of(self.expr, "signum") or self.expr, Constant(0)])
        return self.expr if self.asks_if_set else negated(self.expr)

    def answered_by(self, is_set: Expr) -> Expr:
        """Return the expression to put in place of this test, given another condition that is true when the
        value is set.
        """
        if self.counts:
            return choice(is_set, Constant(1), Constant(0))
        return is_set if self.asks_if_set else negated(is_set)


def presence_test(expr: Expr) -> PresenceTest | None:
    """Recognise an expression as a test of whether some value is set, such as `x != null`.

    Return None if it is not one.
    """
    match expr:
        case FunctionCall("signum", [length], False) if found := _length_is_zero(length):
            return PresenceTest(expr, *found, asks_if_set=True, counts=True)
        case FunctionCall("length", [listed], False) if subject := _splat_of_a_string(through_locals(listed)):
            return PresenceTest(expr, subject, frozenset({None}), asks_if_set=True, counts=True)
        case FunctionCall("contains", [ListOf(items), subject], False) if items:
            blanks = frozenset(item.value for item in items if isinstance(item, Constant) and _can_be_blank(item))
            return PresenceTest(expr, subject, _as_blanks(blanks), False) if len(blanks) == len(items) else None
        case Operation("&&" | "||" as operator, [left, right]):
            first, second = presence_test(through_locals(left)), presence_test(through_locals(right))
            if not (first and second and same(first.subject, second.subject)):
                return None
            is_one_test = first.asks_if_set == second.asks_if_set == (operator == "&&")
            return first._replace(expr=expr, blanks=first.blanks | second.blanks) if is_one_test else None
        case Operation("==" | "!=" as operator, [tested, Constant() as other]) if _can_be_blank(other):
            return PresenceTest(expr, *_equals(tested, other), operator == "!=")
        case Operation(operator, [length, Constant(int(limit))]) if (operator, limit) in _ASKS_FOR_SOME:
            found = _length_is_zero(length)
            return PresenceTest(expr, *found, _ASKS_FOR_SOME[operator, limit]) if found else None
    return None


def asks_for_some(operator: str, limit: Constant) -> bool | None:
    """For a comparison of a length, return True if it means "not empty", as `> 0` does, and False if it means "empty".

    Return None for any other, such as `> 2`.
    """
    return _ASKS_FOR_SOME.get((operator, limit.value)) if isinstance(limit.value, int) else None


def presence_tests(expr: Expr) -> list[PresenceTest]:
    """Find the outermost tests of whether a value is set, such as `x != null`, inside an expression."""
    if test := presence_test(expr):
        return [test]
    return [test for child in expr.children for test in presence_tests(child)]


def _can_be_blank(constant: Constant) -> bool:
    """Return whether a literal can stand for "not set": null, "", or a plain word.

    A text such as "vpc-0a1b" may be a real id.
    """
    return constant.value is None or (isinstance(constant.value, str) and bool(_SENTINEL.fullmatch(constant.value)))


def _as_blanks(values: frozenset[object]) -> Blanks:
    return frozenset(None if value is None else str(value) for value in values)


def _splat_of_a_string(listed: Expr) -> Expr | None:
    is_bare_splat = isinstance(listed, Loop) and listed.keeps_values and not (listed.key or listed.condition)
    return (
        listed.source if isinstance(listed, Loop) and is_bare_splat and likely_kind(listed.source) == "string" else None
    )


def _equals(tested: Expr, other: Constant) -> tuple[Expr, Blanks]:
    """For `tested == other`, return the underlying value that is being tested, and which of its values make the test
    true.

    For example, `coalesce(x, "none") == "none"` tests whether `x` is null, "" or "none".
    """
    blank, written = _as_blanks(frozenset({other.value})), through_locals(tested)
    options, tried = arguments_of(written, "coalesce"), arguments_of(written, "try")
    if other.value and len(options) == 2 and is_constant(options[1], other.value):
        return options[0], NULL_OR_EMPTY | blank
    if other.value == "" and (trimmed := argument_of(written, "trimspace")):
        return trimmed, blank | {SPACES}
    if other.value == "" and len(tried) == 2 and is_constant(tried[1], ""):
        # All that this try() can catch is that trimspace() is given a null.
        trimmed = argument_of(tried[0], "trimspace")
        if trimmed and not can_fail(trimmed):
            return trimmed, NULL_OR_EMPTY | {SPACES}
    return tested, blank


def _length_is_zero(length: Expr) -> tuple[Expr, Blanks] | None:
    length = through_locals(length)
    tried = arguments_of(length, "try")
    if len(tried) == 2 and is_constant(tried[1], 0) and (found := _length_is_zero(tried[0])):
        return None if can_fail(found[0]) else (found[0], found[1] | {None})
    measured = argument_of(length, "length")
    if measured is None:
        return None
    compacted = argument_of(through_locals(measured), "compact")
    listed = through_locals(compacted) if compacted else None
    if isinstance(listed, ListOf) and len(listed.items) == 1:
        return listed.items[0], NULL_OR_EMPTY
    return _equals(measured, Constant("")) if likely_kind(measured) == "string" else None


class BlankFilter(NamedTuple):
    """A compact() call, or a `for` expression that drops the null or empty elements of a list."""

    expr: Expr
    source: Expr
    blanks: Blanks

    def of(self, other_source: Expr) -> Expr:
        """Build an expression that drops the null or empty elements of another list, in the way that this one does."""
        return self.expr.with_children([other_source, *self.expr.children[1:]])


def blank_filter(expr: Expr) -> BlankFilter | None:
    """Recognise an expression that drops null or empty elements, as `compact(x)` does. Return None for any other."""
    if source := argument_of(expr, "compact"):
        return BlankFilter(expr, source, NULL_OR_EMPTY)
    if isinstance(expr, Loop) and expr.condition and expr.keeps_values and not expr.key:
        test = presence_test(expr.condition)
        if test and test.asks_if_set and is_variable(test.subject, expr.iteration.value):
            return BlankFilter(expr, expr.source, test.blanks)
    return None


def compared_with(subject: Expr, blanks: Blanks) -> Expr:
    """Build the plain condition that a value is none of the `blanks`, such as `x != null && x != ""`."""
    tests: list[Expr] = []
    if SPACES in blanks:
        trimmed = call("trimspace", subject)
        tests.append(Operation("!=", [call("try", trimmed, Constant("")) if None in blanks else trimmed, Constant("")]))
        blanks -= NULL_OR_EMPTY | {SPACES}
    tests += [
        Operation("!=", [subject, Constant(blank)])
        for blank in sorted(blanks, key=lambda text: (text is not None, text))
    ]
    return reduce(both, tests)


def when_set(expr: Expr) -> Expr:
    """Strip the "not set" alternative from an expression: `on ? x : ""` and `try(x, null)` both give `x`."""
    results = [expr.if_true, expr.if_false] if isinstance(expr, Choice) else arguments_of(expr, "try")
    kept = [result for result in results if not is_constant(result, None, "")]
    return when_set(kept[0]) if len(kept) == 1 and len(results) == 2 else expr


class NotKnown(Exception):
    """Raised when the code does not show whether a value will be set after apply. The message says why."""


# Answers for a value that comes through a name, such as a variable, whose definition may change apart from its reader.
# It gives None for any other expression.
Names = Callable[[Expr, Blanks], Expr | None]


class Presence:
    """Builds conditions that are known at plan time and say whether a value will be set. Its methods raise NotKnown."""

    def __init__(self, blanks: Blanks, names: Names) -> None:
        self._blanks = blanks
        self._names = names
        # A name or a function's result is never empty, but may well be "default".
        self._words = blanks - NULL_OR_EMPTY - {SPACES}

    def condition(self, expr: Expr, depth: int = 0) -> Expr:
        """Build a condition, known at plan time, that is true when `expr` is set. It is valid wherever `expr` is."""
        if isinstance(expr, Constant):
            is_blank = expr.value in self._blanks or (SPACES in self._blanks and str(expr.value).isspace())
            return FALSE if is_blank else TRUE
        if isinstance(expr, ListOf | ObjectOf | Loop) or (isinstance(expr, Text) and self._is_set_text(expr)):
            return TRUE
        if not may_be_unknown(expr):
            return compared_with(expr, self._blanks)
        if depth < MAX_DEPTH:
            if isinstance(expr, Choice):
                return self._of_choice(expr, depth + 1)
            if answer := self._names(expr, self._blanks) or self._of_read(expr, depth + 1):
                return answer
            if isinstance(expr, FunctionCall) and (answer := self._of_call(expr, depth + 1)):
                return answer
        blanks = " or ".join(
            sorted(
                {
                    "null" if blank is None else "empty" if not blank.strip() else "the word that it is compared with"
                    for blank in self._blanks
                }
            )
        )
        raise NotKnown(f"tfkeys cannot tell from the code whether {shown(expr)} will be {blanks} after the apply.")

    def _is_set_text(self, text: Text) -> bool:
        if any(can_be_equal(text, Constant(word)) for word in self._words):
            return False
        has_letters = any(isinstance(part, Constant) and str(part.value).strip() for part in text.parts)
        return has_letters or "" not in self._blanks

    def _of_choice(self, expr: Choice, depth: int) -> Expr:
        test = presence_test(through_locals(expr.condition)) if holds_unknown(expr.condition) else None
        if test and (test.blanks | self._blanks) <= NULL_OR_EMPTY:
            if_set, otherwise = (expr.if_true, expr.if_false)[:: 1 if test.asks_if_set else -1]
            # `x == null ? "" : x` only puts one blank for another.
            if same(if_set, test.subject) and is_constant(otherwise, *self._blanks):
                return Presence(self._blanks | test.blanks, self._names).condition(test.subject, depth)
        if_true, if_false = self.condition(expr.if_true, depth), self.condition(expr.if_false, depth)
        if test:
            condition = test.answered_by(Presence(test.blanks, self._names).condition(test.subject, depth))
        elif holds_unknown(expr.condition) and if_true is not if_false:
            raise NotKnown(f"Whether the value is set depends on {shown(expr.condition)}, which is unknown too.")
        else:
            condition = expr.condition
        return choice(condition, if_true, if_false)

    def _of_read(self, expr: Expr, depth: int) -> Expr | None:
        """Build the "is it set" condition for a resource's attribute, even one read through a loop or a module
        output, or None.
        """
        found = origins(expr, stop_at=[AddressKind.VARIABLE, AddressKind.LOCAL])
        owner, keys = split_access(expr)
        reads = [origin.read for origin in found]
        if found and all(read and self._is_set_attribute(read) for read in reads):
            return TRUE
        read = reads[0] if len(reads) == 1 and not found[0].calls else None
        if read and read.argument and len(keys) >= len(read.path):
            # The argument is known where the attribute that hands it back is not.
            name = argument_handed_back(read.address.type, read.attribute) or read.attribute
            inside = keys[len(keys) - len(read.path) + 1 :]
            argument = accessed(read.argument, inside)
            if not may_be_unknown(argument):
                instance = accessed(owner, keys[: len(keys) - len(read.path)])
                return compared_with(accessed(instance, [Constant(name), *inside]), self._blanks)
            return TRUE if self.condition(argument, depth) is TRUE else None
        if not isinstance(expr, FunctionCall) and found and all(origin.calls and not origin.path for origin in found):
            return TRUE if all(self.condition(origin.expr, depth) is TRUE for origin in found) else None
        return None

    def _is_set_attribute(self, read: ResourceRead) -> bool:
        if self._words:
            # An id that repeats a name could be any word.
            names = [
                value
                for value in expressions_at(read.resource.scope, read.address)
                if read.dotted == "id" and may_repeat_in_id(read.address.type, value.where.attribute.name)
            ]
            may_be_a_word = any(key_name(name) is None or key_name(name) in self._words for name in names)
            return read.dotted in ("arn", "id") and reads_identifier(read) and not may_be_a_word
        is_always = read.argument is None and is_always_set(read.address.type, read.dotted)
        return is_always or not read.path or reads_identifier(read)

    def _of_call(self, expr: FunctionCall, depth: int) -> Expr | None:
        traits = traits_of(expr.name)
        if optional := _optional_instance(expr):
            exists, read, fallback = optional
            return choice(exists, vouched(self.condition(read, depth)), self.condition(fallback, depth))
        if Trait.KEEPS_VALUE in traits and len(expr.arguments) == 1:
            return self.condition(expr.arguments[0], depth)
        if self._words:
            return None
        if Trait.KEEPS_EMPTY in traits and SPACES not in self._blanks:
            return self.condition(expr.arguments[0], depth)
        if (Trait.NEVER_EMPTY in traits and SPACES not in self._blanks) or _decodes_a_document(expr):
            return TRUE
        tried = arguments_of(expr, "try")
        options = arguments_of(tried[0], "coalesce") if len(tried) == 2 and is_constant(tried[1], *self._blanks) else ()
        # If one option fails, try() passes over the others too.
        if options and SPACES not in self._blanks and not any(map(can_fail, options)):
            each = Presence(NULL_OR_EMPTY, self._names)
            return reduce(either, (each.condition(option, depth) for option in options))
        pattern = next(iter(arguments_of(expr, "format")), None)
        has_letters = isinstance(pattern, Constant) and re.sub(r"%[^a-z]*[a-z]", "", str(pattern.value)).strip()
        return TRUE if has_letters or (self._blanks == {None} and never_null(expr)) else None


def _optional_instance(expr: FunctionCall) -> tuple[Expr, Expr, Expr] | None:
    """Split a read such as `try(r[0].id, null)` into a test that the instance exists, the read itself, and the
    fallback.
    """
    match expr:
        case FunctionCall("try", [read, fallback], False):
            block, keys = split_access(read)
            if not (isinstance(block, Reference) and instances_in(block) and len(keys) == 2):
                return None
            if kind_of(block) == "list":
                return (_has_some(block), read, fallback) if is_constant(keys[0], 0) else None
            # An index turns a number into text, and contains() does not.
            is_text = kind_of(keys[0]) == "string" and never_null(keys[0]) and not can_fail(keys[0])
            return (call("contains", call("keys", block), keys[0]), read, fallback) if is_text else None
        case FunctionCall("one", [listed], False):
            fallback = Constant(None)
        case FunctionCall("join", [_, listed], False):
            fallback = Constant("")
        case FunctionCall("element", [FunctionCall("concat", [listed, ListOf([fallback])], False), Constant(0)], False):
            pass
        case _:
            return None
    loop = through_locals(listed)
    if not isinstance(loop, Loop) or loop.key or loop.condition or not instances_in(loop.source):
        return None
    if kind_of(loop.source) != "list" or any(is_variable(part, loop.iteration.key) for part in walk(loop.value)):
        return None
    first = substituted(loop.value, [(loop.iteration.value, Access(loop.source, Constant(0)))])
    return _has_some(loop.source), first, fallback


def _has_some(instances: Expr) -> Expr:
    return Operation(">", [call("length", instances), Constant(0)])


def _decodes_a_document(expr: FunctionCall) -> bool:
    """Return whether this is `yamldecode(templatefile(...))` or the like, of a template that clearly holds a
    map or a list.
    """
    rendered = argument_of(expr, "jsondecode", "yamldecode")
    arguments = arguments_of(through_locals(rendered), "templatefile") if rendered else ()
    if not (arguments and arguments[0].written):
        return False
    path = arguments[0].where.attribute.text_of(arguments[0].where.node)
    texts = [value.data for value in values_of_text(f"file({path})", arguments[0])]
    starts = re.compile(r"\ufeff?(?:\s|---|#.*\n)*(?:[{\[]|- |[\w-]+:\s)")
    return bool(texts) and all(isinstance(text, str) and starts.match(text) for text in texts)
