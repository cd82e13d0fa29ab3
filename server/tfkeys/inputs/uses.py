"""Follows a module's inputs to its sites, to learn which parts each site reads and what shape they have.

This only chooses what to try. Whether a site fails is always the planner's answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import Address, output_address
from tfkeys.config.module import iterator_name
from tfkeys.config.references import target_of
from tfkeys.inputs.parts import Part, Size
from tfkeys.planning.instances import repetition
from tfkeys.planning.scopes import Module, called_module
from tfkeys.planning.variables import declaration
from tfkeys.planning.verdicts import SiteKind
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node, unwrapped
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import dotted_names
from tfkeys.values.plain import from_plain
from tfkeys.values.types import ANY
from tfkeys.values.value import Value, number


class _Record(NamedTuple):
    field: Callable[[str], Flow]
    names: Sequence[str] = ()


class _Many(NamedTuple):
    element: Flow


# Everything that an expression's value may be made from.
Flow = tuple[Part | _Record | _Many, ...]
_Bound = Mapping[str, Flow]
# The parts that were read, in order. None stands for a data source.
Reads = dict[Part | None, None]

_MAX_ALTERNATIVES = 24
_MAX_SIZE = 8
_MAX_DEPTH = 40
_SAME_SHAPE = {"try", "coalesce", "sensitive", "nonsensitive", "merge", "tomap", "concat", "coalescelist", "tolist"}
_SAME_SHAPE |= {"toset", "distinct", "compact", "slice", "reverse", "sort", "setunion", "setsubtract"}
_SAME_SHAPE |= {"setintersection"}
_TAKES_MAPS = {"merge", "tomap"}
_TAKES_LISTS = (_SAME_SHAPE - _TAKES_MAPS - {"try", "coalesce", "sensitive", "nonsensitive", "slice"}) | {"setproduct"}
_FIRST_ARGUMENT = dict.fromkeys(("element", "one", "slice", "flatten", "contains", "index", "chunklist"), "list")
_FIRST_ARGUMENT |= {"keys": "map", "values": "map", "range": "number", "tonumber": "number", "tobool": "bool"}


class Use(NamedTuple):
    """A site, with the parts that its expression reads and those that decide whether it is reached."""

    module: Module
    address: Address
    kind: SiteKind
    attribute: Attribute
    reads: Reads
    guards: Reads

    @property
    def parts(self) -> frozenset[Part | None]:
        return frozenset(self.reads | self.guards)


class _Postponed(Exception):
    """Unwinds the stack, so that a definition deep in a chain is followed first."""


class Uses:
    def __init__(self) -> None:
        self._reads: Reads = {}
        self._known: dict[object, tuple[Flow, Reads]] = {}
        # Inside `try` and `can`, a field may be missing.
        self._tolerant = False
        self._depth = 0
        self._postponed: dict[object, Callable[[], Flow]] = {}

    def sites_of(self, module: Module, address: Address, with_dynamic: bool) -> list[Use]:
        while True:
            self._reads = {}
            try:
                while self._postponed:
                    self._once(*next(reversed(self._postponed.items())))
                    self._postponed.popitem()
                return list(self._sites(module, address, with_dynamic))
            except _Postponed:
                continue

    def _sites(self, module: Module, address: Address, with_dynamic: bool) -> Iterator[Use]:
        block = module.block(address)
        assert block is not None
        guards = self._reads = {}
        for inner in module.lineage():
            if inner.parent and (call := inner.call_block):
                self._each(inner.parent, call)
                if depends_on := call.attributes.get("depends_on"):
                    self._flow(inner.parent, depends_on.tree, {})
        reads = self._reads = {}
        bound = self._each(module, block)
        if repeats := repetition(block, module.plan.engine):
            yield Use(module, address, *repeats, reads, guards)
        if with_dynamic:
            yield from self._dynamic_sites(module, address, block, bound, guards | reads)

    def _dynamic_sites(
        self, module: Module, address: Address, block: Block, bound: _Bound, guards: Reads
    ) -> Iterator[Use]:
        for inner in block.blocks:
            reads = self._reads = {}
            inside = self._iterator(module, inner, bound)
            if inner.type == "dynamic" and (attribute := inner.attributes.get("for_each")):
                yield Use(module, address, SiteKind.DYNAMIC, attribute, reads, guards)
            yield from self._dynamic_sites(module, address, inner, inside, guards | reads)

    def _once(self, key: object, compute: Callable[[], Flow]) -> Flow:
        if key not in self._known:
            if self._depth and key in self._postponed:
                return ()
            if self._depth == _MAX_DEPTH:
                self._postponed[key] = compute
                raise _Postponed
            # The placeholder ends a cycle.
            self._known[key] = (), {}
            outer = self._reads, self._tolerant, self._depth
            self._reads, self._tolerant, self._depth = {}, False, self._depth + 1
            try:
                self._known[key] = compute(), self._reads
            except _Postponed:
                del self._known[key]
                raise
            finally:
                self._reads, self._tolerant, self._depth = outer
        flow, reads = self._known[key]
        self._reads.update(reads)
        return flow

    def _each(self, module: Module, block: Block) -> _Bound:
        repeats = repetition(block, module.plan.engine)
        if repeats is None:
            return {}
        kind, attribute = repeats
        flow = self._once((module, attribute), lambda: self._flow(module, attribute.tree, {}))
        if kind in (SiteKind.COUNT, SiteKind.ENABLED):
            _used_as(flow, "number" if kind is SiteKind.COUNT else "bool")
            return {}
        return {"each": self._pair(flow)}

    def _pair(self, collection: Flow) -> Flow:
        _iterated(collection)
        return (_Record(lambda name: self._elements(collection) if name == "value" else ()),)

    def _iterator(self, module: Module, block: Block, bound: _Bound) -> _Bound:
        if block.type != "dynamic" or "for_each" not in block.attributes:
            return bound
        return {**bound, iterator_name(block): self._pair(self._flow(module, block.attributes["for_each"].tree, bound))}

    def _argument(self, module: Module, block: Block | None, name: str) -> Flow:
        if block is None or name not in block.attributes:
            return ()
        attribute = block.attributes[name]
        return self._once((module, attribute), lambda: self._flow(module, attribute.tree, self._each(module, block)))

    def _variable(self, module: Module, address: Address) -> Flow:
        declared, name = declaration(module, address), address.name
        if declared is None:
            return ()
        type_, default = (
            declared.constraint.type if declared.constraint else ANY,
            declared.block.attributes.get("default"),
        )
        if module.parent:
            flow = self._argument(module.parent, module.call_block, name)
            for part in _parts(flow):
                part.adopt(type_)
        else:
            part = Part(name, type_)
            part.required, self._reads[part], flow = default is None, None, (part,)
        _used_as(flow, _kind_of(default.tree) if default else "")
        return flow

    def _body(self, module: Module, block: Block, bound: _Bound) -> Flow:
        for attribute in block.attributes.values():
            self._flow(module, attribute.tree, bound)
        for inner in block.blocks:
            self._body(module, inner, self._iterator(module, inner, bound))
        return ()

    def _definition(self, module: Module, address: Address) -> Flow:
        found = module.definitions.get(address)
        if isinstance(found, Attribute):
            return self._flow(module, found.tree, {})
        if not isinstance(found, Block):
            return ()
        if found.type == "variable":
            return self._variable(module, address)
        bound = self._each(module, found)
        if found.type in ("data", "ephemeral"):
            # Any unknown argument defers the read.
            self._reads[None] = None
            self._body(module, found, bound)
        child = called_module(module, address) if found.type == "module" else None

        def field(name: str) -> Flow:
            if isinstance(child, Module):
                return self._argument(child, child.block(output_address(name)), "value")
            for inner in found.blocks:
                if name in (inner.type, *inner.labels):
                    self._body(module, inner, self._iterator(module, inner, bound))
            return self._argument(module, found, name)

        instance = (_Record(field),)
        return (_Many(instance),) if "count" in found.attributes or "for_each" in found.attributes else instance

    def _flow(self, module: Module, node: Node, bound: _Bound) -> Flow:
        def flow(inner: Node) -> Flow:
            return self._flow(module, inner, bound)

        match node := unwrapped(node):
            case nodes.Name():
                return bound.get(node.name, ())
            case nodes.Traversal(source=nodes.Name(name=root)) if root not in bound:
                if (target := target_of(root, node.steps)) is None:
                    return ()
                address, rest = target
                source = self._once((module, address), lambda: self._definition(module, address))
                return self._steps(source, rest, flow)
            case nodes.Traversal():
                return self._steps(flow(node.source), node.steps, flow)
            case nodes.Conditional():
                _used_as(flow(node.condition), "bool")
                return _one_of([node.if_true, node.if_false], [flow(node.if_true), flow(node.if_false)])
            case nodes.Unary():
                _used_as(flow(node.operand), "bool" if node.operator == "!" else "number")
            case nodes.Binary():
                self._binary(node, flow)
            case nodes.Tuple():
                return (_Many(_union(map(flow, node.items))),)
            case nodes.Object():
                entries = [(_constant(key), flow(key), flow(value)) for key, value in node.entries]
                named = {str(key.data): value for key, _, value in entries if key}
                others = _union(value for key, _, value in entries if not key)
                return _Record(lambda name: named.get(name, ()), tuple(named)), _Many(others)
            case nodes.For():
                return self._loop(module, node, bound)
            case nodes.Call():
                return self._call(node, flow)
            case _:
                for child in node.children():
                    flow(child)
        return ()

    def _binary(self, node: nodes.Binary, flow: Callable[[Node], Flow]) -> None:
        for side, other in ((node.left, node.right), (node.right, node.left)):
            constant, side = _constant(other), unwrapped(side)
            if constant and isinstance(side, nodes.Call) and side.name == "length" and len(side.arguments) == 1:
                measured = flow(side.arguments[0])
                _iterated(measured)
                if isinstance(constant.data, int) and 0 < constant.data < _MAX_SIZE:
                    _note(measured, Size(constant.data), Size(constant.data + 1))
                continue
            found = flow(side)
            if node.operator not in ("==", "!="):
                _used_as(found, "bool" if node.operator in ("&&", "||") else "number")
            if constant and node.operator[0] in "=!<>":
                _used_as(found, _kind_of(other))
                _note(found, constant)
                if constant.kind == "number":
                    _note(found, number(constant.data + 1), number(constant.data - 1))

    def _loop(self, module: Module, node: nodes.For, bound: _Bound) -> Flow:
        source = self._flow(module, node.source, bound)
        _iterated(source)
        inside = {**bound, node.key_name or "": (), node.value_name: self._elements(source)}
        if node.condition:
            _used_as(self._flow(module, node.condition, inside), "bool")
        if node.key:
            self._flow(module, node.key, inside)
        value = self._flow(module, node.value, inside)
        return (_Many((_Many(value),) if node.groups else value),)

    def _call(self, node: nodes.Call, flow: Callable[[Node], Flow]) -> Flow:
        name, written = node.name, node.arguments
        outer, self._tolerant = self._tolerant, self._tolerant or name in ("try", "can")
        arguments = [flow(argument) for argument in written]
        self._tolerant = outer
        if not arguments:
            return ()
        if node.expands:
            _used_as(arguments[-1], "list")
            arguments[-1] = self._elements(arguments[-1])
        _used_as(arguments[0], _FIRST_ARGUMENT.get(name, ""))
        if name in _TAKES_LISTS or name in _TAKES_MAPS:
            _used_as(_union(arguments), "map" if name in _TAKES_MAPS else "list")
        if name in _SAME_SHAPE:
            return _one_of(written, arguments) if name in ("try", "coalesce") else _union(arguments)
        if name == "lookup" and len(arguments) > 1:
            _used_as(arguments[0], "map")
            key = _constant(written[1])
            found = self._field(arguments[0], str(key.data), len(written) == 2) if key else self._elements(arguments[0])
            return _one_of(written[2:], [found, *arguments[2:]])
        if name == "contains" and len(arguments) == 2:
            listed = unwrapped(written[0])
            _note(arguments[1], *filter(None, map(_constant, listed.items if isinstance(listed, nodes.Tuple) else ())))
            _note(self._elements(arguments[0]), *filter(None, [_constant(written[1])]))
        elif name in ("length", "keys"):
            _iterated(arguments[0])
        elif name in ("element", "one"):
            _note(arguments[0], Size(1))
            return self._elements(arguments[0])
        elif name in ("values", "zipmap"):
            return (_Many(self._elements(arguments[-1])),)
        elif name == "setproduct":
            return (_Many((_Many(self._elements(_union(arguments))),)),)
        elif name == "flatten":
            return (_Many(self._flattened(self._elements(arguments[0]))),)
        return ()

    def _flattened(self, flow: Flow) -> Flow:
        lists = tuple(
            it for it in flow if isinstance(it, _Many) or (isinstance(it, Part) and it.kind in ("list", "set"))
        )
        rest = tuple(it for it in flow if not any(it is other for other in lists))
        return _union([rest, self._flattened(self._elements(lists))]) if lists else rest

    def _steps(self, found: Flow, steps: Sequence[Node], flow: Callable[[Node], Flow]) -> Flow:
        for step in steps:
            if isinstance(step, nodes.Attr):
                found = self._field(found, step.name, not self._tolerant)
            elif isinstance(step, nodes.Splat):
                lone = tuple(it for it in found if isinstance(it, Part) and it.type.kind not in ("any", "list", "set"))
                _used_as(found, "list")
                found = (_Many(self._steps(lone or self._elements(found), step.steps, flow)),)
            elif isinstance(step, nodes.Index):
                flow(step.key)
                key = _constant(step.key)
                if key and key.kind == "string":
                    found = self._field(found, key.data, not self._tolerant)
                    continue
                if key or dotted_names(step.key) == ["count", "index"]:
                    _used_as(found, "list")
                if key and isinstance(key.data, int) and 2 <= key.data < _MAX_SIZE:
                    _note(found, Size(key.data + 1))
                found = self._elements(found)
        return found

    def _field(self, flow: Flow, name: str, required: bool) -> Flow:
        found: list[Flow] = []
        for item in flow:
            if not isinstance(item, Part):
                found.append(item.field(name) if isinstance(item, _Record) else item.element)
            elif child := item.child(name):
                child.required |= required and item.kind != "object"
                self._reads[child] = None
                found.append((child,))
        return _union(found)

    def _elements(self, flow: Flow) -> Flow:
        _iterated(flow)
        found: list[Flow] = []
        for item in flow:
            if not isinstance(item, Part):
                found += map(item.field, item.names) if isinstance(item, _Record) else [item.element]
                continue
            for child in item.fields if item.kind == "object" else filter(None, [item.child(None)]):
                self._reads[child] = None
                found.append((child,))
        return _union(found)


def _union(flows: Iterable[Flow]) -> Flow:
    return tuple({id(item): item for flow in flows for item in flow}.values())[:_MAX_ALTERNATIVES]


def _parts(flow: Flow) -> list[Part]:
    return [item for item in flow if isinstance(item, Part)]


def _used_as(flow: Flow, kind: str) -> None:
    for part in _parts(flow):
        part.used_as = part.used_as or kind


def _iterated(flow: Flow) -> None:
    for part in _parts(flow):
        part.iterated = True


def _note(flow: Flow, *constants: Value | Size) -> None:
    for part in _parts(flow):
        for constant in constants:
            part.note(constant)


def _one_of(written: Sequence[Node], flows: Sequence[Flow]) -> Flow:
    """Alternatives have one kind, which a literal among them gives away."""
    found = _union(flows)
    for node in written:
        _used_as(found, _kind_of(node))
    return found


def _constant(node: Node) -> Value | None:
    node = unwrapped(node)
    if isinstance(node, nodes.Numeral) and node.digits.isdigit() and len(node.digits) < 10:
        return number(int(node.digits))
    return from_plain(node.value) if isinstance(node, nodes.Literal) else None


def _kind_of(node: Node) -> str:
    node = unwrapped(node)
    if isinstance(node, nodes.Tuple | nodes.Object):
        return "list" if isinstance(node, nodes.Tuple) else "map"
    constant = _constant(node)
    return constant.kind if constant and not constant.is_null else ""
