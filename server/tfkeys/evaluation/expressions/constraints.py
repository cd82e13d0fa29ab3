"""Reads type constraints, such as a variable's `type`, with the defaults of their `optional()` attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node, unwrapped
from tfkeys.values.cases import for_each_case, has_cases
from tfkeys.values.convert import convert, unify_values
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.identity import identical
from tfkeys.values.sets import set_value
from tfkeys.values.types import ANY, COLLECTIONS, PRIMITIVES, Type, object_of, tuple_of
from tfkeys.values.unresolved import refined
from tfkeys.values.value import NOT_NULL, NULL, Value, object_value, opaque, tuple_value


class Constraint(NamedTuple):
    type: Type
    defaults: Mapping[str, Value] = {}
    # Only the parts that have defaults somewhere below: by attribute name, by position, or None for elements.
    parts: Mapping[str | int | None, Constraint] = {}

    def apply(self, value: Value) -> Value:
        return convert(_with_defaults(value, self), self.type)

    def changes_a_default_of(self, earlier: Constraint) -> bool:
        """Return whether an attribute that is optional in both types has another default in this one."""
        now, before = dict(_optional_attributes(self.type, self)), dict(_optional_attributes(earlier.type, earlier))
        return any(not identical(now[path], before[path]) for path in now.keys() & before.keys())


def _optional_attributes(type_: Type, constraint: Constraint | None) -> Iterator[tuple[tuple[object, ...], Value]]:
    """Yield the path of each optional attribute, at any depth, with its default or else null."""
    defaults, parts = (constraint.defaults, constraint.parts) if constraint else ({}, {})
    for name in type_.optional:
        default = defaults.get(name, NULL)
        yield (name,), NULL if default.is_null else default
    for position, part in enumerate(type_.parts):
        step = type_.names[position] if type_.names else position if type_.kind == "tuple" else None
        yield from (((step, *path), default) for path, default in _optional_attributes(part, parts.get(step)))


def parse_constraint(node: Node, evaluate: Callable[[Node], Value]) -> Constraint:
    """Read a type expression such as `map(object({...}))`. `evaluate` gives the defaults in its `optional()` calls."""
    node = unwrapped(node)
    if isinstance(node, nodes.Name):
        if node.name in PRIMITIVES or node.name == "any":
            return Constraint(Type(node.name))
        if node.name in ("list", "map"):
            return Constraint(Type(node.name, (ANY,)))
    elif isinstance(node, nodes.Call) and len(node.arguments) == 1:
        inner = node.arguments[0]
        if node.name in COLLECTIONS:
            element = parse_constraint(inner, evaluate)
            return Constraint(Type(node.name, (element.type,)), {}, _useful({None: element}))
        if node.name == "tuple" and isinstance(inner, nodes.Tuple):
            items = [parse_constraint(item, evaluate) for item in inner.items]
            return Constraint(tuple_of(item.type for item in items), {}, _useful(dict(enumerate(items))))
        if node.name == "object" and isinstance(inner, nodes.Object):
            return _object_constraint(inner, evaluate)
    raise EvalError(ErrorKind.INVALID_TYPE_CONSTRAINT, "this is not a type")


def _object_constraint(node: nodes.Object, evaluate: Callable[[Node], Value]) -> Constraint:
    fields: dict[str | int | None, Constraint] = {}
    optional, defaults = [], {}
    for key, written in node.entries:
        if not isinstance(key, nodes.Literal):
            raise EvalError(ErrorKind.INVALID_TYPE_CONSTRAINT, "an attribute of a type needs a plain name")
        name, default = str(key.value), None
        if isinstance(written, nodes.Call) and written.name == "optional" and written.arguments:
            optional.append(name)
            default = written.arguments[1] if len(written.arguments) > 1 else None
            written = written.arguments[0]
        fields[name] = field = parse_constraint(written, evaluate)
        if default:
            defaults[name] = convert(evaluate(default), field.type)
    type_ = object_of({str(name): field.type for name, field in fields.items()}, optional)
    return Constraint(type_, defaults, _useful(fields))


def _useful(parts: Mapping[str | int | None, Constraint]) -> dict[str | int | None, Constraint]:
    return {key: part for key, part in parts.items() if part.defaults or part.parts}


def _or_default(default: Value, value: Value) -> Value:
    if value.is_null:
        return default
    if not value.unresolved or value.never_null or default.is_null:
        return value
    # Should it turn out to be null, the default takes its place.
    if value.is_opaque:
        return opaque(value.type, value.data.cause, NOT_NULL).marked(value.marks)
    return refined(value, value.data.refinement._replace(not_null=True))


def _with_defaults(value: Value, constraint: Constraint | None) -> Value:
    if constraint is None or not (constraint.defaults or constraint.parts):
        return value
    if has_cases(value):
        return for_each_case(lambda case: _with_defaults(case, constraint), value, monotonic=True)
    if value.kind in COLLECTIONS and not (value.data or constraint.defaults):
        # With no elements to fill in, it keeps its type, which may not convert.
        return value
    parts, element = constraint.parts, constraint.parts.get(None)
    if type(value.data) is dict:
        given = dict(value.data)
        for name, default in constraint.defaults.items():
            given[name] = for_each_case(partial(_or_default, default), given[name]) if name in given else default
        filled = {name: _with_defaults(item, parts.get(name, element)) for name, item in given.items()}
        return object_value(filled).marked(value.marks)
    if type(value.data) is tuple:
        items = [_with_defaults(item, parts.get(position, element)) for position, item in enumerate(value.data)]
        result = set_value(*unify_values(items)) if value.kind == "set" else tuple_value(items)
        return result.marked(value.marks)
    return value
