"""The `tfkeys check` command, which reports what would fail in a plan."""

import importlib
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import NamedTuple

from tfkeys.cli.arguments import add_report_flags, open_analysis, options_from
from tfkeys.cli.completeness import exit_code, gaps_among, incomplete_headline
from tfkeys.cli.running import reports_of
from tfkeys.cli.terminal import complain
from tfkeys.features.analysis import Analysis
from tfkeys.features.checking import failures_of, unused_var_files, without_baseline, write_baseline
from tfkeys.features.data import (
    SEVERITIES,
    Coverage,
    Finding,
    InputError,
    Report,
    canonical,
    combined,
    counted,
    shown,
    total_coverage,
)


class CheckOutcome(NamedTuple):
    findings: Sequence[Finding]
    reports: Sequence[Report]
    # How many findings the baseline left out.
    accepted: int = 0
    # What kept tfkeys from doing all of its job.
    failures: Sequence[str] = ()
    verbose: bool = False
    # With a base revision: what it is called, and how many roots there are, reached by the change or not.
    base: str | None = None
    roots: int = 0
    # The var files that no root was judged with, while the user has not said which inputs apply.
    unused_var_files: Sequence[str] = ()

    @property
    def coverage(self) -> Coverage:
        return total_coverage(self.reports)

    @property
    def gaps(self) -> list[Finding]:
        return gaps_among(self.findings)

    @property
    def headline(self) -> str:
        """Return the warning that opens the report if some code was not analysed.

        It is empty if the run is complete.
        """
        return incomplete_headline(self.gaps, self.failures)


def add_arguments(parser: ArgumentParser) -> None:
    add_report_flags(parser)
    parser.add_argument("--base", metavar="REV", help="take a git revision as deployed, and judge the change since")
    parser.add_argument("--write-baseline", metavar="FILE", help="accept today's findings by listing them in a file")


def run(arguments: Namespace) -> int:
    """Run `tfkeys check`, and return its exit code."""
    if arguments.base is not None and arguments.state:
        raise InputError("--base and --state each say what is deployed: give one of them")
    if arguments.base is not None and arguments.write_baseline:
        raise InputError("a baseline lists the findings of every root, so --write-baseline does not take --base")
    analysis = open_analysis(arguments.paths, options_from(arguments)._replace(base=arguments.base))
    # Which roots a change reaches is told by what each has read, so a run with a base must go on recording that.
    if arguments.base is None:
        analysis.stop_following_changes()
    if arguments.write_baseline:
        return _write_baseline(analysis, canonical(arguments.write_baseline), arguments.verbose)
    return check(analysis, arguments)


def check(analysis: Analysis, arguments: Namespace, quiet: bool = False) -> int:
    """Check every root, print the findings unless `quiet`, and return the exit code."""
    reports = reports_of(analysis, details=not quiet, verbose=arguments.verbose)
    failures = failures_of(analysis, reports)
    # A comment may be there for an environment or a root that this run did not judge.
    is_partial = failures or analysis.recipe.options.environments or analysis.base
    everything = findings = combined(reports, with_unused_ignores=not is_partial)
    try:
        findings = without_baseline(everything, arguments.baseline)
    except InputError as error:
        failures.append(str(error))
    if not quiet and (arguments.format == "sarif" or analysis.base or any(report.engine for report in reports)):
        renderer = importlib.import_module(f"tfkeys.cli.formats.{arguments.format}")
        outcome = CheckOutcome(findings, reports, len(everything) - len(findings), failures, arguments.verbose)
        unused = unused_var_files(analysis, reports)
        renderer.render(outcome._replace(base=analysis.base, roots=len(analysis.roots), unused_var_files=unused))
    for failure in failures:
        complain(failure)
    failing = SEVERITIES[: SEVERITIES.index(arguments.fail_on) + 1] if arguments.fail_on != "never" else ()
    has_found = any(finding.severity in failing for finding in findings)
    is_allowed = arguments.allow_incomplete or arguments.fail_on == "never"
    return exit_code(bool(failures), has_found, gaps_among(findings), reports, is_allowed)


def _write_baseline(analysis: Analysis, path: str, verbose: bool) -> int:
    reports = reports_of(analysis, details=False, verbose=verbose)
    if failures := failures_of(analysis, reports):
        raise InputError(f"the baseline was not written: {failures[0]}")
    written = write_baseline(combined(reports), path)
    complain(f"wrote {counted(written, 'finding')} to {shown(path)}")
    return 0
