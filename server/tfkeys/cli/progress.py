"""One line on the terminal that shows a slow command to be at work: `tfkeys check: 12 of 40 roots done (5 s)`."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

# The line appears once the command has printed nothing for this long.
_QUIET_SECONDS = 1.5
_SECONDS_BETWEEN_UPDATES = 0.25
_ERASE = "\r\x1b[K"


class _StatusLine:
    def __init__(self) -> None:
        self.status = "working"
        self._last_output = time.monotonic()
        self._shown_on: TextIO | None = None

    def keep_showing(self, command: str, terminal: TextIO, finished: threading.Event) -> None:
        started = time.monotonic()
        while not finished.wait(_SECONDS_BETWEEN_UPDATES):
            if (now := time.monotonic()) - self._last_output > _QUIET_SECONDS:
                self._shown_on = terminal
                terminal.write(f"{_ERASE}tfkeys {command}: {self.status} ({now - started:.0f} s)")
                terminal.flush()

    def make_way(self) -> None:
        """Erase the progress line from the terminal, because the command is about to print."""
        self._last_output = time.monotonic()
        if terminal := self._shown_on:
            self._shown_on = None
            terminal.write(_ERASE)
            terminal.flush()


_LINE = _StatusLine()


class _SharedStream:
    """Wraps standard output or standard error, and erases the progress line before anything is written.

    Output into a pipe ends the progress line for good. A pager such as `less` may now be using the terminal, and
    the command may wait for as long as the user reads.
    """

    def __init__(self, stream: TextIO, stop_drawing: Callable[[], None]) -> None:
        self._stream = stream
        self._stop_drawing = stop_drawing

    def __getattr__(self, name: str) -> Any:
        if name in ("write", "writelines", "buffer") and not self._stream.isatty():
            self._stop_drawing()
        _LINE.make_way()
        return getattr(self._stream, name)


def set_status(status: str) -> None:
    _LINE.status = status


@contextmanager
def showing_progress(command: str) -> Iterator[None]:
    """Show a progress line on the terminal if the `with` block takes long.

    This does nothing unless stderr is a terminal that can erase a line.
    """
    output, terminal, finished = sys.stdout, sys.stderr, threading.Event()
    if not terminal.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    drawer = threading.Thread(target=_LINE.keep_showing, args=(command, terminal, finished), daemon=True)

    def stop_drawing() -> None:
        finished.set()
        drawer.join()

    sys.stdout, sys.stderr = _SharedStream(output, stop_drawing), _SharedStream(terminal, stop_drawing)
    drawer.start()
    try:
        yield
    finally:
        stop_drawing()
        _LINE.make_way()
        sys.stdout, sys.stderr = output, terminal
