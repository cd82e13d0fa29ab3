"""Finds the definitions that an edit could change: those whose text differs, and all that read them."""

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
    """The definitions that an edit could change, as addresses from the root without instance keys."""

    # Those whose own text differs, or what is passed to them.
    edited: frozenset[InstanceAddress]
    # Those whose values could differ.
    values: frozenset[InstanceAddress]
    # Those too that could only be planned or applied at another time, through a `depends_on`.
    everything: frozenset[InstanceAddress]


def reach_of(old: PlanContext, new: Plan) -> Reach:
    """Return the definitions that differ between two plans of one deployment, and all that depend on them.

    `new` must come from a snapshot that was made by editing that of `old`.
    """
    edits = list(_edits(old, new))
    in_values = [vertex for vertex, name in edits if name not in ("depends_on", "description")]
    everything = [vertex for vertex, _ in edits]
    values = _downstream(in_values, through_ordering=False)
    return Reach(_addresses(in_values), _addresses(values), _addresses(_downstream(everything, through_ordering=True)))


def _addresses(vertices: list[Vertex]) -> frozenset[InstanceAddress]:
    return frozenset(module.address_of(address) for module, address in vertices)


def _edits(old: PlanContext, new: Plan) -> Iterator[tuple[Vertex, str]]:
    """Yield each definition whose text differs between two plans, with the name of the attribute that differs."""
    for variable in new.root.module.definitions.variables:
        if _written(old.inputs.get(variable.name)) != _written(new.inputs.get(variable.name)):
            yield (new.root.module, variable), ""
    before = {module.path: module.definitions for module in all_modules(old.root.module)}
    for module in new.modules:
        was, now = before.get(module.path), module.definitions
        if was is now:
            continue
        for address in dict.fromkeys([*(was.addresses if was else ()), *now.addresses]):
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
    """Yield the definitions that an attribute directly decides.

    For a module call's argument, that is only the variable.
    """
    child = called_module(module, address) if address.kind is AddressKind.MODULE else None
    if isinstance(child, Module) and attribute and attribute not in CALL_ARGUMENTS:
        yield child, variable_address(attribute)
        return
    yield module, address
    if isinstance(child, Module):
        for inner in all_modules(child):
            yield from ((inner, definition) for definition in inner.definitions.addresses)


def _downstream(starts: list[Vertex], through_ordering: bool) -> list[Vertex]:
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for vertex in found:
        for module, address, attribute in _readers(*vertex, through_ordering):
            # Most of a module is often reached already, and then its attributes need no parsing.
            readers = [given for given in _given(module, address, attribute.name) if given not in seen]
            if readers and _reads(module, attribute, vertex):
                seen.update(readers)
                found += readers
    return found


def _readers(module: Module, address: Address, through_ordering: bool) -> Iterator[tuple[Module, Address, Attribute]]:
    """Yield the attributes that may read a definition, because its name occurs in their text."""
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
    """Index a module's attributes by the words in their text, so that only a few need parsing to find who reads
    a name.
    """
    found: dict[str, list[tuple[Address, Attribute]]] = {}
    for address in module.definitions.addresses:
        if not (definition := module.definitions.get(address)):
            continue
        for attribute in attributes_of(definition):
            if "." in attribute.text or "[" in attribute.text:
                for word in set(_WORD.findall(attribute.text)):
                    found.setdefault(word, []).append((address, attribute))
    return found
