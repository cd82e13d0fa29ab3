"""Delays Ctrl-C, SIGTERM and SIGHUP, so that work which must not stop half-way can clean up first."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def stop_signals_held() -> Iterator[threading.Event]:
    """Delay Ctrl-C, SIGTERM and SIGHUP until the `with` block ends.

    Yield an event that is set when one of them arrives.
    """
    received: list[int] = []
    stopped = threading.Event()

    def hold(number: int, _frame: object) -> None:
        received.append(number)
        stopped.set()

    # Only the main thread may set handlers, and a signal that is ignored, as under nohup, stops nothing.
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [number for number in _STOP_SIGNALS if on_main_thread and signal.getsignal(number) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, hold) for number in numbers}
    try:
        yield stopped
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])
