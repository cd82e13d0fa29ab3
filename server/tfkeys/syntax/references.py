"""The names that an expression reads from outside itself."""

from collections.abc import Collection, Iterator, Sequence

from tfkeys.syntax.nodes import Attr, For, Index, Literal, Name, Node, Numeral, Traversal


def free_references(root: Node, bound: Collection[str] = ()) -> Iterator[Traversal]:
    """Each traversal that starts at a name which neither `bound` nor a `for` around it declares."""
    pending: list[tuple[Node, Collection[str | None]]] = [(root, bound)]
    while pending:
        node, names = pending.pop()
        children = node.children()
        if isinstance(node, Name):
            if node.name not in names:
                yield traversal_of(node, ())
        elif isinstance(node, Traversal) and isinstance(node.source, Name):
            if node.source.name not in names:
                yield node
            children = node.steps
        elif isinstance(node, For):
            inner = {*names, node.key_name, node.value_name}
            pending.extend((child, inner) for child in reversed(children[1:]))
            children = children[:1]
        pending.extend((child, names) for child in reversed(children))


def traversal_of(source: Node, steps: Sequence[Node]) -> Traversal:
    traversal = Traversal(source, steps)
    traversal.at(source.start, (steps[-1] if steps else source).end)
    return traversal


def static_steps(reference: Traversal) -> Sequence[Node]:
    """The leading steps that are attributes or literal keys: all that Terraform counts as the reference."""
    for position, step in enumerate(reference.steps):
        if not (isinstance(step, Attr) or (isinstance(step, Index) and isinstance(step.key, Literal | Numeral))):
            return reference.steps[:position]
    return reference.steps


def dotted_names(node: Node) -> list[str]:
    """`["a", "b"]` for `a.b[0].c`. Empty if the node does not start with a name."""
    if isinstance(node, Name):
        return [node.name]
    if not (isinstance(node, Traversal) and isinstance(node.source, Name)):
        return []
    names = [node.source.name]
    for step in node.steps:
        if not isinstance(step, Attr):
            break
        names.append(step.name)
    return names
