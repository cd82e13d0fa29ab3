"""Tells what is true of an expression for every input. Each answer is "not known" unless the code shows otherwise.

    variable "zones" { default = ["a"] }
    locals { zones = toset(var.zones) }

`local.zones` is a set. Nothing is known of `var.zones`: its default is only today's value, and it declares no type.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Iterator

from tfkeys.config.addresses import STAND_IN, AddressKind
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.requests import schema_type
from tfkeys.evaluation.resources import ResourceInstance
from tfkeys.evaluation.variables import declaration
from tfkeys.functions.dispatch import declaration_of, traits_of
from tfkeys.functions.traits import Trait
from tfkeys.providers.traits import fixed_length_of, is_always_set
from tfkeys.semantics.forms import (
    Access,
    Ambient,
    Choice,
    Constant,
    Expr,
    FunctionCall,
    Iteration,
    ListOf,
    Loop,
    LoopVariable,
    ObjectOf,
    Operation,
    Reference,
    Repeats,
    Text,
    Vouched,
    argument_of,
    arguments_of,
    enclosing,
    is_constant,
    is_empty,
    is_variable,
    key_name,
    meaning,
    walk,
    written_element,
)
from tfkeys.semantics.lower import repetition_of, repetitions_around
from tfkeys.semantics.origins import Origin, Path, ResourceRead, Wildcard, ingredients, only_origin, origins
from tfkeys.semantics.references import attribute_at, through_locals
from tfkeys.semantics.values import holds_unknown, value_of, values_of
from tfkeys.values.types import ANY, COLLECTIONS, Type
from tfkeys.values.value import HAS_UNKNOWN, MAY_BE_UNKNOWN, Value

# A caller may pass anything for a variable, so what holds for every input stops there.
_AT_VARIABLES = (AddressKind.VARIABLE,)
_KIND_BY_TRAIT = {Trait.GIVES_LIST: "list", Trait.GIVES_SET: "set", Trait.GIVES_MAP: "map"}
_ARITHMETIC = ("+", "-", "*", "/", "%")


# Kinds.


def kind_of(expr: Expr, path: Path = ()) -> str:
    """Return the kind that an expression has for every input, such as "list", "set", "map" or "string", or "" if not
    known.

    The value may also be null. A tuple counts as a list, and an object as a map.
    """
    found = [origin for origin in origins(expr, path, _AT_VARIABLES) if not is_constant(origin.expr, None)]
    kinds = {_kind_at(origin) for origin in found}
    # A conditional makes a set of a list that is written out, if its other result is a set.
    if isinstance(through_locals(expr), Choice) and "set" in kinds and not path:
        kinds = {_kind_at(origin) for origin in found if not isinstance(origin.expr, ListOf)}
    return kinds.pop() if len(kinds) == 1 else ""


def likely_kind(expr: Expr) -> str:
    """Return an expression's kind, such as "list" or "map": the certain one if there is one, or else the one it
    has today.
    """
    tried = arguments_of(expr, "try")
    return kind_of(expr) or simple_kind(value_of(expr).kind) or (likely_kind(tried[0]) if tried else "")


def simple_kind(kind: str) -> str:
    """Return a type's kind with tuples counted as lists and objects as maps. `any` gives the empty string."""
    return {"tuple": "list", "object": "map", "any": ""}.get(kind, kind)


def _kind_at(origin: Origin) -> str:
    expr, path, _ = origin
    if isinstance(expr, Reference):
        repetition = repetition_of(expr.scope, expr.address)
        if repetition and not path:
            return "list" if repetition.repeats is Repeats.COUNT else "map"
        read = origin.read
        if read and read.argument and _type_at(origin) == ANY:
            return kind_of(read.argument, read.path[1:])
    if isinstance(expr, FunctionCall) and not path:
        for trait, kind in _KIND_BY_TRAIT.items():
            if trait in traits_of(expr.name):
                return kind
    if isinstance(expr, FunctionCall) and expr.name == "keys" and path:
        return "string"
    if isinstance(expr, Reference | FunctionCall):
        return simple_kind(_type_at(origin).kind)
    if path:
        return "string" if isinstance(expr, Access) else ""
    match expr:
        case Constant(value):
            return "string" if isinstance(value, str) else "bool" if isinstance(value, bool) else "number"
        case Text():
            return "string"
        case Operation(operator):
            return "number" if operator in _ARITHMETIC else "bool"
        case ListOf() | Loop(key=None):
            return "list"
        case ObjectOf() | Loop():
            return "map"
        case LoopVariable(iteration):
            return _kind_of_key(iteration)
    return ""


