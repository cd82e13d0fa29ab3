"""`codeAction/resolve`: verifies the one fix that the user has chosen, with progress and cancelling."""

from lsprotocol import converters, types

from tfkeys.features.data import SAFE, Fix, InputError
from tfkeys.lsp.actions import Menu, resolvable_properties
from tfkeys.lsp.commands import CommandContext, Offer
from tfkeys.lsp.deployments import STATE_SETTINGS
from tfkeys.lsp.edits import NEEDS_A_NEW_FILE, workspace_edit
from tfkeys.lsp.saving import saving_command, warn_of_unsaved
from tfkeys.lsp.session import Session
from tfkeys.lsp.worker import Outdated

_HAS_CHANGED = "The code has changed since the menu was opened. Open it again."


async def resolved(context: CommandContext, action: types.CodeAction) -> types.CodeAction:
    """Verify the code action that the user chose, and return it with its edit.

    If there is no edit, the user is told why, and the action does nothing.
    """
    if not isinstance(action.data, dict):
        return action
    asked = converters.get_converter().structure(action.data["request"], types.CodeActionParams)
    version, positions, client = action.data["version"], context.editor.positions, context.server.client_capabilities
    path = positions.path(asked.text_document.uri) or ""

    def verified(session: Session) -> tuple[Offer, Fix, types.WorkspaceEdit]:
        # An editor cannot refuse an edit to a file that it has not open, so that must be made from the disk's text.
        session.look_at_disk()
        entries = Menu(session, positions, client).entries(path, asked) if session.versions.get(path) == version else []
        offer = next((entry.offer for entry in entries if entry.offer.title == action.title), None)
        if not (offer and offer.verify and (fix := offer.verify())):
            raise InputError(_HAS_CHANGED)
        if not fix.texts:
            raise InputError(f"It needs the state. {STATE_SETTINGS}" if fix.needs_state else fix.reason)
        if (edit := workspace_edit(Offer(fix.title, texts=fix.texts), session, positions, client)) is None:
            raise InputError(NEEDS_A_NEW_FILE)
        return offer, fix, edit

    try:
        answer = await context.ask_with_progress(f"Verifying: {action.title}", verified, about=path)
    except (InputError, Outdated) as refusal:
        reason = str(refusal) or _HAS_CHANGED
        context.say(f'"{action.title}" was not applied. {reason}', types.MessageType.Warning)
        return action
    if answer is None:
        return action
    offer, fix, edit = answer
    if offer.looks_safe and fix.safety != SAFE and not await context.confirm(f"{fix.title}. {fix.details}", "Apply"):
        return action
    action.edit = edit
    if "command" in resolvable_properties(client):
        action.command = saving_command(path, fix.texts, positions)
    elif others := [edited for edited in fix.texts if edited != path]:
        warn_of_unsaved(context, others)
    return action
