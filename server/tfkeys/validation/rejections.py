"""Finds what Terraform rejects as it evaluates one definition: failing expressions, false conditions and unfit
values.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from tfkeys.config.addresses import RESOURCE_KINDS, Address, AddressKind, Key
from tfkeys.engines import Behaviour
from tfkeys.evaluation.arguments import Argument, Role, arguments_of
from tfkeys.evaluation.expressions.all_errors import all_errors
from tfkeys.evaluation.expressions.constructors import as_condition
from tfkeys.evaluation.expressions.evaluator import Bindings, Evaluator
from tfkeys.evaluation.instances import bindings_of, expansion
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.reuse import ScopeNames
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place
from tfkeys.validation.called_elsewhere import may_be_called_elsewhere
from tfkeys.validation.ephemeral import STORING_KINDS, may_have_ephemeral_values, misplaced_ephemeral_values
from tfkeys.validation.infallible import may_fail
from tfkeys.validation.language.table import PROVIDER_INSTANCES
from tfkeys.validation.schemas.values import demands_on, refused_arguments
from tfkeys.validation.wiring.imports import import_errors
from tfkeys.validation.wiring.providers import missing_provider_instances
from tfkeys.values.cases import for_each_case, leaves
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.marks import deep_marks
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import PRIMITIVES
from tfkeys.values.unresolved import first_with
from tfkeys.values.value import HAS_MARKS, HAS_UNKNOWN, TRUE, Value

_CONDITION_KINDS = {"validation": ErrorKind.FAILED_VALIDATION, "assert": ErrorKind.FAILED_CHECK}


class Rejection(NamedTuple):
    """An error, before it is given the module instance and the address that it belongs to."""

    attribute: Attribute
    error: EvalError
    key: Key = None
    bindings: Bindings | None = None
    conditional_on: Cause | None = None
    # See `PlanError`.
    cause: Cause | None = None
    is_hidden: bool = False

    @property
    def place(self) -> Place:
        return self.error.place or self.attribute.value_place


class _Stage(IntEnum):
    """The order in which Terraform works through one instance. It stops after the first stage that fails."""

    PRECONDITIONS = auto()
    CONFIGURATION = auto()
    POSTCONDITIONS = auto()
    APPLY = auto()


def rejections_of(scope: Scope, address: Address) -> list[Rejection]:
    """Evaluate every instance of a block or local, and return the errors that Terraform would report for them."""
    expanded = expansion(scope, address)
    # Validation looks at every expression of a block, whatever fails, but takes an output just as the plan does.
    is_planned = not scope.plan.is_validation or address.kind is AddressKind.OUTPUT
    found = []
    if expanded.attribute:
        found += [
            Rejection(expanded.attribute, error, conditional_on=error.conditional_on) for error in expanded.errors
        ]
    # An edit often concerns only some of the instances, so each has its own result in the memo.
    of_instance = _of_one_among_many if len(expanded.instances) > 1 else _of_instance
    for key, instance in expanded.instances.items():
        staged = list(of_instance(scope, address, key, is_planned))
        if not staged:
            continue
        last = min((stage for stage, rejection in staged if not rejection.conditional_on), default=_Stage.APPLY)
        for stage, original in staged:
            is_hidden = is_planned and (stage > last or stage is _Stage.APPLY)
            condition = original.conditional_on or instance.conditional_on
            found.append(original._replace(key=key, conditional_on=condition, is_hidden=is_hidden))
    return found


@memoised
def _of_one_among_many(
    scope: Scope, address: Address, key: Key, is_planned: bool
) -> tuple[tuple[_Stage, Rejection], ...]:
    return tuple(_of_instance(scope, address, key, is_planned))


def _of_instance(scope: Scope, address: Address, key: Key, is_planned: bool) -> Iterator[tuple[_Stage, Rejection]]:
    # These can be rejected for a value that they do have.
    needs_values = scope.parent is None and address.kind in (AddressKind.OUTPUT, AddressKind.IMPORT)
    may_leak = address.kind in STORING_KINDS and may_have_ephemeral_values(scope.module)
    has_schema = address.kind in RESOURCE_KINDS or address.kind is AddressKind.PROVIDER
    engine, demanded = scope.plan.engine, demands_on(scope.module, address).arguments if has_schema else {}

    def wanted(attribute: Attribute) -> bool:
        return needs_values or may_leak or attribute in demanded or may_fail(engine, attribute)

    arguments = list(arguments_of(scope, address, key, wanted))
    if has_schema:
        for argument, error in refused_arguments(scope, address, key, arguments):
            yield (
                _stage(argument),
                Rejection(argument.attribute, error, key, argument.bindings, argument.conditional_on),
            )
    if may_leak:
        for argument, error, cause in misplaced_ephemeral_values(scope, address, arguments):
            yield _stage(argument), Rejection(argument.attribute, error, key, None, argument.conditional_on, cause)
    for attribute, error in _wiring_errors(scope, address, key, arguments):
        yield _Stage.CONFIGURATION, Rejection(attribute, error, key, bindings_of(scope, address, key))
    may_be_unfit = needs_values or address.kind is AddressKind.IMPORT
    for argument in arguments:
        if not (argument.errors or may_be_unfit or argument.role is Role.CONDITION):
            continue
        errors = _with_all_errors(scope, argument) if argument.errors else ()
        if is_planned and argument.role is Role.CONDITION and argument.path[-1] == "condition":
            message = next(
                (sibling.value for sibling in arguments if sibling.path == (*argument.path[:-1], "error_message")), None
            )
            kind = _CONDITION_KINDS.get(str(argument.path[-3]), ErrorKind.FAILED_CONDITION)
            errors = (*errors, *condition_errors(kind, argument.value, message))
        if is_planned and argument.path[-1:] == ("error_message",) and _always_has_its_message_read(address, argument):
            errors = (*errors, *_not_a_message(argument.value))
        for error in errors:
            condition = error.conditional_on or argument.conditional_on
            yield _stage(argument), Rejection(argument.attribute, error, key, argument.bindings, condition)
        if is_planned and argument.value.flags and (rejection := _unfit_for_its_block(scope, address, argument)):
            yield _Stage.CONFIGURATION, rejection


def _wiring_errors(
    scope: Scope, address: Address, key: Key, arguments: Sequence[Argument]
) -> Iterable[tuple[Attribute, EvalError]]:
    if address.kind is AddressKind.IMPORT:
        return import_errors(scope, address, key, arguments)
    chooses_providers = address.kind in RESOURCE_KINDS or address.kind is AddressKind.MODULE
    if chooses_providers and PROVIDER_INSTANCES.includes(scope.plan.engine) and not scope.plan.is_validation:
        return missing_provider_instances(scope, address, key)
    return ()


def _with_all_errors(scope: Scope, argument: Argument) -> Sequence[EvalError]:
    *possible, last = argument.errors
    if last.conditional_on or last.place is None:
        return argument.errors
    evaluator = Evaluator(ScopeNames(scope), argument.attribute, argument.bindings)
    try:
        return [*possible, *(all_errors(evaluator, argument.attribute.tree) or [last])]
    except (LimitError, RecursionError):
        return argument.errors


def _stage(argument: Argument) -> _Stage:
    if argument.role is Role.PROVISIONER:
        return _Stage.APPLY
    if argument.role is not Role.CONDITION:
        return _Stage.CONFIGURATION
    return _Stage.PRECONDITIONS if "precondition" in argument.path else _Stage.POSTCONDITIONS


def condition_errors(kind: ErrorKind, condition: Value, message: Value | None) -> list[EvalError]:
    """Return the errors of a `condition` that is false or may be.

    Each is of this `kind`, and carries the `error_message`.
    """

    def check(case: Value) -> Value:
        if as_condition(case).data is False:
            raise EvalError(kind, "the condition is false", subject=message)
        return TRUE

    errors: list[EvalError] = []
    try:
        for_each_case(check, condition, rejected=errors)
    except EvalError as error:
        errors.append(error)
    return [error.bare() for error in errors]


def _always_has_its_message_read(address: Address, argument: Argument) -> bool:
    """Return whether Terraform evaluates this `error_message` even when the condition is true, as it does
    except in variables.
    """
    return argument.role is Role.CONDITION and address.kind is not AddressKind.VARIABLE


def _not_a_message(value: Value) -> list[EvalError]:
    if value.kind in (*PRIMITIVES, "any"):
        return []
    return [EvalError(ErrorKind.WRONG_TYPE, "an error_message must be a string", subject=value)]


def _unfit_for_its_block(scope: Scope, address: Address, argument: Argument) -> Rejection | None:
    value = argument.value
    if address.kind is AddressKind.IMPORT and argument.path in (("id",), ("identity",)):
        if found := first_with(HAS_UNKNOWN, [value]):
            error = EvalError(ErrorKind.UNKNOWN_IMPORT_ID, "it is not known until apply")
            return Rejection(argument.attribute, error, cause=found.data.cause)
    elif address.kind is AddressKind.OUTPUT and scope.parent is None and argument.path == ("value",):
        return _exposed_secret(scope, address, argument)
    return None


def _exposed_secret(scope: Scope, address: Address, argument: Argument) -> Rejection | None:
    block, value = scope.module.declared_block(address), argument.value
    is_plain = "sensitive" not in block.attributes or block.literal("sensitive") in (False, "false")
    if not (is_plain and scope.plan.engine.has(Behaviour.ROOT_OUTPUTS_DECLARE_SECRETS)):
        return None
    marks = [deep_marks(case) if case.flags & HAS_MARKS else None for case in leaves(value)]
    causes = [mark.sensitive for mark in marks if mark and mark.sensitive]
    if not causes:
        return None
    error = EvalError(ErrorKind.SENSITIVE_OUTPUT, "it holds a sensitive value", block.header_place)
    condition = value.data.cause if len(causes) < len(marks) else _may_be_a_child_module(scope)
    return Rejection(argument.attribute, error, conditional_on=condition, cause=causes[0])


def _may_be_a_child_module(root: Scope) -> Cause | None:
    """Return a reason for doubt if this root may really be a called module, whose outputs need not be declared
    sensitive.
    """
    return Cause(CauseKind.ASSUMED, "whether this module is a root") if may_be_called_elsewhere(root) else None
