"""The `tfkeys fix` command, which applies the fixes that pass verification."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from tfkeys.cli.arguments import add_report_flags, open_analysis, options_from
from tfkeys.cli.check import check
from tfkeys.cli.completeness import CANNOT_RUN, gap_sentence, gaps_among, incomplete_headline
from tfkeys.cli.formats.text import place
from tfkeys.cli.patches import print_patch
from tfkeys.cli.running import show_faults
from tfkeys.cli.terminal import complain
from tfkeys.features.analysis import Analysis
from tfkeys.features.checking import without_baseline
from tfkeys.features.data import Finding, Pulled, Who, combined, counted, shown
from tfkeys.features.fixing import all_fixes, write
from tfkeys.features.states import pull_states, require_usable_states, roots_to_pull
from tfkeys.signals import stop_signals_held


def add_arguments(parser: ArgumentParser) -> None:
    add_report_flags(parser)
    parser.add_argument("--unsafe", action="store_true", help="also change addresses, inputs, ordering or secrecy")
    parser.add_argument("--diff", action="store_true", help="print the changes and write nothing")
    parser.add_argument("--pull-state", action="store_true", help="run `terraform state pull` for each deployment")
    parser.add_argument(
        "--not-deployed",
        action="append",
        nargs="?",
        const="",
        metavar="WHO",
        help="nothing is deployed yet in this root or environment or, without WHO, in any whose state tfkeys lacks",
    )


def run(arguments: Namespace) -> int:
    """Run `tfkeys fix`, and return its exit code."""

    def wanted(findings: list[Finding]) -> list[Finding]:
        return without_baseline(findings, arguments.baseline)

    analysis = _open(arguments)
    if arguments.pull_state:
        analysis = _with_pulled_states(analysis, wanted)
    # Without its state, a fix would change keys and write no moved blocks. So stop before any is made.
    require_usable_states(analysis)
    _say_if_incomplete(analysis, with_gaps=arguments.diff)
    made, changes, withheld = all_fixes(analysis, analysis.roots, arguments.unsafe, wanted)
    show_faults(analysis.take_faults(), arguments.verbose)
    if arguments.diff:
        print_patch(changes)
    else:
        write(analysis, changes)
    for finding, fix in made:
        complain(f"{'would fix' if arguments.diff else 'fixed'} {place(finding.blame)}: {fix.title}")
        complain(f"  {fix.details}")
    for line in dict.fromkeys(f"withheld {place(finding.blame)}: {fix.reason}" for finding, fix in withheld):
        complain(line)
    if made:
        complain(
            f"{counted(len(made), 'finding')} {'would be ' * arguments.diff}fixed in {counted(len(changes), 'file')}"
        )
    elif arguments.unsafe:
        complain("no fix applies; `tfkeys check` gives advice for what is left")
    else:
        complain("no safe fix applies; --unsafe also makes those that change addresses, inputs, ordering or secrecy")
    status = check(analysis, arguments, quiet=arguments.diff)
    failures = [pulled.failure for pulled in analysis.recipe.options.states.pulled if pulled.failure]
    for failure in dict.fromkeys(failures):
        complain(failure)
    return CANNOT_RUN if failures else status


def _say_if_incomplete(analysis: Analysis, with_gaps: bool) -> None:
    """Warn on standard error if some code was not analysed.

    With `with_gaps`, also name each part, as no report will follow.
    """
    gaps = gaps_among(combined(map(analysis.report, analysis.roots)))
    if gaps:
        complain(incomplete_headline(gaps))
    for sentence in map(gap_sentence, gaps if with_gaps else ()):
        complain(sentence)


def _open(arguments: Namespace) -> Analysis:
    options = options_from(arguments)
    not_deployed = tuple(Who(text, os.getcwd()) for text in arguments.not_deployed or ())
    options = options._replace(states=options.states._replace(not_deployed=not_deployed))
    # A state that could be one root's or another's withholds their fixes, which is no failure of the run.
    return open_analysis(arguments.paths, options, strict_states=False)


def _with_pulled_states(analysis: Analysis, wanted: Callable[[list[Finding]], list[Finding]]) -> Analysis:
    """Pull the remote states that the fixes need, and return an analysis that uses them.

    A pulled state overrides a bare `--not-deployed`, which then covers only the deployments that no pull can show.
    """
    said = analysis.recipe.options.states
    by_name = said._replace(not_deployed=tuple(who for who in said.not_deployed if who.text))
    findings = wanted(combined(map(analysis.report, analysis.roots)))
    roots = roots_to_pull(analysis.with_states(by_name), findings)
    pulled: list[Pulled] = []
    with stop_signals_held() as stopped:
        for root in roots:
            complain(f"pulling the state of {shown(root.folder)}")
            pulled += pull_states([root], stopped)
    has_failed = any(root.failure for root in pulled)
    return analysis.with_states((by_name if has_failed else said)._replace(pulled=tuple(pulled)))
