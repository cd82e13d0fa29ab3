"""Finds the references in an expression, such as `var.name`, leaving out its own loop variables."""

from collections.abc import Collection, Iterator, Sequence

from tfkeys.syntax.nodes import Attr, For, Index, Literal, Name, Node, Numeral, Traversal


def free_references(root: Node, bound: Collection[str] = ()) -> Iterator[Traversal]:
    """Yield each reference in an expression, except those to a name in `bound` or to a variable of an enclosing
    `for`.
    """
    pending = [root]
    while pending:
        node = pending.pop()
        if type(node) is Literal or type(node) is Attr:
            continue
        if type(node) is Traversal and type(node.source) is Name:
            if node.source.name not in bound:
                yield node
            pending += reversed(node.steps)
        elif type(node) is Name:
            if node.name not in bound:
                yield traversal_of(node, ())
        elif type(node) is For:
            yield from free_references(node.source, bound)
            inner = {*bound, node.key_name or node.value_name, node.value_name}
            for part in node.children()[1:]:
                yield from free_references(part, inner)
        else:
            pending += reversed(node.children())


def traversal_of(source: Node, steps: Sequence[Node]) -> Traversal:
    """Build the node for `source` followed by `steps`, with a range that covers them all."""
    traversal = Traversal(source, steps)
    traversal.at(source.start, (steps[-1] if steps else source).end)
    return traversal


def static_steps(reference: Traversal) -> Sequence[Node]:
    """Return a reference's steps up to the first computed key or splat.

    Terraform finds dependencies from these alone.
    """
    for position, step in enumerate(reference.steps):
        if not (isinstance(step, Attr) or (isinstance(step, Index) and isinstance(step.key, Literal | Numeral))):
            return reference.steps[:position]
    return reference.steps


def dotted_names(node: Node) -> list[str]:
    """Return the leading names of a reference: `["a", "b"]` for `a.b[0].c`.

    Any other expression gives an empty list.
    """
    if isinstance(node, Name):
        return [node.name]
    if not isinstance(node, Traversal):
        return []
    # In `provider = null.west`, the keyword is the name of the `null` provider.
    is_null = isinstance(node.source, Literal) and node.source.value is None
    names = ["null"] if is_null else [node.source.name] if isinstance(node.source, Name) else []
    if not names:
        return []
    for step in node.steps:
        if not isinstance(step, Attr):
            break
        names.append(step.name)
    return names
