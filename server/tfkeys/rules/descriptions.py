"""Describes the values in an error for its message, without revealing anything sensitive."""

from collections.abc import Sequence
from functools import lru_cache

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.config.module import repetition_name
from tfkeys.config.references import target_in
from tfkeys.evaluation.graph import Vertex, ancestors, attribute_targets, referenced
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place
from tfkeys.syntax.quoting import object_key, quoted
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.validation.errors import PlanError
from tfkeys.validation.reference_checks import missing_key_message, stray_key_message
from tfkeys.values.display import cut, in_a_report, outline
from tfkeys.values.errors import EvalError
from tfkeys.values.types import MAPPINGS, Type, with_article
from tfkeys.values.unify import unify
from tfkeys.values.value import Value

_MAX_NAMES = 8


def raised(error: PlanError) -> EvalError:
    """Return the evaluation error behind a plan error. Only the errors of `for_each` and `count` have none."""
    assert error.raised is not None, "only the errors of sites have none"
    return error.raised


def may_be_from_state(error: PlanError) -> bool:
    """Return whether the values in an error may have been read from a state file, in which case they must not
    be shown.
    """
    plan = error.scope.plan
    return plan.prior is not None and not plan.is_symbolic and not error.in_validation


def is_secret(error: PlanError) -> bool:
    """Return whether the values in an error must be hidden, because they are sensitive or may come from a state."""
    failure = raised(error)
    return (
        failure.sensitive
        or may_be_from_state(error)
        or any(value is not None and value.marks for value in (failure.subject, failure.key))
    )


def shown(error: PlanError, value: Value | None) -> str:
    """Write a value from an error for its message, or "(sensitive value)" if it must be hidden."""
    if value is None or is_secret(error):
        return "(sensitive value)"
    return outline(value) if raised(error).is_masked else in_a_report(value)


def reads_root_inputs(error: PlanError) -> bool:
    """Return whether the failing value may be made from a var file, `TF_VAR_`, Terragrunt's inputs or the like."""
    module = error.scope.module
    return _is_fed_by_root_inputs(error, [(module, error.address), *attribute_targets(module, error.attribute)])


def _is_fed_by_root_inputs(error: PlanError, starts: list[Vertex]) -> bool:
    root, inputs = error.scope.plan.root.module, error.scope.plan.inputs
    given = {(root, variable) for variable in root.definitions.variables if inputs.get(variable.name) is not None}
    return bool(given) and not given.isdisjoint(ancestors(starts))


def is_from_input(error: PlanError) -> bool:
    """Return whether the collection that lacks a key may come from the root's inputs, as opposed to being
    written in the code.
    """
    module, step = error.scope.module, failing_node(error)
    for reference in free_references(error.attribute.tree):
        if step in reference.steps and (vertex := referenced(module, reference)):
            return _is_fed_by_root_inputs(error, [vertex])
    return reads_root_inputs(error)


def nearest_name(error: PlanError) -> str | None:
    return None if is_secret(error) else raised(error).nearest_name()


