"""Defines the normal form of expressions: the tree that rewrites inspect and build, with every name resolved.

Spellings that mean the same have one form:

    (x)                 x
    x["a"]              x.a, and so is lookup(x, "a")
    r[*].id             [for item in r : item.id]
    0 < length(x)       length(x) > 0
    !(x == null)        x != null

Every name is bound: it is a `Reference` to a definition, a `LoopVariable`, or something `Ambient`. An expression that
comes from a file has `written`, which says where it is. A rewrite builds new ones, which may hold written ones.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from tfkeys.config.addresses import Address
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Span

Primitive = str | bool | int | Fraction | None


class Written(NamedTuple):
    """The place in the user's code where an expression is written: its attribute, definition and module instance."""

    scope: Scope
    address: Address
    attribute: Attribute
    node: Node
    # The same with any parentheses around it.
    outer: Node
    # The node of the attribute's own tree that holds it. That differs for the `a.b` of `a.b.c`.
    in_tree: Node
    # False if its text is no expression by itself, like the `.id` of a splat or the bare key of an object.
    stands_alone: bool = True

    @property
    def span(self) -> Span:
        return self.attribute.place_of(self.node).span

    @property
    def block(self) -> Block | None:
        """Return the top-level block that the expression is in, or None if it is in a local."""
        return self.scope.module.block(self.address)


@dataclass(eq=False)
class Expr:
    """An expression in normal form. It either comes from a file, and then has `written`, or was built by a rewrite."""

    written: Written | None = field(default=None, kw_only=True, repr=False)
    # The written expression that this is a part of. None for an attribute's whole value, and for a built expression.
    parent: Expr | None = field(default=None, kw_only=True, repr=False)
    # For a built expression: the written one that it takes the place of, and whose layout and comments it keeps.
    like: Expr | None = field(default=None, kw_only=True, repr=False)

    @property
    def where(self) -> Written:
        """Return the place where this expression is written. It must be one that comes from a file."""
        assert self.written is not None
        return self.written

    @property
    def children(self) -> Sequence[Expr]:
        return ()

    def with_children(self, children: Sequence[Expr]) -> Expr:
        """Return a copy of this expression with other subexpressions, or the expression itself if they are the
        same ones.
        """
        if all(new is old for new, old in zip(children, self.children, strict=True)):
            return self
        copy = self._rebuilt(children)
        copy.written, copy.parent, copy.like = None, None, self if self.written else self.like
        return copy

    def _rebuilt(self, children: Sequence[Expr]) -> Expr:
        raise NotImplementedError


@dataclass(eq=False)
class Constant(Expr):
    value: Primitive


@dataclass(eq=False)
class Reference(Expr):
    """A reference to a whole definition, such as `var.zones` or `aws_subnet.private`."""

    scope: Scope
    address: Address


@dataclass(eq=False)
class Ambient(Expr):
    """A name that no block declares, such as `path`, `terraform` or `self`. Text that does not parse is one too."""

    name: str


class Repeats(Enum):
    """The kinds of loop: a `for` expression, a splat, a block's `for_each` or `count`, or a dynamic block."""

    FOR = auto()
    SPLAT = auto()
    FOR_EACH = auto()
    COUNT = auto()
    DYNAMIC = auto()


@dataclass(eq=False)
class Iteration:
    """A loop over a collection, such as a `for` expression or a `for_each`. Its variables are `key` and `value`."""

    repeats: Repeats
    source: Expr
    # How its variables are spelled. In a built loop these are wishes, which the printer makes unique.
    value_name: str = "item"
    key_name: str | None = None
    # The source as it is written, which identifies the iteration in every instance of its module.
    written_source: Written | None = None

    @property
    def identity(self) -> Hashable:
        return (self.written_source.span, self.repeats) if self.written_source else id(self)

    @property
    def is_in_expression(self) -> bool:
        """Return True if this loop is a `for` expression or a splat, and False if it repeats a block."""
        return self.repeats in (Repeats.FOR, Repeats.SPLAT)

    @cached_property
    def key(self) -> LoopVariable:
        return LoopVariable(self, is_key=True)

    @cached_property
    def value(self) -> LoopVariable:
        return LoopVariable(self, is_key=False)


