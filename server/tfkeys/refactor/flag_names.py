"""What a flag is called, what it says, and how a module reads it."""

import re
from enum import Enum, auto
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.parts import declared_type, part_read
from tfkeys.refactor.presence import NULL, Blanks, PresenceTest, is_set
from tfkeys.refactor.snippets import negated
from tfkeys.refactor.uses import uses_of


class Says(Enum):
    """What a flag that is true says about its input."""

    SET = auto()
    # As with `create_key`.
    NOT_SET = auto()
    # Of a list: no element is blank.
    ALL_SET = auto()
    # Of a map: the flag is a map too, with an answer for some of the keys.
    BY_KEY = auto()


class Flag(NamedTuple):
    name: str
    says: Says = Says.SET
    # What it switches, for its description: "the bucket policy".
    creates: str = ""


def flag_for(test: PresenceTest) -> Flag | None:
    """`create_bucket_policy`, for a test that is all that decides whether one block has its instance."""
    cursor = test.cursor
    parent, address = cursor.parent, cursor.address
    if address.kind is AddressKind.LOCAL and address.name.startswith("create_") and parent is None:
        creates = f"the {address.name.removeprefix('create_').replace('_', ' ')}"
        return Flag(address.name, Says.SET if test.asks_if_set else Says.NOT_SET, creates)
    if cursor.attribute.name != "count" or address.kind not in (AddressKind.RESOURCE, AddressKind.MODULE):
        return None
    branches = [cursor.at(it).text for it in parent.node.children()[1:]] if parent else ["1", "0"]
    if sorted(branches) != ["0", "1"] or (parent and parent.parent):
        return None
    says = Says.SET if test.asks_if_set == (branches[0] == "1") else Says.NOT_SET
    if address.type and not re.match("(terraform|null|random)_", address.type):
        return Flag(f"create_{'_'.join(address.type.split('_')[1:][-2:])}", says, str(address))
    # A bare label such as `cpu` or `this` would tell a caller nothing.
    is_telling = address.name in re.split(r"[\W_]", test.subject.text) or (not address.type and address.name != "this")
    return Flag(f"create_{address.name}", says, str(address)) if is_telling else None


def flag_or_test(flag: Flag, subject: str, blanks: Blanks) -> str:
    as_before = is_set(subject, blanks)
    if flag.says is Says.SET:
        return f"coalesce(var.{flag.name}, {as_before})"
    return f"!coalesce(var.{flag.name}, {' || '.join(map(negated, as_before.split(' && ')))})"


def why_not_as_before(subject: Cursor, blanks: Blanks) -> str | None:
    """A flag falls back on a comparison where the test took a length. None if no caller can tell the two apart."""
    parent, part = subject.parent, part_read(subject)
    is_measured = parent and (parent.argument_of("length") or parent.text == f"{subject.text}[*]")
    if not is_measured:
        return None
    declared = declared_type(subject.scope, part) if part else None
    if not (declared and declared.text == "string"):
        return f"another caller may pass a collection for {subject.text}, whose length is tested: declare it a string"
    if NULL not in blanks and any(it.arguments_of("can", "try") for it in subject.enclosing()):
        return f"the module catches the error that a null {subject.text} gives"
    return None


def earlier_flag(scope: Scope, variable: Address, blanks: Blanks) -> Flag | None:
    """One that already answers the same test elsewhere in the module."""
    for call in (it for use in uses_of(scope, variable) for it in use.enclosing()):
        first = next(iter(call.arguments_of("coalesce")), None)
        name = first.refers_to(AddressKind.VARIABLE) if first else None
        for flag in [Flag(name.name, Says.SET), Flag(name.name, Says.NOT_SET)] if name else ():
            if without_layout(call.text) == without_layout(flag_or_test(flag, str(variable), blanks).lstrip("!")):
                return flag
    return None


def without_layout(text: str) -> str:
    return re.sub(r"[\s,]", "", text)
