"""Analysing every root, on all cores when there are many."""

import os
import sys
import time
from collections.abc import Iterable, Iterator

from tfkeys.workspace.analysis import Report
from tfkeys.workspace.details import with_details
from tfkeys.workspace.disk import shown
from tfkeys.workspace.options import Options
from tfkeys.workspace.workspace import Workspace

_ROOTS_WORTH_A_POOL = 8
_SECONDS_BEFORE_PROGRESS = 1.0

_worker_workspace: Workspace | None = None


def reports_of(workspace: Workspace, details: bool) -> list[Report]:
    roots = workspace.roots
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if len(roots) < _ROOTS_WORTH_A_POOL or cores == 1:
        return list(_with_progress((_report(workspace, root, details) for root in roots), len(roots)))
    from concurrent.futures import ProcessPoolExecutor

    setup = workspace.folders, workspace.options, list(workspace.documents.areas), workspace.documents.buffers
    with ProcessPoolExecutor(min(cores, len(roots) // 4), initializer=_start_worker, initargs=setup) as pool:
        # Neighbours tend to share modules, so a worker takes several at once.
        reports = pool.map(_report_in_worker, roots, [details] * len(roots), chunksize=4)
        return list(_with_progress(reports, len(roots)))


def _start_worker(folders: list[str], options: Options, areas: list[str], buffers: dict[str, str]) -> None:
    global _worker_workspace
    _worker_workspace = Workspace(folders, options, areas)
    for path, text in buffers.items():
        _worker_workspace.set_buffer(path, text)


def _report_in_worker(root: str, details: bool) -> Report:
    assert _worker_workspace is not None
    return _report(_worker_workspace, root, details)


def _report(workspace: Workspace, root: str, details: bool) -> Report:
    try:
        report = workspace.report(root)
        report = with_details(workspace, report) if details else report
    except Exception as error:
        # A fault of ours in one root must not hide what the others have. Its text could quote a secret.
        return Report(root, failures=(f"{shown(root)} was not analysed: internal error ({type(error).__name__})",))
    finally:
        if root != workspace.roots[-1]:
            workspace.tidy()
    return report._replace(findings=tuple(finding._replace(judged=None) for finding in report.findings))


def _with_progress(reports: Iterable[Report], total: int) -> Iterator[Report]:
    started, remaining = time.monotonic(), iter(reports)
    for done, report in enumerate(remaining, 1):
        yield report
        if done < total and sys.stderr.isatty() and time.monotonic() - started > _SECONDS_BEFORE_PROGRESS:
            from rich.console import Console
            from rich.progress import track

            yield from track(remaining, "Checking roots", total, done, console=Console(stderr=True), transient=True)
