"""Writes the remarks that a reader of `tfkeys diff` needs besides the list of changes."""

from collections.abc import Iterator

from tfkeys.checks.model import Location, Texts, locate
from tfkeys.checks.refusals import refused_losses
from tfkeys.compare.destinations import notes_on_destinations
from tfkeys.compare.instances import InstanceChanges
from tfkeys.compare.moves import MoveObstacle, Transition
from tfkeys.compare.report import Note
from tfkeys.config.addresses import InstanceAddress
from tfkeys.config.moves import Move, address_at, steps_of
from tfkeys.config.settings import nearest
from tfkeys.evaluation.moves import declarations_of
from tfkeys.validation.errors import site_errors
from tfkeys.wording import counted


def notes_on(changes: InstanceChanges, transition: Transition, texts: Texts) -> Iterator[Note]:
    """Yield the remarks that go with a diff, such as a `for_each` that fails or a `moved` block that is wrong."""
    yield from _failing_sites(changes, texts)
    yield from (Note("fails", finding.message, finding.blame) for finding in refused_losses(changes.plan, texts))
    yield from notes_on_destinations(changes, texts)
    yield from _faulty_moves(changes, transition, texts)
    yield from _shifted_lists(changes, transition)
    if undecided := changes.undecided:
        message = f"{_some(undecided)} could not be compared with the state in full, since tfkeys lacks some values"
        yield Note("not-compared", message)
    yield from _deferred_reads(changes, texts)
    if changes.imported:
        yield Note("import", f"{_some(changes.imported)} would be imported")


def _some(addresses: list[InstanceAddress]) -> str:
    return f"{addresses[0]} and {counted(len(addresses) - 1, 'other')}" if len(addresses) > 1 else str(addresses[0])


def _deferred_reads(changes: InstanceChanges, texts: Texts) -> Iterator[Note]:
    readers: dict[tuple[str, Location | None], list[InstanceAddress]] = {}
    for address, cause in changes.only_read_again.items():
        readers.setdefault((cause.message, cause.place and locate(texts, cause.place.span)), []).append(address)
    for (wait, location), addresses in readers.items():
        yield Note("deferred-read", f"{wait}. A plan may therefore show an update of {_some(addresses)}", location)


def _failing_sites(changes: InstanceChanges, texts: Texts) -> Iterator[Note]:
    failing = {error.block: error for error in site_errors(changes.plan) if error.conditional_on is None}
    for block, error in failing.items():
        message = f"the {error.attribute.name} of {block} fails, so this change does not plan; see `tfkeys check`"
        yield Note("fails", message, locate(texts, error.place.span))


def _faulty_moves(changes: InstanceChanges, transition: Transition, texts: Texts) -> Iterator[Note]:
    def where(move: Move) -> Location | None:
        return locate(texts, move.block.header_place.span) if move.block else None

    moved, moves = transition.as_written, transition.declarations.moves
    refused = transition.refused(moves) | dict.fromkeys(moved.cycle, MoveObstacle.CYCLE)
    for move, obstacle in refused.items():
        message = f"the `moved` block from {move.source} makes the plan fail, because {obstacle.value}"
        yield Note("refused-move", message, where(move))
    for move in moved.blocked:
        yield Note("refused-move", f"{move.source} does not move, because {MoveObstacle.TAKEN.value}", where(move))
    # A module's block has done its job if it moves something for any one of the module's callers.
    working = {move.block for move in set(moves) - set(moved.unmatched)}
    for move in {
        unmatched.block: unmatched
        for unmatched in moved.unmatched
        if unmatched.block not in working and unmatched not in refused
    }.values():
        if _is_suspect(move, changes, transition, texts):
            source = move.from_root[0]
            gone = [address for address in changes.gone.values() if source.block.type in ("", address.block.type)]
            hint = nearest(str(source), list(map(str, gone)))
            yield Note(
                "unmatched-move",
                f"nothing is deployed at {move.source}, so its `moved` block does nothing{hint}",
                where(move),
            )


def _is_suspect(move: Move, changes: InstanceChanges, transition: Transition, texts: Texts) -> bool:
    """Return whether a `moved` block that matches no deployed instance is probably a mistake.

    An old block that has already been applied matches nothing either, and people keep those.
    """
    if move.block is None or texts.is_downloaded(move.block.header_place.span.path):
        return False
    source = steps_of(move.from_root[0].without_keys)[:-1]
    unlisted = [*changes.not_compared, *(other.without_keys for other in transition.deployed if other.has_stand_in)]
    if any(all(one == other for one, other in zip(source, steps_of(address), strict=False)) for address in unlisted):
        return False
    if changes.base:
        return all(earlier[:3] != move[:3] for earlier in declarations_of(changes.base.plan).moves)
    # A state does not say which blocks are new. One whose target is about to be created has not been applied.
    targets = [statement.target for statement in transition.as_written.statements if statement.move == move]
    return any(steps_of(address)[: len(target)] == target for target in targets for address in changes.new)


def _shifted_lists(changes: InstanceChanges, transition: Transition) -> Iterator[Note]:
    shifted: dict[InstanceAddress, set[int]] = {}
    for origin, target in transition.pairs.items():
        old, new = steps_of(transition.as_written.addresses[origin]), steps_of(target)
        differing = [at for at, (was, now) in enumerate(zip(old, new, strict=False)) if was != now]
        if (
            len(old) == len(new)
            and len(differing) == 1
            and all(isinstance(keys[differing[0]], int) for keys in (old, new))
        ):
            shifted.setdefault(address_at(old[: differing[0]]), set()).add(old[differing[0]])
    for block, positions in shifted.items():
        message = (
            f"the list that the count of {block} uses has shifted, which gives {counted(len(positions), 'element')} "
            "another index. First convert the block to for_each, in a separate change"
        )
        yield Note("shifted-list", message, changes.location(block))
