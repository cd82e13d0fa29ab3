"""Answers the editor's rename requests: first with the range of the name, then with an edit or the reason for none."""

from collections.abc import Callable
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tfkeys.features.data import InputError
from tfkeys.features.renaming import Rename, renamable_name, rename
from tfkeys.lsp.commands import CommandContext, Offer
from tfkeys.lsp.edits import NEEDS_A_NEW_FILE, workspace_edit
from tfkeys.lsp.saving import can_save, warn_of_unsaved
from tfkeys.lsp.session import Session
from tfkeys.lsp.worker import Outdated

T = TypeVar("T")

_CONFIRMATION = "tfkeys.rename"


async def prepare_rename(context: CommandContext, path: str, position: types.Position) -> types.Range | None:
    """Return the range of the name to rename, or answer the request with an error that says why it cannot be."""
    positions = context.editor.positions

    def extent(session: Session) -> types.Range:
        lines = session.analysis.lines(path)
        return positions.between(lines, *renamable_name(session.analysis, path, positions.offset(lines, position)))

    return await _answered(context, path, extent)


async def rename_edit(
    context: CommandContext, path: str, position: types.Position, name: str
) -> types.WorkspaceEdit | None:
    """Return the verified edit for a rename, or answer the request with an error that says why it is refused."""
    positions, client = context.editor.positions, context.server.client_capabilities

    def verified(session: Session) -> tuple[Rename, types.WorkspaceEdit]:
        # An editor cannot refuse an edit to a file that it has not open, so that must be made from the disk's text.
        session.look_at_disk()
        found = rename(session.analysis, path, positions.offset(session.analysis.lines(path), position), name)
        if (edit := workspace_edit(Offer(found.title, texts=found.texts), session, positions, client)) is None:
            raise InputError(NEEDS_A_NEW_FILE)
        return found, edit

    if (answer := await _answered(context, path, verified)) is None:
        return None
    found, edit = answer
    abilities = client.workspace.workspace_edit if client.workspace else None
    if found.warning and abilities and abilities.change_annotation_support and edit.document_changes:
        edit = _needing_confirmation(edit, found)
    elif found.warning:
        if not await context.confirm(found.warning, "Rename"):
            return None
        # The user may have taken long enough to change a file.
        _, edit = await _answered(context, path, verified)
    if not can_save(client) and (others := [edited for edited in found.texts if edited != path]):
        warn_of_unsaved(context, others)
    return edit


async def _answered(context: CommandContext, path: str, question: Callable[[Session], T]) -> T:
    """Run `question` on the worker, and turn a refusal into a protocol error, which the editor shows beside the
    name.
    """
    try:
        return await context.ask(question, about=path)
    except InputError as refusal:
        raise JsonRpcException(str(refusal), types.LSPErrorCodes.RequestFailed.value) from None
    except Outdated:
        raise JsonRpcException("the document has changed", types.LSPErrorCodes.ContentModified.value) from None


def _needing_confirmation(edit: types.WorkspaceEdit, found: Rename) -> types.WorkspaceEdit:
    for change in edit.document_changes or ():
        if isinstance(change, types.TextDocumentEdit):
            plain = [part for part in change.edits if isinstance(part, types.TextEdit)]
            change.edits = [types.AnnotatedTextEdit(_CONFIRMATION, part.range, part.new_text) for part in plain]
    edit.change_annotations = {_CONFIRMATION: types.ChangeAnnotation(found.title, True, found.warning)}
    return edit
