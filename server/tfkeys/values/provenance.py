"""Records why a value is unknown, opaque or sensitive, so that a finding can trace it back to its origin."""

from __future__ import annotations

from enum import Enum

from tfkeys.config.addresses import InstanceAddress, Key
from tfkeys.syntax.places import Place
from tfkeys.values.errors import EvalError


class CauseKind(Enum):
    # Origins of unknown values.
    COMPUTED = "computed attribute"
    IMPURE = "impure function"
    DEPENDS_ON = "depends_on"
    PENDING_REFERENCE = "reference to a pending resource"
    ASSUMED = "assumed"
    # Origins of marks.
    MARKED = "marked"
    # Origins of opaque values.
    UNSET_VARIABLE = "root variable with no value"
    DATA_RESULT = "data source result"
    PROVIDER_DEFAULT = "value that a provider chooses"
    TERRAGRUNT = "value that Terragrunt fetches"
    NO_SCHEMA = "resource type with no schema"
    OTHER_RELEASE = "schema of another release than the user's"
    UNSTATED_DEFAULT = "argument that may have a default"
    EXISTING = "imported resource"
    ENVIRONMENT = "file or machine"
    NOT_INSTALLED = "module not installed"
    FAILED = "block that fails"
    UNSUPPORTED = "not modelled"
    LIMIT = "past a limit"
    # Steps on the way.
    LOCAL = "local"
    ARGUMENT = "module argument"
    OUTPUT = "module output"
    ATTRIBUTE = "resource argument"
    DEFERRED = "deferred read"
    # Steps at which an unknown part makes a larger value unknown.
    FUNCTION = "function call"
    FILTER = "filter of a for"
    KEY = "key of a map"
    CONDITION = "condition"
    PROVIDER = "provider's plan"


class Cause:
    """One step in the explanation of why a value is unknown, opaque or sensitive.

    Following `parent` leads back to the origin, such as the resource attribute that is computed during apply.
    """

    __slots__ = ("error", "key", "kind", "message", "name", "parent", "place", "subject")

    def __init__(
        self,
        kind: CauseKind,
        message: str,
        place: Place | None = None,
        parent: Cause | None = None,
        subject: InstanceAddress | None = None,
        name: str = "",
        error: EvalError | None = None,
    ) -> None:
        self.kind = kind
        self.message = message
        self.place = place
        self.parent = parent
        # The definition that the step is about, such as `module.net.aws_vpc.main` or `local.ids`.
        self.subject = subject
        # For an origin at a resource's attribute: the key of the instance.
        self.key: Key = None
        # What the user wrote that this step is about: `aws_vpc.main.id`, or a function's name.
        self.name = name
        # For a FAILED origin: what Terraform rejects.
        self.error = error

    @property
    def step(self) -> tuple[object, ...]:
        """Return this step's own fields without its parent, so that two steps can be compared."""
        return self.kind, self.message, self.place, self.subject, self.key, self.name, self.error

    @property
    def as_noun(self) -> str:
        """Describe the value that tfkeys lacks, in words that can follow "it depends on"."""
        if self.kind is CauseKind.FAILED:
            return f"an expression that has an error ({self.error.message if self.error else self.message})"
        return f"something too large for tfkeys ({self.message})" if self.kind is CauseKind.LIMIT else self.message

    def chain(self) -> list[Cause]:
        """Return all the steps of the explanation, from the origin to this one."""
        steps = []
        step: Cause | None = self
        while step:
            steps.append(step)
            step = step.parent
        return steps[::-1]

    @property
    def origin(self) -> Cause:
        return self.chain()[0]

    def after(self, parent: Cause) -> Cause:
        return Cause(self.kind, self.message, self.place, parent, self.subject, self.name, self.error)
