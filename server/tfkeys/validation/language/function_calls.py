"""Calls of functions that the engine does not have."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.config.versions import required_providers
from tfkeys.engines import Behaviour, Engine
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Scope
from tfkeys.functions.dispatch import NAMES, exists
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Place
from tfkeys.validation.language.blocks import engine_title
from tfkeys.validation.language.constants import always_evaluated_parts
from tfkeys.validation.language.table import LATER_FUNCTIONS, NOWHERE
from tfkeys.validation.violation import Violation
from tfkeys.values.errors import ErrorKind

# Finds every function name in an expression's text, and some other words, without walking its tree.
_BEFORE_A_BRACKET = re.compile(r"([\w:-]+)\s*\(")
_NAMES = [*sorted(NAMES), "try", "can", "convert"]
_REPLACED = {"list": "tolist([a, b])", "map": "tomap({ key = value })"}
_MAY_BE_SKIPPED = (
    "The plan fails as soon as it evaluates this call, which it may not do with the values that it has now."
)


@lru_cache(maxsize=1024)
def _is_built_in(name: str, engine: Engine) -> bool:
    if name.startswith("core::") and engine.has(Behaviour.FUNCTION_NAMESPACES):
        name = name.removeprefix("core::")
    return name in ("try", "can") or exists(name, engine) or LATER_FUNCTIONS.get(name, NOWHERE).includes(engine)


@memoised
def function_violations(shared: Scope, address: Address, engine: Engine) -> tuple[Violation, ...]:
    """Return the calls of unknown functions in one definition.

    A call that Terraform may never evaluate is marked uncertain.
    """
    definition = shared.module.definitions.get(address)
    if isinstance(definition, Block):
        # A provider that nothing uses, and an action that nothing triggers, are never evaluated.
        expressions = list(_expressions(definition, address.kind not in (AddressKind.PROVIDER, AddressKind.ACTION)))
    else:
        expressions = [(definition, True)] if definition else []
    found = []
    for attribute, is_always_evaluated in expressions:
        if "(" in attribute.text and not all(
            _is_built_in(name, engine) for name in _BEFORE_A_BRACKET.findall(attribute.text)
        ):
            for call, is_certain in _calls(attribute.tree, is_always_evaluated):
                if not _is_built_in(call.name, engine) and (violation := _unknown(shared, attribute, call, engine)):
                    # Without namespaces, such a name does not even parse.
                    is_certain |= "::" in call.name and not engine.has(Behaviour.FUNCTION_NAMESPACES)
                    found.append(violation if is_certain else violation._replace(doubt=_MAY_BE_SKIPPED))
    # In JSON, an object that may be a nested block is there twice.
    return tuple({violation.place: violation for violation in found}.values())


def _expressions(block: Block, is_always_evaluated: bool) -> Iterator[tuple[Attribute, bool]]:
    for name, attribute in block.attributes.items():
        is_constant = block.type == "variable" or (block.type == "output" and name != "value")
        if not is_constant:
            yield attribute, is_always_evaluated
    # The data source of a check is a definition of its own.
    for inner in block.blocks if block.type != "check" else block.nested("assert"):
        yield from _expressions(inner, is_always_evaluated and inner.type not in ("content", "connection"))


def _calls(tree: Node, is_always_evaluated: bool) -> Iterator[tuple[nodes.Call, bool]]:
    pending = [(tree, is_always_evaluated)]
    while pending:
        node, is_certain = pending.pop()
        children, certain_children = node.children(), set(always_evaluated_parts(node))
        if isinstance(node, nodes.Call):
            yield node, is_certain
            # The second argument of `convert` is a type.
            children = children[:1] if node.name.removeprefix("core::") == "convert" else children
        pending += [(child, is_certain and child in certain_children) for child in reversed(children)]


def _unknown(shared: Scope, attribute: Attribute, call: nodes.Call, engine: Engine) -> Violation | None:
    whole = attribute.place_of(call)
    place = whole._replace(end=whole.start + len(call.name))
    if not (call.name.startswith("provider::") and engine.has(Behaviour.FUNCTION_NAMESPACES)):
        return unknown_function(call.name, place, engine)._replace(unknown_part=whole)
    provider = call.name.split("::")[1]
    if provider in required_providers(shared.module.definitions.settings):
        return None
    message = (
        f"`{call.name}` is a function of the provider `{provider}`, which this module does not require. "
        "Add the provider to the module's `required_providers`."
    )
    return Violation(place, message, "Unknown provider function", ErrorKind.UNKNOWN_FUNCTION, is_about_absence=True)


def unknown_function(name: str, place: Place, engine: Engine) -> Violation:
    """Return the error for a call of a function that the engine lacks, with a likely spelling if there is one."""
    message = f"{engine_title(engine)} has no function `{name}`."
    violation = Violation(place, message, "Call to unknown function", ErrorKind.UNKNOWN_FUNCTION, unknown_part=place)
    if name in _REPLACED:
        return violation._replace(message=f"{message} Terraform 0.15 removed it. Write `{_REPLACED[name]}` instead.")
    if name in _NAMES or name in LATER_FUNCTIONS:
        return violation._replace(message=f"{message} It belongs to another release of Terraform or OpenTofu.")
    return violation.suggesting(name, _NAMES)
