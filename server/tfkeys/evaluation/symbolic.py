"""An evaluator that labels each value it cannot work out with a symbol, so that it can be compared.

See `values.terms`.
"""

from __future__ import annotations

from collections.abc import Sequence

from tfkeys.config.addresses import RESOURCE_KINDS, AddressKind
from tfkeys.config.references import step_name, target_of
from tfkeys.evaluation.expressions.access import follow
from tfkeys.evaluation.expressions.evaluator import Bindings, Evaluator, Names
from tfkeys.evaluation.file_digests import digest_of_possible_files
from tfkeys.evaluation.scopes import Module, Scope, called_module
from tfkeys.evaluation.worlds import Applied, MakesUpStrings, OnTopOf, Simulated
from tfkeys.functions.dispatch import traits_of
from tfkeys.functions.traits import Trait
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute
from tfkeys.values.cases import has_cases
from tfkeys.values.convert import convert
from tfkeys.values.errors import EvalError
from tfkeys.values.marks import deep_marks
from tfkeys.values.provenance import CauseKind
from tfkeys.values.terms import (
    Term,
    derived_term,
    has_placeholder,
    identified,
    if_known_at_plan,
    lacks_term,
    made_from,
    step_term,
    template_term,
    term,
    term_of,
    with_term,
)
from tfkeys.values.types import ANY, STRING, Type
from tfkeys.values.value import NOT_NULL, UNREFINED, Value, opaque, string

# Two texts that differ still differ after one of these.
_ENCODERS = frozenset(
    {"base64encode", "base64gzip", "base64sha256", "base64sha512", "md5", "sha1", "sha256", "sha512", "urlencode"}
)
_FAILED = string("(fails)")


class SymbolicEvaluator(Evaluator):
    def __init__(self, scope: Scope, names: Names, attribute: Attribute, bindings: Bindings) -> None:
        super().__init__(names, attribute, bindings)
        self._scope = scope
        self._simulation = world.simulation if isinstance(world := scope.plan.world, Simulated) else None
        # The values that the node being evaluated has been given so far.
        self._operands: list[Value] = []
        # The value of each reference that has been evaluated so far.
        self._read: list[Value] = []
        # The last error, and the term of the operation that raised it.
        self._failure: tuple[EvalError, Term | None] | None = None

    def run(self, node: Node | None = None) -> Value:
        value = super().run(node)
        failure = self._failure
        if not value.is_opaque or term_of(value):
            return value
        if value.data.cause.kind is CauseKind.LIMIT:
            return made_from(value, ("past a limit", self.attribute.text, node and node.start), *self._read)
        return with_term(value, failure[1]) if failure else value

    def evaluate(self, node: Node) -> Value:
        outer, self._operands = self._operands, []
        try:
            value = self._traversal(node) if isinstance(node, nodes.Traversal) else self._operation(node)
        except EvalError as error:
            if self._failure is None or self._failure[0] is not error:
                self._failure = error, derived_term(("fails", _label(node)), self._operands)
            outer.append(_FAILED)
            raise
        finally:
            self._operands = outer
        outer.append(value)
        return value

    def _operation(self, node: Node) -> Value:
        try:
            value = super().evaluate(node)
        except EvalError:
            if not self._reads_placeholder(node):
                raise
            value = self._after_apply(node, ANY)
        else:
            if self._reads_placeholder(node) and not self._parsed_around_placeholders(node, value):
                value = self._after_apply(node, ANY if value.kind in ("tuple", "object") else value.type)
        if not value.flags:
            return value
        if value.is_unknown and self._is_settled(node, value):
            value = opaque(STRING, self.cause(CauseKind.ENVIRONMENT, f"{_function_of(node)}()", node), NOT_NULL)
        if isinstance(node, nodes.Name) or not lacks_term(value):
            return value
        if stretches := _concatenated(node, self._operands):
            texts = [part if part.unresolved else convert(part, STRING).data for part in stretches]
            return self._named(value, template_term(texts))
        if _label(node) == ("jsonencode", False) and len(self._operands) == 1:
            from tfkeys.functions.json_text import encoded_term

            if identity := encoded_term(self._operands[0]):
                return self._named(value, identity)
        identity, function = derived_term(_label(node), self._operands), _function_of(node)
        if identity and not self._simulation and self._operands and Trait.READS_FILES in traits_of(function or ""):
            identity = term(identity, digest_of_possible_files(self.files, self._operands[0]))
        if identity and function in _ENCODERS and (text := term_of(self._operands[0])):
            identity = identity._replace(encoded=(function, text))
        return self._named(value, identity)

    def _is_settled(self, node: Node, result: Value) -> bool:
        """Return whether this is a call such as `timestamp()` that should be treated as keeping its value from
        the last apply.
        """
        cause, world = result.data.cause, self._scope.plan.world
        if cause.kind is not CauseKind.IMPURE or cause.name != _function_of(node):
            return False
        if isinstance(world, OnTopOf):
            return world.is_only_the_change and world.prior.has_expression(self.attribute.text)
        return isinstance(world, Applied)

    def _reads_placeholder(self, node: Node) -> bool:
        """Return whether a function call inspects the characters of a dummy string, which say nothing about the
        real one.
        """
        if type(node) is not nodes.Call:
            return False
        return Trait.READS_TEXT in traits_of(node.name) and any(map(has_placeholder, self._operands))

    def _parsed_around_placeholders(self, node: Node, result: Value) -> bool:
        """Return whether a call such as `split` got its result's shape from real text, and not from a dummy
        string alone.
        """
        function = _function_of(node) or ""
        return Trait.PARSES in traits_of(function) and len(list(result.parts)) > (function == "split")

    def _after_apply(self, node: Node, type_: Type) -> Value:
        cause = self.cause(CauseKind.UNSUPPORTED, "a value after apply", node)
        return opaque(type_, cause, UNREFINED if type_ == ANY else NOT_NULL).marked(deep_marks(*self._operands))

    def _traversal(self, node: nodes.Traversal) -> Value:
        """Evaluate a reference one step at a time, so that `a.b.c` gets the same symbol whether or not a local
        holds `a.b`.
        """
        source, steps = node.source, node.steps
        if isinstance(source, nodes.Name) and source.name not in self.bindings:
            value, used = self.names.resolve(source.name, steps)
            value, steps = self._at_origin(source.name, steps, value), steps[used:]
        else:
            value = self.evaluate(source)
        for step in steps:
            self._operands, whole = [value], term_of(value)
            value = follow(self, value, [step])
            if whole and (name := step_name(step)) is not None:
                value = self._named(value, step_term(whole, name), is_element=True)
            elif lacks_term(value):
                value = self._named(value, derived_term(_label(step), self._operands), is_element=True)
        self._read.append(value)
        return value

    def _at_origin(self, root: str, steps: Sequence[Node], value: Value) -> Value:
        """Label a missing value that comes from outside the code, such as a root variable, with a symbol made
        from its address.
        """
        if not lacks_term(value):
            return value
        scope, target = self._scope, target_of(root, steps)
        if target is None:
            return identified(value, term(root, step_name(steps[0]) if steps else None), if_known_at_plan)
        kind = target.address.kind
        is_outside = (
            (kind in RESOURCE_KINDS and not self._simulation)
            # It may be in a file that another tool writes.
            or (scope.module.definitions.get(target.address) is None and not self._simulation)
            or (kind is AddressKind.VARIABLE and scope.parent is None)
            or (kind is AddressKind.MODULE and not isinstance(called_module(scope.module, target.address), Module))
        )
        name = _unless_failed if self._simulation else if_known_at_plan
        return identified(value, term(str(scope.address_of(target.address))), name) if is_outside else value

    def _named(self, value: Value, whole: Term | None, is_element: bool = False) -> Value:
        def name(part: Value, identity: Term) -> Value:
            is_plain_text = part.kind == "string" and not has_cases(part) and (part.never_null or is_element)
            simulation = self._simulation
            if simulation and is_plain_text and not identity.pieces and isinstance(simulation, MakesUpStrings):
                return simulation.placeholder(identity).marked(part.marks)
            return with_term(part, identity)

        return identified(value, whole, name) if whole else value


