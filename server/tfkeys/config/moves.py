"""Applies `moved` and `removed` blocks to the addresses in a state."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from tfkeys.config.addresses import Address, AddressKind, InstanceAddress, ModuleStep, address_in, call_address
from tfkeys.engines import Behaviour, Engine
from tfkeys.syntax.outline import Block

# The names of the calls that lead from the root to a module.
CallPath = tuple[str, ...]
# An address as a flat run of blocks and keys, so that "is inside" is "starts with".
# One that ends in a block, without a key, selects all of the block's instances.
Steps = tuple[Any, ...]


class Move(NamedTuple):
    """A `moved` block. Its addresses are relative to the module that it is written in."""

    source: InstanceAddress
    target: InstanceAddress
    written_in: CallPath = ()
    block: Block | None = None

    @property
    def is_whole(self) -> bool:
        """Return whether neither address has an instance key.

        Such a block moves every instance, and each keeps its key.
        """
        return self.source.key is None and self.target.key is None

    @property
    def from_root(self) -> tuple[InstanceAddress, InstanceAddress]:
        """Return the `from` and `to` addresses as seen from the root, prefixed with the calls that lead to this
        module.
        """
        calls = tuple(map(ModuleStep, self.written_in))
        return self.source._replace(module=calls + self.source.module), self.target._replace(
            module=calls + self.target.module
        )


class Removal(NamedTuple):
    """A `removed` block. Its address has no keys, and starts at the root."""

    source: InstanceAddress
    forgets: bool
    block: Block


class Repetition(Enum):
    NONE = auto()
    COUNT = auto()
    FOR_EACH = auto()


class Declarations(NamedTuple):
    """What a configuration declares that affects addresses in its state: its blocks, `moved` blocks and
    `removed` blocks.
    """

    engine: Engine
    # Every resource and module call, by its address from the root without any keys.
    blocks: Mapping[InstanceAddress, Repetition]
    moves: Sequence[Move] = ()
    removals: Sequence[Removal] = ()

    def forgets(self, address: InstanceAddress) -> bool:
        """Return whether a `removed` block makes Terraform drop this instance from the state without destroying it."""
        steps = steps_of(address.without_keys)
        return any(
            removal.forgets and steps[: len(start := steps_of(removal.source))] == start for removal in self.removals
        )


class Statement(NamedTuple):
    """A `moved` block as it applies in one instance of its module, with both addresses spelled out from the root."""

    source: Steps
    target: Steps
    move: Move
    implied: bool = False


class Moved(NamedTuple):
    """The result of applying `moved` blocks to a state: where each instance ends up, and which blocks had no effect."""

    # Where each deployed instance ends up. One that stays maps to itself.
    addresses: dict[InstanceAddress, InstanceAddress]
    statements: list[Statement]
    # The declared moves that found nothing at their source.
    unmatched: list[Move]
    # Those that found their target taken.
    blocked: list[Move]
    # Moves that wait for one another. Terraform refuses them, so nothing is moved.
    cycle: list[Move]


def move_in(block: Block, written_in: CallPath) -> Move | None:
    """Read a `moved` block. Return None unless `from` and `to` are both resources or both module calls."""
    source, target = (_address_at(block, name) for name in ("from", "to"))
    if source is None or target is None or _is_call(source.block) != _is_call(target.block):
        return None
    return Move(source, target, written_in, block)


def removal_in(block: Block, written_in: CallPath, engine: Engine) -> Removal | None:
    """Read a `removed` block. Return None if its `from` is not a valid address."""
    source = _address_at(block, "from")
    if source is None:
        return None
    said = [
        lifecycle.literal("destroy") for lifecycle in block.nested("lifecycle") if "destroy" in lifecycle.attributes
    ]
    forgets = said[0] in (False, "false") if said else engine.has(Behaviour.REMOVED_FORGETS_BY_DEFAULT)
    return Removal(source._replace(module=(*map(ModuleStep, written_in), *source.module)).without_keys, forgets, block)


def _address_at(block: Block, name: str) -> InstanceAddress | None:
    return address_in(block.attributes[name].tree) if name in block.attributes else None


def _is_call(block: Address) -> bool:
    return block.kind is AddressKind.MODULE


def steps_of(address: InstanceAddress) -> Steps:
    """Flatten an address into a tuple of alternating blocks and instance keys, so that prefixes can be compared."""
    calls = [part for step in address.module for part in (call_address(step.name), step.key)]
    return (*calls, address.block, address.key)


def address_at(steps: Steps) -> InstanceAddress:
    """Turn a tuple of alternating blocks and instance keys back into an address. This reverses `steps_of`."""
    blocks, keys = steps[::2], (*steps[1::2], None)
    module = tuple([ModuleStep(call.name, key) for call, key in zip(blocks[:-1], keys, strict=False)])
    return InstanceAddress(module, blocks[-1], keys[len(blocks) - 1])


def in_reading_order(address: InstanceAddress) -> tuple[bool, list[str]]:
    """Return a sort key for addresses that puts the root module's own blocks first, and [2] before [10]."""
    return bool(address.module), [f"{step:020}" if isinstance(step, int) else str(step) for step in steps_of(address)]


def starts_of(steps: Steps) -> list[Steps]:
    """Return every prefix of a flattened address, from the root module down to the address itself."""
    return [steps[:length] for length in range(len(steps) + 1)]


