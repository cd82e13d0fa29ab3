"""A null becomes an empty collection, and a list, a set of objects or a counted resource a map or a set.

Such a site has never planned as it is written, so there are no old keys to keep.
"""

from collections.abc import Iterator

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.evaluation.graph import ancestors, referenced
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.model import Proposal, Withheld
from tfkeys.refactor.origins import instances_in, written_at
from tfkeys.refactor.project import Project
from tfkeys.refactor.snippets import unused_name
from tfkeys.syntax import nodes
from tfkeys.syntax.references import free_references
from tfkeys.validation.sites import Site
from tfkeys.values.value import Value

_CHOOSES_KEYS = "chooses the instances' addresses"
# Other attributes may happen to differ today. These are there in order to.
_NAMING_ATTRIBUTES = ("name", "key", "id", "username", "login", "email")


def propose(site: Site, project: Project) -> Iterator[Proposal | Withheld]:
    root = Cursor.of(site)
    if site.value.is_null:
        yield from _for_null(site, root)
    elif site.kind is SiteKind.FOR_EACH and site.value.kind in ("list", "tuple", "set"):
        yield from _for_sequence(site, root)


def _for_null(site: Site, root: Cursor) -> Iterator[Proposal | Withheld]:
    kind = site.value.kind
    if site.kind is SiteKind.ENABLED:
        return
    if site.kind is SiteKind.COUNT:
        empty = "0"
    elif site.kind is SiteKind.DYNAMIC:
        empty = "{}" if kind in ("map", "object") else "[]"
    else:
        empty = "toset([])" if kind == "set" else "{}"
    node = root.bare.node
    nulls = [it for it in root.bare.branches if it.text == "null"]
    action, made = f"use {empty} when it is null", "nested blocks" if site.kind is SiteKind.DYNAMIC else "instances"
    if not nulls and (variable := _root_variable_behind(root, whole_only=site.kind is SiteKind.DYNAMIC)):
        yield Withheld(action, f"a plan with {variable} left unset would then remove the {made}, where today it fails")
        return
    if nulls:
        edit = nulls[0].becomes(empty)
    elif isinstance(node, nodes.Traversal):
        edit = root.becomes(f"{root.text} == null ? {empty} : {root.text}")
    else:
        edit = root.becomes(f"coalesce({root.text}, {empty})")
    # Never safe: today a forgotten input stops the plan, and afterwards it plans to remove what that input made.
    yield Proposal(action, [edit], f"forgetting the input then removes the {made}, without an error")


def _root_variable_behind(cursor: Cursor, whole_only: bool) -> Address | None:
    """The root's input that a null may come from. With `whole_only`, an optional part of one does not count."""
    origin = written_at(cursor)
    if whole_only:
        return None if origin.scope.parent else origin.refers_to(AddressKind.VARIABLE)
    if origin.steps and isinstance(written_at(origin.without_steps(1)).node, nodes.Object):
        # A caller wrote the object out, and left this attribute out of it.
        return None
    read = filter(None, (referenced(origin.scope.module, it) for it in free_references(origin.node)))
    return next((it for module, it in ancestors(read) if not module.parent and it.kind is AddressKind.VARIABLE), None)


def _for_sequence(site: Site, root: Cursor) -> Iterator[Proposal]:
    value = site.value
    elements = list(value.parts)
    types = {it.kind for it in elements} or {part.kind for part in value.type.parts} or {"string"}
    index, item = unused_name("index", root.text), unused_name("item", root.text)
    source = root.argument_of("toset") or root

    def as_map(action: str, names: str, collection: Cursor, key: str) -> Proposal:
        return Proposal(
            action, [root.becomes(f"{{ for {names} in {collection.text} : {key} => {item} }}")], _CHOOSES_KEYS
        )

    if types == {"string"} and any(it.is_null for it in elements):
        yield Proposal("drop the nulls", [root.becomes(f"toset(compact({source.text}))")], "empty strings go too")
    elif types == {"string"}:
        yield Proposal("make it a set, with toset()", [root.becomes(f"toset({root.text})")], _CHOOSES_KEYS)
    elif types <= {"number", "bool"}:
        numbers = root.text if value.kind == "set" else f"toset({root.text})"
        text = f"{{ for {item} in {numbers} : tostring({item}) => {item} }}"
        yield Proposal("make it a map, keyed by each value as text", [root.becomes(text)], _CHOOSES_KEYS)
    elif instances_in(source):
        # A counted resource's own keys are its positions.
        yield as_map("make it a map, keyed by position", f"{index}, {item}", source, index)
    elif name := next((name for name in _NAMING_ATTRIBUTES if _names_each(elements, name)), None):
        yield as_map(f"make it a map, keyed by each element's {name}", item, root, f"{item}.{name}")
    elif source.value.kind != "set":
        risk = "inserting an element replaces the instances after it"
        yield as_map("make it a map, keyed by position", f"{index}, {item}", source, index)._replace(risk=risk)


def _names_each(elements: list[Value], attribute: str) -> bool:
    values = [it.data.get(attribute) if isinstance(it.data, dict) and not it.marks else None for it in elements]
    names = {it.data for it in values if it and isinstance(it.data, str) and it.data and not it.marks}
    return bool(elements) and len(names) == len(elements)
