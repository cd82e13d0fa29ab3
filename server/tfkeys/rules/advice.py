"""What a person can do where no rewrite applies, said for the cause at hand."""

from collections.abc import Sequence

from tfkeys.engines import Behaviour
from tfkeys.planning.sites import Site
from tfkeys.planning.verdicts import SiteKind
from tfkeys.values.provenance import Cause, CauseKind

_SPREADING = (CauseKind.FUNCTION, CauseKind.FILTER, CauseKind.KEY, CauseKind.PROVIDER)
# By the last step that spread the unknown.
_BY_STEP = {
    CauseKind.FILTER: (
        "Filter on something that is known at plan time, such as a key, a flag or the input that {origin} comes from. "
        "It must pick the same elements: dropping the filter adds instances"
    ),
    CauseKind.KEY: "Key by a name that you choose, and keep {origin} in the value",
    CauseKind.PROVIDER: "Read the value that you configure, since the provider hides all of it once {origin} is in it",
}
_BY_FUNCTION = {
    "toset": "Use a map with keys that you choose, and keep {origin} in its values",
    "compact": "Keep {origin} out of compact(), which cannot tell if it is empty: compact only the known elements",
    "transpose": "Transpose names that you choose, and look {origin} up by name inside the block",
    "flatten": "Give {origin} a type before flatten(), as with tostring(), so that it cannot be a list",
    "templatefile": "Split or decode the template's text from file(), and put {origin} in afterwards",
    "try": "Use lookup() or a key test, since try() hides everything that holds {origin}",
    "can": "Test for the key with contains(keys(...)), since can() hides everything that holds {origin}",
}


def for_ephemeral(cause: Cause) -> str:
    origin = _named(cause.origin)
    return f"Decide with an input that is not ephemeral: instances must be the same at apply, and {origin} may not be"


def for_sensitive(site: Site, cause: Cause, blamed_file: str) -> str:
    argument = _passed_as(site, cause, blamed_file)
    where = f" in {argument}" if argument else ""
    origin = _named(cause.origin)
    return f"Leave {origin} out of the keys or, if showing it in plans is acceptable, wrap it in nonsensitive(){where}"


def for_unknown(site: Site, cause: Cause, blamed_file: str) -> str:
    origin = cause.origin
    if origin.kind is CauseKind.DEPENDS_ON:
        return f"Drop the depends_on on {origin.subject}, and refer to it from the arguments that need it"
    if argument := _passed_as(site, cause, blamed_file):
        return (
            f"Pass {argument} a value that is known at plan time in place of {_named(origin)}: "
            "build it from names that you set, or create that resource in an earlier configuration"
        )
    return _for_own_unknown(site, cause.chain(), _named(origin))


def _passed_as(site: Site, cause: Cause, blamed_file: str) -> str | None:
    """The argument through which the value enters a downloaded module. Only the caller's side can be changed."""
    passed = [
        step.subject.block.name
        for step in cause.chain()
        if step.kind is CauseKind.ARGUMENT and step.subject and step.place and step.place.anchor.path == blamed_file
    ]
    return passed[-1] if passed and blamed_file != site.attribute.anchor.path else None


def _named(origin: Cause) -> str:
    """The attribute, variable or function that an origin is about."""
    return f"{origin.name}()" if origin.name.isidentifier() else origin.name or str(origin.subject or "it")


def for_invalid(site: Site, detail: str, blamed_file: str) -> str:
    if blamed_file != site.attribute.anchor.path:
        return (
            f"Change what the call passes, so that {site.address} does not get {detail} for its {site.attribute.name}"
        )
    if site.kind in (SiteKind.COUNT, SiteKind.ENABLED):
        return f"Guard the {site.attribute.name} with max(), floor() or coalesce(), since it is {detail}"
    if site.value.is_null or any(element.is_null for element in site.value.parts):
        return "Use an empty collection for no instances, and compact() to take nulls out of a set"
    return (
        f"Make it a map with a key for each instance, as in {{ for item in ... : item.name => item }}; it is {detail}"
    )


def _for_own_unknown(site: Site, chain: Sequence[Cause], origin: str) -> str:
    if site.kind is SiteKind.IMPORT:
        return f"Write the keys and ids to import as literals or variables: an import cannot wait for {origin}"
    if chain[0].kind is CauseKind.IMPURE:
        return f"Keep {origin} out of what decides the instances; plantimestamp() or a variable is known at plan time"
    if read := next((step for step in chain if step.kind is CauseKind.DEFERRED), None):
        source = read.subject
        return f"Use the resources themselves, or known keys, in place of {source}, whose read waits for {origin}"
    steps = [step for step in chain if step.kind is CauseKind.CONDITION]
    # A condition only passes on what an earlier step lost.
    spreads = [step for step in chain if step.kind in _SPREADING]
    if spreads and spreads[-1].kind is CauseKind.FILTER and "null" in site.attribute.text:
        return f"Filter by key, or wrap {origin} in an object: whether an object is null is known, whatever it holds"
    if spreads and (advice := _BY_STEP.get(spreads[-1].kind) or _BY_FUNCTION.get(spreads[-1].name)):
        return advice.replace("{origin}", origin)
    if spreads:
        return f"Keep {origin} out of {spreads[-1].name}(), and add it to the values afterwards"
    if steps and site.kind is SiteKind.FOR_EACH:
        return f"Move the condition on {origin} into the values, so that both branches have the same keys"
    has_logic = "&&" in site.attribute.text or "||" in site.attribute.text
    if steps and has_logic and not site.scope.plan.engine.has(Behaviour.SHORT_CIRCUIT):
        return f"Test the known flag first, as in flag ? (...) : 0, since this engine's && and || wait for {origin}"
    if steps:
        return f"Test the flag or the input that decides whether {origin} is set, not the value itself"
    if site.kind is SiteKind.FOR_EACH:
        return (
            f"Iterate over what you configure (its inputs, the resources behind it, or a fixed range()), "
            f"and read {origin} only inside the block"
        )
    return f"Decide with a flag or a fixed number, and read {origin} only inside the block"
