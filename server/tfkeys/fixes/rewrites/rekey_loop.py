"""A map that is keyed by an unknown is keyed by its source's key, by an attribute that is known, or by a name."""

from collections.abc import Iterator, Sequence

from tfkeys.config.addresses import AddressKind
from tfkeys.fixes.cursor import Cursor, unused_name, uses_of
from tfkeys.fixes.key_names import KeyNames
from tfkeys.fixes.model import Proposal
from tfkeys.fixes.project import Project
from tfkeys.fixes.rekeying import Rekeying, rekeyed
from tfkeys.planning.sites import Site
from tfkeys.planning.verdicts import SiteKind
from tfkeys.syntax import nodes
from tfkeys.syntax.quoting import object_key, quoted
from tfkeys.syntax.references import dotted_names
from tfkeys.values.value import Value

_LIKELY_NAMES = ("name", "key", "id")


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    root = Cursor.of(site)
    for holder in _alternatives(root) if site.kind is SiteKind.FOR_EACH else ():
        cursor = _written(holder)
        for action, rekeying in _rekeyings(root, holder, cursor):
            if edits := rekeyed(site, rekeying, project):
                yield Proposal(action, edits, rekeys=True)


def _written(cursor: Cursor) -> Cursor:
    """Where the map is written: here, in a local, or in a caller's argument."""
    cursor = cursor.through_locals()
    argument = next(cursor.definitions(), None) if cursor.refers_to(AddressKind.VARIABLE) else None
    return _written(argument) if argument else cursor


def _rekeyings(root: Cursor, holder: Cursor, cursor: Cursor) -> Iterator[tuple[str, Rekeying]]:
    node = cursor.node
    if isinstance(node, nodes.For) and node.key and not node.groups and cursor.at(node.key).holds_unknown:
        for described, key_name, key in _keys(cursor, node):
            yield (
                f"key the for by {described}",
                _placed(root, holder, cursor, *_new_loop(cursor, node, key_name, key, root)),
            )
    elif isinstance(node, nodes.Object):
        keys, names = [cursor.at(key) for key, _ in node.entries], KeyNames()
        names.taken |= {key.text.strip('"') for key in keys}
        named = {key.node: object_key(names.fresh(key)) for key in keys if key.holds_unknown}
        former = {
            value: cursor.at(key).text if key in named else quoted(str(cursor.at(key).value.data))
            for key, value in node.entries
        }
        if named and all(key.node in named or isinstance(key.node, nodes.Literal) for key in keys):
            texts = cursor.replaced(named), cursor.replaced({**named, **former}), None
            yield f"use the static keys {', '.join(list(named.values())[:3])}", _placed(root, holder, cursor, *texts)


def _placed(root: Cursor, holder: Cursor, cursor: Cursor, text: str, former: str, former_key: str | None) -> Rekeying:
    if cursor.scope is not root.scope:
        # The module sees only its input, so the old keys cannot be written there.
        return Rekeying(root.text, [cursor.becomes(text)], None, former_key)
    if holder.node is not root.bare.node:
        former = root.replaced({holder.node: former})
    in_local = cursor.attribute is not root.attribute
    if in_local and holder.target_address == cursor.address and len(uses_of(cursor.scope, cursor.address)) == 1:
        return Rekeying(root.text, [cursor.becomes(text)], former, former_key)
    return Rekeying(root.replaced({holder.node: text}), [], former, former_key)


def _alternatives(cursor: Cursor) -> list[Cursor]:
    node = cursor.bare.node
    if isinstance(node, nodes.Conditional):
        return [*_alternatives(cursor.at(node.if_true)), *_alternatives(cursor.at(node.if_false))]
    return [cursor.bare]


def _keys(cursor: Cursor, loop: nodes.For) -> Iterator[tuple[str, str | None, str]]:
    """A description, the loop's key variable, and the new key."""
    source = cursor.at(loop.source)
    collection, name = source.value, loop.key_name or unused_name("key", cursor.text)
    if collection.unresolved or collection.is_null:
        return
    if collection.kind in ("map", "object") or (collection.kind == "set" and not source.holds_unknown):
        yield f"the keys of {_shown(source)}", name, name
        return
    if (inner := source.argument_of("values")) and not loop.key_name:
        yield f"the keys of {_shown(inner)}", name, name
    for attribute in distinguishing_attributes(list(collection.parts))[:1]:
        yield f"each element's {attribute}", loop.key_name, f"{loop.value_name}.{attribute}"
    if collection.kind != "set":
        yield f"position in {_shown(source)}", name, f"tostring({name})"


def distinguishing_attributes(elements: Sequence[Value]) -> list[str]:
    """The attributes that are known strings, and differ from each element to the next; likely names first."""
    if not elements or not all(isinstance(element.data, dict) and not element.marks for element in elements):
        return []

    def distinguishes(name: str) -> bool:
        values = [element.data.get(name) for element in elements]
        known = {it.data for it in values if it and isinstance(it.data, str) and it.data and not it.marks}
        return len(known) == len(elements)

    names = [name for name in elements[0].data if name.isidentifier() and distinguishes(name)]
    return sorted(names, key=lambda name: (name not in _LIKELY_NAMES, not name.endswith("name"), name))


def _shown(source: Cursor) -> str:
    return ".".join(dotted_names(source.node)) or "its source"


def _new_loop(
    cursor: Cursor, loop: nodes.For, key_name: str | None, key: str, root: Cursor
) -> tuple[str, str, str | None]:
    """The rekeyed loop, a loop that gives the old keys, and the old key in terms of `each`."""
    assert loop.key is not None
    source, old_key, value = (cursor.at(node) for node in (loop.source, loop.key, loop.value))
    by_source_key = key == key_name
    source_text = ((by_source_key and source.argument_of("values")) or source).text
    # Everything up to the source is written anew, so that a key variable can go in.
    head = nodes.Node().at(loop.start + cursor.text.index("for"), loop.source.end)
    header = f"for {', '.join(filter(None, [key_name, loop.value_name]))} in {source_text}"
    text = cursor.replaced({head: header, loop.key: key})
    former = cursor.replaced({head: header, loop.key: key, loop.value: old_key.text})
    keeps_element = value.text == loop.value_name
    if by_source_key and keeps_element and not loop.condition and source.value.kind != "set":
        text = source_text
    if value.text == old_key.text:
        return text, former, "each.value"
    is_here = cursor.scope is root.scope
    element = "each.value" if keeps_element else f"{source_text}[each.key]" if by_source_key and is_here else None
    if not is_here and any(reference.target_address for reference in old_key.references()):
        element = None
    return text, former, _in_terms_of(old_key, loop, element)


def _in_terms_of(old_key: Cursor, loop: nodes.For, element: str | None) -> str | None:
    """The old key's expression, reading the element from `each`."""
    names = [it.node.children()[0] for it in old_key.references()]
    used = [name for name in names if isinstance(name, nodes.Name) and name.name in (loop.value_name, loop.key_name)]
    if element is None or any(name.name == loop.key_name for name in used):
        return None
    text = old_key.replaced(dict.fromkeys(used, element))
    return text if old_key.operand == old_key.text else f"({text})"
