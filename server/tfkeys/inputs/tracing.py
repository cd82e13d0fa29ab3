"""Follows one expression: which parts of the inputs it reads, and what its uses say of their shape."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.inputs.flows import (
    Flow,
    Many,
    Reads,
    Record,
    compared_with,
    elements_of,
    field_of,
    flattened,
    iterated,
    parts_in,
    union,
    used_as,
)
from tfkeys.inputs.observed import MAX_OPERANDS, Operand, constant, kind_of, operands
from tfkeys.inputs.parts import Size
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node, unwrapped
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.references import dotted_names
from tfkeys.values.types import PRIMITIVES
from tfkeys.values.value import Value, number

# The names that a `for`, a `for_each` or a dynamic block declares.
Bound = Mapping[str, Flow]

_MAX_SIZE = 8


class DefinitionTracer(Protocol):
    reads: Reads
    # Any one scope in which to try functions.
    scratch: Scope

    def referenced(self, module: Module, root: str, steps: Sequence[Node]) -> tuple[Flow, Sequence[Node]]:
        """Return what a reference starts with, and the steps that follow that."""


class Tracer:
    def __init__(self, definitions: DefinitionTracer, module: Module, attribute: Attribute, bound: Bound) -> None:
        self._definitions = definitions
        self._module = module
        self._attribute = attribute
        self._bound = bound
        # Inside `try` and `can`, a field may be missing.
        self._tolerant = False

    def flow(self, node: Node) -> Flow:
        match node := unwrapped(node):
            case nodes.Name():
                return self._bound.get(node.name, ())
            case nodes.Traversal(source=nodes.Name(name=root)) if root not in self._bound:
                return self._steps(*self._definitions.referenced(self._module, root, node.steps))
            case nodes.Traversal():
                return self._steps(self.flow(node.source), node.steps)
            case nodes.Conditional():
                used_as(self.flow(node.condition), "bool")
                return self._one_of([node.if_true, node.if_false], [self.flow(node.if_true), self.flow(node.if_false)])
            case nodes.Unary():
                used_as(self.flow(node.operand), self._operands(node.operator + "{}")[0].kind)
            case nodes.Binary():
                self._binary(node)
            case nodes.Tuple():
                return (Many(union(map(self.flow, node.items))),)
            case nodes.Object():
                entries = [(self._constant(key), self.flow(key), self.flow(value)) for key, value in node.entries]
                named = {str(key.data): value for key, _, value in entries if key}
                others = union(value for key, _, value in entries if not key)
                return Record(lambda name: named.get(name, ()), tuple(named)), Many(others)
            case nodes.For():
                return self._loop(node)
            case nodes.Call():
                return self._call(node)
            case _:
                for child in node.children():
                    self.flow(child)
        return ()

    def kind(self, node: Node) -> str:
        """Return an expression's kind, such as "list", if it is a constant or a literal collection.

        Otherwise an empty string.
        """
        if isinstance(bare := unwrapped(node), nodes.Tuple | nodes.Object):
            return "list" if isinstance(bare, nodes.Tuple) else "map"
        return kind_of(self._value(node))

    def _value(self, node: Node) -> Value | None:
        plan = self._module.plan
        return constant(plan.sources.validation(self._module.folder, plan.engine), self._attribute, node)

    def _constant(self, node: Node) -> Value | None:
        value = self._value(node)
        return value if value and (value.is_null or value.kind in PRIMITIVES) else None

    def _operands(self, form: str) -> tuple[Operand, ...]:
        return operands(self._definitions.scratch, form)

    def _elements(self, flow: Flow) -> Flow:
        return elements_of(flow, self._definitions.reads)

    def _one_of(self, written: Sequence[Node], flows: Sequence[Flow]) -> Flow:
        """Combine the inputs behind alternative results, such as a conditional's, noting the kind that a
        constant one reveals.
        """
        found = union(flows)
        if found:
            for node in written:
                used_as(found, self.kind(node))
        return found

    def _binary(self, node: nodes.Binary) -> None:
        taken = self._operands(f"{{}} {node.operator} {{}}")[0].kind
        for side, other in ((node.left, node.right), (node.right, node.left)):
            limit, side = self._constant(other) if node.operator[0] in "=!<>" else None, unwrapped(side)
            if limit and isinstance(side, nodes.Call) and side.name == "length" and len(side.arguments) == 1:
                measured = self.flow(side.arguments[0])
                iterated(measured)
                if isinstance(limit.data, int) and 0 < limit.data < _MAX_SIZE:
                    compared_with(measured, Size(limit.data), Size(limit.data + 1))
                continue
            found = self.flow(side)
            used_as(found, taken or kind_of(limit))
            if limit:
                compared_with(found, limit)
                if limit.kind == "number" and not limit.is_null:
                    compared_with(found, number(limit.data + 1), number(limit.data - 1))

    def _loop(self, node: nodes.For) -> Flow:
        element, outer = self._elements(self.flow(node.source)), self._bound
        self._bound = {**outer, node.key_name or "": (), node.value_name: element}
        if node.condition:
            used_as(self.flow(node.condition), "bool")
        if node.key:
            self.flow(node.key)
        value, self._bound = self.flow(node.value), outer
        return (Many((Many(value),) if node.groups else value),)

    def _call(self, node: nodes.Call) -> Flow:
        name, written = node.name, node.arguments
        outer, self._tolerant = self._tolerant, self._tolerant or name in ("try", "can")
        arguments = [self.flow(argument) for argument in written]
        self._tolerant = outer
        if not any(arguments):
            return ()
        if node.expands:
            used_as(arguments[-1], "list")
            arguments[-1] = self._elements(arguments[-1])
        if name in ("try", "coalesce"):
            return self._one_of(written, arguments)
        if name == "lookup" and len(arguments) > 1:
            used_as(arguments[0], "map")
            key, reads = self._constant(written[1]), self._definitions.reads
            found = (
                field_of(arguments[0], str(key.data), len(written) == 2, reads) if key else self._elements(arguments[0])
            )
            return self._one_of(written[2:], [found, *arguments[2:]])
        result = self._applied(name, arguments)
        self._note_tests(node, arguments)
        return (Many(flattened(self._elements(result), self._definitions.reads)),) if name == "flatten" else result

    def _applied(self, name: str, arguments: Sequence[Flow]) -> Flow:
        seen = self._operands(f"{name}({', '.join(['{}'] * min(len(arguments), MAX_OPERANDS))})")
        results = []
        for position, flow in enumerate(arguments):
            operand = seen[min(position, len(seen) - 1)]
            used_as(flow, operand.kind)
            if operand.is_kept:
                results.append(flow)
            elif operand.element_depth is not None:
                flow = self._elements(flow)
                for _ in range(operand.element_depth):
                    flow = (Many(flow),)
                results.append(flow)
        return union(results)

    def _note_tests(self, node: nodes.Call, arguments: Sequence[Flow]) -> None:
        """Record the values and sizes that a call such as contains() or element() makes worth trying for its
        arguments.
        """
        if node.name == "contains" and len(arguments) == 2:
            listed = self._value(node.arguments[0])
            if listed:
                compared_with(arguments[1], *(item for item in listed.parts if item.kind in PRIMITIVES))
            compared_with(self._elements(arguments[0]), *filter(None, [self._constant(node.arguments[1])]))
        elif node.name in ("length", "keys"):
            iterated(arguments[0])
        elif node.name in ("element", "one"):
            compared_with(arguments[0], Size(1))

    def _steps(self, found: Flow, steps: Sequence[Node]) -> Flow:
        for step in steps:
            if isinstance(step, nodes.Attr):
                found = field_of(found, step.name, not self._tolerant, self._definitions.reads)
            elif isinstance(step, nodes.Splat):
                lone = tuple(part for part in parts_in(found) if part.type.kind not in ("any", "list", "set"))
                used_as(found, "list")
                found = (Many(self._steps(lone or self._elements(found), step.steps)),)
            elif isinstance(step, nodes.Index):
                found = self._indexed(found, step.key)
        return found

    def _indexed(self, found: Flow, written: Node) -> Flow:
        self.flow(written)
        key = self._constant(written)
        if key and key.kind == "string":
            return field_of(found, key.data, not self._tolerant, self._definitions.reads)
        if key or dotted_names(written) == ["count", "index"]:
            used_as(found, "list")
        if key and isinstance(key.data, int) and 2 <= key.data < _MAX_SIZE:
            compared_with(found, Size(key.data + 1))
        return self._elements(found)
