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
        "Make the `if` clause test something that is known at plan time, such as a key, a flag or the input that "
        "{origin} comes from. It must still pick the same elements, since removing the filter would add instances"
    ),
    CauseKind.KEY: "Use a name that you choose as each key of the map, and put {origin} in the value",
    CauseKind.PROVIDER: (
        "Use the expression that you pass to the resource, and not the resource's attribute. "
        "The provider makes that whole attribute unknown when it contains {origin}"
    ),
}
_BY_FUNCTION = {
    "toset": "Replace the set with a map whose keys you choose, and put {origin} in the map's values",
    "compact": (
        "Apply compact() only to the elements that are known at plan time, and add {origin} afterwards. "
        "Until the apply, compact() cannot tell whether it is an empty string"
    ),
    "distinct": "Apply distinct() to names that are known at plan time, and look up {origin} by name in the block",
    "transpose": "Apply transpose() to names that are known at plan time, and look up {origin} by name in the block",
    "templatefile": (
        "Read the template with file(), split or decode that text, and insert {origin} afterwards. "
        "The whole result of templatefile() is unknown when one of its variables is"
    ),
    "zipmap": "Give zipmap() names that you choose as its keys, and keep {origin} in its values",
    "length": (
        "Count the list that the set is made from. "
        "The set's size is unknown, because {origin} may turn out to equal another element"
    ),
    "try": "Replace try() with lookup() or contains(keys(...)). The result of try() is unknown if it contains {origin}",
    "can": "Replace can() with contains(keys(...)). The result of can() is unknown if it is given {origin}",
}


def for_ephemeral(cause: Cause) -> str:
    """Return the advice for a `for_each` or `count` that depends on an ephemeral value."""
    origin = _named(cause.origin)
    return (
        "Choose the instances with an input that is not ephemeral. "
        f"The plan and the apply must have the same instances, and {origin} may change between them"
    )


def for_sensitive(site: Site, cause: Cause, blamed_file: str) -> str:
    """Return the advice for a `for_each` or `count` that depends on a sensitive value."""
    argument, origin = _passed_as(site, cause, blamed_file), _named(cause.origin)
    if site.scope.plan.engine.version < (0, 15, 0):
        return f"Leave {origin} out of {argument or 'the for_each or count'}. This Terraform has no nonsensitive() yet"
    if any(step.kind is CauseKind.FUNCTION and step.name == "lookup" for step in cause.chain()):
        return (
            f"Keep {origin} out of the map that lookup() reads. One sensitive value there makes every result sensitive"
        )
    if site.kind is SiteKind.DYNAMIC:
        return (
            f"Move {origin} inside the elements of {argument or 'the collection'}. "
            "A dynamic block accepts sensitive elements, but not a collection that is sensitive as a whole"
        )
    if not argument and _has_sensitive_condition(site):
        return (
            f"Take {origin} out of the condition. If plans may show its outcome, wrap the condition in nonsensitive()"
        )
    where = f" in {argument}" if argument else " where it is read"
    return f"Leave {origin} out of the keys. If it is no secret and plans may show it, wrap it in nonsensitive(){where}"


def for_deferred_read(origin: Cause) -> str | None:
    """Return advice for a value that is unknown because a data source is not read until apply. Otherwise None."""
    if origin.kind is CauseKind.DEPENDS_ON:
        return (
            f"Remove {origin.subject} from depends_on, which delays reading the data source until apply. "
            "Refer to it only in the arguments that need it"
        )
    if origin.kind is CauseKind.PENDING_REFERENCE:
        return (
            f"Give the data source the same variable or local that {origin.subject} is configured with. "
            "A reference to that resource delays reading the data source until apply"
        )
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
        return f"Replace {_named(origin)} in {argument or 'the for_each or count'} with {instead}, which a plan knows"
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
        return f"{need}. Set {attribute.name} on {attribute.address}, so that the provider does not choose it at apply"
    if attribute and attribute.arguments:
        unknown = [name for name in attribute.arguments if attribute.planned(name).is_unknown]
        if not unknown:
            *others, last = attribute.arguments
            listed = f"{', '.join(others)} and {last}" if others else last
            return f"{need}. Instead of reading {name}, build the same string from that resource's {listed}"
        return (
            f"{need}. Set {unknown[0]} on {attribute.address} to a value that is known at plan time. "
            f"Then, instead of reading {name}, build the same string from that value"
        )
    if attribute and attribute.address.type.startswith("random_"):
        return f"{need}, but {name} is chosen at apply. Pass a fixed value, or one from a variable"
    resource = attribute.address if attribute else origin.subject
    if site.address.type:
        return (
            f"{need}, but {name} is assigned at apply. Declare the {site.address.type} yourself, outside the module, "
            f"with keys that you choose. Or create {resource} in another root module that is applied first"
        )
    return f"{need}, but {name} is assigned at apply. Create {resource} in another root module that is applied first"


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
        return f"Change the arguments of your module call, so that the {argument} of {site.address} is not {detail}"
    if site.kind in (SiteKind.COUNT, SiteKind.ENABLED):
        return _for_invalid_count(site)
    if value.is_null:
        return "To create no instances, give for_each an empty map or set instead of null"
    if value.kind == "set" and any(element.is_null for element in value.parts):
        return "Take the nulls out of the set, with compact() or with an `if` clause in a for expression"
    if value.kind in PRIMITIVES:
        return f"Give for_each a map or a set instead of {detail}. For one instance, write toset([...])"
    kinds = {element.kind for element in value.parts}
    if kinds and kinds <= {"number", "bool"}:
        return f"Give for_each a set of strings instead of {detail}, as in toset([for item in ... : tostring(item)])"
    if kinds == {"string"} and value.wholly_known:
        return "Wrap the value of for_each in toset(). Each string then becomes the key of one instance"
    return f"Give for_each a map instead of {detail}, as in {{ for item in ... : item.name => item }}"


