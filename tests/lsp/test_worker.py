import asyncio
import threading
import time

import pytest

from tfkeys.lsp.worker import Outdated, Worker


class Model:
    """A worker, and a question that runs until it is interrupted or let go."""

    def __init__(self):
        self.events = []
        self.started, self.may_finish = threading.Event(), threading.Event()
        self.worker = Worker(lambda: None, self.events.append, lambda: self.events.append("diagnostics"))

    def question(self):
        self.events.append("question")
        self.started.set()
        while not self.may_finish.is_set():
            self.worker.heartbeat()
            time.sleep(0.001)
        return "answer"

    def edit(self):
        self.events.append("edit")
        self.may_finish.set()

    async def asking(self):
        task = asyncio.ensure_future(asyncio.wait_for(self.worker.ask(self.question, "main.tf"), 30))
        await asyncio.to_thread(self.started.wait)
        return task


@pytest.fixture
def model():
    model = Model()
    model.worker.start()
    yield model
    model.may_finish.set()
    model.worker.stop()


async def test_an_edit_to_its_own_document_ends_a_request(model):
    answer = await model.asking()
    model.worker.change("main.tf", model.edit)
    with pytest.raises(Outdated):
        await answer
    assert model.events == ["diagnostics", "question", "edit"]


async def test_any_other_change_goes_first_with_its_diagnostics_and_the_request_is_still_answered(model):
    answer = await model.asking()
    model.worker.change("settings", model.edit)
    assert await answer == "answer"
    assert model.events == ["diagnostics", "question", "edit", "diagnostics", "question"]


async def test_a_cancelled_request_makes_way(model):
    (await model.asking()).cancel()
    assert await asyncio.wait_for(model.worker.ask(lambda: "next"), 30) == "next"


async def test_a_change_is_never_interrupted_by_the_next(model):
    def first():
        model.worker.change("second", lambda: None)
        model.worker.heartbeat()
        model.events.append("applied")

    model.worker.change("first", first)
    await asyncio.wait_for(model.worker.ask(lambda: None), 30)
    assert model.events[0] == "applied"
