"""Gathers the mistakes in the text of a plan's modules, and settles how certain each one is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import TYPED_KINDS, Address, AddressKind
from tfkeys.config.module import address_of
from tfkeys.engines import NEWEST, NEWEST_DESCRIBED, TOFU, Engine
from tfkeys.evaluation.arguments import arguments_of
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import all_modules
from tfkeys.evaluation.scopes import Module, PlanContext, Scope, is_downloaded
from tfkeys.syntax.outline import Block
from tfkeys.validation.errors import PlanError, value_errors_in
from tfkeys.validation.language.blocks import engine_title, top_level_violations
from tfkeys.validation.language.duplicates import duplicate_violations
from tfkeys.validation.language.function_calls import function_violations, unknown_function
from tfkeys.validation.overrides import PASSED_OVER, is_passed_over
from tfkeys.validation.schemas.bodies import body_violations
from tfkeys.validation.schemas.references import attribute_violations
from tfkeys.validation.scopes import validation_scope
from tfkeys.validation.violation import Violation
from tfkeys.validation.wiring.declarations import misuse_violations, quoted_dependency_violations
from tfkeys.validation.wiring.imports import import_violations
from tfkeys.validation.wiring.providers import provider_violations
from tfkeys.validation.wiring.root_module import root_violations
from tfkeys.validation.wiring.versions import version_violations
from tfkeys.values.errors import ErrorKind

_WITH_A_BODY_SCHEMA = (AddressKind.RESOURCE, AddressKind.DATA, AddressKind.EPHEMERAL, AddressKind.PROVIDER)
_ONLY_IN_TOFU = (
    "OpenTofu accepts this, and nothing in the project says which of the two you run. "
    "To say so, set `engine` in `.tfkeys.toml`."
)


class ModuleViolation(NamedTuple):
    module: Module
    # The definition that has it. None for a block without an address, such as `terraform` or `moved`.
    address: Address | None
    violation: Violation


@memoised
def violations_of(plan: PlanContext) -> tuple[ModuleViolation, ...]:
    """Return the mistakes that `terraform init` and `terraform validate` would find in the text of a plan's modules.

    A downloaded module has passed validation, so only its version constraints are checked.
    """
    root = plan.root.module
    found = [ModuleViolation(module, None, violation) for module, violation in version_violations(root)]
    for module in all_modules(root):
        found += () if is_downloaded(module) else _violations_in(module)
    return tuple(found)


@memoised
def _violations_in(module: Module) -> tuple[ModuleViolation, ...]:
    # Terraform stops at a syntax error, and what is left of a half-typed block would only mislead.
    if not module.definitions.is_complete:
        return ()
    engine = module.plan.engine
    found = [_doubted(entry, PASSED_OVER) if _is_passed_over(entry) else entry for entry in _on_engine(module, engine)]
    if found and engine.version_is_assumed and engine.version >= NEWEST[engine.product]:
        # Nothing keeps the user from a later release, so what that has added is no mistake.
        later = _places(module, Engine(engine.product, max(engine.version, NEWEST_DESCRIBED[engine.product])))
        found = [entry for entry in found if entry.violation.place in later]
    if found and engine.product_is_assumed:
        in_tofu = _places(module, Engine(TOFU, NEWEST_DESCRIBED[TOFU]))
        found = [entry if entry.violation.place in in_tofu else _doubted(entry, _ONLY_IN_TOFU) for entry in found]
    if engine.is_newer_than_known:
        doubt = f"{engine_title(engine)} is newer than the releases that tfkeys knows, and may have added it."
        found = [_doubted(entry, doubt) if entry.violation.unknown_part else entry for entry in found]
    return tuple(found)


def _is_passed_over(entry: ModuleViolation) -> bool:
    module, address, violation = entry
    is_unknown_name = violation.error_name in ("Unsupported argument", "Unsupported block type")
    return is_unknown_name and address is not None and is_passed_over(module, address, violation.place)


def _places(module: Module, engine: Engine) -> set[object]:
    return {entry.violation.place for entry in _on_engine(module, engine)}


def _doubted(entry: ModuleViolation, doubt: str) -> ModuleViolation:
    return entry._replace(violation=entry.violation._replace(doubt=entry.violation.doubt or doubt))


def _on_engine(module: Module, engine: Engine) -> list[ModuleViolation]:
    """Return the mistakes that one release of Terraform or OpenTofu would find in a module, whichever the plan
    itself uses.
    """
    found = [
        ModuleViolation(module, address, violation) for address, violation in _in_text(module.shared_scope, engine)
    ]
    found += [ModuleViolation(module, None, violation) for violation in import_violations(module, engine)]
    if module.parent is None:
        found += [ModuleViolation(module, None, violation) for violation in root_violations(module, engine)]
    found += _in_definitions(module)
    found = _with_evaluated_calls(module, found, engine)
    return [entry for entry in found if not _is_in_empty_dynamic_block(entry)]


@memoised
def _in_text(shared: Scope, engine: Engine) -> tuple[tuple[Address | None, Violation], ...]:
    """Return the mistakes that a module has wherever it is called from, such as duplicates and unknown functions."""
    found = [(address_of(block), violation) for block, violation in duplicate_violations(shared)]
    found += misuse_violations(shared, engine)
    for address in shared.module.definitions.addresses:
        found += [(address, violation) for violation in function_violations(shared, address, engine)]
    for written in shared.module.definitions.written:
        for violation in top_level_violations(shared, written, engine):
            found.append((address_of(written) if isinstance(written, Block) else None, violation))
    return tuple(found)


@memoised
def _in_definitions(module: Module) -> tuple[ModuleViolation, ...]:
    """Return the mistakes in a module that depend on its providers' releases, or on the modules around it."""
    return tuple([entry for address in module.definitions.addresses for entry in _in_definition(module, address)])


