"""Finds what keeps an editor's check from being complete, and the place where each problem can be mended."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.checks.model import Location, Report
from tfkeys.config.deployments import Assignment, Deployment
from tfkeys.config.module import is_config_file
from tfkeys.config.settings import nearest
from tfkeys.deployments.settings import FaultySettings, settings_for
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.features.analysis import Analysis
from tfkeys.features.checking import place_of_setting, unused_environments
from tfkeys.files.disk import InputError
from tfkeys.paths import is_within


class Obstacle(NamedTuple):
    message: str
    # The editor's setting that causes it, or else the line that does, or else the root that it stops.
    setting: str = ""
    location: Location | None = None
    root: str = ""


def of_failed_roots(analysis: Analysis, reports: Sequence[Report]) -> Iterator[Obstacle]:
    """Yield a problem for each root or folder that could not be analysed."""
    snapshot = analysis._snapshot
    for report in reports:
        location = _fault_in_settings(snapshot, report.root) if report.failures else None
        yield from (Obstacle(failure, location=location, root=report.root) for failure in report.failures)
    yield from (Obstacle(f"cannot list {folder}") for folder in snapshot.asked.unreadable_folders)


def _fault_in_settings(snapshot: Snapshot, root: str) -> Location | None:
    try:
        settings_for(snapshot.files, root)
    except FaultySettings as error:
        return Location(error.path, error.line)
    return None


def of_idle_settings(
    analysis: Analysis, reports: Sequence[Report], files: Mapping[str, Sequence[str]]
) -> Iterator[Obstacle]:
    """Yield a problem for each setting that applies to no root, such as a var file that none has, since it could hide
    errors.

    `files` gives the paths that each setting names.
    """
    snapshot = analysis._snapshot
    if not reports:
        return
    for setting, paths in files.items():
        for path in paths:
            # A root reports an absolute path itself.
            if not (os.path.isabs(path) or any(os.path.lexists(os.path.join(report.root, path)) for report in reports)):
                advice = "a relative path is looked for in each root; begin with ${workspaceFolder}/ for another"
                yield Obstacle(f"tfkeys.{setting} names {path}, which no root has ({advice})", setting)
    if not any(report.failures for report in reports):
        with suppress(InputError):
            yield from (Obstacle(fault, location=place) for fault, place in unused_environments(snapshot, reports))
            given = [assignment.name for assignment in snapshot.options.inputs if isinstance(assignment, Assignment)]
            for _, fault in _undeclared(snapshot, given, snapshot.roots):
                yield Obstacle(f"tfkeys.variables sets {fault}", "variables")
            yield from _undeclared_in_environments(snapshot, reports)


def _undeclared_in_environments(snapshot: Snapshot, reports: Sequence[Report]) -> Iterator[Obstacle]:
    by_entry: dict[tuple[str, str], list[Deployment]] = {}
    for deployment in (
        judged for report in reports for judged in report.deployments if judged.entry and judged.variables
    ):
        by_entry.setdefault((settings_for(snapshot.files, deployment.root).folder, deployment.entry), []).append(
            deployment
        )
    for (folder, entry), deployments in by_entry.items():
        # A file above the workspace may be meant for roots that are out of sight.
        if any(is_within(folder, top) for top in snapshot.folders):
            given = [assignment.name for assignment in deployments[0].variables]
            for name, fault in _undeclared(snapshot, given, [judged.root for judged in deployments]):
                place = place_of_setting(snapshot, folder, "environments", entry, "variables", name)
                yield Obstacle(f"environment {entry} sets {fault}", location=place)


def _undeclared(snapshot: Snapshot, names: Sequence[str], roots: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each of these variable names that none of the roots declares, with the words for a message about it."""
    declared: set[str] = set()
    for root in roots:
        if declared.issuperset(names):
            return
        declared |= {address.name for address in snapshot.root(root).definitions.variables}
    for name in sorted(set(names) - declared):
        yield name, f"{name}, which no root declares{nearest(name, declared)}"


def first_file_of(analysis: Analysis, root: str) -> str | None:
    """Return the file in which to show a problem of a whole root module: `main.tf`, or else the first by name."""
    names = sorted(filter(is_config_file, analysis._snapshot.files.names(root)))
    return os.path.join(root, "main.tf" if "main.tf" in names else names[0]) if names else None
