"""The least that an editor does, so that the times are the server's and not a client library's."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tools.benchmark.processes import TFKEYS

Message = dict[str, Any]

# As in VS Code and Neovim, a fix is verified only once it is chosen, and the editor confirms and saves an edit itself.
_CAPABILITIES = {
    "textDocument": {
        "codeAction": {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}},
            "dataSupport": True,
            "resolveSupport": {"properties": ["edit", "command"]},
        }
    },
    "workspace": {"workspaceEdit": {"documentChanges": True, "changeAnnotationSupport": {}}},
    "experimental": {"tfkeysSaveFiles": True},
}


class Client:
    def __init__(self, folder: Path) -> None:
        self.started = time.perf_counter()
        self._process = subprocess.Popen([*TFKEYS, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._requests = 0
        self._versions: dict[Path, int] = {}
        self.busy = True
        self.request("initialize", {"capabilities": _CAPABILITIES, "processId": None, "rootUri": folder.as_uri()})
        self._send({"method": "initialized", "params": {}})

    def _send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        assert self._process.stdin
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def wait_for(self, wanted: Callable[[Message], bool]) -> Message:
        stream = self._process.stdout
        assert stream
        while True:
            length = int(stream.readline().partition(b":")[2])
            while stream.readline().strip():
                pass
            message: Message = json.loads(stream.read(length))
            if message.get("method") == "window/showMessage":
                raise SystemExit(f"the server says: {message['params']['message']}")
            if message.get("method") == "tfkeys/status":
                self.busy = message["params"]["busy"]
            if wanted(message):
                return message

    def send_request(self, method: str, parameters: Any) -> None:
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": parameters})

    def request(self, method: str, parameters: Any) -> Any:
        self.send_request(method, parameters)
        return self.wait_for(lambda message: message.get("id") == self._requests and "method" not in message)["result"]

    def type(self, path: Path, text: str) -> None:
        """Open the document, or change it."""
        version = self._versions[path] = self._versions.get(path, 0) + 1
        document = {"uri": path.as_uri(), "version": version}
        if version == 1:
            opened = {**document, "languageId": "terraform", "text": text}
            self._send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})
        else:
            changed = {"textDocument": document, "contentChanges": [{"text": text}]}
            self._send({"method": "textDocument/didChange", "params": changed})

    def diagnostics(self, path: Path) -> list[Message]:
        """Wait for those of the document's latest version."""

        def is_latest(message: Message) -> bool:
            parameters = message.get("params") or {}
            return (parameters.get("uri"), parameters.get("version")) == (path.as_uri(), self._versions[path])

        return list(self.wait_for(is_latest)["params"]["diagnostics"])

    def settle(self) -> None:
        """Wait until every root is analysed."""
        self.request("textDocument/inlayHint", {"textDocument": {"uri": "untitled:none"}, "range": span_at(0, 0)})
        if self.busy:
            self.wait_for(lambda _: not self.busy)

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self._process.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9

    def wait_for_cpu(self, seconds: float) -> None:
        """Until the server has worked that long, or ten seconds have passed."""
        target, deadline = self.cpu_seconds() + seconds, time.monotonic() + 10
        while self.cpu_seconds() < target and time.monotonic() < deadline:
            time.sleep(0.005)

    def megabytes(self, field: str = "VmRSS") -> float:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition(f"{field}:")[2].split()[0]) / 1024

    def close(self) -> None:
        self.request("shutdown", None)
        self._send({"method": "exit"})
        self._process.communicate()


def span_at(line: int, character: int) -> Message:
    position = {"line": line, "character": character}
    return {"start": position, "end": position}
