"""When a map's keys change, the blocks that it feeds take the new keys, and all other code must still get the old."""

import re
from collections.abc import Callable
from functools import cache
from itertools import takewhile

from tfkeys.config.addresses import Address, AddressKind, output_address, variable_address
from tfkeys.evaluation.graph import imports_of
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.callers import calls_of
from tfkeys.refactor.cursor import Cursor, Loop, attribute_cursor
from tfkeys.refactor.draft import Declined, Draft
from tfkeys.refactor.editing import new_argument_after, new_block_after, optional_variable, output_block
from tfkeys.refactor.key_flow import is_for_each, onward, reaches_a_for_each
from tfkeys.refactor.old_keys import OldKeys
from tfkeys.refactor.order import ignores_order
from tfkeys.refactor.project import Project
from tfkeys.refactor.provisioners import evaluated_at_destroy
from tfkeys.refactor.snippets import singular, unused_name
from tfkeys.refactor.uses import member_uses, reads_of
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.places import Span
from tfkeys.syntax.quoting import is_name
from tfkeys.syntax.references import dotted_names, free_references

_BY_IDENTIFIER = re.compile(r"\b((?:by|per) [\w ]*?)(?:id|ID|arn|ARN)\b")


class Rekeying:
    """Call `follow` for each map whose keys changed, and then `finish`. Both may raise Declined."""

    def __init__(self, draft: Draft, project: Project) -> None:
        self._draft, self._project = draft, project
        self._seen: set[Span] = set()
        # The blocks that take the new keys, by folder and address.
        self._blocks: dict[tuple[str, Address], tuple[Scope, OldKeys]] = {}
        self._loops: list[tuple[Loop, OldKeys]] = []
        self._readers: list[tuple[Cursor, OldKeys]] = []
        self.risks: list[str] = []

    def follow(self, cursor: Cursor, keys: OldKeys) -> None:
        if cursor.span in self._seen:
            return
        self._seen.add(cursor.span)
        if is_for_each(cursor):
            self._take_keys(cursor.scope, cursor.address, keys)
        elif (as_set := _set_of_keys(cursor)) and is_for_each(as_set) and not keys.is_partial:
            self._draft.replace(as_set, f"{{ for key in keys({cursor.text}) : key => {keys.of('key')} }}")
            self._take_keys(cursor.scope, cursor.address, keys._replace(from_element=str))
        elif not reaches_a_for_each(cursor, self._project):
            self._readers.append((cursor, keys))
        else:
            for next_one in onward(cursor, self._project):
                self.follow(next_one, self._handed_on(cursor, next_one, keys))

    def _take_keys(self, scope: Scope, address: Address, keys: OldKeys) -> None:
        self._blocks[scope.module.folder, address] = scope, keys
        for module in (it.module for it in calls_of(scope, self._project) or [scope]):
            for owner, imported in imports_of(module.plan.root.module).get(module.address_of(address), ()):
                target = attribute_cursor(some_scopes_of(owner)[0], imported, "to")
                step = target.steps[-1] if target and target.steps else None
                key = target.at(step.key) if target and isinstance(step, nodes.Index) else None
                if not (key and isinstance(key.node, nodes.Literal) and keys.translations.new_key(key)):
                    raise Declined(f"an import block names an instance of {address} by its old key")
        for read in reads_of(scope, address):
            if read.address.kind is not AddressKind.IMPORT or read.attribute.name != "to":
                self.follow(read, keys._replace(from_element=None))

    def _handed_on(self, cursor: Cursor, next_one: Cursor, keys: OldKeys) -> OldKeys:
        if next_one.scope is not cursor.scope:
            crosses = self._out_of_module if cursor.address.kind is AddressKind.OUTPUT else self._into_module
            return crosses(cursor, next_one, keys)
        if cursor.parent is None:
            return keys
        if loop := next_one.as_loop:
            self._loops.append((loop, keys))
            return keys if loop.value.text == loop.node.value_name else keys._replace(from_element=None)
        parts = next_one.node.children()[isinstance(next_one.node, nodes.Conditional) :]
        is_alone = all(cursor.is_at(part) or cursor.at(part).text == "{}" for part in parts)
        return keys if is_alone else keys._replace(from_element=None, is_partial=True)

    def _out_of_module(self, value: Cursor, read: Cursor, keys: OldKeys) -> OldKeys:
        if description := attribute_cursor(value.scope, value.address, "description"):
            self._draft.replace(description, _BY_IDENTIFIER.sub(r"\1key", description.text))
        self.risks.append(f"the output {value.address.name} gets the new keys")
        name = _free_name(keys.name, lambda it: value.scope.module.block(output_address(it)) is not None)

        def table() -> str:
            written = output_block(name, f"What each key of {value.address.name} stands for.", keys.table())
            self._draft.add(new_block_after(value.scope.module.declared_block(value.address), written, self._project))
            return read.replaced({read.steps[-1]: f".{name}"})

        return keys._replace(table=table, lookup=None, from_element=_anywhere(keys.from_element))

    def _into_module(self, argument: Cursor, read: Cursor, keys: OldKeys) -> OldKeys:
        variable = variable_address(argument.attribute.name)
        has_other_callers = len(calls_of(read.scope, self._project)) > 1
        name = _free_name(keys.name, lambda it: read.scope.module.block(variable_address(it)) is not None)

        @cache
        def table() -> str:
            description = f"What each key of {variable.name} stands for, where that is not the key itself."
            written = optional_variable(name, description, "map(string)", "{}")
            self._draft.add(new_block_after(read.scope.module.declared_block(variable), written, self._project))
            self._draft.add(new_argument_after(argument.attribute, f"{name} = {keys.table()}", self._project))
            return f"var.{name}"

        from_element = None if has_other_callers else _anywhere(keys.from_element)
        return keys._replace(table=table, lookup=None, from_element=from_element, is_partial=True)

    def finish(self) -> None:
        # An index that is `each.key` of a block with the same new keys is right as it stands.
        aligned = {index.span for read, keys in self._readers if (index := self._index_in_step(read, keys))}
        for (_, address), (scope, keys) in self._blocks.items():
            reads = member_uses(scope, address, "each", "key")
            if reads is None:
                raise Declined(f"{address} uses each as a whole")
            for read in (it for it in reads if it.span not in aligned):
                self._draft.replace(read, _from_self(read) or keys.of("each.key", "each.value"))
        for loop, keys in self._loops:
            self._restore_in_loop(loop, keys, keeps_key=True)
        for read, keys in self._readers:
            if index := self._index_in_step(read, keys):
                self._draft.replace(index, "each.key")
            else:
                self._restore(read, keys)

    def _index_in_step(self, read: Cursor, keys: OldKeys) -> Cursor | None:
        index, own = _index_after(read), self._blocks.get((read.scope.module.folder, read.address))
        if index is None or own is None or own[1].translations is not keys.translations:
            return None
        return index if index.text in ("each.key", own[1].from_element and own[1].from_element("each.value")) else None

    def _restore_in_loop(self, loop: Loop, keys: OldKeys, keeps_key: bool = False) -> None:
        for read in loop.reads_of(loop.node.key_name):
            if not (keeps_key and read.is_at(loop.node.key)):
                # An inner loop may have a variable of the same name.
                inner = takewhile(lambda it: it.node is not loop.node, read.loops())
                is_hidden = any(loop.node.value_name in (it.node.key_name, it.node.value_name) for it in inner)
                self._draft.replace(read, keys.of(read.text, None if is_hidden else loop.node.value_name))

    def _restore(self, read: Cursor, keys: OldKeys) -> None:
        parent, index = read.parent, _index_after(read)
        loop = parent.as_loop if parent else None
        if index and (new_key := keys.translations.new_key(index)):
            return self._draft.replace(index, new_key)
        if read.attribute.name == "depends_on" or (parent and _never_sees_keys(read, parent)):
            return None
        if read.attribute.name == "replace_triggered_by":
            if index:
                raise Declined(f"replace_triggered_by in {read.address} names an instance by its old key")
            return None
        if loop and read.is_at(loop.node.source) and not loop.node.groups and _hides_its_order(loop):
            return self._restore_in_loop(loop, keys)
        if self._draft.covers(read):
            raise Declined
        address = read.target_address
        noun = address.name if address else "items"
        key, item = "key", unused_name(singular(noun), f"key {read.text} {keys.of('key', 'item')}")
        view = f"{{ for {key}, {item} in {read.text} : {keys.of(key, item)} => {item} }}"
        view = f"tomap({view})" if read.value.kind == "map" else view
        # An output has to keep its interface, and may say so where it stands.
        is_interface = read.address.kind is AddressKind.OUTPUT and not (index or loop or any(read.loops()))
        if not is_interface and read.address.kind is not AddressKind.VARIABLE:
            view = self._draft.add_local(read, f"{noun}_by_{singular(keys.name)}", view, self._project)
        return self._draft.replace(read, view)


