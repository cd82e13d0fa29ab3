"""Whether a root has a workspace that `.tfkeys.toml` gives as optional."""

from tfkeys.checks.downgrades import holds_in
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import ANY_WORKSPACE
from tfkeys.validation.errors import PlanError, instance_errors
from tfkeys.values.errors import ErrorKind

# How it shows that a table of settings has no entry for a workspace.
_MISSING_ENTRY = (ErrorKind.INVALID_INDEX, ErrorKind.MISSING_ATTRIBUTE, ErrorKind.FUNCTION_CALL, ErrorKind.NULL_VALUE)


def missing_entry_for_workspace(plan: Plan) -> PlanError | None:
    """The first lookup that fails in this workspace and need not fail in another."""
    anywhere = plan.variant(workspace=ANY_WORKSPACE)
    errors = (error for module in plan.modules for error in instance_errors(module))
    certain = (error for error in errors if error.kind in _MISSING_ENTRY and error.conditional_on is None)
    return next((error for error in certain if not holds_in(anywhere, error)), None)
