"""Sends the editor what it did not ask for, such as diagnostics. It passes them from the worker to the event loop."""

import asyncio
from collections.abc import Callable

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from tfkeys.features.data import InternalError
from tfkeys.lsp.diagnostics import diagnostic
from tfkeys.lsp.garbage import collect_early
from tfkeys.lsp.positions import Positions
from tfkeys.lsp.session import Update

_MAX_TOASTS = 3


class LspEditor:
    def __init__(self, server: LanguageServer, positions: Positions, changes: Callable[[], tuple[int, int]]) -> None:
        """Connect to the editor.

        `changes` returns how many changes have arrived, and how many the analysis has taken in.
        """
        self._server = server
        self.positions = positions
        self._changes = changes
        self._loop = asyncio.get_running_loop()
        self._published: dict[str, tuple[object, int | None]] = {}
        self._complaints: set[str] = set()
        self._status: object = None
        self._progress: str | None = None
        self._has_indexed = False
        self._refreshes = 0
        self.after_update: Callable[[], None] = lambda: None

    def update(self, update: Update) -> None:
        self._loop.call_soon_threadsafe(self._send, update, self._changes()[1])

    def log_fault(self, fault: InternalError) -> None:
        """Write an internal error to the editor's log, and show it to the user if it is the first of its kind."""
        entry = types.LogMessageParams(types.MessageType.Error, f"{fault.message}\n{fault.traceback}")
        self._loop.call_soon_threadsafe(self._server.window_log_message, entry)
        self._loop.call_soon_threadsafe(self._show, fault.message)

    def _show(self, message: str) -> None:
        if message in self._complaints:
            return
        self._complaints.add(message)
        self._server.window_log_message(types.LogMessageParams(types.MessageType.Error, message))
        self._server.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"tfkeys: {message}"))

    def _send(self, update: Update, applied: int) -> None:
        # A change has arrived since, and brings an update of its own.
        if applied != self._changes()[0]:
            return
        for path in dict.fromkeys([*reversed(update.versions), *update.squiggles, *self._published]):
            if path in update.unsettled:
                continue
            squiggles, version = update.squiggles.get(path, []), update.versions.get(path)
            state = squiggles, version
            is_refreshed = update.refreshes != self._refreshes and squiggles and version is not None
            if is_refreshed or self._published.get(path, ([], None)) != state:
                diagnostics = [
                    diagnostic(squiggle, self.positions, update.diagnostics_in_hover) for squiggle in squiggles
                ]
                parameters = types.PublishDiagnosticsParams(self.positions.uri(path), diagnostics, version)
                self._server.text_document_publish_diagnostics(parameters)
                self._published[path] = state
            if state == ([], None):
                self._published.pop(path, None)
        self._refreshes = update.refreshes
        for problem in update.problems[:_MAX_TOASTS]:
            self._show(problem)
        self._send_status(update)
        self._send_progress(update)
        self.after_update()
        collect_early()

    def _send_status(self, update: Update) -> None:
        status = {
            "engines": update.engines,
            "roots": update.total,
            "sites": update.coverage.sites,
            "undecided": sum(update.coverage.undecided.values()),
            "modulesNotAnalysed": update.coverage.modules_not_analysed,
            "busy": update.done < update.total,
            "problems": update.problems,
            "notAnalysed": update.not_analysed,
            "environments": update.environments,
            "checkedEnvironments": update.checked_environments,
        }
        if status != self._status:
            self._status = status
            self._server.protocol.notify("tfkeys/status", status)

    async def begin_indexing(self) -> None:
        window = self._server.client_capabilities.window
        if window and window.work_done_progress:
            token, progress = "tfkeys/indexing", self._server.work_done_progress
            await progress.create_async(token)
            progress.begin(token, types.WorkDoneProgressBegin("Checking Terraform roots", percentage=0))
            self._progress = token
            if self._has_indexed:
                self._end_indexing(token)

    def _send_progress(self, update: Update) -> None:
        self._has_indexed |= update.done == update.total
        if self._progress and self._has_indexed:
            self._end_indexing(self._progress)
        elif self._progress:
            message, percentage = f"{update.done} of {update.total}", 100 * update.done // update.total
            report = types.WorkDoneProgressReport(message=message, percentage=percentage)
            self._server.work_done_progress.report(self._progress, report)

    def _end_indexing(self, token: str) -> None:
        self._server.work_done_progress.end(token, types.WorkDoneProgressEnd())
        self._progress = None
