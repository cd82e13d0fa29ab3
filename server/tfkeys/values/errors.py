"""The errors that evaluating an expression can raise."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import TYPE_CHECKING

from tfkeys.syntax.places import Place

if TYPE_CHECKING:
    from tfkeys.values.provenance import Cause
    from tfkeys.values.value import Value


class ErrorKind(Enum):
    """The kinds of mistake that Terraform rejects.

    An error's kind, never its message, decides which rule reports it.
    """

    # In an expression.
    INVALID_INDEX = "missing key or index"
    MISSING_ATTRIBUTE = "missing attribute"
    DUPLICATE_KEY = "duplicate key"
    NULL_VALUE = "null where a value is needed"
    WRONG_TYPE = "value of the wrong type"
    INCONSISTENT_BRANCHES = "conditional whose results share no type"
    FUNCTION_CALL = "function that rejects its arguments"
    MISSING_FILE = "file that does not exist"
    UNAVAILABLE_FUNCTION = "function that this release lacks"
    TEMPLATE_VARIABLE = "variable that a template is not given"
    INVALID_TYPE_CONSTRAINT = "type constraint that is not valid"
    # In a reference.
    UNDECLARED = "undeclared name"
    INSTANCE_KEY = "missing or stray instance key"
    CYCLE = "cycle"
    # In what a block is given, or promises.
    VARIABLE_TYPE = "value that does not fit its variable"
    UNKNOWN_ARGUMENT = "argument that the module does not declare"
    MISSING_ARGUMENT = "required argument that a call lacks"
    FAILED_VALIDATION = "variable validation that is false"
    FAILED_CONDITION = "precondition or postcondition that is false"
    FAILED_CHECK = "check assertion that is false"
    SENSITIVE_OUTPUT = "root output that exposes a sensitive value"
    UNKNOWN_IMPORT_ID = "import id that is unknown"
    UNKNOWN_PROVIDER_CONFIG = "provider configuration that is unknown"
    # In `for_each`, `count` or `enabled`.
    UNKNOWN_FOR_EACH = "for_each whose keys are unknown"
    UNKNOWN_COUNT = "count that is unknown"
    UNKNOWN_ENABLED = "enabled that is unknown"
    SENSITIVE_KEYS = "sensitive keys"
    EPHEMERAL_KEYS = "ephemeral keys"
    INVALID_FOR_EACH = "for_each that is not a map or a set of strings"
    INVALID_COUNT = "count that is not a whole number"
    # In how the configuration is put together.
    INVALID_STRUCTURE = "block or argument that the language does not allow"
    UNKNOWN_FUNCTION = "call of a function that does not exist"
    UNMET_VERSION = "version constraint that is not met"
    PROVIDER_REFERENCE = "provider configuration that is not there"
    INVALID_IMPORT = "import of an instance that is not there, or by an id that is not valid"
    MISPLACED_EPHEMERAL = "ephemeral value where it would be stored"
    REFUSED_BY_SCHEMA = "name or value that a provider's schema does not allow"


def closest_name(written: str, names: Iterable[str]) -> str | None:
    """Return the name that `written` is most likely a misspelling of, if one is close enough."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in names}
    matches = get_close_matches(written.lower(), by_lower_case, 1, 0.7)
    return by_lower_case[matches[0]] if matches else None


class EvalError(Exception):
    """An error that Terraform would also report for this expression, and that `try` and `can` may therefore catch.

    The message never quotes a value, which could be secret. What a report may show of the values is decided later.
    """

    # The summary that Terraform gives the error, where the kind alone does not tell.
    error_name = ""
    # The function that fails, what it is given, and the position of the argument that it rejects, if it names one.
    function = ""
    arguments: Sequence[Value] = ()
    argument: int | None = None
    # For an error inside a template that `function` renders: its line there.
    template_line: int | None = None
    # The keys and indexes that lead to `subject`, when it is part of a larger value that does not convert.
    path: tuple[str | int, ...] = ()
    # True if `subject`, `key` or `path` come out of a sensitive value, whether or not they still carry its mark.
    sensitive = False
    # True if they come from an input that the report masks where it quotes it, and so must not show elsewhere.
    is_masked = False
    # The opaque input that decides whether Terraform meets the error. None if it is certain.
    conditional_on: Cause | None = None
    # For an error in one case of an opaque value: its `Opaque.choice`, and the position of the case.
    case: tuple[object, int] | None = None

    def __init__(
        self,
        kind: ErrorKind,
        message: str,
        place: Place | None = None,
        *,
        subject: Value | None = None,
        key: Value | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        # The innermost node or step that fails. The evaluator fills it in as the error passes.
        self.place = place
        # The offending value, and the key, index or name that it lacks or has twice.
        self.subject = subject
        self.key = key

    def __copy__(self) -> EvalError:
        copy = EvalError(self.kind, self.message)
        vars(copy).update(vars(self))
        return copy

    def inside(self, step: str | int, whole: Value) -> EvalError:
        """Record that the offending value lies at `step` of `whole`."""
        self.path = (step, *self.path)
        return self.out_of(whole)

    def out_of(self, whole: Value) -> EvalError:
        """Record that the offending value was taken out of `whole`, so that it counts as sensitive if `whole` is."""
        self.sensitive |= whole.marks is not None
        return self

    def nearest_name(self) -> str | None:
        """Return the existing key that the missing key is most likely a misspelling of, or None if none is close."""
        subject, key = self.subject, self.key
        if subject is None or key is None or type(key.data) is not str or subject.is_null:
            return None
        names = subject.data if type(subject.data) is dict else subject.type.names
        # Names such as `var.a` and `var.b` are alike only in what they must share.
        start = key.data[: key.data.rfind(".") + 1]
        start = start if all(name.startswith(start) for name in names) else ""
        ending = closest_name(key.data.removeprefix(start), [name.removeprefix(start) for name in names])
        return None if ending is None else start + ending

    def bare(self) -> EvalError:
        """Drop this error's traceback and return the error, so that storing it does not keep every frame's
        values in memory.
        """
        self.__traceback__ = self.__context__ = None
        return self

    def of_argument(self, position: int) -> EvalError:
        self.argument = position
        return self


class LimitError(Exception):
    """Raised when a value or a computation exceeds one of tfkeys' own limits. Terraform may well accept the code."""
