"""A test of whether an unknown value is set is replaced by a condition that is known and means the same."""

from collections.abc import Iterator
from itertools import product

from tfkeys.config.addresses import AddressKind
from tfkeys.refactor.blank_filters import BlankFilter, blank_filter, with_known_length
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.draft import Declined, Draft
from tfkeys.refactor.flag_names import flag_for
from tfkeys.refactor.flags import Flags
from tfkeys.refactor.known_conditions import Presence
from tfkeys.refactor.model import Proposal, Withheld
from tfkeys.refactor.presence import PresenceTest, presence_tests
from tfkeys.refactor.project import Project
from tfkeys.refactor.snippets import FALSE, TRUE, both, choice, either, negated
from tfkeys.refactor.uses import uses_of
from tfkeys.syntax import nodes
from tfkeys.validation.sites import Site

_ACTION = "test a condition that is known in place of the value"
_ASSUMPTION = "takes a resource's id to be never null or empty"


def propose(site: Site, project: Project) -> Iterator[Proposal | Withheld]:
    attributes = [it for it in Cursor.of(site).upstream() if it.node is it.attribute.tree]
    tests = [test for it in attributes for test in presence_tests(it) if test.cursor.holds_unknown]
    filters = [it for it in map(blank_filter, Cursor.of(site).upstream()) if it and it.cursor.value.is_unknown]
    # A filter's own test cannot tell one element from another, so the whole filter is rewritten.
    loops = {it.cursor.as_loop for it in filters if it.cursor.as_loop}
    outside = [test for test in tests if test.subject.declaring_loop not in loops]
    # The site's own module first: a test further away may only shape a value, and not decide any instance.
    own = [test for test in tests if test.cursor.scope is site.scope]
    nearest = [test for test in own if test.cursor.attribute is site.attribute]
    choices = [(nearest, []), (own, []), (tests, []), (outside, filters)]
    found: list[Proposal] = []
    reasons: list[str] = []
    distinct = [it for position, it in enumerate(choices) if any(it) and it not in choices[:position]]
    for (chosen, lists), in_objects, allows_null in product(distinct, (True, False), (False, True)):
        try:
            proposal = _proposal(chosen, lists, project, in_objects, allows_null)
        except Declined as declined:
            reasons += [declined.reason] if declined.reason else []
            continue
        if proposal not in found:
            found.append(proposal)
            yield proposal
    if reasons:
        yield Withheld(_ACTION, reasons[0])


def _proposal(
    tests: list[PresenceTest], filters: list[BlankFilter], project: Project, in_objects: bool, allows_null: bool
) -> Proposal:
    draft = Draft()
    alike = [it for test in tests for it in _same_test_elsewhere(test)]
    # One flag then serves several blocks, so it cannot be named after one of them.
    wanted = flag_for(tests[0]) if len(tests) == 1 and not alike else None
    flags = Flags(draft, project, wanted, in_objects)
    for test in {it.cursor.span: it for it in (*tests, *alike)}.values():
        is_set = Presence(test.cursor, test.blanks, flags.condition).condition(test.subject)
        _settle(draft, test.cursor, test.rewritten(is_set), allows_null)
    for found in (it for it in filters if not draft.covers(it.cursor)):
        draft.replace(*with_known_length(found, flags))
    if flags.inputs:
        action = f"let callers say with {', '.join(flags.inputs)} what the plan cannot tell"
        return Proposal(action, draft.edits, "adds an optional input")
    return Proposal(_ACTION if tests else "keep what is always set out of the filter", draft.edits, _ASSUMPTION)


def _same_test_elsewhere(test: PresenceTest) -> list[PresenceTest]:
    """In other blocks' `count` and `for_each`, which fail for the same reason."""
    address = test.subject.target_address
    uses = uses_of(test.cursor.scope, address) if address and address.kind is AddressKind.VARIABLE else []
    sites = [
        use
        for use in uses
        if use.attribute.name in ("count", "for_each") and use.attribute is not test.cursor.attribute
    ]
    others = (it for use in sites for it in presence_tests(use.at(use.attribute.tree)))
    return [it for it in others if (it.subject.text, it.blanks) == (test.subject.text, test.blanks)]


def _settle(draft: Draft, cursor: Cursor, text: str, allows_null: bool) -> None:
    """Puts a condition in, and tidies what is around it: nobody would write `true ? 1 : 0`."""
    parent = cursor.parent
    node = parent.node if parent else None
    if parent and isinstance(node, nodes.Conditional) and cursor.is_at(node.condition):
        branches = (draft.text(parent.at(it)) for it in (node.if_true, node.if_false))
        if text in (TRUE, FALSE) or text.startswith("!"):
            return draft.replace(parent, choice(text, *branches))
    if parent and text in (TRUE, FALSE):
        if isinstance(node, nodes.Unary):
            return _settle(draft, parent, negated(text), allows_null)
        if isinstance(node, nodes.Binary) and node.operator in ("&&", "||"):
            other = draft.text(parent.at(node.right if cursor.is_at(node.left) else node.left))
            # From Terraform 1.12 `&&` and `||` take null for false, which a condition by itself does not.
            other = f"coalesce({other}, false)" if allows_null else other
            return _settle(draft, parent, (both if node.operator == "&&" else either)(other, text), allows_null)
    return draft.replace(cursor, text)
