"""The mistakes in a unit's own files that stop Terragrunt before Terraform starts."""

from collections.abc import Iterable
from typing import NamedTuple

from tfkeys.syntax.nodes import Call, unwrapped
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.marks import deep_marks
from tfkeys.values.value import NULL, object_value, string


class UnitFault(NamedTuple):
    message: str
    place: Place


def undefined(kind: str, name: str, defined: Iterable[str]) -> EvalError:
    """Build the error for a reference, such as `local.name`, to something that is not among the `defined` names."""
    return lacking(f"`{kind}.{name}` is not defined.", name, defined)


def lacking(message: str, name: str, present: Iterable[str]) -> EvalError:
    """Build an error about a missing name, with the names that are present, so that the nearest can be suggested."""
    names = object_value(dict.fromkeys(present, NULL))
    return EvalError(ErrorKind.UNDECLARED, message, subject=names, key=string(name))


def fault_of(attribute: Attribute, error: EvalError) -> UnitFault | None:
    """Return the mistake to report for a failing Terragrunt attribute, or None if it need not fail in a real run.

    A pipeline may write a file first, or set an environment variable.
    """
    if error.kind is ErrorKind.UNDECLARED:
        message = error.message
    elif error.kind is ErrorKind.MISSING_ATTRIBUTE and error.subject and error.key and error.subject.kind == "object":
        if error.subject.marks or deep_marks(error.key) or error.template_line is not None:
            return None
        message = f"This object has no attribute `{error.key.data}`."
    elif error.kind is ErrorKind.MISSING_FILE and attribute.name == "path" and _searches_for_fixed_name(attribute):
        message = "No folder above this unit has the file that it includes."
    else:
        return None
    nearest = error.nearest_name()
    return UnitFault(
        f"{message} Did you mean `{nearest}`?" if nearest else message, error.place or attribute.value_place
    )


def _searches_for_fixed_name(attribute: Attribute) -> bool:
    call = unwrapped(attribute.tree)
    is_search = isinstance(call, Call) and call.name == "find_in_parent_folders"
    return is_search and not any(argument.children() for argument in call.children())
