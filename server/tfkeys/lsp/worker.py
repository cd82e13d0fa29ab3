"""The one thread that owns the model. Changes come first, then requests, then analysis."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from tfkeys.planning.memo import Interrupted

T = TypeVar("T")

_STACK_BYTES = 128 * 2**20


class Worker:
    def __init__(self, step: Callable[[], float | None], on_error: Callable[[Exception], None]) -> None:
        """`step` does a little background work, and gives the seconds until it has more; None for never."""
        self._step = step
        self._on_error = on_error
        self._wake = threading.Condition()
        self._changes: dict[Hashable, Callable[[], None]] = {}
        self._requests: deque[tuple[Future[Any], Callable[[], Any]]] = deque()
        self._answering: Future[Any] | None = None
        self._stopped = False
        # Counts changes as they arrive, and as far as the model has taken them in.
        self.received = self.applied = 0
        # Work that cannot resume where it was stopped sets this, so that only a change stops it.
        self.yields_to_requests = True

    def start(self) -> None:
        default = threading.stack_size(_STACK_BYTES)
        threading.Thread(target=self._run, name="tfkeys-model", daemon=True).start()
        threading.stack_size(default)

    def stop(self) -> None:
        with self._wake:
            self._stopped = True
            self._wake.notify()

    def change(self, key: Hashable, apply: Callable[[], None]) -> None:
        """A change replaces one with the same key that is still waiting."""
        with self._wake:
            self._changes.pop(key, None)
            self._changes[key] = apply
            self.received += 1
            self._wake.notify()

    async def ask(self, question: Callable[[], T]) -> T:
        # It stays pending while it is answered, so that it can be cancelled then too.
        future: Future[T] = Future()
        with self._wake:
            self._requests.append((future, question))
            self._wake.notify()
        return await asyncio.wrap_future(future)

    def heartbeat(self) -> None:
        if self._answering:
            if self._answering.cancelled():
                raise Interrupted
        elif self._changes or self._stopped or (self._requests and self.yields_to_requests):
            raise Interrupted

    def _run(self) -> None:
        delay: float | None = 0
        while True:
            with self._wake:
                if delay != 0 and not (self._changes or self._requests or self._stopped):
                    self._wake.wait(delay)
                if self._stopped:
                    return
                changes, self._changes, self.applied = self._changes, {}, self.received
            for apply in changes.values():
                self._guarded(apply)
            delay = 0
            if self._requests and not self._changes:
                self._answer(*self._requests.popleft())
            elif not self._changes:
                with suppress(Interrupted):
                    delay = self._guarded(self._step)

    def _guarded(self, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except Interrupted:
            raise
        except Exception as error:
            self._on_error(error)
            return None

    def _answer(self, future: Future[Any], question: Callable[[], Any]) -> None:
        self._answering, answer = future, None
        with suppress(Interrupted):
            self.heartbeat()
            answer = self._guarded(question)
        self._answering = None
        if future.set_running_or_notify_cancel():
            future.set_result(answer)
