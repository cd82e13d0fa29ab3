"""What Terraform would reject in a plan, as data."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind, InstanceAddress, Key
from tfkeys.planning.arguments import Role, arguments_of
from tfkeys.planning.expressions.evaluator import Bindings
from tfkeys.planning.instances import expansion
from tfkeys.planning.memo import memoised
from tfkeys.planning.modules import all_modules, output_value, scopes_of, some_scopes_of
from tfkeys.planning.scopes import Module, PlanContext, Scope
from tfkeys.planning.sites import Site, survey
from tfkeys.planning.variables import variable_value
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.provenance import Cause


class PlanError(NamedTuple):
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

    @property
    def block(self) -> InstanceAddress:
        """Without instance keys."""
        return self.scope.module.address_of(self.address)


@memoised
def site_errors(plan: PlanContext) -> tuple[PlanError, ...]:
    """For each module, those of its validation and then those of each of its instances."""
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
    """Those of every expression of every instance."""
    return tuple([error for module in all_modules(plan.root.module) for error in _in_module(module)])


@memoised
def _in_module(module: Module) -> tuple[PlanError, ...]:
    return tuple(
        [
            error._replace(conditional_on=error.conditional_on or condition) if condition else error
            for scope, condition in scopes_of(module)
            for address in module.definitions.addresses
            for error in block_errors(scope, address)
        ]
    )


@memoised
def block_errors(scope: Scope, address: Address) -> tuple[PlanError, ...]:
    """The errors of one definition's expressions, in all its instances."""
    expanded = expansion(scope, address)
    found = list(_of_declared_type(scope, address))
    if expanded.attribute:
        found += [_of_expression(scope, address, None, expanded.attribute, error, {}) for error in expanded.errors]
    for key, instance in expanded.instances.items():
        for argument in arguments_of(scope, address, key):
            errors = argument.errors
            if argument.role is Role.CONDITION and argument.path[-1] == "condition" and argument.value.data is False:
                errors = (EvalError(ErrorKind.FAILED_CONDITION, "the condition is false"),)
            for error in errors:
                failure = _of_expression(scope, address, key, argument.attribute, error, argument.bindings)
                found.append(failure._replace(conditional_on=failure.conditional_on or instance.conditional_on))
    return tuple(found)


def _of_expression(
    scope: Scope, address: Address, key: Key, attribute: Attribute, error: EvalError, bindings: Bindings
) -> PlanError:
    place = error.place or attribute.value_place
    return PlanError(
        error.kind,
        scope,
        address,
        key,
        attribute,
        place,
        error.message,
        None,
        error.conditional_on,
        raised=error,
        bindings=bindings,
    )


def _of_declared_type(scope: Scope, address: Address) -> Iterator[PlanError]:
    """The value of a variable or an output that does not fit its `type`."""
    if address.kind not in (AddressKind.VARIABLE, AddressKind.OUTPUT):
        return
    block = scope.module.declared_block(address)
    if declared := block.attributes.get("type"):
        value = (variable_value if address.kind is AddressKind.VARIABLE else output_value)(scope, address)
        cause: Cause | None = value.data.cause if value.is_opaque else None
        if cause and cause.error and cause.place == block.header_place:
            yield _of_expression(scope, address, None, declared, cause.error, {})
