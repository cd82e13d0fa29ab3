"""Noticing changes on disk, for editors that do not report them, and for folders that they leave out."""

import os
import time

from tfkeys.features.analysis import Analysis

# A change to one of these can add or remove whole folders.
LAYOUT_FILES = (".gitignore", ".tfkeys.toml")
_LOCAL_STATE = "terraform.tfstate"
_LEAST_SECONDS = 1.0
# Looking takes at most this share of the time.
_SHARE = 0.02

_Stamp = tuple[int, int, int] | None


class Poller:
    def __init__(self) -> None:
        self._stamps: dict[str, _Stamp] = {}
        self._looked_at = time.time_ns()
        self._due = 0.0

    @property
    def seconds_left(self) -> float:
        return max(self._due - time.monotonic(), 0.0)

    def look(self, analysis: Analysis) -> tuple[list[str], bool]:
        """The files that changed since the last look, and whether any appeared or went."""
        started, now = time.monotonic(), time.time_ns()
        files, folders = analysis.paths_of_interest()
        files |= {os.path.join(folder, name) for folder in folders for name in LAYOUT_FILES}
        files |= {os.path.join(root, _LOCAL_STATE) for root in analysis.roots}
        stamps = {path: _stamp(path) for path in files | folders}
        changed = [path for path, stamp in stamps.items() if self._differs(path, stamp, path in folders)]
        layout = any(path in folders or None in (stamps[path], self._stamps.get(path)) for path in changed)
        self._stamps, self._looked_at = stamps, now
        self._due = started + max(_LEAST_SECONDS, (time.monotonic() - started) / _SHARE)
        return [path for path in changed if path in files], layout

    def _differs(self, path: str, stamp: _Stamp, is_folder: bool) -> bool:
        if path in self._stamps:
            return self._stamps[path] != stamp
        # It was first read after the last look, and may have changed since it was. A file's going shows in its folder.
        return is_folder if stamp is None else stamp[0] >= self._looked_at


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
