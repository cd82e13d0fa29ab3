"""A loop over `setproduct()` combines the keys of instances in place of their ids, and looks the ids up."""

from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.refactor.cursor import Cursor, Loop
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.editing import removal
from tfkeys.refactor.keys.state import Context, Keying, MakeMap
from tfkeys.refactor.origins import attribute_read, identifies, instances_in
from tfkeys.refactor.shapes import collection_kind
from tfkeys.refactor.snippets import plural
from tfkeys.refactor.uses import reads_of
from tfkeys.syntax import nodes


class Instances(NamedTuple):
    """A list with one element for each instance of a block."""

    block: Cursor
    # From an instance to its element: `.id`.
    suffix: str

    @property
    def keys(self) -> str:
        return (
            f"keys({self.block.text})" if collection_kind(self.block) == "map" else f"range(length({self.block.text}))"
        )


def one_for_each_instance(cursor: Cursor) -> Instances | None:
    """For `r[*].id`, `values(r)[*].id` and `[for it in r : it.id]`."""
    cursor = cursor.through_locals()
    loop, last = cursor.as_loop, next(reversed(cursor.steps), None)
    if loop and not loop.key and not loop.condition and loop.value.root_name == loop.node.value_name:
        source, element, suffix = loop.source, loop.value, loop.value.text.removeprefix(loop.node.value_name)
    elif isinstance(last, nodes.Splat) and last.steps:
        source, element, suffix = cursor.without_steps(1), cursor, cursor.attribute.text[last.steps[0].start : last.end]
    else:
        return None
    block, read = instances_in(source), attribute_read(element)
    is_identifier = read is not None and suffix == f".{read[2]}" and identifies(*read)
    return Instances(block, suffix) if block and block.scope is cursor.scope and is_identifier else None


def factors_of(loop: Loop) -> list[Cursor]:
    """Empty unless the loop is the only reader of a `setproduct()`, and reads each combination by position."""
    local = loop.source.bare.refers_to(AddressKind.LOCAL)
    product = next(loop.source.bare.definitions()) if local else loop.source
    is_shared = local and len(reads_of(loop.cursor.scope, local)) > 1
    by_position = all(position_read(read) is not None for read in loop.reads_of(loop.node.value_name))
    return product.bare.arguments_of("setproduct") if by_position and not is_shared and not loop.node.key_name else []


def position_read(read: Cursor) -> int | None:
    step = next(iter(read.steps), None)
    key = step.key if isinstance(step, nodes.Index) else None
    return int(key.digits) if isinstance(key, nodes.Numeral) and key.digits.isdigit() else None


def combine_keys(keying: Keying, make_map: MakeMap, loop: Loop, position: int, context: Context) -> str:
    """Returns what now gives the key of the factor at a position: `pair[0]`."""
    draft, factors = keying.draft, factors_of(loop)
    key = f"{loop.node.value_name}[{position}]"
    if position >= len(factors):
        raise Declined
    factor = factors[position]
    if factor.span in keying.settled:
        return key
    if instances := one_for_each_instance(factor):
        keys, element = instances.keys, f"{instances.block.text}[{key}]{instances.suffix}"
        keying.keyed_by.append(f"the keys of {instances.block.text}")
        if (local := factor.refers_to(AddressKind.LOCAL)) and len(reads_of(factor.scope, local)) == 1:
            draft.add(removal(next(factor.definitions()).attribute, keying.project))
    else:
        has_objects = any(
            len(it.steps) > 1 for it in loop.reads_of(loop.node.value_name) if position_read(it) == position
        )
        if has_objects and instances_in(factor) is None:
            raise Declined
        make_map(factor, Context(drops_repeats=context.drops_repeats, in_place=context.in_place, depth=context.depth))
        named = draft.text(factor)
        if not named.replace(".", "_").replace("-", "_").isidentifier():
            read = next(filter(None, map(attribute_read, factor.walk())), None)
            named = draft.add_local(
                factor, f"{factor.address.name}_{plural(read[2] if read else 'value')}", named, keying.project
            )
        keys, element = f"keys({named})", f"{named}[{key}]"
    keying.settled.add(factor.span)
    draft.replace(factor, keys)
    for reader in loop.reads_of(loop.node.value_name):
        if position_read(reader) == position:
            draft.replace(reader.without_steps(len(reader.steps) - 1), element)
    return key


def without_equal_combinations(keying: Keying, loop: Loop) -> None:
    """Where a set made one element of two equal results, no two combinations may give one key."""
    used = {position_read(it) for it in loop.value.references() if it.root_name == loop.node.value_name}
    for position, factor in enumerate(factors_of(loop)):
        if position not in used:
            raise Declined(f"{loop.value.text} is the same for all of {factor.text}, and would make several instances")
        if factor.span not in keying.settled and collection_kind(factor) != "set":
            keying.draft.replace(factor, f"toset({factor.text})")
