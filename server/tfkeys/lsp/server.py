"""Receives the editor's messages, and hands each one to the analysis thread."""

import asyncio
import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from tfkeys import __version__
from tfkeys.features.data import internal_error
from tfkeys.features.values.suppliers import suppliers_at
from tfkeys.lsp.actions import FIX_ALL, REWRITE, Action, Menu
from tfkeys.lsp.background import Background
from tfkeys.lsp.commands import Command, CommandContext, execute
from tfkeys.lsp.completion import TRIGGERS, completion_list
from tfkeys.lsp.editor import LspEditor
from tfkeys.lsp.garbage import set_up_collector
from tfkeys.lsp.hover import Hover
from tfkeys.lsp.inlays import inlay_hints
from tfkeys.lsp.markup import markup_for
from tfkeys.lsp.positions import Positions
from tfkeys.lsp.protocol import Protocol
from tfkeys.lsp.registry import COMMANDS
from tfkeys.lsp.rename import prepare_rename, rename_edit
from tfkeys.lsp.resolving import resolved
from tfkeys.lsp.session import Session
from tfkeys.lsp.settings import EditorSettings, parse_editor_settings
from tfkeys.lsp.worker import Outdated, Worker

T = TypeVar("T")

_WATCHED = (
    "**/*.{tf,tofu,tfvars,hcl,tfstate}",
    "**/*.{tf,tofu,tfvars}.json",
    "**/.terraform/modules/modules.json",
    "**/{.tfkeys.toml,.gitignore,.terraform-version,.opentofu-version,.tool-versions}",
)


class Server(LanguageServer):
    protocol: Protocol
    positions: Positions
    editor: LspEditor
    worker: Worker
    session: Session
    background: Background

    def __init__(self) -> None:
        # Full sync, since pygls counts U+2028 and form feeds as line ends when it applies an edit.
        super().__init__("tfkeys", __version__, types.TextDocumentSyncKind.Full, protocol_cls=Protocol)
        self.section: Any = None
        self.settings = EditorSettings()
        self.folders: list[str] | None = None
        self.was_shut_down = False

    def configure(self, section: Any) -> None:
        # pygls has already decoded the keys of `folders`, and decoding twice would spoil a `#` or a `%20`.
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri or ""]
        folders = [folder for uri in uris if (folder := self.positions.remember_folder(uri))]
        # Messages name files from the working directory, and an editor may start us anywhere.
        # It is set only once, since a problem that changed its wording would be shown again.
        if folders and not self.folders:
            with suppress(OSError):
                os.chdir(folders[0])
        settings = parse_editor_settings(section, folders)
        if (folders, settings) != (self.folders, self.settings):
            self.worker.change("settings", partial(self.session.configure, folders, settings))
        toggled = self.folders is not None and self.settings.inlay_hints != settings.inlay_hints
        self.section, self.settings, self.folders = section, settings, folders
        if toggled:
            self.refresh_inlays(always=True)

    async def pull_settings(self) -> None:
        abilities = self.client_capabilities.workspace
        if abilities and abilities.configuration:
            asked = types.ConfigurationParams([types.ConfigurationItem(section="tfkeys")])
            answers = await self.workspace_configuration_async(asked)
            if answers and answers[0] is not None:
                self.configure(answers[0])

    def refresh_inlays(self, always: bool = False) -> None:
        abilities = self.client_capabilities.workspace
        wanted = always or self.settings.inlay_hints
        if wanted and abilities and abilities.inlay_hint and abilities.inlay_hint.refresh_support:
            self.workspace_inlay_hint_refresh(None)

    def document_changed(self, uri: str, text: str, version: int) -> None:
        if path := self.positions.remember_document(uri):
            self.worker.change(path, partial(self.session.set_document, path, text, version))

    async def ask(self, uri: str, question: Callable[[str], T], outlives_edits: bool = False) -> T | None:
        """Answer a request about a document on the analysis thread.

        An edit to the document cancels it, unless `outlives_edits`.
        """

        def within_limits(path: str) -> T | None:
            answer = self.session.analysis.within_limits(partial(question, path))
            self.session.log_faults()
            return answer

        path = self.positions.path(uri)
        try:
            subject = None if outlives_edits else path
            return await self.worker.ask(partial(within_limits, path), subject) if path else None
        except Outdated:
            raise JsonRpcException("the document has changed", types.LSPErrorCodes.ContentModified.value) from None

    @property
    def context(self) -> CommandContext:
        return CommandContext(self, self.editor, self.worker, self.session)

    def add_command(self, command: Command) -> None:
        # pygls tests a first parameter of any other name with issubclass, which Python 3.10 refuses for Any.
        async def run(ls: Server, *arguments: Any) -> None:
            await execute(command, arguments, ls.context, self.settings.trusted)

        self.command(command.name)(run)


server = Server()
for listed in COMMANDS:
    server.add_command(listed)


@server.feature(types.INITIALIZE)
def initialize(parameters: types.InitializeParams) -> None:
    encoding = server.workspace.position_encoding or "utf-16"
    server.positions = Positions(encoding.value if isinstance(encoding, types.PositionEncodingKind) else encoding)
    worker = server.worker = Worker(
        lambda: server.background.step(),
        lambda error: server.editor.log_fault(internal_error("a request failed", error)),
        lambda: server.session.catch_up(),
    )
    server.editor = LspEditor(server, server.positions, lambda: (worker.received, worker.applied))
    server.editor.after_update = server.refresh_inlays
    server.session = Session(server.editor, worker.heartbeat)
    server.background = Background(server.session, worker)
    server.configure(parameters.initialization_options)


