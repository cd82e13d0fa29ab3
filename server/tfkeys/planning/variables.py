"""Input variables: their declarations, and their values from callers, var files and defaults."""

from __future__ import annotations

from typing import NamedTuple

from tfkeys.planning import instances, names
from tfkeys.planning.expressions.constraints import Constraint, parse_constraint
from tfkeys.planning.expressions.evaluator import Evaluator
from tfkeys.planning.memo import memoised
from tfkeys.planning.scopes import Module, Scope
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Anchor
from tfkeys.values.cases import for_each_case
from tfkeys.values.errors import EvalError, LimitError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, PRIMITIVES
from tfkeys.values.unresolved import traced
from tfkeys.values.value import NOT_NULL, UNREFINED, Marks, Value, opaque, string, unknown


class Declaration(NamedTuple):
    block: Block
    # None where the type does not parse.
    constraint: Constraint | None
    nullable: bool
    marks: Marks | None


def declared_constraint(scope: Scope, block: Block) -> Constraint | None:
    attribute = block.attributes.get("type")
    if attribute is None:
        return Constraint(ANY)
    try:
        return parse_constraint(attribute.tree, Evaluator(names.ScopeNames(scope), attribute, {}).run)
    except (EvalError, LimitError):
        return None


def declared_marks(block: Block, address: str) -> Marks | None:
    marks = Marks(
        *(
            Cause(CauseKind.MARKED, f"{address} is declared {mark}", block.attributes[mark].place, subject=address)
            if block.literal(mark) in (True, "true")
            else None
            for mark in Marks._fields
        )
    )
    return marks if any(marks) else None


def declaration(module: Module, address: str) -> Declaration | None:
    return _declaration(module.plan.sources.validation(module.folder, module.plan.engine), address)


@memoised
def _declaration(shared: Scope, address: str) -> Declaration | None:
    block = shared.module.block(address)
    if block is None:
        return None
    nullable = block.literal("nullable") not in (False, "false")
    return Declaration(block, declared_constraint(shared, block), nullable, declared_marks(block, address))


@memoised
def variable_value(scope: Scope, address: str) -> Value:
    declared = declaration(scope.module, address)
    if declared is None or declared.constraint is None:
        return names.undefined(address)
    block, constraint = declared.block, declared.constraint
    type_ = constraint.type.without_optional()
    if scope.plan.validating:
        return unknown(type_, instances.VALIDATION).marked(declared.marks)
    given, step = _given(scope, address, constraint)
    default = block.attributes.get("default")
    if given is None and default is None:
        kind = CauseKind.FAILED if scope.parent else CauseKind.UNSET_VARIABLE
        cause = Cause(kind, address, block.header_place, subject=address)
        return opaque(type_, cause, UNREFINED if declared.nullable else NOT_NULL).marked(declared.marks)

    def prepared(case: Value | None) -> Value:
        if default and (case is None or (case.is_null and not declared.nullable)):
            return constraint.apply(names.evaluate(scope, default))
        assert case is not None
        return constraint.apply(case)

    try:
        value = for_each_case(prepared, given, monotonic=True) if given else prepared(None)
    except EvalError as error:
        value = opaque(
            type_, Cause(CauseKind.FAILED, f"{address} has an unsuitable value: {error}", block.header_place)
        )
    return (traced(value, step) if step else value).marked(declared.marks)


def _given(scope: Scope, address: str, constraint: Constraint) -> tuple[Value | None, Cause | None]:
    name = address.removeprefix("var.")
    if scope.parent is None:
        return _root_input(scope, name, constraint), None
    call = scope.module.call
    argument = _argument(scope.parent.module, call, name)
    if argument is None:
        return None, None
    value = names.evaluate(scope.parent, argument, instances.bindings_of(scope.parent, call, scope.key))
    value = instances.given_instance(scope.parent, call, scope.key, value)
    return value, Cause(
        CauseKind.ARGUMENT, f"it is passed to {call} as {name}", argument.name_place, subject=scope.prefix + address
    )


@memoised
def _argument(module: Module, call: str, name: str) -> Attribute | None:
    block = module.block(call)
    return block.attributes.get(name) if block else None


def _root_input(scope: Scope, name: str, constraint: Constraint) -> Value | None:
    given: Attribute | Value | str | None = scope.plan.inputs.get(name)
    if isinstance(given, str):
        block = scope.module.block(f"var.{name}")
        # On the command line, only a variable with a declared complex type takes HCL.
        if constraint.type.kind in PRIMITIVES or not (block and "type" in block.attributes):
            return string(given)
        given = Attribute(name, Anchor("", 0), 0, 0, given.strip())
    return names.evaluate(scope, given) if isinstance(given, Attribute) else given