@dataclass(eq=False)
class LoopVariable(Expr):
    """A variable of a `for`, or `each.key`, `each.value`, `count.index`, or the key or value of a dynamic block."""

    iteration: Iteration
    is_key: bool

    def of(self, iteration: Iteration) -> bool:
        return self.iteration.identity == iteration.identity


@dataclass(eq=False)
class Access(Expr):
    """An attribute access or an index: `owner.key` or `owner[key]`."""

    owner: Expr
    key: Expr

    @property
    def children(self) -> Sequence[Expr]:
        return self.owner, self.key

    def _rebuilt(self, children: Sequence[Expr]) -> Expr:
        return Access(*children)


@dataclass(eq=False)
class FunctionCall(Expr):
    name: str
    arguments: Sequence[Expr]
    # Whether the last argument is followed by `...`.
    expands: bool = False

    @property
    def children(self) -> Sequence[Expr]:
        return self.arguments

    def _rebuilt(self, children: Sequence[Expr]) -> Expr:
        return replace(self, arguments=children)


@dataclass(eq=False)
class Operation(Expr):
    """An operator with one operand or two. In a comparison with a constant, the constant is the second."""

    operator: str
    operands: Sequence[Expr]

    @property
    def children(self) -> Sequence[Expr]:
        return self.operands

    def _rebuilt(self, children: Sequence[Expr]) -> Expr:
        return Operation(self.operator, children)


@dataclass(eq=False)
class Choice(Expr):
    condition: Expr
    if_true: Expr
    if_false: Expr

    @property
    def children(self) -> Sequence[Expr]:
        return self.condition, self.if_true, self.if_false

    def _rebuilt(self, children: Sequence[Expr]) -> Expr:
        return Choice(*children)


@dataclass(eq=False)
class ListOf(Expr):
    items: Sequence[Expr]

    @property
    def children(self) -> Sequence[Expr]:
        return self.items

    def _rebuilt(self, children: Sequence[Expr]) -> Expr:
        return ListOf(children)


@dataclass(eq=False)
class ObjectOf(Expr):
    entries: Sequence[tuple[Expr, Expr]]

    @property
    def children(self) -> Sequence[Expr]:
        return [part for entry in self.entries for part in entry]

    def _rebuilt(self, children: Sequence[Expr]) -> Expr:
        return ObjectOf(list(zip(children[::2], children[1::2], strict=True)))

    def entry(self, name: str) -> Expr | None:
        """Return the expression that this object gives for a key, or None.

        If the key is written twice, the last one counts.
        """
        return next((value for key, value in reversed(self.entries) if key_name(key) == name), None)


@dataclass(eq=False)
class Loop(Expr):
    """A `for` expression: `[for ... : value if condition]` or, with a key, `{ for ... : key => value if
    condition }`.
    """

    iteration: Iteration
    value: Expr
    key: Expr | None = None
    condition: Expr | None = None
    # Whether the value is followed by `...`, which gathers the values that have one key.
    groups: bool = False

    @property
    def source(self) -> Expr:
        return self.iteration.source

    @property
    def body(self) -> Sequence[Expr]:
        """Return the loop's key, value and condition, which are the parts that can read its variables."""
        return [part for part in (self.key, self.value, self.condition) if part]

    @property
    def children(self) -> Sequence[Expr]:
        return self.source, *self.body

    def _rebuilt(self, children: Sequence[Expr]) -> Expr:
        source, *body = children
        key = body.pop(0) if self.key else None
        iteration = self.iteration
        if source is not self.source:
            iteration = replace(self.iteration, source=source)
            body = [_rebound(part, self.iteration, iteration) for part in body]
            key = key and _rebound(key, self.iteration, iteration)
        return Loop(iteration, body[0], key, body[1] if self.condition else None, self.groups)

    @property
    def keeps_keys(self) -> bool:
        """Return whether this loop builds a map with the same keys as the collection that it runs over."""
        return is_variable(self.key, self.iteration.key) and not self.groups

    @property
    def keeps_values(self) -> bool:
        return is_variable(self.value, self.iteration.value) and not self.groups

    def reads_of(self, variable: LoopVariable) -> list[Expr]:
        return [inner for part in self.body for inner in walk(part) if is_variable(inner, variable)]


