"""Arguments and exit codes. Each command's module is imported only when it runs."""

import argparse
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from tfkeys import __version__
from tfkeys.cli.terminal import complain
from tfkeys.workspace.disk import InputError

CANNOT_RUN = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def _add_inputs(parser: argparse.ArgumentParser, of_a_root: bool = True) -> None:
    add = parser.add_argument
    add("--engine", help="terraform-X.Y or tofu-X.Y; by default, the newest that the project's files allow")
    add(
        "--var",
        dest="inputs",
        action="append",
        type=lambda text: ("var", text),
        metavar="NAME=VALUE",
        help="set a root variable",
    )
    add(
        "--var-file",
        dest="inputs",
        action="append",
        type=lambda text: ("file", text),
        metavar="FILE",
        help="read root variables from a file",
    )
    if of_a_root:
        add("--environment", action="append", metavar="NAME", help="judge only this environment of .tfkeys.toml")
        add("--state", action="append", metavar="FILE", help="a state file, or the output of `show -json`")
    else:
        parser.set_defaults(environment=None, state=None)
    add("--provider-schema", action="append", metavar="FILE", help="the output of `providers schema -json`")


def _add_reporting(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", default=["."], metavar="PATH", help="folders to search for root modules (default: .)")
    add("--format", choices=("text", "json", "sarif", "github"), default="text")
    add("--baseline", metavar="FILE", help="leave out the findings that this file lists")
    add(
        "--fail-on",
        choices=("error", "warning", "information", "never"),
        default="error",
        help="the lowest level that gives exit code 1 (default: error)",
    )
    _add_inputs(parser)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="tfkeys", description="Find, explain and fix Terraform's for_each and count errors.")
    parser.add_argument("--version", action="version", version=f"tfkeys {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    check = commands.add_parser("check", help="report what would fail in a fresh plan")
    _add_reporting(check)
    check.add_argument("--write-baseline", metavar="FILE", help="accept today's findings by listing them in a file")

    fix = commands.add_parser("fix", help="rewrite what can be rewritten, then check")
    _add_reporting(fix)
    fix.add_argument("--unsafe", action="store_true", help="also change addresses, inputs, ordering or secrecy")
    fix.add_argument("--diff", action="store_true", help="print the changes and write nothing")

    explain = commands.add_parser("explain", help="explain a finding, a value or a rule")
    explain.add_argument("subject", metavar="FILE:LINE|CODE")
    _add_inputs(explain)

    inputs = commands.add_parser("inputs", help="list the inputs of a module that must be known at plan time")
    inputs.add_argument("module", metavar="MODULE", help="the module's folder")
    inputs.add_argument("--format", choices=("text", "json", "markdown"), default="text")
    _add_inputs(inputs, of_a_root=False)

    serve = commands.add_parser("serve", help="run the language server over stdio")
    serve.add_argument("--stdio", action="store_true", help="accepted because some editors always pass it")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        parsed = _parser().parse_args(arguments)
        return int(importlib.import_module(f"tfkeys.cli.{parsed.command}").run(parsed))
    except InputError as error:
        complain(str(error))
        return CANNOT_RUN


def run() -> NoReturn:
    # Nearly all that a check allocates stays alive, so frequent collections would only slow it.
    gc.set_threshold(50_000, 20, 50)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = main()
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = CANNOT_RUN
    except Exception as error:
        import traceback

        # Python would exit with 1, which means "errors found", and print a message that could quote a secret.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        complain(f"internal error ({type(error).__name__} at {os.path.basename(frame.filename)}:{frame.lineno})")
        status = CANNOT_RUN
    # Otherwise the interpreter would walk the whole model once more on its way out.
    gc.freeze()
    sys.exit(status)
