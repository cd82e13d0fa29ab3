"""Stopping a run leaves no process and no traceback."""

import os
import signal
import subprocess
import sys

import pytest

from cli.samples import FAILS, files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in workers are forked")

# A run on two cores, whose workers announce themselves and never finish.
STUCK = """
import multiprocessing, os, sys, time
from tfkeys import __main__
from tfkeys.cli import running

def report(*_):
    os.write(1, b"working\\n")
    time.sleep(600)

multiprocessing.set_start_method("fork")
os.sched_getaffinity = lambda _: {0, 1}
running._report = report
sys.argv[1:] = ["check"]
__main__.run()
"""


@pytest.mark.parametrize(
    ("send", "number", "status"), [("kill", "SIGTERM", -15), ("kill", "SIGKILL", -9), ("killpg", "SIGINT", 130)]
)
def test_the_workers_end_with_the_run(project, send, number, status):
    project.write(files(**{f"root{n}": FAILS for n in range(8)}))
    run = subprocess.Popen(
        [sys.executable, "-c", STUCK],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        assert [run.stdout.readline() for _ in range(2)] == [b"working\n"] * 2
        getattr(os, send)(run.pid, getattr(signal, number))
        # The pipes close only once every worker has gone.
        assert (run.communicate(timeout=60)[1], run.returncode) == (b"", status)
    except BaseException:
        os.killpg(run.pid, signal.SIGKILL)
        raise


def test_ctrl_c_while_importing_prints_nothing(project):
    script = """
import runpy, sys

def interrupt(event, arguments):
    if event == "import" and arguments[0] == "argparse":
        raise KeyboardInterrupt

sys.addaudithook(interrupt)
runpy.run_module("tfkeys", run_name="__main__")
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (result.returncode, result.stderr) == (130, b"")


def test_a_full_disk_is_no_fault_of_ours(project):
    project.write(FAILS)
    with open("/dev/full", "w") as full:
        result = subprocess.run([sys.executable, "-m", "tfkeys", "check"], stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (2, b"tfkeys: cannot write the output: the disk is full\n")
