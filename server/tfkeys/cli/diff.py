"""The `tfkeys diff` command, which shows what a change would destroy, create and move."""

from argparse import ArgumentParser, Namespace

from tfkeys.cli.arguments import add_input_flags, add_paths, open_analysis, options_from
from tfkeys.cli.completeness import add_allow_incomplete, exit_code
from tfkeys.cli.formats.changes import RENDERERS
from tfkeys.cli.running import show_faults
from tfkeys.cli.terminal import complain
from tfkeys.features.data import InputError
from tfkeys.features.diffing import diff_of, write_moved


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add = parser.add_argument
    add("--base", metavar="REV", help="the git revision to take as deployed (default: HEAD, unless a state is given)")
    add("--write-moved", action="store_true", help="write the moved blocks that keep instances")
    add("--format", choices=RENDERERS, default="text")
    add_allow_incomplete(parser)
    add_input_flags(parser)


def run(arguments: Namespace) -> int:
    """Run `tfkeys diff`, and return its exit code."""
    if arguments.base is not None and arguments.state:
        raise InputError("--base and --state each say what is deployed: give one of them")
    base = None if arguments.state else "HEAD" if arguments.base is None else arguments.base
    options = options_from(arguments)._replace(base=base)
    analysis = open_analysis(arguments.paths, options)
    diff, written = diff_of(analysis), None
    failures = list(diff.failures)
    if arguments.write_moved and failures:
        failures.append("no moved blocks were written, since they could not be tried on every deployment")
    elif arguments.write_moved and (written := diff.blocks):
        write_moved(analysis, written)
        analysis = open_analysis(arguments.paths, options)
        diff = diff_of(analysis)
    RENDERERS[arguments.format](diff, written or (), arguments.verbose)
    show_faults(analysis.take_faults(), arguments.verbose, already_said=failures)
    for failure in failures:
        complain(failure)
    return exit_code(bool(failures), bool(diff.blocks), diff.gaps, diff.reports, arguments.allow_incomplete)
