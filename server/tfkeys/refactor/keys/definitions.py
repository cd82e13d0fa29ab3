"""Sequences that come through a local, a module's input or a module's output."""

import re
from functools import partial

from tfkeys.config.addresses import Address, AddressKind, output_address, variable_address
from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.callers import arguments_for, given_for
from tfkeys.refactor.cursor import Cursor, attribute_cursor, attribute_cursors
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.editing import new_argument_after, new_block_after, optional_variable, output_block
from tfkeys.refactor.key_flow import is_for_each
from tfkeys.refactor.key_names import without_identifier
from tfkeys.refactor.keys.other_inputs import lists_as_maps
from tfkeys.refactor.keys.state import Context, Converted, Keying, MakeMap
from tfkeys.refactor.order import ignores_order
from tfkeys.refactor.origins import InstanceRead, attribute_of, is_computed, step_back
from tfkeys.refactor.parts import ValuePart, Way, declared_type, optional_read, part_read, reads_touching, written_parts
from tfkeys.refactor.shapes import collection_kind, needlessly_tried
from tfkeys.refactor.snippets import singular, unused_name
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.quoting import quoted

_SEQUENCE_WORD = re.compile(r"\b(list|array|set(?= of))\b", re.IGNORECASE)


class Definitions:
    def __init__(self, keying: Keying, make_map: MakeMap) -> None:
        self._keying, self._draft, self._make_map = keying, keying.draft, make_map

    def is_computed_elsewhere(self, cursor: Cursor) -> bool:
        """Whether it is known in this turn of a loop or this call of its module, and not in another."""
        part = part_read(cursor)
        if part is None or (part.address.kind is AddressKind.VARIABLE and cursor.scope.parent is None):
            return False
        return any(not rest and is_computed(it) for it, rest in self._written(cursor.scope, part))

    def _written(self, scope: Scope, part: ValuePart) -> list[tuple[Cursor, Way]]:
        is_local = part.address.kind is AddressKind.LOCAL
        given = (
            attribute_cursors(scope, part.address) if is_local else given_for(scope, part.address, self._keying.project)
        )
        return [found for cursor in given for found in written_parts(cursor, part.way)]

    def make_map(self, read: Cursor, part: ValuePart, context: Context) -> None:
        was_set = collection_kind(read) == "set"
        context = context._replace(drops_repeats=context.drops_repeats or was_set)
        if self._can_convert(read, part, was_set, context):
            self._convert(read, part, was_set, context)
        elif part.address.kind is AddressKind.LOCAL and (written := step_back(read)):
            self._draft.replace(read, self._beside(read, written, context))
        elif read.refers_to(AddressKind.VARIABLE):
            self._read_map_beside(read, part.address, context)
        else:
            raise Declined

    def _can_convert(self, read: Cursor, part: ValuePart, was_set: bool, context: Context) -> bool:
        """Whatever the other readers do with it, they must get the same elements."""
        if (read.scope.module.folder, part) in self._keying.converted:
            return True
        if not context.in_place or not (part.address.kind is AddressKind.LOCAL or self._keying.changes_inputs):
            return False
        others = [(it, held) for it, held in reads_touching(read.scope, part) if it.span != read.span]
        readers = [it for it, held in others if held == part]
        if readers and (context.compacts or context.flattens):
            return False
        return all(_only_iterates(it) for it, held in others if held != part) and (
            was_set or all(map(ignores_order, readers))
        )

    def _convert(self, read: Cursor, part: ValuePart, was_set: bool, context: Context) -> None:
        keying, scope = self._keying, read.scope
        keying.settled.add(read.span)
        if (scope.module.folder, part) in keying.converted:
            return
        keying.converted[scope.module.folder, part] = Converted(scope, part, was_set)
        keying.each_apart(partial(self._convert_written, it, rest, context) for it, rest in self._written(scope, part))
        if part.address.kind is AddressKind.VARIABLE:
            self._redeclare(scope, part, context)

    def _convert_written(self, written: Cursor, rest: Way, context: Context) -> None:
        if not rest:
            return self._make_map(written, context)
        handed_on = part_read(written.bare)
        is_root_input = handed_on and handed_on.address.kind is AddressKind.VARIABLE and written.scope.parent is None
        if not handed_on or is_root_input or not self._can_convert(written.bare, handed_on.inner(rest), False, context):
            raise Declined
        declared = declared_type(written.scope, handed_on.inner(rest))
        return self._convert(
            written.bare, handed_on.inner(rest), bool(declared and declared.argument_of("set")), context
        )

    def _beside(self, read: Cursor, written: Cursor, context: Context) -> str:
        """For a local that has to stay a list. If that is written out, its elements are named and not repeated."""
        text = self._copy(written, context)
        tree, listed = parse_expression(text), written.bare.node
        if not (isinstance(listed, nodes.Tuple) and isinstance(tree, nodes.Object)) or context.flattens:
            return text
        keys = (nodes.unwrapped(key) if text[key.start] == "(" else key for key, _ in tree.entries)
        names = [quoted(str(it.value)) if isinstance(it, nodes.Literal) else text[it.start : it.end] for it in keys]
        return f"zipmap([{', '.join(names)}], {read.text})"

    def _copy(self, cursor: Cursor, context: Context) -> str:
        """A map with the same elements, leaving the expression itself as it is."""
        self._make_map(cursor, context._replace(in_place=False))
        return self._draft.undo(cursor)

    def _redeclare(self, scope: Scope, part: ValuePart, context: Context) -> None:
        keying, variable, declared = self._keying, part.address, declared_type(scope, part)
        if declared and declared.text != "any":
            # With a type that differs, a caller that was not updated fails loudly.
            self._draft.replace(declared, _map_type(declared))
            for default in declared.parent.arguments_of("optional")[1:] if declared.parent else ():
                self._make_map(default, context)
        self._draft.add(*lists_as_maps(scope, part, context.keyed_by, keying.project))
        keying.risks.append(f"the input {'.'.join([variable.name, *part.way])} becomes a map")
        if part.way:
            return
        if described := attribute_cursor(scope, variable, "description"):
            self._draft.replace(described, _described_as_map(described))
        for message in (it for it in attribute_cursors(scope, variable) if it.attribute.name == "error_message"):
            if isinstance(message.node, nodes.Literal):
                self._draft.replace(message, _SEQUENCE_WORD.sub(_map_word, message.text))

    def _read_map_beside(self, read: Cursor, variable: Address, context: Context) -> None:
        """The list stays, for those that need its order, and callers whose values are unknown also pass a map."""
        if context.keyed_by or context.flattens:
            raise Declined
        name, item = self._add_input(read.scope, variable, context), singular(variable.name)
        listed = f"compact({read.text})" if context.compacts else read.text
        as_before = f"{{ for {item} in toset({listed}) : {item} => {item} }}"
        self._draft.replace(read, f"var.{name} != null ? var.{name} : {as_before}")

    def _add_input(self, scope: Scope, variable: Address, context: Context) -> str:
        keying, name = self._keying, f"{variable.name}_by_name"
        if (scope.module.folder, variable) in keying.added_inputs:
            return name
        if scope.module.block(variable_address(name)):
            raise Declined(f"the module already has the input {name}: pass the same values there")
        keying.added_inputs.add((scope.module.folder, variable))
        description = (
            f"The same values as {variable.name}, under static keys. Needed only when they are not known until apply."
        )
        written = optional_variable(name, description, "map(string)")
        self._draft.add(new_block_after(scope.module.declared_block(variable), written, keying.project))
        computed = filter(is_computed, arguments_for(scope, variable, keying.project))
        keying.each_apart(partial(self._pass_map, argument, name, context) for argument in computed)
        keying.risks.append(f"adds the optional input {name}")
        return name

    def _pass_map(self, argument: Cursor, name: str, context: Context) -> None:
        handed_on = argument.bare.refers_to(AddressKind.VARIABLE)
        text = (
            f"var.{self._add_input(argument.scope, handed_on, context)}" if handed_on else self._copy(argument, context)
        )
        self._draft.add(new_argument_after(argument.attribute, f"{name} = {text}", self._keying.project))

    def read_map_output(self, cursor: Cursor, read: InstanceRead, context: Context) -> None:
        """The list output stays, as a part of the module's interface, and gets a map output beside it."""
        value, name = attribute_of(cursor, read.address, read.attribute), f"{read.attribute}_by_key"
        if value is None or read.goes_deeper or any(it.declaring_loop for it in cursor.references()):
            raise Declined
        text, existing = (
            self._copy(value, context._replace(merges=False)),
            attribute_cursor(value.scope, output_address(name), "value"),
        )
        if existing is None:
            description = f"The same values as {read.attribute}, under keys that are known at plan time."
            written = output_block(name, description, text)
            self._draft.add(
                new_block_after(value.scope.module.declared_block(value.address), written, self._keying.project)
            )
        elif existing.text.split() != text.split():
            raise Declined
        mapped = cursor.replaced({cursor.steps[-1]: f".{name}"})
        # Two calls of one module give the same keys, and so may two outputs of one call.
        label = f"{read.address.name}_{without_identifier(read.attribute)}"
        item = unused_name(singular(read.attribute), "key")
        prefixed = f'{{ for key, {item} in {mapped} : "{label}/${{key}}" => {item} }}'
        self._draft.replace(cursor, prefixed if context.merges else mapped)

    def adapt_readers(self) -> list[Cursor]:
        """Makes the other readers of what became a map read that. Returns the `for_each`s that take its keys."""
        sites = []
        for scope, part, was_set in self._keying.converted.values():
            for read in (
                it for it, held in reads_touching(scope, part) if held == part and it.span not in self._keying.settled
            ):
                parent, as_map = read.parent, _read_as_map(read)
                whole = parent if parent and parent.argument_of("toset") else read
                site = whole.parent if whole.parent and needlessly_tried(whole.parent) else whole
                if is_for_each(site):
                    self._draft.replace(site, as_map)
                    sites.append(site)
                elif as_map != read.text or not _reads_a_map_as_well(read):
                    if self._draft.covers(read):
                        raise Declined
                    needs_a_set = was_set and whole is read and not (parent and parent.arguments_of("contains"))
                    self._draft.replace(read, f"toset(values({as_map}))" if needs_a_set else f"values({as_map})")
        return sites


