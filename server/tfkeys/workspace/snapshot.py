"""One view of the files, with everything that follows from it: roots, deployments, plans and reports."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from tfkeys.checks.assumptions import Supplier
from tfkeys.config.deployments import Deployment
from tfkeys.config.module import is_config_file
from tfkeys.config.settings import SETTINGS_FILE
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.memo import CellKey
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.evaluation.worlds import Validation
from tfkeys.values.errors import LimitError
from tfkeys.workspace.analysis import Report, analyse
from tfkeys.workspace.callers import Callers
from tfkeys.workspace.discovery import VAR_FILE_SUFFIXES, Discovery
from tfkeys.workspace.disk import InputError, is_within
from tfkeys.workspace.documents import Documents
from tfkeys.workspace.faults import InternalError
from tfkeys.workspace.module_cache import ModuleCache
from tfkeys.workspace.options import Options, SettingsFiles
from tfkeys.workspace.other_tools import setup_modules
from tfkeys.workspace.root import Root
from tfkeys.workspace.units import Units

if TYPE_CHECKING:
    from tfkeys.workspace.base import Base


class Snapshot:
    """The disk, with some files' texts laid over it. Nothing here changes a file or a text.

    `edited` gives another snapshot, which shares all that its edits leave alone. It is good for as long as the
    one that it came from, and a `Workspace` moves on with each change: so use it, and drop it.
    """

    def __init__(self, folders: Sequence[str], options: Options, modules: ModuleCache, callers: Callers) -> None:
        self.folders = folders
        self.options = options
        self.modules = modules
        self.documents: Documents = modules.documents
        self.callers = callers
        self.settings = SettingsFiles(self.documents)
        self.discovery = Discovery([], self.settings)
        self.reports: dict[str, Report] = {}
        self.faults: list[InternalError] = []
        # Only these roots keep their intermediate results, since a large workspace has no room for all.
        self.warm: set[str] = set()
        # The plans on top of `HEAD` that an editor asks about after each edit. They keep all of theirs.
        self.warm_comparisons: set[Plan] = set()
        # The snapshot that this one was made from, at any remove, or else itself.
        self.origin = self
        self._roots: dict[str, Root] = {}
        self.units = Units(self.documents)

    def edited(self, texts: Mapping[str, str | None]) -> Snapshot:
        """The same, but with other texts in some files. None stands for a file that does not exist."""
        documents = self.documents.overlaid(texts)
        paths = [path for edited in texts for path in self.documents.with_links(edited)]
        trial = Snapshot(
            self.folders, self.options, self.modules.overlaid(documents, paths), self.callers.copy(documents)
        )
        trial.discovery, trial.faults, trial.origin = self.discovery, self.faults, self.origin
        trial.units = self.units.without(paths, documents)
        for path in paths:
            folder, name = os.path.split(path)
            # A folder that only another revision has was not discovered.
            if is_config_file(name) and (folder in self.discovery.folders or not os.path.isdir(folder)):
                trial.callers.update(path)
        for root, report in self.reports.items():
            if root in self._roots and not any(self._is_affected(root, path) for path in paths):
                trial.reports[root], trial._roots[root] = report, self._roots[root]
        return trial

    @property
    def roots(self) -> list[str]:
        """The folders that no module calls, and those that Terragrunt runs."""
        if not self.units.paths:
            return self.callers.roots
        # Terraform files beside a unit are copied into its module, and make no root of their own.
        parts = self.units.folders | setup_modules(self.units.paths, self.documents)
        return sorted(set(self.callers.roots) - parts | self.units.by_root.keys())

    def root(self, folder: str) -> Root:
        """Any folder, taken as a root. Raises InputError."""
        if folder not in self._roots:
            self._roots[folder] = Root(folder, self.modules, self.options)
        root = self._roots[folder]
        if root.settings is None:
            root.load(self.settings.nearest(self.units.home_of(folder)), self.units)
        return root

    def deployments(self, root: str) -> Sequence[Deployment]:
        """Those of a root that the options select. Raises InputError."""
        return self.root(root).deployments

    def plan(self, deployment: Deployment) -> Plan:
        """Of any deployment, whether or not `deployments` lists it. Raises InputError."""
        return self.root(deployment.root).plan(deployment)

    def report(self, folder: str) -> Report:
        if folder not in self.reports:
            self.reports[folder] = self._analyse(folder)
        return self.reports[folder]

    def _analyse(self, folder: str) -> Report:
        # A called folder that has no files yet is no module, but will matter once it has.
        called = frozenset(self.callers.reach([folder]))
        try:
            rules = {**self.settings.nearest(self.units.home_of(folder)).rules, **self.options.rules}
            report = analyse(
                self.root(folder), self.documents, lambda: list(self._suppliers(folder)), self._priors, self.tidy, rules
            )
            return report._replace(rules=rules, folders=report.folders | called)
        except InputError as error:
            return Report(folder, folders=called, failures=(str(error),))

    @cached_property
    def base(self) -> Base | None:
        """The revision that the options take as deployed. Raises InputError."""
        if self.options.base is None:
            return None
        from tfkeys.workspace.base import Base, differences_from

        return Base(self, *differences_from(self.options.base, self.folders))

    def _priors(self, deployment: Deployment) -> list[Prior]:
        """What the user says is deployed. Raises InputError."""
        if self.base:
            return [self.base.prior(deployment)]
        if not (self.options.states or self.options.state_options.named):
            return []
        from tfkeys.evaluation.deployed.prior_state import PriorState
        from tfkeys.workspace.states import given_states

        return [PriorState(state) for state in given_states(self, deployment)]

    def _suppliers(self, folder: str) -> Iterator[Supplier]:
        if self.units.may_run(folder) or self.units.running(folder):
            yield Supplier("Terragrunt", None)
        yield from (Supplier(tool, None) for tool in self.units.other_tools)
        root, listing = self._roots[folder], self.discovery.folders
        for inner, names in listing.items():
            if inner == folder or (is_within(inner, folder) and not any(map(is_config_file, names))):
                for path in sorted(os.path.join(inner, name) for name in names if name.endswith(VAR_FILE_SUFFIXES)):
                    root.watched.add(path)
                    if path not in root.var_files and (file := self.documents.parsed(path)):
                        yield Supplier(os.path.relpath(path, folder), frozenset(file.body.attributes))

    def roots_using(self, path: str) -> list[str]:
        """The roots whose findings may lie in a file, its own folder first."""
        folder = os.path.dirname(path)
        return sorted((root for root in self.roots if self._may_use(root, path)), key=lambda root: root != folder)

    def modules_in(self, folder: str, roots: Iterable[str]) -> Iterator[tuple[Deployment, Module]]:
        """The module in a folder, once for each place that a deployment of these roots calls it from."""
        for root in roots:
            with suppress(InputError, LimitError):
                for deployment in self.deployments(root):
                    yield from ((deployment, it) for it in self.plan(deployment).modules if it.folder == folder)

    def _may_use(self, root: str, path: str) -> bool:
        if root in self.reports:
            return self._reads(root, path)
        if any(path in self.units.files_read_by(unit) for unit in self.units.by_root.get(root, ())):
            return True
        is_download = is_within(path, os.path.join(root, self.options.data_folder))
        return is_download or os.path.dirname(path) in self.callers.reach([root])

    def _is_affected(self, root: str, path: str) -> bool:
        """Whether a change to a file could change the report that a root has."""
        return os.path.basename(path) == SETTINGS_FILE or path in self.units.paths or self._reads(root, path)

    def _reads(self, root: str, path: str) -> bool:
        if os.path.dirname(path) in self.reports[root].folders:
            return True
        return root in self._roots and self._roots[root].reads(path)

    def tidy(self) -> None:
        """Let go of the results that no warm root needs."""
        snapshots = {self, self.origin}
        plans = {plan for it in snapshots for root in it.warm & it._roots.keys() for plan in it._roots[root].warm_plans}
        caches = [snapshot.modules for snapshot in snapshots]

        def is_worth_keeping(key: CellKey) -> bool:
            if len(key) > 1 and (key[1].plan if isinstance(key[1], Scope) else key[1]) in self.warm_comparisons:
                return True
            owner = key[1] if len(key) == 2 else None
            # A module's validation is shared by all the roots that call it.
            if isinstance(owner, Scope):
                world = owner.plan.world
                return isinstance(world, Validation) and not world.call and owner.plan.sources in caches
            return isinstance(owner, Plan) and owner in plans

        self.modules.memo.sweep(is_worth_keeping)
