"""Lists each evaluation of an attribute: one for every deployment, module instance and turn of a loop."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from tfkeys.config.addresses import Address, Key, local_address
from tfkeys.config.deployments import Deployment
from tfkeys.config.module import address_of, iterator_name
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.expressions.evaluator import Bindings
from tfkeys.evaluation.expressions.loops import elements
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.values.errors import LimitError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import COLLECTIONS, PRIMITIVES
from tfkeys.values.value import Value, number, object_value, opaque

# An editor must answer between two keystrokes, so it looks at the first few of each.
MAX_ROOTS = 6
MAX_DEPLOYMENTS = 12
MAX_EVALUATIONS = 50

# The blocks whose attributes hold addresses and keywords, which look like expressions and have no value.
BLOCKS_WITHOUT_VALUES = ("terraform", "moved", "removed")

_ANY_ELEMENT = Cause(CauseKind.ASSUMED, "the elements, of which there are none yet")


class BoundElement(NamedTuple):
    """What a loop variable, `each` or a dynamic block's iterator stands for: one element of a collection."""

    evaluation: Evaluation
    collection: Node
    # The element of a set is its own key.
    key: Value
    # Whether the name holds an object with `key` and `value`, as `each` does.
    is_pair: bool = False


class Evaluation(NamedTuple):
    """One attribute in one module instance, with the names that are bound around some part of it."""

    scope: Scope
    attribute: Attribute
    bindings: Mapping[str, Value] = {}
    elements: Mapping[str, BoundElement] = {}

    def value_of(self, node: Node) -> Value:
        return evaluate(self.scope, self.attribute, self.bindings, node)

    def turns(self, key_name: str | None, value_name: str, collection: Node) -> Iterator[Evaluation]:
        """Yield a copy of this evaluation for each iteration of `for key_name, value_name in collection`, with
        those names bound.
        """
        for key, value in _pairs(self.value_of(collection)):
            bound = {value_name: value, **({key_name: key} if key_name else {})}
            yield self._with(bound, dict.fromkeys(bound, BoundElement(self, collection, key)))

    def pairs(self, name: str, collection: Attribute) -> Iterator[Evaluation]:
        """Yield a copy of this evaluation for each element of a `for_each`, with `name` bound to its key and value."""
        outer = self._replace(attribute=collection)
        for key, value in _pairs(outer.value_of(collection.tree)):
            element = BoundElement(outer, collection.tree, key, is_pair=True)
            yield self._with({name: object_value({"key": key, "value": value})}, {name: element})

    def _with(self, bindings: Bindings, bound_elements: Mapping[str, BoundElement]) -> Evaluation:
        return self._replace(bindings={**self.bindings, **bindings}, elements={**self.elements, **bound_elements})


def _pairs(collection: Value) -> Iterator[tuple[Value, Value]]:
    """Yield the keys and values of a collection.

    An empty one yields a stand-in, whose type still shows an element's attributes.
    """
    if collection.kind in COLLECTIONS and not collection.data:
        collection = opaque(collection.type, _ANY_ELEMENT).marked(collection.marks)
    if not (collection.is_null or collection.kind in PRIMITIVES):
        # What comes out of a sensitive collection is sensitive too.
        yield from ((key.marked(collection.marks), item.marked(collection.marks)) for key, item in elements(collection))


def in_instance(scope: Scope, address: Address, key: Key, attribute: Attribute) -> Evaluation:
    """Prepare to evaluate an attribute for one instance of its block, with `each` or `count` bound."""
    expanded = expansion(scope, address)
    bindings = expanded.instances[key].bindings if key in expanded.instances else {}
    if not (expanded.attribute and "each" in bindings):
        return Evaluation(scope, attribute, bindings)
    collection = Evaluation(scope, expanded.attribute)
    each = BoundElement(collection, expanded.attribute.tree, bindings["each"].data.get("key", number(0)), is_pair=True)
    return Evaluation(scope, attribute, bindings, {} if bindings["each"].unresolved else {"each": each})