def _concatenated(node: Node, operands: Sequence[Value]) -> Sequence[Value]:
    """Return the pieces that a template, or a plain `format()` or `join()`, joins into one string.

    Otherwise return nothing.
    """
    if isinstance(node, nodes.Template):
        return operands
    if not isinstance(node, nodes.Call) or node.expands or len(operands) < 2 or not isinstance(operands[0].data, str):
        return ()
    text, parts = operands[0].data, operands[1:]
    if _function_of(node) == "format" and text.count("%") == text.count("%s") == len(parts):
        between = text.split("%s")
    elif _function_of(node) == "join" and len(parts) == 1 and parts[0].kind == "tuple" and not parts[0].unresolved:
        parts = parts[0].data
        between = ["", *[text] * (len(parts) - 1), ""]
    else:
        return ()
    if not all(piece.unresolved or isinstance(piece.data, str) for piece in parts):
        return ()
    return [*(piece for pair in zip(map(string, between), parts, strict=False) for piece in pair), string(between[-1])]


def _unless_failed(value: Value, identity: Term) -> Value:
    """Label an opaque value with a symbol, unless it comes from an error.

    A failed value must not compare equal to anything.
    """
    return with_term(value, identity) if value.is_opaque and value.data.cause.kind is not CauseKind.FAILED else value


def _function_of(node: Node) -> str | None:
    return node.name.removeprefix("core::") if isinstance(node, nodes.Call) else None


def _label(node: Node) -> object:
    """Return a key for the operation that a node performs, such as its function name or operator, without its
    operands.
    """
    match node:
        case nodes.Call():
            return _function_of(node), node.expands
        case nodes.Unary() | nodes.Binary():
            return node.operator
        case nodes.For():
            return "for", node.key is not None, node.condition is not None, node.groups
        case nodes.Unseen():
            return "unseen", node.message, node.identity
        case nodes.Attr():
            return ".", node.name
        case nodes.Splat() | nodes.Traversal():
            return "steps", [_label(step) for step in node.steps]
    return type(node).__name__
