"""Works out whether a root module has a workspace that `.tfkeys.toml` lists as optional."""

from tfkeys.checks.downgrades import holds_in
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import ANY_WORKSPACE
from tfkeys.validation.errors import PlanError, instance_errors
from tfkeys.values.errors import ErrorKind

# How it shows that a table of settings has no entry for a workspace.
_MISSING_ENTRY = (ErrorKind.INVALID_INDEX, ErrorKind.MISSING_ATTRIBUTE, ErrorKind.FUNCTION_CALL, ErrorKind.NULL_VALUE)


def missing_entry_for_workspace(plan: Plan) -> PlanError | None:
    """Return the first error that suggests the root is not meant for this workspace, such as a map with no key
    for it.
    """
    anywhere = plan.variant(workspace=ANY_WORKSPACE)
    errors = (error for module in plan.modules for error in instance_errors(module))
    certain = (error for error in errors if error.kind in _MISSING_ENTRY and error.conditional_on is None)
    return next((error for error in certain if not holds_in(anywhere, error)), None)
