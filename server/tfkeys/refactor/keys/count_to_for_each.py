"""Converts `count` over a list to `for_each`. This fixes no error, so it is offered as a refactoring.

    count = length(var.names)
    name  = var.names[count.index]

becomes

    for_each = toset(var.names)
    name     = each.value

What used the positions keeps its order, through a list of the keys. It relies on the keys being known at plan time for
every input, since `count` takes a list of unknown values and `for_each` does not.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.edit.editor import Editor
from tfkeys.edit.naming import noun_for
from tfkeys.refactor.keys.collections import names_each
from tfkeys.refactor.keys.labels import Labels
from tfkeys.refactor.keys.loop_keys import is_a_name
from tfkeys.refactor.model import Proposal, Unsafe
from tfkeys.refactor.project import Project
from tfkeys.semantics.building import attribute, call, text, vouched
from tfkeys.semantics.claims import Claim, KnownAtPlan
from tfkeys.semantics.effects import evaluated_at_destroy
from tfkeys.semantics.facts import kind_of, likely_kind
from tfkeys.semantics.forms import (
    Access,
    Ambient,
    Choice,
    Constant,
    Expr,
    Iteration,
    ListOf,
    Loop,
    Operation,
    Reference,
    Repeats,
    accessed,
    argument_of,
    arguments_of,
    is_constant,
    meaning,
    substituted,
)
from tfkeys.semantics.lower import repetition_of
from tfkeys.semantics.origins import Wildcard
from tfkeys.semantics.references import expressions_at, refers_to, same, through_locals, uses_of, uses_of_variable
from tfkeys.semantics.repeats import is_an_input, may_ever_repeat, possible_repeat
from tfkeys.semantics.values import value_of
from tfkeys.syntax.quoting import is_name
from tfkeys.values.value import HAS_MARKS, HAS_UNKNOWN, MAY_BE_UNKNOWN, Value

ACTION = "Convert count to for_each"
_NAMING_ATTRIBUTES = ("name", "key", "id")
_MAX_ATTRIBUTES = 2


class Counted(NamedTuple):
    """A `count` of the form `length(LIST)`, a local that holds that, or `CONDITION ? length(LIST) : 0`."""

    count_value: Expr
    listed: Expr


class _Keys(NamedTuple):
    # A list of the keys, in the order of the elements.
    in_order: Expr
    # What must be known at plan time.
    claims: Sequence[Claim]
    # The `for_each`, if it reads well without the list of keys.
    for_each: Expr | None = None
    # For keys that are written out: zipmap() fails if the list gains an element and they do not.
    is_zipped: bool = False


def counted_list(count: Expr) -> Counted | None:
    """Return the list whose length a `count` is, as in `length(var.names)`, or None if the `count` is of
    another form.
    """
    results = (
        [result for result in count.children[1:] if not is_constant(result, 0)]
        if isinstance(count, Choice)
        else [count]
    )
    listed = argument_of(through_locals(results[0]), "length") if len(results) == 1 else None
    return Counted(count, listed) if listed else None


def propose(counted: Counted, project: Project) -> Iterator[Proposal]:
    """Propose each way to convert a `count` over a list to `for_each`, simplest first.

    Raise Unsafe if there is none.
    """
    ways = list(_ways_to_key(counted.listed))
    if not ways:
        raise Unsafe("Nothing in the elements of the list is known at plan time and could name them.")
    for keys in ways:
        details = "Each instance is keyed by its element, so an element that is added or removed moves no other."
        yield Proposal(ACTION, _converted(counted, keys, Editor(project)), keys.claims, details=details, rekeys=True)


def _ways_to_key(listed: Expr) -> Iterator[_Keys]:
    value, written = value_of(listed), through_locals(listed)
    elements = [] if value.unresolved else list(value.parts)
    each = Iteration(Repeats.FOR, listed, key_name="index")
    if likely_kind(listed) == "map":
        # Its length is known only if its keys are.
        yield _Keys(call("keys", listed), (), listed)
    elif all(map(_can_be_key, elements)) and (
        elements or value.type.has_any or kind_of(listed, (Wildcard.ELEMENT,)) in ("string", "number")
    ):
        claims = [KnownAtPlan(listed)]
        if not _may_repeat(listed) or _is_validated_as_distinct(written):
            if any(element.kind != "string" for element in elements):
                yield _Keys(Loop(each, call("tostring", each.value)), claims)
            elif value.kind == "set":
                yield _Keys(call("tolist", listed), claims, listed)
            else:
                yield _Keys(listed, claims, call("toset", listed))
        yield from _with_repeats(each, [], claims)
    else:
        for name in _naming_attributes(value)[:_MAX_ATTRIBUTES]:
            path, claims = [Constant(name)], [KnownAtPlan(listed, (Wildcard.ELEMENT, Constant(name)))]
            if not _may_repeat(listed, path):
                yield _Keys(_splat(listed, path), claims, Loop(each, each.value, attribute(each.value, name)))
            yield from _with_repeats(each, path, claims)
        if isinstance(written, ListOf):
            labels = Labels()
            yield _Keys(ListOf([Constant(labels.fresh(item)) for item in written.items]), (), is_zipped=True)


def _may_repeat(listed: Expr, path: Sequence[Expr] = ()) -> bool:
    """Return whether a list may hold one value twice, which would give two instances the same `for_each` key.

    A list that comes from an input is judged more strictly, because the user cannot see what callers pass.
    """
    return may_ever_repeat(listed, path) if is_an_input(listed) else possible_repeat(listed, path) is not None


def _splat(listed: Expr, path: Sequence[Expr]) -> Expr:
    iteration = Iteration(Repeats.SPLAT, listed)
    return Loop(iteration, accessed(iteration.value, path)) if path else listed


def _with_repeats(each: Iteration, path: Sequence[Expr], claims: Sequence[Claim]) -> Iterator[_Keys]:
    """Yield key expressions that also work for duplicate or null elements, as `count` does, by adding their
    position.
    """
    name = accessed(each.value, path)
    first = call("index", _splat(each.source, path), name)
    for position, other in (
        (first, text([name, "#", each.key])),
        (call("try", first, Constant(-1)), text(["~", each.key])),
    ):
        yield _Keys(Loop(each, Choice(Operation("==", [position, each.key]), name, other)), claims)


def _is_validated_as_distinct(listed: Expr) -> bool:
    """Return whether a list variable has a validation that forbids duplicates, such as `length(distinct(x)) ==
    length(x)`.
    """
    variable = refers_to(listed, AddressKind.VARIABLE)
    if variable is None:
        return False
    lengths = [call("length", call(name, variable)) for name in ("distinct", "toset")]
    wanted = {meaning(Operation("==", [length, call("length", variable)])) for length in lengths}
    return any(meaning(written) in wanted for written in expressions_at(variable.scope, variable.address))


def _can_be_key(value: Value) -> bool:
    return value.kind in ("string", "number") and not value.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN | HAS_MARKS)


def _naming_attributes(value: Value) -> list[str]:
    """Return the attributes that tell today's elements apart. Those that read like a name come first."""
    elements = [] if value.unresolved else list(value.parts)
    if not elements:
        types = value.type.element.attributes if value.kind == "list" else {}
        return [name for name in _NAMING_ATTRIBUTES if name in types and types[name].kind == "string"]
    names = elements[0].data if isinstance(elements[0].data, dict) else ()
    found = [name for name in names if is_name(name) and names_each(elements, name)]
    return sorted(found, key=lambda name: (name not in _NAMING_ATTRIBUTES, not name.endswith("name")))


