"""Requests in a module that many roots call. Each is timed by the server's CPU, which a busy machine leaves alone."""

from collections.abc import Callable, Iterator
from pathlib import Path

from tools.benchmark.client import Client, span_at
from tools.benchmark.editing import Row
from tools.benchmark.generated import roots_of_a_failing_module

_CALLERS = 100
_SITE = 4, 14


def requests(folder: Path) -> Iterator[Row]:
    roots_of_a_failing_module(folder, _CALLERS)
    path, client = folder / "module" / "main.tf", Client(folder)
    asked = {"textDocument": {"uri": path.as_uri()}, "range": span_at(*_SITE)}

    def actions(kind: str) -> dict[str, object]:
        return {**asked, "context": {"diagnostics": [], "only": [kind]}}

    def edit() -> None:
        client.type(path, path.read_text() + "\n" * next(blank_lines))
        client.diagnostics(path)

    def cost(work: Callable[[], object]) -> str:
        before = client.cpu_seconds()
        work()
        return f"{1000 * (client.cpu_seconds() - before):.0f} ms of CPU"

    def on_save() -> None:
        client.request("textDocument/codeAction", actions("source.fixAll"))

    blank_lines = iter(range(100))
    edit()
    client.settle()
    # The first also imports the rewrites.
    yield f"{_CALLERS} callers: the first fix-on-save, with no safe fix", cost(on_save)
    edit()
    yield f"{_CALLERS} callers: fix-on-save right after an edit", cost(on_save)
    client.settle()
    client.send_request("textDocument/codeAction", actions("quickfix"))
    client.wait_for_cpu(0.1)
    yield f"{_CALLERS} callers: an edit's diagnostics during a quick fix", cost(edit)
    client.settle()
    yield (
        f"{_CALLERS} callers: a quick fix",
        cost(lambda: client.request("textDocument/codeAction", actions("quickfix"))),
    )
    client.close()
