"""The `tfkeys inputs` command, which lists the inputs of a module that must be known at plan time."""

from argparse import ArgumentParser, Namespace

from tfkeys.cli.arguments import add_input_flags, open_analysis, options_from
from tfkeys.cli.formats.inputs import document, every_need, likeliest, markdown
from tfkeys.cli.formats.json import dumps
from tfkeys.cli.terminal import complain, inert, show
from tfkeys.features.analysis import Analysis
from tfkeys.features.data import InputError
from tfkeys.features.inputs import changes_of, fix_for_input, module_report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("module", metavar="MODULE", help="the module's folder")
    parser.add_argument("--format", choices=("text", "json", "markdown"), default="text")
    parser.add_argument("--all", action="store_true", help="also list flags, settings, keys, lengths and secrecy")
    parser.add_argument("--fix", metavar="INPUT", help="add an input beside this one that takes unknown values")
    parser.add_argument("--diff", action="store_true", help="with --fix, print the changes and write nothing")
    add_input_flags(parser, of_a_root=False)


def run(arguments: Namespace) -> int:
    """Run `tfkeys inputs`, and return its exit code."""
    if arguments.diff and not arguments.fix:
        raise InputError("--diff needs --fix INPUT")
    analysis = open_analysis([arguments.module], options_from(arguments))
    if arguments.fix:
        return _fix(analysis, arguments.fix.removeprefix("var."), arguments.diff)
    report = module_report(analysis, analysis.folders[0])
    if arguments.format == "json":
        print(dumps(document(report)))
    elif arguments.format == "markdown":
        print(*map(inert, markdown(report.fragility, arguments.all)), sep="\n")
    else:
        show((every_need if arguments.all else likeliest)(report.fragility, report.engine))
    return 0


def _fix(analysis: Analysis, name: str, only_diff: bool) -> int:
    # A report never writes, so it does not pay for importing these.
    from tfkeys.cli.patches import print_patch
    from tfkeys.features.fixing import write

    fix = fix_for_input(analysis, analysis.folders[0], name)
    if not fix.texts:
        complain(f"{name} was not fixed: {fix.reason}")
        return 1
    if only_diff:
        print_patch(changes_of(analysis, fix))
    else:
        write(analysis, changes_of(analysis, fix))
    complain(f"{'would fix' if only_diff else 'fixed'} {name}: {fix.title}. {fix.details}")
    return 0
