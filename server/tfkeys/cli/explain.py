"""The `tfkeys explain` command, which explains a rule, or the findings and values on one line."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from tfkeys.cli.arguments import add_input_flags, open_analysis, options_from
from tfkeys.cli.formats.text import paragraph
from tfkeys.cli.running import show_faults
from tfkeys.cli.terminal import Line, show
from tfkeys.features.analysis import Analysis
from tfkeys.features.data import (
    RULES,
    Finding,
    InputError,
    canonical,
    combined,
    is_within,
    nearest,
    repository_of,
    rule_page,
)
from tfkeys.features.details import detailed
from tfkeys.features.inspection import inspect
from tfkeys.paths import real_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("subject", metavar="FILE:LINE|CODE")
    add_input_flags(parser)


def run(arguments: Namespace) -> int:
    """Run `tfkeys explain` on a rule's code or on a line of a file, and return its exit code."""
    subject: str = arguments.subject
    if subject in RULES:
        _show_page(rule_page(subject))
        return 0
    name, line = _position(subject)
    path = canonical(name)
    if not os.path.isfile(path):
        raise InputError(f"{name}: no such file")
    # A module is judged by its callers, so look for them in as much as surely belongs to the project.
    here, folder = real_path(os.getcwd()), os.path.dirname(path).partition(f"{os.sep}.terraform{os.sep}")[0]
    top = here if is_within(folder, here) else repository_of(folder) or folder
    analysis = open_analysis([top], options_from(arguments))
    reports = [analysis.report(root) for root in analysis.roots_using(path)]
    if failure := next((failure for report in reports for failure in report.failures), None):
        raise InputError(failure)
    findings = [finding for finding in combined(reports) if (path, line) in (finding.blame[:2], finding.site[:2])]
    for finding in (detailed(analysis, finding) for finding in findings):
        show([*paragraph(finding), *_value(finding), ()])
    show_faults(analysis.take_faults(), arguments.verbose)
    if not findings:
        show([[(f"no finding at {name}:{line}", "")], *_values_on(analysis, path, line)])
    return 0


def _position(subject: str) -> tuple[str, int]:
    match = re.fullmatch(r"(.+?):([1-9]\d{0,8})(?::\d+)?", subject, re.ASCII)
    if match is None:
        raise InputError(
            f"{subject!r} is neither FILE:LINE nor a rule{nearest(subject, RULES) if '.' not in subject else ''}"
        )
    return match[1], int(match[2])


def _show_page(page: str) -> None:
    if not sys.stdout.isatty():
        sys.stdout.write(page)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    Console().print(Markdown(page))


def _value(finding: Finding) -> Iterator[Line]:
    if finding.evaluated:
        first, *rest = f"{finding.evaluated.name} = {finding.evaluated.value}".split("\n")
        yield [("  at plan time: ", "cyan"), (first, "")]
        yield from ([(f"  {line}", "")] for line in rest)


def _values_on(analysis: Analysis, path: str, line: int) -> Iterator[Line]:
    lines = analysis.lines(path)
    text = lines.line(line - 1)
    found = inspect(analysis, path, lines.start(line - 1) + len(text) - len(text.lstrip()))
    if not found:
        return
    for reading in found.readings:
        where = f" in {', '.join(reading.labels)}" if reading.labels else ""
        yield [(f"{found.subject}: {reading.type}{where}", "bold")]
        yield from ([(f"  {part}", "")] for part in reading.text.split("\n"))
