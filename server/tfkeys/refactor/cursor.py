"""A part of an expression, with its text, its value, what is around it, and the way to what it refers to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import STAND_IN, Address, AddressKind, output_address
from tfkeys.config.module import attributes_of
from tfkeys.config.references import Target, target_in
from tfkeys.evaluation.attributes import undeclared
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.probing import bindings_at, values_at
from tfkeys.evaluation.scopes import Module, Scope, called_module
from tfkeys.refactor import snippets
from tfkeys.refactor.model import Edit
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Span
from tfkeys.syntax.references import free_references, traversal_of
from tfkeys.validation.sites import Site
from tfkeys.values.value import HAS_MARKS, HAS_UNKNOWN, MAY_BE_UNKNOWN, Value

_UNSETTLED = HAS_UNKNOWN | MAY_BE_UNKNOWN
_MAX_UPSTREAM = 60


class Cursor(NamedTuple):
    scope: Scope
    # The definition that the attribute belongs to.
    address: Address
    attribute: Attribute
    node: Node

    @staticmethod
    def of(site: Site) -> Cursor:
        return Cursor(site.scope, site.address, site.attribute, site.attribute.tree)

    def at(self, node: Node) -> Cursor:
        return self._replace(node=node)

    @property
    def bare(self) -> Cursor:
        return self.at(nodes.unwrapped(self.node))

    # Text.

    @property
    def text(self) -> str:
        return self.attribute.text_of(self.node)

    @property
    def operand(self) -> str:
        """The text, in parentheses if an operator next to it would otherwise split it."""
        return f"({self.text})" if isinstance(self.node, nodes.Conditional | nodes.Binary | nodes.Unary) else self.text

    @property
    def span(self) -> Span:
        return self.attribute.place_of(self.node).span

    def becomes(self, text: str) -> Edit:
        return Edit(self.span, self.fitted(text))

    def fitted(self, text: str) -> str:
        """`text`, in parentheses if it needs them to stand in this one's place."""
        around = next(self.enclosing(), None)
        node = around.node if around else None
        is_operand = isinstance(node, nodes.Binary | nodes.Unary) or (
            isinstance(node, nodes.Traversal | nodes.Conditional) and node.start == self.node.start
        )
        if not is_operand or (isinstance(node, nodes.Conditional) and "?" not in text):
            return text
        new = parse_expression(text)
        if isinstance(node, nodes.Binary) and node.operator in ("&&", "||") and isinstance(new, nodes.Binary):
            return f"({text})" if (node.operator, new.operator) == ("&&", "||") else text
        return snippets.operand(text)

    def replaced(self, replacements: Mapping[Node, str]) -> str:
        """The text, with some of the nodes inside it written anew."""
        text, start = "", self.node.start
        for node in sorted(replacements, key=lambda node: node.start):
            text += self.attribute.text[start : node.start] + replacements[node]
            start = node.end
        return text + self.attribute.text[start : self.node.end]

    # Values.

    @property
    def values(self) -> list[Value]:
        """In the block's first instance: one for each turn of the loops around it."""
        _, bindings = next(bindings_at(self.scope, self.address, self.attribute), (None, {}))
        return values_at(self.scope, self.attribute, bindings, self.node)

    @property
    def value(self) -> Value:
        return next(iter(self.values), undeclared(self.text))

    def value_of(self, text: str) -> Value:
        """What another expression would give in this one's place."""
        _, bindings = next(bindings_at(self.scope, self.address, self.attribute), (None, {}))
        found = values_at(self.scope, self.attribute, bindings, self.node, parse_expression(text))
        return next(iter(found), undeclared(text))

    @property
    def holds_unknown(self) -> bool:
        return any(value.flags & _UNSETTLED for value in self.values)

    # What is inside it.

    def arguments_of(self, *functions: str) -> list[Cursor]:
        """Empty unless this is a call of one of the functions, without `...`."""
        node = self.node
        is_call = isinstance(node, nodes.Call) and node.name in functions and not node.expands
        return [self.at(argument) for argument in node.children()] if is_call else []

    def argument_of(self, *functions: str) -> Cursor | None:
        """The only argument, if this is a call of one of the functions."""
        arguments = self.arguments_of(*functions)
        return arguments[0] if len(arguments) == 1 else None

    @property
    def branches(self) -> list[Cursor]:
        """A conditional's two results, the one for true first. Empty for any other expression."""
        node = self.node
        return [self.at(node.if_true), self.at(node.if_false)] if isinstance(node, nodes.Conditional) else []

    def walk(self) -> Iterator[Cursor]:
        return map(self.at, nodes.walk(self.node))

    def references(self) -> Iterator[Cursor]:
        return map(self.at, free_references(self.node))

    @property
    def steps(self) -> Sequence[Node]:
        return self.node.steps if isinstance(self.node, nodes.Traversal) else ()

    def without_steps(self, number: int) -> Cursor:
        """`a.b` for `a.b.c[0]` and 2."""
        if not number:
            return self
        assert isinstance(self.node, nodes.Traversal)
        kept = self.node.steps[:-number]
        return self.at(traversal_of(self.node.source, kept) if kept else self.node.source)

    # What is around it.

    @property
    def block(self) -> Block | None:
        return self.scope.module.block(self.address)

    def is_at(self, node: Node | None) -> bool:
        """Whether this is `node`, give or take parentheses."""
        own = nodes.unwrapped(self.node)
        return node is not None and (own.start, own.end) == ((other := nodes.unwrapped(node)).start, other.end)

    def enclosing(self) -> Iterator[Cursor]:
        """The expressions that this is a part of, innermost first."""
        start, end, found = self.node.start, self.node.end, []
        node: Node | None = self.attribute.tree
        while node and (node.start, node.end) != (start, end):
            found.append(node)
            node = next((child for child in node.children() if child.start <= start and end <= child.end), None)
        return map(self.at, reversed(found))

    @property
    def parent(self) -> Cursor | None:
        """What reads this, leaving out parentheses. None if this is the attribute's whole value."""
        return next((it for it in self.enclosing() if not isinstance(it.node, nodes.Parens)), None)

    def loops(self) -> Iterator[Loop]:
        """The `for` expressions whose variables this can read, innermost first."""
        for outer in self.enclosing():
            if isinstance(outer.node, nodes.For) and not _holds(outer.node.source, self.node):
                yield Loop(outer, outer.node)

    @property
    def as_loop(self) -> Loop | None:
        return Loop(self, self.node) if isinstance(self.node, nodes.For) else None

    # What it refers to.

    @property
    def root_name(self) -> str:
        """`a` for `a.b[0]`. Empty if this is no reference."""
        source = self.node.source if isinstance(self.node, nodes.Traversal) else self.node
        return source.name if isinstance(source, nodes.Name) else ""

    @property
    def declaring_loop(self) -> Loop | None:
        """The `for` whose variable this reference starts with."""
        name = self.root_name
        return next((it for it in self.loops() if name in (it.node.key_name, it.node.value_name)), None)

    @property
    def target(self) -> Target | None:
        """The definition that it refers to, and the steps that follow. None if it is no such reference."""
        target = target_in(self.node)
        return target if target and self.scope.module.definitions.get(target.address) else None

    def refers_to(self, *kinds: AddressKind) -> Address | None:
        """The address, if this is a reference to a whole definition of one of the kinds, with no step after it."""
        target = self.target
        return target.address if target and target.address.kind in kinds and not target.rest else None

    @property
    def target_address(self) -> Address | None:
        return target.address if (target := self.target) else None

    @property
    def target_block(self) -> Block | None:
        return self.scope.module.block(target.address) if (target := self.target) else None

    @property
    def rest(self) -> Sequence[Node]:
        """The steps of a reference after its address, or after the name of a loop's variable."""
        return target.rest if (target := self.target) else self.steps

    @property
    def head(self) -> Node:
        """The stretch of a reference that is its address."""
        return self.without_steps(len(self.rest)).node

    def through_locals(self) -> Cursor:
        cursor = self.bare
        for _ in range(_MAX_UPSTREAM):
            if not cursor.refers_to(AddressKind.LOCAL):
                break
            cursor = next(cursor.definitions()).bare
        return cursor

    def definitions(self) -> Iterator[Cursor]:
        """The expressions that give a reference its value."""
        address = self.target_address
        if address is None:
            return
        if address.kind is AddressKind.VARIABLE:
            yield from filter(None, [argument_cursor(self.scope, address.name)])
        elif address.kind is AddressKind.MODULE:
            output = next((it for it in self.rest if isinstance(it, nodes.Attr)), None)
            if output and (child := child_scope(self.scope, address)):
                yield from attribute_cursors(child, output_address(output.name))
        else:
            yield from attribute_cursors(self.scope, address)

    def upstream(self) -> Iterator[Cursor]:
        """Every node of this attribute, and of those that it gets an unknown or a mark from, nearest first."""
        for cursor in _sources(self.scope, self.address, self.attribute):
            yield from cursor.walk()


