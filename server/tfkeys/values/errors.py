"""Why an expression has no value."""

from enum import Enum

from tfkeys.syntax.places import Place


class ErrorKind(Enum):
    """What Terraform rejects. Rules select by this, never by the message."""

    # In an expression.
    INVALID_INDEX = "missing key or index"
    MISSING_ATTRIBUTE = "missing attribute"
    DUPLICATE_KEY = "duplicate key"
    NULL_VALUE = "null where a value is needed"
    WRONG_TYPE = "value of the wrong type"
    INCONSISTENT_BRANCHES = "conditional whose results share no type"
    FUNCTION_CALL = "function that rejects its arguments"
    TEMPLATE_VARIABLE = "variable that a template is not given"
    INVALID_TYPE_CONSTRAINT = "type constraint that is not valid"
    # In a reference.
    UNDECLARED = "undeclared name"
    CYCLE = "cycle"
    # In `for_each`, `count` or `enabled`.
    UNKNOWN_FOR_EACH = "for_each whose keys are unknown"
    UNKNOWN_COUNT = "count that is unknown"
    UNKNOWN_ENABLED = "enabled that is unknown"
    SENSITIVE_KEYS = "sensitive keys"
    EPHEMERAL_KEYS = "ephemeral keys"
    INVALID_FOR_EACH = "for_each that is not a map or a set of strings"
    INVALID_COUNT = "count that is not a whole number"


class EvalError(Exception):
    """Terraform would reject the expression too, so `try` and `can` may catch it."""

    def __init__(self, kind: ErrorKind, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        # The innermost node or step that fails. The evaluator fills it in as the error passes.
        self.place = place


class LimitError(Exception):
    """The work is past one of tfkeys' limits. It says nothing about what Terraform would do."""
