"""Runs the user's `terraform` or `tofu` in a temporary root module."""

import json
import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from tfkeys.config.module_sources import without_credentials
from tfkeys.engines import Engine
from tfkeys.programs import ProgramError, run_program

_SECONDS_TO_WAIT = 600
# They are about the user's roots, and would make the program write there or pick another workspace.
_WITHHELD = ("TF_DATA_DIR", "TF_WORKSPACE", "TF_CLI_ARGS")


class DownloadError(Exception):
    """Raised when a module or a schema cannot be downloaded. The message says why, and holds no credentials."""


class Output(NamedTuple):
    succeeded: bool
    text: str
    complaint: str


class Program(NamedTuple):
    path: str
    # Version managers choose a release by the working directory, so it runs in the root that needs it.
    root: str
    engine: Engine
    cancelled: threading.Event

    def run(self, folder: str, *arguments: str) -> Output:
        environment = {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}
        has_chdir = self.engine.version >= (0, 14, 0)
        command = [self.path, *([f"-chdir={folder}"] if has_chdir else []), *arguments, "-no-color"]
        try:
            done = run_program(
                command, self.root if has_chdir else folder, environment, _SECONDS_TO_WAIT, self.cancelled
            )
        except ProgramError as error:
            raise DownloadError(str(error)) from None
        complaint = without_credentials(_without_scratch_lines(done.stderr)) or f"exit code {done.returncode}"
        return Output(done.returncode == 0, done.stdout, complaint)


def _without_scratch_lines(complaint: str) -> str:
    """Put Terraform's error output on one line, without its quotations of the temporary file that tfkeys wrote."""
    complaint = re.sub(r"\s+on main\.tf\.json line 1.*\n +1: .*", ":", complaint)
    return re.sub(r" \((?:from )?main\.tf\.json:1\)", "", " ".join(complaint.split()))


@contextmanager
def scratch_root(parent: str, configuration: dict[str, Any]) -> Iterator[str]:
    """Create a private temporary root module that holds `configuration`, yield its folder, and then delete it.

    It is made inside `parent`, where the results will go, so that they can be moved there in one step.
    """
    try:
        os.makedirs(parent, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent, prefix=".") as scratch:
            os.mkdir(root := os.path.join(scratch, "root"), 0o700)
            with open(os.path.join(root, "main.tf.json"), "w", encoding="utf-8") as file:
                json.dump(configuration, file)
            yield root
    except OSError as error:
        raise DownloadError(f"cannot write in {parent}: {error.strerror}") from None
