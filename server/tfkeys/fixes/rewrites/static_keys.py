"""A set of unknown values becomes a map with static keys. A known value stays its own key."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.fixes.callers import arguments_for
from tfkeys.fixes.cursor import Cursor, unused_name, uses_of
from tfkeys.fixes.key_names import KeyNames
from tfkeys.fixes.model import Edit, Proposal
from tfkeys.fixes.project import Project
from tfkeys.fixes.rekeying import Rekeying, rekeyed
from tfkeys.planning.sites import Site
from tfkeys.planning.verdicts import SiteKind
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.quoting import object_key
from tfkeys.syntax.references import dotted_names, traversal_of

_MAX_DEPTH = 40
_BLANK = ('""', "null")


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    if site.kind is not SiteKind.FOR_EACH or site.value.kind not in ("set", "any"):
        return
    root = Cursor.of(site)
    is_set = (it.argument_of("toset") or _is_keyed_by_element(it) for it in root.through_locals().walk())
    if site.value.kind == "any" and not any(is_set):
        return
    for changes_inputs in (True, False):
        builder = _MapBuilder(project, changes_inputs)
        text = builder.keyed(root, _Context())
        if text is None:
            continue
        edits = rekeyed(site, Rekeying(text, builder.edits, text, "each.value", builder.renamed), project)
        risk = f"the input {builder.inputs[0]} becomes a map" if builder.inputs else ""
        if edits:
            yield Proposal(f"use a map {builder.described()}", edits, risk, rekeys=True)
        if not builder.inputs:
            return


class _Context(NamedTuple):
    # Inside compact(), which drops null and "".
    compacts: bool = False
    # Inside a merge(), where positions and upstream keys could collide.
    merges: bool = False
    depth: int = 0


class _MapBuilder:
    def __init__(self, project: Project, changes_inputs: bool) -> None:
        self._project = project
        self._changes_inputs = changes_inputs
        self._names = KeyNames()
        self._by = "whose keys are known"
        self.edits: list[Edit] = []
        self.renamed: dict[str, str] = {}
        self.inputs: list[str] = []

    def described(self) -> str:
        names = list(self.renamed.values())
        return f"with the static keys {', '.join(names[:3])}{', …' if len(names) > 3 else ''}" if names else self._by

    def keyed(self, cursor: Cursor, context: _Context) -> str | None:
        """An expression for a map that has the sequence's elements as its values."""
        node, context = cursor.node, context._replace(depth=context.depth + 1)
        if context.depth > _MAX_DEPTH:
            return None
        if isinstance(node, nodes.Tuple):
            return self._tuple(cursor, node, context)
        if isinstance(node, nodes.Parens):
            return self._within(cursor, [node.inner], context) if cursor.text[0] == "(" else None
        if inner := cursor.argument_of("toset", "tolist", "distinct", "sort", "compact"):
            text = self.keyed(inner, context._replace(compacts=context.compacts or cursor.text.startswith("compact")))
            if text is None or "\n" not in cursor.replaced({inner.node: ""}):
                return text
            # Arguments on lines of their own keep their brackets, and so their indentation.
            return "(" + cursor.replaced({inner.node: text}).partition("(")[2].replace(text + ",", text)
        if (address := cursor.refers_to(AddressKind.VARIABLE)) and (text := self._variable(cursor, address, context)):
            return text
        if not cursor.holds_unknown:
            return _own_keys(cursor.text, context)
        if isinstance(node, nodes.Call) and node.name in ("concat", "setunion") and not node.expands:
            text = self._within(cursor, node.arguments, context._replace(merges=True))
            return text and "merge" + text.removeprefix(node.name)
        if isinstance(node, nodes.For) and node.key:
            return self._filtered(cursor, node, context)
        if isinstance(node, nodes.Conditional):
            settled = not cursor.at(node.condition).holds_unknown
            return self._within(cursor, [node.if_true, node.if_false], context) if settled else None
        if address := cursor.refers_to(AddressKind.LOCAL):
            definition = next(cursor.definitions())
            text = self.keyed(definition, context)
            if text is None or len(uses_of(cursor.scope, address)) > 1:
                return text
            self.edits.append(definition.becomes(text))
            return cursor.text
        return self._by_source_key(cursor, context)

    def _within(self, cursor: Cursor, parts: Sequence[Node], context: _Context) -> str | None:
        texts = {part: text for part in parts if (text := self.keyed(cursor.at(part), context))}
        return cursor.replaced(texts) if len(texts) == len(parts) else None

    def _filtered(self, cursor: Cursor, node: nodes.For, context: _Context) -> str | None:
        """`{ for id in ids : id => id }` is a set by another name."""
        text = self.keyed(cursor.at(node.source), context) if _is_keyed_by_element(cursor) else None
        if text is None or node.condition is None:
            return text
        condition, key = cursor.at(node.condition), unused_name("key", cursor.text)
        if node.key_name and unused_name(node.key_name, condition.text) != node.key_name:
            return None
        return f"{{ for {key}, {node.value_name} in {text} : {key} => {node.value_name} if {condition.text} }}"

    def _variable(self, cursor: Cursor, address: Address, context: _Context) -> str | None:
        scope, block = cursor.scope, cursor.scope.module.block(address)
        if not (self._changes_inputs and scope.parent and block and cursor.holds_unknown):
            return None
        written, default = block.attributes.get("type"), block.attributes.get("default")
        is_plain = written is None or written.text in ("list(string)", "set(string)", "list(any)", "any")
        if not is_plain or len(uses_of(scope, address)) > 1:
            return None
        given = arguments_for(scope, address, self._project)
        given += [Cursor(scope, address, default, default.tree)] if default else []
        taken = set(self._names.taken)
        for argument in (it for it in given if it.text != "null"):
            self._names.taken = set(taken)
            if (text := self.keyed(argument, context)) is None:
                return None
            self.edits.append(argument.becomes(text))
        # With a type that differs, a caller that was not updated fails loudly.
        self.edits += [Edit(written.value_place.span, "map(string)")] if written else []
        self.inputs.append(address.name)
        return cursor.text

    def _tuple(self, cursor: Cursor, node: nodes.Tuple, context: _Context) -> str | None:
        entries = {item: entry for item in node.items if (entry := self._entry(cursor.at(item), context))}
        if len(entries) < len(node.items):
            return None
        if all(is_plain for _, is_plain in entries.values()):
            inside = cursor.replaced({item: text for item, (text, _) in entries.items()})[1:-1]
            return f"{{{inside}}}" if "\n" in inside or not entries else f"{{ {inside.strip().rstrip(',')} }}"
        maps = {item: f"{{ {text} }}" if is_plain else text for item, (text, is_plain) in entries.items()}
        return f"merge({cursor.replaced(maps)[1:-1]})"

    def _entry(self, item: Cursor, context: _Context) -> tuple[str, bool] | None:
        """`key = value` and True; or, for a member that may be missing, a whole map and False."""
        node = item.node
        if context.compacts and isinstance(node, nodes.Conditional) and not item.at(node.condition).holds_unknown:
            branches = [item.at(node.if_true), item.at(node.if_false)]
            if sum(branch.text in _BLANK for branch in branches) == 1:
                (present,) = (branch for branch in branches if branch.text not in _BLANK)
                entry = self._entry(present, context)
                member = entry and (f"{{ {entry[0]} }}" if entry[1] else entry[0])
                texts = {branch.node: str(member) if branch is present else "{}" for branch in branches}
                return (item.replaced(texts), False) if member else None
        if isinstance(node, nodes.Literal) and node.value:
            return f"{item.text} = {item.text}", True
        if not item.holds_unknown:
            return (
                (_own_keys(f"[{item.text}]", context), False)
                if context.compacts
                else (f"({item.text}) = {item.text}", True)
            )
        source = item.through_locals()
        may_be_blank = isinstance(source.node, nodes.Conditional | nodes.Call) or source.text.startswith("var.")
        if (context.compacts and may_be_blank) or item.value.kind not in ("string", "any"):
            return None
        name = self._names.fresh(item)
        self.renamed[item.text] = name
        return f"{object_key(name)} = {item.text}", True

    def _by_source_key(self, cursor: Cursor, context: _Context) -> str | None:
        """Keyed by the keys or positions of the collection that the elements are read from."""
        node, source, condition = cursor.node, cursor, ""
        key, item = unused_name("key", cursor.text), unused_name("item", cursor.text)
        value = item
        if isinstance(node, nodes.For) and not node.key:
            key, item, value = node.key_name or key, node.value_name, cursor.at(node.value).text
            source = cursor.at(node.source)
            condition = f" if {cursor.at(node.condition).text}" if node.condition else ""
        elif isinstance(node, nodes.Traversal) and isinstance(splat := node.steps[-1], nodes.Splat):
            source = cursor.at(traversal_of(node.source, node.steps[:-1]) if node.steps[:-1] else node.source)
            value = item + (cursor.attribute.text[splat.steps[0].start : splat.end] if splat.steps else "")
        source = source.argument_of("values") or source
        collection = source.value
        if collection.is_unknown or (collection.kind == "set" and source.holds_unknown):
            return None
        if context.compacts and not value.endswith((".id", ".arn")):
            return None
        positional = collection.kind in ("list", "tuple")
        named = f"tostring({key})" if positional else key
        if context.merges:
            named = f'"{self._names.fresh(source)}-${{{key}}}"'
        shown = ".".join(dotted_names(source.node)) or "its source"
        self._by = f"keyed by position in {shown}" if positional else f"with the keys of {shown}"
        if named == key and value == item and not condition and collection.kind != "set":
            return source.text
        return f"{{ for {key}, {item} in {source.text} : {named} => {value}{condition} }}"


def _is_keyed_by_element(cursor: Cursor) -> bool:
    node = cursor.node
    if not (isinstance(node, nodes.For) and node.key) or node.groups:
        return False
    # A set's keys are its elements.
    source = cursor.at(node.source)
    names = (node.value_name, node.key_name if source.value.kind == "set" else None)
    is_sequence = source.value.kind in ("set", "list", "tuple")
    return is_sequence and cursor.at(node.key).text in names and cursor.at(node.value).text in names


def _own_keys(text: str, context: _Context) -> str:
    item = unused_name("item", text)
    return f"{{ for {item} in toset({f'compact({text})' if context.compacts else text}) : {item} => {item} }}"