def _kind_of_key(iteration: Iteration) -> str:
    if iteration.repeats in (Repeats.FOR_EACH, Repeats.COUNT):
        return "string" if iteration.repeats is Repeats.FOR_EACH else "number"
    source = kind_of(iteration.source)
    if source == "set":
        return kind_of(iteration.source, (Wildcard.ELEMENT,))
    return {"map": "string", "list": "number"}.get(source, "")


def _type_at(origin: Origin) -> Type:
    """Return the type that a variable's declaration, a provider's schema or a function's declaration gives an
    origin.
    """
    expr, path, _ = origin
    type_: Type | None = None
    if read := origin.read:
        type_, path = schema_type(read.resource.scope, read.address), read.path
    elif isinstance(expr, Reference) and expr.address.kind is AddressKind.VARIABLE:
        declared = declaration(expr.scope.module, expr.address)
        type_ = declared.type if declared else None
    elif isinstance(expr, FunctionCall) and (function := declaration_of(expr.name)):
        type_ = function.result if isinstance(function.result, Type) else None
    for step in path:
        if step is Wildcard.FLATTENED:
            while type_ and type_.kind in ("list", "set"):
                type_ = type_.element
        elif type_ and type_.kind in COLLECTIONS:
            type_ = type_.element
        else:
            type_ = type_.attributes.get(key_name(step) or "") if type_ and type_.kind == "object" else None
    return type_ or ANY


def instances_in(expr: Expr) -> Reference | None:
    """Return the reference to a block if the expression is all its `count` or `for_each` instances.

    Otherwise return None.
    """
    origin = only_origin(expr, stop_at=[AddressKind.VARIABLE, AddressKind.MODULE])
    if origin and not origin.path and isinstance(origin.expr, Reference):
        return origin.expr if repetition_of(origin.expr.scope, origin.expr.address) else None
    return None


def has_one_instance_at_most(block: Reference) -> bool:
    """Return whether the code shows that a block's `count` is 0 or 1 for every input."""
    count = attribute_at(block.scope, block.address, "count")
    found = origins(count, stop_at=_AT_VARIABLES) if count else []
    return bool(found) and all(is_constant(origin.expr, 0, 1) for origin in found)


def keeps_differences(expr: Expr) -> bool:
    """Return whether this is a function call that always gives different results for different arguments.

    `format("%.2s", x)` does not.
    """
    if not (isinstance(expr, FunctionCall) and Trait.KEEPS_DIFFERENCES in traits_of(expr.name)):
        return False
    pattern = key_name(expr.arguments[0]) if expr.name == "format" and expr.arguments else ""
    return pattern is not None and not re.search(r"%[^a-z]*[.\[]", pattern)


def is_counted(expr: Expr) -> bool:
    """Return whether each position in a list belongs to one instance of a block with `count`.

    Such a position is as steady as the instance's id, so it can be a key.
    """
    found = [origin for origin in origins(expr, (), _AT_VARIABLES) if not is_empty(origin.expr)]
    if len(found) != 1 or found[0].path:
        return False
    listed = found[0].expr
    sliced = arguments_of(listed, "slice")
    if len(sliced) == 3 and is_constant(sliced[1], 0):
        return is_counted(sliced[0])
    if inner := argument_of(listed, "tolist"):
        return is_counted(inner)
    if isinstance(listed, Loop):
        return not listed.key and not listed.condition and is_counted(listed.source)
    return instances_in(listed) is not None and kind_of(listed) == "list"


def fixed_length(expr: Expr) -> int | None:
    """Return the length of a computed list attribute that always has the same number of elements, or None for
    anything else.
    """
    origin = only_origin(expr, stop_at=_AT_VARIABLES)
    read = origin.read if origin else None
    return fixed_length_of(read.address.type, read.dotted) if read else None


