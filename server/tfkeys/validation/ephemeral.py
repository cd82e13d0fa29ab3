"""Finds ephemeral values in places where Terraform would have to store them."""

from collections.abc import Iterator, Sequence

from tfkeys.config.addresses import Address, AddressKind, variable_address
from tfkeys.config.module import attributes_of
from tfkeys.evaluation.arguments import Argument, Role
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Module, Scope, called_module, child_modules
from tfkeys.providers import schema
from tfkeys.providers.schema import WRITE_ONLY
from tfkeys.syntax.outline import Block
from tfkeys.validation.schemas.lookup import schema_of
from tfkeys.values.cases import leaves
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.marks import deep_marks
from tfkeys.values.provenance import Cause
from tfkeys.values.types import Type
from tfkeys.values.value import HAS_MARKS, Value

# The blocks whose arguments end up in the plan or the state, or in a variable or an output that may.
STORING_KINDS = frozenset({AddressKind.RESOURCE, AddressKind.DATA, AddressKind.MODULE, AddressKind.OUTPUT})


@memoised
def may_have_ephemeral_values(module: Module) -> bool:
    """Return whether an ephemeral value can arise in a module or be passed to it.

    If not, nothing needs to be evaluated.
    """
    if _has_a_source(module.shared_scope):
        return True
    return any(_declares_any(child.shared_scope, AddressKind.OUTPUT) for child in child_modules(module))


@memoised
def _has_a_source(shared: Scope) -> bool:
    definitions = shared.module.definitions
    if definitions.of_kind(AddressKind.EPHEMERAL) or _declares_any(shared, AddressKind.VARIABLE):
        return True
    return any(
        _reads_applying(shared, address)
        for address in definitions.addresses
        if address.kind is not AddressKind.VARIABLE
    )


@memoised
def _reads_applying(shared: Scope, address: Address) -> bool:
    definition = shared.module.definitions.get(address)
    return definition is not None and any(".applying" in attribute.text for attribute in attributes_of(definition))


@memoised
def _declares_any(shared: Scope, kind: AddressKind) -> bool:
    return any(
        _is_ephemeral(shared.module.declared_block(address)) for address in shared.module.definitions.of_kind(kind)
    )


def _is_ephemeral(block: Block) -> bool:
    return "ephemeral" in block.attributes and block.literal("ephemeral") not in (False, "false")


def misplaced_ephemeral_values(
    scope: Scope, address: Address, arguments: Sequence[Argument]
) -> Iterator[tuple[Argument, EvalError, Cause]]:
    """Yield each argument that holds an ephemeral value where none is allowed, with the error and the value's
    origin.
    """
    for argument in arguments:
        cause = _ephemeral_cause(argument.value) if argument.role is Role.CONFIGURATION else None
        if cause and (error := _refusal(scope.module, address, argument)):
            yield argument, error, cause


def _ephemeral_cause(value: Value) -> Cause | None:
    """Return why a value is ephemeral, if it is so in every alternative that it may be. Otherwise return None."""
    if not value.flags & HAS_MARKS:
        return None
    if value.marks and value.marks.ephemeral:
        return value.marks.ephemeral
    causes = [marks.ephemeral if (marks := deep_marks(case)) else None for case in leaves(value)]
    return causes[0] if all(causes) else None


def _refusal(module: Module, address: Address, argument: Argument) -> EvalError | None:
    name = argument.attribute.name
    if address.kind is AddressKind.OUTPUT:
        if _is_ephemeral(module.declared_block(address)):
            return None
        return _error(
            f"{address} returns an ephemeral value, but is not declared ephemeral", "Ephemeral value not allowed"
        )
    if address.kind is AddressKind.MODULE:
        child = called_module(module, address)
        variable = child.block(variable_address(name)) if isinstance(child, Module) else None
        if variable is None or _is_ephemeral(variable):
            return None
        message = f"{address} is given an ephemeral value for `{name}`, but does not declare that variable ephemeral"
        return _error(message, "Ephemeral value not allowed")
    if not _is_stored(module, address, argument):
        return None
    message = f"{address} is given an ephemeral value for `{name}`, but that argument is stored in the state"
    return _error(message, "Invalid use of ephemeral value")


def _error(message: str, error_name: str) -> EvalError:
    error = EvalError(ErrorKind.MISPLACED_EPHEMERAL, message)
    error.error_name = error_name
    return error


def _is_stored(module: Module, address: Address, argument: Argument) -> bool:
    """Return whether an argument is certainly saved in the plan or the state, as opposed to being write-only.

    An argument that is saved stays so throughout a major version of its provider.
    """
    described = schema_of(module, address)
    if address.kind is AddressKind.DATA:
        return True
    if described is None or described.block is None or not described.match.is_same_major:
        return False
    content: schema.BlockSchema | Type = described.block
    for name in (step for step in argument.path if isinstance(step, str)):
        field = content.fields.get(name) if isinstance(content, schema.BlockSchema) else None
        if field is None or WRITE_ONLY in field.flags:
            return False
        content = field.content
    return not _has_write_only_part(content)


def _has_write_only_part(content: schema.BlockSchema | Type) -> bool:
    fields = content.fields.values() if isinstance(content, schema.BlockSchema) else ()
    return any(WRITE_ONLY in field.flags or _has_write_only_part(field.content) for field in fields)
