"""Follows a module's inputs to each `for_each` and `count`, to learn which parts of them it reads and what shape they
have.

This only chooses what to try. Whether one fails is always decided by evaluating it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import Address, output_address
from tfkeys.config.module import iterator_name
from tfkeys.config.references import target_of
from tfkeys.evaluation.instances import repetition
from tfkeys.evaluation.scopes import Module, called_module
from tfkeys.evaluation.variables import declaration
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.inputs.flows import Flow, Many, Reads, Record, elements_of, iterated, parts_in, used_as
from tfkeys.inputs.parts import Part
from tfkeys.inputs.tracing import Bound, Tracer
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.values.types import ANY

_MAX_DEPTH = 40


class Use(NamedTuple):
    """A `for_each` or `count`, with the parts of the inputs that it reads and those that decide whether it is
    evaluated.
    """

    module: Module
    address: Address
    kind: SiteKind
    attribute: Attribute
    reads: Reads
    guards: Reads

    @property
    def parts(self) -> frozenset[Part | None]:
        return frozenset(self.reads | self.guards)


class _Postponed(Exception):
    """Raised to unwind the stack when a chain of definitions is too deep, so that the far end can be followed first."""


class Uses:
    """Traces each definition of a module once, to find the inputs that each `for_each` and `count` depends on."""

    def __init__(self, top: Module) -> None:
        self.scratch = top.plan.sources.validation(top.folder, top.plan.engine)
        self.reads: Reads = {}
        self._known: dict[object, tuple[Flow, Reads]] = {}
        self._depth = 0
        self._postponed: dict[object, Callable[[], Flow]] = {}

    def sites_of(self, module: Module, address: Address, with_dynamic: bool) -> list[Use]:
        while True:
            self.reads = {}
            try:
                while self._postponed:
                    self._once(*next(reversed(self._postponed.items())))
                    self._postponed.popitem()
                return list(self._sites(module, address, with_dynamic))
            except _Postponed:
                continue

    def _sites(self, module: Module, address: Address, with_dynamic: bool) -> Iterator[Use]:
        block = module.block(address)
        assert block is not None
        guards = self.reads = {}
        for inner in module.lineage():
            if inner.parent and (call := inner.call_block):
                self._each(inner.parent, call)
                if depends_on := call.attributes.get("depends_on"):
                    self._flow(inner.parent, depends_on, {})
        reads = self.reads = {}
        bound = self._each(module, block)
        if repeats := repetition(block, module.plan.engine):
            yield Use(module, address, *repeats, reads, guards)
        if with_dynamic:
            yield from self._dynamic_sites(module, address, block, bound, guards | reads)

    def _dynamic_sites(
        self, module: Module, address: Address, block: Block, bound: Bound, guards: Reads
    ) -> Iterator[Use]:
        for inner in block.blocks:
            reads = self.reads = {}
            inside = self._iterator(module, inner, bound)
            if inner.type == "dynamic" and (attribute := inner.attributes.get("for_each")):
                yield Use(module, address, SiteKind.DYNAMIC, attribute, reads, guards)
            yield from self._dynamic_sites(module, address, inner, inside, guards | reads)

    def _once(self, key: object, compute: Callable[[], Flow]) -> Flow:
        if key not in self._known:
            if self._depth and key in self._postponed:
                return ()
            if self._depth == _MAX_DEPTH:
                self._postponed[key] = compute
                raise _Postponed
            # The placeholder ends a cycle.
            self._known[key] = (), {}
            outer = self.reads, self._depth
            self.reads, self._depth = {}, self._depth + 1
            try:
                self._known[key] = compute(), self.reads
            except _Postponed:
                del self._known[key]
                raise
            finally:
                self.reads, self._depth = outer
        flow, reads = self._known[key]
        self.reads.update(reads)
        return flow

    def _each(self, module: Module, block: Block) -> Bound:
        repeats = repetition(block, module.plan.engine)
        if repeats is None:
            return {}
        kind, attribute = repeats
        flow = self._once((module, attribute), lambda: self._flow(module, attribute, {}))
        if kind in (SiteKind.COUNT, SiteKind.ENABLED):
            used_as(flow, "number" if kind is SiteKind.COUNT else "bool")
            return {}
        return {"each": self._pair(flow)}

    def _pair(self, collection: Flow) -> Flow:
        iterated(collection)
        return (Record(lambda name: elements_of(collection, self.reads) if name == "value" else ()),)

    def _iterator(self, module: Module, block: Block, bound: Bound) -> Bound:
        if block.type != "dynamic" or "for_each" not in block.attributes:
            return bound
        return {**bound, iterator_name(block): self._pair(self._flow(module, block.attributes["for_each"], bound))}

    def _argument(self, module: Module, block: Block | None, name: str) -> Flow:
        if block is None or name not in block.attributes:
            return ()
        attribute = block.attributes[name]
        return self._once((module, attribute), lambda: self._flow(module, attribute, self._each(module, block)))

    def _variable(self, module: Module, address: Address) -> Flow:
        declared, name = declaration(module, address), address.name
        if declared is None:
            return ()
        type_, default = (
            declared.constraint.type if declared.constraint else ANY,
            declared.block.attributes.get("default"),
        )
        if module.parent:
            flow = self._argument(module.parent, module.call_block, name)
            for part in parts_in(flow):
                part.adopt(type_)
        else:
            part = Part(name, type_)
            part.required, self.reads[part], flow = default is None, None, (part,)
        used_as(flow, Tracer(self, module, default, {}).kind(default.tree) if default else "")
        return flow

    def _body(self, module: Module, block: Block, bound: Bound) -> Flow:
        for attribute in block.attributes.values():
            self._flow(module, attribute, bound)
        for inner in block.blocks:
            self._body(module, inner, self._iterator(module, inner, bound))
        return ()

    def _definition(self, module: Module, address: Address) -> Flow:
        found = module.definitions.get(address)
        if isinstance(found, Attribute):
            return self._flow(module, found, {})
        if not isinstance(found, Block):
            return ()
        if found.type == "variable":
            return self._variable(module, address)
        bound = self._each(module, found)
        if found.type in ("data", "ephemeral"):
            # Any unknown argument defers the read.
            self.reads[None] = None
            self._body(module, found, bound)
        child = called_module(module, address) if found.type == "module" else None

        def field(name: str) -> Flow:
            if isinstance(child, Module):
                return self._argument(child, child.block(output_address(name)), "value")
            for inner in found.blocks:
                if name in (inner.type, *inner.labels):
                    self._body(module, inner, self._iterator(module, inner, bound))
            return self._argument(module, found, name)

        instance = (Record(field),)
        return (Many(instance),) if "count" in found.attributes or "for_each" in found.attributes else instance

    def _flow(self, module: Module, attribute: Attribute, bound: Bound) -> Flow:
        return Tracer(self, module, attribute, bound).flow(attribute.tree)

    def referenced(self, module: Module, root: str, steps: Sequence[Node]) -> tuple[Flow, Sequence[Node]]:
        if (target := target_of(root, steps)) is None:
            return (), ()
        address = target.address
        return self._once((module, address), lambda: self._definition(module, address)), target.rest
