"""Parses the command line and runs the command. Each command's module is imported only when it runs."""

import argparse
import errno
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import pairwise
from typing import NoReturn

from tfkeys import __version__
from tfkeys.call_stack import with_room_to_recurse
from tfkeys.cli.completeness import CANNOT_RUN
from tfkeys.cli.examples import examples_of
from tfkeys.cli.progress import showing_progress
from tfkeys.cli.terminal import complain
from tfkeys.features.data import InputError, internal_error

# Each has a module of its name, with `add_arguments(parser)` and `run(arguments)`.
_COMMANDS = {
    "check": "report what would fail in a fresh plan",
    "fix": "rewrite what can be rewritten, then check",
    "list": "print the address of every instance",
    "diff": "print what a change would destroy, create and move",
    "eval": "print the value of an expression in every environment",
    "explain": "explain a finding, a value or a rule",
    "inputs": "list the inputs of a module that must be known at plan time",
    "get": "fetch the modules and provider schemas that a check lacks, into your cache",
    "init": "write a first .tfkeys.toml from what the repository shows",
    "serve": "run the language server over stdio",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(prog="tfkeys", description="Find, explain and fix Terraform's for_each and count errors.")
    parser.add_argument("--version", action="version", version=f"tfkeys {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=purpose,
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            epilog=examples_of(name),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        if name in arguments[:1]:
            module = importlib.import_module(f"tfkeys.cli.{name}")
            module.add_arguments(command)
            command.add_argument("--verbose", action="store_true", help="say more, and print a fault's traceback")
            command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command that the arguments name, and return its exit code."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        parsed = _parser(arguments).parse_args(arguments)
        # A server is meant to run for long, and its standard output carries the protocol.
        with nullcontext() if parsed.command == "serve" else showing_progress(parsed.command):
            return int(parsed.run(parsed))
    except InputError as error:
        return _cannot_run(str(error), arguments)


def _cannot_run(cause: str, arguments: Sequence[str]) -> int:
    complain(cause)
    # A workflow uploads the file whatever the exit code, and an empty one would hide the cause behind its own error.
    if "--format=sarif" in arguments or ("--format", "sarif") in pairwise(arguments):
        from tfkeys.cli.check import CheckOutcome
        from tfkeys.cli.formats import sarif

        sarif.render(CheckOutcome([], [], failures=[cause]))
    return CANNOT_RUN


def _stop_writing(cause: str = "") -> int:
    """Discard all further standard output after a write has failed, print `cause` if there is one, and return exit code
    2.

    Otherwise what is left in the buffer would fail again as Python exits.
    """
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if cause:
        complain(cause)
    return CANNOT_RUN


def _report_fault(error: Exception) -> int:
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    status = _cannot_run(f"internal error ({type(error).__name__} at {place})", sys.argv)
    if "--verbose" in sys.argv:
        print(internal_error("", error).traceback, file=sys.stderr)
    return status


def run() -> NoReturn:
    """Run tfkeys as a program, and exit. An unexpected exception or a failed write becomes exit code 2."""
    # Nearly all that a check allocates stays alive, so frequent collections would only slow it.
    gc.set_threshold(3_000_000, 2, 50)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = with_room_to_recurse(main)
        sys.stdout.flush()
    except BrokenPipeError:
        status = _stop_writing()
    except Exception as error:
        # Python would exit with 1, which means "errors found", and print a message that could quote a secret.
        is_disk_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
        status = _stop_writing("cannot write the output: the disk is full") if is_disk_full else _report_fault(error)
    # Otherwise the interpreter would walk the whole model once more on its way out.
    gc.freeze()
    sys.exit(status)