@dataclass(eq=False)
class Text(Expr):
    """A string template."""

    parts: Sequence[Expr]

    @property
    def children(self) -> Sequence[Expr]:
        return self.parts

    def _rebuilt(self, children: Sequence[Expr]) -> Expr:
        return Text(children)


@dataclass(eq=False)
class Vouched(Expr):
    """Built code that holds written expressions, and is evaluated only where those have a value.

    The printer refuses to copy an expression that can fail out of the `try` or the conditional around it. With this, a
    rewrite says that it has built a guard which does the same, such as `length(r) > 0` in place of `try(r[0].id, "")`.
    """

    inner: Expr

    @property
    def children(self) -> Sequence[Expr]:
        return (self.inner,)

    def _rebuilt(self, children: Sequence[Expr]) -> Expr:
        return Vouched(*children)


def _rebound(expr: Expr, old: Iteration, new: Iteration) -> Expr:
    """Make an expression read the variables of the loop `new` in place of those of `old`, unless the two are
    the same loop.
    """
    if old.identity == new.identity:
        return expr
    return substituted(expr, [(old.key, new.key), (old.value, new.value)])


def walk(expr: Expr) -> Iterator[Expr]:
    """Yield the expression and all its subexpressions, parents first."""
    pending = [expr]
    while pending:
        current = pending.pop()
        yield current
        pending += reversed(current.children)


def enclosing(expr: Expr) -> Iterator[Expr]:
    """Yield the expressions around this one in the user's code, innermost first."""
    while expr.parent:
        expr = expr.parent
        yield expr


def is_variable(expr: Expr | None, variable: LoopVariable) -> bool:
    """Return whether an expression is just this key or value variable of a loop."""
    return isinstance(expr, LoopVariable) and expr.is_key == variable.is_key and expr.of(variable.iteration)


def is_constant(expr: Expr | None, *values: Primitive) -> bool:
    """Return whether the expression is a literal with one of these values. Unlike in Python, `true` is not 1."""
    return isinstance(expr, Constant) and any(
        type(expr.value) is type(value) and expr.value == value for value in values
    )


def is_empty(expr: Expr) -> bool:
    """Return whether the expression is a literal empty collection, such as `[]`, `{}` or `toset([])`."""
    if converted := argument_of(expr, "toset", "tolist", "tomap"):
        return is_empty(converted)
    return isinstance(expr, ListOf | ObjectOf) and not expr.children


def key_name(key: object) -> str | None:
    """Return a literal key as text, so that `0` and `"0"` are the same key. Return None for any other expression."""
    if isinstance(key, Constant) and key.value is not None:
        return str(key.value).lower() if isinstance(key.value, bool) else str(key.value)
    return None


def arguments_of(expr: Expr | None, *functions: str) -> Sequence[Expr]:
    """Return the arguments if the expression calls one of these functions without `...`.

    Otherwise return an empty tuple.
    """
    if isinstance(expr, FunctionCall) and expr.name in functions and not expr.expands:
        return expr.arguments
    return ()


def argument_of(expr: Expr | None, *functions: str) -> Expr | None:
    """Return the single argument if the expression calls one of these functions with just one.

    Otherwise return None.
    """
    arguments = arguments_of(expr, *functions)
    return arguments[0] if len(arguments) == 1 else None


def split_access(expr: Expr) -> tuple[Expr, list[Expr]]:
    """Split a chain of accesses into its start and its keys: `a.b[0]` gives `a` and the keys `"b"` and `0`."""
    keys: list[Expr] = []
    while isinstance(expr, Access):
        keys.insert(0, expr.key)
        expr = expr.owner
    return expr, keys


def free_variables(expr: Expr) -> list[LoopVariable]:
    """Return the loop variables that an expression reads from loops outside itself."""
    parts = list(walk(expr))
    own = {part.iteration.identity for part in parts if isinstance(part, Loop)}
    return [part for part in parts if isinstance(part, LoopVariable) and part.iteration.identity not in own]


def varies(expr: Expr) -> bool:
    """Return whether an expression reads a variable of a `for` or splat around it, and so may differ between
    iterations.
    """
    return any(variable.iteration.is_in_expression for variable in free_variables(expr))


