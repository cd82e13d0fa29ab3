"""The `moved` block that keeps a renamed resource or call. It has no keys, so it is right for every deployment.

A block that has been committed may have been applied anywhere, so it stays, and Terraform follows the chain. One that
only records a rename since the last commit, and that cannot have been applied, is provisional: renaming again updates
it, and renaming back removes it.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.compare.moves import NewBlock
from tfkeys.config.addresses import Address, InstanceAddress
from tfkeys.config.module import ModuleContents, contents_of, is_config_file
from tfkeys.config.moves import Move, move_in, steps_of
from tfkeys.deployments.states.ledger import deployed, ledger_of
from tfkeys.edit.moved import file_for_moves, with_ending
from tfkeys.files.checkout import differences_from
from tfkeys.files.disk import InputError, Unreadable, read_text
from tfkeys.paths import shown
from tfkeys.refactor.model import Unsafe
from tfkeys.refactor.project import Project
from tfkeys.refactor.rename.symbols import Symbol
from tfkeys.semantics.mentions import MentionKind, mentions_of
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.outline import Block, SourceFile


class MovedHistory(NamedTuple):
    """What the `moved` blocks of a module say about the two names."""

    # Whether the old name is itself the result of a rename since the last commit. No state can have it then.
    is_provisional: bool = False
    # The `from` and `to` of the blocks that have been committed.
    committed: frozenset[tuple[InstanceAddress, InstanceAddress]] = frozenset()

    def follows_the_name(self, block: Block) -> bool:
        """Return whether a rename should also update this `moved` block. Only an uncommitted one is updated."""
        move = move_in(block, ())
        return self.is_provisional and move is not None and (move.source, move.target) not in self.committed


def history_of(project: Project, symbol: Symbol) -> MovedHistory:
    """Return what the `moved` blocks at git's HEAD say about a definition, and whether its present name is
    uncommitted.
    """
    old = InstanceAddress((), symbol.address)
    moves = _moves_in(symbol.scope.module.definitions.moves)
    former = [move.source for move in moves if move.target == old and move.is_whole]
    files = _as_committed(project, symbol.folder) if former else None
    if files is None:
        return MovedHistory()
    contents = contents_of(files)
    committed = _moves_in(contents.moves)
    was_known = _knows(contents, symbol.address)
    # In a folder that was moved or copied since the commit, even a block that is years old looks uncommitted.
    was_renamed = not was_known and all(not name.module and name.block in contents.definitions for name in former)
    return MovedHistory(
        was_renamed and not _may_be_applied(project, symbol),
        frozenset((move.source, move.target) for move in committed),
    )


def _knows(contents: ModuleContents, address: Address) -> bool:
    """Return whether a module declares an address, or names it in a `moved` block."""
    return address in contents.definitions or any(_names(move, address) for move in _moves_in(contents.moves))


def _may_be_applied(project: Project, symbol: Symbol) -> bool:
    """Return whether a state may have something under the symbol's present name.

    tfkeys does not look into a backend by itself. A name may be there as soon as it has been saved to disk.
    """
    ledger, users = ledger_of(project.snapshot), list(project.deployments_using(symbol.folder))
    try:
        states = {user: deployed(project.snapshot, user).state for user in users}
        has_unseen = any(state is None and ledger.keeps_its_state_elsewhere(user) for user, state in states.items())
        if has_unseen and _knows(contents_of(list(_files_with(project, symbol.folder, {}))), symbol.address):
            return True
    except (InputError, Unreadable):
        return True
    return any(symbol.address in steps_of(instance) for state in states.values() for instance in state or ())


def require_no_past(project: Project, symbol: Symbol, new: Address, history: MovedHistory) -> None:
    """Raise Unsafe if a `moved` or `removed` block names the new address, unless the rename only undoes that block."""
    for mention in mentions_of(symbol.scope, new, project):
        is_in_a_caller = os.path.dirname(mention.name.path) != symbol.folder
        if is_in_a_caller and mention.kind is MentionKind.ADDRESS and mention.expr.where.attribute.name == "from":
            raise Unsafe(
                f"A moved or removed block in {shown(mention.name.path)} says that {new} has left this module, so "
                "Terraform would reject that name. Choose another name, or delete the block once every deployment has "
                "applied it."
            )
    definitions, old = symbol.scope.module.definitions, symbol.address
    moves = _moves_in(definitions.moves)
    others = [move for move in moves if not _is(move, new, old)]
    goes_back = len(others) < len(moves)
    if goes_back and history.is_provisional:
        return
    # A committed block can be reversed only if it is no link in a chain.
    in_the_way = [move for move in others if _names(move, new) or (goes_back and _names(move, old))]
    removals = [block for block in definitions.removals if _removes(block, new)]
    for block in (*(move.block for move in in_the_way if move.block), *removals):
        raise Unsafe(
            f"A state may still have something at {new}, as a {block.type} block in "
            f"{os.path.basename(block.anchor.path)} shows. Choose another name, or delete the blocks once every "
            "deployment has applied them."
        )


def with_move(
    project: Project, texts: Mapping[str, str], symbol: Symbol, new: Address, history: MovedHistory
) -> dict[str, str]:
    """Return the renamed files' texts with the `moved` block that the rename needs, and without one that it undoes."""
    old, result = symbol.address, dict(texts)
    for file in project.edited(texts).module_files(symbol.folder):
        for move in reversed(_moves_in(file.body.nested("moved"))):
            if move.block and (_is(move, new, old) or _is(move, new, new)):
                result[file.path] = _without(result.get(file.path, file.text), move.block)
    if history.is_provisional:
        return result
    block = NewBlock(symbol.folder, InstanceAddress((), old), InstanceAddress((), new))
    home = file_for_moves(project.snapshot, symbol.folder, [declaration.path for declaration in symbol.declarations])
    return with_ending(project.snapshot, result, home, str(block))


def _moves_in(blocks: Sequence[Block]) -> list[Move]:
    return [move for block in blocks if (move := move_in(block, ()))]


def _is(move: Move, source: Address, target: Address) -> bool:
    return (move.source, move.target) == (InstanceAddress((), source), InstanceAddress((), target))


def _names(move: Move, address: Address) -> bool:
    return address in (steps_of(move.source)[0], steps_of(move.target)[0])


def _removes(block: Block, address: Address) -> bool:
    written = block.attributes.get("from")
    return written is not None and re.match(rf"{re.escape(str(address))}(?![\w-])", written.text) is not None


def _as_committed(project: Project, folder: str) -> list[SourceFile] | None:
    """Return a module's files as they are at `HEAD`, or None if there is no repository or no commit yet."""
    with suppress(InputError, Unreadable):
        changed = differences_from("HEAD", [folder])[1].texts
        return list(_files_with(project, folder, changed))
    return None


def _files_with(project: Project, folder: str, changed: Mapping[str, str | None]) -> Iterator[SourceFile]:
    """Yield a module's parsed files, with the texts in `changed` and otherwise those on disk, ignoring unsaved
    edits.
    """
    for path in sorted({*changed, *(file.path for file in project.module_files(folder))}):
        if os.path.dirname(path) == folder and is_config_file(os.path.basename(path)):
            text = changed[path] if path in changed else read_text(path)
            yield from [parse_file(path, text)] if text else []


def _without(text: str, block: Block) -> str:
    """Return the text without a block and the blank line that set it apart."""
    _, start, end = block.place.span
    before, after = text[:start], re.sub(r"\A[ \t]*\r?\n", "", text[end:])
    if after.strip():
        return before + re.sub(r"\A\r?\n", "", after)
    return re.sub(r"(\r?\n)\r?\n\Z", r"\1", before)
