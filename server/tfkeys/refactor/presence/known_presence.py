"""Fixes a test of whether an unknown value is set, by replacing it with a known condition that means the same.

    count = var.kms_key_id == null ? 1 : 0

becomes, with `create_kms_key = false` added to each call that passes a key,

    count = coalesce(var.create_kms_key, var.kms_key_id == null) ? 1 : 0

and `compact([aws_subnet.a.id, var.extra])` becomes `concat([aws_subnet.a.id], compact([var.extra]))`.

It assumes that a resource's id, ARN or name is never null or empty, and never a word such as "create".
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from tfkeys.config.addresses import AddressKind
from tfkeys.config.module import REPETITION
from tfkeys.edit.editor import Editor
from tfkeys.edit.naming import name_of
from tfkeys.providers.traits import lives_only_in_state
from tfkeys.refactor.model import DoesNotApply, Proposal, Unsafe
from tfkeys.refactor.presence.filters import with_known_length
from tfkeys.refactor.presence.flags import Flag, Flags, Says
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import unsettled_attributes
from tfkeys.semantics.building import FALSE, both, call, choice, either, negated, vouched
from tfkeys.semantics.forms import Choice, Constant, Expr, Operation, enclosing, key_name, walk
from tfkeys.semantics.origins import attributes_behind
from tfkeys.semantics.parts import EACH, part_read
from tfkeys.semantics.presence import BlankFilter, PresenceTest, blank_filter, presence_tests
from tfkeys.semantics.references import attribute_at, same
from tfkeys.semantics.values import holds_unknown, is_unknown
from tfkeys.validation.sites import Site

ACTION = "Test a condition that is known"
_ASSUMPTION = "It assumes that the id of a resource is never null or empty once the resource exists."


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose replacing a test such as `var.id != null`, on an unknown value, with a known condition that means
    the same.
    """
    attributes = unsettled_attributes(site)
    tests = [test for whole in attributes for test in presence_tests(whole) if holds_unknown(test.expr)]
    found = (blank_filter(part) for whole in attributes for part in walk(whole))
    filters = [blanks for blanks in found if blanks and is_unknown(blanks.expr)]
    # A filter's own test cannot tell one element from another, so the whole filter is rewritten.
    outside = [test for test in tests if not any(blanks.expr in enclosing(test.expr) for blanks in filters)]
    # A test further away may only shape a value and decide no instance, so the nearest are tried first.
    own = [test for test in outside if test.expr.where.scope is site.scope]
    nearest = [test for test in own if test.expr.where.attribute is site.attribute]
    choices = [(nearest, []), (own, []), (outside, []), (outside, filters)]
    refusals = []
    for position, (chosen, lists) in enumerate(choices):
        if not (chosen or lists) or (chosen, lists) in choices[:position]:
            continue
        for changes_objects, allows_null in product((True, False), (False, True)):
            try:
                yield _proposal(chosen, lists, Editor(project), project, changes_objects, allows_null)
            except DoesNotApply:
                continue
            except Unsafe as unsafe:
                refusals.append(unsafe)
    if refusals:
        raise refusals[0]


def _proposal(
    tests: list[PresenceTest],
    filters: list[BlankFilter],
    editor: Editor,
    project: Project,
    changes_objects: bool,
    allows_null: bool,
) -> Proposal:
    flags = Flags(editor, project, changes_objects)
    alike = {test.expr: test for first in tests for test in (first, *_same_test_elsewhere(first))}
    for test in alike.values():
        # One flag that serves several blocks cannot be named after one of them.
        put_condition(editor, test.expr, flags.answer(test, _flag_for(test) if len(alike) == 1 else None), allows_null)
    for blanks in filters:
        if not any(outer.expr in enclosing(blanks.expr) for outer in filters):
            with_known_length(blanks, editor, flags, project)
    details = " ".join([*dict.fromkeys(flags.interface_changes), _ASSUMPTION])
    if any("input" in change for change in flags.interface_changes):
        return Proposal(
            "Let callers say that the value is set", editor, flags.claims, "adds an optional input", details
        )
    return Proposal(ACTION, editor, flags.claims, "assumes that ids are set", details)


def _same_test_elsewhere(test: PresenceTest) -> list[PresenceTest]:
    """Return the same test of an input in other blocks' `count` and `for_each`, which fail for the same reason."""
    part = part_read(test.subject)
    if part is None or not part.is_input or EACH in part.way:
        return []
    scope = part.scope
    sites = (
        attribute_at(scope, address, name) for address in scope.module.definitions.with_sites for name in REPETITION
    )
    behind = [
        whole
        for site in sites
        if site
        for whole in attributes_behind(site, lambda read: read.where.address.kind is AddressKind.LOCAL)
    ]
    others = (other for whole in behind for other in presence_tests(whole))
    return [other for other in others if other.blanks == test.blanks and same(other.subject, test.subject)]


def _flag_for(test: PresenceTest) -> Flag | None:
    """Return a flag named after a block, such as `create_bucket_policy`, if this test alone decides whether the
    block exists.
    """
    parent, place = test.expr.parent, test.expr.where
    address = place.address
    if address.kind is AddressKind.LOCAL and address.name.startswith("create_") and parent is None:
        creates = f"the {address.name.removeprefix('create_').replace('_', ' ')}"
        return Flag(address.name, Says.SET if test.asks_if_set else Says.NOT_SET, creates)
    if place.attribute.name != "count" or address.kind not in (AddressKind.RESOURCE, AddressKind.MODULE):
        return None
    sizes = [key_name(result) for result in parent.children[1:]] if parent else ["1", "0"]
    if set(sizes) != {"0", "1"} or (parent and parent.parent):
        return None
    says = Says.SET if test.asks_if_set == (sizes[0] == "1") else Says.NOT_SET
    if address.type and not lives_only_in_state(address.type):
        return Flag(f"create_{'_'.join(address.type.split('_')[1:][-2:])}", says, str(address))
    # A bare label such as `cpu` or `this` would tell a caller nothing.
    is_telling = address.name in name_of(test.subject).split("_") or (not address.type and address.name != "this")
    return Flag(f"create_{address.name}", says, str(address)) if is_telling else None


def put_condition(editor: Editor, old: Expr, new: Expr, allows_null: bool = False) -> None:
    """Replace a condition, and simplify the code around it, so that the result is never something like `true ?
    1 : 0`.
    """
    parent = old.parent
    is_settled, is_negated = isinstance(new, Constant), isinstance(new, Operation) and new.operator == "!"
    if parent and not parent.where.stands_alone:
        editor.replace(old, new)
    elif isinstance(parent, Choice) and old is parent.condition and (is_settled or is_negated):
        editor.replace(parent, choice(new, parent.if_true, parent.if_false))
    elif isinstance(parent, Operation) and parent.operator == "!" and (is_settled or is_negated):
        put_condition(editor, parent, negated(new), allows_null)
    elif isinstance(parent, Operation) and parent.operator in ("&&", "||") and is_settled:
        other = next(operand for operand in parent.operands if operand is not old)
        if editor.replacement_of(parent) or editor.replacement_of(other):
            return editor.replace(old, new)
        # From Terraform 1.12, `&&` and `||` take null for false. A condition by itself does not.
        kept = vouched(call("coalesce", other, FALSE) if allows_null else other)
        put_condition(editor, parent, both(kept, new) if parent.operator == "&&" else either(kept, new), allows_null)
    else:
        editor.replace(old, new)
    return None
