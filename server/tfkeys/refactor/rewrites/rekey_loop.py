"""A map whose keys are unknown gets keys that are known: those of what it loops over, or names."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from tfkeys.config.addresses import AddressKind
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.refactor.cursor import Cursor, Loop
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.key_flow import keeps_keys
from tfkeys.refactor.keys.loops import described, key_of
from tfkeys.refactor.keys.products import one_for_each_instance
from tfkeys.refactor.keys.proposals import proposals, table_name
from tfkeys.refactor.keys.sequences import MapBuilder
from tfkeys.refactor.keys.state import Context, Keying
from tfkeys.refactor.model import Proposal, Withheld
from tfkeys.refactor.old_keys import OldKeys, around
from tfkeys.refactor.origins import identifies, instance_read, is_computed, step_back
from tfkeys.refactor.project import Project
from tfkeys.refactor.shapes import collection_kind, is_counted
from tfkeys.refactor.snippets import operand, unused_name
from tfkeys.refactor.uses import reads_of
from tfkeys.syntax import nodes
from tfkeys.syntax.quoting import object_key, quoted
from tfkeys.validation.sites import Site

_MAX_HOPS = 40


def propose(site: Site, project: Project) -> Iterator[Proposal | Withheld]:
    root = Cursor.of(site)
    if site.kind is SiteKind.FOR_EACH and collection_kind(root) not in ("set", "list"):
        yield from proposals(lambda *shared: [_Rewrite(home, *shared).run() for home in _homes(root)], project)


def _parts(cursor: Cursor) -> list[Cursor]:
    """The maps that this one has its keys from."""
    node, loop = cursor.node, cursor.as_loop
    if isinstance(node, nodes.Parens | nodes.Conditional):
        return [cursor.at(it) for it in node.children()[-2:]]
    if isinstance(node, nodes.Call) and node.name == "merge" and node.expands:
        return [*map(cursor.at, node.arguments[:-1]), *_listed_maps(cursor.at(node.arguments[-1]))]
    is_over_a_map = loop and keeps_keys(loop) and collection_kind(loop.source) not in ("set", "list")
    return [loop.source] if loop and is_over_a_map else cursor.arguments_of("merge", "tomap")


def _listed_maps(cursor: Cursor) -> list[Cursor]:
    """The elements of a list of maps that is built in place, through any flatten() or concat()."""
    cursor = cursor.bare
    loop = cursor.as_loop
    inner = [loop.value] if loop and not loop.key else cursor.arguments_of("concat", "flatten")
    inner += map(cursor.at, cursor.node.items) if isinstance(cursor.node, nodes.Tuple) else []
    return [found for it in inner for found in _listed_maps(it) or [it]]


def _leaves(cursor: Cursor) -> list[Cursor]:
    parts = _parts(cursor)
    return [leaf for part in parts for leaf in _leaves(part)] if parts else [cursor]


def _makes_unknown_keys(cursor: Cursor) -> bool:
    node, loop = cursor.node, cursor.as_loop
    keys = [cursor.at(key) for key, _ in node.entries] if isinstance(node, nodes.Object) else []
    keys += filter(None, [loop and loop.key]) if loop else cursor.arguments_of("transpose", "zipmap")[:1]
    return any(is_computed(key.through_locals()) for key in keys)


def _homes(root: Cursor) -> list[Cursor]:
    """The attributes in which the unknown keys are made."""
    found, homes = [root], []
    for cursor in found:
        leaves = _leaves(cursor)
        homes += [cursor] if any(map(_makes_unknown_keys, leaves)) else []
        earlier = (step_back(leaf) for leaf in leaves if leaf.value.is_unknown)
        found += [it for it in earlier if it and it.parent is None and it not in found and len(found) < _MAX_HOPS]
    if not homes:
        raise Declined
    return homes


class _Rewrite:
    def __init__(self, home: Cursor, keying: Keying, builder: MapBuilder) -> None:
        self._home, self._keying, self._builder, self._draft = home, keying, builder, keying.draft
        # To make the table of old keys from the new map: what to put in place of each of its values.
        self._old: list[tuple[Cursor, str]] = []
        self._from_element: list[Callable[[str], str] | None] = []
        self._plain_copies: list[Loop] = []

    def run(self) -> tuple[Cursor, OldKeys]:
        home, leaves = self._home, [it for it in _leaves(self._home) if it.text != "{}"]
        changing = list(filter(_makes_unknown_keys, leaves))
        self._keying.names.reserve([leaf for leaf in leaves if leaf not in changing])
        for leaf in changing:
            self._rekey(leaf, shares_keys=len(leaves) > 1)
        table = self._draft.copy()
        for cursor, text in (*self._old, *((leaf, "{}") for leaf in leaves if leaf not in changing)):
            table.replace(cursor, text)
        table_text = table.text(home)
        for copy in self._plain_copies:
            self._draft.replace(copy.cursor, self._draft.text(copy.source))
        loop = changing[0].as_loop
        name = table_name(home, loop.key if loop and len(changing) == 1 else None)

        @cache
        def named_table() -> str:
            if not self._old or any(
                it.as_loop and keeps_keys(it.as_loop) for leaf in changing for it in leaf.enclosing()
            ):
                raise Declined
            return self._draft.add_local(home, name, table_text, self._keying.project)

        is_partial, translations = len(changing) < len(leaves), self._keying.translations
        spellings = {it and it("each.value") for it in self._from_element}
        from_element = self._from_element[0] if len(spellings) == 1 and not is_partial else None
        return home, OldKeys(
            name, named_table, translations, from_element, translations.only_lookup(home.scope), is_partial
        )

    def _rekey(self, leaf: Cursor, shares_keys: bool) -> None:
        if any(_reads_the_key(it.as_loop) for it in leaf.enclosing() if it.as_loop and keeps_keys(it.as_loop)):
            raise Declined
        if loop := leaf.as_loop:
            self._loop(loop, shares_keys)
        elif isinstance(leaf.node, nodes.Object):
            self._object(leaf, leaf.node, shares_keys)
        elif lists := leaf.argument_of("transpose"):
            self._transposed(lists)
        else:
            self._zipped(leaf, *leaf.arguments_of("zipmap"))

    def _loop(self, loop: Loop, shares_keys: bool) -> None:
        old_key = loop.key
        assert old_key is not None
        if loop.condition and loop.condition.holds_unknown:
            raise Declined
        # Within one `for`, two equal keys are an error. But `...` groups them, and merge() keeps the last.
        context = Context(drops_repeats=loop.node.groups or any(loop.cursor.loops()), merges=shares_keys)
        if shares_keys:
            self._keying.repeats.add(old_key)
        parts = self._builder.loops.parts([old_key], context)
        if not parts:
            raise Declined
        label = self._keying.names.fresh(loop.source) if shares_keys else ""
        old_text = self._draft.undo(old_key)
        self._draft.replace(old_key, key_of(parts, label))
        is_by_key = not label and [part.loop for part in parts] == [loop.node]
        self._keying.translations.add_loop(loop, old_key, key_of(parts, label))
        self._keying.keyed_by += [] if self._keying.keyed_by else [" and ".join(it.text for it in parts)]
        self._old += [] if loop.node.groups else [(loop.value, old_text)]
        from_element = str if old_text == self._draft.text(loop.value) else _in_terms_of(old_key, loop.value)
        self._from_element.append(None if loop.node.groups else from_element)
        keeps_elements = loop.value.text == loop.node.value_name and not loop.condition and not loop.node.groups
        is_a_map = collection_kind(loop.source) == "map" or loop.cursor.span in self._keying.over_new_maps
        if is_by_key and keeps_elements and is_a_map:
            self._plain_copies.append(loop)

    def _object(self, cursor: Cursor, node: nodes.Object, shares_keys: bool) -> None:
        keys = [cursor.at(key) for key, _ in node.entries]
        self._keying.names.reserve(keys)
        for key, (_, value) in zip(keys, node.entries, strict=True):
            is_bare_name = isinstance(key.node, nodes.Literal) and not key.text.startswith('"')
            self._old.append((cursor.at(value), f'"{key.text}"' if is_bare_name else key.bare.text))
            self._from_element.append(_in_terms_of(key.bare, cursor.at(value)) if is_computed(key) else None)
            if not is_computed(key):
                self._keying.translations.keep(key)
                continue
            self._keying.repeats.add(key.bare)
            parts = self._builder.loops.parts([key], Context(drops_repeats=True))
            is_told_apart = parts and len(keys) == 1 and not shares_keys
            label = "" if is_told_apart else self._keying.names.fresh(key, keys)
            if parts:
                self._keying.translations.add_lookup(cursor.scope, None)
            else:
                self._keying.translations.rename(key.bare, label)
            self._draft.replace(key, key_of(parts, label) if parts else object_key(label))

    def _zipped(self, call: Cursor, keys: Cursor, values: Cursor) -> None:
        if not is_counted(keys):
            self._zipped_by_name(call, keys)
            return
        index = unused_name("index", call.attribute.text)
        self._keying.keyed_by.append(described(keys, by_position=True))
        self._keying.translations.add_lookup(call.scope, (f"element({keys.text}, ", ")"))
        self._old.append((call, f"{{ for {index}, key in {keys.text} : {index} => key }}"))
        self._from_element.append(None)
        self._draft.replace(call, f"{{ for {index}, _ in {keys.text} : {index} => {values.operand}[{index}] }}")

    def _zipped_by_name(self, call: Cursor, keys: Cursor) -> None:
        listed = keys.through_locals()
        if instances := one_for_each_instance(keys):
            names = instances.keys
            self._keying.keyed_by.append(f"the keys of {instances.block.text}")
            self._keying.translations.add_lookup(call.scope, (f"{instances.block.text}[", f"]{instances.suffix}"))
        elif isinstance(listed.node, nodes.Tuple):
            items = [listed.at(item) for item in listed.node.items]
            self._keying.names.reserve(items)
            names = f"[{', '.join(self._name_in_list(item, items) for item in items)}]"
        else:
            raise Declined
        self._old.append((call, f"zipmap({names}, {keys.text})"))
        self._from_element.append(None)
        self._draft.replace(keys, names)

    def _name_in_list(self, item: Cursor, beside: list[Cursor]) -> str:
        if not is_computed(item):
            self._keying.translations.keep(item)
            return item.text
        self._keying.repeats.add(item)
        name = self._keying.names.fresh(item, beside)
        self._keying.translations.rename(item, name)
        return quoted(name)

    def _transposed(self, lists: Cursor) -> None:
        """The lists' elements become the keys. If each is an id of one block's instances, their keys can stand in."""
        local = lists.refers_to(AddressKind.LOCAL)
        written = lists.through_locals()
        loop = written.as_loop
        groups = [loop.value] if loop else [written.at(it) for it in written.node.children()[1::2]]
        if (local and len(reads_of(lists.scope, local)) > 1) or not isinstance(written.node, nodes.Object | nodes.For):
            raise Declined
        lookups = set()
        for group in groups:
            inner = group.as_loop
            if not inner and not isinstance(group.node, nodes.Tuple):
                raise Declined
            for element in [inner.value] if inner else map(group.at, group.node.children()):
                read = instance_read(element)
                if not (
                    read
                    and isinstance(read.selector, nodes.Index)
                    and identifies(element, read.address, read.attribute)
                ):
                    raise Declined
                lookups.add(around(element, read.selector.key))
                self._draft.replace(element, element.at(read.selector.key).text)
        if len(lookups) != 1:
            raise Declined
        self._keying.keyed_by.append(f"the keys of {next(iter(lookups))[0][:-1]}")
        self._keying.translations.add_lookup(lists.scope, lookups.pop())
        self._from_element.append(None)


def _reads_the_key(loop: Loop) -> bool:
    return len(loop.reads_of(loop.node.key_name)) > 1


def _in_terms_of(old_key: Cursor, value: Cursor) -> Callable[[str], str] | None:
    """How to spell the old key from the map's element, if that holds all that the key was made of."""
    held = {value.text: ""}
    for key, part in value.node.entries if isinstance(value.node, nodes.Object) else ():
        if isinstance(key, nodes.Literal) and str(key.value).isidentifier() and any(value.at(part).references()):
            held[value.at(part).text] = f".{key.value}"
    found: list[Cursor] = []
    for cursor in old_key.walk():
        is_expression = not isinstance(cursor.node, nodes.Literal | nodes.Attr | nodes.Index | nodes.Splat)
        if is_expression and cursor.text in held and not (found and cursor.node.start < found[-1].node.end):
            found.append(cursor)
    for reference in old_key.references():
        is_covered = any(it.node.start <= reference.node.start < it.node.end for it in found)
        if not is_covered and (reference.declaring_loop or reference.root_name in ("each", "count")):
            return None
    return partial(_spelled, old_key, {it.node: held[it.text] for it in found}) if found else None


def _spelled(old_key: Cursor, steps: dict[nodes.Node, str], element: str) -> str:
    return operand(old_key.replaced({node: element + step for node, step in steps.items()}))
