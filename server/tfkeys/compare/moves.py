"""Finds the fewest `moved` blocks that take deployed instances to their new addresses, and that Terraform accepts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import Enum
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from tfkeys.config.addresses import STAND_IN, AddressKind, InstanceAddress, ModuleStep
from tfkeys.config.moves import (
    CallPath,
    Declarations,
    Move,
    Moved,
    Steps,
    address_at,
    apply_moves,
    in_reading_order,
    starts_of,
    statements_in,
    steps_of,
)
from tfkeys.config.refused_moves import Declared, Refusal
from tfkeys.engines import Behaviour


class MoveObstacle(Enum):
    STILL_DECLARED = Refusal.STILL_DECLARED.value
    TAKEN = "another deployed instance is at the new address"
    AMBIGUOUS = Refusal.AMBIGUOUS.value
    CYCLE = Refusal.CYCLE.value
    KEY_NOT_KNOWN = "a key depends on a value that tfkeys does not have"
    NO_MOVED_BLOCKS = "this release of Terraform has no `moved` blocks"
    DOWNLOADED = "its root is a downloaded module"
    OTHER_STATES = "the root's other deployments may use the old key for something else; give their states too"
    SECRET_KEY = "its key holds a generated secret, which a `moved` block would put in your code"
    READS_LOST = "it reads an instance that cannot be kept"
    CONFLICT = "it would conflict with another `moved` block, or with another deployment"


class NewBlock(NamedTuple):
    # The module that it goes in. The addresses are relative to that.
    folder: str
    source: InstanceAddress
    target: InstanceAddress

    def __str__(self) -> str:
        return f"moved {{\n  from = {self.source}\n  to   = {self.target}\n}}"


class Transition:
    """The moves that one deployment needs: its deployed addresses, its declared ones, and which belong together."""

    def __init__(
        self,
        declarations: Declarations,
        deployed: Collection[InstanceAddress],
        declared: Collection[InstanceAddress],
        pairs: Mapping[InstanceAddress, InstanceAddress],
        folders: Mapping[CallPath, str],
    ) -> None:
        """Record one deployment's addresses. `pairs` maps each deployed address, before any move, to where it belongs.

        `folders` has the root's folder, under the empty path, and each module's that may take blocks of its own.
        """
        self.declarations = declarations
        self.deployed = deployed
        self.declared = set(declared)
        self.pairs = pairs
        self.folders = folders
        # Pairs that must get no block, for a reason that the addresses do not show.
        self.ruled_out: Mapping[InstanceAddress, MoveObstacle] = {}

    @cached_property
    def as_written(self) -> Moved:
        return apply_moves(self.declarations, self.deployed)

    @cached_property
    def configuration(self) -> Declared:
        return Declared(self.declarations, self.declared)

    def refused(self, moves: Sequence[Move]) -> dict[Move, MoveObstacle]:
        """Return the `moved` blocks that Terraform would reject in this deployment, each with the reason.

        Cycles are not included.
        """
        return {move: MoveObstacle(refusal.value) for move, refusal in self.configuration.refused(moves).items()}

    def moves_with(self, blocks: Sequence[NewBlock]) -> list[Move]:
        paths = defaultdict(list)
        for path, folder in self.folders.items():
            paths[folder].append(path)
        added = [Move(block.source, block.target, path) for block in blocks for path in paths[block.folder]]
        return [*self.declarations.moves, *added]

    def after(self, blocks: Sequence[NewBlock]) -> Moved | None:
        """Return where each instance ends up with these new `moved` blocks, or None if they fail or misplace an
        instance.
        """
        moves = self.moves_with(blocks)
        if len(moves) == len(self.declarations.moves):
            return self.as_written
        if self.refused(moves).keys() - self.refused(self.declarations.moves).keys():
            return None
        # Terraform takes unrelated moves in no set order.
        moved, reverse = (
            apply_moves(self.declarations._replace(moves=order), self.deployed) for order in (moves, moves[::-1])
        )
        if moved.cycle or moved.addresses != reverse.addresses:
            return None
        return moved if all(self._is_harmless(*move) for move in moved.addresses.items()) else None

    def _is_harmless(self, origin: InstanceAddress, address: InstanceAddress) -> bool:
        otherwise = self.as_written.addresses[origin]
        goal = None if origin in self.ruled_out else self.pairs.get(origin)
        if address in (otherwise, goal) or origin.block.kind is not AddressKind.RESOURCE:
            return True
        # One that was to be destroyed anyway may go along with its resource.
        forgets = self.declarations.forgets
        # So may one that Terraform would move by itself, to the place of another.
        is_lost = otherwise not in self.declared or (origin not in self.declared and otherwise in self._goals)
        return is_lost and address not in self.declared and forgets(address) == forgets(otherwise)

    @cached_property
    def _goals(self) -> set[InstanceAddress]:
        return set(self.pairs.values())

    def obstacle(self, origin: InstanceAddress) -> MoveObstacle | None:
        """Return the reason why no `moved` block can keep this deployed instance, if there is an obvious one."""
        source, target = self.as_written.addresses[origin], self.pairs[origin]
        if origin in self.ruled_out:
            return self.ruled_out[origin]
        if not self.declarations.engine.has(Behaviour.MOVED_BLOCKS):
            return MoveObstacle.NO_MOVED_BLOCKS
        if self.as_written.cycle:
            return MoveObstacle.CYCLE
        if source in self.declared and origin in self.declared:
            return MoveObstacle.STILL_DECLARED
        return MoveObstacle.TAKEN if target in self._staying else None

    @cached_property
    def _staying(self) -> set[InstanceAddress]:
        return {address for origin, address in self.as_written.addresses.items() if origin in self.declared}


class Solution(NamedTuple):
    blocks: list[NewBlock]
    # For each transition: the pairs that no block can serve, by deployed address.
    left: list[dict[InstanceAddress, MoveObstacle]]


class _Option(NamedTuple):
    """A candidate `moved` block, with the extra blocks needed to replace the automatic `[0]` moves that it
    switches off.
    """

    block: NewBlock
    companions: tuple[NewBlock, ...]
    # Lower is better, among those that serve as many instances.
    rank: tuple[int, ...]


# The position of a transition, and a deployed address in it.
_Pair = tuple[int, InstanceAddress]


def fewest_blocks(transitions: Sequence[Transition]) -> Solution:
    """Find a small set of `moved` blocks that works for all the deployments, and the instances that it cannot keep.

    The deployments share their files, so each block is tried on all of them.
    """
    search = _Search(transitions)
    while batch := search.next_batch():
        search.accept_what_holds(batch)
    left: list[dict[InstanceAddress, MoveObstacle]] = [{} for _ in transitions]
    for position, origin in search.unserved():
        transition = transitions[position]
        hidden = origin.has_stand_in or transition.pairs[origin].has_stand_in
        left[position][origin] = transition.obstacle(origin) or (
            MoveObstacle.KEY_NOT_KNOWN if hidden else MoveObstacle.CONFLICT
        )
    return Solution(sorted(search.blocks, key=_order), left)


def _order(block: NewBlock) -> tuple[Any, ...]:
    return block.folder, in_reading_order(block.source), in_reading_order(block.target)


class _Search:
    def __init__(self, transitions: Sequence[Transition]) -> None:
        self.blocks: list[NewBlock] = []
        self._transitions = transitions
        self._moved = [transition.as_written for transition in transitions]
        self._tried: set[_Option] = set()

    def unserved(self) -> list[_Pair]:
        return [
            (position, origin)
            for position, transition in enumerate(self._transitions)
            for origin, target in transition.pairs.items()
            if self._moved[position].addresses[origin] != target
        ]

    def next_batch(self) -> list[_Option]:
        """Return the untried `moved` blocks that cover the most instances, leaving out any that overlap with
        another.
        """
        served: defaultdict[_Option, list[_Pair]] = defaultdict(list)
        proposers = [_Proposer(*pair) for pair in zip(self._transitions, self._moved, strict=True)]
        for position, origin in self.unserved():
            if not self._transitions[position].obstacle(origin):
                for option in set(proposers[position].options(origin)):
                    served[option].append((position, origin))
        batch, claimed = [], set[object]()
        for option in sorted(
            served.keys() - self._tried,
            key=lambda candidate: (-len(served[candidate]), candidate.rank, _order(candidate.block)),
        ):
            folder, source, target = option.block
            steps = steps_of(source)[: -1 if Move(source, target).is_whole else None]
            # What a wider block carries part of the way waits to see where it ends up.
            claims = [*served[option], target, *((folder, start) for start in starts_of(steps))]
            if claimed.isdisjoint(claims):
                batch.append(option)
                claimed |= {target, (folder, steps)}
            claimed.update(served[option])
        return batch

    def accept_what_holds(self, batch: Sequence[_Option]) -> None:
        added = [block for option in batch for block in (*option.companions, option.block)]
        blocks = list(dict.fromkeys([*self.blocks, *added]))
        outcomes = [moved for transition in self._transitions if (moved := transition.after(blocks))]
        if len(outcomes) == len(self._transitions) and self._is_progress(outcomes, batch):
            self.blocks, self._moved = blocks, outcomes
        elif len(batch) > 1:
            self.accept_what_holds(batch[: len(batch) // 2])
            self.accept_what_holds(batch[len(batch) // 2 :])
        self._tried.update(batch)

    def _is_progress(self, outcomes: Sequence[Moved], batch: Sequence[_Option]) -> bool:
        """Return whether the new blocks each take at least one more instance to its target address, and take
        none away from it.
        """
        gained = 0
        for transition, before, after in zip(self._transitions, self._moved, outcomes, strict=True):
            if set(after.blocked) - set(before.blocked):
                return False
            for origin, target in transition.pairs.items():
                was_home, is_home = before.addresses[origin] == target, after.addresses[origin] == target
                if was_home and not is_home:
                    return False
                gained += is_home and not was_home
        return gained >= len(batch)


class _Proposer:
    def __init__(self, transition: Transition, moved: Moved) -> None:
        self._transition = transition
        self._moved = moved
        # A module's own blocks also apply in an instance of it that is not deployed yet.
        written = statements_in(transition.declarations.moves, transition.configuration.modules)
        self._sources = {
            statement.target: statement.source for statement in (*written, *moved.statements) if not statement.implied
        }
        self._implied = {statement.source[:-1]: statement for statement in moved.statements if statement.implied}

    def options(self, origin: InstanceAddress) -> Iterator[_Option]:
        """Yield each `moved` block that would take one instance to its target, from the instance's own to its
        outermost module's.
        """
        target, present = steps_of(self._transition.pairs[origin]), steps_of(self._moved.addresses[origin])
        implied = self._implied.get(present[:-1])
        # Naming a resource switches its implied move off, so a block can start from either end of that.
        starts = [implied.source, present] if implied and implied.target == present else [present]
        ends = dict.fromkeys([target, self._start_of_chain(target[:-1]) + target[-1:]])
        for (detour, source), end in product(enumerate(starts), ends):
            for shared in range(min(len(source), len(end))):
                if shared and source[-shared] != end[-shared]:
                    break
                yield from self._between(source[: len(source) - shared], end[: len(end) - shared], detour)

    def _start_of_chain(self, target: Steps) -> Steps:
        """Follow existing `moved` blocks backwards from a target to their first `from`, where a new block must lead.

        Terraform does not allow two blocks with the same `to`.
        """
        seen = set()
        while target in self._sources and target not in seen:
            seen.add(target)
            target = self._sources[target]
        return target

    def _between(self, source: Steps, target: Steps, detour: int) -> Iterator[_Option]:
        target = self._start_of_chain(target)
        old, new = address_at(source), address_at(target)
        is_whole = len(source) % 2 == 1
        if STAND_IN in source + target or source in self._transition.configuration or source == target:
            return
        if (old.block.kind is AddressKind.MODULE) != (new.block.kind is AddressKind.MODULE):
            return
        if Move(old, new).is_whole and not is_whole:
            return
        folders = self._transition.folders
        named = [self._implied.get(end if is_whole else end[:-1]) for end in (source, target)]
        switched_off = (
            statement for statement in named if statement and statement.source != source and statement.target != target
        )
        companions = tuple(
            NewBlock(folders[()], statement.move.source, statement.move.target) for statement in switched_off
        )
        yield _Option(NewBlock(folders[()], old, new), companions, (detour, len(source) + len(target), 1))
        for depth in range(1, min(len(old.module), len(new.module)) + 1):
            folder = folders.get(tuple([step.name for step in old.module[:depth]]))
            inner = [address._replace(module=address.module[depth:]) for address in (old, new)]
            # A module's own block serves all its callers, so it cannot name keys that come from one of them.
            if folder and old.module[:depth] == new.module[:depth] and not companions and _suits_any_caller(*inner):
                yield _Option(NewBlock(folder, *inner), (), (detour, len(source) + len(target) - 4 * depth, 0))


def _suits_any_caller(source: InstanceAddress, target: InstanceAddress) -> bool:
    steps = (*target.module, ModuleStep("", target.key))
    return source == source.without_keys and all(step.key in (None, 0) for step in steps)
