"""Asks the editor to save the files of an edit that spans several, so that not just half of it is on disk.

An editor applies such an edit in buffers that are out of sight. If the user then saves only the file in view, the
warning goes, while Terraform still reads the old `moved.tf`. The protocol has no request to save, so a client that can
save says so in its capabilities. Any other is made to show an edited file, and is told which files to save.
"""

from collections.abc import Collection

from lsprotocol import types

from tfkeys.lsp.commands import Command, CommandContext
from tfkeys.lsp.positions import Positions

_CAPABILITY, _NOTIFICATION = "tfkeysSaveFiles", "tfkeys/saveFiles"


def saving_command(in_view: str, edited: Collection[str], positions: Positions) -> types.Command | None:
    """Return the command that saves the other files that an edit changed, or None if it changed only the file
    in view.
    """
    others = [positions.uri(path) for path in edited if path != in_view]
    return (
        types.Command("Save the edited files", SAVE_EDITED.name, arguments=[positions.uri(in_view), *others])
        if others
        else None
    )


def can_save(client: types.ClientCapabilities) -> bool:
    """Return whether the editor has said that it can save files when the server asks."""
    return isinstance(client.experimental, dict) and client.experimental.get(_CAPABILITY) is True


async def save_edited(context: CommandContext, in_view: str, *others: str) -> None:
    """Ask the editor to save the edited files, given as URIs. If it cannot, tell the user to save them."""
    server, positions = context.server, context.editor.positions
    if can_save(server.client_capabilities):
        server.protocol.notify(_NOTIFICATION, {"uris": [*others, in_view]})
        return
    warn_of_unsaved(context, [path for path in map(positions.path, others) if path])
    window = server.client_capabilities.window
    if window and window.show_document and window.show_document.support:
        await server.window_show_document_async(types.ShowDocumentParams(others[0], take_focus=True))


def warn_of_unsaved(context: CommandContext, paths: Collection[str]) -> None:
    names = ", ".join(map(context.editor.positions.name, paths))
    context.say(f"The edit also changed {names}. Save all files before you plan.", types.MessageType.Warning)


SAVE_EDITED = Command("tfkeys.saveEdited", save_edited)