# When a value is known.


def may_be_unknown(expr: Expr, path: Path = ()) -> bool:
    """Return whether an expression can hold a value that is unknown until apply, with today's inputs or on
    another branch.
    """
    if not path and holds_unknown(expr):
        return True
    return any(map(_comes_from_the_apply, ingredients(expr, path, through_arguments=False)))


def _comes_from_the_apply(origin: Origin) -> bool:
    expr, read = origin.expr, origin.read
    if isinstance(expr, LoopVariable):
        # The key of an element of a set is the element.
        source = expr.iteration.source
        return holds_unknown(expr) or (likely_kind(source) == "set" and may_be_unknown(source))
    if isinstance(expr, Reference) and read is None:
        return _has_unknown_at(value_of(expr), origin.path)
    if read is None:
        is_unsteady = isinstance(expr, FunctionCall) and Trait.UNSTEADY in traits_of(expr.name)
        return is_unsteady or (isinstance(expr, FunctionCall) and holds_unknown(expr))
    if not read.attribute:
        return read.address.kind is AddressKind.RESOURCE or holds_unknown(read.resource)
    if _has_unknown_at(planned_value(read), read.path[1:]):
        return True
    argument = read.argument if read.address.kind is AddressKind.RESOURCE else None
    return argument is not None and may_be_unknown(argument, read.path[1:])


def planned_value(read: ResourceRead) -> Value:
    """Return the plan-time value of the resource attribute that is read, taken from the first instance or a
    stand-in.
    """
    scope, address = read.resource.scope, read.address
    key = next(iter(expansion(scope, address).instances), STAND_IN)
    instance = ResourceInstance(scope, address, key, scope.module.declared_block(address)).value(read.attribute)
    value: Value = instance.data.get(read.attribute, instance)
    return value


def _has_unknown_at(value: Value, path: Path) -> bool:
    return any(part.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN) for part in _parts_at(value, path))


def _parts_at(value: Value, path: Path) -> Iterator[Value]:
    if not path or value.unresolved or not isinstance(value.data, dict | tuple):
        yield value
    elif path[0] is Wildcard.FLATTENED and isinstance(value.data, dict):
        yield from _parts_at(value, path[1:])
    else:
        name = key_name(path[0])
        named = value.data.get(name) if isinstance(value.data, dict) else None
        for part in [named] if named else value.parts:
            yield from _parts_at(part, path if path[0] is Wildcard.FLATTENED else path[1:])


def is_unsteady(expr: Expr) -> bool:
    """Return whether each copy of the expression would give another value, as `uuid()` does."""
    return any(isinstance(part, FunctionCall) and Trait.UNSTEADY in traits_of(part.name) for part in walk(expr))


def is_sensitive(expr: Expr) -> bool:
    """Return whether an expression's whole value is sensitive with today's inputs."""
    return any(value.marks and value.marks.sensitive for value in values_of(expr))


# Null and failure.


def never_null(expr: Expr) -> bool:
    """Return whether the code shows that an expression is not null for any input."""
    return all(map(_is_never_null, origins(expr, (), _AT_VARIABLES)))


def _is_never_null(origin: Origin) -> bool:
    expr, path, _ = origin
    if read := origin.read:
        return not read.path or (read.argument is None and is_always_set(read.address.type, read.dotted))
    if isinstance(expr, Reference) and expr.address.kind is AddressKind.VARIABLE:
        declared = declaration(expr.scope.module, expr.address)
        return not path and declared is not None and not declared.nullable
    if isinstance(expr, Ambient):
        return expr.name in ("path", "terraform")
    if isinstance(expr, FunctionCall) and not path:
        function = declaration_of(expr.name)
        if function and function.nullable and Trait.KEEPS_ELEMENTS in function.traits:
            return all(map(never_null, expr.arguments))
        return expr.name == "can" or (function is not None and not function.nullable)
    return not path and not is_constant(expr, None)


# What keeps an expression's errors from showing: a condition with its outcome, a loop that may be empty, or a try().
Guard = Hashable
IN_A_LOOP, IN_A_TRY = "loop", "try"


