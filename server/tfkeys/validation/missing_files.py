"""Tells whether a file that the code reads is really missing, or a build step may write it before the plan."""

import posixpath

from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.evaluation.instances import attribute_outcome, expansion
from tfkeys.evaluation.scopes import Scope
from tfkeys.validation.rejections import Rejection
from tfkeys.values.errors import ErrorKind, EvalError

_WRITERS = ("local_file", "local_sensitive_file")


def as_error_if_never_written(scope: Scope, rejection: Rejection) -> Rejection:
    """Raise a missing file from a warning to an error, if no build step can have written the file before the plan."""
    missing = rejection.error
    path = missing.arguments[0].data if missing.kind is ErrorKind.MISSING_FILE and missing.arguments else None
    if not isinstance(path, str):
        return rejection
    if _is_sentence(path):
        message = missing.message
    elif writer := _writer_of(scope, path):
        message = f"{writer} writes this file only during the apply"
    else:
        return rejection
    error = EvalError(ErrorKind.FUNCTION_CALL, message, missing.place)
    error.function, error.arguments, error.sensitive = missing.function, missing.arguments, missing.sensitive
    return rejection._replace(error=error)


def _is_sentence(path: str) -> bool:
    """Return whether a path is really a message, as in `file("ERROR: set only one of these")`, an old way to
    stop a plan.
    """
    return len(path.split()) > 3 and "/" not in path.split()[0] and not posixpath.splitext(path)[1][1:].isalnum()


def _writer_of(scope: Scope, path: str) -> InstanceAddress | None:
    for address in scope.module.definitions.of_kind(AddressKind.RESOURCE):
        if address.type in _WRITERS and (written := scope.module.declared_block(address).attributes.get("filename")):
            keys = expansion(scope, address).instances
            if any(attribute_outcome(scope, address, key, written).value.data == path for key in keys):
                return scope.module.address_of(address)
    return None
