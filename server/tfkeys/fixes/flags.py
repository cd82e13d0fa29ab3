"""A flag beside a module's input, by which a caller says that the input is set although its value is unknown.

The flag defaults to null, which means "look at the value, as before". So a caller that is not updated, or that
tfkeys cannot see, gets what it always got.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind, variable_address
from tfkeys.fixes.callers import arguments_for
from tfkeys.fixes.cursor import Cursor
from tfkeys.fixes.draft import Declined, Draft
from tfkeys.fixes.editing import new_argument_after, new_block_after, optional_variable, with_entry_after
from tfkeys.fixes.known_conditions import Presence, require_never_null
from tfkeys.fixes.origins import entry_of, is_computed
from tfkeys.fixes.parts import EACH, ValuePart, declared_type, part_read, replaces_null, written_parts
from tfkeys.fixes.presence import Blanks, is_set
from tfkeys.fixes.project import Project
from tfkeys.fixes.snippets import negated
from tfkeys.planning.scopes import Scope

_FIRST_WITH_OPTIONAL = (1, 3, 0)


class Flag(NamedTuple):
    name: str
    # False for a flag such as `create_key`, which is true when the input is not set.
    means_set: bool = True
    # What it switches, for its description: "the bucket policy".
    creates: str = ""


class Flags:
    def __init__(self, draft: Draft, project: Project, wanted: Flag | None = None) -> None:
        self._draft, self._project, self._wanted = draft, project, wanted
        self._made: dict[tuple[str, ValuePart, Blanks], Flag] = {}

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(flag.name for flag in self._made.values()))

    def condition(self, subject: Cursor, blanks: Blanks) -> str | None:
        """A known condition for whether an input, or an attribute inside one, is set. None for anything else."""
        found = _input_read(subject)
        if found is None or found.way[-1:] == (EACH,):
            return None
        flag = self._flag(subject.scope, found, blanks, self._wanted if not found.way else None)
        owner, as_before = subject.without_steps(1).text, is_set(subject.text, blanks)
        if flag.means_set:
            return f"coalesce({owner}.{flag.name}, {as_before})"
        return f"!coalesce({owner}.{flag.name}, {_is_not_set(subject.text, blanks)})"

    def named_condition(self, subject: Cursor, blanks: Blanks) -> str | None:
        """The same, in a local, for a place where the whole test would be hard to read."""
        condition, variable = self.condition(subject, blanks), subject.refers_to(AddressKind.VARIABLE)
        if condition is None or variable is None:
            return condition
        return self._draft.add_local(subject, f"has_{variable.name}", condition, self._project)

    def _flag(self, scope: Scope, found: ValuePart, blanks: Blanks, wanted: Flag | None) -> Flag:
        identity = (scope.module.folder, found, blanks)
        if identity not in self._made:
            flag = wanted or Flag(f"has_{found.way[-1] if found.way else found.address.name}")
            if not found.way and self._is_taken(scope, flag.name):
                flag = Flag(f"{found.address.name}_is_set")
            if self._is_taken(scope, flag.name) and not found.way:
                raise Declined
            self._made[identity] = flag
            (self._add_attribute if found.way else self._add_variable)(scope, found, flag)
            for argument in arguments_for(scope, found.address, self._project):
                self._pass_where_it_can_be_told(argument, scope, found, flag, blanks)
        return self._made[identity]

    def _is_taken(self, scope: Scope, name: str) -> bool:
        made = [flag.name for (folder, _, _), flag in self._made.items() if folder == scope.module.folder]
        return name in made or scope.module.block(variable_address(name)) is not None

    def _add_variable(self, scope: Scope, found: ValuePart, flag: Flag) -> None:
        name = found.address.name
        purpose = f"Whether to create {flag.creates}" if flag.creates else f"Whether {name} is set"
        description = f"{purpose}. Needed only when {name} is not known until apply; if null, its value decides."
        written = optional_variable(flag.name, description, "bool")
        self._draft.add(new_block_after(scope.module.declared_block(found.address), written, self._project))

    def _add_attribute(self, scope: Scope, found: ValuePart, flag: Flag) -> None:
        declared = declared_type(scope, ValuePart(found.address, found.way[:-1]))
        attributes = declared and declared.argument_of("object")
        tested = attributes and entry_of(attributes, found.way[-1])
        if not (attributes and tested) or entry_of(attributes, flag.name):
            raise Declined
        if scope.plan.engine.version < _FIRST_WITH_OPTIONAL:
            raise Declined("an optional attribute needs Terraform 1.3")
        self._draft.replace(tested, with_entry_after(tested, self._draft.text(tested), f"{flag.name} = optional(bool)"))

    def _pass_where_it_can_be_told(
        self, argument: Cursor, scope: Scope, found: ValuePart, flag: Flag, blanks: Blanks
    ) -> None:
        way = found.way
        try:
            if not is_computed(argument):
                return
            for written, rest in written_parts(argument.through_locals(), way) if replaces_null(scope, found) else ():
                if is_computed(written):
                    require_never_null(None if rest else written, found)
            self._pass_inside(argument, way, flag, blanks) if way else self._pass(argument, flag, blanks)
        except Declined:
            # Another caller's error is a finding of its own.
            if argument.scope is scope.parent:
                raise

    def _pass(self, argument: Cursor, flag: Flag, blanks: Blanks) -> None:
        handed_on = argument.bare.refers_to(AddressKind.VARIABLE)
        if handed_on and argument.scope.parent and not replaces_null(argument.scope, ValuePart(handed_on)):
            outer = self._flag(argument.scope, ValuePart(handed_on), blanks, flag)
            if outer.means_set != flag.means_set:
                raise Declined
            text = f"var.{outer.name}"
        else:
            text = Presence(argument, blanks, self.condition).condition(argument)
            text = text if flag.means_set else negated(text)
        self._draft.add(new_argument_after(argument.attribute, f"{flag.name} = {text}", self._project))

    def _pass_inside(self, cursor: Cursor, way: tuple[str, ...], flag: Flag, blanks: Blanks) -> None:
        for written, rest in written_parts(cursor.through_locals(), way):
            if not is_computed(written) or self._draft.covers(written):
                continue
            if not rest:
                condition = Presence(written, blanks, self.condition).condition(written)
                self._draft.replace(written, with_entry_after(written, written.text, f"{flag.name} = {condition}"))
            elif written.bare.refers_to(AddressKind.LOCAL):
                self._pass_inside(written, rest, flag, blanks)
            elif (handed_on := _input_read(written.bare)) and written.scope.parent:
                self._flag(written.scope, handed_on.inner(rest), blanks, flag)
            else:
                raise Declined(f"tfkeys cannot find where {way[-1]} is written in {written.text}")


def _is_not_set(text: str, blanks: Blanks) -> str:
    return " || ".join(map(negated, is_set(text, blanks).split(" && ")))


def _input_read(cursor: Cursor) -> ValuePart | None:
    part = part_read(cursor, through_locals=True)
    return part if part and part.address.kind is AddressKind.VARIABLE else None


def flag_for(test: Cursor, asks_if_set: bool) -> Flag | None:
    """`create_bucket_policy`, for a test that is all that decides whether one block has its instance."""
    parent, address = test.parent, test.address
    if test.attribute.name != "count" or address.kind not in (AddressKind.RESOURCE, AddressKind.MODULE):
        return None
    branches = [test.at(it).text for it in parent.node.children()[1:]] if parent else ["1", "0"]
    if sorted(branches) != ["0", "1"] or (parent and parent.parent):
        return None
    says_nothing = not address.type or re.match("(terraform|null|random)_", address.type)
    words = [address.name] if says_nothing else address.type.split("_")[1:][-2:]
    return Flag(f"create_{'_'.join(words)}", asks_if_set == (branches[0] == "1"), str(address))
