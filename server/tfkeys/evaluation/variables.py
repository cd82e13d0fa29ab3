"""Evaluates input variables: their declarations, and their values from callers, var files and defaults."""

from __future__ import annotations

from typing import NamedTuple

from tfkeys.config.addresses import Address, variable_address
from tfkeys.evaluation import instances
from tfkeys.evaluation.attributes import evaluate, undeclared
from tfkeys.evaluation.expressions.constraints import Constraint, parse_constraint
from tfkeys.evaluation.expressions.evaluator import Evaluator
from tfkeys.evaluation.memo import memoised, memoised_value
from tfkeys.evaluation.reuse import ScopeNames
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Anchor
from tfkeys.values.cases import for_each_case
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.terms import made_from
from tfkeys.values.types import ANY, PRIMITIVES, Type
from tfkeys.values.unresolved import traced
from tfkeys.values.value import NOT_NULL, NULL, UNREFINED, Marks, Value, opaque, string, unknown

_LARGE_VALUE, _PARTS_PER_STEP = 100, 3


class Declaration(NamedTuple):
    block: Block
    # None where the type does not parse.
    constraint: Constraint | None
    # That of its values, in which no attribute is optional.
    type: Type
    nullable: bool
    marks: Marks | None


def declared_constraint(scope: Scope, block: Block) -> Constraint | None:
    """Return the `type` that a variable or an output declares: `any` if it has none, and None if it is invalid."""
    attribute = block.attributes.get("type")
    if attribute is None:
        return Constraint(ANY)
    try:
        return parse_constraint(attribute.tree, Evaluator(ScopeNames(scope), attribute, {}).run)
    except (EvalError, LimitError):
        return None


def declared_marks(block: Block, name: str) -> Marks | None:
    """Return the marks for a block that declares `sensitive = true` or `ephemeral = true`, or None if it
    declares neither.
    """
    marks = Marks(
        *(
            Cause(CauseKind.MARKED, f"{name} is declared {mark}", block.attributes[mark].place, name=name)
            if block.literal(mark) in (True, "true")
            else None
            for mark in Marks._fields
        )
    )
    return marks if any(marks) else None


def declaration(module: Module, address: Address) -> Declaration | None:
    """Return what a `variable` block declares, such as its type and `nullable`, or None if there is no such
    variable.
    """
    return _declaration(module.shared_scope, address)


@memoised
def _declaration(shared: Scope, address: Address) -> Declaration | None:
    block = shared.module.block(address)
    if block is None:
        return None
    nullable = block.literal("nullable") not in (False, "false")
    constraint = declared_constraint(shared, block)
    type_ = constraint.type.without_optional() if constraint else ANY
    return Declaration(block, constraint, type_, nullable, declared_marks(block, str(address)))


