"""What the worker does when nothing is asked of it: analyse roots, compare with HEAD, look at the disk, find hints."""

import time

from tfkeys.lsp.changes import Changes
from tfkeys.lsp.hints import Hints
from tfkeys.lsp.polling import Poller
from tfkeys.lsp.session import Session
from tfkeys.lsp.worker import Worker

_SECONDS_OF_REST = 0.75
# Longer than the gap between two keystrokes.
_SECONDS_BEFORE_COMPARING = 0.25


class Background:
    def __init__(self, session: Session, worker: Worker) -> None:
        self._session = session
        self._worker = worker
        self._poller = Poller()
        self._changed_at = 0.0
        self.hints = Hints(session)
        self._changes = Changes(session)
        session.on_change = self._changed

    def _changed(self, path: str | None) -> None:
        self._changed_at = time.monotonic()
        self.hints.forget(path)
        self._changes.forget()

    def step(self) -> float:
        """Do a little, and give the seconds until there is more to do."""
        if self._session.step():
            return 0
        rested = time.monotonic() - self._changed_at
        if rested < _SECONDS_BEFORE_COMPARING:
            return _SECONDS_BEFORE_COMPARING - rested
        if self._changes.step(may_read_git=rested >= _SECONDS_OF_REST):
            return 0
        if rested < _SECONDS_OF_REST:
            return _SECONDS_OF_REST - rested
        if not self._poller.seconds_left:
            self._changes.look_for_commits()
            paths, layout = self._poller.look(self._session.analysis)
            if paths or layout:
                self._session.changed_on_disk(paths, layout)
                return 0
        self._worker.yields_to_requests = False
        try:
            return 0 if self.hints.step() else self._poller.seconds_left
        finally:
            self._worker.yields_to_requests = True
