"""The configuration inside a block, with its `dynamic` blocks expanded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tfkeys.config.module import META_ARGUMENTS, META_BLOCKS, nested_type
from tfkeys.planning import names
from tfkeys.planning.expressions.evaluator import Bindings
from tfkeys.planning.expressions.loops import elements
from tfkeys.planning.scopes import Scope
from tfkeys.syntax.outline import Block
from tfkeys.syntax.references import dotted_names
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, PRIMITIVES
from tfkeys.values.unresolved import blocked
from tfkeys.values.value import Marks, Value, object_value, opaque


def iterator_name(dynamic: Block) -> str:
    iterator = dynamic.attributes.get("iterator")
    written = dotted_names(iterator.tree) if iterator else []
    return written[0] if written else nested_type(dynamic)


class BlockBody:
    """Implements `providers.request.Body`."""

    __slots__ = ("bindings", "block", "marks", "nested", "scope")

    def __init__(
        self, scope: Scope, block: Block, bindings: Bindings, nested: bool = False, marks: Marks | None = None
    ) -> None:
        self.scope = scope
        self.block = block
        self.bindings = bindings
        self.nested = nested
        # The marks of a dynamic block's `for_each` go on every argument of its content.
        self.marks = marks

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
        return names.evaluate(self.scope, attribute, self.bindings).marked(self.marks)

    def blocks(self, name: str) -> Sequence[BlockBody] | Value:
        found = []
        for block in self.inner_blocks():
            if nested_type(block) != name:
                continue
            if block.type != "dynamic":
                found.append(BlockBody(self.scope, block, self.bindings, nested=True))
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
        return names.evaluate(self.scope, attribute, self.bindings) if attribute else names.undefined("for_each")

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
            yield name, names.evaluate(self.scope, self.block.attributes[name], self.bindings)
        for name in self.block_names():
            bodies = self.blocks(name)
            if isinstance(bodies, Value):
                yield name, bodies
                continue
            for position, body in enumerate(bodies):
                yield from ((f"{name}.{position}.{path}", value) for path, value in body.values())
