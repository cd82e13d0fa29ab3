"""Collects the errors that Terraform would report for a plan."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import TYPED_KINDS, Address, AddressKind, InstanceAddress, Key
from tfkeys.evaluation.deployed import pending
from tfkeys.evaluation.expressions.evaluator import Bindings
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import all_modules, output_value, scopes_of, some_scopes_of
from tfkeys.evaluation.scopes import Module, PlanContext, Scope, is_downloaded
from tfkeys.evaluation.variables import declaration, variable_value
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place
from tfkeys.validation.cycles import cycles_in
from tfkeys.validation.infallible import may_fail
from tfkeys.validation.missing_files import as_error_if_never_written
from tfkeys.validation.provider_checks import unknown_configuration, users_of
from tfkeys.validation.reference_checks import reached_references, reference_rejections, rejections_in_duplicate_locals
from tfkeys.validation.rejections import Rejection, rejections_of
from tfkeys.validation.scopes import validation_scope
from tfkeys.validation.sites import Site, survey
from tfkeys.validation.variable_checks import (
    argument_rejections,
    default_rejections,
    given_place,
    type_rejections,
    validation_rejections,
)
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.provenance import Cause
from tfkeys.values.types import ANY


class PlanError(NamedTuple):
    """One error that Terraform would report, with the module instance, block and attribute where it occurs."""

    kind: ErrorKind
    scope: Scope
    address: Address
    key: Key
    # The attribute that fails, and the node in it that does.
    attribute: Attribute
    place: Place
    # What is wrong, where the kind alone does not say.
    detail: str = ""
    # Where the offending value comes from.
    cause: Cause | None = None
    # The opaque input that decides whether it fails. None if it fails whatever the values that tfkeys lacks.
    conditional_on: Cause | None = None
    # Whether validation rejects it, before anything is planned.
    in_validation: bool = False
    # For an error of a `for_each`, a `count` or an `enabled`.
    site: Site | None = None
    # For an error of an expression: what the evaluator raised, and what `each` and the like held.
    raised: EvalError | None = None
    bindings: Bindings | None = None
    # True if a plan would not say so: a failed precondition comes first, say, or only an apply evaluates it.
    is_hidden: bool = False

    @property
    def block(self) -> InstanceAddress:
        """Return the full address of the block that has the error, without instance keys."""
        return self.scope.module.address_of(self.address)


@memoised
def site_errors(plan: PlanContext) -> tuple[PlanError, ...]:
    """Return every `for_each`, `count` and `enabled` error of a plan: for each module, validation's and then
    the plan's.
    """
    found = []
    for entry in survey(plan):
        # Validation has one scope for a module, whatever its instances, so the first of them stands in.
        found += [_of_site(site._replace(scope=some_scopes_of(entry.module)[0]), True) for site in entry.validated]
        found += [_of_site(site, False) for site in entry.planned if site.verdict.fault]
    return tuple(found)


def _of_site(site: Site, in_validation: bool) -> PlanError:
    fault = site.verdict.fault
    assert fault is not None
    return PlanError(
        fault.kind,
        site.scope,
        site.address,
        site.key,
        site.attribute,
        site.attribute.value_place,
        fault.detail,
        fault.cause,
        site.verdict.conditional_on or site.conditional_on,
        in_validation,
        site,
    )


@memoised
def value_errors(plan: PlanContext) -> tuple[PlanError, ...]:
    """Return all the errors of a plan other than those of `for_each` and `count`, from every definition of
    every module.
    """
    return tuple([error for module in all_modules(plan.root.module) for error in value_errors_in(module)])


def instance_errors(module: Module) -> Iterator[PlanError]:
    """Yield the errors that planning finds in each instance of a module, evaluating only as far as the caller
    iterates.
    """
    addresses = _fallible_definitions(module) if is_downloaded(module) else module.definitions.addresses
    for scope, condition in scopes_of(module):
        for address in addresses:
            for error in _planning_errors(scope, address):
                yield error._replace(conditional_on=error.conditional_on or condition)


@memoised
def value_errors_in(module: Module) -> tuple[PlanError, ...]:
    """Return one module's errors other than those of `for_each` and `count`, from both planning and validation."""
    found = list(instance_errors(module))
    # A published module has passed validation, and reading the parts that no instance reaches is slow.
    if is_downloaded(module):
        return tuple(found)
    scopes, scope = scopes_of(module), some_scopes_of(module)[0]
    # Validation knows less than the plan does, so it has next to nothing to add where the plan is clean.
    clean = (
        None
        if any(not error.conditional_on for error in found)
        else next((instance for instance, condition in scopes if not condition), None)
    )
    for address in module.definitions.addresses:
        found += _reference_errors(scope, address)
        if clean is None or not _is_planned_in_full(clean, address):
            found += _validation_errors(scope, address)
    return (*found, *(_placed(scope, address, rejection, True) for address, rejection in cycles_in(module)))


@memoised
def _fallible_definitions(module: Module) -> tuple[Address, ...]:
    """Return the definitions of a downloaded module that could fail. Most of its variables and outputs cannot."""
    call, shared = module.call_block, module.shared_scope
    given = call.attributes if call else ()
    return tuple(
        [address for address, only_if_given in _ways_to_fail(shared) if not only_if_given or address.name in given]
    )


@memoised
def _ways_to_fail(shared: Scope) -> tuple[tuple[Address, bool], ...]:
    """Return each definition that could fail, with True if it is a variable that fails only when the caller sets it."""
    found = []
    for address in shared.module.definitions.addresses:
        block = shared.module.block(address) if address.kind in (AddressKind.VARIABLE, AddressKind.OUTPUT) else None
        if block is None or block.blocks:
            found.append((address, False))
        elif address.kind is AddressKind.VARIABLE:
            declared_type = block.attributes.get("type")
            if "nullable" in block.attributes or (declared_type and declared_type.text != "any"):
                found.append((address, True))
        elif "type" in block.attributes or (
            (value := block.attributes.get("value")) and may_fail(shared.plan.engine, value)
        ):
            found.append((address, False))
    return tuple(found)


