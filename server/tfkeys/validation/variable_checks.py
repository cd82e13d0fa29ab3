"""Checks that each variable is given a value, and one that it accepts."""

from __future__ import annotations

from collections.abc import Iterator

from tfkeys.config.addresses import Address, variable_address
from tfkeys.evaluation import instances
from tfkeys.evaluation.attributes import evaluate, outcome_of
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Module, Scope, called_module
from tfkeys.evaluation.variables import Declaration, accepted_value, declaration, given_value, variable_value
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place
from tfkeys.validation.language.constants import first_name_or_call
from tfkeys.validation.language.table import FILE
from tfkeys.validation.overrides import is_passed_over
from tfkeys.validation.rejections import Rejection, condition_errors
from tfkeys.validation.scopes import validation_scope
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.types import ANY
from tfkeys.values.value import HAS_OPAQUE, NULL, Value, object_value, string, unknown


def given_attribute(scope: Scope, address: Address) -> Attribute | None:
    """Return the argument of the call, or the line of a var file, that sets a variable."""
    if scope.parent:
        return scope.module.argument(address.name)
    given = scope.plan.inputs.get(address.name)
    return given if isinstance(given, Attribute) and given.anchor.path else None


def given_place(scope: Scope, address: Address) -> Place:
    """Return where Terraform reports a value that a variable refuses."""
    given = given_attribute(scope, address)
    return given.value_place if given else scope.module.declared_block(address).header_place


def type_rejections(scope: Scope, address: Address) -> Iterator[Rejection]:
    """Yield the errors for a variable that is given a value which does not fit its type."""
    if rejection := _not_constant(scope, address):
        yield rejection
    # A value that is refused, in any of its cases, becomes opaque.
    elif variable_value(scope, address).flags & HAS_OPAQUE and (declared := declaration(scope.module, address)):
        given = given_value(scope, address)
        if given is not None:
            yield from _refused(scope, address, declared, given)[1]


@memoised
def default_rejections(shared: Scope, address: Address) -> tuple[Rejection, ...]:
    """Return the error for a default that does not fit its variable.

    Terraform rejects it even if the default is never used.
    """
    declared = declaration(shared.module, address)
    default = declared and declared.block.attributes.get("default")
    if not (declared and default) or (declared.type == ANY and declared.nullable):
        return ()
    try:
        accepted_value(shared, declared, None)
    except EvalError as error:
        error.kind, error.place = ErrorKind.VARIABLE_TYPE, default.value_place
        error.sensitive |= declared.marks is not None
        return (Rejection(default, error.bare()),)
    return ()


def _not_constant(scope: Scope, address: Address) -> Rejection | None:
    """Return the error for a var file's value that has a reference or a function call, usually a string without
    its quotes.
    """
    given = None if scope.parent else given_attribute(scope, address)
    if given is None or not given.anchor.path.endswith(".tfvars"):
        return None
    node = first_name_or_call(given.tree)
    if node is None:
        return None
    what = "call a function" if isinstance(node, nodes.Call) else "refer to a name, and a string needs quotes"
    return Rejection(given, EvalError(ErrorKind.VARIABLE_TYPE, f"a var file cannot {what}", given.value_place))


def _refused(
    scope: Scope, address: Address, declared: Declaration, given: Value | None
) -> tuple[Value | None, list[Rejection]]:
    errors: list[EvalError] = []
    value = None
    try:
        value = accepted_value(scope, declared, given, errors)
    except EvalError as error:
        errors.append(error)
    for failure in errors:
        failure.kind, failure.place = ErrorKind.VARIABLE_TYPE, given_place(scope, address)
        failure.sensitive |= declared.marks is not None
    attribute = given_attribute(scope, address) or next(iter(declared.block.attributes.values()), None)
    if attribute is None:
        return value, []
    return value, [Rejection(attribute, failure.bare(), conditional_on=failure.conditional_on) for failure in errors]


def validation_rejections(scope: Scope, address: Address) -> Iterator[Rejection]:
    """Yield the errors that `terraform validate` finds in a module argument, as far as its value is known
    without any inputs.
    """
    module, given = scope.module, given_attribute(scope, address)
    if module.parent is None or given is None or (declared := declaration(module, address)) is None:
        return
    passed = instances.attribute_outcome(validation_scope(module.parent), module.call, None, given)
    value, refused = _refused(scope, address, declared, passed.value)
    yield from refused
    if value is None or not (validations := declared.block.nested("validation")):
        return
    others = {variable.name: unknown(ANY, instances.VALIDATION) for variable in module.definitions.variables}
    bindings = {"var": object_value({**others, address.name: value.marked(declared.marks)})}
    shared = validation_scope(module)
    for block in validations:
        if (condition := block.attributes.get("condition")) and (text := block.attributes.get("error_message")):
            (result, errors), message = outcome_of(shared, condition, bindings), evaluate(shared, text, bindings)
            for error in (*errors, *condition_errors(ErrorKind.FAILED_VALIDATION, result, message)):
                yield Rejection(condition, error, conditional_on=error.conditional_on)


@memoised
def argument_rejections(module: Module, call: Address) -> tuple[Rejection, ...]:
    """Return the errors for the required arguments that a module call lacks, and for those that the module does
    not declare.
    """
    child, block = called_module(module, call), module.declared_block(call)
    if not (isinstance(child, Module) and module.definitions.is_complete and child.definitions.is_complete):
        return ()
    unset = [variable for variable in child.definitions.variables if variable.name not in block.attributes]
    missing = [variable.name for variable in unset if "default" not in child.declared_block(variable).attributes]
    found = []
    for name, attribute in block.attributes.items():
        if name not in FILE.blocks["module"].arguments and not child.block(variable_address(name)):
            if is_passed_over(module, call, attribute.name_place):
                continue
            choices = object_value({variable.name: NULL for variable in unset})
            error = EvalError(ErrorKind.UNKNOWN_ARGUMENT, "no such variable", attribute.name_place, key=string(name))
            error.subject = choices
            found.append(Rejection(attribute, error))
    # A misspelt argument leaves the real one missing too, which is not worth a second finding.
    meant = {rejection.error.nearest_name() for rejection in found}
    if missing:
        names = object_value(dict.fromkeys([name for name in missing if name not in meant] or missing, NULL))
        error = EvalError(ErrorKind.MISSING_ARGUMENT, "it is required", block.header_place, subject=names)
        found.append(Rejection(block.attributes["source"], error, is_hidden=meant.issuperset(missing)))
    return tuple(found)
