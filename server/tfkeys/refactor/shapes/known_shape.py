"""Moves an unknown condition so that it decides the elements' values, and no longer how many there are.

    unknown ? ["blue"] : ["green"]              becomes     [unknown ? "blue" : "green"]
    { for k, v in unknown : k => v if var.on }  becomes     var.on ? { for k, v in unknown : k => v } : {}
    var.on && unknown ? 1 : 0                   becomes     var.on ? (unknown ? 1 : 0) : 0

The last is for engines before Terraform 1.12, where `false && unknown` is unknown. The first relies on each copy of
the condition giving the same answer.
"""

from collections.abc import Iterator

from tfkeys.edit.editor import Editor
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import inlined, unsettled_parts
from tfkeys.semantics.building import choice, vouched
from tfkeys.semantics.claims import SameEachTime
from tfkeys.semantics.forms import Choice, Expr, ListOf, Loop, ObjectOf, Operation, free_variables, key_name
from tfkeys.semantics.values import holds_unknown, is_unknown, value_of, values_of_text
from tfkeys.validation.sites import Site

ACTION = "Move the condition"


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose moving an unknown condition, so that it decides the elements' values and no longer how many there are."""
    for part in unsettled_parts(site):
        if isinstance(part, Choice | Loop) and part.where.stands_alone and is_unknown(part):
            for rewrite in (_choice_per_element, _filter_outside, _known_side_first):
                editor = Editor(project)
                if proposal := rewrite(part, editor):
                    yield proposal


def _choice_per_element(choosing: Expr, editor: Editor) -> Proposal | None:
    if not (isinstance(choosing, Choice) and holds_unknown(choosing.condition)):
        return None
    first, second = inlined(choosing.if_true), inlined(choosing.if_false)
    pairs: dict[Expr, Expr | None] = {}
    if isinstance(first, ListOf) and isinstance(second, ListOf) and len(first.items) == len(second.items):
        pairs = dict(zip(first.items, second.items, strict=True))
    elif isinstance(first, ObjectOf) and isinstance(second, ObjectOf):
        names = [{key_name(key) for key, _ in side.entries} for side in (first, second)]
        if names[0] == names[1] and None not in names[0] and len(names[0]) == len(first.entries) == len(second.entries):
            pairs = {value: second.entry(str(key_name(key))) for key, value in first.entries}
    if not pairs:
        return None
    chosen = {
        mine: choice(choosing.condition, vouched(mine), vouched(theirs)) for mine, theirs in pairs.items() if theirs
    }
    editor.replace(choosing, first.with_children([chosen.get(child, child) for child in first.children]))
    claims = [SameEachTime(choosing.condition)] if len(pairs) > 1 else []
    details = "Both results have the same length or the same keys, so only their values need to wait for the condition."
    return Proposal("Choose each element by itself", editor, claims, details=details)


def _filter_outside(loop: Expr, editor: Editor) -> Proposal | None:
    if not (isinstance(loop, Loop) and loop.condition) or any(
        variable.of(loop.iteration) for variable in free_variables(loop.condition)
    ):
        return None
    written = loop.condition.where
    if [value.data for value in values_of_text(written.attribute.text_of(written.node), loop)][:1] != [False]:
        return None
    unfiltered = vouched(Loop(loop.iteration, loop.value, loop.key, None, loop.groups))
    editor.replace(loop, choice(loop.condition, unfiltered, ObjectOf([]) if loop.key else ListOf([])))
    details = "The filter is the same for every element. While it is false, the unknown collection is not looked at."
    return Proposal("Test the filter before the loop", editor, (), "may convert types", details)


def _known_side_first(choosing: Expr, editor: Editor) -> Proposal | None:
    test = inlined(choosing.condition) if isinstance(choosing, Choice) else None
    if not (isinstance(choosing, Choice) and isinstance(test, Operation) and test.operator in ("&&", "||")):
        return None
    settles = test.operator == "||"
    known = next((side for side in test.operands if value_of(side).data is settles), None)
    if known is None:
        return None
    other = next(side for side in test.operands if side is not known)
    inner = Choice(other, choosing.if_true, choosing.if_false)
    editor.replace(
        choosing,
        vouched(Choice(known, choosing.if_true, inner) if settles else Choice(known, inner, choosing.if_false)),
    )
    details = f"This engine looks at both sides of {test.operator}, even if one decides. A conditional does not."
    return Proposal("Test the known condition first", editor, (), "may hide errors in the other", details)
