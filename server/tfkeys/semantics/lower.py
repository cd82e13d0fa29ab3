"""Turns an attribute's syntax into the normal form, and binds each name in it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from tfkeys.config.addresses import Address
from tfkeys.config.module import iterator_name
from tfkeys.config.references import step_name, target_of
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Scope
from tfkeys.semantics.forms import (
    Access,
    Ambient,
    Choice,
    Constant,
    Expr,
    FunctionCall,
    Iteration,
    ListOf,
    Loop,
    LoopVariable,
    ObjectOf,
    Operation,
    Reference,
    Repeats,
    Text,
    Written,
)
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import traversal_of
from tfkeys.values.errors import EvalError, LimitError
from tfkeys.values.numbers import parse_number

# `a < b` is `b > a`.
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
# `!(a < b)` is `a >= b`.
OPPOSITES = {"==": "!=", "!=": "==", ">": "<=", "<=": ">", "<": ">=", ">=": "<"}


@memoised
def lowered(scope: Scope, address: Address, attribute: Attribute) -> Expr:
    """Convert an attribute's expression to normal form, with each name bound to its definition or loop."""
    repetitions = {_name_of(iteration): iteration for iteration in repetitions_around(scope, address, attribute)}
    return _Lowering(scope, address, attribute, repetitions, binds_definitions=True).of(attribute.tree, {})


def lowered_apart(scope: Scope, address: Address, attribute: Attribute) -> Expr:
    """Convert an attribute of a var file or `terragrunt.hcl` to normal form, without binding its names to the
    module's.
    """
    return _Lowering(scope, address, attribute, {}, binds_definitions=False).of(attribute.tree, {})


def repetition_of(scope: Scope, address: Address) -> Iteration | None:
    """Return the loop that a block's `for_each` or `count` makes, or None if it has neither."""
    block = scope.module.block(address)
    if block and (for_each := block.attributes.get("for_each")):
        return _repetition(scope, address, for_each, Repeats.FOR_EACH, "each")
    if block and (count := block.attributes.get("count")):
        return _repetition(scope, address, count, Repeats.COUNT, "count")
    return None


def repetitions_around(scope: Scope, address: Address, attribute: Attribute) -> list[Iteration]:
    """Return the `for_each`, `count` and dynamic block loops that an attribute lies inside, outermost first."""
    block = scope.module.block(address)
    if block is None or attribute in (block.attributes.get("for_each"), block.attributes.get("count")):
        return []
    own = repetition_of(scope, address)
    found = [own] if own else []
    while block := _block_holding(block, attribute):
        for_each = block.attributes.get("for_each")
        if block.type == "dynamic" and for_each and for_each is not attribute:
            found.append(_repetition(scope, address, for_each, Repeats.DYNAMIC, iterator_name(block)))
    return found


def _block_holding(block: Block, attribute: Attribute) -> Block | None:
    return next((inner for inner in block.blocks if attribute in inner.all_attributes()), None)


@memoised
def _repetition(scope: Scope, address: Address, attribute: Attribute, repeats: Repeats, name: str) -> Iteration:
    source = lowered(scope, address, attribute)
    key_name = f"{name}.index" if repeats is Repeats.COUNT else f"{name}.key"
    return Iteration(repeats, source, f"{name}.value", key_name, source.written)


def _name_of(repetition: Iteration) -> str:
    return repetition.value_name.partition(".")[0]


# The variables of the `for` expressions around a node: each name's iteration, and whether it names the key.
_Variables = Mapping[str, tuple[Iteration, bool]]


