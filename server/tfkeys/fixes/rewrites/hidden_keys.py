"""`try` and `can` give an unknown for a value that is only partly unknown. `lookup` and a key test do not."""

from collections.abc import Iterator

from tfkeys.fixes.cursor import Cursor
from tfkeys.fixes.model import Edit, Proposal
from tfkeys.fixes.project import Project
from tfkeys.planning.sites import Site
from tfkeys.syntax import nodes
from tfkeys.syntax.quoting import quoted


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    edits: list[Edit] = []
    for cursor in Cursor.of(site).upstream():
        text = _instance_test(cursor) or _key_test(cursor)
        if text and not any(
            it.span.path == cursor.span.path and it.span.start <= cursor.span.start < it.span.end for it in edits
        ):
            edits.append(cursor.becomes(text))
    action = "replace try() or can(), which hides known keys, with a test for the key"
    risk = "other errors in that expression are no longer caught"
    # One at a time first, so that as little as possible is touched.
    yield from (Proposal(action, [edit], risk) for edit in edits[:3])
    if len(edits) > 1:
        yield Proposal(action, edits, risk)


def _member(cursor: Cursor) -> tuple[str, nodes.Node] | None:
    """`x.a` as the text of `x`, and the last step."""
    node = cursor.node
    if not isinstance(node, nodes.Traversal) or any(isinstance(step, nodes.Splat) for step in node.steps):
        return None
    if isinstance(node.source, nodes.Name) and cursor.target and not cursor.rest:
        return None
    return cursor.attribute.text[node.start : node.steps[-1].start].rstrip(), node.steps[-1]


def _key_test(cursor: Cursor) -> str | None:
    node = cursor.node
    if not isinstance(node, nodes.Call) or (node.name, len(node.arguments)) not in (("try", 2), ("can", 1)):
        return None
    member = _member(cursor.at(node.arguments[0]))
    if member is None or not any(value.is_unknown for value in cursor.values):
        return None
    owner, step = member
    if isinstance(step, nodes.Index) and isinstance(step.key, nodes.Numeral):
        return None
    key = quoted(step.name) if isinstance(step, nodes.Attr) else cursor.at(step.children()[0]).text
    if node.name == "can":
        return f"contains(keys({owner}), {key})"
    return f"lookup({owner}, {key}, {cursor.at(node.arguments[1]).text})"


def _instance_test(cursor: Cursor) -> str | None:
    """`try(resource[0], null) == null` and `can(resource[0])` only ask whether there is an instance."""
    node, tried, is_missing = cursor.node, cursor.argument_of("can"), False
    if isinstance(node, nodes.Binary) and node.operator in ("==", "!=") and cursor.at(node.right).text == "null":
        call, is_missing = node.left, node.operator == "=="
        if isinstance(call, nodes.Call) and call.name == "try" and len(call.arguments) == 2:
            tried = cursor.at(call.arguments[0]) if cursor.at(call.arguments[1]).text == "null" else None
    address, block = (tried.target_address, tried.target_block) if tried else (None, None)
    if not (tried and block and "count" in block.attributes and tried.text in (f"{address}[0]", f"{address}[0].id")):
        return None
    test = f"length({address}) {'==' if is_missing else '>'} 0"
    return test if isinstance(node, nodes.Binary) else f"({test})"
