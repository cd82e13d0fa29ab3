"""Describes each `for_each` or `count` that tfkeys could not check: where it is, why, and what would let it be
checked.
"""

from collections.abc import Iterable

from tfkeys.checks.model import Texts, Undecided, locate
from tfkeys.validation.sites import UndecidedSite
from tfkeys.values.provenance import Cause, CauseKind

_CURES = {
    CauseKind.UNSET_VARIABLE: "pass --var-file, or define environments with `tfkeys init`",
    CauseKind.DATA_RESULT: "only a real plan has these, and they are known by then",
    CauseKind.PROVIDER_DEFAULT: "set the argument, or leave it to a real plan",
    CauseKind.TERRAGRUNT: "only a real run has these, and they are known by then",
    CauseKind.NO_SCHEMA: "install the provider with `terraform init`, then run `tfkeys get`",
    CauseKind.EXISTING: "pass --state",
    CauseKind.NOT_INSTALLED: "run `tfkeys get`",
    CauseKind.FAILED: "fix what fails, or name the right workspace and var files with `tfkeys init`",
}
# For the summary. Each follows the words "they depend on".
_EXPLANATIONS = {
    CauseKind.UNSET_VARIABLE: "a variable that has no value. Pass --var-file, or run `tfkeys init`",
    CauseKind.DATA_RESULT: "what a data source returns, which only a real plan can read",
    CauseKind.PROVIDER_DEFAULT: "a value that a provider chooses during the plan",
    CauseKind.TERRAGRUNT: "a value that only a real run of Terragrunt has",
    CauseKind.NO_SCHEMA: "a resource whose provider tfkeys does not know. Run `terraform init`, then `tfkeys get`",
    CauseKind.EXISTING: "what is deployed already. Pass --state",
    CauseKind.NOT_INSTALLED: "the outputs of a module that is not installed. Run `tfkeys get`",
    CauseKind.FAILED: "an expression that fails with these inputs. If they are not the real ones, run `tfkeys init`",
    CauseKind.ENVIRONMENT: "a file, a folder or the time on the machine that runs the plan",
}
_CONDITION_NAMES = {
    CauseKind.DATA_RESULT: "data-source",
    CauseKind.UNSET_VARIABLE: "variable",
    CauseKind.PROVIDER_DEFAULT: "provider",
    CauseKind.NO_SCHEMA: "provider",
    CauseKind.OTHER_RELEASE: "provider",
    CauseKind.TERRAGRUNT: "terragrunt",
}


def condition_name(condition: Cause) -> str:
    """Return the name under which the `warnings-as-errors` setting selects a warning with this cause, such as
    `data-source`.
    """
    return _CONDITION_NAMES.get(condition.kind, "other")


def explanation_of(cause: str) -> str:
    """Return a phrase that says what the `for_each` and `count` arguments undecided for this cause depend on."""
    return _EXPLANATIONS.get(CauseKind(cause), "something that tfkeys cannot work out")


def merged_across_environments(sites: Iterable[Undecided]) -> tuple[Undecided, ...]:
    """Merge the entries for one unchecked `for_each` or `count` into a single entry that lists all its environments."""
    environments: dict[Undecided, list[str]] = {}
    for site in sites:
        environments.setdefault(site._replace(environments=()), []).extend(site.environments)
    return tuple(site._replace(environments=tuple(names)) for site, names in environments.items())


def described(site: UndecidedSite, texts: Texts) -> Undecided:
    """Turn a `for_each` or `count` that tfkeys could not check into the plain record that reports show."""
    cause, where = site.cause, locate(texts, site.attribute.value_place.span)
    origin = locate(texts, cause.place.span) if cause.place and cause.place.anchor.path else None
    address = str(site.module.address_of(site.address))
    return Undecided(where, address, cause.kind.value, cause.as_noun, origin, _CURES.get(cause.kind))
