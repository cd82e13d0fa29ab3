"""Evaluates one attribute's expression."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Protocol

from tfkeys.engines import Behaviour, Engine
from tfkeys.evaluation.expressions import access, calls, conditionals, constructors, failed_branches, loops, operators
from tfkeys.functions.context import FileAccess
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_template
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.references import free_references
from tfkeys.values.cases import for_each_case
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY
from tfkeys.values.unresolved import unrefined
from tfkeys.values.value import Marks, Value, object_value, opaque, string

Bindings = Mapping[str, Value]

MAX_STEPS = 500_000
_MAX_TEMPLATE_DEPTH = 16


class Names(Protocol):
    """The evaluator's way to reach what lies outside an expression: references, files and the Terraform release."""

    @property
    def engine(self) -> Engine: ...

    @property
    def files(self) -> FileAccess: ...

    def resolve(self, root: str, steps: Sequence[Node]) -> tuple[Value, int]:
        """Look up a reference. Return its value and how many of `steps` that used.

        The caller applies the remaining steps.
        """


class Evaluator:
    """Evaluates the expression of one attribute, and counts the steps that it takes against a limit."""

    # Whether a call of a function that tfkeys does not have is an error, and not just a value that it lacks.
    knows_every_function = True

    def __init__(self, names: Names, attribute: Attribute, bindings: Bindings) -> None:
        self.names = names
        self.engine = names.engine
        self.refines = self.engine.has(Behaviour.REFINEMENTS)
        self.attribute = attribute
        self.bindings = bindings
        # How many operations were given an opaque value. Each may fail in Terraform though it did not here,
        # so a `try` around one may or may not fall back.
        self.unchecked_operations = 0
        # The errors that Terraform meets for some values of an opaque input. Each has its `conditional_on`.
        self.possible_errors: list[EvalError] = []
        # The call being evaluated. A template file's provenance points at it too.
        self.call: Node = attribute.tree
        self.template_depth = 0
        # The text of the outermost template being rendered.
        self._template = ""
        self.steps = 0

    def run(self, node: Node | None = None) -> Value:
        """Evaluate the attribute, or its subexpression `node`.

        An error or an exceeded limit gives an opaque value that says why.
        """
        node = node or self.attribute.tree
        try:
            return self.evaluate(node)
        except EvalError as error:
            message = f"{self.attribute.name} has another error: {error}"
            return opaque(ANY, Cause(CauseKind.FAILED, message, self.attribute.place_of(node), error=error.bare()))
        except LimitError as error:
            return opaque(ANY, self.cause(CauseKind.LIMIT, str(error), node))
        except RecursionError:
            return opaque(ANY, self.cause(CauseKind.LIMIT, "a value or an expression is nested too deeply", node))

    def evaluate(self, node: Node) -> Value:
        try:
            value = _HANDLERS[type(node)](self, node)
        except EvalError as error:
            self.locate(error, node)
            raise
        return unrefined(value) if value.unresolved and not self.refines else value

    def failed_value(self, node: Node) -> Value:
        """Return a stand-in value for a subexpression that failed.

        Terraform still uses its type, as in a conditional.
        """
        return failed_branches.failed_branch_value(self, node)

    def locate(self, error: EvalError, node: Node) -> None:
        """Give an error the position of `node`, unless it has one already.

        An error in a template file is put at the call.
        """
        if error.place is None:
            error.place = self.attribute.place_of(self.call if self.template_depth else node)
        if self.template_depth == 1 and error.template_line is None:
            error.template_line = _line_of(node, self._template)

    def checked(self, check: Callable[[Value], Value], value: Value, node: Node) -> Value:
        """Return `check(value)`.

        If that raises an EvalError, report it at `node`, the expression that `value` came from.
        """
        try:
            return check(value)
        except EvalError as error:
            self.locate(error, node)
            raise

    def each_case(
        self, node: Node, operation: Callable[..., Value], *operands: Value, monotonic: bool = False
    ) -> Value:
        """Apply an operation to each alternative that the operands may be.

        Record each one that fails as a possible error.
        """
        for operand in operands:
            if operand.is_opaque:
                break
        else:
            return operation(*operands)
        count = len(self.possible_errors)
        result = for_each_case(operation, *operands, monotonic=monotonic, rejected=self.possible_errors)
        if len(self.possible_errors) > count:
            for error in self.possible_errors[count:]:
                self.locate(error, node)
        return result

    def may_fail(self, error: EvalError, conditional_on: Cause) -> None:
        """Record an error that Terraform reports only for some values of an input that tfkeys lacks."""
        error.conditional_on = conditional_on
        self.possible_errors.append(error.bare())
        self.unchecked_operations += 1

    def checkpoint(self) -> tuple[int, int]:
        return self.unchecked_operations, len(self.possible_errors)

    def forget_failures_since(self, checkpoint: tuple[int, int]) -> bool:
        """Discard the possible errors recorded since the checkpoint, and return whether anything since then could have
        failed.

        This is for code inside `try`, and for a branch that is not taken.
        """
        could_fail = self.checkpoint() != checkpoint
        self.unchecked_operations = checkpoint[0]
        del self.possible_errors[checkpoint[1] :]
        return could_fail

    def cause(self, kind: CauseKind, message: str, node: Node, parent: Cause | None = None) -> Cause:
        node = self.call if self.template_depth else node
        name = node.name.removeprefix("core::") if isinstance(node, nodes.Call) else ""
        return Cause(kind, message, self.attribute.place_of(node), parent, name=name)

    def spread(self, result: Value, kind: CauseKind, message: str, node: Node) -> Value:
        """If `result` is wholly unknown, add a step to its explanation that says how this expression made it so."""
        if not result.is_unknown:
            return result
        data = result.data._replace(cause=self.cause(kind, message, node, result.data.cause))
        return Value(result.kind, result.type, data, result.flags, 1, result.marks)

    def with_marks(
        self, result: Value, marks: Marks | None, behaviour: Behaviour = Behaviour.UNKNOWN_RESULTS_KEEP_MARKS
    ) -> Value:
        """Add an operand's sensitive marks to a result.

        Releases that lack `behaviour` drop them if the result is unknown.
        """
        return result if marks and result.is_unknown and not self.engine.has(behaviour) else result.marked(marks)

    # The rest is the Context of built-in functions.

    @property
    def files(self) -> FileAccess:
        return self.names.files

    def origin(self, kind: CauseKind, message: str) -> Cause:
        return self.cause(kind, message, self.call)

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise LimitError(f"an expression takes more than {MAX_STEPS:,} steps")

    def render(self, template: str, variables: dict[str, Value]) -> Value:
        if self.template_depth == _MAX_TEMPLATE_DEPTH:
            raise LimitError(f"templates are nested more than {_MAX_TEMPLATE_DEPTH} deep")
        self.spend(len(template) // 100)
        tree = parse_template(template)
        if isinstance(tree, nodes.Broken) and not tree.too_deep:
            message = f"line {_line_of(tree, template)} of the template does not parse"
            raise EvalError(ErrorKind.FUNCTION_CALL, message + "; a ${ meant literally is written $${")
        for name, reference in _variables_of(tree).items():
            if name not in variables:
                message = "the template uses a variable that it is not given"
                error = EvalError(
                    ErrorKind.TEMPLATE_VARIABLE, message, subject=object_value(variables), key=string(name)
                )
                error.template_line = None if self.template_depth else _line_of(reference, template)
                raise error.of_argument(1)
        if not self.template_depth:
            self._template = template
        outer, self.bindings = self.bindings, variables
        self.template_depth += 1
        try:
            return self.evaluate(tree)
        finally:
            self.bindings = outer
            self.template_depth -= 1


def _line_of(node: Node, template: str) -> int:
    return template.count("\n", 0, node.start) + 1


# As many as `parse_template` keeps.
@lru_cache(maxsize=1024)
def _variables_of(template: Node) -> Mapping[str, nodes.Traversal]:
    """Return the name of each variable that a template uses, with the first place where it does."""
    first: dict[str, nodes.Traversal] = {}
    for reference in free_references(template):
        assert isinstance(reference.source, nodes.Name)
        first.setdefault(reference.source.name, reference)
    return first


def _broken(evaluator: Evaluator, node: nodes.Broken) -> Value:
    return opaque(ANY, evaluator.cause(CauseKind.LIMIT if node.too_deep else CauseKind.FAILED, node.message, node))


_HANDLERS: dict[type, Callable[[Evaluator, Any], Value]] = {
    nodes.Broken: _broken,
    nodes.Unseen: lambda evaluator, node: opaque(ANY, evaluator.cause(CauseKind.TERRAGRUNT, node.message, node)),
    nodes.Parens: lambda evaluator, node: evaluator.evaluate(node.inner),
    nodes.Literal: constructors.literal,
    nodes.Numeral: constructors.numeral,
    nodes.Tuple: constructors.tuple_,
    nodes.Object: constructors.object_,
    nodes.Template: constructors.template,
    nodes.Joined: constructors.joined,
    nodes.Name: access.name,
    nodes.Traversal: access.traversal,
    nodes.Unary: operators.unary,
    nodes.Binary: operators.binary,
    nodes.Conditional: conditionals.conditional,
    nodes.For: loops.loop,
    nodes.Call: calls.call,
}