class _Lowering:
    def __init__(
        self,
        scope: Scope,
        address: Address,
        attribute: Attribute,
        repetitions: Mapping[str, Iteration],
        binds_definitions: bool,
    ) -> None:
        self._scope, self._address, self._attribute = scope, address, attribute
        self._repetitions = repetitions
        self._binds_definitions = binds_definitions

    def of(self, outer: Node, variables: _Variables, stands_alone: bool = True) -> Expr:
        node = nodes.unwrapped(outer)
        expr = self._unplaced(node, variables, stands_alone)
        return self._placed(expr, node, node, stands_alone, outer)

    def _placed(self, expr: Expr, node: Node, in_tree: Node, stands_alone: bool, outer: Node | None = None) -> Expr:
        expr.written = Written(self._scope, self._address, self._attribute, node, outer or node, in_tree, stands_alone)
        for child in expr.children:
            child.parent = expr
        return expr

    def _unplaced(self, node: Node, variables: _Variables, stands_alone: bool) -> Expr:
        """Convert one syntax node to normal form, without yet recording where it is written.

        `stands_alone` is false for a template's directive, whose results are stretches of that template.
        """

        def of(child: Node) -> Expr:
            return self.of(child, variables)

        match node:
            case nodes.Literal():
                return Constant(node.value)
            case nodes.Numeral():
                with suppress(EvalError, LimitError):
                    return Constant(parse_number(node.digits))
            case nodes.Name():
                return self._traversal(node, node, (), variables)
            case nodes.Traversal():
                return self._traversal(node, node.source, node.steps, variables)
            case nodes.Call():
                name, arguments = node.name.removeprefix("core::"), [of(argument) for argument in node.arguments]
                if name == "lookup" and len(arguments) == 2 and not node.expands:
                    return Access(*arguments)
                return FunctionCall(name, arguments, node.expands)
            case nodes.Unary():
                operand = of(node.operand)
                if node.operator == "!" and isinstance(operand, Operation) and operand.operator in OPPOSITES:
                    return Operation(OPPOSITES[operand.operator], operand.operands)
                return Operation(node.operator, [operand])
            case nodes.Binary():
                left, right = of(node.left), of(node.right)
                if node.operator in _MIRRORED and isinstance(left, Constant) and not isinstance(right, Constant):
                    return Operation(_MIRRORED[node.operator], [right, left])
                return Operation(node.operator, [left, right])
            case nodes.Conditional():
                results = (self.of(result, variables, stands_alone) for result in (node.if_true, node.if_false))
                return Choice(of(node.condition), *results)
            case nodes.Tuple():
                return ListOf([of(item) for item in node.items])
            case nodes.Object():
                return ObjectOf([(self._key(key, variables), of(value)) for key, value in node.entries])
            case nodes.For():
                return self._loop(node, variables, stands_alone)
            case nodes.Template():
                return Text([self.of(part, variables, self._is_interpolated(part)) for part in node.parts])
            case nodes.Joined():
                separator = self._placed(Constant(""), Node().at(node.start, node.start), node, False)
                return FunctionCall("join", [separator, self.of(node.loop, variables, False)])
        return Ambient(self._attribute.text_of(node))

    def _is_interpolated(self, part: Node) -> bool:
        """Return whether a part of a template is between `${` and `}`, and not its own text or a directive."""
        before = self._attribute.text[: part.start].rstrip().removesuffix("~")
        return before.endswith("${") and not before.endswith("$${")

    def _key(self, key: Node, variables: _Variables) -> Expr:
        is_bare_name = isinstance(key, nodes.Literal) and not self._attribute.text.startswith('"', key.start)
        return self.of(key, variables, not is_bare_name)

    def _loop(self, node: nodes.For, variables: _Variables, stands_alone: bool) -> Expr:
        source = self.of(node.source, variables)
        iteration = Iteration(Repeats.FOR, source, node.value_name, node.key_name, source.written)
        inside = {**variables, node.key_name or "": (iteration, True), node.value_name: (iteration, False)}
        key, condition = (self.of(part, inside) if part else None for part in (node.key, node.condition))
        return Loop(iteration, self.of(node.value, inside, stands_alone), key, condition, node.groups)

    def _traversal(self, whole: Node, source: Node, steps: Sequence[Node], variables: _Variables) -> Expr:
        if isinstance(source, nodes.Name):
            expr, used = self._named(source, steps, variables)
            self._placed(expr, traversal_of(source, steps[:used]) if used else source, whole, True)
        else:
            expr, used = self.of(source, variables), 0
        for position in range(used, len(steps)):
            expr = self._step(expr, steps[position], whole, variables)
            self._placed(expr, traversal_of(source, steps[: position + 1]), whole, True)
        return expr

    def _named(self, name: nodes.Name, steps: Sequence[Node], variables: _Variables) -> tuple[Expr, int]:
        """Resolve the start of a reference to a definition or a loop variable.

        Also return how many of its steps that used.
        """
        if name.name in variables:
            return LoopVariable(*variables[name.name]), 0
        if repetition := self._repetitions.get(name.name):
            member = step_name(steps[0]) if steps else None
            if member in ("key", "index", "value"):
                return LoopVariable(repetition, is_key=member != "value"), 1
            return self._whole(repetition, name), 0
        target = target_of(name.name, steps) if self._binds_definitions else None
        if target and self._scope.module.definitions.get(target.address):
            return Reference(self._scope, target.address), len(steps) - len(target.rest)
        return Ambient(name.name), 0

    def _whole(self, repetition: Iteration, name: Node) -> Expr:
        """Build the object that a bare `each`, `count` or dynamic iterator stands for, such as `{ key = ...,
        value = ... }`.
        """

        def entry(member: str, variable: Expr, offset: int) -> tuple[Expr, Expr]:
            place = Node().at(offset, offset)
            return self._placed(Constant(member), place, name, False), self._placed(variable, place, name, False)

        if repetition.repeats is Repeats.COUNT:
            return ObjectOf([entry("index", LoopVariable(repetition, True), name.start)])
        key, value = LoopVariable(repetition, True), LoopVariable(repetition, False)
        return ObjectOf([entry("key", key, name.start), entry("value", value, name.end)])

    def _step(self, owner: Expr, step: Node, whole: Node, variables: _Variables) -> Expr:
        if isinstance(step, nodes.Attr):
            return Access(owner, self._placed(Constant(step.name), step, whole, False))
        if isinstance(step, nodes.Index):
            is_in_brackets = self._attribute.text.startswith("[", step.start)
            return Access(owner, self.of(step.key, variables, is_in_brackets))
        iteration = Iteration(Repeats.SPLAT, owner, "[*]", written_source=owner.written)
        start = step.children()[0].start if step.children() else step.end
        element = self._placed(LoopVariable(iteration, False), Node().at(start, start), whole, False)
        for inner in step.children():
            element = self._placed(
                self._step(element, inner, whole, variables), Node().at(start, inner.end), whole, False
            )
        return Loop(iteration, element)
