"""Rewrites compact(), or a `for` that does the same, so that a plan knows how many elements are left."""

from __future__ import annotations

from functools import reduce

from tfkeys.edit.editor import Editor
from tfkeys.refactor.model import DoesNotApply
from tfkeys.refactor.presence.flags import Flags
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import inlined
from tfkeys.semantics.building import FALSE, call, choice, either, vouched
from tfkeys.semantics.demands import reader_of_type
from tfkeys.semantics.facts import may_be_unknown
from tfkeys.semantics.forms import Choice, Constant, Expr, FunctionCall, ListOf, Operation, argument_of, arguments_of
from tfkeys.semantics.presence import NULL_OR_EMPTY, BlankFilter, PresenceTest, asks_for_some, when_set
from tfkeys.semantics.values import holds_unknown


def with_known_length(blanks: BlankFilter, editor: Editor, flags: Flags, project: Project) -> None:
    """Rewrite a compact() or a similar filter so that the length of its result is known at plan time.

    Raises DoesNotApply or Unsafe.
    """
    listed, question = inlined(blanks.source), _asks_for_any(blanks.expr)
    if isinstance(listed, ListOf) and question:
        answers = [flags.is_set(item, blanks.blanks, in_a_local=True) for item in listed.items]
        any_is_set = reduce(either, answers or [FALSE])
        return editor.replace(question.expr, question.answered_by(any_is_set))
    joined = _joined(_pieces(blanks.source, blanks, flags))
    # compact() gives a list and concat() may give a tuple, which a resource's argument or an output could tell apart.
    needs_a_list = isinstance(blanks.expr, FunctionCall) and reader_of_type(blanks.expr, project)
    return editor.replace(blanks.expr, call("tolist", joined) if needs_a_list else joined)


def _asks_for_any(filtered: Expr) -> PresenceTest | None:
    """Return the "is it empty" test around a list, such as `length(...) > 0`, or None if it is used in another way."""
    length = filtered.parent
    comparison = length.parent if length and argument_of(length, "length") else None
    if not (isinstance(comparison, Operation) and isinstance(limit := comparison.operands[-1], Constant)):
        return None
    asks_if_set = asks_for_some(comparison.operator, limit)
    return None if asks_if_set is None else PresenceTest(comparison, filtered, NULL_OR_EMPTY, asks_if_set)


def _joined(pieces: list[Expr]) -> Expr:
    return pieces[0] if len(pieces) == 1 else call("concat", *pieces)


def _pieces(listed: Expr, blanks: BlankFilter, flags: Flags) -> list[Expr]:
    """Rewrite a filtered list as several lists, each of a known length, whose concatenation gives the same elements."""
    if not may_be_unknown(listed):
        return [blanks.of(listed)]
    written = inlined(listed)
    if parts := arguments_of(written, "concat"):
        return [piece for part in parts for piece in _pieces(part, blanks, flags)]
    if isinstance(written, Choice) and not holds_unknown(written.condition):
        return [
            written.with_children(
                [written.condition, *(_joined(_pieces(result, blanks, flags)) for result in written.children[1:])]
            )
        ]
    if isinstance(written, ListOf):
        return [_of_item(item, blanks, flags) for item in written.items]
    all_set = flags.all_set(written, blanks.blanks)
    if all_set is None:
        raise DoesNotApply
    return [choice(all_set, written, blanks.of(written))]


def _of_item(item: Expr, blanks: BlankFilter, flags: Flags) -> Expr:
    if not may_be_unknown(item) and isinstance(blanks.expr, FunctionCall):
        return blanks.of(ListOf([item]))
    value = vouched(when_set(item)) if blanks.blanks >= NULL_OR_EMPTY else item
    return choice(flags.is_set(item, blanks.blanks, in_a_local=True), ListOf([value]), ListOf([]))
