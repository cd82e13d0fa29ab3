"""Finds the element of a list or map that a `count` or `for_each` instance was made from."""

from tfkeys.config.addresses import Address, AddressKind, Key
from tfkeys.config.references import target_in
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.instances import bindings_of, expansion
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute
from tfkeys.values.value import Value


def element_of(scope: Scope, address: Address, key: Key) -> Value | None:
    """Return the collection element that an instance was made for: its `each.value`, or the list item at its
    `count.index`.
    """
    if each := bindings_of(scope, address, key).get("each"):
        return None if each.unresolved else each.data["value"]
    if isinstance(key, int) and key < len(elements := _counted_over(scope, address)):
        return elements[key]
    return None


@memoised
def _counted_over(scope: Scope, address: Address) -> tuple[Value, ...]:
    expanded = expansion(scope, address)
    count = expanded.attribute
    if count and (target := target_in(count.tree)) and target.address.kind is AddressKind.LOCAL:
        count = (
            definition if isinstance(definition := scope.module.definitions.get(target.address), Attribute) else None
        )
    if count:
        for node in nodes.walk(count.tree):
            if count and isinstance(node, nodes.Call) and node.name == "length" and node.arguments:
                listed = evaluate(scope, count, None, node.arguments[0])
                parts = (
                    [listed.data[key] for key in sorted(listed.data)] if isinstance(listed.data, dict) else listed.parts
                )
                if len(elements := tuple(parts)) == len(expanded.instances):
                    return elements
    return ()