def guards_of(expr: Expr) -> set[Guard]:
    """Return the guards around an expression, such as conditions, loops and `try`, that can keep its errors
    from failing a plan.
    """
    place, child = expr.where, expr
    found: set[Guard] = {loop.identity for loop in repetitions_around(place.scope, place.address, place.attribute)}
    for parent in enclosing(expr):
        found |= guards_in(parent, child)
        child = parent
    return found


def guards_in(parent: Expr, child: Expr) -> set[Guard]:
    """Return the guards that `parent` puts around its part `child`, such as the condition that selects that branch."""
    match parent:
        case Choice(condition) if child is not condition:
            return {(meaning(condition), child is parent.if_true)}
        case Loop(condition=condition) if child is not parent.source:
            return {IN_A_LOOP, (meaning(condition), True)} if condition and child is not condition else {IN_A_LOOP}
        case FunctionCall("try" | "can"):
            return {IN_A_TRY}
        case Operation("&&" | "||" as operator, [left, right]) if child is right and (parent.written or parent.like):
            # Only newer engines skip the other side. So the user's own code may rely on that, and built code may not.
            return {(operator, meaning(left))}
    return set()


def can_fail(expr: Expr, guards: Collection[Guard] = ()) -> bool:
    """Return whether evaluating an expression could raise an error for some input, assuming that the `guards` hold."""
    match expr:
        case FunctionCall("try", [*_, fallback], False):
            return can_fail(fallback, guards)
        case FunctionCall("can"):
            return False
        case Choice(condition, if_true, if_false):
            results_fail = any(can_fail(part, {*guards, *guards_in(expr, part)}) for part in (if_true, if_false))
            return results_fail or can_fail(condition, guards) or not never_null(condition)
    if any(can_fail(child, guards) for child in expr.children):
        return True
    match expr:
        case Access():
            return not _surely_exists(expr, guards)
        case Operation("==" | "!=") | ListOf() | Vouched():
            return False
        case ObjectOf(entries):
            return not all(never_null(key) for key, _ in entries)
        case Loop(iteration) if iteration.repeats is Repeats.SPLAT:
            return False
        case Loop(key=key):
            return instances_in(expr.source) is None or not (key is None or expr.keeps_keys)
        case FunctionCall("length" | "keys" | "values", [collection]):
            return instances_in(collection) is None
        case FunctionCall("one", [Loop() as listed]):
            block = instances_in(listed.source)
            return block is None or not has_one_instance_at_most(block)
        case FunctionCall("toset" | "tolist" | "tomap" as name, [collection]):
            origin = only_origin(collection, stop_at=_AT_VARIABLES)
            return origin is None or _type_at(origin).kind not in (("map",) if name == "tomap" else ("list", "set"))
        case FunctionCall():
            return True
    return not all(map(never_null, expr.children))


def _surely_exists(access: Access, guards: Collection[Guard]) -> bool:
    owner, key = through_locals(access.owner), access.key
    # What a local's object or list holds today may be gone tomorrow, so only one that is written in place counts.
    if isinstance(owner, Ambient) or written_element(access.owner, key):
        return True
    if instances_in(owner):
        has_some = Operation(">", [FunctionCall("length", [access.owner]), Constant(0)])
        is_own_key = isinstance(key, LoopVariable) and is_variable(key, key.iteration.key)
        if is_own_key and isinstance(key, LoopVariable) and meaning(key.iteration.source) == meaning(owner):
            return True
        return is_constant(key, 0) and (meaning(has_some), True) in guards
    origin = only_origin(owner, stop_at=[AddressKind.VARIABLE, AddressKind.MODULE])
    if origin is None or key_name(key) is None or not isinstance(origin.expr, Reference):
        return False
    if origin.expr.address.kind is AddressKind.VARIABLE:
        return _is_never_null(origin) and key_name(key) in _type_at(origin).names
    # Terraform checks the name of an instance's attribute or output, whatever the inputs.
    return len(origin.path) == (1 if repetition_of(origin.expr.scope, origin.expr.address) else 0)
