"""Gives Terraform's own name for each error, such as "Invalid for_each argument", which people search for."""

from tfkeys.config.addresses import AddressKind
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.syntax import nodes
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind

_OF_REPETITION = {
    SiteKind.FOR_EACH: "Invalid for_each argument",
    SiteKind.IMPORT: "Invalid for_each argument",
    SiteKind.COUNT: "Invalid count argument",
    SiteKind.ENABLED: "Invalid enabled argument",
    SiteKind.DYNAMIC: "Invalid dynamic for_each value",
}
_OF_KIND = {
    ErrorKind.MISSING_ATTRIBUTE: "Unsupported attribute",
    ErrorKind.DUPLICATE_KEY: "Duplicate object key",
    ErrorKind.INCONSISTENT_BRANCHES: "Inconsistent conditional result types",
    ErrorKind.VARIABLE_TYPE: "Invalid value for input variable",
    ErrorKind.FAILED_VALIDATION: "Invalid value for variable",
    ErrorKind.FAILED_CHECK: "Check block assertion failed",
    ErrorKind.SENSITIVE_OUTPUT: "Output refers to sensitive values",
    ErrorKind.UNKNOWN_ARGUMENT: "Unsupported argument",
    ErrorKind.MISSING_ARGUMENT: "Missing required argument",
    ErrorKind.MISSING_FILE: "Invalid function argument",
    ErrorKind.TEMPLATE_VARIABLE: "Invalid function argument",
    ErrorKind.UNKNOWN_IMPORT_ID: "Invalid import id argument",
    ErrorKind.CYCLE: "Cycle",
}
# By how the name that is not declared starts.
_OF_UNDECLARED = {
    "var.": "Reference to undeclared input variable",
    "local.": "Reference to undeclared local value",
    "module.": "Reference to undeclared module",
    "data.": "Reference to undeclared resource",
}


def terraform_name(error: PlanError) -> str:
    """Return the heading that Terraform gives this error, or "" if it has several and tfkeys cannot tell which."""
    failure = error.raised
    if error.site:
        is_set_of_others = error.kind is ErrorKind.INVALID_FOR_EACH and error.site.value.kind == "set"
        if is_set_of_others and error.site.kind is SiteKind.FOR_EACH and not error.site.value.is_null:
            return "Invalid for_each set argument"
        return _OF_REPETITION[error.site.kind]
    if failure is None:
        return ""
    if failure.error_name:
        return failure.error_name
    if error.kind is ErrorKind.INVALID_INDEX and not failure.function:
        return "Missing map element" if _fails_at_an_attribute(error) else "Invalid index"
    if error.kind is ErrorKind.FUNCTION_CALL and failure.function:
        return "Error in function call" if failure.argument is None else "Invalid function argument"
    if error.kind is ErrorKind.VARIABLE_TYPE and failure.subject and failure.subject.is_null and not failure.path:
        return "Required variable not set"
    if error.kind is ErrorKind.FAILED_CONDITION:
        return _of_condition(error)
    if error.kind is ErrorKind.UNDECLARED and " is not declared" in error.detail:
        return next((name for start, name in _OF_UNDECLARED.items() if error.detail.startswith(start)), "")
    return "" if failure.function and error.kind in _ALSO_FROM_FUNCTIONS else _OF_KIND.get(error.kind, "")


_ALSO_FROM_FUNCTIONS = (ErrorKind.MISSING_ATTRIBUTE, ErrorKind.DUPLICATE_KEY, ErrorKind.INCONSISTENT_BRANCHES)


def _fails_at_an_attribute(error: PlanError) -> bool:
    """Return whether the step that fails is written as `.name`, and not as `["name"]`."""
    attribute = error.attribute
    return any(
        type(node) is nodes.Attr and attribute.place_of(node) == error.place for node in nodes.walk(attribute.tree)
    )


def _of_condition(error: PlanError) -> str:
    if error.address.kind is AddressKind.OUTPUT:
        return "Module output value precondition failed"
    block = error.scope.module.declared_block(error.address)
    checks = [check for lifecycle in block.nested("lifecycle") for check in lifecycle.blocks]
    return next(
        (f"Resource {check.type} failed" for check in checks if error.attribute in check.attributes.values()), ""
    )
