"""Checks the arguments that Terraform reads before it evaluates anything, which may hold no reference or call."""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind
from tfkeys.config.references import target_in
from tfkeys.evaluation.attributes import outcome_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.validation.violation import Violation
from tfkeys.values.convert import convert
from tfkeys.values.errors import EvalError
from tfkeys.values.types import ANY, BOOL, Type


def first_name_or_call(tree: Node) -> Node | None:
    """Return the first reference or function call in an expression that Terraform is sure to evaluate."""
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, nodes.Name | nodes.Call):
            return node
        if isinstance(node, nodes.Traversal) and isinstance(node.source, nodes.Name):
            return node
        pending += reversed(always_evaluated_parts(node))
    return None


def always_evaluated_parts(node: Node) -> list[Node]:
    """Return the children of a node, without those that Terraform may skip, or whose errors it may pass over."""
    if isinstance(node, nodes.Conditional):
        return [node.condition]
    if isinstance(node, nodes.For):
        return [node.source]
    if isinstance(node, nodes.Binary) and node.operator in ("&&", "||"):
        return []
    if isinstance(node, nodes.Splat) or (isinstance(node, nodes.Call) and node.name.endswith(("try", "can"))):
        return []
    return list(node.children())


def constant_violation(
    shared: Scope, attribute: Attribute, wanted: Type = ANY, tree: Node | None = None
) -> Violation | None:
    """Return the mistake in an argument, or in the part `tree` of one, that must be a constant of the type `wanted`."""
    tree = tree or attribute.tree
    if isinstance(tree, nodes.Literal) and (wanted == ANY or type(tree.value) is (bool if wanted == BOOL else str)):
        return None
    if violation := not_constant(attribute, tree):
        return violation
    if any(free_references(tree)):
        # The reference is in a branch that may not be taken.
        return None
    value, errors = outcome_of(shared, attribute, {}, tree)
    if errors:
        message = f"The value of `{attribute.name}` cannot be worked out: {errors[-1].message}."
        return Violation(errors[-1].place or attribute.place_of(tree), message, "Invalid expression")
    try:
        if wanted == ANY or not convert(value, wanted).is_null:
            return None
    except EvalError:
        pass
    message = f"`{attribute.name}` must be {'`true` or `false`' if wanted == BOOL else 'a string'}."
    return Violation(attribute.place_of(tree), message, "Unsuitable value type")


def not_constant(attribute: Attribute, tree: Node) -> Violation | None:
    """Return the mistake if an expression that must be a constant has a reference or a function call.

    Otherwise None.
    """
    node = first_name_or_call(tree)
    if node is None:
        return None
    reason = "because Terraform reads it before it evaluates anything"
    place = attribute.place_of(node)
    if isinstance(node, nodes.Call):
        message = f"`{attribute.name}` cannot call a function, {reason}. Write the value out."
        return Violation(place, message, "Function calls not allowed", unknown_part=attribute.place)
    advice = "If you meant a string, put it in quotes." if isinstance(node, nodes.Name) else "Write the value out."
    message = f"`{attribute.name}` cannot refer to anything, {reason}. {advice}"
    return Violation(place, message, "Variables not allowed", unknown_part=attribute.place)


def unknown_during_init(attribute: Attribute) -> Iterator[Violation]:
    """Yield a mistake for each reference that `terraform init` cannot evaluate, such as a resource in a
    module's `source`.
    """
    for reference in free_references(attribute.tree):
        target = target_in(reference)
        is_of_a_block = target is not None and target.address.kind not in (AddressKind.VARIABLE, AddressKind.LOCAL)
        if is_of_a_block or dotted_names(reference)[0] in ("each", "count", "self"):
            message = f"`{attribute.name}` can only refer to variables and locals here, because `init` needs its value."
            yield Violation(attribute.place_of(reference), message, "Dynamic value in static context")
