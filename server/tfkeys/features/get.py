"""Fetching the modules and provider schemas that a check lacks."""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from tfkeys.config.module import is_local_source
from tfkeys.config.module_sources import ModuleRequest, request_of, terragrunt_request
from tfkeys.config.user_cache import cache_folder
from tfkeys.downloads.modules import install_module
from tfkeys.downloads.program import DownloadError, Program, find_program
from tfkeys.downloads.schemas import cache_schema, unmeasured_providers
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, NotInstalled, called_module
from tfkeys.features.analysis import Recipe
from tfkeys.terragrunt.sources import SourceKind
from tfkeys.values.errors import LimitError
from tfkeys.workspace.disk import InputError, is_within, shown
from tfkeys.workspace.root import Root
from tfkeys.workspace.workspace import Workspace

_AT_A_TIME = 4


class Fetched(NamedTuple):
    subject: str
    # Why it could not be fetched, or nothing.
    failure: str = ""


def get_missing(recipe: Recipe, update: bool = False, buffers: Mapping[str, str] = {}) -> Iterator[Fetched]:
    """Runs the user's engine, and touches no other Analysis, so any thread may call it. Raises InputError."""
    tried: set[object] = set()
    # Each round brings modules that may call others.
    while jobs := {key: job for key, job in _jobs(recipe, update, buffers) if key not in tried}:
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


def _jobs(recipe: Recipe, update: bool, buffers: Mapping[str, str]) -> Iterator[tuple[object, _Job]]:
    workspace = Workspace(*recipe)
    for path, text in buffers.items():
        workspace.set_buffer(path, text)
    for folder in workspace.roots:
        try:
            root = workspace.root(folder)
            plans = [workspace.plan(deployment) for deployment in root.deployments]
            wanted = [request for plan in plans for request in _wanted_modules(plan, update)]
        except (InputError, LimitError) as error:
            yield folder, _Job(f"the modules of {shown(folder)}", partial(_fail, str(error)))
            continue
        sources = [unit.source for unit in root.units_without_module]
        wanted += [terragrunt_request(it.text) for it in sources if it.kind is SourceKind.NOT_INSTALLED]
        for request in wanted:
            yield request.identity, _Job(str(request), partial(install_module, request, _program(root)))
        for provider in unmeasured_providers(os.path.join(folder, recipe.options.data_folder)):
            if update or not os.path.exists(provider.schema_file):
                job = _Job(f"the schema of {provider}", partial(cache_schema, provider, _program(root)))
                yield provider.schema_file, job
        workspace.tidy()


def _wanted_modules(plan: Plan, update: bool) -> Iterator[ModuleRequest]:
    for module in plan.modules:
        for call in module.definitions.calls:
            called = called_module(module, call)
            if isinstance(called, NotInstalled) and called.request:
                yield called.request
            elif update and isinstance(called, Module) and is_within(called.folder, cache_folder("modules")):
                request = request_of(module.block(call))
                yield from [request] if request and not is_local_source(request.source) else ()


def _program(root: Root) -> Program:
    try:
        return find_program(root.folder, root.engine)
    except DownloadError as error:
        raise InputError(str(error)) from None


def _fail(reason: str) -> None:
    raise DownloadError(reason)
