"""Evaluates any subexpression of any attribute, for hovers and fixes."""

from collections.abc import Iterator

from tfkeys.config.addresses import Address, Key
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.bodies import BlockBody
from tfkeys.evaluation.expressions.evaluator import Bindings, Evaluator
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.reuse import ScopeNames
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax.nodes import For, Node, walk
from tfkeys.syntax.outline import Attribute
from tfkeys.values.marks import deep_marks
from tfkeys.values.types import PRIMITIVES
from tfkeys.values.value import Marks, Value, merge_marks


def bindings_at(scope: Scope, address: Address, attribute: Attribute) -> Iterator[tuple[Key, Bindings]]:
    """Yield the values of `each`, `count` and dynamic iterators for each time that Terraform evaluates an attribute."""
    block = scope.module.block(address)
    expanded = expansion(scope, address)
    if block is None or attribute is expanded.attribute:
        yield None, {}
        return
    for key in expanded.instances:
        yield from ((key, bindings) for bindings in _inside(BlockBody.of(scope, address, key), attribute))


def _inside(body: BlockBody, attribute: Attribute) -> Iterator[Bindings]:
    if attribute in body.block.attributes.values():
        yield body.bindings
    for block in body.block.blocks:
        if attribute not in block.all_attributes():
            continue
        if block.type != "dynamic" or attribute in block.attributes.values():
            yield from _inside(body.inner(block), attribute)
        elif not (collection := body.collection_of(block)).is_null and collection.kind not in PRIMITIVES:
            for content in body.contents(block, collection):
                yield from _inside(content, attribute)


def values_at(
    scope: Scope, attribute: Attribute, bindings: Bindings, node: Node, instead: Node | None = None
) -> list[Value]:
    """Return the values of a subexpression, one for each iteration of the `for` expressions around it.

    With `instead`, return the values that this other expression would have in the same place.
    """
    loops = [outer for outer in walk(attribute.tree) if isinstance(outer, For) and _is_in_body(node, outer)]
    if not loops:
        return [evaluate(scope, attribute, bindings, instead or node)]
    recorder = _Recorder(ScopeNames(scope), attribute, bindings)
    recorder.watched, recorder.instead, recorder.seen = node, instead or node, []
    recorder.sources, recorder.marks = [loop.source for loop in loops], None
    recorder.run(loops[0])
    return [value.marked(recorder.marks) for value in recorder.seen]


def _is_in_body(node: Node, loop: For) -> bool:
    return any(child.start <= node.start and node.end <= child.end for child in loop.children()[1:])


class _Recorder(Evaluator):
    watched: Node
    instead: Node
    seen: list[Value]
    # A loop takes the marks off its collection, but what comes out of a secret is still secret.
    sources: list[Node]
    marks: Marks | None

    def evaluate(self, node: Node) -> Value:
        if node is self.watched:
            self.seen.append(super().evaluate(self.instead))
        value = super().evaluate(node)
        if node in self.sources and value.marks:
            self.marks = merge_marks(self.marks, deep_marks(value))
        return value
