"""Evaluates literals, tuples, objects and string templates."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tfkeys.syntax import nodes
from tfkeys.values.cases import has_cases
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.graphemes import safe_prefix
from tfkeys.values.numbers import parse_number
from tfkeys.values.plain import from_plain
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import ANY, BOOL, STRING
from tfkeys.values.unresolved import blocked
from tfkeys.values.value import (
    MAX_STRING,
    Refinement,
    Value,
    merge_marks,
    number,
    object_value,
    string,
    tuple_value,
)

if TYPE_CHECKING:
    from tfkeys.evaluation.expressions.evaluator import Evaluator

_MAX_PREFIX = 128
_CHARACTERS_PER_STEP = 64


def literal(evaluator: Evaluator, node: nodes.Literal) -> Value:
    value: Value | None = node.evaluated
    if value is None:
        value = node.evaluated = from_plain(node.value)
    return value


def numeral(evaluator: Evaluator, node: nodes.Numeral) -> Value:
    value: Value | None = node.evaluated
    if value is None:
        value = node.evaluated = number(parse_number(node.digits))
    return value


def tuple_(evaluator: Evaluator, node: nodes.Tuple) -> Value:
    """Evaluate a tuple expression, such as `[a, b]`."""
    return tuple_value([evaluator.evaluate(item) for item in node.items])


def as_key(value: Value) -> Value:
    """Convert a value to a string for use as a key. Raise EvalError if it is null or cannot be converted."""
    if value.is_null:
        raise EvalError(ErrorKind.NULL_VALUE, "a key cannot be null", subject=value)
    return convert(value, STRING)


def as_condition(value: Value) -> Value:
    """Convert a value to a bool for use as a condition. Raise EvalError if it is null or cannot be converted."""
    if value.is_null:
        raise EvalError(ErrorKind.NULL_VALUE, "a condition cannot be null", subject=value)
    return convert(value, BOOL)


def object_(evaluator: Evaluator, node: nodes.Object) -> Value:
    """Evaluate an object expression, such as `{ name = value }`."""
    attributes, missing, marks = {}, [], None
    for key_node, value_node in node.entries:
        if type(key_node) is nodes.Literal and type(key_node.value) is str and key_node.value.isascii():
            attributes[key_node.value] = evaluator.evaluate(value_node)
            continue
        key = evaluator.checked(as_key, evaluator.evaluate(key_node), key_node)
        value = evaluator.evaluate(value_node)
        marks = merge_marks(marks, key.marks)
        if key.unresolved:
            missing.append(
                evaluator.spread(key, CauseKind.KEY, "it is a key, so the whole object is unknown", key_node)
            )
        else:
            attributes[key.data] = value
    return blocked(ANY, *missing) if missing else object_value(attributes).marked(marks)


def template(evaluator: Evaluator, node: nodes.Template) -> Value:
    """Evaluate a string template, such as `"${var.name}-web"`."""
    parts = [evaluator.evaluate(part) for part in node.parts]
    texts = [part.data for part in parts if type(part.data) is str and not part.flags]
    if len(texts) == len(parts):
        return _paid_for(evaluator, string(_joined(texts)))
    # Several choices in one text multiply into more cases than are kept, so none is followed.
    several = sum(map(has_cases, parts)) > 1
    try:
        text = concatenate(parts) if several else evaluator.each_case(node, lambda *cases: concatenate(cases), *parts)
    except EvalError as error:
        at_fault = (written for written, part in zip(node.parts, parts, strict=True) if part is error.subject)
        evaluator.locate(error, next(at_fault, node))
        raise
    return _paid_for(evaluator, text)


def _paid_for(evaluator: Evaluator, text: Value) -> Value:
    """Charge a long string to the evaluator's step budget and return it, so that a loop over such strings
    cannot fill memory.
    """
    if type(text.data) is str and len(text.data) > _CHARACTERS_PER_STEP:
        evaluator.spend(len(text.data) // _CHARACTERS_PER_STEP)
    return text


def joined(evaluator: Evaluator, node: nodes.Joined) -> Value:
    """Evaluate a template's `%{ for }` directive, by joining the strings that its loop gives."""

    def join(parts: Value) -> Value:
        if parts.is_unknown:
            return blocked(STRING, parts)
        text = blocked(STRING, parts) if parts.unresolved else concatenate(parts.data)
        return (blocked(STRING, text) if text.unresolved else text).marked(parts.marks)

    return evaluator.each_case(node, join, evaluator.evaluate(node.loop))


def concatenate(parts: Sequence[Value]) -> Value:
    """Join the parts of a template into one string. The result is not known if any part is not."""
    texts, missing, marks = [], [], None
    for part in parts:
        if part.is_null:
            raise EvalError(ErrorKind.NULL_VALUE, "a string cannot include null", subject=part)
        marks = merge_marks(marks, part.marks)
        if part.unresolved:
            missing.append(part)
            continue
        # Terraform converts the parts that follow an unknown one too, so they can fail.
        converted = convert(part, STRING).data
        if not missing:
            texts.append(converted)
    text = _joined(texts)
    if not missing:
        return string(text).marked(marks)
    refinement = Refinement(True, safe_prefix(text.encode()[:_MAX_PREFIX].decode(errors="ignore")))
    return blocked(STRING, *missing, refinement=refinement).marked(marks)


def _joined(texts: Sequence[str]) -> str:
    if sum(map(len, texts)) > MAX_STRING:
        raise LimitError(f"a string has more than {MAX_STRING:,} characters")
    return "".join(texts)
