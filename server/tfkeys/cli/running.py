"""Analyses every root module, on all cores when there are many roots or environments."""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from tfkeys.call_stack import with_room_to_recurse
from tfkeys.cli.progress import set_status
from tfkeys.cli.terminal import complain
from tfkeys.features.analysis import Analysis, Recipe
from tfkeys.features.data import Deployment, DeploymentReport, InternalError, Report
from tfkeys.features.details import with_details

_ROOTS_WORTH_A_POOL, _ENVIRONMENTS_WORTH_A_POOL = 8, 32
# Keeping track of what environments share adds about a third to the first. With fewer, that is seldom won back.
_ENVIRONMENTS_WORTH_SHARING = 5
# Windows refuses a larger pool.
_MAX_WORKERS = 61

_Task = TypeVar("_Task")
_Done = TypeVar("_Done")
_Result = tuple[Report, list[InternalError]]

_worker_analysis: Analysis | None = None


def reports_of(analysis: Analysis, details: bool, verbose: bool) -> list[Report]:
    """Check every root and return the reports, showing progress and printing any internal errors on the way."""
    reports = []
    for report, faults in _analysed(analysis, details):
        reports.append(report)
        set_status(f"{len(reports)} of {len(analysis.judged_roots)} roots done")
        show_faults(faults, verbose, already_said=report.failures)
    return reports


def show_faults(faults: Iterable[InternalError], verbose: bool, already_said: Collection[str] = ()) -> None:
    """Print each of tfkeys' own internal errors once, with its traceback if `verbose` is set."""
    for fault in dict.fromkeys(faults):
        if verbose:
            print(fault.traceback, file=sys.stderr)
        if fault.message not in already_said:
            complain(fault.message if verbose else f"{fault.message}; --verbose prints the traceback")


def _analysed(analysis: Analysis, details: bool) -> Iterator[_Result]:
    roots = analysis.judged_roots
    if len(roots) >= _ROOTS_WORTH_A_POOL and _cores() > 1:
        yield from _on_all_cores(analysis, partial(_report_in_worker, details), roots)
        return
    for root in roots:
        if root != roots[0]:
            analysis.free_memory()
        _judge_environments(analysis, root, may_use_all_cores=True)
        yield _report(analysis, root, details)


def _judge_environments(analysis: Analysis, root: str, may_use_all_cores: bool) -> None:
    """Check the environments of a root that has many, ahead of its report and more quickly than that would."""
    deployments = analysis.deployments_to_share_out(root)
    reports: Iterable[DeploymentReport | None] = ()
    if may_use_all_cores and len(deployments) >= _ENVIRONMENTS_WORTH_A_POOL and _cores() > 1:
        reports = _on_all_cores(analysis, _judge_in_worker, deployments)
    elif len(deployments) >= _ENVIRONMENTS_WORTH_SHARING and not any(deployment.unit for deployment in deployments):
        reports = map(analysis.deployment_report, deployments)
    for position, report in enumerate(reports):
        if may_use_all_cores:
            set_status(f"{position + 1} of {len(deployments)} environments done")
        if report:
            analysis.take_over(deployments[position], report)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_all_cores(analysis: Analysis, work: Callable[[_Task], _Done], tasks: Sequence[_Task]) -> Iterator[_Done]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import active_children

    workers = min(_cores(), len(tasks) // 4, _MAX_WORKERS)
    with ProcessPoolExecutor(workers, None, _start_worker, (analysis.recipe,)) as pool:
        try:
            # Neighbours tend to share modules, so a worker takes several at once.
            yield from pool.map(work, tasks, chunksize=4)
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
    """Wait in a worker process until its parent ends, and then exit, so that the worker does not wait for work
    for ever.
    """
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _report_in_worker(details: bool, root: str) -> _Result:
    assert _worker_analysis is not None
    _worker_analysis.free_memory()
    with_room_to_recurse(partial(_judge_environments, _worker_analysis, root, may_use_all_cores=False))
    return with_room_to_recurse(partial(_report, _worker_analysis, root, details))


def _judge_in_worker(deployment: Deployment) -> DeploymentReport | None:
    assert _worker_analysis is not None
    return with_room_to_recurse(partial(_worker_analysis.deployment_report, deployment))


def _report(analysis: Analysis, root: str, details: bool) -> _Result:
    report = with_details(analysis, analysis.report(root)) if details else analysis.report(root)
    return report, analysis.take_faults()
