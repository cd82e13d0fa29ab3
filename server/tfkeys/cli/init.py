"""The `tfkeys init` command, which writes a first `.tfkeys.toml`."""

import os
from argparse import ArgumentParser, Namespace

from tfkeys.cli.arguments import open_analysis
from tfkeys.cli.terminal import show
from tfkeys.features.data import InputError, Options, shown
from tfkeys.features.starting import write_first_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="FOLDER", help="where to write it (default: .)")


def run(arguments: Namespace) -> int:
    """Run `tfkeys init`, which writes a first settings file, and return its exit code."""
    if not os.path.isdir(arguments.folder):
        raise InputError(f"{arguments.folder}: no such folder")
    path = write_first_settings(open_analysis([arguments.folder], Options()))
    show([[(f"Wrote {shown(path)}. Read it through, then run `tfkeys get` and `tfkeys check`.", "")]])
    return 0
