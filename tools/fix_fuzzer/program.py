"""Running tfkeys through its command line."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tfkeys.cli import fix, main  # noqa: F401
from tfkeys.syntax.second_opinion import python_hcl2_reads


class Program:
    def __init__(self, command: Sequence[str] | None) -> None:
        """Without a command, each run is a fork of this process, since starting Python would double its cost."""
        self._command = command
        if command is None:
            python_hcl2_reads("")

    def run(self, folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
        if self._command:
            command = [*self._command, *arguments]
            return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:

            def in_child() -> None:
                os.chdir(folder)
                os.environ.clear()
                os.environ.update(environment)
                sys.argv, sys.stdout, sys.stderr = ["tfkeys", *arguments], out, err
                main.run()

            child = multiprocessing.get_context("fork").Process(target=in_child)
            child.start()
            child.join()
            out.seek(0)
            err.seek(0)
            return subprocess.CompletedProcess(arguments, child.exitcode or 0, out.read(), err.read())
