"""A flag beside a module's input, by which a caller says that the input is set although its value is unknown.

The flag's default means "look at the value, as before". So a caller that is not updated, or that
tfkeys cannot see, gets what it always got.
"""

from __future__ import annotations

from tfkeys.config.addresses import AddressKind, output_address, variable_address
from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.callers import arguments_for
from tfkeys.refactor.cursor import Cursor, attribute_cursor, attribute_cursors
from tfkeys.refactor.draft import Declined, Draft
from tfkeys.refactor.editing import (
    new_argument_after,
    new_block_after,
    optional_variable,
    output_block,
    with_entry_after,
)
from tfkeys.refactor.flag_names import Flag, Says, earlier_flag, flag_or_test, why_not_as_before, without_layout
from tfkeys.refactor.known_conditions import Presence, keyed_source, require_never_null
from tfkeys.refactor.origins import attribute_of, attribute_read, entry_of, is_computed
from tfkeys.refactor.parts import EACH, ValuePart, declared_type, part_read, replaces_null, written_parts
from tfkeys.refactor.presence import Blanks, is_set
from tfkeys.refactor.project import Project
from tfkeys.refactor.shapes import collection_kind
from tfkeys.refactor.snippets import FALSE, TRUE, negated
from tfkeys.syntax import nodes
from tfkeys.syntax.quoting import is_name

_FIRST_WITH_OPTIONAL = (1, 3, 0)


