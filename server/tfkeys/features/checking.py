"""Helps `tfkeys check` to find mistakes in its own options, and to read and write baselines."""

import os
from collections.abc import Iterator, Sequence

from tfkeys.checks.baseline import beyond_baseline, entry_of, format_baseline, parse_baseline
from tfkeys.checks.model import Finding, Location, Report
from tfkeys.config.addresses import variable_address
from tfkeys.config.settings import SETTINGS_FILE, line_of_key
from tfkeys.config.starter import may_be_deployed_with
from tfkeys.deployments.environments import automatic_var_files, matches_any, names_of, unknown_environment
from tfkeys.deployments.repository.search import VAR_FILE_SUFFIXES
from tfkeys.deployments.settings import settings_for
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.variables import declaration
from tfkeys.features.analysis import Analysis
from tfkeys.files.disk import load
from tfkeys.paths import canonical
from tfkeys.rules import RULES
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.nodes import Broken
from tfkeys.values.types import PRIMITIVES


def failures_of(analysis: Analysis, reports: Sequence[Report]) -> list[str]:
    """Return a message for each thing that stopped the check from running in full, such as an unreadable folder
    or a bad option.
    """
    snapshot = analysis._snapshot
    failures = [failure for report in reports for failure in report.failures]
    failures += [f"cannot list {folder}" for folder in snapshot.asked.unreadable_folders]
    if failures:
        return list(dict.fromkeys(failures))
    if snapshot.options.base is None:
        failures = [fault for fault, _ in unused_environments(snapshot, reports)]
    else:
        # The roots that were not analysed may use any environment.
        failures = list(_unknown_environments(snapshot))
    return list(dict.fromkeys([*failures, *_faulty_assignments(snapshot)]))


def _unknown_environments(snapshot: Snapshot) -> Iterator[str]:
    for pattern in snapshot.options.environments:
        names = [name for root in snapshot.roots for each in snapshot.deployments(root) for name in names_of(each)]
        yield from filter(None, [unknown_environment(pattern, names)])


def unused_environments(snapshot: Snapshot, reports: Sequence[Report]) -> Iterator[tuple[str, Location | None]]:
    """Yield an error message, with its place, for each environment that applies to no root, probably because of
    a typo.
    """
    judged = [deployment for report in reports for deployment in report.deployments]
    used = {(snapshot.root(deployment.root).settings.folder, deployment.entry) for deployment in judged}
    # A unit that is not analysed makes no deployment, but its environment is no mistake.
    units = [unit for unit in snapshot.asked.units.all if unit.environment.name]
    used |= {(settings_for(snapshot.files, unit.folder).folder, unit.environment.name) for unit in units}
    files = {(settings := settings_for(snapshot.files, root)).folder: settings for root in snapshot.roots}.values()
    patterns = snapshot.options.environments
    names = [environment.name for settings in files for environment in settings.environments]
    names += [name for deployment in judged for name in names_of(deployment)]
    yield from ((fault, None) for pattern in patterns if (fault := unknown_environment(pattern, names)))
    for settings in files:
        for name in (
            environment.name for environment in settings.environments if matches_any([environment.name], patterns)
        ):
            if settings.folder in snapshot.folders and (settings.folder, name) not in used:
                fault = f"environment {name} applies to no root: check its var-files and roots"
                yield fault, place_of_setting(snapshot, settings.folder, "environments", name)


def unused_var_files(analysis: Analysis, reports: Sequence[Report]) -> list[str]:
    """Return the var files that a check passed over because the user has not yet said which inputs apply."""
    snapshot = analysis._snapshot
    has_environments = any(deployment.name for report in reports for deployment in report.deployments)
    if has_environments or analysis.base or snapshot.options.inputs:
        return []
    modules, unused = snapshot.asked.module_folders, []
    for path in snapshot.asked.paths(VAR_FILE_SUFFIXES):
        folder, name = os.path.split(path)
        if may_be_deployed_with(name) and not (folder in modules and automatic_var_files([name])):
            unused.append(path)
    return unused


def place_of_setting(snapshot: Snapshot, folder: str, *keys: str) -> Location:
    path = os.path.join(folder, SETTINGS_FILE)
    return Location(path, line_of_key(snapshot.files.lines(path).text, keys))


def _faulty_assignments(snapshot: Snapshot) -> Iterator[str]:
    """Yield an error message for each `--var` that Terraform would reject: an undeclared name, or a value that
    is not HCL.
    """
    for given in snapshot.options.inputs:
        if isinstance(given, str):
            continue
        variable = variable_address(given.name)
        modules = (
            snapshot.plan(deployment).root.module
            for root in snapshot.roots
            for deployment in snapshot.deployments(root)
        )
        module = next((module for module in modules if module.block(variable)), None)
        declared = module and declaration(module, variable)
        if not declared:
            yield f"--var sets {given.name}, which no root declares"
        elif "type" in declared.block.attributes and declared.constraint:
            tree = None if declared.constraint.type.kind in PRIMITIVES else parse_expression(given.value.strip())
            if isinstance(tree, Broken):
                yield f"--var {given.name} is not valid HCL: {tree.message}"


def without_baseline(findings: list[Finding], path: str | None) -> list[Finding]:
    """Return the findings that the baseline file at `path` does not accept. Raise InputError if it cannot be read."""
    if path is None:
        return findings
    return beyond_baseline(findings, load(path, "baseline", parse_baseline), os.path.dirname(canonical(path)))


def write_baseline(findings: Sequence[Finding], path: str) -> int:
    """Write a baseline file that accepts these findings, and return how many it lists. Raises InputError."""
    from tfkeys.files.writing import overwrite

    accepted = [finding for finding in findings if RULES[finding.code].can_baseline]
    overwrite(path, format_baseline(accepted, os.path.dirname(path)))
    return len(accepted)


def fingerprint(finding: Finding) -> str:
    """Return an identifier for a finding, made from its root, address and rule, that does not change when its
    line moves.
    """
    return " ".join(entry_of(finding, os.getcwd()))
