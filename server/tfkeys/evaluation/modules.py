"""Evaluates module calls: their instances, and the outputs of each."""

from __future__ import annotations

from tfkeys.config.addresses import STAND_IN, Address, AddressKind, Key, output_address
from tfkeys.engines import Behaviour
from tfkeys.evaluation import instances
from tfkeys.evaluation.attributes import undeclared
from tfkeys.evaluation.memo import memoised, memoised_value
from tfkeys.evaluation.scopes import Module, Scope, Unavailable, called_module, child_modules
from tfkeys.evaluation.variables import declared_constraint, declared_marks
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.values.errors import EvalError, LimitError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, Type, list_of, map_of, object_of
from tfkeys.values.unresolved import traced
from tfkeys.values.value import Value, object_value, opaque, unknown

MAX_MODULE_INSTANCES = 20_000


@memoised_value
def module_value(scope: Scope, call: Address, only: str | None) -> Value:
    """Return the value of `module.NAME`: the outputs of each of its instances.

    With `only`, just that output is evaluated, so that two modules can read each other's outputs without a cycle.
    """
    module = called_module(scope.module, call)
    if scope.plan.is_validation:
        return _as_validated(scope, call, module, only)
    if not isinstance(module, Module):
        return opaque(ANY, Cause(CauseKind.NOT_INSTALLED, str(scope.address_of(call))))
    wanted = [output_address(only)] if only else module.definitions.of_kind(AddressKind.OUTPUT)

    def outputs(key: Key) -> Value:
        if _lacks_output(module, only):
            # The step that reads it will fail, and needs only the names that do exist.
            unread = opaque(ANY, Cause(CauseKind.UNSUPPORTED, "an output that is not read"))
            return object_value({address.name: unread for address in module.definitions.of_kind(AddressKind.OUTPUT)})
        child = scope.child(module, key)
        return object_value({address.name: output_value(child, address) for address in wanted})

    return instances.gathered(scope, call, outputs)


def _lacks_output(module: Module, name: str | None) -> bool:
    return name is not None and module.definitions.is_complete and not module.block(output_address(name))


def _as_validated(scope: Scope, call: Address, module: Module | Unavailable, only: str | None) -> Value:
    """Return the value of a module call as `terraform validate` sees it: unknown, but with the names of its outputs.

    It is a list if the call has `count`, and a map if it has `for_each`.
    """
    if isinstance(module, Module) and _lacks_output(module, only):
        only = None
    addresses = module.definitions.of_kind(AddressKind.OUTPUT) if isinstance(module, Module) and not only else ()
    outputs = [only] if only else [address.name for address in addresses]
    types = {name: _declared_type(scope, module, name) for name in outputs}
    type_ = object_of(types) if only or isinstance(module, Module) else ANY
    block = scope.module.block(call)
    kind, _ = (block and instances.repetition(block, scope.plan.engine)) or (None, None)
    if kind in (SiteKind.COUNT, SiteKind.FOR_EACH):
        return unknown(list_of(type_) if kind is SiteKind.COUNT else map_of(type_), instances.VALIDATION)
    if type_ != ANY and scope.plan.engine.has(Behaviour.VALIDATES_RESOURCE_TYPES):
        return object_value({name: unknown(types[name], instances.VALIDATION) for name in outputs})
    return unknown(type_, instances.VALIDATION)


def _declared_type(scope: Scope, module: Module | Unavailable, output: str) -> Type:
    block = module.block(output_address(output)) if isinstance(module, Module) else None
    constraint = block and declared_constraint(scope, block)
    return constraint.type.without_optional() if constraint else ANY


@memoised_value
def output_value(scope: Scope, address: Address) -> Value:
    """Return the value of an `output` block in one module instance, with its declared type and sensitivity applied."""
    block = scope.module.block(address)
    if block is None or "value" not in block.attributes:
        return undeclared(address)
    attribute = block.attributes["value"]
    value = instances.attribute_outcome(scope, address, None, attribute).value
    try:
        if constraint := declared_constraint(scope, block):
            value = constraint.apply(value)
    except EvalError as error:
        message = f"{address} does not have its declared type"
        return opaque(ANY, Cause(CauseKind.FAILED, message, block.header_place, error=error))
    shown = f"{scope.module.call}.{address.name}" if scope.parent else str(address)
    step = Cause(CauseKind.OUTPUT, f"{shown} returns it", attribute.name_place, subject=scope.address_of(address))
    return traced(value, step).marked(declared_marks(block, shown))


@memoised
def scopes_of(module: Module) -> tuple[tuple[Scope, Cause | None], ...]:
    """Return each instance of a module, paired with the missing input that decides whether it exists, or with None."""
    if module.parent is None:
        return ((module.plan.root, None),)
    found = []
    for parent, conditional_on in scopes_of(module.parent):
        for key, instance in instances.expansion(parent, module.call).instances.items():
            found.append((parent.child(module, key), conditional_on or instance.conditional_on))
        if len(found) > MAX_MODULE_INSTANCES:
            raise LimitError(f"a module has more than {MAX_MODULE_INSTANCES:,} instances")
    return tuple(found)


def some_scopes_of(module: Module) -> list[Scope]:
    """Return a module's instances.

    If it has none, as with `count = 0`, return one stand-in, so that it can be evaluated.
    """
    scopes = [scope for scope, _ in scopes_of(module)]
    if scopes or module.parent is None:
        return scopes
    return [some_scopes_of(module.parent)[0].child(module, STAND_IN)]


def all_modules(root: Module) -> list[Module]:
    """Return the module and every module that it calls, directly or not, with callers first."""
    found = [root]
    for module in found:
        found.extend(child_modules(module))
        if len(found) > MAX_MODULE_INSTANCES:
            raise LimitError(f"there are more than {MAX_MODULE_INSTANCES:,} module calls")
    return found
