"""What a quick fix can do besides an edit. To add one, write a `Command` and list it in `registry.py`."""

import asyncio
import threading
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from tfkeys.features.data import Fix, InputError, internal_error
from tfkeys.lsp.editor import LspEditor
from tfkeys.lsp.session import Session
from tfkeys.lsp.worker import Worker

T = TypeVar("T")

NEEDS_TRUST = "It runs a program, so the workspace must be trusted"


class CommandContext(NamedTuple):
    """What an editor command can use. A command runs on the event loop, and reaches the analysis only through this."""

    server: LanguageServer
    editor: LspEditor
    worker: Worker
    session: Session

    async def ask(self, question: Callable[[Session], T], about: str | None = None) -> T:
        """Run `question` on the worker's thread, and return its answer or raise its InputError.

        It may be interrupted and run again, so it must change nothing. An edit to the file that it is `about` ends it
        with Outdated.
        """

        def answer() -> T | InputError:
            try:
                return question(self.session)
            except InputError as error:
                return error

        if isinstance(found := await self.worker.ask(answer, about), InputError):
            raise found
        return found

    def change(self, apply: Callable[[Session], None]) -> None:
        """Run `apply` on the analysis thread to change the session, and then make the editor refresh its quick
        fixes.
        """
        self.worker.change(object(), partial(apply, self.session))
        self.worker.change("refresh", self.session.refresh_actions)

    async def run_with_progress(self, title: str, work: Callable[[threading.Event], T]) -> T:
        """Do slow work on a thread of its own. The user sees its progress, and sets the event by cancelling it."""
        cancelled = threading.Event()
        async with self._progress(title, cancelled.set) as is_shown:
            if not is_shown:
                self.say(title)
            try:
                return await asyncio.to_thread(work, cancelled)
            finally:
                # The request itself may have been cancelled, and the program must not outlive it.
                cancelled.set()

    async def ask_with_progress(self, title: str, question: Callable[[Session], T], about: str) -> T | None:
        """Run `question` as `ask` does, while the editor shows progress. Return None if the user cancels."""
        answer = asyncio.ensure_future(self.ask(question, about))
        try:
            async with self._progress(title, answer.cancel):
                await asyncio.wait([answer])
        finally:
            answer.cancel()
        return None if answer.cancelled() else answer.result()

    @asynccontextmanager
    async def _progress(self, title: str, on_cancel: Callable[[], object]) -> AsyncIterator[bool]:
        """Show a progress indicator in the editor during the `with` block. Yield whether the editor can show one."""
        token, progress = f"tfkeys/{uuid.uuid4()}", self.server.work_done_progress
        window = self.server.client_capabilities.window
        if not (window and window.work_done_progress):
            yield False
            return
        await progress.create_async(token)
        progress.begin(token, types.WorkDoneProgressBegin(title, cancellable=True))
        progress.tokens[token].add_done_callback(lambda _: on_cancel())
        try:
            yield True
        finally:
            progress.end(token, types.WorkDoneProgressEnd())

    async def confirm(self, question: str, consent: str) -> bool:
        """Ask the user a question in the editor, and return whether they pressed the button titled `consent`."""
        agree, cancel = types.MessageActionItem(consent), types.MessageActionItem("Cancel")
        asked = types.ShowMessageRequestParams(types.MessageType.Warning, f"tfkeys: {question}", [agree, cancel])
        return await self.server.window_show_message_request_async(asked) == agree

    def say(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.server.window_show_message(types.ShowMessageParams(kind, f"tfkeys: {message}"))


class Command(NamedTuple):
    name: str
    # Takes a CommandContext, then the arguments. An InputError is shown to the user.
    run: Callable[..., Awaitable[None]]
    # The program that it runs, if any, as the user knows it: "terraform state pull".
    program: str = ""


class Offer(NamedTuple):
    """A quick fix that edits files, runs a command, or does one and then the other."""

    title: str
    command: Command | None = None
    arguments: Sequence[Any] = ()
    # Each file's whole new text.
    texts: Mapping[str, str] = {}
    # Why it cannot be chosen, if it does neither.
    reason: str = ""
    is_preferred: bool = False
    # A word of the new text to leave selected, for the user to type over.
    placeholder: str = ""
    # In place of `texts`: works the fix out, once the user has chosen it. It gives None if it no longer applies.
    verify: Callable[[], Fix | None] | None = None
    # Whether the title names no risk, so that the user must be asked if the verification finds one.
    looks_safe: bool = False

    @property
    def can_be_chosen(self) -> bool:
        return bool(self.texts or self.command or self.verify)


async def execute(command: Command, arguments: Sequence[Any], context: CommandContext, trusted: bool | None) -> None:
    """Run an editor command, and show any error. One that starts a program needs a trusted workspace.

    `trusted` is None in an editor that has no workspace trust, so there the user is asked each time.
    """
    try:
        if command.program and trusted is False:
            raise InputError(f"`{command.program}` runs only in a trusted workspace")
        if not command.program or trusted or await _is_allowed(command, context):
            await command.run(context, *arguments)
    except InputError as error:
        context.say(str(error), types.MessageType.Error)
    except Exception as error:
        context.editor.log_fault(internal_error(f"{command.name} failed", error))


async def _is_allowed(command: Command, context: CommandContext) -> bool:
    return await context.confirm(
        f"run `{command.program}` in this workspace? Do so only if you trust its files.", "Run"
    )
