"""Running the user's `terraform` or `tofu` in a scratch root."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from tfkeys.config.module_sources import without_credentials
from tfkeys.engines import TERRAFORM, TOFU, Engine

# They are about the user's roots, and would make the program write there or pick another workspace.
_WITHHELD = ("TF_DATA_DIR", "TF_WORKSPACE", "TF_CLI_ARGS")


class DownloadError(Exception):
    """The message says why, and holds no credentials."""


class Output(NamedTuple):
    succeeded: bool
    text: str
    complaint: str


class Program(NamedTuple):
    path: str
    # Version managers choose a release by the working directory, so it runs in the root that needs it.
    root: str
    engine: Engine

    def run(self, folder: str, *arguments: str) -> Output:
        environment = {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}
        has_chdir = self.engine.version >= (0, 14, 0)
        try:
            done = subprocess.run(
                [self.path, *([f"-chdir={folder}"] if has_chdir else []), *arguments, "-no-color"],
                cwd=self.root if has_chdir else folder,
                # Nobody would see a prompt for a password.
                env=environment | {"GIT_TERMINAL_PROMPT": "0", "CHECKPOINT_DISABLE": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise DownloadError(f"cannot run {self.path}: {error.strerror}") from None
        complaint = without_credentials(_without_scratch_lines(done.stderr)) or f"exit code {done.returncode}"
        return Output(done.returncode == 0, done.stdout, complaint)


def _without_scratch_lines(complaint: str) -> str:
    """On one line. The engine quotes the file that we wrote, which means nothing to the user."""
    complaint = re.sub(r"\s+on main\.tf\.json line 1.*\n +1: .*", ":", complaint)
    return re.sub(r" \((?:from )?main\.tf\.json:1\)", "", " ".join(complaint.split()))


def find_program(root: str, engine: Engine) -> Program:
    """The root's own engine if it is on the PATH, else the other."""
    for name in (engine.product, TOFU if engine.product == TERRAFORM else TERRAFORM):
        # Windows also looks in the working directory, where a repository could have put anything.
        if (path := shutil.which(name)) and os.path.isabs(path):
            return Program(path, root, engine)
    raise DownloadError("neither terraform nor tofu is on the PATH")


@contextmanager
def scratch_root(parent: str, configuration: dict[str, Any]) -> Iterator[str]:
    """A root that only its owner can read. It is beside where its results go, so that they move in one step."""
    try:
        os.makedirs(parent, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent, prefix=".") as scratch:
            os.mkdir(root := os.path.join(scratch, "root"), 0o700)
            with open(os.path.join(root, "main.tf.json"), "w", encoding="utf-8") as file:
                json.dump(configuration, file)
            yield root
    except OSError as error:
        raise DownloadError(f"cannot write in {parent}: {error.strerror}") from None
