"""Checks that each `import` block names a declared resource, an instance that exists, and an id."""

from collections.abc import Iterator, Sequence

from tfkeys.config.addresses import STAND_IN, Address, AddressKind, InstanceAddress, Key, address_in, call_address
from tfkeys.engines import TERRAFORM, Engine
from tfkeys.evaluation.arguments import Argument
from tfkeys.evaluation.graph import import_target
from tfkeys.evaluation.imports import imported_by
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Module, Scope, called_module
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Place
from tfkeys.validation.language.blocks import missing_from
from tfkeys.validation.language.static_references import provider_reference, written_address
from tfkeys.validation.language.table import IMPORTS_CHECK_INSTANCES, IMPORTS_CHECK_THEIR_TARGET, IMPORTS_IN_MODULES
from tfkeys.validation.violation import Violation, type_place
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.types import PRIMITIVES
from tfkeys.values.value import Value

_KIND = ErrorKind.INVALID_IMPORT
_NO_TARGET = "Configuration for import target does not exist"


@memoised
def import_violations(module: Module, engine: Engine) -> tuple[Violation, ...]:
    """Return the mistakes in a module's `import` blocks."""
    found = []
    first: dict[InstanceAddress, Place] = {}
    for block in map(module.declared_block, module.definitions.imports):
        if module.parent and not IMPORTS_IN_MODULES.includes(engine):
            message = missing_from(engine, IMPORTS_IN_MODULES, "`import` blocks outside the root module")
            found.append(
                Violation(type_place(block), message, "Invalid import configuration", _KIND, unknown_part=block.place)
            )
        elif (to := block.attributes.get("to")) and (target := written_address(to.tree)):
            found += _target_violations(module, block, to, target, engine)
            instance = address_in(to.tree)
            if instance and first.setdefault(instance, block.header_place) != block.header_place:
                message = f"Another `import` block imports to `{instance}` too. Remove one of the two."
                related = first[instance], "the first one is here"
                found.append(
                    Violation(to.value_place, message, "Duplicate import configuration", _KIND, related=related)
                )
    return tuple(found)


def _target_violations(
    module: Module, block: Block, to: Attribute, target: InstanceAddress, engine: Engine
) -> Iterator[Violation]:
    if target.block.kind is not AddressKind.RESOURCE:
        if target.block.kind is not AddressKind.MODULE and IMPORTS_CHECK_INSTANCES.includes(engine):
            message = "Only a managed resource can be imported. A data source is read anew in every plan."
            yield Violation(to.value_place, message, "Invalid import address", _KIND)
        return
    owner = module
    for step in target.module:
        if owner.block(call_address(step.name)) is None:
            if IMPORTS_CHECK_THEIR_TARGET.includes(engine) and owner.definitions.is_complete:
                yield _no_target(module, owner, to, call_address(step.name))
            return
        child = called_module(owner, call_address(step.name))
        if not isinstance(child, Module):
            return
        owner = child
    resource, provider = owner.block(target.block), block.attributes.get("provider")
    if resource is None and owner.definitions.is_complete:
        yield _no_target(module, owner, to, target.block)
    elif resource and provider:
        own = resource.attributes.get("provider") if owner is module else None
        if own is None or str(provider_reference(own.tree)) != str(provider_reference(provider.tree)):
            message = (
                "The `provider` of an `import` block must be the one that its resource names. "
                "Remove it here: the import uses the resource's provider."
            )
            yield Violation(provider.place, message, "Invalid import provider argument", _KIND)


def _no_target(module: Module, owner: Module, to: Attribute, missing: Address) -> Violation:
    where = "this module" if owner is module else f"`{owner.call}`"
    message = f"This imports to `{missing}`, which {where} does not declare."
    if owner.parent is None and missing.kind is AddressKind.RESOURCE:
        message += " Add the resource, or have `plan -generate-config-out=FILE` write it."
    violation = Violation(to.value_place, message, _NO_TARGET, _KIND, is_about_absence=owner is module)
    declared = map(str, owner.definitions.of_kind(missing.kind))
    spelling = to.text.replace(str(missing), "{}") if to.text.count(str(missing)) == 1 else ""
    return violation.suggesting(str(missing), declared, spelling)._replace(called=None if owner is module else owner)


def import_errors(
    scope: Scope, address: Address, key: Key, arguments: Sequence[Argument]
) -> Iterator[tuple[Attribute, EvalError]]:
    """Yield the errors in one instance of an `import` block: an empty `id`, or a target instance that does not
    exist.
    """
    engine, block = scope.plan.engine, scope.module.declared_block(address)
    if not IMPORTS_CHECK_INSTANCES.includes(engine):
        return
    for argument in arguments:
        if argument.path == ("id",) and not _may_be_an_id(argument.value, engine):
            message = "the `id` of an import must be a string that is not empty"
            yield argument.attribute, _error(message, "Invalid import id argument")
    instance = imported_by(scope, address, key) if import_target(block) and not scope.plan.is_validation else None
    if instance and (lacking := _block_without_the_instance(scope.plan.root, instance)):
        message = f"`{lacking}` does not have the instance that this block imports to"
        yield block.attributes["to"], _error(message, _NO_TARGET)


def _may_be_an_id(value: Value, engine: Engine) -> bool:
    if value.unresolved:
        return True
    # OpenTofu leaves an empty id to the provider.
    return value.kind in PRIMITIVES and not value.is_null and (value.data != "" or engine.product != TERRAFORM)


def _error(message: str, error_name: str) -> EvalError:
    error = EvalError(_KIND, message)
    error.error_name = error_name
    return error


def _block_without_the_instance(root: Scope, instance: InstanceAddress) -> Address | None:
    """Return the module call or resource in an address that certainly has no instance with the key given there,
    or None.
    """
    scope = root
    for block, key in (
        *((call_address(step.name), step.key) for step in instance.module),
        (instance.block, instance.key),
    ):
        if scope.module.block(block) is None:
            return None
        keys = expansion(scope, block).instances
        if key not in keys:
            return None if STAND_IN in keys else block
        child = called_module(scope.module, block) if block.kind is AddressKind.MODULE else None
        if not isinstance(child, Module):
            return None
        scope = scope.child(child, key)
    return None
