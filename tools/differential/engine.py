"""Running Terraform or OpenTofu without a network."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

from tfkeys.engines import parse_engine

_SITE_SUMMARIES = ("Invalid for_each", "Invalid count argument", "Invalid dynamic for_each value", "Invalid enabled")


class Failure(NamedTuple):
    file: str
    line: int
    message: str
    column: int

    @property
    def at_site(self) -> bool:
        return self.message.startswith(_SITE_SUMMARIES)


class EngineError(Exception):
    """The engine cannot be used."""


class EngineCrash(EngineError):
    """The engine failed without naming a place."""


class RealEngine:
    def __init__(self, program: str, plugins: Path | None) -> None:
        found = shutil.which(program)
        if found is None or not (shutil.which("unshare") and shutil.which("ip")):
            raise EngineError(f"{program}, unshare and ip must all be installed")
        self._program = os.path.abspath(found)
        self.plugins = plugins
        product, version = self.run(Path.cwd(), "version").stdout.split()[:2]
        self.release = parse_engine(f"{product.lower()}-{version.lstrip('v')}")

    def init(self, root: Path) -> list[str]:
        """The files that keep it from working. Some engines evaluate constant locals this early."""
        options = [f"-plugin-dir={self.plugins.resolve()}"] if self.plugins else []
        done = self.run(root, "init", "-input=false", "-no-color", *options)
        files = re.findall(r"^  on (\S+) line \d+", done.stderr, re.MULTILINE)
        if done.returncode and not files:
            raise (EngineCrash if "CRASH" in done.stderr else EngineError)(done.stderr)
        return files if done.returncode else []

    def validate(self, root: Path) -> list[Failure]:
        done = self.run(root, "validate", "-json")
        return _failures(done, json.loads(done.stdout)["diagnostics"] if done.stdout.startswith("{") else [])

    def plan(self, root: Path, *options: str) -> list[Failure]:
        done = self.run(root, "plan", "-json", "-input=false", "-lock=false", *options)
        messages = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
        return _failures(done, [message["diagnostic"] for message in messages if "diagnostic" in message])

    def run(self, root: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
        # A new network namespace has no way out; providers talk over Unix sockets.
        isolation = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
        environment = {"PATH": os.environ["PATH"], "HOME": str(root), "GOGC": "400"}
        environment |= {"CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": os.devnull}
        # Offline, the google provider retries for minutes. A proxy that refuses the connection fails at once.
        environment["HTTPS_PROXY"] = "http://127.0.0.1:9"
        command = [*isolation, "sh", "-c", 'ip link set lo up && exec "$@"', "-", self._program, *arguments]
        return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True, errors="replace")


def _failures(done: subprocess.CompletedProcess[str], diagnostics: list[Any]) -> list[Failure]:
    failures = [_failure(found) for found in diagnostics if found["severity"] == "error" and "range" in found]
    if done.returncode and (not failures or "CRASH" in done.stderr):
        raise EngineCrash(done.stderr[:2000] or str(diagnostics)[:2000])
    return failures


def _failure(found: Any) -> Failure:
    start = found["range"]["start"]
    return Failure(found["range"]["filename"], start["line"], f"{found['summary']}: {found['detail']}", start["column"])
