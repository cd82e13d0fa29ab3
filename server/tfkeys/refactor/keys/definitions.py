"""Turns a list into a map when the list comes through a local, a module's input or a module's output.

A local or an input becomes a map where it is written, if its other readers cannot tell. Otherwise the list stays, and
gets its keys beside it: `zipmap(local.ids_keys, local.ids)`. That fails loudly if only one of them gains an element.
"""

from __future__ import annotations

import re
from functools import partial

from tfkeys.config.addresses import AddressKind, variable_address
from tfkeys.edit.naming import singular, without_identifier
from tfkeys.edit.printer import Spot, spot_of
from tfkeys.refactor.keys.keying import Around, AsMap, InputStyle, Keying
from tfkeys.refactor.keys.known import known_map
from tfkeys.refactor.keys.loop_keys import is_a_name
from tfkeys.refactor.model import DoesNotApply
from tfkeys.semantics.building import attribute, call, map_or_empty, text, vouched
from tfkeys.semantics.demands import reader_of_order
from tfkeys.semantics.elements import keys_of
from tfkeys.semantics.facts import can_fail, is_counted, likely_kind, may_be_unknown
from tfkeys.semantics.forms import (
    Access,
    Ambient,
    Choice,
    Constant,
    Expr,
    FunctionCall,
    Iteration,
    ListOf,
    Loop,
    ObjectOf,
    Operation,
    Reference,
    Repeats,
    argument_of,
    arguments_of,
    is_constant,
    is_empty,
    is_variable,
    key_name,
    walk,
)
from tfkeys.semantics.mentions import MentionKind, mentions_of
from tfkeys.semantics.origins import only_origin
from tfkeys.semantics.parts import (
    NamedPart,
    Way,
    default_for_null,
    part_read,
    reads_of_part,
    written_parts,
    written_type,
)
from tfkeys.semantics.references import (
    arguments_for,
    attribute_at,
    expressions_at,
    is_for_each,
    local_value,
    output_value,
    refers_to,
)
from tfkeys.semantics.repeats import key_parts

_SEQUENCE_WORD = re.compile(r"\b(list|array|set(?= of))\b", re.IGNORECASE)
BY_NAME = "_by_name"


