import asyncio
import copy
import functools
import sys
import time

import pytest
from lsprotocol import types
from pygls.protocol import default_converter
from pytest_lsp import ClientServerConfig, client_capabilities

from support import write

PATIENCE = 60

_capabilities_of = functools.cache(client_capabilities)


@functools.cache
def _converter():
    """One for all tests, since it compiles code for each type that it meets."""
    converter = default_converter()
    # lsprotocol takes any action that has a `command` for a bare Command.
    converter.register_structure_hook(
        types.Command | types.CodeAction,
        lambda it, _: converter.structure(
            it, types.Command if isinstance(it.get("command"), str) else types.CodeAction
        ),
    )
    return converter


class Editor:
    """A real `tfkeys serve` process, and an editor's side of the conversation."""

    def __init__(self, client, folder):
        self.client, self.folder = client, folder
        self.texts, self.versions, self.published, self.statuses = {}, {}, {}, []
        self.history = []
        self.is_shut_down = False
        self.capabilities = copy.deepcopy(_capabilities_of("visual-studio-code"))
        # Each action then comes with its edit. test_resolving.py has the other way.
        self.capabilities.text_document.code_action.resolve_support = None

    def uri(self, name):
        return (self.folder / name).as_uri()

    async def start(self, fixture="", encoding="utf-16", settings=None, folders=(".",)):
        write(self.folder, fixture)
        self.encoding = encoding
        capabilities = self.capabilities
        capabilities.general.position_encodings = [encoding]
        # The test client neither watches files nor answers for settings, so the server must cope alone.
        capabilities.workspace.did_change_watched_files = None
        capabilities.workspace.configuration = False
        capabilities.workspace.inlay_hint = None
        self.result = await self.client.initialize_session(
            types.InitializeParams(
                capabilities=capabilities,
                initialization_options=settings,
                workspace_folders=[types.WorkspaceFolder(self.uri(name), name) for name in folders] or None,
            )
        )

    def configure(self, settings):
        self.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"tfkeys": settings}))

    async def execute(self, command):
        await self.client.workspace_execute_command_async(
            types.ExecuteCommandParams(command.command, command.arguments)
        )

    async def shut_down(self):
        if not self.is_shut_down:
            self.is_shut_down = True
            await self.client.shutdown_async(None)

    def open(self, name, text=None):
        self.texts[name] = (self.folder / name).read_bytes().decode() if text is None else text
        self.versions[name] = 1
        item = types.TextDocumentItem(self.uri(name), "terraform", 1, self.texts[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, name, text):
        self.texts[name] = text
        self.versions[name] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def replace(self, name, old, new):
        assert old in self.texts[name]
        self.type(name, self.texts[name].replace(old, new))

    def close(self, name):
        del self.versions[name], self.texts[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError
            await asyncio.sleep(0.005)

    async def shows(self, name, *expected):
        """Wait until a file's current version has exactly these (line, code) pairs, hints aside."""

        def shown():
            published = self.published.get(self.uri(name))
            if published is None or published.version != self.versions.get(name):
                return None
            return [it for it in published.diagnostics if it.code != "fragile-input"]

        def found():
            return None if shown() is None else [(it.range.start.line + 1, it.code) for it in shown()]

        try:
            await self.until(lambda: found() == list(expected))
        except TimeoutError:
            assert found() == list(expected)
        return shown()

    def position(self, name, needle, skip=0):
        before = self.texts[name][: self.texts[name].index(needle) + skip]
        return types.Position(before.count("\n"), self._units(before.rpartition("\n")[2]))

    def _units(self, text):
        return len(text.encode()) if self.encoding == "utf-8" else len(text.encode("utf-16-le")) // 2

    def _offset(self, text, position):
        lines = text.split("\n")
        line = lines[position.line]
        column = next(n for n in range(len(line) + 1) if self._units(line[:n]) == position.character)
        return sum(len(it) + 1 for it in lines[: position.line]) + column

    async def hover(self, name, needle, skip=0):
        asked = types.HoverParams(self.document(name), self.position(name, needle, skip))
        found = await self.client.text_document_hover_async(asked)
        return found and found.contents.value

    async def actions(self, name, needle, only=None):
        at = self.position(name, needle)
        asked = types.CodeActionParams(self.document(name), types.Range(at, at), types.CodeActionContext([], only))
        return await self.client.text_document_code_action_async(asked)

    def apply(self, action):
        for change in action.edit.document_changes:
            if isinstance(change, types.CreateFile):
                (self.folder / change.uri.removeprefix(self.uri(".") + "/")).touch(exist_ok=False)
                continue
            name = change.text_document.uri.removeprefix(self.uri(".") + "/")
            assert change.text_document.version == self.versions.get(name)
            if name not in self.texts:
                self.open(name)
            old = text = self.texts[name]
            for edit in reversed(change.edits):
                text = (
                    text[: self._offset(old, edit.range.start)]
                    + edit.new_text
                    + text[self._offset(old, edit.range.end) :]
                )
            self.type(name, text)


@pytest.fixture
async def editor(tmp_path, monkeypatch):
    # Where this is set, as in many containers, each server would compile all of tfkeys again.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    client = await ClientServerConfig([sys.executable, "-m", "tfkeys", "serve"]).start()
    client.protocol._converter = _converter()
    editor = Editor(client, tmp_path)

    def record(parameters):
        editor.published[parameters.uri] = parameters
        editor.history.append(parameters)

    client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = record
    client.feature("tfkeys/status")(lambda status: editor.statuses.append(status))

    @client.feature(types.WORKSPACE_APPLY_EDIT)
    def apply(parameters):
        editor.apply(parameters)
        return types.ApplyWorkspaceEditResult(applied=True)

    yield editor
    await editor.shut_down()
    client.exit(None)
    await client._server.wait()
    await client.stop()
    assert client._server.returncode == 0
    assert not [message for message in client.messages if "internal error" in message.message], client.log_messages