def _converted(counted: Counted, keys: _Keys, editor: Editor) -> Editor:
    count, listed = counted
    scope, address = count.where.scope, count.where.address
    in_order = keys.in_order
    if isinstance(count, Choice):
        in_order = count.with_children(
            [count.condition, *(ListOf([]) if is_constant(result, 0) else in_order for result in count.children[1:])]
        )

    def key_list() -> Expr:
        is_short = is_a_name(argument_of(in_order, "keys", "tolist") or in_order)
        return in_order if is_short else editor.add_local(scope, address, f"{noun_for(address)}_keys", in_order)

    if keys.for_each and in_order is keys.in_order:
        for_each = keys.for_each
    elif keys.is_zipped and in_order is keys.in_order:
        for_each = call("zipmap", key_list(), listed)
    elif likely_kind(listed) in ("map", "set"):
        for_each = call("toset", key_list())
    else:
        each_key = Iteration(Repeats.FOR, key_list(), "key", "index")
        for_each = Loop(each_key, vouched(Access(listed, each_key.key)), each_key.value)
    editor.rename(count.where.attribute.name_place.span, "for_each")
    editor.replace(count, for_each)
    repetition = repetition_of(scope, address)
    assert repetition is not None
    for position in uses_of_variable(repetition.key):
        _replace_position(position, listed, editor, key_list)
    for use in uses_of(scope, address):
        _keep_order(use, editor, key_list)
    return editor


def _replace_position(position: Expr, listed: Expr, editor: Editor, key_list: Callable[[], Expr]) -> None:
    place, element = position.where, position.parent
    runs_at_destroy = place.block and any(
        place.attribute in inner.all_attributes() for inner in evaluated_at_destroy(place.block)
    )
    if runs_at_destroy or place.attribute.name == "replace_triggered_by" or not place.stands_alone:
        raise Unsafe(
            f"The {place.attribute.name} of {place.address} uses count.index, where Terraform allows no look-up."
        )
    picks = element.children if isinstance(element, Access) else arguments_of(element, "element")
    if (
        element
        and len(picks) == 2
        and picks[1] is position
        and same(picks[0], listed)
        and likely_kind(listed) not in ("map", "set")
    ):
        editor.replace(element, attribute(Ambient("each"), "value"))
    else:
        editor.replace(position, call("index", key_list(), attribute(Ambient("each"), "key")))


def _keep_order(use: Reference, editor: Editor, key_list: Callable[[], Expr]) -> None:
    """Rewrite a reference to a converted block, which was a list and is now a map, so that it gives what it
    gave before.
    """
    parent, name = use.parent, use.where.attribute.name
    indexed = parent if isinstance(parent, Access) and parent.owner is use else None
    if name == "depends_on":
        editor.replace(indexed or use, use)
    elif use.where.address.kind is AddressKind.IMPORT or (indexed and name == "replace_triggered_by"):
        raise Unsafe(
            f"The {name} of {use.where.address} names an instance by its position, where Terraform allows no look-up."
        )
    elif indexed:
        editor.replace(indexed.key, Access(key_list(), indexed.key))
    elif name != "replace_triggered_by" and not argument_of(parent, "length"):
        each_key = Iteration(Repeats.FOR, key_list(), "key")
        instance = Access(use, each_key.value)
        if isinstance(parent, Loop) and parent.iteration.repeats is Repeats.SPLAT and parent.source is use:
            editor.replace(parent, Loop(each_key, substituted(parent.value, [(parent.iteration.value, instance)])))
        else:
            editor.replace(use, Loop(each_key, instance))
