"""Elements that could turn out equal. A set made one instance of those, and a map would make two."""

from typing import NamedTuple

from tfkeys.config.addresses import Address
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.origins import (
    REPEATABLE,
    alternatives,
    attribute_read,
    entry_of,
    identifies,
    instance_read,
    instances_in,
    repetition_of,
    step_back,
    written_at,
)
from tfkeys.refactor.presence import NULL_OR_EMPTY
from tfkeys.syntax import nodes

_MAX_DEPTH = 40


class _Origin(NamedTuple):
    # Two values from different places are different.
    place: object
    # The instance's key, or None if it could be any.
    instance: str | None
    text: str


class Repeats:
    def __init__(self) -> None:
        self.seen: list[_Origin] = []

    def add(self, element: Cursor) -> None:
        """Raises Declined if it could equal an element that was added before."""
        origins = _origins(element, 0)
        for new in origins:
            for old in self.seen:
                if old.place == new.place and (None in (old.instance, new.instance) or old.instance == new.instance):
                    raise Declined(f"{old.text} and {element.text} could be equal, and would then make two instances")
        self.seen += [origin._replace(text=element.text) for origin in origins]


def has_distinct_values(collection: Cursor, attribute: str | None = None) -> bool:
    """Whether it is a map in which no two keys can have one value or, with `attribute`, one value of that."""
    written = written_at(collection)
    loop, repeats = written.as_loop, Repeats()
    entries = written.node.entries if isinstance(written.node, nodes.Object) else ()
    values = [loop.value] if loop and loop.key else [written.at(value) for _, value in entries]
    compared = [told_apart_by(value, attribute) if attribute else value for value in values]
    if loop and attribute and loop.value.text == loop.node.value_name:
        instances = instances_in(loop.source)
        address = instances.target_address if instances else None
        return bool(instances and address and identifies(instances, address, attribute))
    if loop:
        only = next(iter(compared), None)
        read = attribute_read(only) if only and only.declaring_loop == loop else None
        return read is not None and identifies(*read)
    try:
        for value in filter(None, compared):
            repeats.add(value)
    except Declined:
        return False
    return bool(compared) and all(compared)


def told_apart_by(element: Cursor, attribute: str) -> Cursor | None:
    """What is equal for two objects whenever an attribute of theirs is. None if that is not written out."""
    written = written_at(element)
    address = _block_of_instance(written)
    return written if address and identifies(written, address, attribute) else entry_of(written, attribute)


def _block_of_instance(cursor: Cursor) -> Address | None:
    """For a reference to one whole instance, such as `aws_subnet.private[key]`."""
    address, block = cursor.target_address, cursor.target_block
    if not (address and block and address.kind in REPEATABLE) or any(isinstance(it, nodes.Splat) for it in cursor.rest):
        return None
    return address if len(cursor.rest) == bool(repetition_of(block)) else None


def _origins(element: Cursor, depth: int) -> list[_Origin]:
    found = []
    for option in (it for it in alternatives(element) if it.text not in NULL_OR_EMPTY):
        read = attribute_read(option)
        if address := _block_of_instance(option):
            found.append(_Origin((option.scope.path, address), _key(option, next(iter(option.rest), None)), ""))
        elif (instances := instances_in(option)) or (instances := _instances_looped_over(option)):
            found.append(_Origin((instances.scope.path, instances.target_address), None, ""))
        elif read is None:
            found.append(_Origin((option.scope.path, option.text), None, ""))
        elif identifies(*read):
            found.append(_Origin((read[0].scope.path, *read[1:]), _instance(option), ""))
        elif (earlier := step_back(option)) and depth < _MAX_DEPTH:
            found += _origins(earlier, depth + 1)
        else:
            # Two subnets may well have the same `vpc_id`.
            found.append(_Origin(read[2], None, ""))
    return found


def _instances_looped_over(cursor: Cursor) -> Cursor | None:
    """The block, for the `it` of `for it in r`."""
    loop = cursor.declaring_loop
    return instances_in(loop.source) if loop and cursor.text == loop.node.value_name else None


def _instance(reference: Cursor) -> str | None:
    read = instance_read(reference)
    return _key(reference, read.selector if read else None)


def _key(reference: Cursor, selector: nodes.Node | None) -> str | None:
    key = selector.key if isinstance(selector, nodes.Index) else None
    return reference.at(key).text.strip('"') if isinstance(key, nodes.Literal | nodes.Numeral) else None