def _hides_its_order(loop: Loop) -> bool:
    """A map has no order. Nor do merged maps, if the loop's key is a part of all their keys."""
    inner, parent = loop.value.as_loop, loop.cursor.parent
    is_merged = parent and isinstance(parent.node, nodes.Call) and parent.node.name == "merge"
    if is_merged and inner and inner.key and any(it.text == loop.node.key_name for it in inner.key.references()):
        return True
    return loop.key is not None or ignores_order(loop.cursor)


def _set_of_keys(cursor: Cursor) -> Cursor | None:
    listed = cursor.parent
    return (
        listed.parent
        if listed and listed.argument_of("keys") and listed.parent and listed.parent.argument_of("toset")
        else None
    )


def _index_after(read: Cursor) -> Cursor | None:
    around = next(read.enclosing(), None)
    steps = around.steps if around and around.node.start == read.node.start else ()
    step = next((it for it in steps if it.start >= read.node.end), None)
    return read.at(step.key) if isinstance(step, nodes.Index) else None


def _never_sees_keys(read: Cursor, parent: Cursor) -> bool:
    if parent.argument_of("values"):
        return ignores_order(parent)
    return bool(parent.argument_of("length")) or (isinstance(parent.node, nodes.Binary) and ignores_order(read))


def _from_self(read: Cursor) -> str | None:
    """A destroy provisioner may read nothing but `self`, `each.key` and `count.index`."""
    block = read.block
    if not block or not any(read.attribute in it.all_attributes() for it in evaluated_at_destroy(block)):
        return None
    for name, attribute in block.attributes.items():
        entries = attribute.tree.entries if isinstance(attribute.tree, nodes.Object) else ()
        paths = {name: attribute.tree} | {
            f"{name}.{key.value}": it
            for key, it in entries
            if isinstance(key, nodes.Literal) and is_name(str(key.value))
        }
        for path, node in paths.items():
            if attribute.text_of(node) == "each.key":
                return f"self.{path}"
    raise Declined(f"a destroy provisioner of {read.address} uses each.key, and could not read the old key any more")


def _anywhere(from_element: Callable[[str], str] | None) -> Callable[[str], str] | None:
    """The same, if it reads nothing but the element, so that it also holds in another module."""
    references = free_references(parse_expression(from_element("it"))) if from_element else ()
    return from_element if all(dotted_names(reference)[0] == "it" for reference in references) else None


def _free_name(name: str, is_taken: Callable[[str], bool]) -> str:
    while is_taken(name):
        name += "_by_key"
    return name
