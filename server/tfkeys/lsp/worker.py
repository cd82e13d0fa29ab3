"""Runs the one thread that may use the model. It handles changes first, then diagnostics, requests and idle work."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from tfkeys.call_stack import with_room_to_recurse
from tfkeys.features.data import Interrupted

T = TypeVar("T")

_STACK_BYTES = 128 * 2**20


class Outdated(Exception):
    """Raised when the document that a request is about was edited before the answer was ready."""


@dataclass
class _Request:
    question: Callable[[], Any]
    # The key of the changes that make the question pointless.
    subject: Hashable
    is_outdated: bool = False
    # It stays pending while it is answered, so that it can be cancelled then too.
    future: Future[Any] = field(default_factory=Future)


class Worker:
    def __init__(
        self,
        step: Callable[[], float | None],
        on_error: Callable[[Exception], None],
        before_answering: Callable[[], object] = lambda: None,
    ) -> None:
        """Set up the analysis thread.

        `step` does a little background work, and returns the seconds until it has more, or None.
        """
        self._step = step
        self._on_error = on_error
        self._before_answering = before_answering
        self._wake = threading.Condition()
        self._changes: dict[Hashable, Callable[[], object]] = {}
        self._requests: deque[_Request] = deque()
        self._answering: _Request | None = None
        self._is_applying = False
        self._stopped = False
        # Counts changes as they arrive, and as far as the model has taken them in.
        self.received = self.applied = 0
        # Work that cannot resume where it was stopped sets this, so that only a change stops it.
        self.yields_to_requests = True

    def start(self) -> None:
        default = threading.stack_size(_STACK_BYTES)
        threading.Thread(target=with_room_to_recurse, args=[self._run], name="tfkeys-model", daemon=True).start()
        threading.stack_size(default)

    def stop(self) -> None:
        with self._wake:
            self._stopped = True
            self._wake.notify()

    def change(self, key: Hashable, apply: Callable[[], object]) -> None:
        """Queue a change for the analysis thread. It replaces any change with the same key that is still waiting."""
        with self._wake:
            self._changes.pop(key, None)
            self._changes[key] = apply
            self.received += 1
            for request in self._requests:
                request.is_outdated |= request.subject == key
            self._wake.notify()

    async def ask(self, question: Callable[[], T], subject: Hashable = None) -> T:
        """Run `question` on the analysis thread and return its answer.

        A change with the key `subject` makes this raise Outdated. Any other change interrupts the question, which is
        then run again.
        """
        request = _Request(question, subject)
        with self._wake:
            self._requests.append(request)
            self._wake.notify()
        answer: T = await asyncio.wrap_future(request.future)
        return answer

    def heartbeat(self) -> None:
        """Raise Interrupted if the analysis thread has something more urgent to do than its current work."""
        if self._is_applying:
            return
        if self._changes or self._stopped:
            raise Interrupted
        if self._answering.future.cancelled() if self._answering else self._requests and self.yields_to_requests:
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
            # A change that stopped half-way would be lost.
            self._is_applying = True
            for apply in changes.values():
                self._guarded(apply)
            self._is_applying, delay = False, 0
            with suppress(Interrupted):
                if self._requests:
                    self._answer(self._requests[0])
                elif not self._changes:
                    delay = self._guarded(self._step)

    def _guarded(self, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except Interrupted:
            raise
        except Exception as error:
            self._on_error(error)
            return None

    def _answer(self, request: _Request) -> None:
        """Run one request and deliver its answer. If it is interrupted, it stays first in the queue."""
        answer = None
        if not (request.is_outdated or request.future.cancelled()):
            self._answering = request
            try:
                self.heartbeat()
                self._guarded(self._before_answering)
                answer = self._guarded(request.question)
            finally:
                self._answering = None
        with self._wake:
            self._requests.popleft()
        if not request.future.set_running_or_notify_cancel():
            return
        if request.is_outdated:
            request.future.set_exception(Outdated())
        else:
            request.future.set_result(answer)
