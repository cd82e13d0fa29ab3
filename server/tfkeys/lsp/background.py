"""Runs the server's idle work: analysing roots, comparing with HEAD, watching the disk and finding hints."""

import time

from tfkeys.lsp.changes import Changes
from tfkeys.lsp.hints import Hints
from tfkeys.lsp.session import Session
from tfkeys.lsp.worker import Worker

_SECONDS_OF_REST = 0.75
# Longer than the gap between two keystrokes.
_SECONDS_BEFORE_COMPARING = 0.25
# Some editors report no changes on the disk, and others leave folders out. So the server looks for itself, this often
# and for at most this share of the time.
_SECONDS_BETWEEN_LOOKS, _SHARE_FOR_LOOKING = 1.0, 0.02


class Background:
    def __init__(self, session: Session, worker: Worker) -> None:
        self._session = session
        self._worker = worker
        self._look_due_at = 0.0
        self._changed_at = 0.0
        self.hints = Hints(session)
        self._changes = Changes(session)
        session.on_change = self._changed

    def _changed(self, path: str | None) -> None:
        self._changed_at = time.monotonic()
        self.hints.forget(path)
        self._changes.forget()

    def step(self) -> float:
        """Do one small piece of background work, and return the number of seconds until there is more to do."""
        if self._session.step():
            return 0
        rested = time.monotonic() - self._changed_at
        if rested < _SECONDS_BEFORE_COMPARING:
            return _SECONDS_BEFORE_COMPARING - rested
        if self._changes.step(may_read_git=rested >= _SECONDS_OF_REST):
            return 0
        if rested < _SECONDS_OF_REST:
            return _SECONDS_OF_REST - rested
        self._session.tidy()
        if (started := time.monotonic()) >= self._look_due_at:
            self._changes.look_for_commits()
            has_changed = self._session.look_at_disk()
            self._look_due_at = started + max(_SECONDS_BETWEEN_LOOKS, (time.monotonic() - started) / _SHARE_FOR_LOOKING)
            if has_changed:
                return 0
        self._worker.yields_to_requests = False
        try:
            return 0 if self.hints.step() else max(self._look_due_at - time.monotonic(), 0.0)
        finally:
            self._worker.yields_to_requests = True
