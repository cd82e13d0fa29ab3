"""Writes the advice that a finding gives when no automatic fix applies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tfkeys.engines import Behaviour
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.probing import values_at
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.syntax import nodes
from tfkeys.validation.sites import Site
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import COLLECTIONS, PRIMITIVES

if TYPE_CHECKING:
    from tfkeys.evaluation.computed import ComputedAttribute

_SPREADING = (CauseKind.FUNCTION, CauseKind.FILTER, CauseKind.KEY, CauseKind.PROVIDER)
_BUILD_TEXT = ("coalesce", "format", "join", "jsonencode")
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
    "distinct": "Apply distinct() to names that you choose, and look {origin} up by name inside the block",
    "transpose": "Transpose names that you choose, and look {origin} up by name inside the block",
    "templatefile": "Split or decode the template's text from file(), and put {origin} in afterwards",
    "zipmap": "Give zipmap() names that you choose as its keys, and keep {origin} in its values",
    "length": "Count the list that the set is made from: a set cannot tell whether {origin} repeats an element",
    "try": "Use lookup() or a key test, since try() hides everything that holds {origin}",
    "can": "Test for the key with contains(keys(...)), since can() hides everything that holds {origin}",
}


def for_ephemeral(cause: Cause) -> str:
    """Return the advice for a `for_each` or `count` that depends on an ephemeral value."""
    origin = _named(cause.origin)
    return f"Decide with an input that is not ephemeral: instances must be the same at apply, and {origin} may not be"


def for_sensitive(site: Site, cause: Cause, blamed_file: str) -> str:
    """Return the advice for a `for_each` or `count` that depends on a sensitive value."""
    argument, origin = _passed_as(site, cause, blamed_file), _named(cause.origin)
    if site.scope.plan.engine.version < (0, 15, 0):
        return f"Leave {origin} out of {argument or 'what decides the instances'}: this release has no nonsensitive()"
    if any(step.kind is CauseKind.FUNCTION and step.name == "lookup" for step in cause.chain()):
        return f"Keep {origin} out of the map that lookup() reads, which makes every result of it sensitive here"
    if site.kind is SiteKind.DYNAMIC:
        return (
            f"Keep {origin} inside the elements of {argument or 'the collection'}: "
            "the collection itself must not be sensitive, but what is in it may be"
        )
    if not argument and _has_sensitive_condition(site):
        return f"Decide without {origin} or, if plans may show the outcome, wrap the condition in nonsensitive()"
    where = f" in {argument}" if argument else " where it is read"
    return f"Leave {origin} out of the keys or, if showing it in plans is acceptable, wrap it in nonsensitive(){where}"


def for_deferred_read(origin: Cause) -> str | None:
    """Return advice for a value that is unknown because a data source is not read until apply. Otherwise None."""
    if origin.kind is CauseKind.DEPENDS_ON:
        return f"Drop the depends_on on {origin.subject}, and refer to it from the arguments that need it"
    if origin.kind is CauseKind.PENDING_REFERENCE:
        return f"Give the data source what {origin.subject} is configured with: referring to it makes the read wait"
    return None


def _has_sensitive_condition(site: Site) -> bool:
    node = nodes.unwrapped(site.attribute.tree)
    condition = node.condition if isinstance(node, nodes.Conditional | nodes.For) else None

    def is_marked(part: nodes.Node) -> bool:
        return any(value.marks for value in values_at(site.scope, site.attribute, {}, part))

    # Inside a loop over a sensitive collection, everything counts as sensitive.
    return bool(condition and is_marked(condition) and not (isinstance(node, nodes.For) and is_marked(node.source)))


def for_unknown(site: Site, cause: Cause, blamed_file: str) -> str:
    """Return the advice for a `for_each` or `count` that is not known until apply."""
    origin, argument = cause.origin, _passed_as(site, cause, blamed_file)
    if advice := for_deferred_read(origin):
        return advice
    if origin.kind is CauseKind.IMPURE:
        instead = "plantimestamp() or a variable" if origin.name == "timestamp" else "a variable"
        return f"Keep {_named(origin)} out of {argument or 'what decides the instances'}: use {instead}"
    if argument:
        return _for_caller(site, origin, argument)
    return _for_own_unknown(site, cause.chain())


def _attribute(site: Site, origin: Cause) -> ComputedAttribute | None:
    # A clean run gives no advice, so it does not pay for importing the identifier formats.
    from tfkeys.evaluation.computed import computed_attribute

    return computed_attribute(site.scope.plan, origin)


def _for_caller(site: Site, origin: Cause, argument: str) -> str:
    name, attribute = _named(origin), _attribute(site, origin)
    need = f"The module needs this part of {argument} at plan time"
    if attribute and attribute.can_be_set:
        return f"{need}: set {attribute.name} on {attribute.address}, which leaves it to the provider now"
    if attribute and attribute.arguments:
        unknown = [name for name in attribute.arguments if attribute.planned(name).is_unknown]
        if not unknown:
            *others, last = attribute.arguments
            listed = f"{', '.join(others)} and {last}" if others else last
            return f"{need}: build {name} from that resource's {listed}"
        return f"{need}: give {attribute.address} a {unknown[0]} that a plan knows, and build {name} from it"
    if attribute and attribute.address.type.startswith("random_"):
        return f"{need}, and {name} is chosen at apply: pass a fixed value, or one from a variable"
    resource = attribute.address if attribute else origin.subject
    if site.address.type:
        return (
            f"{need}, and {name} is assigned at apply: declare the {site.address.type} beside the call, "
            f"with keys that you choose, or create {resource} in an earlier configuration"
        )
    return f"{need}, and {name} is assigned at apply: create {resource} in an earlier configuration"


def _passed_as(site: Site, cause: Cause, blamed_file: str) -> str | None:
    """Return the name of the argument that passes the value into a downloaded module, or None if the module is
    the user's.
    """
    passed = [
        step.subject.block.name
        for step in cause.chain()
        if step.kind is CauseKind.ARGUMENT and step.subject and step.place and step.place.anchor.path == blamed_file
    ]
    return passed[-1] if passed and blamed_file != site.attribute.anchor.path else None


def _named(origin: Cause) -> str:
    """Return the name of the attribute, variable or function that a value comes from, for use in a message."""
    return f"{origin.name}()" if origin.name.isidentifier() else origin.name or str(origin.subject or "it")


def for_invalid(site: Site, detail: str, blamed_file: str) -> str:
    """Return the advice for a `for_each` or `count` whose value is null or of the wrong type."""
    value, argument = site.value, site.attribute.name
    if blamed_file != site.attribute.anchor.path:
        return f"Change what the call passes, so that {site.address} does not get {detail} for its {argument}"
    if site.kind in (SiteKind.COUNT, SiteKind.ENABLED):
        return _for_invalid_count(site)
    if value.is_null:
        return "Use an empty collection, and not null, for no instances"
    if value.kind == "set" and any(element.is_null for element in value.parts):
        return "Take the nulls out of the set, with compact() or a filter"
    if value.kind in PRIMITIVES:
        return f"Give it a collection, as in toset([...]) for one instance; it is {detail}"
    kinds = {element.kind for element in value.parts}
    if kinds and kinds <= {"number", "bool"}:
        return f"Make it a set of strings, as in toset([for item in ... : tostring(item)]); it is {detail}"
    if kinds == {"string"} and value.wholly_known:
        return f"Wrap it in toset(), which keys each instance by its string; it is {detail}"
    return (
        f"Make it a map with a key for each instance, as in {{ for item in ... : item.name => item }}; it is {detail}"
    )


def _for_invalid_count(site: Site) -> str:
    value = site.value
    if site.kind is SiteKind.ENABLED:
        return "Make it a condition, as in ... != null, so that it is always true or false"
    if value.is_null:
        return "Use 0, and not null, for no instances, as in coalesce(..., 0)"
    if value.kind == "bool":
        return "Turn the condition into a number, as in ... ? 1 : 0"
    if value.kind not in PRIMITIVES:
        return "Count its elements with length(), or use for_each"
    if value.kind == "string":
        return 'Give it a number, or test the text, as in ... != "" ? 1 : 0'
    return "Keep it at a whole number from 0 up, as in max(0, floor(...))"


def _for_own_unknown(site: Site, chain: Sequence[Cause]) -> str:
    origin, attribute = _named(chain[0]), _attribute(site, chain[0])
    if site.kind is SiteKind.IMPORT:
        return f"Write the keys and ids to import as literals or variables: an import cannot wait for {origin}"
    if read := next((step for step in chain if step.kind is CauseKind.DEFERRED), None):
        return f"Use the resources themselves, or known keys, in place of {read.subject}, whose read waits for {origin}"
    kind = attribute.planned(attribute.name).kind if attribute else ""
    if attribute and attribute.can_be_set and kind in PRIMITIVES:
        return f"Set {attribute.name} on {attribute.address}, or keep {origin} out of what decides the instances"
    if any(isinstance(node, nodes.Call) and node.name == "split" for node in nodes.walk(site.attribute.tree)):
        return f"Keep the list as a list: split() cannot count the parts of a text that holds {origin}"
    # A condition only passes on what an earlier step lost, unless that step only built the text that it tests.
    is_tested = any(step.kind is CauseKind.CONDITION for step in chain)
    spreads = [step for step in chain if step.kind in _SPREADING and not (is_tested and step.name in _BUILD_TEXT)]
    if spreads and kind not in COLLECTIONS:
        # Once a key is unknown, so is the map, whatever takes that in next.
        return _for_spread(site, chain, next((step for step in spreads if step.kind is CauseKind.KEY), spreads[-1]))
    if kind not in COLLECTIONS and is_tested:
        return _for_condition(site, origin)
    reason = f"Only the apply knows how many elements {origin} has. " if kind in COLLECTIONS else ""
    if site.kind is SiteKind.FOR_EACH:
        return (
            f"{reason}Iterate over what you configure (its inputs, the resources behind it, or a fixed range()), "
            f"and read {'it' if reason else origin} only inside the block"
        )
    return f"{reason}Decide with a flag or a fixed number, and read {'it' if reason else origin} only inside the block"


def _untyped_element(site: Site, chain: Sequence[Cause], flatten: Cause) -> str | None:
    """Return the text of an untyped unknown, such as a field of decoded JSON, that is written in a list given
    to flatten().
    """
    user = next((step.subject for step in chain[chain.index(flatten) :] if step.kind is CauseKind.LOCAL), None)
    scope = (user and site.scope.plan.scope_at(user.module)) or site.scope
    attribute = (user and scope.module.definitions.local(user.block)) or site.attribute
    calls = (node for node in nodes.walk(attribute.tree) if attribute.place_of(node) == flatten.place)
    lists = (node for call in calls for node in nodes.walk(call) if isinstance(node, nodes.Tuple))
    for item in (item for literal in lists for item in literal.items):
        if isinstance(item, nodes.Traversal) and isinstance(item.steps[-1], nodes.Attr):
            value = evaluate(scope, attribute, {}, item)
            # A plural name is likely to be a list.
            if value.is_unknown and value.kind == "any" and not item.steps[-1].name.endswith("s"):
                return attribute.text_of(item)
    return None


def _for_spread(site: Site, chain: Sequence[Cause], step: Cause) -> str:
    origin = _named(chain[0])
    if step.kind is CauseKind.FILTER and any(map(_is_null, nodes.walk(site.attribute.tree))):
        return f"Filter by key, or wrap {origin} in an object: whether an object is null is known, whatever it holds"
    if step.name == "flatten":
        if item := _untyped_element(site, chain, step):
            return f"{item} has no type yet, so flatten() takes it for a list. If it is one text, wrap it in tostring()"
        return (
            f"flatten() cannot count what comes from {origin}: flatten what you configure, and look {origin} up after"
        )
    advice = _BY_STEP.get(step.kind) or _BY_FUNCTION.get(step.name)
    return (
        advice.replace("{origin}", origin) if advice else f"Keep {origin} out of {step.name}(), and add it afterwards"
    )


def _is_null(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Literal) and node.value is None


def _for_condition(site: Site, origin: str) -> str:
    if site.kind is SiteKind.FOR_EACH:
        return f"Move the condition on {origin} into the values, so that both branches have the same keys"
    operators = {node.operator for node in nodes.walk(site.attribute.tree) if isinstance(node, nodes.Binary)}
    if operators & {"&&", "||"} and not site.scope.plan.engine.has(Behaviour.SHORT_CIRCUIT):
        return f"Test the known flag first, as in flag ? (...) : 0, since this engine's && and || wait for {origin}"
    return f"Test the flag or the input that decides whether {origin} is set, not the value itself"
