"""The sentences of a finding."""

from tfkeys.planning.sites import Site
from tfkeys.planning.verdicts import Fault, SiteKind
from tfkeys.values.provenance import Cause, CauseKind

_SUBJECTS = {
    SiteKind.FOR_EACH: "the for_each keys",
    SiteKind.IMPORT: "the for_each values",
    SiteKind.COUNT: "the count",
    SiteKind.ENABLED: "the enabled flag",
    SiteKind.DYNAMIC: "the dynamic block's for_each",
}
_CONDITIONS = {
    CauseKind.UNSET_VARIABLE: "for some values of {}",
    CauseKind.DATA_RESULT: "for some values of {}",
    CauseKind.PROVIDER_DEFAULT: "for some values of {}",
    CauseKind.NO_SCHEMA: "if the provider computes {}, which --provider-schema would settle",
}


def headline(site: Site, fault: Fault, block: str) -> str:
    """Why the site fails, in one sentence."""
    subject = _SUBJECTS[site.kind]
    if fault.cause is None:
        wanted = {SiteKind.FOR_EACH: "a map or a set of strings", SiteKind.COUNT: "0 or a larger whole number"}
        needs = wanted.get(site.kind, "true or false" if site.kind is SiteKind.ENABLED else "a collection")
        return f"{_argument(site)} of {block} is {fault.detail}, and must be {needs}"
    origin = fault.cause.origin
    if not fault.code.startswith("unknown-"):
        return f"{subject} of {block} cannot be {fault.code.partition('-')[0]}: {origin.message}"
    if origin.kind is CauseKind.DEPENDS_ON:
        where = f"in module.{site.scope.module.path[0]}" if site.scope.module.path else f"of {block}"
        return f"depends_on makes {subject} {where} unknown until apply"
    return f"{subject} of {block} cannot be planned: {origin.message}"


def _argument(site: Site) -> str:
    return _SUBJECTS[site.kind] if site.kind is SiteKind.DYNAMIC else f"the {site.attribute.name}"


def last_step(site: Site, fault: Fault) -> str:
    if fault.cause is None:
        return f"{site.attribute.name} is {fault.detail}"
    if not fault.code.startswith("unknown-"):
        return f"{site.attribute.name} rejects {fault.code.partition('-')[0]} values"
    return f"{site.address} needs {_SUBJECTS[site.kind].replace('the', 'its', 1)} at plan time"


def condition(conditional_on: Cause) -> str:
    """Names the opaque input that a warning depends on."""
    return _CONDITIONS.get(conditional_on.kind, "depending on {}").format(conditional_on.message)