class Loop(NamedTuple):
    """A `for` expression."""

    cursor: Cursor
    node: nodes.For

    @property
    def source(self) -> Cursor:
        return self.cursor.at(self.node.source)

    @property
    def key(self) -> Cursor | None:
        return self.cursor.at(self.node.key) if self.node.key else None

    @property
    def value(self) -> Cursor:
        return self.cursor.at(self.node.value)

    @property
    def condition(self) -> Cursor | None:
        return self.cursor.at(self.node.condition) if self.node.condition else None

    def reads_of(self, name: str | None) -> list[Cursor]:
        """The references in its body that start with one of its own variables."""
        references = (it for part in self.node.children()[1:] for it in self.cursor.at(part).references())
        return [it for it in references if it.root_name == name]


def _holds(outer: Node, inner: Node) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


@memoised
def _sources(scope: Scope, address: Address, attribute: Attribute) -> list[Cursor]:
    found, seen = [Cursor(scope, address, attribute, attribute.tree)], {attribute}
    for cursor in found:
        for reference in cursor.references():
            if len(found) < _MAX_UPSTREAM and any(it.flags & (_UNSETTLED | HAS_MARKS) for it in reference.values):
                found += [it for it in reference.definitions() if it.attribute not in seen]
                seen.update(it.attribute for it in found)
    return found


def child_scope(scope: Scope, call: Address) -> Scope | None:
    """A call's first instance or, if it has none with these inputs, one that stands in for them."""
    module = called_module(scope.module, call)
    if not isinstance(module, Module):
        return None
    return scope.child(module, next(iter(expansion(scope, call).instances), STAND_IN))


def attribute_cursor(scope: Scope, address: Address, name: str) -> Cursor | None:
    """One of a block's own attributes."""
    block = scope.module.block(address)
    attribute = block.attributes.get(name) if block else None
    return Cursor(scope, address, attribute, attribute.tree) if attribute else None


def argument_cursor(scope: Scope, name: str) -> Cursor | None:
    """What the caller of a module instance passes for a variable."""
    return attribute_cursor(scope.parent, scope.module.call, name) if scope.parent else None


def attribute_cursors(scope: Scope, address: Address) -> Iterator[Cursor]:
    """A local, or a block's attributes at any depth."""
    found = scope.module.definitions.get(address)
    for attribute in attributes_of(found) if found else ():
        yield Cursor(scope, address, attribute, attribute.tree)
