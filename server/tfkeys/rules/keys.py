"""The rules on what decides a block's instances: `for_each`, `count` and `enabled`."""

from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.rules import advice
from tfkeys.rules.rule import PlanRule
from tfkeys.validation.errors import PlanError
from tfkeys.validation.sites import Site
from tfkeys.values.errors import ErrorKind
from tfkeys.values.provenance import Cause, CauseKind

_SUBJECTS = {
    SiteKind.FOR_EACH: "for_each keys",
    SiteKind.IMPORT: "for_each values",
    SiteKind.COUNT: "count",
    SiteKind.ENABLED: "enabled flag",
    SiteKind.DYNAMIC: "dynamic block's for_each",
}
_REQUIRED = {
    SiteKind.FOR_EACH: "a map or a set of strings",
    SiteKind.COUNT: "0 or a larger whole number",
    SiteKind.ENABLED: "true or false",
}


def _site(error: PlanError) -> Site:
    assert error.site is not None, "these kinds of error are all at sites"
    return error.site


def _cause(error: PlanError) -> Cause:
    assert error.cause is not None, "an unknown or a mark always comes from somewhere"
    return error.cause


class UnknownUntilApply(PlanRule):
    def message(self, error: PlanError, block: str) -> str:
        subject, origin, path = _SUBJECTS[_site(error).kind], _cause(error).origin, error.scope.module.path
        if origin.kind is CauseKind.DEPENDS_ON:
            return f"depends_on makes the {subject} {f'in {path[0]}' if path else f'of {block}'} unknown until apply"
        return f"the {subject} of {block} cannot be planned, because {origin.message}"

    def last_step(self, error: PlanError) -> str:
        return f"{error.address} needs its {_SUBJECTS[_site(error).kind]} at plan time"

    def advice(self, error: PlanError, blamed_file: str) -> str:
        return advice.for_unknown(_site(error), _cause(error), blamed_file)


class _Marked(PlanRule):
    is_about_secrets = True
    mark: str

    def message(self, error: PlanError, block: str) -> str:
        subject, origin = _SUBJECTS[_site(error).kind], _cause(error).origin
        return f"the {subject} of {block} cannot be {self.mark}, but {origin.message}"

    def last_step(self, error: PlanError) -> str:
        return f"{error.attribute.name} rejects {self.mark} values"


class SensitiveKeys(_Marked):
    mark = "sensitive"

    def advice(self, error: PlanError, blamed_file: str) -> str:
        return advice.for_sensitive(_site(error), _cause(error), blamed_file)


class EphemeralKeys(_Marked):
    mark = "ephemeral"

    def advice(self, error: PlanError, blamed_file: str) -> str:
        return advice.for_ephemeral(_cause(error))


class InvalidValue(PlanRule):
    def message(self, error: PlanError, block: str) -> str:
        kind = _site(error).kind
        argument = _SUBJECTS[kind] if kind is SiteKind.DYNAMIC else error.attribute.name
        return f"the {argument} of {block} is {error.detail}, and must be {_REQUIRED.get(kind, 'a collection')}"

    def last_step(self, error: PlanError) -> str:
        return f"{error.attribute.name} is {error.detail}"

    def advice(self, error: PlanError, blamed_file: str) -> str:
        return advice.for_invalid(_site(error), error.detail, blamed_file)


RULES = (
    UnknownUntilApply(
        "unknown-for-each", "The keys of a for_each are not known until apply.", ErrorKind.UNKNOWN_FOR_EACH
    ),
    UnknownUntilApply("unknown-count", "A count is not known until apply.", ErrorKind.UNKNOWN_COUNT),
    UnknownUntilApply(
        "unknown-enabled", "OpenTofu's lifecycle enabled is not known until apply.", ErrorKind.UNKNOWN_ENABLED
    ),
    SensitiveKeys("sensitive-keys", "A sensitive value decides which instances exist.", ErrorKind.SENSITIVE_KEYS),
    EphemeralKeys("ephemeral-keys", "An ephemeral value decides which instances exist.", ErrorKind.EPHEMERAL_KEYS),
    InvalidValue(
        "invalid-for-each", "A for_each is null, or is not a map or a set of strings.", ErrorKind.INVALID_FOR_EACH
    ),
    InvalidValue("invalid-count", "A count is null, negative or not a whole number.", ErrorKind.INVALID_COUNT),
)
