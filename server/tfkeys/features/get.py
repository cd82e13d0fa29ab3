"""Fetching the modules and provider schemas that a check lacks, and the modules that a base revision calls."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from tfkeys.checks.interfaces import may_be_outdated
from tfkeys.config.module import is_local_source
from tfkeys.config.module_sources import ModuleRequest, request_of, terragrunt_request
from tfkeys.config.user_cache import cache_folder
from tfkeys.deployments.base import base_of
from tfkeys.deployments.root import Root
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.workspace import Workspace
from tfkeys.downloads.modules import install_module
from tfkeys.downloads.program import DownloadError, Program
from tfkeys.downloads.schemas import cache_schema, unmeasured_providers
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, NotInstalled, called_module
from tfkeys.features.analysis import Recipe
from tfkeys.files.disk import InputError
from tfkeys.paths import is_within, lineage, shown
from tfkeys.programs import ProgramError, find_program
from tfkeys.terragrunt.sources import SourceKind
from tfkeys.values.errors import LimitError

_AT_A_TIME = 4


class Fetched(NamedTuple):
    subject: str
    # Why it could not be fetched, or nothing.
    failure: str = ""


def get_missing(
    recipe: Recipe, cancelled: threading.Event, update: bool = False, buffers: Mapping[str, str] = {}
) -> Iterator[Fetched]:
    """Download the missing modules and provider schemas with the user's `terraform` or `tofu`, yielding each result.

    This opens its own analysis, so any thread may call it. Raises InputError.
    """
    tried: set[object] = set()
    # Each round brings modules that may call others.
    while not cancelled.is_set():
        jobs = {key: job for key, job in _jobs(recipe, cancelled, update, buffers) if key not in tried}
        if not jobs:
            return
        tried |= jobs.keys()
        pool = ThreadPoolExecutor(_AT_A_TIME)
        try:
            yield from pool.map(_attempt, jobs.values())
        finally:
            pool.shutdown(cancel_futures=True)


class _Job(NamedTuple):
    subject: str
    # Returns the version that it fetched, if there was a choice.
    work: Callable[[], str | None]


def _attempt(job: _Job) -> Fetched:
    try:
        version = job.work()
    except DownloadError as error:
        return Fetched(job.subject, str(error))
    return Fetched(f"{job.subject} ({version})" if version and not job.subject.endswith(f" {version}") else job.subject)


def _jobs(
    recipe: Recipe, cancelled: threading.Event, update: bool, buffers: Mapping[str, str]
) -> Iterator[tuple[object, _Job]]:
    workspace = Workspace(*recipe)
    for path, text in buffers.items():
        workspace.set_buffer(path, text)
    yield from _jobs_for(workspace.snapshot, cancelled, update, with_schemas=True)
    if base := base_of(workspace.snapshot):
        # Both revisions are compared with today's providers.
        yield from _jobs_for(base.snapshot, cancelled, update, with_schemas=False)


def _jobs_for(
    snapshot: Snapshot, cancelled: threading.Event, update: bool, with_schemas: bool
) -> Iterator[tuple[object, _Job]]:
    for folder in snapshot.roots:
        try:
            root, plans = snapshot.root(folder), map(snapshot.plan, snapshot.deployments(folder))
            wanted = [request for plan in plans for request in _wanted_modules(plan, update)]
        except (InputError, LimitError) as error:
            yield folder, _Job(f"the modules of {shown(folder)}", partial(_fail, str(error)))
            continue
        units = snapshot.asked.units
        masked: dict[ModuleRequest, str | None] = {}
        for unit in (unit for unit in units.listed_under(folder) if unit.source.kind is SourceKind.NOT_INSTALLED):
            request = terragrunt_request(unit.source.text)
            if update or request.follows_a_branch or not units.root_of(unit) or units.stands_in(unit):
                wanted.append(request)
                masked[request] = unit.masked_source
        for request in wanted:
            yield (
                request.identity,
                _Job(masked.get(request) or str(request), partial(install_module, request, _program(root, cancelled))),
            )
        data_folder = os.path.join(folder, snapshot.options.data_folder)
        if with_schemas:
            for provider in unmeasured_providers(data_folder):
                if update or not os.path.exists(provider.schema_file):
                    job = _Job(f"the schema of {provider}", partial(cache_schema, provider, _program(root, cancelled)))
                    yield provider.schema_file, job
        snapshot.tidy()


def _wanted_modules(plan: Plan, update: bool) -> Iterator[ModuleRequest]:
    """Yield the modules to download: those that are missing, and those whose cached copy may be out of date."""
    for module in plan.modules:
        for call in module.definitions.calls:
            called, request = called_module(module, call), request_of(module.block(call))
            if isinstance(called, NotInstalled) and called.request:
                yield called.request
            elif isinstance(called, Module) and request and not is_local_source(request.source):
                is_cached = is_within(called.folder, cache_folder("modules"))
                if (update and is_cached) or (request.follows_a_branch and may_be_outdated(called)):
                    yield request


def _program(root: Root, cancelled: threading.Event) -> Program:
    # A root of the base revision may have been deleted since.
    folder = next(filter(os.path.isdir, lineage(root.folder)))
    try:
        return Program(find_program(root.engine.product), folder, root.engine, cancelled)
    except ProgramError as error:
        raise InputError(str(error)) from None


def _fail(reason: str) -> None:
    raise DownloadError(reason)
