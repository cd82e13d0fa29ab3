"""Analysing every root, on all cores when there are many."""

import os
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from tfkeys.call_stack import with_room_to_recurse
from tfkeys.cli.terminal import complain
from tfkeys.features.analysis import Analysis, Recipe
from tfkeys.features.data import InternalError, Report
from tfkeys.features.details import with_details

_ROOTS_WORTH_A_POOL = 8
# Windows refuses a larger pool.
_MAX_WORKERS = 61
_SECONDS_BEFORE_PROGRESS = 1.0

_Result = tuple[Report, list[InternalError]]

_worker_analysis: Analysis | None = None


def reports_of(analysis: Analysis, details: bool, verbose: bool) -> list[Report]:
    """Prints the internal errors that it meets."""
    reports = []
    for report, faults in _with_progress(_analysed(analysis, details), len(analysis.judged_roots)):
        reports.append(report)
        show_faults(faults, verbose, already_said=report.failures)
    return reports


def show_faults(faults: Iterable[InternalError], verbose: bool, already_said: Collection[str] = ()) -> None:
    for fault in dict.fromkeys(faults):
        if verbose:
            print(fault.traceback, file=sys.stderr)
        if fault.message not in already_said:
            complain(fault.message if verbose else f"{fault.message}; --verbose prints the traceback")


def _analysed(analysis: Analysis, details: bool) -> Iterator[_Result]:
    roots = analysis.judged_roots
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if len(roots) < _ROOTS_WORTH_A_POOL or cores == 1:
        yield from (_report(analysis, root, details, is_first=root == roots[0]) for root in roots)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import active_children

    workers = min(cores, len(roots) // 4, _MAX_WORKERS)
    with ProcessPoolExecutor(workers, None, _start_worker, (analysis.recipe,)) as pool:
        try:
            # Neighbours tend to share modules, so a worker takes several at once.
            yield from pool.map(_report_in_worker, roots, [details] * len(roots), chunksize=4)
        except KeyboardInterrupt:
            # Leaving the pool would wait for the roots that are under way.
            for worker in active_children():
                worker.kill()
            raise


def _start_worker(recipe: Recipe) -> None:
    import signal
    import threading

    global _worker_analysis
    # Ctrl-C reaches every process of the terminal, and the parent answers for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _worker_analysis = Analysis(recipe)
    if recipe.options.base is None:
        _worker_analysis.stop_following_changes()


def _end_with_parent() -> None:
    """However it ends. A pool's workers would otherwise wait for more work for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _report_in_worker(root: str, details: bool) -> _Result:
    assert _worker_analysis is not None
    return with_room_to_recurse(partial(_report, _worker_analysis, root, details))


def _report(analysis: Analysis, root: str, details: bool, is_first: bool = False) -> _Result:
    if not is_first:
        analysis.free_memory()
    report = with_details(analysis, analysis.report(root)) if details else analysis.report(root)
    return report, analysis.take_faults()


def _with_progress(reports: Iterable[_Result], total: int) -> Iterator[_Result]:
    started, remaining = time.monotonic(), iter(reports)
    for done, report in enumerate(remaining, 1):
        yield report
        if done < total and sys.stderr.isatty() and time.monotonic() - started > _SECONDS_BEFORE_PROGRESS:
            from rich.console import Console
            from rich.progress import track

            yield from track(remaining, "Checking roots", total, done, console=Console(stderr=True), transient=True)