def meaning(expr: Expr, loops: tuple[Hashable, ...] = ()) -> Hashable:
    """Return a key that is equal for two expressions that are the same apart from spelling and the names of
    variables.
    """
    match expr:
        case Constant(value):
            return type(value).__name__, value
        case Reference(scope, address):
            return scope.module.folder, address
        case Ambient(name):
            return name
        case Vouched(inner):
            return meaning(inner, loops)
        case LoopVariable(iteration, is_key):
            return is_key, loops.index(iteration.identity) if iteration.identity in loops else iteration.identity
        case Loop():
            inside = (*loops, expr.iteration.identity)
            body = tuple(meaning(part, inside) for part in expr.body)
            return "Loop", expr.key is None, expr.groups, meaning(expr.source, loops), body
    parts = tuple(meaning(child, loops) for child in expr.children)
    if isinstance(expr, Operation):
        return expr.operator, frozenset(parts) if expr.operator in ("==", "!=") else parts
    return (expr.name, expr.expands, parts) if isinstance(expr, FunctionCall) else (type(expr).__name__, parts)


def rewritten(expr: Expr, rule: Callable[[Expr], Expr | None]) -> Expr:
    """Return a copy of an expression with parts replaced.

    `rule` returns a part's replacement, or None to look inside it.
    """
    return rule(expr) or expr.with_children([rewritten(child, rule) for child in expr.children])


def substituted(expr: Expr, replacements: Sequence[tuple[Expr, Expr]]) -> Expr:
    """Return a copy of an expression with each (old, new) pair applied: parts that mean the same as `old` become `new`.

    An attribute of an object that is put in is taken out of it at once: `{ id = x }.id` becomes `x`.
    """
    by_meaning = {meaning(old): new for old, new in replacements}

    def rule(part: Expr) -> Expr | None:
        if found := by_meaning.get(meaning(part)):
            return found
        if isinstance(part, Access) and (owner := rewritten(part.owner, rule)) is not part.owner:
            key = rewritten(part.key, rule)
            return written_element(owner, key) or part.with_children([owner, key])
        return None

    return rewritten(expr, rule)


def written_element(owner: Expr, key: Expr) -> Expr | None:
    """Return the element that a literal key picks from a literal object or list, or None if either is not literal."""
    name = key_name(key)
    if name and isinstance(owner, ObjectOf) and all(isinstance(other, Constant) for other, _ in owner.entries):
        return owner.entry(name)
    if name and isinstance(owner, ListOf) and name.isdigit() and int(name) < len(owner.items):
        return owner.items[int(name)]
    return None


def shown(expr: Expr) -> str:
    """Return a name for an expression to use in a message.

    It leaves out the user's literals, which could be secrets.
    """
    match expr:
        case Reference(address=address):
            return str(address)
        case Ambient(name):
            return name
        case LoopVariable(iteration, is_key):
            return (iteration.key_name or "key") if is_key else iteration.value_name
        case Access(LoopVariable(iteration, False), Constant(str(name))) if iteration.repeats is Repeats.SPLAT:
            return f"{shown(iteration.source)}[*].{name}"
        case Access(owner, Constant(str(name))):
            return f"{shown(owner)}.{name}"
        case Access(owner, key):
            return f"{shown(owner)}[{key_name(key) or shown(key)}]"
        case Loop(iteration) if iteration.repeats is Repeats.SPLAT:
            return f"{shown(expr.source)}[*]" if expr.keeps_values else shown(expr.value)
        case Text(parts):
            return '"' + "".join("..." if isinstance(part, Constant) else f"${{{shown(part)}}}" for part in parts) + '"'
        case Loop():
            return f"the loop over {shown(expr.source)}"
        case FunctionCall(name, [only]) if not isinstance(only, ListOf | ObjectOf | Loop | Constant):
            return f"{name}({shown(only)})"
        case FunctionCall(name):
            return f"{name}(...)"
    named = next((part for part in walk(expr) if isinstance(part, Access | Reference | LoopVariable)), None)
    return f"the value made from {shown(named)}" if named else "a literal value"


def accessed(owner: Expr, keys: Sequence[Expr]) -> Expr:
    """Build `owner[key1][key2]...`, picking the element out directly wherever the owner is a literal."""
    for key in keys:
        owner = written_element(owner, key) or Access(owner, key)
    return owner
