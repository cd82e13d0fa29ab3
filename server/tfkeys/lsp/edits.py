"""Turns files' new texts into one undoable edit, which the editor refuses if a document has changed meanwhile."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any

from lsprotocol import converters, types

from tfkeys.features.data import Fix, InputError, Lines, split_lines
from tfkeys.lsp.commands import Command, CommandContext, Offer
from tfkeys.lsp.positions import Positions
from tfkeys.lsp.saving import save_edited, saving_command
from tfkeys.lsp.session import Session

NEEDS_A_NEW_FILE = "The fix needs a new file, which this editor cannot make; run `tfkeys fix`"
# JSON cannot carry a byte that is not UTF-8. An editor that opens such a file as Latin-1 saves this as the same byte.
_STRAY_BYTES_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


def workspace_edit(
    offer: Offer, session: Session, positions: Positions, client: types.ClientCapabilities
) -> types.WorkspaceEdit | None:
    """Turn a quick fix's new file texts into one editor edit.

    Return None if it needs a new file and the editor cannot make one.
    """
    texts = offer.texts
    edits = {path: list(_changed_lines(session.analysis.lines(path), text, positions)) for path, text in texts.items()}
    new = [path for path in texts if path not in session.versions and not session.analysis.exists(path)]
    abilities = client.workspace.workspace_edit if client.workspace else None
    if not (abilities and abilities.document_changes):
        return None if new else types.WorkspaceEdit({positions.uri(path): changes for path, changes in edits.items()})
    if new and types.ResourceOperationKind.Create not in (abilities.resource_operations or ()):
        return None
    identify = types.OptionalVersionedTextDocumentIdentifier
    placeholder = offer.placeholder if abilities.snippet_edit_support else ""
    changes = [
        types.TextDocumentEdit(
            identify(positions.uri(path), session.versions.get(path)),
            [_selecting(placeholder, change) for change in changes],
        )
        for path, changes in edits.items()
    ]
    return types.WorkspaceEdit(document_changes=[*(types.CreateFile(positions.uri(path)) for path in new), *changes])


def _changed_lines(lines: Lines, text: str, positions: Positions) -> Iterator[types.TextEdit]:
    old, new = split_lines(lines.text), split_lines(text)
    starts = list(accumulate(map(len, old), initial=lines.start(0)))
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if change != "equal":
            extent = positions.between(lines, starts[old_start], starts[old_end])
            yield types.TextEdit(extent, "".join(new[new_start:new_end]).translate(_STRAY_BYTES_AS_LATIN_1))


def _selecting(word: str, edit: types.TextEdit) -> types.TextEdit | types.SnippetTextEdit:
    if not word or word not in edit.new_text:
        return edit
    before, _, after = re.sub(r"[$\\]", r"\\\g<0>", edit.new_text).rpartition(word)
    return types.SnippetTextEdit(edit.range, types.StringValue(f"{before}${{1:{word}}}{after}"))


def as_command(title: str, edit: types.WorkspaceEdit, saving: types.Command | None) -> types.Command:
    """Wrap an edit in a command, for editors whose quick fixes can only be commands."""
    return types.Command(title, APPLY_EDIT.name, arguments=[edit, *(saving.arguments or () if saving else ())])


async def _apply(context: CommandContext, edit: Any, *to_save: str) -> None:
    structured = converters.get_converter().structure(edit, types.WorkspaceEdit)
    result = await context.server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(structured))
    if result.applied and to_save:
        await save_edited(context, *to_save)


async def apply_texts(context: CommandContext, in_view: str, make_fix: Callable[[Session], Fix]) -> Fix:
    """Work out a fix on the worker's thread, and have the editor make its edits. Raises InputError."""

    def fix_and_edit(session: Session) -> tuple[Fix, types.WorkspaceEdit | None]:
        fix, client = make_fix(session), context.server.client_capabilities
        return fix, workspace_edit(Offer(fix.title, texts=fix.texts), session, context.editor.positions, client)

    fix, edit = await context.ask(fix_and_edit)
    if edit is None:
        raise InputError(NEEDS_A_NEW_FILE)
    if not (await context.server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, fix.title))).applied:
        raise InputError("the editor did not make the edit; open the quick fixes again")
    if saving := saving_command(in_view, fix.texts, context.editor.positions):
        await save_edited(context, *map(str, saving.arguments or ()))
    return fix


APPLY_EDIT = Command("tfkeys.applyEdit", _apply)
