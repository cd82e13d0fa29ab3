"""What the worker does when nothing is asked of it: analyse roots, then look at the disk."""

from collections.abc import Sequence

from tfkeys.lsp.polling import Poller
from tfkeys.lsp.session import Session
from tfkeys.lsp.worker import Worker


class Background:
    def __init__(self, session: Session, worker: Worker) -> None:
        self._session = session
        self._worker = worker
        self._poller = Poller()

    def step(self) -> float:
        if self._session.step():
            return 0
        if not self._poller.seconds_left:
            paths, layout = self._poller.look(self._session.workspace)
            if paths or layout:
                self._session.changed_on_disk(paths, layout)
                return 0
        return self._poller.seconds_left

    def notes(self, folder: str, name: str) -> Sequence[str]:
        return ()
