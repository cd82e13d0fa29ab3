"""Runs the user's own `terraform` or `tofu`. Only `tfkeys get` and pulling a state do that."""

import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

_SECONDS_BETWEEN_LOOKS = 0.1


class ProgramError(Exception):
    """Raised when `terraform` or `tofu` could not be run to its end.

    The message says why, and quotes none of its output.
    """


def find_program(preferred: str) -> str:
    """Find `terraform` or `tofu` on the PATH, trying `preferred` first. Raise ProgramError if neither is there."""
    for name in (preferred, "terraform", "tofu"):
        # Windows also looks in the working directory, where a repository could have put anything.
        if (path := shutil.which(name)) and os.path.dirname(path) not in ("", os.curdir):
            # PATH may have relative entries, and the program runs in another folder.
            return os.path.abspath(path)
    raise ProgramError("neither terraform nor tofu is on the PATH")


def run_program(
    command: Sequence[str], folder: str, environment: Mapping[str, str], seconds: int, cancelled: threading.Event
) -> subprocess.CompletedProcess[str]:
    """Run a command with no input, and capture its output.

    Raise ProgramError if it cannot start, times out or is cancelled.

    However this ends, the program and every process that it started are gone.
    """
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            # Nobody would see a prompt for a password.
            env={**environment, "TF_INPUT": "0", "GIT_TERMINAL_PROMPT": "0", "CHECKPOINT_DISABLE": "1"},
            # In the language server, standard input carries the protocol.
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise ProgramError(f"{command[0]} cannot be run: {error.strerror}") from None
    deadline = time.monotonic() + seconds
    with process:
        try:
            while not cancelled.is_set() and time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    output, complaints = process.communicate(timeout=_SECONDS_BETWEEN_LOOKS)
                    return subprocess.CompletedProcess(command, process.returncode, output, complaints)
            raise ProgramError("it was cancelled" if cancelled.is_set() else f"it did not finish in {seconds} seconds")
        except BaseException:
            _kill_with_children(process)
            raise


def _kill_with_children(process: subprocess.Popen[str]) -> None:
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    else:
        process.kill()
