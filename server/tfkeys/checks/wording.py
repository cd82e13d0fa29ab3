"""The sentences of a finding."""

from tfkeys.planning.sites import Site
from tfkeys.planning.verdicts import Fault, Kind
from tfkeys.values.provenance import Cause, Why

_SUBJECTS = {
    Kind.FOR_EACH: "the for_each keys",
    Kind.IMPORT: "the for_each values",
    Kind.COUNT: "the count",
    Kind.ENABLED: "the enabled flag",
    Kind.DYNAMIC: "the dynamic block's for_each",
}
_DECIDERS = {
    Why.UNSET_VARIABLE: "for some values of {}",
    Why.DATA_RESULT: "for some values of {}",
    Why.PROVIDER_DEFAULT: "for some values of {}",
    Why.NO_SCHEMA: "if the provider computes {}, which --provider-schema would settle",
}


def headline(site: Site, fault: Fault, block: str) -> str:
    """Why the site fails, in one sentence."""
    subject = _SUBJECTS[site.kind]
    if fault.cause is None:
        wanted = {Kind.FOR_EACH: "a map or a set of strings", Kind.COUNT: "0 or a larger whole number"}
        needs = wanted.get(site.kind, "true or false" if site.kind is Kind.ENABLED else "a collection")
        return f"{_argument(site)} of {block} is {fault.detail}, and must be {needs}"
    origin = fault.cause.origin
    if not fault.code.startswith("unknown-"):
        return f"{subject} of {block} cannot be {fault.code.partition('-')[0]}: {origin.message}"
    if origin.why is Why.DEPENDS_ON:
        where = f"in module.{site.scope.module.path[0]}" if site.scope.module.path else f"of {block}"
        return f"depends_on makes {subject} {where} unknown until apply"
    return f"{subject} of {block} cannot be planned: {origin.message}"


def _argument(site: Site) -> str:
    return _SUBJECTS[site.kind] if site.kind is Kind.DYNAMIC else f"the {site.attribute.name}"


def last_step(site: Site, fault: Fault) -> str:
    if fault.cause is None:
        return f"{site.attribute.name} is {fault.detail}"
    if not fault.code.startswith("unknown-"):
        return f"{site.attribute.name} rejects {fault.code.partition('-')[0]} values"
    return f"{site.address} needs {_SUBJECTS[site.kind].replace('the', 'its', 1)} at plan time"


def condition(decider: Cause) -> str:
    """Names the opaque input that a warning depends on."""
    return _DECIDERS.get(decider.why, "depending on {}").format(decider.message)
