"""What keeps an editor's check from being complete, each with the place where it can be mended."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.api.analysis import Analysis
from tfkeys.api.checking import unused_environments
from tfkeys.checks.model import Location
from tfkeys.config.deployments import Assignment
from tfkeys.config.module import is_config_file
from tfkeys.config.settings import nearest
from tfkeys.workspace.analysis import Report
from tfkeys.workspace.disk import InputError
from tfkeys.workspace.options import FaultySettings
from tfkeys.workspace.snapshot import Snapshot


class Obstacle(NamedTuple):
    message: str
    # The editor's setting that causes it, or else the line that does, or else the root that it stops.
    setting: str = ""
    location: Location | None = None
    root: str = ""
    # False for a mistake that leaves every error in sight, such as a misspelt rule.
    hides_errors: bool = True


def of_failed_roots(analysis: Analysis, reports: Sequence[Report]) -> Iterator[Obstacle]:
    snapshot = analysis._workspace
    for report in reports:
        location = _fault_in_settings(snapshot, report.root) if report.failures else None
        yield from (Obstacle(failure, location=location, root=report.root) for failure in report.failures)
    yield from (Obstacle(f"cannot list {folder}") for folder in snapshot.discovery.unreadable)


def _fault_in_settings(snapshot: Snapshot, root: str) -> Location | None:
    try:
        snapshot.settings.nearest(root)
    except FaultySettings as error:
        return Location(error.path, error.line)
    return None


def of_idle_settings(
    analysis: Analysis, reports: Sequence[Report], files: Mapping[str, Sequence[str]]
) -> Iterator[Obstacle]:
    """Settings that apply to no root, which would hide errors. `files` gives the paths that each setting names."""
    snapshot = analysis._workspace
    if not reports:
        return
    for setting, paths in files.items():
        for path in paths:
            # A root reports an absolute path itself.
            if not (os.path.isabs(path) or any(os.path.lexists(os.path.join(it.root, path)) for it in reports)):
                advice = "a relative path is looked for in each root; begin with ${workspaceFolder}/ for another"
                yield Obstacle(f"tfkeys.{setting} names {path}, which no root has ({advice})", setting)
    if not any(report.failures for report in reports):
        with suppress(InputError):
            yield from map(Obstacle, unused_environments(snapshot, reports))
            yield from _undeclared_variables(snapshot)


def _undeclared_variables(snapshot: Snapshot) -> Iterator[Obstacle]:
    missing = {given.name for given in snapshot.options.inputs if isinstance(given, Assignment)}
    declared: set[str] = set()
    for root in snapshot.roots:
        if missing <= declared:
            return
        declared |= {address.name for address in snapshot.root(root).definitions.variables}
    for name in sorted(missing - declared):
        yield Obstacle(f"tfkeys.variables sets {name}, which no root declares{nearest(name, declared)}", "variables")


def first_file_of(analysis: Analysis, root: str) -> str | None:
    names = sorted(filter(is_config_file, analysis._workspace.documents.names(root)))
    return os.path.join(root, "main.tf" if "main.tf" in names else names[0]) if names else None