class AttributeInFile(NamedTuple):
    path: str
    # The top-level block that holds it.
    block: Block
    attribute: Attribute

    def evaluations(self, snapshot: Snapshot) -> Iterator[tuple[Deployment, Iterator[Evaluation]]]:
        """Yield each deployment that uses this attribute, with all the evaluations of it.

        A deployment repeats for each call.
        """
        modules = snapshot.modules_in(os.path.dirname(self.path), snapshot.roots_using(self.path)[:MAX_ROOTS])
        for deployment, module in islice(modules, MAX_DEPLOYMENTS):
            with suppress(LimitError):
                scopes = some_scopes_of(module)
                yield deployment, (evaluation for scope in scopes for evaluation in self._in_scope(scope))

    def _in_scope(self, scope: Scope) -> Iterator[Evaluation]:
        imports = scope.module.definitions.imports
        # An import block has no name, so only its module knows its address.
        address = next((at for at in imports if scope.module.block(at) is self.block), address_of(self.block))
        address = address or local_address("")
        expanded, plain = expansion(scope, address), Evaluation(scope, self.attribute)
        if expanded.attribute is None or expanded.attribute is self.attribute:
            instances = iter([plain])
        elif expanded.instances or expanded.kind in (SiteKind.COUNT, SiteKind.ENABLED):
            instances = (in_instance(scope, address, key, self.attribute) for key in expanded.instances or [None])
        else:
            instances = plain.pairs("each", expanded.attribute)
        for instance in instances:
            yield from _in_dynamic_blocks(instance, list(_dynamic_blocks_around(self.block, self.attribute)))


def attribute_at(snapshot: Snapshot, path: str, offset: int) -> AttributeInFile | None:
    """Return the attribute whose value holds the offset, or ends there."""
    file = snapshot.files.parsed(path)
    if file:
        for block in file.body.blocks:
            if block.type not in BLOCKS_WITHOUT_VALUES and block.place.span.start <= offset <= block.place.span.end:
                for attribute in block.all_attributes():
                    if attribute.value_place.span.start <= offset <= attribute.value_place.span.end:
                        return AttributeInFile(path, block, attribute)
    return None


def _dynamic_blocks_around(block: Block, attribute: Attribute) -> Iterator[Block]:
    """Yield the `dynamic` blocks whose iterator is in scope at an attribute, outermost first."""
    for inner in block.blocks:
        if attribute in inner.all_attributes():
            if inner.type == "dynamic" and inner.attributes.get("for_each") not in (None, attribute):
                yield inner
            yield from _dynamic_blocks_around(inner, attribute)


def _in_dynamic_blocks(evaluation: Evaluation, blocks: Sequence[Block]) -> Iterator[Evaluation]:
    if not blocks:
        yield evaluation
        return
    for inner in evaluation.pairs(iterator_name(blocks[0]), blocks[0].attributes["for_each"]):
        yield from _in_dynamic_blocks(inner, blocks[1:])


class LoopHeader(NamedTuple):
    key_name: str | None
    value_name: str
    collection: Node


def in_loops(evaluation: Evaluation, loops: Sequence[LoopHeader]) -> Iterator[Evaluation]:
    """Yield an evaluation for each iteration of some nested `for` expressions, which are given outermost first."""
    if not loops:
        yield evaluation
        return
    for turn in evaluation.turns(*loops[0]):
        yield from in_loops(turn, loops[1:])


def deployment_labels(deployments: Sequence[Deployment]) -> dict[Deployment, str]:
    """Return what to call each deployment among these: by its environment, and by its root if they have several."""
    has_several_roots = len({deployment.root for deployment in deployments}) > 1
    return {
        deployment: " ".join(
            filter(
                None, [os.path.basename(deployment.root) * (has_several_roots and not deployment.unit), deployment.name]
            )
        )
        for deployment in deployments
    }
