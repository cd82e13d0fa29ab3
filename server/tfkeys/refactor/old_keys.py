"""How code that still needs a map's old keys gets them from the new ones."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.cursor import Cursor, Loop
from tfkeys.refactor.origins import instance_read, instances_in
from tfkeys.refactor.shapes import collection_kind
from tfkeys.syntax import nodes
from tfkeys.syntax.quoting import quoted

# What goes before and after a key, to spell the old key: `aws_subnet.private[` and `].id`.
Lookup = tuple[str, str]


def around(reference: Cursor, key: nodes.Node) -> Lookup:
    before, after = reference.replaced({key: "\0"}).split("\0")
    return before, after


class Translations:
    """What is known about the keys from the way that the map was built."""

    def __init__(self) -> None:
        self.renamed: dict[tuple[Scope, str], str] = {}
        # Keys that are written out, and stay as they are.
        self.kept: set[str] = set()
        self._lookups: list[tuple[Scope, Lookup]] = []
        self._pieces = 0

    def rename(self, old: Cursor, new: str) -> None:
        self.renamed[old.scope, old.text] = new
        self._pieces += 1

    def keep(self, known: Cursor) -> None:
        items = known.node.items if isinstance(known.node, nodes.Tuple) else [known.node]
        self.kept |= {it.value for it in items if isinstance(it, nodes.Literal) and isinstance(it.value, str)}
        self._pieces += 1

    def add_lookup(self, scope: Scope, lookup: Lookup | None) -> None:
        self._lookups += [(scope, lookup)] if lookup else []
        self._pieces += 1

    def add_loop(self, loop: Loop, old_key: Cursor, new_key: str) -> None:
        source, name = loop.source.argument_of("values") or loop.source, loop.node.value_name
        read, lookup = instance_read(old_key.bare), None
        index = old_key.at(read.selector.key) if read and isinstance(read.selector, nodes.Index) else None
        is_plain = source.target and old_key.root_name == name and len(list(old_key.references())) == 1
        can_be_indexed = collection_kind(source) == "map" or instances_in(source) is not None
        if index and index.text == new_key:
            lookup = around(old_key.bare, index.node)
        elif is_plain and can_be_indexed and new_key.isidentifier():
            lookup = f"{source.text}[", f"]{old_key.text.removeprefix(name)}"
        self.add_lookup(loop.cursor.scope, lookup)

    def only_lookup(self, scope: Scope) -> Lookup | None:
        """One that gives every old key."""
        return next((it for where, it in self._lookups if where is scope and self._pieces == 1), None)

    def new_key(self, old: Cursor) -> str | None:
        """For an expression that spells an old key, one that spells the new key."""
        if isinstance(old.node, nodes.Literal):
            return old.text if old.node.value in self.kept else None
        if name := self.renamed.get((old.scope, old.text)):
            return quoted(name)
        index = next((step for step in reversed(old.steps) if isinstance(step, nodes.Index)), None)
        if index is None:
            return None
        return old.at(index.key).text if (old.scope, around(old, index.key)) in self._lookups else None


class OldKeys(NamedTuple):
    # For a local, an input or an output that holds the old keys: `subnet_ids`.
    name: str
    # A reference to a map from each new key to its old one. The first call writes it.
    table: Callable[[], str]
    translations: Translations
    # The old key in terms of the map's element, if that can be written.
    from_element: Callable[[str], str] | None = None
    lookup: Lookup | None = None
    # Whether keys that did not change may be missing from the table.
    is_partial: bool = False

    def of(self, key: str, element: str | None = None) -> str:
        if element and self.from_element:
            return self.from_element(element)
        if self.is_partial:
            return f"lookup({self.table()}, {key}, {key})"
        return key.join(self.lookup) if self.lookup else f"{self.table()}[{key}]"
