"""A sensitive collection that a call passes is unmarked, and each of its elements is marked instead."""

from collections.abc import Iterator

from tfkeys.refactor.calls.sources import all_values, own_sources
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.model import Edit, Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.snippets import unused_name
from tfkeys.syntax import nodes
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.validation.sites import Site

_FIRST_WITH_NONSENSITIVE = (0, 15, 0)
_LISTS, _MAPS = ("list", "tuple"), ("map", "object")
_MAX_PROPOSALS = 4


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    if site.scope.plan.engine.version < _FIRST_WITH_NONSENSITIVE or not project.why_read_only(
        site.attribute.place.span.path
    ):
        return
    marked = [part for source in own_sources(site, project) for part in _marked_parts(source)]
    for part in marked[:_MAX_PROPOSALS]:
        is_map = part.node.key is not None if isinstance(part.node, nodes.For) else part.value.kind in _MAPS
        if edits := _in_loop(part) if isinstance(part.node, nodes.For) else _around(part, is_map):
            shown = "the keys" if is_map else "the number of elements"
            action = "unmark only the collection that the block iterates over, and keep each element sensitive"
            yield Proposal(action, edits, f"shows {shown} in plans")


def _marked_parts(cursor: Cursor) -> Iterator[Cursor]:
    """The outermost parts of an expression that are sensitive as a whole."""
    cursor = cursor.bare
    if any(value.marks and value.marks.sensitive for value in all_values(cursor)):
        yield cursor
    elif isinstance(cursor.node, nodes.Tuple | nodes.Object | nodes.Call | nodes.For | nodes.Conditional):
        for child in cursor.node.children():
            yield from _marked_parts(cursor.at(child))


def _in_loop(part: Cursor) -> list[Edit]:
    loop = part.node
    assert isinstance(loop, nodes.For)
    source, value = part.at(loop.source), part.at(loop.value)
    # A key that is made from an element would show that element. In a set, the key is the element.
    names = {dotted_names(it)[0] for it in free_references(loop.key)} if loop.key else set()
    if not source.value.marks or loop.value_name in names or (names and source.value.kind not in (*_LISTS, *_MAPS)):
        return []
    return [source.becomes(f"nonsensitive({source.text})"), value.becomes(f"sensitive({value.text})")]


def _around(part: Cursor, is_map: bool) -> list[Edit]:
    key, item = unused_name("key", part.attribute.text), unused_name("item", part.attribute.text)
    if is_map:
        return [part.becomes(f"{{ for {key}, {item} in nonsensitive({part.text}) : {key} => sensitive({item}) }}")]
    if part.value.kind in _LISTS:
        return [part.becomes(f"[for {item} in nonsensitive({part.text}) : sensitive({item})]")]
    return []
