"""Running a whole process, and what it cost."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

TFKEYS = [sys.executable, "-m", "tfkeys"]
CHECK = [*TFKEYS, "check", "--engine", "terraform-1.15"]

# Loopback only, so that no provider can reach a cloud or a metadata address.
_OFFLINE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
_QUIET = {"CHECKPOINT_DISABLE": "1", "AWS_EC2_METADATA_DISABLED": "true", "TF_CLI_CONFIG_FILE": os.devnull}


class Cost(NamedTuple):
    seconds: float
    # The peak of the largest single process.
    megabytes: float
    # In seconds, of the process and of all that it started.
    cpu: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def measure(command: Sequence[str], folder: Path, runs: int, statuses: Sequence[int] = (0, 1)) -> Cost:
    """The median of several runs. An exit status that is not expected means that the work was not done."""
    costs = []
    for _ in range(runs):
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | _QUIET, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            raise SystemExit(f"{' '.join(command)} exited with {process.returncode} in {folder}")
        costs.append(Cost(time.perf_counter() - started, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime))
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def offline(*command: str) -> list[str]:
    return [*_OFFLINE, *command]
