"""The definitions that an edit could change: those whose text differs, and all that read them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind, InstanceAddress, variable_address
from tfkeys.config.module import CALL_ARGUMENTS, Definition, attributes_of
from tfkeys.planning.graph import WHOLE, Vertex, referenced
from tfkeys.planning.memo import memoised
from tfkeys.planning.modules import all_modules
from tfkeys.planning.plan import Plan
from tfkeys.planning.scopes import Module, RootInput, called_module
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import free_references

_WORD = re.compile(r"[\w-]+")


class Reach(NamedTuple):
    """Addresses from the root, without instance keys."""

    # Those whose own text differs, or what is passed to them.
    edited: frozenset[InstanceAddress]
    # Those whose values could differ.
    values: frozenset[InstanceAddress]
    # Those too that could only be planned or applied at another time, through a `depends_on`.
    everything: frozenset[InstanceAddress]


def reach_of(old: Plan, new: Plan) -> Reach:
    """`new` is the same deployment in a snapshot that was made by editing that of `old`."""
    edits = list(_edits(old, new))
    in_values = [vertex for vertex, name in edits if name not in ("depends_on", "description")]
    everything = [vertex for vertex, _ in edits]
    values = _downstream(in_values, through_ordering=False)
    return Reach(_addresses(in_values), _addresses(values), _addresses(_downstream(everything, through_ordering=True)))


def _addresses(vertices: list[Vertex]) -> frozenset[InstanceAddress]:
    return frozenset(module.address_of(address) for module, address in vertices)


def _edits(old: Plan, new: Plan) -> Iterator[tuple[Vertex, str]]:
    """Each vertex that is edited, with the name of the attribute that is."""
    for variable in new.root.module.definitions.variables:
        if _written(old.inputs.get(variable.name)) != _written(new.inputs.get(variable.name)):
            yield (new.root.module, variable), ""
    before = {module.path: module.definitions for module in old.modules}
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
        for reader in _readers(*vertex, through_ordering):
            if reader not in seen:
                seen.add(reader)
                found.append(reader)
    return found


def _readers(module: Module, address: Address, through_ordering: bool) -> Iterator[Vertex]:
    searches: list[tuple[Module, str, tuple[Vertex, ...]]] = [(module, address.name, ((module, address),))]
    if address.kind is AddressKind.MODULE and isinstance(child := called_module(module, address), Module):
        searches.append((module, address.name, ((child, WHOLE),)))
    if module.parent and (address.kind is AddressKind.OUTPUT or through_ordering):
        searches.append((module.parent, module.call.name, ((module, address), (module, WHOLE))))
    for where, word, wanted in searches:
        for reader, attribute in _mentions(where).get(word, ()):
            if through_ordering or attribute.name != "depends_on":
                # A name that is no longer declared refers to nothing, and its readers must be looked at all the more.
                targets = [referenced(where, reference) for reference in free_references(attribute.tree)]
                if any(target in wanted for target in targets) or module.definitions.get(address) is None:
                    yield from _given(where, reader, attribute.name)


@memoised
def _mentions(module: Module) -> dict[str, list[tuple[Address, Attribute]]]:
    """The attributes that have each word in their text. Only those need parsing to find a name's readers."""
    found: dict[str, list[tuple[Address, Attribute]]] = {}
    for address in module.definitions.addresses:
        for attribute in attributes_of(definition) if (definition := module.definitions.get(address)) else ():
            for word in set(_WORD.findall(attribute.text)) if "." in attribute.text or "[" in attribute.text else ():
                found.setdefault(word, []).append((address, attribute))
    return found
