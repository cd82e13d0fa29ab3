"""Evaluates `for` expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from tfkeys.engines import Behaviour
from tfkeys.evaluation.expressions.access import in_uncertain_order
from tfkeys.evaluation.expressions.constructors import as_condition, as_key
from tfkeys.syntax import nodes
from tfkeys.values.cases import either, has_cases, leaves, perhaps
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.provenance import CauseKind
from tfkeys.values.terms import Term, part_of, with_term
from tfkeys.values.types import ANY, COLLECTIONS, MAPPINGS, NUMBER, PRIMITIVES, STRING
from tfkeys.values.unresolved import blocked
from tfkeys.values.value import (
    HAS_MARKS,
    HAS_UNKNOWN,
    MAY_BE_UNKNOWN,
    NOT_NULL,
    TRUE,
    Value,
    merge_marks,
    number,
    object_value,
    opaque,
    string,
    tuple_value,
    unknown,
)

if TYPE_CHECKING:
    from tfkeys.evaluation.expressions.evaluator import Evaluator

_Evaluate = Callable[[nodes.Node], Value]


class _Entry(NamedTuple):
    condition: Value
    key: Value
    value: Value


def elements(collection: Value) -> Iterator[tuple[Value, Value]]:
    """Yield each key and value of a collection, in Terraform's order.

    One that tfkeys lacks yields a single stand-in pair.
    """
    if collection.unresolved:
        cause = collection.data.cause
        element_type = collection.type.element if collection.kind in COLLECTIONS else ANY
        value = part_of(collection, ["value"], opaque(element_type, cause))
        key_type = STRING if collection.kind in MAPPINGS else NUMBER if collection.kind == "list" else ANY
        yield (
            value if collection.kind == "set" else part_of(collection, ["key"], opaque(key_type, cause, NOT_NULL)),
            value,
        )
    elif collection.kind in MAPPINGS:
        for name in sorted(collection.data):
            yield string(name), collection.data[name]
    else:
        for position, item in enumerate(collection.data):
            yield item if collection.kind == "set" else number(position), item


def loop(evaluator: Evaluator, node: nodes.For, value_of: _Evaluate | None = None) -> Value:
    """Evaluate a `for` expression.

    If `value_of` is given, it evaluates each element's result in place of the evaluator.
    """
    source = evaluator.evaluate(node.source)
    evaluator.unchecked_operations += source.is_opaque
    return evaluator.each_case(
        node.source, lambda case: _loop_over(evaluator, node, case, value_of), source, monotonic=not node.key_name
    )


def _loop_over(evaluator: Evaluator, node: nodes.For, source: Value, value_of: _Evaluate | None) -> Value:
    evaluator.checked(_as_collection, source, node.source)
    checks_unknown = evaluator.engine.has(Behaviour.FILTERS_CHECKED_ON_UNKNOWN_COLLECTIONS) and source.kind != "any"
    if node.condition and (checks_unknown if source.is_unknown else not source.data):
        marks = _check_condition(evaluator, node, node.condition).marks
        if evaluator.engine.has(Behaviour.FILTERS_CHECKED_ON_UNKNOWN_COLLECTIONS):
            source = source.marked(marks)
    if source.is_unknown:
        return evaluator.with_marks(blocked(ANY, source), None if source.kind == "any" else source.marks)
    if not source.unresolved:
        try:
            result = _build(evaluator, node, _entries(evaluator, node, source, value_of))
        except EvalError as error:
            error.out_of(source)
            raise
        ordered = result.is_unknown or (node.key and not node.groups and not node.key_name)
        return evaluator.with_marks(result if ordered else in_uncertain_order(source, result), source.marks)
    try:
        example = _build(evaluator, node, _entries(evaluator, node, source, value_of))
    except EvalError as error:
        # The collection may be empty.
        evaluator.may_fail(error.out_of(source), source.data.cause)
        return blocked(ANY, source).marked(source.marks)
    if example.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN | HAS_MARKS):
        return perhaps(source.data.cause, example).marked(source.marks)
    return blocked(ANY, source, refinement=NOT_NULL).marked(source.marks)


def _check_condition(evaluator: Evaluator, node: nodes.For, condition: nodes.Node) -> Value:
    """Evaluate a loop's `if` clause once with unknown elements, as Terraform does.

    It can fail even for an empty collection.
    """
    element = with_term(unknown(ANY, evaluator.cause(CauseKind.ASSUMED, "any element", node)), Term("any element"))
    outer = evaluator.bindings
    evaluator.bindings = {**outer, node.value_name: element, node.key_name or node.value_name: element}
    try:
        return evaluator.checked(as_condition, evaluator.evaluate(condition), condition)
    finally:
        evaluator.bindings = outer


def _as_collection(value: Value) -> Value:
    if value.is_null:
        raise EvalError(ErrorKind.NULL_VALUE, "a for expression cannot loop over null", subject=value)
    if value.kind in PRIMITIVES:
        raise EvalError(ErrorKind.WRONG_TYPE, f"a for expression cannot loop over a {value.kind}", subject=value)
    return value


def _entries(evaluator: Evaluator, node: nodes.For, source: Value, value_of: _Evaluate | None) -> list[_Entry]:
    entries = []
    unknown_part = None
    outer = evaluator.bindings
    bindings = evaluator.bindings = dict(outer)
    try:
        for key, value in elements(source):
            evaluator.spend(1)
            bindings[node.value_name] = value
            if node.key_name:
                bindings[node.key_name] = key
            entry = _entry(evaluator, node, value_of or evaluator.evaluate, unknown_part)
            entries.append(entry)
            if entry.condition.flags | entry.key.flags and not unknown_part:
                unknown_part = next((part for part in (entry.condition, entry.key) if part.is_unknown), None)
    finally:
        evaluator.bindings = outer
    return entries


def _entry(evaluator: Evaluator, node: nodes.For, value_of: _Evaluate, unknown_part: Value | None) -> _Entry:
    condition = TRUE
    if node.condition:
        condition = _filter_or_key(evaluator, node, node.condition, unknown_part)
    if condition.data is False or condition.is_unknown:
        return _Entry(condition, TRUE, TRUE)
    try:
        key = _filter_or_key(evaluator, node, node.key, unknown_part) if node.key else TRUE
        evaluator.unchecked_operations += condition.is_opaque or key.is_opaque
        return _Entry(condition, key, key if key.is_unknown else value_of(node.value))
    except EvalError as error:
        if not condition.unresolved:
            raise
        evaluator.may_fail(error, condition.data.cause)
        hidden = opaque(ANY, condition.data.cause)
        return _Entry(condition, hidden, hidden)


def _filter_or_key(evaluator: Evaluator, node: nodes.For, part: nodes.Node, unknown_part: Value | None) -> Value:
    """Evaluate a loop's `if` clause or key for one element, and convert it to a bool or a string.

    Once an earlier filter or key is unknown, Terraform lets one pass that is null or of the wrong type.
    """
    value, is_key = evaluator.evaluate(part), part is node.key
    if type(value.data) is (str if is_key else bool):
        return value
    try:
        return evaluator.checked(as_key if is_key else as_condition, value, part)
    except EvalError:
        # It ignores the type of an unknown key, and sees that of a list's unknown filter only in its first try.
        if value.is_unknown and (is_key or not node.key):
            if not is_key:
                _check_condition(evaluator, node, part)
            return blocked(ANY, value).marked(value.marks)
        if unknown_part is None:
            raise
        return unknown_part


def _build(evaluator: Evaluator, node: nodes.For, entries: list[_Entry]) -> Value:
    marks = None
    for condition, key, _ in entries:
        if condition.marks or key.marks:
            marks = merge_marks(marks, merge_marks(condition.marks, None if condition.unresolved else key.marks))
    if node.key and not node.groups:
        _check_keys(evaluator, node.key, [entry for entry in entries if entry.condition.data is True])
    for condition, key, _ in entries:
        if condition.is_unknown and node.condition:
            message = "it decides the filter, so the whole result is unknown"
            return evaluator.with_marks(
                evaluator.spread(blocked(ANY, condition), CauseKind.FILTER, message, node.condition), marks
            )
        if key.is_unknown and not condition.unresolved:
            return evaluator.with_marks(_keyed(evaluator, node, [_Entry(condition, key, key)]), marks)
    kept = [entry for entry in entries if entry.condition.data is not False]
    doubtful = [entry.condition for entry in kept if entry.condition.unresolved]
    if not doubtful:
        return _keyed(evaluator, node, kept).marked(marks)
    data = doubtful[0].data
    if any(leaf.is_unknown for condition in doubtful for leaf in leaves(condition)):
        return blocked(ANY, *doubtful).marked(marks)
    try:
        with_all = _keyed(evaluator, node, kept)
    except EvalError as error:
        evaluator.may_fail(error, data.cause)
        return opaque(ANY, data.cause, NOT_NULL).marked(marks)
    if has_cases(doubtful[0]) or any(condition.data is not data for condition in doubtful):
        return perhaps(data.cause, with_all).marked(marks)
    without = _keyed(evaluator, node, [entry for entry in kept if not entry.condition.unresolved])
    return either(data.cause, (with_all, without), data).marked(marks)


def _keyed(evaluator: Evaluator, node: nodes.For, entries: list[_Entry]) -> Value:
    if not node.key:
        return tuple_value([entry.value for entry in entries])
    if missing := [entry.key for entry in entries if entry.key.unresolved]:
        result = blocked(ANY, *missing, refinement=NOT_NULL)
        return evaluator.spread(result, CauseKind.KEY, "it is a key, so the whole map is unknown", node.key)
    if node.groups:
        groups: dict[str, list[Value]] = {}
        for entry in entries:
            groups.setdefault(entry.key.data, []).append(entry.value)
        return object_value({key: tuple_value(group) for key, group in groups.items()})
    attributes = {entry.key.data: entry.value for entry in entries}
    if len(attributes) < len(entries):
        _check_keys(evaluator, node.key, entries)
    return object_value(attributes)


def _check_keys(evaluator: Evaluator, node: nodes.Node, entries: list[_Entry]) -> None:
    """Raise EvalError if a `for` expression produces the same known key twice, whatever its unknown keys turn
    out to be.
    """
    seen = set()
    for entry in entries:
        if entry.key.unresolved:
            continue
        if entry.key.data in seen:
            error = EvalError(ErrorKind.DUPLICATE_KEY, "two elements have the same key", key=entry.key)
            error.sensitive = any(other.key.marks for other in entries)
            evaluator.locate(error, node)
            raise error
        seen.add(entry.key.data)