@server.feature(types.INITIALIZED)
async def initialized(parameters: types.InitializedParams) -> None:
    server.worker.start()
    requests = [server.editor.begin_indexing(), server.pull_settings(), _watch_files()]
    # An editor that refuses one of these can still be served.
    await asyncio.gather(*requests, return_exceptions=True)


async def _watch_files() -> None:
    abilities = server.client_capabilities.workspace
    if abilities and abilities.did_change_watched_files and abilities.did_change_watched_files.dynamic_registration:
        options = types.DidChangeWatchedFilesRegistrationOptions(
            [types.FileSystemWatcher(pattern) for pattern in _WATCHED]
        )
        registration = types.Registration("tfkeys/files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        await server.client_register_capability_async(types.RegistrationParams([registration]))


@server.feature(types.SHUTDOWN)
def shutdown(parameters: None) -> None:
    server.was_shut_down = True
    server.worker.stop()


@server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
async def did_change_configuration(parameters: types.DidChangeConfigurationParams) -> None:
    if isinstance(parameters.settings, dict) and "tfkeys" in parameters.settings:
        server.configure(parameters.settings["tfkeys"])
    else:
        await server.pull_settings()


@server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def did_change_folders(parameters: types.DidChangeWorkspaceFoldersParams) -> None:
    server.configure(server.section)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def did_change_files(parameters: types.DidChangeWatchedFilesParams) -> None:
    paths = [path for change in parameters.changes if (path := server.positions.path(change.uri))]
    server.worker.change(object(), partial(server.session.look_at_disk, paths))
    # An editor reports a folder that comes or goes as one change, whatever was in it.
    if any(change.type != types.FileChangeType.Changed for change in parameters.changes):
        server.worker.change("look", server.session.look_at_disk)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(parameters: types.DidOpenTextDocumentParams) -> None:
    document = parameters.text_document
    server.document_changed(document.uri, document.text, document.version)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(parameters: types.DidChangeTextDocumentParams) -> None:
    document = parameters.text_document
    server.document_changed(document.uri, server.workspace.get_text_document(document.uri).source, document.version)
    server.protocol.forget_finished()


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(parameters: types.DidSaveTextDocumentParams) -> None:
    if path := server.positions.path(parameters.text_document.uri):
        server.worker.change(("saved", path), partial(server.session.look_at_disk, [path]))


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(parameters: types.DidCloseTextDocumentParams) -> None:
    if path := server.positions.path(parameters.text_document.uri):
        server.worker.change(path, partial(server.session.close_document, path))


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def on_hover(parameters: types.HoverParams) -> types.Hover | None:
    def answer(path: str) -> types.Hover | None:
        markup = markup_for(server.client_capabilities)
        return Hover(server.session, server.positions, markup, server.background.hints.notes).at(
            path, parameters.position
        )

    return await server.ask(parameters.text_document.uri, answer)


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions([types.CodeActionKind.QuickFix, REWRITE, FIX_ALL], resolve_provider=True),
)
async def on_code_action(parameters: types.CodeActionParams) -> list[Action] | None:
    def answer(path: str) -> list[Action]:
        return Menu(server.session, server.positions, server.client_capabilities).actions(path, parameters)

    return await server.ask(parameters.text_document.uri, answer)


@server.feature(types.CODE_ACTION_RESOLVE)
async def on_resolve(action: types.CodeAction) -> types.CodeAction:
    return await resolved(server.context, action)


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(TRIGGERS))
async def on_completion(parameters: types.CompletionParams) -> types.CompletionList | None:
    def answer(path: str) -> types.CompletionList:
        return completion_list(server.session.analysis, server.positions, path, parameters.position)

    # An editor filters the answer by the letters that were typed meanwhile, and does not ask again.
    return await server.ask(parameters.text_document.uri, answer, outlives_edits=True)


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
async def on_definition(parameters: types.DefinitionParams) -> list[types.Location] | None:
    def answer(path: str) -> list[types.Location]:
        analysis = server.session.analysis
        offset = server.positions.offset(analysis.lines(path), parameters.position)
        return list(map(server.positions.location, suppliers_at(analysis, path, offset)))

    return await server.ask(parameters.text_document.uri, answer)


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
async def on_prepare_rename(parameters: types.PrepareRenameParams) -> types.Range | None:
    path = server.positions.path(parameters.text_document.uri)
    return await prepare_rename(server.context, path, parameters.position) if path else None


@server.feature(types.TEXT_DOCUMENT_RENAME)
async def on_rename(parameters: types.RenameParams) -> types.WorkspaceEdit | None:
    path = server.positions.path(parameters.text_document.uri)
    return await rename_edit(server.context, path, parameters.position, parameters.new_name) if path else None


@server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
async def on_inlay_hint(parameters: types.InlayHintParams) -> list[types.InlayHint] | None:
    def answer(path: str) -> list[types.InlayHint]:
        return inlay_hints(server.session.analysis, server.positions, path, parameters.range)

    return await server.ask(parameters.text_document.uri, answer) if server.settings.inlay_hints else []


def serve() -> int:
    """Run the language server on standard input and output until the editor stops it, and return the exit code."""
    protocol_stream = sys.stdout.buffer
    # Whatever else is printed must not land in the protocol.
    sys.stdout = sys.stderr
    # pygls logs whole messages when a handler fails, and a document may hold secrets.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    # The event loop shares the interpreter with the worker, and should not wait long for its turn.
    sys.setswitchinterval(0.001)
    set_up_collector()
    server.start_io(stdout=protocol_stream)
    return 0 if server.was_shut_down else 1
