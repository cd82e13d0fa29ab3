"""The configuration inside a block, with its `dynamic` blocks expanded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tfkeys.config.addresses import Address, Key
from tfkeys.config.module import META_ARGUMENTS, META_BLOCKS, iterator_name, nested_type
from tfkeys.evaluation.attributes import Outcome, outcome_of, undeclared
from tfkeys.evaluation.expressions.evaluator import Bindings
from tfkeys.evaluation.expressions.loops import elements
from tfkeys.evaluation.instances import attribute_outcome, bindings_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, PRIMITIVES
from tfkeys.values.unresolved import blocked
from tfkeys.values.value import Marks, Value, object_value, opaque


class BlockBody:
    """One instance of a block, or a block nested in it. Implements `providers.request.Body`."""

    __slots__ = ("bindings", "block", "instance", "marks", "nested", "scope")

    def __init__(
        self, scope: Scope, block: Block, bindings: Bindings, nested: bool = False, marks: Marks | None = None
    ) -> None:
        self.scope = scope
        self.block = block
        self.bindings = bindings
        self.nested = nested
        # The marks of a dynamic block's `for_each` go on every argument of its content.
        self.marks = marks
        # Set where the bindings are just those of this instance, so that its attributes can be memoised.
        self.instance: tuple[Address, Key] | None = None

    @staticmethod
    def of(scope: Scope, address: Address, key: Key) -> BlockBody:
        body = BlockBody(scope, scope.module.declared_block(address), bindings_of(scope, address, key))
        body.instance = address, key
        return body

    def inner(self, block: Block) -> BlockBody:
        """A nested block that is not dynamic."""
        body = BlockBody(self.scope, block, self.bindings, nested=True)
        body.instance = self.instance
        return body

    def value_of(self, attribute: Attribute) -> Value:
        return self.outcome(attribute).value

    def outcome(self, attribute: Attribute) -> Outcome:
        if self.instance:
            return attribute_outcome(self.scope, *self.instance, attribute)
        return outcome_of(self.scope, attribute, self.bindings)

    def argument_names(self) -> Sequence[str]:
        return [name for name in self.block.attributes if self.nested or name not in META_ARGUMENTS]

    def inner_blocks(self) -> list[Block]:
        return [block for block in self.block.blocks if self.nested or block.type not in META_BLOCKS]

    def block_names(self) -> Sequence[str]:
        return list(dict.fromkeys(map(nested_type, self.inner_blocks())))

    def argument(self, name: str) -> Value | None:
        attribute = self.block.attributes.get(name)
        if attribute is None or (name in META_ARGUMENTS and not self.nested):
            return None
        return self.value_of(attribute).marked(self.marks)

    def blocks(self, name: str) -> Sequence[BlockBody] | Value:
        found = []
        for block in self.inner_blocks():
            if nested_type(block) != name:
                continue
            if block.type != "dynamic":
                found.append(self.inner(block))
                continue
            collection = self.collection_of(block)
            if collection.unresolved:
                return collection
            if collection.is_null or collection.kind in PRIMITIVES:
                return opaque(ANY, Cause(CauseKind.FAILED, f"the dynamic block {name} fails", block.header_place))
            found += self.contents(block, collection)
        return found

    def collection_of(self, dynamic: Block) -> Value:
        attribute = dynamic.attributes.get("for_each")
        return self.value_of(attribute) if attribute else undeclared("for_each")

    def contents(self, dynamic: Block, collection: Value) -> Iterator[BlockBody]:
        """A dynamic block's content for each element; once, for a collection that we do not have."""
        name = iterator_name(dynamic)
        pairs = [(blocked(ANY, collection),) * 2] if collection.is_unknown else elements(collection)
        for key, value in pairs:
            iterator = object_value({"key": key.marked(collection.marks), "value": value.marked(collection.marks)})
            for content in dynamic.nested("content"):
                yield BlockBody(self.scope, content, {**self.bindings, name: iterator}, True, collection.marks)

    def values(self) -> Iterator[tuple[str, Value]]:
        """Every argument at any depth by its dotted path, and each `for_each` that hides nested blocks."""
        for name in self.argument_names():
            yield name, self.value_of(self.block.attributes[name])
        for name in self.block_names():
            bodies = self.blocks(name)
            if isinstance(bodies, Value):
                yield name, bodies
                continue
            for position, body in enumerate(bodies):
                yield from ((f"{name}.{position}.{path}", value) for path, value in body.values())
