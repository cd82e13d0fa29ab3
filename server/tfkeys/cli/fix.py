"""`tfkeys fix`."""

import difflib
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping

from tfkeys.api.checking import without_baseline
from tfkeys.api.data import as_saved, counted, shown, split_lines
from tfkeys.api.fixing import all_fixes, require_states, write
from tfkeys.cli.arguments import add_report_flags, open_analysis, options_from
from tfkeys.cli.check import check
from tfkeys.cli.formats.text import place
from tfkeys.cli.running import show_faults
from tfkeys.cli.terminal import complain, inert


def add_arguments(parser: ArgumentParser) -> None:
    add_report_flags(parser)
    parser.add_argument("--unsafe", action="store_true", help="also change addresses, inputs, ordering or secrecy")
    parser.add_argument("--diff", action="store_true", help="print the changes and write nothing")


def run(arguments: Namespace) -> int:
    analysis = open_analysis(arguments.paths, options_from(arguments))
    require_states(analysis)
    made, changes = all_fixes(
        analysis, analysis.roots, arguments.unsafe, lambda found: without_baseline(found, arguments.baseline)
    )
    show_faults(analysis.take_faults(), arguments.verbose)
    if arguments.diff:
        show_diff(changes)
    else:
        write(analysis, changes)
    for finding, fix in made:
        complain(f"{'would fix' if arguments.diff else 'fixed'} {place(finding.blame)}: {fix.title}")
    if made:
        complain(
            f"{counted(len(made), 'finding')} {'would be ' * arguments.diff}fixed in {counted(len(changes), 'file')}"
        )
    elif arguments.unsafe:
        complain("no fix applies; `tfkeys check` gives advice for what is left")
    else:
        complain("no safe fix applies; --unsafe also makes those that change addresses, inputs, ordering or secrecy")
    return check(analysis, arguments, quiet=arguments.diff)


def show_diff(changes: Mapping[str, tuple[str | None, str]]) -> None:
    for path, (before, after) in sorted(changes.items()):
        sys.stdout.writelines(_diff(path, as_saved(path, before or ""), as_saved(path, after)))


def _diff(path: str, old: str, new: str) -> Iterator[str]:
    before, after = split_lines(old), split_lines(new)
    for line in difflib.unified_diff(before, after, f"a/{shown(path)}", f"b/{shown(path)}"):
        content = line.rstrip("\r\n")
        # A patch must be exact; only a terminal needs guarding from what the file holds.
        yield (inert(content) if sys.stdout.isatty() else content) + (
            line[len(content) :] or "\n\\ No newline at end of file\n"
        )