def _is_planned_in_full(scope: Scope, address: Address) -> bool:
    if address.kind is AddressKind.VARIABLE:
        return scope.parent is None or not _only_validation_may_refuse(scope, address)
    if address.kind in (AddressKind.LOCAL, AddressKind.OUTPUT):
        return True
    instances = expansion(scope, address).instances
    # In a plan, the provider does not see a read that is deferred.
    if address.kind is AddressKind.DATA and any(pending.deferral(scope, address, key) for key in instances):
        return False
    has_instance = any(not instance.conditional_on for instance in instances.values())
    return has_instance and address.kind is not AddressKind.ACTION and not _planning_errors(scope, address)


# Without the cache, each edit to a variable's value would have all the errors of its module collected again.
@memoised
def _only_validation_may_refuse(scope: Scope, variable: Address) -> bool:
    """Return whether `terraform validate` might reject a variable's argument where the plan shows no type error.

    Validation may know the type of an argument that fails in the plan, and not that of an element which `any` must
    match.
    """
    declared = declaration(scope.module, variable)
    if declared is None or declared.constraint is None:
        return False
    type_ = declared.constraint.type
    return variable_value(scope, variable).is_opaque or (type_ != ANY and type_.has_any)


def block_errors(scope: Scope, address: Address) -> tuple[PlanError, ...]:
    """Return the errors of one block or local, for all its instances in one module instance.

    Cycles are not included.
    """
    planning = _planning_errors(scope, address)
    if is_downloaded(scope.module):
        return planning
    return (*planning, *_reference_errors(scope, address), *_validation_errors(scope, address))


@memoised
def _planning_errors(scope: Scope, address: Address) -> tuple[PlanError, ...]:
    is_bare_variable = address.kind is AddressKind.VARIABLE and not scope.module.declared_block(address).blocks
    found = (
        []
        if is_bare_variable
        else [as_error_if_never_written(scope, rejection) for rejection in rejections_of(scope, address)]
    )
    if address.kind in TYPED_KINDS and not is_downloaded(scope.module):
        found += reached_references(scope, address)
    if address.kind is AddressKind.VARIABLE:
        found += type_rejections(scope, address)
    elif address.kind is AddressKind.OUTPUT:
        found += _unsuitable_output(scope, address)
    elif address.kind is AddressKind.PROVIDER:
        found += unknown_configuration(scope, address)
    return tuple([_placed(scope, address, rejection, False) for rejection in found])


def _reference_errors(scope: Scope, address: Address) -> list[PlanError]:
    module = scope.module
    found = reference_rejections(module.shared_scope, address)
    if address.kind is AddressKind.MODULE:
        found += argument_rejections(module, address)
    elif address.kind is AddressKind.VARIABLE:
        found += default_rejections(module.shared_scope, address)
    elif address.kind is AddressKind.LOCAL:
        found += rejections_in_duplicate_locals(module.shared_scope).get(address, ())
    return [_placed(scope, address, rejection, not rejection.conditional_on) for rejection in found]


@memoised
def _validation_errors(scope: Scope, address: Address) -> tuple[PlanError, ...]:
    module = scope.module
    # Every module is validated as a root, but only a real root must declare its secrets.
    skipped = ErrorKind.SENSITIVE_OUTPUT if module.parent else None
    found = [
        rejection for rejection in _validated(validation_scope(module), address) if rejection.error.kind is not skipped
    ]
    if address.kind is AddressKind.VARIABLE:
        found += validation_rejections(scope, address)
    elif address.kind in TYPED_KINDS:
        found += reached_references(validation_scope(module), address)
    return tuple([_placed(scope, address, rejection, True) for rejection in found if not rejection.conditional_on])


@memoised
def _validated(validation: Scope, address: Address) -> tuple[Rejection, ...]:
    return tuple(rejections_of(validation, address))


def _unsuitable_output(scope: Scope, address: Address) -> Iterator[Rejection]:
    block = scope.module.declared_block(address)
    if "type" in block.attributes and (returned := block.attributes.get("value")):
        value = output_value(scope, address)
        cause: Cause | None = value.data.cause if value.is_opaque else None
        if cause and cause.error and cause.place == block.header_place:
            yield Rejection(returned, cause.error)


def _placed(scope: Scope, address: Address, rejection: Rejection, in_validation: bool) -> PlanError:
    error = rejection.error
    # Evaluation meets these too, but only the checks of references can place them, and be sure of them.
    is_echo = error.kind in (ErrorKind.UNDECLARED, ErrorKind.CYCLE) and error.place is None
    return PlanError(
        error.kind,
        scope,
        address,
        rejection.key,
        rejection.attribute,
        given_place(scope, address) if error.kind is ErrorKind.FAILED_VALIDATION else rejection.place,
        error.message,
        rejection.cause,
        rejection.conditional_on,
        in_validation,
        raised=error,
        bindings=rejection.bindings,
        is_hidden=rejection.is_hidden or is_echo or _cannot_fail_the_plan(scope.module, address, in_validation),
    )


def _cannot_fail_the_plan(module: Module, address: Address, in_validation: bool) -> bool:
    if address.kind is AddressKind.PROVIDER:
        return not any(users_of(module, address))
    # An action is planned only if something triggers it.
    return address.kind is AddressKind.ACTION and not in_validation
