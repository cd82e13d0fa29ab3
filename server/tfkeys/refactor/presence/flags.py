"""Adds a bool beside a variable or other name, to say that its value is set although it is unknown until apply.

    module "db" {                                       count = coalesce(var.has_kms_key, var.kms_key != null) ? 1 : 0
      kms_key     = aws_kms_key.main.arn
      has_kms_key = true
    }

An answer is always written next to the expression that it is about, and never folded into a reader. So whoever edits
that expression sees the flag. A flag's default means "look at the value, as before", so a caller that is not updated,
or that tfkeys cannot see, gets what it always got.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind, local_address, variable_address
from tfkeys.edit.editor import Editor
from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.model import DoesNotApply, Unsafe
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import inlined
from tfkeys.semantics.building import FALSE, TRUE, attribute, call, negated
from tfkeys.semantics.claims import AlwaysOfKind, Claim, NeverNull
from tfkeys.semantics.elements import elements_of
from tfkeys.semantics.facts import likely_kind, may_be_unknown
from tfkeys.semantics.forms import (
    Access,
    Ambient,
    Constant,
    Expr,
    Iteration,
    Loop,
    LoopVariable,
    ObjectOf,
    Reference,
    Repeats,
    accessed,
    argument_of,
    arguments_of,
    enclosing,
    key_name,
    shown,
    split_access,
    walk,
)
from tfkeys.semantics.origins import only_origin
from tfkeys.semantics.parts import EACH, NamedPart, Way, default_for_null, part_read, written_parts, written_type
from tfkeys.semantics.presence import Blanks, NotKnown, Presence, PresenceTest, compared_with, presence_test
from tfkeys.semantics.references import (
    arguments_for,
    attribute_at,
    expressions_at,
    output_value,
    refers_to,
    same,
    through_locals,
    uses_of,
)
from tfkeys.semantics.repeats import is_an_input
from tfkeys.syntax.quoting import is_name

_FIRST_WITH_OPTIONAL = (1, 3, 0)


class Says(Enum):
    """What a flag that is true says about its value."""

    SET = auto()
    # As with `create_key`, for a module that makes a key unless it is given one.
    NOT_SET = auto()
    # Of a list: no element is blank.
    ALL_SET = auto()
    # Of a map: the flag is a map too, with an answer for some of the keys.
    BY_KEY = auto()


class Flag(NamedTuple):
    name: str
    says: Says = Says.SET
    # What it switches on, for its description: "the bucket policy".
    creates: str = ""


class Flags:
    """Adds flags such as `has_kms_key`, which say at plan time whether an unknown value is set.

    Its methods raise DoesNotApply or Unsafe.
    """

    def __init__(self, editor: Editor, project: Project, changes_objects: bool = True) -> None:
        """Prepare to add flags.

        Without `changes_objects` no object gains an attribute, and a module gains an output instead.
        """
        self._editor, self._project, self._changes_objects = editor, project, changes_objects
        self._made: dict[object, Flag] = {}
        self.claims: list[Claim] = []
        self.interface_changes: list[str] = []

    def answer(self, test: PresenceTest, wanted: Flag | None = None) -> Expr:
        """Return a condition, known at plan time, to replace an "is it set" test.

        `wanted` is the flag to add for an input.
        """
        part = _part_behind(test.subject)
        if part and part.is_input and not part.way:
            flag = self.flag_of(part, test.blanks, wanted or Flag(f"has_{part.address.name}"))
            return test.answered_by(flag_or_test(part.scope, flag, test.is_set))
        # Another caller's list also has a length, and comparing it with "" would mean something else.
        is_measured = any(argument_of(inner, "length") is test.subject for inner in walk(test.expr))
        if is_measured and is_an_input(test.subject):
            self.claims.append(AlwaysOfKind(test.subject, "string"))
        return test.answered_by(self.is_set(test.subject, test.blanks))

    def is_set(self, expr: Expr, blanks: Blanks, in_a_local: bool = False) -> Expr:
        """Build a condition, known at plan time, for whether a value is set.

        With `in_a_local`, an input's test goes in a local.
        """
        try:
            condition = Presence(blanks, self._of_name).condition(expr)
        except NotKnown as doubt:
            raise Unsafe(str(doubt)) from None
        variable = refers_to(expr, AddressKind.VARIABLE)
        if in_a_local and variable and may_be_unknown(expr):
            return self._editor.add_local(variable.scope, expr.where.address, f"has_{variable.address.name}", condition)
        return condition

    def all_set(self, listed: Expr, blanks: Blanks) -> Expr | None:
        """Return a known condition under which no element of a list is blank. Return None if there is none."""
        part = _part_behind(listed)
        if part and not part.way:
            flag = self.flag_of(part, blanks, Flag(f"all_{part.address.name}_set", Says.ALL_SET))
            return Reference(part.scope, part.address._replace(name=flag.name))
        is_named = any(
            _part_behind(inner) and may_be_unknown(inner) for inner in walk(listed) if isinstance(inner, Reference)
        )
        elements = [] if is_named else elements_of(listed)
        return TRUE if elements and all(self.is_set(element.expr, blanks) is TRUE for element in elements) else None

    # Reading a flag.

    def _of_name(self, subject: Expr, blanks: Blanks) -> Expr | None:
        """Build the "is it set" condition for a variable, local or output by adding a flag.

        Implements `presence.Names`.
        """
        optional = _optional_read(subject)
        part = _part_behind(optional or subject)
        if part is None:
            return self._of_output(optional or subject, subject, blanks)
        as_before, read = compared_with(subject, blanks), through_locals(optional or subject)
        if not part.way or (EACH not in part.way and not part.is_input and not optional):
            flag = self.flag_of(part, blanks, Flag(f"has_{part.way[-1] if part.way else part.address.name}"))
            return (
                flag_or_test(part.scope, flag, as_before)
                if part.is_input
                else Reference(part.scope, local_address(flag.name))
            )
        if isinstance(read, Access) and part.way[-1] != EACH and self._changes_objects:
            flag_read = attribute(read.owner, self._flag_in_object(part, blanks))
            if written_type(part) is None:
                return call("try", flag_read, as_before)
            return call("coalesce", call("try", flag_read, Constant(None)) if optional else flag_read, as_before)
        element, _ = split_access(read)
        if not (
            isinstance(element, LoopVariable) and part.way[0] == EACH and likely_kind(element.iteration.source) == "map"
        ):
            raise DoesNotApply
        flag = self.flag_of(
            part, blanks, Flag(f"has_{part.way[-1] if part.way[1:] else part.address.name}", Says.BY_KEY)
        )
        return call(
            "lookup", Reference(part.scope, part.address._replace(name=flag.name)), element.iteration.key, as_before
        )

    def _of_output(self, read: Expr, subject: Expr, blanks: Blanks) -> Expr | None:
        """Build the "is it set" condition for a module's output, adding a flag output if only the module can know.

        Or None.
        """
        origin = only_origin(read, stop_at=[AddressKind.MODULE, AddressKind.VARIABLE, AddressKind.LOCAL])
        block = refers_to(origin.expr, AddressKind.MODULE) if origin else None
        name = key_name(read.key) if isinstance(read, Access) else None
        value = output_value(block.scope, block.address, name) if block and name else None
        if not (isinstance(read, Access) and name and value):
            return self._of_written_map(subject, blanks)
        if self._changes_objects and read is not subject:
            return None
        # Inside the module its inputs are names too. A caller that passes a known value needs no flag for them.
        is_set = self.is_set(value, blanks)
        if is_set is TRUE and read is subject:
            return TRUE
        added = self._editor.add_output(
            value, f"has_{name}", f"Whether {name} is set. A plan always knows this.", is_set
        )
        self.interface_changes.append(f"The module gets the output {added}.")
        if read is subject:
            return attribute(read.owner, added)
        return call("try", attribute(read.owner, added), self.is_set(subject.children[-1], blanks))

    def _of_written_map(self, subject: Expr, blanks: Blanks) -> Expr | None:
        """Build the "is it set" condition for an element of a literal map in a loop, as a lookup in a second
        map of answers.
        """
        element, path = split_access(subject)
        if not isinstance(element, LoopVariable) or element.is_key:
            return None
        source = _last_merged(element.iteration.source)
        if not isinstance(source, ObjectOf):
            return None
        answers = self._answers_by_key(source, tuple(key_name(key) or EACH for key in path), blanks)
        return call("lookup", answers, element.iteration.key, compared_with(subject, blanks))

    # Adding a flag.

    def flag_of(self, part: NamedPart, blanks: Blanks, wanted: Flag) -> Flag:
        """Return the flag that says whether a local or an input is set, adding it and passing it from each
        caller if it is new.
        """
        identity = part.identity, blanks, wanted.says in (Says.SET, Says.NOT_SET) or wanted.says
        if identity in self._made:
            return self._made[identity]
        scope, address = part.scope, part.address
        if not part.is_input:
            (defined,) = expressions_at(scope, address)
            wanted = wanted._replace(says=Says.SET) if wanted.says is Says.NOT_SET else wanted
            local = self._editor.add_local(
                scope, address, wanted.name, self._value_of(wanted, defined, part.way, blanks)
            )
            return self._made.setdefault(identity, wanted._replace(name=local.address.name))
        flag = _earlier_flag(part, blanks) if wanted.says in (Says.SET, Says.NOT_SET) else None
        if flag is None:
            is_taken = scope.module.block(variable_address(wanted.name))
            flag = Flag(f"{address.name}_is_set") if is_taken and wanted.says in (Says.SET, Says.NOT_SET) else wanted
            flag = flag._replace(name=self._editor.free_address(scope, variable_address(flag.name), identity).name)
            self._declare(part, flag)
        self._made[identity] = flag
        for argument in arguments_for(scope, address, self._project):
            if may_be_unknown(argument) and not attribute_at(argument.where.scope, argument.where.address, flag.name):
                with self._skipping_other_callers(argument, scope):
                    self._require_no_default(part, argument)
                    value = self._value_of(flag, argument, part.way, blanks)
                    self._editor.add_argument(argument.where.scope, argument.where.address, flag.name, value, argument)
        return flag

    @contextmanager
    def _skipping_other_callers(self, argument: Expr, scope: Scope) -> Iterator[None]:
        """Ignore a failure to add a flag in any module call but the one being fixed. That call keeps its own error."""
        try:
            yield
        except (DoesNotApply, Unsafe):
            if argument.where.scope is scope.parent and argument.where.address == scope.module.call:
                raise

    def _require_no_default(self, part: NamedPart, passed: Expr) -> None:
        if default_for_null(part):
            self.claims.append(
                NeverNull(passed, f"and {part} would then take its default, of which the flag says nothing")
            )

    def _declare(self, part: NamedPart, flag: Flag) -> None:
        name, default = part.address.name, None
        if flag.says is Says.BY_KEY:
            description = f"For each key of {name} whose value is not known until apply, whether that value is set."
            default = ObjectOf([])
        elif flag.says is Says.ALL_SET:
            description = f"Whether every element of {name} is set. Needed only when one is not known until apply."
        else:
            purpose = f"Whether to create {flag.creates}" if flag.creates else f"Whether {name} is set"
            description = f"{purpose}. Needed only when {name} is not known until apply; if null, its value decides."
        type_ = "map(bool)" if flag.says is Says.BY_KEY else "bool"
        self._editor.add_variable(
            part.scope, flag.name, part.address, description, type_, FALSE if flag.says is Says.ALL_SET else default
        )
        self.interface_changes.append(f"The module gets the optional input {flag.name}.")

    def _value_of(self, flag: Flag, given: Expr, way: Way, blanks: Blanks) -> Expr:
        """Build the expression to assign to a flag, from the expression `given` for the value that the flag is
        about.
        """
        handed_on = _part_behind(given)
        if (
            handed_on
            and not handed_on.way
            and not default_for_null(handed_on)
            and (handed_on.is_input or flag.says is not Says.NOT_SET)
        ):
            inside = flag._replace(creates=flag.creates and f"{given.where.address}.{flag.creates}")
            if not handed_on.is_input:
                inside = (
                    inside._replace(
                        name=flag.name.replace(
                            flag.name.removeprefix("has_"),
                            way[-1] if way and way[-1] != EACH else handed_on.address.name,
                        )
                    )
                    if flag.says is not Says.ALL_SET
                    else inside
                )
            outer = self.flag_of(handed_on.inner(*way), blanks, inside)
            if outer.says is flag.says and (
                given.where.address.kind is AddressKind.MODULE or not handed_on.is_input or flag.says is not Says.SET
            ):
                return Reference(handed_on.scope, handed_on.address._replace(name=outer.name))
        if flag.says is Says.BY_KEY:
            return self._answers_by_key(given, way[1:], blanks)
        answer = (
            self.all_set(given, blanks)
            if flag.says is Says.ALL_SET
            else self.is_set(accessed(given, [*map(Constant, way)]), blanks)
        )
        if answer is None:
            raise DoesNotApply
        return negated(answer) if flag.says is Says.NOT_SET else answer

    def _answers_by_key(self, mapping: Expr, way: Way, blanks: Blanks) -> Expr:
        """Build a map such as `{ db = true }` that says, for each unknown value of a map, whether it is set."""
        written, path = _last_merged(mapping), [*map(Constant, way)]
        if isinstance(written, Loop) and written.key and not written.groups:
            return replace(written, value=self.is_set(accessed(written.value, path), blanks), written=None, parent=None)
        # A later key that is computed could be the same as an earlier one, and replace its value.
        if not isinstance(written, ObjectOf) or not all(key_name(key) for key, _ in written.entries[1:]):
            raise DoesNotApply
        values = [(key, accessed(value, path)) for key, value in written.entries]
        return ObjectOf([(key, self.is_set(value, blanks)) for key, value in values if may_be_unknown(value)])

    def _flag_in_object(self, part: NamedPart, blanks: Blanks) -> str:
        """Adds `has_NAME` beside an attribute in each object that has it. Returns that name."""
        name = f"has_{part.way[-1]}"
        if not is_name(name):
            raise DoesNotApply
        if (part.identity, blanks) in self._made:
            return name
        self._made[part.identity, blanks] = Flag(name)
        if not part.is_input:
            self._pass_in_objects(expressions_at(part.scope, part.address)[0], part, blanks)
            return name
        if declared := written_type(part):
            holder = declared.parent if declared.parent and arguments_of(declared.parent, "optional") else declared
            if self._project.oldest_engine(part.scope.plan).version < _FIRST_WITH_OPTIONAL:
                raise Unsafe("The flag would be an optional attribute, which needs Terraform 1.3.")
            if not isinstance(holder.parent, ObjectOf) or holder.parent.entry(name):
                raise DoesNotApply
            self._editor.add_entry(holder, name, call("optional", Ambient("bool")))
        self.interface_changes.append(f"The input {part.address.name} takes the optional attribute {name}.")
        for argument in filter(may_be_unknown, arguments_for(part.scope, part.address, self._project)):
            with self._skipping_other_callers(argument, part.scope):
                self._pass_in_objects(argument, part, blanks)
        return name

    def _pass_in_objects(self, given: Expr, part: NamedPart, blanks: Blanks) -> None:
        name = f"has_{part.way[-1]}"
        for value, rest in written_parts(given, part.way):
            if not may_be_unknown(value):
                continue
            holder = value if rest else value.parent
            # A later argument of merge() could replace the value, and leave its flag.
            if len(rest) < 2 and holder and holder in arguments_of(holder.parent, "merge")[:-1]:
                raise DoesNotApply
            handed_on = _part_behind(value) if rest else None
            if handed_on:
                self._require_no_default(part, accessed(value, [*map(Constant, rest)]))
                self._flag_in_object(handed_on.inner(*rest), blanks)
            elif rest:
                raise Unsafe(
                    f"tfkeys cannot find where {part.way[-1]} is written in {shown(value)}, "
                    "so it cannot add a bool that says whether it is set."
                )
            elif isinstance(holder, ObjectOf) and holder.entry(name):
                raise DoesNotApply
            else:
                self._require_no_default(part, value)
                self._editor.add_entry(value, name, self.is_set(value, blanks))


def flag_or_test(scope: Scope, flag: Flag, is_set: Expr) -> Expr:
    """Build the condition for whether an input is set: its flag, or the old test if the flag is null."""
    variable = Reference(scope, variable_address(flag.name))
    if flag.says is Says.SET:
        return call("coalesce", variable, is_set)
    return negated(call("coalesce", variable, negated(is_set)))


def _earlier_flag(part: NamedPart, blanks: Blanks) -> Flag | None:
    """Return the flag that the module already uses elsewhere to say whether this input is set, or None."""
    for outer in (outer for use in uses_of(part.scope, part.address) for outer in enclosing(use)):
        options = arguments_of(outer, "coalesce")
        flag = refers_to(options[0], AddressKind.VARIABLE) if len(options) == 2 else None
        test = presence_test(options[1]) if flag else None
        if flag and test and test.blanks == blanks and same(test.subject, Reference(part.scope, part.address)):
            return Flag(flag.address.name, Says.SET if test.asks_if_set else Says.NOT_SET)
    return None


def _part_behind(expr: Expr) -> NamedPart | None:
    """Return the part of a local, or of an input that callers give, that an expression reads."""
    root, keys = split_access(expr)
    if isinstance(root, LoopVariable) and not root.is_key:
        # The entries of the last map of a merge() are in its result, whatever the others hold.
        source = _last_merged(root.iteration.source)
        if source is not root.iteration.source:
            expr = accessed(Iteration(Repeats.FOR, source).value, keys)
    return part_read(expr)


def _last_merged(mapping: Expr) -> Expr:
    merged = arguments_of(inlined(mapping), "merge", "tomap")
    return _last_merged(merged[-1]) if merged else mapping


def _optional_read(expr: Expr) -> Expr | None:
    """Return the `x.name` inside `try(x.name, ...)` or `lookup(x, "name", ...)`, or None for any other expression."""
    looked_up, tried = arguments_of(expr, "lookup"), arguments_of(expr, "try")
    if len(looked_up) == 3 and key_name(looked_up[1]):
        return Access(looked_up[0], looked_up[1])
    return tried[0] if len(tried) == 2 and isinstance(tried[0], Access) else None
