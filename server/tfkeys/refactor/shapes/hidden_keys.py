"""Replaces try() and can(), which are unknown for a partly unknown value, with a test for the key, which is known.

    try(var.settings.queues, {})        becomes     { for key in try(keys(var.settings.queues), []) : key => ... }
    can(item.payload)                   becomes     contains(try(keys(item), []), "payload")
    try(tomap(var.queues), {})          becomes     tomap(var.queues), if the variable is declared a map
    can(aws_eip.nat[0])                 becomes     length(aws_eip.nat) > 0

The keys of a map are known even when its values are not, so the `try` that is left hides nothing. Where the code shows
that the map is always there, lookup() or a plain keys() does without it.
"""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind
from tfkeys.edit.editor import Editor
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import unsettled_parts
from tfkeys.semantics.building import FALSE, call, map_or_empty, vouched
from tfkeys.semantics.facts import can_fail, instances_in, kind_of, likely_kind, never_null
from tfkeys.semantics.forms import (
    Access,
    Choice,
    Constant,
    Expr,
    ListOf,
    ObjectOf,
    Operation,
    Reference,
    argument_of,
    arguments_of,
    enclosing,
    is_constant,
    is_empty,
    key_name,
    split_access,
)
from tfkeys.semantics.references import through_locals
from tfkeys.semantics.values import holds_unknown, is_unknown
from tfkeys.validation.sites import Site

ACTION = "Do without try() or can()"
_WHY = (
    "try() and can() give an unknown result if any part of their argument is unknown, which hides keys that are known."
)
_MAX_TRIED_ALONE = 3


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose replacing `try()` or `can()`, on a partly unknown value, with a test of whether the key exists."""
    changes: dict[Expr, Expr] = {}
    for part in unsettled_parts(site):
        if not any(outer in changes for outer in enclosing(part)) and (new := _instance_test(part) or _key_test(part)):
            changes[part] = new
    # One at a time comes first, so that as little as possible is touched.
    alone = [[part] for part in changes][:_MAX_TRIED_ALONE]
    for chosen in alone + [list(changes)] * (len(changes) > 1):
        editor = Editor(project)
        for part in chosen:
            editor.replace(part, changes[part])
        yield Proposal(ACTION, editor, (), "catches fewer errors", _WHY)


def _key_test(guarded: Expr) -> Expr | None:
    arguments = arguments_of(guarded, "try", "can")
    is_try = bool(arguments_of(guarded, "try"))
    if len(arguments) != 1 + is_try or not is_unknown(guarded):
        return None
    read = arguments[0]
    if not can_fail(read):
        return read if is_try else None
    if not isinstance(read, Access) or is_constant(read.key, 0) or kind_of(read.owner) == "list":
        is_a_map = (
            is_try and likely_kind(read) == "map" and isinstance(arguments[1], ObjectOf) and is_empty(arguments[1])
        )
        return map_or_empty(read) if is_a_map else None
    owner, key = read.owner, Constant(key_name(read.key)) if key_name(read.key) else read.key
    # lookup() works out the key and the fallback in any case, and catches no error in them.
    is_there = kind_of(owner) == "map" and never_null(owner) and not any(map(can_fail, [owner, key, *arguments[1:]]))
    if is_there:
        return call("lookup", owner, key, arguments[1]) if is_try else call("contains", call("keys", owner), key)
    if is_try and isinstance(arguments[1], ObjectOf) and is_empty(arguments[1]):
        return map_or_empty(read)
    has_key = call("contains", call("try", call("keys", owner), ListOf([])), key)
    if can_fail(key) or not never_null(key):
        has_key = call("try", call("contains", call("keys", owner), key), FALSE)
    return Choice(has_key, vouched(read), vouched(arguments[1])) if is_try else has_key


def _instance_test(test: Expr) -> Expr | None:
    """Rewrite `can(r[0])` or `try(r[0], null) == null` as a test of `length(r)`.

    Return None for any other expression.
    """
    read, asks_if_there = argument_of(test, "can"), True
    if isinstance(test, Operation) and test.operator in ("==", "!=") and is_constant(test.operands[1], None):
        tried = arguments_of(through_locals(test.operands[0]), "try")
        read, asks_if_there = (
            tried[0] if len(tried) == 2 and is_constant(tried[1], None) else None,
            test.operator == "!=",
        )
    block, keys = split_access(read) if read else (None, [])
    if not (isinstance(block, Reference) and instances_in(block) and kind_of(block) == "list" and holds_unknown(test)):
        return None
    # A module's output may be null although its instance is there.
    readings = [["0"]] if block.address.kind is AddressKind.MODULE else [["0"], ["0", "id"]]
    if [key_name(key) for key in keys] not in readings:
        return None
    return Operation(">" if asks_if_there else "==", [call("length", block), Constant(0)])
