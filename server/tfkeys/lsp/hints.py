"""`fragile-input` hints. Finding them takes many trial plans, so it is done in small steps while the user rests."""

import os
from collections.abc import Generator, Iterator, Sequence

from tfkeys.features.inputs import FragileInput, fragile_inputs, hints_for, modules_worth_hints
from tfkeys.lsp.session import Session


class Hints:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._found: dict[str, list[FragileInput]] = {}
        self._wanted: list[str] | None = None
        self._job: Generator[None, None, list[FragileInput]] | None = None

    def notes(self, folder: str, name: str) -> Sequence[str]:
        return [fragile.summary for fragile in self._found.get(folder, ()) if fragile.variable == name]

    def forget(self, path: str | None) -> None:
        """Drop the hints that a change to this file may affect. With None, drop them all."""
        analysis, changed = self._session.analysis, path and os.path.dirname(path)
        for folder in list(self._found):
            both_downloaded = path and all(map(analysis.is_downloaded, (path, folder + os.sep)))
            if changed is None or both_downloaded or changed in analysis.folders_called_from(folder):
                del self._found[folder]
                self._session.hints.pop(folder, None)
        self._wanted = self._job = None

    def step(self) -> bool:
        """Do one small piece of the search for hints. Return False if there was nothing to do."""
        analysis = self._session.analysis
        if self._wanted is None:
            self._wanted = [folder for folder in dict.fromkeys(self._folders()) if folder not in self._found]
        if not self._wanted:
            return False
        folder = self._wanted[0]
        # Taken out while it runs, since an interruption ends a generator for good.
        job, self._job = self._job, None
        job = job or fragile_inputs(analysis, folder)
        self._wanted.pop(0)
        try:
            next(job)
        except StopIteration as finished:
            self._found[folder] = finished.value
            self._session.show_hints(folder, list(hints_for(analysis, folder, finished.value)))
        else:
            self._job = job
            self._wanted.insert(0, folder)
        return True

    def _folders(self) -> Iterator[str]:
        for path in reversed(self._session.versions):
            yield from modules_worth_hints(self._session.analysis, path)
