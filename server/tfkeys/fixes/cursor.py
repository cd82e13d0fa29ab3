"""A part of an expression, with its text, its value, and the way to what it refers to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind, output_address
from tfkeys.config.module import attributes_of
from tfkeys.config.references import Target, target_in
from tfkeys.fixes.model import Edit
from tfkeys.planning.evaluation import undeclared
from tfkeys.planning.instances import expansion
from tfkeys.planning.memo import memoised
from tfkeys.planning.probing import bindings_at, values_at
from tfkeys.planning.scopes import Module, Scope, called_module
from tfkeys.planning.sites import Site
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Span
from tfkeys.syntax.references import free_references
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

    @property
    def values(self) -> list[Value]:
        """In the block's first instance: one for each turn of the loops around it."""
        _, bindings = next(bindings_at(self.scope, self.address, self.attribute), (None, {}))
        return values_at(self.scope, self.attribute, bindings, self.node)

    @property
    def value(self) -> Value:
        return next(iter(self.values), undeclared(self.text))

    @property
    def holds_unknown(self) -> bool:
        return any(value.flags & _UNSETTLED for value in self.values)

    def becomes(self, text: str) -> Edit:
        return Edit(self.span, text)

    def replaced(self, replacements: Mapping[Node, str]) -> str:
        """The text, with some of the nodes inside it written anew."""
        text, start = "", self.node.start
        for node in sorted(replacements, key=lambda node: node.start):
            text += self.attribute.text[start : node.start] + replacements[node]
            start = node.end
        return text + self.attribute.text[start : self.node.end]

    def argument_of(self, *functions: str) -> Cursor | None:
        """The only argument, if this is a call of one of the functions."""
        node = self.node
        if isinstance(node, nodes.Call) and node.name in functions and len(node.arguments) == 1 and not node.expands:
            return self.at(node.arguments[0])
        return None

    def walk(self) -> Iterator[Cursor]:
        return map(self.at, nodes.walk(self.node))

    def references(self) -> Iterator[Cursor]:
        return map(self.at, free_references(self.node))

    @property
    def target(self) -> Target | None:
        """The definition that it refers to, and the steps that follow. None if it is no such reference."""
        target = target_in(self.node)
        return target if target and self.scope.module.definitions.get(target.address) else None

    def refers_to(self, kind: AddressKind) -> Address | None:
        """The address, if this is a reference to a whole definition of that kind, with no step after it."""
        target = self.target
        return target.address if target and target.address.kind is kind and not target.rest else None

    @property
    def target_address(self) -> Address | None:
        return target.address if (target := self.target) else None

    @property
    def target_block(self) -> Block | None:
        return self.scope.module.block(target.address) if (target := self.target) else None

    @property
    def rest(self) -> Sequence[Node]:
        """The steps of a reference after its address."""
        return target.rest if (target := self.target) else ()

    @property
    def head(self) -> Node:
        """The stretch of a reference that is its address."""
        assert isinstance(self.node, nodes.Traversal)
        return Node().at(self.node.start, self.node.steps[-len(self.rest) - 1].end)

    def through_locals(self) -> Cursor:
        cursor = self.bare
        for _ in range(_MAX_UPSTREAM):
            if not cursor.refers_to(AddressKind.LOCAL):
                break
            cursor = next(cursor.definitions()).bare
        return cursor

    def definitions(self) -> Iterator[Cursor]:
        """The expressions that give a reference its value."""
        scope, address = self.scope, self.target_address
        if address is None:
            return
        if address.kind is AddressKind.VARIABLE:
            yield from filter(None, [argument_cursor(scope, address.name)])
        elif address.kind is AddressKind.MODULE:
            module, keys = called_module(scope.module, address), list(expansion(scope, address).instances)
            for step in self.rest if keys else ():
                if isinstance(step, nodes.Attr) and isinstance(module, Module):
                    yield from _attributes(scope.child(module, keys[0]), output_address(step.name))
                    break
        else:
            yield from _attributes(scope, address)

    def upstream(self) -> Iterator[Cursor]:
        """Every node of this attribute, and of those that it gets an unknown or a mark from, nearest first."""
        for cursor in _sources(self.scope, self.address, self.attribute):
            yield from cursor.walk()


@memoised
def _sources(scope: Scope, address: Address, attribute: Attribute) -> list[Cursor]:
    found, seen = [Cursor(scope, address, attribute, attribute.tree)], {attribute}
    for cursor in found:
        for reference in cursor.references():
            if len(found) < _MAX_UPSTREAM and any(it.flags & (_UNSETTLED | HAS_MARKS) for it in reference.values):
                found += [it for it in reference.definitions() if it.attribute not in seen]
                seen.update(it.attribute for it in found)
    return found


def argument_cursor(scope: Scope, name: str) -> Cursor | None:
    """What the caller of a module instance passes for a variable."""
    call = scope.module.call_block
    if scope.parent is None or call is None or name not in call.attributes:
        return None
    return Cursor(scope.parent, scope.module.call, call.attributes[name], call.attributes[name].tree)


def _attributes(scope: Scope, address: Address) -> Iterator[Cursor]:
    found = scope.module.definitions.get(address)
    for attribute in attributes_of(found) if found else ():
        yield Cursor(scope, address, attribute, attribute.tree)


def uses_of(scope: Scope, address: Address) -> list[Cursor]:
    """Every reference to a definition, in its own module."""
    return [
        reference
        for user in scope.module.definitions.addresses
        for cursor in _attributes(scope, user)
        if address.name in cursor.attribute.text
        for reference in cursor.references()
        if reference.target_address == address
    ]


def member_uses(scope: Scope, address: Address, root: str, member: str) -> list[Cursor] | None:
    """The `root.member` stretches in a block, such as `each.key`. None if `root` is also used whole."""
    found = []
    for cursor in _attributes(scope, address):
        for reference in cursor.references():
            assert isinstance(reference.node, nodes.Traversal) and isinstance(reference.node.source, nodes.Name)
            first = reference.node.steps[0] if reference.node.steps else None
            if reference.node.source.name != root:
                continue
            if not isinstance(first, nodes.Attr):
                return None
            if first.name == member:
                found.append(cursor.at(Node().at(reference.node.start, first.end)))
    return found


def unused_name(wanted: str, text: str) -> str:
    """A loop variable's name that does not appear in `text`."""
    name = wanted
    while re.search(rf"(?<![\w.-]){name}(?![\w-])", text):
        name += "_"
    return name