def _read_as_map(read: Cursor) -> str:
    if not isinstance(read.node, nodes.Call):
        return read.text
    if optional := optional_read(read):
        return optional.as_map
    raise Declined


def _only_iterates(read: Cursor) -> bool:
    """Whether it reads a collection without handing its elements on, other than as a loop's variable or `each`."""
    parent = read.parent
    if parent is None:
        return is_for_each(read)
    if parent.argument_of("values"):
        return _only_iterates(parent)
    loop = parent.as_loop
    return bool(parent.argument_of("keys", "length")) or (loop is not None and read.is_at(loop.node.source))


def _reads_a_map_as_well(read: Cursor) -> bool:
    parent = read.parent
    if parent is None:
        return read.attribute.name == "depends_on"
    if loop := parent.as_loop:
        return read.is_at(loop.node.source) and not loop.node.key_name and ignores_order(read)
    return bool(parent.argument_of("length")) or (isinstance(parent.node, nodes.Binary) and ignores_order(read))


def _map_type(declared: Cursor) -> str:
    if declared.argument_of("list", "set"):
        return "map" + declared.text[declared.text.index("(") :]
    if declared.text == "list":
        return "map(any)"
    raise Declined


def _map_word(match: re.Match[str]) -> str:
    return "Map" if match[0][0].isupper() else "map"


def _described_as_map(description: Cursor) -> str:
    text = _SEQUENCE_WORD.sub(_map_word, description.text, count=1)
    if not (isinstance(description.node, nodes.Literal) and text.endswith('"')):
        return text
    words = text[:-1].rstrip()
    return f'{words}{"" if words.endswith((".", "!", "?")) else "."} The keys must be known at plan time."'