def apply_moves(declarations: Declarations, deployed: Collection[InstanceAddress]) -> Moved:
    """Apply the `moved` blocks to the addresses in a state, as Terraform does before it plans."""
    if not declarations.moves and not any(_implied(declarations, map(steps_of, deployed), ())):
        return Moved({address: address for address in deployed}, [], [], [], [])
    origins = {steps_of(address): address for address in deployed}
    modules = module_instances(origins)
    # A move can make a module instance, in which that module's own moves then apply.
    while True:
        statements = statements_in(declarations.moves, modules)
        statements += _implied(declarations, origins, statements)
        try:
            ordered = _ordered(statements)
        except CycleError as error:
            cycle = list(dict.fromkeys(statements[position].move for position in error.args[1]))
            return Moved({address: address for address in deployed}, statements, [], [], cycle)
        state = _State(origins)
        for statement in ordered:
            state.apply(statement)
        reached = module_instances(state.visited)
        if not any(reached[move.written_in] - modules[move.written_in] for move in declarations.moves):
            break
        for path, instances in reached.items():
            modules[path] |= instances
    addresses = {origin: address_at(steps) for steps, origin in state.origins.items()}
    unmatched = [move for move in declarations.moves if move not in state.matched]
    return Moved(addresses, statements, unmatched, [move for move in declarations.moves if move in state.blocked], [])


def module_instances(addresses: Iterable[Steps]) -> defaultdict[CallPath, set[Steps]]:
    """Return the module instances that contain the addresses, grouped by the names of the calls that lead to them."""
    found: defaultdict[CallPath, set[Steps]] = defaultdict(set, {(): {()}})
    for module in {steps if _is_call(steps[-2]) else steps[:-2] for steps in addresses}:
        for start in starts_of(module)[::2]:
            found[tuple([call.name for call in start[::2]])].add(start)
    return found


def statements_in(moves: Iterable[Move], modules: Mapping[CallPath, Collection[Steps]]) -> list[Statement]:
    """Expand each `moved` block into one move for every instance of the module that it is written in."""
    found = []
    for move in moves:
        end = -1 if move.is_whole else None
        source, target = steps_of(move.source)[:end], steps_of(move.target)[:end]
        found += [Statement(module + source, module + target, move) for module in modules.get(move.written_in, ())]
    return found


def _implied(declarations: Declarations, deployed: Iterable[Steps], written: Iterable[Statement]) -> list[Statement]:
    """Return the moves that Terraform makes by itself: to or from `[0]`, when a block gains or loses `count`.

    A block that a `moved` block names gets none.
    """
    named = {end if len(end) % 2 else end[:-1] for statement in written for end in (statement.source, statement.target)}
    if declarations.engine.has(Behaviour.IMPLIED_MODULE_MOVES):
        deployed = dict.fromkeys(start for steps in deployed for start in starts_of(steps)[2::2])
    found = []
    for steps in deployed:
        if steps[-1] not in (None, 0) or steps[:-1] in named:
            continue
        address = address_at(steps)
        repetition = declarations.blocks.get(address.without_keys)
        if repetition is (Repetition.COUNT if address.key is None else Repetition.NONE):
            target = address._replace(key=0 if address.key is None else None)
            found.append(Statement(steps, steps_of(target), Move(address, target), implied=True))
    return found


def _ordered(statements: Sequence[Statement]) -> list[Statement]:
    """Sort moves into the order in which Terraform applies them. Raise CycleError if there is no such order.

    A move comes after one that brings its object there, and before one that moves the module or resource around it
    away.
    """
    leaving, arriving = defaultdict(list), defaultdict(list)
    for position, statement in enumerate(statements):
        leaving[statement.source].append(position)
        arriving[statement.target].append(position)
    order: TopologicalSorter[int] = TopologicalSorter()
    for position, statement in enumerate(statements):
        order.add(position, *arriving.get(statement.source, ()))
        for whole in {*starts_of(statement.source)[:-1], *starts_of(statement.target)[:-1]}:
            order.add(position, *(other for other in arriving.get(whole, ()) if other != position))
            for other in leaving.get(whole, ()):
                if other != position:
                    order.add(other, position)
    return [statements[position] for position in order.static_order()]


class _State:
    def __init__(self, origins: Mapping[Steps, InstanceAddress]) -> None:
        # By present address: the one that the instance was deployed at.
        self.origins: dict[Steps, InstanceAddress] = {}
        self.visited: set[Steps] = set()
        self.matched: set[Move] = set()
        self.blocked: set[Move] = set()
        self._inside: defaultdict[Steps, set[Steps]] = defaultdict(set)
        for steps, origin in origins.items():
            self._put(steps, origin)

    def _put(self, steps: Steps, origin: InstanceAddress) -> None:
        self.origins[steps] = origin
        self.visited.add(steps)
        for start in starts_of(steps):
            self._inside[start].add(steps)

    def apply(self, statement: Statement) -> None:
        source, target = statement.source, statement.target
        for group, destination in list(self._groups(statement)):
            self.matched.add(statement.move)
            if self._is_taken(destination, _is_call(statement.move.source.block)):
                self.blocked.add(statement.move)
                continue
            for steps in group:
                for start in starts_of(steps):
                    self._inside[start].remove(steps)
                self._put(target + steps[len(source) :], self.origins.pop(steps))

    def _groups(self, statement: Statement) -> Iterator[tuple[list[Steps], Steps]]:
        """Yield each group of instances that moves together or not at all, with its destination.

        A group is a module instance, a whole resource, or a single instance.
        """
        groups, of_call = defaultdict(list), _is_call(statement.move.source.block)
        for steps in self._inside.get(statement.source, ()):
            groups[steps[:-2] if of_call else statement.source].append(steps)
        for start, group in groups.items():
            yield group, statement.target + start[len(statement.source) :]

    def _is_taken(self, destination: Steps, is_module: bool) -> bool:
        inside = self._inside.get(destination, ())
        return any(len(steps) == len(destination) + 2 for steps in inside) if is_module else bool(inside)
