"""The `tfkeys get` command, which downloads missing modules and provider schemas into the cache."""

import sys
from argparse import ArgumentParser, Namespace

from tfkeys.cli.arguments import add_input_flags, add_paths, open_analysis, options_from
from tfkeys.cli.terminal import complain, show
from tfkeys.features.get import get_missing
from tfkeys.signals import stop_signals_held


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument("--update", action="store_true", help="fetch again what is in the cache already")
    parser.add_argument("--base", metavar="REV", help="also fetch the modules that this git revision calls")
    add_input_flags(parser)


def run(arguments: Namespace) -> int:
    """Run `tfkeys get`, and return its exit code."""
    recipe = open_analysis(arguments.paths, options_from(arguments)._replace(base=arguments.base)).recipe
    fetched = failed = 0
    with stop_signals_held() as stopped:
        for subject, failure in get_missing(recipe, stopped, arguments.update):
            if not failure:
                show([[("fetched ", "dim"), (subject, "")]])
                sys.stdout.flush()
                fetched += 1
            elif not stopped.is_set():
                complain(f"cannot fetch {subject}: {failure}")
                failed += 1
    show([[(f"{fetched} fetched, {failed} failed" if fetched or failed else "Nothing is missing.", "bold")]])
    return 1 if failed else 0