def listed(names: Sequence[str]) -> str:
    """Join names with commas for a message, counting the rest if there are many."""
    more = len(names) - _MAX_NAMES
    return ", ".join(cut(name) for name in names[:_MAX_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def contents(error: PlanError, value: Value) -> str:
    """Describe a collection's keys or length for a message, as in `it has only "a", "b"`.

    The keys of an input are not revealed.
    """
    if value.kind in MAPPINGS and value.data and not value.unresolved and is_from_input(error):
        return f"it is {outline(value)}"
    if value.kind in MAPPINGS:
        names = sorted(value.type.names if value.unresolved else value.data)
        if not names:
            return "it is an empty map" if value.kind == "map" else "it is an empty object, {}"
        return f"it has only {listed([quoted(name) for name in names])}"
    length = len(value.type.parts if value.unresolved else value.data)
    return f"it has {length:,} element{'s' * (length != 1)}" if length else "it is empty"


def path_text(path: Sequence[str | int]) -> str:
    """Write a path of keys and indexes as HCL, such as `[1].port`."""
    return "".join(
        f"[{step}]" if isinstance(step, int) else f".{step}" if object_key(step) == step else f"[{quoted(step)}]"
        for step in path
    )


def failing_node(error: PlanError) -> Node | None:
    """Return the innermost subexpression at which an error occurs, or None if the error lies outside its attribute."""
    return _innermost_at(error.attribute, error.place)


# The message, the trace and the advice of one finding each ask.
@lru_cache(maxsize=16)
def _innermost_at(attribute: Attribute, place: Place) -> Node | None:
    found = [node for node in nodes.walk(attribute.tree) if attribute.place_of(node) == place]
    return found[-1] if found else None


def offending_text(error: PlanError) -> str:
    return offending_reference(error) or "the value"


def offending_reference(error: PlanError) -> str | None:
    """Return the text of the reference that gives the offending value.

    Any other expression gives None, as it may be secret.
    """
    attribute, node = error.attribute, failing_node(error)
    if node:
        for outer in nodes.walk(attribute.tree):
            if isinstance(outer, nodes.Traversal) and isinstance(outer.source, nodes.Name) and node in outer.steps:
                return cut(" ".join(attribute.text[outer.start : node.start].split()))
    if isinstance(node, nodes.Name) or (isinstance(node, nodes.Traversal) and isinstance(node.source, nodes.Name)):
        return cut(" ".join(attribute.text_of(node).split()))
    return None


def failing_instance(error: PlanError) -> str:
    """Return the block with the key of the first instance that fails, as in `aws_subnet.a["b"]`."""
    key = error.key
    if not isinstance(key, str | int) or error.address.kind is AddressKind.IMPORT or may_be_from_state(error):
        return str(error.address)
    return f"{error.address}[{cut(quoted(key)) if isinstance(key, str) else key}]"


def block_read(error: PlanError) -> Address | None:
    """Return the resource or module call whose instance or attribute the failing reference asks for, or None."""
    step = failing_node(error)
    for target in filter(None, map(target_in, free_references(error.attribute.tree))):
        block = error.scope.module.block(target.address)
        if block and target.address.kind is not AddressKind.VARIABLE:
            follows_key = repetition_name(block) and isinstance(step, nodes.Attr)
            if step in target.rest[: 2 if follows_key else 1]:
                return target.address
    return None


def is_instance_key(step: Node | None) -> bool:
    """Return whether a step looks like an instance key: `[0]`, `[count.index]` or `[each.key]`."""
    if not isinstance(step, nodes.Index):
        return False
    return isinstance(step.key, nodes.Numeral) or dotted_names(step.key) in (["count", "index"], ["each", "key"])


def misread_instances(error: PlanError) -> str | None:
    """Return a message if a reference fails because it lacks an instance key, or has one for a block with a
    single instance.
    """
    step = failing_node(error)
    for reference in free_references(error.attribute.tree):
        target = target_in(reference)
        block = target and target.rest and error.scope.module.block(target.address)
        if not (target and block) or target.address.kind is AddressKind.VARIABLE:
            continue
        name, first = target.address, target.rest[0]
        repetition = repetition_name(block)
        if first is step and isinstance(step, nodes.Attr) and repetition:
            return missing_key_message(name, repetition, step.name)
        if first is step and is_instance_key(step) and not repetition:
            return stray_key_message(name)
        if isinstance(first, nodes.Splat) and step in first.steps[:1] and repetition == "for_each":
            return f"{name} has for_each, so it is a map, and [*] does not list its instances. Write values({name})[*]"
    return None


def type_clash(first: Type, second: Type) -> str:
    """Describe where two incompatible types differ, as in "at .port, one is a string and the other a list"."""
    path: list[str | int] = []
    while first.kind == second.kind and (first.names, len(first.parts)) == (second.names, len(second.parts)):
        pairs = enumerate(zip(first.parts, second.parts, strict=True))
        position = next((at for at, pair in pairs if unify(pair) is None), None)
        if position is None:
            break
        path.append(first.names[position] if first.names else position)
        first, second = first.parts[position], second.parts[position]
    where = f"at {path_text(path)}, " if path else ""
    if first.kind != second.kind:
        return f"{where}one is {with_article(first.kind)} and the other {with_article(second.kind)}"
    if first.kind != "object":
        return f"{where}they differ in length, and their elements are not all of one type"
    differing = listed(sorted(set(first.names) ^ set(second.names)))
    return f"{where}they have different attributes ({differing}), and those are not all of one type"
