"""Traces the value that causes an error, such as an unknown, back to where it comes from.

Known values carry no provenance, which would slow every run. So for an error, its references are followed back instead.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.checks.literals import part_at, part_like
from tfkeys.config.addresses import Address, AddressKind, Key, output_address
from tfkeys.config.module import iterator_name
from tfkeys.config.references import step_name, target_in
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.expressions.evaluator import Bindings
from tfkeys.evaluation.instances import bindings_of, expansion
from tfkeys.evaluation.scopes import Module, Scope, called_module
from tfkeys.evaluation.variables import variable_value
from tfkeys.rules.descriptions import failing_node, raised
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Place
from tfkeys.syntax.references import traversal_of
from tfkeys.validation.errors import PlanError
from tfkeys.validation.variable_checks import given_attribute
from tfkeys.values.errors import ErrorKind
from tfkeys.values.value import Value

_MAX_VISITS = 200
_MAX_DEPTH = 30
# How much a way back explains, by the best thing on it.
_ANY_DEFINITION, _DEFAULT, _ARGUMENT, _ROOT_ARGUMENT, _VAR_FILE = range(5)


class OriginStep(NamedTuple):
    """One definition that an offending value passes through.

    `said`, followed by the value, makes a sentence of the trace.
    """

    place: Place
    said: str
    value: Value
    rank: int = _ANY_DEFINITION

    @property
    def is_argument(self) -> bool:
        return self.rank in (_ARGUMENT, _ROOT_ARGUMENT)


class _Expression(NamedTuple):
    """One attribute as it is evaluated in one instance of its block."""

    scope: Scope
    address: Address
    key: Key
    attribute: Attribute
    bindings: Bindings

    def value_of(self, node: Node | None = None) -> Value:
        return evaluate(self.scope, self.attribute, self.bindings, node)


def origins_of(error: PlanError) -> list[OriginStep]:
    """Trace the values in a failing expression back to their definitions.

    For each operand, the steps go from the input that most likely causes the error to the last definition before it.
    """
    search = _Search(error)
    failing = _Expression(error.scope, error.address, error.key, error.attribute, error.bindings or {})
    if error.kind is ErrorKind.VARIABLE_TYPE:
        return search.best([search.variable(error.scope, error.address)], 0)
    return [origin for node in _operands(error) for origin in search.best(search.sources(failing, [node]), 0)]


def _operands(error: PlanError) -> list[Node]:
    """Return the subexpressions whose values cause an error, such as the collection and the key of a failed index."""
    tree, node = error.attribute.tree, failing_node(error)
    branches_clash = error.kind is ErrorKind.INCONSISTENT_BRANCHES
    if node:
        for outer in nodes.walk(tree):
            if isinstance(outer, nodes.Traversal) and node in outer.steps:
                return [*node.children(), traversal_of(outer.source, outer.steps[: outer.steps.index(node)])]
            if isinstance(outer, nodes.Conditional) and node is outer.if_true and branches_clash:
                return [outer.if_true, outer.if_false]
    if isinstance(node, nodes.Call) and node.name == "try" and node.arguments:
        # The others are expected to fail.
        return [node.arguments[-1]]
    return [node or tree]


# A step back, and the expression from which to go on.
_Source = tuple[OriginStep, _Expression | None]


class _Search:
    def __init__(self, error: PlanError) -> None:
        self._failure = raised(error)
        self._seen: set[tuple[Scope, Attribute]] = set()

    def best(self, sources: Iterator[_Source] | Sequence[_Source], depth: int) -> list[OriginStep]:
        best: list[OriginStep] = []
        for origin, expression in sources:
            way = [origin]
            if expression and depth < _MAX_DEPTH and len(self._seen) < _MAX_VISITS:
                if (expression.scope, expression.attribute) in self._seen:
                    continue
                self._seen.add((expression.scope, expression.attribute))
                way[:0] = self.best(self.sources(expression, [expression.attribute.tree]), depth + 1)
            if not best or max(step.rank for step in way) > max(step.rank for step in best):
                best = way
        return best

    def sources(self, at: _Expression, start: Sequence[Node]) -> Iterator[_Source]:
        pending = list(reversed(start))
        looped: set[Node] = set()
        while pending:
            node = pending.pop()
            if isinstance(node, nodes.Name):
                node = traversal_of(node, ())
            if not (isinstance(node, nodes.Traversal) and isinstance(node.source, nodes.Name)):
                pending += reversed(_deciding_parts(at, node))
                continue
            pending += reversed(node.steps)
            if loop := _loop_that_binds(at.attribute.tree, node.source):
                if loop not in looped:
                    looped.add(loop)
                    pending.append(loop.source)
            else:
                yield from self._referred_to(at, node, node.source.name)

    def _referred_to(self, at: _Expression, reference: nodes.Traversal, root: str) -> Iterator[_Source]:
        scope = at.scope
        if root in ("each", "count"):
            yield from _repetition(scope, at.address)
        elif root in at.bindings:
            for dynamic in _dynamic_blocks_around(scope.module.block(at.address), at.attribute):
                if iterator_name(dynamic) == root and (collection := dynamic.attributes.get("for_each")):
                    yield self._step(at._replace(attribute=collection), f"the for_each of {root} is")
        elif (target := target_in(reference)) and (definition := scope.module.definitions.get(target.address)):
            if isinstance(definition, Attribute):
                yield self._step(_Expression(scope, target.address, None, definition, {}), f"{target.address} is")
            elif target.address.kind is AddressKind.VARIABLE:
                yield self.variable(scope, target.address)
            else:
                yield from self._block(at, target.address, target.rest)

    def _block(self, at: _Expression, address: Address, steps: Sequence[Node]) -> Iterator[_Source]:
        scope, expanded = at.scope, expansion(at.scope, address)
        key = next(iter(expanded.instances), None)
        if expanded.attribute and steps and isinstance(steps[0], nodes.Index):
            index = at.value_of(steps[0].key).data
            key, steps = index if isinstance(index, str | int) and index in expanded.instances else key, steps[1:]
        elif expanded.attribute and steps and isinstance(steps[0], nodes.Splat):
            steps = steps[0].steps
        if key in expanded.instances and (name := step_name(steps[0]) if steps else None):
            child = called_module(scope.module, address) if address.kind is AddressKind.MODULE else None
            output = child.block(output_address(name)) if isinstance(child, Module) else None
            if isinstance(child, Module) and output and (returned := output.attributes.get("value")):
                inner = _Expression(scope.child(child, key), output_address(name), None, returned, {})
                yield self._step(inner, f"{address}.{name} is")
            elif child is None and (written := scope.module.declared_block(address).attributes.get(name)):
                argument = _Expression(scope, address, key, written, bindings_of(scope, address, key))
                yield self._step(argument, f"{address}.{name} is")
        yield from _repetition(scope, address)

    def variable(self, scope: Scope, address: Address) -> _Source:
        block, given = scope.module.declared_block(address), given_attribute(scope, address)
        if given and scope.parent:
            call = scope.module.call
            expression = _Expression(scope.parent, call, scope.key, given, bindings_of(scope.parent, call, scope.key))
            said, rank = f"{call} is given {address.name} =", _ARGUMENT if scope.parent.parent else _ROOT_ARGUMENT
        elif given:
            expression, said, rank = _Expression(scope, address, None, given, {}), f"{address} is set to", _VAR_FILE
        elif (default := block.attributes.get("default")) and (scope.parent or not scope.plan.inputs.get(address.name)):
            expression, said, rank = _Expression(scope, address, None, default, {}), f"{address} defaults to", _DEFAULT
        else:
            return OriginStep(block.header_place, f"{address} is", variable_value(scope, address), _DEFAULT), None
        origin, _ = self._step(expression, said)
        # The mark that a variable declares covers what it is given.
        return origin._replace(value=origin.value.marked(variable_value(scope, address).marks), rank=rank), expression

    def _step(self, expression: _Expression, said: str) -> _Source:
        attribute, failure = expression.attribute, self._failure
        part = None
        if "\n" in attribute.text:
            wanted = failure.key if failure.kind is ErrorKind.DUPLICATE_KEY else failure.subject
            part = (
                part_at(attribute.tree, failure.path) if failure.path else wanted and part_like(attribute.tree, wanted)
            )
        return OriginStep(
            attribute.place_of(part) if part else attribute.place, said, expression.value_of()
        ), expression


def _repetition(scope: Scope, address: Address) -> Iterator[_Source]:
    expanded = expansion(scope, address)
    if attribute := expanded.attribute:
        origin = OriginStep(attribute.place, f"the {attribute.name} of {address} is", expanded.value)
        yield origin, _Expression(scope, address, None, attribute, {})


def _deciding_parts(at: _Expression, node: Node) -> Sequence[Node]:
    """Return the subexpressions that decide a node's value: not the unused branch, nor the irrelevant side of
    `&&` or `||`.
    """
    if isinstance(node, nodes.Conditional) and isinstance(truth := at.value_of(node.condition).data, bool):
        return node.if_true if truth else node.if_false, node.condition
    if isinstance(node, nodes.Binary) and node.operator in ("&&", "||"):
        decisive = [side for side in node.children() if at.value_of(side).data is (node.operator == "||")]
        return decisive or node.children()
    return node.children()


def _loop_that_binds(tree: Node, name: nodes.Name) -> nodes.For | None:
    around = [
        node
        for node in nodes.walk(tree)
        if isinstance(node, nodes.For)
        and name.name in (node.key_name, node.value_name)
        and node.source.end <= name.start < node.end
    ]
    return around[-1] if around else None


def _dynamic_blocks_around(block: Block | None, attribute: Attribute) -> Iterator[Block]:
    if not block:
        return
    for inner in block.blocks:
        if attribute in inner.all_attributes():
            yield from _dynamic_blocks_around(inner, attribute)
            if inner.type == "dynamic":
                yield inner