class Flags:
    def __init__(self, draft: Draft, project: Project, wanted: Flag | None = None, in_objects: bool = True) -> None:
        self._draft, self._project, self._wanted = draft, project, wanted
        # If false, no object gains an attribute, which whatever reads all of it would see. A module may gain an output.
        self._in_objects = in_objects
        self._made: dict[tuple[str, ValuePart, Blanks], Flag] = {}

    @property
    def inputs(self) -> list[str]:
        """The names of those that callers pass."""
        passed = [flag for (_, part, _), flag in self._made.items() if part.address.kind is AddressKind.VARIABLE]
        return list(dict.fromkeys(flag.name for flag in passed))

    def condition(self, subject: Cursor, blanks: Blanks) -> str | None:
        """A known condition for whether an input, or a part of an input or a local, is set. None for anything else."""
        if tested := _attribute_tested(subject):
            if self._in_objects:
                return self._of_attribute(subject, *tested, blanks)
            return self._of_output(subject, blanks)
        keyed = keyed_source(subject)
        variable = (keyed[0] if keyed else subject).refers_to(AddressKind.VARIABLE)
        if variable is None or subject.scope.parent is None or (keyed and collection_kind(keyed[0]) != "map"):
            return None
        _require_as_before(subject, blanks)
        if keyed:
            flag = self._flag(subject.scope, ValuePart(variable), blanks, Flag(f"has_{variable.name}", Says.BY_KEY))
            return f"lookup(var.{flag.name}, {keyed[1]}, {is_set(subject.text, blanks)})"
        flag = self._flag(subject.scope, ValuePart(variable), blanks, self._wanted)
        return flag_or_test(flag, subject.text, blanks)

    def _of_attribute(self, subject: Cursor, owner: Cursor, name: str, blanks: Blanks) -> str | None:
        holder = _part_read(owner)
        if holder is None:
            return None
        _require_as_before(subject, blanks)
        flag = f"{owner.text}.{self._flag(subject.scope, holder.inner((name,)), blanks, None).name}"
        if _declared_attributes(subject.scope, holder) is None:
            return f"try({flag}, {is_set(subject.text, blanks)})"
        may_be_missing = isinstance(subject.node, nodes.Call)
        return f"coalesce({f'try({flag}, null)' if may_be_missing else flag}, {is_set(subject.text, blanks)})"

    def _of_output(self, subject: Cursor, blanks: Blanks) -> str | None:
        """The module says itself whether its output is set, where that depends on what only it can read."""
        read = attribute_read(subject)
        value = attribute_of(*read) if read and read[1].kind is AddressKind.MODULE else None
        if value is None or subject.attribute.text_of(subject.steps[-1]) != f".{value.address.name}":
            return None
        name, module = f"has_{value.address.name}", value.scope.module
        answer = Presence(value, blanks, self.condition).condition(value)
        if existing := attribute_cursor(value.scope, output_address(name), "value"):
            if without_layout(existing.text) != without_layout(answer):
                raise Declined
        else:
            written = output_block(name, f"Whether {value.address.name} is set. A plan always knows this.", answer)
            self._draft.add(new_block_after(module.declared_block(value.address), written, self._project))
        return subject.replaced({subject.steps[-1]: f".{name}"})

    def all_set(self, sequence: Cursor, blanks: Blanks) -> str | None:
        """A known condition under which no element of a list input is blank. None for anything else."""
        variable = sequence.through_locals().refers_to(AddressKind.VARIABLE)
        if variable is None or sequence.scope.parent is None:
            return None
        wanted = Flag(f"all_{variable.name}_set", Says.ALL_SET)
        return f"var.{self._flag(sequence.scope, ValuePart(variable), blanks, wanted).name}"

    def named_condition(self, subject: Cursor, blanks: Blanks) -> str | None:
        """What `condition` gives, in a local, for a place where the whole test would be hard to read."""
        condition, variable = self.condition(subject, blanks), subject.refers_to(AddressKind.VARIABLE)
        if condition is None or variable is None:
            return condition
        return self._draft.add_local(subject, f"has_{variable.name}", condition, self._project)

    def _flag(self, scope: Scope, found: ValuePart, blanks: Blanks, wanted: Flag | None) -> Flag:
        is_about_elements = wanted is not None and wanted.says in (Says.ALL_SET, Says.BY_KEY)
        identity = (scope.module.folder, found.inner((EACH,)) if is_about_elements else found, blanks)
        if identity not in self._made:
            flag = wanted or Flag(f"has_{found.way[-1] if found.way else found.address.name}")
            earlier = None if found.way or is_about_elements else earlier_flag(scope, found.address, blanks)
            if not (earlier or found.way) and self._is_taken(scope, flag.name):
                flag = Flag(f"{found.address.name}_is_set", Says.SET if flag.says is Says.NOT_SET else flag.says)
                if self._is_taken(scope, flag.name):
                    raise Declined
            flag = self._made[identity] = earlier or flag
            if found.address.kind is AddressKind.LOCAL:
                for written in attribute_cursors(scope, found.address):
                    self._pass_inside(written, found.way, flag, blanks)
                return flag
            if not earlier:
                (self._add_attribute if found.way else self._add_variable)(scope, found, flag)
            for argument in arguments_for(scope, found.address, self._project):
                if attribute_cursor(argument.scope, argument.address, flag.name) is None or found.way:
                    self._pass_where_it_can_be_told(argument, scope, found, flag, blanks)
        return self._made[identity]

    def _is_taken(self, scope: Scope, name: str) -> bool:
        made = [flag.name for (folder, _, _), flag in self._made.items() if folder == scope.module.folder]
        return name in made or scope.module.block(variable_address(name)) is not None

    def _add_variable(self, scope: Scope, found: ValuePart, flag: Flag) -> None:
        name = found.address.name
        if flag.says is Says.BY_KEY:
            description = f"For each key of {name} whose value is not known until apply, whether that value is set."
            written = optional_variable(flag.name, description, "map(bool)", "{}")
        elif flag.says is Says.ALL_SET:
            description = f"Whether every element of {name} is set. Needed only when one is not known until apply."
            written = optional_variable(flag.name, description, "bool", FALSE)
        else:
            purpose = f"Whether to create {flag.creates}" if flag.creates else f"Whether {name} is set"
            description = f"{purpose}. Needed only when {name} is not known until apply; if null, its value decides."
            written = optional_variable(flag.name, description, "bool")
        self._draft.add(new_block_after(scope.module.declared_block(found.address), written, self._project))

    def _add_attribute(self, scope: Scope, found: ValuePart, flag: Flag) -> None:
        """An input of no declared shape takes the flag as it is."""
        attributes = _declared_attributes(scope, ValuePart(found.address, found.way[:-1]))
        if attributes is None:
            return
        tested = entry_of(attributes, found.way[-1])
        if tested is None or entry_of(attributes, flag.name):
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
        presence = Presence(argument, blanks, self.condition)
        text: str | None
        if handed_on and argument.scope.parent and not replaces_null(argument.scope, ValuePart(handed_on)):
            inside = flag._replace(creates=flag.creates and f"{argument.address}.{flag.creates}")
            outer = self._flag(argument.scope, ValuePart(handed_on), blanks, inside)
            text = f"var.{outer.name}" if outer.says is flag.says else None
        elif flag.says is Says.BY_KEY:
            text = presence.answers_by_key(argument)
        elif flag.says is Says.ALL_SET:
            text = TRUE if presence.holds_for_each(argument) else None
        else:
            text = presence.condition(argument)
            text = text if flag.says is Says.SET else negated(text)
        if text is None:
            raise Declined
        self._draft.add(new_argument_after(argument.attribute, f"{flag.name} = {text}", self._project))

    def _pass_inside(self, cursor: Cursor, way: tuple[str, ...], flag: Flag, blanks: Blanks) -> None:
        for written, rest in written_parts(cursor.through_locals(), way):
            if not is_computed(written) or self._draft.covers(written):
                continue
            if len(rest) < 2 and _may_be_overridden(written if rest else written.parent):
                raise Declined
            if not rest:
                if written.parent and entry_of(written.parent, flag.name):
                    raise Declined
                condition = Presence(written, blanks, self.condition).condition(written)
                self._draft.replace(written, with_entry_after(written, written.text, f"{flag.name} = {condition}"))
            elif written.bare.refers_to(AddressKind.LOCAL):
                self._pass_inside(written, rest, flag, blanks)
            elif handed_on := _part_read(written.bare):
                self._flag(written.scope, handed_on.inner(rest), blanks, flag)
            else:
                raise Declined(f"tfkeys cannot find where {way[-1]} is written in {written.text}")


