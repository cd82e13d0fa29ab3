"""The definitions that an edit could change: those whose text differs, and all that read them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind, InstanceAddress, variable_address
from tfkeys.config.module import CALL_ARGUMENTS, Definition, attributes_of
from tfkeys.evaluation.graph import WHOLE, Vertex, attribute_targets
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import all_modules
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, PlanContext, RootInput, called_module
from tfkeys.syntax.outline import Attribute, Block

_WORD = re.compile(r"[\w-]+")


class Reach(NamedTuple):
    """Addresses from the root, without instance keys."""

    # Those whose own text differs, or what is passed to them.
    edited: frozenset[InstanceAddress]
    # Those whose values could differ.
    values: frozenset[InstanceAddress]
    # Those too that could only be planned or applied at another time, through a `depends_on`.
    everything: frozenset[InstanceAddress]


def reach_of(old: PlanContext, new: Plan) -> Reach:
    """`new` is the same deployment in a snapshot that was made by editing that of `old`."""
    edits = list(_edits(old, new))
    in_values = [vertex for vertex, name in edits if name not in ("depends_on", "description")]
    everything = [vertex for vertex, _ in edits]
    values = _downstream(in_values, through_ordering=False)
    return Reach(_addresses(in_values), _addresses(values), _addresses(_downstream(everything, through_ordering=True)))


def _addresses(vertices: list[Vertex]) -> frozenset[InstanceAddress]:
    return frozenset(module.address_of(address) for module, address in vertices)


def _edits(old: PlanContext, new: Plan) -> Iterator[tuple[Vertex, str]]:
    """Each vertex that is edited, with the name of the attribute that is."""
    for variable in new.root.module.definitions.variables:
        if _written(old.inputs.get(variable.name)) != _written(new.inputs.get(variable.name)):
            yield (new.root.module, variable), ""
    before = {module.path: module.definitions for module in all_modules(old.root.module)}
    for module in new.modules:
        was, now = before.get(module.path), module.definitions
        for address in dict.fromkeys([*(was.addresses if was else ()), *now.addresses]) if was is not now else ():
            texts = [_texts(definitions.get(address)) if definitions else {} for definitions in (was, now)]
            for path in {path for path, _ in texts[0].items() ^ texts[1].items()}:
                yield from ((vertex, path[-1]) for vertex in _given(module, address, path[-1]))


def _written(given: RootInput | None) -> object:
    return given.text if isinstance(given, Attribute) else given is None


def _texts(definition: Definition | None, path: tuple[str, ...] = ()) -> dict[tuple[str, ...], str]:
    if not isinstance(definition, Block):
        return {("",): definition.text} if definition else {}
    found = {(*path, name): attribute.text for name, attribute in definition.attributes.items()}
    header = *path, ""
    found[header] = " ".join([definition.type, *definition.labels])
    for position, block in enumerate(definition.blocks):
        found |= _texts(block, (*path, str(position)))
    return found


def _given(module: Module, address: Address, attribute: str) -> Iterator[Vertex]:
    """What an attribute decides. For an argument of a call, that is the variable alone."""
    child = called_module(module, address) if address.kind is AddressKind.MODULE else None
    if isinstance(child, Module) and attribute and attribute not in CALL_ARGUMENTS:
        yield child, variable_address(attribute)
        return
    yield module, address
    for inner in all_modules(child) if isinstance(child, Module) else ():
        yield from ((inner, definition) for definition in inner.definitions.addresses)


def _downstream(starts: list[Vertex], through_ordering: bool) -> list[Vertex]:
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for vertex in found:
        for module, address, attribute in _readers(*vertex, through_ordering):
            # Most of a module is often reached already, and then its attributes need no parsing.
            readers = [it for it in _given(module, address, attribute.name) if it not in seen]
            if readers and _reads(module, attribute, vertex):
                seen.update(readers)
                found += readers
    return found


def _readers(module: Module, address: Address, through_ordering: bool) -> Iterator[tuple[Module, Address, Attribute]]:
    """The attributes that may read a vertex, going by the words in them."""
    searches = [(module, address.name)]
    if module.parent and (address.kind is AddressKind.OUTPUT or through_ordering):
        searches.append((module.parent, module.call.name))
    for where, word in searches:
        for reader, attribute in _mentions(where).get(word, ()):
            if through_ordering or attribute.name != "depends_on":
                yield where, reader, attribute


def _reads(where: Module, attribute: Attribute, vertex: Vertex) -> bool:
    module, address = vertex
    # A name that is no longer declared refers to nothing, and its readers must be looked at all the more.
    if module.definitions.get(address) is None:
        return True
    child = called_module(module, address) if address.kind is AddressKind.MODULE else None
    return not _targets(where, attribute).isdisjoint([vertex, (module, WHOLE), (child, WHOLE)])


@memoised
def _targets(module: Module, attribute: Attribute) -> frozenset[Vertex]:
    return frozenset(attribute_targets(module, attribute))


@memoised
def _mentions(module: Module) -> dict[str, list[tuple[Address, Attribute]]]:
    """The attributes that have each word in their text. Only those need parsing to find a name's readers."""
    found: dict[str, list[tuple[Address, Attribute]]] = {}
    for address in module.definitions.addresses:
        for attribute in attributes_of(definition) if (definition := module.definitions.get(address)) else ():
            for word in set(_WORD.findall(attribute.text)) if "." in attribute.text or "[" in attribute.text else ():
                found.setdefault(word, []).append((address, attribute))
    return found
