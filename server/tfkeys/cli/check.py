"""`tfkeys check`."""

import importlib
import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.checks.baseline import beyond_baseline, format_baseline, parse_baseline
from tfkeys.checks.model import Coverage, Finding
from tfkeys.cli.arguments import open_workspace, options_from
from tfkeys.cli.running import reports_of
from tfkeys.cli.terminal import complain
from tfkeys.config.settings import SEVERITIES
from tfkeys.planning.variables import declaration
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.nodes import Broken
from tfkeys.values.types import PRIMITIVES
from tfkeys.workspace.analysis import Report, combined, total_coverage
from tfkeys.workspace.disk import InputError, canonical, load, shown, write_atomically
from tfkeys.workspace.workspace import Workspace


class Outcome(NamedTuple):
    findings: Sequence[Finding]
    reports: Sequence[Report]
    # How many findings the baseline left out.
    accepted: int = 0
    # What kept tfkeys from doing all of its job.
    failures: Sequence[str] = ()

    @property
    def coverage(self) -> Coverage:
        return total_coverage(self.reports)


def run(arguments: Namespace) -> int:
    workspace = open_workspace(arguments.paths, options_from(arguments))
    if arguments.write_baseline:
        return _write_baseline(workspace, canonical(arguments.write_baseline))
    return check(workspace, arguments)


def check(workspace: Workspace, arguments: Namespace, quiet: bool = False) -> int:
    reports = reports_of(workspace, details=not quiet)
    failures = _failures(workspace, reports)
    # A comment may be there for an environment or a root that this run did not judge.
    everything = findings = combined(reports, with_unused_ignores=not (failures or workspace.options.environments))
    try:
        findings = without_baseline(everything, arguments.baseline)
    except InputError as error:
        failures.append(str(error))
    if not quiet and any(report.engine for report in reports):
        renderer = importlib.import_module(f"tfkeys.cli.formats.{arguments.format}")
        renderer.render(Outcome(findings, reports, len(everything) - len(findings), failures))
    for failure in failures:
        complain(failure)
    failing = SEVERITIES[: SEVERITIES.index(arguments.fail_on) + 1] if arguments.fail_on != "never" else ()
    return 2 if failures else int(any(finding.severity in failing for finding in findings))


def without_baseline(findings: list[Finding], path: str | None) -> list[Finding]:
    if path is None:
        return findings
    return beyond_baseline(findings, load(path, "baseline", parse_baseline), os.path.dirname(canonical(path)))


def _failures(workspace: Workspace, reports: Sequence[Report]) -> list[str]:
    failures = [failure for report in reports for failure in report.failures]
    failures += [f"cannot list {folder}" for folder in workspace.discovery.unreadable]
    if not failures:
        # An environment that fits no root is most likely a mistyped path, and must not pass as clean.
        used = {(workspace.settings.nearest(it.root).folder, name) for it in reports for name in it.environments}
        for settings in {it.folder: it for it in map(workspace.settings.nearest, workspace.roots)}.values():
            for name in workspace.options.environments or [it.name for it in settings.environments]:
                if settings.folder in workspace.folders and (settings.folder, name) not in used:
                    failures.append(f"environment {name} applies to no root: check its var-files and roots")
        failures += _faults_of_assignments(workspace)
    return list(dict.fromkeys(failures))


def _faults_of_assignments(workspace: Workspace) -> Iterator[str]:
    """Terraform refuses these. Here they would leave the variable opaque, and the run clean."""
    for given in workspace.options.inputs:
        if isinstance(given, str):
            continue
        modules = (plan.root.module for root in workspace.roots for plan in workspace.root(root).plans.values())
        module = next((module for module in modules if module.block(f"var.{given.name}")), None)
        declared = module and declaration(module, f"var.{given.name}")
        if not declared:
            yield f"--var sets {given.name}, which no root declares"
        elif "type" in declared.block.attributes and declared.constraint:
            tree = None if declared.constraint.type.kind in PRIMITIVES else parse_expression(given.value.strip())
            if isinstance(tree, Broken):
                yield f"--var {given.name} is not valid HCL: {tree.message}"


def _write_baseline(workspace: Workspace, path: str) -> int:
    reports = reports_of(workspace, details=False)
    if failures := _failures(workspace, reports):
        raise InputError(f"the baseline was not written: {failures[0]}")
    findings = [finding for finding in combined(reports) if finding.trace or finding.code == "unused-ignore"]
    write_atomically(path, format_baseline(findings, os.path.dirname(path)))
    complain(f"wrote {len(findings)} finding{'s' * (len(findings) != 1)} to {shown(path)}")
    return 0