def _require_as_before(subject: Cursor, blanks: Blanks) -> None:
    if reason := why_not_as_before(subject, blanks):
        raise Declined(reason)


def _may_be_overridden(holder: Cursor | None) -> bool:
    """A later argument of merge() could replace the value, and leave its flag."""
    merged = holder.parent.arguments_of("merge") if holder and holder.parent else []
    return any(it.is_at(holder.node) for it in merged[:-1] if holder)


def _attribute_tested(subject: Cursor) -> tuple[Cursor, str] | None:
    """The object and the name, for `it.name`, `try(it.name, ...)` and `lookup(it, "name", ...)`."""
    looked_up, tried = subject.arguments_of("lookup"), subject.arguments_of("try")
    if len(looked_up) == 3 and isinstance(key := looked_up[1].node, nodes.Literal) and is_name(str(key.value)):
        return looked_up[0], str(key.value)
    read = tried[0] if len(tried) == 2 else subject
    last = next(reversed(read.rest), None)
    return (read.without_steps(1), last.name) if isinstance(last, nodes.Attr) and read.text != "each.value" else None


def _declared_attributes(scope: Scope, holder: ValuePart) -> Cursor | None:
    declared = declared_type(scope, holder)
    return declared.argument_of("object") if declared else None


def _part_read(cursor: Cursor) -> ValuePart | None:
    """A part of an input that callers give, or of each element of a local."""
    part = part_read(cursor, through_locals=True)
    if part and part.address.kind is AddressKind.VARIABLE:
        return part if cursor.scope.parent else None
    part = part_read(cursor)
    return part if part and part.address.kind is AddressKind.LOCAL and EACH in part.way else None
