"""The same values, written so that an unknown no longer hides how many of them there are. No address changes."""

from collections.abc import Iterator

from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.keys.products import one_for_each_instance
from tfkeys.refactor.keys.repeats import Repeats
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.origins import attribute_read, identifies, is_computed
from tfkeys.refactor.project import Project
from tfkeys.refactor.snippets import choice, operand
from tfkeys.syntax import nodes
from tfkeys.validation.sites import Site

_CONVERTS = "values of different types may be converted"
_UNSTEADY = ("bcrypt", "timestamp", "uuid")


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    for cursor in Cursor.of(site).upstream():
        if isinstance(cursor.node, nodes.Conditional | nodes.For | nodes.Call) and cursor.value.is_unknown:
            for rewrite in (_choice_per_element, _filter_outside, _known_side_first, _without_distinct):
                yield from rewrite(cursor)


def _choice_per_element(cursor: Cursor) -> Iterator[Proposal]:
    """`unknown ? [a] : [b]` has one element either way."""
    node = cursor.node
    if not isinstance(node, nodes.Conditional) or not cursor.at(node.condition).holds_unknown:
        return
    if_true, if_false = (nodes.unwrapped(it) for it in (node.if_true, node.if_false))

    def chosen(first: nodes.Node, second: nodes.Node) -> str:
        return choice(cursor.at(node.condition).text, cursor.at(first).text, cursor.at(second).text)

    if isinstance(if_true, nodes.Tuple) and isinstance(if_false, nodes.Tuple):
        pairs = (
            list(zip(if_true.items, if_false.items, strict=True)) if len(if_true.items) == len(if_false.items) else []
        )
    elif isinstance(if_true, nodes.Object) and isinstance(if_false, nodes.Object):
        first, second = (
            {key.value: it for key, it in side.entries if isinstance(key, nodes.Literal)}
            for side in (if_true, if_false)
        )
        is_alike = first.keys() == second.keys() and len(first) == len(if_true.entries) == len(if_false.entries)
        pairs = [(first[key], second[key]) for key in first] if is_alike else []
    else:
        return
    # Each copy of the condition would draw its own value.
    calls = (it.node for it in cursor.at(node.condition).walk())
    is_unsteady = any(isinstance(it, nodes.Call) and it.name.removeprefix("core::") in _UNSTEADY for it in calls)
    if pairs and not (is_unsteady and len(pairs) > 1):
        text = cursor.at(if_true).replaced({first: chosen(first, second) for first, second in pairs})
        yield Proposal("choose each element by itself, since both results have the same shape", [cursor.becomes(text)])


def _filter_outside(cursor: Cursor) -> Iterator[Proposal]:
    """A filter that is the same for every element, and false, need not look at the unknown collection."""
    loop = cursor.as_loop
    if not (loop and loop.condition) or any(it.declaring_loop == loop for it in loop.condition.references()):
        return
    if cursor.value_of(loop.condition.text).data is False:
        unfiltered = cursor.replaced(
            {nodes.Node().at(loop.node.value.end, loop.condition.node.end): "..." * loop.node.groups}
        )
        text = choice(loop.condition.text, unfiltered, "{}" if loop.key else "[]")
        yield Proposal(f"test {loop.condition.text} before the loop, and not in it", [cursor.becomes(text)], _CONVERTS)


def _known_side_first(cursor: Cursor) -> Iterator[Proposal]:
    """Before Terraform 1.12, `false && unknown` is unknown. A conditional does not look at its other branch."""
    node = cursor.node
    test = nodes.unwrapped(node.condition) if isinstance(node, nodes.Conditional) else None
    if not (isinstance(node, nodes.Conditional) and isinstance(test, nodes.Binary) and test.operator in ("&&", "||")):
        return
    sides = [cursor.at(test.left), cursor.at(test.right)]
    known = next((side for side in sides if side.value.data is (test.operator == "||")), None)
    if known:
        other, if_true, if_false = sides[known is sides[0]], cursor.at(node.if_true), cursor.at(node.if_false)
        inner = operand(choice(other.text, if_true.text, if_false.text))
        text = choice(known.text, *((inner, if_false.text) if test.operator == "&&" else (if_true.text, inner)))
        yield Proposal(
            f"test {known.text} first, by itself", [cursor.becomes(text)], "errors in the other side may go unseen"
        )


def _without_distinct(cursor: Cursor) -> Iterator[Proposal]:
    """The ids of different resources are distinct already."""
    counted = cursor.argument_of("length")
    listed = counted.argument_of("toset") if counted else cursor.argument_of("distinct")
    if not listed:
        return
    items, repeats = _elements(listed), Repeats()
    try:
        for item in items:
            repeats.add(item)
    except Declined:
        return
    if all(map(_is_a_resources_id, items)):
        action = f"remove {'toset' if counted else 'distinct'}(), since these are the ids of different resources"
        edit = cursor.becomes(f"{'length' if counted else 'tolist'}({listed.text})")
        yield Proposal(action, [edit], "takes different resources to have different ids")


def _elements(sequence: Cursor) -> list[Cursor]:
    """Those that are written out, on any branch. A splat stands for all of its own."""
    written = sequence.through_locals()
    node = written.node
    if isinstance(node, nodes.Tuple):
        return [written.at(item) for item in node.items]
    if (loop := written.as_loop) and one_for_each_instance(written):
        return [loop.value]
    parts = written.branches or written.arguments_of("concat")
    return [element for part in parts for element in _elements(part)] if parts else [written]


def _is_a_resources_id(cursor: Cursor) -> bool:
    """An attribute that hands back an argument does not count: other inputs could make two of those equal."""
    read = attribute_read(cursor)
    block = read[0].target_block if read else None
    if not (block and block.type == "resource" and read):
        return False
    return is_computed(cursor) and identifies(*read)
