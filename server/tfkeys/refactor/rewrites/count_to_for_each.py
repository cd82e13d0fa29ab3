"""Keys for positions: `count = length(LIST)` becomes a `for_each`, and what used the positions keeps its order.

Each way to do it has a list of the keys, in the order of the elements. A position becomes a look-up in that list.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.draft import Declined, Draft
from tfkeys.refactor.key_names import KeyNames, noun_for
from tfkeys.refactor.model import Edit, Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.provisioners import destroy_provisioners
from tfkeys.refactor.snippets import singular, unused_name
from tfkeys.refactor.uses import member_uses, uses_of
from tfkeys.syntax import nodes
from tfkeys.syntax.quoting import is_name, quoted
from tfkeys.syntax.references import dotted_names
from tfkeys.values.value import HAS_MARKS, HAS_UNKNOWN, MAY_BE_UNKNOWN, Value

ACTION = "convert count to for_each"
_NAMING_ATTRIBUTES = ("name", "key", "id")
_MAX_ATTRIBUTES = 2


class Counted(NamedTuple):
    """A `count` of the form `length(LIST)`, a local that holds that, or `CONDITION ? length(LIST) : 0`."""

    expression: Cursor
    listed: Cursor
    # The `length()` itself.
    length: Cursor


class _Keying(NamedTuple):
    # An expression for the keys, in the order of the elements.
    keys: str
    # The `for_each`, if it reads well without the keys.
    for_each: str | None = None
    # False if `keys` is too long to repeat at each use.
    is_short: bool = False
    # For keys that are written out: `zipmap` fails if the list gains an element and they do not.
    is_zipped: bool = False


def counted_list(count: Cursor) -> Counted | None:
    branches = [count.through_locals()]
    if isinstance(node := count.bare.node, nodes.Conditional):
        branches = [count.at(it).bare for it in (node.if_true, node.if_false)]
        branches = [it for it in branches if it.text != "0"]
    listed = branches[0].argument_of("length") if len(branches) == 1 else None
    return Counted(count, listed.bare, branches[0]) if listed else None


def propose(counted: Counted, project: Project) -> Iterator[Proposal]:
    """The plainest first. Raises Declined."""
    keyings = list(_keyings(counted.listed))
    if not keyings:
        raise Declined("nothing in the list's elements is known at plan time and can name them")
    for keying in keyings:
        yield Proposal(ACTION, _edits(counted, keying, project), rekeys=True, knows_old_keys=True)


def _keyings(listed: Cursor) -> Iterator[_Keying]:
    value, text, source = listed.value, listed.text, listed.through_locals()
    names = dotted_names(listed.node)
    item = unused_name(singular(names[-1]) if names else "item", f"{text} index key")
    elements = [] if value.unresolved else list(value.parts)
    if value.kind in ("map", "object"):
        yield _Keying(f"keys({text})", text, is_short=bool(names))
    elif all(map(_can_be_key, elements)) and (elements or value.type.has_any or _holds_primitives(value)):
        is_text = all(it.kind == "string" for it in elements)
        if is_text and _has_no_repeats(source):
            is_set = value.kind == "set"
            yield _Keying(f"tolist({text})" if is_set else text, text if is_set else f"toset({text})", bool(names))
        elif _has_no_repeats(source):
            yield _Keying(f"[for {item} in {text} : tostring({item})]")
        yield from _with_repeats(text, item, "")
    else:
        for attribute in _naming_attributes(value)[:_MAX_ATTRIBUTES]:
            if isinstance(source.node, nodes.Tuple):
                for_each = f"{{ for {item} in {text} : {item}.{attribute} => {item} }}"
                yield _Keying(f"{listed.operand}[*].{attribute}", for_each)
            yield from _with_repeats(text, item, f".{attribute}")
        if isinstance(source.node, nodes.Tuple):
            labels = KeyNames()
            keys = ", ".join(quoted(labels.fresh(source.at(it))) for it in source.node.items)
            yield _Keying(f"[{keys}]", is_zipped=True)


def _with_repeats(text: str, item: str, step: str) -> Iterator[_Keying]:
    """`count` takes a repeated or null element, so the keys must too. Such an element's key has its position."""
    first = f"index({text}[*]{step}, {item}{step})" if step else f"index({text}, {item})"
    yield _Keying(f'[for index, {item} in {text} : {first} == index ? {item}{step} : "${{{item}{step}}}#${{index}}"]')
    yield _Keying(f'[for index, {item} in {text} : try({first}, -1) == index ? {item}{step} : "~${{index}}"]')


def _has_no_repeats(source: Cursor) -> bool:
    """By construction, or in plain sight."""
    if isinstance(source.node, nodes.Tuple):
        return all(isinstance(it, nodes.Literal | nodes.Numeral) for it in source.node.items)
    if inner := source.argument_of("sort", "tolist"):
        return _has_no_repeats(inner.through_locals())
    block = source.target_block if source.refers_to(AddressKind.VARIABLE) else None
    is_validated = block and any("distinct(" in it.text or "toset(" in it.text for it in block.all_attributes())
    return bool(is_validated or source.value.kind == "set" or source.argument_of("distinct", "keys"))


def _can_be_key(value: Value) -> bool:
    return value.kind in ("string", "number") and not value.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN | HAS_MARKS)