def _for_invalid_count(site: Site) -> str:
    value = site.value
    if site.kind is SiteKind.ENABLED:
        return "Give enabled a condition that is always true or false, such as var.name != null"
    if value.is_null:
        return "To create no instances, give count 0 instead of null, as in coalesce(..., 0)"
    if value.kind == "bool":
        return "Turn the condition into a number, as in count = ... ? 1 : 0"
    if value.kind not in PRIMITIVES:
        return "Give count the number of elements, with length(), or use for_each instead"
    if value.kind == "string":
        return 'Give count a number. To create one instance when the string is set, write ... != "" ? 1 : 0'
    return "Make sure that count is a whole number and is not negative, as in max(0, floor(...))"


def _for_own_unknown(site: Site, chain: Sequence[Cause]) -> str:
    origin, attribute = _named(chain[0]), _attribute(site, chain[0])
    if site.kind is SiteKind.IMPORT:
        return f"Write the keys and ids to import as literals or variables. An import cannot wait for {origin}"
    if read := next((step for step in chain if step.kind is CauseKind.DEFERRED), None):
        return (
            f"Loop over the resources themselves, or over keys that you choose, instead of {read.subject}. "
            f"Terraform cannot read that data source until {origin} is known"
        )
    kind = attribute.planned(attribute.name).kind if attribute else ""
    if attribute and attribute.can_be_set and kind in PRIMITIVES:
        return f"Set {attribute.name} on {attribute.address} yourself, or keep {origin} out of the for_each or count"
    if any(isinstance(node, nodes.Call) and node.name == "split" for node in nodes.walk(site.attribute.tree)):
        return f"Pass a list instead of a joined string. split() cannot count the parts of a string that has {origin}"
    # A condition only passes on what an earlier step lost, unless that step only built the text that it tests.
    is_tested = any(step.kind is CauseKind.CONDITION for step in chain)
    spreads = [step for step in chain if step.kind in _SPREADING and not (is_tested and step.name in _BUILD_TEXT)]
    if spreads and kind not in COLLECTIONS:
        # Once a key is unknown, so is the map, whatever takes that in next.
        return _for_spread(site, chain, next((step for step in spreads if step.kind is CauseKind.KEY), spreads[-1]))
    if kind not in COLLECTIONS and is_tested:
        return _for_condition(site, origin)
    reason = f"The number of elements in {origin} is known only after apply. " if kind in COLLECTIONS else ""
    if site.kind is SiteKind.FOR_EACH:
        return (
            f"{reason}Give for_each something that is known at plan time, such as a variable, the resources themselves "
            f"or a fixed range(). Read {origin} only in the block's other arguments"
        )
    return (
        f"{reason}Set the number of instances with a bool variable or a fixed number. "
        f"Read {origin} only in the block's other arguments"
    )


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
        return (
            f"Filter by key, or wrap {origin} in an object and test that object for null. "
            "A plan knows whether an object is null, even if the values in it are unknown"
        )
    if step.name == "flatten":
        if item := _untyped_element(site, chain, step):
            return f"If {item} is a string, wrap it in tostring(). Its type is unknown, so flatten() may find a list"
        return (
            f"Flatten only lists that are known at plan time, and look up {origin} afterwards. "
            "Until the apply, flatten() cannot count the elements that come from it"
        )
    advice = _BY_STEP.get(step.kind) or _BY_FUNCTION.get(step.name)
    return (
        advice.replace("{origin}", origin)
        if advice
        else f"Call {step.name}() without {origin}, and add that value to the result afterwards"
    )


def _is_null(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Literal) and node.value is None


def _for_condition(site: Site, origin: str) -> str:
    if site.kind is SiteKind.FOR_EACH:
        return f"Test {origin} only inside the map's values, so that the keys are the same whichever way the test goes"
    operators = {node.operator for node in nodes.walk(site.attribute.tree) if isinstance(node, nodes.Binary)}
    if operators & {"&&", "||"} and not site.scope.plan.engine.has(Behaviour.SHORT_CIRCUIT):
        return (
            "Test the known flag in a conditional of its own, as in flag ? (...) : 0. "
            f"In this release, the result of && or || is unknown as long as {origin} is"
        )
    return f"Instead of testing {origin} itself, test the flag or the input that decides whether it is set"
