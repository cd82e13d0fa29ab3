"""Works out a module's `source` or `version` that is put together from locals and variables, before any plan."""

from collections.abc import Callable

from tfkeys.config.addresses import Address, local_address, variable_address
from tfkeys.syntax.nodes import Attr, Literal, Name, Node, Template, Traversal, unwrapped

# The expression that gives a local or a variable its value, and the lookup for the names in that expression.
Lookup = Callable[[Address], "tuple[Node, Lookup] | None"]

_ADDRESSES = {"local": local_address, "var": variable_address}
_MAX_REFERENCES = 100


def computed_text(node: Node, lookup: Lookup) -> str | None:
    """Evaluate an expression that only joins strings, locals and variables. Return None for any other expression."""
    pending, pieces, references = [(node, lookup)], [], 0
    while pending:
        node, lookup = pending.pop()
        node = unwrapped(node)
        if isinstance(node, Literal) and isinstance(node.value, str):
            pieces.append(node.value)
        elif isinstance(node, Template):
            pending += [(part, lookup) for part in reversed(node.parts)]
        elif references < _MAX_REFERENCES and (address := _named(node)) and (found := lookup(address)):
            pending.append(found)
            references += 1
        else:
            return None
    return "".join(pieces)


def _named(node: Node) -> Address | None:
    if isinstance(node, Traversal) and isinstance(node.source, Name) and node.source.name in _ADDRESSES:
        step = node.steps[0]
        return _ADDRESSES[node.source.name](step.name) if len(node.steps) == 1 and isinstance(step, Attr) else None
    return None