@memoised_value
def variable_value(scope: Scope, address: Address) -> Value:
    """Return a variable's value in one module instance: what it is given, or else its default, converted to its
    type.
    """
    declared = declaration(scope.module, address)
    if declared is None or declared.constraint is None:
        return undeclared(address)
    block, constraint, type_ = declared.block, declared.constraint, declared.type
    if scope.plan.is_validation:
        return unknown(type_, instances.VALIDATION).marked(declared.marks)
    given, step = _given(scope, address, constraint)
    default = block.attributes.get("default")
    if given is None and default is None:
        kind = CauseKind.FAILED if scope.parent else CauseKind.UNSET_VARIABLE
        cause = Cause(kind, str(address), block.header_place, subject=scope.address_of(address))
        unset = opaque(type_, cause, UNREFINED if declared.nullable else NOT_NULL).marked(declared.marks)
        if scope.parent and scope.plan.is_symbolic:
            return made_from(unset, str(scope.address_of(address)))
        return _after_a_new_default(scope, address, constraint, unset)
    try:
        value = accepted_value(scope, declared, given)
    except EvalError as error:
        message = f"{address} has an unsuitable value: {error}"
        value = opaque(type_, Cause(CauseKind.FAILED, message, block.header_place, error=error.bare()))
    if scope.parent and scope.plan.is_symbolic:
        written = [block.attributes[name].text for name in ("type", "default", "nullable") if name in block.attributes]
        value = made_from(value, written, given or NULL)
    elif not value.wholly_known:
        value = _after_a_new_default(scope, address, constraint, value)
    if step and value.flags:
        scope.memo.spend(value.size // _PARTS_PER_STEP**2)
    return (traced(value, step) if step else value).marked(declared.marks)


def _after_a_new_default(scope: Scope, address: Address, constraint: Constraint, value: Value) -> Value:
    """Give a root variable that tfkeys lacks a new symbol, if an `optional()` default in its type has changed.

    The variable is taken to be given what it was given before, but that may leave out the attribute with the default.
    """
    prior = scope.plan.prior if scope.parent is None else None
    earlier = prior and prior.constraint_of(address)
    if earlier and constraint.changes_a_default_of(earlier):
        return made_from(value, (str(address), "with another default"))
    return value


def accepted_value(
    scope: Scope, declared: Declaration, given: Value | None, rejected: list[EvalError] | None = None
) -> Value:
    """Convert the value given to a variable to its type, using the default where Terraform would.

    Raises EvalError if the variable cannot accept the value.
    """
    constraint, default = declared.constraint or Constraint(ANY), declared.block.attributes.get("default")

    def prepared(case: Value | None) -> Value:
        if default and (case is None or (case.is_null and not declared.nullable)):
            case = evaluate(scope, default)
        assert case is not None
        if case.is_null and not declared.nullable:
            raise EvalError(ErrorKind.NULL_VALUE, "it has nullable = false, and no default to use", subject=case)
        if case.size < _LARGE_VALUE or constraint.type == ANY:
            return constraint.apply(case)
        shared = scope.module.shared_scope
        return _converted(shared, variable_address(declared.block.labels[0]), case)

    return for_each_case(prepared, given, monotonic=True, rejected=rejected) if given else prepared(None)


@memoised
def _converted(shared: Scope, address: Address, value: Value) -> Value:
    """Convert a large value to a variable's type.

    This is cached, because many instances of a module often get the same map.
    """
    declared = _declaration(shared, address)
    shared.memo.spend(value.size // _PARTS_PER_STEP)
    return declared.constraint.apply(value) if declared and declared.constraint else value


def given_value(scope: Scope, address: Address) -> Value | None:
    """Return the value that the module call or the root's inputs give a variable, before conversion.

    None if they give none.
    """
    declared = declaration(scope.module, address)
    return _given(scope, address, declared.constraint)[0] if declared and declared.constraint else None


def _given(scope: Scope, address: Address, constraint: Constraint) -> tuple[Value | None, Cause | None]:
    name = address.name
    if scope.parent is None:
        return _root_input(scope, address, constraint), None
    call = scope.module.call
    argument = scope.module.argument(name)
    if argument is None:
        return None, None
    value = instances.attribute_outcome(scope.parent, call, scope.key, argument).value
    # A plain value has no cases to narrow, and nothing to trace.
    if not value.flags:
        return value, None
    value = instances.given_instance(scope.parent, call, scope.key, value)
    return value, Cause(
        CauseKind.ARGUMENT, f"it is passed to {call} as {name}", argument.name_place, subject=scope.address_of(address)
    )


def _root_input(scope: Scope, address: Address, constraint: Constraint) -> Value | None:
    given = scope.plan.inputs.get(address.name)
    if isinstance(given, str):
        block = scope.module.block(address)
        # On the command line, only a variable with a declared complex type takes HCL.
        if constraint.type.kind in PRIMITIVES or not (block and "type" in block.attributes):
            return string(given)
        given = Attribute(address.name, Anchor("", 0), 0, 0, given.strip())
    return evaluate(scope, given) if isinstance(given, Attribute) else given
