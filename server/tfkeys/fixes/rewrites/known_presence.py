"""A test of whether an unknown value is set is replaced by a condition that is known and means the same."""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind
from tfkeys.fixes.cursor import Cursor
from tfkeys.fixes.draft import Declined, Draft
from tfkeys.fixes.flags import Flags, flag_for
from tfkeys.fixes.known_conditions import Presence
from tfkeys.fixes.model import Proposal, Withheld
from tfkeys.fixes.origins import is_computed
from tfkeys.fixes.presence import NULL_OR_EMPTY, PresenceTest, presence_tests, when_set
from tfkeys.fixes.project import Project
from tfkeys.fixes.snippets import FALSE, TRUE, both, choice, either, negated, operand
from tfkeys.fixes.uses import uses_of
from tfkeys.planning.sites import Site
from tfkeys.syntax import nodes

_ACTION = "test a condition that is known in place of the value"
_ASSUMPTION = "takes a resource's id to be never null or empty"


def propose(site: Site, project: Project) -> Iterator[Proposal | Withheld]:
    attributes = [it for it in Cursor.of(site).upstream() if it.node is it.attribute.tree]
    tests = [test for it in attributes for test in presence_tests(it) if test.cursor.holds_unknown]
    compacts = [it for it in Cursor.of(site).upstream() if it.argument_of("compact") and it.value.is_unknown]
    # The site's own module first: a test further away may only shape a value, and not decide any instance.
    own = [test for test in tests if test.cursor.scope is site.scope]
    choices = [([it for it in own if it.cursor.attribute is site.attribute], []), (own, []), (tests, compacts)]
    declined = None
    for chosen in [it for position, it in enumerate(choices) if any(it) and it not in choices[:position]]:
        try:
            tidy, exact = (_proposal(*chosen, project, allows_null) for allows_null in (False, True))
            yield from [tidy] if tidy == exact else [tidy, exact]
        except Declined as error:
            declined = error
    if declined and declined.reason:
        yield Withheld(_ACTION, declined.reason)


def _proposal(tests: list[PresenceTest], compacts: list[Cursor], project: Project, allows_null: bool) -> Proposal:
    draft = Draft()
    alike = [it for test in tests for it in _same_test_elsewhere(test)]
    # One flag then serves several blocks, so it cannot be named after one of them.
    wanted = flag_for(tests[0].cursor, tests[0].asks_if_set) if len(tests) == 1 and not alike else None
    flags = Flags(draft, project, wanted)
    for test in {it.cursor.span: it for it in (*tests, *alike)}.values():
        is_set = Presence(test.cursor, test.blanks, flags.condition).condition(test.subject)
        _settle(draft, test.cursor, test.rewritten(is_set), allows_null)
    for call in compacts:
        if not draft.covers(call):
            text = _compacted(call.at(call.node.children()[0]), Presence(call, NULL_OR_EMPTY, flags.named_condition))
            draft.replace(call, text if _type_cannot_show(call) else f"tolist({text})")
    if flags.names:
        action = f"let callers say with {', '.join(flags.names)} what the plan cannot tell"
        return Proposal(action, draft.edits, "adds an optional input")
    return Proposal(_ACTION if tests else "keep what is always set out of compact()", draft.edits, _ASSUMPTION)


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
            other = f"{operand(other)} == true" if allows_null else other
            return _settle(draft, parent, (both if node.operator == "&&" else either)(other, text), allows_null)
    return draft.replace(cursor, text)


def _compacted(cursor: Cursor, presence: Presence) -> str:
    """A list with the elements of `compact(cursor)`, whose length is known."""
    pieces = _pieces(cursor, presence)
    return pieces[0] if len(pieces) == 1 else f"concat({', '.join(pieces)})"


def _pieces(cursor: Cursor, presence: Presence) -> list[str]:
    written = cursor.through_locals()
    node = written.node
    if not is_computed(cursor):
        return [f"compact({cursor.text})"]
    if parts := written.arguments_of("concat"):
        return [piece for part in parts for piece in _pieces(part, presence)]
    if isinstance(node, nodes.Conditional) and not written.at(node.condition).holds_unknown:
        return [written.replaced({it: _compacted(written.at(it), presence) for it in (node.if_true, node.if_false)})]
    if isinstance(node, nodes.Tuple):
        return [_piece(written.at(item), presence) for item in node.items]
    is_splat = isinstance(next(reversed(written.steps), None), nodes.Splat)
    element = written.at(node.value) if isinstance(node, nodes.For) else written if is_splat else None
    if element is None or presence.condition(element) != TRUE:
        raise Declined
    return [cursor.text]


def _piece(item: Cursor, presence: Presence) -> str:
    if not is_computed(item):
        return f"compact([{item.text}])"
    return choice(presence.condition(item), f"[{when_set(item).text}]", "[]")


def _type_cannot_show(call: Cursor) -> bool:
    """compact() gives a list and concat() may give a tuple, which a resource's argument or an output could tell."""
    is_local = call.parent is None and call.address.kind is AddressKind.LOCAL
    reads = [use.at(use.head) for use in uses_of(call.scope, call.address)] if is_local else [call]
    return all(
        parent is not None
        and (
            isinstance(parent.node, nodes.Traversal | nodes.For)
            or parent.arguments_of("element", "join", "length", "toset")
        )
        for parent in (read.parent for read in reads)
    )
