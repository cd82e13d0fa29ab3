"""A null becomes an empty collection, and a list, a set of objects or a counted resource a map or a set."""

from collections.abc import Iterator

from tfkeys.fixes.cursor import Cursor, unused_name
from tfkeys.fixes.model import Proposal
from tfkeys.fixes.project import Project
from tfkeys.fixes.rewrites.rekey_loop import distinguishing_attributes
from tfkeys.planning.sites import Site
from tfkeys.planning.verdicts import SiteKind
from tfkeys.syntax import nodes

_CHOOSES_KEYS = "chooses the instances' addresses"


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    root = Cursor.of(site)
    if site.value.is_null:
        yield from _for_null(site, root)
    elif site.kind is SiteKind.FOR_EACH and site.value.kind in ("list", "tuple", "set"):
        yield from _for_sequence(site, root)


def _for_null(site: Site, root: Cursor) -> Iterator[Proposal]:
    kind = site.value.kind
    if site.kind is SiteKind.ENABLED:
        return
    if site.kind is SiteKind.COUNT:
        empty = "0"
    elif site.kind is SiteKind.DYNAMIC:
        empty = "{}" if kind in ("map", "object") else "[]"
    else:
        empty = "toset([])" if kind == "set" else "{}"
    # Choosing between an object and `{}` converts the object's values, which only a collection is safe from.
    risk = "" if kind in ("map", "list", "set", "number") else "values of an untyped input may be converted"
    action = f"use {empty} when it is null"
    node = root.bare.node
    nulls = [it for it in map(root.at, node.children()[1:]) if it.text == "null"]
    if isinstance(node, nodes.Conditional) and nulls:
        yield Proposal(action, [nulls[0].becomes(empty)], risk)
    elif isinstance(node, nodes.Traversal):
        yield Proposal(action, [root.becomes(f"{root.text} == null ? {empty} : {root.text}")], risk)
    else:
        yield Proposal(action, [root.becomes(f"coalesce({root.text}, {empty})")], risk)


def _for_sequence(site: Site, root: Cursor) -> Iterator[Proposal]:
    value = site.value
    elements = list(value.parts)
    types = {it.kind for it in elements} or {part.kind for part in value.type.parts} or {"string"}
    key, item = unused_name("key", root.text), unused_name("item", root.text)
    source = root.argument_of("toset") or root

    def as_map(action: str, names: str, key_text: str) -> Proposal:
        text = f"{{ for {names} in {source.text} : {key_text} => {item} }}"
        return Proposal(action, [root.becomes(text)], _CHOOSES_KEYS)

    if types == {"string"} and any(it.is_null for it in elements):
        yield Proposal("drop the nulls", [root.becomes(f"toset(compact({source.text}))")], "empty strings go too")
    elif types == {"string"}:
        yield Proposal("make it a set, with toset()", [root.becomes(f"toset({root.text})")], _CHOOSES_KEYS)
    elif types <= {"number", "bool"}:
        yield as_map("make it a map, keyed by each value as text", item, f"tostring({item})")
    block = root.target_block
    # A counted resource's own keys are its positions.
    if not (block and "count" in block.attributes):
        for attribute in distinguishing_attributes(elements)[:1]:
            yield as_map(f"make it a map, keyed by each element's {attribute}", item, f"{item}.{attribute}")
    if source.value.kind != "set":
        yield as_map("make it a map, keyed by position", f"{key}, {item}", f"tostring({key})")