def _holds_primitives(value: Value) -> bool:
    return value.kind in ("list", "set") and value.type.element.kind in ("string", "number")


def _naming_attributes(value: Value) -> list[str]:
    """The attributes that tell today's elements apart, those that read like a name first."""
    elements = [] if value.unresolved else list(value.parts)
    if not elements:
        types = value.type.element.attributes if value.kind == "list" and value.type.element.kind == "object" else {}
        return [name for name in _NAMING_ATTRIBUTES if name in types and types[name].kind == "string"]
    if not all(isinstance(it.data, dict) for it in elements):
        return []

    def tells_apart(name: str) -> bool:
        parts = [it.data.get(name) for it in elements]
        are_texts = all(it and _can_be_key(it) and isinstance(it.data, str) for it in parts)
        return are_texts and len({it.data for it in parts}) == len(parts)

    found = [name for name in elements[0].data if is_name(name) and tells_apart(name)]
    return sorted(found, key=lambda name: (name not in _NAMING_ATTRIBUTES, not name.endswith("name")))


def _edits(counted: Counted, keying: _Keying, project: Project) -> list[Edit]:
    count, listed, draft = counted.expression, counted.listed, Draft()
    is_conditional = isinstance(count.bare.node, nodes.Conditional)
    definition = keying.keys
    if isinstance(node := count.bare.node, nodes.Conditional):
        branches = {it: definition if counted.length.is_at(it) else "[]" for it in (node.if_true, node.if_false)}
        definition = count.bare.replaced(branches)

    def keys() -> str:
        if keying.is_short and not is_conditional:
            return keying.keys
        return draft.add_local(count, f"{noun_for(count.address)}_keys", definition, project)

    if keying.for_each and not is_conditional:
        for_each = keying.for_each
    elif keying.is_zipped and not is_conditional:
        for_each = f"zipmap({keys()}, {listed.text})"
    elif listed.value.kind in ("map", "object", "set"):
        for_each = f"toset({keys()})"
    else:
        for_each = f"{{ for index, key in {keys()} : key => {listed.operand}[index] }}"
    draft.add(Edit(count.attribute.name_place.span, "for_each"))
    draft.replace(count, for_each)
    _replace_positions(counted, draft, keys)
    for use in sorted(uses_of(count.scope, count.address), key=lambda it: it.span, reverse=True):
        _keep_order(use, draft, keys)
    return draft.edits


def _replace_positions(counted: Counted, draft: Draft, keys: Callable[[], str]) -> None:
    count, listed = counted.expression, counted.listed
    positions = member_uses(count.scope, count.address, "count", "index")
    if positions is None:
        raise Declined(f"{count.address} uses count in a way that has no counterpart")
    for position in positions:
        if element := _element_at(position, listed):
            draft.replace(element, "each.value")
        elif position.attribute.name == "replace_triggered_by" or _runs_at_destroy(position):
            raise Declined(f"{position.attribute.name} uses count.index where Terraform allows no look-up")
        else:
            draft.replace(position, f"index({keys()}, each.key)")


def _element_at(position: Cursor, listed: Cursor) -> Cursor | None:
    """`LIST[count.index]` or `element(LIST, count.index)`, if the position is a part of either."""
    parent = position.parent
    if parent is None or listed.value.kind in ("map", "object", "set"):
        return None
    if isinstance(parent.node, nodes.Index) and (traversal := parent.parent) and parent.node in traversal.steps:
        after = len(traversal.steps) - list(traversal.steps).index(parent.node)
        element, source = traversal.without_steps(after - 1), traversal.without_steps(after)
    elif (arguments := parent.arguments_of("element")) and arguments[-1].is_at(position.node):
        element, source = parent, arguments[0]
    else:
        return None
    is_list = source.bare.text.split() == listed.text.split()
    return element if is_list and not _runs_at_destroy(position) else None


def _runs_at_destroy(cursor: Cursor) -> bool:
    at_destroy = destroy_provisioners(cursor.block) if cursor.block else []
    return any(cursor.attribute in it.all_attributes() for it in at_destroy)


def _keep_order(use: Cursor, draft: Draft, keys: Callable[[], str]) -> None:
    """A reference to the block, which was a list and is now a map."""
    head, step = use.at(use.head), next(iter(use.rest), None)
    if use.attribute.name == "depends_on":
        draft.replace(use, head.text)
    elif use.address.kind is AddressKind.IMPORT or (step and use.attribute.name == "replace_triggered_by"):
        raise Declined(f"{use.attribute.name} names an instance by its position, where Terraform allows no look-up")
    elif isinstance(step, nodes.Index):
        draft.replace(use.at(step), f"[{keys()}[{draft.text(use.at(step.key))}]]")
    elif use.attribute.name != "replace_triggered_by" and (
        step or not (use.parent and use.parent.argument_of("length"))
    ):
        key = unused_name("key", f"{use.attribute.text} {keys()}")
        inner = "".join(draft.text(use.at(it)) for it in step.steps) if isinstance(step, nodes.Splat) else ""
        whole = use.without_steps(len(use.rest) - 1) if isinstance(step, nodes.Splat) else head
        draft.replace(whole, f"[for {key} in {keys()} : {head.text}[{key}]{inner}]")
