"""Evaluates references, attribute accesses, indexes and splats."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from tfkeys.engines import Behaviour
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.values.cases import either, has_cases, perhaps
from tfkeys.values.convert import convert, unify_values
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.sets import has_uncertain_length
from tfkeys.values.types import ANY, NUMBER, SEQUENCES, STRING, Type, list_of, tuple_of, with_article
from tfkeys.values.unresolved import blocked, length_bounds, maybe_blocked
from tfkeys.values.value import (
    HAS_UNKNOWN,
    NOT_NULL,
    Refinement,
    Value,
    list_value,
    merge_marks,
    string,
    tuple_value,
    unknown,
)

if TYPE_CHECKING:
    from tfkeys.evaluation.expressions.evaluator import Evaluator

# An object whose attributes we cannot list has this one, which answers for all the rest.
OTHER_ATTRIBUTES = "(other attributes)"
_ANY_ELEMENT = Cause(CauseKind.ASSUMED, "any element")


def name(evaluator: Evaluator, node: nodes.Name) -> Value:
    """Evaluate a bare name, such as the variable of a `for` expression."""
    return evaluator.bindings.get(node.name) or evaluator.names.resolve(node.name, ())[0]


def traversal(evaluator: Evaluator, node: nodes.Traversal) -> Value:
    """Evaluate a reference or other expression with its steps, such as `var.subnets[0].id`."""
    source, steps = node.source, node.steps
    if type(source) is not nodes.Name:
        return follow(evaluator, evaluator.evaluate(source), steps)
    if source.name in evaluator.bindings:
        return follow(evaluator, evaluator.bindings[source.name], steps)
    if len(steps) > 1 and source.name in ("var", "local"):
        steps = _with_key_spelled_out(evaluator, node)
    value, used = evaluator.names.resolve(source.name, steps)
    return value if used == len(steps) else follow(evaluator, value, steps[used:])


def _with_key_spelled_out(evaluator: Evaluator, node: nodes.Traversal) -> Sequence[Node]:
    """Return the steps of `var.users[each.key].name` as those of `var.users["ann"].name`, if the key is known.

    A reference that spells out its key depends on that element alone, so an edit to another does not concern it.
    """
    for position, step in enumerate(node.steps):
        if position and type(step) is nodes.Index and (key := _named_key(evaluator, step.key)) is not None:
            return _with_literal_key(node, position, key)
        if type(step) is not nodes.Attr:
            break
    return node.steps


def _named_key(evaluator: Evaluator, key: Node) -> str | None:
    """Return the value of a key such as `each.key`, `var.name` or `local.name`, if it is a plain, known string.

    Terraform has no error to raise for these, so it does not matter that they are looked up before the collection.
    """
    match key:
        case nodes.Traversal(source=nodes.Name(name=root), steps=[nodes.Attr(name=name)]):
            if holder := evaluator.bindings.get(root):
                value = holder.data.get(name) if root == "each" and type(holder.data) is dict else None
            else:
                value = evaluator.names.resolve(root, key.steps)[0] if root in ("var", "local") else None
            if value and type(value.data) is str and not (value.marks or (holder and holder.marks)):
                return value.data
    return None


# In a loop, the same steps must come back, or each turn would count as another read.
@lru_cache(maxsize=256)
def _with_literal_key(node: nodes.Traversal, position: int, key: str) -> Sequence[Node]:
    steps, step = node.steps, node.steps[position]
    literal = nodes.Literal(key).at(step.start, step.end)
    return (*steps[:position], nodes.Index(literal).at(step.start, step.end), *steps[position + 1 :])


def lacks_attribute(evaluator: Evaluator, node: Node) -> bool:
    """Return True if a reference such as `each.value.name` or `var.defaults.name` is sure to fail, because its object
    is null or has no `name`.
    """
    if type(node) is not nodes.Traversal or type(node.source) is not nodes.Name:
        return False
    root, steps = node.source.name, node.steps
    value = evaluator.bindings.get(root)
    if value is None and root == "var" and len(steps) == 2 and type(steps[1]) is nodes.Attr:
        try:
            value, used = evaluator.names.resolve(root, steps)
        except EvalError:
            return False
        steps = steps[used:]
    for step in steps:
        if value is None or type(step) is not nodes.Attr:
            return False
        if type(value.data) is not dict:
            return value.data is None
        if step.name not in value.data:
            return OTHER_ATTRIBUTES not in value.data
        value = value.data[step.name]
    return False


def follow(evaluator: Evaluator, value: Value, steps: Sequence[Node]) -> Value:
    """Apply attribute, index and splat steps to a value, one after the other."""
    for step in steps:
        # Nearly every step is this one, so it goes round the general way.
        if type(step) is nodes.Attr and type(value.data) is dict and not value.marks and step.name in value.data:
            value = value.data[step.name]
            continue
        if value.is_opaque:
            evaluator.unchecked_operations += 1
        try:
            value = _step(evaluator, value, step)
        except EvalError as error:
            evaluator.locate(error, step)
            raise
    return value


def _step(evaluator: Evaluator, value: Value, step: Node) -> Value:
    if type(step) is nodes.Attr:
        if has_cases(value):
            return evaluator.each_case(step, lambda case: _attribute(evaluator, case, step.name), value)
        return _attribute(evaluator, value, step.name)
    if type(step) is nodes.Index:
        return indexed(evaluator, value, step, evaluator.evaluate(step.key))
    assert isinstance(step, nodes.Splat)
    return evaluator.each_case(step, lambda case: _splat(evaluator, case, step.steps), value, monotonic=True)


def indexed(evaluator: Evaluator, collection: Value, step: Node, key: Value) -> Value:
    """Evaluate `collection[key]`. An error is reported at `step`."""
    is_plain_lookup = type(collection.data) is dict and type(key.data) is str and not (collection.marks or key.marks)
    if is_plain_lookup and key.data in collection.data:
        found: Value = collection.data[key.data]
        return found
    evaluator.unchecked_operations += key.is_opaque
    return evaluator.each_case(step, lambda *case: _index(evaluator, *case), collection, key)


def _attribute(evaluator: Evaluator, value: Value, name: str) -> Value:
    if type(value.data) is dict:
        found: Value | None = value.data.get(name) or _other_attribute(value, name)
    elif not value.unresolved:
        raise _no_attributes(value, name)
    elif value.kind == "object":
        type_ = value.type.attributes.get(name)
        found = value.derived(name, lambda: blocked(type_, value)) if type_ else None
    elif value.kind in ("map", "any"):
        found = blocked(value.type.element if value.kind == "map" else ANY, value)
    else:
        raise _no_attributes(value, name)
    if found is None:
        if value.kind == "map":
            raise EvalError(ErrorKind.INVALID_INDEX, "there is no such key", subject=value, key=string(name))
        raise EvalError(ErrorKind.MISSING_ATTRIBUTE, "there is no such attribute", subject=value, key=string(name))
    return evaluator.with_marks(found, value.marks) if value.unresolved else found.marked(value.marks)


def _no_attributes(value: Value, name: str) -> EvalError:
    if value.is_null:
        return EvalError(ErrorKind.NULL_VALUE, "an attribute cannot be read from null", subject=value, key=string(name))
    message = f"{with_article(value.kind)} has no attributes"
    return EvalError(ErrorKind.MISSING_ATTRIBUTE, message, subject=value, key=string(name))


def _other_attribute(value: Value, name: str) -> Value | None:
    other: Value | None = value.data.get(OTHER_ATTRIBUTES)
    if other is None or not other.unresolved:
        return other

    def own() -> Value:
        plain = blocked(other.type, other).marked(other.marks) if other.is_opaque and not has_cases(other) else other
        return _named(plain, name)

    # Each name needs a value of its own, or a condition on one would settle all the others.
    return other.derived((OTHER_ATTRIBUTES, name), own)


def _named(value: Value, name: str) -> Value:
    """Put an attribute's real name into the explanation of a value that stood for "any other attribute" of its
    resource.
    """
    if not value.unresolved:
        return value
    cause = None
    for step in value.data.cause.chain():
        message, subject = (text.replace(OTHER_ATTRIBUTES, name) for text in (step.message, step.name))
        cause = Cause(step.kind, message, step.place, cause, step.subject, subject, step.error)
    data = value.data._replace(cause=cause)
    if has_cases(value):
        data = data._replace(cases=tuple([_named(case, name) for case in data.cases]))
    return Value(value.kind, value.type, data, value.flags, 1, value.marks)


def _index(evaluator: Evaluator, collection: Value, key: Value) -> Value:
    if collection.is_null:
        raise EvalError(ErrorKind.NULL_VALUE, "null cannot be indexed", subject=collection, key=key)
    if key.is_null:
        raise EvalError(ErrorKind.NULL_VALUE, "an index cannot be null", subject=key)
    kind = collection.kind
    if kind == "any" or (key.kind == "any" and key.is_unknown):
        result = blocked(ANY, collection if collection.unresolved and not key.is_unknown else key)
        return evaluator.with_marks(result, collection.marks)
    if kind not in ("list", "tuple", "map", "object"):
        raise EvalError(ErrorKind.INVALID_INDEX, f"{with_article(kind)} cannot be indexed", subject=collection, key=key)
    try:
        key = convert(key, NUMBER if kind in SEQUENCES else STRING)
    except EvalError:
        message = f"{with_article(kind)} is indexed by {'number' if kind in SEQUENCES else 'string'}"
        raise EvalError(ErrorKind.INVALID_INDEX, message, subject=collection, key=key) from None
    # Terraform drops the marks of an object's key.
    marks = collection.marks if kind == "object" else merge_marks(collection.marks, key.marks)
    element = collection.type.element if kind in ("list", "map") else ANY
    if key.is_opaque and not collection.unresolved:
        options = list(collection.parts)
        return (either(key.data.cause, options) if options else blocked(element, key)).marked(marks)
    by_type = kind == "tuple" or (
        kind == "object" and (collection.is_opaque or evaluator.engine.has(Behaviour.UNKNOWN_OBJECTS_INDEX_BY_TYPE))
    )
    if key.unresolved or (collection.unresolved and not by_type):
        result = blocked(element, *(value for value in (collection, key) if value.unresolved))
        return evaluator.with_marks(result, collection.marks if result.is_unknown else marks)
    if kind in ("map", "object"):
        try:
            return _attribute(evaluator, collection, key.data).marked(marks)
        except EvalError:
            raise EvalError(ErrorKind.INVALID_INDEX, "there is no such key", subject=collection, key=key) from None
    if not isinstance(key.data, int) or not 0 <= key.data < length_bounds(collection)[0]:
        raise EvalError(ErrorKind.INVALID_INDEX, "there is no such element", subject=collection, key=key)
    found: Value = (
        blocked(collection.type.parts[key.data], collection) if collection.unresolved else collection.data[key.data]
    )
    return found.marked(marks)


def _splat(evaluator: Evaluator, source: Value, steps: Sequence[Node]) -> Value:
    marks, source = source.marks, source.unmarked()
    if source.kind not in SEQUENCES:
        if source.is_null:
            return tuple_value(()).marked(marks if evaluator.engine.has(Behaviour.SPLATS_KEEP_MARKS) else None)
        if source.unresolved and (source.kind == "any" or not source.never_null):
            if source.is_unknown and source.kind != "any":
                # It may turn out null and give no elements, but Terraform takes the steps all the same.
                follow(evaluator, source, steps)
            return evaluator.with_marks(blocked(ANY, source), marks, Behaviour.SPLATS_KEEP_MARKS)
        source = tuple_value((source.marked(marks),))
        marks = marks if evaluator.engine.has(Behaviour.SPLATS_KEEP_MARKS) else None
    if source.is_null:
        raise EvalError(ErrorKind.NULL_VALUE, "[*] cannot be used on a null list, set or tuple", subject=source)

    def type_after(element: Type) -> Type:
        # Terraform takes the steps on an unknown element, so they can fail though the list is empty.
        example = blocked(element, source) if source.unresolved else unknown(element, _ANY_ELEMENT)
        return follow(evaluator, example, steps).type

    if source.unresolved:
        if source.kind == "tuple":
            result = blocked(tuple_of(map(type_after, source.type.parts)), source, refinement=NOT_NULL)
        else:
            bounds = Refinement(True, "", *length_bounds(source)) if evaluator.refines else NOT_NULL
            result = blocked(list_of(type_after(source.type.element)), source, refinement=bounds)
        return evaluator.with_marks(result, marks, Behaviour.REFINEMENTS)
    evaluator.spend(len(source.data))
    try:
        items = [follow(evaluator, item, steps) for item in source.data]
    except EvalError as error:
        error.sensitive |= marks is not None
        raise
    if source.kind == "tuple":
        return tuple_value(items).marked(marks)
    if not items:
        empty = list_value(type_after(source.type.element), ())
        return empty.marked(marks if evaluator.engine.has(Behaviour.SPLATS_KEEP_MARKS) else None)
    return in_uncertain_order(source, list_value(*unify_values(items))).marked(marks)


def in_uncertain_order(source: Value, result: Value) -> Value:
    """Mark a list that was made from a set as only one possibility, if tfkeys lacks some of the set's elements.

    The missing elements could sort in any order, or turn out to be equal and merge.
    """
    if not has_uncertain_length(source) or all(item.flags & HAS_UNKNOWN or item.wholly_known for item in source.data):
        return result
    hidden = next(item for item in source.data if not item.flags & HAS_UNKNOWN and not item.wholly_known)
    return perhaps(maybe_blocked(ANY, hidden).data.cause, result)