class NamedLists:
    def __init__(self, keying: Keying, as_map: AsMap) -> None:
        self._keying, self._editor, self._as_map = keying, keying.editor, as_map
        # The parts that have become maps, each with whether it was a set.
        self._converted: dict[object, tuple[NamedPart, bool]] = {}
        # The reads that expect a map already.
        self.settled: set[Spot] = set()
        self._key_inputs: dict[object, Reference] = {}

    def as_map(self, read: Expr, around: Around) -> Expr:
        part = part_read(read)
        if part is None:
            return self._output_beside(read, around)
        was_set = likely_kind(read) == "set"
        around = around._replace(drops_repeats=around.drops_repeats or was_set)
        if part.is_input and self._keying.inputs is InputStyle.GETS_A_MAP:
            return self._with_more_by_name(read, part, around)
        if defined := local_value(read):
            part = NamedPart(part.scope, defined.where.address)
        if self._can_convert(read, part, was_set, around):
            self._convert(read, part, was_set, around)
            return read
        if defined and is_a_name(defined):
            return self._as_map(defined, around._replace(in_place=False))
        if part.way or was_set:
            raise DoesNotApply
        if defined:
            # The keys go right below the list, where whoever edits the list sees them.
            keys_local = self._editor.add_local(
                part.scope, part.address, f"{part.address.name}_keys", self.keys_in_order(defined, around)
            )
            return call("zipmap", keys_local, read)
        keys = self._keys_input(part, around)
        return Choice(Operation("!=", [keys, Constant(None)]), call("zipmap", keys, read), known_map(read, around))

    def optional_as_map(self, read: FunctionCall, around: Around) -> Expr:
        """Turn the optional list attribute in `lookup(x, "ids", [])` or `try(x.ids, [])` into a map, and return
        the new read.
        """
        first, name = read.arguments[0], key_name(read.arguments[1])
        holder = part_read(first)
        part = holder.inner(name) if holder and name and read.name == "lookup" else holder
        exact = read if read.name == "lookup" else first
        if part is None or not part.way or not self._can_convert(exact, part, False, around):
            raise DoesNotApply
        self._convert(exact, part, False, around)
        return _optional_map(read)

    # In place.

    def _can_convert(self, read: Expr, part: NamedPart, was_set: bool, around: Around) -> bool:
        """Return whether a local or input can be turned from a list into a map without changing what its other
        readers get.
        """
        if part.identity in self._converted:
            return True
        project = self._keying.project
        may_change = self._keying.inputs is InputStyle.BECOMES_A_MAP and not project.why_published(
            part.scope.module.folder
        )
        if not around.in_place or read.written is None or (part.is_input and not (may_change and part.scope.parent)):
            return False
        found = reads_of_part(part)
        others = [other for other in found.exact if spot_of(other) != spot_of(read)]
        if any(spot_of(other) != spot_of(read) for other in found.escaping) or (
            others and (around.compacts or around.flattens)
        ):
            return False
        return was_set or not any(reader_of_order(other, project) for other in others)

    def _convert(self, read: Expr, part: NamedPart, was_set: bool, around: Around) -> None:
        self.settled.add(spot_of(read))
        if part.identity in self._converted:
            return
        self._converted[part.identity] = part, was_set
        scope, address = part.scope, part.address
        if part.is_input:
            default = attribute_at(scope, address, "default")
            given = [*arguments_for(scope, address, self._keying.project), *([default] if default else [])]
        else:
            given = expressions_at(scope, address)
        written = [found for whole in given for found in written_parts(whole, part.way)]
        self._keying.labels.apart(partial(self._convert_written, value, rest, around) for value, rest in written)
        if part.is_input:
            self._redeclare(part, around)

    def _convert_written(self, value: Expr, rest: Way, around: Around) -> Expr:
        if not rest:
            self._editor.replace(value, self._as_map(value, around))
            return value
        handed_on = part_read(value)
        if isinstance(value, Reference) and local_value(value):
            handed_on = NamedPart(value.scope, value.address)
        inner = handed_on.inner(*rest) if handed_on else None
        if inner is None or not self._can_convert(value, inner, False, around):
            raise DoesNotApply
        self._convert(value, inner, argument_of(written_type(inner), "set") is not None, around)
        return value

    def _redeclare(self, part: NamedPart, around: Around) -> None:
        """Change a variable's type from a list to a map, along with its default and the values that var files give it.

        A caller that was not updated then fails loudly.
        """
        declared, editor = written_type(part), self._editor
        if argument_of(declared, "list", "set") and isinstance(declared, FunctionCall):
            editor.replace(declared, FunctionCall("map", declared.arguments, like=declared))
        elif isinstance(declared, Ambient) and declared.name == "list":
            editor.replace(declared, call("map", Ambient("any")))
        elif declared and not (isinstance(declared, Ambient) and declared.name == "any"):
            raise DoesNotApply
        if part.way and (default := default_for_null(part)):
            editor.replace(default, known_map(default, around))
        for mention in mentions_of(part.scope, part.address, self._keying.project):
            if mention.kind is MentionKind.INPUT:
                self._convert_given(mention.expr, part.way, around)
        self._keying.interface_changes.append(f"The input {part} becomes a map.")
        if not part.way:
            for written in expressions_at(part.scope, part.address):
                if isinstance(written, Constant) and written.where.attribute.name in ("description", "error_message"):
                    self._reword(written)

    def _convert_given(self, given: Expr, way: Way, around: Around) -> None:
        """Turn a list in a var file, a test or a Terragrunt file into the map that its variable now takes."""
        for value, rest in written_parts(given, way):
            if isinstance(value, ListOf) and not around.old_key and all(map(key_name, value.items)):
                as_map: Expr = ObjectOf([(Constant(key_name(item)), item) for item in value.items], like=value)
            else:
                as_map = known_map(value, around)
            calls_a_function = any(isinstance(inner, FunctionCall) for inner in walk(as_map))
            if rest or (calls_a_function and value.where.span.path.endswith(".tfvars")):
                raise DoesNotApply
            self._editor.replace(value, as_map)

    def _reword(self, written: Constant) -> None:
        words = _SEQUENCE_WORD.sub(lambda word: "Map" if word[0][0].isupper() else "map", str(written.value), count=1)
        if written.where.attribute.name == "description":
            words = f"{words.rstrip().rstrip('.')}. The keys must be known at plan time."
        if "\n" not in str(written.value):
            self._editor.replace(written, Constant(words))

    def adapt_readers(self) -> list[Expr]:
        """Update the other readers of each list that became a map.

        Return each `for_each` that now takes the map's keys.
        """
        sites = []
        for part, was_set in self._converted.values():
            for exact in reads_of_part(part).exact:
                if spot_of(exact) in self.settled:
                    continue
                is_tried = part.way and arguments_of(exact.parent, "try")[:1] == [exact]
                read = exact.parent if is_tried and exact.parent else exact
                as_map = _optional_map(read) if isinstance(read, FunctionCall) else read
                whole = read.parent if read.parent and argument_of(read.parent, "toset") else read
                is_needlessly_tried = whole in arguments_of(whole.parent, "try")[:1] and not can_fail(whole)
                if whole.parent and is_needlessly_tried and is_for_each(whole.parent):
                    whole, as_map = whole.parent, vouched(as_map)
                if is_for_each(whole):
                    self._editor.replace(whole, as_map)
                    sites.append(whole)
                elif as_map is not read or not self._reads_a_map_as_well(read):
                    listed: Expr = call("values", as_map)
                    if was_set and whole is read and not arguments_of(read.parent, "contains"):
                        listed = call("toset", listed)
                    if as_map is read and is_constant(attribute_at(part.scope, part.address, "default"), None):
                        listed = Choice(Operation("==", [read, Constant(None)]), Constant(None), listed)
                    self._editor.replace(read, listed)
        return sites

    def _reads_a_map_as_well(self, read: Expr) -> bool:
        parent = read.parent
        if parent is None:
            return read.where.attribute.name == "depends_on"
        if isinstance(parent, Loop):
            is_a_for = parent.iteration.repeats is Repeats.FOR and read is parent.source
            return (
                is_a_for
                and not parent.reads_of(parent.iteration.key)
                and not reader_of_order(read, self._keying.project)
            )
        return bool(argument_of(parent, "length")) or (
            isinstance(parent, Operation) and is_constant(parent.operands[-1], None)
        )

    # Beside a list that stays.

    def keys_in_order(self, listed: Expr, around: Around) -> Expr:
        """Build an expression for the new keys of a list's elements, in the list's own order."""
        if part := part_read(listed):
            if part.is_input and not part.way:
                return self._keys_input(part, around)
            if defined := local_value(listed):
                return self.keys_in_order(defined, around)
        reorders = ("compact", "distinct", "sort", "toset", "setunion")
        if around.compacts or around.flattens or any(arguments_of(inner, *reorders) for inner in walk(listed)):
            raise DoesNotApply
        return _simplified(keys_of(self._as_map(listed, around._replace(in_place=False))))

    def _keys_input(self, part: NamedPart, around: Around) -> Reference:
        scope, address = part.scope, part.address
        if part.identity in self._key_inputs:
            return self._key_inputs[part.identity]
        name = f"{address.name}_keys"
        if scope.parent is None:
            raise DoesNotApply
        if not scope.module.block(variable_address(name)):
            description = (
                f"A key for each element of {address.name}, in the same order. "
                "Needed only when they are not known until apply."
            )
            self._editor.add_variable(scope, name, address, description, "list(string)")
            self._keying.interface_changes.append(f"The module gets the optional input {name}.")
        self._key_inputs[part.identity] = Reference(scope, variable_address(name))

        def pass_keys(argument: Expr) -> Expr:
            place = argument.where
            if attribute_at(place.scope, place.address, name) is None:
                self._editor.add_argument(
                    place.scope, place.address, name, self.keys_in_order(argument, around), argument
                )
            return argument

        unknown = filter(may_be_unknown, arguments_for(scope, address, self._keying.project))
        self._keying.labels.apart(partial(pass_keys, argument) for argument in unknown)
        return self._key_inputs[part.identity]

    def _with_more_by_name(self, read: Expr, part: NamedPart, around: Around) -> Expr:
        if part.way or around.old_key or local_value(read):
            raise DoesNotApply
        self.settled.add(spot_of(read))
        may_be_null = is_constant(attribute_at(part.scope, part.address, "default"), None)
        listed = call("coalesce", read, ListOf([])) if may_be_null else read
        more = Reference(part.scope, variable_address(part.address.name + BY_NAME))
        return call("merge", known_map(listed, around), more)

    def _output_beside(self, read: Expr, around: Around) -> Expr:
        """Add a map output beside a module's list output, and return a read of it.

        The list output stays for other callers.
        """
        origin = only_origin(read, stop_at=[AddressKind.MODULE, AddressKind.VARIABLE, AddressKind.LOCAL])
        name = key_name(read.key) if isinstance(read, Access) else None
        block = refers_to(origin.expr, AddressKind.MODULE) if origin else None
        value = output_value(block.scope, block.address, name) if block and name else None
        if not (isinstance(read, Access) and block and name and value):
            raise DoesNotApply
        as_map = self._as_map(value, around._replace(in_place=False, shares_keys=False, meets_others=True))
        description = f"The same values as {name}, under keys that are known at plan time."
        added = self._editor.add_output(value, f"{name}_by_key", description, as_map)
        self._keying.interface_changes.append(f"The module gets the output {added}.")
        mapped = attribute(read.owner, added)
        # Two instances of one module give the same keys, and so may two outputs of one call.
        prefix: list[str | Expr] = [f"{block.address.name}_{without_identifier(name)}/"] if around.shares_keys else []
        prefix += [piece for part in key_parts(read.owner) for piece in (part.expr, "/")]
        if not prefix:
            return mapped
        iteration = Iteration(Repeats.FOR, mapped, singular(name))
        return Loop(iteration, iteration.value, text([*prefix, iteration.key]))


def _optional_map(read: Expr) -> Expr:
    """Rewrite `lookup(x, "ids", [])` or `try(x.ids, [])` for an attribute that now holds a map."""
    if not (isinstance(read, FunctionCall) and is_empty(read.arguments[-1])):
        raise DoesNotApply
    if read.name == "lookup":
        return read.with_children([*read.arguments[:-1], ObjectOf([])])
    return map_or_empty(read.arguments[0])


def _simplified(keys: Expr) -> Expr:
    """Simplify an expression for a list of keys, such as `[for key, _ in r : key]` to `keys(r)`."""
    if isinstance(keys, Loop) and not keys.condition:
        source = argument_of(keys.source, "toset") or keys.source
        if is_variable(keys.value, keys.iteration.key):
            return call("range", call("length", source)) if is_counted(source) else call("keys", source)
        if keys.keeps_values:
            return source
        return keys.with_children([source, keys.value])
    if isinstance(keys, Choice) or arguments_of(keys, "concat"):
        return keys.with_children([_simplified(child) for child in keys.children])
    return keys