@memoised
def _in_definition(module: Module, address: Address) -> tuple[ModuleViolation, ...]:
    found = (*attribute_violations(module, address), *quoted_dependency_violations(module.shared_scope, address))
    if address.kind in _WITH_A_BODY_SCHEMA:
        found += body_violations(module, address)
    if address.kind in TYPED_KINDS or address.kind is AddressKind.MODULE:
        found += provider_violations(module, address)
    return tuple([ModuleViolation(module, address, violation) for violation in found])


def _with_evaluated_calls(module: Module, found: list[ModuleViolation], engine: Engine) -> list[ModuleViolation]:
    """Make a doubtful "unknown function" mistake certain if the plan really evaluates that call, and add those
    in templates.
    """
    failed = [
        error
        for error in value_errors_in(module)
        if error.kind is ErrorKind.UNAVAILABLE_FUNCTION and not (error.conditional_on or error.is_hidden)
    ]
    starts = {error.place[:2] for error in failed}
    settled = []
    for entry in found:
        is_reached = entry.violation.kind is ErrorKind.UNKNOWN_FUNCTION and entry.violation.place[:2] in starts
        settled.append(entry._replace(violation=entry.violation._replace(doubt="")) if is_reached else entry)
    return settled + list(dict.fromkeys(_in_templates(module, failed, engine)))


def _in_templates(module: Module, failed: list[PlanError], engine: Engine) -> Iterator[ModuleViolation]:
    for error in failed:
        if error.raised and error.raised.template_line and error.raised.key:
            violation = unknown_function(error.raised.key.data, error.place, engine)
            message = f"Line {error.raised.template_line} of the template calls a function. {violation.message}"
            yield ModuleViolation(module, error.address, violation._replace(message=message, replacement=""))


def _is_in_empty_dynamic_block(entry: ModuleViolation) -> bool:
    """Return whether a mistake is inside a dynamic block that has no elements during validation, where
    Terraform misses it.
    """
    for_each = entry.violation.inside_dynamic
    if for_each is None or entry.address is None:
        return False
    arguments = arguments_of(validation_scope(entry.module), entry.address, None, lambda _: False)
    collections = [argument.value for argument in arguments if argument.attribute is for_each]
    return not any(
        collection.is_unknown or (collection.data and not collection.is_opaque) for collection in collections
    )
